//! A part of the screen as a PNG.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt as _, ImageFormat, ImageOrder, VisualClass};

use crate::Pair;
use crate::display::Display;
use crate::error::{Error, Result};

/// Two monitors of 8K.
const MAX_PIXELS: u64 = 2 * 7680 * 4320;
/// A plugin can hand on no more.
const MAX_BYTES: usize = 30 << 20;

/// How the server lays out the root window's pixels.
struct Layout {
    bytes: usize,
    /// A row's length is a multiple of this many bytes.
    padding: usize,
    big_endian: bool,
    /// Of red, green and blue: the lowest bit, and the highest value.
    channels: [(u32, u32); 3],
}

impl Layout {
    fn of(Display { x, screen, .. }: &Display) -> Option<Self> {
        let mut visuals = screen.allowed_depths.iter().flat_map(|depth| &depth.visuals);
        let visual = visuals.find(|visual| visual.visual_id == screen.root_visual)?;
        let format = x.setup().pixmap_formats.iter().find(|format| format.depth == screen.root_depth)?;
        let masks = [visual.red_mask, visual.green_mask, visual.blue_mask];
        let is_direct = [VisualClass::TRUE_COLOR, VisualClass::DIRECT_COLOR].contains(&visual.class);
        (is_direct && [16, 24, 32].contains(&format.bits_per_pixel) && !masks.contains(&0)).then(|| Self {
            bytes: usize::from(format.bits_per_pixel / 8),
            padding: usize::from(format.scanline_pad / 8).max(1),
            big_endian: x.setup().image_byte_order == ImageOrder::MSB_FIRST,
            channels: masks.map(|mask| (mask.trailing_zeros(), mask >> mask.trailing_zeros())),
        })
    }

    fn value(&self, pixel: &[u8]) -> u32 {
        match (pixel, self.big_endian) {
            (&[a, b, c, d], false) => u32::from_le_bytes([a, b, c, d]),
            (_, false) => pixel.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)),
            (_, true) => pixel.iter().fold(0, |value, &byte| value << 8 | u32::from(byte)),
        }
    }

    /// As RGB. Each pixel is the mean of those that it covers, so that thin lines stay.
    fn shrink(
        &self,
        data: &[u8],
        [width, height]: [usize; 2],
        [across, down]: [usize; 2],
    ) -> Option<Vec<u8>> {
        let stride = (width * self.bytes).next_multiple_of(self.padding);
        let data = data.get(..stride * height)?;
        let [(red, reds), (green, greens), (blue, blues)] = self.channels;
        let mut rgb = Vec::with_capacity(across * down * 3);
        for row in 0..down {
            let rows = row * height / down..((row + 1) * height).div_ceil(down);
            for column in 0..across {
                let columns = column * width / across..((column + 1) * width).div_ceil(across);
                let (mut sums, mut count) = ([0u64; 3], 0);
                for y in rows.clone() {
                    for x in columns.clone() {
                        let start = y * stride + x * self.bytes;
                        let value = self.value(&data[start..start + self.bytes]);
                        sums[0] += u64::from(value >> red & reds);
                        sums[1] += u64::from(value >> green & greens);
                        sums[2] += u64::from(value >> blue & blues);
                        count += 1;
                    }
                }
                let mean = |sum: u64, most: u32| (sum * 255 / (count * u64::from(most))) as u8;
                rgb.extend_from_slice(&[mean(sums[0], reds), mean(sums[1], greens), mean(sums[2], blues)]);
            }
        }
        Some(rgb)
    }
}

fn encode(rgb: &[u8], (width, height): Pair) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::Up);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb)?;
    writer.finish().map(|()| file)
}

pub(crate) fn capture(display: &Display, corner: Pair, area: Pair, shown: Pair) -> Result<Vec<u8>> {
    if !(1..=area.0).contains(&shown.0) || !(1..=area.1).contains(&shown.1) {
        return Err(Error::Invalid(
            "An image has at least one pixel, and is no larger than its area.".to_owned(),
        ));
    }
    let (x, y) = display.place(corner)?;
    display.place((corner.0.saturating_add(area.0 - 1), corner.1.saturating_add(area.1 - 1)))?;
    let too_large = || Error::Invalid("That is too large for one image. Take it in parts.".to_owned());
    if u64::from(area.0) * u64::from(area.1) > MAX_PIXELS {
        return Err(too_large());
    }
    let layout = Layout::of(display).ok_or_else(|| {
        Error::Unavailable(
            "The screen has a palette of colours. Start its server with a depth of 24.".to_owned(),
        )
    })?;
    let image = display.x.get_image(
        ImageFormat::Z_PIXMAP,
        display.screen.root,
        x,
        y,
        area.0 as u16,
        area.1 as u16,
        !0,
    )?;
    let image = image.reply().map_err(|error| {
        Error::Unavailable(format!(
            "{} Under Wayland, it does not have the screen to show.",
            Error::from(error)
        ))
    })?;
    let [area, size] = [area, shown].map(|(width, height)| [width as usize, height as usize]);
    let rgb = layout
        .shrink(&image.data, area, size)
        .ok_or_else(|| Error::Server("its image is cut short".to_owned()))?;
    let file = encode(&rgb, shown).map_err(|error| Error::Server(error.to_string()))?;
    if file.len() > MAX_BYTES { Err(too_large()) } else { Ok(file) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_are_read_in_either_byte_order_past_the_padding_and_averaged() {
        let layout =
            |big_endian| Layout { bytes: 2, padding: 4, big_endian, channels: [(11, 31), (5, 63), (0, 31)] };
        let red_over_blue = [0x00, 0xf8, 9, 9, 0x1f, 0x00, 9, 9];
        assert_eq!(layout(false).shrink(&red_over_blue, [1, 2], [1, 2]).unwrap(), [255, 0, 0, 0, 0, 255]);
        assert_eq!(layout(false).shrink(&red_over_blue, [1, 2], [1, 1]).unwrap(), [127, 0, 127]);
        assert_eq!(layout(true).shrink(&[0x07, 0xe0, 9, 9], [1, 1], [1, 1]).unwrap(), [0, 255, 0]);
        assert_eq!(layout(false).shrink(&red_over_blue[..7], [1, 2], [1, 1]), None);
    }
}
