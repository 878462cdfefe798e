//! The terminal: lines that are appended for good, and below them a few rows that are redrawn.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use super::rows::{Wrapper, fitted, width};

const USUAL_SIZE: (usize, usize) = (80, 24);
const NARROW_COLUMNS: usize = 120;
const FRAME_BYTES: usize = 16 << 10;
/// In two steps, as tmux takes erasing from the top corner for a `clear`, and saves the screen.
const ERASE_DOWN: &str = "\x1b[C\x1b[J\r\x1b[K";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stream {
    Out,
    Error,
}

impl Stream {
    pub(super) fn is_terminal(self) -> bool {
        match self {
            Self::Out => io::stdout().is_terminal(),
            Self::Error => io::stderr().is_terminal(),
        }
    }

    /// It is not under `NO_COLOR` or `TERM=dumb`, nor in a pipe.
    pub(super) fn is_coloured(self) -> bool {
        let choice = match self {
            Self::Out => AutoStream::choice(&io::stdout()),
            Self::Error => AutoStream::choice(&io::stderr()),
        };
        choice != ColorChoice::Never
    }

    fn send(self, text: &str) -> io::Result<()> {
        match self {
            Self::Out => io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()),
            Self::Error => io::stderr().write_all(text.as_bytes()),
        }
    }
}

/// The window's columns and rows, as they are now.
pub(crate) fn size() -> (usize, usize) {
    palisade_platform::terminal::size().unwrap_or(USUAL_SIZE)
}

/// The columns that a row can fill. Terminals differ on one that reaches the edge.
pub(crate) fn columns() -> usize {
    size().0 - 1
}

/// For text that the line editor writes, which no stream takes styles out of.
pub(crate) fn has_styles() -> bool {
    Stream::Out.is_coloured()
}

/// Wraps messages between words in a narrow window. One that overflows a wide window has a path or a
/// command in it, and is left whole to be copied.
pub(crate) fn readable(lines: &str) -> String {
    match size().0 {
        columns @ ..NARROW_COLUMNS if Stream::Out.is_terminal() && Stream::Error.is_terminal() => {
            Wrapper::default().feed(lines, columns - 1)
        }
        _ => lines.to_owned(),
    }
}

/// What is redrawn.
#[derive(Default, PartialEq)]
pub(super) struct Live {
    pub(super) rows: Vec<String>,
    /// So many rows above the last, and in this column. Otherwise it is at the end.
    pub(super) cursor: Option<(usize, usize)>,
}

pub(super) struct Console {
    /// Where the work is shown.
    pub(super) work: Stream,
    /// Whether rows can be redrawn there.
    pub(super) is_live: bool,
    is_coloured: bool,
    /// What is sent in one go, so that nothing flickers.
    frame: String,
    shown: Live,
}

impl Console {
    pub(super) fn new(work: Stream) -> Self {
        let is_live = work.is_terminal() && super::is_capable_terminal();
        Self { work, is_live, is_coloured: work.is_coloured(), frame: String::new(), shown: Live::default() }
    }

    /// Takes whole lines.
    pub(super) fn append(&mut self, text: &str, to: Stream) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        self.erase();
        if to != self.work {
            self.flush()?;
            return to.send(&painted(text, to.is_coloured()));
        }
        self.frame += &painted(text, self.is_coloured);
        if self.frame.len() > FRAME_BYTES { self.flush() } else { Ok(()) }
    }

    /// Sends a sequence that takes no room.
    pub(super) fn signal(&mut self, sequence: &str) {
        self.frame += sequence;
    }

    /// Sends all that has been appended, and puts these rows below it.
    pub(super) fn show(&mut self, Live { rows, cursor }: Live) -> io::Result<()> {
        // Short of the edge and of the top, as a row that wraps or scrolls away could not be erased.
        let (columns, height) = size();
        let visible = rows.iter().skip(rows.len().saturating_sub(height.max(2) - 1));
        let rows = Vec::from_iter(visible.map(|row| fitted(row, columns - 1)));
        let cursor =
            cursor.map(|(up, column)| (up.min(rows.len().saturating_sub(1)), column.min(columns - 1)));
        let live = Live { rows, cursor };
        if self.is_live && live != self.shown {
            self.erase();
            self.frame += &painted(&live.rows.join("\n"), self.is_coloured);
            self.frame
                .extend(cursor.map(|(up, column)| format!("\r{}{}", moved(up, 'A'), moved(column, 'C'))));
            self.shown = live;
        }
        self.flush()
    }

    fn erase(&mut self) {
        let Live { rows, cursor } = std::mem::take(&mut self.shown);
        let Some(last) = rows.last() else { return };
        let (up, column) = cursor.unwrap_or((0, width(last)));
        // If the window has been made narrower, the rows have been wrapped since.
        let columns = if rewraps() { size().0 } else { usize::MAX };
        let above = rows[..rows.len() - 1 - up].iter().map(|row| width(row).div_ceil(columns).max(1));
        let within = column.min(width(&rows[rows.len() - 1 - up]).saturating_sub(1)) / columns;
        self.frame += &format!("\r{}{ERASE_DOWN}", moved(above.sum::<usize>() + within, 'A'));
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.frame.is_empty() { Ok(()) } else { self.work.send(&std::mem::take(&mut self.frame)) }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        // This fails only once the terminal has gone.
        drop(self.show(Live::default()));
    }
}

/// Whether the terminal wraps its lines anew when it is resized. Nearly all do.
fn rewraps() -> bool {
    let term = std::env::var("TERM").unwrap_or_default();
    std::env::var_os("TMUX").is_some()
        || std::env::var_os("XTERM_VERSION").is_none() && !term.starts_with("st-")
}

fn moved(cells: usize, direction: char) -> String {
    if cells == 0 { String::new() } else { format!("\x1b[{cells}{direction}") }
}

fn painted(text: &str, is_coloured: bool) -> String {
    if is_coloured { text.to_owned() } else { anstream::adapter::strip_str(text).to_string() }
}
