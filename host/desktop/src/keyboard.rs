//! Presses keys on whatever layout the user has, and leaves the keyboard as it was.
//!
//! A character that the layout does not have within reach of Shift is lent a key that is not in use.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::xkb::{ConnectionExt as _, GetStateReply, Group, ID};
use x11rb::protocol::xproto::{ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode, ModMask};
use xkeysym::key;

use crate::display::{Display, go_on, wait};
use crate::error::{Error, Result};
use crate::keys::{Key, Stroke};
use crate::windows::Target;

const BETWEEN_KEYS: Duration = Duration::from_millis(4);
/// A program looks a key up when it gets round to it, so a lent one has to keep its meaning for a while.
const CATCHING_UP: Duration = Duration::from_millis(300);
const LETTING_GO: Duration = Duration::from_secs(2);

pub(crate) struct Keyboard<'a> {
    display: &'a Display,
    /// Each key's symbols in the first layout, without and with Shift.
    layout: BTreeMap<Keycode, [u32; 2]>,
    spare: Vec<Keycode>,
    lent: BTreeMap<Keycode, [u32; 2]>,
    before: GetStateReply,
}

fn state(display: &Display) -> Result<GetStateReply> {
    Ok(display.x.xkb_get_state(ID::USE_CORE_KBD.into())?.reply()?)
}

/// The user can still be holding the key that they have answered with. A modifier would change what is done.
pub(crate) fn await_release(display: &Display, stop: &AtomicBool) -> Result<()> {
    wait(LETTING_GO, stop, || Ok(display.x.query_keymap()?.reply()?.keys == [0; 32]))?;
    match u16::from(state(display)?.base_mods) {
        0 => Ok(()),
        _ => {
            Err(Error::Changed("A key such as Ctrl or Shift is being held, so nothing was done.".to_owned()))
        }
    }
}

impl<'a> Keyboard<'a> {
    /// With Caps Lock off, and the first layout on.
    pub(crate) fn take(display: &'a Display) -> Result<Self> {
        let (x, setup) = (&display.x, display.x.setup());
        // The server reports the layout of the keyboard that was used last. No program sees this, as the key is up.
        display.fake(KEY_RELEASE_EVENT, setup.min_keycode, (0, 0))?;
        let mapping =
            x.get_keyboard_mapping(setup.min_keycode, setup.max_keycode - setup.min_keycode + 1)?.reply()?;
        let modifiers = x.get_modifier_mapping()?.reply()?.keycodes;
        let (mut layout, mut spare) = (BTreeMap::new(), Vec::new());
        let rows = mapping.keysyms.chunks(usize::from(mapping.keysyms_per_keycode).max(1));
        for (code, symbols) in (setup.min_keycode..=setup.max_keycode).zip(rows) {
            if symbols.iter().any(|&symbol| symbol != 0) {
                layout.insert(code, [symbols[0], symbols.get(1).copied().unwrap_or(0)]);
            } else if code > setup.min_keycode && !modifiers.contains(&code) {
                spare.push(code);
            }
        }
        let keyboard = Self { display, layout, spare, lent: BTreeMap::new(), before: state(display)? };
        keyboard.lock(ModMask::from(0u16), Group::from(0u8)).map(|()| keyboard)
    }

    /// The modifiers that change what a key gives. Num Lock is not one, as the keypad is not used.
    fn locks(&self) -> ModMask {
        ModMask::from(u16::from(self.before.locked_mods) & !u16::from(ModMask::M2))
    }

    fn lock(&self, on: ModMask, group: Group) -> Result<()> {
        let (device, latched) = (ID::USE_CORE_KBD.into(), self.before.latched_mods);
        let switches = u8::from(self.before.locked_group) != 0;
        Ok(self
            .display
            .x
            .xkb_latch_lock_state(device, self.locks(), on, switches, group, latched, false, 0)?
            .check()?)
    }

    /// Its key, and whether that takes Shift.
    fn find(&self, key: Key) -> Option<(Keycode, bool)> {
        self.layout.iter().chain(&self.lent).find_map(|(&code, &[plain, shifted])| match key {
            _ if key.is(plain) => Some((code, false)),
            Key::Character(_) if key.is(shifted) => Some((code, true)),
            _ => None,
        })
    }

    fn modifier(&self, left: u32) -> Result<Keycode> {
        // The right one's symbol comes next.
        let found = [left, left + 1].into_iter().find_map(|symbol| self.find(Key::Symbol(symbol)));
        found
            .map(|(code, _)| code)
            .ok_or_else(|| Error::Unavailable("The keyboard lacks that modifier.".to_owned()))
    }

    fn map(&self, code: Keycode, symbols: [u32; 2]) -> Result<()> {
        Ok(self.display.x.change_keyboard_mapping(1, code, 2, &symbols)?.check()?)
    }

    /// Lends keys to as many of the coming strokes as there is room for. Text can use each with Shift too.
    fn lend(&mut self, coming: &[Stroke], is_text: bool) -> Result<()> {
        if !self.lent.is_empty() {
            std::thread::sleep(CATCHING_UP);
        }
        let (earlier, mut wanted) = (std::mem::take(&mut self.lent), Vec::new());
        let levels = if is_text { 2 } else { 1 };
        for Stroke { key, .. } in coming {
            if wanted.len() < self.spare.len() * levels
                && !wanted.contains(&key.symbol())
                && self.find(*key).is_none()
            {
                wanted.push(key.symbol());
            }
        }
        self.lent = earlier;
        for (&code, symbols) in self.spare.iter().zip(wanted.chunks(levels)) {
            // Alone, a capital would stand for its small letter.
            let symbols = [symbols[0], symbols[symbols.len() - 1]];
            self.lent.insert(code, symbols);
            self.map(code, symbols)?;
        }
        Ok(())
    }

    /// Each stroke's keys go down and up in one write, so none stays down even if this process is killed.
    pub(crate) fn give(
        mut self,
        strokes: &[Stroke],
        is_text: bool,
        target: Option<Target>,
        stop: &AtomicBool,
    ) -> Result<()> {
        let lacking =
            || Error::Unavailable("The keyboard lacks a character of that, and has no spare key.".to_owned());
        if self.spare.is_empty() && strokes.iter().any(|stroke| self.find(stroke.key).is_none()) {
            return Err(lacking());
        }
        for (done, Stroke { modifiers, key }) in strokes.iter().enumerate() {
            if self.find(*key).is_none() {
                self.lend(&strokes[done..], is_text)?;
            }
            let (code, shifted) = self.find(*key).ok_or_else(lacking)?;
            let shift = (shifted && !modifiers.contains(&key::Shift_L)).then_some(key::Shift_L);
            let held = modifiers.iter().copied().chain(shift).map(|symbol| self.modifier(symbol));
            let codes = held.chain([Ok(code)]).collect::<Result<Vec<_>>>()?;
            if self.display.focused()? != target {
                return Err(Error::Changed(format!(
                    "The focus left the window after {done} of {} keys, so the rest were not pressed.",
                    strokes.len()
                )));
            }
            go_on(stop)?;
            codes.iter().try_for_each(|&code| self.display.fake(KEY_PRESS_EVENT, code, (0, 0)))?;
            codes.iter().rev().try_for_each(|&code| self.display.fake(KEY_RELEASE_EVENT, code, (0, 0)))?;
            self.display.settle()?;
            std::thread::sleep(BETWEEN_KEYS);
        }
        Ok(())
    }
}

impl Drop for Keyboard<'_> {
    fn drop(&mut self) {
        if !self.lent.is_empty() {
            std::thread::sleep(CATCHING_UP);
        }
        // These fail only if the connection has gone.
        drop(self.lent.keys().try_for_each(|&code| self.map(code, [0, 0])));
        drop(self.lock(self.locks(), self.before.locked_group));
    }
}
