//! Looks for skills: in the bundle, then the home folder, then the project.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use palisade_packages::Kind;
use palisade_packages::skill::{self, Entry, Files};
use palisade_platform::path::Canonical;
use palisade_runtime::Manifest;
use palisade_store::Digest;
use serde::Serialize;

use crate::folder::Claim;
use crate::home::Home;
use crate::plugin::held::{self, Held};
use crate::policy::Rulebook;

/// In the home folder and in a project. Of two skills with one name, the later wins.
const FOLDERS: [&str; 4] = [".codebuddy/skills", ".claude/skills", ".agents/skills", ".palisade/skills"];

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Place {
    Bundled,
    /// Bundled, with a connector that is connected.
    Connector,
    Home,
    Installed,
    Preinstalled,
    Project,
}

pub(super) struct Found {
    pub(super) place: Place,
    pub(super) source: String,
    pub(super) manifest: Manifest,
    pub(super) files: Files,
    pub(super) held: Option<Held>,
    /// What a project's skill needs trust for.
    pub(super) claim: Option<Claim>,
    /// Whether it is not used at all without that.
    pub(super) waits: bool,
}

/// One that cannot be read.
pub(super) struct Broken {
    pub(super) place: Place,
    pub(super) name: String,
    pub(super) source: String,
    pub(super) cause: String,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub(super) found: Vec<Found>,
    pub(super) broken: Vec<Broken>,
    pub(super) notices: Vec<String>,
    /// Projects often link one agent's folder to another's.
    seen: BTreeSet<OsString>,
}

pub(crate) fn find(home: &Home, rulebook: &Rulebook, root: &Path) -> Findings {
    let mut findings = Findings::default();
    palisade_bundle::SKILLS.into_iter().for_each(|text| findings.add_bundled(Place::Bundled, text));
    let user = std::env::home_dir().into_iter().flat_map(|user| FOLDERS.map(|folder| user.join(folder)));
    user.chain([home.skills.clone()]).for_each(|folder| findings.scan(&folder, None, home));

    let (held, problems) = held::all(home, rulebook, Kind::Skill);
    findings.notices.extend(problems);
    for held in held {
        let files = Files::Installed(held.shelf.clone(), held.plugin.digest.clone());
        let place = if held.preinstalled { Place::Preinstalled } else { Place::Installed };
        findings.add(place, held.plugin.source.clone(), held.plugin.manifest.clone(), files, Some(held));
    }

    let top = palisade_sandbox::repository(root).unwrap_or(root);
    let levels: Vec<_> = root.ancestors().take_while(|folder| folder.starts_with(top)).collect();
    for level in levels.into_iter().rev() {
        FOLDERS.into_iter().for_each(|folder| findings.scan(&level.join(folder), Some(top), home));
    }
    findings
}

impl Findings {
    pub(crate) fn claims(&self) -> impl Iterator<Item = Claim> {
        self.found.iter().filter_map(|found| found.claim.clone())
    }

    pub(super) fn add_bundled(&mut self, place: Place, text: &'static str) {
        match skill::manifest(text, "") {
            Ok(manifest) => self.add(place, "Palisade".to_owned(), manifest, Files::Bundled(text), None),
            Err(cause) => self.notices.push(format!("A bundled skill cannot be read: {cause}")),
        }
    }

    /// It comes first, so that any other with its name takes its place.
    pub(crate) fn add_connectors(&mut self, text: &'static str) {
        let others = std::mem::take(&mut self.found);
        self.add_bundled(Place::Connector, text);
        self.found.extend(others);
    }

    fn add(&mut self, place: Place, source: String, manifest: Manifest, files: Files, held: Option<Held>) {
        self.found.push(Found { place, source, manifest, files, held, claim: None, waits: false });
    }

    /// `project` is the top of the project that the folder is in.
    fn scan(&mut self, folder: &Path, project: Option<&Path>, home: &Home) {
        let ((entries, more), place) =
            (skill::entries(folder), project.map_or(Place::Home, |_| Place::Project));
        self.notices.extend(
            more.then(|| {
                format!("{} has too many folders, so not all its skills are found.", folder.display())
            }),
        );
        let real = entries.first().and_then(|_| folder.canonical().ok());
        for entry in entries {
            let resolved =
                real.as_ref().map_or_else(|| entry.resolve(), |real| entry.resolve_under(folder, real));
            if let Err(error) =
                resolved.map_err(Into::into).and_then(|at| self.read(&entry, at, project, home))
            {
                let (name, source) = (entry.fallback_name(), entry.0.display().to_string());
                self.broken.push(Broken { place, name, source, cause: format!("{error:#}") });
            }
        }
    }

    fn read(
        &mut self,
        entry: &Entry,
        (folder, file): (Option<PathBuf>, PathBuf),
        project: Option<&Path>,
        home: &Home,
    ) -> Result<()> {
        if !self.seen.insert(file.clone().into_os_string()) {
            return Ok(());
        }
        let manifest = entry.manifest()?;
        let (place, source) =
            (project.map_or(Place::Home, |_| Place::Project), entry.0.display().to_string());
        let (mut claim, mut waits, pinned) = (None, false, OnceLock::new());
        let own = folder.as_deref().or(file.parent()).unwrap_or(&file);
        let bounds = project.filter(|top| own.starts_with(top)).unwrap_or(own).to_owned();
        if let Some(top) = project {
            let holds_own = |folder: &PathBuf| home.reserved().iter().any(|own| own.starts_with(folder));
            ensure!(!folder.as_ref().is_some_and(holds_own), "its folder holds Palisade's own files");
            let shadowed =
                self.found.iter().rfind(|other| other.place != place && other.manifest.name == manifest.name);
            let outside = folder.iter().chain([&file]).find(|path| !path.starts_with(top));
            let mut reasons = skill::declarations(&manifest);
            let schedule = manifest.attributes.get("schedule");
            reasons
                .extend(schedule.map(|when| format!("can be switched on as an automation, at {when:.80}")));
            reasons.extend(shadowed.map(|other| format!("takes the place of the one from {}", other.source)));
            reasons.extend(outside.map(|path| format!("is a link to {}", path.display())));
            waits = shadowed.is_some() || outside.is_some();
            if !reasons.is_empty() {
                // Its scripts count too, as they get what it declares.
                let (package, _) = entry.pack(&bounds)?;
                let package = pinned.get_or_init(|| Digest::of(&package));
                let meaning = reasons.join("; ");
                let digest = Digest::of(format!("{source}\n{meaning}\n{package}").as_bytes());
                claim = Some(Claim { name: format!("the skill {}", manifest.name), meaning, digest });
            }
        }
        let files = Files::Found { entry: entry.clone(), file, folder, bounds, pinned };
        self.found.push(Found { place, source, manifest, files, held: None, claim, waits });
        Ok(())
    }
}
