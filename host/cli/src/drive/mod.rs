//! `palisade drive`: one session, for a front end in another process. `host/drive` has the other side.

mod buffers;
mod changes;
mod driver;
mod errands;
mod history;
mod keep;
mod prompt;
mod questions;
pub(crate) mod screen;
mod terms;

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use palisade_agent::{Command, Ending, Event, Handle, Kind, Parts};
use palisade_drive::{Ask, Bulletin, Launch, Message, Order, Ready, Report, Role, Terms};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::arguments::Options;
use crate::signals::Signals;
use crate::status::{Status, refusal};
use crate::wiring::{self, Setting};
use crate::{choose, review, session};
pub(crate) use buffers::Buffers;
pub(crate) use driver::driver;
pub(crate) use keep::keep;
use prompt::Begun;
use questions::Questions;

struct Driven {
    setting: Setting,
    parts: Arc<Parts>,
    agent: Handle,
    terms: Terms,
    questions: Questions,
    /// Whether a prompt has begun and not ended.
    busy: bool,
    /// `None` for one that has been cancelled, and is still to be reported in its turn.
    waiting: VecDeque<Option<Message>>,
}

/// Reads the launch, which the setting depends on. No thread has started yet.
pub(crate) fn load(options: Options) -> Result<Setting> {
    let launch: Launch = serde_json::from_str(&io::stdin().lines().next().transpose()?.unwrap_or_default())
        .context("this command is for Palisade's own use")?;
    Setting::load(Options { resumed: launch.resume.clone(), launch: Some(launch), ..options })
}

pub(crate) async fn run(setting: Result<Setting>) -> Result<Status> {
    let mut driven = match async { Driven::start(setting?).await }.await {
        Ok(driven) => driven,
        Err(error) => {
            let status = Status::of(&error);
            return report(&Report::Started(Err((status as u8, format!("{error:#}"))))).map(|()| status);
        }
    };
    let (id, verbs) = (driven.agent.scope.session().to_string(), prompt::verbs(&driven.setting));
    let ready = Ready { id, terms: driven.terms.clone(), verbs };
    let served = async {
        report(&Report::Started(Ok(ready)))?;
        driven.serve().await
    };
    let served = served.await;
    driven.agent.close().await;
    driven.setting.buffers.iter().for_each(|buffers| buffers.close());
    wiring::tell(driven.parts.surroundings.close());
    served.map(|()| Status::Done)
}

/// Writes a `Report`, or a `Bulletin`.
fn report(report: &impl serde::Serialize) -> Result<()> {
    Ok(io::stdout().write_all((serde_json::to_string(report)? + "\n").as_bytes())?)
}

fn orders() -> mpsc::UnboundedReceiver<Result<Order>> {
    let (sender, orders) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        let parsed = io::stdin().lines().map(|line| Ok(serde_json::from_str(&line?)?));
        parsed.into_iter().try_for_each(|order| sender.send(order).map_err(drop))
    });
    orders
}

impl Driven {
    async fn start(setting: Setting) -> Result<Self> {
        let launch = setting.options.launch.clone().context("there is no launch")?;
        let model = choose::model(&setting).await?.ok_or_else(|| choose::advice(&setting))?;
        let parts = setting.parts(model, launch.attended)?;
        let project = &parts.surroundings.project;
        let kept = setting.session(project)?;
        if launch.choice.model.is_none() {
            session::follow_first(&setting.options, &parts.model, &kept).await?;
        }
        // To accept them would be to write.
        if !launch.roles.contains(&Role::Write) && review::waits(project, kept.id()) {
            return Err(refusal(anyhow!("this session has changes that wait, and so takes the write role")));
        }
        let opening = json!({"door": launch.door, "user": launch.user, "roles": launch.roles});
        let event =
            json!({"session": kept.id(), "tool": "palisade", "action": {"open": opening}, "allowed": true});
        parts.surroundings.record(&*setting.rulebook.rules()?, &event)?;

        let profile = setting.profile(Some(&kept))?;
        let agent = review::begin(&setting, &parts, kept, profile)?;
        let terms = terms::at_start(&setting, &parts, profile);
        let (questions, waiting) = Default::default();
        let mut driven = Self { setting, parts, agent, terms, questions, busy: false, waiting };
        if let Err(error) = driven.choose(launch.choice).await {
            driven.agent.close().await;
            wiring::tell(driven.parts.surroundings.close());
            return Err(error);
        }
        Ok(driven)
    }

    /// Until the front end closes its end, or dies.
    async fn serve(&mut self) -> Result<()> {
        let (mut orders, mut signals) = (orders(), Signals::all()?);
        loop {
            while let Some(message) = self.waiting.pop_front_if(|_| !self.busy) {
                match message.map(|message| self.begin(message)) {
                    Some(Ok(Begun::Running)) => self.busy = true,
                    Some(Ok(Begun::Over)) => self.end(Ending::Done, None)?,
                    Some(Err(error)) => self.end(Ending::Failed, Some(format!("{error:#}")))?,
                    None => self.end(Ending::Interrupted, None)?,
                }
            }
            tokio::select! {
                event = self.agent.events.recv() => self.relay(event.context("the agent ended unexpectedly")?)?,
                order = orders.recv() => match order {
                    Some(order) => self.obey(order?).await?,
                    None => return Ok(()),
                },
                () = signals.next() => return Ok(()),
            }
        }
    }

    fn relay(&mut self, event: Event) -> Result<()> {
        report(&Report::Event(event.clone()))?;
        match event.kind {
            Kind::ApprovalNeeded { id, question, need, .. } if self.parts.attended => {
                report(&Report::Question(self.questions.open(question, id, need, &self.agent.scope)))
            }
            Kind::FileChanged { id, path, .. } if self.is_for_editor() => {
                match changes::find(&self.agent.scope, event.turn, &id, &path) {
                    Ok(change) => report(&Bulletin::Changed(id, change)),
                    Err(error) => {
                        tracing::debug!("the change to {path} is not shown whole: {error:#}");
                        Ok(())
                    }
                }
            }
            Kind::TurnFinished { outcome, cause, .. } => self.end(outcome, cause),
            Kind::Compacted { asked: true, .. } | Kind::Reviewed { asked: true, .. } => {
                self.end(Ending::Done, None)
            }
            _ => Ok(()),
        }
    }

    fn is_for_editor(&self) -> bool {
        self.setting.options.launch.as_ref().is_some_and(|launch| launch.editor.is_some())
    }

    fn end(&mut self, ending: Ending, cause: Option<String>) -> Result<()> {
        (self.busy, self.questions) = (false, Questions::default());
        for text in self.setting.steering.take_all() {
            report(&Report::Notice(format!("The turn ended before this was sent: {text}")))?;
        }
        report(&Report::Ended { ending, cause })
    }

    async fn obey(&mut self, order: Order) -> Result<()> {
        match order {
            Order::Prompt(message) => self.waiting.push_back(Some(message)),
            Order::Answer(number, reply) => {
                if let Some(answer) = self.questions.answer(number, reply) {
                    self.agent.send(Command::Answer(number, answer));
                }
            }
            Order::Cancel => {
                self.agent.send(Command::Cancel);
                self.waiting.iter_mut().for_each(|message| *message = None);
            }
            Order::Ask(number, Ask::Choose(choice)) => {
                told(number, self.choose(choice).await.map(|()| json!(self.terms)))?;
            }
            Order::Ask(number, Ask::Steer(message)) => {
                told(number, self.steer(message).map(|()| Value::Null))?
            }
            Order::Ask(number, Ask::History) => {
                told(number, history::of(&self.parts, self.agent.scope.session()).map(|past| json!(past)))?;
            }
            Order::Ask(number, Ask::Models) => {
                let names = terms::models(Arc::clone(&self.parts));
                tokio::spawn(async move { told(number, names.await.map(Value::from)) });
            }
            Order::Ask(number, Ask::Window) => told(number, Ok(self.parts.model.window().into()))?,
            Order::Ask(number, Ask::Withheld(path)) => {
                let why = self.agent.scope.sites().iter().find_map(|site| screen::withheld(site, &path));
                told(number, Ok(why.into()))?;
            }
            Order::Ran(number, outcome) => {
                if let Some(buffers) = &self.setting.buffers {
                    buffers.errands.settle(number, outcome);
                }
            }
        }
        Ok(())
    }
}

fn told(number: u64, answer: Result<Value>) -> Result<()> {
    report(&Report::Told(number, answer.map_err(|error| format!("{error:#}"))))
}
