//! `palisade plugin`, and the verbs that `palisade skill` shares with it.

pub(crate) mod account;
mod fetch;
pub(crate) mod held;
mod index;
mod install;
mod offer;
mod set;
mod watched;

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use palisade_packages::{Installed, Kind, Permission};
use palisade_runtime::MAX_COMPONENT_BYTES;
use serde_json::{Value, json};

use crate::arguments::{PackageAction, PluginAction};
use crate::draw::print;
use crate::input;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use account::{account, summary};
pub(crate) use fetch::{lasting, stream};
use held::Held;
pub(crate) use watched::Watched;

fn installed(setting: &Setting, kind: Kind, name: &str) -> Result<Installed> {
    let found = setting.shelf(kind).find(name)?;
    found.map_or_else(|| held::check_own(setting, kind, name).and(Err(not_installed(kind, name))), Ok)
}

fn not_installed(kind: Kind, name: &str) -> anyhow::Error {
    usage(anyhow!("no {kind} named {name:?} is installed; `palisade {kind} list` shows those that are"))
}

/// Records what it can do from now on, and then stores it.
fn store(setting: &Setting, kind: Kind, verb: &str, plugin: Installed, package: Option<&[u8]>) -> Result<()> {
    let (name, granted) = (plugin.manifest.name.clone(), json!(plugin.granted));
    setting
        .rulebook
        .allow(&format!("{verb} the {kind} {name}, {}, with {granted}", plugin.digest), |_| None)?;
    Ok(setting.shelf(kind).set(&name, Some(plugin), package)?)
}

fn change_grant(plugin: &mut Installed, permissions: Vec<Permission>, granting: bool) -> Result<()> {
    let asked = Permission::asked_by(&plugin.manifest)?;
    for permission in permissions {
        let name = &plugin.manifest.name;
        let setting = permission.is_a_setting_of(&plugin.manifest)
            && (granting || plugin.granted.contains(&permission));
        if !permission.is_within(&asked) && !setting {
            return Err(usage(anyhow!(
                "{name} does not ask for {permission}; it asks for {}",
                json!(&asked | &plugin.granted)
            )));
        }
        if !granting && permission.is_within(&(&plugin.granted - &[permission.clone()].into())) {
            return Err(usage(anyhow!(
                "{name} has {permission} through a wildcard; revoke that, and grant single hosts"
            )));
        }
        if granting {
            plugin.granted.insert(permission)
        } else {
            plugin.granted.remove(&permission)
        };
    }
    Ok(())
}

/// `None` for the whole workspace.
fn subfolder(path: &Path) -> Result<Option<PathBuf>> {
    let parts: Vec<_> = path.components().filter(|part| *part != Component::CurDir).collect();
    if !parts.iter().all(|part| matches!(part, Component::Normal(_))) {
        return Err(usage(anyhow!("--folder names a folder inside each project, such as docs")));
    }
    Ok((!parts.is_empty()).then(|| parts.into_iter().collect()))
}

fn list(setting: &Setting, as_json: bool) -> Result<()> {
    let (plugins, problems) = held::all(&setting.home, &setting.rulebook, Kind::Plugin);
    if as_json {
        let row = |held: &Held| {
            let mut row = summary(Kind::Plugin, &held.plugin)?;
            row["preinstalled"] = held.preinstalled.into();
            Ok(row)
        };
        writeln!(io::stdout(), "{}", plugins.iter().map(row).collect::<Result<Value>>()?)?;
    } else if plugins.is_empty() && problems.is_empty() {
        print("No plugin is installed. `palisade plugin install SOURCE` adds one.")?;
    }
    for Held { plugin, preinstalled, .. } in plugins.iter().filter(|_| !as_json) {
        let Installed { manifest, enabled, granted, folder, .. } = plugin;
        let notes = folder.iter().map(|folder| format!("(only in {})", folder.display()));
        let notes = notes.chain(preinstalled.then(|| "(preinstalled)".to_owned()));
        let granted: Vec<_> = granted.iter().map(ToString::to_string).chain(notes).collect();
        let state = if *enabled { granted.join(" ") } else { "(disabled)".to_owned() };
        print(
            format!("{:20} {:10.40} {state}", manifest.name, manifest.version).replace('\n', " ").trim_end(),
        )?;
    }
    if problems.is_empty() { Ok(()) } else { Err(anyhow!(problems.join("\n"))) }
}

async fn inspect(setting: &Setting, kind: Kind, subject: &str, as_json: bool) -> Result<()> {
    let (held, _) = held::all(&setting.home, &setting.rulebook, kind);
    let plugin = match held.into_iter().find(|held| held.plugin.manifest.name == subject) {
        Some(held) => held.plugin,
        None => {
            let listed =
                index::resolve(setting, kind, subject).await.map_err(|_| not_installed(kind, subject))?;
            let source = install::parse(listed.as_ref().map_or(subject, |listed| &listed.source))?;
            let offer = install::offer(setting, kind, &source).await?;
            match listed {
                Some(listed) => offer.take(&listed.name)?.plugin,
                None if offer.manifests().count() == 1 => offer.only()?.plugin,
                None if as_json => {
                    let rows = offer.manifests().map(|manifest| match offer.take(&manifest.name) {
                        Ok(found) => summary(kind, &found.plugin),
                        Err(error) => Ok(json!({"name": manifest.name, "problem": format!("{error:#}")})),
                    });
                    return Ok(writeln!(io::stdout(), "{}", rows.collect::<Result<Value>>()?)?);
                }
                None => return print(install::menu(&offer).trim_end()),
            }
        }
    };
    if as_json {
        Ok(writeln!(io::stdout(), "{}", summary(kind, &plugin)?)?)
    } else {
        print(&account(kind, &plugin)?)
    }
}

async fn update(setting: &Setting, kind: Kind, name: Option<String>, yes: bool) -> Result<Status> {
    let mut plugins = match name {
        Some(name) => vec![installed(setting, kind, &name)?],
        None => setting.shelf(kind).list()?,
    };
    plugins.sort_by(|one, other| one.source.cmp(&other.source));
    let (mut status, mut offers) = (Status::Done, None);
    for plugin in plugins {
        let name = plugin.manifest.name.clone();
        if let Err(error) = install::update(setting, kind, plugin, yes, &mut offers).await {
            wiring::tell([format!("palisade: {name} is not updated: {error:#}")]);
            status = Status::of(&error);
        }
    }
    Ok(status)
}

async fn pack(file: &Path, output: Option<PathBuf>) -> Result<()> {
    let built = input::file(file, MAX_COMPONENT_BYTES).map_err(usage)?;
    let packed = palisade_packages::pack(&built).await.map_err(usage)?;
    let output =
        output.unwrap_or(format!("{}.plugin.wasm", palisade_runtime::Manifest::of(&packed)?.name).into());
    std::fs::write(&output, packed).with_context(|| format!("cannot write {}", output.display()))?;
    print(&format!("Packed as {0}. `palisade plugin install {0}` installs it.", output.display()))
}

pub(crate) async fn run(setting: &Setting, action: PluginAction) -> Result<Status> {
    match action {
        PluginAction::Shared(action) => return manage(setting, Kind::Plugin, action).await,
        PluginAction::Author(action) => return crate::author::run(setting, action).await,
        PluginAction::List { json } => list(setting, json)?,
        PluginAction::Pack { file, output } => {
            pack(&file, output).await.with_context(|| format!("cannot pack {}", file.display()))?
        }
    }
    Ok(Status::Done)
}

pub(crate) async fn manage(setting: &Setting, kind: Kind, action: PackageAction) -> Result<Status> {
    let change = |name: &str, verb, change: &mut dyn FnMut(&mut Installed) -> Result<()>| {
        let mut plugin = installed(setting, kind, name)?;
        change(&mut plugin)?;
        store(setting, kind, verb, plugin, None)?;
        print("Done. It applies from Palisade's next start.")
    };
    let switch = |name: &str, verb, enabled| {
        change(name, verb, &mut |plugin| {
            plugin.enabled = enabled;
            Ok(())
        })
    };
    match action {
        PackageAction::Install { source, choice, narrowing, yes } => {
            let installed = install::install(setting, kind, &source, choice, narrowing, yes).await;
            installed.with_context(|| format!("cannot install the {kind}"))?;
        }
        PackageAction::Search { words, json } => return index::search(setting, kind, &words, json).await,
        PackageAction::Update { name, yes } => return update(setting, kind, name, yes).await,
        PackageAction::Inspect { subject, json } => inspect(setting, kind, &subject, json)
            .await
            .with_context(|| format!("cannot inspect the {kind}"))?,
        PackageAction::Remove { name } => {
            setting.shelf(kind).set(&installed(setting, kind, &name)?.manifest.name, None, None)?;
            print(&format!("{name} is removed."))?;
        }
        PackageAction::Enable { name } => switch(&name, "enabling", true)?,
        PackageAction::Disable { name } => switch(&name, "disabling", false)?,
        PackageAction::Grant { name, permissions, folder } => change(&name, "granting", &mut |plugin| {
            if let Some(folder) = &folder {
                plugin.folder = subfolder(folder)?;
            }
            change_grant(plugin, permissions.clone(), true)
        })?,
        PackageAction::Revoke { name, permissions } => {
            change(&name, "narrowing", &mut |plugin| change_grant(plugin, permissions.clone(), false))?
        }
        PackageAction::Lock { to } => {
            set::export(setting, &to, false).context("cannot write the lock file")?
        }
        PackageAction::Export { to } => set::export(setting, &to, true).context("cannot export the set")?,
        PackageAction::Import { from, yes } => {
            set::import(setting, &from, yes).await.context("cannot import the set")?
        }
    }
    Ok(Status::Done)
}
