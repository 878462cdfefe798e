//! TODOs, large source files and hot spots.

use palisade_sdk::files::File;
use palisade_sdk::tree::{Entry, Selection};
use palisade_sdk::{ErrorKind, Result};
use palisade_survey::git::Repository;
use palisade_survey::history::History;
use palisade_survey::{counted, sort};

use crate::Page;

const MAX_FILES: u32 = 100_000;
const SOURCES: &str = "*.{bash,c,cc,clj,cpp,cs,css,cxx,dart,erl,ex,exs,fs,go,h,hpp,hs,java,js,jsx,kt,kts,lua,m,mjs,ml,mm,php,pl,py,r,rb,rs,scala,scss,sh,sql,svelte,swift,tf,ts,tsx,vue,zig}";
/// Others' code, where it is committed or no ignore file names it.
const FOREIGN: [&str; 5] = ["!node_modules", "!vendor", "!third_party", "!.venv", "!*.min.*"];

/// A mark that starts a comment, or has a colon or a bracket and is in a comment or starts a line. The word alone, in a
/// sentence or a string, is none.
const MARK: &str = r#"(//|/\*|^[ \t]*\*|#|--|%|\(\*|""")([ \t/!*@]*(TODO|FIXME|HACK|XXX)\b|.* (TODO|FIXME|HACK|XXX)[:(])|^[ \t]*(TODO|FIXME|HACK|XXX)[:(]"#;

/// The files that match, less others' code.
pub(crate) fn own_files(globs: &[&str]) -> Selection {
    let selection = Selection::new(".");
    globs.iter().chain(&FOREIGN).for_each(|glob| selection.glob(glob));
    selection
}

fn lines(path: &str) -> Result<usize> {
    let bytes = File::open(path)?.read_all()?;
    Ok(bytes.split_inclusive(|&byte| byte == b'\n').count())
}

fn ranked(mut found: Vec<(usize, String)>) -> Vec<String> {
    sort(&mut found, |one, other| other.0.cmp(&one.0));
    found.into_iter().map(|(_, line)| line).collect()
}

fn hot_spots(files: &[Entry], least: usize) -> Result<(usize, Vec<String>)> {
    let history = History::read(&Repository::open()?.head)?;
    let churns =
        files.iter().filter_map(|file| history.of(&file.path)).filter(|churn| churn.commits >= least);
    let found = churns.map(|churn| {
        let (commits, authors) = (counted(churn.commits, "commit"), counted(churn.authors, "author"));
        (churn.commits, format!("{}: {commits}, {authors}", churn.path))
    });
    Ok((history.commits, ranked(found.collect())))
}

pub(crate) fn report(large_lines: usize, hot_commits: usize, shown: usize) -> Result<String> {
    let (sources, mut page) = (own_files(&[SOURCES]), Page::default());
    let (listing, marks) = (sources.walk(MAX_FILES)?, sources.search(MARK, shown as u32)?);
    let (mut unread, total) = (listing.problems, marks.total_lines as usize);
    unread.extend(listing.more.then(|| format!("the files after the first {MAX_FILES}")));

    let mut todos = Vec::from_iter(
        marks.hits.iter().map(|hit| format!("{}:{}: {:.160}", hit.path, hit.line, hit.text.trim())),
    );
    todos.extend((total > todos.len()).then(|| format!("and {} more", total - marks.hits.len())));
    page.list(
        &format!("TODO, FIXME, HACK and XXX, in {}", counted(marks.total_files as usize, "file")),
        &todos,
        usize::MAX,
    );

    let mut large = Vec::new();
    for Entry { path, .. } in listing.entries.iter().filter(|file| file.size > large_lines as u64) {
        match lines(path) {
            Ok(count) => {
                large.extend((count > large_lines).then(|| (count, format!("{path}: {count} lines"))))
            }
            Err(error) if error.kind == ErrorKind::Limit => {
                large.push((usize::MAX, format!("{path}: over 16 MiB")))
            }
            Err(error) => unread.push(format!("{path}: {}", error.message)),
        }
    }
    let large = ranked(large);
    page.list(&format!("Files of more than {}", counted(large_lines, "line")), &large, shown);

    let (commits, hot) = hot_spots(&listing.entries, hot_commits).unwrap_or_else(|error| {
        unread.push(format!("the history: {}", error.message));
        Default::default()
    });
    page.list(
        &format!("Changed by {hot_commits} or more of the last {}", counted(commits, "commit")),
        &hot,
        shown,
    );
    page.list("Not read", &unread, crate::SHOWN);
    let counts = [counted(total, "TODO"), counted(large.len(), "large file"), counted(hot.len(), "hot spot")];
    Ok(page.titled(&counts.join(", ")))
}
