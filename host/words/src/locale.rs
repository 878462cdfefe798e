//! Reads the user's language from the locale, as gettext does.

use palisade_platform::{MACOS, WINDOWS};

use crate::Language;

impl Language {
    /// By the locale's variables. Where none is set, macOS and Windows are asked.
    pub fn of_system() -> Self {
        let by_variables = Self::of_variables(|name| std::env::var(name).ok());
        // Elsewhere the library reads the same variables, but takes them all for preferences.
        let is_asked = MACOS || WINDOWS;
        let asked = || is_asked.then(|| Self::negotiate(sys_locale::get_locales())).flatten();
        by_variables.or_else(asked).unwrap_or(Self::ENGLISH)
    }

    /// The locale is the first of `LC_ALL`, `LC_MESSAGES` and `LANG` that is set, and without one
    /// there is no answer. `LANGUAGE` lists what is preferred to it, unless it is `C` or `POSIX`.
    pub fn of_variables(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let set = |name: &str| variable(name).filter(|value| !value.is_empty());
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(set)?;
        if matches!(locale.split('.').next(), Some("C" | "POSIX")) {
            return Some(Self::ENGLISH);
        }
        let preferred = set("LANGUAGE").unwrap_or_default();
        Some(Self::negotiate(preferred.split(':').chain([locale.as_str()])).unwrap_or(Self::ENGLISH))
    }
}
