//! Transcribes a recording, a piece at a time.

use std::ops::Range;
use std::path::Path;

use crate::files::{self, Config, WEIGHTS};
use crate::mel::Mel;
use crate::network::Network;
use crate::pauses::{Loudness, TICK};
use crate::search::{Form, Found, likeliest, total};
use crate::vocabulary::Vocabulary;
use crate::{Error, RATE, Recording, Segment, Transcript};

/// Text is taken for invented if the model finds it likelier than this that nobody speaks, and is not sure of it.
const NO_SPEECH: f32 = 0.5;
const SURE: f32 = -0.5;
/// If this many ticks of sound follow the last phrase, the model has stopped early.
const UNHEARD: usize = 30;
/// How far a timestamp can be from the pause that it means.
const SLACK: usize = 15;
/// So that each piece gets at least a second further.
const LEAST_STEP: usize = 50;
/// A quieter piece is made this loud.
const PEAK: f32 = 0.5;

/// A model in memory.
pub struct Whisper {
    config: Config,
    vocabulary: Vocabulary,
    mel: Mel,
    network: Network,
    /// The token of the one that was asked for.
    language: Option<usize>,
}

fn seconds(ticks: usize) -> f64 {
    (ticks * TICK) as f64 / RATE as f64
}

impl Whisper {
    /// From the [`PARTS`](crate::PARTS) in a folder. The `language` is a code, or `auto`.
    pub fn open(folder: &Path, language: &str) -> Result<Self, Error> {
        let config = Config::read(folder)?;
        let vocabulary = Vocabulary::read(folder, &config)?;
        let language = vocabulary.language(language)?;
        let network = Network::load(files::weights(folder)?, &config);
        let network = network.map_err(|error| WEIGHTS.invalid(error))?;
        Ok(Self { mel: Mel::new(config.num_mel_bins), config, vocabulary, network, language })
    }

    /// `progress` is told what part of it is done, from 0 to 1.
    pub fn transcribe(
        &self,
        recording: &Recording,
        mut progress: impl FnMut(f64),
    ) -> Result<Transcript, Error> {
        let Recording { loudness, damaged, .. } = recording;
        let mut transcript =
            Transcript { seconds: recording.seconds(), damaged: *damaged, ..Transcript::default() };
        let (mut playback, mut from, mut language) = (recording.play()?, 0, self.language);
        while let Some(piece) = loudness.piece(from) {
            progress(seconds(from) / transcript.seconds);
            from = piece.end;
            let sound = playback.stretch(piece.start * TICK..piece.end * TICK)?;
            let Some((mut found, spoken)) = self.hear(sound, language)? else { continue };
            from = settle(&mut found, &piece, loudness);
            for phrase in found.phrases {
                let text = self.vocabulary.text(&phrase.tokens);
                if !text.contains(char::is_alphanumeric) {
                    continue;
                }
                let time = |ticks: usize| seconds(from.min(piece.start + ticks)).min(transcript.seconds);
                let (start, end) = (time(phrase.start), time(phrase.end.unwrap_or(piece.len())));
                transcript.segments.push(Segment { start, end, text: text.trim().to_owned() });
                transcript.text += &text;
                // The first speech decides it, as a short piece is easily taken for another.
                language = spoken;
            }
        }
        transcript.text = transcript.text.trim().to_owned();
        transcript.language =
            (!transcript.text.is_empty()).then(|| self.vocabulary.code(language).to_owned());
        Ok(transcript)
    }

    /// With the language's token. `None` if nobody speaks.
    fn hear(&self, sound: &[f32], language: Option<usize>) -> Result<Option<(Found, Option<usize>)>, Error> {
        let Vocabulary { end, start, transcribe, no_speech, zero, languages, unspoken, .. } =
            &self.vocabulary;
        let gain = PEAK / sound.iter().fold(f32::EPSILON, |peak, sample| peak.max(sample.abs())).min(PEAK);
        let mel = self.mel.of(&Vec::from_iter(sound.iter().map(|sample| sample * gain)))?;
        let mut hearing = self.network.hear(mel)?;
        let first = hearing.after(*start, 0)?;
        let silence = (first[*no_speech] - total(&first)).exp();
        let language = language.or_else(|| likeliest(&first, languages.iter().map(|&(_, token)| token)));
        let (last, position) = match language {
            Some(language) => hearing.after(language, 1).map(|_| (*transcribe, 2))?,
            None => (*start, 0),
        };
        let form =
            Form { end: *end, zero: *zero, unspoken, room: self.config.max_target_positions - position };
        let found =
            form.search(|said| Ok(hearing.after(*said.last().unwrap_or(&last), position + said.len())?))?;
        Ok((silence <= NO_SPEECH || found.confidence > SURE).then_some((found, language)))
    }
}

/// Keeps the phrases that hold, and returns the tick to go on from: before the piece's end, if some is unheard.
fn settle(found: &mut Found, piece: &Range<usize>, loudness: &Loudness) -> usize {
    found.phrases.retain(|phrase| phrase.start < piece.len());
    // One that a limit has cut off is heard again, whole.
    if !found.is_whole && found.phrases.len() > 1 {
        found.phrases.pop_if(|last| last.end.is_none());
    }
    match found.phrases.last().and_then(|last| last.end).map(|end| piece.start + end.max(LEAST_STEP)) {
        Some(reached) if loudness.sounding(reached..piece.end) >= UNHEARD => {
            loudness.quietest(reached - SLACK..reached + SLACK, 3)
        }
        _ => piece.end,
    }
}
