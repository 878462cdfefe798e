//! The connection to an X server, and taking turns at its mouse and keyboard.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{Atom, ConnectionExt as _, CreateWindowAux, Screen, Window, WindowClass};
use x11rb::protocol::xtest::{self, ConnectionExt as _};
use x11rb::reexports::x11rb_protocol::parse_display::parse_display;
use x11rb::rust_connection::RustConnection;
use x11rb::{CURRENT_TIME, NONE};

use crate::Pair;
use crate::error::{Error, Result};

const POLL: Duration = Duration::from_millis(10);
/// For another Palisade to finish typing.
const TURN: Duration = Duration::from_secs(30);
const ELSEWHERE: &str = "Set `desktop.display` to an X server, such as Xvfb or Xephyr";

pub(crate) struct Display {
    pub(crate) x: RustConnection,
    pub(crate) name: String,
    pub(crate) screen: Screen,
    pub(crate) size: Pair,
    /// Whether it is the one that Palisade has been started on.
    pub(crate) is_home: bool,
}

/// The window that owns the selection which says whose turn it is. The server frees that if this process dies.
pub(crate) struct Turn<'a>(&'a Display, Window);

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The same for `:0`, `:0.0` and `unix/:0`.
fn server(name: &str) -> Option<(String, u16)> {
    parse_display(Some(name)).ok().map(|parsed| (parsed.host, parsed.display))
}

fn wayland() -> Error {
    Error::Unavailable(format!(
        "This is a Wayland session, and desktop control drives X11 only. {ELSEWHERE}, or log in to an X11 session."
    ))
}

pub(crate) fn go_on(stop: &AtomicBool) -> Result<()> {
    if stop.load(Ordering::Relaxed) { Err(Error::Stopped) } else { Ok(()) }
}

/// Whether it comes to hold in time.
pub(crate) fn wait(
    most: Duration,
    stop: &AtomicBool,
    mut holds: impl FnMut() -> Result<bool>,
) -> Result<bool> {
    let start = Instant::now();
    loop {
        let held = holds()?;
        go_on(stop)?;
        if held || start.elapsed() > most {
            return Ok(held);
        }
        std::thread::sleep(POLL);
    }
}

impl Display {
    pub(crate) fn open(chosen: Option<&str>) -> Result<Self> {
        let home = variable("DISPLAY");
        let name = match (chosen, &home) {
            (Some(name), _) => name.to_owned(),
            _ if ["windows", "macos"].contains(&std::env::consts::OS) => {
                return Err(Error::Unavailable(format!(
                    "Desktop control drives X11 only, and not this system's own desktop. {ELSEWHERE}."
                )));
            }
            (None, Some(name)) => name.clone(),
            (None, None) if variable("WAYLAND_DISPLAY").is_some() => return Err(wayland()),
            (None, None) => {
                return Err(Error::Unavailable(format!(
                    "There is no display: DISPLAY is not set. {ELSEWHERE}."
                )));
            }
        };
        let (x, number) = x11rb::connect(Some(&name)).map_err(|error| {
            Error::Unavailable(format!(
                "Cannot open the display {name}: {}. Check that its server runs, and that XAUTHORITY has its key.",
                error.to_string().trim_end()
            ))
        })?;
        // It would show, and reach, only the few programs that still speak X11.
        if x.extension_information("XWAYLAND")?.is_some() {
            return Err(wayland());
        }
        let screen = x.setup().roots.get(number).cloned();
        let screen =
            screen.ok_or_else(|| Error::Unavailable(format!("The display {name} has no such screen.")))?;
        let size = (screen.width_in_pixels.into(), screen.height_in_pixels.into());
        let is_home = home.is_some_and(|home| server(&home) == server(&name));
        Ok(Self { x, is_home, name, screen, size })
    }

    /// Those that input takes.
    pub(crate) fn check_extensions(&self) -> Result<()> {
        for name in [xtest::X11_EXTENSION_NAME, xkb::X11_EXTENSION_NAME] {
            if self.x.extension_information(name)?.is_none() {
                return Err(Error::Unavailable(format!(
                    "The display {} takes no input, as its server lacks the {name} extension.",
                    self.name
                )));
            }
        }
        self.x.xkb_use_extension(1, 0)?.reply()?;
        Ok(())
    }

    pub(crate) fn atom(&self, name: &str) -> Result<Atom> {
        Ok(self.x.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }

    /// As the server takes it.
    pub(crate) fn place(&self, (x, y): Pair) -> Result<(i16, i16)> {
        let (width, height) = self.size;
        let place = i16::try_from(x).ok().zip(i16::try_from(y).ok()).filter(|_| x < width && y < height);
        place.ok_or_else(|| {
            Error::Invalid(format!("({x}, {y}) is off the screen, which is {width} by {height}."))
        })
    }

    /// Queues an event, as if a device had sent it.
    pub(crate) fn fake(&self, kind: u8, detail: u8, (x, y): (i16, i16)) -> Result<()> {
        self.x.xtest_fake_input(kind, detail, CURRENT_TIME, self.screen.root, x, y, 0)?;
        Ok(())
    }

    /// Sends what is queued, in one piece, and waits until the server has done it.
    pub(crate) fn settle(&self) -> Result<()> {
        self.x.get_input_focus()?.reply()?;
        while let Some(event) = self.x.poll_for_event()? {
            if let x11rb::protocol::Event::Error(error) = event {
                return Err(x11rb::errors::ReplyError::X11Error(error).into());
            }
        }
        Ok(())
    }

    /// Two at once would mix their keys, and undo each other's changes to the keyboard.
    pub(crate) fn take_turn(&self, stop: &AtomicBool) -> Result<Turn<'_>> {
        let (selection, window) = (self.atom("_PALISADE_INPUT")?, self.x.generate_id()?);
        let plain = CreateWindowAux::new();
        self.x.create_window(
            0,
            window,
            self.screen.root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &plain,
        )?;
        let turn = Turn(self, window);
        let claim = || {
            self.x.grab_server()?;
            let is_free = self.x.get_selection_owner(selection)?.reply()?.owner == NONE;
            if is_free {
                self.x.set_selection_owner(window, selection, CURRENT_TIME)?;
            }
            self.x.ungrab_server()?;
            self.settle().map(|()| is_free)
        };
        let busy =
            || Error::Changed("Another Palisade is giving input to this display. Try again.".to_owned());
        wait(TURN, stop, claim)?.then_some(turn).ok_or_else(busy)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        // It fails only if the connection has gone, and the window with it.
        drop(self.0.x.destroy_window(self.1).map(|cookie| cookie.check()));
    }
}
