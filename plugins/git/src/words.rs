//! The model's words as git's arguments, none of which can be taken for an option, and git's output cut to size.

use palisade_sdk::serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};
use palisade_sdk::text::given;
use palisade_sdk::{Error, Result};

/// A list of paths. Models also send one alone.
#[derive(Default)]
pub(crate) struct Paths(pub(crate) Vec<String>);

impl<'de> Deserialize<'de> for Paths {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Paths {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a list of paths")
    }

    fn visit_str<E>(self, path: &str) -> Result<Self, E> {
        Ok(Self(Vec::from_iter(given(Some(path.to_owned())))))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut paths: A) -> Result<Self, A::Error> {
        while let Some(path) = paths.next_element()? {
            self.0.push(path);
        }
        Ok(self)
    }
}

/// A branch, a tag or a remote. Git checks the rest of its rules.
pub(crate) fn name(text: &str) -> Result<&str> {
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || ":*?[\\^~".contains(c);
    if text.is_empty() || text.starts_with(['-', '+']) || text.contains(is_odd) || text.contains("@{") {
        return Err(Error::invalid(format!("{text:?} is no name of a branch, a tag or a remote.")));
    }
    Ok(text)
}

/// One commit. It cannot be a file's content, which would escape the check for secret files.
pub(crate) fn revision(text: &str) -> Result<String> {
    if text.is_empty() || text.starts_with('-') || text.contains(|c: char| c == ':' || c.is_control()) {
        return Err(Error::invalid(format!("{text:?} is no commit. Give one like HEAD~2, main or an id.")));
    }
    Ok(format!("{text}^{{commit}}"))
}

/// One commit, or two with dots between them.
pub(crate) fn range(text: &str) -> Result<String> {
    let side = |text: &str| revision(if text.is_empty() { "HEAD" } else { text });
    match ["...", ".."].into_iter().find_map(|dots| Some((dots, text.split_once(dots)?))) {
        Some((dots, (from, to))) => Ok(side(from)? + dots + &side(to)?),
        None => revision(text),
    }
}

/// Files and folders, in which no character is a wildcard. With none, the whole folder.
pub(crate) fn pathspecs(paths: &[String]) -> Vec<String> {
    let literal = |path: &String| format!(":(literal){}", if path.is_empty() { "." } else { path });
    if paths.is_empty() { vec![".".to_owned()] } else { paths.iter().map(literal).collect() }
}

/// Its first lines, up to this many bytes.
pub(crate) fn start(text: &str, bytes: usize) -> &str {
    let kept = &text[..text.floor_char_boundary(bytes)];
    kept.rsplit_once('\n').map_or(kept, |(lines, _)| lines)
}

/// The same, and how to see the rest.
pub(crate) fn head(text: &str, bytes: usize, way_on: &str) -> String {
    if text.len() <= bytes {
        return text.trim_end().to_owned();
    }
    let kept = start(text, bytes);
    format!("{kept}\n[{} more lines. {way_on}]", text[kept.len()..].trim().lines().count())
}

/// How it starts and how it ends, which is where a hook says what is wrong.
pub(crate) fn ends(text: &str) -> String {
    const START: usize = 2 << 10;
    const END: usize = 8 << 10;
    if text.len() <= START + END {
        return text.trim_end().to_owned();
    }
    let (start, end) = (text.floor_char_boundary(START), text.ceil_char_boundary(text.len() - END));
    format!("{}\n[{} bytes left out.]\n{}", &text[..start], end - start, text[end..].trim_end())
}

/// Those that have any text, one on each line.
pub(crate) fn lines<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(parts.into_iter().map(str::trim_end).filter(|part| !part.is_empty())).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_made_of_commits_and_never_of_an_option_or_a_file() {
        assert_eq!(range("main...").unwrap(), "main^{commit}...HEAD^{commit}");
        assert_eq!(range("@{u}..é").unwrap(), "@{u}^{commit}..é^{commit}");
        for wrong in ["", "--output=x", "a..--output=x", "HEAD:.env", "a\nb"] {
            assert!(range(wrong).is_err(), "{wrong}");
        }
        for wrong in ["", "-D", "+main", "a:main", "a*", "@{-1}", "a b"] {
            assert!(name(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn text_is_cut_between_lines_and_never_inside_a_character() {
        assert_eq!(head("é\né\né\n", 4, "Ask."), "é\n[2 more lines. Ask.]");
        assert!(ends(&format!("a{}z", "é".repeat(9000))).ends_with("éz"));
    }
}
