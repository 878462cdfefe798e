//! `.palisadeignore` and `.codebuddyignore`: what the file tools leave alone. Each use sees them as they are then.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use palisade_platform::path::Canonical;
use palisade_runtime::Veil;
use unicode_normalization::UnicodeNormalization;

use crate::saved::{self, Memo, Unusable};

const MAX_REMARKS: usize = 5;

/// Compiling a file takes longer than the rest of a call.
static COMPILED: LazyLock<Mutex<Memo<Result<Globs, Unusable>>>> = LazyLock::new(Mutex::default);

/// Patterns in `.gitignore`'s syntax. An accent matches whether it is stored apart from its letter or not.
#[derive(Clone, Debug)]
pub struct Globs(Arc<Gitignore>);

impl Globs {
    /// An error has the number of the line.
    pub fn of<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Self, (usize, &'static str)> {
        const BAD: &str = "is not a pattern that can be used";
        let mut builder = GitignoreBuilder::new(".");
        // As its usual file system does.
        builder.case_insensitive(!palisade_platform::LINUX).map_err(|_| (1, BAD))?;
        for (line, number) in lines.into_iter().zip(1..) {
            if line.contains(char::REPLACEMENT_CHARACTER) && !line.starts_with('#') {
                return Err((number, "is not UTF-8; save the file as that"));
            }
            let line: String = line.nfc().collect();
            if builder.add_line(None, &line).is_err() {
                // To git, a brace is an ordinary character.
                let literal = line.replace('{', r"\{").replace('}', r"\}");
                builder.add_line(None, &literal).map_err(|_| (number, BAD))?;
            }
        }
        builder
            .build()
            .map(|globs| Self(globs.into()))
            .map_err(|_| (1, "starts a list of patterns that is too large"))
    }

    /// `Some(false)` if a line with `!` has the last word.
    fn verdict(&self, relative: &Path, is_folder: bool) -> Option<bool> {
        let found = match relative.to_str().filter(|text| !text.is_ascii()) {
            Some(text) => self.0.matched(text.nfc().collect::<String>(), is_folder),
            None => self.0.matched(relative, is_folder),
        };
        (!found.is_none()).then(|| found.is_ignore())
    }

    /// Whether they name a file, or a folder that it is in.
    pub fn cover(&self, relative: &Path) -> bool {
        let mut parts = relative.ancestors().filter(|part| !part.as_os_str().is_empty());
        parts.find_map(|part| self.verdict(part, part != relative)).unwrap_or(false)
    }
}

/// The ignore file that keeps something out.
#[derive(Clone)]
enum Cause {
    Named(PathBuf),
    /// Nobody can tell what it names, so all of its folder is kept out.
    Broken(PathBuf, String),
}

/// What holds within one folder.
#[derive(Clone, Default)]
struct Level {
    /// Each with its path. The last has the last word.
    files: Vec<Arc<(PathBuf, Globs)>>,
    closed: Option<Cause>,
}

impl Level {
    fn cause(&self, path: &Path, is_folder: bool) -> Option<Cause> {
        let named = || {
            let mut verdicts = self.files.iter().rev().filter_map(|file| {
                let (file, globs) = &**file;
                Some((file, globs.verdict(path.strip_prefix(file.parent()?).ok()?, is_folder)?))
            });
            verdicts.next().filter(|&(_, ignored)| ignored).map(|(file, _)| Cause::Named(file.clone()))
        };
        match &self.closed {
            // So that it can be mended.
            Some(Cause::Broken(file, _)) if file == path => None,
            Some(cause) => Some(cause.clone()),
            None => named(),
        }
    }
}

/// The ignore files of one workspace, and of the folders above it in its repository.
pub struct Ignores {
    root: PathBuf,
    top: PathBuf,
    names: &'static [&'static str],
    /// By the folder's path as it is spelt, which hashes far sooner than its components.
    levels: Mutex<HashMap<OsString, Arc<Level>>>,
    remarks: Mutex<BTreeSet<String>>,
}

impl Ignores {
    /// The names that such a file can have. In one folder, the first has the last word.
    pub const NAMES: &[&str] = &[".palisadeignore", ".codebuddyignore"];

    /// For one opening or one walk under this canonical root.
    pub fn at(root: &Path) -> Arc<dyn Veil> {
        Arc::new(Self::named(root, Self::NAMES))
    }

    /// The ignore file that names one of these absolute paths, if any does.
    pub(crate) fn naming(root: &Path, paths: &[&Path]) -> Option<String> {
        let ignores = Self::named(root, Self::NAMES);
        let Cause::Named(file) = paths.iter().find_map(|path| ignores.cause(path, false))? else {
            return None;
        };
        Some(ignores.name(&file))
    }

    /// Whether a `.gitignore` names a file.
    pub fn by_git(root: &Path, path: &Path) -> bool {
        matches!(Self::named(root, &[".gitignore"]).cause(path, false), Some(Cause::Named(_)))
    }

    fn named(root: &Path, names: &'static [&'static str]) -> Self {
        let top = palisade_sandbox::repository(root).unwrap_or(root).to_owned();
        Self { root: root.to_owned(), top, names, levels: Mutex::default(), remarks: Mutex::default() }
    }

    fn name(&self, path: &Path) -> String {
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        if relative.as_os_str().is_empty() { ".".to_owned() } else { relative.display().to_string() }
    }

    fn read(&self, file: &Path) -> Result<Globs, Unusable> {
        let real = file.canonical()?;
        if !real.starts_with(&self.top) {
            return Err(Unusable::Outside);
        }
        // Opening a pipe would wait.
        if !real.is_file() {
            return Err(Unusable::Special);
        }
        let compile = || {
            // No line is quoted, as the file can be a link to a secret.
            Globs::of(saved::text(File::open(&real)?)?.lines())
                .map_err(|(number, fault)| Unusable::Other(format!("line {number} {fault}")))
        };
        COMPILED.lock().unwrap_or_else(PoisonError::into_inner).get(&real, compile)
    }

    fn level(&self, folder: &Path) -> Arc<Level> {
        let levels = || self.levels.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut level, mut unknown) = (Arc::<Level>::default(), Vec::new());
        for above in folder.ancestors() {
            match levels().get(above.as_os_str()) {
                Some(known) => {
                    level = Arc::clone(known);
                    break;
                }
                None if above.starts_with(&self.top) => unknown.push(above),
                None => break,
            }
        }
        for folder in unknown.into_iter().rev() {
            // Whoever starts in an ignored folder means to work there.
            if !self.root.starts_with(folder)
                && let Some(cause) = level.cause(folder, true)
            {
                level = Arc::new(Level { files: Vec::new(), closed: Some(cause) });
            }
            for file in self.names.iter().rev().map(|name| folder.join(name)) {
                if level.closed.is_none() && file.symlink_metadata().is_ok() {
                    let level = Arc::make_mut(&mut level);
                    match self.read(&file) {
                        Ok(globs) => level.files.push(Arc::new((file, globs))),
                        Err(cause) => level.closed = Some(Cause::Broken(file, cause.to_string())),
                    }
                }
            }
            levels().insert(folder.into(), Arc::clone(&level));
        }
        level
    }

    fn cause(&self, path: &Path, is_folder: bool) -> Option<Cause> {
        if is_folder {
            self.level(path).closed.clone()
        } else {
            self.level(path.parent()?).cause(path, false)
        }
    }
}

impl Veil for Ignores {
    fn hides(&self, path: &Path, is_folder: bool) -> Option<String> {
        let (refusal, remark) = match self.cause(path, is_folder)? {
            Cause::Named(file) => {
                let (path, file) = (self.name(path), self.name(&file));
                (
                    format!("{file} keeps {path} from the file tools. If it is needed, ask the user."),
                    format!("What {file} names is left out."),
                )
            }
            Cause::Broken(file, cause) => {
                let file = self.name(&file);
                let said =
                    format!("{file} cannot be used, as {cause}. Until it is mended, its folder is closed.");
                (said.clone(), said)
            }
        };
        let mut remarks = self.remarks.lock().unwrap_or_else(PoisonError::into_inner);
        remarks.insert(remark);
        if remarks.len() > MAX_REMARKS {
            remarks.pop_last();
        }
        Some(refusal)
    }

    fn remarks(&self) -> Vec<String> {
        self.remarks.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_a_file_or_its_folder_however_an_accent_is_stored() {
        let globs = Globs::of(["caf\u{e9}/", "re\u{301}sume\u{301}.*", "*.log", "!kept.log", "a{b"]).unwrap();
        let paths = ["cafe\u{301}/x", "a/r\u{e9}sum\u{e9}.md", "a/b.log", "a{b", "kept.log", "caf\u{e9}"];
        assert_eq!(paths.map(|path| globs.cover(path.as_ref())), [true, true, true, true, false, false]);
    }

    #[test]
    fn whatever_lines_come_first_they_are_refused_by_number_or_the_last_still_holds() {
        let mut random = fastrand::Rng::with_seed(6);
        let pieces =
            ["*", "**", "/", "!", "[", "]", "{", "}", "\\", "#", " ", "é", "a", "-", ",", "\u{fffd}"];
        for _ in 0..500 {
            let noise: String = (0..random.usize(..8)).filter_map(|_| random.choice(pieces)).collect();
            match Globs::of(["b", &noise, "last"]) {
                Ok(globs) => assert!(globs.cover("a/last".as_ref()), "{noise}"),
                Err((number, _)) => assert_eq!(number, 2, "{noise}"),
            }
        }
    }
}
