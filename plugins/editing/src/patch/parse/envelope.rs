//! The form between `*** Begin Patch` and `*** End Patch`, which has no line numbers.

use palisade_sdk::{Error, Result};

use super::{Action, Hunk, Section, stray, unified};

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";

pub(super) fn opens(line: &str) -> bool {
    line.trim().starts_with(BEGIN) || header(line).is_some()
}

fn header(line: &str) -> Option<Section<'_>> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(" File:")?;
    let action = match verb {
        "Add" => Action::Add { executable: false },
        "Update" => Action::Update,
        "Delete" => Action::Delete,
        _ => return None,
    };
    Some(Section { path: path.trim().to_owned(), action, hunks: Vec::new() })
}

pub(super) fn sections<'a>(lines: &[&'a str]) -> Result<Vec<Section<'a>>> {
    let (mut sections, mut inside, mut awaits_end) = (Vec::<Section<'a>>::new(), false, false);
    for (index, &line) in lines.iter().enumerate() {
        if let Some(section) = header(line) {
            sections.push(section);
            inside = true;
        } else if !inside {
            // A code fence, a here-document's word, or a sentence.
            awaits_end |= line.trim().starts_with(BEGIN);
            if awaits_end && line.starts_with(['+', '-', '@']) {
                return Err(stray(index, line, None));
            }
        } else if line.starts_with(END) {
            (inside, awaits_end) = (false, false);
        } else if !sections.last_mut().is_some_and(|section| take(section, line)) {
            return Err(stray(index, line, sections.last()));
        }
    }
    if awaits_end && !sections.is_empty() {
        return Err(Error::invalid(format!("The patch has no `{END}`, so it may have been cut short.")));
    }
    Ok(sections)
}

/// Whether the line belongs to the section.
fn take<'a>(Section { action, hunks, .. }: &mut Section<'a>, line: &'a str) -> bool {
    if let Some(to) = line.strip_prefix("*** Move to:").filter(|_| *action == Action::Update) {
        *action = Action::Move(to.trim().to_owned());
        return true;
    }
    let opens_hunk = line.starts_with("@@");
    // Several `@@` lines in a row narrow down one place.
    if hunks.last().is_none_or(|hunk| opens_hunk && hunk.lines.len() > hunk.gap) {
        hunks.push(Hunk::default());
    }
    let Some(hunk) = hunks.last_mut() else { return false };
    if opens_hunk {
        let (offset, anchor) = unified::hunk_header(line);
        (hunk.offset, hunk.lines, hunk.gap) = (offset, Vec::new(), 0);
        hunk.anchors.extend(anchor);
    } else if line.trim_end() == "*** End of File" {
        hunk.at_end = true;
    } else {
        return hunk.take(line);
    }
    true
}
