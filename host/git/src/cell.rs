//! The host's own runs of git, each in a sandbox that it shares with no program of a call's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use palisade_platform::path::Canonical;
use palisade_policy::{Access, Confinement};
use palisade_runtime::{Error, ErrorKind, Loan, Surroundings};
use palisade_sandbox::{Bounds, Channel, Exit, Group, Process, Program, Proxy, Streams};
use tempfile::TempDir;

use crate::settings::{Settings, UserFiles, VARIABLES};
use crate::{Result, failed, invalid, is_object_id};

/// For a question about the repository, which a pipe in the place of a file would hold up for ever.
const PATIENCE: Duration = Duration::from_secs(60);
/// Their ids fit in the output that the sandbox keeps.
const MAX_TIPS: usize = 15_000;

pub(crate) struct Repository {
    pub(crate) surroundings: Arc<Surroundings>,
    /// The `TMPDIR` of the call's programs.
    pub(crate) shared: PathBuf,
    /// The top of the working tree.
    pub(crate) top: PathBuf,
    /// What holds its objects and refs.
    pub(crate) common: PathBuf,
}

/// A working tree's `.git`, unless that is a pointer or a link.
pub(crate) fn own_folder(top: &Path) -> Option<PathBuf> {
    Some(top.join(".git")).filter(|own| own.symlink_metadata().is_ok_and(|own| own.is_dir()))
}

impl Repository {
    /// Found by looking at the files, as git would follow any pointer that a command has left.
    pub(crate) fn around(loan: &Loan<'_>, folder: &str) -> Result<Self> {
        let (surroundings, shared) = loan.places()?;
        let root = surroundings.workspace.root();
        let real = root.join(folder).canonical().ok().filter(|real| real.starts_with(root));
        let real = real.ok_or_else(|| invalid(format!("{folder} is no folder in the workspace.")))?;
        let unfound = || invalid(format!("{folder} is in no git repository that has a .git of its own."));
        let top = palisade_sandbox::repository(&real).ok_or_else(unfound)?.to_owned();
        // It is opened with no cover over secret files, so a pointer must not pass off source code for it.
        let is_apart = |common: &PathBuf| match common.strip_prefix(root) {
            Ok(inside) => inside.iter().any(|part| part.as_encoded_bytes().ends_with(b".git")),
            Err(_) => !root.starts_with(common),
        };
        let common = own_folder(&top)
            .or_else(|| palisade_sandbox::git_folder(&top).filter(is_apart))
            .ok_or_else(unfound)?;
        Ok(Self { surroundings, shared, top, common })
    }

    /// Whether commands can write at a path, or at any link on the way to it.
    pub(crate) fn is_writable(&self, path: &Path) -> bool {
        let sites = self.surroundings.sites();
        let mut real = path.ancestors().filter_map(|part| part.canonical().ok());
        real.any(|real| sites.iter().any(|site| real.starts_with(site.workspace.root())))
    }

    pub(crate) async fn settings(&self) -> Result<Settings> {
        let listing = self.ask(&["config", "--list", "--null", "--show-scope", "--show-origin"]).await?;
        Ok(Settings::parse(&listing, |file| self.is_writable(file)))
    }

    /// The objects that its refs point at, one on each line.
    pub(crate) async fn tips(&self) -> Result<String> {
        let listing =
            self.ask(&["for-each-ref", "--format=%(objectname)", &format!("--count={MAX_TIPS}")]).await?;
        Ok(listing.lines().filter(|line| is_object_id(line)).flat_map(|line| [line, "\n"]).collect())
    }

    /// This git obeys the repository, so it gets no login and no network, and can change nothing.
    async fn ask(&self, arguments: &[&str]) -> Result<String> {
        let mut cell = Cell::new(self)?;
        let readable =
            UserFiles::find(self.surroundings.workspace.root()).paths.into_iter().chain([self.top.clone()]);
        cell.open.extend(readable.map(|path| (path, Access::Read)));
        cell.set("GIT_DIR", self.top.join(".git"));
        cell.set("GIT_NO_LAZY_FETCH", "1");
        let words = ["git"].iter().chain(arguments).map(|&word| word.to_owned()).collect();
        let git = cell.start(words, Streams::default(), None).await?;
        let finished = tokio::time::timeout(PATIENCE, git.ended()).await.is_ok();
        match output(&git, Channel::Stdout).await {
            (Some(text), true) if finished => Ok(text),
            // What it said could quote a secret file, which has no cover here.
            _ => Err(Error::new(
                ErrorKind::Failed,
                format!("`git {}` fails in this repository.", arguments.join(" ")),
            )),
        }
    }
}

/// What a program has written, unless some was dropped, and whether it has succeeded.
pub(crate) async fn output(process: &Process, channel: Channel) -> (Option<String>, bool) {
    let (head, _) = process.read(channel, 0, Duration::ZERO).await;
    let (tail, exit) = process.read(channel, head.next, Duration::ZERO).await;
    let text =
        (tail.skipped == 0).then(|| String::from_utf8_lossy(&[head.data, tail.data].concat()).into_owned());
    (text, exit == Some(Exit::Code(0)))
}

/// A sandbox that can read the system and a repository's history, and write a folder of its own.
pub(crate) struct Cell<'a> {
    repository: &'a Repository,
    group: Group,
    pub(crate) folder: TempDir,
    pub(crate) open: Vec<(PathBuf, Access)>,
    pub(crate) environment: Vec<(String, OsString)>,
}

impl<'a> Cell<'a> {
    pub(crate) fn new(repository: &'a Repository) -> Result<Self> {
        let Repository { surroundings, common, .. } = repository;
        let group = surroundings.commands.sandbox.group("courier").map_err(failed)?;
        let folder = tempfile::tempdir_in(&group.temp).map_err(failed)?;
        let root = surroundings.workspace.root();
        let around = palisade_sandbox::repository(root).unwrap_or(root);
        let mut open = palisade_sandbox::system_paths(root);
        // A link among the objects could have git quote a file in an error: a secret one, or its own variables.
        open.retain(|(path, _)| !path.starts_with(around) && !path.starts_with("/proc"));
        open.extend([(common.clone(), Access::Read), (folder.path().to_owned(), Access::Write)]);
        let passed = VARIABLES.map(str::to_owned);
        let mut environment = palisade_sandbox::environment(folder.path(), folder.path(), None, &passed);
        for site in surroundings.sites() {
            palisade_sandbox::keep_out_of(site.workspace.root(), &mut environment);
        }
        let mut cell = Self { repository, group, folder, open, environment };
        // Its messages are looked into.
        cell.set("LC_ALL", "C");
        Ok(cell)
    }

    pub(crate) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.environment.retain(|(other, _)| other != name);
        self.environment.push((name.to_owned(), value.into()));
    }

    /// It can connect to the proxy, and to nothing else.
    pub(crate) async fn start(
        &self,
        command: Vec<String>,
        streams: Streams,
        proxy: Option<&Proxy>,
    ) -> Result<Process> {
        let Surroundings { commands, .. } = &*self.repository.surroundings;
        let closed = self.repository.surroundings.workspace.reserved().to_vec();
        let confinement = Confinement { open: self.open.clone(), closed, ..Confinement::default() };
        let (group, proxy) = (self.group.clone(), proxy.map(|proxy| proxy.port));
        let program = Program {
            command,
            folder: self.folder.path().to_owned(),
            environment: self.environment.clone(),
            bounds: Some(Bounds { confinement, group, proxy, listen: false, loopback: false }),
        };
        let gatekeeper = Box::new(|_| Box::pin(std::future::ready(false)) as _);
        commands.sandbox.spawn(&program, streams, gatekeeper).await.map_err(failed)
    }
}
