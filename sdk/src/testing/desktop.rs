//! The fake of `palisade:desktop/desktop`: a screen that never changes, and a user who approves everything.
#![allow(missing_docs, reason = "the WIT documents each function")]

use super::world::{World, denied, permitted};
pub use crate::bindings::palisade::desktop::desktop::{Extent, Point};
use crate::{Effects, Error, Part, Result};

/// A call that was allowed, with its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Deed {
    Capture(Point, Extent, Extent),
    Move(Point),
    Click(Point, String, u8),
    Scroll(Point, i32, i32),
    Drag(Point, Point),
    Type(String),
    Press(String),
}

fn screen(world: &World) -> Result<(Extent, Vec<u8>)> {
    world.screen.clone().ok_or_else(|| denied("The desktop is off; `Host::screen` turns it on."))
}

fn record(effects: Effects, points: &[Point], deed: Deed) -> Result<Vec<u8>> {
    permitted("desktop", Effects::EXTERNAL | effects, |world| {
        let ((width, height), png) = screen(world)?;
        if let Some(point) = points.iter().find(|(x, y)| *x >= width || *y >= height) {
            return Err(Error::invalid(format!(
                "{point:?} is off the screen, which is {width} by {height}."
            )));
        }
        world.deeds.push(deed);
        Ok(png)
    })
}

fn give(points: &[Point], deed: Deed) -> Result<()> {
    record(Effects::WRITE, points, deed).map(drop)
}

pub fn size() -> Result<Extent> {
    permitted("desktop", Effects::EXTERNAL, |world| Ok(screen(world)?.0))
}

pub fn capture(corner: Point, area: Extent, shown: Extent) -> Result<Part> {
    let last = |start: u32, length: u32| start.saturating_add(length).wrapping_sub(1);
    let points = [corner, (last(corner.0, area.0), last(corner.1, area.1))];
    let data = record(Effects::empty(), &points, Deed::Capture(corner, area, shown))?;
    Ok(Part { media_type: "image/png".to_owned(), data })
}

pub fn move_to(to: Point) -> Result<()> {
    give(&[to], Deed::Move(to))
}

pub fn click(at: Point, button: &str, count: u8) -> Result<()> {
    give(&[at], Deed::Click(at, button.to_owned(), count))
}

pub fn scroll(at: Point, right: i32, down: i32) -> Result<()> {
    give(&[at], Deed::Scroll(at, right, down))
}

pub fn drag(start: Point, end: Point) -> Result<()> {
    give(&[start, end], Deed::Drag(start, end))
}

pub fn type_text(text: &str) -> Result<()> {
    give(&[], Deed::Type(text.to_owned()))
}

pub fn press(keys: &str) -> Result<()> {
    give(&[], Deed::Press(keys.to_owned()))
}
