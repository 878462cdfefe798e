//! One folder that tools work in, with its own protected files, journal and snapshots.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use palisade_policy::Target;
use palisade_store::{Document, Project};
use tokio_util::sync::CancellationToken;

use crate::guard::Guard;
use crate::{Chronicle, Moment, Note, Observer, ToolResult, Workspace};

/// The workspace, or a further folder of a session.
pub struct Site {
    /// The files.
    pub workspace: Workspace,
    /// Where its sessions and journal are stored.
    pub project: Project,
    /// What makes the changes of commands reversible.
    pub chronicle: Option<Arc<dyn Chronicle>>,
    pub(crate) guard: Guard,
}

impl Site {
    /// Nothing is scanned until a call needs it.
    pub fn new(workspace: Workspace, project: Project, chronicle: Option<Arc<dyn Chronicle>>) -> Self {
        Self { guard: Guard::new(&workspace, project.guard_path()), workspace, project, chronicle }
    }

    pub(crate) fn register(project: &Project) -> Document {
        Document { path: project.guard_path().with_file_name("folders.json"), field: "folders" }
    }

    /// The further folders that a project's sessions have had.
    pub fn added_to(project: &Project) -> Vec<PathBuf> {
        let added = Self::register(project).read::<BTreeSet<_>>();
        Vec::from_iter(
            added.inspect_err(|error| tracing::warn!("{}", crate::causes(error))).unwrap_or_default(),
        )
    }

    /// Repairs what the commands of a Palisade that was killed had changed. Returns what to tell the user.
    pub fn recover(&self) -> Vec<String> {
        self.placed(self.guard.recover())
    }

    /// Whether a file here would later run outside the fence.
    pub fn is_trigger(&self, relative: &Path) -> bool {
        matches!(self.guard.classify(Target::Path(relative.to_owned()), true), Target::Trigger(_))
    }

    /// Whether the file at a path is one of the secret files here.
    pub fn is_secret(&self, path: &Path) -> bool {
        matches!(self.guard.classify(Target::Path(path.to_owned()), false), Target::Secret(_))
    }

    /// Says that this run changes no file and is over in a moment, so that one scan will do.
    pub fn be_brief(&self) {
        self.guard.be_brief();
    }

    /// Its secret files, by their canonical paths.
    pub fn secrets(&self) -> Vec<PathBuf> {
        self.guard.secrets().into_iter().map(|secret| secret.path).collect()
    }

    /// Says which folder notices are about, unless it is the workspace.
    pub(crate) fn placed(&self, notices: Vec<String>) -> Vec<String> {
        let root = self.workspace.name(self.workspace.root());
        let place = if root.is_absolute() { format!("In {}: ", root.display()) } else { String::new() };
        notices.into_iter().map(|notice| place.clone() + &notice).collect()
    }

    /// Saves what a call's programs could overwrite. After an error, it does not run.
    pub(crate) async fn before(
        &self,
        moment: Moment<'_>,
        observer: &Observer,
        cancel: &CancellationToken,
    ) -> Result<(), ToolResult> {
        let Some(chronicle) = &self.chronicle else { return Ok(()) };
        chronicle.begin(moment, cancel, &|notices| self.tell(notices, observer)).await
    }

    pub(crate) fn after(&self, moment: Moment<'_>, observer: &Observer) {
        let Some(chronicle) = &self.chronicle else { return };
        if self.guard.is_busy() {
            chronicle.linger();
        }
        self.tell(chronicle.after(moment), observer);
    }

    fn tell(&self, notices: Vec<String>, observer: &Observer) {
        self.placed(notices).into_iter().for_each(|text| observer(Note::Notice(text)));
    }

    /// Once every command has been stopped. Returns what to tell the user.
    pub(crate) fn close(&self) -> Vec<String> {
        let mut notices = self.guard.close();
        notices.extend(self.chronicle.iter().flat_map(|chronicle| chronicle.close()));
        self.placed(notices)
    }
}
