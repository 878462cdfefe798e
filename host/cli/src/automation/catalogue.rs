//! The automations that there are, and the options that each runs with.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_automation::{Entry, Options, Schedule};
use palisade_packages::skill::{Files, Skill};
use palisade_policy::Host;
use palisade_store::Digest;
use serde_json::{Map, Value};

use crate::skill::{self, Scheduled};
use crate::status::usage;
use crate::wiring::Setting;

/// The tool whose `feeds` option names the hosts that it may contact.
pub(super) const NEWS: &str = "chores.tech_news";

pub(super) struct Automation {
    pub(super) skill: Arc<Skill>,
    pub(super) source: String,
    obstacle: Option<String>,
}

/// One for each address.
pub(super) fn feed_hosts(feeds: &Value) -> Result<Vec<Host>> {
    let host = |(address, number): (&Value, usize)| {
        let url = address.as_str().and_then(|address| reqwest::Url::parse(address).ok());
        let url = url
            .filter(|url| ["http", "https"].contains(&url.scheme()) && url.authority().rfind('@').is_none());
        // The address is not repeated, as it can hold a password.
        url.and_then(|url| Host::parse(url.host_str()?, url.port_or_known_default())).with_context(|| {
            format!("feed {number} must be an https:// or http:// address with no login in it")
        })
    };
    feeds.as_array().into_iter().flatten().zip(1..).map(host).collect()
}

/// What a value needs besides its type.
pub(super) fn check(option: &str, value: &Value, tools: Vec<&str>) -> Result<()> {
    match option {
        "schedule" => Ok(value.as_str().unwrap_or_default().parse::<Schedule>().map(drop)?),
        "feeds" if tools.contains(&NEWS) => feed_hosts(value).map(drop),
        _ => Ok(()),
    }
}

impl Automation {
    pub(super) fn all(setting: &Setting) -> Vec<Self> {
        let all = skill::scheduled(setting).into_iter();
        all.map(|Scheduled { skill, source, obstacle }| Self { skill, source, obstacle }).collect()
    }

    pub(super) fn named(setting: &Setting, name: &str) -> Result<Self> {
        let wanted = name.trim().to_lowercase().replace([' ', '_'], "-");
        let found = Self::all(setting).into_iter().find(|automation| automation.name() == wanted);
        found.ok_or_else(|| {
            usage(anyhow!(
                "there is no automation named {:?}; `palisade automation list` shows them, and `palisade skill list` any \
                 skill that cannot be read",
                format!("{name:.80}")
            ))
        })
    }

    pub(super) fn name(&self) -> &str {
        &self.skill.manifest.name
    }

    fn attribute(&self, key: &str) -> &str {
        self.skill.manifest.attributes.get(key).map_or("", String::as_str)
    }

    /// With none, it is a prompt.
    pub(super) fn tools(&self) -> Vec<&str> {
        self.attribute("tools").lines().collect()
    }

    /// Of all that its skill says and holds. From here on, this process uses only those files.
    pub(super) fn digest(&self) -> Result<Option<Digest>> {
        let package = match (&self.skill.files, self.skill.pack()) {
            (Files::Installed(_, digest), _) => digest.clone(),
            (_, Some(packed)) => Digest::of(&packed.context("cannot read its skill's files")?.0),
            (_, None) => return Ok(None),
        };
        // These were read before the files were, and are what runs.
        let [tools, options, schedule] = ["tools", "options", "schedule"].map(|key| self.attribute(key));
        Ok(Some(Digest::of(format!("{package}\0{tools}\0{options}\0{schedule}").as_bytes())))
    }

    /// Fails unless this is the skill that was switched on, as it was then.
    pub(super) fn confirm(&self, entry: &Entry) -> Result<()> {
        let name = self.name();
        ensure!(
            entry.enabled.as_ref() == Some(&self.source) && entry.digest == self.digest()?,
            "its skill has changed or been replaced since it was switched on, and now {}; read it with `palisade skill \
             inspect {name}`, and then `palisade automation enable {name}` or `disable` it",
            self.work()
        );
        Ok(())
    }

    /// What a run does, as the end of a sentence.
    pub(super) fn work(&self) -> String {
        match &self.tools()[..] {
            [] => "queues a task for the model".to_owned(),
            tools => format!("calls {}", tools.join(", ")),
        }
    }

    /// The skill's options, under the config's, under the project's `own`. With them its schedule, or why it cannot run.
    pub(super) fn settled(&self, setting: &Setting, own: &Map<String, Value>) -> (Options, Result<Schedule>) {
        let mut options = Options { schedule: self.attribute("schedule").to_owned(), values: Map::new() };
        let schedule = self.settle(&mut options, setting, own);
        (options, self.obstacle.clone().map_or(schedule, |obstacle| Err(anyhow!(obstacle))))
    }

    fn settle(&self, options: &mut Options, setting: &Setting, own: &Map<String, Value>) -> Result<Schedule> {
        let name = self.name();
        match serde_json::from_str(self.attribute("options"))? {
            Value::Object(values) => options.values = values,
            Value::Null => {}
            _ => bail!("its skill's `options` must be names with values"),
        }
        for (key, value) in setting.config.automations.get(name).into_iter().flatten() {
            ensure!(key != "enabled", "no config switches it on; take `enabled` out of [automations.{name}]");
            options.set(key, value).with_context(|| format!("[automations.{name}] in the config"))?;
        }
        for (key, value) in own {
            options
                .set(key, value)
                .with_context(|| format!("`palisade automation set {name} {key}=` mends this"))?;
        }
        let feeds = options.values.get("feeds").unwrap_or(&Value::Null);
        ensure!(
            !self.tools().contains(&NEWS) || !feed_hosts(feeds)?.is_empty(),
            "it has no feeds. Give it the addresses of RSS or Atom feeds, as in `palisade automation set {name} \
             feeds=https://blog.rust-lang.org/feed.xml,https://lobste.rs/rss`, or for all projects as `feeds = [...]` under \
             [automations.{name}] in config.toml"
        );
        Ok(options.schedule.parse()?)
    }
}
