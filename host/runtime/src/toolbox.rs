//! The tools of a session, and how a name and arguments from the model become a call.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use palisade_policy::{Capability, Effect};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{LoadError, Plugin, ToolManifest, ToolResult};

/// Words what the model is told of the tools outside the core, and reads its calls.
pub trait Catalogue: Sync {
    /// The tool that searches it, and the one that calls what is in it.
    fn offers(&self) -> [Offer; 2];
    /// For the prompt.
    fn text(&self, tools: &[Arc<Tool>]) -> Option<String>;
    /// Finds the tool that the model means, and corrects the arguments, before anything has judged them.
    fn resolve(&self, toolbox: &Toolbox, name: &str, arguments: Value) -> Resolved;
}

/// A tool under the name that the model, the policy and the logs know it by.
pub struct Tool {
    /// `tool` in the core, and `plugin.tool` elsewhere.
    pub name: String,
    pub(crate) plugin: Arc<Plugin>,
    index: usize,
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

    /// Whether it can run beside other such tools. Any of a plugin's tools can change its state.
    pub fn only_reads(&self) -> bool {
        self.manifest().effects.iter().all(|effect| matches!(effect, Effect::Read | Effect::External))
            && self.plugin.grant.capabilities.is_disjoint(&[Capability::State, Capability::Agent].into())
    }

    /// Whether it can see files as they are on disk, without the writes that wait: by a program, a subagent or WASI.
    pub(crate) fn sees_the_disk(&self) -> bool {
        let has = |capability| self.plugin.grant.capabilities.contains(&capability);
        // A hook or a formatter takes the disk as it is, or each one would start a review.
        let counts = !(self.plugin.bundled && self.manifest().attributes.contains_key("incidental"));
        counts && has(Capability::Process) && self.manifest().effects.contains(&Effect::Execute)
            || has(Capability::Agent) && !self.manifest().effects.is_empty()
            || has(Capability::Workspace) && !self.plugin.bundled
    }

    /// As the model is told of it.
    pub fn offer(&self) -> Offer {
        let ToolManifest { description, schema, .. } = self.manifest();
        Offer { name: self.name.clone(), description: description.clone(), schema: schema.parsed().into() }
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

/// Every tool that can be called. Its clones share them.
#[derive(Clone)]
pub struct Toolbox(Arc<Mutex<Tools>>, &'static dyn Catalogue);

#[derive(Default)]
struct Tools {
    core: Vec<Arc<Tool>>,
    /// By plugin, as kept processes go by its name.
    others: BTreeMap<String, Vec<Arc<Tool>>>,
    /// The one that these were picked from.
    whole: Option<Toolbox>,
}

fn tools_of(plugin: Plugin, prefix: &str) -> Result<Vec<Arc<Tool>>, LoadError> {
    let (plugin, mut names) = (Arc::new(plugin), BTreeSet::new());
    let tools = plugin.manifest.tools.iter().enumerate().map(|(index, tool)| {
        let name = [prefix, &tool.name].concat();
        match names.insert(&tool.name) {
            true => Ok(Arc::new(Tool { name, plugin: Arc::clone(&plugin), index })),
            false => Err(LoadError::Duplicate(name)),
        }
    });
    tools.collect()
}

impl Toolbox {
    /// An empty one.
    pub fn new(catalogue: &'static dyn Catalogue) -> Self {
        Self(Arc::default(), catalogue)
    }

    fn held(&self) -> MutexGuard<'_, Tools> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a plugin whose tools the model always sees, under their own names.
    pub fn add_core(&self, plugin: Plugin) -> Result<(), LoadError> {
        tools_of(plugin, "").map(|tools| self.held().core.extend(tools))
    }

    /// Adds a plugin whose tools the model finds through the catalogue, in place of any with its name.
    pub fn put(&self, plugin: Plugin) -> Result<(), LoadError> {
        let (name, mut held) = (plugin.manifest.name.clone(), self.held());
        if let Some(core) = held.core.iter().find(|tool| tool.plugin.manifest.name == name) {
            return Err(LoadError::Duplicate(core.name.clone()));
        }
        tools_of(plugin, &format!("{name}.")).map(|tools| drop(held.others.insert(name, tools)))
    }

    /// Another, with only these.
    pub fn only(&self, wanted: impl Fn(&Tool) -> bool) -> Self {
        let (held, pick) =
            (self.held(), |tools: &[Arc<Tool>]| tools.iter().filter(|tool| wanted(tool)).cloned().collect());
        let others = held.others.iter().map(|(name, tools)| (name.clone(), pick(tools))).collect();
        Self(
            Arc::new(Mutex::new(Tools { core: pick(&held.core), others, whole: Some(self.clone()) })),
            self.1,
        )
    }

    /// With those that [`only`](Self::only) has left out, for calls that are not the model's.
    pub fn whole(&self) -> Self {
        self.held().whole.clone().unwrap_or_else(|| self.clone())
    }

    /// All of them, the core first.
    pub fn tools(&self) -> Vec<Arc<Tool>> {
        let held = self.held();
        held.core.iter().chain(held.others.values().flatten()).cloned().collect()
    }

    pub(crate) fn core(&self) -> Vec<Arc<Tool>> {
        self.held().core.clone()
    }

    /// Those in the catalogue. An `unlisted` one is for another of its plugin's tools to tell of.
    pub fn others(&self) -> Vec<Arc<Tool>> {
        let listed = |tool: &&Arc<Tool>| !tool.manifest().attributes.contains_key("unlisted");
        self.held().others.values().flatten().filter(listed).cloned().collect()
    }

    /// The tool list of every request.
    pub fn offers(&self) -> Vec<Offer> {
        let catalogued = !self.held().others.is_empty();
        self.core()
            .iter()
            .map(|tool| tool.offer())
            .chain(self.1.offers().into_iter().filter(|_| catalogued))
            .collect()
    }

    /// What the prompt says of the tools outside the core, if there are any.
    pub fn catalogue(&self) -> Option<String> {
        self.1.text(&self.others())
    }

    /// The one with this name, or else with it in another letter case.
    pub fn named(&self, name: &str) -> Option<Arc<Tool>> {
        let held = self.held();
        let all = || held.core.iter().chain(held.others.values().flatten());
        let exact = all().find(|tool| tool.name == name);
        exact.or_else(|| all().find(|tool| tool.name.eq_ignore_ascii_case(name))).cloned()
    }

    /// Finds the tool that is meant, looking through `call_tool`.
    pub fn resolve(&self, name: &str, arguments: Value) -> Resolved {
        self.1.resolve(self, name, arguments)
    }
}
