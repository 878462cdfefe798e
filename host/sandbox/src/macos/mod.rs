//! The sandbox on macOS. `sandbox-exec` confines each program, and its keeper is a thread of the
//! host's. Nothing here is particular to macOS but that program, so its tests run on Linux too.

#![cfg_attr(not(target_os = "macos"), allow(dead_code, reason = "only its tests are built"))]

mod keeper;
mod seatbelt;

use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Mutex;
use std::thread::JoinHandle;

use palisade_policy::Level;

use crate::protocol::DESCRIPTORS;
use crate::{Abilities, Mechanism};

/// No other process is needed here.
pub fn run_if_launcher() {}

#[derive(Debug)]
pub(crate) struct Launcher {
    keepers: Mutex<Vec<(UnixStream, JoinHandle<()>)>>,
}

impl Launcher {
    pub(crate) fn start(_: Level, _: &Path) -> io::Result<Self> {
        Ok(Self { keepers: Mutex::default() })
    }

    pub(crate) fn abilities(&self) -> io::Result<Abilities> {
        let mechanism = seatbelt::probe().map(|()| Mechanism::Seatbelt);
        Ok(Abilities { mechanism, namespaces: Ok(()), moves: true, supervisor: Ok(()) })
    }

    pub(crate) fn launch(&self, descriptors: &[BorrowedFd<'_>; DESCRIPTORS]) -> io::Result<()> {
        let [socket, input, output, errors] = descriptors.map(|descriptor| descriptor.try_clone_to_owned());
        let (socket, streams) = (UnixStream::from(socket?), [input?, output?, errors?]);
        let mut keepers = self.keepers.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        keepers.retain(|(_, thread)| !thread.is_finished());
        keepers.push((
            socket.try_clone()?,
            std::thread::Builder::new().spawn(move || keeper::run(&socket, streams))?,
        ));
        Ok(())
    }

    pub(crate) fn is_running(&mut self) -> bool {
        true
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        let keepers =
            std::mem::take(self.keepers.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner));
        // Either fails only for a keeper that has ended.
        keepers.iter().for_each(|(socket, _)| drop(socket.shutdown(std::net::Shutdown::Read)));
        keepers.into_iter().for_each(|(_, thread)| drop(thread.join()));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{Channel, Exit, Process, Program, Streams};

    #[tokio::test]
    async fn a_program_is_reported_when_it_exits_and_what_it_left_ends_with_the_launcher() {
        let launcher = Launcher::start(Level::Full, "/".as_ref()).unwrap();
        let command = ["/bin/sh", "-c", "/bin/sleep 600 & exit 3"].map(str::to_owned).into();
        let program = Program { command, folder: "/".into(), environment: Vec::new(), bounds: None };
        let nobody = Box::new(|_| Box::pin(async { false }) as _);
        let process = Process::start(&program, Streams::default(), nobody, |descriptors| {
            Ok(launcher.launch(descriptors)?)
        });
        let process = process.await.unwrap();
        assert_eq!(process.read(Channel::Stdout, 0, Duration::from_secs(60)).await.1, Some(Exit::Code(3)));
        assert!(process.is_alive());
        drop(launcher);
        tokio::time::timeout(Duration::from_secs(60), process.ended()).await.unwrap();
    }
}
