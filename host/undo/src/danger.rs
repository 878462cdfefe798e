//! Finds what a command line plainly destroys that undo has no copy of. It reads the words alone,
//! so it catches mistakes, and is no boundary.

use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use palisade_policy::protected::is_trigger;

use crate::entry::{Entry, Why, shown};
use crate::scan::below;
use crate::snapshot::Snapshot;
use crate::{listed, reach};

const MAX_MATCHES: usize = 10_000;
/// What a build, a package manager or a test run makes again, as lines of a `.gitignore`.
const OUTPUT: &str = "target node_modules bower_components build build-* _build cmake-build-* dist out obj bin vendor deps \
    Pods DerivedData .build zig-out .zig-cache bazel-* .gradle .dart_tool .stack-work dist-newstyle .terraform \
    venv .venv .tox .nox .eggs *.egg-info __pycache__ .*_cache .cache cache .*cache .hypothesis .ipynb_checkpoints \
    .next .nuxt .output .svelte-kit .angular .turbo .vite .astro .docusaurus _site storybook-static \
    coverage coverage.* .coverage .coverage.* htmlcov .nyc_output test-results playwright-report tmp .tmp temp logs \
    CMakeFiles CMakeCache.txt compile_commands.json Cargo.lock package-lock.json yarn.lock .DS_Store Thumbs.db nohup.out \
    *.o *.a *.d *.so *.so.* *.lo *.la *.obj *.dylib *.dll *.exe *.out *.wasm *.class *.jar *.pyc *.pyo *.whl *.beam *.hi \
    *.gcda *.gcno *.prof *.profraw *.map *.min.js *.tsbuildinfo *.aux *.toc *.log *.pid *.tmp *.swp";
static IS_OUTPUT: LazyLock<Gitignore> = LazyLock::new(|| patterns(OUTPUT.split_whitespace()));

/// The snapshot is asked for only if the line removes or overwrites something in `root`.
pub(crate) fn of<'s>(
    root: &Path,
    snapshot: impl FnOnce() -> Option<&'s Snapshot>,
    words: &[String],
    start: &Path,
) -> Option<String> {
    let parsed = palisade_policy::programs(words)?;
    let (mut folder, mut targets) = (start.to_owned(), Vec::new());
    for (at, command) in parsed.commands.iter().enumerate() {
        let words: Vec<_> = command.iter().map(String::as_str).collect();
        let (program, rest) = words.split_first()?;
        let options = || rest.iter().take_while(|word| **word != "--");
        let has = |letters: &str, long: &str| {
            options().any(|word| {
                *word == long
                    || word.strip_prefix('-').is_some_and(|short| {
                        !short.starts_with('-') && short.contains(|c| letters.contains(c))
                    })
            })
        };
        let operands: Vec<_> = options()
            .filter(|word| !word.starts_with('-'))
            .chain(rest.iter().skip_while(|word| **word != "--").skip(1))
            .copied()
            .collect();
        let mut add = |words: &[&str], reach: Reach| {
            targets.extend(words.iter().map(|word| (folder.join(word), reach.clone())))
        };
        match (*program, rest) {
            ("cd" | "pushd", _) => folder = folder.join(operands.first().unwrap_or(&"/")),
            ("rm", _) if has("rR", "--recursive") => add(&operands, Reach::All),
            ("rm" | "unlink" | "shred" | "truncate", _) => add(&operands, Reach::File),
            ("mv" | "cp" | "install", _) if !has("n", "--no-clobber") => {
                let Some((to, sources)) = operands.split_last() else { continue };
                let inside = Vec::from_iter(
                    sources.iter().map(|from| format!("{to}/{}", from.rsplit('/').next().unwrap_or(from))),
                );
                add(&Vec::from_iter(inside.iter().map(String::as_str).chain([*to])), Reach::File);
                if *program == "mv" && ["$TMPDIR", "${TMPDIR"].iter().any(|temp| to.starts_with(temp)) {
                    add(sources, Reach::All);
                }
            }
            ("sed", _) if has("i", "--in-place") => add(&operands, Reach::File),
            ("tee", _) if !has("a", "--append") => add(&operands, Reach::File),
            ("dd", _) => {
                add(&Vec::from_iter(rest.iter().filter_map(|word| word.strip_prefix("of="))), Reach::File)
            }
            ("rsync", _) if rest.iter().any(|word| word.starts_with("--delete")) => {
                add(operands.last().copied().as_slice(), Reach::All)
            }
            ("find", _)
                if rest.contains(&"-delete")
                    || rest.windows(2).any(|pair| pair[0].starts_with("-exec") && pair[1] == "rm") =>
            {
                let starts: Vec<_> =
                    rest.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).copied().collect();
                let names: Vec<_> = rest
                    .windows(2)
                    .filter(|pair| matches!(pair[0], "-name" | "-iname"))
                    .map(|pair| pair[1])
                    .collect();
                let is_narrow = rest.iter().any(|word| matches!(*word, "-empty" | "-path" | "-regex"));
                if !names.is_empty() || !is_narrow {
                    add(
                        if starts.is_empty() { &["."] } else { &starts },
                        if names.is_empty() { Reach::All } else { Reach::Named(patterns(names)) },
                    );
                }
            }
            // Of the sites that are asked, only the one that it runs in answers.
            ("git", [verb, ..]) if locate(root, &folder).is_some() || is_redirected(&parsed.commands, at) => {
                let forced = options()
                    .filter(|word| !word.starts_with("--"))
                    .map(|word| word.matches('f').count())
                    .sum::<usize>();
                let loss = match (*verb, operands.get(1).copied()) {
                    _ if has("", "--dry-run") || has("", "--help") => None,
                    ("clean", _) if has("n", "") => None,
                    ("clean", _) if has("xX", "") && operands.len() == 1 => {
                        Some("it removes ignored files, of which undo has no copies")
                    }
                    ("clean", _) if has("xX", "") || forced > 1 => {
                        add(
                            if operands.len() > 1 { &operands[1..] } else { &["."] },
                            if has("xX", "") { Reach::All } else { Reach::Nested },
                        );
                        None
                    }
                    ("stash", Some("drop" | "clear")) => {
                        Some("it removes stashed work, and undo never changes the stash")
                    }
                    ("reflog", Some("expire" | "delete")) | ("prune", _) => Some(PRUNES),
                    ("gc", _) if has("", "--prune=now") || has("", "--prune=all") => Some(PRUNES),
                    _ => None,
                };
                if let Some(loss) = loss {
                    return Some(loss.to_owned());
                }
            }
            _ => {}
        }
    }
    targets.extend(parsed.emptied.iter().map(|file| (folder.join(file), Reach::File)));
    let targets: Vec<_> =
        targets.into_iter().filter_map(|(path, reach)| Some((locate(root, &path)?, reach))).collect();
    let snapshot = targets.first().and_then(|_| snapshot())?;
    let mut lost: Vec<_> = targets.iter().flat_map(|(path, reach)| losses(snapshot, path, reach)).collect();
    lost.sort();
    lost.dedup();
    (!lost.is_empty()).then(|| format!("undo has no copy of {}", listed(&lost)))
}

const PRUNES: &str = "it removes commits that no branch has, which undo would need";

/// Whether this is `git -C FOLDER …` again, without its options.
fn is_redirected(commands: &[Vec<String>], at: usize) -> bool {
    commands[..at].last().is_some_and(|whole| whole.starts_with(&["git".to_owned(), "-C".to_owned()]))
}

/// How much of what is at a path is destroyed.
#[derive(Clone)]
enum Reach {
    /// It, unless it is a folder.
    File,
    All,
    /// What matches, in it.
    Named(Gitignore),
    /// The repositories in it, but for its own.
    Nested,
}

fn patterns<'a>(lines: impl IntoIterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new("");
    let built = lines
        .into_iter()
        .try_for_each(|line| builder.add_line(None, line).map(drop))
        .and_then(|()| builder.build());
    built.unwrap_or_else(|_| Gitignore::empty())
}

/// In the workspace, with `..` taken by the letter.
fn locate(root: &Path, path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain.strip_prefix(root).ok().map(Path::to_owned)
}

/// What a path with the shell's wildcards names now.
fn expand(snapshot: &Snapshot, pattern: &Path) -> Vec<PathBuf> {
    pattern.iter().fold(vec![PathBuf::new()], |paths, part| {
        let text = part.to_string_lossy();
        if !text.contains(['*', '?', '[', '{']) {
            return paths.iter().map(|path| path.join(part)).collect();
        }
        let glob = patterns([&*format!("/{text}")]);
        let inside = |path: &PathBuf| {
            let names = reach::folder(&snapshot.root, path)
                .and_then(|folder| reach::names(&folder))
                .unwrap_or_default();
            let is_shown = |name: &std::ffi::OsString| {
                text.starts_with(['.', '{']) || !name.as_encoded_bytes().starts_with(b".")
            };
            Vec::from_iter(
                names
                    .iter()
                    .filter(|name| is_shown(name) && glob.matched(name, true).is_ignore())
                    .map(|name| path.join(name)),
            )
        };
        paths.iter().flat_map(inside).take(MAX_MATCHES).collect()
    })
}

fn losses(snapshot: &Snapshot, target: &Path, reach: &Reach) -> Vec<String> {
    let (files, mut lost) = (&snapshot.picture.files, Vec::new());
    for path in expand(snapshot, target) {
        let around = path.ancestors().find_map(|outer| files.get(outer)).map(|known| (&path, known));
        for (found, known) in
            around.into_iter().chain(below(files, &path).filter(|_| !matches!(reach, Reach::File)))
        {
            let Entry::Unsaved { why, identity, .. } = &known.entry else { continue };
            let is_reached = match reach {
                Reach::File | Reach::All => true,
                Reach::Named(names) => {
                    names.matched(found, true).is_ignore()
                        || *why != Why::Git && !is_output(found) && holds_match(snapshot, found, names)
                }
                Reach::Nested => *why == Why::Git && found.parent() != Some("".as_ref()),
            };
            let is_remade = match why {
                // The guard keeps these from commands, or puts them back.
                _ if found.iter().any(|part| is_trigger(&part.to_string_lossy())) => true,
                // As a file, it is a worktree's pointer.
                Why::Git => !known.entry.is_folder() || !is_history(found),
                Why::Special => true,
                _ => is_output(found) && !is_script(snapshot, found),
            };
            if is_reached
                && !is_remade
                && !snapshot.made.contains(identity)
                && holds_work(snapshot, found, reach)
            {
                lost.push(format!("{} ({})", shown(found), why.words()));
            }
        }
    }
    lost
}

/// False for what is missing, empty, a link, a compiled program, or a folder that says it is a cache.
fn holds_work(snapshot: &Snapshot, path: &Path, reach: &Reach) -> bool {
    let root = &snapshot.root;
    let is_cache = |folder: &Path| {
        ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"]
            .iter()
            .any(|sign| root.symlink_metadata(folder.join(sign)).is_ok())
    };
    if path.ancestors().filter(|folder| folder.parent().is_some()).any(is_cache) {
        return false;
    } else if let Ok(folder) = reach::folder(root, path) {
        return !matches!(reach, Reach::File)
            && folder.entries().is_ok_and(|mut entries| entries.next().is_some());
    }
    let mut start = Vec::new();
    let read = reach::open(root, path).and_then(|file| file.take(4).read_to_end(&mut start));
    match read {
        Ok(_) => !matches!(&start[..], b"" | b"\x7fELF" | b"\xcf\xfa\xed\xfe"),
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    }
}

/// Whether a path is a git folder, or a part of one that holds commits or staged work.
fn is_history(path: &Path) -> bool {
    const PARTS: [&str; 8] = ["HEAD", "index", "lfs", "logs", "modules", "objects", "packed-refs", "refs"];
    let part = path.iter().skip_while(|part| !part.eq_ignore_ascii_case(".git")).nth(1);
    part.is_none_or(|part| PARTS.iter().any(|name| part == *name))
        && path.extension().is_none_or(|kind| kind != "lock")
}

pub(crate) fn is_output(path: &Path) -> bool {
    IS_OUTPUT.matched_path_or_any_parents(path, true).is_ignore()
}

/// People keep their own scripts in a `bin` that is ignored for what compilers put there.
fn is_script(snapshot: &Snapshot, path: &Path) -> bool {
    const MAX_BYTES: u64 = 1 << 20;
    let folder = reach::split(path).0;
    folder.ends_with("bin")
        && !is_output(reach::split(folder).0)
        && reach::read(&snapshot.root, path, MAX_BYTES).is_ok_and(|text| text.starts_with(b"#!"))
}

/// Whether something in a folder that is not covered has such a name, and is not build output.
fn holds_match(snapshot: &Snapshot, folder: &Path, names: &Gitignore) -> bool {
    let mut pending = std::collections::VecDeque::from([folder.to_owned()]);
    for _ in 0..MAX_MATCHES {
        let Some(path) = pending.pop_front() else { break };
        let inner =
            reach::folder(&snapshot.root, &path).and_then(|folder| reach::names(&folder)).unwrap_or_default();
        for path in inner.iter().map(|name| path.join(name)).filter(|path| !is_output(path)) {
            if names.matched(&path, true).is_ignore() {
                return true;
            }
            pending.push_back(path);
        }
    }
    false
}
