//! Reading from and writing to the user's terminal.

use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use palisade_platform::signals::{Kind, Listener};
use palisade_platform::terminal::{Modes, mark_pastes};
use rustyline::config::Configurer;
use rustyline::error::ReadlineError;
use rustyline::history::{DefaultHistory, History};
use rustyline::{Cmd, DefaultEditor, Editor, Helper, KeyCode, KeyEvent, Modifiers};

use crate::draw;
use crate::signals::Signals;
use crate::status::Status;

/// An Esc with no key within this long is not the start of a sequence.
const ESCAPE_MS: u16 = 100;

pub(super) enum Typed {
    Line(String),
    Interrupt,
    End,
}

/// For the answer to a question.
pub(super) fn editor() -> Result<DefaultEditor> {
    let mut editor = DefaultEditor::new()?;
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
    editor.bind_sequence(KeyEvent(KeyCode::Esc, Modifiers::NONE), Cmd::Interrupt);
    editor.set_keyseq_timeout(Some(ESCAPE_MS));
    Ok(editor)
}

pub(super) fn read(editor: &mut DefaultEditor, prompt: &str, start: &str) -> Result<Typed> {
    read_around(editor, prompt, (start, ""))
}

/// Starts from the text on either side of the cursor.
pub(super) fn read_around(
    editor: &mut Editor<impl Helper, impl History>,
    prompt: &str,
    start: (&str, &str),
) -> Result<Typed> {
    loop {
        match editor.readline_with_initial(prompt, start) {
            Ok(line) => return Ok(Typed::Line(line)),
            Err(ReadlineError::Interrupted) => return Ok(Typed::Interrupt),
            Err(ReadlineError::Eof) => return Ok(Typed::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                say(draw::WARNING, &palisade_words::t!("repl-not-utf8"))?;
            }
            Err(error) => return Err(error.into()),
        }
    }
}

pub(super) fn say(style: Style, text: &str) -> io::Result<()> {
    let lines = draw::styled(style, &draw::clean(text)) + "\n";
    // Lists, and the commands that are asked about, keep their own lines.
    write!(anstream::stdout(), "{}", if style == draw::DIM { draw::readable(&lines) } else { lines })
}

/// How long the line editor waits for a key before it takes the input to have ended.
/// That lasts until it returns, when it puts the terminal's modes back.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    None = 0,
    /// A tenth of a second.
    Pause = 1,
}

impl Patience {
    /// Returns whether that has worked.
    pub(super) fn set(self) -> bool {
        palisade_platform::terminal::set_patience(self as u8)
    }
}

/// Lets another program have the terminal and its Ctrl-C, and puts its modes back afterwards.
pub(super) fn lend<T>(run: impl FnOnce() -> T) -> io::Result<T> {
    let modes = Modes::current()?;
    let _caught = Listener::new(&[Kind::Interrupt, Kind::Quit])?;
    let outcome = run();
    restore(&modes);
    Ok(outcome)
}

/// While this lives, the terminal passes each key on at once, and does not show it.
pub(super) struct Unechoed {
    before: Modes,
    quiet: Modes,
}

impl Unechoed {
    /// For a turn. Nothing can draw the line on a dumb terminal, so that one goes on showing it.
    pub(super) fn begin() -> io::Result<Self> {
        Self::new(draw::is_capable_terminal())
    }

    fn new(hides: bool) -> io::Result<Self> {
        let before = Modes::current()?;
        let quiet = if hides { before.clone().unechoed() } else { before.clone() }.by_key();
        let unechoed = Self { before, quiet };
        unechoed.renew().map(|()| unechoed)
    }

    /// After the line editor has had the terminal, or the user's shell has.
    pub(super) fn renew(&self) -> io::Result<()> {
        mark_pastes(true);
        self.quiet.apply()
    }
}

impl Drop for Unechoed {
    fn drop(&mut self) {
        restore(&self.before);
    }
}

/// These fail only once the terminal has gone.
fn restore(modes: &Modes) {
    mark_pastes(false);
    let _ = modes.apply();
}

/// If the REPL is told to end, leaves the terminal as it was found, and calls `finish`.
pub(super) fn restore_on_termination(finish: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let (modes, mut signals) = (Modes::current()?, Signals::ending()?);
    tokio::spawn(async move {
        signals.next().await;
        restore(&modes);
        finish();
        std::process::exit(Status::Interrupted as i32);
    });
    Ok(())
}

/// `None` if the user interrupts.
pub(crate) fn read_line(prompt: &str) -> Result<Option<String>> {
    Ok(match read(&mut editor()?, &draw::clean(prompt), "")? {
        Typed::Line(line) => Some(line),
        Typed::Interrupt | Typed::End => None,
    })
}

/// Reads a line and shows a star for each of its characters.
pub(crate) fn read_secret(prompt: &str) -> Result<Option<String>> {
    use std::borrow::Cow;

    use rustyline::highlight::{CmdKind, Highlighter};

    struct Stars;
    impl Highlighter for Stars {
        fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
            "*".repeat(line.chars().count()).into()
        }

        fn highlight_char(&self, _: &str, _: usize, _: CmdKind) -> bool {
            true
        }
    }
    impl rustyline::completion::Completer for Stars {
        type Candidate = String;
    }
    impl rustyline::hint::Hinter for Stars {
        type Hint = String;
    }
    impl rustyline::validate::Validator for Stars {}
    impl rustyline::Helper for Stars {}

    // On a dumb terminal rustyline draws nothing itself, and the terminal would echo.
    let _quiet = Unechoed::new(true)?;
    let config = rustyline::Config::builder().color_mode(rustyline::ColorMode::Forced).build();
    let mut editor = rustyline::Editor::<Stars, DefaultHistory>::with_config(config)?;
    editor.set_helper(Some(Stars));
    match editor.readline(prompt) {
        Ok(line) => Ok(Some(line.trim().to_owned())),
        Err(ReadlineError::Interrupted | ReadlineError::Eof) => Ok(None),
        Err(error) => Err(error.into()),
    }
}
