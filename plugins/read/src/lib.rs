//! The `read` tool: a page of a text file, with line numbers, or an image.

mod page;

use palisade_nearby::suggest;
use palisade_sdk::files::{File, MAX_BYTES};
use palisade_sdk::text::{self, Encoding};
use palisade_sdk::{Error, ErrorKind, IntoParts, Part, Result, plugin, tool};

use page::Page;

const CHUNK_BYTES: u32 = 256 << 10;
const DEFAULT_LINES: u64 = 2000;
/// The host passes no larger one on to a model.
const MAX_IMAGE_BYTES: u64 = 3584 << 10;

plugin!(name: "read", tools: [read], capabilities: [workspace]);

/// Read a text file or an image. Each line comes after its number and a tab, which are not part of the file.
#[tool(read)]
fn read(
    /// Relative to the workspace.
    path: String,
    /// First line, from 1. Only for long files.
    offset: Option<u64>,
    /// Most lines to return. Only for long files.
    limit: Option<u64>,
) -> Result<Vec<Part>> {
    let file = File::open(&path).map_err(|error| suggest(&path, error))?;
    let mut chunk = file.read(0, CHUNK_BYTES)?;
    if text::is_binary(&chunk) {
        if let Some(media_type) = image_type(&chunk) {
            return image(&path, &file, media_type);
        }
        return Err(Error::invalid(format!(
            "{path} is binary ({} bytes), not text. Inspect it with a shell command, such as `file` or `od -c`.",
            file.size()
        )));
    }

    let limit = limit.filter(|&lines| lines > 0).unwrap_or(DEFAULT_LINES);
    let mut page = Page::new(offset.unwrap_or(1).max(1), limit);
    let encoding = Encoding::of(&chunk);
    let mut counted_all = true;
    if encoding.is_wide() {
        page.feed(text::decode(&file.read_all()?).as_bytes());
    } else {
        let mut position = chunk.len() as u64;
        chunk.drain(..encoding.mark().len());
        while !chunk.is_empty() {
            page.feed(&chunk);
            // Counting the rest of a huge file is not worth the wait.
            if page.is_full() && position < file.size() && file.size() > MAX_BYTES.into() {
                counted_all = false;
                break;
            }
            chunk = file.read(position, CHUNK_BYTES)?;
            position += chunk.len() as u64;
        }
    }
    let text = page.finish((!counted_all).then(|| file.size()))?;
    file.mark_shown();
    Ok(text.into_parts())
}

fn image_type(start: &[u8]) -> Option<&'static str> {
    match start {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

fn image(path: &str, file: &File, media_type: &str) -> Result<Vec<Part>> {
    if file.size() > MAX_IMAGE_BYTES {
        let message = format!(
            "{path} is an image of {} bytes, and the limit is {MAX_IMAGE_BYTES}. Make a smaller copy, and read that.",
            file.size()
        );
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(vec![Part { media_type: media_type.to_owned(), data: file.read_all()? }])
}
