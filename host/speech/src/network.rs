//! Whisper's encoder and decoder.
//!
//! candle-transformers has them too, but its decoder goes over all earlier tokens again for each new one.

use std::collections::HashMap;

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::{Conv1d, Conv1dConfig, LayerNorm, Linear, VarBuilder, conv1d, layer_norm, linear_b};

use crate::files::Config;
use crate::mel::COLUMNS;

/// Keys and values, each by head, position and feature.
type Memory = (Tensor, Tensor);

struct Attention {
    norm: LayerNorm,
    query: Linear,
    key: Linear,
    value: Linear,
    out: Linear,
    heads: usize,
}

fn norm(width: usize, weights: VarBuilder) -> Result<LayerNorm> {
    layer_norm(width, 1e-5, weights)
}

impl Attention {
    fn load(layer: &VarBuilder, name: &str, width: usize, heads: usize) -> Result<Self> {
        let part = |part: &str| linear_b(width, width, part != "k_proj", layer.pp(name).pp(part));
        Ok(Self {
            norm: norm(width, layer.pp(format!("{name}_layer_norm")))?,
            query: part("q_proj")?,
            key: part("k_proj")?,
            value: part("v_proj")?,
            out: part("out_proj")?,
            heads,
        })
    }

    fn by_head(&self, rows: &Tensor) -> Result<Tensor> {
        rows.reshape((rows.dim(0)?, self.heads, ()))?.transpose(0, 1)?.contiguous()
    }

    fn remember(&self, rows: &Tensor) -> Result<Memory> {
        Ok((self.by_head(&self.key.forward(rows)?)?, self.by_head(&self.value.forward(rows)?)?))
    }

    /// A head at a time, as the encoder's scores are 9 MB for each.
    fn attend(&self, normed: &Tensor, (keys, values): &Memory) -> Result<Tensor> {
        let queries = self.by_head(&(self.query.forward(normed)? / (keys.dim(2)? as f64).sqrt())?)?;
        let head = |head| {
            let scores = queries.get(head)?.matmul(&keys.get(head)?.t()?)?;
            candle_nn::ops::softmax_last_dim(&scores)?.matmul(&values.get(head)?)
        };
        self.out.forward(&Tensor::cat(&(0..self.heads).map(head).collect::<Result<Vec<_>>>()?, 1)?)
    }
}

struct Layer {
    own: Attention,
    norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
}

impl Layer {
    fn load(layer: &VarBuilder, width: usize, heads: usize, inner: usize) -> Result<Self> {
        Ok(Self {
            own: Attention::load(layer, "self_attn", width, heads)?,
            norm: norm(width, layer.pp("final_layer_norm"))?,
            widen: linear_b(width, inner, true, layer.pp("fc1"))?,
            narrow: linear_b(inner, width, true, layer.pp("fc2"))?,
        })
    }

    fn feed_forward(&self, rows: &Tensor) -> Result<Tensor> {
        rows + rows.apply(&self.norm)?.apply(&self.widen)?.gelu_erf()?.apply(&self.narrow)?
    }
}

pub(crate) struct Network {
    convolutions: [Conv1d; 2],
    times: Tensor,
    encoder: Vec<Layer>,
    encoder_norm: LayerNorm,
    tokens: Tensor,
    positions: Tensor,
    /// Each with its attention to the sound.
    decoder: Vec<(Layer, Attention)>,
    decoder_norm: LayerNorm,
}

/// The decoder, at work on one window.
pub(crate) struct Hearing<'a> {
    network: &'a Network,
    /// For each layer.
    sound: Vec<Memory>,
    past: Vec<Option<Memory>>,
}

impl Network {
    pub(crate) fn load(tensors: HashMap<String, Tensor>, config: &Config) -> Result<Self> {
        let all = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let (encoder, decoder, width) = (all.pp("model.encoder"), all.pp("model.decoder"), config.d_model);
        let convolution = |name: &str, channels, stride| {
            conv1d(
                channels,
                width,
                3,
                Conv1dConfig { padding: 1, stride, ..Default::default() },
                encoder.pp(name),
            )
        };
        let encoding = |index: usize| {
            Layer::load(
                &encoder.pp("layers").pp(index),
                width,
                config.encoder_attention_heads,
                config.encoder_ffn_dim,
            )
        };
        let decoding = |index: usize| -> Result<_> {
            let (layer, heads) = (decoder.pp("layers").pp(index), config.decoder_attention_heads);
            let across = Attention::load(&layer, "encoder_attn", width, heads)?;
            Ok((Layer::load(&layer, width, heads, config.decoder_ffn_dim)?, across))
        };
        Ok(Self {
            convolutions: [convolution("conv1", config.num_mel_bins, 1)?, convolution("conv2", width, 2)?],
            times: encoder.get((COLUMNS / 2, width), "embed_positions.weight")?,
            encoder: (0..config.encoder_layers).map(encoding).collect::<Result<_>>()?,
            encoder_norm: norm(width, encoder.pp("layer_norm"))?,
            tokens: decoder.get((config.vocab_size, width), "embed_tokens.weight")?,
            positions: decoder.get((config.max_target_positions, width), "embed_positions.weight")?,
            decoder: (0..config.decoder_layers).map(decoding).collect::<Result<_>>()?,
            decoder_norm: norm(width, decoder.pp("layer_norm"))?,
        })
    }

    /// Runs the encoder on a spectrogram.
    pub(crate) fn hear(&self, mel: Vec<f32>) -> Result<Hearing<'_>> {
        let bins = mel.len() / COLUMNS;
        let mut sound = Tensor::from_vec(mel, (1, bins, COLUMNS), &Device::Cpu)?;
        for convolution in &self.convolutions {
            sound = sound.apply(convolution)?.gelu_erf()?;
        }
        let mut rows = (sound.squeeze(0)?.t()?.contiguous()? + &self.times)?;
        for layer in &self.encoder {
            let normed = rows.apply(&layer.own.norm)?;
            rows =
                layer.feed_forward(&(rows + layer.own.attend(&normed, &layer.own.remember(&normed)?)?)?)?;
        }
        let rows = rows.apply(&self.encoder_norm)?;
        let sound = self.decoder.iter().map(|(_, across)| across.remember(&rows)).collect::<Result<_>>()?;
        Ok(Hearing { network: self, sound, past: vec![None; self.decoder.len()] })
    }
}

impl Hearing<'_> {
    /// The scores of the token that follows this one. Any that were given from this position on are forgotten.
    pub(crate) fn after(&mut self, token: usize, position: usize) -> Result<Vec<f32>> {
        let Network { tokens, positions, decoder, decoder_norm, .. } = self.network;
        let mut row = (tokens.narrow(0, token, 1)? + positions.narrow(0, position, 1)?)?;
        for (((layer, across), sound), past) in decoder.iter().zip(&self.sound).zip(&mut self.past) {
            let normed = row.apply(&layer.own.norm)?;
            let mut memory = layer.own.remember(&normed)?;
            if let Some((keys, values)) = past.as_ref().filter(|_| position > 0) {
                let join =
                    |old: &Tensor, new| Tensor::cat(&[old.narrow(1, 0, position)?.contiguous()?, new], 1);
                memory = (join(keys, memory.0)?, join(values, memory.1)?);
            }
            row = (row + layer.own.attend(&normed, past.insert(memory))?)?;
            row = layer.feed_forward(&(&row + across.attend(&row.apply(&across.norm)?, sound)?)?)?;
        }
        row.apply(decoder_norm)?.matmul(&tokens.t()?)?.squeeze(0)?.to_vec1()
    }
}
