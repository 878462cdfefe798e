//! `/memory`.

use anstyle::Style;
use anyhow::{Result, anyhow};
use clap::Parser;
use palisade_words::{Language, t};

use super::Repl;
use super::terminal::say;
use crate::memory::{Action, Means};
use crate::signals::Signals;

#[derive(Parser)]
#[command(name = "/memory", no_binary_name = true, about = "List, find or change the notes")]
struct Typed {
    #[command(subcommand)]
    action: Option<Action>,
}

/// A note's text is typed as it is, so no quote, dash or line break in it means anything. Flags go before it.
fn words(mut rest: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while !rest.is_empty() {
        let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let is_value = words.last().is_some_and(|last| ["--kind", "--scope", "--tags"].contains(last));
        let has_name = |words: &[&str]| {
            let is_name = |pair: &[&str]| {
                !pair[1].starts_with("--") && (!pair[0].starts_with("--") || pair[0].contains('='))
            };
            words.windows(2).any(is_name)
        };
        let starts_text =
            words.first() == Some(&"add") || words.first() == Some(&"update") && has_name(&words);
        if starts_text && !is_value && !word.starts_with("--") {
            words.extend(["--", rest]);
            break;
        }
        words.push(word);
        rest = after.trim_start();
    }
    words
}

impl Repl {
    pub(super) async fn memory(&self, rest: &str) -> Result<()> {
        let typed = Typed::try_parse_from(words(rest)).map_err(|error| match palisade_words::language() {
            Language::ENGLISH => anyhow!("{}", error.to_string().trim_end()),
            // The parser has no other language.
            _ => anyhow!(t!("repl-memory-usage")),
        })?;
        let means = Means {
            setting: &self.setting,
            runtime: &self.parts.runtime,
            toolbox: &self.parts.toolbox,
            surroundings: &self.parts.surroundings,
            profile: self.agent.scope.profile(),
        };
        let action = typed.action.unwrap_or(Action::List(Default::default()));
        let cancel = Signals::all()?.cancelling();
        let text = means.obey(action, &cancel).await.map_err(|failure| anyhow!(failure.text))?;
        Ok(say(Style::new(), &text)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_of_a_note_stays_as_it_was_typed() {
        assert_eq!(
            words("add --kind rule Don't use  --force\nEver"),
            ["add", "--kind", "rule", "--", "Don't use  --force\nEver"]
        );
        assert_eq!(
            words("update --tags x a --scope user -b c"),
            ["update", "--tags", "x", "a", "--scope", "user", "--", "-b c"]
        );
        assert_eq!(words("search a b --json"), ["search", "a", "b", "--json"]);
    }
}
