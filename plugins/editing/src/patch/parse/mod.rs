//! Reads a patch, in either form, into one section for each file.
//!
//! Models miscount, so a hunk ends where its lines do, whatever its header says. No line that adds or
//! removes something is ever passed over: it is part of a hunk, or else an error.

mod envelope;
mod unified;

use palisade_sdk::{Error, Result};

/// A patch's part for one file.
#[derive(Debug, Default, PartialEq)]
pub struct Section<'a> {
    /// Where the file is before it.
    pub path: String,
    /// What becomes of the file.
    pub action: Action,
    /// The changes to its text.
    pub hunks: Vec<Hunk<'a>>,
}

/// What becomes of a file.
#[derive(Debug, Default, PartialEq)]
pub enum Action {
    /// It stays where it is.
    #[default]
    Update,
    /// It is new.
    Add {
        /// Whether git's header gives it that mode.
        executable: bool,
    },
    /// It goes.
    Delete,
    /// It gets this path.
    Move(String),
}

/// One change, with the lines around it.
#[derive(Debug, Default, PartialEq)]
pub struct Hunk<'a> {
    /// How many lines its header says come before it.
    pub(crate) offset: Option<usize>,
    /// Lines that it is said to come after, outermost first.
    pub(crate) anchors: Vec<&'a str>,
    pub(crate) lines: Vec<(Sign, &'a str)>,
    /// Whether it is said to end the file.
    pub(crate) at_end: bool,
    /// Whether the file is said to have no last newline, before and after.
    pub(crate) unended: [bool; 2],
    /// How many of its last lines were quite empty, and so may only part it from what follows.
    gap: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    Kept,
    Removed,
    Added,
}

impl<'a> Hunk<'a> {
    /// Whether the line is one of a hunk's.
    fn take(&mut self, line: &'a str) -> bool {
        let sign = match line.as_bytes().first() {
            None => {
                self.lines.push((Sign::Kept, ""));
                self.gap += 1;
                return true;
            }
            Some(b' ') => Sign::Kept,
            Some(b'-') => Sign::Removed,
            Some(b'+') => Sign::Added,
            // Git translates the words after it.
            Some(b'\\') if line.starts_with("\\ ") => {
                let last = self.lines.last().map(|&(sign, _)| sign);
                self.unended[0] |= last != Some(Sign::Added);
                self.unended[1] |= last != Some(Sign::Removed);
                self.at_end = true;
                return true;
            }
            Some(_) => return false,
        };
        self.lines.push((sign, &line[1..]));
        self.gap = 0;
        true
    }

    /// Whether it only adds lines, and is said to start its file.
    pub fn is_from_nothing(&self) -> bool {
        self.offset == Some(0) && self.without(Sign::Added).is_empty()
    }

    /// Its lines but those with this sign, as `read` would show them.
    pub(crate) fn without(&self, left_out: Sign) -> Vec<&'a str> {
        self.lines.iter().filter(|&&(sign, _)| sign != left_out).map(|&(_, line)| shown(line)).collect()
    }
}

/// A diff of a file's bytes has its carriage returns and its mark, which its text does not.
pub(crate) fn shown(line: &str) -> &str {
    line.strip_suffix('\r').unwrap_or(line).trim_start_matches('\u{feff}')
}

/// There is at least one, and each has a path.
pub fn sections(patch: &str) -> Result<Vec<Section<'_>>> {
    let mut lines = Vec::from_iter(patch.trim_start_matches('\u{feff}').split('\n'));
    // If the whole patch was saved with CRLF, that is none of the files' content.
    if lines[0].ends_with('\r') {
        lines.iter_mut().for_each(|line| *line = line.strip_suffix('\r').unwrap_or(line));
    }
    let opening = lines.iter().find(|line| envelope::opens(line) || unified::opens(line));
    let mut sections = match opening {
        Some(line) if envelope::opens(line) => envelope::sections(&lines)?,
        _ => unified::sections(&lines)?,
    };
    if sections.is_empty() {
        return Err(Error::invalid(
            "The patch names no file. Start each with `--- a/PATH` and `+++ b/PATH`, and each hunk with `@@`.",
        ));
    }
    for Section { path, action, hunks } in &mut sections {
        for hunk in hunks.iter_mut() {
            hunk.lines.truncate(hunk.lines.len() - std::mem::take(&mut hunk.gap));
        }
        hunks.retain(|hunk| !hunk.lines.is_empty());
        if path.is_empty() || *action == Action::Move(String::new()) {
            return Err(Error::invalid("A file's header has no path."));
        }
    }
    Ok(sections)
}

fn stray(index: usize, line: &str, section: Option<&Section<'_>>) -> Error {
    let place =
        section.map(|section| format!(", in hunk {} of {},", section.hunks.len().max(1), section.path));
    Error::invalid(format!(
        "Line {} of the patch{} is out of place: {:.200}\nAfter a file's header and `@@`, each line starts with a space, `-` or `+`.",
        index + 1,
        place.unwrap_or_default(),
        line,
    ))
}
