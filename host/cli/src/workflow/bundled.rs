//! What the bundled skills and roles are for, in the user's language. The model reads their own files.

use palisade_words::{Language, t};

/// `None` in English, and for a description that is not a bundled one's.
pub(crate) fn translated(description: &str) -> Option<String> {
    if palisade_words::language() == Language::ENGLISH {
        return None;
    }
    let place = Language::ENGLISH.speak(descriptions).iter().position(|known| known == description)?;
    descriptions().into_iter().nth(place)
}

fn descriptions() -> Vec<String> {
    vec![
        t!("help-skill-analyze"),
        t!("help-skill-comment"),
        t!("help-skill-commit-message"),
        t!("help-skill-diagram"),
        t!("help-skill-docs"),
        t!("help-skill-explain"),
        t!("help-skill-interview"),
        t!("help-skill-new-skill"),
        t!("help-skill-optimize"),
        t!("help-skill-pr-review"),
        t!("help-skill-refactor"),
        t!("help-skill-review"),
        t!("help-role-analyzer"),
        t!("help-role-architect"),
        t!("help-role-debugger"),
        t!("help-role-doc-writer"),
        t!("help-role-file-organizer"),
        t!("help-role-reviewer"),
        t!("help-role-tester"),
    ]
}
