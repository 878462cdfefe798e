//! Finds files, and says what they are.

use palisade_google::next;
use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{self, Fields, Request};
use palisade_sdk::text::given;
use palisade_sdk::{Error, Result, path, tool};

use crate::API;

/// What the media types of Google's own kinds of file start with.
pub(crate) const NATIVE: &str = "application/vnd.google-apps.";
const LISTED: &str = "id,name,mimeType,modifiedTime,lastModifyingUser(displayName)";

/// A file's metadata.
fn about(id: &str) -> Result<Value> {
    let fields = format!("{LISTED},size,trashed,webViewLink,shortcutDetails(targetId)");
    API.get(&path!("/files/{}", id)).query("fields", fields).query("supportsAllDrives", true).value()
}

/// The same, of the file that it leads to if it is a shortcut. `text` is as the model has given it.
pub(crate) fn target(text: &str) -> Result<Value> {
    let file = about(&crate::id(text)?)?;
    match file.text("/shortcutDetails/targetId").as_str() {
        "" => Ok(file),
        target => about(target),
    }
}

/// The same, if that is a folder.
pub(crate) fn target_folder(text: &str) -> Result<Value> {
    let folder = target(text)?;
    match kind(&folder).as_str() {
        "folder" => Ok(folder),
        kind => {
            Err(Error::invalid(format!("{} is no folder, but of the kind {kind}.", folder.line("/name"))))
        }
    }
}

/// Such as `document`, or a media type.
pub(crate) fn kind(file: &Value) -> String {
    file.line("/mimeType").trim_start_matches(NATIVE).to_owned()
}

pub(crate) fn line(file: &Value) -> String {
    let (day, editor) = (file.day("/modifiedTime"), file.line("/lastModifyingUser/displayName"));
    let by = if editor.is_empty() { "" } else { " by " };
    format!("{} [{}] {} ({day}{by}{editor})", file.text("/id"), kind(file), file.line("/name"))
}

fn matching(query: &str) -> Request {
    let fields = format!("nextPageToken,incompleteSearch,files({LISTED})");
    let request = API.get("/files").query("q", query).query("fields", fields).query("corpora", "allDrives");
    request.query("supportsAllDrives", true).query("includeItemsFromAllDrives", true)
}

fn list(request: Request, limit: Option<u32>) -> Result<String> {
    let (limit, mut is_partial) = (service::limit(limit), false);
    let found = request.query("pageSize", limit).pages(limit, |_, page| {
        is_partial |= page["incompleteSearch"] == true;
        (page.items("/files").to_vec(), next(page))
    })?;
    let note = if is_partial {
        "\n[Google has not searched every shared drive, so some may be missing.]"
    } else {
        ""
    };
    Ok(found.lines("files", line) + note)
}

/// Whether a query has this field outside its strings.
fn names(query: &str, field: &str) -> bool {
    let plain = query.replace("\\\\", "").replace("\\'", "");
    plain.split('\'').step_by(2).any(|syntax| syntax.contains(field))
}

/// Search Google Drive. With no arguments, list what has changed lately.
#[tool(read, external)]
pub(crate) fn search(
    /// Words in a file's name or content.
    text: Option<String>,
    /// In Drive's query language, such as `name contains 'RFC'`.
    query: Option<String>,
    limit: Option<u32>,
) -> Result<String> {
    let quoted = |text: String| text.trim().replace('\\', "\\\\").replace('\'', "\\'");
    let mut terms = Vec::from_iter(given(text).map(|text| format!("fullText contains '{}'", quoted(text))));
    let query = given(query);
    if query.as_ref().is_none_or(|query| !names(query, "trashed")) {
        terms.push("trashed = false".to_owned());
    }
    terms.extend(query.map(|query| format!("({query})")));
    let query = terms.join(" and ");
    // Drive ranks a search of content, and refuses to sort one.
    let order = (!names(&query, "fullText")).then_some("modifiedTime desc");
    list(matching(&query).maybe("orderBy", order), limit)
}

/// List a folder in Google Drive.
#[tool(read, external)]
pub(crate) fn folder(
    /// Or its web address. Default: the top of My Drive.
    id: Option<String>,
    limit: Option<u32>,
) -> Result<String> {
    // A search would take a folder that cannot be seen for an empty one.
    let folder = target_folder(id.as_deref().unwrap_or("root"))?;
    let query = format!("'{}' in parents and trashed = false", crate::id(&folder.text("/id"))?);
    Ok(format!(
        "In {}:\n{}",
        folder.line("/name"),
        list(matching(&query).query("orderBy", "folder,name"), limit)?
    ))
}
