//! The `write` tool: creates a file, or replaces one in the form that it was saved in.

use std::collections::BTreeSet;

use palisade_sdk::files::{self, File};
use palisade_sdk::text::{self, Encoding, counted};
use palisade_sdk::{ErrorKind, Result, plugin, tool};

const SHOWN_LINES: usize = 20;
const SHOWN_BYTES: usize = 200;

plugin!(name: "write", tools: [write], capabilities: [workspace]);

/// Create a file, or replace all of one. To change part of a file, use edit.
#[tool(read, write)]
fn write(
    /// Relative to the workspace. Folders are created.
    path: String,
    /// The whole text of the file.
    content: String,
) -> Result<String> {
    let lines = counted(content.lines().count() as u64, "line");
    let (previous, was_read) = match File::open(&path) {
        Ok(file) => (file.read_all()?, file.check_shown().is_ok()),
        Err(error) if error.kind == ErrorKind::NotFound => {
            files::write(&path, content.as_bytes())?;
            return Ok(format!("Created {path} ({lines})."));
        }
        Err(error) => return Err(error),
    };

    let encoding = Encoding::of(&previous);
    let was_utf8 = encoding.is_wide() || str::from_utf8(&previous).is_ok();
    let is_blind = !was_read && !text::is_binary(&previous);
    let previous = text::decode(&previous);
    let endings = previous.matches('\n').count();
    let keep_crlf = endings > 0 && previous.matches("\r\n").count() == endings && !content.contains('\r');

    let mut bytes = encoding.mark().to_vec();
    let body = if bytes.is_empty() { &content } else { content.trim_start_matches('\u{feff}') };
    encoding.encode(&if keep_crlf { body.replace('\n', "\r\n") } else { body.to_owned() }, &mut bytes);
    files::write(&path, &bytes)?;

    let lost = !was_utf8 || previous.contains("\r\n") && !keep_crlf && !content.contains('\r');
    let kept = match (encoding != Encoding::Plain, keep_crlf) {
        _ if lost => " It had mixed line endings or bytes that are not UTF-8, which only edit keeps.",
        (true, true) => " Its encoding and CRLF line endings were kept.",
        (true, false) => " Its encoding was kept.",
        (false, true) => " Its CRLF line endings were kept.",
        (false, false) => "",
    };
    let gone = if is_blind { unseen_loss(&previous, &content) } else { String::new() };
    Ok(format!("Replaced {path} ({lines}, was {}).{kept}{gone}", previous.lines().count()))
}

/// A model that writes without reading often means to add to the file, and would not know what it has removed.
fn unseen_loss(previous: &str, content: &str) -> String {
    let mut staying = BTreeSet::from([""]);
    staying.extend(content.lines().map(str::trim));
    let mut gone = previous.lines().filter(|line| !staying.contains(line.trim()));
    let shown = gone
        .by_ref()
        .take(SHOWN_LINES)
        .flat_map(|line| ["\n", &line[..line.floor_char_boundary(SHOWN_BYTES)]]);
    let shown: String = shown.collect();
    if shown.is_empty() {
        return shown;
    }
    let more = if gone.next().is_some() { "\n[And more.]" } else { "" };
    format!("\nYou had not read it, and these lines are gone. Put back any that should stay:{shown}{more}")
}
