//! Works out what a program gets from the authority of its call, and starts it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use palisade_platform::path::Canonical;
use palisade_policy::{Access, Action, Authority, Confinement, Effect, Level, Profile, Rules};
use palisade_sandbox::{Bounds, Destination, Gatekeeper, Group, Program, Proxy, Streams};

use super::outfit::{self, Provided};
use super::process::Child;
use crate::bindings::{Error, ErrorKind};
use crate::call::Call;
use crate::gate::Gate;
use crate::{Note, Surroundings, causes};

/// Linux takes no longer argument.
const MAX_COMMAND_BYTES: usize = 128 << 10;

fn gatekeeper(gate: Arc<Gate>) -> Gatekeeper {
    Box::new(move |destination| {
        let gate = Arc::clone(&gate);
        Box::pin(async move {
            match destination {
                Destination::Port(port) => gate.permit_process(Action::Port(port)).await,
                Destination::Socket(path) => gate.permit_process(Action::Socket(&path)).await,
                Destination::Listener => Err(gate.refuse(
                    "listening on a port: the admin policy's `allow.listeners` forbids it".to_owned(),
                )),
                Destination::Remote(address) => {
                    Err(gate.refuse(format!("connecting straight to {address}: only $HTTPS_PROXY leads out")))
                }
            }
            .is_ok()
        })
    })
}

impl Call {
    /// The inner error is the sandbox's, for a program that policy has let start.
    pub(crate) async fn start(
        &mut self,
        words: Vec<String>,
        streams: Streams,
        outside: bool,
    ) -> Result<Result<Child, palisade_sandbox::Error>, Error> {
        if words.iter().map(String::len).sum::<usize>() >= MAX_COMMAND_BYTES {
            let message = format!("A command has at most {MAX_COMMAND_BYTES} bytes. Put the rest in a file.");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let surroundings = Arc::clone(&self.scope.surroundings);
        // With no sandbox, each command is a run outside it.
        let level = if outside { Err(String::new()) } else { level(&surroundings, &*surroundings.rules()?)? };
        if let Some(cause) = level.as_ref().err().filter(|cause| !cause.is_empty())
            && !std::mem::replace(&mut self.scope.state().told_of_no_sandbox, true)
        {
            (self.invocation.observer)(Note::Notice(format!("{cause}so every command needs approval.")));
        }
        let words = self.permit_start(words, level.is_ok(), None).await.map_err(|refusal| Error {
            message: level.clone().err().unwrap_or_default() + &refusal.message,
            ..refusal
        })?;

        let rules = surroundings.rules()?;
        let authority =
            Authority { profile: rules.cap(self.gate.authority.profile), ..self.gate.authority.clone() };
        let Provided { folder, apart, readable, variables, .. } = self.provided(&authority).await?;
        let folder = folder.unwrap_or_else(|| surroundings.workspace.root().to_owned());
        let mut program = Program { command: words, folder, environment: Vec::new(), bounds: None };
        let proxy = if let Ok(level) = level {
            self.confine(&mut program, level, &authority, &rules, readable)?
        } else {
            let (own, known) = (palisade_platform::process::variables(), surroundings.vault.known());
            let own =
                own.filter(|(_, value)| !known.iter().any(|secret| value.to_string_lossy().trim() == secret));
            program.environment = own.filter(|(name, _)| !name.ends_with("_API_KEY")).collect();
            self.commands.outside = true;
            None
        };

        if apart {
            for site in self.scope.sites() {
                let root = site.workspace.root();
                palisade_sandbox::keep_out_of(
                    palisade_sandbox::repository(root).unwrap_or(root),
                    &mut program.environment,
                );
            }
        }
        program.environment.extend(variables);

        let gatekeeper = gatekeeper(Arc::clone(&self.gate));
        let process = match surroundings.commands.sandbox.spawn(&program, streams, gatekeeper).await {
            Ok(process) => Arc::new(process),
            Err(error) => return Ok(Err(error)),
        };
        self.sites.iter().for_each(|site| site.guard.watch(&process, authority.has(Effect::Write)));
        if let Some(proxy) = proxy {
            let (serving, ended) =
                (proxy.serve(Arc::clone(&self.gate), Arc::clone(&surroundings.upstream)), process.ended());
            tokio::spawn(async {
                tokio::select! { () = serving => (), () = ended => () }
            });
        }
        Ok(Ok(Child {
            process,
            authority,
            gate: Arc::clone(&self.gate),
            program: Arc::new(program),
            streams,
            waited_before: self.gate.waited(),
        }))
    }

    /// Returns the command that may run, which the user can have changed.
    pub(super) async fn permit_start(
        &mut self,
        mut words: Vec<String>,
        confined: bool,
        folder: Option<PathBuf>,
    ) -> Result<Vec<String>, Error> {
        while let Err(refusal) = self.judge(&words, confined, folder.as_deref()).await {
            let edited = self.gate.take_edit().ok_or(refusal)?;
            self.remarks.push(format!("The user changed the command to: {edited}"));
            words = palisade_platform::shell::command(edited);
        }
        Ok(words)
    }

    async fn judge(&mut self, words: &[String], confined: bool, folder: Option<&Path>) -> Result<(), Error> {
        let (authority, folder) = (&self.gate.authority, folder.unwrap_or(self.sites[0].workspace.root()));
        let sites = self.sites.iter().filter(|_| authority.workspace_access() == Access::Write);
        let loss = sites
            .filter_map(|site| site.chronicle.as_ref())
            .find_map(|chronicle| chronicle.irreversible(words, folder));
        // There the question is another one, or there is none.
        if let Some(loss) = loss.as_ref().filter(|_| !confined || authority.profile == Profile::Trusted) {
            (self.invocation.observer)(Note::Notice(format!("This command cannot be undone ({loss}).")));
        }
        self.gate.state().loss = loss;
        self.gate.permit(if confined { Action::Spawn(words) } else { Action::Outside(words) }).await
    }

    /// The temp folders and the caches. Each authority has its own, or a narrow command could leave a
    /// script for a wider one to run.
    pub(crate) fn places(&self, authority: &Authority) -> Result<(Group, PathBuf), Error> {
        let (commands, guard) = (&self.scope.surroundings.commands, &self.scope.surroundings.guard);
        let (access, networked) = (authority.workspace_access(), authority.has(Effect::External));
        let plugin = &self.invocation.tool.plugin;
        let beside = plugin.manifest.requests.iter().find_map(|request| request.attributes.get("beside"));
        let beside = beside.filter(|_| plugin.is_core());
        // One that has no use for the workspace, as the browser, joins the usual commands for their servers.
        let joined = if beside.is_some() && !authority.effects.contains(&Effect::Read) {
            Access::Write
        } else {
            access
        };
        let owner = beside.map_or(plugin.identity(), String::as_str);
        // A short name leaves room for a socket's.
        let owner = owner.rsplit('@').next().unwrap_or_default();
        let name = format!("{owner}-{joined:?}{}", if networked { "-net" } else { "" }).to_lowercase();
        let group = commands.sandbox.group(&name).map_err(|error| Error::failed(&error))?;
        let caches =
            guard.caches(&commands.caches.join(name), access != Access::None).unwrap_or_else(|error| {
                tracing::warn!("package caches last only for this session: {}", causes(&error));
                group.temp.join("caches")
            });
        Ok((group, caches))
    }

    /// What the plugin's outfit adds, with its secrets among the variables.
    async fn provided(&mut self, authority: &Authority) -> Result<Provided, Error> {
        let Some(outfit) = self.invocation.tool.plugin.outfit.clone() else { return Ok(Provided::default()) };
        let (group, caches) = self.places(authority)?;
        let mut provided =
            outfit.provide(&caches, &group.temp.with_file_name("own")).map_err(outfit::failed)?;
        for (variable, secret) in std::mem::take(&mut provided.secrets) {
            provided.variables.push((variable, self.disclose(secret).await?.into()));
        }
        Ok(provided)
    }

    /// Gives the program its bounds and its environment, and returns its proxy if it has one.
    fn confine(
        &mut self,
        program: &mut Program,
        level: Level,
        authority: &Authority,
        rules: &Rules,
        readable: Vec<PathBuf>,
    ) -> Result<Option<Proxy>, Error> {
        let surroundings = Arc::clone(&self.scope.surroundings);
        let (workspace, commands, guard) =
            (&surroundings.workspace, &surroundings.commands, &surroundings.guard);
        let (access, networked) = (authority.workspace_access(), authority.has(Effect::External));
        let (group, caches) = self.places(authority)?;

        let system =
            surroundings.system_paths.get_or_init(|| palisade_sandbox::system_paths(workspace.root()));
        let mut confinement = Confinement {
            open: system.clone(),
            closed: workspace.reserved().to_vec(),
            ..Confinement::default()
        };
        let configured = commands.readable.iter().filter(|_| rules.allow(|allow| allow.read_outside));
        let mut approved = self.gate.opened_paths(&self.scope);
        // One that has become a symlink is no longer what was approved.
        approved.retain(|path| {
            path.canonical().is_ok_and(|real| real == *path)
                && self.gate.allows(&self.scope, rules, Action::ReadOutside(path))
        });
        confinement
            .open
            .extend(configured.cloned().chain(approved).chain(readable).map(|path| (path, Access::Read)));
        let roots: Vec<_> = match authority.grant.folder {
            None => self.sites.iter().flat_map(|site| site.guard.roots()).cloned().collect(),
            Some(_) => {
                // Or it would read the rest through the repository around the workspace, or a worktree's history.
                let repository = palisade_sandbox::repository(workspace.root());
                let history = repository.and_then(palisade_sandbox::git_folder);
                confinement
                    .open
                    .retain(|(open, _)| ![repository, history.as_deref()].contains(&Some(open.as_path())));
                workspace.granted(&authority.grant).into_iter().collect()
            }
        };
        confinement.open.extend(roots.into_iter().map(|root| (root, access)));
        confinement.open.extend([(group.temp.clone(), Access::Write), (caches.clone(), Access::Write)]);

        if authority.grant.folder.is_some()
            && guard.roots().iter().any(|root| confinement.access(root) != Access::None)
        {
            let message =
                "commands can read all of this workspace, so a plugin that has only a folder can run none";
            return Err(Error::new(ErrorKind::Denied, message));
        }
        if access == Access::None {
            confinement.closed.extend_from_slice(guard.roots());
        } else {
            for site in self.sites.clone() {
                let revealed =
                    |path: &Path| self.gate.allows(&self.scope, rules, Action::Reveal(workspace.name(path)));
                let covered = site.guard.before_command(&mut confinement, &group, level, access, revealed);
                let covered = covered.map_err(|error| Error::failed(&error))?;
                self.gate.state().secrets_exposed |= covered.secrets_exposed;
                let hidden = covered.hidden.map(|path| workspace.name(&path).display().to_string());
                (self.commands.inside, self.commands.hidden) = (true, self.commands.hidden.take().or(hidden));
                self.announce(site.placed(covered.notices));
            }
            confinement.tidy();
        }

        let proxy = networked.then(Proxy::open).transpose().map_err(|error| Error::failed(&error))?;
        let defaults = rules.policies.iter().flat_map(|(_, policy)| policy.defaults.environment.keys());
        let configured = commands.variables.iter().filter(|_| rules.allow(|allow| allow.pass_variables));
        let extra: Vec<String> = defaults
            .filter(|name| !palisade_sandbox::is_for_host_alone(name))
            .chain(configured)
            .cloned()
            .collect();
        program.environment = palisade_sandbox::environment(
            &group.temp,
            &caches,
            proxy.as_ref().map(Proxy::url).as_deref(),
            &extra,
        );
        if let Some(proxy) = proxy.as_ref().filter(|_| rules.allow(|allow| allow.credential_proxy)) {
            let granted = surroundings
                .vault
                .terms()
                .iter()
                .filter(|terms| authority.grant.secrets.contains(&terms.name));
            let variables = granted
                .filter_map(|terms| Some((terms.variable.clone()?, proxy.url_for(&terms.name).into())));
            program.environment.extend(variables);
        }
        let listen = rules.allow(|allow| allow.listeners);
        let loopback = networked && rules.allow(|allow| allow.local_ports);
        program.bounds = Some(Bounds {
            confinement,
            group,
            proxy: proxy.as_ref().map(|proxy| proxy.port),
            listen,
            loopback,
        });
        Ok(proxy)
    }
}

impl Surroundings {
    /// Whether one of the host's own helpers may start. On Windows it gets no sandbox, which a policy or
    /// the user can rule out.
    pub fn admit_helper(&self, helper: &str) -> Result<(), Error> {
        if palisade_platform::WINDOWS
            && let rules = self.rules()?
            && rules.allow(|allow| allow.run_outside)
        {
            return level(self, &rules).map(drop);
        }
        self.level(helper).map(drop)
    }
}

/// The level that commands run at, or why there is none. It is an error if more is demanded.
pub(crate) fn level(
    Surroundings { commands, .. }: &Surroundings,
    rules: &Rules,
) -> Result<Result<Level, String>, Error> {
    let abilities = commands.sandbox.abilities().map_err(|error| Error::failed(&error))?;
    let level = abilities.level();
    let shortfall = match (abilities.mechanism, abilities.namespaces) {
        (Err(cause), _) => format!("There is no sandbox ({cause}), and "),
        (Ok(_), Err(cause)) => format!("Only the basic sandbox is there ({cause}), and "),
        (Ok(_), Ok(())) => String::new(),
    };
    let [by_admin, _] =
        rules.objections(|policy| (policy.restrict.sandbox > level).then_some("restrict.sandbox"));
    let by_user = commands
        .level
        .filter(|_| commands.level > level)
        .map(|asked| format!("the {asked} one was asked for"));
    match by_admin.map(|denial| denial.to_string()).or(by_user) {
        Some(demand) => Err(Error::new(ErrorKind::Denied, shortfall + &demand)),
        None => Ok(level.ok_or(shortfall)),
    }
}
