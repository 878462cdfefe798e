//! Markdown with front matter, for both readers: that of skills, rules and roles, and that of notes.

use palisade_notes::Note;
use palisade_packages::skill::Front;

use crate::texts;

/// An input is a file, and a value. A body is never changed, no value spoils another key, and a note is
/// the same once it has been written back.
pub(crate) fn read(input: &[u8]) {
    let [file, value] = texts(input);
    let parse = |content: &str| Note::parse("project", "a.md", content);
    if let Ok(front) = Front::of(&file) {
        assert!(file.ends_with(front.body));
        assert!(front.text("description").is_none_or(|text| !text.is_empty() && !text.contains('\n')));
        assert!(front.value("metadata").err().is_none_or(|error| !error.contains('\n')));
    }
    if let Ok(note) = parse(&file) {
        let again = parse(&note.render()).unwrap();
        assert_eq!(
            (again.kind, again.date, again.title(), &again.text),
            (note.kind, note.date, note.title(), &note.text)
        );
    }

    let block = String::from_iter(value.split(['\r', '\n']).map(|line| format!("  {line}\n")));
    let file = format!("---\nmetadata:\n{block}kind: decision\n---\nBody");
    let (front, note) = (Front::of(&file).unwrap(), parse(&file).unwrap());
    assert_eq!((front.word("kind").as_deref(), front.body), (Some("decision"), "Body"));
    assert_eq!((note.kind.name(), &*note.text), ("decision", "Body"));
    assert!(front.value("metadata").err().is_none_or(|error| error.starts_with("`metadata` is not YAML")));
}
