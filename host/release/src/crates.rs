//! The crates that `cargo metadata` lists, and which of them are shipped.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    resolve: Resolve,
}

#[derive(Deserialize)]
pub(crate) struct Package {
    id: String,
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) license: Option<String>,
    /// `None` for Palisade's own.
    pub(crate) source: Option<String>,
    #[serde(default)]
    pub(crate) manifest_path: PathBuf,
}

#[derive(Deserialize)]
struct Resolve {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    pkg: String,
    dep_kinds: Vec<Value>,
}

impl Package {
    /// Its id holds the path of the checkout, so this names it instead.
    pub(crate) fn purl(&self) -> String {
        format!("pkg:cargo/{}@{}", self.name, self.version.replace('+', "%2B"))
    }
}

pub(crate) struct Crates {
    pub(crate) packages: Vec<Package>,
    /// What each is built from, by purl.
    pub(crate) graph: BTreeMap<String, Vec<String>>,
    /// Those that go into the binary or what it embeds, on any system.
    pub(crate) shipped: BTreeSet<String>,
}

impl Crates {
    pub(crate) fn read(metadata: &str) -> Result<Self> {
        let Metadata { packages, resolve } = serde_json::from_str(metadata)?;
        let purls = BTreeMap::from_iter(packages.iter().map(|package| (&package.id, package.purl())));
        let uses = |node: &Node| {
            let edges =
                node.deps.iter().filter(|edge| edge.dep_kinds.iter().any(|kind| kind["kind"] != "dev"));
            Vec::from_iter(edges.map(|edge| purls[&edge.pkg].clone()))
        };
        let graph =
            BTreeMap::from_iter(resolve.nodes.iter().map(|node| (purls[&node.id].clone(), uses(node))));
        // Components and the console's module are embedded as built files, so no edge leads to them.
        let is_root = |name: &str| {
            ["palisade", "palisade-markup"].contains(&name) || name.starts_with("palisade-plugin-")
        };
        let mut pending =
            Vec::from_iter(packages.iter().filter(|package| is_root(&package.name)).map(Package::purl));
        let mut shipped = BTreeSet::new();
        while let Some(purl) = pending.pop() {
            if shipped.insert(purl.clone()) {
                pending.extend_from_slice(&graph[&purl]);
            }
        }
        Ok(Self { packages, graph, shipped })
    }
}
