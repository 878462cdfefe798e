//! Takes a task's keys from whoever adds it to whichever runner gets it, through a named pipe and so never a disk.
//!
//! A pipe keeps what is in it while anybody has it open: first the sender, and then a runner that it has started.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};

use palisade_store::Project;
use serde::{Deserialize, Serialize};

use crate::store::{Entry, FOLDER};
use crate::{Error, Result, Setup, Task};

/// Enough for a full queue's, so that no sender waits.
const PIPE_BYTES: usize = 1 << 20;

/// Variables by their names.
pub(crate) type Values = BTreeMap<String, String>;

/// A task's id, its round, and the values of its terminal's `inherited`.
#[derive(Serialize, Deserialize)]
struct Parcel(String, u32, Values);

pub(crate) fn pipe(project: &Project) -> Result<File> {
    let path = project.path(FOLDER).join("handover");
    palisade_platform::pipe::named(&path).map_err(Error::io("open the pipe", &path))
}

/// Before the round is stored, and by one process at a time. The file has to stay open until there is a runner.
pub(crate) fn send(setup: &Setup, id: &str, round: u32) -> Option<File> {
    let send = || {
        let (mut pipe, names) = (pipe(&setup.folder.project)?, setup.terminal.inherited.iter());
        let values = names.filter_map(|name| Some((name.clone(), std::env::var(name).ok()?))).collect();
        // The first newline ends whatever a killed sender has left.
        let line = format!("\n{}\n", serde_json::to_string(&Parcel(id.to_owned(), round, values))?);
        if let Err(error) = palisade_platform::pipe::enlarge(&pipe, PIPE_BYTES) {
            tracing::debug!("the runner's pipe stays small: {error}");
        }
        pipe.write_all(line.as_bytes()).map(|()| pipe).map_err(Error::failed)
    };
    let tell =
        |error: &Error| setup.host.tell(format!("The task {id} gets its runner's variables: {error}."));
    setup.team.is_none().then(send)?.inspect_err(tell).ok()
}

/// What the embedded queue's runner has been sent.
#[derive(Default)]
pub(crate) struct Received {
    /// A worker has none.
    pipe: Option<File>,
    unread: Vec<u8>,
    rounds: BTreeMap<(String, u32), Values>,
}

impl Received {
    pub(crate) fn open(project: &Project) -> Self {
        let pipe =
            pipe(project).inspect_err(|error| tracing::warn!("tasks get the runner's variables: {error}"));
        Self { pipe: pipe.ok(), ..Self::default() }
    }

    /// After the records have been read, so that it has what was sent for each. It forgets the rounds that are over.
    pub(crate) fn collect(&mut self, all: &[Entry]) -> Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        match pipe.read_to_end(&mut self.unread) {
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(Error::failed(error)),
            _ => {}
        }
        let whole = self.unread.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
        let lines = self.unread[..whole].split(|&byte| byte == b'\n');
        let parcels = lines.filter_map(|line| serde_json::from_slice(line).ok());
        self.rounds.extend(parcels.map(|Parcel(id, round, values)| ((id, round), values)));
        self.unread.drain(..whole);
        self.rounds.retain(|(id, round), _| {
            let mut tasks = all.iter().map(|entry| &entry.record.task);
            !tasks.any(|task| task.id == *id && (task.round, task.state.has_ended()) > (*round, false))
        });
        Ok(())
    }

    /// There is nothing if the runner that was sent it has died.
    pub(crate) fn of(&self, task: &Task) -> Values {
        self.rounds.get(&(task.id.clone(), task.round)).cloned().unwrap_or_default()
    }
}
