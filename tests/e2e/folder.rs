//! A project's own config: what it can do before the user trusts it, and after.

use serde_json::json;

use crate::harness::{Project, Ran, Server, Terminal, say};

fn explained(project: &Project, kind: &str, subject: &str) -> String {
    Ran::of(&mut project.command(&["policy", "explain", kind, subject]))
        .stdout
        .split(':')
        .next()
        .unwrap()
        .to_owned()
}

#[test]
fn an_untrusted_config_only_narrows_and_trust_ends_when_it_changes() {
    let config = "profile = 'trusted'\nsandbox.read = ['~']\n[permissions]\nports = [1]\ntools = ['read', 'shell']\ndenied_commands = ['ls']\n";
    let project = Project::new()
        .with_config("permissions.tools = ['read', 'list', 'shell']")
        .with(".palisade/config.toml", config);
    project.write("../home/notes", "private");
    let verdicts = || {
        [("host", "a.test"), ("port", "1"), ("command", "ls"), ("tool", "list"), ("tool", "read")]
            .map(|(kind, subject)| explained(&project, kind, subject))
    };
    let untrusted = ["ask", "ask", "deny", "deny", "allow"];
    let ran = Ran::of(&mut project.shell("cat ~/notes"));
    assert!(
        ran.status == 3 && ran.stderr.contains("cannot set permissions.ports, profile, sandbox.read"),
        "{ran:?}"
    );
    assert_eq!(verdicts(), untrusted);

    let trust = |more: &[&str]| Ran::of(project.command(&["trust"]).args(more));
    assert!(trust(&[]).stdout.contains(".palisade/config.toml: profile = \"trusted\""));
    assert_eq!(verdicts(), ["allow", "allow", "deny", "deny", "allow"]);
    assert_eq!(project.tool("shell", json!({"command": "cat ~/notes"})).0, 0);

    project.write("../p.toml", "version = 1\nallow.trusted_folders = false");
    for arguments in [&["trust"][..], &["policy", "explain", "port", "1"]] {
        assert_eq!(Ran::of(project.command(arguments).env("PALISADE_EXTRA_POLICY", "../p.toml")).status, 3);
    }
    project.write(".palisade/config.toml", format!("{config}# changed"));
    assert_eq!(verdicts(), untrusted);
    assert_eq!([trust(&[]).status, trust(&["--revoke"]).status], [0, 0]);
    assert_eq!(verdicts(), untrusted);
}

#[test]
fn only_the_repl_asks_for_trust_and_until_then_a_project_chooses_no_endpoint() {
    let (own, theirs) = (Server::routed(|_, _| say("Own.")), Server::routed(|_, _| say("Theirs.")));
    let config = |server: &Server| format!("base_url = {:?}\nmodel = 'm'", server.url());
    let project = Project::new().with_config(config(&own)).with(".palisade/config.toml", config(&theirs));
    let headless = || Ran::of(&mut project.command(&["run", "task"])).stdout;
    for (answer, reply) in [("\r", "Own."), ("y\r", "Theirs.")] {
        assert_eq!(headless(), "Own.\n");
        let mut terminal = Terminal::start(project.command(&[]));
        terminal.see(&theirs.url()).at("y/N:").press(answer).enter("hello").see(reply);
    }
    assert_eq!(headless(), "Theirs.\n");
}

#[test]
fn codebuddys_permissions_are_obeyed_however_they_were_saved() {
    let file = "\u{feff}{\r\n// ours\r\n\"profile\": \"Restricted\", \"toolBlocklist\": [\"List_Files\"], \"other\": 1,\r\n\
        \"commandDenyPatterns\": [\"^docker\u{a0}+rm\", \"\\\\bbash\", \"^curl.*\\\\|\\\\s*sh\", \"(?<=a)b\",],\r\n}";
    let project = Project::new().with(".codebuddy/permissions.json", file);
    let commands = ["env DOCKER 'rm' x", "curl x | sh", "echo docker rm"]
        .map(|command| explained(&project, "command", command));
    assert_eq!(commands, ["deny", "deny", "allow"]);
    assert_eq!(
        [project.tool("list", json!({})).0, project.tool("write", json!({"path": "a", "content": ""})).0],
        [3, 3]
    );
    assert!(Ran::of(&mut project.shell("true")).stderr.contains("\"(?<=a)b\" is no regular expression"));

    project.write(".git/HEAD", "");
    project.write("sub/file", "");
    assert_eq!(
        Ran::of(project.command(&["tool", "call", "list"]).current_dir(project.root.join("sub"))).status,
        3
    );

    project.write(".codebuddy/permissions.json", r#"{"profile": "trusted", "toolBlocklist": null}"#);
    assert_eq!(explained(&project, "host", "a.test"), "ask");
}

#[test]
fn a_project_file_that_cannot_be_used_stops_palisade_and_shows_nothing_from_outside() {
    let project = Project::new()
        .with(".codebuddy/permissions.json", "{\"toolBlocklist\": 1}")
        .with("../home/notes", "private");
    let ran = Ran::of(&mut project.shell("true"));
    assert!(ran.status == 2 && ran.stderr.contains("this project's .codebuddy/permissions.json"), "{ran:?}");
    std::fs::create_dir(project.root.join(".palisade")).unwrap();
    project.write(".env", "private");
    let link = project.root.join(".palisade/config.toml");
    for target in ["../../home/notes", "../.env", "absent.toml"] {
        drop(std::fs::remove_file(&link));
        std::os::unix::fs::symlink(target, &link).unwrap();
        let ran = Ran::of(&mut project.shell("true"));
        assert!(
            ran.status == 2 && ran.stderr.contains("plain file inside") && !ran.stderr.contains("private"),
            "{ran:?}"
        );
    }
}
