//! The entry in Claude Code's and Claude Desktop's JSON. It is spliced in, as the library's own editing
//! lays out the fields around a new one again.

use jsonc_parser::ast::{Object, ObjectProp};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, ParseResult};
use serde_json::{Value, json};

use crate::{Entry, Error, NAME, Result, serves};

const SERVERS: &str = "mcpServers";

/// Comments and trailing commas are kept where they are. Anything else that is not JSON is a mistake.
fn options() -> ParseOptions {
    ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}

fn parse(text: &str) -> Result<ParseResult<'_>> {
    let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
    Ok(jsonc_parser::parse_to_ast(text, &collect, &options())?)
}

fn value(text: &str) -> Result<Value> {
    Ok(jsonc_parser::parse_to_serde_value(text, &options())?)
}

/// Of two with one name, the last counts.
fn field<'a>(object: &'a Object<'a>, key: &str) -> Option<&'a ObjectProp<'a>> {
    object.properties.iter().rfind(|field| field.name.as_str() == key)
}

/// The deepest object that there is on the way to a field, and the keys from there on.
fn descend<'a>(
    parsed: &'a ParseResult<'a>,
    mut keys: &'a [&'a str],
) -> Result<(&'a Object<'a>, &'a [&'a str])> {
    let mut object = parsed.value.as_ref().and_then(|top| top.as_object()).ok_or(Error::NoTopObject)?;
    while let [key, rest @ ..] = keys
        && let Some(field) = field(object, key).filter(|_| !rest.is_empty())
    {
        (object, keys) = (field.value.as_object().ok_or_else(|| Error::NoObject((*key).to_owned()))?, rest);
    }
    Ok((object, keys))
}

/// A new field goes first in its object, where it needs no change to its neighbours.
fn set(text: &str, keys: &[&str], wanted: Value) -> Result<String> {
    let parsed = parse(text)?;
    let (object, keys) = descend(&parsed, keys)?;
    let Some((key, inner)) = keys.split_first() else { return Ok(text.to_owned()) };
    let wanted = inner.iter().rev().fold(wanted, |inner, &key| json!({key: inner}));
    if let Some(old) = field(object, key).map(|field| field.value.range()) {
        let is_same = value(&text[old.start..old.end])? == wanted;
        return Ok(if is_same {
            text.to_owned()
        } else {
            format!("{}{wanted}{}", &text[..old.start], &text[old.end..])
        });
    }
    let (before, after) = text.split_at(object.range.start + 1);
    let (mut lead, mut tail) = (after[..after.len() - after.trim_start().len()].to_owned(), String::new());
    if after.starts_with('}') && text.contains('\n') {
        let line = before.rsplit('\n').next().unwrap_or_default();
        tail = [crate::newline(text), &line[..line.len() - line.trim_start().len()]].concat();
        lead = format!("{tail}  ");
    } else if !object.properties.is_empty() {
        tail.push(',');
    }
    let printed = match lead.rsplit_once('\n') {
        Some((_, indent)) => format!("{wanted:#}").replace('\n', &[crate::newline(text), indent].concat()),
        None => wanted.to_string(),
    };
    Ok(format!("{before}{lead}{}: {printed}{tail}{after}", json!(key)))
}

/// Takes the space before it and one comma along, and leaves an object with nothing else in it as `{}`.
fn remove(text: &str, keys: &[&str]) -> Result<String> {
    let parsed = parse(text)?;
    let (object, keys) = descend(&parsed, keys)?;
    let Some(own) = keys.first().and_then(|key| field(object, key)).map(|field| field.range) else {
        return Ok(text.to_owned());
    };
    let tokens = || {
        parsed
            .tokens
            .iter()
            .flatten()
            .filter(|it| !matches!(it.token, Token::CommentLine(_) | Token::CommentBlock(_)))
    };
    let beside =
        [tokens().find(|it| it.range.start >= own.end), tokens().rfind(|it| it.range.end <= own.start)];
    let comma = beside.into_iter().flatten().find(|it| it.token == Token::Comma).map(|it| it.range);
    let mut start = text[..own.start].trim_end().len();
    // A comment on the line before needs its line ending.
    if !text[..start].ends_with(['{', ',']) || tokens().all(|it| it.range.end != start) {
        start = own.start;
    }
    let mut cuts =
        Vec::from_iter(comma.map(|comma| comma.start..comma.end).into_iter().chain(Some(start..own.end)));
    if object.properties.len() == 1
        && text[..start].ends_with('{')
        && text[own.end..].trim_start().starts_with('}')
    {
        cuts = Vec::from_iter(Some(start..object.range.end - 1));
    }
    cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
    let mut text = text.to_owned();
    cuts.into_iter().for_each(|cut| text.replace_range(cut, ""));
    Ok(text)
}

/// Sets the entry, or with none removes it.
pub(crate) fn edit(text: &str, entry: Option<&Entry>) -> Result<String> {
    let earlier = value(text)?[SERVERS].get(NAME).map(|own| {
        let words = serde_json::from_value(own["args"].clone()).ok();
        words.filter(|words: &Vec<String>| serves(words)).ok_or(Error::Foreign)
    });
    let earlier = earlier.transpose()?;
    let Some(entry) = entry else {
        if earlier.is_none() {
            return Ok(text.to_owned());
        }
        let text = remove(text, &[SERVERS, NAME])?;
        // A project's file is not valid without the key, but where there are others it may go.
        let is_spare = {
            let parsed = parse(&text)?;
            let (top, _) = descend(&parsed, &[])?;
            let is_bare = |field: &ObjectProp<'_>| field.value.end() - field.value.start() == "{}".len();
            top.properties.len() > 1 && field(top, SERVERS).is_some_and(is_bare)
        };
        return if is_spare { remove(&text, &[SERVERS]) } else { Ok(text) };
    };
    let text = if parse(text)?.value.is_some() {
        text.to_owned()
    } else {
        format!("{{}}{}{text}", crate::newline(text))
    };
    let (command, arguments) = (json!(entry.command), json!(entry.arguments(earlier.clone())));
    if earlier.is_none() {
        let mut own = json!({"command": command, "args": arguments});
        entry.variables.iter().for_each(|(name, path)| own["env"][name] = json!(path));
        return set(&text, &[SERVERS, NAME], own);
    }
    let text = set(&set(&text, &[SERVERS, NAME, "command"], command)?, &[SERVERS, NAME, "args"], arguments)?;
    entry
        .variables
        .iter()
        .try_fold(text, |text, (name, path)| set(&text, &[SERVERS, NAME, "env", name], json!(path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_any_layout_an_entry_comes_and_goes_without_touching_the_rest() {
        let entry = Entry {
            offline: false,
            command: "palisade".to_owned(),
            flags: Vec::new(),
            variables: vec![("A", "é".to_owned())],
        };
        let (gaps, mut random) =
            (["", "", " ", "\n  ", "\r\n\t", "/* , */", " // {,\n"], fastrand::Rng::with_seed(9));
        let mut lay = |shape: &str| {
            String::from_iter(shape.split('_').flat_map(|piece| [piece, gaps[random.usize(..gaps.len())]]))
        };
        for _ in 0..1000 {
            for shape in [r#"_{_"é"_:_1_}"#, r#"{_"a":1_,_"mcpServers"_:_{_"b":{}_,_}_}"#] {
                let text = lay(shape);
                let added = edit(&text, Some(&entry)).expect("valid");
                assert_eq!(value(&added).expect("valid")[SERVERS][NAME]["env"], json!({"A": "é"}));
                assert_eq!(edit(&added, Some(&entry)).expect("valid"), added);
                assert_eq!(edit(&added, None).expect("valid"), text);
            }
            // As after the client has saved the file in its own order.
            let last = lay(r#"{"mcpServers":{_"b":1_,_"palisade":{"args":["mcp","serve"]}_}}"#);
            assert_eq!(value(&edit(&last, None).expect("valid")).expect("valid"), json!({SERVERS: {"b": 1}}));
        }
    }
}
