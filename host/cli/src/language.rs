//! The user's language: what the terminal shows, and what the model answers in.

use std::sync::atomic::{AtomicBool, Ordering};

use palisade_words::{Language, t};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use unicode_normalization::UnicodeNormalization;

use crate::config::Config;

/// In place of a language, it follows the locale.
pub(crate) const AUTO: &str = "auto";

static KEEPS_ENGLISH: AtomicBool = AtomicBool::new(false);

/// For a command whose own words are English in any locale. Its model still answers in the user's language.
pub(crate) fn keep_english() {
    KEEPS_ENGLISH.store(true, Ordering::Relaxed);
}

/// By the user's own config, for what is asked and said before a project's can count.
pub(crate) fn begin(user: &Config) {
    set(user.language.unwrap_or_else(Language::of_system));
}

/// By the whole config.
pub(crate) fn choose(config: &Config) {
    config.language.into_iter().for_each(palisade_words::configure);
    begin(config);
}

/// The terminal follows at once, and the model from the next turn.
pub(crate) fn set(language: Language) {
    if !KEEPS_ENGLISH.load(Ordering::Relaxed) {
        palisade_words::choose(language);
    }
    palisade_conversation::prompt::answer_in(
        (language != Language::ENGLISH).then(|| language.english_name()),
    );
}

/// By a tag or a locale's name, or by what the language is called in itself or in English.
pub(crate) fn named(name: &str) -> Result<Language, String> {
    let is_called = |language: &Language| {
        [language.name(), language.english_name()].iter().any(|own| own.to_lowercase() == name.to_lowercase())
    };
    Language::from_tag(name).or_else(|| Language::all().find(is_called)).ok_or_else(|| {
        let choices = Language::all().map(|language| format!("{} ({})", language.tag(), language.name()));
        format!("use one of {}", Vec::from_iter(choices).join(", "))
    })
}

/// The config's key. `None` follows the locale.
pub(crate) fn setting<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Language>, D::Error> {
    match String::deserialize(deserializer)? {
        name if name.eq_ignore_ascii_case(AUTO) => Ok(None),
        name => named(&name)
            .map(Some)
            .map_err(|choices| Error::custom(format!("{choices}, or {AUTO} to follow the locale"))),
    }
}

/// With the full-width letters, digits and spaces of an input method as ASCII.
pub(crate) fn narrowed(typed: &str) -> String {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '\u{3000}' => ' ',
        _ => c,
    };
    typed.chars().map(narrow).collect()
}

/// Takes a word in lower case. Only whole words of the language count, as its initials mean other things in English.
pub(crate) fn means_yes(word: &str) -> bool {
    matches!(word, "y" | "yes") || is_among(word, &t!("ask-yes-words"))
}

pub(crate) fn means_no(word: &str) -> bool {
    matches!(word, "n" | "no") || is_among(word, &t!("ask-no-words"))
}

/// Keyboards for Yoruba send its marks apart from their letters, and in either order.
fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|own| own.chars().eq(word.nfc()))
}
