//! Windows, which has no sandbox. A program with no bounds runs in a job, so that all it starts ends with it.

use std::io;
use std::path::Path;
use std::sync::{Arc, Weak};

use palisade_platform::process::{self, Event, Lifeline, Running, Streams};
use palisade_policy::Level;
use tokio::sync::watch;

use crate::process::State;
use crate::{Abilities, Error, Exit, Gatekeeper, Process, Program};

const NONE: &str = "Palisade has none for Windows";

/// No other process is needed here.
pub fn run_if_launcher() {}

#[derive(Debug)]
pub(crate) struct Launcher(Vec<Weak<Lifeline>>);

impl Launcher {
    pub(crate) fn start(_: Level, _: &Path) -> io::Result<Self> {
        Ok(Self(Vec::new()))
    }

    pub(crate) fn abilities(&self) -> io::Result<Abilities> {
        let (namespaces, supervisor) = (Err(NONE.to_owned()), Err(NONE.to_owned()));
        Ok(Abilities { mechanism: Err(NONE.to_owned()), namespaces, moves: true, supervisor })
    }

    pub(crate) fn launch(
        &mut self,
        program: &Program,
        streams: Streams,
        _: Gatekeeper,
    ) -> Result<Process, Error> {
        if program.bounds.is_some() {
            return Err(Error::Refused(format!("this runs only in a sandbox, and {NONE}")));
        }
        let (publisher, state) = watch::channel(State::default());
        let hear = move |event: Event<'_>| {
            publisher.send_modify(|state| match event {
                Event::Wrote(channel, bytes) => state.outputs[channel].push(bytes),
                Event::Ended(code) => {
                    (state.exit, state.gone) = (Some(code.map_or(Exit::KILLED, Exit::Code)), true)
                }
            })
        };
        let name = program.command.first().map_or("", String::as_str);
        let Running { lifeline, input, direct } =
            process::command(&program.command, &program.folder, &program.environment)
                .and_then(|command| process::run(command, streams, hear))
                .map_err(|error| Error::Refused(format!("cannot start {name}: {error}")))?;
        let lifeline = Arc::new(lifeline);
        self.0.retain(|earlier| earlier.strong_count() > 0);
        self.0.push(Arc::downgrade(&lifeline));
        Ok(Process::new(state, input, direct, lifeline))
    }

    pub(crate) fn is_running(&mut self) -> bool {
        true
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.0.iter().filter_map(Weak::upgrade).for_each(|lifeline| lifeline.cut());
    }
}
