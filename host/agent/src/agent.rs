//! One session's task: takes commands, and runs a turn at a time.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;

use palisade_conversation::prompt::{Prefix, Terms};
use palisade_history::Gauge;
use palisade_model::{Image, Model, Usage};
use palisade_policy::Profile;
use palisade_runtime::{Runtime, Scope, Surroundings, Toolbox, causes};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::questions::Questions;
use crate::{Aide, Command, Emitter, Event, Kind, Mode, Session};

/// What an agent is made of. Sessions can share them.
#[derive(Clone)]
pub struct Parts {
    /// Who is asked.
    pub model: Arc<Model>,
    /// What runs the calls.
    pub runtime: Arc<Runtime>,
    /// What can be called.
    pub toolbox: Toolbox,
    /// Where the work is done.
    pub surroundings: Arc<Surroundings>,
    /// The user's own instructions, in place of Palisade's.
    pub system_prompt: Option<String>,
    /// What follows either.
    pub extra_prompt: Option<String>,
    /// Whether somebody is there to approve things.
    pub attended: bool,
}

/// A front end's side of a running agent.
pub struct Handle {
    /// To the agent.
    pub commands: mpsc::UnboundedSender<Command>,
    /// From it.
    pub events: mpsc::UnboundedReceiver<Event>,
    /// Its authority, and the processes that it keeps.
    pub scope: Arc<Scope>,
    task: JoinHandle<()>,
}

impl Handle {
    /// Sends a command. If the agent has ended, `events` ends too, which is how that shows.
    pub fn send(&self, command: Command) {
        drop(self.commands.send(command));
    }

    /// Ends the agent, and waits until its session is whole and free for another.
    pub async fn close(self) {
        self.send(Command::Close);
        if let Err(error) = self.task.await {
            tracing::error!("the agent ended badly: {error}");
        }
    }
}

pub(crate) struct Agent {
    pub(crate) parts: Arc<Parts>,
    pub(crate) aides: Vec<Arc<dyn Aide>>,
    pub(crate) prefix: Prefix,
    pub(crate) scope: Arc<Scope>,
    pub(crate) session: Session,
    pub(crate) events: Emitter,
    pub(crate) questions: Questions,
    pub(crate) gauge: Gauge,
    /// As the user has set them. The scope has what the mode leaves of the profile.
    terms: Terms,
    pub(crate) attached: Vec<Image>,
    pub(crate) warmed: bool,
}

/// Starts an agent on the current tokio runtime.
pub fn start(parts: Arc<Parts>, session: Session, profile: Profile, aides: Vec<Arc<dyn Aide>>) -> Handle {
    let (shown, exposure) = (Some(session.shown.clone()), session.exposure.clone());
    let scope = Scope::new(Arc::clone(&parts.surroundings), session.id.clone(), profile, shown, exposure);
    start_in(parts, session, scope, aides)
}

/// The same with a scope that is given, as a subagent's is.
pub fn start_in(parts: Arc<Parts>, session: Session, scope: Scope, aides: Vec<Arc<dyn Aide>>) -> Handle {
    let ((commands, inbox), (outlet, events)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let (own, extra) = (parts.system_prompt.as_deref(), parts.extra_prompt.as_deref());
    let prefix = Prefix::new(&parts.model, &parts.toolbox, parts.surroundings.workspace.root(), own, extra);
    let emitter = Emitter::new(session.turn, outlet);
    let agent = Agent {
        questions: Questions::new(parts.attended),
        gauge: Gauge::new(&prefix.system, &prefix.tools),
        terms: Terms { profile: scope.profile(), mode: Mode::Agent, folders: session.folders().to_vec() },
        attached: Vec::new(),
        parts,
        aides,
        prefix,
        scope: Arc::new(scope),
        session,
        events: emitter,
        warmed: false,
    };
    Handle { commands, events, scope: Arc::clone(&agent.scope), task: tokio::spawn(agent.serve(inbox)) }
}

impl Agent {
    async fn serve(mut self, mut inbox: mpsc::UnboundedReceiver<Command>) {
        self.greet();
        let mut waiting = VecDeque::new();
        loop {
            let command = match waiting.pop_front() {
                Some(command) => command,
                None => inbox.recv().await.unwrap_or(Command::Close),
            };
            match command {
                Command::Prompt { .. } | Command::Compact | Command::Review { .. } => {
                    self.attend(command, &mut inbox, &mut waiting).await
                }
                Command::SetReview(review) => self.scope.set_review(review),
                Command::SetProfile(profile) => {
                    self.terms.profile = profile;
                    self.follow_terms().await;
                    self.events.emit(Kind::ProfileChanged { profile });
                }
                Command::SetMode(mode) if mode == self.terms.mode => {}
                Command::SetMode(mode) => {
                    self.terms.mode = mode;
                    self.follow_terms().await;
                    self.events.emit(Kind::ModeChanged { mode });
                }
                Command::SetFolders(folders) => {
                    for text in self.scope.set_folders(&folders).await {
                        self.events.notice(text);
                    }
                    self.terms.folders = folders;
                    self.keep(Self::keep_terms);
                }
                Command::Measure(asker) => {
                    let (prefix, spent) = (self.prefix.clone(), self.session.spent);
                    drop(asker.send(self.room(&mut Usage::default()).context(prefix, spent)));
                }
                Command::Attach(image) => self.attached.push(image),
                Command::Tell(text) => drop(self.keep(|agent| agent.session.tell(text))),
                Command::Rewind { turn } => {
                    let done = self.keep(|agent| agent.session.rewind(turn));
                    self.scope.set_shown(self.session.shown.clone());
                    self.events.emit(Kind::Rewound { to: done.then_some(turn) });
                }
                Command::Cancel | Command::Answer(..) => {}
                Command::Close => return,
            }
        }
    }

    async fn follow_terms(&mut self) {
        let ceiling = if self.terms.mode == Mode::Agent { self.terms.profile } else { Profile::Restricted };
        self.scope.set_profile(ceiling).await;
        self.keep(Self::keep_terms);
    }

    pub(crate) fn keep_terms(&mut self) -> palisade_store::Result<()> {
        self.session.set_terms(self.terms.clone())
    }

    /// Between turns, there is none for a failure to end.
    fn keep(&mut self, change: impl FnOnce(&mut Self) -> palisade_store::Result<()>) -> bool {
        let failure = change(self).err().map(|error| causes(&error));
        failure.map(|text| self.events.notice(text)).is_none()
    }

    fn greet(&self) {
        self.events.emit(Kind::SessionStarted {
            session: self.session.id.clone(),
            resumed: self.session.turn > 0,
            model: self.parts.model.origin(),
            profile: self.scope.profile(),
        });
        for text in &self.session.notices {
            self.events.notice(text);
        }
    }

    /// Runs a turn, a review or a compaction, and listens meanwhile.
    async fn attend(
        &mut self,
        work: Command,
        inbox: &mut mpsc::UnboundedReceiver<Command>,
        waiting: &mut VecDeque<Command>,
    ) {
        let (cancel, questions) = (CancellationToken::new(), self.questions.clone());
        let work = async {
            match work {
                Command::Prompt { text, typed } => self.turn(text, typed, &cancel).await,
                Command::Review { again } => self.review_now(again, &cancel).await,
                _ => {
                    palisade_history::repair(&mut self.session.thread.items);
                    self.room(&mut Usage::default()).compact_now(&cancel).await
                }
            }
        };
        let (mut turn, mut closed) = (pin!(work), false);
        loop {
            tokio::select! {
                () = &mut turn => return questions.withdraw(),
                command = inbox.recv(), if !closed => match command.unwrap_or(Command::Close) {
                    Command::Cancel => {
                        cancel.cancel();
                        waiting.retain(|command| !matches!(command, Command::Prompt { .. } | Command::Attach(_)));
                    }
                    Command::Answer(question, answer) => questions.answer(question, answer),
                    Command::Close => {
                        cancel.cancel();
                        waiting.push_front(Command::Close);
                        closed = true;
                    }
                    command => waiting.push_back(command),
                },
            }
        }
    }
}
