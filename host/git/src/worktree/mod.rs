//! A task's worktree, its diff, and that diff merged with the user's files.
//!
//! The worktree belongs to a repository of its own, which borrows the user's objects. One of the user's repository
//! would let the task's commands move the user's branches. Nothing here can write the user's files.

mod counts;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use palisade_platform::path::Canonical;
use palisade_policy::{Access, Confinement};
use palisade_sandbox::{Bounds, Channel, Exit, Program, Sandbox, Streams};
use tempfile::TempDir;

use crate::settings::{self, UserFiles, VARIABLES};
use crate::{cell, is_object_id};
pub use counts::Counted;

const STEPS: &str = include_str!("steps.sh");
/// The statuses that the steps end with.
const NO_COMMIT: i32 = 65;
const CONFLICT: i32 = 66;
const PATIENCE: Duration = Duration::from_secs(600);
const SETTINGS: [(&str, &str); 6] = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.safecrlf", "false"),
    ("core.sparseCheckout", "false"),
    ("submodule.recurse", "false"),
    ("worktree.useRelativePaths", "false"),
];

/// Why git has not done something for a task.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum WorktreeError {
    #[error("a task works in a git worktree, and {} is in no repository; run `git init`, and commit", .0.display())]
    NoRepository(PathBuf),
    #[error("a task starts from a commit, and this repository has none; commit first")]
    NoCommit,
    #[error("this clone has no commit {0}")]
    NoBase(String),
    #[error("{0}")]
    Conflict(String),
    #[error("the diff is larger than {} MiB; have .gitignore name what is generated", .0 >> 20)]
    Large(u64),
    #[error("git has failed: {0}")]
    Git(String),
    #[error("cannot run git in the sandbox")]
    Sandbox(#[from] palisade_sandbox::Error),
    #[error("cannot use a file for git")]
    Io(#[from] io::Error),
}

type Result<T> = std::result::Result<T, WorktreeError>;

/// The user's working tree.
#[derive(Debug)]
pub struct Checkout {
    /// Its top.
    pub top: PathBuf,
    /// Where the project is in it.
    pub folder: PathBuf,
    common: PathBuf,
    sandbox: Sandbox,
    reserved: Vec<PathBuf>,
}

/// Where a checkout stands.
#[derive(Debug)]
pub struct Head {
    /// Its commit's id.
    pub commit: String,
    /// Whether the project's files differ from that.
    pub is_changed: bool,
}

/// One that has been made for a task.
#[derive(Debug)]
pub struct Worktree {
    /// The folder in it that the task works in. Canonical.
    pub workspace: PathBuf,
    place: PathBuf,
    top: PathBuf,
    from: String,
    pathspecs: Vec<String>,
}

/// All that differs in a worktree from what its task started with.
#[derive(Debug)]
pub struct Changes {
    /// As `git apply` takes it.
    pub patch: Vec<u8>,
    /// What is in it.
    pub files: Vec<Counted>,
}

/// The files that a patch leaves, in a folder that lasts as long as this.
#[derive(Debug)]
pub struct Merged(TempDir);

impl Merged {
    /// It stands for the top of the repository.
    pub fn top(&self) -> PathBuf {
        self.0.path().join("out")
    }
}

/// Found by looking at the files, as git would follow any pointer that a command has left.
fn locate(root: &Path) -> Option<(&Path, PathBuf)> {
    let top = palisade_sandbox::repository(root)?;
    Some((top, cell::own_folder(top).or_else(|| palisade_sandbox::git_folder(top))?))
}

/// What git has to read in the worktree of a task of the project at `root`.
pub fn borrowed_objects(root: &Path) -> Option<PathBuf> {
    let objects = locate(root)?.1.join("objects");
    objects.symlink_metadata().is_ok_and(|found| found.is_dir()).then_some(objects)
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// One run of a step.
#[derive(Default)]
struct Step<'a> {
    words: Vec<String>,
    /// They are in its folder, named by their numbers.
    files: &'a [&'a [u8]],
    /// All that it can write, besides that folder.
    place: Option<&'a Path>,
    /// Any object's id, which shows the repository's hash function.
    id: &'a str,
    /// Whether it obeys a repository that a task has had, and so may read no more of the user's than the task.
    is_exposed: bool,
}

impl Checkout {
    /// The one around a project's canonical root. `reserved` is closed to git.
    pub fn around(root: &Path, sandbox: Sandbox, reserved: Vec<PathBuf>) -> Result<Self> {
        let (top, common) = locate(root).ok_or_else(|| WorktreeError::NoRepository(root.to_owned()))?;
        let folder = root.strip_prefix(top).unwrap_or(root).to_owned();
        Ok(Self { top: top.to_owned(), folder, common, sandbox, reserved })
    }

    /// Where it stands now.
    pub async fn head(&self) -> Result<Head> {
        let (_, said) =
            self.run(Step { words: vec!["head_of".into(), text(&self.folder)], ..Step::default() }).await?;
        let mut lines = said.lines();
        let commit = lines.next().filter(|line| is_object_id(line)).ok_or(WorktreeError::NoCommit)?;
        Ok(Head { commit: commit.to_owned(), is_changed: lines.next().is_some() })
    }

    /// Makes a worktree of `base` in the empty, canonical `place`, with these patches. Its changes are counted from
    /// before the last. Files with the `own` names, in `folder` and above it, are as the user has them now.
    pub async fn create(
        &self,
        place: &Path,
        (base, folder): (&str, &Path),
        patches: &[&[u8]],
        own: &[String],
    ) -> Result<Worktree> {
        let top = place.join("tree").join(self.top.file_name().unwrap_or("top".as_ref()));
        let (history, landed) = (text(&place.join("history.git")), patches.len().saturating_sub(1));
        let mut words =
            vec!["create".into(), history, text(&top), text(folder), base.into(), landed.to_string()];
        words
            .extend(folder.ancestors().flat_map(|above| own.iter().map(move |name| text(&above.join(name)))));
        let said = match self
            .run(Step { words, files: patches, place: Some(place), id: base, ..Step::default() })
            .await
        {
            Err(WorktreeError::NoCommit) => return Err(WorktreeError::NoBase(base.to_owned())),
            ran => ran?.1,
        };
        let workspace = top.join(folder).canonical()?;
        let mut lines = said.lines();
        let from = lines.next().filter(|line| is_object_id(line) && workspace == top.join(folder));
        let from = from.ok_or_else(|| WorktreeError::Git(format!("{} is a link in {base}", text(folder))))?;
        // The project's notes are protected files, so a diff with one could never be applied.
        let notes = format!(":(exclude,glob)**/{}/**", palisade_policy::protected::NOTES);
        let pathspecs = [format!(":(literal)./{}", text(folder)), notes].into_iter();
        let pathspecs = pathspecs.chain(lines.map(|file| format!(":(exclude,literal){file}"))).collect();
        Ok(Worktree { workspace, place: place.to_owned(), top, from: from.to_owned(), pathspecs })
    }

    /// Whether they are committed there or not, but for ignored files.
    pub async fn changes(&self, worktree: &Worktree, max_bytes: u64) -> Result<Changes> {
        let Worktree { place, top, from, pathspecs, .. } = worktree;
        let words = ["changes".into(), text(top), from.clone(), (max_bytes + 1).to_string()];
        let words = [&words[..], pathspecs].concat();
        let (folder, _) =
            self.run(Step { words, place: Some(place), is_exposed: true, ..Step::default() }).await?;
        let written = written(&folder)?;
        if written.len() as u64 > max_bytes {
            return Err(WorktreeError::Large(max_bytes));
        }
        counted(&written).map(|(files, patch)| Changes { patch: patch.to_owned(), files })
    }

    /// Every path that a patch would change, from the top.
    pub async fn touched(&self, patch: &[u8]) -> Result<Vec<PathBuf>> {
        let (folder, _) =
            self.run(Step { words: vec!["touched".into()], files: &[patch], ..Step::default() }).await?;
        let mut paths = Vec::from_iter(counted(&written(&folder)?)?.0.into_iter().map(|file| file.path));
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// Merges a patch against `base` with those of its files that the user has, which are `present`.
    pub async fn merge(&self, base: &str, patch: &[u8], present: &[PathBuf]) -> Result<Merged> {
        let present = Vec::from_iter(
            present.iter().flat_map(|path| [path.as_os_str().as_encoded_bytes(), &[0]].concat()),
        );
        let step =
            Step { words: vec!["merge".into()], files: &[patch, &present], id: base, ..Step::default() };
        Ok(Merged(self.run(step).await?.0))
    }

    fn environment(&self, temp: &Path, step: &Step<'_>) -> Vec<(String, OsString)> {
        let mut environment = palisade_sandbox::environment(temp, temp, None, &VARIABLES.map(str::to_owned));
        palisade_sandbox::keep_out_of(&self.top, &mut environment);
        environment.retain(|(name, _)| {
            name != "LC_ALL" && (name == "GIT_CONFIG_GLOBAL" || !name.starts_with("GIT_CONFIG_"))
        });
        environment
            .extend(settings::variables(SETTINGS.into_iter().map(|(key, value)| (key.into(), value.into()))));
        let own: [(&str, OsString); 9] = [
            ("top", self.top.clone().into()),
            ("common", self.common.clone().into()),
            ("history", step.place.unwrap_or(temp).join("history.git").into()),
            ("GIT_CEILING_DIRECTORIES", temp.parent().unwrap_or(temp).into()),
            ("GIT_DEFAULT_HASH", if step.id.len() == 64 { "sha256" } else { "sha1" }.into()),
            ("GIT_DEFAULT_REF_FORMAT", "files".into()),
            ("GIT_NO_LAZY_FETCH", "1".into()),
            ("GIT_OPTIONAL_LOCKS", "0".into()),
            ("LC_ALL", "C".into()),
        ];
        environment.extend(own.map(|(name, value)| (name.to_owned(), value)));
        environment
    }

    /// Returns its folder, and what it has printed. It has no network.
    async fn run(&self, step: Step<'_>) -> Result<(TempDir, String)> {
        let group = self.sandbox.group("worktree")?;
        let folder = tempfile::tempdir_in(&group.temp)?;
        for (number, content) in step.files.iter().enumerate() {
            std::fs::write(folder.path().join(number.to_string()), content)?;
        }
        let mut open = palisade_sandbox::system_paths(&self.top);
        let users = match step.is_exposed {
            true => vec![self.common.join("objects")],
            false => vec![self.top.clone(), self.common.clone()],
        };
        let readable = UserFiles::find(&self.top).paths.into_iter().chain(users);
        open.extend(readable.map(|path| (path, Access::Read)));
        open.extend(
            step.place.into_iter().chain([folder.path()]).map(|path| (path.to_owned(), Access::Write)),
        );
        let confinement = Confinement { open, closed: self.reserved.clone(), ..Confinement::default() };
        let program = Program {
            environment: self.environment(folder.path(), &step),
            command: ["bash", "-c", STEPS, "git"].map(str::to_owned).into_iter().chain(step.words).collect(),
            folder: folder.path().to_owned(),
            bounds: Some(Bounds { confinement, group, ..Bounds::default() }),
        };
        let gatekeeper = Box::new(|_| Box::pin(std::future::ready(false)) as _);
        let git = self.sandbox.spawn(&program, Streams::default(), gatekeeper).await?;
        let late = |_| WorktreeError::Git(format!("it has taken more than {} s", PATIENCE.as_secs()));
        tokio::time::timeout(PATIENCE, git.ended()).await.map_err(late)?;
        if let (Some(said), true) = cell::output(&git, Channel::Stdout).await {
            return Ok((folder, said));
        }
        let said = cell::output(&git, Channel::Stderr).await.0.unwrap_or_default();
        let (start, _) = git.read(Channel::Stderr, 0, Duration::ZERO).await;
        Err(match git.read(Channel::Stderr, start.next, Duration::ZERO).await.1 {
            Some(Exit::Code(NO_COMMIT)) => WorktreeError::NoCommit,
            Some(Exit::Code(CONFLICT)) => WorktreeError::Conflict(conflicts(&said)),
            _ => WorktreeError::Git(format!("{:.2000}", said.trim())),
        })
    }
}

/// What `git apply` says of the files that do not merge.
fn conflicts(said: &str) -> String {
    let lines = said.lines().filter_map(|line| match line.split_once(' ')? {
        ("U", path) => Some(format!("{path} has changed in the same place")),
        ("error:", rest) => Some(rest.replace(": does not exist in index", " is gone")),
        _ => None,
    });
    let lines =
        lines.filter(|line| !line.starts_with("repository lacks") && !line.starts_with("patch failed"));
    Vec::from_iter(lines.take(8)).join("; ")
}

fn written(folder: &TempDir) -> io::Result<Vec<u8>> {
    let path = folder.path().join("out");
    if path.symlink_metadata()?.is_file() {
        std::fs::read(path)
    } else {
        Err(io::ErrorKind::InvalidData.into())
    }
}

fn counted(written: &[u8]) -> Result<(Vec<Counted>, &[u8])> {
    counts::parse(written).ok_or_else(|| WorktreeError::Git("its list of files cannot be read".to_owned()))
}
