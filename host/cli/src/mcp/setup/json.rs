//! The entry in Claude Code's and Claude Desktop's JSON.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::{Value, json};

use super::super::files::{input, serves};
use super::{Entry, NAME, foreign};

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

fn value(object: &CstObject, key: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(&object.get(key)?.value()?.to_string(), &options()).ok()
}

fn set(object: &CstObject, key: &str, wanted: Value) {
    match object.get(key) {
        Some(_) if value(object, key).as_ref() == Some(&wanted) => {}
        Some(field) => field.set_value(input(wanted)),
        None => drop(object.append(key, input(wanted))),
    }
}

/// Sets the entry, or with none removes it.
pub(super) fn edit(text: &str, entry: Option<&Entry>) -> Result<String> {
    let root = CstRootNode::parse(text, &options()).context("it is not JSON")?;
    let top = root.object_value_or_create().context("it must hold an object")?;
    let servers = top.object_value_or_create(SERVERS).context("`mcpServers` must be an object")?;
    let earlier = servers.get(NAME).map(|field| {
        let words = field.object_value().and_then(|own| serde_json::from_value(value(&own, "args")?).ok());
        words.filter(|words: &Vec<String>| serves(words)).ok_or_else(foreign)
    });
    let earlier = earlier.transpose()?;
    let Some(entry) = entry else {
        let Some(field) = servers.get(NAME) else { return Ok(text.to_owned()) };
        field.remove();
        // A project's file is not valid without the key, but where there are others it may go.
        let is_blank = servers.to_string().split_whitespace().collect::<String>() == "{}";
        match top.get(SERVERS) {
            Some(field) if is_blank && top.properties().len() > 1 => field.remove(),
            Some(field) if is_blank => field.set_value(input(json!({}))),
            _ => {}
        }
        return Ok(root.to_string());
    };
    let own = servers.object_value_or_set(NAME);
    set(&own, "command", json!(entry.command));
    set(&own, "args", json!(entry.arguments(earlier)));
    for (name, path) in &entry.variables {
        set(
            &own.object_value_or_create("env").context("the server's `env` must be an object")?,
            name,
            json!(path),
        );
    }
    Ok(root.to_string())
}
