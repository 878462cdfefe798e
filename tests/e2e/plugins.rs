//! The runtime's limits and gates, tried with a plugin that misbehaves.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Project, Ran, Running, Server, call, calls, say};

const PLUGIN: [&str; 2] = ["--plugin", "../unruly.wasm"];

fn unruly(tool: &str, arguments: Value) -> (&'static str, Value) {
    ("call_tool", json!({"name": format!("unruly.{tool}"), "arguments": arguments}))
}

#[test]
fn a_plugin_that_traps_spins_or_hoards_fails_that_one_call() {
    let project =
        Project::new().with_unruly().with("f", "").with_config("[limits]\ncompute_s = 2\nmemory_mib = 32");
    let script = ["crash", "recurse", "spin", "hoard", "chatter", "count", "count"]
        .map(|tool| unruly(tool, json!({})));
    let server =
        Server::new([calls(script), calls([unruly("leak", json!({"path": "f"}))]), say("Still here.")]);
    let ran = project.run(&server, &PLUGIN);

    let results = server.results();
    assert!(
        results[0].contains("unruly.crash crashed") && results[0].ends_with("on purpose"),
        "{}",
        results[0]
    );
    assert_eq!(
        results[1..],
        [
            "Failed: unruly.recurse crashed (wasm trap: call stack exhausted).",
            "Timed out: unruly.spin computed for more than its 2s (`limits.compute_s`), and was stopped.",
            "Stopped by a limit: unruly.hoard needed more than its 32 MiB of memory (`limits.memory_mib`), and was stopped.",
            "Stopped by a limit: unruly.chatter reported more than 8 MiB of progress and log text, and was stopped.",
            // Each call has a fresh instance.
            "1",
            "1",
            "Stopped by a limit: unruly.leak held more than 64 open handles, and was stopped.",
        ]
    );
    assert_eq!(ran.status, 0);
}

#[test]
fn two_spinning_calls_run_at_once_and_can_be_interrupted() {
    let project = Project::new().with_unruly().with_config("[limits]\ncompute_s = 3000");
    let server = Server::new([calls([unruly("spin", json!({})), unruly("spin", json!({}))])]);
    let mut running = Running::start(project.agent(&server, &["run", "--json", "task"]).args(PLUGIN));
    assert_ne!(running.until("tool_output")["id"], running.until("tool_output")["id"]);
    let ran = running.stop(Signal::INT);
    assert_eq!((ran.status, ran.each("tool_finished", "outcome")), (130, vec![json!("interrupted"); 2]));
}

#[test]
fn a_result_is_cut_between_characters_and_says_so() {
    let project = Project::new().with_unruly().with_config("[limits]\nresult_kib = 1");
    let server = Server::new([
        calls([unruly("flood", json!({"characters": 2_000_000})), unruly("picture", json!({}))]),
        say(""),
    ]);
    project.run(&server, &PLUGIN);
    let cut = format!("{}\n[Cut: the result has 4000000 bytes, and the limit is 1024.]", "é".repeat(512));
    assert_eq!(
        server.results(),
        [&cut, "[4 bytes of image/png.]\n[An image is left out, as it is no PNG, JPEG, GIF or WebP.]"]
    );
}

#[test]
fn a_tool_and_its_processes_get_no_more_than_its_declared_effects() {
    let project = Project::new().with_unruly().with("f", "a\n");
    let script = [unruly("overreach", json!({"path": "g"})), unruly("peek", json!({"command": "cat f >&2"}))];
    let server = Server::new([calls(script), say("")]);
    let ran = project.run(&server, &PLUGIN);
    assert_eq!(
        server.results(),
        ["Denied by policy: this tool does not declare the `write` effect", "cat: f: Permission denied\n"]
    );
    assert_eq!(ran.each("tool_started", "tool"), ["unruly.overreach", "unruly.peek"]);
    assert!(!project.has("g"));
}

#[test]
fn a_kept_process_serves_later_calls_and_the_table_is_bounded() {
    let project = Project::new().with_unruly();
    let start = |name: String| unruly("start", json!({"name": name, "command": "cat"}));
    let ask = |line, cursor| unruly("ask", json!({"name": "0", "line": line, "cursor": cursor}));
    let starts = (0..17).map(|number| start(number.to_string()));
    let server =
        Server::new([calls(starts), calls([ask("one", 0), ask("two", 4), start("0".into())]), say("")]);
    project.run(&server, &PLUGIN);
    let full = "Stopped by a limit: 16 processes are kept already; stop one first";
    assert_eq!(
        server.results()[15..],
        ["kept", full, "4 one\n", "8 two\n", "Failed: a process named 0 is still running"]
    );
}

#[test]
fn other_tools_are_catalogued_and_found_while_the_tool_list_stays_the_same() {
    let server = Server::new([calls([("find_tools", json!({"query": "an image"}))]), say("")]);
    Project::new().with_unruly().run(&server, &PLUGIN);
    assert!(
        server.body(0)["messages"][0]["content"]
            .as_str()
            .unwrap()
            .contains("\n- unruly.picture: Return an image.")
    );
    let best: Value = serde_json::from_str(server.results()[0].lines().next().unwrap()).unwrap();
    assert_eq!(
        best,
        json!({"name": "unruly.picture", "description": "Return an image.", "schema": {"type": "object", "properties": {}}})
    );
    server.assert_each_request_extends_the_last();
}

#[test]
fn a_plugin_is_refused_at_load_with_the_cause() {
    let project = Project::new().with_unruly();
    let whole = std::fs::read(project.base.join("unruly.wasm")).unwrap();
    let altered = |from: &str, to: &str| {
        let at = whole.windows(from.len()).rposition(|window| window == from.as_bytes()).unwrap();
        [&whole[..at], to.as_bytes(), &whole[at + to.len()..]].concat()
    };
    for (component, cause) in [
        (
            altered(r#"{"capability":"process"}"#, r#"{"capability":"nothing"}"#),
            "imports palisade:process/processes@1.0.0, which its manifest does not declare",
        ),
        (altered(r#"{"format":1"#, r#"{"format":9"#), "needs a newer Palisade"),
        (altered(r#""name":"unruly""#, r#""name":"../../""#), "is no name"),
        (altered("palisade-manifest", "palisade-whatever"), "has no manifest"),
        (whole[..5000].to_vec(), "is damaged"),
        (b"#!/bin/sh".to_vec(), "is not a WebAssembly component"),
    ] {
        project.write("bad.wasm", component);
        let ran = Ran::of(&mut project.command(&["tool", "list", "--plugin", "bad.wasm"]));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn two_files_of_one_plugin_are_refused_and_a_guessed_name_leads_to_its_tool() {
    let project = Project::new().with_keeper();
    project.write("../other.wasm", std::fs::read(project.base.join("keeper.wasm")).unwrap());
    let ran = Ran::of(&mut project.command(&[
        "tool",
        "list",
        "--plugin",
        "../keeper.wasm",
        "--plugin",
        "../other.wasm",
    ]));
    assert!(ran.status == 2 && ran.stderr.contains("are both called keeper"), "{ran:?}");

    let server = Server::new([call("show", json!({})), say("")]);
    project.run(&server, &["--plugin", "../keeper.wasm"]);
    assert!(
        server.results()[0].contains("For call_tool:\n{\"name\":\"keeper.show\""),
        "{:?}",
        server.results()
    );
}

#[test]
fn the_core_tools_come_compiled() {
    let project = Project::cold();
    for (tool, arguments) in [
        ("write", json!({"path": "f", "content": "a\n"})),
        ("read", json!({"path": "f"})),
        ("edit", json!({"path": "f", "old": "a", "new": "b"})),
        ("patch", json!({"patch": "--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+c\n"})),
        ("list", json!({})),
        ("search", json!({"pattern": "c"})),
        ("shell", json!({"command": "true"})),
        ("think", json!({"thought": "Done."})),
    ] {
        let (status, text) = project.tool(tool, arguments);
        assert_eq!((status, project.stored("code")), (0, vec![]), "{tool}: {text}");
    }
}

#[test]
fn another_tool_is_compiled_on_its_first_call_and_again_only_if_the_cache_is_damaged() {
    let project = Project::cold();
    let compiles = || {
        let ran = Ran::of(&mut project.command(&["tool", "call", "tasks.list", "-v"]));
        assert_eq!(ran.status, 0, "{ran:?}");
        ran.stderr.contains("the cache said")
    };
    Ran::of(&mut project.command(&["tool", "list"]));
    assert_eq!(project.stored("code").len(), 0);
    assert_eq!([compiles(), compiles()], [true, false]);

    let [entry] = project.stored("code").try_into().unwrap();
    let mut code = std::fs::read(&entry).unwrap();
    code[9000] ^= 1;
    std::fs::write(entry, code).unwrap();
    assert_eq!([compiles(), compiles()], [true, false]);
}

#[test]
fn a_wasi_guest_has_no_variables_and_what_it_printed_explains_its_end() {
    let project = Project::new().with_traveller();
    let (status, text) = Ran::of(&mut project.command(&[
        "--plugin",
        "../traveller.wasm",
        "tool",
        "call",
        "traveller.wasi_print",
    ]))
    .result();
    assert!(status == 1 && text.ends_with("It last said: variables: []"), "{text}");
}
