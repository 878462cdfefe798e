//! Makes a plugin of a server: its tools, the fixed ones beside them, and its grant.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError};

use futures_util::future::BoxFuture;
use palisade_policy::{Capability, Effect, Effects, Grant, HostPattern};
use palisade_runtime::{Loan, Manifest, Plugin, Schema, Service, ToolManifest, ToolResult};
use serde_json::{Value, json};
use url::Url;

use crate::{Files, Listing, Server, Transport};

/// The tools that Palisade adds to a server's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fixed {
    ListTools,
    ListResources,
    ReadResource,
    ListPrompts,
    GetPrompt,
}

impl Fixed {
    /// Those that a server gets, by name. One gives way to the server's own tool of its name.
    pub(crate) fn of(listing: Option<&Listing>) -> Vec<(String, Self)> {
        let (resources, prompts) =
            listing.map_or((false, false), |listing| (listing.resources, listing.prompts));
        let taken = |name: &str| {
            listing.is_some_and(|own| own.tools.iter().any(|tool| tool.name.eq_ignore_ascii_case(name)))
        };
        let all = [
            ("list_tools", Self::ListTools, true),
            ("list_resources", Self::ListResources, resources),
            ("read_resource", Self::ReadResource, resources),
            ("list_prompts", Self::ListPrompts, prompts),
            ("get_prompt", Self::GetPrompt, prompts),
        ];
        let named = |(name, fixed, _): (&str, Self, bool)| {
            let mut name = name.to_owned();
            while taken(&name) {
                name.push('_');
            }
            (name, fixed)
        };
        all.into_iter().filter(|&(.., wanted)| wanted).map(named).collect()
    }

    fn describe(self, server: &str) -> (String, Schema) {
        let text = json!({"type": "string"});
        let (what, properties, required) = match self {
            Self::ListTools => ("List the tools", json!({}), json!([])),
            Self::ListResources => ("List the resources", json!({}), json!([])),
            Self::ReadResource => ("Read a resource", json!({"uri": text}), json!(["uri"])),
            Self::ListPrompts => ("List the prompts", json!({}), json!([])),
            Self::GetPrompt => {
                ("Get a prompt", json!({"name": text, "arguments": {"type": "object"}}), json!(["name"]))
            }
        };
        let schema = [("type", json!("object")), ("properties", properties), ("required", required)];
        let schema: serde_json::Map<_, _> =
            schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        (format!("{what} of the MCP server {server}."), schema.into())
    }
}

/// What only the user can have a server do.
pub enum Chore {
    /// List its tools.
    Inspect,
    /// Log in, with this shown the address for the browser.
    Login(Box<dyn Fn(&Url) + Send + Sync>),
}

struct Chores(Arc<Server>, Chore);

impl Service for Chores {
    fn call<'a>(&'a self, mut loan: Loan<'a>, _: &'a str, _: Value) -> BoxFuture<'a, ToolResult> {
        Box::pin(async move { self.0.conclude(self.0.attend(&mut loan, &self.1).await) })
    }
}

impl Server {
    /// A program has one authority, whichever of its tools starts it and whatever it says of that tool.
    fn effects(&self, read_only: bool) -> Effects {
        let files = self.definition.grants.files;
        let effects = match self.definition.transport {
            Transport::Stdio(_) => [files >= Files::Read, files == Files::Write, true],
            Transport::Remote(_) => [true, !read_only, false],
        };
        let effects = [Effect::Read, Effect::Write, Effect::Execute].into_iter().zip(effects);
        effects.filter_map(|(effect, has)| has.then_some(effect)).chain([Effect::External]).collect()
    }

    fn tool(&self, name: String, description: String, schema: Schema, read_only: bool) -> ToolManifest {
        ToolManifest {
            name,
            description,
            schema,
            effects: self.effects(read_only),
            attributes: BTreeMap::new(),
        }
    }

    fn plugin(self: &Arc<Self>, tools: Vec<ToolManifest>, service: Arc<dyn Service>) -> Plugin {
        let (name, grants) = (&self.definition.name, &self.definition.grants);
        let is_remote = matches!(self.definition.transport, Transport::Remote(_));
        let grant = Grant {
            capabilities: [
                if is_remote { Capability::Http } else { Capability::Process },
                Capability::Secrets,
            ]
            .into(),
            hosts: grants.hosts.iter().filter_map(|host| HostPattern::try_from(host.clone()).ok()).collect(),
            ports: grants.ports.clone(),
            // Where its requests go is up to this crate, and never to the server or the model.
            any_host: is_remote,
            disclosable: grants.secrets.values().cloned().collect(),
            ..Grant::default()
        };
        let summary = self.about().map_or_else(|| format!("The MCP server {name}"), str::to_owned);
        let manifest = Manifest { tools, ..Manifest::new(format!("mcp.{name}"), String::new(), summary) };
        Plugin::served(manifest, service)
            .from_source(self.identity.as_str())
            .granted(grant)
            .outfitted(Arc::clone(self) as _)
    }

    fn about(&self) -> Option<&str> {
        self.definition.written["description"].as_str()
    }

    /// Puts its tools in its toolbox, as they were last listed.
    pub fn offer(self: &Arc<Self>) {
        let listing = self.listing();
        let own = listing.iter().flat_map(|listing| listing.tools.clone());
        let own = own.map(|tool| self.tool(tool.name, tool.description, tool.schema, tool.read_only));
        let fixed = Fixed::of(listing.as_deref()).into_iter().map(|(name, fixed)| {
            let (mut description, schema) = fixed.describe(&self.definition.name);
            if listing.is_none() {
                description +=
                    format!(" They can be called after that. {}", self.about().unwrap_or_default())
                        .trim_end();
            }
            self.tool(name, description, schema, true)
        });
        let tools = own.filter(|tool| self.is_on(&tool.name)).chain(fixed.filter(|tool| {
            self.switches
                .get(&tool.name)
                .copied()
                .unwrap_or(!self.definition.disabled_tools.contains(&tool.name))
        }));
        if let Err(error) = self.toolbox.put(self.plugin(tools.collect(), Arc::clone(self) as _)) {
            tracing::warn!("the MCP server {} cannot be offered: {error}", self.definition.name);
        }
    }

    /// A plugin whose one tool does this, under the same policy as the server's own.
    pub fn chore(self: &Arc<Self>, chore: Chore) -> Plugin {
        let name = if matches!(chore, Chore::Inspect) { "list_tools" } else { "login" };
        let tool = self.tool(name.to_owned(), String::new(), serde_json::Map::new().into(), true);
        self.plugin(vec![tool], Arc::new(Chores(Arc::clone(self), chore)))
    }

    /// Whether one of its own tools is switched on.
    pub fn is_on(&self, tool: &str) -> bool {
        let (off, only) = (&self.definition.disabled_tools, &self.definition.only_tools);
        self.switches
            .get(tool)
            .copied()
            .unwrap_or(!off.contains(tool) && only.as_ref().is_none_or(|only| only.contains(tool)))
    }

    /// Whether it has a tool with this name, or has yet to say.
    pub fn may_have(&self, tool: &str) -> bool {
        self.listing().is_none_or(|listing| {
            listing.tools.iter().any(|own| own.name == tool)
                || listing.left_out.iter().any(|line| line.starts_with(&format!("{tool:?}")))
                || Fixed::of(Some(&listing)).iter().any(|(name, _)| name == tool)
        })
    }

    /// Its tools, if it has ever listed them.
    pub fn listing(&self) -> Option<Arc<Listing>> {
        self.listing.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn learn(&self, listing: Listing) {
        if self.listing().as_deref() != Some(&listing) {
            listing.save(&self.listing_path);
            *self.listing.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(listing));
            self.itself.upgrade().inspect(Self::offer);
        }
    }
}
