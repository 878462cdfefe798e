//! Builds the runtime's and the agent's parts from the options and the config.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use palisade_agent::{Parts, Session};
use palisade_model::{Model, PROVIDERS};
use palisade_policy::{Defaults, Level, Policy, Profile};
use palisade_runtime::{Commands, MAX_COMPONENT_BYTES, Plugin, Runtime, Surroundings, Toolbox, Workspace};
use palisade_sandbox::Sandbox;
use palisade_store::{Audit, Project};

use crate::arguments::Options;
use crate::config::{self, Config};
use crate::home::Home;
use crate::policy::{self, Rulebook};
use crate::status::usage;
use crate::{choose, draw, input, logging};

const MAX_TOOL_CALLS: u64 = 400;

/// All that the user has set.
pub(crate) struct Setting {
    pub(crate) options: Options,
    pub(crate) home: Home,
    pub(crate) config: Config,
    pub(crate) rulebook: Arc<Rulebook>,
}

impl Setting {
    pub(crate) fn load(options: Options) -> Result<Self> {
        let home = Home::find().map_err(usage)?;
        logging::start(&home.data, options.verbose);
        let mut config: Config = config::load(&home.config).map_err(usage)?;
        for socket in &mut config.permissions.sockets {
            // They are judged by where they really are, and `/var/run` is a symlink.
            *socket = socket.canonicalize().unwrap_or(socket.clone());
        }
        let rulebook =
            Rulebook::open(config.permissions.clone(), options.offline || config.offline).map_err(usage)?;
        let rules = rulebook.rules()?;
        policy::check_user(&rules)?;
        policy::supply_environment(&rules).map_err(usage)?;
        if let (Some((_, admin)), None, None) = (rules.policies.first(), &config.provider, &config.base_url) {
            let Defaults { provider, base_url, model, .. } = admin.defaults.clone();
            (config.provider, config.base_url, config.model) = (provider, base_url, config.model.or(model));
        }

        let setting = Self { config, options, home, rulebook: Arc::new(rulebook) };
        let basic = setting.level() == Some(Level::Basic);
        policy::enforce(&rules, "the basic sandbox", |policy| {
            (basic && policy.restrict.sandbox == Some(Level::Full)).then_some("restrict.sandbox")
        })?;
        let plugins = !setting.options.plugins.is_empty();
        policy::enforce(&rules, "--plugin", |policy| {
            (plugins && !policy.allow.plugins).then_some("allow.plugins")
        })?;
        Ok(setting)
    }

    pub(crate) fn level(&self) -> Option<Level> {
        self.options.sandbox.or(self.config.sandbox.level)
    }

    /// A restricted session stays so when it is resumed, unless the flag says otherwise.
    pub(crate) fn profile(&self, session: Option<&Session>) -> Result<Profile> {
        let kept = session.map(Session::profile).filter(|&profile| profile == Profile::Restricted);
        match self.options.profile.or(kept).or(self.config.profile) {
            Some(chosen) => self.check_profile(chosen).map(|()| chosen),
            None => Ok(self.rulebook.rules()?.cap(Profile::default())),
        }
    }

    pub(crate) fn check_profile(&self, profile: Profile) -> Result<()> {
        let too_wide = |policy: &Policy| {
            policy.restrict.max_profile.filter(|&most| profile > most).map(|_| "restrict.max_profile")
        };
        policy::enforce(&*self.rulebook.rules()?, &format!("the {profile} profile"), too_wide)
    }

    pub(crate) fn project(&self) -> Result<Project> {
        Ok(Project::new(&self.home.data, &std::env::current_dir()?.canonicalize()?))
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
        let mut reserved = self.home.reserved();
        reserved.extend(self.rulebook.extra_path().map(Path::to_owned));
        let workspace = Workspace::open(".".as_ref(), &reserved)
            .context("cannot work in the current folder")
            .map_err(usage)?;
        let project = Project::new(&self.home.data, workspace.root());
        let commands = Commands {
            sandbox: Sandbox::start(self.level().unwrap_or(Level::Full)),
            level: self.level(),
            readable: self.config.sandbox.read.iter().filter_map(|path| path.canonicalize().ok()).collect(),
            variables: self.config.sandbox.env.clone(),
            caches: self.home.cache.join("packages").join(project.name()),
        };
        let book = Arc::clone(&self.rulebook);
        let rulebook = Box::new(move || book.rules().map_err(|error| format!("nothing runs, as {error:#}")));
        let keys =
            PROVIDERS.iter().filter_map(choose::key_in_environment).filter(|key| key.len() >= 8).collect();
        let surroundings =
            Surroundings::new(workspace, project, Audit::new(&self.home.data), commands, rulebook, keys)?;
        tell(surroundings.recover());
        Ok(Arc::new(surroundings))
    }

    pub(crate) fn parts(&self, model: Model, attended: bool) -> Result<Arc<Parts>> {
        Ok(Arc::new(Parts {
            model,
            attended,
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

/// Prints what the host has to say outside any turn.
pub(crate) fn tell(notices: Vec<String>) {
    for notice in notices {
        tracing::warn!("{notice}");
        // The log has it, if stderr has gone.
        let _ = writeln!(std::io::stderr(), "{}", draw::clean(&notice));
    }
}
