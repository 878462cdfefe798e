//! The tools of a session, and how a name and arguments from the model become a call.

use std::sync::Arc;

use palisade_policy::Effect;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{LoadError, Outcome, Plugin, ToolManifest, ToolResult, catalogue};

/// A tool under the name that the model, the policy and the logs know it by.
pub struct Tool {
    /// `tool` in the core, and `plugin.tool` elsewhere.
    pub name: String,
    pub(crate) plugin: Arc<Plugin>,
    index: usize,
    core: bool,
}

impl Tool {
    /// What its plugin says of it.
    pub fn manifest(&self) -> &ToolManifest {
        &self.plugin.manifest.tools[self.index]
    }

    /// The plugin that it comes from.
    pub fn plugin(&self) -> &Plugin {
        &self.plugin
    }

    /// Whether it can run beside other such tools.
    pub fn only_reads(&self) -> bool {
        self.manifest().effects.iter().all(|effect| matches!(effect, Effect::Read | Effect::External))
    }

    pub(crate) fn offer(&self) -> Offer {
        let ToolManifest { description, schema, .. } = self.manifest();
        Offer { name: self.name.clone(), description: description.clone(), schema: schema.clone().into() }
    }
}

/// A tool as the model is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// What to call.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Value,
}

/// What a request from the model comes to.
pub enum Resolved {
    /// Run this tool on these arguments.
    Run(Arc<Tool>, Value),
    /// No plugin has to run, and this is the result.
    Answered(ToolResult),
}

/// Every tool that can be called.
#[derive(Default)]
pub struct Toolbox {
    tools: Vec<Arc<Tool>>,
}

impl Toolbox {
    /// Adds a plugin whose tools the model always sees, under their own names.
    pub fn add_core(&mut self, plugin: Plugin) -> Result<(), LoadError> {
        self.insert(plugin, true)
    }

    /// Adds a plugin whose tools the model finds through the catalogue.
    pub fn add(&mut self, plugin: Plugin) -> Result<(), LoadError> {
        self.insert(plugin, false)
    }

    fn insert(&mut self, plugin: Plugin, core: bool) -> Result<(), LoadError> {
        let plugin = Arc::new(plugin);
        // Kept processes and temp folders go by the plugin's name.
        if let Some(other) = self.tools.iter().find(|tool| tool.plugin.manifest.name == plugin.manifest.name)
        {
            return Err(LoadError::Duplicate(other.name.clone()));
        }
        let mut tools = self.tools.clone();
        for (index, tool) in plugin.manifest.tools.iter().enumerate() {
            let name =
                if core { tool.name.clone() } else { format!("{}.{}", plugin.manifest.name, tool.name) };
            if tools.iter().any(|other| other.name == name) {
                return Err(LoadError::Duplicate(name));
            }
            tools.push(Arc::new(Tool { name, plugin: Arc::clone(&plugin), index, core }));
        }
        self.tools = tools;
        Ok(())
    }

    /// All of them, the core first.
    pub fn tools(&self) -> &[Arc<Tool>] {
        &self.tools
    }

    pub(crate) fn core(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().map(Arc::as_ref).filter(|tool| tool.core)
    }

    fn others(&self) -> Vec<&Tool> {
        self.tools.iter().map(Arc::as_ref).filter(|tool| !tool.core).collect()
    }

    /// The tool list of every request.
    pub fn offers(&self) -> Vec<Offer> {
        let catalogued = !self.others().is_empty();
        self.core().map(Tool::offer).chain(catalogue::offers().into_iter().filter(|_| catalogued)).collect()
    }

    /// What the prompt says of the tools outside the core, if there are any.
    pub fn catalogue(&self) -> Option<String> {
        catalogue::text(&self.others())
    }

    /// Finds the tool that is meant, looking through `call_tool`.
    pub fn resolve(&self, name: &str, arguments: Value) -> Resolved {
        let failed = |text| Resolved::Answered(ToolResult::new(Outcome::Failed, text));
        let Some(mut arguments) = object(arguments) else {
            return failed(format!("The arguments of {name} must be a JSON object."));
        };
        let inner = arguments.get("name").and_then(Value::as_str).map(str::to_owned);
        match (name, inner) {
            (catalogue::FIND, _) => {
                let query = arguments.get("query").and_then(Value::as_str).unwrap_or_default();
                Resolved::Answered(ToolResult::new(Outcome::Ok, catalogue::find(&self.others(), query)))
            }
            (catalogue::CALL, Some(inner)) => {
                self.resolve(&inner, arguments.remove("arguments").unwrap_or_default())
            }
            (catalogue::CALL, None) => failed(format!("{name} needs the `name` of a tool.")),
            _ => match self.tools.iter().find(|tool| tool.name.eq_ignore_ascii_case(name)) {
                Some(tool) => {
                    coerce(&mut arguments, &tool.manifest().schema);
                    Resolved::Run(Arc::clone(tool), arguments.into())
                }
                None => {
                    let names: Vec<_> = self.offers().into_iter().map(|offer| offer.name).collect();
                    failed(format!("There is no tool named {name:?}. The tools are: {}.", names.join(", ")))
                }
            },
        }
    }
}

/// Models also send no arguments as `null`, and an object as its JSON text.
fn object(arguments: Value) -> Option<Map<String, Value>> {
    match arguments {
        Value::Object(object) => Some(object),
        Value::Null => Some(Map::new()),
        Value::String(text) => serde_json::from_str(&text).ok(),
        _ => None,
    }
}

/// Weaker models quote numbers and booleans. Where the schema leaves no doubt, they are unquoted.
fn coerce(arguments: &mut Map<String, Value>, schema: &Map<String, Value>) {
    for (name, value) in arguments {
        let wanted = schema.get("properties").and_then(|properties| properties[name]["type"].as_str());
        let unquoted = value
            .as_str()
            .filter(|_| wanted != Some("string"))
            .and_then(|text| serde_json::from_str::<Value>(&text.to_lowercase()).ok());
        match (wanted, unquoted) {
            (Some("integer" | "number"), Some(number @ Value::Number(_))) => *value = number,
            (Some("boolean"), Some(flag @ Value::Bool(_))) => *value = flag,
            _ => {}
        }
    }
}
