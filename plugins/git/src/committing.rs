//! The `commit` tool.

use palisade_sdk::text::given;
use palisade_sdk::{Error, ErrorKind, Result, tool};

use crate::repository::{Repository, adding};
use crate::secrets::{self, LISTING, Version};
use crate::signing;
use crate::words::{self, Paths};

/// Well under the longest command.
const BATCH_BYTES: usize = 64 << 10;

/// Commit as the user, with their hooks and signature. Stages `paths` or `all` first, but never a secret file.
#[tool(read, write, execute, external)]
pub(crate) fn commit(
    /// Needed unless it amends, or concludes a merge.
    message: Option<String>,
    /// Commit these files and folders alone.
    #[schemars(with = "Option<Vec<String>>")]
    paths: Option<Paths>,
    /// Commit every change, new files too. With neither, it commits what is staged.
    all: Option<bool>,
    /// Replace the last commit.
    amend: Option<bool>,
    folder: Option<String>,
) -> Result<String> {
    let (repository, paths, amend) =
        (Repository::at(folder)?, paths.unwrap_or_default().0, amend == Some(true));
    let (message, merging) = (given(message), repository.id("MERGE_HEAD")?.is_some());
    if message.is_none() && !amend && !merging {
        return Err(Error::invalid("A commit needs a `message`."));
    }
    let mut pathspecs = words::pathspecs(&paths);
    let left_out =
        if all == Some(true) || !paths.is_empty() { stage(&repository, &pathspecs)? } else { Vec::new() };
    let note = secrets::note(&left_out);
    // Git concludes a merge only with all that is staged.
    match paths.is_empty() || merging {
        true => pathspecs.clear(),
        false => pathspecs.extend(secrets::excluding(&left_out)),
    }
    let pathspecs = Vec::from_iter(pathspecs.iter().map(String::as_str));

    let staged = |against: &[&str]| {
        repository.read(&[&["diff", "--cached"], &LISTING[..], against, &["--"], &pathspecs].concat())
    };
    let listing = staged(&[])?;
    if listing.is_empty() && !amend && !merging {
        let way_on = match paths.is_empty() {
            true if all == Some(true) => "",
            true => " Name some `paths`, or set `all`.",
            false => " git.status lists the paths that have changed.",
        };
        return Err(adding(Error::invalid(format!("There is nothing to commit.{way_on}")), &note));
    }
    let mut exposed = secrets::among(&repository, &listing, false)?;
    if merging && !exposed.is_empty() {
        // What the other side has committed is no accident of this one's.
        let own = staged(&["MERGE_HEAD"])?;
        exposed.retain(|path| secrets::changes(&own).iter().any(|change| change.path == path));
    }
    if !exposed.is_empty() {
        let message = format!(
            "Nothing is committed, as secret files are staged: {}. Unstage them with `git reset -- FILE`, and add them \
             to .gitignore.",
            exposed.join(", ")
        );
        return Err(Error::new(ErrorKind::Denied, message));
    }

    let (before, signs) = (repository.id("HEAD")?, signing::is_wanted(&repository.settings()?));
    let message = message.map_or("--no-edit".to_owned(), |text| format!("--message={text}"));
    let mut arguments = vec!["commit", "--quiet", &message];
    arguments.extend([amend.then_some("--amend"), signs.then_some("--no-gpg-sign")].into_iter().flatten());
    arguments.extend((!pathspecs.is_empty()).then_some("--").into_iter().chain(pathspecs.iter().copied()));
    let said = repository.change(&arguments).map_err(|error| adding(error, "[Nothing is committed.]"))?;
    if let Some(Err(error)) = signs.then(|| signing::sign(&repository, &["--max-count=1"])) {
        // Taking a merge back would lose its second parent.
        if merging {
            return Err(adding(error, signing::UNSIGNED));
        }
        match &before {
            Some(before) => repository.change(&["update-ref", "-m", "not signed", "HEAD", before]),
            None => repository.change(&["update-ref", "-d", "HEAD"]),
        }?;
        return Err(adding(error, "[Nothing is committed, and the changes are still staged.]"));
    }
    let format = format!("--format=Committed %h{}: %s", if signs { ", signed" } else { "" });
    let summary = repository.read(&["log", "-1", "--shortstat", &format, "HEAD", "--"])?;
    Ok(words::lines([&*said].into_iter().chain(summary.lines()).chain([&*note])))
}

/// Stages what has changed there. Returns the secret files, which it leaves out.
fn stage(repository: &Repository, pathspecs: &[String]) -> Result<Vec<String>> {
    let start = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--"].into_iter();
    let listing = repository.read(&Vec::from_iter(start.chain(pathspecs.iter().map(String::as_str))))?;
    let (mut wanted, mut left_out) = (Vec::new(), Vec::new());
    for (state, path) in listing.split_terminator('\0').filter_map(|entry| entry.split_at_checked(3)) {
        let version = if state.contains('D') { Version::Absent } else { Version::Working };
        if secrets::is_secret(repository, path, version, !state.contains('?'))? {
            left_out.push(path.to_owned());
        } else if path.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::invalid(format!(
                "The name of {path} is not UTF-8. Stage it with `git add` in `shell`."
            )));
        } else if !state.ends_with("  ") {
            wanted.push(format!(":(top,literal){path}"));
        }
    }
    let mut batch = Vec::new();
    for (index, pathspec) in wanted.iter().enumerate() {
        batch.push(pathspec.as_str());
        if index + 1 == wanted.len() || batch.iter().map(|word| word.len()).sum::<usize>() > BATCH_BYTES {
            // Status lists an ignored file only if it is tracked already.
            repository
                .change(&[&["add", "--all", "--force", "--"], &std::mem::take(&mut batch)[..]].concat())?;
        }
    }
    Ok(left_out)
}
