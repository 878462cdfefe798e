//! The REPL, on a terminal.

use std::os::unix::fs::MetadataExt;

use serde_json::json;

use crate::harness::{Answer, Project, Ran, Server, Terminal, call, calls, chunk, eventually, say};
use crate::settings::models;

#[test]
fn a_turn_shows_each_call_its_diff_and_the_reply_as_markdown() {
    let project = Project::new().with("f", "one\ntwo\n");
    let server = Server::new([
        calls([("read", json!({"path": "f"})), ("search", json!({"pattern": "two", "glob": "f"}))]),
        call("edit", json!({"path": "f", "old": "two", "new": "2"})),
        call("shell", json!({"command": r"printf '\033]0;title\007ok\n'; exit 3"})),
        say("## Done\n- changed `f` \x1b[2J**once**"),
    ]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter("change it").see("tokens in").at("\n>");
    let expected = r#"> change it
● read f
  2 lines
● search two glob="f"
  f:2:two
● edit f
  @@ -1,2 +1,2 @@
   one
  -two
  +2
  Edited f at line 2.
● shell printf '\033]0;title\007ok\n'; exit 3
  ok
  Failed: [Exit status 3]

Done
• changed f once
40 tokens in (0 cached), 8 out

openai-compatible/scripted · "#;
    assert!(terminal.screen().contains(expected), "{}", terminal.screen());
    let raw = terminal.raw();
    assert!(raw.contains("\x1b[1monce") && !raw.contains("\x1b]0") && !raw.contains("\x1b[2J"));
    assert_eq!(terminal.press("\x04").status(), 0);
}

#[test]
fn ctrl_c_stops_the_turn_and_not_the_repl() {
    let project = Project::new();
    let server = Server::new([
        Answer::events([chunk(json!({"content": "Streamed words and a par"}), None)]).then_hang(),
        call("shell", json!({"command": "sleep 600"})),
        say("Still here."),
        Answer::events([chunk(json!({"content": "Half of an answer"}), None)]).then_hang(),
    ]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal
        .enter("one")
        .see("Streamed words and a")
        .press("\x03")
        .see("Streamed words and a par\nInterrupted.");
    terminal.enter("two").see("running shell (Ctrl-C stops)");
    assert!(eventually(|| project.processes() == 1));
    terminal.press("\x03").see("Interrupted: The user stopped this call").at("\n>");
    assert_eq!(project.processes(), 0);
    terminal.press("half a line\x03").see("Ctrl-D or /exit leaves.").enter("three").see("Still here.");
    assert_eq!(terminal.enter("exit").status(), 0);
    server.assert_each_request_extends_the_last();

    let mut terminal = Terminal::start(project.agent(&server, &["--continue"]));
    terminal.see("Continuing after:\n> three\nStill here.").at("\n>").press("\x1b[A").at("tokens\n> three");
    terminal.send().see("Half of an");
    drop(terminal);
    Terminal::start(project.agent(&server, &["--continue"])).see("Continuing after:\n> three\nInterrupted.");
}

#[test]
fn narrowing_the_profile_stops_wider_processes_and_new_starts_afresh() {
    let project = Project::new();
    let server =
        Server::new([call("shell", json!({"command": "sleep 600 &"})), say("Started."), say("Fresh.")]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter("start").see("Started.");
    assert!(eventually(|| project.processes() == 1));
    terminal.enter("/profile restricted").see("The profile is now restricted.");
    assert_eq!(project.processes(), 0);

    terminal.enter("/exit").status();

    let mut terminal = Terminal::start(project.agent(&server, &["--continue"]));
    terminal.see("restricted profile");
    terminal
        .enter("/nwe")
        .see("/nwe is not a command")
        .enter("/reveiw each")
        .see("/reveiw is not a command")
        .see("Did you mean /review?")
        .enter("/new")
        .see("new session");
    terminal.enter("/etc/hosts?").see("Fresh.");
    assert_eq!(server.messages().as_array().unwrap().len(), 1);
}

#[test]
fn a_new_user_is_walked_through_set_up_and_the_key_stays_private() {
    let project = Project::new().with_config("# my note\nretries = 1\n");
    let server = Server::new([
        Answer::json(401, json!("wrong key")),
        models(&["small", "large"]),
        say("Hello."),
        say("Again."),
    ]);
    let mut terminal = Terminal::start(project.command(&[]));
    for key in ["sk-wrong-key", "sk-right-key"] {
        terminal.at("Provider:").press("19\r").at("/v1:").press(&format!("{}\r", server.url()));
        terminal.at("if it needs one:").press(&format!("{key}\r"));
        if key == "sk-wrong-key" {
            terminal.see("wrong key (check the API key)").at("[n]:").press("\r");
        }
    }
    terminal.at("Model [small]:").press("2\r").enter("hi").see("Hello.");
    assert!(!terminal.raw().contains("sk-"));

    let saved = format!(
        "# my note\nretries = 1\nversion = 1\nprovider = \"openai-compatible\"\nmodel = \"large\"\nbase_url = \"{}\"\n",
        server.url()
    );
    assert_eq!(project.read("../palisade/config.toml"), saved);
    assert_eq!(project.base.join("palisade/credentials.toml").metadata().unwrap().mode() & 0o777, 0o600);
    assert_eq!(Ran::of(&mut project.command(&["run", "task"])).stdout, "Again.\n");
    assert!(server.requests()[3].head.contains("bearer sk-right-key"));

    let other = Server::new([say("Other.")]);
    project.run(&other, &[]);
    assert!(!other.requests()[0].head.contains("authorization"));
}

#[test]
fn a_call_that_is_being_written_shows_and_a_terminated_repl_restores_the_terminal() {
    let project = Project::new();
    let deltas = [
        json!({"content": "Writing it now."}),
        json!({"tool_calls": [{"function": {"name": "write", "arguments": "{"}}]}),
    ];
    let server = Server::new([Answer::events(deltas.map(|delta| chunk(delta, None))).then_hang()]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter("go").see("Writing it now.\n").see("writing a call");
    assert!(!terminal.echoes());
    assert_eq!((terminal.terminate(), terminal.echoes()), (130, true));
}
