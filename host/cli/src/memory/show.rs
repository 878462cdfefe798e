//! Notes, for a person or a script to read.

use palisade_memory::Folders;
use palisade_notes::{Note, Notes};
use palisade_words::t;
use serde_json::{Value, json};

use super::Listing;

const MAX_FOUND: usize = 20;

fn path(note: &Note, folders: &Folders) -> String {
    let folder = folders.places().find(|(place, _)| *place == note.place).unwrap_or_default().1;
    folder.join(&note.file).display().to_string()
}

pub(super) fn one(note: &Note, folders: &Folders) -> String {
    format!("{}\n{}\n\n{}", note.heading(), path(note, folders), note.excerpt(usize::MAX))
}

impl Listing {
    fn wants(&self, note: &Note) -> bool {
        self.kind.is_none_or(|kind| kind == note.kind)
    }

    pub(super) fn all(&self, all: &Notes, folders: &Folders) -> String {
        let notes = all.notes.iter().filter(|note| self.wants(note)).map(|note| (note, None));
        self.table(notes.collect(), folders, &t!("listing-notes-none"))
    }

    pub(super) fn found(&self, all: &Notes, query: &str, folders: &Folders) -> String {
        let hits = all.search(query, palisade_memory::today()).into_iter().filter(|hit| self.wants(hit.note));
        self.table(
            hits.take(MAX_FOUND).map(|hit| (hit.note, Some(hit.score))).collect(),
            folders,
            &t!("listing-notes-no-match"),
        )
    }

    fn table(&self, notes: Vec<(&Note, Option<f32>)>, folders: &Folders, none: &str) -> String {
        let item = |&(note, score): &(&Note, Option<f32>)| {
            json!({
                "name": note.name(),
                "scope": note.place,
                "kind": note.kind.name(),
                "date": note.date.map(|date| date.to_string()),
                "tags": note.tags,
                "error": note.error,
                "title": note.title(),
                "text": note.text,
                "path": path(note, folders),
                "score": score,
            })
        };
        let line = |(note, _): &(&Note, _)| format!("{}: {}", note.heading(), note.title());
        match () {
            () if self.json => Value::from_iter(notes.iter().map(item)).to_string(),
            () if notes.is_empty() => none.to_owned(),
            () => Vec::from_iter(notes.iter().map(line)).join("\n"),
        }
    }
}
