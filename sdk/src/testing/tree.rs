//! The fake of `palisade:workspace/tree`. Globs and patterns are the host's; ignore files mean nothing.
#![allow(missing_docs, reason = "the WIT documents each function")]

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;

use grep_matcher::Matcher;
use grep_regex::RegexMatcher;
use ignore::gitignore::GitignoreBuilder;

use super::world::{World, inside, missing, permitted};
pub use crate::bindings::palisade::workspace::tree::{Entry, EntryKind, Findings, Hit, Listing};
use crate::{Effects, Error, Result, text};

#[derive(Debug)]
pub struct Selection {
    path: String,
    globs: RefCell<Vec<String>>,
    max_depth: Cell<u32>,
}

impl Selection {
    pub fn new(path: &str) -> Self {
        Self { path: path.to_owned(), globs: RefCell::default(), max_depth: Cell::new(u32::MAX) }
    }

    pub fn glob(&self, glob: &str) {
        self.globs.borrow_mut().push(glob.to_owned());
    }

    pub fn max_depth(&self, depth: u32) {
        self.max_depth.set(depth);
    }

    fn entries(&self, world: &World) -> Result<Vec<Entry>> {
        let start = inside(&self.path)?;
        let (mut keeping, mut dropping) = (GitignoreBuilder::new("."), GitignoreBuilder::new("."));
        let wrong = |error: ignore::Error| Error::invalid(error.to_string());
        for glob in self.globs.borrow().iter() {
            let set = if glob.starts_with('!') { &mut dropping } else { &mut keeping };
            set.add_line(None, glob.trim_start_matches('!').trim_start_matches("./")).map_err(wrong)?;
        }
        let (keeping, dropping) = (keeping.build().map_err(wrong)?, dropping.build().map_err(wrong)?);

        let mut all = BTreeMap::new();
        for (path, content) in &world.files {
            all.extend(Path::new(path).ancestors().map(|folder| (folder, (EntryKind::Folder, 0))));
            all.insert(Path::new(path), (EntryKind::File, content.len() as u64));
        }
        if !start.is_empty() && !all.contains_key(Path::new(&start)) {
            return Err(missing(&start));
        }
        let chosen = all.into_iter().filter_map(|(path, (kind, size))| {
            let below = path.strip_prefix(&start).ok()?;
            let depth = below.components().count();
            let [kept, dropped] = [&keeping, &dropping].map(|globs| {
                [path, below].iter().any(|form| globs.matched_path_or_any_parents(form, false).is_ignore())
            });
            let wanted = match kind {
                EntryKind::Folder => depth > 0 && self.globs.borrow().is_empty(),
                _ => (kept || keeping.is_empty()) && !dropped,
            };
            let entry = Entry { path: path.display().to_string(), kind, size };
            (wanted && depth <= self.max_depth.get() as usize).then_some(entry)
        });
        Ok(chosen.collect())
    }

    pub fn walk(&self, limit: u32) -> Result<Listing> {
        let mut entries = permitted("workspace", Effects::READ, |world| self.entries(world))?;
        let more = entries.len() > limit as usize;
        entries.truncate(limit as usize);
        Ok(Listing { entries, more, problems: Vec::new() })
    }

    pub fn search(&self, pattern: &str, limit: u32) -> Result<Findings> {
        permitted("workspace", Effects::READ, |world| {
            let matcher = RegexMatcher::new(pattern).map_err(|error| Error::invalid(error.to_string()))?;
            let (mut hits, mut total_files) = (Vec::new(), 0);
            for Entry { path, .. } in self.entries(world)? {
                let Some(content) = world.files.get(&path).filter(|file| !text::is_binary(file)) else {
                    continue;
                };
                let (before, content) = (hits.len(), text::decode(content));
                let lines = (1..).zip(content.lines());
                let lines = lines.filter(|(_, text)| matcher.is_match(text.as_bytes()).unwrap_or(false));
                hits.extend(lines.map(|(line, text)| Hit {
                    path: path.clone(),
                    line,
                    text: text.to_owned(),
                }));
                total_files += u64::from(hits.len() > before);
            }
            let total_lines = hits.len() as u64;
            hits.truncate(limit as usize);
            Ok(Findings { hits, total_lines, total_files, problems: Vec::new() })
        })
    }
}
