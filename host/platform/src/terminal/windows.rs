//! A terminal through the Windows console's API.
#![allow(unsafe_code, reason = "the console's API")]

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Console::{
    CONSOLE_MODE, CONSOLE_SCREEN_BUFFER_INFO, ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT, ENABLE_PROCESSED_INPUT,
    ENABLE_PROCESSED_OUTPUT, ENABLE_VIRTUAL_TERMINAL_INPUT, ENABLE_VIRTUAL_TERMINAL_PROCESSING,
    FlushConsoleInputBuffer, GetConsoleMode, GetConsoleScreenBufferInfo, GetNumberOfConsoleInputEvents,
    INPUT_RECORD, KEY_EVENT, PeekConsoleInputW, ReadConsoleInputW, SetConsoleMode,
};

use super::keys::{Press, Speller};
use crate::win32::check;

/// What has been taken from the console and not yet read.
static TYPED: Mutex<(Speller, VecDeque<u8>)> = Mutex::new((Speller::new(), VecDeque::new()));

fn typed() -> MutexGuard<'static, (Speller, VecDeque<u8>)> {
    TYPED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn input() -> HANDLE {
    io::stdin().as_raw_handle()
}

fn outputs() -> [HANDLE; 2] {
    [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
}

fn mode(console: HANDLE) -> io::Result<CONSOLE_MODE> {
    let mut mode = 0;
    // SAFETY: it writes one number, and refuses a handle that is no console's.
    check(unsafe { GetConsoleMode(console, &mut mode) }).map(|()| mode)
}

fn set_mode(console: HANDLE, mode: CONSOLE_MODE) -> io::Result<()> {
    // SAFETY: it takes no pointer, and refuses a handle that is no console's.
    check(unsafe { SetConsoleMode(console, mode) })
}

/// Whether it can move the cursor and erase. The first call has the console obey escape sequences.
pub fn is_capable() -> bool {
    static OBEYS: LazyLock<bool> = LazyLock::new(|| {
        let wanted = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
        outputs().map(|out| mode(out).and_then(|mode| set_mode(out, mode | wanted)).is_ok()).contains(&true)
    });
    *OBEYS && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// The window's columns and rows, as they are now.
pub fn size() -> Option<(usize, usize)> {
    outputs().into_iter().find_map(|console| {
        let mut found = CONSOLE_SCREEN_BUFFER_INFO::default();
        // SAFETY: it fills in that record.
        check(unsafe { GetConsoleScreenBufferInfo(console, &mut found) }).ok()?;
        let span = |first: i16, last: i16| usize::try_from(last - first).ok().map(|cells| cells + 1);
        let window = found.srWindow;
        span(window.Left, window.Right).zip(span(window.Top, window.Bottom))
    })
}

/// The key events that wait, or that have been taken.
fn presses(takes: bool) -> io::Result<Vec<Press>> {
    let mut count = 0;
    // SAFETY: it writes one number.
    check(unsafe { GetNumberOfConsoleInputEvents(input(), &mut count) })?;
    if count == 0 {
        return Ok(Vec::new());
    }
    let (mut events, get) = (
        vec![INPUT_RECORD::default(); count as usize],
        if takes { ReadConsoleInputW } else { PeekConsoleInputW },
    );
    // SAFETY: there is room for that many.
    check(unsafe { get(input(), events.as_mut_ptr(), count, &mut count) })?;
    let keys = events.iter().take(count as usize).filter(|event| u32::from(event.EventType) == KEY_EVENT);
    let press = |event: &INPUT_RECORD| {
        // SAFETY: its type says which field it has, and any bits are a UTF-16 unit.
        let (key, unit) = unsafe { (event.Event.KeyEvent, event.Event.KeyEvent.uChar.UnicodeChar) };
        Press { is_down: key.bKeyDown != 0, key: key.wVirtualKeyCode, unit, modifiers: key.dwControlKeyState }
    };
    Ok(keys.map(press).collect())
}

/// Whether input, or its end, arrives in time. None of it is taken.
pub fn arrives_within(time: Duration) -> io::Result<bool> {
    if mode(input()).is_err() {
        return crate::pipe::is_ready(io::stdin(), time);
    }
    // To wait on the handle would end at each release of a key, which only its reader may take away.
    crate::pipe::until(time, || {
        let is_left = !typed().1.is_empty();
        Ok(is_left || presses(false)?.into_iter().any(Press::types))
    })
}

/// Reads input with no buffer that would hide the rest from [`arrives_within`]. A console does not show it.
pub fn read(buffer: &mut [u8]) -> io::Result<usize> {
    let Ok(mode) = mode(input()) else {
        return File::from(io::stdin().as_handle().try_clone_to_owned()?).read(buffer);
    };
    loop {
        arrives_within(Duration::MAX)?;
        let (speller, bytes) = &mut *typed();
        let text = String::from_iter(presses(true)?.into_iter().map(|press| speller.spell(press)));
        bytes.extend(if mode & ENABLE_LINE_INPUT == 0 { text } else { text.replace('\r', "\n") }.bytes());
        if !bytes.is_empty() {
            return bytes.read(buffer);
        }
    }
}

/// Drops all that has been typed and not read.
pub fn discard_input() -> io::Result<()> {
    typed().1.clear();
    // SAFETY: it takes no pointer, and refuses a handle that is no console's.
    check(unsafe { FlushConsoleInputBuffer(input()) })
}

/// Does nothing: a paste comes as key events, and is known by their speed.
pub fn mark_pastes(_on: bool) {}

/// Always false, as a console's read has no time limit.
pub fn set_patience(_tenths: u8) -> bool {
    false
}

/// How the terminal treats what is typed.
#[derive(Clone)]
pub struct Modes(CONSOLE_MODE);

impl Modes {
    /// Fails if the standard input is no terminal.
    pub fn current() -> io::Result<Self> {
        mode(input()).map(Self)
    }

    /// Puts them into effect.
    pub fn apply(&self) -> io::Result<()> {
        set_mode(input(), self.0)
    }

    /// The same, and drops what has not been read.
    pub fn apply_afresh(&self) -> io::Result<()> {
        self.apply().and_then(|()| discard_input())
    }

    /// What is typed is not shown.
    pub fn unechoed(self) -> Self {
        Self(self.0 & !ENABLE_ECHO_INPUT)
    }

    /// Each key is passed on at once. A console can show only what it reads by line.
    pub fn by_key(self) -> Self {
        let unwanted = ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT | ENABLE_VIRTUAL_TERMINAL_INPUT;
        Self(self.0 & !unwanted | ENABLE_PROCESSED_INPUT)
    }

    /// Whole lines, which are shown, as other programs expect.
    pub fn by_line(self) -> Self {
        Self(self.0 | ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT)
    }
}
