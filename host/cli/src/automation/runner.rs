//! `palisade automation run`: runs each automation once however many ask, and posts what comes of it.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, anyhow};
use jiff::{Timestamp, ZonedDateTime};
use palisade_automation::{Entry, Inbox, Message, Options, Roster, Schedule};
use tokio_util::sync::CancellationToken;

use super::catalogue::Automation;
use super::steps::Steps;
use super::{forbidden, local, prompt};
use crate::draw::print;
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};

/// How often one with no schedule says that it cannot run.
const WHEN_BROKEN: &str = "daily";

/// What a step or a run has to say.
pub(super) struct Finding {
    pub(super) title: String,
    pub(super) text: String,
    pub(super) status: Status,
    /// Whether it is not worth a place in the inbox.
    pub(super) quiet: bool,
}

impl Finding {
    /// From a tool's result, whose first line is its title.
    pub(super) fn of(result: &str) -> Self {
        let (title, rest) = result.trim().split_once('\n').unwrap_or((result.trim(), ""));
        let text = if title.len() > 200 { result } else { rest };
        Self {
            title: format!("{title:.200}"),
            text: text.trim_matches('\n').to_owned(),
            status: Status::Done,
            quiet: title.is_empty() || title.starts_with("Nothing") && rest.is_empty(),
        }
    }

    pub(super) fn failure(title: String, error: &anyhow::Error) -> Self {
        Self { title, text: format!("{error:#}"), status: Status::of(error), quiet: false }
    }

    fn message(&self, source: &str) -> Message {
        let (title, text) = (self.title.clone(), self.text.clone());
        Message { source: source.to_owned(), title, text, failed: self.status != Status::Done, task: None }
    }
}

struct Runner<'a> {
    setting: &'a Setting,
    roster: &'a Roster,
    inbox: Inbox,
    cancel: CancellationToken,
}

impl<'a> Runner<'a> {
    fn new(setting: &'a Setting, roster: &'a Roster) -> Result<Self> {
        Ok(Self {
            setting,
            roster,
            inbox: Inbox::of(&setting.project()?),
            cancel: Signals::all()?.cancelling(),
        })
    }

    /// With its lock held: deals with what an earlier run has left, and returns its entry.
    async fn resume(&self, name: &str) -> Result<Entry> {
        let entry = self.roster.entry(name)?;
        if let Some(started) = entry.last.filter(|_| entry.running) {
            let cause = anyhow!("Palisade was killed during the run of {}.", local(started));
            self.inbox.post(Finding::failure("It did not finish".to_owned(), &cause).message(name))?;
            self.roster.change(name, |entry| entry.running = false)?;
        }
        prompt::collect(self.setting, self.roster, name).await?;
        Ok(self.roster.entry(name)?)
    }

    async fn work(&self, automation: &Automation, options: Options) -> Result<Finding> {
        self.setting.rulebook.allow(&format!("running the automation {}", automation.name()), forbidden)?;
        match &automation.tools()[..] {
            [] => prompt::queue(self.setting, self.roster, automation, &options).await,
            tools => Steps::run(self.setting, tools, &options.values, &self.cancel).await,
        }
    }

    /// With its lock held. `seen` if a person is there to read the result.
    async fn run(&self, name: &str, ready: Result<(&Automation, Options)>, seen: bool) -> Result<Finding> {
        self.roster.change(name, |entry| (entry.last, entry.running) = (Some(Timestamp::now()), true))?;
        let found = match ready {
            Ok((automation, options)) => self.work(automation, options).await,
            Err(error) => Err(error),
        };
        let mut found = found.unwrap_or_else(|error| Finding::failure("It cannot run".to_owned(), &error));
        if self.cancel.is_cancelled() {
            found.status = Status::Interrupted;
        }
        if !found.quiet {
            let item = self.inbox.remind(found.message(name))?;
            seen.then(|| self.inbox.mark_read(&item.name)).transpose()?;
        }
        self.roster.change(name, |entry| entry.running = false)?;
        Ok(found)
    }

    async fn run_if_due(&self, name: &str, all: &[Automation]) -> Result<Status> {
        let Some(_held) = self.roster.hold(name)? else { return Ok(Status::Done) };
        // Read under the lock, so that it shows the run of a caller who has just let go.
        let entry = self.resume(name).await?;
        let Some(source) = &entry.enabled else { return Ok(Status::Done) };
        let (schedule, ready) = match all.iter().find(|known| known.name() == name) {
            Some(automation) => {
                let (options, usable) = automation.settled(self.setting, &entry.options);
                (options.schedule.parse().ok(), usable.map(|_| (automation, options)))
            }
            None => {
                let advice = format!("`palisade automation disable {name}` ends these reports");
                (None, Err(anyhow!("its skill from {source} is gone or cannot be read; {advice}")))
            }
        };
        let schedule = schedule.map_or_else(|| WHEN_BROKEN.parse::<Schedule>(), Ok)?;
        let now = ZonedDateTime::now();
        if !entry.is_due(&schedule, &now) {
            return Ok(Status::Done);
        }
        self.roster.change(name, |entry| entry.since = now.timestamp())?;
        let ready = ready.and_then(|ready| ready.0.confirm(&entry).map(|()| ready));
        let found = self.run(name, ready, false).await?;
        print(&format!("{name}: {}", found.title))?;
        Ok(found.status)
    }
}

pub(super) async fn due(setting: &Setting, roster: &Roster) -> Result<Status> {
    setting.rulebook.enforce("running automations", forbidden)?;
    let (runner, all, mut status) = (Runner::new(setting, roster)?, Automation::all(setting), Status::Done);
    for name in roster.entries()?.keys() {
        let own = runner.run_if_due(name, &all).await.unwrap_or_else(|error| {
            wiring::tell([format!("palisade: {name}: {error:#}")]);
            Status::Failed
        });
        if runner.cancel.is_cancelled() {
            return Ok(Status::Interrupted);
        } else if own != Status::Done {
            status = Status::Failed;
        }
    }
    Ok(status)
}

/// It need not be switched on, and its schedule goes on as it was.
pub(super) async fn by_hand(setting: &Setting, roster: &Roster, name: &str) -> Result<Status> {
    setting.rulebook.enforce("running automations", forbidden)?;
    let (automation, runner) = (Automation::named(setting, name)?, Runner::new(setting, roster)?);
    let name = automation.name();
    let _held = roster
        .hold(name)?
        .with_context(|| format!("{name} is running already; see `palisade inbox` when it ends"))?;
    let (options, schedule) = automation.settled(setting, &runner.resume(name).await?.options);
    schedule.with_context(|| format!("{name} cannot run")).map_err(usage)?;
    let found = runner.run(name, Ok((&automation, options)), io::stdout().is_terminal()).await?;
    print(format!("{}\n\n{}", found.title, found.text).trim_end())?;
    Ok(found.status)
}
