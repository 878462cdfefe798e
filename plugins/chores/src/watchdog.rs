//! Changes that have been left uncommitted, and checkpoints of them.

use palisade_sdk::process::{Channel, Command, Exit};
use palisade_sdk::{Error, ErrorKind, Result, system};
use palisade_survey::{counted, distinct, git};

use crate::status::{self, Changed, Status};
use crate::{HOUR_MS, Page, SHOWN, memory};

const KEY: &str = "watchdog";
const MAX_FILES: usize = 5000;
/// Of one command's arguments.
const BATCH: usize = 200;
const TIME_MS: u64 = 60_000;
/// Two runs that are scheduled two hours apart can look at the files a little less than that apart.
const SLACK_MS: u64 = 5 * 60_000;
/// With an index of its own, and no hook.
const GIT_APART: &str = r#"GIT_INDEX_FILE="$TMPDIR/checkpoint" exec git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false -c user.name=Palisade -c user.email=palisade@localhost "$@""#;

/// What it printed, and its complaint if it failed.
fn run(program: &str, arguments: &[&str], writes: bool) -> Result<(String, Option<String>)> {
    let command = Command::new(program, &Vec::from_iter(arguments.iter().map(|&word| word.to_owned())));
    if !writes {
        command.read_only();
    }
    let (child, mut printed, mut cursor) = (command.spawn()?, Vec::new(), 0);
    loop {
        let left = TIME_MS.saturating_sub(child.elapsed_ms());
        let chunk = child.read(Channel::Stdout, cursor, left as u32);
        printed.extend(chunk.data);
        cursor = chunk.next;
        let complaint = match chunk.exit {
            Some(Exit::Code(0)) => None,
            Some(_) => Some(format!(
                "{:.500}",
                String::from_utf8_lossy(&child.read(Channel::Stderr, 0, 0).data).trim()
            )),
            None if left == 0 => {
                return Err(Error::new(ErrorKind::TimedOut, "A command did not end within a minute."));
            }
            None => continue,
        };
        return Ok((String::from_utf8_lossy(&printed).trim_end_matches('\n').to_owned(), complaint));
    }
}

fn git_apart(words: &str, more: &[&str]) -> Result<String> {
    let arguments = ["-c", GIT_APART, "git"].into_iter().chain(words.split(' ')).chain(more.iter().copied());
    match run("sh", &Vec::from_iter(arguments), true)? {
        (printed, None) => Ok(printed),
        (_, Some(complaint)) => {
            Err(Error::new(ErrorKind::Failed, format!("`git {words}` failed: {complaint}")))
        }
    }
}

/// Those that were last written so long ago, or that a call saw uncommitted then. The second finds a file that is
/// still being edited, and one that is removed.
fn overdue(files: &[Changed], hours: u32) -> Result<Vec<&Changed>> {
    let (now, earlier) = (system::now_ms(), distinct(memory::recall(KEY)?));
    let (mut lines, mut found) = (Vec::new(), Vec::new());
    for batch in files.chunks(BATCH) {
        let paths = Vec::from_iter(batch.iter().map(|file| format!("./{}", file.path)));
        let age = format!("+{}", u64::from(hours) * 60);
        let arguments = paths.iter().map(String::as_str).chain(["-prune", "-mmin", &age, "-print0"]);
        // It complains of each file that is removed, and lists the rest.
        let (old, _) = run("find", &Vec::from_iter(arguments), false)?;
        for (file, path) in batch.iter().zip(&paths) {
            // A commit of the file changes its base, which starts the wait again.
            let key = memory::fingerprint([&file.path, &file.base]);
            let next = earlier.get(earlier.partition_point(|line| *line < key));
            let seen = next.and_then(|line| line.strip_prefix(&key)?.trim().parse().ok()).unwrap_or(now);
            let waited = now.saturating_sub(seen) + SLACK_MS >= u64::from(hours) * HOUR_MS;
            found.extend((waited || old.split('\0').any(|old| old == path)).then_some(file));
            lines.push(format!("{key} {seen}"));
        }
    }
    memory::keep(KEY, &lines).map(|()| found)
}

fn is_protected(branch: &str, patterns: &[String]) -> Result<bool> {
    let words = "branch --list --ignore-case --no-column --format=%(refname:lstrip=2) --";
    let patterns = Vec::from_iter(patterns.iter().map(String::as_str));
    Ok(!patterns.is_empty() && git::text(words, &patterns)?.lines().any(|name| name == branch))
}

/// Commits the files as they are, on top of HEAD, under a ref that is no branch.
fn save(branch: &str, files: &[Changed], page: &mut Page) -> Result<()> {
    // A path that ends with a slash is a repository of its own.
    let (left_out, saved): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| file.path.ends_with('/') || file.is_closed());
    let head = git::text("rev-parse HEAD", &[])?;
    git_apart("read-tree", &[&head])?;
    for batch in saved.chunks(BATCH) {
        git_apart(
            "update-index --add --remove --replace --",
            &Vec::from_iter(batch.iter().map(|file| &file.path[..])),
        )?;
    }
    let (tree, name) = (git_apart("write-tree", &[])?, format!("refs/palisade/checkpoints/{branch}"));
    if git::probe("rev-parse --quiet --verify", &[&format!("{name}^{{tree}}")])?.as_ref() != Some(&tree) {
        let commit = git_apart(
            "commit-tree --no-gpg-sign -m",
            &[&format!("Checkpoint of {branch}"), "-p", &head, &tree],
        )?;
        git_apart("update-ref --create-reflog -m checkpoint", &[&name, &commit])?;
    }
    page.say(&format!(
        "A checkpoint is at {name}. `git restore --source REF FILE` brings a file back from it."
    ));
    page.list("Left out of it", &Vec::from_iter(left_out.iter().map(|file| file.path.clone())), SHOWN);
    Ok(())
}

pub(crate) fn report(hours: u32, checkpoint: bool, protected: &[String]) -> Result<String> {
    let Status { branch, has_commit, is_top, files } = status::read()?;
    if files.len() > MAX_FILES {
        let advice = "Have git ignore what is generated.";
        let message =
            format!("{} files are not committed, and at most {MAX_FILES} are watched. {advice}", files.len());
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let (overdue, span, mut page) =
        (overdue(&files, hours)?, counted(hours as usize, "hour"), Page::default());
    if overdue.is_empty() {
        return Ok(format!("Nothing has been left uncommitted for {span}"));
    }
    page.list("Not committed", &Vec::from_iter(overdue.iter().map(|file| file.line())), SHOWN);
    match branch.as_deref() {
        _ if !checkpoint => {}
        None => page.say("No checkpoint is saved, as no branch is checked out."),
        Some(_) if !has_commit => page.say("No checkpoint is saved, as the branch has no commit yet."),
        // The sandbox then keeps the repository read-only.
        Some(_) if !is_top => {
            page.say("No checkpoint is saved, as this folder is not the top of its repository.")
        }
        Some(branch) if is_protected(branch, protected)? => {
            page.say(&format!("No checkpoint is saved, as {branch} is protected."));
        }
        Some(branch) => {
            if let Err(error) = save(branch, &files, &mut page) {
                let message = page.titled(&format!("No checkpoint is saved. {}", error.message));
                return Err(Error { message, ..error });
            }
        }
    }
    let place = branch.map(|branch| format!(" on {branch}")).unwrap_or_default();
    Ok(page.titled(&format!("{} left uncommitted for {span} or more{place}", counted(overdue.len(), "file"))))
}
