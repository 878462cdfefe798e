//! Serves any one skill. The host gives each skill its own name, files and grant.

use palisade_sdk::text::{decode, given};
use palisade_sdk::{Error, ErrorKind, Result, assets, plugin, tool};

const PAGE_BYTES: usize = 48 << 10;
const MAX_LISTED: usize = 200;

plugin!(name: "skill", tools: [read, run], capabilities: [process]);

/// Read the skill's instructions.
#[tool()]
fn read(
    /// Another of the skill's files. Leave it out to get the instructions.
    file: Option<String>,
    page: Option<usize>,
) -> Result<String> {
    let file = given(file).unwrap_or("SKILL.md".to_owned());
    let name = file.trim_start_matches("$SKILL_DIR/").trim_start_matches("./");
    let Some(bytes) = assets::read(name)? else {
        let mut names = assets::names()?;
        if names.len() > MAX_LISTED {
            names.splice(MAX_LISTED.., ["and more".to_owned()]);
        }
        let message = format!(
            "The skill has no file {name}. Leave `file` out to get its instructions. Its files are: {}.",
            names.join(", ")
        );
        return Err(Error::new(ErrorKind::NotFound, message));
    };
    let (text, page) = (decode(&bytes), page.unwrap_or(1).max(1));
    if text.contains('\0') {
        return Err(Error::invalid(format!("{name} is not text. A command finds it at $SKILL_DIR/{name}.")));
    }
    let edge = |pages: usize| text.floor_char_boundary(pages.saturating_mul(PAGE_BYTES));
    match (&text[edge(page - 1)..edge(page)], text.len().div_ceil(PAGE_BYTES).max(1)) {
        (_, pages) if page > pages => Err(Error::invalid(format!("{name} ends on page {pages}."))),
        (part, 1) => Ok(part.to_owned()),
        (part, pages) => Ok(format!("{part}\n[Page {page} of {pages}. Set `page` for another.]")),
    }
}

/// Run a bash command with the skill's files, in $SKILL_DIR, and its grants. It starts in the workspace.
#[tool(read, write, execute, external)]
fn run(
    command: String,
    /// Seconds. Default 120.
    timeout_s: Option<u32>,
) -> Result<String> {
    palisade_bash::run(command, timeout_s)
}

#[cfg(test)]
mod tests {
    use palisade_sdk::testing::{Host, json};
    use palisade_sdk::text::Encoding;

    #[test]
    fn a_file_reads_the_same_in_each_encoding_and_a_binary_one_is_refused() {
        let read =
            |bytes| Host::of::<super::Plugin>().asset("a.md", bytes).call("read", json!({"file": "a.md"}));
        for encoding in [Encoding::Plain, Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be] {
            let mut bytes = encoding.mark().to_vec();
            encoding.encode("# Café\n", &mut bytes);
            assert_eq!(read(bytes).unwrap(), "# Café\n");
        }
        assert!(read(b"\x89PNG\0".to_vec()).unwrap_err().message.contains("is not text"));
    }
}
