//! Reading from and writing to the user's terminal.

use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use rustix::termios::{self, LocalModes, OptionalActions, Termios};
use rustyline::error::ReadlineError;
use rustyline::{Cmd, DefaultEditor, KeyCode, KeyEvent, Modifiers};

use crate::draw;

const HISTORY_ENTRIES: usize = 1000;

pub(super) enum Typed {
    Line(String),
    Interrupt,
    End,
}

pub(super) fn editor() -> Result<DefaultEditor> {
    let config = rustyline::Config::builder().max_history_size(HISTORY_ENTRIES)?.history_ignore_space(true);
    let mut editor = DefaultEditor::with_config(config.build())?;
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
    Ok(editor)
}

pub(super) fn read(editor: &mut DefaultEditor, prompt: &str) -> Result<Typed> {
    loop {
        match editor.readline(prompt) {
            Ok(line) => return Ok(Typed::Line(line)),
            Err(ReadlineError::Interrupted) => return Ok(Typed::Interrupt),
            Err(ReadlineError::Eof) => return Ok(Typed::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                say(
                    draw::WARNING,
                    "That input was not UTF-8. Set the terminal to UTF-8, and type it again.",
                )?;
            }
            Err(error) => return Err(error.into()),
        }
    }
}

pub(super) fn say(style: Style, text: &str) -> io::Result<()> {
    writeln!(anstream::stdout(), "{}", draw::styled(style, &draw::clean(text)))
}

/// While this lives, what is typed does not show. It waits for the next prompt.
pub(super) struct Unechoed(Termios);

impl Unechoed {
    pub(super) fn begin() -> io::Result<Self> {
        let before = termios::tcgetattr(io::stdin())?;
        let mut quiet = before.clone();
        quiet.local_modes -= LocalModes::ECHO | LocalModes::ICANON;
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &quiet)?;
        Ok(Self(before))
    }
}

impl Drop for Unechoed {
    fn drop(&mut self) {
        // This fails only once the terminal has gone.
        let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
    }
}

/// Reads a line and shows a star for each of its characters.
pub(super) fn read_secret(prompt: &str) -> Result<Option<String>> {
    use std::borrow::Cow;

    use rustyline::highlight::{CmdKind, Highlighter};
    use rustyline::history::DefaultHistory;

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
    let _quiet = Unechoed::begin()?;
    let config = rustyline::Config::builder().color_mode(rustyline::ColorMode::Forced).build();
    let mut editor = rustyline::Editor::<Stars, DefaultHistory>::with_config(config)?;
    editor.set_helper(Some(Stars));
    match editor.readline(prompt) {
        Ok(line) => Ok(Some(line.trim().to_owned())),
        Err(ReadlineError::Interrupted | ReadlineError::Eof) => Ok(None),
        Err(error) => Err(error.into()),
    }
}
