//! The mouse.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use palisade_policy::Gesture;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, MOTION_NOTIFY_EVENT,
};

use crate::Pair;
use crate::display::{Display, go_on};
use crate::error::{Error, Result};

const BUTTONS: [&str; 3] = ["left", "middle", "right"];
const MAX_CLICKS: u8 = 3;
const MAX_NOTCHES: u32 = 100;
/// Programs tell a drag from a click by the moves on its way.
const DRAG_STEPS: u32 = 12;
/// Long enough for a program to see the pointer come, and far inside the time for a double click.
const PAUSE: Duration = Duration::from_millis(15);

/// A button that is down until this is dropped.
struct Held<'a>(&'a Display, u8);

fn number(button: &str) -> Result<u8> {
    let found = (1..).zip(BUTTONS).find(|(_, name)| *name == button).map(|(number, _)| number);
    found.ok_or_else(|| Error::Invalid(format!("`{button:.40}` is no button. Give left, middle or right.")))
}

pub(crate) fn check(display: &Display, gesture: &Gesture) -> Result<()> {
    match gesture {
        Gesture::Click { count, .. } if !(1..=MAX_CLICKS).contains(count) => {
            Err(Error::Invalid(format!("Give a count of 1 to {MAX_CLICKS} clicks.")))
        }
        Gesture::Scroll { right, down, .. }
            if !(1..=MAX_NOTCHES).contains(&right.unsigned_abs().max(down.unsigned_abs())) =>
        {
            Err(Error::Invalid(format!(
                "Scroll down or right by 1 to {MAX_NOTCHES} notches, or by as many below 0."
            )))
        }
        Gesture::Click { at, button, .. } => number(button).and(display.place(*at)).map(drop),
        Gesture::Move(at) | Gesture::Scroll { at, .. } => display.place(*at).map(drop),
        Gesture::Drag { from, to } => display.place(*from).and(display.place(*to)).map(drop),
        Gesture::Type(_) | Gesture::Press(_) => Ok(()),
    }
}

/// The button that acts as this one. For a left-handed user, the first is the third.
fn physical(display: &Display, logical: u8) -> Result<u8> {
    let map = display.x.get_pointer_mapping()?.reply()?.map;
    Ok((1..=u8::MAX).zip(map).find(|&(_, acts_as)| acts_as == logical).map_or(logical, |(button, _)| button))
}

fn glide(display: &Display, to: Pair, stop: &AtomicBool) -> Result<()> {
    go_on(stop)?;
    display.fake(MOTION_NOTIFY_EVENT, 0, display.place(to)?)?;
    display.settle().map(|()| std::thread::sleep(PAUSE))
}

fn click(display: &Display, at: Pair, button: u8, times: u32, stop: &AtomicBool) -> Result<()> {
    let button = physical(display, button)?;
    for _ in 0..times {
        go_on(stop)?;
        // The user can have moved the mouse since.
        display.fake(MOTION_NOTIFY_EVENT, 0, display.place(at)?)?;
        display.fake(BUTTON_PRESS_EVENT, button, (0, 0))?;
        display.fake(BUTTON_RELEASE_EVENT, button, (0, 0))?;
        display.settle()?;
        std::thread::sleep(PAUSE);
    }
    Ok(())
}

pub(crate) fn give(display: &Display, gesture: &Gesture, stop: &AtomicBool) -> Result<()> {
    match *gesture {
        Gesture::Move(to) => glide(display, to, stop),
        Gesture::Click { at, ref button, count } => {
            glide(display, at, stop)?;
            click(display, at, number(button)?, count.into(), stop)
        }
        Gesture::Scroll { at, right, down } => {
            glide(display, at, stop)?;
            // The wheel is four more buttons: up, down, left and right.
            click(display, at, if down < 0 { 4 } else { 5 }, down.unsigned_abs(), stop)?;
            click(display, at, if right < 0 { 6 } else { 7 }, right.unsigned_abs(), stop)
        }
        Gesture::Drag { from, to } => {
            glide(display, from, stop)?;
            let held = Held(display, physical(display, 1)?);
            display.fake(BUTTON_PRESS_EVENT, held.1, (0, 0))?;
            (1..=DRAG_STEPS).try_for_each(|step| {
                let between = |from: u32, to: u32| (from * (DRAG_STEPS - step) + to * step) / DRAG_STEPS;
                glide(display, (between(from.0, to.0), between(from.1, to.1)), stop)
            })
        }
        Gesture::Type(_) | Gesture::Press(_) => Ok(()),
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        // It fails only if the connection has gone.
        drop(self.0.fake(BUTTON_RELEASE_EVENT, self.1, (0, 0)).and_then(|()| self.0.settle()));
    }
}
