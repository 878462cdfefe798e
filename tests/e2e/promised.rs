//! What a program could rely on in an earlier release is still there: flags, keys, fields, routes, tools and the SDK's names.

use std::collections::BTreeSet;

use palisade_store::{Digest, Project as Store};
use serde_json::{Value, json};

use crate::harness::{Project, Server, assert_kept, fields, json_lines};

#[test]
fn no_command_operand_or_flag_is_gone() {
    let project = Project::new();
    let page = project.done("man").replace("\\-", "-");
    let page = page.split_once(".SH OPTIONS").unwrap().1.split_once(".SH ENVIRONMENT").unwrap().0;
    let (mut facts, mut command, mut flag) = (Vec::new(), "palisade".to_owned(), String::new());
    for line in page.lines() {
        if let Some(heading) = line.strip_prefix(".SS ") {
            // An operand's name can change, but not its place or its brackets.
            let usage = heading.replace(|c: char| c.is_uppercase() || "\"|_".contains(c), "");
            command = usage.split(['<', '[']).next().unwrap().trim_end().to_owned();
            facts.push(usage);
        } else if let Some(term) = line.strip_prefix("\\fB") {
            let (names, value) = term.split_once("\\fR").unwrap();
            for name in names.trim().split(", ") {
                flag = format!("{command} {name}");
                facts.push(format!("{flag} {}", if value.is_empty() { "alone" } else { "VALUE" }));
            }
        } else if line.starts_with("\\fI") {
            flag.clone_from(&command);
        } else if let Some((_, values)) = line.split_once("[one of: ") {
            facts.extend(
                values.split(']').next().unwrap().split(", ").map(|value| format!("{flag} = {value}")),
            );
        }
    }
    assert_kept("command-line", facts);
    for alias in ["undo --dry-run", "memory delete"] {
        project.done(&format!("{alias} --help"));
    }
}

#[test]
fn a_config_with_every_key_is_taken_and_shown_whole() {
    let sample = include_str!("../samples/config-1-whole.toml");
    let shown: Vec<Value> =
        serde_json::from_str(&Project::new().with_config(sample).done("config get --json")).unwrap();
    let used = shown.iter().filter(|row| row["used"] == true && row["source"] != "default");
    let tables = used.map(|row| row["name"].as_str().unwrap().split('.').next().unwrap());
    let written: toml::Table = sample.parse().unwrap();
    assert_eq!(
        BTreeSet::from_iter(tables.chain(["version"])),
        BTreeSet::from_iter(written.keys().map(String::as_str))
    );
}

/// An unknown key is passed over there, so a key is known if a wrong value in it is refused.
#[test]
fn every_key_of_an_mcp_server_is_still_read() {
    fn pointers(above: &str, value: &Value) -> Vec<String> {
        let own =
            value.as_object().into_iter().flatten().map(|(key, inner)| (format!("{above}/{key}"), inner));
        own.flat_map(|(pointer, inner)| pointers(&pointer, inner).into_iter().chain([pointer])).collect()
    }
    let is_taken = |file: &Value| {
        palisade_mcp::parse(&file.to_string()).is_ok_and(|all| all.iter().all(|(_, entry)| entry.is_ok()))
    };
    let sample: Value = serde_json::from_str(include_str!("../samples/mcp-1.json")).unwrap();
    assert!(is_taken(&sample));
    for pointer in pointers("", &sample) {
        let mut wrong = sample.clone();
        *wrong.pointer_mut(&pointer).unwrap() = json!([[[]]]);
        assert!(!is_taken(&wrong), "{pointer} is not read");
    }
}

#[test]
fn every_event_keeps_its_type_and_its_fields() {
    for sample in json_lines(include_str!("../samples/events-1.jsonl")) {
        let event: palisade_conversation::Event = serde_json::from_value(sample.clone()).unwrap();
        let (written, kind) = (json!(event), sample["type"].as_str().unwrap());
        let present = fields(written["type"].as_str().unwrap(), &written);
        assert!(
            fields(kind, &sample).iter().all(|field| present.contains(field)),
            "{sample} is now {written}"
        );
    }
}

/// Those of `map`, `context`, `report`, `transcribe` and `mcp inspect` are held in their own tests.
#[test]
fn no_field_of_a_commands_json_is_gone() {
    let project = Project::new()
        .with("a.py", "def a(): ...\n")
        .with(".palisade/memory/sample.md", include_str!("../samples/note-1.md"))
        .with("../index.toml", include_str!("../samples/index-1.toml"))
        .with("../palisade/mcp.json", include_str!("../samples/mcp-1.json"))
        .with("../palisade/data/connections.json", include_str!("../samples/connections-1.json"))
        .with("../palisade/data/plugins/installed.json", include_str!("../samples/installed-1.json"))
        .with("../palisade/data/audit/sample.0000.jsonl", include_str!("../samples/audit-1.jsonl"));
    let component = palisade_bundle::unpack(include_bytes!("../samples/plugin-1.wasm.gz")).unwrap();
    project.write(&format!("../palisade/data/plugins/{}.wasm", Digest::of(&component)), component);
    let indexes = format!("plugin_indexes = ['{}/index.toml']\n", project.base.display());
    let server = Server::new([]);
    let config = include_str!("../samples/config-1.toml").replace("http://localhost:8080/v1", &server.url());
    project.write("../palisade/config.toml", indexes + &config);

    let (diff, queue) = (Digest::of(b"diff"), include_str!("../samples/queue-1.jsonl"));
    let queue = queue.replace(json_lines(queue)[3]["record"]["diff"].as_str().unwrap(), diff.as_str());
    let store = Store::new(&project.base.join("palisade/data"), &project.root);
    for (path, content) in [
        ("tasks/queue.jsonl", queue.as_str()),
        (format!("tasks/0d5edeeeca/{diff}").as_str(), "diff"),
        ("sessions/20261226-050000-0000abcd.jsonl", include_str!("../samples/session-1.jsonl")),
        ("users.json", include_str!("../samples/serve-users-1.json")),
        ("automations.json", include_str!("../samples/automations-1.json")),
        ("inbox/unread/20260105-080000000-0a1b2c.json", include_str!("../samples/inbox-item-1.json")),
    ] {
        project.write(store.path(path).to_str().unwrap(), content);
    }

    let commands = "audit show,automation list,config get,connect list,inbox list,index,mcp list,memory list,models,\
        plugin inspect unruly,plugin list,secret list,serve user list,session export,session list,skill inspect review,\
        skill list,skill search,task list,task show 0d5edeeeca,tool list";
    let printed = commands.split(',').flat_map(|words| {
        let lines = json_lines(&project.done(&format!("{words} --json")));
        lines.into_iter().flat_map(move |line| fields(&format!("{words}:"), &line))
    });
    // It fails with no model, and would try what the other project is set up with.
    let doctor = serde_json::from_str(&Project::new().line("doctor --json").stdout).unwrap();
    assert_kept("json-output", printed.chain(fields("doctor:", &doctor)));
}

/// What a schema or an OpenAPI document says of names, types and choices.
fn terms(path: &str, value: &Value) -> Vec<String> {
    const REMARKS: [&str; 9] =
        ["description", "summary", "title", "format", "default", "minimum", "maximum", "4XX", "5XX"];
    const LINKS: [&str; 5] = ["properties", "content", "application/json", "schema", "$ref"];
    let of_field = |(key, inner): (&String, &Value)| match inner {
        // Here the keys are names, which can be like a remark's.
        Value::Object(named) if key == "properties" => {
            let each = |(name, inner)| {
                let path = format!("{path} .{name}");
                terms(&path, inner).into_iter().chain([path])
            };
            Vec::from_iter(named.iter().flat_map(each))
        }
        _ if REMARKS.contains(&key.as_str()) => Vec::new(),
        _ if LINKS.contains(&key.as_str()) => terms(path, inner),
        _ => terms(&format!("{path} {key}"), inner),
    };
    match value {
        Value::Object(all) => all.iter().flat_map(of_field).collect(),
        Value::Array(all) => all.iter().flat_map(|item| terms(path, item)).collect(),
        Value::String(text) => vec![format!("{path} {text}")],
        other => vec![format!("{path} {other}")],
    }
}

/// Other tests hold both documents to what the binary serves and prints.
#[test]
fn no_route_and_no_key_of_the_admin_policy_is_gone() {
    let api: Value = serde_json::from_str(include_str!("../../docs/openapi.json")).unwrap();
    assert_kept(
        "routes",
        [terms("route", &api["paths"]), terms("type", &api["components"]["schemas"])].concat(),
    );
    let policy = serde_json::from_str(include_str!("../../docs/policy.schema.json")).unwrap();
    assert_kept("policy", terms("policy", &policy));
}

#[test]
fn no_bundled_tool_or_argument_is_gone() {
    let apart = palisade_bundle::connectors().map(|name| palisade_bundle::connector(name).unwrap().unwrap());
    let apart = apart.chain([palisade_bundle::desktop().unwrap()]);
    let mut facts = Vec::new();
    for plugin in palisade_bundle::plugins().unwrap().0.into_iter().chain(apart) {
        for tool in &plugin.manifest().tools {
            let (name, schema) =
                (format!("{}.{}", plugin.manifest().name, tool.name), json!(tool.schema.parsed()));
            for argument in schema["properties"].as_object().into_iter().flat_map(|all| all.keys()) {
                let is_required =
                    schema["required"].as_array().is_some_and(|all| all.contains(&json!(argument)));
                facts.push(format!("{name} {argument}{}", if is_required { "" } else { " optional" }));
            }
            facts.push(name);
        }
    }
    assert_kept("tools", facts);
}

#[test]
fn no_public_name_of_an_sdk_is_gone() {
    const OPENINGS: [&str; 13] = [
        "pub const fn ",
        "pub fn ",
        "pub struct ",
        "pub enum ",
        "pub trait ",
        "pub type ",
        "pub const ",
        "pub mod ",
        "export function ",
        "export const ",
        "export class ",
        "def ",
        "class ",
    ];
    let mut facts = Vec::new();
    for (language, source) in
        [("rust", "sdk/src"), ("python", "sdk/python/palisade.py"), ("js", "sdk/js/palisade.js")]
    {
        let files = walkdir::WalkDir::new(source).into_iter().map(|entry| entry.unwrap().into_path());
        for text in files.filter(|path| path.is_file()).map(|path| std::fs::read_to_string(path).unwrap()) {
            // A script's nested functions are not public, and nor is a class that JavaScript does not export.
            let lines = text.lines().map(|line| if language == "rust" { line.trim_start() } else { line });
            let public = lines.filter(|line| language != "js" || line.starts_with("export "));
            let declared =
                public.filter_map(|line| OPENINGS.iter().find_map(|words| line.strip_prefix(words)));
            let names =
                declared.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
            facts.extend(
                names
                    .filter(|name| name.starts_with(char::is_alphabetic))
                    .map(|name| format!("{language} {name}")),
            );
        }
    }
    assert_kept("sdk", facts);
}
