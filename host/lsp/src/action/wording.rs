//! What the agent is asked for each action, and the part of its answer that is for the editor.

use std::ops::Range;

use super::Action;
use crate::excerpt::Excerpt;

const SETTING: &str = "This comes from the user's editor. You can read and search the project, but cannot write, \
    run commands or use git, so skip any step that needs those. The text below is the editor's buffer, which \
    counts where the saved file differs.";
const EDIT: &str = "The editor makes the change for you. End your answer with the new text of all the selected \
    lines, and of no others, between a line <replacement> and a line </replacement>: indented as in the file, with \
    no code fence. It must work with the rest of the project as that is. Before it, say in a sentence or two only \
    what the user has to know, if anything. If nothing should change, say why and give no replacement.";
const REVIEW: &str = r#"Do not call review.findings: the editor anchors the findings itself. End your answer with those that are in the selected lines, as a JSON array between a line <findings> and a line </findings>. Each is like {"line": 12, "quote": "that line's code", "severity": "high", "problem": "...", "fix": "..."}. With none, the array is empty."#;

impl Action {
    /// No text of the user's goes here, where an `@` would name a file to attach.
    pub(super) fn prompt(self) -> &'static str {
        match self {
            Self::Explain => "/explain the selected lines, below",
            Self::Comment => "/comment the selected lines, below",
            Self::Refactor => "/refactor the selected lines, below",
            Self::Review => "/review the selected lines, below, whether they are committed or not",
            Self::Instruct => "Change the selected lines, below, as the user's instruction says.",
        }
    }

    pub(super) fn context(
        self,
        name: &str,
        lines: &Range<usize>,
        excerpt: &Excerpt,
        wish: Option<&str>,
    ) -> String {
        let Excerpt { before, inside, after } = excerpt;
        let numbered = || {
            let lines =
                (lines.start + 1..).zip(inside.lines()).map(|(number, line)| format!("{number}\t{line}"));
            Vec::from_iter(lines).join("\n")
        };
        let (form, selected) = match self {
            Self::Explain => (None, numbered()),
            Self::Review => (Some(REVIEW), numbered()),
            Self::Comment | Self::Refactor | Self::Instruct => (Some(EDIT), inside.clone()),
        };
        let buffer = format!(
            "{name}, lines {} to {}:\n<before>\n{before}</before>\n<selected>\n{selected}\n</selected>\n<after>\n{}</after>",
            lines.start + 1,
            lines.end,
            after.strip_prefix('\n').unwrap_or(after)
        );
        let wish = wish.map(|wish| format!("The user's instruction: {wish}"));
        Vec::from_iter([Some(SETTING), Some(&*buffer), wish.as_deref(), form].into_iter().flatten())
            .join("\n\n")
    }
}

/// The prose of an answer, and the lines between its tags. A tag that does not start a line is prose.
pub(super) fn split<'a>(answer: &'a str, tag: &str) -> Option<(String, &'a str)> {
    let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
    let starts_line = |&(at, _): &(usize, &str)| at == 0 || answer[..at].ends_with('\n');
    let (start, _) = answer.match_indices(&open).find(starts_line)?;
    let (inside, rest) = answer[start + open.len()..].rsplit_once(&close)?;
    let inside = inside.strip_prefix('\n').unwrap_or(inside);
    let prose = [answer[..start].trim(), rest.trim()].into_iter().filter(|part| !part.starts_with("```"));
    Some((Vec::from_iter(prose).join(" ").trim().to_owned(), inside.strip_suffix('\n').unwrap_or(inside)))
}

/// Models fence code even when they are told not to.
pub(super) fn unfenced(text: &str) -> &str {
    let inner = text.strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("\n```"));
    inner.unwrap_or(text)
}

#[test]
fn any_lines_come_back_from_between_the_tags_and_an_answer_that_is_cut_off_gives_none() {
    let mut random = fastrand::Rng::with_seed(9);
    let pieces = ["<a>", "</a>", "\n", " ", "é", "```"];
    for _ in 0..2000 {
        let text: String = (0..random.usize(..8)).filter_map(|_| random.choice(pieces)).collect();
        let answer = format!("See <a>.\n<a>\n{text}\n</a>\nBye.");
        assert_eq!(split(&answer, "a"), Some(("See <a>. Bye.".to_owned(), text.as_str())));
    }
    assert_eq!(split("<a>\nhalf of it", "a"), None);
}
