//! `--continue`, after a clean end, a crash or damage.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Answer, Project, Running, Server, call, say};

#[test]
fn a_resumed_session_remembers_what_was_read() {
    let project = Project::new().with("f", "a\n");
    let server = Server::new([
        call("read", json!({"path": "f"})),
        say("Read."),
        call("edit", json!({"path": "f", "old": "a", "new": "b"})),
        say(""),
    ]);
    let (first, second) = (project.run(&server, &[]), project.run(&server, &["--continue"]));
    assert_eq!(first.each("session_started", "session"), second.each("session_started", "session"));
    assert_eq!((project.read("f").as_str(), second.events("prefix_reset")), ("b\n", vec![]));
    server.assert_each_request_extends_the_last();
}

#[test]
fn continuing_needs_a_session_that_no_other_palisade_has() {
    let (project, server) = (Project::new(), Server::new([Answer::silence(), say("Beside it.")]));
    let ran = project.run(&server, &["--continue"]);
    assert!(ran.status == 2 && ran.stderr.contains("no session to continue"), "{ran:?}");

    let _first = Running::start(&mut project.agent(&server, &["run", "--json", "task"]));
    assert!(crate::harness::eventually(|| server.requests().len() == 1));
    let ran = project.run(&server, &["--continue"]);
    assert!(ran.status == 1 && ran.stderr.contains("in use by another Palisade"), "{ran:?}");
    assert_eq!(project.run(&server, &[]).status, 0);
}

#[test]
fn a_crash_during_a_call_leaves_a_session_that_goes_on() {
    let project = Project::new();
    let server =
        Server::new([call("shell", json!({"command": "echo started; sleep 600"})), say("Going on.")]);
    let mut running = Running::start(&mut project.agent(&server, &["run", "--json", "task"]));
    running.until("tool_output");
    running.stop(Signal::KILL);
    assert_eq!(project.run(&server, &["--continue"]).status, 0);
    assert_eq!(server.results(), ["Interrupted: there is no result. The call may or may not have run."]);
    server.assert_each_request_extends_the_last();
}

#[test]
fn damage_to_any_one_line_is_reported_and_the_history_is_repaired() {
    let project = Project::new();
    project.run(&Server::new([call("list", json!({})), say("Nothing.")]), &[]);
    let log = &project.stored("sessions")[0];
    let whole = fs::read_to_string(log).unwrap();
    // After the header come the prefix, the message, the call, its cost, its result and the answer.
    for (damaged, roles) in [(2, "uatau"), (3, "uatau"), (4, "uau"), (5, "uatau"), (6, "uatau"), (7, "uatau")]
    {
        let lines =
            whole.lines().zip(1..).map(|(line, number)| if number == damaged { &line[..20] } else { line });
        fs::write(log, lines.collect::<Vec<_>>().join("\n")).unwrap();
        let server = Server::new([say("Fine.")]);
        let ran = project.run(&server, &["--continue"]);
        assert!(
            ran.each("notice", "text")[0].as_str().unwrap().starts_with(&format!("Line {damaged} of ")),
            "{ran:?}"
        );
        let sent: String = server
            .messages()
            .as_array()
            .unwrap()
            .iter()
            .map(|message| &message["role"].as_str().unwrap()[..1])
            .collect();
        assert_eq!((ran.status, sent), (0, roles.to_owned()), "line {damaged}");
    }
}

#[test]
fn a_changed_profile_is_appended_and_a_resumed_session_does_not_widen_by_itself() {
    let (project, server) = (Project::new(), Server::new([say("1"), say("2"), say("3")]));
    project.run(&server, &[]);
    project.run(&server, &["--continue", "--profile", "restricted"]);
    assert_eq!(project.run(&server, &["--continue"]).each("session_started", "profile"), ["restricted"]);
    assert_eq!(
        server.messages()[2]["content"],
        "task\n\n[The workspace is now read-only. Describe changes instead of making them.]"
    );
    server.assert_each_request_extends_the_last();
}

#[test]
fn a_log_that_a_crash_left_without_a_message_is_passed_over() {
    let (project, server) = (Project::new(), Server::new([say("1"), say("2")]));
    project.run(&server, &[]);
    let folder = project.stored("sessions")[0].parent().unwrap().to_owned();
    fs::write(folder.join("y.jsonl"), "").unwrap();
    fs::write(folder.join("z.jsonl"), r#"{"format":"pali"#).unwrap();
    assert_eq!(project.run(&server, &["--continue"]).events("notice").len(), 2);
    server.assert_each_request_extends_the_last();
}

#[test]
fn a_session_that_is_named_twice_is_deleted_once() {
    let project = Project::new();
    let ran = project.run(&Server::new([say("Done.")]), &[]);
    let id = ran.each("session_started", "session")[0].as_str().unwrap().to_owned();
    project.done(&format!("session rename {id} first"));
    project.done(&format!("session delete --yes first {id}"));
    assert_eq!(project.done("session list --json"), "[]\n");
}
