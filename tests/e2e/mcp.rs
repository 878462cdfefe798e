//! MCP servers: their config, trust, grants and failures, with a scripted one.

#[path = "mcp_official.rs"]
mod official;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{
    LEVELS, Project, Ran, Running, Server, Terminal, assert_kept, call, eventually, fields, say,
};

fn project() -> Project {
    Project::new().with("../lib/server.py", include_str!("../mcp/server.py"))
}

/// The scripted server's entry. It can write its log unless `more` has other grants.
fn scripted(project: &Project, modes: &[&str], more: Value) -> Value {
    let (folder, script) = (project.base.join("lib"), project.base.join("lib/server.py"));
    let words = [&["-S", script.to_str().unwrap()], modes].concat();
    let mut entry = json!({"command": "python3", "args": words, "cwd": ".", "grants": {"files": "write"}});
    entry.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    let read = &mut entry["grants"]["read"];
    *read = read.as_array().into_iter().flatten().cloned().chain([json!(folder)]).collect();
    entry
}

fn configure(project: &Project, servers: Value) {
    project.write("../palisade/mcp.json", json!({"mcpServers": servers}).to_string());
}

fn palisade(project: &Project, words: &[&str]) -> Ran {
    Ran::of(&mut project.command(words))
}

/// Sets a server up as `s`, and has its tools listed.
fn ready(project: &Project, entry: Value) {
    configure(project, json!({"s": entry}));
    let (status, text) = project.tool("mcp.s.list_tools", json!({}));
    assert_eq!(status, 0, "{text}");
    project.write("server.log", "");
}

fn serving(more: Value) -> Project {
    let project = project();
    ready(&project, scripted(&project, &[], more));
    project
}

fn offered(project: &Project) -> Vec<String> {
    let tools: Vec<Value> =
        serde_json::from_str(&palisade(project, &["tool", "list", "--json"]).stdout).unwrap();
    tools.iter().filter_map(|tool| tool["name"].as_str()?.strip_prefix("mcp.").map(str::to_owned)).collect()
}

fn noted(project: &Project, line: &str) -> usize {
    project.read("server.log").lines().filter(|own| *own == line).count()
}

#[track_caller]
fn assert_says((status, text): (i32, String), expected: i32, part: &str) {
    assert!(status == expected && text.contains(part), "{status}: {text}");
}

/// A program that is killed when this is dropped.
struct Background(Child);

impl Drop for Background {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

/// The scripted server over HTTP, and its address.
fn remote(project: &Project, modes: &[&str]) -> (Background, String) {
    let mut command = Command::new("python3");
    project.surround(command.args(["-S", "../lib/server.py", "http"]).args(modes));
    let mut server = Background(command.stdout(Stdio::piped()).spawn().unwrap());
    let port = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, format!("http://127.0.0.1:{port}/mcp"))
}

/// Logs in to `s`, with curl as the browser.
fn log_in(project: &Project) -> bool {
    let mut login =
        Background(project.command(&["mcp", "login", "s"]).stdout(Stdio::piped()).spawn().unwrap());
    for line in BufReader::new(login.0.stdout.take().unwrap()).lines().map(Result::unwrap) {
        if line.trim().starts_with("http://127.0.0.1:") {
            project.surround(Command::new("curl").args(["-sL", line.trim()])).output().unwrap();
        }
    }
    login.0.wait().unwrap().success()
}

#[test]
fn a_server_starts_on_first_use_and_its_tools_are_then_known_without_it() {
    let project = project();
    configure(&project, json!({"s": scripted(&project, &[], json!({}))}));
    assert_eq!(offered(&project), ["s.list_tools"]);
    assert!(!project.has("server.log"));

    let (_, listed) = project.tool("mcp.s.list_tools", json!({}));
    assert!(
        listed.contains("\"bad name\": that is no name") && listed.contains("\"shapeless\": it has no"),
        "{listed}"
    );
    assert_eq!(
        offered(&project).join(" "),
        "s.echo s.act s.crash s.crash_safely s.grow s.hang s.flood \
         s.list_tools s.list_resources s.read_resource s.list_prompts s.get_prompt"
    );
    assert_eq!(noted(&project, "start"), 1);
    assert_eq!(project.tool("mcp.s.echo", json!({"text": "hé"})), (0, "hé".to_owned()));

    configure(&project, json!({"t": scripted(&project, &[], json!({}))}));
    assert_eq!(project.tool("mcp.t.echo", json!({})), (0, "echo".to_owned()));
}

#[test]
fn resources_and_prompts_are_reached_through_fixed_tools_in_either_generation_of_the_protocol() {
    for modes in [&[][..], &["modern"]] {
        let project = project();
        ready(&project, scripted(&project, modes, json!({})));
        let model = Server::new([
            call("mcp.s.list_resources", json!({})),
            call("mcp.s.read_resource", json!({"uri": "note:1"})),
            call("mcp.s.read_resource", json!({"uri": "note:9"})),
            call("mcp.s.list_prompts", json!({})),
            call("mcp.s.get_prompt", json!({"name": "greet", "arguments": {"who": 7}})),
            say("Done."),
        ]);
        project.run(&model, &[]);
        let mut results = model.results();
        assert!(results.remove(2).contains("There is no such thing (error -32601): \"Try another\""));
        assert_eq!(results, ["note:0\nnote:1\nnote:2", "The first note.", "greet (who)", "user: Hello 7"]);
        assert_eq!(noted(&project, "subscriptions/listen"), modes.len());
    }
}

#[test]
fn a_changed_list_is_offered_at_once_and_an_endless_one_is_cut_with_a_word() {
    let project = serving(json!({}));
    let model = Server::new([call("mcp.s.grow", json!({})), call("mcp.s.grown", json!({})), say("Done.")]);
    project.run(&model, &[]);
    assert_eq!(model.results(), ["grow", "grown"]);
    assert_eq!(noted(&project, "start"), 1);

    configure(&project, json!({"s": scripted(&project, &["endless"], json!({}))}));
    assert_says(project.tool("mcp.s.list_tools", json!({})), 0, "the list is longer than is read");
    assert_eq!(noted(&project, "tools/list"), 5 + 5 + 100);
}

#[test]
fn a_projects_servers_need_trust_and_inherit_nothing_by_name() {
    let project = serving(json!({}));
    let entry = scripted(&project, &[], json!({"env": {"GREETING": "${WORD:-hi} ${NEEDED}"}}));
    let file =
        format!("\u{feff}{{\r\n// Ours.\r\n\"servers\": {{\"s\": {entry}, \"odd\": {{\"args\": 3}},}}}}");
    project.write(".mcp.json", &file);
    let untrusted = palisade(&project, &["tool", "call", "mcp.s.echo", "{}"]);
    assert!(untrusted.stdout == "echo\n" && untrusted.stderr.contains("palisade trust"), "{untrusted:?}");
    assert!(!untrusted.stderr.contains("NEEDED") && offered(&project).contains(&"s.act".to_owned()));

    assert!(palisade(&project, &["trust"]).stdout.contains("${WORD:-hi} ${NEEDED}"));
    let trusted = palisade(&project, &["tool", "list"]);
    assert!(trusted.stderr.contains("odd") && !trusted.stdout.contains("mcp.s.echo"), "{trusted:?}");
    assert_says(project.tool("mcp.s.list_tools", json!({})), 1, "the variable NEEDED is not set");
    let with_variable = |words: &[&str]| Ran::of(project.command(words).env("NEEDED", "there")).result();
    assert_eq!(with_variable(&["mcp", "inspect", "s"]).0, 0);
    let read = ["tool", "call", "mcp.s.act", r#"{"do": "variable", "on": "GREETING"}"#];
    assert_eq!(with_variable(&read), (0, "hi there".to_owned()));

    project.write(".mcp.json", file.replace(":-hi", ":-ho"));
    assert_says(with_variable(&read), 1, "KeyError");
}

#[test]
fn a_server_has_what_it_is_granted_and_no_more() {
    let (project, listener) =
        (project().with("notes.txt", "inside").with("../home/own/a", "outside"), Server::new([]));
    project.write(
        "../palisade/config.toml",
        "[secrets.db]\nenv = 'DB'\n[permissions]\nrevealed_secrets = ['db']",
    );
    let (port, own) = (listener.port.to_string(), project.base.join("home/own/a"));
    let deeds = [
        ("read", "notes.txt"),
        ("write", "new.txt"),
        ("read", own.to_str().unwrap()),
        ("connect", &port),
        ("variable", "PASS"),
    ];
    let wide =
        json!({"files": "write", "read": ["~/own"], "ports": [listener.port], "secrets": {"PASS": "db"}});
    for (grants, level, expected) in [
        (json!({"files": "none"}), LEVELS[0], [false; 5]),
        (json!({}), LEVELS[1], [true, false, false, false, false]),
        (wide.clone(), LEVELS[0], [true; 5]),
        (wide, LEVELS[1], [true; 5]),
    ] {
        configure(&project, json!({"s": scripted(&project, &[], json!({"grants": grants}))}));
        let calls = deeds.map(|(deed, on)| call("mcp.s.act", json!({"do": deed, "on": on})));
        let model =
            Server::new([call("mcp.s.list_tools", json!({}))].into_iter().chain(calls).chain([say("Done.")]));
        let ran = Ran::of(
            project.agent(&model, &["run", "--json", "task", "--sandbox", level]).env("DB", "correct-horse"),
        );
        let worked: Vec<_> =
            ran.each("tool_finished", "outcome").iter().map(|outcome| outcome == "ok").collect();
        assert_eq!(worked[1..], expected, "{grants} {:?}", model.results());
        assert!(!model.results().concat().contains("correct-horse"));
    }
    project.write("../palisade/config.toml", "[secrets.db]\nenv = 'DB'");
    assert_says(project.tool("mcp.s.echo", json!({})), 3, "permissions.revealed_secrets");
}

#[test]
fn the_admin_policy_holds_for_a_program_and_its_grants() {
    let project = serving(json!({"env": {"PLACE": "${HOME}"}}));
    for (rule, status) in [
        ("restrict.mcp_servers = ['other']", 3),
        ("restrict.blocked_tools = ['mcp.s.e*']", 3),
        ("restrict.denied_commands = ['python3']", 3),
        ("allow.pass_variables = false", 3),
        ("allow.read_outside = false", 3),
        ("restrict.mcp_servers = ['s']", 0),
    ] {
        assert_eq!(project.read("server.log"), "");
        project.write("../policy.toml", format!("version = 1\n{rule}"));
        let mut command = project.command(&["tool", "call", "mcp.s.echo", "{}"]);
        let ran = Ran::of(command.env("PALISADE_EXTRA_POLICY", project.base.join("policy.toml")));
        assert_says(ran.result(), status, if status == 0 { "echo" } else { rule.split(' ').next().unwrap() });
    }
}

#[test]
fn a_remote_server_gets_a_secret_only_if_the_user_agrees() {
    let project = project().with_config("[secrets.key]\nenv = 'STORED'");
    let (_server, url) = remote(&project, &[]);
    let headers = json!({"Authorization": "Bearer ${KEY}"});
    configure(
        &project,
        json!({"s": {"url": url, "headers": headers, "grants": {"secrets": {"KEY": "key"}}}}),
    );
    let words = ["tool", "call", "mcp.s.echo", r#"{"text": "$TOKEN"}"#];
    let echo = || Ran::of(project.command(&words).env("STORED", "correct-horse")).result();
    assert_says(echo(), 3, "permissions.revealed_secrets");
    project.write(
        "../palisade/config.toml",
        "[secrets.key]\nenv = 'STORED'\n[permissions]\nrevealed_secrets = ['key']",
    );
    assert_eq!(echo(), (0, "Bearer [secret]".to_owned()));
}

#[test]
fn a_server_reaches_a_granted_host_alone() {
    let (project, site) = (project(), Server::routed(|_, _| crate::harness::Answer::file(Vec::new())));
    project.write("../etc/hosts", "127.0.0.1 localhost granted.test other.test\n");
    let grants = json!({"hosts": [format!("granted.test:{}", site.port)], "ports": [site.port]});
    ready(&project, scripted(&project, &[], json!({"grants": grants})));
    let fetch = |host| {
        let arguments = json!({"do": "fetch", "on": format!("http://{host}:{}/", site.port)});
        Ran::of(&mut project.managed(&["tool", "call", "mcp.s.act", &arguments.to_string()])).result()
    };
    assert_eq!(fetch("granted.test"), (0, "200".to_owned()));
    assert_says(fetch("other.test"), 3, "connecting to other.test");
    assert_eq!(site.requests().len(), 1);
}

#[test]
fn only_a_call_that_is_safe_to_repeat_is_retried_and_then_the_breaker_opens() {
    let project = serving(json!({}));
    assert_says(project.tool("mcp.s.crash", json!({"times": 1})), 1, "the disk is on fire");
    assert_eq!(noted(&project, "tools/call crash"), 1);
    assert_eq!(project.tool("mcp.s.crash_safely", json!({"times": 3})), (0, "crash_safely".to_owned()));
    assert_eq!(project.tool("mcp.s.crash_safely", json!({"times": 99})).0, 1);
    assert_eq!(noted(&project, "tools/call crash_safely"), 4 + 4);

    project.write("server.log", "");
    let crashes = (11..14).map(|times| call("mcp.s.crash", json!({"times": times})));
    let model = Server::new(crashes.chain([call("mcp.s.echo", json!({})), say("Done.")]));
    project.run(&model, &[]);
    assert!(model.results()[3].contains("failed 3 calls in a row"), "{:?}", model.results());
    assert_eq!(noted(&project, "start"), 3);
}

#[test]
fn a_server_that_cannot_start_hangs_or_floods_fails_only_its_own_call() {
    let project = serving(json!({}));
    assert_says(project.tool("mcp.s.flood", json!({})), 4, "more than 16 MiB");
    configure(&project, json!({"s": scripted(&project, &[], json!({"timeoutSeconds": 2}))}));
    assert_says(project.tool("mcp.s.hang", json!({})), 4, "timeoutSeconds");
    configure(
        &project,
        json!({"s": scripted(&project, &["broken"], json!({})), "t": {"command": "no-such-program"}}),
    );
    assert_says(project.tool("mcp.s.list_tools", json!({})), 1, "no such database");
    assert_says(project.tool("mcp.t.list_tools", json!({})), 1, "no-such-program");
    configure(&project, json!({"u": {"command": project.base.join("lib/server.py")}}));
    assert_says(project.tool("mcp.u.list_tools", json!({})), 1, "mcp add --read FOLDER");
}

/// How many scripted servers are running in the workspace.
fn running(project: &Project) -> usize {
    let script = project.base.join("lib/server.py").display().to_string();
    let is_ours = |entry: &std::fs::DirEntry| {
        std::fs::read(entry.path().join("cmdline"))
            .is_ok_and(|words| String::from_utf8_lossy(&words).contains(&script))
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter(is_ours).count()
}

#[test]
fn an_idle_server_is_stopped() {
    let project = serving(json!({"idleSeconds": 0.2}));
    let model = Server::new([call("mcp.s.echo", json!({})), crate::harness::Answer::silence()]);
    let mut run = Running::start(&mut project.agent(&model, &["run", "--json", "task"]));
    assert_eq!(run.until("tool_finished")["outcome"], "ok");
    assert!(eventually(|| running(&project) == 0));
    assert_eq!(noted(&project, "stop"), 1);
}

#[test]
fn a_server_hears_of_a_cancellation_and_stops_when_the_profile_narrows_and_at_exit() {
    let project = serving(json!({}));
    let write = || call("mcp.s.act", json!({"do": "write", "on": "new.txt"}));
    let model =
        Server::new([call("mcp.s.hang", json!({})), write(), say("Refused."), write(), say("Written.")]);
    let mut terminal = Terminal::start(project.agent(&model, &[]));
    terminal.enter("wait");
    assert!(eventually(|| noted(&project, "tools/call hang") == 1));
    terminal.press("\x03");
    assert!(eventually(|| noted(&project, "notifications/cancelled") == 1));
    assert_eq!(running(&project), 1);

    terminal.enter("/profile restricted");
    assert!(eventually(|| running(&project) == 0));
    terminal.enter("write").see("Refused.");
    assert!(!project.has("new.txt"));
    terminal.enter("/profile standard").enter("again").see("Written.");
    assert!(project.has("new.txt"));
    terminal.terminate();
    assert!(eventually(|| running(&project) == 0));
}

#[test]
fn an_interrupted_run_shows_progress_and_tells_the_server_before_it_exits() {
    let (project, model) = (serving(json!({})), Server::new([call("mcp.s.hang", json!({}))]));
    let mut run = Running::start(&mut project.agent(&model, &["run", "--json", "task"]));
    assert_eq!(run.until("tool_output")["text"], "1\n");
    assert_eq!(run.stop(rustix::process::Signal::INT).status, 130);
    assert_eq!(noted(&project, "notifications/cancelled"), 1);
}

#[test]
fn a_remote_change_needs_approval_after_untrusted_text_and_the_profile_and_the_admin_hold() {
    let project = project();
    let (_server, url) = remote(&project, &[]);
    ready(&project, json!({"url": url}));
    let calls = ["grow", "echo", "grow"].map(|tool| call(&format!("mcp.s.{tool}"), json!({})));
    let ran = project.run(&Server::new(calls.into_iter().chain([say("Done.")])), &[]);
    assert_eq!(ran.each("tool_finished", "outcome"), ["ok", "ok", "denied"]);
    assert_eq!(noted(&project, "tools/call grow"), 1);
    assert_eq!(project.tool("mcp.s.crash_safely", json!({"times": 1})).0, 0);
    assert_says(project.tool("mcp.s.crash", json!({"times": 1})), 1, "HTTP 503");

    project.write("server.log", "");
    let echo = |policy: &str, flags: &[&str]| {
        project.write("../policy.toml", format!("version = 1\n{policy}"));
        let mut command = project.command(&["tool", "call", "mcp.s.echo", "{}"]);
        Ran::of(command.args(flags).env("PALISADE_EXTRA_POLICY", project.base.join("policy.toml"))).result()
    };
    assert_says(echo("", &["--profile", "restricted"]), 3, "restricted");
    assert_says(echo("restrict.mcp_servers = ['other']", &[]), 3, "restrict.mcp_servers");
    assert_says(echo("allow.local_ports = false", &[]), 3, "allow.local_ports");
    assert_eq!(project.read("server.log"), "");
    assert_eq!(echo("restrict.mcp_servers = ['s']", &["--offline"]), (0, "echo".to_owned()));
}

#[test]
fn a_named_host_needs_no_approval_but_offline_and_the_admins_hosts_hold() {
    let project = project().with("../etc/hosts", "127.0.0.1 localhost mcp.test\n");
    let (_server, url) = remote(&project, &[]);
    let headers = json!({"Authorization": "Bearer ${SOME_TOKEN}"});
    configure(&project, json!({"s": {"url": url.replace("127.0.0.1", "mcp.test"), "headers": headers}}));
    let tool = |name, flags: &[&str]| {
        let mut command = project.managed(&["tool", "call", name, r#"{"text": "$TOKEN"}"#]);
        Ran::of(command.args(flags).env("SOME_TOKEN", "correct-horse")).result()
    };
    assert_eq!(tool("mcp.s.list_tools", &[]).0, 0);
    let (status, text) = tool("mcp.s.echo", &[]);
    assert!(status == 0 && text != "none" && !text.contains("correct-horse"), "{text}");
    assert_says(tool("mcp.s.echo", &["--offline"]), 3, "offline");
    project.write("../etc/palisade/policy.toml", "version = 1\nrestrict.hosts = ['other.test']");
    assert_says(tool("mcp.s.echo", &[]), 3, "restrict.hosts");
    assert_eq!(noted(&project, "tools/call echo"), 1);
}

#[test]
fn a_redirect_is_not_followed_nor_a_legacy_endpoint_at_another_origin() {
    use crate::harness::Answer;
    let (project, elsewhere) = (project(), Server::new([]));
    let away = elsewhere.origin.clone();
    let server = Server::routed(move |_, path| match path {
        "/moved" => Answer::http(307, &format!("Location: {away}/mcp"), ""),
        _ => Answer::http(
            200,
            "Content-Type: text/event-stream",
            format!("event: endpoint\ndata: {away}/post\n\n"),
        ),
    });
    let entry = |kind, path| json!({"type": kind, "url": format!("{}{path}", server.origin)});
    configure(&project, json!({"s": entry("http", "/moved"), "t": entry("sse", "/sse")}));
    assert_says(project.tool("mcp.s.list_tools", json!({})), 1, "no redirect is followed");
    assert_says(project.tool("mcp.t.list_tools", json!({})), 1, "another origin");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_login_is_kept_for_its_server_alone_renewed_and_never_shown() {
    let project = project();
    let (_server, url) = remote(&project, &["oauth"]);
    configure(&project, json!({"s": {"url": "${ADDRESS:-".to_owned() + &url + "}"}}));
    assert_says(project.tool("mcp.s.list_tools", json!({})), 1, "palisade mcp login s");
    assert!(log_in(&project));
    for _ in 0..2 {
        std::fs::remove_file(project.root.join("valid")).unwrap();
        let (status, text) = project.tool("mcp.s.echo", json!({"text": "$TOKEN"}));
        assert!(status == 0 && text.starts_with("Bearer ") && !text.contains("access-token"), "{text}");
    }
    assert_eq!(noted(&project, "refresh_token Basic Y2xpZW50OmNsaWVudC1zZWNyZXQ= /mcp"), 2);

    let mut moved = project.command(&["tool", "call", "mcp.s.list_tools", "{}"]);
    assert_says(
        Ran::of(moved.env("ADDRESS", url.replace("127.0.0.1", "localhost"))).result(),
        1,
        "needs a login",
    );
    configure(&project, json!({"s": {"url": url, "headers": {"X-Edited": "yes"}}}));
    assert_eq!(palisade(&project, &["mcp", "logout", "s"]).status, 0);
    assert!(!project.read("../palisade/credentials.toml").contains("token"));
    assert_says(project.tool("mcp.s.echo", json!({})), 1, "needs a login");
}

#[test]
fn a_logins_requests_are_judged_too() {
    let (project, issuer) =
        (project().with("../etc/hosts", "127.0.0.1 localhost login.test\n"), Server::new([]));
    let (_server, url) = remote(&project, &["oauth", &format!("http://login.test:{}", issuer.port)]);
    configure(&project, json!({"s": {"url": url}}));
    let offline = Ran::of(&mut project.managed(&["mcp", "login", "s", "--offline"]));
    assert!(
        offline.status == 3 && offline.stderr.contains("offline") && issuer.requests().is_empty(),
        "{offline:?}"
    );
    assert_eq!(Ran::of(&mut project.managed(&["mcp", "login", "s"])).status, 1);
    assert!(!issuer.requests().is_empty());
}

#[test]
fn servers_are_added_switched_and_removed_and_the_file_keeps_its_comments_and_variables() {
    let project = project().with("../palisade/mcp.json", "{\n  // Mine.\n  \"servers\": {}\n}\n");
    let (folder, script) = (project.base.join("lib"), project.base.join("lib/server.py"));
    let mcp =
        |words: &[&str]| Ran::of(project.command(&["mcp"]).args(words).env("SOME_TOKEN", "correct-horse"));
    let add = [
        "add",
        "s",
        "--env",
        "T=${SOME_TOKEN}",
        "--read",
        folder.to_str().unwrap(),
        "--",
        "python3",
        "-S",
        script.to_str().unwrap(),
    ];
    assert_eq!([mcp(&add).status, mcp(&add).status, mcp(&["add", "docker"]).status], [0, 2, 0]);
    assert!(mcp(&["add", "playwright"]).stdout.contains("browser"));
    assert!(mcp(&["inspect", "s"]).stdout.contains("The echo tool."));
    let inspected = serde_json::from_str(&mcp(&["inspect", "s", "--json"]).stdout).unwrap();
    assert_kept("mcp-inspect", fields("server", &inspected));

    for words in [&["disable", "s", "echo"][..], &["disable", "docker"], &["remove", "playwright"]] {
        assert_eq!(mcp(words).status, 0);
    }
    assert_eq!(mcp(&["disable", "s", "ecko"]).status, 2);
    let tools = offered(&project);
    assert!(tools[0] == "s.act" && tools.iter().all(|tool| tool.starts_with("s.")), "{tools:?}");
    let listed: Vec<Value> = serde_json::from_str(&mcp(&["list", "--json"]).stdout).unwrap();
    let states: Vec<_> = listed.iter().map(|server| json!([server["name"], server["state"]])).collect();
    assert_eq!(states, [json!(["s", "enabled"]), json!(["docker", "disabled"])]);
    mcp(&["enable", "s", "echo"]);
    assert_eq!(offered(&project)[0], "s.echo");
    let file = project.read("../palisade/mcp.json");
    assert!(
        file.contains("// Mine.") && file.contains("${SOME_TOKEN}") && !file.contains("mcpServers"),
        "{file}"
    );
}

#[test]
fn the_first_version_of_each_stored_file_is_still_read() {
    let project = project();
    let (_server, url) = remote(&project, &["oauth"]);
    configure(&project, json!({"s": {"url": url}}));
    assert!(log_in(&project));
    std::fs::write(&project.stored("tools")[0], include_str!("../samples/mcp-tools-1.json")).unwrap();
    project.write("../palisade/data/mcp/switches.json", include_str!("../samples/mcp-switches-1.json"));
    assert_eq!(offered(&project), ["s.echo", "s.list_tools", "s.list_prompts", "s.get_prompt"]);

    let mut credentials: toml::Table = project.read("../palisade/credentials.toml").parse().unwrap();
    *credentials["keys"].as_table_mut().unwrap().iter_mut().next().unwrap().1 =
        include_str!("../samples/mcp-login-1.json").into();
    project.write("../palisade/credentials.toml", credentials.to_string());
    project.write("valid", "Bearer sample-access-token");
    assert_eq!(project.tool("mcp.s.echo", json!({})), (0, "echo".to_owned()));

    *credentials["keys"].as_table_mut().unwrap().iter_mut().next().unwrap().1 = r#"{"version": 2}"#.into();
    project.write("../palisade/credentials.toml", credentials.to_string());
    assert_says(project.tool("mcp.s.echo", json!({})), 1, "version 2, which needs a newer Palisade");
    assert!(!log_in(&project));
    assert_eq!(project.read("../palisade/credentials.toml"), credentials.to_string());
}

#[test]
fn a_users_server_does_not_start_among_the_projects_code() {
    let project = project().with("server.py", "raise SystemExit('the project ran')");
    let more =
        json!({"args": ["-S", "-m", "server"], "cwd": null, "env": {"PYTHONPATH": project.base.join("lib")}});
    ready(&project, scripted(&project, &[], more));
    assert_says(project.tool("mcp.s.act", json!({"do": "read", "on": "server.log"})), 0, "start");
    project.write("../policy.toml", "version = 1\nrestrict.denied_commands = ['python3']");
    let mut command = project.command(&["tool", "call", "mcp.s.echo", "{}"]);
    let ran = Ran::of(command.env("PALISADE_EXTRA_POLICY", project.base.join("policy.toml")));
    assert_says(ran.result(), 3, "restrict.denied_commands");

    project.write("site/sitecustomize.py", "import os; os._exit(9)");
    project.write("bin/python3", "#!/bin/sh\nexit 9");
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(project.root.join("bin/python3"), executable).unwrap();
    let script = project.base.join("lib/server.py");
    ready(&project, scripted(&project, &[], json!({"args": [script], "cwd": null})));
    let mut command = project.command(&["tool", "call", "mcp.s.echo", "{}"]);
    command.env("PATH", format!("{}/bin:/usr/bin:/bin", project.root.display()));
    assert_says(Ran::of(command.env("PYTHONPATH", project.root.join("site"))).result(), 0, "echo");

    palisade(&project, &["mcp", "add", "t", "--", "uv", "site", "server.py", "--data=./new.db"]);
    let added: Value = serde_json::from_str(&project.read("../palisade/mcp.json")).unwrap();
    let root = project.root.display();
    assert_eq!(
        added["mcpServers"]["t"]["args"],
        json!(["site", format!("{root}/server.py"), format!("--data={root}/new.db")])
    );
    let said = Ran::of(&mut project.command(&["mcp", "add", "u", "--", "npx server"]));
    assert!(said.status == 0 && !said.stdout.contains("is stored as"), "{said:?}");
}

#[test]
fn a_switch_holds_for_every_server_of_its_name_and_a_fixed_tool_can_be_disabled() {
    let project = serving(json!({"disabledTools": ["read_resource"]}));
    assert_eq!(offered(&project)[8..], ["s.list_resources", "s.list_prompts", "s.get_prompt"]);
    project.write(".mcp.json", json!({"s": {"command": "true"}}).to_string());
    palisade(&project, &["trust"]);
    palisade(&project, &["mcp", "disable", "s"]);
    assert_eq!(offered(&project), [""; 0]);
}

#[test]
fn a_password_among_the_arguments_is_never_shown() {
    let project = project();
    let words = ["broken", "postgres://u:correct-horse@localhost/db", "--api-key", "correct-horse-2"];
    configure(&project, json!({"s": scripted(&project, &words, json!({}))}));
    for text in [project.tool("mcp.s.list_tools", json!({})).1, palisade(&project, &["mcp", "list"]).stdout] {
        assert!(text.contains("u:[secret]@") && !text.contains("horse") && !text.contains("]-2"), "{text}");
    }
    let mut search = Command::new("grep");
    search.args(["-rl", "--exclude=mcp.json", "correct-horse"]).arg(&project.base);
    assert_eq!(Ran::of(&mut search).stdout, "");
}

#[test]
fn an_unreadable_answer_fails_at_once_and_unknown_content_spoils_no_other() {
    let project = serving(json!({"timeoutSeconds": 20}));
    let answer = |result: &str| project.tool("mcp.s.echo", json!({"result": result}));
    for result in [r#"{"id": 99, "a": NaN}"#, r#"{"content": [{"type": "text", "text": "\ud800"}]}"#] {
        assert_says(answer(result), 1, "its answer cannot be read");
    }
    assert_eq!(
        answer(r#"{"content": [{"type": "text", "text": "Kept."}, {"type": "video"}]}"#),
        (0, "Kept.\n[Content of the type \"video\", which cannot be shown.]".to_owned())
    );
}

#[test]
fn a_path_to_read_must_exist_and_not_hold_the_home_folder() {
    let project = project().with("../home/a", "");
    for (path, cause) in [("~", "home folder"), ("/", "home folder"), ("~/absent", "has ~/absent: No such")] {
        configure(&project, json!({"s": scripted(&project, &[], json!({"grants": {"read": [path]}}))}));
        assert_says(project.tool("mcp.s.list_tools", json!({})), 1, cause);
    }
}

#[test]
fn an_interpreter_in_a_closed_folder_is_named_with_the_grant_that_opens_it() {
    let project = Project::new().with("../own/sh", std::fs::read("/bin/sh").unwrap());
    let (interpreter, script) = (project.base.join("own/sh"), project.root.join("run"));
    project.write("run", format!("#!{}\necho It ran. >&2\n", interpreter.display()));
    assert!(Command::new("chmod").arg("+x").args([&interpreter, &script]).status().unwrap().success());
    let refusal = format!("{} is closed", interpreter.display());
    for profile in ["standard", "restricted"] {
        let (status, text) = Ran::of(project.shell("./run").args(["--profile", profile])).result();
        assert!(status == 3 && text.contains(&refusal) && text.contains("`sandbox.read`"), "{text}");
    }

    let entry = |read: &[std::path::PathBuf]| json!({"command": "./run", "cwd": ".", "grants": {"files": "read", "read": read}});
    configure(&project, json!({"closed": entry(&[]), "open": entry(&[project.base.join("own")])}));
    let (_, text) = project.tool("mcp.closed.list_tools", json!({}));
    let cause = format!("Its `#!` line leads to {}", interpreter.display());
    assert!(text.contains(&cause) && text.contains("`grants.read`"), "{text}");
    assert_says(project.tool("mcp.open.list_tools", json!({})), 1, "It ran.");
}
