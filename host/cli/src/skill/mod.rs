//! `palisade skill`.

mod found;
mod library;
mod needs;
mod scheduled;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use palisade_packages::skill::{self, Files};
use palisade_packages::{Kind, LEFT_OUT, SIGNATURE_FILE, Tree};
use palisade_platform::path::Canonical;
use palisade_store::Digest;
use serde_json::{Value, json};

use crate::arguments::{PackageAction, SkillAction};
use crate::config;
use crate::draw::print;
use crate::plugin;
use crate::plugin::account::{quoted, summary};
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use found::Broken;
pub(crate) use found::find;
use library::{Known, State};
pub(crate) use library::{Library, OPENING};
pub(crate) use needs::{advise, offer_programs};
pub(crate) use scheduled::{Scheduled, scheduled};

pub(crate) async fn run(setting: &Setting, mut action: SkillAction) -> Result<Status> {
    let unheld = |name: &str| named(setting, name).ok().filter(|known| known.held.is_none());
    if let SkillAction::Shared(PackageAction::Inspect { subject, json }) = &mut action
        && let Some(Known { skill, source, .. }) = unheld(subject)
    {
        if let Files::Bundled(text) = skill.files {
            if *json {
                let manifest = &skill.manifest;
                let whole = json!({"name": manifest.name, "version": manifest.version, "summary": manifest.summary, "source": source, "text": text});
                writeln!(io::stdout(), "{whole}")?;
            } else {
                print(text)?;
            }
            return Ok(Status::Done);
        }
        subject.clone_from(source);
    }
    match action {
        SkillAction::List { json } => list(setting, json)?,
        SkillAction::Set { name, settings } => set(setting, named(setting, &name)?, &settings)?,
        SkillAction::Setup { name } if advise(setting, &named(setting, &name)?.skill.manifest, true)? => {
            return Ok(Status::Failed);
        }
        SkillAction::Setup { name } => print(&format!("{name} has all that it needs."))?,
        SkillAction::Pack { folder, output } => pack(&folder, output)
            .with_context(|| format!("cannot pack {}", folder.display()))
            .map_err(usage)?,
        // The config turns off all with that name, so that none takes its place.
        SkillAction::Shared(PackageAction::Disable { name })
            if unheld(&name).is_some()
                || setting.skills.known.iter().filter(|known| known.name() == name).count() > 1 =>
        {
            switch(setting, &name, false)?
        }
        SkillAction::Shared(PackageAction::Enable { name })
            if setting.config.disabled_skills.contains(&name) || unheld(&name).is_some() =>
        {
            switch(setting, &name, true)?
        }
        SkillAction::Shared(
            PackageAction::Remove { name }
            | PackageAction::Grant { name, .. }
            | PackageAction::Revoke { name, .. },
        ) if let Some(Known { source, .. }) = unheld(&name)
            && setting.shelf(Kind::Skill).find(&name)?.is_none() =>
        {
            return Err(usage(anyhow!(
                "{name} is not installed, but found in {source}; `palisade skill disable {name}` turns it off"
            )));
        }
        SkillAction::Shared(action) => return plugin::manage(setting, Kind::Skill, action).await,
    }
    Ok(Status::Done)
}

/// The one in use, or else any with that name.
fn named<'a>(setting: &'a Setting, name: &str) -> Result<&'a Known> {
    let mut all = setting.skills.ready().chain(&setting.skills.known).chain(scheduled::bundled(setting));
    all.find(|known| known.name() == name)
        .ok_or_else(|| usage(anyhow!("there is no skill named {name:?}; `palisade skill list` shows them")))
}

fn list(setting: &Setting, as_json: bool) -> Result<()> {
    let mut rows = Vec::new();
    for known in setting.skills.known.iter().chain(scheduled::bundled(setting)) {
        let (manifest, held) = (&known.skill.manifest, known.held.as_ref());
        let own = json!({"name": manifest.name, "version": manifest.version, "summary": manifest.summary, "source": known.source});
        let mut row = held.map_or(Ok(own), |held| summary(Kind::Skill, &held.plugin))?;
        (row["place"], row["state"]) = (json!(known.place), json!(known.state));
        row["left_out"] =
            manifest.attributes.get(LEFT_OUT).into_iter().flat_map(|lines| lines.lines()).collect();
        if let Some(Err(refusal)) = (known.state == State::Ready).then(|| known.enforce(&setting.rulebook)) {
            (row["state"], row["problem"]) = ("refused".into(), format!("{refusal:#}").into());
        }
        rows.push(row);
    }
    rows.extend(setting.skills.broken.iter().map(|Broken { place, name, source, cause }| {
        json!({"name": name, "source": source, "place": place, "state": "unreadable", "problem": format!("{source}: {cause}")})
    }));
    rows.sort_by(|one, other| one["name"].as_str().cmp(&other["name"].as_str()));
    wiring::tell(setting.skills.notices.iter().cloned().chain(setting.folder.ignored()));
    if as_json {
        return Ok(writeln!(io::stdout(), "{}", Value::from(rows))?);
    }
    rows.iter().try_for_each(|row| {
        let text = |key: &str| quoted(row[key].as_str().unwrap_or_default());
        let about = match text("state").as_str() {
            "ready" => format!("{:.70}", text("summary")),
            state => format!("({state}) {}", text("problem")),
        };
        print(format!("{:24} {:12} {about}", text("name"), text("place")).trim_end())
    })
}

/// For one that is not installed, and so has no entry of its own to hold that.
fn switch(setting: &Setting, name: &str, enabled: bool) -> Result<()> {
    let own = config::load::<config::Config>(&setting.home.config)?.disabled_skills;
    let names =
        own.iter().map(String::as_str).filter(|other| *other != name).chain((!enabled).then_some(name));
    config::change(&setting.home.config, |document| {
        document["disabled_skills"] = toml_edit::value(toml_edit::Array::from_iter(names))
    })?;
    print("Done. It applies from Palisade's next start.")
}

fn set(setting: &Setting, known: &Known, settings: &[String]) -> Result<()> {
    let declared: Vec<_> = skill::pairs(&known.skill.manifest, "settings").map(|(name, _)| name).collect();
    let pairs = settings.iter().map(|text| text.split_once('=').filter(|(name, _)| declared.contains(name)));
    let pairs = pairs.collect::<Option<Vec<_>>>().ok_or_else(|| {
        usage(anyhow!(
            "give VARIABLE=VALUE; the settings of {} are {}, and `palisade secret set` stores secrets",
            known.name(),
            json!(declared)
        ))
    })?;
    let environment = setting.config.environment();
    config::change(&setting.home.config, |document| {
        let mut item = document.as_item_mut();
        for key in ["environments", environment, "skills", known.name()] {
            let mut table = toml_edit::Table::new();
            table.set_implicit(true);
            item = item[key].or_insert(table.into());
        }
        for (variable, value) in pairs {
            item[variable] = if value.is_empty() { toml_edit::Item::None } else { toml_edit::value(value) };
        }
    })?;
    print(&format!("Done, for the environment {environment}."))
}

fn pack(folder: &Path, output: Option<PathBuf>) -> Result<()> {
    let folder = folder.canonical()?;
    let survey = skill::survey(&folder);
    let entry = survey
        .entries
        .first()
        .filter(|entry| entry.folder() == Some(&folder))
        .context("it has no SKILL.md")?;
    let (name, (package, _)) = (entry.manifest()?.name, entry.pack(&folder)?);
    let secret = Tree::of_archive(&package)?.secret_file().map(str::to_owned);
    ensure!(secret.is_none(), "{} seems to hold a secret; move it out", secret.unwrap_or_default());
    let output = std::path::absolute(output.unwrap_or(format!("{name}.tar").into()))?;
    ensure!(
        !plugin::lasting(&output).is_ok_and(|real| Path::new(&real).starts_with(&folder)),
        "the package would become one of its own files; name another place with -o"
    );
    std::fs::write(&output, &package).with_context(|| format!("cannot write {}", output.display()))?;
    print(&format!(
        "Packed as {0}, with the digest {1}.\n`minisign -Sm {0}` signs it. The signature also works in the folder, as {SIGNATURE_FILE}.",
        output.display(),
        Digest::of(&package)
    ))
}
