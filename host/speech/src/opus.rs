//! Opus, which Symphonia finds in a container and cannot decode.

use ropus::OpusMSDecoder;

use crate::RATE;

/// A packet lasts at most 120 ms.
const MAX_FRAMES: usize = RATE * 120 / 1000;

pub(crate) struct Opus {
    decoder: OpusMSDecoder,
    channels: usize,
    pcm: Vec<i16>,
}

impl Opus {
    /// From the identification header of RFC 7845. Its few milliseconds to skip are near silence, and are kept.
    pub(crate) fn new(header: &[u8]) -> Option<Self> {
        let header = header.strip_prefix(b"OpusHead")?;
        let (channels, streams, coupled, mapping) = match header.get(10..)? {
            // The decoder mixes stereo down by itself.
            [0, ..] => (1, 1, 0, &[0][..]),
            [_, streams, coupled, mapping @ ..] => {
                (header[1], *streams, *coupled, mapping.get(..header[1].into())?)
            }
            _ => return None,
        };
        let decoder =
            OpusMSDecoder::new(RATE as i32, channels.into(), streams.into(), coupled.into(), mapping);
        let channels = usize::from(channels);
        Some(Self { decoder: decoder.ok()?, channels, pcm: vec![0; MAX_FRAMES * channels] })
    }

    /// Fills `samples`, at Whisper's rate, and returns how many channels take turns in them.
    pub(crate) fn decode(&mut self, packet: &[u8], samples: &mut Vec<f32>) -> Option<usize> {
        samples.clear();
        if !packet.is_empty() {
            let length = packet.len().try_into().ok()?;
            let frames = self.decoder.decode(Some(packet), length, &mut self.pcm, MAX_FRAMES as i32, false);
            let pcm = self.pcm.get(..usize::try_from(frames.ok()?).ok()? * self.channels)?;
            samples.extend(pcm.iter().map(|&sample| f32::from(sample) / 32768.0));
        }
        Some(self.channels)
    }
}

#[test]
fn no_header_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut taken = 0;
    for _ in 0..500 {
        let fields = (0..random.usize(..18)).map(|_| random.u8(..3));
        taken += usize::from(Opus::new(&Vec::from_iter(b"OpusHead".iter().copied().chain(fields))).is_some());
    }
    assert!((1..500).contains(&taken));
}
