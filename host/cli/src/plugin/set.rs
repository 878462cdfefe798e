//! A set of plugins and skills for a team or an air-gapped machine: a lock file, with or without the files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use palisade_packages::{Installed, Kind, Permission, Shelf, Source};
use palisade_store::Digest;
use serde::{Deserialize, Serialize};

use super::held::Held;
use super::offer::Candidate;
use super::{change_grant, install, subfolder};
use crate::config;
use crate::draw::print;
use crate::policy::{Rulebook, check_root_owns};
use crate::repl::agree;
use crate::status::usage;
use crate::wiring::Setting;

const FILE: &str = "plugins.lock";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Lock {
    version: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    plugin: Vec<Pin>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    skill: Vec<Pin>,
}

impl Lock {
    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let lock = config::read(&path).and_then(|text| config::parse(&text));
        lock.with_context(|| format!("cannot use {}", path.display())).map_err(usage)
    }

    fn pins(&mut self, kind: Kind) -> &mut Vec<Pin> {
        if kind == Kind::Plugin { &mut self.plugin } else { &mut self.skill }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pin {
    name: String,
    source: String,
    revision: Option<String>,
    digest: Digest,
    granted: BTreeSet<Permission>,
    folder: Option<PathBuf>,
}

/// Writes the lock file of all that is enabled in a folder, and the packages too if `whole`.
pub(super) fn export(setting: &Setting, to: &Path, whole: bool) -> Result<()> {
    std::fs::create_dir_all(to)?;
    let (earlier, mut lock) =
        (config::text(&to.join(FILE))?, Lock { version: 1, plugin: Vec::new(), skill: Vec::new() });
    // A damaged one is replaced, as after a merge, but not a newer Palisade's.
    if earlier.parse::<toml::Table>().is_ok() {
        let checked = config::parse::<toml::Table>(&earlier);
        checked.with_context(|| format!("cannot replace {}", to.join(FILE).display())).map_err(usage)?;
    }
    // A project's folder can hold a link in the file's place, so nothing is written through one.
    let write = |path: &Path, bytes: &[u8]| {
        palisade_store::replace_file(path, bytes)?;
        anyhow::Ok(palisade_platform::fs::set_mode(path, 0o644)?)
    };
    for kind in Kind::ALL {
        let (shelf, exported) = (setting.shelf(kind), Shelf::exported(to, kind));
        let mut plugins = shelf.list()?;
        plugins.retain(|plugin| plugin.enabled);
        for Installed { source, revision, digest, signature, granted, folder, manifest, .. } in &mut plugins {
            let (name, path) = (manifest.name.clone(), exported.package_path(&manifest.name, digest));
            if whole {
                let found = std::fs::read(&path).map(|bytes| Digest::of(&bytes));
                let is_ours =
                    found.map_or(true, |found| found == *digest || earlier.contains(found.as_str()));
                ensure!(is_ours, "{} is from no export; choose another folder", path.display());
                write(&path, &shelf.package(&name, digest).with_context(|| name.clone())?)?;
                signature
                    .iter()
                    .try_for_each(|text| write(&path.with_added_extension("minisig"), text.as_bytes()))?;
            }
            // A query is often a token, and these files are for others to read.
            if let Ok(Source::Download(mut url)) = Source::parse(source)
                && url.query().is_some()
            {
                print(&format!("The query in the address of {name} is left out."))?;
                url.set_query(None);
                *source = url.into();
            }
            let (source, revision, digest) = (source.clone(), revision.clone(), digest.clone());
            lock.pins(kind).push(Pin {
                name,
                source,
                revision,
                digest,
                granted: granted.clone(),
                folder: folder.clone(),
            });
        }
        if whole {
            write(&exported.list.path, exported.list.text(&plugins)?.as_bytes())?;
        }
    }
    write(&to.join(FILE), toml::to_string(&lock)?.as_bytes())?;
    let count = lock.plugin.len() + lock.skill.len();
    print(&format!(
        "{} pins {count}. `palisade plugin import {}` installs the set.",
        to.join(FILE).display(),
        to.display()
    ))
}

impl Pin {
    /// Gives it this grant and no other.
    fn grant(self, plugin: &mut Installed) -> Result<()> {
        (plugin.folder, plugin.granted) =
            (self.folder.as_deref().map(subfolder).transpose()?.flatten(), BTreeSet::new());
        change_grant(plugin, Vec::from_iter(self.granted), true)
    }
}

/// The administrator's set, which is used where it is, so that no user can widen its grants.
pub(super) fn preinstalled(rulebook: &Rulebook, kind: Kind) -> Result<Vec<Held>> {
    let rules = rulebook.rules()?;
    let Some(folder) = rules.policies.first().and_then(|(_, policy)| policy.defaults.plugin_set.as_ref())
    else {
        return Ok(Vec::new());
    };
    let shelf = Shelf::exported(folder, kind);
    ensure!(folder.is_absolute(), "`defaults.plugin_set` must start with /");
    [&folder.join(FILE), &shelf.list.path].into_iter().try_for_each(|path| check_root_owns(path))?;
    let listed = shelf.list()?;
    let hold = |pin: Pin| {
        let found =
            listed.iter().find(|plugin| (&plugin.manifest.name, &plugin.digest) == (&pin.name, &pin.digest));
        let mut plugin = found.with_context(|| format!("{} is not as it was exported", pin.name))?.clone();
        pin.grant(&mut plugin).map(|()| Held { plugin, shelf: shelf.clone(), preinstalled: true })
    };
    Lock::read(folder)?.pins(kind).drain(..).map(hold).collect()
}

async fn pinned(setting: &Setting, kind: Kind, from: &Path, pin: Pin) -> Result<Candidate> {
    let Pin { name, source, revision, digest, .. } = &pin;
    ensure!(!name.contains(['/', '.']), "that is no {kind}'s name");
    let source = match install::parse(source)? {
        Source::Path(path) => Source::Path(super::fetch::lasting(&from.join(path))?.into()),
        other => other,
    };
    let beside = Shelf::exported(from, kind).package_path(name, digest);
    let carried = beside.is_file();
    let place = match revision {
        _ if carried => Source::Path(beside),
        // Parsed again, as the revision is a stranger's text too.
        Some(revision) => install::parse(&source.clone().at(revision).to_string())?,
        None => source.clone(),
    };
    let mut found = install::offer(setting, kind, &place).await?.take(name).map_err(usage)?;
    if found.plugin.digest != *digest {
        return Err(usage(anyhow!("{place} is not what {FILE} pins: its digest is {}", found.plugin.digest)));
    }
    print(&format!("{name} is read from {}.", super::account::quoted(&place.to_string())))?;
    (found.plugin.source, found.plugin.revision) = (source.to_string(), revision.clone());
    let same = setting.shelf(kind).find(name)?.filter(|own| own.digest == *digest);
    found.plugin.carried = same.map_or(carried, |own| own.carried);
    pin.grant(&mut found.plugin)?;
    install::check(setting, kind, &found).map(|()| found)
}

/// Nothing is stored until all of it has been checked.
pub(super) async fn import(setting: &Setting, from: &Path, yes: bool) -> Result<()> {
    let (mut lock, mut found) = (Lock::read(from)?, Vec::new());
    for kind in Kind::ALL {
        let (shelf, present) = (setting.shelf(kind), setting.shelf(kind).list()?);
        for pin in lock.pins(kind).drain(..) {
            let same = |own: &Installed| {
                own.enabled
                    && (&own.digest, &own.granted, &own.folder) == (&pin.digest, &pin.granted, &pin.folder)
            };
            if !present.iter().any(same) || shelf.package(&pin.name, &pin.digest).is_err() {
                let name = pin.name.clone();
                found.push((kind, pinned(setting, kind, from, pin).await.context(name)?));
            }
        }
    }
    if found.is_empty() {
        return print("The set is installed already.");
    }
    found.iter().try_for_each(|(kind, found)| install::show(setting, *kind, &found.plugin))?;
    agree("Install all of these?", yes)?;
    for (kind, Candidate { plugin, package }) in found {
        super::store(setting, kind, "installing", plugin, Some(&package))?;
    }
    print("The set is installed.")
}
