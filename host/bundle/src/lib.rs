//! The plugins embedded in the binary. Their manifests come from an index, so that starting up
//! unpacks none of them.

mod names;

use std::io::{self, Read};
use std::sync::Arc;

use palisade_runtime::{Code, Manifest, Plugin};
use palisade_store::Digest;
use serde::{Deserialize, Serialize};

pub use names::CORE;

const INDEX: &str = include_str!("../../../plugins/built/index.json");
const COMPONENTS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/components.rs"));
/// The core tools as native code. A build for another kind of processor has none.
const NATIVE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/native.rs"));

/// Each one's name, component, entry and skill. They are apart from the index, so that a start reads only those in use.
const CONNECTORS: &[(&str, &[u8], &str, &str)] = include!(concat!(env!("OUT_DIR"), "/connectors.rs"));

/// The `SKILL.md` of each bundled skill.
pub const SKILLS: [&str; 12] = [
    include_str!("../../../skills/analyze/SKILL.md"),
    include_str!("../../../skills/comment/SKILL.md"),
    include_str!("../../../skills/commit-message/SKILL.md"),
    include_str!("../../../skills/diagram/SKILL.md"),
    include_str!("../../../skills/docs/SKILL.md"),
    include_str!("../../../skills/explain/SKILL.md"),
    include_str!("../../../skills/interview/SKILL.md"),
    include_str!("../../../skills/new-skill/SKILL.md"),
    include_str!("../../../skills/optimize/SKILL.md"),
    include_str!("../../../skills/pr-review/SKILL.md"),
    include_str!("../../../skills/refactor/SKILL.md"),
    include_str!("../../../skills/review/SKILL.md"),
];

/// The same for the automations. They are apart, so that a start reads none.
pub const AUTOMATIONS: [&str; 7] = [
    include_str!("../../../skills/automations/cleanup/SKILL.md"),
    include_str!("../../../skills/automations/code-health/SKILL.md"),
    include_str!("../../../skills/automations/daily-summary/SKILL.md"),
    include_str!("../../../skills/automations/dependency-check/SKILL.md"),
    include_str!("../../../skills/automations/git-watchdog/SKILL.md"),
    include_str!("../../../skills/automations/standup/SKILL.md"),
    include_str!("../../../skills/automations/tech-news/SKILL.md"),
];

/// The name and the Markdown of each bundled role for subagents.
pub const ROLES: [(&str, &str); 7] = [
    ("analyzer", include_str!("../../../skills/roles/analyzer.md")),
    ("architect", include_str!("../../../skills/roles/architect.md")),
    ("debugger", include_str!("../../../skills/roles/debugger.md")),
    ("doc-writer", include_str!("../../../skills/roles/doc-writer.md")),
    ("file-organizer", include_str!("../../../skills/roles/file-organizer.md")),
    ("reviewer", include_str!("../../../skills/roles/reviewer.md")),
    ("tester", include_str!("../../../skills/roles/tester.md")),
];

/// Those that the host alone calls, and the model is never offered.
pub const APART: [&str; 3] = ["memory-sync", "chores", "checks"];

/// The one that is in no index, so that a start reads nothing of it while it is off.
pub const DESKTOP: &str = "desktop";

/// A component that many plugins share, and what it says of itself.
pub type Stock = (Manifest, Arc<Code>);

/// `plugins/built/index.json`, which `cargo plugins` writes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Index {
    /// The hash of all that the components were built from.
    pub sources: Digest,
    /// In the order that the model sees them.
    pub plugins: Vec<Entry>,
}

/// One built component.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    /// The hash of the component, uncompressed.
    pub digest: Digest,
    /// A copy of the manifest in it.
    pub manifest: Manifest,
}

/// The index that this binary was built with.
pub fn index() -> io::Result<Index> {
    Ok(serde_json::from_str(INDEX)?)
}

/// The bundled plugins, granted what they ask for, and the component that serves skills.
pub fn plugins() -> io::Result<(Vec<Plugin>, Stock)> {
    let (mut tools, mut stock) = (Vec::new(), None);
    for Entry { digest, manifest } in index()?.plugins {
        let (name, grant) = (manifest.name.clone(), manifest.requested().map_err(io::Error::other)?);
        let native = NATIVE.iter().find(|(own, _)| *own == name).map(|&(_, native)| native);
        #[allow(unsafe_code, reason = "loading native code")]
        // SAFETY: build.rs has compiled it, from the file that `component` unpacks.
        let code = unsafe { Code::precompiled(digest, native, move || component(&name)) };
        match manifest.name.as_str() {
            "skill" => stock = Some((manifest, code)),
            name if APART.contains(&name) => {}
            // Its text is untrusted even when it comes from its cache, with no request.
            "web" => tools.push(Plugin::new(manifest, code).from_source("Palisade").granted(grant)),
            _ => tools.push(Plugin::new(manifest, code).bundled().granted(grant)),
        }
    }
    Ok((tools, stock.ok_or(io::ErrorKind::NotFound)?))
}

/// One of the bundled plugins that are in no toolbox. It has no grant yet.
pub fn apart(name: &'static str) -> io::Result<Plugin> {
    let entry = index()?.plugins.into_iter().find(|entry| entry.manifest.name == name);
    let Entry { digest, manifest } = entry.ok_or(io::ErrorKind::NotFound)?;
    Ok(Plugin::new(manifest, Code::new(digest, None, move || component(name))).bundled())
}

/// The desktop's plugin, granted what it asks for.
pub fn desktop() -> io::Result<Plugin> {
    let bytes = component(DESKTOP)?;
    let manifest = Manifest::of(&bytes).map_err(io::Error::other)?;
    let grant = manifest.requested().map_err(io::Error::other)?;
    let code = Code::new(Digest::of(&bytes), None, || component(DESKTOP));
    Ok(Plugin::new(manifest, code).bundled().granted(grant))
}

/// The bundled connectors' names, sorted.
pub fn connectors() -> impl Iterator<Item = &'static str> {
    CONNECTORS.iter().map(|&(name, ..)| name)
}

/// One of them, which is not connected yet. It gets no more trust than an installed plugin.
pub fn connector(name: &str) -> Option<io::Result<Plugin>> {
    let &(_, packed, entry, _) = CONNECTORS.iter().find(|(own, ..)| *own == name)?;
    let load = || {
        let Entry { digest, manifest } = serde_json::from_str(entry)?;
        let (grant, code) =
            (manifest.requested().map_err(io::Error::other)?, Code::new(digest, None, || unpack(packed)));
        Ok(Plugin::new(manifest, code).from_source("Palisade").granted(grant))
    };
    Some(load())
}

/// Its `SKILL.md`.
pub fn connector_skill(name: &str) -> Option<&'static str> {
    CONNECTORS.iter().find(|(own, ..)| *own == name).map(|&(.., skill)| skill)
}

fn component(name: &str) -> io::Result<Vec<u8>> {
    let (_, packed) = COMPONENTS.iter().find(|(built, _)| *built == name).ok_or(io::ErrorKind::NotFound)?;
    unpack(packed)
}

/// The component in a `.wasm.gz` file.
pub fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut component = Vec::new();
    flate2::read::GzDecoder::new(packed).read_to_end(&mut component)?;
    Ok(component)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_says_what_the_components_say_and_they_import_only_what_they_declare() {
        let plugins = index().unwrap().plugins;
        assert_eq!(plugins.len() + 1, COMPONENTS.len());
        assert_eq!(desktop().unwrap().manifest().name, DESKTOP);
        for Entry { digest, manifest } in plugins {
            let bytes = component(&manifest.name).unwrap();
            assert_eq!((Digest::of(&bytes), Manifest::of(&bytes).unwrap()), (digest, manifest));
        }
    }

    #[test]
    fn a_connector_is_what_its_entry_says_and_can_import_nothing_but_its_way_to_the_service() {
        for &(name, packed, entry, _) in CONNECTORS {
            let (bytes, Entry { digest, manifest }) =
                (unpack(packed).unwrap(), serde_json::from_str(entry).unwrap());
            assert_eq!((&Digest::of(&bytes), &Manifest::of(&bytes).unwrap()), (&digest, &manifest));
            let asked =
                Vec::from_iter(manifest.capabilities().into_iter().map(|capability| capability.name()));
            assert!(
                [&["http", "service"][..], &["net", "secrets", "service"]].contains(&&asked[..]),
                "{name}: {asked:?}"
            );
            let grant = manifest.requested().unwrap();
            let names_more = grant.any_host || !grant.hosts.is_empty() || !grant.ports.is_empty();
            assert!(!names_more && grant.secrets.is_empty() && grant.disclosable.is_empty(), "{name}");
            assert_eq!(manifest.name, name);
        }
    }
}
