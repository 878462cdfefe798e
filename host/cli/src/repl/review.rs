//! `/review`, and going through the changes that wait, by file and by hunk.

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use anyhow::{Result, anyhow};
use palisade_agent::Command;
use palisade_platform::terminal::Modes;
use palisade_policy::{Proposal, Review};
use palisade_runtime::{Answer, Ruling};
use palisade_words::t;

use super::Repl;
use super::approval::choose;
use super::terminal::say;
use crate::draw::{self, BOLD, WARNING};
use crate::review::hunks::{Change, Hunk};
use crate::{input, review};

/// Of one file or hunk. The editor shows the rest.
const SHOWN_LINES: usize = 2000;
const LINE_CHARACTERS: usize = 2000;
const MAX_EDITED_BYTES: usize = 16 << 20;

impl Repl {
    /// Whether `/review` with these words is not the skill, which reviews code.
    pub(super) fn is_about_review_mode(&self, rest: &str) -> bool {
        review::is_mode_word(rest)
            || rest.is_empty() && review::waits(&self.parts.surroundings.project, &self.session)
            || !self.setting.skills.verbs().any(|(name, ..)| name == "/review")
    }

    pub(super) async fn review(&mut self, rest: &str) -> Result<()> {
        if !rest.is_empty() && !rest.eq_ignore_ascii_case("mode") {
            let mode = rest.parse().map_err(|_| anyhow!(t!("repl-review-unknown")))?;
            if mode == Review::Off {
                review::go_without(&self.setting, "turning review off")?;
            }
            self.setting.chosen.get().mode = Some(mode);
            self.agent.send(Command::SetReview(mode));
        }
        let meaning = match review::mode(&self.setting) {
            Review::Off => t!("repl-review-off"),
            Review::Each => t!("repl-review-each"),
            Review::Set => t!("repl-review-set"),
        };
        say(Style::new(), &meaning)?;
        self.settle(true).await
    }

    /// Puts what waits to the user. Without `again`, not if they have just left it unanswered.
    pub(super) async fn settle(&mut self, again: bool) -> Result<()> {
        if review::waits(&self.parts.surroundings.project, &self.session) {
            self.ask(Command::Review { again }).await?;
        }
        Ok(())
    }
}

/// A change, with its hunks if it has text.
struct File<'a> {
    proposal: &'a Proposal,
    change: Option<Change>,
}

/// `None` if the user interrupts, and then everything goes on waiting.
pub(super) fn ask(proposals: &[Proposal]) -> Result<Option<Answer>> {
    let files: Vec<_> = proposals.iter().map(File::of).collect();
    if files.len() > 1 {
        files.iter().try_for_each(File::show)?;
        say(WARNING, &format!("\n  {}", t!("repl-review-ask-all", count = files.len())))?;
        files.iter().try_for_each(|file| say(Style::new(), &format!("    {}", file.heading())))?;
        let choices = [
            format!("y {}", t!("repl-review-accept-all")),
            format!("f {}", t!("repl-review-by-file")),
            format!("n {}", t!("repl-review-reject-all")),
        ];
        match choose(&choices)? {
            Some(('y', _)) => return Ok(Some(Answer::Once)),
            Some(('n', reason)) => return Ok(Some(Answer::Reject(reason))),
            Some(_) => {}
            None => return Ok(None),
        }
    }
    let rulings: Result<Option<Vec<_>>> =
        files.iter().map(File::ask).map(Result::transpose).collect::<Option<_>>().transpose();
    Ok(rulings?.map(Answer::Rulings))
}

impl<'a> File<'a> {
    fn of(proposal: &'a Proposal) -> Self {
        Self { proposal, change: Change::of(proposal.before.as_deref().unwrap_or_default(), &proposal.after) }
    }

    fn name(&self) -> String {
        draw::spelled(&self.proposal.path.to_string_lossy()).replace('\n', "\\n")
    }

    fn heading(&self) -> String {
        let Proposal { before, after, removes, .. } = self.proposal;
        let size = match &self.change {
            Some(change) => {
                let signs = || change.hunks.iter().flat_map(|hunk| change.lines(hunk));
                let [added, removed] =
                    ['+', '-'].map(|wanted| signs().filter(|&(sign, _)| sign == wanted).count());
                format!("+{added} -{removed}")
            }
            None => {
                t!("repl-review-binary", before = before.as_ref().map_or(0, Vec::len), after = after.len())
            }
        };
        match (before, removes) {
            (None, _) => t!("repl-review-new-file", name = self.name(), size),
            (_, true) => t!("repl-review-removed-file", name = self.name(), size),
            (_, false) => format!("{} ({size})", self.name()),
        }
    }

    fn show(&self) -> io::Result<()> {
        say(BOLD, &format!("\n  {}", self.heading()))?;
        self.change.iter().try_for_each(|change| show(&self.name(), change, &change.hunks))
    }

    fn ask(&self) -> Result<Option<Ruling>> {
        self.show()?;
        let by_hunk = self.change.as_ref().filter(|change| change.hunks.len() > 1);
        let by_hunk = by_hunk.map(|_| format!("h {}", t!("repl-review-by-hunk")));
        let [accept, by_hand, reject] = usual_choices();
        let by_hand = self.change.as_ref().filter(|_| !self.proposal.removes).map(|_| by_hand);
        let choices = Vec::from_iter([Some(accept), by_hunk, by_hand, Some(reject)].into_iter().flatten());
        loop {
            say(WARNING, &format!("  {}", t!("repl-review-ask-file", name = self.name())))?;
            let (content, remark) = match (choose(&choices)?, &self.change) {
                (None, _) => return Ok(None),
                (Some(('h', _)), Some(change)) => return self.ask_by_hunk(change),
                (Some(('e', _)), Some(change)) => match edit(&self.proposal.path, &change.whole())? {
                    Some(edited) => (Some(change.encoded(change.fitted(None, &edited))), String::new()),
                    None => continue,
                },
                (Some(('y', _)), _) => (Some(self.proposal.after.clone()), String::new()),
                (Some((_, reason)), _) => (None, reason),
            };
            return Ok(Some(Ruling { content, remark }));
        }
    }

    fn ask_by_hunk(&self, change: &Change) -> Result<Option<Ruling>> {
        let (mut choices, mut remarks) = (Vec::new(), Vec::new());
        while let Some(hunk) = change.hunks.get(choices.len()) {
            writeln!(io::stdout())?;
            show(&self.name(), change, std::slice::from_ref(hunk))?;
            let (number, total) = (choices.len() + 1, change.hunks.len());
            say(WARNING, &format!("  {}", t!("repl-review-ask-hunk", number, total, name = self.name())))?;
            match choose(&usual_choices())? {
                None => return Ok(None),
                Some(('y', _)) => choices.push(Some(change.proposed(hunk))),
                Some(('e', _)) => {
                    let edited = edit(&self.proposal.path, &change.proposed(hunk))?;
                    choices.extend(edited.map(|edited| Some(change.fitted(Some(hunk), &edited))));
                }
                Some((_, reason)) => {
                    let reason = if reason.is_empty() { reason } else { format!(" ({reason})") };
                    remarks.push(format!("rejected the hunk at line {}{reason}", hunk.line()));
                    choices.push(None);
                }
            }
        }
        Ok(Some(Ruling { content: Some(change.apply(&choices)), remark: remarks.join("; ") }))
    }
}

fn usual_choices() -> [String; 3] {
    [
        format!("y {}", t!("repl-review-accept")),
        format!("e {}", t!("repl-review-edit")),
        format!("n {}", t!("repl-review-reject")),
    ]
}

fn show(path: &str, change: &Change, hunks: &[Hunk]) -> io::Result<()> {
    let (crlf, mut out) = (change.is_crlf(), anstream::stdout().lock());
    let mut lines = hunks.iter().flat_map(|hunk| {
        let lines = change.lines(hunk).map(move |(sign, line)| format!("{sign}{}", visible(line, crlf)));
        [format!("@@ {}", t!("repl-review-line", number = hunk.line()))].into_iter().chain(lines)
    });
    let mut styles = draw::Hunks::of(path);
    lines.by_ref().take(SHOWN_LINES).try_for_each(|line| writeln!(out, "  {}", styles.line(&line)))?;
    match lines.count() {
        0 => Ok(()),
        more => say(WARNING, &format!("  … {}", t!("repl-review-more-lines", count = more))),
    }
}

/// A line with nothing that a terminal would obey or hide. A CR shows, unless all lines end so.
fn visible(line: &[u8], crlf: bool) -> String {
    let bare = line.strip_suffix(if crlf { &b"\r\n"[..] } else { b"\n" });
    let chunks = bare.unwrap_or(line).utf8_chunks();
    let mut text: String = chunks
        .map(|chunk| format!("{}{}", draw::spelled(chunk.valid()), chunk.invalid().escape_ascii()))
        .collect();
    if let Some((end, _)) = text.char_indices().nth(LINE_CHARACTERS) {
        text = format!("{}… [{}]", &text[..end], t!("repl-review-more-bytes", count = text.len() - end));
    }
    if bare.is_none() { format!("{text} [{}]", t!("repl-review-no-newline")) } else { text }
}

/// What the user's editor makes of a text. `None`, with the reason shown, if that is not to be used.
fn edit(path: &Path, text: &[u8]) -> Result<Option<Vec<u8>>> {
    let edited = || {
        let folder = tempfile::tempdir()?;
        // Its name tells the editor its language.
        let copy = folder.path().join(path.file_name().unwrap_or_default());
        std::fs::write(&copy, text)?;
        let quiet = Modes::current()?;
        quiet.clone().by_line().apply()?;
        let ran = input::edit(&copy);
        quiet.apply()?;
        ran.and_then(|()| input::file(&copy, MAX_EDITED_BYTES))
    };
    let why = match edited() {
        Ok(edited) if edited != text => return Ok(Some(edited)),
        // An editor that does not wait must not accept for the user.
        Ok(_) => t!("repl-review-edit-unchanged"),
        Err(error) => t!("repl-review-edit-failed", cause = super::cause(&error)),
    };
    Ok(say(WARNING, &format!("  {why}")).map(|()| None)?)
}
