//! The changed files in both their versions, and what the index knows around them.

use palisade_sdk::Result;
use palisade_sdk::code::{self, Dependency, Source, Symbol};
use palisade_survey::changes::{self, Change};
use palisade_survey::paths;

/// Of source, which is all held at once.
const MAX_BYTES: usize = 32 << 20;
const MAX_FILES: usize = 1000;
const CODE: &str = "rs py js jsx mjs cjs ts tsx mts cts go java php c cc cpp cxx h hh hpp hxx cs";

#[derive(Default)]
pub(crate) struct Version {
    pub(crate) text: String,
    pub(crate) symbols: Vec<Symbol>,
}

#[derive(Default)]
pub(crate) struct File {
    pub(crate) change: Change,
    pub(crate) is_code: bool,
    pub(crate) is_test: bool,
    /// Whether the rest is filled in.
    pub(crate) is_compared: bool,
    pub(crate) before: Version,
    pub(crate) after: Version,
    /// Resolved among the files that there are now.
    pub(crate) old_imports: Vec<Dependency>,
}

#[derive(Default)]
pub(crate) struct Tree {
    /// Sorted by path, as are the others.
    pub(crate) files: Vec<File>,
    pub(crate) sources: Vec<Source>,
    pub(crate) imports: Vec<Dependency>,
}

impl File {
    fn compare(&mut self) -> Result<()> {
        let Change { path, change, .. } = &self.change;
        if *change != "added" {
            let Some(text) = self.change.before()? else { return Ok(()) };
            let (former, content) = (self.change.former(), Some(text.as_bytes()));
            self.old_imports = code::dependencies(Some(former), content)?;
            self.before = Version { symbols: code::outline(former, content)?, text };
        }
        if *change != "removed" {
            self.after = Version {
                text: self.change.after()?.unwrap_or_default(),
                symbols: code::outline(path, None)?,
            };
        }
        self.is_compared = true;
        Ok(())
    }

    /// Its path at the base, if nothing is there now.
    pub(crate) fn vacated(&self) -> Option<&str> {
        (self.is_code && ["removed", "renamed"].contains(&self.change.change)).then(|| self.change.former())
    }
}

impl Tree {
    pub(crate) fn since(commit: &str, notes: &mut Vec<String>) -> Result<Self> {
        let changes = changes::since(commit)?;
        let mut tree =
            Self { files: Vec::new(), sources: code::sources()?, imports: code::dependencies(None, None)? };
        let (mut bytes, mut count, mut left_out) = (0, 0, Vec::new());
        for change in changes {
            let source = tree.source(&change.path);
            let has_ending = change
                .path
                .rsplit_once('.')
                .is_some_and(|(_, end)| CODE.split(' ').any(|known| known == end));
            let is_code =
                source.map_or(has_ending && change.change == "removed", |source| source.language != "text");
            let (is_test, flaw) = source.map_or((paths::seems_a_test(&change.path), None), |source| {
                (source.test, source.flaw.as_deref())
            });
            let mut file = File { change, is_code, is_test, ..File::default() };
            if flaw == Some("syntax errors") {
                notes.push(format!("{} has syntax errors, or syntax that the index does not know, so its symbols may be wrong.", file.change.path));
            }
            if is_code
                && file.change.unread.is_none()
                && flaw.is_none_or(|flaw| flaw == "syntax errors")
                && bytes < MAX_BYTES
                && count < MAX_FILES
            {
                file.compare()?;
                (bytes, count) = (bytes + file.before.text.len() + file.after.text.len(), count + 1);
            }
            left_out.extend(
                (is_code && !file.is_compared && file.change.unread != Some("closed"))
                    .then(|| file.change.path.clone()),
            );
            tree.files.push(file);
        }
        if !left_out.is_empty() {
            let names = palisade_survey::some(&left_out, 3);
            notes.push(format!("Not compared by symbol, as the index does not parse them or they are past the first {MAX_FILES}: {names}."));
        }
        Ok(tree)
    }

    pub(crate) fn source(&self, path: &str) -> Option<&Source> {
        self.sources
            .binary_search_by(|source| source.path.as_str().cmp(path))
            .ok()
            .map(|at| &self.sources[at])
    }

    pub(crate) fn file(&self, path: &str) -> Option<&File> {
        self.files.binary_search_by(|file| file.change.path.as_str().cmp(path)).ok().map(|at| &self.files[at])
    }
}

/// Whether an import that leads nowhere is written as one of this file would be.
pub(crate) fn would_import(import: &Dependency, path: &str) -> bool {
    let bare = |path: &str| {
        let path = path
            .rsplit_once('.')
            .filter(|(_, end)| CODE.split(' ').any(|known| known == *end))
            .map_or(path, |(stem, _)| stem);
        if ["index", "__init__", "mod"].contains(&paths::name(path)) { paths::folder(path) } else { path }
            .to_owned()
    };
    let (name, here, wanted) = (import.name.as_str(), paths::folder(&import.path), bare(path));
    let dots = name.len() - name.trim_start_matches('.').len();
    let written = match name.trim_start_matches("crate::").replace("::", "/") {
        _ if import.target.is_some() => return false,
        slashed if name.contains('/') => bare(&slashed),
        dotted => "../".repeat(dots.saturating_sub(1)) + &dotted[dots..].replace(['.', '\\'], "/"),
    };
    // One word alone is more likely an outside package than a file far away.
    let is_whole = dots == 0
        && (written == wanted
            || ((written.contains('/') || name.starts_with("crate::"))
                && paths::ends_with(&wanted, &written)));
    is_whole || paths::join(here, &written) == wanted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_is_matched_to_a_file_that_is_gone_as_its_language_writes_it() {
        for (name, gone, expected) in [
            ("./db.js", "src/web/db.ts", true),
            ("../db", "src/db/index.js", true),
            ("../db", "src/web/db.js", false),
            ("..db", "src/db.py", true),
            ("shop.db", "src/shop/db/__init__.py", true),
            ("redis", "src/cache/redis.py", false),
            ("crate::db", "src/db/mod.rs", true),
            ("com.shop.Db", "src/main/java/com/shop/Db.java", true),
        ] {
            let import = Dependency {
                path: "src/web/a".to_owned(),
                line: 1,
                name: name.to_owned(),
                target: None,
                guess: false,
            };
            assert_eq!(would_import(&import, gone), expected, "{name} {gone}");
        }
    }
}
