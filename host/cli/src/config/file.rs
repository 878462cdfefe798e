//! Reads and changes the files that a user writes. An error never quotes a line that seems to hold a key.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use palisade_platform::path::Canonical;
use serde::de::DeserializeOwned;

use super::Config;
use crate::input;

const VERSION: i64 = 1;
const MAX_BYTES: usize = 1 << 20;

/// With no byte-order mark.
pub(crate) fn read(path: &Path) -> Result<String> {
    Ok(palisade_store::utf8(&input::file(path, MAX_BYTES)?)?.into_owned())
}

/// A file that is not there is an empty one.
pub(crate) fn text(path: &Path) -> Result<String> {
    if path.try_exists()? {
        return read(path);
    }
    // As when the disk with the user's dotfiles is not mounted. The defaults would not be what they have chosen.
    ensure!(!path.is_symlink(), "it is a link to a file that is not there; mend the link, or remove it");
    Ok(String::new())
}

/// A project's file, where `top` is the top of its repository.
pub(crate) fn read_within(path: &Path, top: &Path) -> Result<String> {
    // An error quotes the file, which must not be a secret, and a pipe would never end.
    let is_plain =
        |real: &PathBuf| real.starts_with(top) && real.is_file() && real.extension() == path.extension();
    let real = path.canonical().ok().filter(is_plain);
    read(&real.context("it must be a plain file inside this folder, or a link to one of the same type")?)
}

/// The number of the first line that seems to hold a key or a password.
pub(crate) fn line_with_key(text: &str) -> Option<usize> {
    const STARTS: [&str; 8] = ["sk-", "ghp_", "github_pat_", "glpat-", "xoxb-", "AKIA", "AIza", "hf_"];
    const NAMES: [&str; 5] = ["key", "password", "secret", "token", "value"];
    let holds = |line: &str| {
        let mut words = line.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        let name = line.split_once('=').map_or("", |(name, _)| name.trim()).to_lowercase();
        let address = line
            .split_once("://")
            .map_or("", |(_, rest)| rest.split(['"', '\'', ' ']).next().unwrap_or_default());
        let is_named = !name.starts_with('#')
            && NAMES.iter().any(|ending| name.ends_with(ending))
            && !name.ends_with("client_key");
        words.any(|word| word.len() >= 16 && STARTS.iter().any(|start| word.starts_with(start)))
            || !line.contains("${") && (is_named || address.contains('@') || address.contains("key="))
    };
    text.lines().position(holds).map(|index| index + 1)
}

/// What web pages and word processors put in place of a plain character, and a message that quotes it does not show.
fn lookalike(line: &str) -> Option<String> {
    line.chars().find_map(|c| {
        let what = match c {
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => "an invisible character",
            '\u{2018}'..='\u{201f}' => "a curly quote",
            '\u{ff01}'..='\u{ff5e}' => "a full-width character",
            _ if c.is_whitespace() && !c.is_ascii() => "a special space",
            _ => return None,
        };
        Some(format!("{what} (U+{:04X})", u32::from(c)))
    })
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    // Or a script of several lines would keep its carriage returns, which a shell takes for a part of each word.
    let text = text.replace("\r\n", "\n");
    let text = text.as_str();
    // The parser's message quotes the line, on the screen and in the log.
    let discreet = |error: toml::de::Error| {
        let number = error
            .span()
            .and_then(|span| text.get(..span.start))
            .map_or(0, |before| before.matches('\n').count());
        match text.lines().nth(number).and_then(line_with_key) {
            Some(_) => anyhow!(
                "line {} is not valid, and seems to hold a key; `palisade secret set` stores those",
                number + 1
            ),
            None => match text.lines().nth(number).and_then(lookalike) {
                Some(odd) => anyhow!("{error}This line has {odd}, which may be the cause. Type it again."),
                None => error.into(),
            },
        }
    };
    let table = text.parse::<toml::Table>().map_err(discreet)?;
    let version = table.get("version").and_then(toml::Value::as_integer).unwrap_or(VERSION);
    ensure!(version <= VERSION, "it has version {version}, which needs a newer Palisade");
    toml::from_str(text).map_err(discreet)
}

/// Reads one of Palisade's TOML files.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    text(path).and_then(|text| parse(&text)).with_context(|| format!("cannot use {}", path.display()))
}

/// The user's config, and the table that a project's is laid over, from one reading.
pub(crate) fn load_with_table(path: &Path) -> Result<(Config, toml::Table)> {
    let both = text(path).and_then(|text| Ok((parse(&text)?, text.replace("\r\n", "\n").parse()?)));
    both.with_context(|| format!("cannot use {}", path.display()))
}

/// Changes one of Palisade's TOML files. Its comments stay, and so does a symlink to it.
pub(crate) fn change(path: &Path, change: impl FnOnce(&mut toml_edit::DocumentMut)) -> Result<()> {
    let mut document = document(path)?;
    change(&mut document);
    save(path, &document.to_string())
}

pub(crate) fn document(path: &Path) -> Result<toml_edit::DocumentMut> {
    let text = text(path)?;
    // First, for its discreet errors.
    parse::<toml::Table>(&text)?;
    let mut document: toml_edit::DocumentMut = text.parse()?;
    document.entry("version").or_insert(toml_edit::value(VERSION));
    Ok(document)
}

pub(crate) fn save(path: &Path, text: &str) -> Result<()> {
    let path = path.canonical().unwrap_or_else(|_| path.to_owned());
    // Reading drops a byte-order mark, and the editor of TOML drops carriage returns.
    let old = String::from_utf8(input::file(&path, MAX_BYTES).unwrap_or_default()).unwrap_or_default();
    let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let is_crlf = old.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let text = if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() };
    let text = format!("{mark}{text}");
    // Or nothing in it could be read again.
    ensure!(text.len() <= MAX_BYTES, "{} would be larger than 1 MiB", path.display());
    Ok(palisade_store::replace_file(&path, text.as_bytes())?)
}

#[test]
fn a_string_of_several_lines_is_the_same_with_either_line_ending() {
    let clean = "command = '''\ncd web\nnpm test'''\nother = \"\"\"a\nb\\r\\n\"\"\"\n";
    let expected = toml::Table::from_iter(
        [("command", "cd web\nnpm test"), ("other", "a\nb\r\n")]
            .map(|(key, text)| (key.to_owned(), toml::Value::from(text))),
    );
    for text in [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
        assert_eq!(parse::<toml::Table>(&text).unwrap(), expected);
    }
}
