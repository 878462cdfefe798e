//! A software bill of materials, in CycloneDX 1.5, from `cargo metadata` and the lock file.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::crates::{Crates, Package};

#[derive(Deserialize)]
struct Lock {
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    version: String,
    checksum: Option<String>,
}

fn hashes(digest: Option<&str>) -> Value {
    digest.iter().map(|digest| json!({"alg": "SHA-256", "content": digest})).collect()
}

/// Lists every locked crate, and the embedded components in `index`. A crate that is no part of the
/// binary or of those components on any system has the scope `excluded`.
pub fn sbom(metadata: &str, lock: &str, index: &str) -> Result<Value> {
    let (Crates { packages, graph, shipped }, lock): (_, Lock) =
        (Crates::read(metadata)?, toml::from_str(lock)?);
    let describe = |package: &Package| {
        let locked = lock
            .package
            .iter()
            .find(|locked| locked.name == package.name && locked.version == package.version);
        // Older crates write a choice of licences with a slash.
        let licences = package
            .license
            .iter()
            .map(|licence| json!({"expression": licence.replace(" / ", "/").replace('/', " OR ")}));
        json!({
            "type": if package.name == "palisade" { "application" } else { "library" },
            "bom-ref": package.purl(),
            "purl": package.purl(),
            "name": package.name,
            "version": package.version,
            "scope": if shipped.contains(&package.purl()) { "required" } else { "excluded" },
            "licenses": Value::from_iter(licences),
            "hashes": hashes(locked.and_then(|locked| locked.checksum.as_deref())),
        })
    };
    let index: Value = serde_json::from_str(index)?;
    let embedded = index["plugins"].as_array().into_iter().flatten().map(|plugin| {
        let (name, version) = (plugin["manifest"]["name"].as_str().unwrap_or_default(), &plugin["manifest"]["version"]);
        json!({"type": "file", "name": format!("{name}.wasm"), "version": version, "hashes": hashes(plugin["digest"].as_str())})
    });
    let (own, others): (Vec<_>, Vec<_>) = packages.iter().partition(|package| package.name == "palisade");
    Ok(json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {"component": describe(own.first().context("this is not Palisade's workspace")?)},
        "components": Value::from_iter(others.into_iter().map(describe).chain(embedded)),
        "dependencies": Value::from_iter(graph.iter().map(|(purl, uses)| json!({"ref": purl, "dependsOn": uses}))),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_is_required_only_if_the_binary_or_a_plugin_is_built_from_it() {
        let package = |name| json!({"id": name, "name": name, "version": "1+a", "license": "MIT/Apache-2.0"});
        let node = |id, deps: &[(&str, Value)]| json!({"id": id, "deps": Value::from_iter(deps.iter().map(|(pkg, kind)| json!({"pkg": pkg, "dep_kinds": [{"kind": kind}]})))});
        let nodes = [
            node("palisade", &[("a", Value::Null), ("c", "dev".into())]),
            node("a", &[("b", "build".into())]),
            node("b", &[]),
            node("c", &[]),
        ];
        let metadata =
            json!({"packages": (["palisade", "a", "b", "c"].map(package)), "resolve": {"nodes": nodes}});
        let index = r#"{"plugins": [{"digest": "22", "manifest": {"name": "read", "version": "1"}}]}"#;
        let found =
            sbom(&metadata.to_string(), "package = [{name = 'a', version = '1+a', checksum = '11'}]", index)
                .unwrap();
        let column = |pointer| {
            Value::from_iter(
                found["components"].as_array().unwrap().iter().map(|part| json!(part.pointer(pointer))),
            )
        };
        assert_eq!(column("/scope"), json!(["required", "required", "excluded", null]));
        assert_eq!(column("/hashes/0/content"), json!(["11", null, null, "22"]));
        assert_eq!(
            (&column("/purl")[0], &column("/licenses/0/expression")[0]),
            (&json!("pkg:cargo/a@1%2Ba"), &json!("MIT OR Apache-2.0"))
        );
    }
}
