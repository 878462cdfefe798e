//! What the bundled automations find out. The host calls these tools with the user's options, and the model is never
//! offered them. A result's first line is its title, and one that starts with `Nothing` reaches no inbox.

mod dependencies;
mod feed;
mod health;
mod memory;
mod news;
mod ranges;
mod status;
mod watchdog;
mod xml;

use palisade_sdk::{ErrorKind, Result, plugin, system, tool};
use palisade_survey::{counted, git, plain};

/// Of one list, unless the user has chosen.
const SHOWN: usize = 20;
const MAX_COMMITS: usize = 1000;
const HOUR_MS: u64 = 3_600_000;

plugin!(
    name: "chores",
    tools: [activity, code_health, dependency_check, git_watchdog, tech_news],
    capabilities: [workspace, process, git, http(hosts = "*"), state]
);

/// A result's text. Each line holds others' words, so each is made plain here.
#[derive(Default)]
struct Page(String);

impl Page {
    fn say(&mut self, line: &str) {
        self.0 += &format!("\n{}\n", plain(line));
    }

    /// An empty list leaves no trace.
    fn list(&mut self, heading: &str, lines: &[String], most: usize) {
        if !lines.is_empty() {
            self.say(&format!("{heading}:"));
            lines
                .iter()
                .take(most)
                .for_each(|line| self.0 += &format!("  {}\n", plain(&format!("{line:.600}"))));
        }
        if lines.len() > most {
            self.0 += &format!("  and {} more\n", lines.len() - most);
        }
    }

    fn titled(self, title: &str) -> String {
        format!("{}\n{}", plain(title), self.0).trim_end().to_owned()
    }
}

/// The recent commits on every local branch, and the files that are not committed.
#[tool(read, execute)]
fn activity(hours: u32) -> Result<String> {
    let (mut page, status) = (
        Page::default(),
        match status::read() {
            Err(error) if error.kind == ErrorKind::NotFound => return Ok("No git repository".to_owned()),
            status => status?,
        },
    );
    let since = (system::now_ms().saturating_sub(u64::from(hours) * HOUR_MS) / 1000).to_string();
    let (most, mut more) =
        (format!("-{MAX_COMMITS}"), vec!["--format=%h %<(200,trunc)%s%x00(%aN)", "--branches"]);
    let since = format!("--max-age={since}");
    more.extend(
        [&most[..], &since].into_iter().chain(status.has_commit.then_some("HEAD")).chain(["--", "."]),
    );
    let log = git::text("log --no-merges", &more)?;
    let commits = log.lines().filter_map(|line| line.split_once('\0'));
    let commits = Vec::from_iter(commits.map(|(subject, author)| format!("{} {author}", subject.trim_end())));
    page.list(&format!("Commits in the last {}", counted(hours as usize, "hour")), &commits, SHOWN);
    page.list("Not committed", &Vec::from_iter(status.files.iter().map(status::Changed::line)), SHOWN);
    let (commits, cut) =
        (counted(commits.len(), "commit"), if commits.len() == MAX_COMMITS { " or more" } else { "" });
    Ok(page.titled(&format!("{commits}{cut}, {}", counted(status.files.len(), "uncommitted file"))))
}

/// TODOs, large source files, and the files that most commits change.
#[tool(read, execute)]
fn code_health(large_lines: u32, hot_commits: u32, shown: u32) -> Result<String> {
    health::report(large_lines as usize, hot_commits as usize, shown as usize)
}

/// Wildcard and risky version ranges in every manifest.
#[tool(read)]
fn dependency_check(open_ended: bool, ignore: Vec<String>) -> Result<String> {
    dependencies::report(open_ended, &ignore)
}

/// Changes that have been left uncommitted, and a checkpoint of them unless the branch is protected.
#[tool(read, write, execute)]
fn git_watchdog(hours: u32, checkpoint: bool, protected: Vec<String>) -> Result<String> {
    watchdog::report(hours, checkpoint, &protected)
}

/// The entries of RSS and Atom feeds that no earlier call has seen.
#[tool(read, external)]
fn tech_news(feeds: Vec<String>, shown: u32) -> Result<String> {
    news::report(&feeds, shown as usize)
}
