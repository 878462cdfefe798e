//! What the user reads, in each language. `docs/translations.md` says how to write a message.

mod argument;
mod catalogue;
mod language;
mod locale;
mod said;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

#[doc(hidden)]
pub use argument::{AsNumber, AsText, Given, Value};
pub use language::Language;

static CHOSEN: AtomicUsize = AtomicUsize::new(Language::ENGLISH.0);
static CONFIGURED: OnceLock<Language> = OnceLock::new();

thread_local! {
    /// What this thread speaks for a moment, whatever the process does.
    static BORROWED: Cell<Option<Language>> = const { Cell::new(None) };
}

/// Sets the language of the whole process.
pub fn choose(language: Language) {
    CHOSEN.store(language.0, Ordering::Relaxed);
}

/// The process's language, which is English until one is chosen.
pub fn language() -> Language {
    BORROWED.get().unwrap_or_else(|| Language(CHOSEN.load(Ordering::Relaxed)))
}

/// Notes the config's `language`. The first holds.
pub fn configure(language: Language) {
    CONFIGURED.get_or_init(|| language);
}

/// The config's `language`, for a front end whose readers do not share this process's locale.
pub fn configured() -> Option<Language> {
    CONFIGURED.get().copied()
}

impl Language {
    /// Runs `words` with this as the language, as for text that goes to the model too.
    pub fn speak<T>(self, words: impl FnOnce() -> T) -> T {
        let before = BORROWED.replace(Some(self));
        let said = words();
        BORROWED.set(before);
        said
    }
}

/// An English sentence from a lower layer in the process's language, if `said*.ftl` has it.
pub fn retold(english: &str) -> String {
    language().retell(english, 0, false).unwrap_or_else(|| english.to_owned())
}

/// A number with so many decimals, as the process's language writes it.
pub fn decimal(number: f64, decimals: usize) -> String {
    language().pointed(format!("{number:.decimals$}"))
}

/// A message in the process's language: `t!("draw-more-lines", count = lines.len())`.
///
/// Arguments are borrowed. Numbers choose plural forms, and all else that is `Display` is text.
/// A name alone is short for `name = name`.
#[macro_export]
macro_rules! t {
    ($id:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::{AsNumber as _, AsText as _};
        $crate::language().message(
            $id,
            &[$((stringify!($name), (&$crate::Given(&$crate::given!($name $(= $value)?))).to_argument())),*],
        )
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! given {
    ($name:ident) => {
        $name
    };
    ($name:ident = $value:expr) => {
        $value
    };
}
