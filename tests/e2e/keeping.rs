//! Listing, naming, forking, exporting and deleting sessions; drafts; retention.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::harness::{Answer, Project, Ran, Running, Server, Terminal, call, eventually, say};

/// Returns the new session's id.
fn begin(project: &Project, task: &str) -> String {
    let ran = Ran::of(&mut project.agent(&Server::new([say("Noted.")]), &["run", "--json", task]));
    ran.each("session_started", "session")[0].as_str().unwrap().to_owned()
}

fn listed(project: &Project, field: &str) -> Vec<Value> {
    let list: Vec<Value> = serde_json::from_str(&project.done("session list --json")).unwrap();
    list.iter().map(|session| session[field].clone()).collect()
}

fn said(server: &Server) -> Vec<Value> {
    let messages = server.messages();
    let own = messages.as_array().unwrap().iter().filter(|message| message["role"] == "user");
    own.map(|message| message["content"].clone()).collect()
}

#[test]
fn sessions_are_listed_per_project_and_found_by_name_or_part_of_the_id() {
    let project = Project::new().with("inner/f", "");
    let (first, second) = (begin(&project, "first\nmore"), begin(&project, "second"));
    project.done(&format!("session rename {} Größe", &first[first.len() - 6..]));
    assert_eq!(listed(&project, "name"), [&second, "Größe"]);
    assert_eq!(listed(&project, "about"), ["second", "first"]);
    let inner =
        Ran::of(project.command(&["session", "list", "--json"]).current_dir(project.root.join("inner")));
    assert_eq!(inner.stdout, "[]\n");

    let server = Server::new([say("Back.")]);
    assert_eq!(project.run(&server, &["--resume", "GRÖßE"]).status, 0);
    assert_eq!(said(&server), ["first\nmore", "task"]);
    for (words, cause) in [
        (format!("session rename {second} größe"), "is called größe already"),
        (format!("session rename {second} a\tb"), "one line"),
        ("session export 2".to_owned(), "2 sessions match"),
        ("session export ../x".to_owned(), "has no session"),
    ] {
        let ran = project.line(&words);
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_fork_goes_its_own_way_and_a_delete_needs_agreement_and_a_closed_session() {
    let project = Project::new();
    let id = begin(&project, "start");
    project.done(&format!("session fork {id} copy"));
    let server = Server::new([say("1"), say("2"), Answer::silence()]);
    project.run(&server, &["--resume", "copy"]);
    Ran::of(&mut project.agent(&server, &["run", "other", "--resume", &id]));
    assert_eq!(said(&server), ["start", "other"]);

    let running = Running::start(&mut project.agent(&server, &["run", "task", "--resume", "copy"]));
    assert!(eventually(|| server.requests().len() == 3));
    assert!(project.line("session delete copy --yes").stderr.contains("open in another Palisade"));
    assert!(project.line("clear all --yes").stderr.contains("close every Palisade"));
    drop(running);
    assert_eq!(project.line("session delete copy").status, 3);
    project.done("session delete copy --yes");
    assert_eq!(listed(&project, "name"), [id.as_str()]);
}

#[test]
fn an_export_keeps_text_as_text() {
    let project = Project::new().with("f", "```\n# no heading\n");
    let server = Server::new([call("shell", json!({"command": "cat f"})), say("Open:\n```\n\x1b[2Jcode")]);
    let id = project.run(&server, &[]).each("session_started", "session")[0].clone();
    project.done(&format!("session rename {} <b>x", id.as_str().unwrap()));
    assert_eq!(
        project.done("session export"),
        "# \\<b\\>x\n\n## Turn 1\n\nMessage:\n\n```\ntask\n```\n\nCall:\n\n```\nshell {\"command\":\"cat f\"}\n```\n\n\
         Result:\n\n````\n```\n# no heading\n[Exit status 0]\n````\n\n> Open:\n> ```\n> code\n"
    );
}

#[test]
fn the_repl_names_forks_resumes_and_exports() {
    let (project, server) =
        (Project::new().with("taken.md", "mine"), Server::new([say("A."), say("B."), say("C.")]));
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal
        .enter("/fork")
        .see("no message yet")
        .enter("one")
        .see("A.")
        .enter("/rename main")
        .see("called main");
    terminal.enter("/fork side").see("This is a copy").enter("two").see("B.");
    terminal.enter("/sessions").see("2 turns  [side] one").enter("/resume nothing").see("has no session");
    terminal.enter("/resume main").see("Continuing after").enter("three").see("C.");
    assert_eq!(said(&server), ["one", "three"]);
    terminal
        .enter("/export taken.md")
        .see("cannot write taken.md: it is there already")
        .enter("/export 'a b.md'")
        .see("Wrote");
    assert!(project.read("a b.md").ends_with("> C.\n") && project.read("taken.md") == "mine");
}

#[test]
fn a_command_is_shown_as_it_was_typed_and_not_as_the_model_got_it() {
    let (project, server) = (Project::new(), Server::new([say("Drafted."), say("Because.")]));
    begin(&project, "/review billing");
    let mut terminal = Terminal::start(project.agent(&server, &["--continue"]));
    terminal.see("Continuing after:\n> /review billing");
    terminal.enter("/init briefly").see("Drafted.").enter("/ask why").see("Because.");
    assert!(said(&server)[1].as_str().unwrap().ends_with("The user adds: briefly"));
    terminal.enter("/sessions").see("3 turns  /review billing");
    terminal.enter("/rewind").see("1  /review billing\n   2  /init briefly\n   3  /ask why");
    terminal.at("which turn?").press("2 conversation\r").at("> /init briefly");
}

#[test]
fn what_went_with_the_first_message_goes_again_after_a_rewind() {
    let (project, server) = (Project::new(), Server::new([say("One."), say("Two.")]));
    let mut terminal = Terminal::start(project.agent(&server, &["--until", "true"]));
    terminal.enter("first").see("One.").enter("/rewind 1 conversation").at("> first").press("\r").see("Two.");
    let sent = &server.body(0)["messages"][1]["content"];
    assert!(sent.as_str().unwrap().starts_with("first\n\n["), "{sent}");
    assert_eq!(&server.body(1)["messages"][1]["content"], sent);
}

#[test]
fn each_terminal_s_draft_outlasts_a_kill_and_a_sent_one_is_gone() {
    let (project, server) = (Project::new(), Server::new([say("Got it.")]));
    let start = || Terminal::start(project.agent(&server, &[]));
    let (mut first, mut second) = (start(), start());
    first.at("\n>").press("half a thought").at("> half a thought");
    second.at("\n>").press("another").at("> another");
    let drafts =
        || project.stored("drafts").iter().map(|file| fs::read_to_string(file).unwrap()).collect::<String>();
    assert!(eventually(|| drafts().contains("half a thought") && drafts().contains("another")));
    drop((first, second));

    let mut next = start();
    let text = if drafts().find("another") < drafts().find("half") { "another" } else { "half a thought" };
    next.at(&format!("> {text}")).press("\r").see("Got it.");
    assert_eq!(said(&server), [text]);
    assert!(!drafts().contains(text) && drafts().matches(r#""text":"""#).count() == 1, "{}", drafts());
}

#[test]
fn retention_spares_what_is_recent_named_or_being_resumed() {
    let project = Project::new();
    let [old, named, resumed, recent] =
        ["old", "named", "resumed", "recent"].map(|task| begin(&project, task));
    project.done(&format!("session rename {named} keep"));
    let log = |id: &str| project.stored("sessions")[0].with_file_name(format!("{id}.jsonl"));
    for (id, days) in [(&old, 31), (&named, 31), (&resumed, 31), (&recent, 29)] {
        let then = SystemTime::now() - Duration::from_secs(days * 86_400);
        fs::File::open(log(id)).unwrap().set_modified(then).unwrap();
    }
    begin(&project, "forever by default");
    assert!(log(&old).exists());
    project.done("config set retention_days 30");
    project.run(&Server::new([say("")]), &["--resume", &resumed]);
    assert_eq!(listed(&project, "about"), ["resumed", "forever by default", "recent", "named"]);
}

#[test]
fn clearing_leaves_the_config_the_audit_log_and_the_workspace() {
    let project = Project::cold().with("f", "old").with_config("offline = true");
    let change =
        [call("read", json!({"path": "f"})), call("write", json!({"path": "f", "content": "new"})), say("")];
    project.run(&Server::new(change), &[]);
    let has = |path: &str| project.has(&format!("../palisade/{path}"));
    project.done("tool call tasks.list");
    assert!(has("cache/code"));
    project.done("clear cache");
    assert!(!has("cache/code") && listed(&project, "name").len() == 1);
    assert_eq!(project.line("clear all").status, 3);
    project.done("clear all --yes");
    let left = project.base.join("palisade/data").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(Vec::from_iter(left), ["audit"]);
    assert!(has("config.toml") && project.read("f") == "new");
}

#[test]
fn four_terminals_work_in_one_project_at_once() {
    let project = Project::new();
    let servers = [0, 1, 2, 3].map(|own| {
        // Each waits for all the others, so they can only finish together.
        let meet = format!("touch here{own}; until [ $(ls here* | wc -l) = 4 ]; do sleep 0.05; done");
        let write =
            |step| call("write", json!({"path": format!("{own}/{step}"), "content": format!("{own}{step}")}));
        Server::new(
            [call("shell", json!({"command": meet}))]
                .into_iter()
                .chain((0..10).map(write))
                .chain([say("Finished.")]),
        )
    });
    let mut terminals = servers.each_ref().map(|server| Terminal::start(project.agent(server, &[])));
    for (own, terminal) in terminals.iter_mut().enumerate() {
        terminal.enter(&format!("task {own}"));
    }
    for (own, terminal) in terminals.iter_mut().enumerate() {
        terminal.see("Finished.").enter(&format!("/rename name {own}")).see("now called").enter("/exit");
    }
    assert_eq!(terminals.map(|mut terminal| terminal.status()), [0; 4]);
    for (own, server) in servers.iter().enumerate() {
        assert!((0..10).all(|step| project.read(&format!("{own}/{step}")) == format!("{own}{step}")));
        project.run(server, &["--resume", &format!("name {own}")]);
        assert_eq!((said(server)[0].clone(), server.results().len()), (json!(format!("task {own}")), 11));
    }
    project.done("audit verify");
}

#[test]
fn a_resumed_session_stays_with_its_model_and_a_free_one_goes_past_the_spending_limit() {
    let [usual, own] = [(); 2].map(|()| Server::routed(|_, _| say("Hello.")));
    let provider = |name: &str, server: &Server| {
        format!("[providers.{name}]\nbase_url = '{}'\nmodel = 'm'\n", server.url())
    };
    let config = format!(
        "provider = 'usual'\nspending_limit = 1\nprices.'own/m' = {{ input = 6e4, output = 0 }}\n\
         prices.'usual/m' = {{ input = 0, output = 0 }}\n{}",
        provider("usual", &usual)
    );
    let project = Project::new().with_config(config.clone() + &provider("own", &own));
    project.done("run private --model own");
    project.done("run more --continue");
    let stopped = project.line("run more --continue");
    assert!(stopped.status == 4 && stopped.stderr.ends_with("a higher --spending-limit.\n"), "{stopped:?}");

    project.write("../palisade/config.toml", config);
    let stuck = project.line("run more --continue");
    assert!(stuck.status == 2 && stuck.stderr.contains("this session was with own/m"), "{stuck:?}");
    assert_eq!((own.requests().len(), usual.requests().len()), (2, 0));
    project.done("run more --continue --model usual");
    assert_eq!(said(&usual)[0], "private");
}
