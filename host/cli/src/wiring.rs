//! Builds the runtime's and the agent's parts from the options and the config.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
use palisade_agent::{Parts, Session};
use palisade_drive::Role;
use palisade_model::Model;
use palisade_packages::{Kind, Shelf};
use palisade_platform::path::Canonical;
use palisade_policy::{Defaults, Level, Need, Pattern, Permissions, Policy, Profile, Rules};
use palisade_runtime::{Commands, Runtime, Site, Surroundings, Toolbox, Workspace};
use palisade_sandbox::Sandbox;
use palisade_secrets::Secrets;
use palisade_store::{Audit, Project};

use crate::arguments::Options;
use crate::config::{self, Config};
use crate::folder::{self, Folder};
use crate::home::Home;
use crate::policy::{self, Rulebook};
use crate::status::usage;
use crate::{connect, desktop, draw, logging, mcp, memory, plugin, review, secret, session, skill, undo};

/// What a task's model is told after the instructions.
const WORKTREE: &str = "It is a fresh git worktree of the user's project, without the files that git ignores, such as .venv, \
    node_modules, .env and build output. Do not look for the user's copies. Install or build what you need here, in the \
    project's usual way; ignored files stay out of your diff, and are gone by the user's next message.";

/// All that the user has set.
pub(crate) struct Setting {
    pub(crate) options: Options,
    pub(crate) home: Home,
    pub(crate) config: Config,
    pub(crate) folder: Folder,
    pub(crate) skills: skill::Library,
    pub(crate) connections: connect::Connections,
    /// What was installed at the start, for the first toolbox to take.
    pub(crate) plugins: Mutex<Option<(Vec<plugin::held::Held>, Vec<String>)>>,
    pub(crate) rulebook: Arc<Rulebook>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) chosen: review::Chosen,
    pub(crate) course: Arc<crate::workflow::course::Course>,
    pub(crate) steering: Arc<palisade_workflow::steering::Steering>,
    pub(crate) buffers: Option<Arc<crate::drive::Buffers>>,
}

impl Setting {
    pub(crate) fn load(options: Options) -> Result<Self> {
        Self::load_asking(options, |_| Ok(false))
    }

    /// `trusts` is asked about a project's config that does more than narrow.
    pub(crate) fn load_asking(options: Options, trusts: fn(&str) -> Result<bool>) -> Result<Self> {
        let home = Home::find().map_err(usage)?;
        logging::start(&home.data, options.verbose);
        let (user, table) = config::load_with_table(&home.config).map_err(usage)?;
        let mut rulebook = Rulebook::open(&home.data).map_err(usage)?;
        let rules = rulebook.rules()?;
        policy::check_user(&rulebook)?;
        policy::check_environment(&rulebook)?;
        policy::supply_environment(&rules).map_err(usage)?;

        let root = root()?;
        let origin = options.launch.as_ref().and_then(|launch| launch.origin.as_ref());
        let project = Project::new(&home.data, origin.unwrap_or(&root));
        if origin.is_some() {
            let approved = project.grants::<Need>()?.all();
            Project::new(&home.data, &root).grants()?.change(|own| own.extend(approved))?;
        }
        // With hundreds installed, each takes a good part of the start.
        let (mut found, plugins) = std::thread::scope(|scope| {
            let list = || plugin::held::all(&home, &rulebook, Kind::Plugin);
            let plugins = Shelf::new(&home.data, Kind::Plugin).list.path.exists().then(|| scope.spawn(list));
            (skill::find(&home, &rulebook, &root), plugins.and_then(|thread| thread.join().ok()))
        });
        let claims = mcp::claims(&root).into_iter().chain(found.claims()).collect();
        let mut folder = Folder::read(&root, &user, &home.config, &project, claims).map_err(usage)?;
        match rules.objections(folder::forbids_trust) {
            [Some(_), _] => folder.trusted.clear(),
            _ if folder.ignored().is_none() => {}
            _ if folder.request().map_or(Ok(false), |request| trusts(&request))? => {
                rulebook.allow("trusting this folder", folder::forbids_trust)?;
                folder.trust(&project)?;
            }
            _ => {}
        }
        let (mut config, mut permissions) = folder.apply(table).map_err(usage)?;
        config.enter(options.environment.as_ref()).map_err(usage)?;
        crate::language::choose(&config);
        permissions.insert(0, ("config.toml".to_owned(), user.permissions));
        for socket in permissions.iter_mut().flat_map(|(_, own)| &mut own.sockets) {
            // They are judged by where they really are, and `/var/run` is a symlink.
            *socket = socket.canonical().unwrap_or(socket.clone());
        }
        let (offline, mirrors) = (options.offline || config.offline, palisade_sandbox::mirrors());
        let roles = options.launch.as_ref().map_or(Role::ALL.into(), |launch| launch.roles.clone());
        if !roles.contains(&Role::Browser) {
            let blocked_tools = vec![Pattern("browser.*".to_owned())];
            permissions
                .push(("this user's roles".to_owned(), Permissions { blocked_tools, ..Default::default() }));
        }
        rulebook.complete(Rules {
            desktop: config.desktop.open_to(&options).map_err(usage)?,
            permissions,
            mirrors,
            offline,
            withheld: Role::withheld(&roles),
            home: std::env::home_dir().unwrap_or_default().display().to_string(),
            ..Rules::default()
        });
        if let (Some((_, admin)), None, None) = (rules.policies.first(), &config.provider, &config.base_url) {
            let Defaults { provider, base_url, model, .. } = admin.defaults.clone();
            (config.provider, config.base_url, config.model) = (provider, base_url, config.model.or(model));
        }

        let rulebook = Arc::new(rulebook);
        let connections = connect::Connections::read(&home, &mut config);
        connections
            .names()
            .filter_map(palisade_bundle::connector_skill)
            .for_each(|text| found.add_connectors(text));
        let secrets = secret::vault(&mut config, root, &home, &rulebook);
        let secrets = Arc::new(secrets.context("cannot use the config").map_err(usage)?);
        let skills = skill::Library::of(found, &folder, &config);
        let setting = Self {
            buffers: crate::drive::Buffers::of(&options, &rulebook, &project),
            config,
            options,
            home,
            folder,
            skills,
            connections,
            plugins: plugins.into(),
            rulebook,
            secrets,
            chosen: Default::default(),
            course: Arc::default(),
            steering: Arc::default(),
        };
        let basic = setting.level() == Some(Level::Basic);
        setting.rulebook.enforce("the basic sandbox", |policy| {
            (basic && policy.restrict.sandbox == Some(Level::Full)).then_some("restrict.sandbox")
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
        self.rulebook.enforce(&format!("the {profile} profile"), too_wide)
    }

    pub(crate) fn project(&self) -> Result<Project> {
        Ok(Project::new(&self.home.data, &root()?))
    }

    pub(crate) fn shelf(&self, kind: Kind) -> Shelf {
        Shelf::new(&self.home.data, kind)
    }

    /// With why any installed plugin is left out.
    pub(crate) fn tools(&self) -> Result<(Toolbox, Vec<String>)> {
        let toolbox = palisade_catalogue::toolbox();
        let (bundled, stock) = palisade_bundle::plugins()?;
        for plugin in bundled {
            let plugin = crate::workflow::servers::outfit(self, plugin)?;
            let is_core = palisade_bundle::CORE.contains(&plugin.manifest().name.as_str());
            if is_core { toolbox.add_core(plugin) } else { toolbox.put(plugin) }?;
        }
        desktop::offer(self, &toolbox)?;
        let problems = [
            connect::bundled(self, &toolbox),
            plugin::held::load(self, &toolbox)?,
            self.skills.load(&self.rulebook, &stock, &toolbox),
            mcp::load(self, &toolbox),
        ]
        .concat();
        Ok((toolbox, problems))
    }

    pub(crate) fn toolbox(&self) -> Result<Toolbox> {
        let (toolbox, problems) = self.tools()?;
        tell(problems);
        Ok(toolbox)
    }

    pub(crate) fn runtime(&self) -> Result<Runtime> {
        Runtime::new(&self.home.cache, self.config.call_limits())
            .context("cannot start the WebAssembly engine")
    }

    pub(crate) fn sandbox(&self) -> Sandbox {
        Sandbox::start(self.level().unwrap_or(Level::Full), self.home.scratch())
    }

    pub(crate) fn surroundings(&self) -> Result<Arc<Surroundings>> {
        let surroundings = self.surroundings_at(".".as_ref(), &self.home.data, &self.home.cache)?;
        desktop::attach(self, &surroundings)?;
        tell(self.folder.notices.iter().cloned().chain(self.folder.ignored()));
        tell(review::folders::recover(&self.home.data, &surroundings));
        Ok(surroundings)
    }

    pub(crate) fn surroundings_at(
        &self,
        root: &Path,
        data: &Path,
        cache: &Path,
    ) -> Result<Arc<Surroundings>> {
        let mut reserved = self.home.reserved();
        reserved.extend(self.rulebook.extra_path().map(Path::to_owned));
        let mut workspace =
            Workspace::open(root, &reserved).context("cannot work in the current folder").map_err(usage)?;
        workspace.veil = Some(palisade_rules::Ignores::at);
        let project = Project::new(data, workspace.root());
        let origin = self.options.launch.as_ref().and_then(|launch| launch.origin.as_ref());
        let packages = origin.map_or(project.clone(), |origin| Project::new(data, origin));
        let readable = self.config.sandbox.read.iter().filter_map(|path| path.canonical().ok());
        let readable = readable.chain(origin.and_then(|origin| palisade_git::borrowed_objects(origin)));
        let commands = Commands {
            sandbox: self.sandbox(),
            level: self.level(),
            readable: readable.chain(palisade_git::UserFiles::find(workspace.root()).paths).collect(),
            variables: [&self.config.sandbox.env[..], &palisade_git::VARIABLES.map(str::to_owned)].concat(),
            courier: Box::new(self.config.git.courier()),
            librarian: crate::code::Keeper::new(self, cache.join("index").join(project.name())),
            caches: cache.join("packages").join(packages.name()),
        };
        let (book, follow) =
            (Arc::clone(&self.rulebook), self.connections.follower(&self.home, &self.config));
        let rulebook = Box::new(move || {
            book.rules().map(&follow).map_err(|error| format!("nothing runs, as {error:#}"))
        });
        let (audit, vault) = (Audit::new(&self.home.data), Arc::clone(&self.secrets));
        let chronicle = undo::chronicle(self, &workspace, &project);
        let mut notebook = memory::folders(self, &project, workspace.root());
        // A plugin's test cases have a data folder of their own, and none of the user's notes.
        if data != self.home.data {
            (notebook.user, notebook.shared) = (data.join("memory"), None);
        }
        let notebook = Arc::new(notebook);
        let first = Site::new(workspace, project, chronicle);
        Ok(Arc::new(Surroundings::new(
            first,
            audit,
            commands,
            rulebook,
            vault,
            notebook,
            palisade_net::dial,
        )?))
    }

    pub(crate) fn parts(&self, model: Model, attended: bool) -> Result<Arc<Parts>> {
        let is_task = self.options.launch.as_ref().is_some_and(|launch| launch.origin.is_some());
        let extra = is_task.then_some(WORKTREE).into_iter().chain(self.config.extra_prompt.as_deref());
        Ok(Arc::new(Parts {
            model: Arc::new(model),
            attended,
            system_prompt: self.config.system_prompt.clone(),
            extra_prompt: extra.map(str::to_owned).reduce(|first, next| format!("{first}\n\n{next}")),
            toolbox: self.toolbox()?,
            surroundings: self.surroundings()?,
            runtime: Arc::new(self.runtime()?),
        }))
    }

    pub(crate) fn session(&self, project: &Project) -> Result<Session> {
        let session = match &self.options.resumed {
            Some(wanted) => session::open(project, wanted)?,
            None if self.options.resume => {
                session::latest(project).context("cannot continue the last session")?.ok_or_else(|| {
                    usage(anyhow!("this folder has no session to continue; leave out --continue"))
                })?
            }
            None => Session::fresh(project),
        };
        // Now that the one to go on with is open, and so is spared.
        tell(self.config.retention_days.into_iter().flat_map(|days| session::expire(&self.home.data, days)));
        Ok(session)
    }
}

pub(crate) fn root() -> Result<std::path::PathBuf> {
    std::env::current_dir()
        .and_then(|folder| folder.canonical())
        .context("cannot work in the current folder")
        .map_err(usage)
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
pub(crate) fn tell(notices: impl IntoIterator<Item = String>) {
    for notice in notices {
        tracing::warn!("{notice}");
        // The log has it, if stderr has gone.
        let _ = writeln!(std::io::stderr(), "{}", draw::clean(&palisade_words::retold(&notice)));
    }
}
