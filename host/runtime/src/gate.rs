//! The gate that every use of a capability passes: the policy decides, the user is asked if it
//! says so, and the audit log records the outcome.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use palisade_policy::{Action, Approvals, Authority, Decision, Host, Need, Reach, Review, Rules, Verdict};
use palisade_sandbox::Refusal;
use palisade_store::SessionId;
use serde::Serialize;
use tokio::sync::oneshot;

use crate::bindings::{Error, ErrorKind};
use crate::{Invocation, Note, Observer, Ruling, Scope, Tool, causes, exchange};

const MAX_REFUSALS: usize = 10;

/// The user's answer to a question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// For this call.
    Once,
    /// From now on, in this project.
    Always,
    /// Run this command in place of the one that was asked about.
    Edit(String),
    /// No, for this reason, which can be empty.
    Reject(String),
    /// For a review, one for each of its files. `Once` accepts them all, and `Reject` none.
    Rulings(Vec<Ruling>),
}

/// One call's gate. Its processes go on using it after the call has ended.
pub(crate) struct Gate {
    /// Weak, as the scope keeps those processes.
    scope: Weak<Scope>,
    pub(crate) authority: Authority,
    turn: u64,
    call: String,
    tool: Arc<Tool>,
    observer: Weak<Observer>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) answers: BTreeMap<Need, Answer>,
    /// What its processes and its WASI imports were refused.
    pub(crate) refusals: Vec<String>,
    pub(crate) secrets_exposed: bool,
    /// What the command that is about to start would destroy for good.
    pub(crate) loss: Option<String>,
    pub(crate) announced: bool,
    waited: Duration,
    asking_since: Option<Instant>,
}

#[derive(Serialize)]
struct AuditEvent<'a> {
    session: &'a SessionId,
    turn: u64,
    call: &'a str,
    tool: &'a str,
    action: Action<'a>,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    would_deny: Option<String>,
}

fn denied(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::Denied, reason)
}

impl Gate {
    pub(crate) fn new(scope: &Arc<Scope>, authority: Authority, invocation: &Invocation) -> Self {
        let (turn, call, tool) = (invocation.turn, invocation.id.clone(), Arc::clone(&invocation.tool));
        let (scope, observer) = (Arc::downgrade(scope), Arc::downgrade(&invocation.observer));
        Self { scope, authority, turn, call, tool, observer, state: Mutex::default() }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn scope(&self) -> Result<Arc<Scope>, Error> {
        self.scope.upgrade().ok_or_else(|| denied("the session has ended"))
    }

    /// How long the user has taken over its questions, which no timeout should count.
    pub(crate) fn waited(&self) -> Duration {
        let state = self.state();
        state.waited + state.asking_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn own(&self, lasting: BTreeSet<Need>) -> BTreeSet<Need> {
        lasting.into_iter().filter_map(|need| need.held_by(self.tool.plugin.identity())).collect()
    }

    fn decide(&self, scope: &Scope, rules: &Rules, action: Action<'_>) -> Verdict {
        let state = self.state();
        let once = state.answers.iter().filter(|&(_, answer)| *answer == Answer::Once);
        let mut fresh: BTreeSet<Need> = once.map(|(need, _)| need.clone()).collect();
        let (secrets_exposed, loss, announced) = (state.secrets_exposed, state.loss.clone(), state.announced);
        drop(state);
        fresh.extend(self.own(scope.lead().state().approved.clone()));
        let (stored, exposure) = (self.own(scope.surroundings.grants.all()), scope.exposure());
        let starts = matches!(action, Action::Spawn(_) | Action::Attach { .. });
        let reviewing = starts && scope.reviewing() != Review::Off;
        let approvals = Approvals { stored, fresh, secrets_exposed, exposure, reviewing, loss, announced };
        let authority =
            Authority { profile: self.authority.profile.min(scope.profile()), ..self.authority.clone() };
        rules.decide(&authority, &approvals, action)
    }

    /// Whether an action is allowed as things stand. Nobody is asked, and nothing is recorded.
    pub(crate) fn allows(&self, scope: &Scope, rules: &Rules, action: Action<'_>) -> bool {
        matches!(self.decide(scope, rules, action).decision, Decision::Allow(_))
    }

    /// What cannot be recorded is not allowed.
    pub(crate) async fn permit(&self, action: Action<'_>) -> Result<(), Error> {
        let scope = self.scope()?;
        let mut rules = scope.surroundings.rules()?;
        let mut verdict = self.decide(&scope, &rules, action);
        let mut unanswered = None;
        if let Decision::Ask(_) = verdict.decision {
            // One question at a time, and the one before may have settled this.
            let _turn = scope.lead().asking.lock().await;
            if let Decision::Ask(need) = self.decide(&scope, &rules, action).decision {
                unanswered = self.ask(&scope, need).await.err();
            }
            rules = scope.surroundings.rules()?;
            verdict = self.decide(&scope, &rules, action);
        }
        let (allowed, reason) = match verdict.decision {
            Decision::Allow(rule) => (true, rule.map(str::to_owned)),
            Decision::Ask(need) => {
                (false, Some(unanswered.unwrap_or_else(|| format!("{need} was not approved"))))
            }
            Decision::Deny(denial) => (false, Some(denial.to_string())),
        };

        // What a tool then does is recorded, which says more than that it ran.
        if !(allowed && verdict.reported.is_none() && matches!(action, Action::Call(_) | Action::Measure)) {
            let would_deny = verdict.reported.map(|denial| denial.to_string());
            self.record(&scope, &rules, action, allowed, reason.as_deref(), would_deny)?;
        }
        if let (true, Action::Connect(host)) = (allowed, action) {
            scope.lead().state().exposure.hosts.insert(host.clone());
            if !rules.is_registry(host) {
                scope.hear(host.to_string());
            }
        }
        if allowed { Ok(()) } else { Err(denied(reason.unwrap_or_default())) }
    }

    pub(crate) fn record(
        &self,
        scope: &Scope,
        rules: &Rules,
        action: Action<'_>,
        allowed: bool,
        reason: Option<&str>,
        would_deny: Option<String>,
    ) -> Result<(), Error> {
        let (session, turn, call, tool) = (&scope.session, self.turn, &self.call, &self.tool.name);
        let event = AuditEvent { session, turn, call, tool, action, allowed, reason, would_deny };
        scope.surroundings.record(rules, &event).map_err(|error| {
            Error::new(ErrorKind::Failed, format!("Nothing runs without the audit log: {}", causes(&error)))
        })
    }

    /// There is no answer between calls or in a headless run, where the reply is dropped.
    async fn put_question(&self, scope: &Scope, need: Need) -> Option<Answer> {
        let (reply, answer) = oneshot::channel();
        let running = || scope.state().observer.as_ref()?.upgrade();
        self.observer.upgrade().or_else(running)?(Note::Question { need, reply });
        self.state().asking_since = Some(Instant::now());
        let answer = answer.await.ok();
        let waited = self.waited();
        let mut state = self.state();
        (state.waited, state.asking_since) = (waited, None);
        answer
    }

    /// The error is why it is not allowed.
    async fn ask(&self, scope: &Scope, need: Need) -> Result<(), String> {
        let earlier = self.state().answers.get(&need).cloned();
        let answer = if earlier.is_some() { earlier } else { self.put_question(scope, need.clone()).await };
        let answer = answer.ok_or_else(|| {
            format!("{need} needs approval, and there is nobody to ask; {}", need.way_out())
        })?;
        let answer = if answer == Answer::Always && !need.can_last() { Answer::Once } else { answer };
        self.state().answers.insert(need.clone(), answer.clone());
        match answer {
            Answer::Once => Ok(()),
            Answer::Always => {
                let need = match self.tool.plugin.identity.clone() {
                    Some(plugin) => Need::Own { plugin, need: Box::new(need) },
                    None => need,
                };
                scope.lead().state().approved.insert(need.clone());
                if let Err(error) = scope.surroundings.grants.add(need) {
                    tracing::warn!("an approval lasts only for this session: {}", causes(&error));
                }
                Ok(())
            }
            Answer::Edit(command) => Err(format!("the user changed the command to `{command}`")),
            Answer::Rulings(_) => Err(format!("{need} was not approved")),
            Answer::Reject(reason) if reason.is_empty() => Err(format!("the user refused {need}")),
            Answer::Reject(reason) => Err(format!("the user refused {need}, and said: {reason}")),
        }
    }

    /// Answers a question that the user has settled already, in their config.
    pub(crate) fn approve(&self, need: Need) {
        self.state().answers.insert(need, Answer::Once);
    }

    /// The command that the user has put in place of the one in this action, and so has approved.
    pub(crate) fn take_edit(&self) -> Option<String> {
        let answers = &mut self.state().answers;
        let (need, answer) = answers.extract_if(.., |_, answer| matches!(answer, Answer::Edit(_))).next()?;
        let Answer::Edit(command) = answer else { return None };
        let edited = if let Need::Outside(_) = need { Need::Outside } else { Need::Command };
        answers.insert(edited(command.clone()), Answer::Once);
        Some(command)
    }

    /// The paths outside the workspace that the user has opened to commands.
    pub(crate) fn opened_paths(&self, scope: &Scope) -> Vec<std::path::PathBuf> {
        let asked: Vec<Need> = self.state().answers.keys().cloned().collect();
        let needs = asked
            .into_iter()
            .chain(self.own(&scope.surroundings.grants.all() | &scope.lead().state().approved));
        needs.filter_map(|need| if let Need::Read(path) = need { Some(path) } else { None }).collect()
    }

    /// Like `permit`, for a process or a WASI guest, which hears only that it failed. The reason is kept for its call.
    pub(crate) async fn permit_process(&self, action: Action<'_>) -> Result<(), String> {
        self.permit(action).await.map_err(|Error { message, .. }| {
            let named = action.need().map(|need| need.to_string()).filter(|need| !message.contains(need));
            self.refuse(named.map_or(message.clone(), |need| format!("{need}: {message}")))
        })
    }

    pub(crate) fn refuse(&self, reason: String) -> String {
        let refusals = &mut self.state().refusals;
        if refusals.len() < MAX_REFUSALS && !refusals.contains(&reason) {
            refusals.push(reason.clone());
        }
        reason
    }
}

impl palisade_sandbox::Judge for Gate {
    async fn name(&self, host: &Host) -> Result<(), String> {
        self.permit_process(Action::Connect(host)).await
    }

    async fn address(&self, host: &Host, reach: Reach) -> Result<(), String> {
        self.permit_process(Action::Resolved { host, reach }).await
    }

    async fn forward(
        &self,
        secret: &str,
        path: &str,
        request: exchange::Request,
    ) -> Result<exchange::Response, Refusal> {
        self.proxy(secret, path, request).await
    }
}
