//! Decoding a recording, and transcribing it with a local Whisper model.
//!
//! It parses recordings and models natively, and so runs only in a sandboxed process.

mod audio;
mod files;
mod mel;
mod network;
mod opus;
mod pauses;
mod resample;
mod search;
mod vocabulary;
mod whisper;

pub use audio::Recording;
pub use files::{GENERATION, PARTS, check_config};
use serde::{Deserialize, Serialize};
pub use vocabulary::check_language;
pub use whisper::Whisper;

/// The samples in a second of what Whisper hears.
pub const RATE: usize = 16_000;
/// A larger recording is refused.
pub const MAX_BYTES: usize = 256 << 20;
const MAX_HOURS: usize = 2;
const FORMATS: &str = "WAV, MP3, FLAC, Ogg, WebM or MP4 (PCM, MP3, FLAC, Vorbis, Opus or AAC-LC)";

/// What a recording says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    /// Empty if nobody speaks.
    pub text: String,
    /// Whisper's code for it, if anybody speaks.
    pub language: Option<String>,
    /// The recording's length.
    pub seconds: f64,
    /// Whether a part of the recording could not be decoded.
    pub damaged: bool,
    /// The text, a phrase or so at a time.
    pub segments: Vec<Segment>,
}

/// A stretch of speech. Its times are the model's estimates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// In seconds from the recording's start.
    pub start: f64,
    /// The same.
    pub end: f64,
    /// What is said.
    pub text: String,
}

/// Why there is no transcript.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("the recording is empty")]
    Empty,
    #[error("it is not a recording that can be read ({0}); use {FORMATS}")]
    Undecodable(String),
    #[error("the recording is longer than {MAX_HOURS} hours; cut it into parts")]
    TooLong,
    #[error("the recording has {0} samples a second, and must have from 1000 to 768000")]
    Rate(u32),
    #[error("the model does not know the language {0:?}; use auto, or one of: {1}")]
    Language(String, String),
    #[error(transparent)]
    Model(#[from] palisade_weights::Error),
}

impl Error {
    fn failed(cause: impl std::fmt::Display) -> Self {
        palisade_weights::Error::failed(cause).into()
    }
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::failed(error)
    }
}
