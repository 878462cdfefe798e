//! `palisade:process/processes`: programs in the sandbox, with the authority of their call.

use std::sync::Arc;
use std::time::Duration;

use palisade_policy::{Access, Action, Authority, Effect};
use palisade_sandbox::{Bounds, Channel, Exit, Mechanism, Process, Program, Streams};
use wasmtime::component::Resource;

use crate::bindings::palisade::process::processes as wit;
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;
use crate::gate::Gate;
use crate::limits::Exceeded;

const MAX_CHILDREN: usize = 16;
const INPUT_WAIT: Duration = Duration::from_secs(10);

/// A program that is being set up.
pub struct Command {
    words: Vec<String>,
    streams: Streams,
    read_only: bool,
}

/// A started program, with what it was given.
#[derive(Clone)]
pub struct Child {
    /// Its handle.
    pub process: Arc<Process>,
    pub(crate) authority: Authority,
    pub(super) gate: Arc<Gate>,
    /// What was started.
    pub program: Arc<Program>,
    pub(super) streams: Streams,
    /// How long the user had taken over questions when it started.
    pub(super) waited_before: Duration,
}

impl Call {
    pub(crate) fn plugin_name(&self) -> &str {
        &self.invocation.tool.plugin.manifest.name
    }

    pub(crate) async fn take_up(&mut self, name: &str) -> Result<Child, Error> {
        let child = self.scope.state().kept.get(self.plugin_name(), name);
        let covered = child.as_ref().is_none_or(|child| self.gate.authority.covers(&child.authority));
        let judged = child.as_ref().is_none_or(|child| child.streams.terminal);
        self.gate.permit(Action::Attach { name, covered, judged }).await?;
        child.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("no process is kept as {name}")))
    }

    pub(crate) async fn keep_child(&mut self, child: Child, name: String) -> Result<(), Error> {
        if child.program.bounds.is_none() {
            return Err(Error::new(ErrorKind::Denied, "a run outside the sandbox ends with its call"));
        }
        self.gate.permit(Action::Keep(&name)).await?;
        self.scope.state().kept.insert(self.plugin_name(), name, child.clone())?;
        self.children.retain(|other| !Arc::ptr_eq(&other.process, &child.process));
        Ok(())
    }

    async fn lend_started(
        &mut self,
        words: Vec<String>,
        streams: Streams,
        outside: bool,
    ) -> Answer<Resource<Child>> {
        self.children.retain(|child| child.process.is_alive());
        if self.children.len() >= MAX_CHILDREN {
            return Err(Exceeded::Count(MAX_CHILDREN, "running programs").into());
        }
        let child = self.start(words, streams, outside).await;
        let child = child.and_then(|started| started.map_err(|error| Error::failed(&error)));
        self.children.extend(child.iter().cloned());
        self.lend_made(child)
    }

    /// Asks for the least that would let a child use a path. Returns whether that is to run outside.
    async fn way_on(&mut self, child: &Child, path: &str, writing: bool) -> Result<bool, Error> {
        let workspace = &self.scope.surroundings.workspace;
        let (path, bounds) = (workspace.locate(path)?, child.program.bounds.as_ref());
        let confinement =
            &bounds.ok_or_else(|| Error::new(ErrorKind::Invalid, "it ran outside the sandbox"))?.confinement;
        if confinement.closed.iter().any(|closed| path.starts_with(closed)) {
            return Err(Error::new(ErrorKind::Denied, "no approval opens it"));
        }
        let action = match self.sites.iter().any(|site| path.starts_with(site.workspace.root())) {
            true if confinement.hidden.contains(&path) => Action::Reveal(workspace.name(&path)),
            _ if !writing && path.exists() && confinement.access(&path) == Access::None => {
                Action::ReadOutside(&path)
            }
            _ => return Ok(true),
        };
        self.gate.permit(action).await.map(|()| false)
    }

    /// Keys that edit a line, or a line in pieces, would let a command pass that policy has not seen.
    async fn type_in(&mut self, child: &Child, data: Vec<u8>) -> Result<(), Error> {
        let mut text = String::from_utf8_lossy(&data).into_owned();
        if !matches!(data[..], [3 | 4]) {
            let edits = text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'));
            let Some(lines) = text.strip_suffix('\n').filter(|lines| !edits && !lines.ends_with('\\')) else {
                return Err(Error::new(
                    ErrorKind::Invalid,
                    "A terminal takes whole lines, with no control keys.",
                ));
            };
            let (words, folder) =
                (["bash", "-c", lines].map(str::to_owned).into(), child.process.folder().await);
            text = self.permit_start(words, true, folder).await?.remove(2) + "\n";
        }
        feed(child, text.as_bytes(), INPUT_WAIT).await
    }

    fn process(&self, child: &Resource<Child>) -> wasmtime::Result<Arc<Process>> {
        Ok(Arc::clone(&self.table.get(child)?.process))
    }
}

async fn feed(child: &Child, data: &[u8], patience: Duration) -> Result<(), Error> {
    let stuck = |_| Error::new(ErrorKind::TimedOut, "It is not reading its input.");
    let sent = tokio::time::timeout(patience, child.process.write(data)).await;
    sent.map_err(stuck)?.map_err(|error| Error::failed(&error))
}

impl wit::Host for Call {
    async fn kept(&mut self) -> wasmtime::Result<Vec<String>> {
        let permitted = self.gate.permit(Action::ListKept).await.is_ok();
        Ok(if permitted { self.scope.state().kept.names(self.plugin_name()) } else { Vec::new() })
    }
}

impl wit::HostCommand for Call {
    async fn new(&mut self, program: String, mut words: Vec<String>) -> wasmtime::Result<Resource<Command>> {
        words.insert(0, program);
        // Its one component serves every system, and the model is told which shell this one has.
        if let [_bash, _flag, script] = &mut words[..]
            && self.invocation.tool.plugin.is_shell()
        {
            words = palisade_platform::shell::command(std::mem::take(script));
        }
        self.memory.take(words.iter().map(|word| word.len() + size_of::<String>()).sum())?;
        self.lend(Command { words, streams: Streams::default(), read_only: false })
    }

    async fn merge_output(&mut self, command: Resource<Command>) -> wasmtime::Result<()> {
        self.table.get_mut(&command)?.streams.merge_output = true;
        Ok(())
    }

    async fn open_input(&mut self, command: Resource<Command>) -> wasmtime::Result<()> {
        self.table.get_mut(&command)?.streams.open_input = true;
        Ok(())
    }

    async fn read_only(&mut self, command: Resource<Command>) -> wasmtime::Result<()> {
        self.table.get_mut(&command)?.read_only = true;
        Ok(())
    }

    async fn open_terminal(&mut self, command: Resource<Command>) -> wasmtime::Result<()> {
        self.table.get_mut(&command)?.streams.terminal = true;
        Ok(())
    }

    async fn spawn(&mut self, command: Resource<Command>) -> Answer<Resource<Child>> {
        let (Command { words, streams, read_only }, whole) =
            (self.table.get(&command)?, Arc::clone(&self.gate));
        if *read_only {
            let mut authority = whole.authority.clone();
            authority.effects.retain(|effect| matches!(effect, Effect::Read | Effect::Execute));
            self.gate = Arc::new(Gate::new(&self.scope, authority, &self.invocation));
        }
        let started = self.lend_started(words.clone(), *streams, false).await;
        self.gate = whole;
        started
    }

    async fn drop(&mut self, command: Resource<Command>) -> wasmtime::Result<()> {
        Ok(self.table.delete(command).map(drop)?)
    }
}

impl wit::HostChild for Call {
    async fn attach(&mut self, name: String) -> Answer<Resource<Child>> {
        let child = self.take_up(&name).await;
        self.lend_made(child)
    }

    async fn read(
        &mut self,
        child: Resource<Child>,
        channel: wit::Channel,
        cursor: u64,
        wait_ms: u32,
    ) -> wasmtime::Result<wit::Chunk> {
        let channel = match channel {
            wit::Channel::Stdout => Channel::Stdout,
            wit::Channel::Stderr => Channel::Stderr,
        };
        let process = self.process(&child)?;
        let (chunk, exit) = process.read(channel, cursor, Duration::from_millis(wait_ms.into())).await;
        let exit = exit.map(|exit| match exit {
            Exit::Code(code) => wit::Exit::Code(code),
            Exit::Signal(signal) => wit::Exit::Signal(signal),
        });
        Ok(wit::Chunk { skipped: chunk.skipped, data: chunk.data, next: chunk.next, exit })
    }

    async fn write(&mut self, child: Resource<Child>, data: Vec<u8>) -> Answer<()> {
        Ok(match self.table.get(&child)?.clone() {
            child if child.streams.terminal => self.type_in(&child, data).await,
            child => feed(&child, &data, 3 * INPUT_WAIT).await,
        })
    }

    async fn alive(&mut self, child: Resource<Child>) -> wasmtime::Result<bool> {
        Ok(self.process(&child)?.is_alive())
    }

    async fn elapsed_ms(&mut self, child: Resource<Child>) -> wasmtime::Result<u64> {
        let child = self.table.get(&child)?;
        let waited = child.gate.waited().saturating_sub(child.waited_before);
        Ok(child.process.elapsed().saturating_sub(waited).as_millis().try_into()?)
    }

    async fn access(&mut self, child: Resource<Child>, path: String) -> wasmtime::Result<wit::Access> {
        let Some(Bounds { confinement, .. }) = &self.table.get(&child)?.program.bounds else {
            return Ok(wit::Access::Write);
        };
        let path = self.scope.surroundings.workspace.locate(&path);
        Ok(match path.map_or(Access::None, |path| confinement.access(&path)) {
            Access::None => wit::Access::None,
            Access::Read => wit::Access::Read,
            Access::Write => wit::Access::Write,
        })
    }

    async fn conceals(&mut self, child: Resource<Child>, path: String) -> wasmtime::Result<bool> {
        let (workspace, commands) = (&self.scope.surroundings.workspace, &self.scope.surroundings.commands);
        // Only confinement by mounts alone does, which is what lets files move on that ABI.
        let enclosed = commands
            .sandbox
            .abilities()
            .is_ok_and(|found| found.moves && found.mechanism == Ok(Mechanism::Landlock(1)));
        let (bounds, path) = (self.table.get(&child)?.program.bounds.as_ref(), workspace.locate(&path).ok());
        let nearest =
            path.as_ref().filter(|_| enclosed).and_then(|path| path.ancestors().find(|part| part.exists()));
        Ok(bounds.zip(nearest).is_some_and(|(Bounds { confinement, .. }, nearest)| {
            !confinement.open.iter().any(|(open, _)| open.starts_with(nearest) || nearest.starts_with(open))
        }))
    }

    async fn refusals(&mut self, child: Resource<Child>) -> wasmtime::Result<Vec<String>> {
        Ok(std::mem::take(&mut self.table.get(&child)?.gate.state().refusals))
    }

    async fn retry(
        &mut self,
        child: Resource<Child>,
        path: String,
        writing: bool,
    ) -> Answer<Resource<Child>> {
        let child = self.table.get(&child)?.clone();
        let outside = match self.way_on(&child, &path, writing).await {
            Ok(outside) => outside,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if outside {
            // What the first try has done must not pass for the approved run's work.
            child.process.kill().await;
            self.after_commands(false);
        }
        self.lend_started(child.program.command.clone(), child.streams, outside).await
    }

    async fn kill(&mut self, child: Resource<Child>) -> wasmtime::Result<()> {
        let process = self.process(&child)?;
        process.kill().await;
        Ok(())
    }

    async fn keep(&mut self, child: Resource<Child>, name: String) -> Answer<()> {
        let child = self.table.get(&child)?.clone();
        Ok(self.keep_child(child, name).await)
    }

    async fn drop(&mut self, child: Resource<Child>) -> wasmtime::Result<()> {
        Ok(self.table.delete(child).map(drop)?)
    }
}
