//! `palisade run`'s input and output.

use std::fs::File;
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Answer, Project, Ran, Server, call, json_lines, say};

#[test]
fn a_script_gets_the_answer_alone_on_stdout_and_the_work_on_stderr() {
    let server = Server::new([
        say("Looking.\n<tool_call>{\"name\": \"list\"}</tool_call>"),
        say("It is **\x1b[2Jempty**."),
    ]);
    let ran = Ran::of(&mut Project::new().agent(&server, &["run", "what", "is", "here"]));
    assert_eq!(
        (ran.status, ran.stdout.as_str(), ran.stderr.as_str()),
        (0, "It is **empty**.\n", "Looking.\n● list\n  No files.\n")
    );
    assert_eq!(server.messages()[0]["content"], "what is here");
}

#[test]
fn piped_input_is_added_to_the_task_or_is_the_task() {
    let project = Project::new()
        .with("log", "\u{feff}error: é\n")
        .with("huge", "x".repeat(2 << 20))
        .with("binary", "\0")
        .with("empty", "");
    let server = Server::new([say("1"), say("2")]);
    let run = |task: &[&str], input| {
        Ran::of(project.agent(&server, task).stdin(File::open(project.root.join(input)).unwrap()))
    };
    run(&["run", "why?"], "log");
    assert_eq!(server.messages()[0]["content"], "why?\n\n<stdin>\nerror: é\n</stdin>");
    run(&["run"], "log");
    assert_eq!(server.messages()[0]["content"], "error: é");
    for (input, cause) in
        [("huge", "larger than 1 MiB"), ("binary", "must be UTF-8 text"), ("empty", "there is no task")]
    {
        let ran = run(&["run"], input);
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_pipe_that_nobody_writes_to_does_not_hold_the_task_for_ever() {
    let (reader, _writer) = std::io::pipe().unwrap();
    let ran = Ran::of(Project::new().agent(&Server::new([say("Done.")]), &["run", "task"]).stdin(reader));
    assert!(ran.stdout == "Done.\n" && ran.stderr.starts_with("No input came"), "{ran:?}");
}

#[test]
fn a_closed_pipe_stops_the_turn_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::of(
        Project::new()
            .agent(&Server::new([Answer::silence()]), &["run", "--json", "task"])
            .stdout(Stdio::from(writer)),
    );
    assert_eq!((ran.status, ran.stderr.as_str()), (130, ""));
}

#[test]
fn verbose_logs_go_to_stderr_and_the_file_and_never_among_the_events() {
    let project = Project::new();
    let server = Server::new([call("list", json!({})), say("Done.")]);
    let ran = Ran::of(
        project.agent(&server, &["-v", "run", "--json", "task"]).env("PALISADE_API_KEY", "sk-secret-key"),
    );
    assert!(json_lines(&ran.stdout).iter().all(|event| event["type"].is_string()));
    for log in [ran.stderr, project.read("../palisade/data/palisade.log")] {
        assert!(
            log.contains("sending ")
                && log.contains("tool=\"list\" outcome=Ok")
                && !log.contains("sk-secret"),
            "{log}"
        );
    }
}

#[test]
fn the_repl_sends_a_pipe_to_run() {
    let ran = Ran::of(&mut Project::new().command(&[]));
    assert!(ran.status == 2 && ran.stderr.contains("use `palisade run`"), "{ran:?}");
}
