//! Names and commands with wildcards.

use derive_more::Display;
use schemars::JsonSchema;
use serde::Deserialize;

/// Text in which `*` stands for any run of characters.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema, Display)]
#[serde(transparent)]
pub struct Pattern(pub String);

impl Pattern {
    /// Whether it matches all of `text`.
    pub fn matches(&self, text: &str) -> bool {
        let mut pieces = self.0.split('*');
        let Some(mut rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else { return false };
        let Some(last) = pieces.next_back() else { return rest.is_empty() };
        let found = pieces.all(|piece| rest.split_once(piece).map(|(_, after)| rest = after).is_some());
        found && rest.ends_with(last)
    }

    /// The same, in any letter case.
    pub fn matches_name(&self, name: &str) -> bool {
        Self(self.0.to_lowercase()).matches(&name.to_lowercase())
    }

    /// Whether there is a list of the only names allowed, and this is not in it.
    pub fn leave_out(only: &Option<Vec<Self>>, name: &str) -> bool {
        only.as_ref().is_some_and(|only| !only.iter().any(|pattern| pattern.matches_name(name)))
    }

    /// Whether it matches a command's first words, so that `git push` covers `git push -f`.
    pub(crate) fn matches_command(&self, words: &[String]) -> bool {
        let pattern = self.0.split_whitespace().collect::<Vec<_>>().join(" ");
        Self(format!("{pattern} *")).matches(&format!("{} ", words.join(" ")))
            || self.matches_past_options(words)
    }

    /// Its options can be anywhere, and in a cluster. Other options and their values are passed over.
    fn matches_past_options(&self, words: &[String]) -> bool {
        let is_option = |word: &str| word.starts_with('-');
        let (options, operands): (Vec<_>, Vec<_>) =
            self.0.split_whitespace().map(|word| Self(word.to_owned())).partition(|word| is_option(&word.0));
        let has = |option: &Self| {
            let mut clustered = words
                .iter()
                .filter(|word| is_option(word) && !word.starts_with("--"))
                .flat_map(|word| word.chars());
            words.iter().any(|word| option.matches(word))
                || clustered.any(|letter| option.matches(&format!("-{letter}")))
        };
        let (mut wanted, mut before) = (operands.iter().peekable(), "");
        for word in words {
            if wanted.next_if(|next| next.matches(word)).is_none() && !is_option(word) && !is_option(before) {
                break;
            }
            before = word;
        }
        wanted.peek().is_none() && options.iter().all(has)
    }
}

/// A regular expression that is looked for anywhere in a command, in any letter case.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Expression(pub(crate) regex_lite::Regex);

impl TryFrom<String> for Expression {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // A space that was pasted from a page can be one that no command has.
        let plain = text.replace(|c: char| c.is_whitespace() && !c.is_ascii(), " ");
        let built = regex_lite::RegexBuilder::new(&plain).case_insensitive(true).size_limit(64 << 10).build();
        built
            .map(Self)
            .map_err(|error| format!("{text:?} is no regular expression that Palisade can use: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_is_any_run_and_the_rest_is_literal() {
        let pattern = |text: &str| Pattern(text.to_owned());
        assert_eq!(
            ["a.b", "a.xb", "a.", "axb", "a.bc"].map(|text| pattern("a.*b").matches(text)),
            [true, true, false, false, false]
        );
        assert!(!pattern("ab*ba").matches("aba") && pattern("*").matches("") && !pattern("a").matches("ab"));
        let command = |text: &str| {
            pattern("git  push").matches_command(&text.split(' ').map(str::to_owned).collect::<Vec<_>>())
        };
        assert_eq!(
            ["git push", "git push -f", "git pushy", "echo git push"].map(command),
            [true, true, false, false]
        );
        for (rule, line, matches) in [
            ("npm publish", "npm --silent --registry x publish", true),
            ("npm publish", "npm -s run x publish", false),
            ("git push", "git commit -m push", false),
            ("rm -r*", "rm -fr x", true),
            ("rm -r*", "rm --force x", false),
            ("git push --force", "git push origin --force", true),
        ] {
            let words: Vec<_> = line.split(' ').map(str::to_owned).collect();
            assert_eq!(pattern(rule).matches_command(&words), matches, "{line}");
        }
    }
}
