//! What there is to search: indices, aliases, data streams, and their fields.

use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Cause, Fields, Found, clip, limit, one_line, unless};
use palisade_sdk::{Result, tool};

use crate::api::{API, target};

const MAX_BYTES: usize = 24_000;

/// List Elasticsearch or OpenSearch indices, aliases and data streams.
#[tool(read, external)]
pub fn indices(
    /// Such as logs-*.
    pattern: Option<String>,
    /// Default 50.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let pattern = target(pattern.as_deref().filter(|pattern| !pattern.is_empty()).unwrap_or("*"))?;
    let names =
        API.get(&format!("/_resolve/index/{pattern}")).query("expand_wildcards", "open,closed").value()?;
    // These take the right to monitor, which a reader often lacks.
    let sizes = API.get(&format!("/_cat/indices/{pattern}")).query("format", "json");
    let sizes =
        unless(&[Cause::Permission], sizes.query("h", "index,health,status,docs.count,store.size").value())?;
    let sizes = sizes.unwrap_or_default();

    let streams = names.items("/data_streams").iter();
    let streams =
        streams.map(|one| format!("{}: data stream, by {}", one.text("/name"), one.text("/timestamp_field")));
    let aliases = names.items("/aliases").iter();
    let aliases = aliases
        .map(|one| format!("{}: alias of {}", one.text("/name"), one_line(&one.each("/indices", ""), 200)));
    let indices = names.items("/indices").iter().map(|one| {
        let name = one.text("/name");
        match sizes.items("").iter().find(|size| size["index"] == name) {
            Some(size) if size["status"] == "open" => {
                let [health, count, bytes] =
                    ["/health", "/docs.count", "/store.size"].map(|field| size.text(field));
                // An index that has lost its shards has no figures.
                if count.is_empty() {
                    format!("{name}: {health}")
                } else {
                    format!("{name}: {health}, docs {count}, {bytes}")
                }
            }
            _ => format!("{name}: {}", one.each("/attributes", "")),
        }
    });
    let lines = streams.chain(aliases).chain(indices).map(Value::from);
    Ok(Found::first(limit(most.or(Some(50))), lines).lines("indices", |line| line.text("")))
}

/// One of a field's types, or nothing if it only holds other fields or is the server's own.
fn kind(about: &Value) -> Option<String> {
    let mut text = about.text("/type");
    if text == "object" && about.get("indices").is_none()
        || text.starts_with('_')
        || about["metadata_field"] == true
    {
        return None;
    } else if about["searchable"] == false && !["nested", "object"].contains(&text.as_str()) {
        text += " (not searchable)";
    }
    // They are listed only where the indices disagree.
    text.extend(about.get("indices").map(|indices| format!(" in {}", one_line(&indices.each("", ""), 120))));
    Some(text)
}

/// Show the fields of Elasticsearch or OpenSearch indices, with their types.
#[tool(read, external)]
pub fn mapping(
    /// A name or a pattern.
    index: String,
    /// Only these, such as http.*.
    fields: Option<String>,
) -> Result<String> {
    // Unlike `_mapping`, this merges the indices of a pattern, and needs only the right to read.
    let request = API.get(&format!("/{}/_field_caps", target(&index)?));
    let answer = request.query("fields", fields.as_deref().unwrap_or("*")).value()?;
    if answer["indices"].as_array().is_some_and(Vec::is_empty) {
        return Err(Cause::Missing.saying(format!("no index matches {index}")).error(API.title));
    }
    let mut lines = Vec::new();
    // OpenSearch marks none of its own fields, and this one has an ordinary type.
    let all = answer["fields"].as_object().into_iter().flatten().filter(|(name, _)| *name != "_doc_count");
    for (name, types) in all {
        let mut kinds =
            Vec::from_iter(types.as_object().into_iter().flatten().filter_map(|(_, about)| kind(about)));
        kinds.sort();
        lines.extend((!kinds.is_empty()).then(|| format!("{name}: {}", kinds.join("; "))));
    }
    lines.sort();
    Ok(if lines.is_empty() {
        "There are no such fields.".to_owned()
    } else {
        clip(&lines.join("\n"), MAX_BYTES)
    })
}
