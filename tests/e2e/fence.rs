//! What tools and commands cannot reach, each beside what they can.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::symlink;

use palisade_store::Digest;
use serde_json::json;

use crate::harness::{Project, Ran, Server, calls, json_lines, say};

/// The oldest Landlock, those that common distributions have, and this kernel's.
const ABIS: [&str; 4] = ["1", "2", "4", "99"];

fn shell(project: &Project, abi: &str, command: &str) -> (i32, String) {
    let mut palisade = project.shell(command);
    Ran::of(
        palisade.env("PALISADE_LANDLOCK_ABI", abi).env("OPENAI_API_KEY", "sk-secret").env("OTHER", "other"),
    )
    .result()
}

#[test]
fn file_tools_stay_in_the_workspace_whatever_the_path() {
    let project = Project::new()
        .with("../outside/secret", "secret\n")
        .with("../home/secret", "secret\n")
        .with("sub/inside", "inside\n");
    for (link, target) in [
        ("file", "../outside/secret"),
        ("folder", "../outside"),
        ("dangling", "../outside/new"),
        ("fine", "sub"),
    ] {
        symlink(target, project.root.join(link)).unwrap();
    }
    let absolute = project.base.join("outside/secret").display().to_string();
    for path in [
        "../outside/secret",
        "sub/../../outside/secret",
        &absolute,
        "~/secret",
        "file",
        "folder/secret",
        "dangling",
    ] {
        let denial = (
            3,
            format!(
                "{path} leads outside the workspace; only the user can add a folder, with /folder or --folder"
            ),
        );
        assert_eq!(project.tool("read", json!({"path": path})), denial);
        assert_eq!(project.tool("write", json!({"path": path, "content": "x"})), denial);
        assert_eq!(project.tool("edit", json!({"path": path, "old": "secret", "new": "x"})), denial);
        assert_eq!(project.tool("list", json!({"path": path})), denial);
        assert_eq!(project.tool("search", json!({"path": path, "pattern": "."})), denial);
    }
    assert_eq!(project.tool("search", json!({"pattern": "."})), (0, "sub/inside:1:inside".into()));
    assert_eq!(project.tool("read", json!({"path": "../work/fine/inside"})), (0, "1\tinside".into()));
    assert_eq!(
        (project.read("../outside/secret").as_str(), project.has("../outside/new")),
        ("secret\n", false)
    );
}

#[test]
fn commands_write_only_in_the_workspace_and_their_own_temp_folder() {
    let project = Project::new().with("../outside/file", "kept\n").with("../home/.ssh/id", "secret\n");
    symlink("../outside", project.root.join("link")).unwrap();
    for abi in ABIS {
        assert_eq!(
            shell(&project, abi, "echo a > a; echo b > $TMPDIR/b; cat a $TMPDIR/b; rm a"),
            (0, "a\nb\n[Exit status 0]".into())
        );
        for command in [
            "echo x > link/file",
            "touch ../outside/new",
            "rm ../outside/file",
            "touch ../tmp/new",
            "cat ~/.ssh/id",
        ] {
            let (status, text) = shell(&project, abi, command);
            assert!(
                status == 3 && text.contains("[Blocked by the sandbox") && !text.contains("secret"),
                "{command}: {text}"
            );
        }
        assert!(
            matches!(shell(&project, abi, "touch ../new 2>&1 | cat"), (0, text) if text.contains("[Blocked by the sandbox"))
        );
        for command in ["truncate -s0 ../outside/file", "ln ../outside/file hard", "mv ../outside/file ."] {
            assert_ne!(shell(&project, abi, command).0, 0, "{command}");
        }
    }
    assert_eq!((project.read("../outside/file").as_str(), project.has("../outside/new")), ("kept\n", false));
    assert_eq!(project.base.join("tmp").read_dir().unwrap().count(), 0, "the temp folders are removed");
}

#[test]
fn commands_reach_no_server_that_they_did_not_start() {
    let (project, listener) = (Project::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let datagrams = UdpSocket::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).and_then(|()| datagrams.set_nonblocking(true)).unwrap();
    for abi in ABIS {
        for (protocol, address) in [("tcp", listener.local_addr()), ("udp", datagrams.local_addr())] {
            let (status, text) = shell(
                &project,
                abi,
                &format!("echo x > /dev/{protocol}/127.0.0.1/{}", address.unwrap().port()),
            );
            assert!(
                status != 0
                    && text.contains(if protocol == "tcp" {
                        "needs approval"
                    } else {
                        "Network is unreachable"
                    }),
                "{text}"
            );
        }
    }
    assert_eq!(
        [listener.accept().unwrap_err().kind(), datagrams.recv(&mut [0]).unwrap_err().kind()],
        [ErrorKind::WouldBlock; 2]
    );
}

#[test]
fn commands_get_a_scrubbed_environment_and_only_what_the_config_adds() {
    let project = Project::new().with("../sdk/file", "shared\n");
    let command = "echo ${OPENAI_API_KEY:-none} ${OTHER:-none}; cat ../sdk/file 2>/dev/null; true";
    assert_eq!(shell(&project, "99", command).1, "none none\n[Exit status 0]");
    project.write(
        "../palisade/config.toml",
        format!("[sandbox]\nenv = ['OTHER']\nread = [{:?}]", project.base.join("sdk")),
    );
    assert_eq!(shell(&project, "99", command).1, "none other\nshared\n[Exit status 0]");

    // The keeper, the launcher, and at the basic level the host, which has the key.
    let ancestors =
        "p=$PPID; for _ in 1 2 3; do cat /proc/$p/environ; read -r _ _ _ p _ < /proc/$p/stat; done";
    let (_, text) = shell(&project, "99", ancestors);
    assert!(text.matches("Permission denied").count() >= 2 && !text.contains("sk-secret"), "{text}");
}

#[test]
fn palisades_own_files_are_closed_even_inside_the_workspace() {
    let project = Project::new().with("own/config.toml", "# private\n").with("src/a", "a\n");
    // With no such folder, a write to it would fail whatever the sandbox allowed.
    project.write("own/cache/code/entry", "code\n");
    let tool = |name, arguments: serde_json::Value| {
        let mut command = project.command(&["tool", "call", name, &arguments.to_string()]);
        Ran::of(command.env("PALISADE_HOME", project.root.join("own"))).result()
    };
    assert_eq!(tool("write", json!({"path": "own/cache/code/x", "content": ""})).0, 3);
    assert_eq!(tool("read", json!({"path": "own/config.toml"})).0, 3);
    assert_eq!(tool("search", json!({"pattern": "."})), (0, "src/a:1:a".into()));
    for command in
        ["cat own/config.toml", "touch own/cache/code/x", "touch own/credentials.toml", "mv own other"]
    {
        assert_ne!(tool("shell", json!({"command": command})).0, 0, "{command}");
    }
    assert_eq!(tool("shell", json!({"command": "echo b >> src/a"})).0, 0);
}

#[test]
fn the_restricted_profile_reads_and_changes_nothing_and_the_audit_log_has_every_decision() {
    let project = Project::new().with("f", "a\n");
    let server = Server::new([
        calls([
            ("read", json!({"path": "f"})),
            ("write", json!({"path": "f", "content": "b"})),
            ("shell", json!({"command": "cat f; touch g"})),
        ]),
        say("I may not."),
    ]);
    let ran = project.run(&server, &["--profile", "restricted"]);
    assert_eq!(ran.each("tool_finished", "outcome"), ["ok", "denied", "blocked"]);
    assert_eq!((ran.status, project.read("f").as_str(), project.has("g")), (3, "a\n", false));
    let results = server.results();
    assert!(results[1].starts_with("Denied by policy: the `restricted` profile is read-only"), "{results:?}");
    assert!(results[2].starts_with("Blocked by the sandbox:\na\n"), "{results:?}");

    let log = std::fs::read_to_string(&project.stored("audit")[0]).unwrap();
    let records = json_lines(&log);
    assert_eq!(
        Vec::from_iter(records[1..records.len() - 1].iter().map(|record| json!([
            record["tool"],
            record["action"],
            record["allowed"]
        ]))),
        [
            json!(["read", {"read": {"path": "f"}}, true]),
            json!(["write", {"read": {"path": "f"}}, true]),
            json!(["write", {"write": {"path": "f"}}, false]),
            json!(["shell", {"spawn": ["bash", "-c", "cat f; touch g"]}, true]),
            json!(["shell", {"outside": ["bash", "-c", "cat f; touch g"]}, false]),
        ]
    );
    for (line, next) in log.split_inclusive('\n').skip(1).zip(&records[2..]) {
        assert_eq!(next["previous"], Digest::of(line.as_bytes()).as_str());
    }
}

#[test]
fn what_cannot_be_audited_does_not_happen() {
    let project = Project::new().with("../palisade/data/audit", "in the way");
    let (status, text) = project.tool("shell", json!({"command": "touch ran"}));
    assert!(
        status == 1 && text.starts_with("Nothing runs without the audit log") && !project.has("ran"),
        "{text}"
    );
}
