//! Picks the likeliest token at each step that keeps to the form of a transcript, and leads out of loops.
//!
//! The form is a timestamp, text and a later timestamp, any number of times. Time thus bounds a loop of whole phrases.

use std::ops::Range;

use crate::Error;

/// A piece starts with its sound, so the first phrase starts within this many ticks.
const LATEST_START: usize = 50;
/// Text is a loop once it has come this often in a row, and fills this many tokens.
const LOOP_TURNS: usize = 4;
const LOOP_TOKENS: usize = 24;
const MAX_LOOPS: usize = 3;

/// Which tokens are which, as in the vocabulary.
pub(crate) struct Form<'a> {
    pub(crate) end: usize,
    pub(crate) zero: usize,
    pub(crate) unspoken: &'a [usize],
    /// How many the model has room for.
    pub(crate) room: usize,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Phrase {
    /// In ticks.
    pub(crate) start: usize,
    /// `None` if the model has not said.
    pub(crate) end: Option<usize>,
    pub(crate) tokens: Vec<usize>,
}

pub(crate) struct Found {
    pub(crate) phrases: Vec<Phrase>,
    /// The mean logarithm of the tokens' probabilities.
    pub(crate) confidence: f32,
    /// Whether the model has ended it, and not a limit.
    pub(crate) is_whole: bool,
}

pub(crate) fn likeliest(scores: &[f32], among: impl Iterator<Item = usize>) -> Option<usize> {
    among.max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
}

/// What is taken off each of these scores to give the logarithm of its probability among them.
pub(crate) fn total(scores: &[f32]) -> f32 {
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    most + scores.iter().map(|score| (score - most).exp()).sum::<f32>().ln()
}

impl Form<'_> {
    /// With the logarithm of its probability.
    fn next(&self, said: &[usize], scores: &mut [f32]) -> (usize, f32) {
        let (all, is_time) = (scores.len(), |token: &usize| *token >= self.zero);
        let mut forbid =
            |tokens: Range<usize>| scores[tokens.start.min(all)..tokens.end.min(all)].fill(f32::NEG_INFINITY);
        self.unspoken.iter().for_each(|&token| forbid(token..token + 1));
        forbid(self.end + 1..self.zero);
        let (times, latest) =
            (said.iter().copied().filter(is_time).count(), said.iter().copied().rfind(is_time));
        match latest {
            None => {
                forbid(0..self.zero);
                forbid(self.zero + LATEST_START + 1..all);
            }
            Some(latest) if times % 2 == 0 => {
                forbid(0..self.end);
                forbid(self.zero..latest);
            }
            Some(_) if said.last().is_some_and(is_time) => forbid(self.zero..all),
            Some(latest) => forbid(self.zero..latest + 1),
        }
        // The chance of a timestamp is spread over its neighbours.
        let best = likeliest(scores, 0..self.zero).unwrap_or(self.end);
        let token = match total(&scores[self.zero..]) > scores[best] {
            true => likeliest(scores, self.zero..all).unwrap_or(self.end),
            false => best,
        };
        (token, scores[token] - total(scores))
    }

    /// `score` gives the scores of what follows these tokens.
    pub(crate) fn search(
        &self,
        mut score: impl FnMut(&[usize]) -> Result<Vec<f32>, Error>,
    ) -> Result<Found, Error> {
        let (mut said, mut chances, mut barred, mut loops) = (Vec::new(), Vec::new(), None, 0);
        let is_whole = loop {
            if said.len() >= self.room || loops > MAX_LOOPS {
                break false;
            }
            let mut scores = score(&said)?;
            if !scores.iter().all(|score| score.is_finite()) {
                return Err(Error::failed("its weights give no numbers"));
            } else if let Some(token) = barred.take() {
                scores[token] = f32::NEG_INFINITY;
            }
            let (token, chance) = self.next(&said, &mut scores);
            chances.push(chance);
            if token == self.end {
                break true;
            }
            said.push(token);
            if let Some(second) = second_turn(&said) {
                (barred, loops) = (Some(said[second]), loops + 1);
                said.truncate(second);
                chances.truncate(second);
            }
        };
        let confidence = chances.iter().sum::<f32>() / chances.len() as f32;
        Ok(Found { phrases: self.phrases(&said), confidence, is_whole })
    }

    fn phrases(&self, said: &[usize]) -> Vec<Phrase> {
        let mut phrases = Vec::<Phrase>::new();
        for &token in said {
            match (phrases.last_mut().filter(|phrase| phrase.end.is_none()), token.checked_sub(self.zero)) {
                (Some(open), None) => open.tokens.push(token),
                (Some(open), end) => open.end = end,
                (None, start) => {
                    phrases.push(Phrase { start: start.unwrap_or(0), end: None, tokens: Vec::new() })
                }
            }
        }
        phrases.retain(|phrase| !phrase.tokens.is_empty());
        phrases
    }
}

/// If the tokens end in a loop, where it first repeats itself.
fn second_turn(said: &[usize]) -> Option<usize> {
    (1..=said.len() / LOOP_TURNS).find_map(|period| {
        let repeated =
            said.iter().rev().zip(said.iter().rev().skip(period)).take_while(|(a, b)| a == b).count();
        (repeated + period >= LOOP_TOKENS.max(LOOP_TURNS * period)).then_some(said.len() - repeated)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORM: Form = Form { end: 10, zero: 12, unspoken: &[9], room: 400 };

    fn preferring(tokens: &[usize]) -> Result<Vec<f32>, Error> {
        let rank = |token| tokens.iter().position(|&liked| liked == token).unwrap_or(9);
        Ok((0..112).map(|token| -10.0 * rank(token) as f32).collect())
    }

    #[test]
    fn a_loop_is_cut_to_one_turn_and_what_follows_it_is_kept() {
        let found = FORM.search(|said| match said.last() {
            None => preferring(&[12]),
            Some(12) => preferring(&[9, 1]),
            Some(1) => preferring(&[2]),
            Some(2) => preferring(&[1, 3]),
            Some(3) => preferring(&[62]),
            Some(_) => preferring(&[10]),
        });
        assert_eq!(found.unwrap().phrases, [Phrase { start: 0, end: Some(50), tokens: vec![1, 2, 3] }]);
    }

    #[test]
    fn a_model_that_only_loops_is_stopped() {
        let found = FORM.search(|_| preferring(&[1, 2, 12])).unwrap();
        assert!(!found.is_whole && found.phrases[0].tokens.len() < LOOP_TOKENS, "{:?}", found.phrases);
    }

    #[test]
    fn whatever_the_scores_time_goes_forward() {
        let mut random = fastrand::Rng::with_seed(15);
        for _ in 0..300 {
            let mut score = |token| random.f32() * if token < FORM.end { 30.0 } else { 20.0 };
            let phrases = FORM.search(|_| Ok((0..112).map(&mut score).collect())).unwrap().phrases;
            assert!(phrases.iter().flat_map(|phrase| [Some(phrase.start), phrase.end]).flatten().is_sorted());
            assert!(phrases.iter().flat_map(|phrase| &phrase.tokens).all(|&token| token < 9));
        }
    }
}
