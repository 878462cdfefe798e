//! The log-mel spectrogram that Whisper was trained on.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::{Error, RATE};

/// The columns of one spectrogram, which is 30 seconds.
pub(crate) const COLUMNS: usize = 3000;
const SPAN: usize = 400;
const HOP: usize = 160;
/// The logarithm of the least power that counts.
const FLOOR: f32 = -10.0;
/// Nor does any count that is this far below the loudest.
const RANGE: f32 = 8.0;

pub(crate) struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    /// Each is a triangle: its first frequency's index, and its weights from there.
    filters: Vec<(usize, Vec<f32>)>,
}

/// Slaney's scale is linear up to 1 kHz, which is 15 mels, and has 27 mels in each factor of 6.4 above.
fn hertz(mels: f64) -> f64 {
    if mels < 15.0 { mels * 1000.0 / 15.0 } else { 1000.0 * 6.4_f64.powf((mels - 15.0) / 27.0) }
}

impl Mel {
    pub(crate) fn new(bins: usize) -> Self {
        let top = 15.0 + 27.0 * (RATE as f64 / 2000.0).log(6.4);
        let filter = |bin: usize| {
            let [low, peak, high] =
                [0, 1, 2].map(|step| hertz(top * (bin + step) as f64 / (bins + 1) as f64));
            let spacing = (RATE / SPAN) as f64;
            let first = (low / spacing).ceil() as usize;
            let frequencies =
                (first..=SPAN / 2).map(|index| index as f64 * spacing).take_while(|&at| at < high);
            let height = |at: f64| ((at - low) / (peak - low)).min((high - at) / (high - peak));
            // Each has the same area.
            (first, frequencies.map(|at| (height(at) * 2.0 / (high - low)) as f32).collect())
        };
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(SPAN),
            window: (0..SPAN).map(|at| (PI * at as f32 / SPAN as f32).sin().powi(2)).collect(),
            filters: (0..bins).map(filter).collect(),
        }
    }

    /// A row of [`COLUMNS`] for each bin. Silence follows the samples.
    pub(crate) fn of(&self, samples: &[f32]) -> Result<Vec<f32>, Error> {
        let mut rows = vec![FLOOR; self.filters.len() * COLUMNS];
        let (mut frame, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        for column in 0..(samples.len() + SPAN / 2).div_ceil(HOP).min(COLUMNS) {
            for (at, (sample, weight)) in frame.iter_mut().zip(&self.window).enumerate() {
                // A frame is centred on its time, and the start is mirrored.
                *sample = weight * samples.get((column * HOP + at).abs_diff(SPAN / 2)).unwrap_or(&0.0);
            }
            self.fft.process(&mut frame, &mut spectrum).map_err(Error::failed)?;
            for (bin, (first, weights)) in self.filters.iter().enumerate() {
                let parts =
                    weights.iter().zip(&spectrum[*first..]).map(|(weight, part)| weight * part.norm_sqr());
                rows[bin * COLUMNS + column] = parts.sum::<f32>().log10().max(FLOOR);
            }
        }
        let least = rows.iter().copied().fold(FLOOR, f32::max) - RANGE;
        rows.iter_mut().for_each(|power| *power = (power.max(least) + 4.0) / 4.0);
        Ok(rows)
    }
}

#[test]
fn a_tone_of_15_mels_is_loudest_in_the_bin_nearest_to_that() {
    let tone = Vec::from_iter((0..RATE).map(|at| (2.0 * PI * (at % 16) as f32 / 16.0).sin()));
    // 8 kHz is 45.25 mels.
    for (bins, nearest) in [(80, 26), (128, 42)] {
        let rows = Mel::new(bins).of(&tone).unwrap();
        let loudest = (0..bins).max_by(|a, b| rows[a * COLUMNS + 50].total_cmp(&rows[b * COLUMNS + 50]));
        assert_eq!((rows.len(), loudest), (bins * COLUMNS, Some(nearest)));
    }
}
