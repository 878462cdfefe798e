//! Expands `${VAR}` and `${VAR:-default}`, and VS Code's `${env:VAR}`.

use std::collections::BTreeMap;
use std::path::Path;

use crate::{Invalid, Keeper};

/// Of variables in the defaults of others.
const MAX_DEPTH: usize = 8;

/// Whether a variable's or a header's name says that its value is a secret.
pub fn names_a_secret(name: &str) -> bool {
    const SIGNS: [&str; 8] = ["AUTH", "COOKIE", "CREDENTIAL", "KEY", "PASSW", "SECRET", "TOKEN", "_DSN"];
    let name = name.to_ascii_uppercase();
    let is_path = ["_DIR", "_FILE", "_PATH"].iter().any(|ending| name.ends_with(ending));
    !is_path && (name.ends_with("_PAT") || SIGNS.iter().any(|sign| name.contains(sign)))
}

/// The password of each address in a text, as it is written.
fn passwords(text: &str) -> impl Iterator<Item = &str> {
    text.split("://").skip(1).filter_map(|rest| {
        let login = rest.split(['/', ' ']).next()?.rsplit_once('@')?.0;
        Some(login.split_once(':')?.1)
    })
}

/// The secrets in a command or an address: passwords, and the values of `--api-key VALUE` and `token=VALUE`.
pub fn secrets_in(words: &[String]) -> Vec<&str> {
    let is_secret = |name: &str| names_a_secret(&name.replace('-', "_")) && !name.contains(['/', '=']);
    let flagged = words.iter().zip(words.iter().skip(1));
    let flagged = flagged
        .filter(|(flag, value)| flag.starts_with("--") && is_secret(flag) && !value.starts_with(['-', '/']));
    let pairs = words
        .iter()
        .flat_map(|word| word.split(['?', '&', ';', ' ']))
        .filter_map(|pair| pair.split_once('='));
    (words.iter().flat_map(|word| passwords(word)))
        .chain(flagged.map(|(_, value)| value.as_str()))
        .chain(pairs.filter(|(name, _)| is_secret(name)).map(|(_, value)| value))
        .filter(|value| !value.is_empty())
        .collect()
}

/// What one server's variables stand for: its own, and then the user's.
pub(crate) struct Variables<'a> {
    pub(crate) own: BTreeMap<String, String>,
    keeper: &'a dyn Keeper,
}

impl<'a> Variables<'a> {
    pub(crate) fn new(folder: &Path, keeper: &'a dyn Keeper) -> Self {
        let own =
            [("workspaceFolder", folder.to_owned()), ("userHome", std::env::home_dir().unwrap_or_default())];
        Self { own: own.map(|(name, path)| (name.to_owned(), path.display().to_string())).into(), keeper }
    }

    pub(crate) fn expand(&self, text: &str) -> Result<String, Invalid> {
        expand(text, |name| {
            let inherited = || std::env::var(name).ok().inspect(|value| self.guard(name, value));
            self.own.get(name).cloned().or_else(inherited)
        })
    }

    /// The value of the variable or the header with this name.
    pub(crate) fn setting(&self, name: &str, text: &str) -> Result<String, Invalid> {
        self.expand(text).inspect(|value| self.guard(name, value))
    }

    fn guard(&self, name: &str, value: &str) {
        if names_a_secret(name) {
            self.keeper.conceal(value.strip_prefix("Bearer ").unwrap_or(value));
        }
        passwords(value).for_each(|password| self.keeper.conceal(password));
    }
}

/// A value is never expanded in its turn. Text that names no variable, such as a shell's `${1}`, stays.
pub(crate) fn expand(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> Result<String, Invalid> {
    expand_with(text, &mut value)
}

/// What is before the brace that closes a `${`, and what is after it.
fn split_at_close(text: &str) -> Result<Option<(&str, &str)>, Invalid> {
    let mut depth = 0;
    for (at, brace) in text.match_indices(['{', '}']) {
        match brace {
            "}" if depth == 0 => return Ok(Some((&text[..at], &text[at + 1..]))),
            "}" => depth -= 1,
            _ => depth += usize::from(text[..at].ends_with('$')),
        }
        if depth > MAX_DEPTH {
            return Err(Invalid(format!("defaults nest only {MAX_DEPTH} deep")));
        }
    }
    Ok(None)
}

fn expand_with(text: &str, value: &mut dyn FnMut(&str) -> Option<String>) -> Result<String, Invalid> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((inside, after)) = split_at_close(after)?
    {
        expanded += before;
        rest = after;
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, or)| (name, Some(or)));
        let name = name.strip_prefix("env:").unwrap_or(name);
        if name.starts_with("input:") {
            return Err(Invalid(format!(
                "nothing asks for ${{{name}}}; use a variable, or `grants.secrets`"
            )));
        }
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        expanded += &match (is_name.then(|| value(name)), default) {
            (None, _) => format!("${{{inside}}}"),
            (Some(Some(found)), None) => found,
            (Some(Some(found)), Some(_)) if !found.is_empty() => found,
            (Some(_), Some(default)) => expand_with(default, value)?,
            (Some(None), None) => return Err(Invalid(format!("the variable {name} is not set"))),
        };
    }
    Ok(expanded + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lookup(name: &str) -> Option<String> {
        [("A", "${B}"), ("EMPTY", "")]
            .iter()
            .find(|(own, _)| *own == name)
            .map(|(_, value)| (*value).to_owned())
    }

    #[test]
    fn any_run_of_pieces_expands_to_the_run_of_their_expansions() {
        let pieces = [
            ("${A}", "${B}"),
            ("${env:A}", "${B}"),
            ("${EMPTY}", ""),
            ("${EMPTY:-é}", "é"),
            ("${UNSET:-a:-b}", "a:-b"),
            ("${A:-${UNSET}}", "${B}"),
            ("${UNSET:-${EMPTY:-a}/b}", "a/b"),
            ("${1}", "${1}"),
            ("${}", "${}"),
            ("$A", "$A"),
            ("}", "}"),
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let (text, expected): (String, String) =
                (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).unzip();
            assert_eq!(expand(&format!("{text}${{"), lookup), Ok(format!("{expected}${{")));
        }
        assert_eq!(expand("${UNSET}", lookup), Err(Invalid("the variable UNSET is not set".to_owned())));
        let deep = "${UNSET:-".repeat(100_000) + &"}".repeat(100_000);
        assert_eq!(expand(&deep, lookup), Err(Invalid("defaults nest only 8 deep".to_owned())));
    }
}
