//! The prompt: rustyline, with a menu, pastes that stay whole, and the user's own editor.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use palisade_words::t;
use rustyline::config::Configurer;
use rustyline::history::MemHistory;
use rustyline::{
    Cmd, CompletionType, ConditionalEventHandler, EditMode, Event, EventContext, EventHandler, InputMode,
    KeyCode, KeyEvent, Modifiers, Movement, RepeatCount,
};

use super::complete::Completion;
use super::draft::Draft;
use super::history::ENTRIES;
use super::paste::{KEPT_BYTES, Pastes};
use super::terminal::{self, Patience, Typed};
use crate::config::Keymap;
use crate::draw::{self, DIM};

const MENU_ROWS: usize = 8;
/// After Esc, for the rest of an arrow key.
const VI_ESCAPE_MS: u16 = 50;
/// For the key that it is Meta to. One that was meant to stop a turn must not swallow a letter.
const EMACS_ESCAPE_MS: u16 = 500;

/// What typing needs, at the prompt and during a turn alike.
pub(super) struct Notepad {
    pub(super) pastes: Pastes,
    pub(super) completion: Completion,
    draft: Option<Draft>,
    phase: Phase,
}

impl Notepad {
    /// Keeps what has not been sent.
    pub(super) fn save(&self, line: &str) {
        if let Some(draft) = &self.draft {
            draft.save(&self.pastes.unfold(line));
        }
    }
}

/// What the last keys have begun.
#[derive(Default)]
enum Phase {
    #[default]
    Typing,
    /// Between a paste's marks.
    Pasting(String),
    /// Enter has come. If more is there at once, it was part of a paste that has no marks.
    Entered {
        line: String,
        at: usize,
        ending: char,
    },
    /// The rest of such a paste, which ends when the keys pause.
    Pouring {
        line: String,
        at: usize,
        text: String,
    },
    /// A backslash and Enter.
    Breaking,
    /// Backspace, after a label of so many bytes.
    Erasing(usize),
    CompletingBackwards,
    /// The line is left for the user's editor.
    Composing,
    Interrupted,
}

/// How the prompt was left.
pub(super) enum Entry {
    Line(String),
    /// The user wants this in their editor.
    Compose(String),
    Interrupt,
    End,
}

#[derive(Clone)]
struct Shared(Arc<Mutex<Notepad>>);

impl Shared {
    fn get(&self) -> MutexGuard<'_, Notepad> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Editor {
    lines: rustyline::Editor<Shared, MemHistory>,
    notepad: Shared,
}

impl Editor {
    pub(super) fn new(completion: Completion, draft: Option<Draft>, keymap: Keymap) -> Result<Self> {
        let notepad = Notepad { pastes: Pastes::default(), completion, draft, phase: Phase::Typing };
        let notepad = Shared(Arc::new(Mutex::new(notepad)));
        let config =
            rustyline::Config::builder().max_history_size(ENTRIES)?.completion_type(CompletionType::List);
        // Or else, under NO_COLOR, it would not ask when to redraw. The menu heeds that by itself.
        let config = config.color_mode(rustyline::ColorMode::Forced).build();
        let history = MemHistory::with_config(&config);
        let mut lines = rustyline::Editor::with_history(config, history)?;
        lines.set_helper(Some(notepad.clone()));
        for keys in [Event::Any, Event::KeySeq(vec![KeyEvent::ctrl('X'), KeyEvent::ctrl('E')])] {
            lines.bind_sequence(keys, EventHandler::Conditional(Box::new(notepad.clone())));
        }
        let mut editor = Self { lines, notepad };
        editor.set_keymap(keymap);
        Ok(editor)
    }

    pub(super) fn notepad(&self) -> MutexGuard<'_, Notepad> {
        self.notepad.get()
    }

    pub(super) fn keymap(&mut self) -> Keymap {
        if self.lines.config_mut().edit_mode() == EditMode::Vi { Keymap::Vi } else { Keymap::Emacs }
    }

    pub(super) fn set_keymap(&mut self, keymap: Keymap) {
        self.lines.set_edit_mode(if keymap == Keymap::Vi { EditMode::Vi } else { EditMode::Emacs });
        self.lines.set_keyseq_timeout(Some(if keymap == Keymap::Vi {
            VI_ESCAPE_MS
        } else {
            EMACS_ESCAPE_MS
        }));
    }

    /// Lets Up and Ctrl-R find a line.
    pub(super) fn recall(&mut self, line: &str) -> Result<()> {
        Ok(self.lines.add_history_entry(line).map(drop)?)
    }

    /// Starts from the text on either side of the cursor.
    pub(super) fn read(&mut self, before: &str, after: &str) -> Result<Entry> {
        self.notepad().completion.refresh();
        let start = format!("{before}{after}");
        if !draw::is_capable_terminal() && !start.is_empty() {
            terminal::say(DIM, &t!("repl-not-sent", text = self.notepad().pastes.unfold(&start)))?;
        }
        let mut start = (before.to_owned(), after.to_owned());
        loop {
            let typed = terminal::read_around(&mut self.lines, "> ", (&start.0, &start.1))?;
            let phase = std::mem::take(&mut self.notepad().phase);
            return Ok(match (typed, phase) {
                (Typed::End, Phase::Pouring { line, at, text }) => {
                    // Back onto the empty prompt that the editor has just left.
                    io::stdout().write_all(b"\x1b[A").and_then(|()| io::stdout().flush())?;
                    start = (
                        format!("{}\n{}", &line[..at], self.notepad().pastes.paste(&text)),
                        line[at..].to_owned(),
                    );
                    continue;
                }
                (Typed::Line(line), Phase::Composing) => Entry::Compose(line),
                (Typed::Line(line), Phase::Interrupted) => self.recall(&line).map(|()| Entry::Interrupt)?,
                (Typed::End, Phase::Entered { line, .. }) | (Typed::Line(line), _) => Entry::Line(line),
                (Typed::Interrupt, _) => Entry::Interrupt,
                (Typed::End, _) => Entry::End,
            });
        }
    }
}

/// What a key was, as text.
fn character(key: KeyEvent) -> Option<char> {
    match key {
        KeyEvent(KeyCode::Char(character), Modifiers::NONE) => Some(character),
        KeyEvent(KeyCode::Char('J'), Modifiers::CTRL) => Some('\n'),
        KeyEvent(KeyCode::Enter, Modifiers::NONE) => Some('\r'),
        KeyEvent(KeyCode::Tab, Modifiers::NONE) => Some('\t'),
        _ => None,
    }
}

/// Sees each key before the editor does.
impl ConditionalEventHandler for Shared {
    fn handle(&self, keys: &Event, _: RepeatCount, _: bool, context: &EventContext<'_>) -> Option<Cmd> {
        let (key, Notepad { phase, pastes, .. }) = (*keys.get(0)?, &mut *self.get());
        let (next, command) = match (std::mem::take(phase), character(key)) {
            (Phase::Pasting(text), _)
                if key.0 == KeyCode::BracketedPasteEnd || key == KeyEvent::ctrl('C') =>
            {
                (Phase::Typing, Cmd::Insert(1, pastes.paste(&text)))
            }
            (mut going @ (Phase::Pasting(_) | Phase::Pouring { .. }), character) => {
                if let Phase::Pasting(text) | Phase::Pouring { text, .. } = &mut going {
                    text.extend(character.filter(|_| text.len() < KEPT_BYTES));
                }
                (going, Cmd::Noop)
            }
            (Phase::Entered { line, at, ending: '\r' }, Some('\n')) => {
                (Phase::Entered { line, at, ending: '\n' }, Cmd::Noop)
            }
            (Phase::Entered { line, at, .. }, Some(character)) => {
                Patience::Pause.set();
                (Phase::Pouring { line, at, text: character.into() }, Cmd::Kill(Movement::WholeBuffer))
            }
            (Phase::Entered { .. }, None) => (Phase::Typing, Cmd::AcceptLine),
            _ if keys.get(1).is_some() => (Phase::Composing, Cmd::AcceptLine),
            _ => begin(key, context, pastes)?,
        };
        *phase = next;
        Some(command)
    }
}

/// `None` leaves the key to the editor.
fn begin(key: KeyEvent, context: &EventContext<'_>, pastes: &Pastes) -> Option<(Phase, Cmd)> {
    let (line, is_inserting) = (context.line(), context.input_mode() != InputMode::Command);
    let (at, ending) = (context.pos(), character(key).filter(|&c| c == '\r' || c == '\n'));
    Some(match key {
        _ if key == KeyEvent::ctrl('C') => (Phase::Interrupted, Cmd::AcceptLine),
        _ if ending.is_some() && at == line.len() && line.ends_with('\\') => (Phase::Breaking, Cmd::Complete),
        _ if let Some(ending) = ending
            && Patience::None.set() =>
        {
            // Either way, the line is drawn once more, without its menu.
            let redraw = if at == line.len() { Cmd::Repaint } else { Cmd::Move(Movement::EndOfBuffer) };
            (Phase::Entered { line: line.to_owned(), at, ending }, redraw)
        }
        // Where the editor cannot be told to stop waiting, as on Windows, more keys at once mean a paste.
        _ if ending.is_some() && crate::input::arrives_within(std::time::Duration::ZERO).unwrap_or(false) => {
            (Phase::Typing, Cmd::Newline)
        }
        KeyEvent(KeyCode::Char('v'), Modifiers::NONE) if !is_inserting => (Phase::Composing, Cmd::AcceptLine),
        // There, the digits of a paste would count as those of a command.
        _ if !is_inserting => return None,
        KeyEvent(KeyCode::BracketedPasteStart, _) => (Phase::Pasting(String::new()), Cmd::Noop),
        KeyEvent(KeyCode::Enter, Modifiers::ALT) => (Phase::Typing, Cmd::Newline),
        KeyEvent(KeyCode::BackTab, _) => (Phase::CompletingBackwards, Cmd::Complete),
        KeyEvent(KeyCode::Backspace, Modifiers::NONE) => {
            let length = pastes.label_ending(&line[..at])?;
            (Phase::Erasing(length), Cmd::Complete)
        }
        _ => return None,
    })
}

/// It is also the editor's only way to replace text and leave the cursor after it.
impl rustyline::completion::Completer for Shared {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let notepad = &mut *self.get();
        let replacement = match std::mem::take(&mut notepad.phase) {
            Phase::Breaking => Some((at - 1, "\n".to_owned())),
            Phase::Erasing(length) => Some((at - length, String::new())),
            phase => notepad.completion.tab(&line[..at], matches!(phase, Phase::CompletingBackwards)),
        };
        Ok(replacement.map_or((at, Vec::new()), |(start, text)| (start, vec![text])))
    }
}

/// Rows under the line, which the right arrow does not take for text.
struct Menu(String);

impl rustyline::hint::Hint for Menu {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

/// The editor asks for a hint after every change.
impl rustyline::hint::Hinter for Shared {
    type Hint = Menu;

    fn hint(&self, line: &str, at: usize, context: &rustyline::Context<'_>) -> Option<Menu> {
        let mut notepad = self.get();
        if !matches!(notepad.phase, Phase::Typing) {
            return None;
        }
        notepad.save(line);
        // A menu would come and go with each step through the history.
        let is_recalled =
            context.history().get(context.history_index(), rustyline::history::SearchDirection::Forward);
        let is_recalled = is_recalled.ok().flatten().is_some_and(|found| found.entry == line);
        let (columns, rows) = (draw::columns(), draw::size().1);
        let mut menu = match at == line.len() && !is_recalled {
            true => notepad.completion.menu(line, MENU_ROWS.min(rows / 3), columns),
            false => Vec::new(),
        };
        if let Some(note) = super::bang::note(line).filter(|_| menu.is_empty()) {
            menu.push(draw::fitted(&format!("  {note}"), columns));
        }
        Some(Menu(menu.iter().flat_map(|row| ["\n", row]).collect()))
    }
}

impl rustyline::highlight::Highlighter for Shared {
    fn highlight_char(&self, _: &str, _: usize, _: rustyline::highlight::CmdKind) -> bool {
        matches!(self.get().phase, Phase::Entered { .. })
    }

    fn highlight_hint<'h>(&self, menu: &'h str) -> Cow<'h, str> {
        if draw::has_styles() { draw::styled(DIM, menu).into() } else { menu.into() }
    }
}

impl rustyline::validate::Validator for Shared {}
impl rustyline::Helper for Shared {}
