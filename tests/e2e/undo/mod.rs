//! Taking changes back: `palisade undo`, `/undo`, `/rewind` and `/diff`.

mod git;
mod library;
mod repl;
pub(crate) mod tree;

use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use fastrand::Rng;
use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Answer, LEVELS, Project, Ran, Running, Server, call, calls, eventually, say, wrapped};
use tree::{script, tree};

/// Runs bash outside Palisade, and returns its output.
fn by_user(project: &Project, script: &str) -> String {
    let ran = Ran::of(project.surround(Command::new("bash").args(["-c", script])));
    assert_eq!(ran.status, 0, "{script}: {ran:?}");
    ran.stdout
}

fn shell(command: &str) -> Answer {
    call("shell", json!({"command": command}))
}

/// One turn, of one command that has to succeed.
fn turn(project: &Project, command: &str, arguments: &[&str]) {
    let ran = project.run(&Server::new([shell(command), say("")]), arguments);
    assert_eq!(ran.each("tool_finished", "outcome"), ["ok"], "{ran:?}");
}

/// What it printed after its first line, which names the session.
fn undo(project: &Project, words: &str) -> String {
    project
        .done(words)
        .lines()
        .skip(1)
        .filter(|line| !line.starts_with("What commands did to ignored"))
        .map(|line| format!("{line}\n"))
        .collect()
}

#[test]
fn any_mix_of_edits_and_commands_is_undone_byte_for_byte_turn_by_turn() {
    let (project, mut edits) = (Project::new(), 0);
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        by_user(&project, &format!("chmod -R u+w .; rm -rf ./* .git; {}", script(&mut random, 30)));
        if seed % 2 == 0 {
            by_user(&project, "mkdir -p .git/objects .git/refs; echo 'ref: refs/heads/main' > .git/HEAD");
        }
        let (mut trees, mut done) = (Vec::new(), Vec::new());
        for number in 0..3 {
            trees.push(tree(&project.root));
            let mut steps = vec![("write", json!({"path": format!("turn{number}"), "content": ""}))];
            for _ in 0..6 {
                let path = ["a", "b", "c", "a/a", "a/b", "b/a/c", "é"][random.usize(..7)];
                let read = ("read", json!({"path": path}));
                steps.extend(match random.u8(..4) {
                    0 => vec![
                        read,
                        ("write", json!({"path": path, "content": format!("1\r\n{}", random.u32(..))})),
                    ],
                    1 => vec![read, ("edit", json!({"path": path, "old": "1", "new": "twö", "all": true}))],
                    _ => vec![("shell", json!({"command": script(&mut random, 5)}))],
                });
            }
            let flags = ["--sandbox", LEVELS[seed as usize / 2 % 2], "--continue"];
            let replies = steps.iter().map(|step| calls([step.clone()])).chain([say("")]);
            let ran = project
                .run(&Server::new(replies.collect::<Vec<_>>()), &flags[..if number == 0 { 2 } else { 3 }]);
            edits += ran.events("file_changed").len() - 1;
            done.push(steps);
        }
        while let Some(before) = trees.pop() {
            let said = project.done("undo");
            assert_eq!(tree(&project.root), before, "seed {seed}: {said} {:#?}", done[trees.len()]);
        }
        assert_eq!(project.line("undo").stderr, "palisade: there is nothing to undo in this folder\n");
    }
    assert!(edits > 8, "{edits}");
}

#[test]
fn what_the_user_has_changed_since_is_put_back_only_on_request_and_can_be_had_again() {
    let project = Project::new().with("f", "1\n").with("g", "1\n");
    turn(&project, "echo 2 | tee f g new", &[]);
    by_user(&project, "echo mine | tee f untouched");
    let mine = tree(&project.root);

    let refused = project.line("undo");
    assert!(
        refused.stderr.contains("could lose other work:\n  f has changed since\nNothing is changed. --keep"),
        "{refused:?}"
    );
    assert_eq!((refused.status, tree(&project.root)), (1, mine.clone()));
    assert!(project.done("undo --diff").contains("g (changed)\n  @@ -1 +1 @@\n  -1\n  +2\nnew (new file)\n"));

    assert_eq!(undo(&project, "undo --force"), "  restored f\n  restored g\n  removed new\n");
    assert_eq!(["f", "untouched"].map(|path| project.read(path)), ["1\n", "mine\n"]);
    project.done("undo --redo");
    assert_eq!(tree(&project.root), mine);
    assert_eq!(undo(&project, "undo --keep"), "  restored g\n  removed new\nKept as it is now: f\n");
    assert_eq!(project.read("f"), "mine\n");

    let server = Server::new([say("")]);
    project.run(&server, &["--continue"]);
    assert!(server.requests()[0].body.contains("The user undid changes of yours"));
}

#[test]
fn a_file_tool_is_undone_even_in_an_ignored_file_and_takes_no_snapshot() {
    let project = Project::new().with(".gitignore", "local/\n").with("local/f", "1\n").with("other", "");
    let before = tree(&project.root);
    assert_eq!(project.tool("write", json!({"path": "local/f", "content": "2\n"})).0, 0);
    assert_eq!(project.tool("write", json!({"path": "local/a/b", "content": ""})).0, 0);
    assert_eq!((project.stored("objects").len(), project.stored("snapshots").len()), (1, 0));
    assert_eq!(undo(&project, "undo"), "  removed local/a\n  removed local/a/b\n");
    assert_eq!(undo(&project, "undo"), "  restored local/f\n");
    assert_eq!(tree(&project.root), before);
}

#[test]
fn a_diff_names_newly_installed_files_last_and_shows_a_changed_one() {
    let project = Project::new().with("node_modules/old", "1\n").with("work", "1\n");
    turn(&project, "echo 2 | tee node_modules/new node_modules/old work", &[]);
    assert_eq!(
        undo(&project, "undo --diff"),
        "node_modules/old (changed)\n  @@ -1 +1 @@\n  -1\n  +2\nwork (changed)\n  @@ -1 +1 @@\n  -1\n  +2\n\
         node_modules/new (new file)\n"
    );
}

#[test]
fn copies_are_private_and_a_secret_is_restored_but_never_shown() {
    let project = Project::new().with("sub/prod.env", "TOKEN=dummy-4711\n");
    turn(&project, "rm -r sub", &["--sandbox", "basic"]);
    assert_eq!(undo(&project, "undo --diff"), "sub (removed)\nsub/prod.env (removed)\n  Not shown: secret\n");
    project.done("undo");
    assert_eq!(project.read("sub/prod.env"), "TOKEN=dummy-4711\n");
    let stored = ["objects", "steps", "snapshots"].map(|folder| project.stored(folder)).concat();
    assert!(stored.len() > 3 && stored.iter().all(|file| file.metadata().unwrap().mode() & 0o777 == 0o600));
}

#[test]
fn a_further_folder_is_undone_with_the_turn() {
    let project = Project::new().with("f", "1\n").with("../other/f", "1\n");
    let (other, before) = (project.base.join("other"), tree(&project.root));
    let theirs = tree(&other);
    let write = call("write", json!({"path": other.join("new"), "content": ""}));
    project
        .run(&Server::new([shell("echo 2 | tee f ../other/f"), write, say("")]), &["--folder", "../other"]);
    assert_eq!(
        undo(&project, "undo"),
        format!("  restored f\n  restored {0}/f\n  removed {0}/new\n", other.display())
    );
    assert_eq!((tree(&project.root), tree(&other)), (before, theirs));
}

#[test]
fn a_background_process_is_followed_between_calls() {
    let project = Project::new();
    let root = project.root.clone();
    let mut replies =
        [shell("(until [ -e go ]; do sleep 0.01; done; echo > late; sleep 99) >/dev/null 2>&1 &"), say("")]
            .into_iter();
    let server = Server::routed(move |_, _| {
        if replies.len() == 1 {
            std::fs::write(root.join("go"), "").unwrap();
            assert!(eventually(|| root.join("late").exists()));
        }
        replies.next().unwrap()
    });
    project.run(&server, &[]);
    assert!(
        project
            .line("undo")
            .stderr
            .contains("  late was changed by a background process, or by you while it ran\n")
    );
    assert_eq!(undo(&project, "undo --force"), "  removed go\n  removed late\n");
}

#[test]
fn a_command_that_was_running_at_a_kill_is_undone_at_the_next_start() {
    let project = Project::new().with("f", "1\n").with("d/g", "1\n");
    let before = tree(&project.root);
    let server = Server::new([shell("echo 2 > f"), shell("rm -r d; echo > cut; sleep 99")]);
    let running = Running::start(&mut project.agent(&server, &["run", "--json", "task"]));
    assert!(eventually(|| project.has("cut")));
    assert!(project.line("undo").stderr.contains("The session is running a command now"));
    running.stop(Signal::KILL);

    assert!(
        project
            .line("undo")
            .stderr
            .contains("  d/g was changed by a command that was cut short, or by you after it\n")
    );
    project.done("undo --force");
    assert_eq!(tree(&project.root), before);
}

#[test]
fn an_undo_that_is_killed_goes_on_at_the_next_try_and_is_redone_whole() {
    let project = Project::new();
    by_user(&project, "for n in {100..399}; do mkdir -m 750 $n; echo $n > $n/f; done");
    let before = tree(&project.root);
    turn(&project, "rm -r ???; for n in {100..399}; do echo > $n; done", &[]);
    let (after, mut cut_short) = (tree(&project.root), 0);
    for sign in ["390", "250", "110/f", "300/f"].into_iter().cycle().take(40) {
        let mut undoing = project.command(&["undo"]).stdout(Stdio::null()).spawn().unwrap();
        while project.has(sign) != sign.contains('/') && undoing.try_wait().unwrap().is_none() {}
        undoing.kill().and_then(|()| undoing.wait()).unwrap();
        cut_short += usize::from(project.line("undo").status == 0);
        assert_eq!(tree(&project.root), before);
        project.done("undo --redo");
        assert_eq!(tree(&project.root), after);
        if cut_short == 4 {
            return;
        }
    }
    panic!("only {cut_short} kills came in time");
}

/// The binary's commands as one script, in namespaces of its own after `setup`.
fn apart(project: &Project, setup: &str, script: &str) -> Ran {
    let script = format!("{setup} && {{ {script}; }} 2>&1");
    Ran::of(&mut wrapped(
        &["unshare", "--map-root-user", "--mount", "bash", "-c", &script],
        &project.command(&[]),
    ))
}

#[test]
#[ignore = "needs user namespaces"]
fn on_a_full_disk_a_command_does_not_run_and_an_undo_changes_nothing() {
    let project = Project::new().with("f", "1\n");
    let script = r#"run() { $0 tool call shell "{\"command\": \"$1\"}"; }
        fill() { head -c 1M /dev/zero > ../palisade/data/projects/fill; }
        run 'seq 9000 > f'; seq 9999 > mine; fill; run 'rm mine'; $0 undo; ls; wc -l < f
        rm ../palisade/data/projects/fill; $0 undo; cat f"#;
    let setup =
        "mkdir -p ../palisade/data/projects && mount -t tmpfs -o size=1m none ../palisade/data/projects";
    let said = apart(&project, setup, script).stdout;
    assert!(said.contains("This did not run, as it could not have been undone: cannot write /"), "{said}");
    assert_eq!(said.matches("No space left on device").count(), 3, "{said}");
    assert!(said.contains("\nf\nmine\n9000\n") && said.ends_with("\n1\n"), "{said}");
}

#[test]
#[ignore = "needs user namespaces"]
fn with_too_few_watches_everything_is_looked_at() {
    let project = Project::new();
    by_user(&project, "mkdir -p {a,b,c}/{a,b,c}; echo 1 > c/c/f");
    let script = r#"$0 tool call shell '{"command": "echo 2 > c/c/f"}' && cat c/c/f && $0 undo >/dev/null && cat c/c/f"#;
    assert_eq!(
        apart(&project, "echo 3 > /proc/sys/user/max_inotify_watches", script).stdout,
        "[Exit status 0]\n2\n1\n"
    );
}

#[test]
#[ignore = "needs user namespaces"]
fn files_and_folders_that_a_command_has_closed_are_restored_without_root() {
    let project = Project::new().with("closed/in/f", "1\n").with("frozen/f", "1\n").with("f", "1\n");
    let before = tree(&project.root);
    let script = "echo 2 | tee f closed/in/f; rm frozen/f; mkdir -p new/in; echo > new/in/f; chmod 0 f closed/in closed; chmod 500 frozen new/in";
    for command in [project.shell(script), project.command(&["undo"])] {
        let ran = Ran::of(&mut wrapped(&["unshare", "--map-user=1000", "--map-group=1000"], &command));
        assert_eq!(ran.status, 0, "{ran:?}");
    }
    assert_eq!(tree(&project.root), before);
}

#[test]
fn a_command_that_destroys_what_has_no_copy_needs_approval() {
    let project =
        Project::new().with(".gitignore", "*.db\ntarget\n").with("my.db", "1").with("target/f", "1");
    let (status, text) = Ran::of(&mut project.shell("rm -rf target my.db")).result();
    assert!(status == 3 && text.contains("undo has no copy of my.db (ignored)"), "{text}");
    assert_eq!(Ran::of(&mut project.shell("rm -rf target")).status, 0);
    assert_eq!([project.has("my.db"), project.has("target")], [true, false]);
}

#[test]
fn with_commands_off_there_is_no_snapshot_and_undo_says_why() {
    let project = Project::new().with("f", "").with_config("[undo]\ncommands = false\n");
    turn(&project, "rm f", &[]);
    assert!(project.line("undo").stderr.contains("commands are not covered, as undo.commands is off"));
    assert_eq!(project.stored("objects").len(), 0);
}
