//! `/language`.

use anstyle::Style;
use anyhow::{Result, anyhow};
use palisade_words::{Language, t};

use super::terminal::say;
use crate::draw::{DIM, padded};
use crate::language::AUTO;

pub(super) fn obey(name: &str) -> Result<()> {
    if name.is_empty() {
        return list();
    }
    let (language, code) = if name.eq_ignore_ascii_case(AUTO) {
        (Language::of_system(), AUTO)
    } else {
        let codes = Vec::from_iter(Language::all().map(Language::tag)).join(", ");
        let language =
            crate::language::named(name).map_err(|_| anyhow!(t!("repl-language-unknown", codes)))?;
        (language, language.tag())
    };
    crate::language::set(language);
    Ok(say(Style::new(), &t!("repl-language-now", name = language.name(), code))?)
}

fn list() -> Result<()> {
    let columns = Language::all().map(|language| language.tag().len()).max().unwrap_or(0);
    for language in Language::all() {
        let mark = if language == palisade_words::language() { '*' } else { ' ' };
        say(Style::new(), &format!("{mark} {}  {}", padded(language.tag(), columns), language.name()))?;
    }
    Ok(say(DIM, &t!("repl-language-hint"))?)
}
