//! What an earlier Palisade stored or built still works. The samples never change; a new version of
//! a format gets a new sample beside them.

use std::fs;

use palisade_store::Project as Store;
use serde_json::{Value, json};

use crate::harness::{Project, Ran, Server, Terminal, call, calls, json_lines, say};

fn store(project: &Project) -> Store {
    Store::new(&project.base.join("palisade/data"), &project.root)
}

#[test]
fn session_1_resumes_whole() {
    let project = Project::new().with("f", "twö\n");
    let log = store(&project).session_path(&palisade_store::SessionId::fresh());
    project.write(log.to_str().unwrap(), include_str!("../samples/session-1.jsonl"));
    let server = Server::new([call("edit", json!({"path": "f", "old": "twö", "new": "three"})), say("")]);
    let ran = project.run(&server, &["--continue"]);

    assert_eq!(
        (ran.events("notice"), ran.each("session_started", "profile")),
        (vec![], vec![json!("restricted")])
    );
    // Denied rather than unread: the session still knows which version was shown.
    assert_eq!(ran.each("tool_finished", "outcome"), ["denied"]);
    let messages = server.body(0)["messages"].as_array().unwrap().clone();
    let roles: String = messages.iter().map(|message| &message["role"].as_str().unwrap()[..1]).collect();
    assert_eq!(roles, "suauattattttauau");
    assert_eq!(messages[2]["content"], r#"<tool_call>{"name": "list"}</tool_call>"#);
    assert_eq!(messages[4]["reasoning_content"], "Read it first.");
    assert_eq!(messages[4]["tool_calls"][0]["extra_content"], json!({"signature": "s"}));
    assert!(messages[13]["content"].as_str().unwrap().ends_with("Take it in smaller parts.]"));
}

#[test]
fn a_compacted_and_rewound_session_1_its_name_and_a_draft_are_read() {
    let (project, server) = (Project::new(), Server::new([say("Hello.")]));
    let (names, drafts) = (store(&project).path("names.json"), store(&project).path("drafts"));
    for (path, sample) in [
        (
            names.with_file_name("sessions/20261226-050000-0000abcd.jsonl"),
            include_str!("../samples/session-1-compacted.jsonl"),
        ),
        (names, include_str!("../samples/names-1.json")),
        (drafts.join("0.json"), include_str!("../samples/draft-1.json")),
    ] {
        project.write(path.to_str().unwrap(), sample);
    }
    let mut terminal = Terminal::start(project.agent(&server, &["--resume", "Größe"]));
    terminal.at("> half a thought").press("\r").see("this session: 30 tokens in (4 cached), 8 out, $0.5000");
    assert!(!terminal.screen().contains("could not be read"));
    let sent = Vec::from_iter(
        server.messages().as_array().unwrap().iter().map(|message| message["content"].clone()),
    );
    let last = "half a thought\n\n[The workspace has no further folders now.]\n\n[The user put f back.]";
    assert_eq!(sent, ["Notes.", "Two.", last]);
    assert!(
        project
            .done("session export")
            .contains("## Turn 3\n\nMessage:\n\n```\nthird\n```\n\n> Three.\n\n## Turn 4")
    );
}

#[test]
fn what_was_typed_in_a_session_1_is_listed() {
    let project = Project::new();
    let log = store(&project).session_path(&palisade_store::SessionId::fresh());
    project.write(log.to_str().unwrap(), include_str!("../samples/session-1-typed.jsonl"));
    assert!(project.done("session list").ends_with("1 turn   /review billing\n"));
}

#[test]
fn recording_1_replays() {
    let project = Project::new().with("../r.json", include_str!("../samples/recording-1.json"));
    assert!(project.done("session replay --run ../r.json").ends_with("Done.\n"));
    assert_eq!(project.read("f"), "twö");
}

#[test]
fn the_journal_and_the_audit_log_are_written_as_version_1_was() {
    let project = Project::new().with("f", "one\n");
    let changes = [
        ("edit", json!({"path": "f", "old": "one", "new": "twö"})),
        ("write", json!({"path": "a/g", "content": ""})),
        ("shell", json!({"command": "true"})),
        ("list", json!({"path": ".."})),
    ];
    fs::set_permissions(project.root.join("f"), std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
    project.run(
        &Server::new([call("list", json!({})), call("read", json!({"path": "f"})), calls(changes), say("")]),
        &[],
    );

    let lasting = |log: &str| -> Vec<Value> {
        let mut records = json_lines(log);
        for (name, value) in records.iter_mut().flat_map(|record| record.as_object_mut().unwrap()) {
            if ["time", "previous", "session", "call", "reason"].contains(&name.as_str()) {
                *value = value.is_string().into();
            }
        }
        records
    };
    for (folder, sample) in [
        ("journal", include_str!("../samples/journal-1.jsonl")),
        ("audit", include_str!("../samples/audit-1.jsonl")),
    ] {
        assert_eq!(lasting(&fs::read_to_string(&project.stored(folder)[0]).unwrap()), lasting(sample));
    }
}

#[test]
fn journal_1_is_undone() {
    let project = Project::new().with("f", "twö\n").with("a/g", "");
    let journal = store(&project).journal_path();
    for (path, content) in [
        ("20261226-050000-0000abcd.jsonl".to_owned(), include_str!("../samples/journal-1.jsonl")),
        (format!("objects/{}", palisade_store::Digest::of(b"one\n")), "one\n"),
    ] {
        project.write(journal.join(path).to_str().unwrap(), content);
    }
    project.done("undo");
    assert_eq!((project.read("f").as_str(), project.has("a")), ("one\n", false));
}

#[test]
fn a_newer_draft_baseline_and_lock_file_are_left_as_they_are() {
    let (project, server) = (Project::new(), Server::new([say("Hello.")]));
    let files = [
        (store(&project).path("drafts/0.json"), r#"{"version": 2}"#),
        (store(&project).guard_path().join("a.busy"), r#"{"version": 2}"#),
        (project.root.join("set/plugins.lock"), "version = 2\n"),
    ];
    files.iter().for_each(|(path, text)| project.write(path.to_str().unwrap(), text));

    Terminal::start(project.agent(&server, &[])).enter("Hi").see("Hello.");
    for (words, status) in [("tool call list", 0), ("plugin export set", 2)] {
        let ran = project.line(words);
        assert!(ran.status == status && ran.stderr.contains("2, which needs a newer Palisade"), "{ran:?}");
    }
    files.iter().for_each(|(path, text)| assert_eq!(fs::read_to_string(path).unwrap(), *text));
}

#[test]
fn config_credentials_and_history_1_are_read() {
    let server = Server::new([say("Hello.")]);
    let here = |sample: &str| sample.replace("http://localhost:8080/v1", &server.url());
    let project = Project::new()
        .with_config(here(include_str!("../samples/config-1.toml")))
        .with("../palisade/credentials.toml", here(include_str!("../samples/credentials-1.toml")));
    project.write(store(&project).path("history").to_str().unwrap(), include_str!("../samples/history-1"));

    Terminal::start(project.command(&[]))
        .at("\n>")
        .press("\x1b[A")
        .at("> first line\nsecond line")
        .press("\r")
        .see("Hello.");
    assert!(server.requests()[0].head.contains("bearer sample-key"));
    assert_eq!(
        (&server.body(0)["model"], &server.body(0)["max_completion_tokens"]),
        (&json!("coder"), &json!(32000))
    );
}

#[test]
fn plugins_built_against_state_1_and_assets_1_run() {
    let unpack = |bytes| palisade_bundle::unpack(bytes).unwrap();
    let project = Project::new()
        .with("state.wasm", unpack(include_bytes!("../samples/plugin-1-state.wasm.gz")))
        .with("assets.wasm", unpack(include_bytes!("../samples/plugin-1-assets.wasm.gz")));
    let call = |file, tool, arguments| {
        Ran::of(&mut project.command(&["--plugin", file, "tool", "call", tool, arguments])).result()
    };
    assert_eq!(call("state.wasm", "keeper.put", r#"{"key": "k", "text": "v", "times": 1}"#).0, 0);
    assert_eq!(call("state.wasm", "keeper.show", "{}"), (0, "|k=v|k=v".into()));
    project.write("assets.wasm", crate::installing::altered(&project, "assets.wasm", "skill", "older"));
    let (status, text) = call("assets.wasm", "older.read", "{}");
    assert!(status == 1 && text.contains("has no file SKILL.md"), "{text}");
}

#[test]
fn a_plugin_built_against_wit_1_runs() {
    let component = palisade_bundle::unpack(include_bytes!("../samples/plugin-1.wasm.gz")).unwrap();
    let project = Project::new().with("old.wasm", component);
    let arguments = ["--plugin", "old.wasm", "tool", "call", "unruly.peek", r#"{"command": "echo ran >&2"}"#];
    assert_eq!(Ran::of(&mut project.command(&arguments)).result(), (0, "ran".into()));
}

/// It was made from `wit/` by wit-component, with an import of every function, so a changed type or name stops it from linking.
#[test]
fn a_plugin_that_imports_all_of_wit_1_runs() {
    let component = palisade_bundle::unpack(include_bytes!("../samples/plugin-1-whole.wasm.gz")).unwrap();
    let project = Project::new().with("whole.wasm", component);
    assert_eq!(project.line("--plugin whole.wasm tool call whole.link").result(), (0, "linked".into()));
}

#[test]
fn a_granted_push_in_grants_1_is_read() {
    let project = Project::new();
    project.write(
        store(&project).guard_path().with_file_name("grants.json").to_str().unwrap(),
        include_str!("../samples/grants-1-transfer.json"),
    );
    assert_eq!(project.done("policy grants"), "pushing fix to git@a.test:me/app.git\n");
}

#[test]
fn grants_1_are_read() {
    let project = Project::new();
    project.write(
        store(&project).guard_path().with_file_name("grants.json").to_str().unwrap(),
        include_str!("../samples/grants-1.json"),
    );
    let expected = "connecting to a.test:443\nconnecting to b.test:443, which is on a private network\nconnecting to port 5432 on this machine\n\
        connecting to the socket /run/a.sock\nusing the secret file .env\nreading /data, outside the workspace\nrunning `git push`\n\
        connecting to c.test:443 after reading untrusted text\nsending PUT /a to c.test:443 after reading untrusted text\n\
        revealing the secret `db` to sql\n";
    assert_eq!(Ran::of(&mut project.command(&["policy", "grants"])).stdout, expected);
}

#[test]
fn a_baseline_1_that_a_crash_left_is_restored() {
    let project = Project::new().with(".envrc", "changed");
    let sample =
        include_str!("../samples/baseline-1.json").replace("/project", project.root.to_str().unwrap());
    project.write(store(&project).guard_path().join("a.busy").to_str().unwrap(), sample);
    project.tool("list", json!({}));
    assert_eq!(
        (project.read(".envrc"), project.root.join(".mcp.json").read_link().unwrap()),
        ("ok".to_owned(), "elsewhere".into())
    );
}

#[test]
fn trust_1_still_covers_the_config_that_it_was_given_for() {
    let project = Project::new().with(".palisade/config.toml", "permissions.ports = [1]\n");
    project.write(
        store(&project).guard_path().with_file_name("trust.json").to_str().unwrap(),
        include_str!("../samples/trust-1.json"),
    );
    assert_eq!(Ran::of(&mut project.command(&["policy", "explain", "port", "1"])).status, 0);
}
