//! `palisade automation`: listing, switching and setting them.

mod catalogue;
mod cleanup;
mod facts;
pub(crate) mod inbox;
pub(crate) mod prompt;
mod runner;
mod steps;

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{Context, Result, anyhow};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use palisade_automation::{Options, Roster};
use palisade_policy::Policy;
use palisade_store::Project;
use serde_json::{Map, Value, json};

use crate::draw::print;
use crate::plugin::account::quoted;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use catalogue::Automation;
pub(crate) use inbox::{Arguments as Inbox, run as inbox, unread};

/// The config's `[automations.NAME]` tables. They hold options, and switch nothing on.
pub(crate) type Settings = BTreeMap<String, Map<String, Value>>;

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Show each one, its schedule and its options
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Switch one on, in this project
    Enable { name: String },
    /// Switch one off, in this project
    Disable { name: String },
    /// Change one's schedule or options, in this project
    Set {
        name: String,
        /// Such as schedule=08:30 or hours=48. With nothing after the =, it has its default again
        #[arg(required = true, value_name = "OPTION=VALUE")]
        options: Vec<String>,
    },
    /// Run one now, or with no name all that are due, as a timer should each minute
    Run { name: Option<String> },
}

pub(crate) async fn run(setting: Setting, action: Action) -> Result<Status> {
    let (setting, roster) = (&setting, &Roster::of(&setting.project()?));
    match action {
        Action::List { json } => list(setting, roster, json)?,
        Action::Enable { name } => enable(setting, roster, &name)?,
        Action::Disable { name } => disable(setting, roster, &name)?,
        Action::Set { name, options } => set(setting, roster, &name, &options)?,
        Action::Run { name: Some(name) } => return runner::by_hand(setting, roster, &name).await,
        Action::Run { name: None } => return runner::due(setting, roster).await,
    }
    Ok(Status::Done)
}

/// Whether `palisade automation run` can have anything to do. If that cannot be read, it will say why.
pub(crate) fn any_enabled(project: &Project) -> bool {
    let entries = Roster::of(project).entries();
    entries
        .map_or(true, |entries| entries.values().any(|entry| entry.enabled.is_some() || entry.task.is_some()))
}

fn forbidden(policy: &Policy) -> Option<&'static str> {
    (!policy.allow.automations).then_some("allow.automations")
}

fn local(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%a %Y-%m-%d %H:%M").to_string()
}

/// `None` if it has none.
fn values(options: &Options) -> Option<String> {
    let pairs = Vec::from_iter(options.values.iter().map(|(name, value)| format!("{name}={value}")));
    (!pairs.is_empty()).then(|| pairs.join(" "))
}

fn list(setting: &Setting, roster: &Roster, as_json: bool) -> Result<()> {
    let (entries, mut rows, mut lines) = (roster.entries()?, Vec::new(), Vec::new());
    let all = Automation::all(setting);
    let strays =
        setting.config.automations.keys().filter(|name| !all.iter().any(|known| known.name() == *name));
    wiring::tell(
        strays.map(|name| format!("The config has [automations.{name}], and no automation has that name.")),
    );
    for automation in &all {
        let entry = entries.get(automation.name()).cloned().unwrap_or_default();
        let (options, schedule) = automation.settled(setting, &entry.options);
        let confirmed = entry.enabled.as_ref().map(|_| automation.confirm(&entry));
        let enabled = matches!(confirmed, Some(Ok(())));
        let schedule = schedule.and_then(|schedule| confirmed.transpose().map(|_| schedule));
        let next = schedule.as_ref().ok().filter(|_| enabled);
        let next =
            next.and_then(|schedule| schedule.next(&entry.since.to_zoned_datetime(TimeZone::system())));
        let (next, problem) =
            (next.map(|next| next.timestamp()), schedule.err().map(|error| format!("{error:#}")));
        let (name, description) = (automation.name(), &automation.skill.manifest.summary);

        let state = if enabled { "on" } else { "off" };
        lines.push(format!(
            "{name:18} {state:4} {:20} {:.80}",
            quoted(&options.schedule),
            quoted(description)
        ));
        let notes = [
            values(&options),
            next.map(|next| format!("next: {}", local(next))),
            problem.as_ref().map(|problem| format!("cannot run: {problem}")),
        ];
        lines.extend(notes.iter().flatten().map(|note| format!("{:24}{}", "", quoted(note))));
        rows.push(json!({
            "name": name,
            "description": description,
            "source": automation.source,
            "kind": if automation.tools().is_empty() { "prompt" } else { "tool" },
            "tools": automation.tools(),
            "enabled": enabled,
            "schedule": options.schedule,
            "options": options.values,
            "next": next,
            "last": entry.last,
            "problem": problem,
        }));
    }
    if as_json { Ok(writeln!(io::stdout(), "{}", Value::from(rows))?) } else { print(&lines.join("\n")) }
}

fn enable(setting: &Setting, roster: &Roster, name: &str) -> Result<()> {
    let automation = Automation::named(setting, name)?;
    let (name, source) = (automation.name(), Some(automation.source.clone()));
    setting.rulebook.allow(&format!("switching on the automation {name}"), forbidden)?;
    let (options, schedule) = automation.settled(setting, &roster.entry(name)?.options);
    let schedule = schedule.with_context(|| format!("{name} cannot run")).map_err(usage)?;
    let (now, digest) = (ZonedDateTime::now(), automation.digest()?);
    roster.change(name, |entry| {
        if (&entry.enabled, &entry.digest) != (&source, &digest) {
            (entry.enabled, entry.digest, entry.since) = (source, digest, now.timestamp());
        }
    })?;
    let values = values(&options).map(|values| format!(" with {values}")).unwrap_or_default();
    let next = schedule.next(&now).map(|next| format!(", next on {}", local(next.timestamp())));
    print(&format!(
        "{name} is on in this project. It {}{}.\nThat takes `palisade serve`, or a timer that calls `palisade automation run`.",
        quoted(&(automation.work() + &values)),
        next.unwrap_or_default()
    ))
}

/// Its skill can be gone by now.
fn disable(setting: &Setting, roster: &Roster, name: &str) -> Result<()> {
    let name = match roster.entries()?.contains_key(name) {
        true => name.to_owned(),
        false => Automation::named(setting, name)?.name().to_owned(),
    };
    roster.change(&name, |entry| entry.enabled = None)?;
    print(&format!("{name} is off in this project."))
}

fn set(setting: &Setting, roster: &Roster, name: &str, pairs: &[String]) -> Result<()> {
    let automation = Automation::named(setting, name)?;
    let (name, mut changes) = (automation.name(), Vec::new());
    let stored = roster.entry(name)?.options;
    let (mut options, _) = automation.settled(setting, &Map::new());
    for pair in pairs {
        let (key, text) =
            pair.split_once('=').ok_or_else(|| usage(anyhow!("give OPTION=VALUE, and not {pair:?}")))?;
        let is_known = key == "schedule" || options.values.contains_key(key) || stored.contains_key(key);
        let mut checked = || {
            let value = options.set(key, &text.into())?;
            catalogue::check(key, &value, automation.tools()).map(|()| value)
        };
        let value = (!text.is_empty() || !is_known).then(&mut checked).transpose();
        changes.push((key, value.with_context(|| format!("cannot set {name}")).map_err(usage)?));
    }
    roster.change(name, |entry| {
        for (key, value) in changes {
            // A new schedule's earlier times have not been missed.
            if key == "schedule" {
                entry.since = Timestamp::now();
            }
            match value {
                Some(value) => entry.options.insert(key.to_owned(), value),
                None => entry.options.shift_remove(key),
            };
        }
    })?;
    print("Done, for this project.")
}
