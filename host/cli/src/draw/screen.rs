//! Follows a turn's events, and says what is being waited for in between.

use std::io;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use palisade_agent::{Ending, Event, Kind, NEXT_NEED};
use palisade_model::Usage;
use palisade_policy::Need;
use palisade_runtime::Outcome;
use palisade_words::{decimal, retold, t};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;

use super::calls::Call;
use super::console::{Console, Live, Stream, columns};
use super::preview::Preview;
use super::prose::{Prose, Thought};
use super::settings::Notify;
use super::{BAD, BOLD, DIM, Settings, Typing, WARNING, clean, fitted, styled, width};
use crate::status::Status;

const TICK: Duration = Duration::from_millis(125);
/// What is over sooner than this gets no status.
const NOTICEABLE: Duration = Duration::from_millis(250);
const SPINNER: [char; 8] = ['⠋', '⠙', '⠸', '⢰', '⣠', '⣄', '⡆', '⠇'];
const STEERED_LINES: usize = 12;
const STEERED_CHARACTERS: usize = 1000;

pub(crate) struct Screen {
    console: Console,
    settings: Settings,
    /// Nobody has typed the messages, so they are drawn.
    replaying: bool,
    /// `None` if stdout is a script's, which gets the last reply alone and as it was written.
    prose: Option<Prose>,
    thought: Option<Thought>,
    /// The calls that are being written, and since when.
    preview: Option<(Preview, Instant)>,
    calls: Vec<Call>,
    /// The call that the last lines belong to.
    current: Option<String>,
    after_text: bool,
    after_thought: bool,
    /// What the model is at.
    busy: Option<String>,
    /// A reply for a script, until it is known whether it is the last.
    answer: String,
    typing: Option<watch::Receiver<Typing>>,
    began: Instant,
    /// The start of the current wait.
    since: Instant,
    /// When the user last did something.
    attended: Instant,
}

impl Screen {
    fn new(work: Stream, settings: Settings) -> Self {
        Self {
            console: Console::new(work),
            settings,
            replaying: false,
            prose: Some(Prose::default()),
            thought: None,
            preview: None,
            calls: Vec::new(),
            current: None,
            after_text: false,
            after_thought: false,
            busy: None,
            answer: String::new(),
            typing: None,
            began: Instant::now(),
            since: Instant::now(),
            attended: Instant::now(),
        }
    }

    pub(crate) fn interactive(settings: Settings) -> Self {
        Self::new(Stream::Out, settings)
    }

    /// All but the model's text goes to stderr, and its reasoning only if that is a terminal.
    pub(crate) fn headless(mut settings: Settings) -> Self {
        settings.notify = Notify::Off;
        settings.reasoning &= Stream::Error.is_terminal();
        Self { prose: Stream::Out.is_terminal().then(Prose::default), ..Self::new(Stream::Error, settings) }
    }

    pub(crate) fn replaying(mut settings: Settings) -> Self {
        settings.notify = Notify::Off;
        Self { replaying: true, ..Self::interactive(settings) }
    }

    /// Shows what the user types meanwhile, below all else.
    pub(crate) fn typing(self, typing: watch::Receiver<Typing>) -> Self {
        Self { typing: Some(typing), ..self }
    }

    fn is_headless(&self) -> bool {
        self.console.work == Stream::Error
    }

    /// Draws until a turn has finished, or another command has. `ask` returns whether the user agrees.
    pub(crate) async fn follow(
        mut self,
        events: &mut UnboundedReceiver<Event>,
        mut ask: impl FnMut(u64, &Need) -> Result<bool>,
    ) -> Result<Status> {
        let (mut typing, mut drawn) = (self.typing.clone(), Instant::now());
        loop {
            let event = tokio::select! {
                event = events.recv() => Some(event),
                Some(()) = async { typing.as_mut()?.changed().await.ok() } => {
                    self.attended = Instant::now();
                    None
                }
                () = tokio::time::sleep(TICK) => None,
            };
            match event.map(|event| event.map(|event| event.kind)) {
                Some(None) => bail!("the agent ended unexpectedly"),
                Some(Some(Kind::ApprovalNeeded { id, question, need, .. })) => {
                    self.under(&id, |_| String::new())?;
                    self.notify(&t!("ask-allow", need = super::need::hinted(&need)));
                    self.console.show(Live::default())?;
                    let rejected = !ask(question, &need)? && !self.is_headless();
                    self.calls
                        .iter_mut()
                        .filter(|call| call.id == id)
                        .for_each(|call| call.rejected = rejected);
                    self.attended = Instant::now();
                }
                Some(Some(kind)) => {
                    if let Some(status) = self.draw(kind)? {
                        self.console.show(Live::default())?;
                        return Ok(status);
                    }
                }
                None => {}
            }
            if events.is_empty() || drawn.elapsed() >= TICK {
                self.console.show(self.live())?;
                drawn = Instant::now();
            }
        }
    }

    fn draw(&mut self, kind: Kind) -> io::Result<Option<Status>> {
        match kind {
            Kind::TurnStarted { prompt } if self.replaying => self.line(BOLD, &format!("\n> {prompt}"))?,
            Kind::Steered { text } => self.steered(&text)?,
            Kind::Text { text } => self.text(&text)?,
            Kind::Reasoning { text } => self.reasoning(&text)?,
            Kind::Calling { bytes } => {
                self.end_prose()?;
                self.busy = Some(t!("draw-writing-call", bytes));
            }
            Kind::Argument(argument) => {
                self.end_prose()?;
                self.preview.get_or_insert_with(|| (Preview::default(), Instant::now())).0.feed(argument);
            }
            Kind::Waiting { .. } if self.console.is_live => {}
            Kind::Reply { text, .. } => self.end_reply(&text)?,
            Kind::Waiting { seconds } => self.line(DIM, &t!("draw-silent", seconds))?,
            Kind::Retry { attempt, delay_ms, cause } => {
                let seconds = decimal(delay_ms as f64 / 1000.0, 1);
                self.line(WARNING, &t!("draw-retry", attempt, seconds, cause = retold(&cause)))?;
            }
            Kind::ToolStarted { id, tool, arguments } => {
                self.calls.push(Call::new(id.clone(), &tool, &arguments, columns()));
                self.since = Instant::now();
                // Calls that run together are drawn one after another.
                if self.calls.len() == 1 {
                    self.under(&id, |_| String::new())?;
                }
            }
            Kind::ToolOutput { id, text } => self.under(&id, |call| call.output(&text))?,
            Kind::FileChanged { id, path, diff } => {
                self.under(&id, |call| call.change(&path, diff.as_deref()))?
            }
            Kind::ToolFinished { id, outcome, text, .. } => {
                self.under(&id, |_| String::new())?;
                if let Some(call) = self.calls.extract_if(.., |call| call.id == id).last() {
                    let lines = call.finish(outcome, &text);
                    self.activity(&if outcome == Outcome::Ok { lines } else { super::readable(&lines) })?;
                }
                self.since = Instant::now();
            }
            Kind::PrefixReset { reason } => self.line(DIM, &t!("draw-prefix-reset", reason))?,
            Kind::Checked { by, command, failure, detail, tests_changed, tests_removed } => {
                let (style, text) = match failure {
                    Some(class) => super::checks::failed(&by, &class, &detail.unwrap_or_default()),
                    None => super::checks::passed(&by, &command, &tests_changed, &tests_removed),
                };
                self.line(style, &text)?;
            }
            Kind::ModeChanged { .. } | Kind::Summarising | Kind::Summarised { .. } => {}
            Kind::Notice { text } => self.line(WARNING, &retold(&text))?,
            Kind::Compacted { before, after, asked } => {
                let text = match before == after {
                    true => t!("draw-not-compacted", after),
                    false => t!("draw-compacted", before, after),
                };
                self.line(DIM, &text)?;
                return Ok(asked.then_some(Status::Done));
            }
            Kind::ProfileChanged { profile } => {
                self.line(DIM, &t!("draw-profile", profile))?;
                return Ok(Some(Status::Done));
            }
            Kind::Reviewed { written, waiting, asked } => {
                if !written.is_empty() {
                    self.line(DIM, &format!("  {}", t!("draw-wrote", paths = written.join(", "))))?;
                }
                if asked && waiting > 0 {
                    self.line(WARNING, &t!("draw-changes-wait"))?;
                }
                return Ok(asked.then_some(Status::Done));
            }
            Kind::Rewound { to: None } => return Ok(Some(Status::Failed)),
            Kind::Rewound { to: Some(turn) } => {
                self.line(DIM, &t!("draw-rewound", turn))?;
                return Ok(Some(Status::Done));
            }
            Kind::Failover { from, to, cause } => {
                self.line(WARNING, &t!("draw-failover", from, to, cause = retold(&cause)))?
            }
            Kind::TurnFinished { outcome, cause, usage, session_usage } => {
                self.end_turn(outcome, &cause.unwrap_or_default(), usage, session_usage)?;
                return Ok(Some(outcome.into()));
            }
            Kind::SessionStarted { .. } | Kind::TurnStarted { .. } | Kind::ApprovalNeeded { .. } => {}
        }
        Ok(None)
    }

    /// A long paste is not shown again.
    fn steered(&mut self, text: &str) -> io::Result<()> {
        let lines = Vec::from_iter(text.lines().take(STEERED_LINES)).join("\n");
        let shown = super::text::start(&lines, STEERED_CHARACTERS);
        self.line(BOLD, &format!("> {shown}{}", if shown.len() < text.len() { "…" } else { "" }))
    }

    fn text(&mut self, text: &str) -> io::Result<()> {
        let text = if self.after_text { text } else { text.trim_start_matches('\n') };
        if text.is_empty() {
            return Ok(());
        }
        self.end_thought()?;
        self.busy = Some(t!("draw-writing"));
        let Some(prose) = &mut self.prose else { return Ok(()) };
        let gap = self.current.take().is_some() | std::mem::take(&mut self.after_thought);
        let drawn = if gap { "\n" } else { "" }.to_owned() + &prose.feed(text, columns());
        self.after_text = true;
        self.console.append(&drawn, Stream::Out)
    }

    fn reasoning(&mut self, text: &str) -> io::Result<()> {
        self.busy = Some(t!("draw-thinking"));
        if !self.settings.reasoning || self.thought.is_none() && text.trim().is_empty() {
            return Ok(());
        }
        self.end_text()?;
        let gap = if self.current.take().is_some() { "\n" } else { "" };
        let drawn = gap.to_owned() + &self.thought.get_or_insert_with(Thought::new).feed(text, columns());
        self.after_thought = true;
        self.activity(&drawn)
    }

    fn end_thought(&mut self) -> io::Result<()> {
        let Some(thought) = self.thought.take() else { return Ok(()) };
        self.activity(&thought.finish(columns()))
    }

    fn end_text(&mut self) -> io::Result<()> {
        match self.prose.as_mut().filter(|_| std::mem::take(&mut self.after_text)) {
            Some(prose) => self.console.append(&prose.finish(columns()), Stream::Out),
            None => Ok(()),
        }
    }

    fn end_prose(&mut self) -> io::Result<()> {
        self.end_thought()?;
        self.end_text()
    }

    fn end_reply(&mut self, text: &str) -> io::Result<()> {
        self.end_prose()?;
        (self.preview, self.busy) = (None, None);
        if self.prose.is_none() && !text.trim().is_empty() {
            self.answer = format!("{}\n", clean(text.trim_start_matches('\n').trim_end()));
        }
        Ok(())
    }

    fn end_turn(&mut self, outcome: Ending, english: &str, usage: Usage, session: Usage) -> io::Result<()> {
        let cause = retold(english);
        self.end_prose()?;
        self.console.append(&std::mem::take(&mut self.answer), Stream::Out)?;
        if !self.is_headless() && usage.input > 0 {
            let text = match session == usage {
                true => spending(usage),
                false => t!("draw-turn-and-session", turn = spending(usage), session = spending(session)),
            };
            self.line(DIM, &text)?;
        }
        match outcome {
            Ending::Done | Ending::Refused => self.notify(&t!("draw-turn-done")),
            Ending::Failed | Ending::Limit => self.notify(&t!("draw-turn-stopped", cause)),
            Ending::Interrupted => {}
        }
        match outcome {
            Ending::Refused if self.is_headless() || self.replaying => english
                .split(NEXT_NEED)
                .try_for_each(|need| self.line(WARNING, &t!("draw-refused", cause = retold(need)))),
            Ending::Done | Ending::Refused => Ok(()),
            Ending::Failed => self.line(BAD, &t!("draw-failed", text = cause)),
            // Each limit names its own way out.
            Ending::Limit => self.line(WARNING, &t!("draw-stopped", cause)),
            Ending::Interrupted => self.line(WARNING, &t!("draw-interrupted")),
        }
    }

    fn notify(&mut self, message: &str) {
        if self.settings.is_due(self.attended.elapsed()) {
            self.console.signal(&self.settings.notify.sequence(message, |name| std::env::var(name).ok()));
        }
    }

    /// Draws something that belongs to a call, below its heading.
    fn under(&mut self, id: &str, draw: impl FnOnce(&mut Call) -> String) -> io::Result<()> {
        let Some(call) = self.calls.iter_mut().find(|call| call.id == id) else { return Ok(()) };
        let heading = if self.current.as_deref() == Some(id) { String::new() } else { call.heading.clone() };
        let drawn = heading + &std::mem::take(&mut call.details) + &draw(call);
        self.current = Some(id.to_owned());
        self.activity(&drawn)
    }

    fn line(&mut self, style: anstyle::Style, text: &str) -> io::Result<()> {
        self.end_prose()?;
        (self.preview, self.busy) = (None, None);
        let lines = String::from_iter(clean(text).split('\n').map(|line| styled(style, line) + "\n"));
        self.activity(&super::readable(&lines))
    }

    fn activity(&mut self, text: &str) -> io::Result<()> {
        let said = std::mem::take(&mut self.answer);
        self.console.append(&(said + text), self.console.work)
    }

    /// All that is still changing: the last row of text, the calls that are being written, the status
    /// and what is being typed.
    fn live(&self) -> Live {
        let mut live = Live::default();
        if !self.console.is_live {
            return live;
        }
        live.rows.extend(self.thought.iter().flat_map(|thought| thought.rows(columns())));
        live.rows.extend(self.prose.as_ref().and_then(|prose| prose.row(columns())));
        if let Some((preview, _)) = self.preview.as_ref().filter(|(_, since)| since.elapsed() >= TICK) {
            live.rows.extend(preview.rows(columns()));
        }
        let typing = self.typing.as_ref().map(|typing| typing.borrow().clone());
        if self.began.elapsed() >= NOTICEABLE {
            live.rows.push(self.status(typing == Some(Typing::default())));
        }
        typing.inspect(|typing| typing.draw(&mut live, columns()));
        live
    }

    fn status(&self, invites: bool) -> String {
        let doing = match self.calls.first() {
            Some(call) if call.line.trim().is_empty() => t!("draw-running", tool = call.tool),
            Some(call) => call.line.clone(),
            None => self.busy.clone().unwrap_or_else(|| t!("draw-waiting")),
        };
        let spinner = SPINNER[(self.began.elapsed().as_millis() / TICK.as_millis()) as usize % SPINNER.len()];
        let status =
            format!("{spinner} {}", t!("draw-spinner", seconds = self.since.elapsed().as_secs(), doing));
        let (stop, steer) = (format!(" {}", t!("draw-stop-hint")), format!(" · {}", t!("draw-typing-hint")));
        let status = fitted(&status, columns().saturating_sub(width(&stop)).max(columns() / 2)) + &stop;
        let has_room = width(&status) + width(&steer) <= columns();
        styled(DIM, &(status + if invites && has_room { steer.as_str() } else { "" }))
    }
}

pub(crate) fn dollars(cost: f64) -> String {
    t!("draw-dollars", amount = decimal(cost, if cost < 1.0 { 4 } else { 2 }))
}

pub(crate) fn spending(Usage { input, cached, output, cost_usd, .. }: Usage) -> String {
    let tokens = t!("draw-tokens", input, cached, output);
    match cost_usd {
        Some(cost) => t!("draw-tokens-and-cost", tokens, cost = dollars(cost)),
        None => tokens,
    }
}
