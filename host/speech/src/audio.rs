//! From the bytes of a recording, in any of the formats, to one channel at Whisper's rate, a stretch at a time.

use std::io::{Cursor, ErrorKind};
use std::ops::Range;

use palisade_weights::brief;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Flaw;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::{FORMAT_ID_ADTS, FORMAT_ID_MKV, FORMAT_ID_MP3};
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;

use crate::opus::Opus;
use crate::pauses::{Loudness, Meter, TICK};
use crate::resample::Resampled;
use crate::{Error, MAX_HOURS, RATE};

const MAX_SECONDS: usize = MAX_HOURS * 3600;
/// A header's length can count a codec's delay and padding. If more than this is missing, sound has been lost.
const SLACK_SECONDS: f64 = 0.25;
/// Within so many, the sound begins.
const WAV_HEADER_BYTES: usize = 256;
/// Its last byte counts those that follow, which add up to the length of the page's body.
const OGG_HEADER_BYTES: usize = 27;
/// So many samples are measured at a time.
const STEP: usize = 50 * TICK;

/// Sound that has been checked and measured. Its samples would take 230 MB an hour, so they are decoded
/// again as they are needed.
pub struct Recording {
    bytes: Vec<u8>,
    /// In samples.
    length: usize,
    pub(crate) loudness: Loudness,
    pub(crate) damaged: bool,
}

/// One pass over a recording, which holds little more than the last stretch.
pub(crate) struct Playback<'a> {
    reader: Box<dyn FormatReader + 'a>,
    track: Track,
    /// Of the last packet.
    frames: Vec<f32>,
    sound: Resampled,
    /// How many samples came before those that are held.
    passed: usize,
    ended: bool,
    /// The last thing that could not be read.
    flaw: Option<Flaw>,
}

enum Codec {
    Opus(Box<Opus>),
    Other(Box<dyn AudioDecoder>),
}

/// The track that is listened to.
struct Track {
    id: u32,
    codec: Codec,
    /// By its header, unless that has the huge number that a program writes to a pipe.
    seconds: Option<f64>,
}

fn undecodable(flaw: Flaw) -> Error {
    Error::Undecodable(match flaw {
        Flaw::IoError(_) => "it ends too soon".to_owned(),
        Flaw::Unsupported(what) if what.contains("probe") => "its format is unknown".to_owned(),
        Flaw::Unsupported(what) if what.contains("(codec)") => "its codec is unknown".to_owned(),
        flaw => brief(flaw),
    })
}

fn open<'a>(source: Box<dyn MediaSource + 'a>) -> Result<Box<dyn FormatReader + 'a>, Flaw> {
    let (probe, stream) =
        (symphonia::default::get_probe(), MediaSourceStream::new(source, Default::default()));
    probe.probe(&Hint::new(), stream, FormatOptions::default(), MetadataOptions::default())
}

fn packets_of(bytes: &[u8]) -> Result<Box<dyn FormatReader + '_>, Error> {
    let stream = || open(Box::new(ReadOnlySource::new(bytes)));
    match open(Box::new(Cursor::new(bytes))) {
        // For a file of these with no length, Symphonia guesses one from its size. For a stream, it does not.
        Ok(reader) if [FORMAT_ID_MP3, FORMAT_ID_ADTS].contains(&reader.format_info().format) => {
            stream().map_err(undecodable)
        }
        Ok(reader) => Ok(reader),
        // A WebM file that is shorter than it claims is taken only as a stream.
        Err(flaw) => stream().map_err(|_| undecodable(flaw)),
    }
}

/// What a track's packets say of their length, which takes no decoding. They can leave some of it out.
fn stated_seconds(reader: &mut dyn FormatReader, id: u32) -> f64 {
    let tick = reader.tracks().iter().find(|track| track.id == id).and_then(|track| track.time_base);
    let packets = std::iter::from_fn(|| reader.next_packet().ok().flatten());
    let ticks: f64 =
        packets.filter(|packet| packet.track_id == id).map(|packet| packet.dur.get() as f64).sum();
    tick.map_or(0.0, |tick| ticks * f64::from(tick))
}

/// Ogg has no length at its start, and many recorders do not mark its last page. So only this shows a cut.
fn ends_inside_ogg_page(mut bytes: &[u8]) -> bool {
    fn after_page(page: &[u8]) -> Option<&[u8]> {
        let (header, rest) = page.split_first_chunk::<OGG_HEADER_BYTES>()?;
        let (lengths, body) = rest.split_at_checked(usize::from(header[OGG_HEADER_BYTES - 1]))?;
        body.get(lengths.iter().copied().map(usize::from).sum::<usize>()..)
    }
    while bytes.starts_with(b"OggS") {
        let Some(rest) = after_page(bytes) else { return true };
        bytes = rest;
    }
    false
}

/// A recorder that is killed leaves its lengths at 0. With all bits set, they mean "to the end".
fn mend_wav(bytes: &mut [u8]) {
    let empty = bytes.windows(8).take(WAV_HEADER_BYTES).position(|chunk| chunk == b"data\0\0\0\0");
    if let Some(at) = empty.filter(|_| bytes.starts_with(b"RIFF")) {
        bytes[4..8].fill(0xff);
        bytes[at + 4..at + 8].fill(0xff);
    }
}

impl Track {
    fn of(reader: &dyn FormatReader) -> Result<Self, Error> {
        let none = || Error::Undecodable("it has no sound track".to_owned());
        let track = reader.default_track(TrackType::Audio).or(reader.first_track(TrackType::Audio));
        let track = track.ok_or_else(none)?;
        let parameters = track.codec_params.as_ref().and_then(|all| all.audio()).ok_or_else(none)?;
        let codec = if parameters.codec == CODEC_ID_OPUS {
            let opus = Opus::new(parameters.extra_data.as_deref().unwrap_or_default());
            Codec::Opus(
                opus.map(Box::new)
                    .ok_or_else(|| Error::Undecodable("its Opus header is not valid".to_owned()))?,
            )
        } else {
            // Or else, of MP3 files that are joined end to end, all but the first would be trimmed as padding.
            let options = AudioDecoderOptions::default().gapless(false);
            let codecs = symphonia::default::get_codecs();
            Codec::Other(codecs.make_audio_decoder(parameters, &options).map_err(undecodable)?)
        };
        let seconds = if reader.format_info().format == FORMAT_ID_MKV {
            // It has only the length of the whole, and a film can outlast its sound.
            let length = reader.media_info().duration.zip(reader.media_info().time_base);
            length
                .filter(|_| reader.tracks().len() == 1)
                .map(|(ticks, tick)| ticks.get() as f64 * f64::from(tick))
        } else {
            // Ogg counts from the start of the stream that the recording is a part of.
            let before = track.start_ts.get().max(0) as f64;
            let length = track.num_frames.zip(parameters.sample_rate);
            length.map(|(frames, rate)| (frames as f64 - before) / f64::from(rate))
        };
        Ok(Self { id: track.id, codec, seconds: seconds.filter(|&seconds| seconds <= MAX_SECONDS as f64) })
    }

    /// Fills `samples`, channel by channel in turn. Returns the rate, and how many channels there are.
    fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> Result<(u32, usize), Flaw> {
        match &mut self.codec {
            Codec::Opus(opus) => match opus.decode(&packet.data, samples) {
                Some(channels) => Ok((RATE as u32, channels)),
                None => Err(Flaw::DecodeError("opus: invalid packet")),
            },
            Codec::Other(decoder) => {
                let sound = decoder.decode(packet)?;
                sound.copy_to_vec_interleaved(samples);
                Ok((sound.spec().rate(), sound.num_planes().max(1)))
            }
        }
    }
}

impl<'a> Playback<'a> {
    fn of(bytes: &'a [u8]) -> Result<Self, Error> {
        let reader = packets_of(bytes)?;
        let (track, sound) = (Track::of(&*reader)?, Resampled::default());
        Ok(Self { reader, track, frames: Vec::new(), sound, passed: 0, ended: false, flaw: None })
    }

    /// Those of these samples that there are, from -1 to 1. No stretch can start before an earlier one.
    pub(crate) fn stretch(&mut self, wanted: Range<usize>) -> Result<&[f32], Error> {
        loop {
            let before = wanted.start.saturating_sub(self.passed).min(self.sound.samples.len());
            self.sound.samples.drain(..before);
            self.passed += before;
            let held = self.sound.samples.len();
            if self.ended || held >= wanted.len() {
                return Ok(&self.sound.samples[..held.min(wanted.len())]);
            }
            self.advance()?;
        }
    }

    fn advance(&mut self) -> Result<(), Error> {
        match self.reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track.id => {
                match self.track.decode(&packet, &mut self.frames) {
                    Ok((rate, channels)) => {
                        self.sound.push(rate, self.frames.chunks_exact(channels).map(mixed))?
                    }
                    Err(flaw) => self.flaw = Some(flaw),
                }
            }
            Ok(Some(_)) => {}
            Ok(None) => self.ended = true,
            // What a browser records has no length, and just ends.
            Err(Flaw::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => self.ended = true,
            // Ogg files can be joined end to end.
            Err(Flaw::ResetRequired) => self.track = Track::of(&*self.reader)?,
            Err(flaw) => (self.flaw, self.ended) = (Some(flaw), true),
        }
        if self.ended { self.sound.end_run() } else { Ok(()) }
    }
}

impl Recording {
    /// Its format is told from its content. One that is damaged or cut short gives what can be read of it.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, Error> {
        if bytes.is_empty() {
            return Err(Error::Empty);
        }
        // Symphonia panics at a few impossible headers.
        std::panic::catch_unwind(|| Self::read(bytes))
            .unwrap_or(Err(Error::Undecodable("it is damaged".to_owned())))
    }

    fn read(mut bytes: Vec<u8>) -> Result<Self, Error> {
        mend_wav(&mut bytes);
        let mut playback = Playback::of(&bytes)?;
        // Decoding would take seconds to find that out.
        if stated_seconds(&mut *packets_of(&bytes)?, playback.track.id) > MAX_SECONDS as f64 + SLACK_SECONDS {
            return Err(Error::TooLong);
        }
        let (mut meter, mut length) = (Meter::default(), 0);
        while let samples @ [_, ..] = playback.stretch(length..length + STEP)? {
            meter.measure(samples);
            length += samples.len();
            if length > MAX_SECONDS * RATE {
                return Err(Error::TooLong);
            }
        }
        let (flaw, promised) = (playback.flaw.take(), playback.track.seconds);
        drop(playback);
        if length == 0 {
            return Err(flaw.map_or(Error::Empty, undecodable));
        }
        let damaged = flaw.is_some() || ends_inside_ogg_page(&bytes);
        let mut recording = Self { bytes, length, loudness: Loudness::of(meter), damaged };
        recording.damaged |= promised.is_some_and(|promised| recording.seconds() < promised - SLACK_SECONDS);
        Ok(recording)
    }

    pub(crate) fn play(&self) -> Result<Playback<'_>, Error> {
        Playback::of(&self.bytes)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.length as f64 / RATE as f64
    }
}

/// A file of floats can hold any number, or none.
fn mixed(frame: &[f32]) -> f32 {
    let mean = frame.iter().sum::<f32>() / frame.len() as f32;
    if mean.is_finite() { mean.clamp(-1.0, 1.0) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    fn tone(at: usize, rate: usize) -> f32 {
        0.5 * (TAU * (at * 220 % rate) as f32 / rate as f32).sin()
    }

    /// Two seconds of the tone.
    fn wav(rate: u32, channels: u16) -> Vec<u8> {
        let size = 4 * rate * u32::from(channels);
        let mut bytes = [&b"RIFF"[..], &(size + 36).to_le_bytes(), b"WAVEfmt \x10\0\0\0\x01\0"].concat();
        bytes.extend(channels.to_le_bytes());
        bytes.extend([rate, size / 2].map(u32::to_le_bytes).concat());
        bytes.extend([2 * channels, 16].map(u16::to_le_bytes).concat());
        bytes.extend([*b"data", size.to_le_bytes()].concat());
        for at in 0..2 * rate as usize {
            bytes.extend(((tone(at, rate as usize) * 32767.0) as i16).to_le_bytes().repeat(channels.into()));
        }
        bytes
    }

    fn samples_of(recording: &Recording) -> Vec<f32> {
        recording.play().unwrap().stretch(0..usize::MAX).unwrap().to_vec()
    }

    #[test]
    fn stretches_that_overlap_or_skip_are_parts_of_the_whole_and_little_else_is_held() {
        for rate in [16_000, 44_100] {
            let recording = Recording::decode(wav(rate, 1)).unwrap();
            let (whole, mut playback) = (samples_of(&recording), recording.play().unwrap());
            for wanted in [0..3000, 1000..2000, 1500..5000, 20_000..23_000, 31_000..34_000] {
                let expected = &whole[wanted.start..wanted.end.min(whole.len())];
                assert_eq!(playback.stretch(wanted).unwrap(), expected);
                assert!(playback.sound.samples.capacity() < RATE);
            }
            assert!(playback.stretch(40_000..41_000).unwrap().is_empty());
        }
    }

    #[test]
    fn any_rate_and_number_of_channels_gives_the_same_sound() {
        for (rate, channels) in [(1000, 1), (8000, 1), (11_025, 2), (16_000, 6), (22_051, 1), (192_000, 1)] {
            let recording = Recording::decode(wav(rate, channels)).unwrap();
            let samples = samples_of(&recording);
            assert_eq!(
                (samples.len(), recording.length, recording.damaged),
                (2 * RATE, 2 * RATE, false),
                "{rate}"
            );
            let middle = RATE / 2..3 * RATE / 2;
            let worst = middle.map(|at| (samples[at] - tone(at, RATE)).abs()).fold(0.0, f32::max);
            assert!(worst < 0.05, "{rate}: {worst}");
        }
        assert!(matches!(Recording::decode(wav(999, 1)), Err(Error::Rate(999))));
    }

    #[test]
    fn a_recording_that_is_cut_short_gives_its_start_and_says_so() {
        let recording = Recording::decode(wav(16_000, 1)[..RATE].to_vec()).unwrap();
        assert!(recording.damaged && (0.4..0.5).contains(&recording.seconds()), "{}", recording.seconds());
    }

    #[test]
    fn an_ogg_file_is_cut_unless_it_ends_with_a_page() {
        let page = [&b"OggS"[..], &[0; 22], &[2, 255, 3], &[7; 258]].concat();
        let whole = page.repeat(2);
        let cut = |length: &usize| ends_inside_ogg_page(&whole[..*length]);
        assert!((page.len() + 4..whole.len()).all(|length| cut(&length)));
        assert!(![page.len(), whole.len()].iter().any(cut));
        assert!(!ends_inside_ogg_page(&[&whole[..], b"TAG"].concat()));
    }

    #[test]
    fn the_packets_give_the_length_where_the_header_does_not() {
        let mut bytes = wav(8000, 2);
        bytes[40..44].fill(0);
        mend_wav(&mut bytes);
        let seconds = stated_seconds(&mut *packets_of(&bytes).unwrap(), 0);
        assert!((1.8..2.1).contains(&seconds), "{seconds}");
    }

    #[test]
    fn no_damage_to_a_header_gives_samples_out_of_range() {
        let (whole, mut random) = (wav(16_000, 1), fastrand::Rng::with_seed(10));
        for _ in 0..200 {
            let mut bytes = whole[..random.usize(44..2000)].to_vec();
            // The rate stays, as an odd one takes long to plan for.
            let at = random.choice(Vec::from_iter((0..24).chain(28..44))).unwrap();
            bytes[at] = random.u8(..);
            if let Ok(recording) = Recording::decode(bytes) {
                assert!(samples_of(&recording).iter().all(|sample| sample.abs() <= 1.0));
            }
        }
    }
}
