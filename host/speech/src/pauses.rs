//! Where a recording has sound, and where to cut it so that no word is split.

use std::ops::Range;

use crate::RATE;

/// The samples in a tick of 20 ms, which is also the step of Whisper's timestamps.
pub(crate) const TICK: usize = RATE / 50;
/// Whisper hears 30 seconds at a time.
const WINDOW: usize = 1500;
/// A cut comes no sooner in a window.
const EARLIEST_CUT: usize = 900;
/// Kept on each side of the sound, for a soft start or end.
const MARGIN: usize = 20;
/// A shorter sound is a click.
const SYLLABLE: usize = 4;
/// The noise is measured anew after this long, over as long again on each side.
const STRETCH: usize = 500;
/// A voice rises this far above steady noise.
const RISE: f32 = 1.5;
/// 70 dB below the loudest that there can be.
const FAINTEST: f32 = 0.0003;

/// It counts in ticks.
pub(crate) struct Loudness {
    levels: Vec<f32>,
    sounds: Vec<bool>,
}

/// Takes the level of each tick as the sound passes.
#[derive(Default)]
pub(crate) struct Meter {
    /// Rumble, and a microphone's offset, which are filtered out.
    slow: f32,
    levels: Vec<f32>,
}

impl Meter {
    /// Only the last samples of all can end inside a tick.
    pub(crate) fn measure(&mut self, samples: &[f32]) {
        let mut slow = samples.first().copied().filter(|_| self.levels.is_empty()).unwrap_or(self.slow);
        let mut power = |&sample: &f32| {
            slow += 0.1 * (sample - slow);
            (sample - slow) * (sample - slow)
        };
        let level = |tick: &[f32]| (tick.iter().map(&mut power).sum::<f32>() / tick.len() as f32).sqrt();
        self.levels.extend(samples.chunks(TICK).map(level));
        self.slow = slow;
    }
}

impl Loudness {
    pub(crate) fn of(Meter { levels, .. }: Meter) -> Self {
        let mut sounds = Vec::with_capacity(levels.len());
        for stretch in levels.chunks(STRETCH) {
            let from = sounds.len();
            let mut around =
                levels[from.saturating_sub(STRETCH)..levels.len().min(from + 2 * STRETCH)].to_vec();
            around.sort_by(f32::total_cmp);
            let least = FAINTEST.max(RISE * around[around.len() / 10]);
            sounds.extend(stretch.iter().map(|&level| level > least));
        }
        sounds.chunk_by_mut(|a, b| a == b).filter(|run| run.len() < SYLLABLE).for_each(|run| run.fill(false));
        Self { levels, sounds }
    }

    /// The next piece with sound in it. It fits a window, and ends in a pause.
    pub(crate) fn piece(&self, from: usize) -> Option<Range<usize>> {
        let first = from + self.sounds.get(from..)?.iter().position(|&sound| sound)?;
        let (start, all) = (first.saturating_sub(MARGIN).max(from), self.sounds.len());
        let mut end = all.min(start + WINDOW);
        if end < all && self.sounding(end - MARGIN..all.min(end + MARGIN)) > 0 {
            end = self.quietest(start + EARLIEST_CUT..end, MARGIN / 2);
        }
        let last = start + self.sounds[start..end].iter().rposition(|&sound| sound)?;
        Some(start..end.min(last + 1 + MARGIN))
    }

    /// How many of these have sound.
    pub(crate) fn sounding(&self, ticks: Range<usize>) -> usize {
        self.sounds.get(ticks).unwrap_or_default().iter().filter(|&&sound| sound).count()
    }

    /// The last of those with the least sound within `reach` of them.
    pub(crate) fn quietest(&self, ticks: Range<usize>, reach: usize) -> usize {
        let near =
            |&at: &usize| self.levels.iter().skip(at.saturating_sub(reach)).take(2 * reach).sum::<f32>();
        ticks.clone().rev().min_by(|a, b| near(a).total_cmp(&near(b))).unwrap_or(ticks.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measured(samples: &[f32], ticks_at_once: usize) -> Loudness {
        let mut meter = Meter::default();
        samples.chunks(ticks_at_once * TICK).for_each(|part| meter.measure(part));
        Loudness::of(meter)
    }

    #[test]
    fn every_word_is_whole_in_one_piece() {
        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..5 {
            let (mut samples, mut words) = (Vec::new(), Vec::new());
            while samples.len() < 100 * RATE {
                let pause = if random.u8(..50) == 0 { random.usize(..2000) } else { random.usize(5..40) };
                samples.extend((0..pause * TICK).map(|_| (random.f32() - 0.5) * 0.01));
                let (start, length) = (samples.len() / TICK, random.usize(8..30));
                samples.extend((0..length * TICK).map(|_| random.f32() - 0.5));
                words.push(start..start + length);
            }
            let loudness = measured(&samples, 7);
            assert_eq!(loudness.levels, measured(&samples, samples.len()).levels);
            let pieces =
                Vec::from_iter(std::iter::successors(loudness.piece(0), |last| loudness.piece(last.end)));
            assert!(pieces.iter().all(|piece| piece.len() <= WINDOW));
            for word in words {
                let holds = |piece: &Range<usize>| piece.start <= word.start && word.end <= piece.end;
                assert!(pieces.iter().any(holds), "{word:?} in {pieces:?}");
            }
        }
    }

    #[test]
    fn silence_hiss_hum_and_a_click_have_no_piece() {
        let mut random = fastrand::Rng::with_seed(13);
        let hiss = Vec::from_iter((0..3 * RATE).map(|_| random.f32() - 0.5));
        let hum = Vec::from_iter((0..3 * RATE).map(|at| (at as f32 * 0.02).sin()));
        let click = Vec::from_iter((0..3 * RATE).map(|at| f32::from(at == RATE)));
        for samples in [Vec::new(), vec![0.0; RATE], vec![0.3; RATE], hiss, hum, click] {
            assert_eq!(measured(&samples, 7).piece(0), None);
        }
    }
}
