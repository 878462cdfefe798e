//! What the bundled tools cost a session, and their names beside the user's own.

use palisade_bundle::{APART, CORE};
use serde_json::{Value, json};

use crate::harness::{Project, Server, call, calls, say};

#[test]
fn the_first_request_is_small_and_names_every_bundled_tool_and_none_is_compiled_unasked() {
    let project = Project::cold();
    let server = Server::new([call("think", json!({"thought": "First the tests."})), say("")]);
    assert_eq!(project.run(&server, &[]).status, 0);
    assert_eq!(server.results(), ["Noted."]);

    let (body, bytes) = (server.body(0), server.requests()[0].body.len());
    println!("{bytes} bytes");
    assert!(bytes < 10_000, "{bytes} bytes");
    let offered =
        Vec::from_iter(body["tools"].as_array().unwrap().iter().map(|tool| &tool["function"]["name"]));
    assert_eq!(offered, [&CORE[..], &["find_tools", "call_tool"]].concat());

    let (system, compiled) =
        (body["messages"][0]["content"].as_str().unwrap(), format!("{:?}", project.stored("code")));
    for entry in palisade_bundle::index().unwrap().plugins {
        let (name, is_compiled) = (entry.manifest.name.as_str(), compiled.contains(entry.digest.as_str()));
        assert!(!is_compiled, "{name}: {compiled}");
        assert!(
            CORE.contains(&name)
                || name == "skill"
                || system.contains(&format!("\n- {name}.")) != APART.contains(&name),
            "{system}"
        );
    }
}

#[test]
fn plain_words_find_the_catalogues_tools() {
    let needs =
        [("start a server in the background", "terminal.start"), ("add to the to-do list", "tasks.add")];
    let server = Server::new([calls(needs.map(|(need, _)| ("find_tools", json!({"query": need})))), say("")]);
    Project::new().run(&server, &[]);
    for ((_, tool), found) in needs.iter().zip(server.results()) {
        assert!(found.starts_with(&format!(r#"{{"name":"{tool}""#)), "{found}");
    }
}

#[test]
fn a_skill_can_have_a_bundled_plugins_name_and_another_plugin_cannot() {
    let project = Project::new().with_keeper().with("../tasks/SKILL.md", "---\ndescription: Mine\n---\n");
    project.done("skill install -y ../tasks");
    let tools: Vec<Value> = serde_json::from_str(&project.done("tool list --json")).unwrap();
    for name in ["tasks.list", "skill.tasks.read"] {
        assert!(tools.iter().any(|tool| tool["name"] == name), "{name}");
    }
    project.write(
        "../other.wasm",
        crate::installing::altered(&project, "../keeper.wasm", r#""keeper""#, r#""tasks" "#),
    );
    let ran = project.line("--plugin ../other.wasm tool list");
    assert!(ran.status == 2 && ran.stderr.contains("a bundled plugin is named tasks too"), "{ran:?}");
}
