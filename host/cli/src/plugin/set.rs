//! A set of plugins for a team or an air-gapped machine: a lock file, with or without the files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use palisade_packages::{Installed, Permission};
use palisade_store::Digest;
use serde::{Deserialize, Serialize};

use super::{change_grant, install, print, subfolder};
use crate::config;
use crate::status::usage;
use crate::wiring::Setting;

const FILE: &str = "plugins.lock";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Lock {
    version: u32,
    #[serde(default)]
    plugin: Vec<Pin>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pin {
    name: String,
    source: String,
    digest: Digest,
    granted: BTreeSet<Permission>,
    folder: Option<PathBuf>,
}

/// Writes the enabled plugins' lock file in a folder, and their files too if `whole`.
pub(super) fn export(setting: &Setting, to: &Path, whole: bool) -> Result<()> {
    let (shelf, mut pins) = (setting.shelf(), Vec::new());
    std::fs::create_dir_all(to)?;
    let earlier = config::text(&to.join(FILE))?;
    // A project's folder can hold a link in the file's place, so nothing is written through one.
    let write = |name: String, bytes: &[u8]| {
        let path = to.join(name);
        palisade_store::replace_file(&path, bytes)?;
        anyhow::Ok(std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o644))?)
    };
    for Installed { source, digest, signature, granted, folder, manifest, .. } in
        shelf.list()?.into_iter().filter(|plugin| plugin.enabled)
    {
        let name = manifest.name;
        if whole {
            let found = std::fs::read(to.join(format!("{name}.wasm"))).map(|bytes| Digest::of(&bytes));
            let is_ours = found.map_or(true, |found| found == digest || earlier.contains(found.as_str()));
            ensure!(is_ours, "the folder has a {name}.wasm that is from no export; choose another folder");
            write(format!("{name}.wasm"), &shelf.component(&digest).with_context(|| name.clone())?)?;
            signature.map(|text| write(format!("{name}.wasm.minisig"), text.as_bytes())).transpose()?;
        }
        // A query is often a token, and this file is for others to read.
        let source = match source.split_once('?').filter(|_| source.contains("://")) {
            Some((address, _)) => {
                print(&format!("The query in the address of {name} is left out."))?;
                address.to_owned()
            }
            None => source,
        };
        pins.push(Pin { name, source, digest, granted, folder });
    }
    let count = pins.len();
    write(FILE.to_owned(), toml::to_string(&Lock { version: 1, plugin: pins })?.as_bytes())?;
    print(&format!(
        "{} pins {count}. `palisade plugin import {}` installs the set.",
        to.join(FILE).display(),
        to.display()
    ))
}

async fn pinned(setting: &Setting, from: &Path, pin: Pin) -> Result<(Installed, Vec<u8>)> {
    let Pin { name, source, digest, granted, folder } = pin;
    ensure!(!name.contains(['/', '.']), "that is no plugin's name");
    let source = if source.contains("://") { source } else { super::fetch::lasting(&from.join(source))? };
    let beside = from.join(format!("{name}.wasm"));
    let place = if beside.is_file() { beside.display().to_string() } else { source.clone() };
    let (found, component) = install::candidate(setting, &place).await?;
    if (&found.digest, &found.manifest.name) != (&digest, &name) {
        return Err(usage(anyhow!(
            "{place} is not what {FILE} pins: it is {}, with the digest {}",
            found.manifest.name,
            found.digest
        )));
    }
    print(&format!("{name} is read from {}.", crate::draw::spelled(&place).replace('\n', " ")))?;
    let folder = folder.as_deref().map(subfolder).transpose()?.flatten();
    let mut plugin = Installed { source, folder, granted: BTreeSet::new(), ..found };
    change_grant(&mut plugin, Vec::from_iter(granted), true)?;
    install::check(setting, &plugin, &component).map(|()| (plugin, component))
}

/// Nothing is stored until every plugin has been checked.
pub(super) async fn import(setting: &Setting, from: &Path, yes: bool) -> Result<()> {
    let (path, mut plugins) = (from.join(FILE), Vec::new());
    let lock = config::read(&path).and_then(|text| config::parse::<Lock>(&text));
    let (lock, present) = (
        lock.with_context(|| format!("cannot use {}", path.display())).map_err(usage)?,
        setting.shelf().list()?,
    );
    for pin in lock.plugin {
        let same = |own: &Installed| {
            own.enabled
                && (&own.digest, &own.granted, &own.folder) == (&pin.digest, &pin.granted, &pin.folder)
        };
        if !present.iter().any(same) || setting.shelf().component(&pin.digest).is_err() {
            let name = pin.name.clone();
            plugins.push(pinned(setting, from, pin).await.context(name)?);
        }
    }
    if plugins.is_empty() {
        return print("The set is installed already.");
    }
    plugins.iter().try_for_each(|(plugin, _)| install::show(setting, plugin))?;
    install::agree("Install all of these?", yes)?;
    plugins
        .into_iter()
        .try_for_each(|(plugin, component)| super::store(setting, "installing", plugin, Some(&component)))?;
    print("The set is installed.")
}
