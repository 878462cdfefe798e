//! What the calls of one session share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use palisade_policy::{Access, Authority, Effects, Exposure, Need, Profile, Review, Target};
use palisade_store::{Change, Digest, Journal, SessionId};
use palisade_waiting::Waiting;

use crate::bindings::{Error, ErrorKind};
use crate::capability::kept::Kept;
use crate::capability::process::Child;
use crate::scrub::Scrubber;
use crate::subagents::Delegate;
use crate::workspace::Replacement;
use crate::{Moment, Observer, Shown, Site, Surroundings};

/// One session's side of the runtime. Dropping it stops the processes that it kept.
pub struct Scope {
    pub(crate) surroundings: Arc<Surroundings>,
    pub(crate) session: SessionId,
    /// Held while the user is being asked something.
    pub(crate) asking: tokio::sync::Mutex<()>,
    pub(crate) waiting: Waiting,
    /// What runs its subagents, if it can have any.
    pub delegate: OnceLock<Weak<dyn Delegate>>,
    pub(crate) deputy: Option<Deputy>,
    /// Held while a subagent's call can change files, so that undo knows which call changed what.
    pub(crate) changing: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

/// A subagent's place under the scope that has started it, and the most that its calls get.
#[derive(Clone)]
pub(crate) struct Deputy {
    pub(crate) parent: Arc<Scope>,
    /// Goes before its calls' ids, in the journal and the audit log.
    pub(crate) name: String,
    pub(crate) effects: Effects,
    pub(crate) folder: Option<PathBuf>,
}

#[derive(Default)]
pub(crate) struct State {
    profile: Profile,
    review: Review,
    /// The user has been shown all that waits, and has not answered.
    pub(crate) postponed: bool,
    further: Vec<Arc<Site>>,
    /// By folder.
    journals: BTreeMap<PathBuf, Journal>,
    /// `None` where there is no model, and so nothing has to be read first.
    pub(crate) shown: Option<Shown>,
    pub(crate) kept: Kept,
    /// What the user has allowed for good in this session.
    pub(crate) approved: BTreeSet<Need>,
    /// That of the call that is running, through which background processes ask too.
    pub(crate) observer: Option<Weak<Observer>>,
    pub(crate) told_of_secrets: bool,
    pub(crate) told_of_no_sandbox: bool,
    pub(crate) exposure: Exposure,
    /// Untrusted text that has come in. It marks the session once a result can have shown it.
    heard: Option<String>,
}

impl Scope {
    /// `shown` is what the model has seen so far, or `None` if a person makes the calls.
    pub fn new(
        surroundings: Arc<Surroundings>,
        session: SessionId,
        profile: Profile,
        shown: Option<Shown>,
        exposure: Exposure,
    ) -> Self {
        let state = State { profile, shown, exposure, ..State::default() };
        let waiting = Waiting::of(&surroundings.project, &session);
        let (asking, delegate, deputy, changing) = Default::default();
        Self { surroundings, session, waiting, asking, delegate, deputy, changing, state: Mutex::new(state) }
    }

    /// A subagent's, which has read nothing yet and keeps its own processes.
    pub(crate) fn under(deputy: Deputy) -> Self {
        let Self { surroundings, session, .. } = &*deputy.parent;
        let (profile, shown) = (deputy.parent.profile(), Some(Shown::new()));
        let scope = Self::new(Arc::clone(surroundings), session.clone(), profile, shown, Exposure::default());
        scope.set_review(deputy.parent.reviewing());
        Self { deputy: Some(deputy), ..scope }
    }

    /// The one that holds the session's journals, approvals and exposure, for its subagents too.
    pub(crate) fn lead(&self) -> &Self {
        self.deputy.as_ref().map_or(self, |deputy| &deputy.parent)
    }

    /// The session that it is for.
    pub fn session(&self) -> &SessionId {
        &self.session
    }

    /// The session's ceiling.
    pub fn profile(&self) -> Profile {
        self.state().profile
    }

    /// What the session has read from strangers, and where it has been.
    pub fn exposure(&self) -> Exposure {
        self.lead().state().exposure.clone()
    }

    pub(crate) fn hear(&self, source: String) {
        self.lead().state().heard.get_or_insert(source);
    }

    /// Returns the source of the mark, if it is new.
    pub(crate) fn settle_mark(&self) -> Option<String> {
        let State { exposure, heard, .. } = &mut *self.lead().state();
        let source = heard.take().filter(|_| exposure.mark.is_none())?;
        Some(exposure.mark.insert(source).clone())
    }

    /// Changes the ceiling, and stops the kept processes that have more than it allows.
    pub async fn set_profile(&self, profile: Profile) {
        self.state().profile = profile;
        self.stop(|child| !Authority { profile, ..child.authority.clone() }.covers(&child.authority)).await;
    }

    /// Gives the session those of these folders that its surroundings have opened, and stops the kept
    /// processes that can use one that it loses. Returns what to tell the user.
    pub async fn set_folders(&self, roots: &[PathBuf]) -> Vec<String> {
        let wanted = |site: &Arc<Site>| roots.iter().any(|root| root == site.workspace.root());
        let further = self.surroundings.sites().into_iter().skip(1).filter(wanted).collect();
        let earlier = std::mem::replace(&mut self.state().further, further);
        let mut notices = Vec::new();
        for lost in earlier.iter().filter(|site| !wanted(site)) {
            let has =
                |(open, access): &(PathBuf, Access)| open == lost.workspace.root() && *access != Access::None;
            self.stop(|child| {
                child.program.bounds.iter().any(|bounds| bounds.confinement.open.iter().any(has))
            })
            .await;
            notices.extend(lost.placed(lost.guard.after_command(false)));
        }
        notices
    }

    /// The processes that have outlived their calls, by name.
    pub fn kept(&self) -> Vec<(String, Child)> {
        self.state().kept.0.values().flat_map(BTreeMap::clone).collect()
    }

    async fn stop(&self, unwanted: impl Fn(&Child) -> bool) {
        let children = self.state().kept.remove(unwanted);
        for child in children {
            child.process.kill().await;
        }
    }

    /// Changes when writes reach the disk. Those that wait go on waiting.
    pub fn set_review(&self, review: Review) {
        self.state().review = review;
    }

    /// Replaces what the model has seen, as when its conversation is taken back.
    pub fn set_shown(&self, shown: Shown) {
        self.state().shown = Some(shown);
    }

    /// Notes that the model has been told of these versions too.
    pub fn show(&self, more: &Shown) {
        self.state().shown.iter_mut().for_each(|shown| shown.extend(more.clone()));
    }

    /// Takes secrets out of text that is for the model.
    pub fn scrub(&self, text: &str) -> String {
        self.scrubber().whole(text)
    }

    /// The mode in force. A person's own calls need no review.
    pub fn reviewing(&self) -> Review {
        let required = || {
            !self
                .surroundings
                .rules()
                .is_ok_and(|rules| rules.enforced().all(|policy| !policy.restrict.review))
        };
        let State { review, shown, .. } = &*self.state();
        if *review == Review::Off && shown.is_some() && required() { Review::Set } else { *review }
    }

    /// The workspace, and then the session's further folders for as long as the admin policy allows them.
    pub fn sites(&self) -> Vec<Arc<Site>> {
        let mut further = self.state().further.clone();
        further.retain(|_| {
            self.surroundings.rules().is_ok_and(|rules| rules.allow(|allow| allow.further_folders))
        });
        [Arc::clone(&self.surroundings.first)].into_iter().chain(further).collect()
    }

    pub(crate) fn scrubber(&self) -> Scrubber {
        self.surroundings.scrubber(self.sites())
    }

    /// Journals a write, and then makes it.
    pub(crate) fn commit(
        &self,
        site: &Site,
        Moment { turn, call, .. }: Moment<'_>,
        write: &Replacement<'_>,
    ) -> Result<(), Error> {
        let (path, before, after) =
            (write.path, write.previous(), write.manner.leaves(write.content).map(Digest::of));
        let change =
            Change { turn, call, path, before, after: after.as_ref(), folders: &write.new_folders() };
        let (mut state, root) = (self.lead().state(), site.workspace.root().to_owned());
        let journal = state.journals.entry(root).or_insert_with(|| site.project.journal(&self.session));
        journal.record(&change).map_err(|error| {
            Error::new(
                ErrorKind::Failed,
                format!("Nothing is written without the journal: {}", crate::causes(&error)),
            )
        })?;
        write.commit()
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The folder that a path is in, or else the workspace.
pub(crate) fn holding<'a>(sites: &'a [Arc<Site>], path: &Path) -> &'a Arc<Site> {
    sites.iter().find(|site| path.starts_with(site.workspace.root())).unwrap_or(&sites[0])
}

/// Where a tool's path leads among these folders, of which the workspace is the first.
pub(crate) fn resolve(sites: &[Arc<Site>], path: &str, writing: bool) -> Result<(Arc<Site>, Target), Error> {
    let absolute = sites[0].workspace.locate(path)?;
    let site = holding(sites, &absolute);
    Ok((Arc::clone(site), site.guard.classify(site.workspace.target(&absolute, path), writing)))
}
