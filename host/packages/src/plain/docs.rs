//! A component's doc comments, which tools such as Wassette's add as a `package-docs` section.

use serde_json::Value;
use wasmparser::{Parser, Payload};

const SECTION: &str = "package-docs";

/// The comments, and the component with that section under another name: the decoder fails on it, as
/// it names the author's world, and a component's types do not.
pub(super) fn split(component: &[u8]) -> (Value, Vec<u8>) {
    let (mut docs, mut rest) = (Value::Null, component.to_vec());
    for payload in Parser::new(0).parse_all(component).map_while(Result::ok) {
        if let Payload::CustomSection(section) = payload
            && section.name() == SECTION
        {
            // Its first byte is a version.
            docs = serde_json::from_slice(section.data().get(1..).unwrap_or_default()).unwrap_or_default();
            rest[section.data_offset() - 1] = b'_';
        }
    }
    (docs, rest)
}

/// What they say of a function. `interface` is empty for one of the world's own.
pub(super) fn of<'a>(docs: &'a Value, interface: &str, function: &str) -> Option<&'a str> {
    let worlds = docs["worlds"].as_object().into_iter().flat_map(|worlds| worlds.values());
    let holders = worlds.flat_map(|world| match interface {
        "" => [&world["funcs"], &world["func_exports"]],
        _ => [&world["interfaces"][interface]["funcs"], &world["interface_exports"][interface]["funcs"]],
    });
    let mut entries =
        holders.chain([&docs["interfaces"][interface]["funcs"]]).map(|functions| &functions[function]);
    entries.find_map(|entry| entry.as_str().or(entry["docs"].as_str()))
}
