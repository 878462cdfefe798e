//! Brings sound to Whisper's rate as it is decoded, so that a high rate takes no more memory.

use std::ops::{Range, RangeInclusive};

use palisade_weights::brief;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler, WindowFunction};

use crate::{Error, RATE};

const RATES: RangeInclusive<u32> = 1000..=768_000;

#[derive(Default)]
pub(crate) struct Resampled {
    /// Those that are ready, and have not been taken away.
    pub(crate) samples: Vec<f32>,
    run: Option<Run>,
}

/// A stretch at one rate other than Whisper's.
struct Run {
    rate: u32,
    resampler: Fft<f32>,
    /// How many samples the filter has put out.
    made: usize,
    /// How many samples it has been given.
    given: u64,
    /// Those that do not fill a block yet.
    pending: Vec<f32>,
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Undecodable(brief(error))
}

impl Run {
    fn new(rate: u32) -> Result<Self, Error> {
        let (from, window) = (rate as usize, WindowFunction::BlackmanHarris2);
        let resampler = Fft::new_custom(from, RATE, (from / 20).max(256), 1, 1, window, FixedSync::Both);
        Ok(Self { rate, resampler: resampler.map_err(failed)?, made: 0, given: 0, pending: Vec::new() })
    }

    /// The part of the output that is the sound so far. The filter's delay comes before it.
    fn sound(&self) -> Range<usize> {
        let delay = self.resampler.output_delay();
        delay..delay + (self.given * RATE as u64 / u64::from(self.rate)) as usize
    }

    fn drain(&mut self, samples: &mut Vec<f32>) -> Result<(), Error> {
        let (size, sound) = (self.resampler.input_frames_next(), self.sound());
        for block in self.pending.chunks_exact(size) {
            let block = InterleavedSlice::new(block, 1, size).map_err(failed)?;
            let output = self.resampler.process(&block, None).map_err(failed)?.take_data();
            let within = |at: usize| at.saturating_sub(self.made).min(output.len());
            samples.extend_from_slice(&output[within(sound.start)..within(sound.end)]);
            self.made += output.len();
        }
        self.pending.drain(..self.pending.len() / size * size);
        Ok(())
    }
}

impl Resampled {
    pub(crate) fn push(
        &mut self,
        rate: u32,
        samples: impl ExactSizeIterator<Item = f32>,
    ) -> Result<(), Error> {
        if !RATES.contains(&rate) {
            return Err(Error::Rate(rate));
        } else if self.run.as_ref().map_or(RATE as u32, |run| run.rate) != rate {
            self.end_run()?;
            self.run = (rate as usize != RATE).then(|| Run::new(rate)).transpose()?;
        }
        let Some(run) = &mut self.run else {
            self.samples.extend(samples);
            return Ok(());
        };
        run.given += samples.len() as u64;
        run.pending.extend(samples);
        run.drain(&mut self.samples)
    }

    /// Pushes the last samples out with silence.
    pub(crate) fn end_run(&mut self) -> Result<(), Error> {
        let Some(mut run) = self.run.take() else { return Ok(()) };
        while run.made < run.sound().end {
            run.pending.resize(run.resampler.input_frames_next(), 0.0);
            run.drain(&mut self.samples)?;
        }
        Ok(())
    }
}
