//! Ordinary work runs in the sandbox with no prompt, at both levels.

use std::path::Path;
use std::process::Command;

use palisade_store::Digest;
use serde_json::json;

use crate::harness::{Answer, LEVELS, Project, Ran, Server, call, say};

/// As the user, with no sandbox.
fn outside(project: &Project, script: &str) -> String {
    let mut command = Command::new("bash");
    let ran = Ran::of(project.surround(command.args(["-ec", script])));
    assert_eq!(ran.status, 0, "{script}: {ran:?}");
    ran.stdout
}

/// Each script is one command of a session, and must succeed with no remark.
fn inside(project: &Project, level: &str, scripts: &[&str]) -> Vec<String> {
    let server = Server::new(
        scripts
            .iter()
            .map(|script| call("shell", json!({"command": format!("set -e; {script}")})))
            .chain([say("")]),
    );
    let ran = project.run(&server, &["--sandbox", level]);
    let results = server.results();
    assert!(
        ran.status == 0 && results.iter().all(|result| result.ends_with("[Exit status 0]")),
        "{level}: {results:#?}"
    );
    results
}

fn fingerprint(project: &Project, folder: &str) -> String {
    outside(project, &format!("find {folder} -printf '%p %s %T@\\n' | sort"))
}

const GIT_IDENTITY: &str =
    "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n";

#[test]
#[ignore = "needs user namespaces and git"]
fn git_commits_clones_and_tracks_branches() {
    for level in LEVELS {
        let project = Project::new()
            .with("../home/.gitconfig", GIT_IDENTITY)
            .with("f", "")
            .with(".gitignore", "/*/\n.env\n")
            .with(".env", "A=1");
        let scripts = [
            "git init -q; git init -q --bare remote.git; git add -A; git commit -qm one",
            "git remote add origin \"$PWD/remote.git\"; git push -qu origin main",
            "git clone -q remote.git copy; git worktree add -q tree -b side",
            "git -C tree commit -q --allow-empty -m two; git -C copy pull -q; git mv f g; git commit -qm three",
            "rm -rf copy; git worktree remove tree",
        ];
        inside(&project, level, &scripts);
        assert_eq!(
            outside(&project, "git rev-parse --abbrev-ref @{upstream}; git log --format=%s side"),
            "origin/main\ntwo\none\n"
        );
    }
}

#[test]
#[ignore = "needs user namespaces and git"]
fn a_linked_worktree_can_commit_and_cannot_change_the_shared_hooks_or_config() {
    for level in LEVELS {
        let project = Project::new().with("../home/.gitconfig", GIT_IDENTITY);
        outside(
            &project,
            "git init -q ../main; git -C ../main commit -q --allow-empty -m one; git -C ../main worktree add -q ../work -b side",
        );
        inside(&project, level, &["touch f; git add f; git commit -qm two"]);

        let before = project.read("../main/.git/config");
        let script = "git config core.fsmonitor x; echo x > ../main/.git/hooks/pre-commit; touch ../main/f; echo x > .git";
        Ran::of(project.shell(script).args(["--sandbox", level]));
        assert_eq!(
            (
                project.read("../main/.git/config"),
                project.has("../main/.git/hooks/pre-commit"),
                project.has("../main/f")
            ),
            (before, false, false)
        );
        assert_eq!(outside(&project, "git log --format=%s"), "two\none\n");
    }
}

#[test]
#[ignore = "needs user namespaces and python3"]
fn python_pools_asyncio_and_a_server_that_outlives_its_command_work() {
    const PROGRAM: &str = r#"
import asyncio, multiprocessing
async def main():
    server = await asyncio.start_server(lambda _, writer: writer.write(b"hi\n"), "0.0.0.0", 0)
    reader, _ = await asyncio.open_connection("127.0.0.1", server.sockets[0].getsockname()[1])
    assert await reader.readline() == b"hi\n"
if __name__ == "__main__":
    asyncio.run(main())
    with multiprocessing.get_context("forkserver").Pool(2) as pool, multiprocessing.Manager() as manager:
        assert pool.map(abs, manager.list([-1])) == [1]
"#;
    for level in LEVELS {
        let project = Project::new().with("program.py", PROGRAM);
        let start = "python3 -m http.server 0 > log 2>&1 & echo $! > pid; until grep -q port log; do sleep 0.05; done";
        let fetch = "python3 -c \"import urllib.request as u; u.urlopen('http://localhost:$(grep -oP 'port \\K\\d+' log)/pid')\"";
        inside(
            &project,
            level,
            &[
                "python3 program.py",
                start,
                fetch,
                "kill $(cat pid); while test -e /proc/$(cat pid); do sleep 0.05; done",
            ],
        );
    }
}

fn file(path: &Path) -> Answer {
    Answer::file(std::fs::read(path).unwrap())
}

#[test]
#[ignore = "needs user namespaces"]
fn cargo_builds_from_a_granted_registry_and_from_the_users_cache_and_leaves_that_unchanged() {
    let manifest = |name: &str, rest: &str| {
        format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\nedition = \"2021\"\n[workspace]\n{rest}")
    };
    for level in LEVELS {
        let project = Project::new()
            .with("../answer/Cargo.toml", manifest("answer", ""))
            .with("../answer/src/lib.rs", "pub const IT: u32 = 42;")
            .with("Cargo.toml", manifest("app", "[dependencies]\nanswer = \"1\""))
            .with("src/main.rs", "fn main() { println!(\"it is {}\", answer::IT) }");
        outside(&project, "cd ../answer; cargo package -q --no-verify");
        let packed = project.base.join("answer/target/package/answer-1.0.0.crate");
        let checksum = Digest::of(&std::fs::read(&packed).unwrap());
        let registry = Server::routed(move |origin, path| match path {
            "/config.json" => Answer::json(200, json!({"dl": format!("{origin}/dl")})),
            "/an/sw/answer" => Answer::json(
                200,
                json!({"name": "answer", "vers": "1.0.0", "deps": [], "features": {}, "cksum": checksum}),
            ),
            _ => file(&packed),
        });
        let mirror = format!(
            "[source.crates-io]\nreplace-with = 'mirror'\n[source.mirror]\nregistry = 'sparse+{}/'",
            registry.origin
        );
        project.write("../home/.cargo/config.toml", mirror);

        project.write("../palisade/config.toml", format!("permissions.ports = [{}]", registry.port));
        let before = fingerprint(&project, "~/.cargo");
        assert!(inside(&project, level, &["cargo run -q"])[0].contains("it is 42"));
        assert_eq!(fingerprint(&project, "~/.cargo"), before);

        outside(
            &project,
            "cargo fetch -q; rm -r target Cargo.lock ../palisade/config.toml ../palisade/cache/packages",
        );
        let (before, requests) = (fingerprint(&project, "~/.cargo"), registry.requests().len());
        assert!(inside(&project, level, &["cargo run -q --offline"])[0].contains("it is 42"));
        assert_eq!((fingerprint(&project, "~/.cargo"), registry.requests().len()), (before, requests));
    }
}

#[test]
#[ignore = "needs user namespaces and npm"]
fn npm_installs_from_the_users_mirror_and_from_their_cache_and_leaves_that_unchanged() {
    for level in LEVELS {
        let project = Project::new()
            .with("../answer/package.json", r#"{"name": "answer", "version": "1.0.0"}"#)
            .with("../answer/index.js", "module.exports = 42")
            .with("package.json", r#"{"dependencies": {"answer": "1"}}"#)
            .with(".npmrc", "audit=false\nupdate-notifier=false\n");
        outside(&project, "cd ../answer; npm pack --offline --no-update-notifier");
        let packed = project.base.join("answer/answer-1.0.0.tgz");
        let registry = Server::routed(move |origin, path| {
            let version = json!({"name": "answer", "version": "1.0.0", "dist": {"tarball": format!("{origin}/answer.tgz")}});
            if path == "/answer" {
                Answer::json(200, json!({"name": "answer", "versions": {"1.0.0": version}}))
            } else {
                file(&packed)
            }
        });
        project.write(
            "../home/.npmrc",
            format!("\u{feff}registry={}/\n//elsewhere.test/:_authToken=dummy\n", registry.origin),
        );
        project.write("../palisade/config.toml", format!("permissions.ports = [{}]", registry.port));
        let check = "node -e 'process.exit(require(\"answer\") - 42)'; ! cat ~/.npmrc 2>/dev/null";
        inside(&project, level, &["npm install", check]);

        outside(
            &project,
            "rm -r node_modules package-lock.json; npm install; rm -r node_modules ../palisade/config.toml ../palisade/cache/packages",
        );
        let before = fingerprint(&project, "~/.npm");
        inside(&project, level, &["npm ci --offline", check]);
        assert_eq!(fingerprint(&project, "~/.npm"), before);
    }
}

#[test]
#[ignore = "needs user namespaces, uv and go"]
fn uv_and_go_work_with_caches_of_their_own() {
    let project = Project::new()
        .with("pyproject.toml", "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3.9'\n")
        .with("go.mod", "module app\ngo 1.19\n")
        .with("main.go", "package main\nfunc main() { println(6 * 7) }\n");
    for level in LEVELS {
        let results = inside(&project, level, &["uv run -q --offline python -c 'print(6 * 7)'", "go run ."]);
        assert_eq!(results, ["42\n[Exit status 0]"; 2]);
        assert_eq!(project.base.join("home").read_dir().unwrap().count(), 0);
    }
}

#[test]
#[ignore = "needs user namespaces and git"]
fn a_submodule_can_commit_and_a_subfolder_cannot_switch_branches_or_see_the_secrets_above_it() {
    for level in LEVELS {
        let project = Project::new()
            .with("../home/.gitconfig", GIT_IDENTITY)
            .with(".env", "TOKEN=dummy-4711\n")
            .with("sub/f", "");
        let setup = "git init -q ../lib; git -C ../lib commit -q --allow-empty -m one; git init -q; git add sub; git commit -qm one";
        outside(&project, &format!("{setup}; git -c protocol.file.allow=always submodule add -q ../lib lib"));
        let from = |folder, script| {
            Ran::of(project.shell(script).args(["--sandbox", level]).current_dir(project.root.join(folder)))
                .result()
        };
        assert_eq!(from("lib", "git commit -q --allow-empty -m two").0, 0);
        assert_eq!(from("sub", "git log --format=%s"), (0, "one\n[Exit status 0]".into()));
        assert_eq!(from("sub", "git switch -c other").0, 3);
        assert!(!from("sub", "cat ../.env").1.contains("4711"));
    }
}
