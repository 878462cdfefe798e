//! A Whisper model's sizes and weights.

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use palisade_weights::{CONFIG, Error, Part, TOKENIZER};
use serde::Deserialize;
use serde_json::Value;

/// The tokens that are no speech. Without this file, they are in [`CONFIG`].
pub const GENERATION: Part = Part { name: "generation_config.json", max_bytes: 1 << 20 };
pub(crate) const WEIGHTS: Part = Part::weights(8 << 30);
/// The smallest first.
pub const PARTS: [Part; 4] = [CONFIG, GENERATION, TOKENIZER, WEIGHTS];

const MAX_HEADER_BYTES: u64 = 16 << 20;

#[derive(Debug, Deserialize)]
pub(crate) struct Config {
    pub(crate) num_mel_bins: usize,
    pub(crate) d_model: usize,
    pub(crate) encoder_layers: usize,
    pub(crate) encoder_attention_heads: usize,
    pub(crate) encoder_ffn_dim: usize,
    pub(crate) decoder_layers: usize,
    pub(crate) decoder_attention_heads: usize,
    pub(crate) decoder_ffn_dim: usize,
    pub(crate) max_target_positions: usize,
    pub(crate) vocab_size: usize,
    pub(crate) suppress_tokens: Option<Vec<i64>>,
}

#[derive(Deserialize)]
struct Generation {
    suppress_tokens: Option<Vec<i64>>,
}

/// A tensor's entry in the header of the weights.
#[derive(Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

impl Config {
    fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let given = palisade_weights::config(bytes, "whisper", "openai/whisper-base")?;
        let config: Self = serde_json::from_value(given.into()).map_err(|error| CONFIG.invalid(error))?;
        let divides = |heads: usize| heads > 0 && config.d_model > 0 && config.d_model.is_multiple_of(heads);
        let fits = divides(config.encoder_attention_heads)
            && divides(config.decoder_attention_heads)
            && (1..=256).contains(&config.num_mel_bins)
            && (16..=4096).contains(&config.max_target_positions)
            && config.vocab_size <= 1 << 20;
        fits.then_some(config).ok_or_else(|| CONFIG.invalid("its sizes do not fit together"))
    }

    pub(crate) fn read(folder: &Path) -> Result<Self, Error> {
        let mut config = Self::parse(&CONFIG.read(folder)?)?;
        if let Some(Generation { suppress_tokens }) = GENERATION.optional_json(folder)? {
            config.suppress_tokens = suppress_tokens.or(config.suppress_tokens);
        }
        Ok(config)
    }
}

/// Whether a model with this `config.json` can be run, before the rest of it is downloaded.
pub fn check_config(bytes: &[u8]) -> Result<(), Error> {
    Config::parse(bytes).map(drop)
}

pub(crate) fn weights(folder: &Path) -> Result<HashMap<String, Tensor>, Error> {
    let (file, size) = WEIGHTS.open(folder)?;
    tensors(file, size).map_err(|error| WEIGHTS.invalid(error))
}

/// One at a time: candle's own reader holds the whole file beside them, which doubles the memory.
fn tensors(mut file: impl Read + Seek, size: u64) -> io::Result<HashMap<String, Tensor>> {
    let mut bytes_at = |start: u64, end: u64| {
        if start > end || end > size {
            return Err(io::Error::other("it is cut short"));
        }
        let mut bytes = vec![0; (end - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    };
    let length = bytes_at(0, 8)?.iter().rev().fold(0, |length, &byte| length << 8 | u64::from(byte));
    if length > MAX_HEADER_BYTES {
        return Err(io::Error::other("it is no safetensors file, and may be a Git LFS pointer"));
    }
    let (data, mut tensors) = (8 + length, HashMap::new());
    let mut header: HashMap<String, Value> = serde_json::from_slice(&bytes_at(8, data)?)?;
    header.remove("__metadata__");
    for (name, entry) in header {
        let Entry { dtype, shape, data_offsets: (start, end) } = serde_json::from_value(entry)?;
        let kind = match dtype.as_str() {
            "F32" => DType::F32,
            "F16" => DType::F16,
            "BF16" => DType::BF16,
            _ => return Err(io::Error::other(format!("{name} is {dtype}, and not F32, F16 or BF16"))),
        };
        let bytes = bytes_at(data.saturating_add(start), data.saturating_add(end))?;
        let needed = shape.iter().try_fold(kind.size_in_bytes(), |bytes, &side| bytes.checked_mul(side));
        if bytes.is_empty() || needed != Some(bytes.len()) {
            return Err(io::Error::other(format!("{name} does not have the size of its shape")));
        }
        let tensor = Tensor::from_raw_buffer(&bytes, kind, &shape, &Device::Cpu);
        tensors
            .insert(name, tensor.and_then(|tensor| tensor.to_dtype(DType::F32)).map_err(io::Error::other)?);
    }
    Ok(tensors)
}

#[test]
fn weights_are_read_and_no_damage_to_them_causes_a_panic() {
    let header = br#"{"__metadata__":{},"a":{"dtype":"F16","shape":[1,2],"data_offsets":[0,4]}}"#;
    let whole = [&(header.len() as u64).to_le_bytes()[..], header, &[0x00, 0x3c, 0x00, 0xc0]].concat();
    let read = |bytes: &[u8]| tensors(io::Cursor::new(bytes), bytes.len() as u64);
    assert_eq!(read(&whole).unwrap()["a"].to_vec2::<f32>().unwrap(), [[1.0, -2.0]]);
    assert!((0..whole.len()).all(|length| read(&whole[..length]).is_err()));
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..2000 {
        let mut bytes = whole.clone();
        bytes[random.usize(..whole.len())] = random.choice(*b"0123456789,\xff\0").unwrap();
        assert!(read(&bytes).iter().flat_map(HashMap::values).all(|tensor| tensor.elem_count() == 2));
    }
}
