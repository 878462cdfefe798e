//! A terminal through termios.

use std::io;
use std::time::Duration;

use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, QueueSelector, SpecialCodeIndex, Termios,
};

/// Whether it can move the cursor and erase.
pub fn is_capable() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name != "dumb")
}

/// The window's columns and rows, as they are now.
pub fn size() -> Option<(usize, usize)> {
    let size = termios::tcgetwinsize(io::stdout()).or(termios::tcgetwinsize(io::stderr())).ok()?;
    (size.ws_col > 0 && size.ws_row > 0).then(|| (size.ws_col.into(), size.ws_row.into()))
}

/// Whether input, or its end, arrives in time. None of it is taken.
pub fn arrives_within(time: Duration) -> io::Result<bool> {
    crate::pipe::is_ready(io::stdin(), time)
}

/// Reads input with no buffer, which would hide the rest from [`arrives_within`].
pub fn read(buffer: &mut [u8]) -> io::Result<usize> {
    Ok(rustix::io::retry_on_intr(|| rustix::io::read(io::stdin(), &mut *buffer))?)
}

/// Drops all that has been typed and not read.
pub fn discard_input() -> io::Result<()> {
    Ok(termios::tcflush(io::stdin(), QueueSelector::IFlush)?)
}

/// Has it mark the start and the end of a paste. Whoever holds the lock on stdout does not delay this.
pub fn mark_pastes(on: bool) {
    if is_capable() {
        // This fails only once the terminal has gone.
        let _ = rustix::io::write(io::stdout(), if on { b"\x1b[?2004h" } else { b"\x1b[?2004l" });
    }
}

/// Has a read take the input to have ended after so many tenths of a second, until the modes are next set.
/// Returns whether that has worked.
pub fn set_patience(tenths: u8) -> bool {
    let set = |mut modes: Modes| {
        modes.0.special_codes[SpecialCodeIndex::VMIN] = 0;
        modes.0.special_codes[SpecialCodeIndex::VTIME] = tenths;
        modes.apply()
    };
    Modes::current().and_then(set).is_ok()
}

/// How the terminal treats what is typed.
#[derive(Clone)]
pub struct Modes(Termios);

impl Modes {
    /// Fails if the standard input is no terminal.
    pub fn current() -> io::Result<Self> {
        Ok(Self(termios::tcgetattr(io::stdin())?))
    }

    /// Puts them into effect.
    pub fn apply(&self) -> io::Result<()> {
        Ok(termios::tcsetattr(io::stdin(), OptionalActions::Now, &self.0)?)
    }

    /// The same, and drops what has not been read.
    pub fn apply_afresh(&self) -> io::Result<()> {
        Ok(termios::tcsetattr(io::stdin(), OptionalActions::Flush, &self.0)?)
    }

    /// What is typed is not shown.
    pub fn unechoed(mut self) -> Self {
        self.0.local_modes -= LocalModes::ECHO;
        self
    }

    /// Each key is passed on at once.
    pub fn by_key(mut self) -> Self {
        self.0.local_modes -= LocalModes::ICANON;
        // Or else Ctrl-C would drop the keys before it.
        self.0.local_modes |= LocalModes::NOFLSH;
        // A pasted CRLF is one line ending. On a dumb terminal, questions need Enter as a line feed.
        if is_capable() {
            self.0.input_modes -= InputModes::ICRNL;
        }
        self
    }

    /// Whole lines, which are shown, as other programs expect.
    pub fn by_line(mut self) -> Self {
        self.0.local_modes |= LocalModes::ECHO | LocalModes::ICANON;
        self
    }
}
