//! Notices a command that has failed with an error, edits, and then the same command passing.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use palisade_agent::Planned;
use palisade_notes::{Day, Kind, Note, Notes};
use palisade_policy::protected;
use palisade_runtime::Site;
use palisade_store::Digest;
use palisade_undo::{Altered, Folder};

use crate::redact::redact;
use crate::signature::{Sign, signature};

const MAX_FAILING: usize = 32;
const MAX_KEPT: usize = 200;
const MAX_OFFERED: usize = 2;
const MAX_FILES: usize = 6;
const DIFF_BYTES: usize = 1500;
const DIFF_TIME: Duration = Duration::from_millis(100);

pub(crate) struct Failure {
    command: String,
    pub(crate) sign: Sign,
    since: SystemTime,
    /// As the command was last started, so that what it writes itself is not taken for its fix.
    edits: Vec<Altered>,
}

/// The command that a call runs, however it is spaced.
pub(crate) fn command(call: &Planned) -> Option<String> {
    Some(Vec::from_iter(palisade_checks::command::line(call)?.split_whitespace()).join(" "))
}

/// The errors that have not been put right, the oldest first.
#[derive(Default)]
pub(crate) struct Failing(VecDeque<Failure>);

impl Failing {
    pub(crate) fn has(&self, command: &str) -> bool {
        self.0.iter().any(|failure| failure.command == command)
    }

    pub(crate) fn add(&mut self, command: String, sign: Sign) {
        if !self.0.iter().any(|known| known.command == command && known.sign.signature == sign.signature) {
            self.0.push_back(Failure { command, sign, since: SystemTime::now(), edits: Vec::new() });
            self.0.drain(..self.0.len().saturating_sub(MAX_FAILING));
        }
    }

    /// A command is about to run again.
    pub(crate) fn retry(&mut self, command: &str, site: &Site) -> palisade_store::Result<()> {
        for failure in self.0.iter_mut().filter(|failure| failure.command == command) {
            failure.edits = Folder::of(site).altered(failure.since, None)?;
        }
        Ok(())
    }

    /// It has passed. Returns the errors that edits have put right.
    pub(crate) fn pass(&mut self, command: &str) -> Vec<Failure> {
        let (over, others) =
            std::mem::take(&mut self.0).into_iter().partition(|failure| failure.command == command);
        self.0 = others;
        over.into_iter().filter(|failure| !failure.edits.is_empty()).collect()
    }
}

/// Of a file that tools may not read, only the name is kept.
fn change(site: &Site, file: &Altered) -> String {
    let (root, name) = (site.workspace.root(), file.path.file_name().unwrap_or_default().to_string_lossy());
    let is_veiled =
        site.workspace.veil.is_some_and(|at| at(root).hides(&root.join(&file.path), false).is_some());
    let texts = (!is_veiled && !protected::may_be_secret(&name) && !site.is_secret(&file.path))
        .then(|| Folder::of(site).texts(file));
    let hunks = match texts {
        _ if file.is_removed() => "(removed)\n".to_owned(),
        Some(Ok([old, new])) if !old.contains('\0') && !new.contains('\0') => {
            let lines = similar::TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new);
            lines.unified_diff().context_radius(1).missing_newline_hint(false).to_string()
        }
        _ => "(changed)\n".to_owned(),
    };
    format!("--- {}\n{}", file.path.display(), &hunks[..hunks.floor_char_boundary(4 * DIFF_BYTES)])
}

/// Less the padding and the rules that test runners draw, which would fill a listing's line.
fn title(line: &str) -> String {
    Vec::from_iter(line.split_whitespace().filter(|word| !word.chars().all(|c| c == '_'))).join(" ")
}

impl Failure {
    /// `scrub` takes known values out, before any cut could leave a part of one.
    pub(crate) fn note(&self, site: &Site, today: Day, scrub: impl Fn(&str) -> String) -> Note {
        let changes =
            Vec::from_iter(self.edits.iter().take(MAX_FILES).map(|file| redact(&scrub(&change(site, file)))));
        // Each file gets a share, so that a lock file does not crowd out the rest.
        let share = DIFF_BYTES / changes.len().max(1);
        let cut = |text: &String| match text.floor_char_boundary(share) {
            end if end < text.len() => format!("{}…\n", &text[..end]),
            _ => text.clone(),
        };
        let diff = String::from_iter(changes.iter().map(cut));
        let more = match self.edits.len().saturating_sub(MAX_FILES) {
            0 => String::new(),
            count => format!("\nAnd {count} more files."),
        };
        let indented = String::from_iter(diff.lines().map(|line| format!("\n    {line}")));
        let (line, command) = (title(&self.sign.line), redact(&scrub(&self.command)));
        let text = format!(
            "# A fix for: {line}\n\n`{command:.300}` failed with that, and passed after:\n{indented}\n{more}"
        );
        let file = format!("fix-{:.8}.md", Digest::of(self.sign.signature.as_bytes()));
        let mut note = Note::new("local", &file, Kind::Experience, &text);
        (note.date, note.error) = (Some(today), Some(self.sign.signature.clone()));
        note
    }
}

/// The notes for any of these errors: those for the first error first, and among those the newest.
pub(crate) fn known<'a>(all: &'a Notes, errors: &[Sign]) -> Vec<&'a Note> {
    let place = |note: &'a Note| {
        let own = signature(note.error.as_ref()?);
        Some((errors.iter().position(|sign| sign.signature == own)?, note))
    };
    let mut found = Vec::from_iter(all.notes.iter().filter_map(place));
    found.sort_by_key(|(at, note)| (*at, std::cmp::Reverse(note.date)));
    found.into_iter().take(MAX_OFFERED).map(|(_, note)| note).collect()
}

/// The files of the oldest automatic notes, which have to go to make room for these.
pub(crate) fn surplus(all: &Notes, new: &[Note]) -> Vec<String> {
    let is_automatic = |note: &&Note| {
        note.place == "local"
            && note.kind == Kind::Experience
            && note.error.is_some()
            && note.file.starts_with("fix-")
    };
    let mut old = Vec::from_iter(
        all.notes.iter().filter(is_automatic).filter(|note| new.iter().all(|new| new.file != note.file)),
    );
    old.sort_by_key(|note| std::cmp::Reverse(note.date));
    old.into_iter().skip(MAX_KEPT.saturating_sub(new.len())).map(|note| note.file.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_has_no_padding() {
        assert_eq!(title("E      assert a_b == 2 ______ test_sum ______"), "E assert a_b == 2 test_sum");
    }

    #[test]
    fn the_oldest_automatic_note_makes_room_and_a_persons_never_does() {
        let file = |name: String, days: u64| {
            let text =
                format!("---\nkind: experience\ndate: {}\nerror: a b\n---\nA", Day::at(days * 86_400_000));
            ("local".to_owned(), name, Ok(text))
        };
        let fixes = (1..=200).map(|day| file(format!("fix-{day}.md"), day));
        let all = Notes::read(fixes.chain([file("mine.md".to_owned(), 0)]));
        let new = |file| [Note::new("local", file, Kind::Experience, "B")];
        assert_eq!(
            (surplus(&all, &new("fix-x.md")), surplus(&all, &new("fix-9.md"))),
            (vec!["fix-1.md".to_owned()], vec![])
        );
    }
}
