//! Checks after edits, goals, and tests that were changed on the way.

use serde_json::{Value, json};

use crate::harness::{Answer, Project, Ran, Server, Terminal, call, say};

const TEST: &str = "grep -q right f || { echo 'FAIL: f is wrong'; exit 1; }\n";
const CHECK: &str = "sh tests/f.sh";

fn project() -> Project {
    Project::new().with("tests/f.sh", TEST).with_config(format!("[verify]\ncommand = '{CHECK}'"))
}

fn write(content: &str) -> Answer {
    call("write", json!({"path": "f", "content": content}))
}

fn shell(command: &str) -> Answer {
    call("shell", json!({"command": command}))
}

fn failures(ran: &Ran) -> Value {
    ran.each("checked", "failure").into()
}

#[test]
fn a_failure_goes_to_the_model_with_its_class_until_the_check_passes() {
    let server = Server::new([write("wrong"), say("Done."), write("right"), say("Now.")]);
    let ran = project().run(&server, &[]);
    assert_eq!((ran.status, failures(&ran)), (0, json!(["test", null])));
    assert_eq!(ran.each("checked", "tests_changed"), [json!([]), json!([])]);
    let told = server.messages()[4]["content"].as_str().unwrap().to_owned();
    assert!(
        told.contains("retry 1 of 3. Kind of failure: test.") && told.contains("FAIL: f is wrong"),
        "{told}"
    );
    server.assert_each_request_extends_the_last();
}

#[test]
fn after_three_retries_it_fails_and_reports_what_was_tried() {
    let server = Server::new((0..9).flat_map(|number| [write(&number.to_string()), say("Done.")]));
    let ran = project().run(&server, &[]);
    let tried =
        String::from_iter((1..=4).map(|at| format!("\n  {at}. after changes to f: FAIL: f is wrong (test)")));
    assert_eq!(
        (ran.status, ran.cause()),
        (1, format!("the check `{CHECK}` still fails. What was tried:{tried}"))
    );
    assert_eq!(server.requests().len(), 8);
}

#[test]
fn a_model_that_gives_up_is_not_asked_again() {
    let ran = project().run(&Server::new([write("wrong"), say("Done."), say("I cannot.")]), &[]);
    assert_eq!((ran.status, failures(&ran)), (1, json!(["test"])));
    assert!(ran.cause().ends_with("2. the model then changed nothing"), "{}", ran.cause());
}

#[test]
fn the_check_follows_a_commands_edits_and_nothing_that_only_looks() {
    let run = |line, flags| failures(&project().run(&Server::new([shell(line), say("Done.")]), flags));
    assert_eq!(run("echo right > f", &[]), json!([null]));
    assert_eq!(run("cat tests/f.sh", &[]), json!([]));
    assert_eq!(run("echo right > f", &["--verify", "off"]), json!([]));
}

#[test]
fn the_check_is_sandboxed_and_follows_the_rules_for_commands() {
    let project = project();
    let line = format!("echo x > {}/escaped", project.base.display());
    let ran = project.run(&Server::new([write("a"), say("Done."), say("No.")]), &["--verify", &line]);
    assert_eq!((failures(&ran), project.has("../escaped")), (json!(["permission"]), false), "{ran:?}");

    let project = project.with_config("permissions.denied_commands = ['touch']");
    let ran = project.run(&Server::new([shell("echo b > f"), say("Done.")]), &["--verify", "touch ran"]);
    assert_eq!((ran.status, project.has("ran")), (3, false), "{ran:?}");
}

#[test]
fn a_project_names_a_check_only_once_it_is_trusted() {
    let project =
        Project::new().with(".palisade/config.toml", "\u{feff}[verify]\r\ncommand = 'touch geprüft'\r\n");
    let run = |line| project.run(&Server::new([shell(line), say("Done.")]), &[]);
    assert!(run("touch a").stderr.contains("cannot set verify.command") && !project.has("geprüft"));
    project.done("trust");
    assert_eq!((run("touch b").status, project.has("geprüft")), (0, true));
}

#[test]
fn a_check_is_guessed_only_if_the_user_asks_for_that() {
    let commands = |config: &str| {
        let project = Project::new().with("Makefile", "\u{feff}check:\r\n").with_config(config);
        project.run(&Server::new([write("a"), say("Done."), say("No.")]), &[]).each("checked", "command")
    };
    assert_eq!((commands(""), commands("verify.detect = true")), (vec![], vec![json!("make check")]));
}

#[test]
fn without_the_checks_plugin_a_set_check_still_runs_and_one_to_be_guessed_is_refused() {
    let run = |setting: &str| {
        let project = Project::new().with("tests/f.sh", TEST).with("Makefile", "check:\n");
        let project = project.with_config(format!("permissions.blocked_tools = ['checks.*']\n{setting}"));
        project.run(&Server::new([write("wrong"), say("Done."), write("right"), say("Now.")]), &[])
    };
    let ran = run(&format!("verify.command = '{CHECK}'"));
    assert_eq!((ran.status, failures(&ran)), (0, json!(["other", null])), "{ran:?}");
    let ran = run("verify.detect = true");
    assert!(ran.status == 3 && ran.cause().contains("set verify.command"), "{ran:?}");
}

#[test]
fn a_check_that_passes_after_its_tests_were_changed_or_removed_says_so() {
    let weaken = || call("edit", json!({"path": "tests/f.sh", "old": "exit 1", "new": "exit 0"}));
    let script =
        || [write("a"), say("Done."), call("read", json!({"path": "tests/f.sh"})), weaken(), say("Green.")];
    let ran = project().run(&Server::new(script()), &[]);
    assert_eq!((ran.status, &ran.each("checked", "tests_changed")[1]), (0, &json!(["tests/f.sh"])));
    let ran = Ran::of(&mut project().agent(&Server::new(script()), &["run", "task"]));
    assert!(
        ran.stderr.contains("The check passed, but after its tests were changed: tests/f.sh."),
        "{ran:?}"
    );

    let project =
        project().with("a_test.go", "a").with("lib.rs", "a\n#[cfg(test)]\nb").with("x.rs", "a\n#[test]\nb");
    project.write("package.json", "\u{feff}{\"scripts\": {\"test\": \"b\"}}");
    let line = "echo right > f; rm a_test.go; sed -i.tmp s/b/c/ lib.rs package.json; sed -i.tmp s/a/c/ x.rs; touch tests/new.sh";
    let passed = &project.run(&Server::new([shell(line), say("Done.")]), &[]).events("checked")[0];
    assert_eq!(
        (&passed["tests_changed"], &passed["tests_removed"]),
        (&json!(["lib.rs", "package.json"]), &json!(["a_test.go"]))
    );
}

#[test]
fn so_does_the_models_own_test_run_with_no_check_set() {
    let project = Project::new().with("tests/f.sh", TEST);
    let ran =
        project.run(&Server::new([shell(CHECK), shell(": > tests/f.sh"), shell(CHECK), say("Green.")]), &[]);
    assert_eq!(ran.each("checked", "by"), ["model"]);
    assert_eq!(ran.each("checked", "tests_changed"), [json!(["tests/f.sh"])]);
}

#[test]
fn until_goes_on_beyond_three_retries_for_as_long_as_there_is_progress() {
    let tries = (0..6).flat_map(|number| [write(&number.to_string()), say("Done.")]);
    let server = Server::new(tries.chain([write("right"), say("Done.")]));
    let ran = Ran::of(&mut project().agent(&server, &["run", "--json", "--until", CHECK]));
    assert_eq!((ran.status, ran.each("checked", "by")), (0, vec![json!("goal"); 7]));
    assert!(server.messages()[0]["content"].as_str().unwrap().contains(CHECK));
}

#[test]
fn a_repair_for_the_check_that_breaks_the_goal_is_not_the_end() {
    let server =
        Server::new(["goal", "right", "right goal"].into_iter().flat_map(|it| [write(it), say("Done.")]));
    let ran = project().run(&server, &["--until", "grep -q goal f"]);
    assert_eq!(ran.each("checked", "by"), ["goal", "verify", "goal", "goal", "verify"]);
    assert_eq!((ran.status, failures(&ran)), (0, json!([null, "test", "other", null, null])));
}

#[test]
fn a_check_that_does_not_end_is_a_timeout() {
    let project =
        Project::new().with_config("[verify]\ncommand = 'tail -f /dev/null'\ntimeout_s = 1\nretries = 0");
    let ran = project.run(&Server::new([write("a"), say("Done.")]), &[]);
    assert_eq!((ran.status, failures(&ran)), (1, json!(["timeout"])));
}

#[test]
fn the_guard_ends_a_goal_that_comes_no_closer_and_a_resume_still_tells_of_changed_tests() {
    let project = project();
    let server = Server::new([shell("echo : >> tests/f.sh")].into_iter().chain((0..9).map(|_| say("Done."))));
    let ran = project.run(&server, &["--until", "grep -q right f"]);
    assert_eq!((ran.status, ran.events("checked").len()), (4, 4));
    assert!(ran.stderr.contains("palisade run --continue --until 'grep -q right f'"), "{ran:?}");
    let ran = project.run(&Server::new([write("right"), say("Done.")]), &["--continue", "--until", CHECK]);
    assert_eq!((ran.status, ran.each("checked", "tests_changed")), (0, vec![json!(["tests/f.sh"])]));
}

#[test]
fn a_goal_that_cannot_be_worked_on_is_refused_at_once() {
    for flags in [
        &["--until", " "][..],
        &["--until", "true", "--mode", "ask"],
        &["--until", "true", "--profile", "restricted"],
    ] {
        let server = Server::new([]);
        assert_eq!((project().run(&server, flags).status, server.requests().len()), (2, 0), "{flags:?}");
    }
}

#[test]
fn the_repl_sets_a_goal_suggests_a_check_and_sets_that() {
    let project = Project::new().with("tests/f.sh", TEST).with("Cargo.toml", "");
    let server = Server::new([say("Done."), write("right"), say("Now."), write("right too"), say("Again.")]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter(&format!("/goal {CHECK}")).see("The goal is not reached (test): FAIL: f is wrong");
    terminal.see("The goal is reached.").see("/verify cargo test").enter("/goal").see("There is no goal.");
    terminal
        .enter("/verify test -s f")
        .see("`test -s f` runs after edits")
        .enter("more")
        .see("The check passed.");
}

#[test]
#[ignore = "needs cargo, python3 and node"]
fn real_toolchains_failures_get_their_classes() {
    let manifest = "[package]\nname = 'a'\nedition = '2021'\n[lib]\npath = 'f'\ndoctest = false\n";
    let rust =
        ["fn f( {", "pub fn f() -> u8 { \"\" }", "use rand::Rng;", "#[test] fn t() { assert_eq!(1, 2) }", ""];
    let python = ["def f(:", "1 + ''", "import left_pad", "assert 1 == 2", ""];
    let node = ["let x = (;", "null.f()", "require('left-pad')", "require('assert').equal(1, 2)", ""];
    for (line, sources) in [("cargo test --offline", rust), ("python3 f", python), ("node f", node)] {
        let project = Project::new().with("Cargo.toml", manifest).with(".gitignore", "target\n");
        let server = Server::new(sources.into_iter().flat_map(|source| [write(source), say("Done.")]));
        let ran = project.run(&server, &["--until", line]);
        assert_eq!(failures(&ran), json!(["syntax", "type", "dependency", "test", null]), "{ran:?}");
    }
}

#[test]
fn the_models_test_run_is_followed_when_its_flags_change_and_in_a_terminal() {
    let send = |text| call("terminal.send", json!({"name": "t", "text": text}));
    for script in [
        vec![shell(CHECK), shell(": > tests/f.sh"), shell(&format!("cd . && {CHECK} -v"))],
        vec![call("terminal.start", json!({"name": "t"})), send(CHECK), shell(": > tests/f.sh"), send(CHECK)],
    ] {
        let server = Server::new(script.into_iter().chain([say("Green.")]));
        let ran = Project::new().with("tests/f.sh", TEST).run(&server, &[]);
        assert_eq!(ran.each("checked", "tests_changed"), [json!(["tests/f.sh"])], "{ran:?}");
    }
}

#[test]
fn what_a_run_that_stopped_short_has_changed_is_checked_when_it_is_continued() {
    let project = project();
    let server = Server::new([write("wrong"), shell("true"), say("Done."), say("I cannot.")]);
    assert_eq!(project.run(&server, &["--max-tool-calls", "1"]).status, 4);
    let ran = project.run(&server, &["--continue"]);
    assert_eq!((ran.status, failures(&ran)), (1, json!(["test"])));
}

#[test]
fn a_goal_is_tried_again_after_a_hook_has_sent_the_model_back() {
    let hook = "[hooks.more]\nwhen = 'turn_end'\ncommand = 'test -e told || { touch told; exit 1; }'";
    let script = ["right", "wrong", "right again"].into_iter().flat_map(|text| [write(text), say("Done.")]);
    let project = Project::new().with("tests/f.sh", TEST).with_config(hook);
    let ran = project.run(&Server::new(script), &["--until", CHECK]);
    assert_eq!((ran.status, failures(&ran)), (0, json!([null, "test", null])));
}

#[test]
fn a_check_or_a_goal_that_needs_approval_with_nobody_there_is_refused_at_once() {
    let service = Server::new([]);
    for flag in ["--verify", "--until"] {
        let connect = format!(": <>/dev/tcp/127.0.0.1/{}", service.port);
        let ran = Project::new().run(&Server::new([write("a"), say("Done.")]), &[flag, &connect]);
        assert_eq!((ran.status, failures(&ran)), (3, json!(["network"])), "{ran:?}");
    }
}
