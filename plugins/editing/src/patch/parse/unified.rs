//! Unified diffs, as `diff -u` and git print them and as models imitate them.

use palisade_sdk::{Error, Result};

use super::{Action, Hunk, Section, stray};

const GIT: &str = "diff --git ";
const NOWHERE: &str = "/dev/null";

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Before any file, or in the text between two mails' diffs.
    Preamble,
    /// After `diff --git`, where the lines with `---` and `+++` are of the same file.
    GitHeader,
    Body,
    /// After this line, which was no hunk's.
    After(usize),
}

pub(super) fn opens(line: &str) -> bool {
    line.starts_with(GIT) || line.starts_with("--- ")
}

/// The number of lines before the hunk, and the line that it is said to come after.
pub(super) fn hunk_header(line: &str) -> (Option<usize>, Option<&str>) {
    let rest = line.trim_start_matches('@').trim();
    let offset = || {
        let old = rest.strip_prefix('-')?.split(' ').next()?;
        let (start, count) = old.split_once(',').unwrap_or((old, "1"));
        Some(start.parse::<usize>().ok()?.saturating_sub((count != "0").into()))
    };
    let anchor = match rest.split_once("@@") {
        Some((numbers, anchor)) if numbers.starts_with('-') || !anchor.is_empty() => anchor,
        Some((anchor, _)) => anchor,
        None if offset().is_some() => "",
        None => rest,
    };
    (offset(), Some(anchor.trim()).filter(|anchor| !matches!(*anchor, "" | "...")))
}

pub(super) fn sections<'a>(lines: &[&'a str]) -> Result<Vec<Section<'a>>> {
    let (mut sections, mut place) = (Vec::<Section<'a>>::new(), Place::Preamble);
    let mut numbered = lines.iter().copied().enumerate();
    while let Some((index, line)) = numbered.next() {
        let ahead = |by: usize| lines.get(index + by).copied().unwrap_or_default();
        let names = line.strip_prefix("--- ").zip(ahead(1).strip_prefix("+++ "));
        // A hunk can remove `-- a` and add `++ b`.
        let is_header =
            |&(_, new): &(&str, &str)| place != Place::Body || ahead(2).starts_with("@@") || new == NOWHERE;
        if let Some(names) = line.strip_prefix(GIT) {
            sections.push(Section { path: git_path(names), ..Section::default() });
            place = Place::GitHeader;
        } else if let Some((old, new)) = names.filter(is_header) {
            let named = named(path(old), path(new));
            match sections.last_mut().filter(|_| place == Place::GitHeader) {
                Some(known) if known.action != Action::Update => {}
                Some(known) => *known = named,
                None => sections.push(named),
            }
            place = Place::Body;
            numbered.next();
        } else if line.starts_with("Binary files ") || line == "GIT binary patch" {
            return Err(unsupported(sections.last().map_or("A file", |section| &section.path), "is binary"));
        } else if line.starts_with("@@") {
            let section = sections.last_mut().filter(|_| place != Place::Preamble);
            let (offset, anchor) = hunk_header(line);
            let hunk = Hunk { offset, anchors: Vec::from_iter(anchor), ..Hunk::default() };
            section.ok_or_else(|| stray(index, line, None))?.hunks.push(hunk);
            place = Place::Body;
        } else if line == "-- " && ahead(1).starts_with(|c: char| c.is_ascii_digit()) {
            // The signature of `git format-patch`.
            place = Place::Preamble;
        } else if let Some(section) = sections.last_mut().filter(|_| place != Place::Preamble) {
            let changes = line.starts_with(['+', '-']);
            match place {
                Place::GitHeader if !changes => extend(section, line)?,
                Place::Body if section.hunks.last_mut().is_some_and(|hunk| hunk.take(line)) => {}
                Place::After(other) if changes => return Err(stray(other, lines[other], Some(section))),
                _ if changes => return Err(stray(index, line, Some(section))),
                Place::Body => place = Place::After(index),
                _ => {}
            }
        }
    }
    Ok(sections)
}

fn unsupported(path: &str, what: &str) -> Error {
    Error::invalid(format!("{path} {what}. Leave that out of the patch, and use the shell for it."))
}

/// Takes in one of the lines between `diff --git` and the hunks.
fn extend(section: &mut Section<'_>, line: &str) -> Result<()> {
    let mut words = line.splitn(3, ' ');
    let (first, second, rest) = (words.next(), words.next(), words.next().unwrap_or_default());
    match first.zip(second) {
        Some(("new" | "deleted" | "index", _)) if rest.ends_with("120000") || rest.ends_with("160000") => {
            return Err(unsupported(&section.path, "is a symlink or a submodule"));
        }
        Some(("old", "mode")) => return Err(unsupported(&section.path, "changes its mode")),
        Some(("copy", "from")) => return Err(unsupported(&path(rest), "is copied")),
        Some(("new", "file")) => section.action = Action::Add { executable: rest.ends_with("755") },
        Some(("deleted", "file")) => section.action = Action::Delete,
        Some(("rename", "from")) => section.path = path(rest),
        Some(("rename", "to")) => section.action = Action::Move(path(rest)),
        _ => {}
    }
    Ok(())
}

fn named<'a>(old: String, new: String) -> Section<'a> {
    let bare = |path: &str, prefix| path.strip_prefix(prefix).unwrap_or(path).to_owned();
    let (path, action) = match (old.strip_prefix("a/"), new.strip_prefix("b/")) {
        _ if old == NOWHERE => (bare(&new, "b/"), Action::Add { executable: false }),
        _ if new == NOWHERE => (bare(&old, "a/"), Action::Delete),
        (Some(old), Some(new)) if old == new => (new.to_owned(), Action::Update),
        (Some(old), Some(new)) => (old.to_owned(), Action::Move(new.to_owned())),
        // As after `diff -u file.orig file`.
        _ => (new, Action::Update),
    };
    Section { path, action, hunks: Vec::new() }
}

/// The path in `a/PATH b/PATH`, which can have spaces. Where the two differ, later lines give them.
fn git_path(names: &str) -> String {
    let halves = names.split_at_checked(names.len() / 2).unwrap_or((names, ""));
    let (old, new) = (path(halves.0), path(halves.1));
    if old == new { old } else { old.strip_prefix("a/").unwrap_or(&old).to_owned() }
}

/// Without the time after it, and without the quotes and escapes that git gives any name that is not ASCII.
fn path(text: &str) -> String {
    let text = text.split('\t').next().unwrap_or_default().trim();
    let Some(quoted) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return text.to_owned();
    };
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, after) = match rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', after @ ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, after)
            }
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
        };
        bytes.push(byte);
        rest = after;
    }
}
