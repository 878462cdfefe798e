//! The keyboard while the agent works: Enter steers the turn, Tab queues for after it, and Esc stops it.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use palisade_agent::{Command, Handle};
use palisade_platform::signals::{Kind, Listener};
use palisade_runtime::Answer;
use palisade_words::t;
use palisade_workflow::steering::Steering;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::ahead::{Ahead, PROMPT, flattened};
use super::editor::Editor;
use super::keys::{self, Decoder, Key};
use super::terminal::{self, Unechoed};
use super::{Repl, approval};
use crate::draw::{self, Screen, Typing, fitted};
use crate::input;
use crate::status::Status;

/// For the rest of a sequence, or of a long paste.
const REST_WAIT: Duration = Duration::from_millis(50);
const PASTE_WAIT: Duration = Duration::from_millis(500);
/// More than this at once was not typed.
const TYPED_BYTES: usize = 64;
/// A question waits for a pause this long, so that the end of a sentence cannot answer it.
const PAUSE: Duration = Duration::from_secs(1);
const WAITING_ROWS: usize = 3;
const MENU_ROWS: usize = 4;

impl Repl {
    /// Has the agent do something, and draws that to its end.
    pub(super) async fn ask(&mut self, command: Command) -> Result<()> {
        let quiet = Unechoed::begin()?;
        let (stop, mut interrupt) = (CancellationToken::new(), Listener::new(&[Kind::Interrupt])?);
        let (is_turn, (shown, typing)) =
            (matches!(command, Command::Prompt { .. }), watch::channel(Typing::default()));
        self.agent.send(command);
        let (stopped, commands) = (stop.clone(), self.agent.commands.clone());
        // Not on this task, which a terminal that has stopped reading can block.
        let listener = tokio::spawn(async move {
            stopped.run_until_cancelled(interrupt.recv()).await;
            stopped.cancel();
            while commands.send(Command::Cancel).is_ok() && interrupt.recv().await.is_some() {}
        });
        let (steering, root) = (&*self.setting.steering, self.parts.surroundings.workspace.root());
        let (ahead, editor, keyboard) = (&mut self.ahead, &self.editor, Keyboard::default());
        let meanwhile =
            Meanwhile { ahead, editor, steering, root, is_turn, stop: stop.clone(), shown, keyboard };
        let meanwhile = RefCell::new(meanwhile);
        let Handle { commands, events, .. } = &mut self.agent;
        let approve = |question, need: &_| {
            meanwhile.borrow_mut().before_question()?;
            let answer = if stop.is_cancelled() { None } else { approval::ask(need)? };
            quiet.renew()?;
            let is_allowed = match &answer {
                None | Some(Answer::Reject(_)) => false,
                Some(Answer::Rulings(rulings)) => rulings.iter().any(|ruling| ruling.content.is_some()),
                Some(Answer::Once | Answer::Always | Answer::Edit(_)) => true,
            };
            commands.send(answer.map_or(Command::Cancel, |answer| Command::Answer(question, answer)))?;
            anyhow::Ok(is_allowed)
        };
        let status = tokio::select! {
            status = Screen::interactive(self.setting.config.display).typing(typing).follow(events, approve) => status,
            Err(error) = Meanwhile::listen(&meanwhile, &quiet) => Err(error),
        };
        listener.abort();

        let mut meanwhile = meanwhile.into_inner();
        meanwhile.finish()?;
        let unheard =
            Vec::from_iter(steering.take_all().iter().map(|text| editor.notepad().pastes.fold(text)));
        if matches!(status, Ok(Status::Done | Status::Refused)) && !stop.is_cancelled() {
            unheard.into_iter().rev().for_each(|line| meanwhile.ahead.queued.push_front(line));
        } else {
            meanwhile.ahead.give_back(unheard);
        }
        let sent = meanwhile.keyboard.sent;
        sent.iter().for_each(|line| self.remember(line));
        status.map(drop)
    }

    /// Before a question that follows a turn, as the user may be in the middle of a sentence.
    pub(super) fn await_pause(&mut self) -> Result<()> {
        let _quiet = Unechoed::begin()?;
        let mut meanwhile = Meanwhile {
            ahead: &mut self.ahead,
            editor: &self.editor,
            steering: &self.setting.steering,
            root: self.parts.surroundings.workspace.root(),
            is_turn: false,
            stop: CancellationToken::new(),
            shown: watch::Sender::default(),
            keyboard: Keyboard::default(),
        };
        meanwhile.before_question()
    }
}

struct Meanwhile<'a> {
    ahead: &'a mut Ahead,
    editor: &'a Editor,
    steering: &'a Steering,
    root: &'a Path,
    /// Whether the model is at work, so that it can be steered.
    is_turn: bool,
    stop: CancellationToken,
    shown: watch::Sender<Typing>,
    keyboard: Keyboard,
}

#[derive(Default)]
struct Keyboard {
    decoder: Decoder,
    has_gone: bool,
    /// Why the line was not taken.
    problem: Option<String>,
    /// The lines that have steered, for the history.
    sent: Vec<String>,
}

impl Meanwhile<'_> {
    /// Ends only on an error. It does not run while a question blocks the task, so it takes no answer's keys.
    async fn listen(this: &RefCell<Self>, quiet: &Unechoed) -> Result<std::convert::Infallible> {
        let (mut keys, steering) = (arrivals()?, this.borrow().steering);
        let mut resumed = Listener::new(&[Kind::Resume])?;
        loop {
            this.borrow_mut().collect()?;
            let changed = steering.changed();
            this.borrow().show();
            let has_gone = this.borrow().keyboard.has_gone;
            tokio::select! {
                Some(()) = keys.recv(), if !has_gone => {}
                Some(()) = resumed.recv() => quiet.renew()?,
                () = changed => {}
            }
        }
    }

    /// Takes all keys up to a pause in the typing: they are for a message, and never an answer.
    fn before_question(&mut self) -> Result<()> {
        self.finish()?;
        let mut has_waited = false;
        while let Some(left) = self.ahead.last_key.and_then(|last| PAUSE.checked_sub(last.elapsed()))
            && !self.stop.is_cancelled()
            && !self.keyboard.has_gone
        {
            if draw::is_capable_terminal() {
                has_waited = true;
                write!(io::stdout(), "\r\x1b[K{}", self.ahead.row(draw::columns()))?;
                io::stdout().flush()?;
            }
            input::arrives_within(left)?;
            self.finish()?;
        }
        if has_waited {
            write!(io::stdout(), "\r\x1b[K").and_then(|()| io::stdout().flush())?;
        }
        // The answer can depend on them, and their rows have gone.
        for text in self.steering.waiting().iter().chain(&self.ahead.queued) {
            let row = format!("  {}", t!("repl-not-sent-yet", text = flattened(&format!("{text:.500}"))));
            terminal::say(draw::DIM, &fitted(&row, draw::columns()))?;
        }
        self.show();
        Ok(())
    }

    /// Takes what has been typed off the terminal, with the rest of a paste that has begun.
    fn finish(&mut self) -> Result<()> {
        self.collect()?;
        while self.keyboard.decoder.is_in_paste()
            && !self.keyboard.has_gone
            && input::arrives_within(PASTE_WAIT)?
        {
            self.collect()?;
        }
        self.keyboard.decoder.end_paste().into_iter().for_each(|key| self.press(key));
        Ok(())
    }

    fn collect(&mut self) -> Result<()> {
        let Keyboard { decoder, has_gone, .. } = &mut self.keyboard;
        let (mut keys, mut buffer, mut wait) = (Vec::new(), [0; 4096], Duration::ZERO);
        while !*has_gone && input::arrives_within(wait)? {
            let read = palisade_platform::terminal::read(&mut buffer).unwrap_or(0);
            *has_gone = read == 0;
            keys.extend(decoder.feed(&buffer[..read]));
            wait = if decoder.is_midway() || read > TYPED_BYTES { REST_WAIT } else { Duration::ZERO };
        }
        keys.extend(decoder.lapse());
        if !keys.is_empty() {
            (self.ahead.last_key, self.keyboard.problem) = (Some(Instant::now()), None);
            keys::join_unmarked_paste(keys).into_iter().for_each(|key| self.press(key));
        }
        Ok(())
    }

    fn press(&mut self, key: Key) {
        let (ahead, notepad) = (&mut *self.ahead, &mut *self.editor.notepad());
        match key {
            Key::Escape => self.stop.cancel(),
            Key::Up if ahead.line().is_empty() => {
                let steered = || Some(notepad.pastes.fold(&self.steering.take_last()?));
                ahead.text = ahead.queued.pop_back().or_else(steered).unwrap_or_default();
            }
            Key::Tab | Key::BackTab
                if notepad.completion.would_change(&ahead.text)
                    && let Some((start, text)) = notepad.completion.tab(&ahead.text, key == Key::BackTab) =>
            {
                ahead.text.replace_range(start.., &text);
            }
            Key::Enter if ahead.after.is_empty() && ahead.text.ends_with('\\') => {
                ahead.text.replace_range(ahead.text.len() - 1.., "\n");
            }
            Key::Enter | Key::Tab if ahead.line().trim().is_empty() => {}
            Key::Enter if self.is_turn && !is_command(&ahead.line()) => {
                let message = notepad.pastes.unfold(ahead.line().trim());
                match notepad.pastes.check(&ahead.line()).and_then(|()| input::mentions(&message, self.root))
                {
                    Ok(mentions) => {
                        self.steering.send(message, mentions);
                        self.keyboard.sent.push(ahead.take_line());
                    }
                    Err(error) => self.keyboard.problem = Some(super::cause(&error)),
                }
            }
            Key::Enter | Key::Tab => {
                let line = ahead.take_line();
                ahead.queued.push_back(line);
            }
            key => ahead.edit(key, &mut notepad.pastes),
        }
    }

    /// Also keeps all that has not been sent as the draft.
    fn show(&self) {
        let (columns, line, steered) = (draw::columns(), self.ahead.line(), self.steering.waiting());
        let mut notepad = self.editor.notepad();
        let unsent = self.ahead.unsent(&steered);
        notepad.save(&unsent);
        if unsent.is_empty() {
            self.shown.send_if_modified(|shown| std::mem::take(shown) != Typing::default());
            return;
        }
        let mut rows = notepad.completion.menu(&self.ahead.text, MENU_ROWS, columns);
        let help = match () {
            () if line.is_empty() => t!("repl-keys-take-back"),
            () if notepad.completion.would_change(&self.ahead.text) => t!("repl-keys-complete"),
            () if self.is_turn && !is_command(&line) => t!("repl-keys-steer"),
            () => t!("repl-keys-queue"),
        };
        if rows.is_empty() {
            // An accent that is a character of its own takes no column.
            let start = |text: &String| flattened(&format!("{text:.*}", 3 * columns));
            let next = steered.iter().map(|text| t!("repl-waiting-step", text = start(text)));
            let queued = self.ahead.queued.iter().map(|text| t!("repl-waiting-queued", text = start(text)));
            rows.extend(next.chain(queued).map(|row| format!("  {row}")));
            if rows.len() > WAITING_ROWS {
                let more = rows.len() - WAITING_ROWS + 1;
                rows.splice(..more, [format!("  {}", t!("repl-waiting-more", count = more))]);
            }
        }
        rows.push(format!("  {}", self.keyboard.problem.as_deref().unwrap_or(&help)));
        let above = rows.iter().map(|row| fitted(row, columns)).collect();
        let (prompt, cursor) = (PROMPT.to_owned(), self.ahead.text.len());
        self.shown.send_replace(Typing { above, prompt, text: line, cursor });
    }
}

/// Tells when there are keys. Its thread reads none, so it does no harm for the moment that it outlives this.
fn arrivals() -> io::Result<mpsc::Receiver<()>> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::Builder::new().spawn(move || {
        while let Ok(has_come) = input::arrives_within(PASTE_WAIT) {
            if sender.is_closed() || has_come && sender.blocking_send(()).is_err() {
                break;
            }
        }
    })?;
    Ok(receiver)
}

/// Whether it is for the REPL rather than the model, and so waits for the turn to end.
pub(super) fn is_command(line: &str) -> bool {
    let name = line.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    super::bang::parse(line).is_some() || name.is_some_and(|name| !name.contains(['/', '.']))
}
