//! One open session: passes the editor's requests to its process, and answers each prompt once.

use std::collections::VecDeque;
use std::time::Duration;

use agent_client_protocol::Error;
use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    AvailableCommandsUpdate, ClientCapabilities, ConfigOptionUpdate, ContentBlock, Cost, CurrentModeUpdate,
    LoadSessionResponse, NewSessionResponse, PromptResponse, ReadTextFileRequest, ResumeSessionResponse,
    SessionId, SessionUpdate, SetSessionConfigOptionResponse, SetSessionModeResponse, StopReason,
    UsageUpdate, WriteTextFileRequest,
};
use futures_util::future::{AbortHandle, Abortable, BoxFuture, Fuse, FusedFuture, FutureExt};
use futures_util::stream::{FuturesUnordered, StreamExt};
use palisade_drive::{
    Ask, Bulletin, Ending, Errand, Kind, Launch, Message, Mode, Order, Reply, Report, Terms, Verb,
};
use palisade_model::Stop;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::permission::{self, Asked, Awaited};
use crate::scribe::Scribe;
use crate::{Door, Link, content, failed, invalid, options, relayed, respond};

const APPROVED: &str = "The plan is approved. Carry it out.";
const MAX_PROMPTS: usize = 16;
const MAX_BLOCKS: usize = 256;
/// Between two updates of a call's live output.
const PACE: Duration = Duration::from_millis(100);

/// How an editor has asked for a session.
pub(crate) enum Opening {
    New,
    /// With its history replayed.
    Load(SessionId),
    Resume(SessionId),
}

impl Opening {
    pub(crate) fn id(&self) -> Option<&SessionId> {
        match self {
            Self::New => None,
            Self::Load(id) | Self::Resume(id) => Some(id),
        }
    }
}

pub(crate) enum Request {
    Prompt(Vec<ContentBlock>, Responder),
    Mode(String, Responder),
    /// A config option, and its value.
    Set(String, String, Responder),
    Cancel,
}

/// A question's count and its reply, unless it has been withdrawn.
type Answer = BoxFuture<'static, Option<(u64, Option<Reply>)>>;

/// The prompt that runs.
struct Turn {
    responder: Responder,
    is_cancelled: bool,
    /// It began in plan mode.
    is_planning: bool,
    /// How the model's last reply ended.
    stop: Option<Stop>,
}

pub(crate) struct Session {
    pub(crate) process: palisade_drive::Session,
    bulletins: mpsc::UnboundedReceiver<Bulletin>,
    scribe: Scribe,
    terms: Terms,
    models: Vec<String>,
    verbs: Vec<Verb>,
    turn: Option<Turn>,
    /// Each with whether it has been cancelled.
    waiting: VecDeque<(Message, Responder, bool)>,
    /// The questions that are before the user, by a count of them.
    asked: Vec<(u64, Asked, AbortHandle)>,
    count: u64,
    answers: FuturesUnordered<Answer>,
    errands: JoinSet<()>,
    /// The tokens in the model's window, and the session's cost in dollars.
    used: (u64, Option<f64>),
}

async fn ask<T: DeserializeOwned>(process: &palisade_drive::Session, ask: Ask) -> Result<T, Error> {
    Ok(serde_json::from_value(process.ask(ask).await.map_err(relayed)?)?)
}

impl Session {
    /// Returns the answer to the editor's request too.
    pub(crate) async fn start(
        door: &Door,
        launch: &Launch,
        opening: &Opening,
        client: &ClientCapabilities,
        link: Link,
    ) -> Result<(Self, Value), Error> {
        let (process, ready, bulletins) = door.driver.open_for_editor(launch).await.map_err(relayed)?;
        let id = opening.id().cloned().unwrap_or(ready.id.into());
        let shows_notices = client.session.as_ref().is_some_and(|session| session.notices.is_some());
        let mut scribe = Scribe::new(link, id.clone(), launch.folder.clone(), door.spelled, shows_notices);
        let models: Vec<String> = ask(&process, Ask::Models).await?;
        let (modes, options) = (options::modes(&ready.terms), options::all(&ready.terms, &models));
        let answer = match opening {
            Opening::New => json!(NewSessionResponse::new(id).modes(modes).config_options(options)),
            Opening::Resume(_) => json!(ResumeSessionResponse::new().modes(modes).config_options(options)),
            Opening::Load(_) => {
                scribe.replay(ask(&process, Ask::History).await?);
                json!(LoadSessionResponse::new().modes(modes).config_options(options))
            }
        };
        let (turn, waiting, asked, count, answers, errands, used) = Default::default();
        let (terms, verbs) = (ready.terms, ready.verbs);
        let session = Self {
            process,
            bulletins,
            scribe,
            terms,
            models,
            verbs,
            turn,
            waiting,
            asked,
            count,
            answers,
            errands,
            used,
        };
        Ok((session, answer))
    }

    pub(crate) fn id(&self) -> &SessionId {
        &self.scribe.session
    }

    /// Until its process ends.
    pub(crate) async fn run(mut self, mut requests: mpsc::UnboundedReceiver<Request>) {
        let commands = self.verbs.drain(..).map(options::command).collect();
        self.scribe.send(SessionUpdate::AvailableCommandsUpdate(AvailableCommandsUpdate::new(commands)));
        let mut pause = std::pin::pin!(Fuse::terminated());
        loop {
            self.advance();
            if self.scribe.is_behind() && pause.is_terminated() {
                pause.set(tokio::time::sleep(PACE).fuse());
            }
            tokio::select! {
                biased;
                Some(request) = requests.recv() => self.obey(request).await,
                Some(answer) = self.answers.next() => {
                    if let Some((count, reply)) = answer {
                        self.hear(count, reply).await;
                    }
                }
                // While a question is shown, output would take its place.
                () = &mut pause, if self.asked.is_empty() => self.scribe.catch_up(),
                Some(_) = self.errands.join_next() => {}
                bulletin = self.bulletins.recv() => match bulletin {
                    Some(bulletin) => self.follow(bulletin).await,
                    None => break,
                },
            }
        }
        while self.turn.is_some() {
            self.finish(Err(failed(format!("{}. Load the session to go on", palisade_drive::Error::Gone))));
            self.advance();
        }
    }

    async fn obey(&mut self, request: Request) {
        match request {
            Request::Prompt(blocks, responder) => match self.admit(blocks).await {
                Ok(message) => self.waiting.push_back((message, responder, false)),
                Err(error) => respond(responder, Err::<(), _>(error)),
            },
            Request::Mode(mode, responder) => {
                respond(responder, self.choose("mode", mode).await.map(|()| SetSessionModeResponse::new()));
            }
            Request::Set(option, value, responder) => {
                let chosen = self.choose(&option, value).await;
                let options = options::all(&self.terms, &self.models);
                respond(responder, chosen.map(|()| SetSessionConfigOptionResponse::new(options)));
            }
            Request::Cancel => {
                self.waiting.iter_mut().for_each(|(.., is_cancelled)| *is_cancelled = true);
                self.cancel();
            }
        }
    }

    /// A prompt's message, without the files that the model may not see.
    async fn admit(&mut self, blocks: Vec<ContentBlock>) -> Result<Message, Error> {
        if self.waiting.len() >= MAX_PROMPTS {
            return Err(invalid(format!("{MAX_PROMPTS} prompts wait already; let them end, or cancel")));
        } else if blocks.len() > MAX_BLOCKS {
            return Err(invalid(format!("a prompt has at most {MAX_BLOCKS} blocks")));
        }
        let (mut kept, mut notes) = (Vec::new(), Vec::new());
        for block in blocks {
            if let Some(path) = content::source(&block, &self.scribe.folder)
                && let Some(cause) = ask::<Option<String>>(&self.process, Ask::Withheld(path.clone())).await?
            {
                let note = format!("{} is not attached: {cause}", path.display());
                self.scribe.notice(&note);
                notes.push(format!("[{note}]"));
            } else {
                kept.push(block);
            }
        }
        let mut message = content::message(kept, &self.scribe.folder)?;
        message.context.extend(notes);
        Ok(message)
    }

    fn cancel(&mut self) {
        let Some(turn) = &mut self.turn else { return };
        turn.is_cancelled = true;
        self.process.send(Order::Cancel);
        // While a plan is before the user, the process has nothing to end.
        if self.asked.iter().any(|(_, asked, _)| asked.about.is_none()) {
            self.finish(Ok(StopReason::Cancelled));
        }
    }

    /// The mode is both a mode and an option, and an editor can show either.
    async fn choose(&mut self, option: &str, value: String) -> Result<(), Error> {
        let terms = self.process.choose(options::choice(option, value)?).await.map_err(relayed)?;
        if std::mem::replace(&mut self.terms, terms).mode != self.terms.mode {
            let options = options::all(&self.terms, &self.models);
            self.scribe
                .send(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(self.terms.mode.to_string())));
            self.scribe.send(SessionUpdate::ConfigOptionUpdate(ConfigOptionUpdate::new(options)));
        }
        Ok(())
    }

    /// Begins the next prompt, if none runs.
    fn advance(&mut self) {
        while let Some((message, responder, is_cancelled)) =
            self.waiting.pop_front_if(|_| self.turn.is_none())
        {
            if is_cancelled {
                respond(responder, Ok(PromptResponse::new(StopReason::Cancelled)));
            } else {
                self.scribe.begin();
                self.begin(message, responder);
            }
        }
    }

    fn begin(&mut self, message: Message, responder: Responder) {
        let is_planning = self.terms.mode == Mode::Plan;
        self.turn = Some(Turn { responder, is_cancelled: false, is_planning, stop: None });
        self.process.send(Order::Prompt(message));
    }

    fn finish(&mut self, outcome: Result<StopReason, Error>) {
        self.withdraw(|_| true);
        self.errands.abort_all();
        self.scribe.end();
        if let Some(Turn { responder, is_cancelled, .. }) = self.turn.take() {
            respond(
                responder,
                if is_cancelled { Ok(StopReason::Cancelled) } else { outcome }.map(PromptResponse::new),
            );
        }
    }

    async fn follow(&mut self, bulletin: Bulletin) {
        match bulletin {
            Bulletin::Report(report) => match *report {
                Report::Event(event) => self.draw(event.kind).await,
                Report::Question(question) => {
                    let asked = permission::question(&mut self.scribe, question);
                    self.put(asked);
                }
                Report::Notice(text) => self.scribe.notice(&text),
                Report::Ended { ending, cause } => self.end(ending, cause.unwrap_or_default()),
                Report::Started(_) | Report::Told(..) => {}
            },
            Bulletin::Changed(call, change) => self.scribe.change(&call, change),
            Bulletin::Errand(number, errand) => {
                let (process, link, id) = (self.process.clone(), self.scribe.link.clone(), self.id().clone());
                self.errands
                    .spawn(async move { process.send(Order::Ran(number, run(errand, link, id).await)) });
            }
        }
    }

    async fn draw(&mut self, kind: Kind) {
        let before = self.used;
        match &kind {
            Kind::Reply { stop, usage, .. } => {
                self.turn.iter_mut().for_each(|turn| turn.stop = Some(*stop));
                self.used.0 = usage.input.saturating_add(usage.output);
            }
            Kind::Compacted { after, .. } => self.used.0 = *after,
            Kind::TurnFinished { session_usage, .. } => self.used.1 = session_usage.cost_usd,
            Kind::ToolFinished { id, .. } => {
                self.withdraw(|asked| asked.about.as_ref().is_some_and(|(_, call)| call == id));
            }
            _ => {}
        }
        self.scribe.draw(kind);
        // The protocol has no usage without a window. A process that has gone shows by its reports.
        if self.used != before
            && let Ok(Some(size)) = ask::<Option<u64>>(&self.process, Ask::Window).await
        {
            let cost = self.used.1.map(|dollars| Cost::new(dollars, "USD"));
            self.scribe.send(SessionUpdate::UsageUpdate(UsageUpdate::new(self.used.0, size).cost(cost)));
        }
    }

    fn end(&mut self, ending: Ending, cause: String) {
        let Some(Turn { is_cancelled, is_planning, stop, .. }) = self.turn else { return };
        let has_plan = is_planning && self.terms.mode == Mode::Plan && stop.is_some() && !is_cancelled;
        match ending {
            Ending::Done | Ending::Refused if has_plan => {
                self.withdraw(|_| true);
                let asked = permission::plan(&mut self.scribe);
                self.put(asked);
            }
            // The calls that the fence refused have said so, and the protocol's `refusal` would drop the prompt.
            Ending::Done | Ending::Refused => self.finish(Ok(StopReason::EndTurn)),
            Ending::Interrupted => self.finish(Ok(StopReason::Cancelled)),
            Ending::Failed => self.finish(Err(failed(cause))),
            Ending::Limit => {
                self.scribe.remark(&format!("Stopped: {cause}."));
                let is_cut = stop == Some(Stop::Length);
                self.finish(Ok(if is_cut { StopReason::MaxTokens } else { StopReason::MaxTurnRequests }));
            }
        }
    }

    fn put(&mut self, (asked, awaited): (Asked, Awaited)) {
        self.count += 1;
        let (count, (handle, registration)) = (self.count, AbortHandle::new_pair());
        self.asked.push((count, asked, handle));
        self.answers
            .push(Abortable::new(awaited, registration).map(move |reply| Some((count, reply.ok()?))).boxed());
    }

    /// The editor is told that their requests are cancelled.
    fn withdraw(&mut self, has_lapsed: impl Fn(&Asked) -> bool) {
        for (_, asked, handle) in self.asked.extract_if(.., |(_, asked, _)| has_lapsed(asked)) {
            handle.abort();
            asked.settle(&self.scribe, None);
        }
    }

    async fn hear(&mut self, count: u64, reply: Option<Reply>) {
        let Some(at) = self.asked.iter().position(|(own, ..)| *own == count) else { return };
        let (_, asked, _) = self.asked.remove(at);
        asked.settle(&self.scribe, reply.as_ref());
        match (asked.about, reply) {
            (Some((number, _)), Some(reply)) => self.process.send(Order::Answer(number, reply)),
            (Some(_), None) => self.cancel(),
            (None, Some(Reply::Once)) => match self.choose("mode", Mode::Agent.to_string()).await {
                Ok(()) => {
                    if let Some(turn) = self.turn.take() {
                        self.begin(
                            Message { text: APPROVED.to_owned(), ..Message::default() },
                            turn.responder,
                        );
                    }
                }
                Err(error) => self.finish(Err(error)),
            },
            (None, Some(_)) => self.finish(Ok(StopReason::EndTurn)),
            (None, None) => self.finish(Ok(StopReason::Cancelled)),
        }
    }
}

/// The session's process bounds the wait.
async fn run(errand: Errand, link: Link, id: SessionId) -> Result<String, String> {
    let outcome = match errand {
        Errand::Read(path) => {
            link.send_request(ReadTextFileRequest::new(id, path)).block_task().await.map(|read| read.content)
        }
        Errand::Save(path, text) => link
            .send_request(WriteTextFileRequest::new(id, path, text))
            .block_task()
            .await
            .map(|_| String::new()),
    };
    outcome.map_err(|error| format!("the editor has failed ({:.200})", error.message))
}
