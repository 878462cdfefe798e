//! The screen as the model sees it: shrunk to a size that no provider shrinks again, so that its coordinates hold.

use palisade_sdk::desktop::{self, Extent, Point};
use palisade_sdk::{Error, Result};

/// Even as noise, this many are under the 3.5 MiB that an image can have.
const MAX_PIXELS: f64 = 1280.0 * 800.0;
const MAX_SIDE: f64 = 1568.0;
/// OpenAI shrinks an image whose shorter side is longer.
const MAX_SHORTER_SIDE: f64 = 768.0;

pub(crate) struct View {
    pub(crate) screen: Extent,
    pub(crate) shown: Extent,
}

/// With the same shape, and never larger.
pub(crate) fn fit((width, height): Extent) -> Extent {
    let (wide, high) = (f64::from(width), f64::from(height));
    let scale = (MAX_PIXELS / (wide * high)).sqrt().min(MAX_SIDE / wide.max(high));
    let scale = scale.min(MAX_SHORTER_SIDE / wide.min(high)).min(1.0);
    (((wide * scale).round() as u32).max(1), ((high * scale).round() as u32).max(1))
}

impl View {
    pub(crate) fn new(unscaled: Option<bool>) -> Result<Self> {
        let screen = desktop::size()?;
        Ok(Self { screen, shown: if unscaled == Some(true) { screen } else { fit(screen) } })
    }

    /// The screen's pixel under the middle of a screenshot's.
    pub(crate) fn point(&self, x: u32, y: u32) -> Result<Point> {
        let (width, height) = self.shown;
        if x >= width || y >= height {
            return Err(Error::invalid(format!(
                "({x}, {y}) is off the screen. Give x from 0 to {}, and y from 0 to {}.",
                width - 1,
                height - 1
            )));
        }
        Ok(((2 * x + 1) * self.screen.0 / (2 * width), (2 * y + 1) * self.screen.1 / (2 * height)))
    }

    /// The corner and the extent of what a part of a screenshot covers.
    pub(crate) fn area(&self, [x, y, width, height]: [u32; 4]) -> Result<(Point, Extent)> {
        let span = |start: u32, length: u32, shown: u32, screen: u32| {
            let end = start.checked_add(length).filter(|end| length > 0 && *end <= shown)?;
            let first = start * screen / shown;
            Some((first, (end * screen).div_ceil(shown) - first))
        };
        let spans =
            span(x, width, self.shown.0, self.screen.0).zip(span(y, height, self.shown.1, self.screen.1));
        spans.map(|((x, width), (y, height))| ((x, y), (width, height))).ok_or_else(|| {
            let (width, height) = self.shown;
            Error::invalid(format!("Give `area` as [x, y, width, height], inside {width} by {height}."))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pixel_of_a_screenshot_leads_to_one_that_it_covers() {
        for screen in [
            (1, 1),
            (1024, 768),
            (1366, 768),
            (1920, 1080),
            (3840, 2160),
            (5760, 1080),
            (1080, 2560),
            (32767, 9),
        ] {
            let view = View { screen, shown: fit(screen) };
            let (width, height) = view.shown;
            assert!(width <= screen.0 && height <= screen.1 && width * height < 1_030_000, "{screen:?}");
            for (x, y) in (0..width).map(|x| (x, x % height)) {
                let (point, (corner, area)) = (view.point(x, y).unwrap(), view.area([x, y, 1, 1]).unwrap());
                assert!((corner.0..corner.0 + area.0).contains(&point.0) && corner.0 + area.0 <= screen.0);
                assert!((corner.1..corner.1 + area.1).contains(&point.1) && corner.1 + area.1 <= screen.1);
            }
            assert!(view.point(width, 0).is_err() && view.point(0, height).is_err());
            assert!(view.area([1, 0, u32::MAX, 1]).is_err() && view.area([0, 0, 0, 1]).is_err());
        }
    }
}
