//! Paths in the workspace, which have `/` between their parts, and the files at them.

use palisade_sdk::files::File;
use palisade_sdk::{Error, ErrorKind, Result, text};

/// No larger file is read.
pub const MAX_FILE_BYTES: u32 = 1 << 20;
const MAX_PATH_BYTES: usize = 4096;

/// Empty for a file at the top.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part.
pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The last part, without its ending.
pub fn stem(path: &str) -> &str {
    name(path).rsplit_once('.').map_or(name(path), |(stem, _)| stem)
}

/// Whether it is that folder, or inside it. The empty folder is the workspace.
pub fn within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether its last parts are these.
pub fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// How many parts two paths start alike with.
pub fn shared(one: &str, other: &str) -> usize {
    one.split('/').zip(other.split('/')).take_while(|(one, other)| one == other).count()
}

/// For a file that the index does not have, such as one that is gone.
pub fn seems_a_test(path: &str) -> bool {
    path.split(['/', '.']).any(|part| ["test", "tests", "__tests__", "spec"].contains(&part))
        || stem(path).starts_with("test_")
        || stem(path).ends_with("_test")
}

/// With `.` and `..` resolved.
pub fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

/// The part of the project that a tool is asked about. It has to hold one of `files`.
pub fn focus(given: Option<&str>, files: &[String]) -> Result<String> {
    let given = given.unwrap_or_default().trim();
    if given.len() > MAX_PATH_BYTES {
        return Err(Error::new(ErrorKind::Limit, format!("A path has at most {MAX_PATH_BYTES} bytes.")));
    }
    let focus = join("", &given.replace('\\', "/"));
    if (focus.is_empty() && !given.starts_with('/'))
        || (!focus.is_empty() && files.iter().any(|file| within(file, &focus)))
    {
        return Ok(focus);
    }
    let message =
        format!("The index has no source file under `{given}`. Give a path relative to the workspace.");
    Err(Error::new(ErrorKind::NotFound, message))
}

/// A file's text. `None` if it is binary.
pub fn read(path: &str) -> Result<Option<String>> {
    let file = File::open(path)?;
    if file.size() > MAX_FILE_BYTES.into() {
        return Err(Error::new(ErrorKind::Limit, format!("{path} has more than 1 MiB, and was not read.")));
    }
    Ok(decode(&file.read(0, MAX_FILE_BYTES)?))
}

/// With no byte-order mark, and with `\n` after each line. `None` if it is binary.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let text = match std::str::from_utf8(bytes) {
        _ if text::is_binary(bytes) => return None,
        Ok(whole) => whole.trim_start_matches('\u{feff}').to_owned(),
        Err(_) => text::decode(bytes),
    };
    let text = if text.contains('\r') { text.replace("\r\n", "\n") } else { text };
    Some(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}
