//! What a server offers, as it last said. It is kept in a file, so that starting up starts no server.

use std::collections::BTreeSet;
use std::path::Path;

use palisade_runtime::Schema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const VERSION: u32 = 1;
const MAX_TOOLS: usize = 1000;
const MAX_NAME_BYTES: usize = 128;
const MAX_TOOL_BYTES: usize = 64 << 10;
const MAX_BYTES: usize = 4 << 20;

/// One server's tools.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    version: u32,
    /// Those that can be offered.
    pub tools: Vec<Listed>,
    /// Each of the others, and why.
    pub left_out: Vec<String>,
    /// Whether it has resources.
    pub resources: bool,
    /// Whether it has prompts.
    pub prompts: bool,
}

/// One tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    /// As the server knows it.
    pub name: String,
    /// What the model reads to choose it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Schema,
    /// By the server's word, as is the next.
    pub read_only: bool,
    /// Whether a second call does no more than the first.
    pub idempotent: bool,
}

impl Listing {
    /// `more` says that the server has further pages, which were not read.
    pub(crate) fn new(found: &[Value], more: bool, resources: bool, prompts: bool) -> Self {
        let mut listing =
            Self { version: VERSION, tools: Vec::new(), left_out: Vec::new(), resources, prompts };
        let (mut taken, mut bytes) = (BTreeSet::new(), 0);
        for tool in found {
            let (name, size) = (tool["name"].as_str().unwrap_or_default(), tool.to_string().len());
            let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:".contains(&byte));
            let schema = tool["inputSchema"].as_object().ok_or("it has no input schema");
            let offered = match () {
                () if !plain || !(1..=MAX_NAME_BYTES).contains(&name.len()) => {
                    Err("that is no name for a tool")
                }
                () if size > MAX_TOOL_BYTES => Err("its description and schema have more than 64 KiB"),
                () if listing.tools.len() >= MAX_TOOLS || bytes + size > MAX_BYTES => Err("the list is full"),
                () if !taken.insert(name.to_ascii_lowercase()) => Err("another tool has that name"),
                () => schema,
            };
            match offered {
                Err(cause) => {
                    listing.left_out.push(format!("{:?}: {cause}", format!("{name:.MAX_NAME_BYTES$}")))
                }
                Ok(schema) => {
                    bytes += size;
                    listing.tools.push(Listed {
                        name: name.to_owned(),
                        description: tool["description"]
                            .as_str()
                            .or(tool["title"].as_str())
                            .unwrap_or_default()
                            .trim()
                            .to_owned(),
                        schema: schema.clone().into(),
                        read_only: tool["annotations"]["readOnlyHint"] == true,
                        idempotent: tool["annotations"]["idempotentHint"] == true,
                    });
                }
            }
        }
        // The list is stored, and read at every start.
        let unnamed = listing.left_out.len().saturating_sub(MAX_TOOLS);
        listing.left_out.truncate(MAX_TOOLS);
        listing.left_out.extend((unnamed > 0).then(|| format!("{unnamed} more")));
        listing.left_out.extend(more.then(|| "the rest: the list is longer than is read".to_owned()));
        listing
    }

    /// One that is damaged, or from a later version, is as good as none: the server is asked again.
    pub(crate) fn load(path: &Path) -> Option<Self> {
        let found = serde_json::from_slice::<Self>(&std::fs::read(path).ok()?);
        let found = found.inspect_err(|error| tracing::warn!("{}: {error}", path.display()));
        found.ok().filter(|listing| listing.version == VERSION)
    }

    pub(crate) fn save(&self, path: &Path) {
        if let Err(error) = palisade_store::replace_file(path, &serde_json::to_vec(self).unwrap_or_default())
        {
            tracing::warn!(
                "a server's tools are known only until exit: {}",
                palisade_runtime::causes(&error)
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_tool_is_either_offered_under_a_name_of_its_own_or_named_as_left_out() {
        let mut random = fastrand::Rng::with_seed(11);
        let names = [
            json!("a"),
            json!("A"),
            json!("b.c"),
            json!("\u{1b}[2J"),
            json!(""),
            json!(7),
            json!("é".repeat(200)),
        ];
        let schemas = [json!({}), json!({"type": "object"}), json!(null), json!([])];
        for _ in 0..300 {
            let tool = |_| json!({"name": random.choice(&names), "inputSchema": random.choice(&schemas)});
            let found: Vec<_> = (0..8).map(tool).collect();
            let Listing { tools, left_out, .. } = Listing::new(&found, false, false, false);
            let offered: BTreeSet<_> = tools.iter().map(|tool| tool.name.to_lowercase()).collect();
            assert_eq!((offered.len(), tools.len() + left_out.len()), (tools.len(), found.len()));
            assert!(offered.iter().all(|name| name == "a" || name == "b.c"));
            assert!(!left_out.concat().contains('\u{1b}'));
        }
    }

    #[test]
    fn a_thousand_of_those_left_out_are_named_and_the_rest_are_counted() {
        let Listing { left_out, .. } = Listing::new(&vec![json!({}); 1007], false, false, false);
        assert_eq!((left_out.len(), left_out[1000].as_str()), (1001, "7 more"));
    }
}
