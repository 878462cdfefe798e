//! Reads Graphify's `graph.json`, which is NetworkX's node-link form, and the manifest beside it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use palisade_platform::fs::{Stat, Status, open_no_follow};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use crate::protocol::Refusal;

pub(super) const GRAPH: &str = "graphify-out/graph.json";
const MANIFEST: &str = "graphify-out/manifest.json";
const MAX_BYTES: u64 = 256 << 20;
const MAX_NAME_BYTES: usize = 256;
const NEWEST_SCHEMA: u64 = 1;

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    graph: Value,
    nodes: Vec<WrittenNode>,
    /// NetworkX has had both names.
    links: Option<Vec<WrittenEdge>>,
    edges: Option<Vec<WrittenEdge>>,
}

#[derive(Deserialize)]
struct WrittenNode {
    id: Value,
    label: Option<String>,
    file_type: Option<String>,
    source_file: Option<String>,
    #[serde(default)]
    source_location: Value,
    #[serde(rename = "_callable_class")]
    is_class: Option<bool>,
}

#[derive(Deserialize)]
struct WrittenEdge {
    source: Value,
    target: Value,
    /// The graph is undirected, and older versions keep an edge's true direction in these two.
    #[serde(rename = "_src")]
    from: Option<Value>,
    #[serde(rename = "_tgt")]
    to: Option<Value>,
    relation: Option<String>,
    #[serde(default)]
    confidence: Value,
    #[serde(default)]
    source_location: Value,
}

pub(super) struct Node {
    /// Empty for what is outside the project.
    pub(super) path: String,
    pub(super) line: u32,
    pub(super) name: String,
    pub(super) kind: &'static str,
    pub(super) owner: Option<usize>,
    pub(super) incoming: Vec<usize>,
    pub(super) outgoing: Vec<usize>,
}

pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    /// One of `wit/code.wit`'s, or [`IMPORTS`].
    pub(super) relation: &'static str,
    pub(super) line: u32,
    pub(super) guess: bool,
}

pub(super) const IMPORTS: &str = "imports";
pub(super) const FILE: &str = "file";

#[derive(Default)]
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    /// Each file's nodes, by line.
    pub(super) files: FxHashMap<String, Vec<usize>>,
    /// The MD5 of each file as Graphify read it, in hexadecimal.
    pub(super) digests: FxHashMap<String, String>,
}

/// Neither a link nor a pipe is opened.
pub(super) fn open(path: &Path) -> io::Result<(File, Status)> {
    let file = open_no_follow(path)?;
    let about = file.status()?;
    if about.is_file() { Ok((file, about)) } else { Err(io::Error::other("it is not a plain file")) }
}

fn json<T: serde::de::DeserializeOwned>(file: File) -> io::Result<T> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)?)
}

/// From `L12`, `L12-L20` or a number.
fn line(location: &Value) -> Option<u32> {
    let text = location.as_str().map_or_else(|| location.to_string(), str::to_owned);
    let digits = text.trim_start_matches('L').split(|one: char| !one.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|&line| line > 0)
}

/// Older versions write absolute paths, and on Windows backslashes.
fn relative(root: &Path, path: &str) -> String {
    let path = path.replace('\\', "/");
    let inside = Path::new(&path).strip_prefix(root).ok().and_then(Path::to_str);
    inside.unwrap_or(&path).trim_start_matches("./").to_owned()
}

fn relation(written: &str) -> Option<&'static str> {
    Some(match written {
        "calls" | "instantiates" => "calls",
        "embeds" | "extends" | "implements" | "inherits" | "mixes_in" => "inherits",
        "overrides" => "overrides",
        "dynamic_import" | "imports" | "imports_from" | "includes" | "re_exports" | "requires" => IMPORTS,
        "indirect_call" => "mentions",
        _ if written.starts_with("references") || written.starts_with("uses") => "mentions",
        _ => return None,
    })
}

impl WrittenNode {
    /// Not for prose, concepts and the like.
    fn code(self, root: &Path) -> Option<Node> {
        let (path, label) = (relative(root, &self.source_file.unwrap_or_default()), self.label?);
        let is_code = path.is_empty() || self.file_type.is_none_or(|kind| kind == "code");
        if !is_code || label.len() > MAX_NAME_BYTES || label.contains(char::is_control) {
            return None;
        }
        let (name, kind) = match label.strip_suffix("()") {
            _ if Path::new(&path).ends_with(&label) => (path.as_str(), FILE),
            Some(name) => name.strip_prefix('.').map_or((name, "function"), |name| (name, "method")),
            None if path.is_empty() => (label.trim_start_matches("ref_"), "module"),
            None => (label.as_str(), if self.is_class == Some(true) { "class" } else { "variable" }),
        };
        let (name, line) = (name.to_owned(), line(&self.source_location).unwrap_or(1));
        Some(Node { path, line, name, kind, owner: None, incoming: Vec::new(), outgoing: Vec::new() })
    }
}

impl Graph {
    pub(super) fn read(root: &Path, file: File, size: u64) -> Result<Self, Refusal> {
        if size > MAX_BYTES {
            return Err(Refusal::Limit(format!(
                "{GRAPH} has {size} bytes, and at most {} MiB are read. Leave folders out with `.graphifyignore`, {}",
                MAX_BYTES >> 20,
                super::OR_OURS
            )));
        }
        let damaged = |why: &dyn std::fmt::Display| {
            Refusal::Failed(format!(
                "{GRAPH} is not a graph that Graphify wrote: {why}. Write it anew with `graphify extract . --code-only`, {}",
                super::OR_OURS
            ))
        };
        // A message of serde's can quote the file, which can name what is secret.
        let document: Document = json(file).map_err(|error| {
            match error.get_ref().and_then(|cause| cause.downcast_ref::<serde_json::Error>()) {
                Some(fault) => damaged(&format_args!("line {} is not as expected", fault.line())),
                None => damaged(&error),
            }
        })?;
        if let Some(schema) = document.graph["schema_version"].as_u64().filter(|&one| one > NEWEST_SCHEMA) {
            return Err(Refusal::Failed(format!(
                "{GRAPH} has schema {schema}, and this Palisade reads up to {NEWEST_SCHEMA}. Update Palisade, {}",
                super::OR_OURS
            )));
        }
        let edges = document.links.or(document.edges).ok_or_else(|| damaged(&"it has no `links`"))?;

        let (mut graph, mut ids) = (Self::default(), FxHashMap::default());
        for written in document.nodes {
            let id = written.id.to_string();
            if let Some(node) = written.code(root) {
                ids.insert(id, graph.nodes.len());
                graph.files.entry(node.path.clone()).or_default().push(graph.nodes.len());
                graph.nodes.push(node);
            }
        }
        graph.files.remove("");
        for nodes in graph.files.values_mut() {
            nodes.sort_by_key(|&node| graph.nodes[node].line);
        }
        for edge in edges {
            let end = |id: &Value| ids.get(&id.to_string()).copied();
            let (from, to) = edge.from.as_ref().zip(edge.to.as_ref()).unwrap_or((&edge.source, &edge.target));
            if let Some((from, to)) = end(from).zip(end(to)) {
                graph.connect(from, to, &edge);
            }
        }
        // Without it, times alone say what has changed.
        let manifest =
            open(&root.join(MANIFEST)).and_then(|(file, _)| json::<FxHashMap<String, Value>>(file));
        for (path, entry) in manifest.unwrap_or_default() {
            if let Some(digest) = entry["ast_hash"].as_str().or(entry["hash"].as_str()) {
                graph.digests.insert(relative(root, &path), digest.to_owned());
            }
        }
        Ok(graph)
    }

    fn connect(&mut self, from: usize, to: usize, written: &WrittenEdge) {
        let name = written.relation.as_deref().unwrap_or_default();
        if name == "method" && self.nodes[from].kind != FILE {
            self.nodes[to].owner = Some(from);
            if self.nodes[from].kind == "variable" {
                self.nodes[from].kind = "class";
            }
        }
        let Some(relation) = relation(name) else { return };
        let guess = !written.confidence.as_str().is_some_and(|mark| mark.eq_ignore_ascii_case("extracted"));
        let line = line(&written.source_location).unwrap_or(self.nodes[from].line);
        self.nodes[from].outgoing.push(self.edges.len());
        self.nodes[to].incoming.push(self.edges.len());
        self.edges.push(Edge { from, to, relation, line, guess });
    }
}
