//! What one source file defines, imports and uses, from its syntax alone. It does no I/O.

mod facts;
mod language;
mod languages;
mod occurrences;
mod terms;
mod tree;
mod walker;
mod wording;

use std::borrow::Cow;

pub use facts::*;
pub use language::Language;
pub use occurrences::{Capture, Pattern};
pub use terms::{CONSTRUCTOR, ELEMENT, GLOBAL_USINGS, Name, RECEIVER, Term, TermId, Terms, WHOLE};

/// Raised with any change to what [`facts`] returns, as stored results are then computed anew.
pub const VERSION: u32 = 7;

/// Never fails: what cannot be parsed is left out, and the facts name the flaw.
pub fn facts(language: Language, path: &str, text: &str) -> Facts {
    let text = if text.contains('\r') { Cow::from(text.replace("\r\n", "\n")) } else { text.into() };
    let is_c = matches!(language, Language::C | Language::Cpp);
    let text =
        if is_c || language == Language::CSharp { languages::prepared(&text, is_c).into() } else { text };
    let parsed = language.parse(&text);
    let is_broken =
        language == Language::TypeScript && parsed.as_ref().is_some_and(|tree| tree.root_node().has_error());
    let (parsed, text) = match is_broken.then(|| languages::with_semicolons(&text)).flatten() {
        Some(mended) => (language.parse(&mended), Cow::from(mended)),
        None => (parsed, text),
    };
    let Some(parsed) = parsed else {
        return Facts { flaw: Some(Flaw::TooSlow), ..Facts::default() };
    };
    let tree = tree::Tree::new(language, &parsed, &text);
    let facts = walker::Walker::read(language, path, languages::reader(language), tree.root());
    let errors = parsed.root_node().has_error().then_some(Flaw::SyntaxErrors);
    Facts { flaw: tree.is_cut.then_some(Flaw::TooDeep).or(errors), ..facts }
}
