//! Searching files in parallel, with a result that does not depend on their order.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, sinks};
use ignore::WalkState;
use palisade_platform::path::slashed;

use crate::{Fault, Tree};

const MAX_HITS: u32 = 10_000;
const MAX_PATTERN_BYTES: usize = 16 << 10;
/// A file with a longer line is reported as skipped.
const MAX_LINE_BYTES: usize = 64 << 20;

/// One line that matches.
#[allow(missing_docs, reason = "`wit/workspace.wit` says what each is")]
pub struct Hit {
    pub path: String,
    pub line: u64,
    pub text: String,
}

/// What a search has come to.
#[allow(missing_docs, reason = "`wit/workspace.wit` says what each is")]
pub struct Findings {
    pub hits: Vec<Hit>,
    pub total_lines: u64,
    pub total_files: u64,
    pub problems: Vec<String>,
}

#[derive(Default)]
struct Found {
    /// The first hits by path and line.
    first: BTreeMap<(PathBuf, u64), String>,
    lines: u64,
    files: u64,
    problems: Vec<String>,
}

impl Tree<'_> {
    /// The first lines that match a regular expression, by path and number.
    pub fn search(&self, pattern: &str, limit: u32) -> Result<Findings, Fault> {
        let (matcher, limit) = (compile(pattern)?, limit.min(MAX_HITS) as usize);
        let found = Mutex::new(Found::default());
        let searcher = || SearcherBuilder::new().heap_limit(Some(MAX_LINE_BYTES)).build();
        let note = |problem: String| {
            self.note(&mut found.lock().unwrap_or_else(PoisonError::into_inner).problems, &problem)
        };
        let visit = |searcher: &mut Searcher, matcher: &RegexMatcher, file: &Path| {
            if !self.keeps(file) {
                return;
            }
            // As in ripgrep, a file that is named is searched even if it is binary.
            searcher.set_binary_detection(if file.as_os_str() == self.files.start.as_os_str() {
                BinaryDetection::convert(0)
            } else {
                BinaryDetection::quit(0)
            });
            let searched = self.search_file(searcher, matcher, file, limit, &found);
            searched.unwrap_or_else(|error| note(format!("{}: {error}", (self.files.name)(file).display())));
        };
        if let Some(walker) = self.walker() {
            walker.build_parallel().run(|| {
                let (matcher, mut searcher) = (matcher.clone(), searcher());
                Box::new(move |entry| {
                    match entry {
                        Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                            visit(&mut searcher, &matcher, entry.path())
                        }
                        Ok(_) => {}
                        Err(error) => note(error.to_string()),
                    }
                    if self.files.stop.is_cancelled() { WalkState::Quit } else { WalkState::Continue }
                })
            });
        }
        for file in self.unwritten().into_iter().filter(|path| self.files.waiting.contains_key(*path)) {
            visit(&mut searcher(), &matcher, file);
        }
        let Found { first, lines, files, problems } =
            found.into_inner().unwrap_or_else(PoisonError::into_inner);
        let hits = first.into_iter().map(|((path, line), text)| Hit {
            path: slashed(&path).into_owned(),
            line,
            text,
        });
        Ok(Findings { hits: hits.collect(), total_lines: lines, total_files: files, problems })
    }

    fn search_file(
        &self,
        searcher: &mut Searcher,
        matcher: &RegexMatcher,
        file: &Path,
        limit: usize,
        found: &Mutex<Found>,
    ) -> io::Result<()> {
        let (mut hits, mut lines) = (Vec::new(), 0);
        let sink = sinks::Bytes(|number, line| {
            lines += 1;
            if hits.len() < limit {
                let at = |line: &[u8]| matcher.find(line).ok().flatten().map_or(0, |found| found.start());
                hits.push((((self.files.name)(file).to_owned(), number), palisade_excerpt::line(line, at)));
            }
            Ok(!self.files.stop.is_cancelled())
        });
        searcher.search_file(matcher, &(self.files.open)(file)?, sink)?;
        if lines > 0 {
            let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
            (found.lines, found.files) = (found.lines + lines, found.files + 1);
            found.first.extend(hits);
            while found.first.len() > limit {
                found.first.pop_last();
            }
        }
        Ok(())
    }
}

fn compile(pattern: &str) -> Result<RegexMatcher, Fault> {
    if pattern.is_empty() || pattern.len() > MAX_PATTERN_BYTES {
        let message = format!("A pattern has between 1 and {MAX_PATTERN_BYTES} bytes.");
        return Err(Fault::Invalid(message));
    }
    // `crlf` lets `$` match before a CRLF, and the terminator keeps a match within its line.
    let built =
        RegexMatcherBuilder::new().multi_line(true).crlf(true).line_terminator(Some(b'\n')).build(pattern);
    built.map_err(|error| {
        let advice = r"Patterns match within one line. Put a backslash before a literal ( [ { . * + ? or \.";
        Fault::Invalid(format!("{error}\n{advice}"))
    })
}
