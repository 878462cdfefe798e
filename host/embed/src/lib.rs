//! Sentence embeddings from a local model of the BERT family, in the layout of sentence-transformers.
//!
//! It reads a model's files natively, and so runs only in the index's sandboxed process.

use std::path::Path;

use candle_core::{DType, Device, IndexOp, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use palisade_weights::{CONFIG, Error, Part, TOKENIZER};
use serde_json::{Value, json};
use tokenizers::{Tokenizer, TruncationParams};

/// How its tokens' vectors become one. Without this file, by their mean.
pub const POOLING: Part = Part { name: "1_Pooling/config.json", max_bytes: 1 << 20 };
/// Its numbers.
pub const WEIGHTS: Part = Part::weights(1 << 30);
/// The smallest first.
pub const PARTS: [Part; 4] = [CONFIG, POOLING, TOKENIZER, WEIGHTS];

/// Time grows with the square of this, and small models were trained on no more.
const MAX_TOKENS: usize = 256;

fn config(bytes: &[u8]) -> Result<Config, Error> {
    let mut given = palisade_weights::config(bytes, "bert", "sentence-transformers/all-MiniLM-L6-v2")?;
    // Files leave out what is usual, and what matters only to training.
    let usual = [
        ("hidden_act", json!("gelu")),
        ("hidden_dropout_prob", json!(0)),
        ("initializer_range", json!(0)),
        ("layer_norm_eps", json!(1e-12)),
        ("pad_token_id", json!(0)),
        ("type_vocab_size", json!(2)),
    ];
    usual.into_iter().for_each(|(key, value)| _ = given.entry(key).or_insert(value));
    let config: Config = serde_json::from_value(given.into()).map_err(|error| CONFIG.invalid(error))?;
    let heads = config.num_attention_heads;
    if heads == 0
        || config.hidden_size == 0
        || !config.hidden_size.is_multiple_of(heads)
        || config.max_position_embeddings < 8
    {
        return Err(CONFIG.invalid("its sizes do not fit together"));
    }
    Ok(config)
}

/// Whether a model with this `config.json` can be run, before the rest of it is downloaded.
pub fn check_config(bytes: &[u8]) -> Result<(), Error> {
    config(bytes).map(drop)
}

/// A model in memory.
pub struct Model {
    tokenizer: Tokenizer,
    bert: BertModel,
    /// Whether the first token's vector stands for the text, and not the mean of all.
    takes_first: bool,
}

impl Model {
    /// From the [`PARTS`] in a folder.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let config = config(&CONFIG.read(folder)?)?;
        let pooling = POOLING.optional_json::<Value>(folder)?;
        let takes_first = pooling.is_some_and(|pooling| pooling["pooling_mode_cls_token"] == true);

        let mut tokenizer: Tokenizer = TOKENIZER.json(folder)?;
        let max_length = config.max_position_embeddings.min(MAX_TOKENS);
        let truncation = TruncationParams { max_length, ..TruncationParams::default() };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))
            .map_err(|error| TOKENIZER.invalid(error))?;

        let weights = VarBuilder::from_buffered_safetensors(WEIGHTS.read(folder)?, DType::F32, &Device::Cpu);
        let bert = weights.and_then(|weights| BertModel::load(weights, &config));
        Ok(Self { tokenizer, bert: bert.map_err(|error| WEIGHTS.invalid(error))?, takes_first })
    }

    /// A vector of length 1.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>, Error> {
        let tokens = self.tokenizer.encode(text, true).map_err(Error::failed)?;
        let run = || {
            let ids = Tensor::new(tokens.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
            let each = self.bert.forward(&ids, &ids.zeros_like()?, None)?.squeeze(0)?;
            let pooled = if self.takes_first { each.i(0)? } else { each.mean(0)? };
            pooled.broadcast_div(&pooled.sqr()?.sum_all()?.sqrt()?)?.to_vec1::<f32>()
        };
        let vector = run().map_err(Error::failed)?;
        let is_sound = vector.iter().all(|number| number.is_finite());
        is_sound.then_some(vector).ok_or_else(|| Error::failed("its weights give no numbers"))
    }
}
