//! How commands start, report and end.

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Project, Running, Server, call, eventually, say};

/// Leaves a process in a session of its own that ignores a polite signal, and says so.
const DETACH: &str =
    "(set -m; trap '' TERM; sleep 600 & until grep -q sleep /proc/$!/comm; do :; done; echo $!)";

#[test]
fn a_command_has_empty_input_and_no_terminal_and_reports_how_it_ended() {
    let project = Project::new();
    let shell = |command| project.tool("shell", json!({"command": command}));
    assert_eq!(
        shell("cat; test -t 1 || echo out; echo err >&2; exit 7"),
        (1, "out\nerr\n[Exit status 7]".into())
    );
    assert_eq!(shell("kill -9 $$"), (1, "[Killed by signal 9]".into()));
    assert_eq!(shell("read -r pid _ _ _ _ session _ < /proc/$$/stat; test $pid = $session").0, 0);
}

#[test]
fn long_output_keeps_its_head_and_its_tail() {
    let project = Project::new();
    for (command, head, tail) in
        [("seq 900000", "1\n2\n", "\n900000\n"), ("printf 'a%05000000dz' 0", "a00", "00z\n")]
    {
        let (_, text) = project.tool("shell", json!({"command": command}));
        assert!(text.starts_with(head) && text.ends_with(&format!("{tail}[Exit status 0]")), "{text}");
        assert!(text.contains(" bytes left out. ") && text.len() < 26_000);
    }
}

#[test]
fn a_timeout_stops_the_whole_tree_and_keeps_the_output() {
    let project = Project::new();
    let (status, text) =
        project.tool("shell", json!({"command": format!("{DETACH}; sleep 600"), "timeout_s": 2}));
    let (pid, note) = text.split_once('\n').unwrap();
    let notes = "[Timed out after 2 s and stopped. If it needs longer, set timeout_s.]\n\
                 [If it is meant to keep running, or needs input, use terminal.start.]";
    assert_eq!((status, note), (4, notes));
    assert_eq!((pid.parse::<u32>().is_ok(), project.processes()), (true, 0));
}

#[test]
fn a_background_process_does_not_hold_its_call_and_ends_with_the_session() {
    let project = Project::new();
    let shell = |command: &str| call("shell", json!({"command": command}));
    let server = Server::new([shell(&format!("{DETACH} > pid")), shell("test -d /proc/$(cat pid)"), say("")]);
    assert_eq!(project.run(&server, &[]).each("tool_finished", "outcome"), ["ok", "ok"]);
    assert_eq!(project.processes(), 0);
}

#[test]
fn output_is_live_and_nothing_outlives_an_interrupt_or_a_killed_host() {
    for (signal, status) in [(Signal::INT, 130), (Signal::TERM, 130), (Signal::HUP, 130), (Signal::KILL, -1)]
    {
        let project = Project::new();
        let server = Server::new([call("shell", json!({"command": format!("{DETACH}; sleep 600")}))]);
        let mut running = Running::start(&mut project.agent(&server, &["run", "--json", "task"]));
        running.until("tool_output");
        assert!(project.processes() > 0);
        assert_eq!(running.stop(signal).status, status);
        assert!(eventually(
            || project.processes() == 0 && project.base.join("tmp").read_dir().unwrap().count() == 0
        ));
    }
}
