//! What a source has to install: one plugin, or any number of skills. None of their code runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_packages::skill::{self, Entry, Survey};
use palisade_packages::{Installed, Kind, Permission, Tree};
use palisade_platform::path::Canonical;
use palisade_runtime::Manifest;
use palisade_store::Digest;

use super::fetch::{self, Content, Fetched};

/// Tools that are in no index have names that start with these.
const RESERVED: [&str; 3] = ["mcp", "skill", palisade_bundle::DESKTOP];

/// A package with all that it asks for. The policy is not asked yet.
pub(crate) struct Candidate {
    pub(crate) plugin: Installed,
    pub(crate) package: Vec<u8>,
}

pub(crate) struct Offer {
    fetched: Fetched,
    /// Each with where it is, if it is a skill.
    items: Vec<(Manifest, Option<Entry>)>,
    survey: Survey,
    /// The one beside an archive.
    signature: Option<String>,
}

/// The one `.wasm` file in a folder.
pub(crate) fn component_in(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let entries = path.read_dir()?.flatten().map(|entry| entry.path());
    let found: Vec<PathBuf> = entries
        .filter(|path| path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("wasm")))
        .collect();
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => bail!(
            "the folder has 0 .wasm files; `palisade plugin build` makes one, and `palisade skill install` takes skills"
        ),
        _ => bail!("the folder has {} .wasm files; name one", found.len()),
    }
}

/// An archive or a Markdown file as a folder, which is named after it for a skill that has no `name`.
fn unpacked(name: &Path, bytes: &[u8]) -> Result<Content> {
    let held = tempfile::tempdir()?;
    let stem = name.file_name().unwrap_or_default().to_string_lossy();
    let stem = stem.split('.').find(|part| !part.is_empty()).unwrap_or("skill").to_owned();
    let is_text = fetch::is_markdown(name);
    let folder =
        held.path().canonical()?.join(if is_text { Entry(name.to_owned()).fallback_name() } else { stem });
    std::fs::create_dir_all(&folder)?;
    if is_text {
        ensure!(
            !bytes.trim_ascii_start().to_ascii_lowercase().starts_with(b"<!doctype"),
            "it is a web page; use the address of the raw file"
        );
        std::fs::write(folder.join("SKILL.md"), bytes)?;
    } else {
        ensure!(
            Tree::is_archive(bytes),
            "it is no folder, Markdown file, tar file or zip file; for a git repository, put `git+` first"
        );
        Tree::of_archive(bytes).and_then(|tree| tree.unpack(&folder)).context("cannot unpack it")?;
    }
    Ok(Content::Disk { path: folder.clone(), bounds: folder, held: Some(held) })
}

impl Offer {
    pub(crate) fn of(kind: Kind, mut fetched: Fetched) -> Result<Self> {
        let mut signature = None;
        match (kind, &mut fetched.content) {
            (Kind::Plugin, Content::Disk { path, bounds, held }) => {
                let file = component_in(path)?;
                ensure!(
                    held.is_none() || file.canonical()?.starts_with(bounds),
                    "it is a link that leads out of the repository"
                );
                fetched.content = fetch::file(&file)?;
            }
            (Kind::Skill, Content::File { name, bytes, signature: beside }) => {
                signature = beside.take();
                fetched.content = unpacked(name, bytes)?;
            }
            _ => {}
        }
        let (mut items, mut survey) = (Vec::<(Manifest, _)>::new(), Survey::default());
        match &fetched.content {
            Content::File { name, bytes, .. } => {
                let manifest = palisade_packages::manifest_of(
                    bytes,
                    &name.file_name().unwrap_or_default().to_string_lossy(),
                )?;
                let bundled =
                    palisade_bundle::index()?.plugins.iter().any(|core| core.manifest.name == manifest.name);
                ensure!(
                    !bundled && !RESERVED.contains(&manifest.name.as_str()),
                    "a bundled plugin is named {} too",
                    manifest.name
                );
                items.push((manifest, None));
            }
            Content::Disk { path, bounds, .. } => {
                survey = if path.is_dir() {
                    skill::survey(path)
                } else {
                    Survey { entries: vec![Entry(path.clone())], ..survey }
                };
                for entry in std::mem::take(&mut survey.entries) {
                    let place = entry.0.strip_prefix(bounds).unwrap_or(&entry.0).display().to_string();
                    match entry.check_inside(bounds).and_then(|()| entry.manifest()) {
                        Ok(manifest) if items.iter().all(|(other, _)| other.name != manifest.name) => {
                            items.push((manifest, Some(entry)))
                        }
                        Ok(manifest) => survey
                            .left_out
                            .extend([format!("{place}, as another is named {}", manifest.name)]),
                        Err(error) => survey.left_out.extend([format!("{place}: {error}")]),
                    }
                }
                let reasons: String = survey.left_out.iter().map(|line| format!("\n  {line}")).collect();
                ensure!(!items.is_empty(), "it has no SKILL.md that can be used{reasons}");
            }
        }
        Ok(Self { fetched, items, survey, signature })
    }

    pub(crate) fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.items.iter().map(|(manifest, _)| manifest)
    }

    /// A marketplace's plugins.
    pub(crate) fn groups(&self) -> Vec<&str> {
        self.survey.groups.keys().map(String::as_str).collect()
    }

    pub(crate) fn left_out(&self) -> &BTreeSet<String> {
        &self.survey.left_out
    }

    /// The names that a skill's name, or a marketplace plugin's, stands for.
    pub(crate) fn named(&self, word: &str) -> Vec<String> {
        let in_group = |entry: &Entry| {
            self.survey.groups.get(word).into_iter().flatten().any(|folder| entry.0.starts_with(folder))
        };
        let items = self
            .items
            .iter()
            .filter(|(manifest, entry)| manifest.name == word || entry.as_ref().is_some_and(in_group));
        items.map(|(manifest, _)| manifest.name.clone()).collect()
    }

    /// The first, for a source that has only one.
    pub(crate) fn only(&self) -> Result<Candidate> {
        self.take(self.manifests().next().map_or("", |manifest| &manifest.name))
    }

    pub(crate) fn take(&self, name: &str) -> Result<Candidate> {
        let Fetched { source, revision, content } = &self.fetched;
        let (manifest, entry) =
            self.items.iter().find(|(manifest, _)| manifest.name == name).ok_or_else(|| {
                let names: Vec<_> = self.manifests().map(|manifest| manifest.name.as_str()).collect();
                anyhow!("{source} now holds {}, and no {name}", names.join(", "))
            })?;
        let (package, signature) = match (content, entry) {
            (Content::Disk { bounds, .. }, Some(entry)) => {
                entry.pack(bounds).with_context(|| format!("cannot pack {name}"))?
            }
            (Content::File { bytes, signature, .. }, _) => (bytes.clone(), signature.clone()),
            (Content::Disk { .. }, None) => bail!("{source} has no package"),
        };
        // The user's own folder can hold what was never meant to be shown to a model, or exported.
        if let Content::Disk { held: None, .. } = content
            && let Some(file) = Tree::of_archive(&package)?.secret_file()
        {
            bail!("{name}'s {file} seems to hold a secret; move it out, and declare it under `secrets`");
        }
        let plugin = Installed {
            source: source.clone(),
            revision: revision.clone(),
            digest: Digest::of(&package),
            signature: self.signature.clone().or(signature),
            carried: false,
            enabled: true,
            granted: Permission::given_to(manifest)?,
            folder: None,
            manifest: manifest.clone(),
        };
        Ok(Candidate { plugin, package })
    }
}
