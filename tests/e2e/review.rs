//! Review mode: writes wait off the disk, and only what the user accepts lands.

#[path = "review_images.rs"]
mod images;

use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Answer, Project, Ran, Running, Server, Terminal, call, calls, say};

fn write(path: &str, content: &str) -> (&'static str, Value) {
    ("write", json!({"path": path, "content": content}))
}

fn read(path: &str) -> (&'static str, Value) {
    ("read", json!({"path": path}))
}

fn edit(path: &str, old: &str, new: &str) -> (&'static str, Value) {
    ("edit", json!({"path": path, "old": old, "new": new}))
}

fn shell(command: &str) -> Answer {
    call("shell", json!({"command": command}))
}

/// The REPL, whose editor is `sed` with this script.
fn repl(project: &Project, server: &Server, flags: &[&str], editor: &str) -> Terminal {
    let mut command = project.agent(server, flags);
    command.env("EDITOR", format!("sed -i {editor}"));
    Terminal::start(command)
}

/// Waits for a question, and answers it.
fn answer<'a>(terminal: &'a mut Terminal, question: &str, line: &str) -> &'a mut Terminal {
    terminal.see(question).at(":").press(line).at(line).press("\r")
}

fn last_message(server: &Server) -> String {
    server.messages().as_array().unwrap().last().unwrap()["content"].as_str().unwrap().to_owned()
}

#[test]
fn the_file_tools_show_what_waits_while_the_disk_stays_as_it_was() {
    let project = Project::new().with("b.txt", "old needle\n").with("d.txt", "needle\n");
    let server = Server::new([
        calls([read("b.txt"), edit("b.txt", "old needle", "new"), write("c/deep/e.py", "needle one\n")]),
        calls([edit("c/deep/e.py", "one", "two"), write("a.txt", ""), write("a.txt/f", "")]),
        calls([
            read("b.txt"),
            ("list", json!({})),
            ("list", json!({"path": "c", "glob": "*.py"})),
            ("search", json!({"pattern": "needle|new"})),
            ("search", json!({"pattern": "needle", "path": "c/deep/e.py"})),
        ]),
        shell("touch ran"),
        say("Done."),
    ]);
    let ran = project.run(&server, &["--review", "set"]);
    let results = server.results();
    assert!(results[5].contains("a file cannot be a folder too"), "{}", results[5]);
    assert_eq!(
        results[6..11],
        [
            "1\tnew\n",
            "a.txt\nb.txt\nc/deep/e.py\nd.txt",
            "c/deep/e.py",
            "b.txt:1:new\nc/deep/e.py:1:needle two\nd.txt:1:needle",
            "c/deep/e.py:1:needle two"
        ]
    );
    assert!(results[11].contains("This call was not run. Your changes still wait"), "{}", results[11]);
    assert_eq!(
        (project.read("b.txt").as_str(), project.root.read_dir().unwrap().count()),
        ("old needle\n", 2)
    );
    assert_eq!((ran.status, ran.events("file_changed")), (3, vec![]));
    assert_eq!(
        ran.cause(),
        "changing 3 files needs approval; /review in the REPL shows the changes, and with `--review off` none wait"
    );

    let mut terminal = repl(&project, &server, &["--continue"], "");
    terminal.see("Changes from before wait").enter("/review").see("c/deep/e.py (new, +1 -0)");
    answer(&mut terminal, "these 3 files?", "y").see("Wrote a.txt, b.txt, c/deep/e.py.");
    assert_eq!(
        ["a.txt", "b.txt", "c/deep/e.py"].map(|path| project.read(path)),
        ["", "new\n", "needle two\n"]
    );
    let waiting = project.stored("sessions")[0].parent().unwrap().with_file_name("waiting");
    assert_eq!(waiting.read_dir().unwrap().count(), 0);
}

#[test]
fn hunks_are_accepted_edited_and_rejected_and_the_model_is_told_what_landed() {
    let text = |[one, two, three]: [&str; 3]| {
        let gap = b"caf\xe9\r\n".repeat(8);
        [one.as_bytes(), b"\r\n", &gap, two.as_bytes(), b"\r\n", &gap, three.as_bytes()].concat()
    };
    let wide =
        |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let project = Project::new().with("a", text(["one", "two", "three"])).with("b", wide("één\r\n"));
    std::fs::set_permissions(project.root.join("a"), PermissionsExt::from_mode(0o750)).unwrap();
    let server = Server::new([
        calls([read("a"), edit("a", "one", "ONE"), edit("a", "two", "TWO"), edit("a", "three", "MODEL")]),
        calls([read("b"), edit("b", "één", "MODEL é"), write("c", "\x1b[2Jhidden\n"), write("d", "fine\n")]),
        say("Finished."),
        calls([edit("a", "two", "2"), edit("d", "fine", "finer")]),
        say("Understood."),
    ]);
    let mut terminal = repl(&project, &server, &["--review", "set"], "s/MODEL/user/");
    terminal.enter("go").see("+\\u{1b}[2Jhidden").see(" caf\\xe9\n").see("+MODEL [no newline at the end]");
    for (question, line) in [
        ("these 4 files?", "f"),
        ("change to a?", "h"),
        ("hunk 1 of 3", "y"),
        ("hunk 2 of 3", "n Keep it small"),
        ("hunk 3 of 3", "e"),
        ("change to b?", "e"),
        ("change to c?", "n not wanted"),
        ("change to d?", "y"),
    ] {
        answer(&mut terminal, question, line);
    }
    answer(terminal.see("+finer"), "Understood.", "y").see("tokens in");

    let bytes = |path| std::fs::read(project.root.join(path)).unwrap();
    assert_eq!(
        [bytes("a"), bytes("b"), bytes("d")],
        [text(["ONE", "two", "user"]), wide("user é\r\n"), b"finer\n".into()]
    );
    assert_eq!(
        (project.has("c"), project.root.join("a").metadata().unwrap().permissions().mode() & 0o777),
        (false, 0o750)
    );
    assert!(!terminal.raw().contains("\x1b[2J"));
    let report = server.body(3)["messages"].as_array().unwrap().last().unwrap()["content"]
        .as_str()
        .unwrap()
        .to_owned();
    for part in [
        "- a: written in part, or with the user's edits. The user: rejected the hunk at line 10 (Keep it small)\n",
        "- b: written in part",
        "- c: rejected, and not written. The user: not wanted\n",
        "-TWO\r\n+two\r\n",
        "+user",
    ] {
        assert!(report.contains(part) && !report.contains("- d:"), "no {part:?} in {report}");
    }
    assert!(server.results()[8].contains("a has changed since it was read"));
    server.assert_each_request_extends_the_last();
}

#[test]
fn with_each_a_write_waits_for_its_answer_and_keys_typed_ahead_give_none() {
    let project = Project::new().with_config("review = 'Each'");
    let server = Server::new([
        shell("echo started; until test -e go; do sleep 0.02; done"),
        calls([write("a", "1\n"), write("b", "2\n"), write("c", "\0")]),
        say("Done."),
    ]);
    let mut terminal = repl(&project, &server, &["--profile", "trusted"], "s/absent//");
    answer(terminal.enter("go"), "whose changes are not reviewed?", "y").see("  started").press("y\ry");
    project.write("go", "");
    terminal.see("change to a?").at("reject:");
    assert!(!project.has("a"));
    answer(&mut terminal, "change to a?", "e").see("There is no edit: it was saved unchanged.");
    answer(&mut terminal, "change to a?", "y");
    answer(&mut terminal, "change to b?", "n use a");
    answer(terminal.see("c (new, binary"), "y accept, n [reason] reject:", "y").see("Done.");
    assert_eq!((project.read("a"), project.has("b"), project.read("c")), ("1\n".into(), false, "\0".into()));
    let results = server.results();
    assert_eq!(results[1], "Created a (1 line).");
    assert!(
        results[2].starts_with("Denied")
            && results[2].contains("- b: rejected, and not written. The user: use a")
    );
}

#[test]
fn a_command_sees_what_was_accepted_and_does_not_run_after_a_rejection() {
    let project = Project::new();
    let server = Server::new([
        calls([write("a", "first\n")]),
        shell("cat a"),
        calls([write("a", "second\n")]),
        shell("touch ran"),
        shell("sed -i s/first/third/ a"),
        say("Done."),
    ]);
    let mut terminal = repl(&project, &server, &[], "");
    answer(terminal.enter("/review set").enter("go"), "+first", "y");
    answer(&mut terminal, "Allow running `cat a`", "y");
    answer(&mut terminal, "+second", "n");
    answer(&mut terminal, "Allow running `sed", "n").see("Done.");
    assert_eq!((project.read("a").as_str(), project.has("ran")), ("first\n", false));
    let results = server.results();
    assert_eq!(results[1], "first\n[Exit status 0]");
    assert!(results[3].contains("This call was not run.") && results[3].contains("- a: rejected"));
    let audit = project.done("audit show");
    assert!(
        audit.contains(r#"allowed review {"write":{"path":"a"}}"#) && audit.contains("DENIED  review"),
        "{audit}"
    );
}

#[test]
fn a_file_that_the_user_changes_meanwhile_is_not_overwritten_and_the_change_is_kept() {
    let project = Project::new().with("a", "old\n");
    let server = Server::new([
        calls([write("a", "model\n"), write("b", "model\n"), write("c", "c\n")]),
        say("One."),
        say("Two."),
    ]);
    let mut terminal = repl(&project, &server, &["--review", "set"], "");
    terminal.enter("go").see("these 3 files?");
    project.write("a", "mine\n");
    project.write("b", "mine too\n");
    answer(&mut terminal, "these 3 files?", "y")
        .see("a is not written: it has changed on disk meanwhile.")
        .see("Two.");
    assert_eq!(["a", "b", "c"].map(|path| project.read(path)), ["mine\n", "mine too\n", "c\n"]);
    assert!(last_message(&server).contains("- b is not written: it has changed on disk meanwhile."));
    let kept = project.stored("set-aside").into_iter().map(|path| std::fs::read_to_string(path).unwrap());
    assert_eq!(Vec::from_iter(kept), ["model\n"; 2]);
}

#[test]
fn what_waits_is_put_to_the_user_after_an_interrupt_or_a_failure_and_outlasts_an_unanswered_question() {
    let project = Project::new();
    let server = Server::new([
        calls([write("a", "first\n")]),
        Answer::silence(),
        calls([write("b", "second\n")]),
        Answer::json(400, "no".into()),
        calls([write("c", "third\n")]),
        say("Three."),
    ]);
    let mut terminal = repl(&project, &server, &["--review", "set"], "");
    terminal.enter("one").see("waiting for the model").press("\x03").see("Interrupted.");
    answer(&mut terminal, "change to a?", "n too early");
    answer(terminal.enter("two").see("Failed:"), "change to b?", "y");
    assert!(server.requests()[2].body.contains("- a: rejected, and not written. The user: too early"));
    terminal.enter("three").see("change to c?").at("reject:").press("\x03").see("Changes still wait");
    terminal.enter("/new").see("Changes wait for review in another session").at("\n>");
    assert_eq!(["a", "b", "c"].map(|path| project.has(path)), [false, true, false]);
}

#[test]
fn what_waits_outlasts_a_kill_and_lands_only_where_the_session_can_still_write() {
    let project = Project::new().with("kept/.keep", "");
    let server = Server::new([calls([write("a", "1\n"), write("moved/b", "2\n")]), Answer::silence()]);
    let mut running =
        Running::start(&mut project.agent(&server, &["run", "--json", "--review", "each", "task"]));
    for _ in 0..2 {
        running.until("tool_finished");
    }
    running.stop(Signal::KILL);
    std::os::unix::fs::symlink(project.base.join("home"), project.root.join("moved")).unwrap();

    let mut terminal = repl(&project, &server, &["--continue"], "");
    terminal.enter("/review").see("moved/b is not written: this session can no longer write there.");
    answer(&mut terminal, "change to a?", "y").see("Wrote a.");
    assert_eq!((project.read("a").as_str(), project.has("../home/b")), ("1\n", false));
}

#[test]
fn a_rejected_file_is_shown_as_the_users_doing_and_not_the_policys() {
    let (project, server) = (Project::new(), Server::new([calls([write("a", "1\n")]), say("Left.")]));
    let mut terminal = repl(&project, &server, &["--review", "each"], "");
    answer(terminal.enter("go"), "change to a?", "n").see("  Rejected: ").see("Left.");
    assert!(!project.has("a"));
}

#[test]
fn waiting_1_is_read() {
    let (project, server) = (Project::new().with("a", "old\n"), Server::new([say("Hello.")]));
    let id = project.run(&server, &[]).each("session_started", "session")[0].as_str().unwrap().to_owned();
    let folder = project.stored("sessions")[0].parent().unwrap().with_file_name("waiting").join(id);
    project.write(folder.join("set.json").to_str().unwrap(), include_str!("../samples/waiting-1.json"));
    project.write(folder.join(palisade_store::Digest::of(b"new\n").as_str()).to_str().unwrap(), "new\n");
    answer(repl(&project, &server, &["--continue"], "").enter("/review"), "-old\n  +new", "y")
        .see("Wrote a.");
    assert_eq!(project.read("a"), "new\n");
}

#[test]
fn headless_a_command_that_can_write_is_refused_and_one_that_cannot_runs() {
    let project = Project::new().with("a", "old\n").with_config("review = 'set'");
    let run =
        |flags| project.run(&Server::new([shell("cat a; sed -i s/old/new/ a || true"), say("")]), flags);
    let refused = run(&[]);
    assert!(
        refused.status == 3 && refused.cause().ends_with("`--review off` runs it unasked"),
        "{refused:?}"
    );
    assert_eq!(run(&["--profile", "restricted"]).events("approval_needed").len(), 0);
    assert_eq!(project.read("a"), "old\n");
    assert_eq!((run(&["--review", "off"]).status, project.read("a").as_str()), (0, "new\n"));
    assert!(
        matches!(project.line("run task --review all"), Ran { status: 2, stderr, .. } if stderr.contains("off, each or set"))
    );
}

#[test]
fn the_admin_policy_can_require_review_and_nothing_turns_it_off() {
    let project =
        Project::new().with("../p.toml", "version = 1\nrestrict.review = true").with_config("review = 'off'");
    let server = Server::new([calls([write("a", "1\n")]), say("")]);
    let managed = |mut command: std::process::Command| {
        command.env("PALISADE_EXTRA_POLICY", "../p.toml");
        command
    };
    let status = |command| Ran::of(&mut managed(command)).status;
    assert_eq!(status(project.agent(&server, &["run", "task", "--review", "off"])), 3);
    assert_eq!(server.requests().len(), 0);
    assert_eq!(status(project.agent(&server, &["run", "task", "--profile", "trusted"])), 3);
    assert_eq!(status(project.shell("touch a")), 3);
    assert_eq!(status(project.command(&["tool", "call", "list", "{}"])), 0);
    assert_eq!(status(project.command(&["policy", "explain", "command", "make"])), 3);
    Terminal::start(managed(project.agent(&server, &[]))).enter("/review off").see("`restrict.review`");
    assert!(!project.has("a"));
}

#[test]
fn undo_takes_back_what_a_review_wrote_in_each_folder() {
    let project = Project::new().with("a", "old\n").with("../lib/b", "old\n");
    let server = Server::new([calls([write("a", "new\n"), write("../lib/b", "new\n")]), say("Done.")]);
    let mut terminal = repl(&project, &server, &["--review", "set", "--folder", "../lib"], "");
    answer(terminal.enter("go"), "these 2 files?", "y").see("Wrote ").enter("/exit").status();
    assert_eq!(["a", "../lib/b"].map(|path| project.read(path)), ["new\n"; 2]);
    project.done("undo");
    assert_eq!(["a", "../lib/b"].map(|path| project.read(path)), ["old\n"; 2]);
}

#[test]
fn an_mcp_server_that_can_write_is_asked_about_at_each_call_and_its_images_are_passed_on() {
    use base64::Engine;
    let project = Project::new().with("server.py", include_str!("../mcp/server.py"));
    let entry = json!({"command": "python3", "args": ["-S", project.root.join("server.py")], "cwd": ".", "grants": {"files": "write"}});
    project.write("../palisade/mcp.json", json!({"mcpServers": {"s": entry}}).to_string());
    assert_eq!(project.tool("mcp.s.list_tools", json!({})).0, 0);
    let data =
        base64::engine::general_purpose::STANDARD.encode(include_bytes!("../samples/images/small.gif"));
    let picture = json!({"content": [{"type": "image", "mimeType": "image/png", "data": data}]});
    let server = Server::new([
        call("mcp.s.act", json!({"result": picture.to_string()})),
        call("mcp.s.act", json!({"do": "write", "on": "made"})),
        say("Done."),
    ]);
    let mut terminal = repl(&project, &server, &["--review", "each"], "");
    answer(terminal.enter("go"), "server.py`, whose", "y");
    answer(&mut terminal, "s`, whose changes are not reviewed?", "n").see("Done.");
    assert!(server.requests()[1].body.contains(&format!("data:image/gif;base64,{data}")));
    assert!(!project.has("made"));
}
