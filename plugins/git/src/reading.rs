//! The tools that only read: status, diff, log and blame.

use palisade_sdk::text::given;
use palisade_sdk::{Error, ErrorKind, Result, git, tool};

use crate::repository::Repository;
use crate::secrets::{self, LISTING};
use crate::words::{self, Paths};

const LIST_BYTES: usize = 8 << 10;
const DIFF_BYTES: usize = 30 << 10;
const COMMITS: u32 = 20;
const MAX_COMMITS: u32 = 200;
const BLAMED_LINES: u32 = 200;

/// Show the branch, how far it is from its upstream, and the changed files.
#[tool(read, execute)]
pub(crate) fn status(
    /// A repository in the workspace, if not the workspace's own.
    folder: Option<String>,
) -> Result<String> {
    let repository = Repository::at(folder)?;
    let listing = repository.read(&["-c", "color.status=false", "status", "--short", "--branch"])?;
    let state = match listing.lines().count() {
        _ if repository.id("MERGE_HEAD")?.is_some() => "A merge is under way. git.commit concludes it.",
        1 => "Nothing has changed.",
        _ => "",
    };
    Ok(words::lines([&*words::head(&listing, LIST_BYTES, "Ignore what is generated, in .gitignore."), state]))
}

/// Show changes as a diff. By default, all that is not committed in tracked files.
#[tool(read, execute)]
pub(crate) fn diff(
    /// Compare the files with this commit, or two commits, as in main...HEAD.
    revision: Option<String>,
    /// Show this one commit instead, with its message.
    commit: Option<String>,
    /// Only what is staged.
    staged: Option<bool>,
    #[schemars(with = "Option<Vec<String>>")] paths: Option<Paths>,
    /// Only count each file's lines.
    stat: Option<bool>,
    folder: Option<String>,
) -> Result<String> {
    let (repository, staged) = (Repository::at(folder)?, staged == Some(true));
    let (verb, subject): (&[&str], _) = match (given(revision), given(commit)) {
        (None, Some(commit)) if !staged => {
            (&["show", "-m", "--first-parent"], Some(words::revision(&commit)?))
        }
        (_, Some(_)) => return Err(Error::invalid("`commit` goes with neither `revision` nor `staged`.")),
        (Some(range), None) => {
            (if staged { &["diff", "--cached"] } else { &["diff"] }, Some(words::range(&range)?))
        }
        (None, None) if !staged && repository.id("HEAD")?.is_some() => (&["diff"], Some("HEAD".to_owned())),
        // Before the first commit, all that is tracked is staged.
        (None, None) => (&["diff", "--cached"], None),
    };
    let is_commit = verb[0] == "show";
    let mut pathspecs = words::pathspecs(&paths.unwrap_or_default().0);
    fn arguments<'a>(
        start: &[&[&'a str]],
        subject: Option<&'a str>,
        pathspecs: &'a [String],
    ) -> Vec<&'a str> {
        let ending = subject.into_iter().chain(["--"]).chain(pathspecs.iter().map(String::as_str));
        start.concat().into_iter().chain(ending).collect()
    }
    let subject = subject.as_deref();
    let quiet: &[&str] = if is_commit { &["--format="] } else { &[] };
    let listing = repository.read(&arguments(&[verb, quiet, &LISTING], subject, &pathspecs))?;
    let hidden = secrets::among(&repository, &listing, true)?;
    pathspecs.extend(secrets::excluding(&hidden));

    let plain = ["--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "--submodule=short"];
    let shown = |form: &[&str], most| {
        let printed = repository.skim(&arguments(&[verb, quiet, &plain, form], subject, &pathspecs), most)?;
        Ok::<_, Error>(String::from_utf8_lossy(&printed.bytes).into_owned())
    };
    let patch = if stat == Some(true) { None } else { Some(compact(&shown(&[], 2 * DIFF_BYTES)?)) };
    let text = match patch {
        Some(patch) if patch.len() <= DIFF_BYTES => patch,
        patch => {
            let counts = shown(&["--stat=200", "--stat-graph-width=10"], 8 * LIST_BYTES)?;
            let counts = words::head(&counts, LIST_BYTES, "Name some `paths`.");
            let start = patch.map(|patch| {
                format!(
                    "{}\n[The rest is left out. Name some `paths`.]",
                    words::start(&patch, DIFF_BYTES - counts.len())
                )
            });
            words::lines([&*counts, &start.unwrap_or_default()])
        }
    };
    let message = match subject.filter(|_| is_commit) {
        Some(commit) => {
            repository.read(&["log", "-1", "--date=iso", "--format=%h %ad %an <%ae>%n%B", commit, "--"])?
        }
        None => String::new(),
    };
    let text = if text.trim().is_empty() && hidden.is_empty() { "No changes." } else { &text };
    Ok(words::lines([
        &*words::head(&message, LIST_BYTES, "The message is cut."),
        text,
        &secrets::note(&hidden),
    ]))
}

/// A patch in which one line names each file.
fn compact(patch: &str) -> String {
    let (mut text, mut in_header) = (String::new(), false);
    for line in patch.split_inclusive('\n') {
        if let Some(names) = line.strip_prefix("diff --git ") {
            let names = names.trim_end();
            let halves = names.split_at_checked(names.len() / 2);
            let one = halves.filter(|(old, new)| new.strip_prefix(' ') == Some(old)).map(|(old, _)| old);
            text += &format!("=== {}\n", one.unwrap_or(names));
            in_header = true;
            continue;
        }
        in_header &= !line.starts_with("@@");
        if !(in_header && ["index ", "--- ", "+++ "].iter().any(|start| line.starts_with(start))) {
            text += line;
        }
    }
    text
}

/// List commits, the newest first.
#[tool(read, execute)]
#[allow(clippy::too_many_arguments, reason = "they are the schema, which the model passes by name")]
pub(crate) fn log(
    /// Where to start, or a range such as main..HEAD.
    revision: Option<String>,
    /// Only commits that change these.
    #[schemars(with = "Option<Vec<String>>")]
    paths: Option<Paths>,
    /// Only commits whose message has this text.
    message: Option<String>,
    /// Only commits that add or remove this text.
    code: Option<String>,
    author: Option<String>,
    /// Default 20.
    limit: Option<u32>,
    skip: Option<u32>,
    folder: Option<String>,
) -> Result<String> {
    let (limit, skip) =
        (limit.filter(|&count| count > 0).unwrap_or(COMMITS).min(MAX_COMMITS), skip.unwrap_or(0));
    let start =
        ["log", "--no-color", "--no-textconv", "--date=short", "--format=%h %ad %an%d: %s", "-i", "-F"];
    let mut arguments = Vec::from(start.map(str::to_owned));
    arguments.extend([format!("--max-count={}", limit + 1), format!("--skip={skip}")]);
    let filters = [("--grep=", message), ("-S", code), ("--author=", author)];
    arguments
        .extend(filters.into_iter().filter_map(|(option, text)| Some(option.to_owned() + &given(text)?)));
    arguments.extend(given(revision).map(|range| words::range(&range)).transpose()?);
    arguments.push("--".to_owned());
    if let Some(Paths(paths)) = paths.filter(|paths| !paths.0.is_empty()) {
        arguments.extend(words::pathspecs(&paths));
    }
    let listing = Repository::at(folder)?.read(&Vec::from_iter(arguments.iter().map(String::as_str)))?;
    let mut lines = Vec::from_iter(listing.lines().map(|line| format!("{line:.300}")));
    if let Some(last) = lines.get_mut(limit as usize) {
        *last = format!("[There are more, from skip {}.]", skip.saturating_add(limit));
    }
    Ok(if lines.is_empty() { "No commits.".to_owned() } else { lines.join("\n") })
}

/// Show which commit last changed each line of a file.
#[tool(read, execute)]
pub(crate) fn blame(
    path: String,
    /// The first line, from 1.
    offset: Option<u32>,
    /// How many lines. Default 200.
    limit: Option<u32>,
    /// The file as it was in this commit.
    revision: Option<String>,
    folder: Option<String>,
) -> Result<String> {
    let (first, limit) =
        (offset.unwrap_or(1).max(1), limit.filter(|&count| count > 0).unwrap_or(BLAMED_LINES));
    let (repository, span) = (Repository::at(folder)?, format!("-L{first},+{}", limit.saturating_add(1)));
    let revision = given(revision).map(|text| words::revision(&text)).transpose()?;
    // Git's own spelling of the path, as `tests/../.env` is no fixture.
    let tree = revision.as_deref().unwrap_or("HEAD");
    let named = repository.probe(&[
        "ls-tree",
        "--full-name",
        "--name-only",
        tree,
        "--",
        &format!(":(literal){path}"),
    ])?;
    let named = named.filter(|name| !name.is_empty());
    if git::is_secret(named.as_ref().unwrap_or(&path), None, named.is_some()) {
        return Err(Error::new(
            ErrorKind::Denied,
            format!("{path} may be a secret file. git.log shows who changed it."),
        ));
    }
    let start = ["blame", "--porcelain", "--no-textconv", &span].into_iter();
    let listing = repository.read(&Vec::from_iter(start.chain(revision.as_deref()).chain(["--", &path])))?;
    Ok(words::head(&blamed(&listing, limit as usize), DIFF_BYTES, "Set `offset`."))
}

/// Each run of lines under its commit, which is described the first time.
fn blamed(listing: &str, limit: usize) -> String {
    let (mut text, mut about, mut count) = (String::new(), String::new(), 0);
    let (mut commit, mut number, mut last) = ("", "", "");
    for line in listing.lines() {
        match (line.strip_prefix('\t'), line.split_once(' ')) {
            (Some(_), _) if count == limit => return format!("{text}[It goes on at offset {number}.]"),
            (Some(code), _) => {
                if std::mem::replace(&mut last, commit) != commit {
                    let is_new = commit.trim_matches('0').is_empty();
                    text +=
                        &if is_new { "not committed\n".to_owned() } else { format!("{commit:.8}{about}\n") };
                }
                about.clear();
                text += &format!("{number}\t{code:.500}\n");
                count += 1;
            }
            (_, Some(("author", name))) => about += &format!(" {name}"),
            (_, Some(("author-time", seconds))) => {
                about.insert_str(0, &format!(" {}", date(seconds.parse().unwrap_or(0))))
            }
            (_, Some(("summary", subject))) => about += &format!(": {subject:.200}"),
            (_, Some((id, rest))) if id.len() >= 40 => {
                (commit, number) = (id, rest.split(' ').nth(1).unwrap_or_default())
            }
            _ => {}
        }
    }
    text
}

/// The day in UTC, up to the year 9999.
fn date(seconds: u64) -> String {
    let (mut year, mut month, mut days) = (1970, 1, (seconds / 86_400).min(2_932_896));
    loop {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = match month {
            2 => 28 + u64::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if days < length {
            return format!("{year}-{month:02}-{:02}", days + 1);
        }
        (year, month, days) = (year + month / 12, month % 12 + 1, days - length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_shrinks_to_one_line_and_a_removed_line_that_looks_like_one_stays() {
        let patch = "diff --git a é a é\nindex 1..2 100644\n--- a é\n+++ a é\n@@ -1 +1 @@\n--- x\n+++ y\n\
                     diff --git old new\nrename from old\n";
        assert_eq!(compact(patch), "=== a é\n@@ -1 +1 @@\n--- x\n+++ y\n=== old new\nrename from old\n");
    }

    #[test]
    fn days_are_counted_across_leap_years() {
        assert_eq!(
            [0, 951_782_400, 4_107_542_400, u64::MAX].map(date),
            ["1970-01-01", "2000-02-29", "2100-03-01", "9999-12-31"]
        );
    }
}
