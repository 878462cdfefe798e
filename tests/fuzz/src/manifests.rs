//! Components' manifests. An input is a manifest, the component's imports, and any more of its bytes.

use palisade_runtime::{Manifest, SECTION};
use wasm_encoder::{Component, ComponentImportSection, ComponentTypeRef, CustomSection};

use crate::{parts, text};

fn component(manifest: &[u8], imports: &str) -> Vec<u8> {
    let (mut component, mut section) = (Component::new(), ComponentImportSection::new());
    for name in imports.split_whitespace() {
        section.import(name, ComponentTypeRef::Instance(0));
    }
    component.section(&section).section(&CustomSection { name: SECTION.into(), data: manifest.into() });
    component.finish()
}

/// One that is accepted has plain names, declares what it imports, and is the same once packed again.
pub(crate) fn read(input: &[u8]) {
    let [manifest, imports, rest] = parts(input);
    let imports = text(imports);
    let Ok(manifest) = Manifest::of(&[&component(manifest, &imports)[..], rest].concat()) else { return };
    for name in manifest.tools.iter().map(|tool| &tool.name).chain([&manifest.name]) {
        assert!(
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
            "{name}"
        );
    }
    for import in imports.split_whitespace().filter(|import| !import.starts_with("wasi:")) {
        let package = import.strip_prefix("palisade:").unwrap().split('/').next().unwrap();
        assert!(
            package == "plugin" || manifest.requests.iter().any(|request| request.capability == package),
            "{import}"
        );
    }
    assert_eq!(manifest.requested().unwrap().capabilities, manifest.capabilities());
    assert_eq!(
        Manifest::of(&component(&serde_json::to_vec(&manifest).unwrap(), &imports)).unwrap(),
        manifest
    );
}
