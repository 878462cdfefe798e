//! The shared store, and `palisade:net` beneath it.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};
use serde_json::json;

use super::{ask, names, recalled};
use crate::harness::{Project, Ran, Server, Terminal, call, eventually, say};

const NOBODY: u32 = 65534;

fn config(host: &str, user: &str) -> String {
    format!(
        "permissions.revealed_secrets = ['memory-sync:memory']\n\
         [memory.postgres]\nhost = '{host}'\ndatabase = 'memory'\nuser = '{user}'\n"
    )
}

fn member(host: &str, user: &str, password: &str) -> Project {
    let project = Project::new().with_config(config(host, user));
    assert_eq!(project.piping(&["secret", "set", "memory"], password).status, 0);
    project
}

#[test]
fn ctrl_c_stops_a_sync_in_the_repl_whose_server_says_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = member(&listener.local_addr().unwrap().to_string(), "ann", "a-password");
    let mut terminal = Terminal::start(project.agent(&Server::new([]), &[]));
    terminal.enter("/memory sync");
    listener.set_nonblocking(true).unwrap();
    let mut held = None;
    assert!(eventually(|| listener.accept().map(|connection| held = Some(connection)).is_ok()));
    terminal.press("\x03").see("The user stopped").at("\n>");
    drop(held);
}

#[test]
fn the_gate_judges_the_server_and_one_that_fails_is_said_once_while_local_notes_work() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (heard, connections) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut sent = vec![0; 8];
            stream.read_exact(&mut sent).unwrap();
            heard.send(sent).unwrap();
            stream.write_all(b"N").unwrap();
        }
    });
    let project =
        member(&address, "ann", "a-password").with(".palisade/memory/cents.md", "Invoices are in cents.");
    let refusal = |command: &mut Command| {
        let ran = Ran::of(command.args(["memory", "sync"]));
        assert_eq!(ran.status, 3, "{ran:?}");
        ran.stderr
    };
    project.write("../policy.toml", "version = 1\nallow.local_ports = false");
    assert!(
        refusal(project.command(&[]).env("PALISADE_EXTRA_POLICY", project.base.join("policy.toml")))
            .contains("allow.local_ports")
    );
    assert!(refusal(&mut project.command(&["--profile", "restricted"])).contains("restricted"));
    // The name is refused before it is looked up.
    project.write("../palisade/config.toml", config("db.test", "ann"));
    assert!(refusal(&mut project.command(&["--offline"])).contains("offline"));
    project.write("../palisade/config.toml", config(&address, "ann").replace("memory-sync:memory", "other"));
    assert!(refusal(&mut project.command(&[])).contains("permissions.revealed_secrets"));
    // Not even a trusted project chooses where the password goes.
    project.write("../palisade/config.toml", "");
    project.write(".palisade/config.toml", config(&address, "ann"));
    project.done("trust");
    assert!(project.line("memory sync").stderr.contains("There is no shared store"));
    assert_eq!(connections.try_iter().count(), 0);

    project.write("../palisade/config.toml", config(&address, "ann"));
    project.write(".palisade/config.toml", "permissions.notes = true");
    project.done("trust");
    let share = call("memory.add", json!({"text": "Sent later", "scope": "shared"}));
    let server = Server::new([share, call("memory-sync.sync", json!({})), say("Done.")]);
    let ran = ask(&project, &server, "Total the invoices", &[]);
    let notices = ran.each("notice", "text");
    assert!(ran.status == 0 && notices[0].as_str().unwrap().contains("does not offer TLS"), "{ran:?}");
    assert_eq!(notices[1..], ["Recalled: project/cents"]);
    assert!(server.results()[1].contains("There is no tool"), "{:?}", server.results());
    assert_eq!(Vec::from_iter(connections.try_iter()), [[0, 0, 0, 8, 4, 210, 22, 47]; 2]);
    let audit =
        String::from_iter(project.stored("audit").iter().map(|log| std::fs::read_to_string(log).unwrap()));
    assert!(audit.contains(&format!(r#""action":{{"dial":"{address}"}},"allowed":true"#)), "{audit}");
}

/// A server of the test's own, which takes only TLS from all but its administrator.
struct Postgres {
    folder: tempfile::TempDir,
    server: Child,
    port: u16,
}

fn programs() -> PathBuf {
    let debian = Path::new("/usr/lib/postgresql").read_dir().into_iter().flatten().flatten();
    let path = std::env::var_os("PATH").unwrap();
    let mut folders = std::env::split_paths(&path).chain(debian.map(|version| version.path().join("bin")));
    folders.find(|folder| folder.join("initdb").exists()).expect("PostgreSQL's initdb")
}

/// PostgreSQL refuses to run as root.
fn unprivileged(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command.current_dir(folder).env_clear().env("PATH", format!("{}:/usr/bin:/bin", programs().display()));
    command
}

impl Postgres {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let script = "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
            initdb --no-sync --encoding UTF8 --username admin data &&
            $new -subj /CN=ca -keyout ca.k -out ca.crt &&
            $new -subj /CN=server -keyout data/server.key -out data/server.crt -CA ca.crt -CAkey ca.k \
                -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE &&
            printf '%s\n' 'host all admin 127.0.0.1/32 trust' 'hostssl all old 127.0.0.1/32 md5' \
                'hostssl all plain 127.0.0.1/32 password' 'hostssl all all 127.0.0.1/32 scram-sha-256' >data/pg_hba.conf";
        let made = Ran::of(unprivileged("sh", folder.path()).args(["-c", script]));
        assert_eq!(made.status, 0, "{made:?}");
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server = unprivileged("postgres", folder.path());
        server.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-l", "-F", "-p", &port.to_string()]);
        let postgres = Self { server: server.stderr(Stdio::null()).spawn().unwrap(), folder, port };
        assert!(eventually(|| postgres.psql("postgres", &["SELECT 1"]).status == 0));
        let roles = postgres.psql(
            "postgres",
            &[
                "CREATE ROLE team",
                "CREATE DATABASE memory OWNER team",
                "CREATE ROLE ann LOGIN IN ROLE team PASSWORD 'ann-pässword'",
                "CREATE ROLE bob LOGIN IN ROLE team PASSWORD 'bob-password'",
                "CREATE ROLE plain LOGIN PASSWORD 'plain-password'",
                "SET password_encryption = md5; CREATE ROLE old LOGIN IN ROLE team PASSWORD 'old-password'",
            ],
        );
        assert_eq!(roles.status, 0, "{roles:?}");
        postgres
    }

    fn psql(&self, database: &str, statements: &[&str]) -> Ran {
        let mut psql = unprivileged("psql", self.folder.path());
        psql.args([
            "-XAt",
            "-v",
            "ON_ERROR_STOP=1",
            "-h",
            "127.0.0.1",
            "-U",
            "admin",
            "-p",
            &self.port.to_string(),
            database,
        ]);
        Ran::of(psql.args(statements.iter().flat_map(|statement| ["-c", statement])))
    }

    fn trusted_by<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("PALISADE_EXTRA_CAS", self.folder.path().join("ca.crt"))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        rustix::process::kill_process(Pid::from_child(&self.server), Signal::QUIT).unwrap();
        self.server.wait().unwrap();
    }
}

#[test]
#[ignore = "needs PostgreSQL and openssl"]
fn two_users_share_notes_through_a_real_postgresql_in_tls() {
    let postgres = Postgres::start();
    let host = format!("127.0.0.1:{}", postgres.port);
    let (ann, bob) = (member(&host, "ann", "ann-pässword"), member(&host, "bob", "bob-password"));
    let memory =
        |who: &Project, words: &[&str]| Ran::of(postgres.trusted_by(who.command(&["memory"]).args(words)));
    let quietly = |who: &Project, words: &[&str]| {
        let ran = memory(who, words);
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""), "{words:?}");
        ran.stdout
    };
    let rows = || {
        postgres
            .psql("memory", &["SELECT name, author, body IS NULL FROM palisade_notes ORDER BY name"])
            .stdout
    };

    assert!(ann.line("memory sync").stderr.contains("PALISADE_EXTRA_CAS names"));
    let text = "Invoices\nIn cents: '); DROP TABLE palisade_notes; -- $1 \\ Größe";
    quietly(&ann, &["add", "--scope", "shared", text]);
    quietly(&ann, &["add", "--scope", "shared", "--kind", "rule", "Squash merges"]);
    quietly(&ann, &["add", "--scope", "user", "Private"]);
    assert_eq!(rows(), "invoices.md|ann|f\nsquash-merges.md|ann|f\n");

    // Bob's session fetches them unasked, is not marked by that, and never shows his password.
    let server = Server::new([call("memory.add", json!({"text": "Local fact"})), say("Done.")]);
    let ran = Ran::of(postgres.trusted_by(&mut bob.agent(&server, &["run", "--json", "Total the invoices"])));
    assert_eq!(
        (ran.status, ran.each("notice", "text")),
        (0, vec![json!("Recalled: shared/squash-merges, shared/invoices")])
    );
    assert!(
        recalled(&server)[0].contains(text)
            && !(ran.stdout + &server.requests()[1].body).contains("bob-password")
    );

    // Both change one note, and Ann deletes the other.
    quietly(&ann, &["update", "invoices", "Invoices, says Ann"]);
    quietly(&ann, &["remove", "squash-merges"]);
    assert!(
        memory(&bob, &["update", "invoices", "Invoices, says Bob"])
            .stderr
            .contains("Your version is now shared/invoices-")
    );
    assert_eq!(quietly(&ann, &["sync"]), "Shared notes: 0 sent, 1 fetched.\n");
    let shared = |who| {
        let lines = quietly(who, &["list"]);
        let mut titles = Vec::from_iter(
            lines
                .lines()
                .filter_map(|line| Some(line.strip_prefix("shared/")?.split_once("): ")?.1.to_owned())),
        );
        titles.sort();
        titles
    };
    assert_eq!([shared(&ann), shared(&bob)], [["Invoices, says Ann", "Invoices, says Bob"]; 2]);

    // A row's name leads to no other folder, and stops no other row. An emptied copy deletes nothing.
    postgres.psql("memory", &[r#"INSERT INTO palisade_notes (space, name, body) VALUES ('default', '../out.md', 'x'), ('default', 'a "b", {c}.md', 'Odd'), ('other', 'z.md', 'z')"#]);
    std::fs::remove_dir_all(bob.base.join("palisade/data/memory")).unwrap();
    assert_eq!(
        quietly(&bob, &["sync"]),
        "Shared notes: 0 sent, 3 fetched.\n../out.md is no name like `deploys.md`.\n"
    );
    postgres.psql("memory", &["DELETE FROM palisade_notes WHERE name = '../out.md'"]);
    assert_eq!(names(&quietly(&bob, &["search", "odd", "--json"])), [r#"shared/a "b", {c}"#]);

    assert_eq!(
        quietly(&member(&host, "old", "old-password"), &["sync"]),
        "Shared notes: 0 sent, 3 fetched.\n"
    );
    // A note that has Bob's password in it is scrubbed in his copy alone.
    quietly(&ann, &["add", "--scope", "shared", "Try bob-password"]);
    for fetched in [1, 0] {
        assert_eq!(quietly(&bob, &["sync"]), format!("Shared notes: 0 sent, {fetched} fetched.\n"));
    }
    for (who, cause) in [
        (member(&host, "ann", "not-her-password"), "password authentication failed"),
        (member(&host, "plain", "plain-password"), "permission denied"),
        (member(&format!("localhost:{}", postgres.port), "bob", "bob-password"), "not valid for name"),
    ] {
        let ran = memory(&who, &["sync"]);
        assert!(ran.status == 1 && ran.stderr.contains(cause), "{ran:?}");
    }
    let first = ["DROP TABLE palisade_notes, palisade_schema", include_str!("../../samples/notes-1.sql")];
    assert_eq!(postgres.psql("memory", &first).status, 0);
    let later = member(&host, "bob", "bob-password");
    quietly(&later, &["add", "--scope", "shared", "Later"]);
    assert_eq!(shared(&later), ["Größe in mm", "Later"]);
    assert_eq!(rows(), "deleted.md|bob|t\nlater.md|bob|f\nsizes.md|ann|f\n");
    postgres.psql("memory", &["UPDATE palisade_schema SET version = 2"]);
    assert!(memory(&ann, &["sync"]).stderr.contains("needs a newer Palisade"));
}
