//! The index's process: this binary again, in the sandbox, with the workspace to read and its own folder to
//! write. It has no network and none of the host's variables.

use std::path::{Path, PathBuf};
use std::time::Duration;

use palisade_index::protocol::{Reply, Request};
use palisade_policy::{Access, Confinement};
use palisade_runtime::{Error, Surroundings};
use palisade_sandbox::Bounds;

use super::failed;
use crate::confined::{Confined, Fault};

const ARGUMENT: &str = "--index-worker";
/// A build reports progress, so this long a silence means that it is stuck.
const SILENCE: Duration = Duration::from_secs(300);

/// Does not return in that process.
pub(crate) fn run_if_worker() {
    let arguments = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let [first, root, folder] = &arguments[..] else { return };
    if first.as_os_str() != ARGUMENT {
        return;
    }
    palisade_platform::child::lower_priority();
    let served = palisade_index::serve(root, folder, &mut super::meaning::LocalModel::default())
        .inspect_err(|error| eprintln!("{error}"));
    std::process::exit(served.is_err().into());
}

pub(super) struct Worker(Confined);

pub(super) fn confused() -> Error {
    failed(
        "The index's process gave an answer that makes no sense. If Palisade has just been updated, start it again.",
    )
}

fn explained(fault: Fault) -> Error {
    match fault {
        Fault::Silent => {
            failed(format!("The index's process has been silent for {SILENCE:?}, and was stopped."))
        }
        Fault::Ended { how, said } => failed(format!(
            "The index's process has ended{how}. It starts again with the next query; if one file is the cause, name it in .palisadeignore. {said}"
        )),
        Fault::Overlong => failed("The index's answer has over 256 MiB. Ask for less."),
        Fault::Confused => confused(),
        Fault::Failed(error) => Error::failed(&error),
    }
}

impl Worker {
    /// It can also read the files of the `model`.
    pub(super) async fn start(
        surroundings: &Surroundings,
        folder: &Path,
        model: Vec<PathBuf>,
    ) -> Result<Self, Error> {
        surroundings.admit_helper("the index")?;
        let (root, sandbox) = (surroundings.workspace.root(), &surroundings.commands.sandbox);
        let group = sandbox.group("index").map_err(|error| Error::failed(&error))?;
        // Without it, the index lasts for this session.
        let folder = super::lasting(folder).unwrap_or_else(|| group.temp.clone());

        let mut open = palisade_sandbox::system_paths(root);
        open.extend([(root.to_owned(), Access::Read), (folder.clone(), Access::Write)]);
        open.extend(model.into_iter().map(|file| (file, Access::Read)));
        let closed = surroundings.workspace.reserved().to_vec();
        let confinement =
            Confinement { open, closed, hidden: surroundings.secrets(), ..Confinement::default() };
        let (arguments, bounds) = (
            [Path::new(ARGUMENT), Path::new("."), &folder],
            Bounds { confinement, group, ..Bounds::default() },
        );
        let started = Confined::start(sandbox, (&arguments, root), Vec::new(), bounds, SILENCE).await;
        started.map(Self).map_err(|error| failed(format!("The index cannot start: {error:#}")))
    }

    pub(super) fn is_alive(&self) -> bool {
        self.0.is_alive()
    }

    /// After an error it is of no more use.
    pub(super) async fn send(
        &mut self,
        request: &Request,
        progress: impl Fn(u32, u32),
    ) -> Result<Reply, Error> {
        self.0.send(request).await.map_err(explained)?;
        loop {
            match self.0.receive().await.map_err(explained)? {
                Reply::Progress { done, total } => progress(done, total),
                reply => return Ok(reply),
            }
        }
    }
}
