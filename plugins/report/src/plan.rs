//! Compares a plan in Markdown with what was changed.

use palisade_sdk::serde::Serialize;
use palisade_sdk::tree::Selection;
use palisade_sdk::{Error, ErrorKind, Result};
use palisade_survey::{distinct, paths};

use crate::symbols::Changed;
use crate::tree::Tree;

const MAX_BYTES: usize = 256 << 10;
const MAX_NAMES: usize = 2000;
/// In a heading, each starts what is to be left alone.
const EXCLUDING: [&str; 6] =
    ["out of scope", "not in scope", "non-goal", "do not touch", "do not change", "don't touch"];
const ENDINGS: &str =
    "rs py js jsx mjs cjs ts tsx go java php c cc cpp h hpp cs md json toml yml yaml sql html css sh txt";

#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(crate = "palisade_sdk::serde")]
pub(crate) struct Drift {
    pub(crate) path: String,
    /// The files, folders and globs that the plan names, as it writes them.
    pub(crate) touched: Vec<String>,
    pub(crate) untouched: Vec<String>,
    /// Changed files.
    pub(crate) unplanned: Vec<String>,
    pub(crate) out_of_scope: Vec<String>,
    pub(crate) open_items: Vec<String>,
    pub(crate) done_items: usize,
    /// Ticked, though none of the files that they name has changed.
    pub(crate) doubtful_items: Vec<String>,
}

pub(crate) fn read(path: &str, given: Option<String>) -> Result<String> {
    let too_large = || Error::new(ErrorKind::Limit, "A plan has at most 256 KiB.");
    let unreadable = |error: Error| match error.kind {
        ErrorKind::Limit => too_large(),
        _ => Error { message: format!("The plan cannot be read: {}", error.message), ..error },
    };
    match given
        .map_or_else(|| paths::read(path).map_err(unreadable), |text| Ok(paths::decode(text.as_bytes())))?
    {
        Some(text) if text.len() <= MAX_BYTES => Ok(text),
        Some(_) => Err(too_large()),
        None => Err(Error::invalid(format!("{path} is not text. A plan is Markdown."))),
    }
}

/// Whether a check box is ticked, and its text. `tasks.list` writes one as `#3 [pending, high] Title`.
fn item(line: &str) -> Option<(bool, &str)> {
    let (bullet, rest) = line.split_once('[')?;
    let (mark, text) = rest.split_once(']')?;
    let is_done = match mark.split(',').next()?.trim() {
        "" | "~" | "/" | "pending" | "in_progress" | "blocked" => false,
        "x" | "X" | "-" | "done" | "cancelled" => true,
        _ => return None,
    };
    let is_bullet = bullet.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || "-*+.)#>".contains(c));
    (is_bullet && text.starts_with(char::is_whitespace)).then(|| (is_done, text.trim()))
}

/// Each word that could be a path or a symbol, and whether it is in backticks.
fn words(line: &str, existing: &[String]) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    for (index, part) in line.split('`').enumerate() {
        let is_code = index % 2 == 1;
        // A path in backticks can hold spaces and brackets.
        let is_whole = is_code && existing.iter().any(|path| paths::ends_with(path, part));
        let single = part.split(|c: char| !is_whole && (c.is_whitespace() || "()[],;\"'<>|".contains(c)));
        for word in single.filter(|word| !word.contains("://")) {
            let word = if is_code { word } else { word.trim_matches('*') };
            let word = if word.contains("::") && !word.contains('/') {
                word
            } else {
                word.split([':', '#']).next().unwrap_or(word)
            };
            let word = word.trim_end_matches(['.', '!', '?', '*']).replace('\\', "/");
            found.extend(
                (word.len() <= 300 && word.contains(char::is_alphanumeric))
                    .then(|| (word.trim_start_matches("./").to_owned(), is_code)),
            );
        }
    }
    found
}

/// Whether what the plan wrote stands for a file: its last parts, a folder above it, or a glob.
fn covers(written: &str, path: &str) -> bool {
    if !written.contains('*') {
        let folder = written.trim_end_matches('/');
        return paths::ends_with(path, written)
            || paths::within(path, folder)
            || (written.contains('/') && path.contains(&format!("/{folder}/")));
    }
    let mut pieces = written.split('*').map(|piece| piece.trim_start_matches('/'));
    let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back().unwrap_or_default());
    let middle = path.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

impl Drift {
    pub(crate) fn of(path: &str, text: &str, tree: &Tree, symbols: &[Changed]) -> Result<Self> {
        let existing =
            Vec::from_iter(Selection::new(".").walk(100_000)?.entries.into_iter().map(|entry| entry.path));
        let own = paths::join("", path);
        let files = tree.files.iter().filter(|file| file.change.path != own);
        let changed =
            Vec::from_iter(files.map(|file| ([&file.change.path, file.change.former()], file.is_test)));
        let symbols = Vec::from_iter(
            symbols.iter().flat_map(|one| [(&*one.name, &*one.path), (&*one.symbol.name, &*one.path)]),
        );
        Ok(Self { path: path.to_owned(), ..Self::compare(text, &existing, &changed, &symbols)? })
    }

    /// Each changed file comes with its former path, and with whether it is a test.
    fn compare(
        text: &str,
        existing: &[String],
        changed: &[([&str; 2], bool)],
        symbols: &[(&str, &str)],
    ) -> Result<Self> {
        let is_touched =
            |written: &String| changed.iter().flat_map(|file| file.0).any(|path| covers(written, path));
        let (mut drift, mut planned, mut excluded, mut by_symbol) =
            (Self::default(), Vec::new(), Vec::new(), Vec::new());
        // The level of the heading that excludes, while under it.
        let (mut in_fence, mut excluding, mut looked_up) = (false, None, 0);
        for line in text.lines().map(str::trim) {
            let is_fence = line.starts_with("```") || line.starts_with("~~~");
            in_fence ^= is_fence;
            if in_fence || is_fence {
                continue;
            }
            let (level, lower) = (line.len() - line.trim_start_matches('#').len(), line.to_ascii_lowercase());
            let excludes = EXCLUDING.iter().any(|words| lower.contains(words));
            if level > 0 && line[level..].starts_with(' ') && excluding.is_none_or(|outer| level <= outer) {
                excluding = excludes.then_some(level);
            }
            let mut named = Vec::new();
            for (word, is_code) in words(line, existing)
                .into_iter()
                .filter(|(word, is_code)| *is_code || word.contains(['/', '.']))
            {
                looked_up += 1;
                if looked_up > MAX_NAMES {
                    return Err(Error::new(
                        ErrorKind::Limit,
                        format!("A plan names at most {MAX_NAMES} paths and symbols."),
                    ));
                }
                let has_ending = word
                    .rsplit_once('.')
                    .is_some_and(|(_, end)| ENDINGS.split(' ').any(|known| known == end));
                let is_new = has_ending && (is_code || word.contains('/'));
                if is_new || is_touched(&word) || existing.iter().any(|path| covers(&word, path)) {
                    named.push(word);
                } else if is_code && excluding.is_none() && !excludes {
                    by_symbol.extend(symbols.iter().filter(|(name, _)| *name == word).map(|(_, path)| *path));
                }
            }
            match item(line) {
                Some((false, text)) => drift.open_items.push(text.to_owned()),
                Some((true, text)) => {
                    drift.done_items += 1;
                    drift.doubtful_items.extend(
                        (!named.is_empty() && !named.iter().any(is_touched)).then(|| text.to_owned()),
                    );
                }
                None => {}
            }
            if excluding.is_some() || excludes { excluded.extend(named) } else { planned.extend(named) }
        }
        for &(paths, is_test) in changed {
            let is_in =
                |list: &[String]| list.iter().any(|written| paths.iter().any(|path| covers(written, path)));
            if is_in(&excluded) {
                drift.out_of_scope.push(paths[0].to_owned());
            } else if !is_test && !is_in(&planned) && !by_symbol.contains(&paths[0]) {
                drift.unplanned.push(paths[0].to_owned());
            }
        }
        (drift.touched, drift.untouched) = distinct(planned).into_iter().partition(is_touched);
        Ok(drift)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: &str = "# Plan\nUse Node.js and/or https://x.io/a.md, e.g. this.\n1. [x] Edit **src/a.py:12**.\n- [X] Mend [it](./src/b.py)\n\
        * [ ] Add `new.py` and `docs/my notes.md`\n#4 [pending, high] Speed up `total()` in `web/*.js`\n```\n- [ ] no/task.py\n```\n\
        ## Out of scope\n### Later\n- `billing/`\n## Then\nMove old.py\n";

    fn drift(plan: &str) -> Drift {
        let existing = ["src/a.py", "src/b.py", "docs/my notes.md", "billing/x.py"].map(str::to_owned);
        let same = ["src/a.py", "web/ui/c.js", "billing/x.py", "sum.py", "other.py", "test_a.py"]
            .map(|path| ([path, path], path.starts_with("test")));
        Drift::compare(
            plan,
            &existing,
            &[&same[..], &[(["moved.py", "lib/old.py"], false)]].concat(),
            &[("total", "sum.py")],
        )
        .unwrap()
    }

    #[test]
    fn paths_globs_symbols_and_check_boxes_are_read_however_the_file_was_saved() {
        let list = |text: &str| Vec::from_iter(text.split('|').map(str::to_owned));
        let expected = Drift {
            path: String::new(),
            touched: list("old.py|src/a.py|web/*.js"),
            untouched: list("docs/my notes.md|new.py|src/b.py"),
            unplanned: list("other.py"),
            out_of_scope: list("billing/x.py"),
            open_items: list("Add `new.py` and `docs/my notes.md`|Speed up `total()` in `web/*.js`"),
            done_items: 2,
            doubtful_items: list("Mend [it](./src/b.py)"),
        };
        assert_eq!(drift(PLAN), expected);
        assert_eq!(
            drift(&read("", Some(format!("\u{feff}{}", PLAN.replace('\n', "\r\n")))).unwrap()),
            expected
        );
    }

    #[test]
    fn whatever_a_plan_says_no_file_is_both_unplanned_and_out_of_scope() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..500 {
            let found = drift(&String::from_iter(PLAN.chars().map(|c| {
                if random.u8(..15) == 0 { ['é', '`', '*', '\n', '#', '['][random.usize(..6)] } else { c }
            })));
            assert!(found.unplanned.iter().all(|path| !found.out_of_scope.contains(path)));
        }
    }
}
