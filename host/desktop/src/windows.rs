//! Which window input would go to, and bringing back the one that the user was told of.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, EventMask, GetPropertyReply,
    InputFocus, StackMode, Window,
};
use x11rb::{CURRENT_TIME, NONE};

use crate::Pair;
use crate::display::{Display, variable, wait};
use crate::error::{Error, Result};

/// The focus, where it follows the pointer.
const POINTER_ROOT: Window = 1;
const MAX_SEARCHED: usize = 200;
const MAX_NAME_CHARACTERS: usize = 60;
const RAISING: Duration = Duration::from_secs(3);

/// A child of the root: a program's window, or the frame that a window manager has put around one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target(Window);

/// Lets the focus follow the pointer again, if it did. With no window manager, nothing else would.
pub(crate) struct Focus<'a>(Option<&'a Display>);

/// The processes that this one descends from, where /proc tells.
fn ancestors() -> impl Iterator<Item = u32> {
    let parent = |pid: &u32| {
        let status = std::fs::read(format!("/proc/{pid}/status")).ok()?;
        String::from_utf8_lossy(&status)
            .lines()
            .find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
    };
    std::iter::successors(Some(std::process::id()), parent).take_while(|&pid| pid > 1)
}

impl Display {
    fn property(&self, window: Window, name: &str) -> Result<GetPropertyReply> {
        Ok(self.x.get_property(false, window, self.atom(name)?, AtomEnum::ANY, 0, 256)?.reply()?)
    }

    /// `None` for the root, and for a window that has closed.
    fn top(&self, mut window: Window) -> Result<Option<Target>> {
        loop {
            match self.x.query_tree(window)?.reply().map_err(Error::from) {
                Ok(tree) if tree.parent == tree.root => return Ok(Some(Target(window))),
                Ok(tree) if tree.parent != NONE => window = tree.parent,
                Ok(_) | Err(Error::Changed(_)) => return Ok(None),
                Err(error) => return Err(error),
            }
        }
    }

    /// The program's own window in it.
    fn client(&self, Target(frame): Target) -> Result<Window> {
        let mut unsearched = VecDeque::from([frame]);
        for _ in 0..MAX_SEARCHED {
            let Some(window) = unsearched.pop_front() else { break };
            if self.property(window, "WM_STATE")?.type_ != NONE {
                return Ok(window);
            }
            unsearched.extend(self.x.query_tree(window)?.reply()?.children);
        }
        Ok(frame)
    }

    pub(crate) fn under(&self, point: Pair) -> Result<Option<Target>> {
        let ((x, y), root) = (self.place(point)?, self.screen.root);
        let child = self.x.translate_coordinates(root, root, x, y)?.reply()?.child;
        Ok((child != NONE).then_some(Target(child)))
    }

    /// The one that keys go to.
    pub(crate) fn focused(&self) -> Result<Option<Target>> {
        match self.x.get_input_focus()?.reply()?.focus {
            NONE => Ok(None),
            focus if focus == POINTER_ROOT || focus == self.screen.root => {
                let child = self.x.query_pointer(self.screen.root)?.reply()?.child;
                Ok((child != NONE).then_some(Target(child)))
            }
            focus => self.top(focus),
        }
    }

    /// Its class. A title is the last resort: it tells what is in the window, and a refusal quotes this to the model.
    pub(crate) fn program(&self, target: Target) -> Result<String> {
        let client = self.client(target)?;
        for name in ["WM_CLASS", "_NET_WM_NAME", "WM_NAME"] {
            let value = self.property(client, name)?.value;
            if let Some(last) = value.rsplit(|&byte| byte == 0).find(|part| !part.is_empty()) {
                return Ok(String::from_utf8_lossy(last).chars().take(MAX_NAME_CHARACTERS).collect());
            }
        }
        Ok(format!("{client:#x}"))
    }

    /// Whether it is the terminal or the editor that Palisade has been started from.
    pub(crate) fn is_own(&self, target: Target) -> Result<bool> {
        let terminal = variable("WINDOWID").and_then(|number| number.parse().ok()).filter(|_| self.is_home);
        if terminal.map(|window| self.top(window)).transpose()?.flatten() == Some(target) {
            return Ok(true);
        }
        let owner = self.property(self.client(target)?, "_NET_WM_PID")?;
        let owner = owner.value32().and_then(|mut values| values.next());
        Ok(owner.is_some_and(|owner| ancestors().any(|pid| pid == owner)))
    }

    /// Makes it the window at a point, or with none the one that keys go to.
    pub(crate) fn bring(
        &self,
        target: Option<Target>,
        point: Option<Pair>,
        stop: &AtomicBool,
    ) -> Result<Focus<'_>> {
        let is_there = || Ok(point.map_or_else(|| self.focused(), |point| self.under(point))? == target);
        let changed = || {
            let text = "Another window would get this than the one that was approved, so nothing was done.";
            Error::Changed(format!("{text} Take a screenshot, and try again."))
        };
        let mut focus = Focus(None);
        if is_there()? {
            return Ok(focus);
        }
        let (client, root) = (self.client(target.ok_or_else(changed)?)?, self.screen.root);
        if self.property(root, "_NET_SUPPORTING_WM_CHECK")?.type_ != NONE {
            // 2 says that the user wants it, which no guard against stealing the focus refuses.
            let wish =
                ClientMessageEvent::new(32, client, self.atom("_NET_ACTIVE_WINDOW")?, [2u32, 0, 0, 0, 0]);
            self.x.send_event(
                false,
                root,
                EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY,
                wish,
            )?;
        } else if point.is_some() {
            self.x.configure_window(client, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
        } else {
            focus.0 = (self.x.get_input_focus()?.reply()?.focus == POINTER_ROOT).then_some(self);
            let given = self.x.set_input_focus(InputFocus::POINTER_ROOT, client, CURRENT_TIME)?;
            given.check().map_err(|_| changed())?;
        }
        wait(RAISING, stop, is_there)?.then_some(focus).ok_or_else(changed)
    }
}

impl Drop for Focus<'_> {
    fn drop(&mut self) {
        if let Some(Display { x, .. }) = self.0 {
            // It fails only if the connection has gone.
            drop(
                x.set_input_focus(InputFocus::POINTER_ROOT, POINTER_ROOT, CURRENT_TIME)
                    .map(|sent| sent.check()),
            );
        }
    }
}
