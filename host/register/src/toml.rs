//! The entry in Codex's TOML.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use crate::{Entry, Error, NAME, Result, serves};

const SERVERS: &str = "mcp_servers";
/// Codex would give up on a build, or on a question, long before Palisade does.
const TOOL_TIMEOUT_S: i64 = 600;

fn words(entry: &Item) -> Option<Vec<String>> {
    entry.get("args")?.as_array()?.iter().map(|word| word.as_str().map(str::to_owned)).collect()
}

/// Keeps the comment on its line.
fn set(table: &mut dyn TableLike, key: &str, mut wanted: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if old.is_str() && old.as_str() == wanted.as_str() => {}
        Some(old) => {
            *wanted.decor_mut() = old.decor().clone();
            *old = wanted;
        }
        None => drop(table.insert(key, wanted.into())),
    }
}

/// Sets the entry, or with none removes it.
pub(crate) fn edit(text: &str, entry: Option<&Entry>) -> Result<String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        // Its own wording quotes the line, which can hold a key.
        let line =
            error.span().and_then(|span| text.get(..span.start)).map_or(0, |it| it.matches('\n').count());
        Error::NotToml { line: line + 1, cause: error.message().to_owned() }
    })?;
    let unchanged = document.to_string();
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(SERVERS).or_insert(implicit.into());
    let servers = servers.as_table_like_mut().ok_or(Error::NoTable("`mcp_servers`"))?;
    let earlier = servers.get(NAME).map(|own| words(own).filter(|words| serves(words)).ok_or(Error::Foreign));
    let earlier = earlier.transpose()?;
    match entry {
        None => drop(servers.remove(NAME)),
        Some(entry) => {
            if earlier.is_none() {
                servers.insert(NAME, Table::new().into());
            }
            let own = servers.get_mut(NAME).and_then(Item::as_table_like_mut).ok_or(Error::Foreign)?;
            set(own, "command", entry.command.as_str().into());
            let arguments = entry.arguments(earlier.clone());
            if earlier.as_ref() != Some(&arguments) {
                set(own, "args", Array::from_iter(arguments).into());
            }
            if earlier.is_none() {
                set(own, "tool_timeout_sec", TOOL_TIMEOUT_S.into());
            }
            for (name, path) in &entry.variables {
                if !own.contains_key("env") {
                    own.insert("env", Value::from(InlineTable::new()).into());
                }
                let variables = own.get_mut("env").and_then(Item::as_table_like_mut);
                set(variables.ok_or(Error::NoTable("the server's `env`"))?, name, path.as_str().into());
            }
        }
    }
    let (printed, wanted) = (document.to_string(), |text: &str| text.parse::<toml::Table>().ok());
    let spliced = splice(text, &unchanged, &printed);
    if wanted(&spliced) == wanted(&printed) { Ok(spliced) } else { Err(Error::Layout) }
}

/// Makes in `text` the change between two printings of it. The library prints every line ending as a line feed,
/// and adds a last one.
fn splice(text: &str, before: &str, after: &str) -> String {
    let (newline, own) = (crate::newline(text), Vec::from_iter(text.split_inclusive('\n')));
    let (before, after) = (Vec::from_iter(before.lines()), Vec::from_iter(after.lines()));
    let mut lines: Vec<String> = Vec::new();
    for step in similar::capture_diff_slices(similar::Algorithm::Myers, &before, &after) {
        match step.as_tag_tuple() {
            (similar::DiffTag::Equal, old, _) => {
                lines.extend(old.filter_map(|at| own.get(at)).map(|&line| line.to_owned()));
            }
            (_, _, new) => lines.extend(after[new].iter().map(|&line| line.to_owned())),
        }
    }
    let ended = |line: String| if line.ends_with('\n') { line } else { line + newline };
    let whole = String::from_iter(lines.into_iter().map(ended));
    let is_open = !text.is_empty() && !text.ends_with('\n');
    whole.strip_suffix(newline).filter(|_| is_open).unwrap_or(&whole).to_owned()
}
