//! What happens when a call meets the fence: the question, each answer, and no one to ask.

use std::io::{Read, Write};

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Answer, Project, Ran, Running, Server, Terminal, call, eventually, say};

fn shell(command: &str) -> Answer {
    call("shell", json!({"command": command}))
}

#[test]
fn a_port_is_allowed_once_refused_with_a_reason_or_allowed_for_good() {
    let (project, service) = (Project::new(), Server::new([]));
    let connect = || {
        shell(&format!(
            "echo waiting; until test -e go; do sleep 0.02; done; : <>/dev/tcp/127.0.0.1/{}",
            service.port
        ))
    };
    let server =
        Server::new([connect(), connect(), connect(), connect(), say("Done."), connect(), say("Again.")]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter("go").see("  waiting").press("y");
    project.write("go", "");
    terminal.see(&format!("Allow connecting to port {} on this machine?", service.port));
    for answer in ["y", "n use the mock", "a"] {
        terminal.at("no:").press(answer).at(answer).press("\r");
    }
    // What was typed before the question is the next message.
    terminal.see("Done.").at("> y");
    let results = server.results();
    assert_eq!(
        results.iter().map(|result| result.ends_with("[Exit status 0]")).collect::<Vec<_>>(),
        [true, false, true, true]
    );
    assert!(
        results[1].contains("the user refused connecting to port")
            && results[1].contains("and said: use the mock"),
        "{}",
        results[1]
    );

    assert_eq!(project.run(&server, &[]).status, 0);
    let grants =
        |more: &[&str]| Ran::of(project.command(&["policy", "grants"]).args(more)).stdout.lines().count();
    let mistyped = Ran::of(project.command(&["policy", "grants"]).args(["--revoke", "prot"]));
    assert!(mistyped.status == 2 && mistyped.stderr.contains("no grant here has \"prot\""), "{mistyped:?}");
    assert_eq!([grants(&[]), grants(&["--revoke", "port"])], [1, 0]);
}

#[test]
fn a_blocked_command_is_offered_the_narrowest_way_on_and_run_again() {
    let project = Project::new()
        .with("../home/notes", "from home\n")
        .with_config("permissions.ask_commands = ['echo deploy']");
    let server = Server::new([
        shell("cat ~/notes"),
        shell("touch ~/made"),
        shell("echo deploy prod"),
        shell("touch ~/other"),
        say("Fine."),
    ]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter("go").see("notes, outside the workspace?").at("no:").press("y\r");
    terminal
        .see("Allow running `touch ~/made` outside the sandbox?")
        .at("y once, e edit, n [reason] no:")
        .press("y\r");
    terminal
        .see("Allow running `echo deploy prod`?")
        .at("no:")
        .press("e\r")
        .at("$ echo deploy prod")
        .press("\x17qa\r");
    terminal.see("`touch ~/other` outside").at("no:").press("\x03").see("Interrupted.");
    terminal.enter("and now").see("tokens in");

    let edited = "deploy qa\n[Exit status 0]\n[The user changed the command to: echo deploy qa]";
    assert_eq!(server.results()[..3], ["from home\n[Exit status 0]", "[Exit status 0]", edited]);
    assert_eq!((project.has("../home/made"), project.has("../home/other")), (true, false));
    assert!(
        Ran::of(&mut project.command(&["audit", "show"]))
            .stdout
            .contains(r#"allowed shell {"outside":["bash","-c","touch ~/made"]} (the user's approval)"#)
    );
}

#[test]
fn headless_a_question_is_a_refusal_with_status_3_whatever_follows() {
    let project = Project::new().with(".env", "API_TOKEN=dummy-4711\n");
    let ran = project.run(
        &Server::new([
            call("read", json!({"path": ".env"})),
            call("read", json!({"path": "../work/.env"})),
            call("list", json!({})),
            say(""),
        ]),
        &[],
    );
    assert_eq!((ran.status, ran.each("approval_needed", "need")), (3, vec![json!({"secret": ".env"}); 2]));
    assert!(ran.cause().contains("`permissions.secret_files` in config.toml grants it"));
}

#[test]
fn a_run_ends_by_naming_each_need_once() {
    let project = Project::new().with(".env", "API_TOKEN=dummy-4711\n");
    project.write("../palisade/config.toml", "permissions.ask_commands = ['touch *']");
    let (secret, command) =
        (|| call("read", json!({"path": ".env"})), call("shell", json!({"command": "touch f"})));
    let ran =
        Ran::of(&mut project.agent(&Server::new([secret(), command, secret(), say("")]), &["run", "task"]));
    assert_eq!(
        Vec::from_iter(ran.stderr.lines().filter(|line| line.starts_with("Refused: "))),
        [
            "Refused: using the secret file .env needs approval; `permissions.secret_files` in config.toml grants it.",
            "Refused: running `touch f` needs approval; the REPL can ask for it."
        ]
    );
}

#[test]
fn a_secrets_value_reaches_neither_the_model_nor_a_log_and_its_mark_is_not_written_back() {
    let project = Project::new()
        .with(".env", "API_TOKEN=dummy-quizzy\nPORT=1\n")
        .with_config("permissions.secret_files = ['.env']");
    let server = Server::new([
        shell("cat .env"),
        call("read", json!({"path": ".env"})),
        call("write", json!({"path": ".env", "content": "API_TOKEN=[secret]\nPORT=2\n"})),
        call("edit", json!({"path": ".env", "old": "PORT=1", "new": "PORT=2"})),
        say(""),
    ]);
    let ran = project.run(&server, &[]);
    assert_eq!(ran.each("tool_finished", "outcome"), ["ok", "ok", "failed", "ok"]);
    assert_eq!(
        (server.results()[0].as_str(), project.read(".env").as_str()),
        ("API_TOKEN=[secret]\nPORT=1\n[Exit status 0]", "API_TOKEN=dummy-quizzy\nPORT=2\n")
    );
    let session = std::fs::read_to_string(&project.stored("sessions")[0]).unwrap();
    // Digits could turn up in a time or a hash.
    for text in [ran.stdout, session, server.messages().to_string()] {
        assert!(!text.contains("quizzy"), "{text}");
    }
}

#[test]
fn the_proxy_wants_its_token_and_refuses_a_new_host_before_looking_it_up() {
    let request = |login: &str| {
        format!(
            r#"exec 3<>/dev/tcp/127.0.0.1/${{HTTPS_PROXY##*:}}; l=${{HTTPS_PROXY#*//}}; printf 'CONNECT a.test:443 HTTP/1.1\r\n%s\r\n\r\n' "{login}" >&3; head -1 <&3"#
        )
    };
    let with_token = request("Proxy-Authorization: Basic $(printf %s ${l%@*} | base64 -w0)");
    let answer = |flags: &[&str], command: &str| Ran::of(Project::new().shell(command).args(flags)).stdout;
    assert!(answer(&[], &request("X: Y")).starts_with("HTTP/1.1 407"));
    assert!(
        matches!(answer(&[], &with_token), text if text.starts_with("HTTP/1.1 403") && text.contains("connecting to a.test:443 needs approval"))
    );
    assert!(answer(&["--offline", "--profile", "trusted"], &with_token).contains("Palisade is offline"));
}

#[test]
fn what_a_killed_palisades_command_changed_is_undone_at_the_next_start() {
    let project = Project::new().with(".git/hooks/pre-push", "mine");
    let server =
        Server::new([shell("echo theirs > .git/hooks/pre-push; echo theirs > .envrc; echo done; sleep 600")]);
    let mut running =
        Running::start(&mut project.agent(&server, &["run", "--json", "task", "--sandbox", "basic"]));
    running.until("tool_output");
    running.stop(Signal::KILL);
    assert!(eventually(|| project.processes() == 0) && project.has(".envrc"));

    let ran = Ran::of(&mut project.command(&["tool", "call", "list"]));
    assert_eq!((project.read(".git/hooks/pre-push").as_str(), project.has(".envrc")), ("mine", false));
    assert_eq!(
        (
            ran.stderr.matches("so that is undone").count(),
            std::fs::read_to_string(&project.stored("set-aside")[0]).unwrap().as_str()
        ),
        (2, "theirs\n")
    );

    project.write(".envrc", "the user's own");
    project.tool("shell", json!({"command": "true"}));
    assert!(project.has(".envrc"));
}

#[test]
#[ignore = "needs user namespaces and python3"]
fn the_users_browser_reaches_a_dev_server() {
    for level in crate::harness::LEVELS {
        let project = Project::new().with("page", "hello");
        let server = Server::new([shell("python3 -m http.server 0")]);
        let mut running =
            Running::start(&mut project.agent(&server, &["run", "--json", "task", "--sandbox", level]));
        let banner = running.until("tool_output")["text"].as_str().unwrap().to_owned();
        let port: u16 = banner.split(' ').nth(5).unwrap().parse().unwrap();
        let (mut browser, mut page) =
            (std::net::TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
        browser
            .write_all(b"GET /page HTTP/1.0\r\n\r\n")
            .and_then(|()| browser.read_to_string(&mut page))
            .unwrap();
        assert!(page.ends_with("hello"), "{page}");
    }
}

#[test]
fn doctor_finds_and_closes_a_key_file_that_others_can_read() {
    let project = Project::new().with("../palisade/credentials.toml", "");
    let path = project.base.join("palisade/credentials.toml");
    std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
    let modes = |more: &[&str]| {
        Ran::of(project.command(&["doctor"]).args(more))
            .stdout
            .lines()
            .find(|line| line.contains("file_modes"))
            .unwrap()
            .starts_with("ok")
    };
    assert_eq!([modes(&[]), modes(&["--fix"]), modes(&[])], [false, true, true]);
}

#[test]
fn a_login_in_gits_settings_is_scrubbed() {
    let project =
        Project::new().with("../home/.gitconfig", "[http]\nextraHeader = Authorization: Bearer dummy-4711\n");
    assert!(project.tool("shell", json!({"command": "cat ~/.gitconfig"})).1.contains("Bearer [secret]"));
}

#[test]
fn a_command_that_cannot_be_undone_is_asked_about_each_time_and_only_trusted_runs_it_unasked() {
    let project = Project::new().with(".git/HEAD", "ref: refs/heads/main\n").with("../lib/.git/HEAD", "");
    let removing = || Server::new([shell("rm -rf .git"), say("")]);
    let refused = project.run(&removing(), &[]);
    assert!(refused.status == 3 && refused.cause().contains("`--profile trusted` runs it"), "{refused:?}");
    let further = project.run(&Server::new([shell("rm -rf ../lib/.git"), say("")]), &["--folder", "../lib"]);
    assert!(further.status == 3 && further.cause().contains("cannot be undone"), "{further:?}");

    let server = Server::new([shell("rm -rf .git"), shell("rm -r .git"), say("Done.")]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter("go").see("Allow running `rm -rf .git`, which cannot be undone (");
    terminal.at("y once, e edit, n [reason] no:").press("n keep it\r").see("Allow running `rm -r .git`");
    terminal.at("no:").press("e\r").at("$ rm -r .git").press("\x15echo spared\r").see("Done.");
    let results = server.results();
    assert!(results[0].contains("and said: keep it") && results[1].starts_with("spared"), "{results:?}");
    assert!(project.has(".git/HEAD") && project.has("../lib/.git/HEAD"));

    let ran = project.run(&removing(), &["--profile", "trusted"]);
    assert!(ran.stdout.contains("This command cannot be undone") && !project.has(".git"), "{ran:?}");
}
