//! The undo crate by itself, with bash run beside it, which is quick enough for many cases.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use palisade_runtime::{Chronicle, Moment};
use palisade_store::SessionId;
use palisade_undo::{Doubt, Folder, History, Recorder, Report, Settings};

use super::tree::{script, tree};
use crate::harness::Project;

struct Desk {
    project: Project,
    folder: Folder,
    recorder: Recorder,
    session: SessionId,
}

impl Desk {
    fn new(setup: &str, settings: Settings) -> Self {
        let project = Project::new();
        super::by_user(&project, setup);
        let store = palisade_store::Project::new(&project.base.join("palisade/data"), &project.root);
        let folder = Folder { root: project.root.clone(), reserved: Vec::new(), project: store, settings };
        Self { project, recorder: Recorder::new(folder.clone()), folder, session: SessionId::fresh() }
    }

    fn moment(&self, turn: u64) -> Moment<'_> {
        Moment { session: &self.session, turn, call: "c" }
    }

    /// Returns the notices.
    fn step(&self, turn: u64, script: &str) -> Vec<String> {
        let notices = self.recorder.before(self.moment(turn)).unwrap();
        super::by_user(&self.project, script);
        [notices, self.recorder.after(self.moment(turn))].concat()
    }

    /// As a new process would have it.
    fn restart(&mut self) {
        self.recorder = Recorder::new(self.folder.clone());
        // A child that another test has just forked holds the old one's locks until it starts its program.
        let is_free = |log: &std::path::PathBuf| fs::File::open(log).unwrap().try_lock().is_ok();
        assert!(crate::harness::eventually(|| self.project.stored("snapshots").iter().all(is_free)));
    }

    fn history(&self) -> History {
        let mut history = None;
        assert!(crate::harness::eventually(|| {
            history = History::open(vec![self.folder.clone()], |_, _| false).ok();
            history.is_some()
        }));
        history.unwrap()
    }

    fn doubts(&self, from: u64) -> Vec<(String, Doubt)> {
        let plan = self.history().plan(&self.session.to_string(), from..).unwrap().unwrap();
        plan.items.into_iter().filter_map(|item| Some((item.name, item.doubt?))).collect()
    }

    /// Leaves what is in doubt.
    fn undo(&self, from: u64) -> Report {
        let history = self.history();
        let plan = history.plan(&self.session.to_string(), from..).unwrap();
        plan.map(|plan| history.apply(plan, false).unwrap()).unwrap_or_default()
    }

    fn redo(&self) -> Report {
        let history = self.history();
        let plan = history.plan_redo(None).unwrap().unwrap();
        history.apply(plan, false).unwrap()
    }

    fn loss(&self, script: &str) -> Option<String> {
        self.recorder.irreversible(&["bash", "-c", script].map(str::to_owned), &self.project.root)
    }
}

#[test]
fn any_commands_are_taken_back_to_any_turn_with_or_without_a_watch() {
    let mut changed = 0;
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let mut desk =
            Desk::new(&script(&mut random, 25), Settings { watch: seed % 4 > 0, ..Settings::default() });
        let (mut trees, mut scripts) = (Vec::new(), Vec::new());
        for turn in 0..4 {
            trees.push(tree(&desk.project.root));
            for _ in 0..2 {
                scripts.push(script(&mut random, 5));
                assert_eq!(desk.step(turn, scripts.last().unwrap()), [""; 0]);
            }
            if random.u8(..4) == 0 {
                desk.restart();
            }
        }
        for turn in [random.u64(1..4), 0] {
            changed += usize::from(tree(&desk.project.root) != trees[turn as usize]);
            let report = desk.undo(turn);
            assert_eq!(
                tree(&desk.project.root),
                trees[turn as usize],
                "seed {seed}, turn {turn}: {scripts:#?} {report:?}"
            );
            assert_eq!([report.notes, report.failures].concat(), [""; 0], "seed {seed}");
        }
    }
    assert!(changed > 70, "{changed}");
}

#[test]
fn an_undo_is_taken_back_and_made_again() {
    let desk = Desk::new("mkdir d; echo 1 > d/f; ln -s d l", Settings::default());
    let before = tree(&desk.project.root);
    desk.step(1, "rm -r d l; echo 2 > d; mkdir -m 700 l; ln -s x l/y");
    let after = tree(&desk.project.root);
    for _ in 0..2 {
        desk.undo(1);
        assert_eq!((tree(&desk.project.root), desk.history().turns().len()), (before.clone(), 0));
        desk.redo();
        assert_eq!((tree(&desk.project.root), desk.history().turns().len()), (after.clone(), 1));
    }
}

#[test]
fn more_changes_than_the_kernel_queues_are_all_seen() {
    let desk = Desk::new("echo old > last", Settings::default());
    let (before, queue) =
        (tree(&desk.project.root), fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap());
    desk.step(
        1,
        &format!(
            "for ((n = 0; n < {} / 2; n++)); do echo > a; echo > b; done; echo new > last",
            queue.trim()
        ),
    );
    desk.undo(1);
    assert_eq!(tree(&desk.project.root), before);
}

#[test]
fn changed_ignore_rules_neither_hide_a_change_nor_make_old_files_look_new() {
    for watch in [true, false] {
        let setup = "echo 'data/\n*.db' > .gitignore; mkdir data src; echo 1 | tee data/x my.db src/f";
        let desk = Desk::new(setup, Settings { watch, ..Settings::default() });
        let before = tree(&desk.project.root);
        desk.step(1, "echo src > .gitignore; echo 2 > src/f");
        desk.step(1, "echo 2 > data/x; echo 3 > src/f");
        assert_eq!(desk.undo(1).notes, [""; 0]);
        assert_eq!(tree(&desk.project.root), before);
    }
}

#[test]
fn what_has_no_copy_is_named_and_never_removed() {
    let setup = "printf '\\xef\\xbb\\xbf*.db\\r\\ndata/\\r\\nout/\\r\\n' > .gitignore; mkdir data; echo 1 | tee data/x a.db b.db c.db; truncate -s 2M big";
    let desk = Desk::new(setup, Settings { max_file_mb: 1, ..Settings::default() });
    desk.step(1, "echo 2 > b.db; mv c.db notes; mv data shown; echo >> big; truncate -s 3M bigger; mkdir out; mkfifo pipe; mkdir -p sub/.git");
    assert_eq!(
        desk.undo(1).notes,
        [
            "Changed and ignored, so not restored: b.db",
            "Changed and over undo.max_file_mb, so not restored: big",
            "Moved and ignored, so move it back yourself: notes to c.db, shown to data",
            "New and git's own, so left in place: sub/.git",
            "New and ignored, so left in place: out",
            "New, but left in place as other files are in it: sub",
        ]
    );
    assert_eq!(
        ["notes", "shown/x", "bigger", "pipe"].map(|path| desk.project.has(path)),
        [true, true, false, false]
    );
    desk.redo();
    assert_eq!(desk.project.root.join("bigger").metadata().unwrap().len(), 3 << 20);
}

#[test]
fn what_may_be_the_last_of_a_file_with_no_copy_is_not_removed_unasked() {
    let setup =
        "echo 'data\ntarget' > .gitignore; mkdir data target; echo 1 > data/x; truncate -s 2M big; sleep 0.1";
    let desk = Desk::new(setup, Settings { max_file_mb: 1, ..Settings::default() });
    desk.step(1, "mv data/x x; rm -r target; echo > plain");
    desk.step(1, "mv x x.csv");
    assert_eq!(desk.doubts(1), [("x.csv".to_owned(), Doubt::Last)]);
    desk.step(2, "head -c 9 big > small; rm big");
    assert_eq!(desk.doubts(2), [("small".to_owned(), Doubt::Last)]);
}

#[test]
fn a_folder_past_the_limits_is_covered_from_the_top_with_one_notice() {
    let setup = "mkdir -p a/deep; touch a/deep/{1..30}; truncate -s 700K a/x a/y; echo 1 > top";
    let desk = Desk::new(setup, Settings { max_files: 20, max_snapshot_mb: 1, ..Settings::default() });
    let notices = desk.step(1, "echo 2 > top; rm a/y");
    assert!(notices.len() == 1 && notices[0].contains("what commands do to a/deep, a/y."), "{notices:?}");
    assert_eq!(desk.step(1, "true"), [""; 0]);
    assert_eq!(desk.undo(1).notes, ["Removed and past the snapshot's limits, so not restored: a/y"]);
    assert_eq!(desk.project.read("top"), "1\n");
}

#[test]
fn changes_between_calls_are_the_users_unless_a_process_was_left_running() {
    let desk = Desk::new("echo 1 | tee both mine theirs served", Settings::default());
    desk.step(1, "echo 2 | tee both theirs");
    super::by_user(&desk.project, "echo 3 | tee both mine");
    desk.recorder.linger();
    desk.step(1, "echo 4 > both");
    super::by_user(&desk.project, "echo 5 > served");
    desk.recorder.close();
    assert_eq!(
        desk.doubts(1),
        [("both".to_owned(), Doubt::Changed), ("served".to_owned(), Doubt::Background)]
    );
    desk.undo(1);
    assert_eq!(
        ["both", "mine", "theirs", "served"].map(|path| desk.project.read(path)),
        ["4\n", "3\n", "1\n", "5\n"]
    );
}

#[test]
fn four_sessions_at_once_each_take_back_their_own_and_are_asked_about_overlaps() {
    let first = Desk::new("true", Settings::default());
    let others = [(); 3].map(|()| (Recorder::new(first.folder.clone()), SessionId::fresh()));
    let moment = |session| Moment { session, turn: 1, call: "c" };
    first.step(1, "echo > alone");
    first.recorder.before(first.moment(1)).unwrap();
    for (number, (recorder, session)) in others.iter().enumerate() {
        recorder.before(moment(session)).unwrap();
        first.project.write(&format!("other{number}"), "");
        recorder.after(moment(session));
    }
    first.project.write("own", "");
    first.recorder.after(first.moment(1));

    assert_eq!(first.history().plan(&first.session.to_string(), ..).unwrap().unwrap().overlaps.len(), 3);
    assert_eq!(first.doubts(1), [0, 1, 2].map(|number| (format!("other{number}"), Doubt::Shared)));
    first.undo(1);
    let history = first.history();
    let plan = history.plan(&others[1].1.to_string(), ..).unwrap().unwrap();
    assert_eq!(plan.overlaps, [first.session.to_string()]);
    assert_eq!(Vec::from_iter(plan.items.iter().map(|item| &item.name)), ["other1"]);
    assert_eq!(
        Vec::from_iter(tree(&first.project.root).into_keys()),
        [r#""""#, r#""other0""#, r#""other1""#, r#""other2""#]
    );
}

#[test]
fn a_link_in_place_of_a_folder_is_not_followed_and_hooks_are_not_written() {
    let desk = Desk::new("mkdir d e sub ../outside; echo 1 | tee d/f e/f sub/.envrc", Settings::default());
    desk.step(1, "rm d/f e/f sub/.envrc");
    super::by_user(&desk.project, "rmdir d e; ln -s ../outside d; ln -s sub e");
    let report = desk.undo(1);
    assert_eq!(
        report.failures,
        ["d", "e"].map(|name| format!(
            "Cannot put back {name}/f: a file or a link stands where one of its folders was."
        ))
    );
    assert!(
        report.notes[0]
            .starts_with("Not restored, as it could run outside the sandbox: sub/.envrc (it held what /"),
        "{report:?}"
    );
    assert!(!["../outside/f", "sub/f", "sub/.envrc"].iter().any(|path| desk.project.has(path)));

    super::by_user(&desk.project, "rm d e");
    assert_eq!((desk.undo(1).done.len(), desk.project.read("d/f")), (2, "1\n".to_owned()));
}

#[test]
fn a_later_start_reads_only_the_files_that_have_changed() {
    use rustix::fs::inotify;
    let mut desk = Desk::new("echo 1 | tee same other", Settings::default());
    // A file's times say nothing until the coarsest clock has moved on.
    std::thread::sleep(std::time::Duration::from_secs(3));
    desk.step(1, "true");
    desk.restart();
    super::by_user(&desk.project, "touch -r other ../then; echo 2 > other; touch -r ../then other");

    let queue = inotify::init(inotify::CreateFlags::NONBLOCK | inotify::CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&queue, &desk.project.root, inotify::WatchFlags::OPEN).unwrap();
    desk.step(2, "true");
    let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
    let (mut events, mut opened) =
        (inotify::Reader::new(&queue, &mut buffer), std::collections::BTreeSet::new());
    while let Ok(event) = events.next() {
        opened.extend(event.file_name().map(ToOwned::to_owned));
    }
    assert_eq!(Vec::from_iter(opened), [c"other".to_owned()]);
}

#[test]
fn the_oldest_copies_go_at_the_limit_and_all_go_with_their_session() {
    let mut desk =
        Desk::new("yes 0 | head -c 600K > f", Settings { max_history_mb: 1, ..Settings::default() });
    for turn in 1..=3 {
        desk.step(turn, &format!("yes {turn} | head -c 600K > f"));
    }
    let marker = fs::File::create(desk.folder.project.journal_path().join("swept")).unwrap();
    marker.set_modified(std::time::UNIX_EPOCH).unwrap();
    desk.restart();
    desk.recorder.warm();
    assert!(crate::harness::eventually(|| desk.project.stored("objects").len() == 2));
    assert_eq!(desk.undo(3).done.len(), 1);
    assert_eq!(
        desk.undo(2).notes,
        ["Not restored, as the copy has gone to keep within undo.max_history_mb: f"]
    );
    assert!(desk.project.read("f").starts_with("2\n"));

    desk.restart();
    palisade_undo::forget(&desk.folder.project, &desk.session).unwrap();
    palisade_undo::sweep(&desk.folder.project).unwrap();
    assert_eq!(["objects", "steps", "snapshots"].map(|folder| desk.project.stored(folder).len()), [0; 3]);
}

#[test]
fn a_damaged_copy_is_not_restored_and_a_damaged_snapshot_is_taken_again() {
    let mut desk = Desk::new("echo one > f", Settings::default());
    desk.step(1, "echo two > f");
    fs::write(
        desk.folder
            .project
            .journal_path()
            .join("objects")
            .join(palisade_store::Digest::of(b"one\n").as_str()),
        "eno\n",
    )
    .unwrap();
    assert_eq!(desk.undo(1).failures, ["Cannot put back f: its saved copy is damaged."]);

    desk.restart();
    fs::write(&desk.project.stored("snapshots")[0], "\0\0\0").unwrap();
    desk.step(2, "echo three > f");
    desk.undo(2);
    assert_eq!(desk.project.read("f"), "two\n");

    desk.restart();
    let snapshot = fs::File::options().write(true).open(&desk.project.stored("snapshots")[0]);
    snapshot.unwrap().set_len(257 << 20).unwrap();
    desk.step(3, "echo four > f");
    desk.undo(3);
    assert_eq!(desk.project.read("f"), "two\n");
}

#[test]
#[ignore = "needs python3"]
fn a_write_through_a_mapping_is_seen() {
    let desk = Desk::new("echo one > f", Settings::default());
    desk.step(1, "python3 -c 'import mmap; f = open(\"f\", \"r+b\"); mmap.mmap(f.fileno(), 0)[:3] = b\"two\"'; grep -q two f");
    desk.undo(1);
    assert_eq!(desk.project.read("f"), "one\n");
}

#[test]
fn only_what_plainly_destroys_something_without_a_copy_is_called_irreversible() {
    let setup = "mkdir -p .git/objects target/x node_modules/y data src/__pycache__ empty app/local built; touch .git/index.lock; \
        echo 'target\nnode_modules\n/data\n*.db\n*.log\n__pycache__\nempty\nlocal\n.env.local\nbuilt\nprogram' > .gitignore; \
        echo 1 | tee .git/HEAD .git/config .git/objects/f target/x/f node_modules/y/f data/f my.db run.log src/__pycache__/f src/f app/local/f .env.local built/CACHEDIR.TAG; \
        cp /bin/sh program; mkdir bin; echo bin >> .gitignore; echo '#!/bin/sh' > bin/deploy";
    let desk = Desk::new(setup, Settings::default());
    desk.step(1, "mkdir -p clone/.git; echo 1 | tee clone/.git/HEAD scratch.db; mv app/local src");
    for (script, named) in [
        ("git clean -fdx", "ignored files"),
        ("git -C src clean -X -f", "ignored files"),
        ("git stash drop", "stash"),
        ("git gc --prune=now", "commits"),
        ("rm -rf .git", ".git (git's own)"),
        ("sudo rm -r -- .git/objects/", ".git/objects (git's own)"),
        ("rm *.db", "my.db (ignored)"),
        ("cd src && rm ../data/f", "data/f (ignored)"),
        ("rm -rf src", "src/local (ignored)"),
        ("rm -rf ./*", "data (ignored), my.db (ignored), scratch.db (ignored), src/local (ignored)"),
        ("rm -r {target,data}", "data (ignored)"),
        ("find . -name '*.db' -delete", "my.db (ignored)"),
        ("echo A=1 > .env.local", ".env.local (ignored)"),
        ("cp src/f data/", "data/f (ignored)"),
        ("find data -name f -delete", "data (ignored)"),
        ("mv data $TMPDIR/", "data (ignored)"),
        ("rm bin/deploy", "bin/deploy (ignored)"),
        ("cp src/f my.db", "my.db (ignored)"),
    ] {
        assert!(
            desk.loss(script).is_some_and(|loss| loss.contains(named)),
            "{script}: {:?}",
            desk.loss(script)
        );
    }
    let made = "rm -rf scratch.db clone";
    for script in [
        "rm -rf target node_modules built program empty src/__pycache__ run.log missing.db /elsewhere/my.db",
        "git clean -fd; git clean -ndx; git clean -fdx target; git stash; git gc",
        "rm src/f .git/index.lock data .git/config; echo x > .git/config",
        "echo A=1 >> .env.local; make > run.log; cp my.db data; cp src/f data/new; echo rm -rf .git",
        "find . -name '*.pyc' -delete",
    ] {
        assert_eq!(desk.loss(script), None, "{script}");
    }
    // Something was moved in the step that made these, so they could be it.
    assert!(desk.loss(made).is_some());
    super::by_user(&desk.project, made);
    desk.step(1, "mkdir -p clone/.git; echo 1 | tee clone/.git/HEAD scratch.db");
    assert_eq!(desk.loss(made), None);
}

#[test]
fn steps_1_and_snapshot_1_are_read() {
    let desk = Desk::new(
        "echo '*.db' > .gitignore; echo two > f; echo cut > g; ln -s f $'\\xff'; chmod 644 f g .gitignore; chmod 755 .",
        Settings::default(),
    );
    let journal = desk.folder.project.journal_path();
    let put = |path: &Path, content: &str| {
        palisade_store::replace_file(&journal.join(path), content.as_bytes()).unwrap()
    };
    put("steps/sample.0.jsonl".as_ref(), include_str!("../../samples/journal-steps-1.jsonl"));
    put("snapshots/0.jsonl".as_ref(), include_str!("../../samples/journal-snapshot-1.jsonl"));
    put(&Path::new("objects").join(palisade_store::Digest::of(b"one\n").as_str()), "one\n");

    let plan = desk.history().plan("sample", ..).unwrap().unwrap();
    let items = Vec::from_iter(plan.items.iter().map(|item| (item.name.as_str(), item.change(), item.doubt)));
    let new = |kind: &str| format!("new {kind}");
    assert_eq!(
        items,
        [
            ("f", "changed".to_owned(), None),
            ("g", new("file"), Some(Doubt::Interrupted)),
            (r"\xff", new("link to f"), None)
        ]
    );
    assert_eq!(plan.notes, ["Removed and ignored, so not restored: my.db"]);
}
