//! The screen, the mouse and the keyboard of an X11 display, behind `palisade:desktop`.
//!
//! Nothing here decides who may use them. Every function blocks.

mod display;
mod error;
mod keyboard;
mod keys;
mod picture;
mod pointer;
mod windows;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use palisade_policy::{Gesture, Input};

use display::Display;
pub use error::Error;
use error::Result;
use keyboard::Keyboard;
use windows::Target;

/// A point or an extent, in the screen's pixels.
pub type Pair = (u32, u32);

/// One display. It is not contacted until it is used.
pub struct Desktop {
    /// `None` for the one in `DISPLAY`.
    name: Option<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// It stays open, as a server that loses its last client starts afresh.
    display: Option<Arc<Display>>,
    /// The window that was last given input.
    last: Option<Target>,
}

/// A gesture that has been checked, and the window that it is for.
pub struct Aimed {
    /// What to ask the user about.
    pub input: Input,
    /// Whether it would reach the window that Palisade runs in, so that `give` would refuse it.
    pub is_own: bool,
    target: Option<Target>,
}

/// Where the pointer has to find the gesture's window.
fn start(gesture: &Gesture) -> Option<Pair> {
    match gesture {
        Gesture::Click { at, .. } | Gesture::Scroll { at, .. } | Gesture::Drag { from: at, .. } => Some(*at),
        Gesture::Move(_) | Gesture::Type(_) | Gesture::Press(_) => None,
    }
}

/// A drag also reaches the window that it ends in.
fn reaches_own(display: &Display, gesture: &Gesture, target: Option<Target>) -> Result<bool> {
    let end = if let Gesture::Drag { to, .. } = gesture { display.under(*to)? } else { None };
    for window in target.into_iter().chain(end) {
        if display.is_own(window)? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Desktop {
    /// The display with this name, such as `:1`, or else the one in `DISPLAY`.
    pub fn new(name: Option<String>) -> Self {
        Self { name, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Afresh each time, as the screen can have changed its size, or the server have been restarted.
    fn open(&self) -> Result<Arc<Display>> {
        let display = Arc::new(Display::open(self.name.as_deref())?);
        self.state().display = Some(Arc::clone(&display));
        Ok(display)
    }

    /// The display's name and size, if it can be both seen and given input.
    pub fn check(&self) -> Result<(String, Pair)> {
        let display = self.open()?;
        display.check_extensions().map(|()| (display.name.clone(), display.size))
    }

    /// That of the screen.
    pub fn size(&self) -> Result<Pair> {
        Ok(self.open()?.size)
    }

    /// A PNG of a part of the screen, shrunk to `shown`.
    pub fn capture(&self, corner: Pair, area: Pair, shown: Pair) -> Result<Vec<u8>> {
        picture::capture(&*self.open()?, corner, area, shown)
    }

    /// Checks a gesture, and finds its window. That comes before the question, as answering moves the focus.
    pub fn aim(&self, gesture: Gesture) -> Result<Aimed> {
        let gesture = match gesture {
            Gesture::Type(text) => keys::of_text(&text).map(|_| Gesture::Type(text))?,
            Gesture::Press(text) => Gesture::Press(keys::spelled(&keys::parse(&text)?)),
            other => other,
        };
        let display = self.open()?;
        display.check_extensions()?;
        pointer::check(&display, &gesture)?;
        let target = match (&gesture, start(&gesture)) {
            (Gesture::Move(_), _) => None,
            (_, Some(point)) => display.under(point)?,
            (_, None) => match display.focused()? {
                // The user has come here to answer a question.
                Some(own) if display.is_own(own)? => Some(self.state().last.unwrap_or(own)),
                other => other,
            },
        };
        if target.is_none() && matches!(gesture, Gesture::Type(_)) {
            return Err(Error::Changed("No window has the focus. Click in one first.".to_owned()));
        }
        let is_own = reaches_own(&display, &gesture, target)?;
        let window = target.map(|target| display.program(target)).transpose()?;
        Ok(Aimed { input: Input { gesture, window }, is_own, target })
    }

    /// Does it. Once `stop` is set, it ends after the key or the click that it is at.
    pub fn give(&self, Aimed { input, target, .. }: &Aimed, stop: &AtomicBool) -> Result<()> {
        let (display, gesture) = (self.open()?, &input.gesture);
        display.check_extensions()?;
        let _turn = display.take_turn(stop)?;
        if let Gesture::Move(_) = gesture {
            return pointer::give(&display, gesture, stop);
        }
        keyboard::await_release(&display, stop)?;
        let _focus = display.bring(*target, start(gesture), stop)?;
        if reaches_own(&display, gesture, *target)? {
            return Err(Error::Own);
        }
        self.state().last = *target;
        match gesture {
            Gesture::Type(text) => Keyboard::take(&display)?.give(&keys::of_text(text)?, true, *target, stop),
            Gesture::Press(text) => Keyboard::take(&display)?.give(&keys::parse(text)?, false, *target, stop),
            _ => pointer::give(&display, gesture, stop),
        }
    }
}
