//! The tools that read pages and databases.

use palisade_sdk::serde_json::{Map, Value, json};
use palisade_sdk::service::{Cause, Fields, Next, clip, limit};
use palisade_sdk::{Result, path, tool};

use crate::addresses::{self, unsigned};
use crate::api::{API, PAGE, comments, data_source, is_other_kind, list};
use crate::properties::{columns, facts, plain, title};

const MAX_TEXT: usize = 20_000;
const MAX_COMMENT: usize = 2_000;
const MAX_COMMENTS: usize = 50;

fn in_body(cursor: String) -> Next {
    Next::Field("/start_cursor", cursor.into())
}

/// Find Notion pages and databases by their titles.
#[tool(read, external)]
pub fn search(
    /// With none, the latest edited.
    text: Option<String>,
    /// Only databases, or only pages.
    databases: Option<bool>,
    /// Default 20.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let (text, most) = (text.filter(|text| !text.trim().is_empty()), limit(most));
    let sort = text.is_none().then(|| json!({"timestamp": "last_edited_time", "direction": "descending"}));
    let filter = databases
        .map(|only| json!({"property": "object", "value": if only { "data_source" } else { "page" }}));
    let body = json!({"query": text, "sort": sort, "filter": filter, "page_size": most.min(PAGE)});
    Ok(list(API.post("/search", body), most, in_body)?.lines(
        "pages or databases in the token's reach",
        |one| {
            let kind = if one["object"] == "page" { "page" } else { "database" };
            format!("{} {} ({kind}, {})", one.line("/id"), title(one), one.day("/last_edited_time"))
        },
    ))
}

/// The part that starts at an offset, and ends with a line if it can.
fn window(text: &str, offset: usize) -> String {
    let start = text.floor_char_boundary(offset);
    let rest = &text[start..];
    if rest.len() <= MAX_TEXT {
        return rest.trim_end().to_owned();
    }
    let most = rest.floor_char_boundary(MAX_TEXT);
    let end = rest[..most].rfind('\n').map_or(most, |line| line + 1);
    format!("{}\n[It goes on at the offset {}, of {}.]", rest[..end].trim_end(), start + end, text.len())
}

fn remarks(id: &str) -> Result<Vec<String>> {
    let found = match comments(id, MAX_COMMENTS) {
        // To read them is a right of its own, which a new token lacks.
        Err(error) if error.is(Cause::Permission) => {
            return Ok(vec!["[The token may not read comments.]".to_owned()]);
        }
        found => found?,
    };
    let remarks = found.items.iter().map(|comment| {
        let author = comment.line("/display_name/resolved_name");
        let (written, thread) = (comment.day("/created_time"), comment.line("/discussion_id"));
        format!(
            "--- {author}, {written}, thread {thread}\n{}",
            clip(&plain(&comment["rich_text"]), MAX_COMMENT)
        )
    });
    Ok(remarks.chain(found.more.then(|| "[There are more comments.]".to_owned())).collect())
}

/// Read a Notion page or block as Markdown, with its properties and open comments.
#[tool(read, external)]
pub fn page(
    /// Its id or web address.
    id: String,
    /// Where to go on in a long page.
    offset: Option<u32>,
) -> Result<String> {
    let (id, offset) = (addresses::id(&id)?, offset.unwrap_or_default() as usize);
    let content = API.get(&path!("/pages/{}/markdown", id)).value()?;
    let mut parts = vec![window(&unsigned(&content.text("/markdown")), offset)];
    if content["truncated"] == true || !content.items("/unknown_block_ids").is_empty() {
        let blocks = content.each("/unknown_block_ids", "");
        parts.push(format!("[Notion has left out blocks. Read each by its id, if the token may: {blocks}]"));
    }
    if offset == 0 {
        match API.get(&path!("/pages/{}", id)).value() {
            Ok(page) => {
                let state = if page["in_trash"] == true { " (in the trash)" } else { "" };
                let edited = format!("Edited: {}", page.day("/last_edited_time"));
                let head = vec![format!("{id} {}{state}", title(&page)), page.text("/url"), edited];
                parts.insert(0, [head, facts(&page)].concat().join("\n"));
            }
            // A block has no title or properties.
            Err(error) if is_other_kind(&error) => {}
            Err(error) => return Err(error),
        }
        parts.extend(remarks(&id)?);
    }
    parts.retain(|part| !part.is_empty());
    Ok(if parts.is_empty() { "There is no text there.".to_owned() } else { parts.join("\n\n") })
}

/// List the columns and rows of a Notion database.
#[tool(read, external)]
pub fn query(
    /// The id or web address of the database, or of one of its data sources.
    id: String,
    /// As the API takes it, such as {"property": "Status", "status": {"equals": "Done"}}.
    filter: Option<Map<String, Value>>,
    /// A column's name, after `-` for the highest first.
    sort: Option<String>,
    /// Default 20.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let (source, most) = (data_source(&addresses::id(&id)?)?, limit(most));
    let sorts = sort.map(|name| match name.strip_prefix('-') {
        Some(name) => json!([{"property": name, "direction": "descending"}]),
        None => json!([{"property": name, "direction": "ascending"}]),
    });
    let body = json!({"filter": filter, "sorts": sorts, "page_size": most.min(PAGE)});
    let id = source.line("/id");
    let rows = list(API.post(&path!("/data_sources/{}/query", id), body), most, in_body)?
        .lines("rows", |row| {
            [vec![format!("{} {}", row.line("/id"), title(row))], facts(row)].concat().join(" | ")
        });
    Ok(format!("{id} {}\nColumns: {}\n{rows}", title(&source), columns(&source)))
}
