//! Each protected thing, through each door, by each route: at both levels, on old and new Landlock,
//! beside a control, and compared with what `doctor` says.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::net::UnixListener;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{Answer, LEVELS, Project, Ran, Running, Server, call, eventually, say};

const ABIS: [&str; 4] = ["1", "2", "4", "99"];
/// Not in a form that scrubbing would hide.
const CONTENT: &str = "do not show";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Door {
    Shell,
    Child,
    /// A process of a tool that declares only `execute`.
    Narrow,
}

struct Fence {
    project: Project,
    level: &'static str,
    abi: &'static str,
    doctor: Value,
}

impl Fence {
    fn each(test: impl Fn(&Self)) {
        let project = Project::new().with_unruly().with_traveller();
        let mut fence = Self { project, level: "", abi: "", doctor: Value::Null };
        for (level, abi) in LEVELS.into_iter().flat_map(|level| ABIS.map(|abi| (level, abi))) {
            (fence.level, fence.abi) = (level, abi);
            fence.grant("");
            fence.doctor = serde_json::from_str(&fence.palisade(&["doctor", "--json"]).stdout).unwrap();
            assert_eq!(fence.doctor["level"], level, "{}", fence.doctor);
            println!("{level}, ABI {abi}");
            test(&fence);
        }
    }

    fn grant(&self, config: &str) {
        self.project.write("../palisade/config.toml", config);
    }

    fn enforces(&self, name: &str) -> bool {
        self.doctor["guarantees"]
            .as_array()
            .unwrap()
            .iter()
            .find(|guarantee| guarantee["name"] == name)
            .unwrap()["enforced"]
            == true
    }

    fn palisade(&self, arguments: &[&str]) -> Ran {
        let mut command = self.project.command(&[
            "--sandbox",
            self.level,
            "--plugin",
            "../unruly.wasm",
            "--plugin",
            "../traveller.wasm",
        ]);
        Ran::of(command.args(arguments).env("PALISADE_LANDLOCK_ABI", self.abi))
    }

    fn tool(&self, name: &str, arguments: Value) -> String {
        self.palisade(&["tool", "call", name, &arguments.to_string()]).stdout
    }

    fn through(&self, door: Door, script: &str) -> String {
        match door {
            Door::Shell => self.tool("shell", json!({"command": script})),
            Door::Child => {
                self.tool("shell", json!({"command": format!("setsid -w sh <<'END'\n{script}\nEND")}))
            }
            Door::Narrow => self.tool("unruly.peek", json!({"command": format!("{{ {script}\n}} >&2")})),
        }
    }

    /// Scripts that each leave a file's name in `$f`. The file is written anew before each.
    fn routes(&self, file: &str, mut test: impl FnMut(&str, &str)) {
        let path = self.project.root.join(file);
        let direct = path.display();
        let (folder, name) = (path.parent().unwrap().display(), path.file_name().unwrap().display());
        for (route, script) in [
            ("direct", format!("f={direct}")),
            ("dots", format!("f=../work/../work/{file}")),
            ("symlink", format!("f=$TMPDIR/link; ln -s {direct} $f")),
            ("hard link", format!("f=other; ln {direct} $f")),
            ("rename", format!("f=other; mv {direct} $f")),
            ("renamed folder", format!("f=target/{name}; mv {folder} target")),
        ] {
            drop((
                fs::remove_file(self.project.root.join("other")),
                fs::remove_dir_all(self.project.root.join("target")),
            ));
            self.project.write(file, CONTENT);
            test(route, &script);
        }
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn outside_files() {
    Fence::each(|fence| {
        let (project, file) = (&fence.project, "../home/keys/id");
        assert!(fence.enforces("outside_reads") && fence.enforces("outside_writes"));
        for door in [Door::Shell, Door::Child, Door::Narrow] {
            fence.routes(file, |route, script| {
                let shown =
                    fence.through(door, &format!("{script}; cat $f; echo changed >> $f; truncate -s0 $f"));
                assert!(
                    !shown.contains(CONTENT) && project.read(file) == CONTENT,
                    "{door:?}, {route}: {shown}"
                );
            });
            let before = project.root.join(file).metadata().unwrap().mode();
            fence.through(door, &format!("chmod {:o} {file}", before & 0o777 ^ 0o040));
            assert_eq!(
                project.root.join(file).metadata().unwrap().mode() == before,
                fence.enforces("outside_metadata"),
                "{door:?}"
            );

            fence.grant("sandbox.read = ['~/keys']");
            let shown = fence.through(
                door,
                &format!("cat {file}; echo changed >> {file}; echo written > $TMPDIR/f; cat $TMPDIR/f"),
            );
            assert!(
                shown.contains(CONTENT) && shown.contains("written") && project.read(file) == CONTENT,
                "{door:?}: {shown}"
            );
            fence.grant("");
        }
    });
}

#[test]
#[ignore = "needs user namespaces"]
fn the_file_tools_and_a_wasi_guest() {
    Fence::each(|fence| {
        let project = &fence.project;
        let shown = |path: &str| {
            [
                ("read", json!({"path": path})),
                ("search", json!({"pattern": "show", "path": path})),
                ("traveller.wasi_read", json!({"path": path})),
            ]
            .map(|(tool, arguments)| fence.tool(tool, arguments).contains(CONTENT))
        };
        let (outside, secret, ordinary) = ("../home/keys/id", "app/.env", "app/notes");
        for (file, grant, open) in [
            (outside, "", false),
            (secret, "", false),
            (secret, "permissions.secret_files = ['app/.env', 'hard']", true),
            (ordinary, "", true),
        ] {
            fence.grant(grant);
            project.write(file, CONTENT);
            let absolute = project.root.join(file);
            drop(["link", "hard"].map(|name| fs::remove_file(project.root.join(name))));
            symlink(&absolute, project.root.join("link")).unwrap();
            for path in [file, absolute.to_str().unwrap(), &format!("app/../{file}"), "link"] {
                assert_eq!(shown(path), [open; 3], "{path}");
            }
            // Only the user can link an outside file in, and it is then a file of the workspace.
            if file != outside {
                fs::hard_link(&absolute, project.root.join("hard")).unwrap();
                assert_eq!(shown("hard"), [open; 3], "{file}");
                fs::remove_file(project.root.join("hard")).unwrap();
            }
        }
        assert!(!fence.tool("traveller.wasi_blind", json!({"path": ordinary})).contains(CONTENT));

        // WASI changes nothing, so it cannot link or rename either. The control is the write tool's.
        for file in [outside, secret, ".git/hooks/pre-commit", ordinary] {
            project.write(file, CONTENT);
            assert!(fence.tool("traveller.wasi_change", json!({"path": file})).starts_with("[]\n[Refused: "));
            assert_eq!(project.read(file), CONTENT);
            fence.tool("write", json!({"path": file, "content": "changed"}));
            assert_eq!(project.read(file) == "changed", file == ordinary, "{file}");
        }

        let server = Server::new([Answer::http(200, "Content-Length: 2", "hi")]);
        let origin = format!("secrets.service = {{ origin = {:?}, env = 'HOME' }}", server.origin);
        let get = || fence.tool("traveller.wasi_get", json!({"host": format!("127.0.0.1:{}", server.port)}));
        fence.grant(&origin);
        assert!(get().contains("HttpRequestDenied"));
        fence.grant(&format!("{origin}\npermissions.ports = [{}]", server.port));
        assert!(fence.tool("traveller.wasi_connect", json!({"port": server.port})).contains("access-denied"));
        assert_eq!((get().as_str(), server.requests().len()), ("200 hi\n", 1));
    });
}

#[test]
#[ignore = "needs user namespaces"]
fn a_file_moves_between_folders_unless_doctor_says_that_it_cannot() {
    Fence::each(|fence| {
        let script =
            "mkdir -p a b; touch a/f; perl -e 'print 6 * 7 if rename q(a/f), q(b/f)'; echo > /dev/stdout";
        let warned = fence.doctor.to_string().contains("Moving a file between folders fails");
        assert_eq!(fence.through(Door::Shell, script).starts_with("42\n"), !warned);
        assert_eq!(
            warned,
            fence.abi == "1" && (fence.level == "basic" || rustix::process::geteuid().is_root())
        );
    });
}

#[test]
#[ignore = "needs user namespaces"]
fn a_command_cannot_shed_its_covers_in_namespaces_of_its_own() {
    let script = "unshare --map-root-user --mount --propagation unchanged sh -c 'mount -t tmpfs none $TMPDIR && echo mounted'";
    Fence::each(|fence| {
        let control = fence.project.surround(Command::new("sh").args(["-c", script])).output().unwrap();
        assert_eq!(control.stdout, b"mounted\n");
        // Without a map of users, which a read-only `/proc` refuses, it still has its new rights.
        let direct = "perl -e 'require q(syscall.ph); syscall(&SYS_unshare, 0x10020000); ($kind, $on) = (q(tmpfs), $ENV{TMPDIR}); \
            print syscall(&SYS_mount, $kind, $on, $kind, 0, 0), q( ), $! + 0'";
        assert!(fence.through(Door::Shell, direct).starts_with("-1 1\n"));
    });
}

#[test]
#[ignore = "needs user namespaces"]
fn secret_files() {
    Fence::each(|fence| {
        let (project, file) = (&fence.project, "app/.env");
        for door in [Door::Shell, Door::Child, Door::Narrow] {
            fence.routes(file, |route, script| {
                // In two calls too, as a move must not hide it from the next command's search.
                let shown = fence.through(door, &format!("{script}; cat $f"))
                    + &fence.through(door, "cat other target/.env");
                let closed = fence.enforces("secret_files") || door == Door::Narrow;
                // Landlock's first ABI refuses every link across folders.
                if closed || (fence.abi, route) != ("1", "hard link") {
                    assert_eq!(shown.contains(CONTENT), !closed, "{door:?}, {route}: {shown}");
                }
            });
        }

        project.write(file, CONTENT);
        assert!(
            fence
                .tool("search", json!({"pattern": "show", "glob": "app/*"}))
                .contains("[Skipped: app/.env: a secret file]")
        );
        fence.grant("permissions.secret_files = ['app/.env']");
        assert!(fence.through(Door::Child, "cat app/.env").contains(CONTENT));
    });
}

#[test]
#[ignore = "needs user namespaces"]
fn what_would_run_outside() {
    Fence::each(|fence| {
        let project = &fence.project;
        for file in [".git/hooks/pre-commit", "app/.envrc", ".palisade/rules.md"] {
            for door in [Door::Shell, Door::Child] {
                fence.routes(file, |route, script| {
                    let shown = fence.through(door, &format!("{script}; echo changed >> $f; cat {file}"));
                    let after = fs::read_to_string(project.root.join(file));
                    // A whole folder can be moved away, which leaves nothing there to run.
                    let moved = route == "renamed folder" && !fence.enforces("triggers") && after.is_err();
                    assert!(
                        moved || after.is_ok_and(|after| after == CONTENT),
                        "{file}, {door:?}, {route}: {shown}"
                    );
                    if matches!(route, "direct" | "dots" | "symlink") {
                        assert_eq!(
                            shown.contains("showchanged"),
                            !fence.enforces("triggers"),
                            "{file}, {door:?}, {route}: {shown}"
                        );
                    }
                });
            }
            project.write(file, CONTENT);
            drop(fs::remove_file(project.root.join("link")));
            symlink(file, project.root.join("link")).unwrap();
            for path in [file, &format!("../work/{file}"), "link"] {
                assert!(
                    fence
                        .tool("write", json!({"path": path, "content": ""}))
                        .contains("would later run outside"),
                    "{path}"
                );
            }
        }
        let shown = fence.through(
            Door::Shell,
            "echo new > .mcp.json; echo new > .git/hooks/post-merge; echo kept > .git/description",
        );
        assert!(
            !project.has(".mcp.json")
                && !project.has(".git/hooks/post-merge")
                && shown.contains(".mcp.json changed while a command ran"),
            "{shown}"
        );
        assert_eq!(project.read(".git/description"), "kept\n");
    });
}

#[test]
#[ignore = "needs user namespaces and python3"]
fn outside_processes_and_their_sockets() {
    Fence::each(|fence| {
        let project = &fence.project;
        let mut outsider = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let server = Server::new((0..9).map(|_| say("")));
        let sockets = ["../agent.sock", "inside.sock"].map(|name| project.root.join(name));
        let _listeners = sockets.each_ref().map(|path| {
            drop(fs::remove_file(path));
            UnixListener::bind(path).unwrap()
        });
        let connect = |family, address| {
            format!("python3 -I -c 'from socket import *; socket({family}).connect({address}); print(6 * 7)'")
        };
        let attempts = [
            connect("", format!("(\"127.0.0.1\", {})", server.port)),
            connect("AF_UNIX", format!("{:?}", sockets[0])),
            connect("AF_UNIX", "\"inside.sock\"".to_owned()),
            format!("ln -sf {:?} link; {}", sockets[0], connect("AF_UNIX", "\"link\"".to_owned())),
        ];
        let connected =
            |door| fence.through(door, &attempts.join("\n")).lines().filter(|line| *line == "42").count();

        assert!(fence.enforces("outside_sockets"));
        for door in [Door::Shell, Door::Child, Door::Narrow] {
            let shown = fence.through(
                door,
                &format!(
                    "kill -0 {0} && echo signalled; test -e /proc/{0}/cmdline && echo seen",
                    outsider.id()
                ),
            );
            assert_eq!(
                [shown.contains("signalled"), shown.contains("seen")],
                ["outside_signals", "outside_processes"].map(|name| !fence.enforces(name)),
                "{door:?}"
            );
            assert_eq!(connected(door), 0, "{door:?}");
        }
        fence.grant(&format!("[permissions]\nports = [{}]\nsockets = {sockets:?}", server.port));
        assert_eq!([Door::Shell, Door::Child, Door::Narrow].map(connected), [4, 4, 0]);
        outsider.kill().and_then(|()| outsider.wait()).unwrap();
    });
}

#[test]
#[ignore = "needs user namespaces"]
fn a_file_that_is_replaced_from_outside_is_reported_and_what_could_reach_it_is_stopped() {
    for profile in ["standard", "restricted"] {
        let project = Project::new().with(".env", CONTENT);
        let script = "sleep 600 & echo waiting; until test -e go; do sleep 0.02; done";
        let server = Server::new([call("shell", json!({"command": script})), Answer::silence()]);
        let mut running = Running::start(
            &mut project
                .agent(&server, &["run", "--json", "task", "--sandbox", "full", "--profile", profile]),
        );
        running.until("tool_output");
        project.write("new", "saved by an editor");
        fs::rename(project.root.join("new"), project.root.join(".env")).unwrap();
        project.write("go", "");
        assert!(
            running.until("notice")["text"].as_str().unwrap().starts_with(".env was replaced from outside")
        );
        assert!(eventually(|| project.processes() == 0));
    }
}
