//! `/queue`.

use anyhow::{Context, Result, bail};
use palisade_queue::{Actor, Priority};
use palisade_words::t;

use super::Repl;
use crate::task::{self, Action};

impl Repl {
    pub(super) async fn queue(&self, rest: &str) -> Result<()> {
        let queue = task::open_in_session(&self.setting, self.profile, &self.model.cast().main.name)?;
        task::obey(&queue, action(rest)?, &Actor::local("repl")).await.map(drop)
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// A prompt is taken as it is typed, with no quoting.
fn action(line: &str) -> Result<Action> {
    let (verb, rest) = first_word(line.trim());
    let (subject, more) = first_word(rest);
    let (task, words) = (subject.to_owned(), vec![more.to_owned()]);
    let add = |prompt: &str, priority| Action::Add {
        prompt: vec![prompt.to_owned()],
        priority,
        webhook: None,
        each_line: false,
        json: false,
    };
    Ok(match (verb, subject, more) {
        ("" | "list", "", _) => Action::List { json: false },
        (_, "", _) => bail!(t!("repl-queue-usage")),
        ("add", "--priority", _) => {
            let (priority, prompt) = first_word(more);
            add(prompt, priority.parse().ok().with_context(|| t!("repl-queue-priorities"))?)
        }
        ("add", ..) => add(rest, Priority::User),
        ("show", _, "") => Action::Show { task, json: false },
        ("cancel", _, "") => Action::Cancel { task },
        ("continue", ..) => Action::Continue { task, prompt: words },
        ("apply", _, "" | "--again") => Action::Apply { tasks: vec![task], again: !more.is_empty() },
        ("approve", _, "") => Action::Approve { task, question: None },
        ("deny", ..) => Action::Deny { task, reason: words, question: None },
        ("delete", _, "") => Action::Delete { tasks: vec![task], yes: false },
        _ => bail!(t!("repl-queue-usage")),
    })
}
