//! `palisade ticket`, and what `/ticket` shares with it: picking a ticket, and starting a branch for it.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use palisade_policy::Capability;
use palisade_runtime::{Outcome, Resolved, Tool, Toolbox};
use palisade_words::t;
use serde_json::{Value, json};

use crate::status::{Status, refusal, usage};
use crate::wiring::{self, Setting};
use crate::{draw, input, repl, tool};

const MAX_BRANCH_CHARACTERS: usize = 60;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Such as SHOP-12, owner/repo#12 or jira:SHOP-12. With none, you pick from yours, or they are listed
    key: Option<String>,
}

/// Calls a tool, and gives its text.
pub(crate) trait Caller: AsyncFn(&str, Value) -> Result<String> {}
impl<T: AsyncFn(&str, Value) -> Result<String>> Caller for T {}

/// One that has been started.
pub(crate) struct Ticket {
    pub(crate) connector: String,
    pub(crate) branch: String,
    /// Its first line is `KEY [state] title`.
    pub(crate) text: String,
}

/// The connectors that have tickets.
pub(crate) fn trackers(toolbox: &Toolbox) -> Vec<String> {
    let has = |tool: &Tool, name| tool.plugin().manifest().tools.iter().any(|other| other.name == name);
    let tools =
        toolbox.tools().into_iter().filter(|tool| tool.manifest().name == "assigned" && has(tool, "issue"));
    let tools = tools.filter(|tool| tool.plugin().manifest().capabilities().contains(&Capability::Service));
    tools.map(|tool| tool.plugin().manifest().name.clone()).collect()
}

/// The key and the title.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(" [").filter(|(key, _)| !key.is_empty() && !key.contains(' '))?;
    Some((key, rest.split_once(']')?.1.trim()))
}

/// It starts with the key or the number, by which each of these trackers links a branch to its ticket.
fn branch(key: &str, title: &str) -> String {
    let (key, title) = (key.rsplit('#').next().unwrap_or(key), title.to_lowercase());
    let mut name = String::new();
    for word in [key, &title].into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric())) {
        if name.chars().count() + word.chars().count() > MAX_BRANCH_CHARACTERS {
            break;
        }
        name.extend((!word.is_empty()).then(|| format!("{word}-")));
    }
    Some(name.trim_end_matches('-')).filter(|name| !name.is_empty()).unwrap_or("ticket").to_owned()
}

/// What the trackers say is the user's to do. One tracker's failure hides no other's tickets.
#[derive(Default)]
pub(crate) struct Assigned {
    /// Each as `CONNECTOR:KEY [state] title`.
    pub(crate) lines: Vec<String>,
    /// Such as that there are more.
    pub(crate) remarks: Vec<String>,
    pub(crate) failures: Vec<anyhow::Error>,
}

impl Assigned {
    pub(crate) async fn ask(trackers: &[String], call: &impl Caller) -> Self {
        let mut found = Self::default();
        for name in trackers {
            match call(&format!("{name}.assigned"), json!({})).await {
                Ok(text) => {
                    let tickets = text.lines().filter(|line| heading(line).is_some());
                    found.lines.extend(tickets.map(|line| format!("{name}:{line}")));
                    let remarks = text.lines().filter(|line| line.starts_with('['));
                    found.remarks.extend(remarks.map(|line| format!("{name}: {line}")));
                }
                Err(error) => found.failures.push(error),
            }
        }
        found
    }
}

async fn assigned(trackers: &[String], call: &impl Caller) -> Result<Vec<String>> {
    let Assigned { lines, remarks, mut failures } = Assigned::ask(trackers, call).await;
    let last = failures.pop_if(|_| lines.is_empty());
    wiring::tell(remarks.into_iter().chain(failures.iter().map(|error| format!("{error:#}"))));
    last.map_or(Ok(lines), Err)
}

/// `None` if the user picks none, or is not there to.
async fn pick(trackers: &[String], call: &impl Caller) -> Result<Option<String>> {
    let (lines, asks) = (assigned(trackers, call).await?, input::is_attended());
    for (line, number) in lines.iter().zip(1..) {
        draw::print(&if asks { format!("{number:3}. {line}") } else { line.clone() })?;
    }
    wiring::tell(
        lines
            .is_empty()
            .then(|| "No open ticket is assigned to you. You can name any by its key.".to_owned()),
    );
    while asks && !lines.is_empty() {
        let Some(answer) =
            repl::read_line(&(t!("repl-ticket-ask") + " "))?.filter(|answer| !answer.trim().is_empty())
        else {
            break;
        };
        match answer.trim().parse::<usize>().ok().and_then(|number| lines.get(number.checked_sub(1)?)) {
            Some(line) => return Ok(line.split(' ').next().map(str::to_owned)),
            None => wiring::tell([format!("Give a number from 1 to {}, or nothing to leave.", lines.len())]),
        }
    }
    Ok(None)
}

/// Reads a ticket, and switches to its branch, which is made if there is none.
pub(crate) async fn start(toolbox: &Toolbox, key: Option<&str>, call: impl Caller) -> Result<Option<Ticket>> {
    let mut trackers = trackers(toolbox);
    ensure!(
        !trackers.is_empty(),
        usage(anyhow!(
            "no tracker is connected; `palisade connect jira`, gitlab, github or linear connects one"
        ))
    );
    let picked = match key {
        Some(key) => Some(key.to_owned()),
        None => pick(&trackers, &call).await?,
    };
    let Some(mut key) = picked.as_deref() else { return Ok(None) };
    if let Some((name, rest)) = key.split_once(':').filter(|(name, _)| trackers.iter().any(|own| own == name))
    {
        (trackers, key) = (vec![name.to_owned()], rest);
    }
    let (mut found, mut failures) = (Vec::new(), Vec::new());
    for name in trackers {
        match call(&format!("{name}.issue"), json!({"id": key})).await {
            Ok(text) => found.push((name, text)),
            Err(error) => failures.push(error.context(name)),
        }
    }
    let (connector, text) = match (found.pop(), found.pop()) {
        (Some(only), None) => only,
        (Some((one, _)), Some((other, _))) => {
            bail!(usage(anyhow!("both {other} and {one} have {key}; name one, as in {one}:{key}")))
        }
        (None, _) => {
            let last = failures.pop().unwrap_or(anyhow!("there is no such ticket"));
            wiring::tell(failures.iter().map(|error| format!("{error:#}")));
            return Err(last);
        }
    };
    let (key, title) = text.lines().next().and_then(heading).unwrap_or((key, ""));
    let branch = branch(key, title);
    call("git.branch", json!({"name": branch})).await?;
    Ok(Some(Ticket { connector, branch, text }))
}

pub(crate) async fn run(setting: &Setting, Arguments { key }: Arguments) -> Result<Status> {
    let toolbox = setting.toolbox()?;
    let call = async |name: &str, arguments| {
        let result = match toolbox.resolve(name, arguments) {
            Resolved::Run(tool, arguments) => tool::invoke(setting, tool, arguments, Arc::new(drop)).await?,
            Resolved::Answered(result) => result,
        };
        match result.outcome {
            Outcome::Ok => Ok(result.text),
            Outcome::Denied => Err(refusal(anyhow!(result.text))),
            _ => Err(anyhow!(result.text)),
        }
    };
    if let Some(Ticket { branch, text, .. }) = start(&toolbox, key.as_deref(), call).await? {
        draw::print(&text)?;
        wiring::tell([format!("You are on the branch {branch}.")]);
    }
    Ok(Status::Done)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_is_the_key_and_the_first_words_whatever_the_title_holds() {
        let named = |line: &str| heading(line).map(|(key, title)| branch(key, title));
        assert_eq!(
            named("SHOP-12 [To Do] Totals [EU] are wrong").as_deref(),
            Some("SHOP-12-totals-eu-are-wrong")
        );
        assert_eq!(
            named("a/b#7 [open] --force ../`x` $(y).lock Größe").as_deref(),
            Some("7-force-x-y-lock-größe")
        );
        assert_eq!(named(&format!("A-1 [open] fix {}", "x".repeat(99))).as_deref(), Some("A-1-fix"));
        assert_eq!(named("- [open] !").as_deref(), Some("ticket"));
        assert_eq!([named("There are no such issues."), named("[These are the first 20.]")], [None, None]);
    }
}
