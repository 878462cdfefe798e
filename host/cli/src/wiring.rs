//! Builds the runtime's and the agent's parts from the options and the config.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use palisade_agent::{Parts, Session};
use palisade_model::Model;
use palisade_policy::Profile;
use palisade_runtime::{Commands, MAX_COMPONENT_BYTES, Plugin, Runtime, Surroundings, Toolbox, Workspace};
use palisade_sandbox::Sandbox;
use palisade_store::{Audit, Project};

use crate::arguments::Options;
use crate::config::{self, Config};
use crate::home::Home;
use crate::status::usage;
use crate::{input, logging};

const MAX_TOOL_CALLS: u64 = 400;

/// All that the user has set.
pub(crate) struct Setting {
    pub(crate) options: Options,
    pub(crate) home: Home,
    pub(crate) config: Config,
}

impl Setting {
    pub(crate) fn load(options: Options) -> Result<Self> {
        let home = Home::find().map_err(usage)?;
        logging::start(&home.data, options.verbose);
        Ok(Self { config: config::load(&home.config).map_err(usage)?, options, home })
    }

    /// A resumed session gets no wider a profile than it had, unless the flag says so.
    pub(crate) fn profile(&self, session: Option<&Session>) -> Profile {
        let configured = self.config.profile.unwrap_or_default();
        self.options
            .profile
            .unwrap_or(session.map_or(configured, |session| session.profile().min(configured)))
    }

    pub(crate) fn toolbox(&self) -> Result<Toolbox> {
        let mut toolbox = Toolbox::default();
        for plugin in palisade_bundle::core()? {
            toolbox.add_core(plugin)?;
        }
        for path in &self.options.plugins {
            let component = input::file(path, MAX_COMPONENT_BYTES);
            let added = component
                .and_then(|component| Ok(toolbox.add(Plugin::load(component)?.granted_its_requests())?));
            added.with_context(|| format!("cannot load the plugin {}", path.display())).map_err(usage)?;
        }
        Ok(toolbox)
    }

    pub(crate) fn runtime(&self) -> Result<Runtime> {
        Runtime::new(&self.home.cache, self.config.call_limits())
            .context("cannot start the WebAssembly engine")
    }

    pub(crate) fn surroundings(&self) -> Result<Arc<Surroundings>> {
        let workspace = Workspace::open(".".as_ref(), &self.home.reserved());
        let workspace = workspace.context("cannot work in the current folder").map_err(usage)?;
        let config::Sandbox { read, env } = &self.config.sandbox;
        Ok(Arc::new(Surroundings {
            project: Project::new(&self.home.data, workspace.root()),
            audit: Audit::new(&self.home.data),
            commands: Commands::new(Sandbox::start(), read.clone(), env.clone()),
            workspace,
        }))
    }

    pub(crate) fn parts(&self, model: Model) -> Result<Arc<Parts>> {
        Ok(Arc::new(Parts {
            model,
            toolbox: self.toolbox()?,
            surroundings: self.surroundings()?,
            runtime: self.runtime()?,
            max_tool_calls: self
                .options
                .max_tool_calls
                .or(self.config.limits.tool_calls)
                .unwrap_or(MAX_TOOL_CALLS),
        }))
    }

    pub(crate) fn session(&self, project: &Project) -> Result<Session> {
        if !self.options.resume {
            return Ok(Session::fresh(project));
        }
        let latest = Session::latest(project).context("cannot continue the last session")?;
        latest.ok_or_else(|| usage(anyhow!("this folder has no session to continue; leave out --continue")))
    }
}

/// What to tell a user whose workspace holds Palisade's own files, as a home folder does.
pub(crate) fn overlap_notice(workspace: &Workspace) -> Option<String> {
    let own = workspace.reserved().iter().find_map(|own| own.strip_prefix(workspace.root()).ok())?;
    Some(format!(
        "This folder holds Palisade's own files, such as {}. To keep them closed, commands cannot create or \
         remove files in the folders that lead to them, this one included. Start in a project's folder to avoid that.",
        own.display()
    ))
}
