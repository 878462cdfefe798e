//! `palisade:process/processes`: programs in the sandbox, with the authority of their call.

use std::sync::Arc;
use std::time::Duration;

use palisade_policy::{Access, Action, Authority, Confinement};
use palisade_sandbox::{Channel, Exit, Process, Program, Streams};
use wasmtime::component::Resource;

use crate::bindings::palisade::process::processes as wit;
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;
use crate::limits::Exceeded;

const MAX_CHILDREN: usize = 16;
/// Linux takes no longer argument.
const MAX_COMMAND_BYTES: usize = 128 << 10;

/// A program that is being set up.
pub struct Command {
    words: Vec<String>,
    streams: Streams,
}

/// A started program, with what it was given.
#[derive(Clone)]
pub struct Child {
    pub(crate) process: Arc<Process>,
    pub(crate) authority: Authority,
    confinement: Arc<Confinement>,
}

impl Call {
    fn plugin_name(&self) -> &str {
        &self.invocation.tool.plugin.manifest.name
    }

    async fn start(&mut self, command: Vec<String>, streams: Streams) -> Result<Child, Error> {
        if command.iter().map(String::len).sum::<usize>() >= MAX_COMMAND_BYTES {
            let message = format!("A command has at most {MAX_COMMAND_BYTES} bytes. Put the rest in a file.");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.permit(Action::Spawn(&command))?;
        let crate::Surroundings { workspace, commands, .. } = &*self.scope.surroundings;
        let access = self.authority.workspace_access();
        // A folder per authority, or a read-only command could leave a script for a wider one to run.
        let scratch = commands.sandbox.scratch(&format!("{}-{access:?}", self.plugin_name()).to_lowercase());
        let scratch = scratch.map_err(|error| Error::failed(&error))?;

        let folder = workspace.root().to_owned();
        let system =
            commands.system_paths.get_or_init(|| palisade_sandbox::system_paths(&folder, &commands.readable));
        let mut confinement = Confinement { open: system.clone(), closed: workspace.reserved().to_vec() };
        confinement.open.extend([(folder.clone(), access), (scratch.clone(), Access::Write)]);
        if access == Access::None {
            confinement.closed.push(folder.clone());
        }
        let environment = palisade_sandbox::environment(&scratch, &commands.variables);
        let program = Program { command, folder, environment, confinement };
        let process =
            commands.sandbox.spawn(&program, streams).await.map_err(|error| Error::failed(&error))?;
        let (authority, confinement) = (self.authority.clone(), Arc::new(program.confinement));
        Ok(Child { process: Arc::new(process), authority, confinement })
    }

    fn take_up(&self, name: &str) -> Result<Child, Error> {
        let child = self.scope.state().kept.get(self.plugin_name(), name);
        let covered = child.as_ref().is_none_or(|child| self.authority.covers(&child.authority));
        self.permit(Action::Attach { name, covered })?;
        child.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("no process is kept as {name}")))
    }

    fn keep_child(&mut self, child: Child, name: String) -> Result<(), Error> {
        self.permit(Action::Keep(&name))?;
        self.scope.state().kept.insert(self.plugin_name(), name, child.clone())?;
        self.children.retain(|other| !Arc::ptr_eq(&other.process, &child.process));
        Ok(())
    }

    fn process(&self, child: &Resource<Child>) -> wasmtime::Result<Arc<Process>> {
        Ok(Arc::clone(&self.table.get(child)?.process))
    }
}

impl wit::Host for Call {
    async fn kept(&mut self) -> wasmtime::Result<Vec<String>> {
        let permitted = self.permit(Action::ListKept).is_ok();
        Ok(if permitted { self.scope.state().kept.names(self.plugin_name()) } else { Vec::new() })
    }
}

impl wit::HostCommand for Call {
    async fn new(&mut self, program: String, mut words: Vec<String>) -> wasmtime::Result<Resource<Command>> {
        words.insert(0, program);
        self.memory.take(words.iter().map(|word| word.len() + size_of::<String>()).sum())?;
        self.lend(Command { words, streams: Streams::default() })
    }

    async fn merge_output(&mut self, command: Resource<Command>) -> wasmtime::Result<()> {
        self.table.get_mut(&command)?.streams.merge_output = true;
        Ok(())
    }

    async fn open_input(&mut self, command: Resource<Command>) -> wasmtime::Result<()> {
        self.table.get_mut(&command)?.streams.open_input = true;
        Ok(())
    }

    async fn spawn(&mut self, command: Resource<Command>) -> Answer<Resource<Child>> {
        self.children.retain(|child| child.process.is_alive());
        if self.children.len() >= MAX_CHILDREN {
            return Err(Exceeded::Count(MAX_CHILDREN, "running programs").into());
        }
        let Command { words, streams } = self.table.get(&command)?;
        match self.start(words.clone(), *streams).await {
            Ok(child) => {
                self.children.push(child.clone());
                self.lend(child).map(Ok)
            }
            Err(error) => Ok(Err(error)),
        }
    }

    async fn drop(&mut self, command: Resource<Command>) -> wasmtime::Result<()> {
        Ok(self.table.delete(command).map(drop)?)
    }
}

impl wit::HostChild for Call {
    async fn attach(&mut self, name: String) -> Answer<Resource<Child>> {
        match self.take_up(&name) {
            Ok(child) => self.lend(child).map(Ok),
            Err(error) => Ok(Err(error)),
        }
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
        let process = self.process(&child)?;
        Ok(process.write(&data).await.map_err(|error| Error::failed(&error)))
    }

    async fn alive(&mut self, child: Resource<Child>) -> wasmtime::Result<bool> {
        Ok(self.process(&child)?.is_alive())
    }

    async fn elapsed_ms(&mut self, child: Resource<Child>) -> wasmtime::Result<u64> {
        Ok(self.process(&child)?.elapsed().as_millis().try_into()?)
    }

    async fn access(&mut self, child: Resource<Child>, path: String) -> wasmtime::Result<wit::Access> {
        let confinement = &self.table.get(&child)?.confinement;
        let path = self.scope.surroundings.workspace.locate(&path);
        Ok(match path.map_or(Access::None, |path| confinement.access(&path)) {
            Access::None => wit::Access::None,
            Access::Read => wit::Access::Read,
            Access::Write => wit::Access::Write,
        })
    }

    async fn kill(&mut self, child: Resource<Child>) -> wasmtime::Result<()> {
        let process = self.process(&child)?;
        process.kill().await;
        Ok(())
    }

    async fn keep(&mut self, child: Resource<Child>, name: String) -> Answer<()> {
        let child = self.table.get(&child)?.clone();
        Ok(self.keep_child(child, name))
    }

    async fn drop(&mut self, child: Resource<Child>) -> wasmtime::Result<()> {
        Ok(self.table.delete(child).map(drop)?)
    }
}
