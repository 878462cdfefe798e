//! `palisade plugin`, and loading the plugins that are not bundled.

mod fetch;
mod install;
mod set;

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use palisade_packages::{Installed, Permission};
use palisade_runtime::{MAX_COMPONENT_BYTES, Plugin, Toolbox};
use palisade_store::Digest;
use serde_json::{Value, json};

use crate::arguments::PluginAction;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{draw, input};

fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", draw::clean(text))?)
}

/// Adds those of `--plugin`, and then the installed ones with other names. Returns why any of the
/// latter is left out.
pub(crate) fn load(setting: &Setting, toolbox: &Toolbox) -> Result<Vec<String>> {
    let mut named = Vec::new();
    for path in &setting.options.plugins {
        let unusable =
            |error: anyhow::Error| usage(error.context(format!("cannot load the plugin {}", path.display())));
        let fetch::Fetched { component, signature, source } = fetch::local(path).map_err(unusable)?;
        let digest = Digest::of(&component);
        setting.rulebook.enforce(&format!("the plugin {}", path.display()), |policy| {
            palisade_packages::against(policy, &digest, signature.as_deref(), || Some(component.clone()))
        })?;
        let added = palisade_runtime::Manifest::of(&component).and_then(|manifest| {
            named.push(manifest.name.clone());
            let (grant, code) = (
                manifest.requested()?,
                palisade_runtime::Code::new(digest, None, move || Ok(component.clone())),
            );
            toolbox.put(Plugin::new(manifest, code).from_source(&source).granted(grant))
        });
        added.map_err(|error| unusable(error.into()))?;
    }

    let shelf = setting.shelf();
    let installed = match shelf.list() {
        Ok(installed) => installed,
        Err(error) => {
            return Ok(vec![format!("No installed plugin is loaded: {}", palisade_runtime::causes(&error))]);
        }
    };
    let add = |plugin: Installed| {
        let name = plugin.manifest.name.clone();
        let allowed = setting.rulebook.enforce(&format!("the plugin {name}"), |policy| {
            palisade_packages::against(policy, &plugin.digest, plugin.signature.as_deref(), || {
                shelf.component(&plugin.digest).ok()
            })
        });
        let added = allowed.and_then(|()| Ok(toolbox.put(shelf.load(plugin))?));
        added.err().map(|error| format!("{name} is not loaded: {error:#}"))
    };
    Ok(installed
        .into_iter()
        .filter(|plugin| plugin.enabled && !named.contains(&plugin.manifest.name))
        .filter_map(add)
        .collect())
}

fn installed(setting: &Setting, name: &str) -> Result<Installed> {
    setting.shelf().find(name)?.ok_or_else(|| {
        usage(anyhow!("no plugin named {name:?} is installed; `palisade plugin list` shows those that are"))
    })
}

/// Records what the plugin can do from now on, and then stores it.
fn store(setting: &Setting, verb: &str, plugin: Installed, component: Option<&[u8]>) -> Result<()> {
    let (name, granted) = (plugin.manifest.name.clone(), json!(plugin.granted));
    setting
        .rulebook
        .allow(&format!("{verb} the plugin {name}, {}, with {granted}", plugin.digest), |_| None)?;
    Ok(setting.shelf().set(&name, Some(plugin), component)?)
}

fn change_grant(plugin: &mut Installed, permissions: Vec<Permission>, granting: bool) -> Result<()> {
    let asked = Permission::asked_by(&plugin.manifest)?;
    for permission in permissions {
        let name = &plugin.manifest.name;
        if !permission.is_within(&asked) {
            return Err(usage(anyhow!("{name} does not ask for {permission}; it asks for {}", json!(asked))));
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

fn summary(plugin: &Installed) -> Result<Value> {
    let Installed { manifest, source, digest, enabled, granted, folder, .. } = plugin;
    let tools: Vec<_> = manifest.tools.iter().map(|tool| json!({"name": format!("{}.{}", manifest.name, tool.name), "description": tool.description, "effects": tool.effects, "schema": tool.schema})).collect();
    Ok(json!({
        "name": manifest.name, "version": manifest.version, "summary": manifest.summary, "source": source, "digest": digest,
        "enabled": enabled, "asks": Permission::asked_by(manifest)?, "granted": granted, "folder": folder, "tools": tools,
    }))
}

fn list(setting: &Setting, as_json: bool) -> Result<()> {
    let plugins = setting.shelf().list()?;
    if as_json {
        return Ok(writeln!(io::stdout(), "{}", plugins.iter().map(summary).collect::<Result<Value>>()?)?);
    }
    if plugins.is_empty() {
        return print("No plugin is installed. `palisade plugin install FILE` adds one.");
    }
    plugins.iter().try_for_each(|Installed { manifest, enabled, granted, folder, .. }| {
        let folder = folder.iter().map(|folder| format!("(only in {})", folder.display()));
        let granted: Vec<_> = granted.iter().map(ToString::to_string).chain(folder).collect();
        let state = if *enabled { granted.join(" ") } else { "(disabled)".to_owned() };
        print(
            format!("{:20} {:10.40} {state}", manifest.name, manifest.version).replace('\n', " ").trim_end(),
        )
    })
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
    let change = |name: &str, verb, change: &mut dyn FnMut(&mut Installed) -> Result<()>| {
        let mut plugin = installed(setting, name)?;
        change(&mut plugin)?;
        store(setting, verb, plugin, None)?;
        print("Done. It applies from Palisade's next start.")
    };
    let switch = |name: &str, verb, enabled| {
        change(name, verb, &mut |plugin| {
            plugin.enabled = enabled;
            Ok(())
        })
    };
    match action {
        PluginAction::Install { source, narrowing, yes } => {
            install::install(setting, &source, narrowing, yes).await.context("cannot install the plugin")?;
        }
        PluginAction::Update { name, yes } => {
            let plugins = name.map_or_else(
                || Ok(setting.shelf().list()?),
                |name| installed(setting, &name).map(|one| vec![one]),
            )?;
            let mut status = Status::Done;
            for plugin in plugins {
                let name = plugin.manifest.name.clone();
                if let Err(error) = install::update(setting, plugin, yes).await {
                    wiring::tell([format!("palisade: {name} is not updated: {error:#}")]);
                    status = Status::of(&error);
                }
            }
            return Ok(status);
        }
        PluginAction::List { json } => list(setting, json)?,
        PluginAction::Inspect { plugin, json } => {
            let plugin = match installed(setting, &plugin) {
                Err(_) if plugin.contains(['/', '.']) || Path::new(&plugin).exists() => {
                    install::candidate(setting, &plugin).await.context("cannot inspect the plugin")?.0
                }
                found => found?,
            };
            if json {
                writeln!(io::stdout(), "{}", summary(&plugin)?)?
            } else {
                print(&install::account(&plugin)?)?
            }
        }
        PluginAction::Remove { name } => {
            setting.shelf().set(&installed(setting, &name)?.manifest.name, None, None)?;
            print(&format!("{name} is removed."))?;
        }
        PluginAction::Enable { name } => switch(&name, "enabling", true)?,
        PluginAction::Disable { name } => switch(&name, "disabling", false)?,
        PluginAction::Grant { name, permissions, folder } => change(&name, "granting", &mut |plugin| {
            if let Some(folder) = &folder {
                plugin.folder = subfolder(folder)?;
            }
            change_grant(plugin, permissions.clone(), true)
        })?,
        PluginAction::Revoke { name, permissions } => {
            change(&name, "narrowing", &mut |plugin| change_grant(plugin, permissions.clone(), false))?
        }
        PluginAction::Lock { to } => {
            set::export(setting, &to, false).context("cannot write the lock file")?
        }
        PluginAction::Export { to } => set::export(setting, &to, true).context("cannot export the set")?,
        PluginAction::Import { from, yes } => {
            set::import(setting, &from, yes).await.context("cannot import the set")?
        }
        PluginAction::Author(action) => return crate::author::run(setting, action).await,
        PluginAction::Pack { file, output } => {
            pack(&file, output).await.with_context(|| format!("cannot pack {}", file.display()))?
        }
    }
    Ok(Status::Done)
}
