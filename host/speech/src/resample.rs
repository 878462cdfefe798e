//! Brings sound to Whisper's rate as it is decoded, so that a high rate takes no more memory.

use palisade_weights::brief;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler, WindowFunction};

use crate::{Error, RATE};

const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;

#[derive(Default)]
pub(crate) struct Resampled {
    samples: Vec<f32>,
    run: Option<Run>,
}

/// A stretch at one rate other than Whisper's.
struct Run {
    rate: u32,
    resampler: Fft<f32>,
    /// Where its output starts.
    start: usize,
    /// How many samples it has been given.
    given: u64,
    /// Those that do not fill a block yet.
    pending: Vec<f32>,
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Undecodable(brief(error))
}

impl Run {
    fn new(rate: u32, start: usize) -> Result<Self, Error> {
        let (from, window) = (rate as usize, WindowFunction::BlackmanHarris2);
        let resampler = Fft::new_custom(from, RATE, (from / 20).max(256), 1, 1, window, FixedSync::Both);
        Ok(Self { rate, resampler: resampler.map_err(failed)?, start, given: 0, pending: Vec::new() })
    }

    fn drain(&mut self, samples: &mut Vec<f32>) -> Result<(), Error> {
        let size = self.resampler.input_frames_next();
        for block in self.pending.chunks_exact(size) {
            let block = InterleavedSlice::new(block, 1, size).map_err(failed)?;
            samples.extend(self.resampler.process(&block, None).map_err(failed)?.take_data());
        }
        self.pending.drain(..self.pending.len() / size * size);
        Ok(())
    }
}

impl Resampled {
    pub(crate) fn count(&self) -> usize {
        self.samples.len()
    }

    pub(crate) fn push(
        &mut self,
        rate: u32,
        samples: impl ExactSizeIterator<Item = f32>,
    ) -> Result<(), Error> {
        if !RATES.contains(&rate) {
            return Err(Error::Rate(rate));
        } else if self.run.as_ref().map_or(RATE as u32, |run| run.rate) != rate {
            self.end_run()?;
            self.run = (rate as usize != RATE).then(|| Run::new(rate, self.samples.len())).transpose()?;
        }
        let Some(run) = &mut self.run else {
            self.samples.extend(samples);
            return Ok(());
        };
        run.given += samples.len() as u64;
        run.pending.extend(samples);
        run.drain(&mut self.samples)
    }

    /// Pushes the last samples out with silence, and takes the filter's delay off the start.
    fn end_run(&mut self) -> Result<(), Error> {
        let Some(mut run) = self.run.take() else { return Ok(()) };
        let delay = run.resampler.output_delay();
        let end = run.start + delay + (run.given * RATE as u64 / u64::from(run.rate)) as usize;
        while self.samples.len() < end {
            run.pending.resize(run.resampler.input_frames_next(), 0.0);
            run.drain(&mut self.samples)?;
        }
        self.samples.truncate(end);
        self.samples.drain(run.start..run.start + delay);
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Vec<f32>, Error> {
        self.end_run().map(|()| self.samples)
    }
}
