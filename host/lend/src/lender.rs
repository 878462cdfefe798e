//! What all clients share, and what the program around them has to supply.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use palisade_hooks::{Hook, ToolHooks};
use palisade_policy::{Pattern, Profile};
use palisade_runtime::{Runtime, Surroundings, Toolbox};
use palisade_telemetry::Telemetry;
use serde_json::Value;
use tokio::sync::{Mutex, RwLock};
use tokio_util::sync::CancellationToken;

use crate::listing::Listing;

/// For stopped calls to end their processes and repair what those have changed.
const WINDING_UP: Duration = Duration::from_secs(10);

/// A skill that the user can start by name.
pub struct Skill {
    /// That name.
    pub name: String,
    /// What its arguments are, if it says.
    pub hint: String,
    /// What it does.
    pub summary: String,
}

/// The user's side. Each error is a sentence for the client.
pub trait Owner: Send + Sync {
    /// Whether the admin policy still allows this server.
    fn permit(&self) -> Result<(), String>;
    /// Adds an event to the audit log.
    fn record(&self, event: &Value) -> Result<(), String>;
    /// The skills to offer as prompts.
    fn skills(&self) -> Vec<Skill>;
    /// The message that starts a skill, if there is one of that name.
    fn invoke(&self, skill: &str, arguments: &str) -> Option<Result<String, String>>;
}

/// What the user has chosen for every client.
pub struct Terms {
    /// Each client's ceiling.
    pub profile: Profile,
    /// Whether changes to files are shown before they are written. The admin policy can require that too.
    pub review: bool,
    /// Whether a client may pass approvals on.
    pub asks: bool,
    /// The further folders, which the surroundings have opened.
    pub folders: Vec<PathBuf>,
    /// The only tools to lend. With none, all are lent.
    pub tools: Vec<Pattern>,
    /// The user's hooks.
    pub hooks: BTreeMap<String, Hook>,
    /// Where calls are reported, if anywhere.
    pub telemetry: Option<Arc<Telemetry>>,
}

/// The tools of one workspace, ready to be served.
pub struct Lender {
    pub(crate) runtime: Runtime,
    pub(crate) toolbox: Toolbox,
    pub(crate) surroundings: Arc<Surroundings>,
    pub(crate) terms: Terms,
    pub(crate) owner: Box<dyn Owner>,
    pub(crate) listing: Listing,
    pub(crate) hooks: ToolHooks,
    /// The [floor](crate::floor).
    pub(crate) changing: Mutex<()>,
    /// Every call that runs holds a share.
    pub(crate) working: RwLock<()>,
    pub(crate) stop: CancellationToken,
}

impl Lender {
    /// It serves until `stop`.
    pub fn new(
        runtime: Runtime,
        toolbox: Toolbox,
        surroundings: Arc<Surroundings>,
        terms: Terms,
        owner: Box<dyn Owner>,
        stop: CancellationToken,
    ) -> Arc<Self> {
        let (listing, hooks) = (Listing::of(&toolbox, &terms.tools), ToolHooks::new(terms.hooks.clone()));
        let (changing, working) = Default::default();
        Arc::new(Self {
            runtime,
            toolbox,
            surroundings,
            terms,
            owner,
            listing,
            hooks,
            changing,
            working,
            stop,
        })
    }

    /// The first of the terms' patterns that names no tool.
    pub fn misnamed(&self) -> Option<&Pattern> {
        self.terms.tools.iter().find(|pattern| !self.listing.has(pattern))
    }

    /// Stops every call, and waits for them to end.
    pub(crate) async fn close(&self) {
        self.stop.cancel();
        if tokio::time::timeout(WINDING_UP, self.working.write()).await.is_err() {
            tracing::warn!("a call has not ended, and is left behind");
        }
    }
}
