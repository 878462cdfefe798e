//! Whisper's tokens: text, then the special ones, then the timestamps.
//!
//! Nothing is ever encoded, so the merges, which take a tokenizer most of its time to load, are not read.

use std::collections::HashMap;
use std::path::Path;

use palisade_weights::TOKENIZER;
use serde::Deserialize;

use crate::Error;
use crate::files::Config;

/// A model with fewer tokens knows only English.
const MULTILINGUAL: usize = 51_865;

#[derive(Deserialize)]
struct Tokenizer {
    model: Pairs,
    added_tokens: Vec<Added>,
}

#[derive(Deserialize)]
struct Pairs {
    vocab: HashMap<String, usize>,
}

#[derive(Deserialize)]
struct Added {
    id: usize,
    content: String,
}

pub(crate) struct Vocabulary {
    /// With a printable character for each byte.
    spellings: Vec<String>,
    /// The first token that is no text.
    pub(crate) end: usize,
    pub(crate) start: usize,
    pub(crate) transcribe: usize,
    pub(crate) no_speech: usize,
    /// The timestamp of a window's start. Each token after it is a tick later.
    pub(crate) zero: usize,
    /// By their codes. Empty if the model knows only English.
    pub(crate) languages: Vec<(String, usize)>,
    /// Brackets, notes and the like, with which subtitles describe sounds.
    pub(crate) unspoken: Vec<usize>,
}

impl Vocabulary {
    pub(crate) fn read(folder: &Path, config: &Config) -> Result<Self, Error> {
        let Tokenizer { model, added_tokens } = TOKENIZER.json(folder)?;
        let special = |name: &str| {
            let found = added_tokens.iter().find(|token| token.content == format!("<|{name}|>"));
            let id = found.map(|token| token.id).filter(|&id| id < config.vocab_size.saturating_sub(1));
            id.ok_or_else(|| TOKENIZER.invalid(format!("it has no <|{name}|> that fits the model")))
        };
        let (end, start, zero) =
            (special("endoftext")?, special("startoftranscript")?, special("notimestamps")? + 1);
        if end >= zero {
            return Err(TOKENIZER.invalid("its tokens are not in Whisper's order").into());
        }
        let mut spellings = vec![String::new(); end];
        model
            .vocab
            .into_iter()
            .filter(|&(_, id)| id < end)
            .for_each(|(spelling, id)| spellings[id] = spelling);
        let range = start + 1..special("translate")?;
        let languages = added_tokens
            .iter()
            .filter(|token| range.contains(&token.id) && config.vocab_size >= MULTILINGUAL);
        let unspoken = config.suppress_tokens.iter().flatten().filter_map(|&id| usize::try_from(id).ok());
        Ok(Self {
            spellings,
            end,
            start,
            transcribe: special("transcribe")?,
            no_speech: special("nospeech").or_else(|_| special("nocaptions"))?,
            zero,
            languages: languages
                .map(|token| (token.content.replace(['<', '|', '>'], ""), token.id))
                .collect(),
            unspoken: unspoken.filter(|&id| id < end).collect(),
        })
    }

    /// The token for a code or a locale, such as `pt` or `pt_BR.UTF-8`. `None` leaves the choice to the model.
    pub(crate) fn language(&self, wanted: &str) -> Result<Option<usize>, Error> {
        let code = wanted.trim().split(['-', '_', '.']).next().unwrap_or_default().to_lowercase();
        if wanted.trim().is_empty() || code == "auto" || code == "en" && self.languages.is_empty() {
            return Ok(None);
        }
        let found = self.languages.iter().find(|(known, _)| *known == code);
        found.map(|&(_, token)| Some(token)).ok_or_else(|| {
            let mut known = Vec::from_iter(self.languages.iter().map(|(code, _)| code.as_str()));
            known.sort_unstable();
            Error::Language(
                format!("{wanted:.40}"),
                if known.is_empty() { "en".to_owned() } else { known.join(" ") },
            )
        })
    }

    pub(crate) fn code(&self, language: Option<usize>) -> &str {
        self.languages.iter().find(|&&(_, token)| Some(token) == language).map_or("en", |(code, _)| code)
    }

    pub(crate) fn text(&self, tokens: &[usize]) -> String {
        let spelled =
            tokens.iter().filter_map(|&token| self.spellings.get(token)).flat_map(|part| part.chars());
        let text = String::from_utf8_lossy(&Vec::from_iter(spelled.filter_map(byte))).into_owned();
        text.replace(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER, "")
    }
}

/// Whether the model in a folder knows a language. Only its JSON files are read.
pub fn check_language(folder: &Path, language: &str) -> Result<(), Error> {
    Vocabulary::read(folder, &Config::read(folder)?)?.language(language).map(drop)
}

/// A byte that prints stands for itself, and the others have the characters from U+0100, in order.
fn byte(character: char) -> Option<u8> {
    let mut unprintable = (0..=0x20).chain(0x7f..=0xa0).chain([0xad]);
    u8::try_from(character).ok().or_else(|| unprintable.nth(character as usize - 0x100))
}

#[test]
fn spellings_become_utf8() {
    assert_eq!(Vec::from_iter("ĠcafÃ©ĠæĹ¥ĠÃŃ".chars().filter_map(byte)), " café 日 í".as_bytes());
}
