//! Components that know nothing of Palisade: each function that one exports is a tool.

mod docs;
mod schema;
mod values;

use std::collections::BTreeMap;

use palisade_policy::{Capability, Effect};
use palisade_runtime::{Dialect, LoadError, Manifest, Request, ToolManifest};
use wit_component::DecodedWasm;
use wit_parser::{Function, FunctionKind, Resolve, TypeDefKind, WorldItem};

use crate::LEFT_OUT;

const PLAIN: &str = "plain";
const MAX_TOOLS: usize = 500;

pub(crate) fn is_plain(manifest: &Manifest) -> bool {
    manifest.attributes.contains_key(PLAIN)
}

/// Whether it reads settings, whose names nothing in it declares.
pub(crate) fn is_configured(manifest: &Manifest) -> bool {
    is_plain(manifest) && manifest.capabilities().contains(&Capability::Secrets)
}

pub(crate) fn dialect(manifest: &Manifest) -> Option<&'static dyn Dialect> {
    is_plain(manifest).then_some(&values::Json)
}

/// A component's manifest, or else one that is made from its types and named after `file`. No code runs.
pub fn manifest_of(component: &[u8], file: &str) -> Result<Manifest, LoadError> {
    match Manifest::of(component) {
        Err(LoadError::NotPacked) => {}
        packed => return packed,
    }
    let (docs, component) = docs::split(component);
    let decoded =
        wit_component::decode(&component).map_err(|error| LoadError::Engine(format!("{error:#}")))?;
    let DecodedWasm::Component(resolve, world) = decoded else { return Err(LoadError::NotComponent) };
    let world = &resolve.worlds[world];
    if world.exports.keys().any(|key| resolve.name_world_key(key).starts_with("palisade:")) {
        return Err(LoadError::NotPacked);
    }
    let imports = world.imports.iter().filter(|(_, item)| needs_host(&resolve, item));
    let imports: Vec<String> = imports.map(|(key, _)| resolve.name_world_key(key)).collect();

    let name = crate::slug(file.split('.').next().unwrap_or_default());
    let mut manifest = Manifest::new(name, String::new(), "A WASI component".to_owned());
    let mut effects = Vec::new();
    // A language's runtime imports these whether or not it uses them, so the user can withhold them.
    for (import, capability, attributes, own) in [
        ("wasi:filesystem/", "workspace", &[][..], &[Effect::Read][..]),
        ("wasi:http/outgoing-handler", "http", &[("hosts", "*")], &[Effect::External, Effect::Write]),
        ("wasi:config/", "secrets", &[], &[]),
    ] {
        if imports.iter().any(|name| name.starts_with(import)) {
            let attributes = attributes.iter().map(|&(key, value): &(&str, &str)| (key.into(), value.into()));
            manifest
                .requests
                .push(Request { capability: capability.to_owned(), attributes: attributes.collect() });
            effects.extend(own);
        }
    }

    let mut functions: Vec<(String, &Function)> = Vec::new();
    for (key, item) in &world.exports {
        match item {
            WorldItem::Function(function) => functions.push((String::new(), function)),
            WorldItem::Interface { id, .. } => {
                let own = resolve.interfaces[*id].functions.values();
                functions.extend(own.map(|function| (resolve.name_world_key(key), function)));
            }
            WorldItem::Type { .. } => {}
        }
    }
    if functions.len() > MAX_TOOLS {
        return Err(LoadError::Manifest(format!("it exports more than {MAX_TOOLS} functions")));
    }
    let mut left_out = Vec::new();
    for (interface, function) in &functions {
        let export = format!("{interface}#{}", function.name).trim_start_matches('#').to_owned();
        let callable = function.kind == FunctionKind::Freestanding && !interface.starts_with("wasi:");
        let Some((schema, returns)) = schema::of(&resolve, function).filter(|_| callable) else {
            left_out.push(format!("{export} is no tool, as JSON cannot stand for what it takes or gives"));
            continue;
        };
        let shared = functions.iter().filter(|(_, other)| other.name == function.name).count() > 1;
        let short = interface.split('@').next().and_then(|name| name.rsplit('/').next()).unwrap_or_default();
        let name = crate::slug(&format!("{} {}", if shared { short } else { "" }, function.name));
        let about = docs::of(&docs, short, &function.name).map_or(name.replace('-', " "), str::to_owned);
        manifest.tools.push(ToolManifest {
            name,
            description: format!("{}{returns}", about.trim()),
            schema: schema.into(),
            effects: effects.iter().copied().collect(),
            attributes: [("export".to_owned(), export)].into(),
        });
    }
    if manifest.tools.is_empty() {
        left_out.insert(0, "it exports no function that can be a tool".to_owned());
        return Err(LoadError::Engine(left_out.join("; ")));
    }
    manifest.attributes =
        BTreeMap::from([(PLAIN.to_owned(), String::new()), (LEFT_OUT.to_owned(), left_out.join("\n"))]);
    manifest.checked(&imports.iter().map(String::as_str).collect::<Vec<_>>())
}

/// An import of types alone asks for nothing.
fn needs_host(resolve: &Resolve, item: &WorldItem) -> bool {
    let is_resource = |id: &wit_parser::TypeId| resolve.types[*id].kind == TypeDefKind::Resource;
    match item {
        WorldItem::Interface { id, .. } => {
            let interface = &resolve.interfaces[*id];
            !interface.functions.is_empty() || interface.types.values().any(is_resource)
        }
        WorldItem::Function(_) => true,
        WorldItem::Type { id, .. } => is_resource(id),
    }
}
