//! What the keepers of one group know of each other: who listens where, and who is still running.
//! Each fact is an empty file, in a folder that no program can write.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use rustix::fs::Stat;

use super::tree;

/// A socket's state in `/proc/net/tcp`.
const LISTENING: &str = "0A";

pub(crate) struct Register(pub(crate) PathBuf);

impl Register {
    fn note(&self, fact: &str) -> io::Result<()> {
        File::create(self.0.join(fact)).map(drop)
    }

    fn has(&self, fact: &str) -> bool {
        self.0.join(fact).exists()
    }

    pub(crate) fn note_listener(&self, socket: &OwnedFd) -> io::Result<()> {
        self.note(&format!("socket-{}", rustix::fs::fstat(socket)?.st_ino))
    }

    /// Whether nothing but the group listens on a port. `None` if nothing does, so that a program
    /// can wait for its own server to come up.
    pub(crate) fn owns_port(&self, port: u16) -> io::Result<Option<bool>> {
        let (suffix, mut owned) = (format!(":{port:04X}"), None);
        for table in ["/proc/net/tcp", "/proc/net/tcp6"].map(File::open).into_iter().flatten() {
            for line in BufReader::new(table).lines().skip(1) {
                let line = line?;
                let fields: Vec<&str> = line.split_whitespace().collect();
                // Listeners come first.
                let [_, local, _, LISTENING, _, _, _, _, _, inode, ..] = fields[..] else { break };
                if local.ends_with(&suffix) {
                    owned = Some(owned.unwrap_or(true) && self.has(&format!("socket-{inode}")));
                }
            }
        }
        Ok(owned)
    }

    pub(crate) fn note_path(&self, file: &Stat) -> io::Result<()> {
        self.note(&Self::path_fact(file))
    }

    pub(crate) fn owns_path(&self, file: &Stat) -> bool {
        self.has(&Self::path_fact(file))
    }

    /// With its time, as the number of a removed file is soon used again.
    fn path_fact(file: &Stat) -> String {
        format!("file-{}-{}-{}.{}", file.st_dev, file.st_ino, file.st_mtime, file.st_mtime_nsec)
    }

    /// Notes that this keeper has programs in the background.
    pub(crate) fn stay(&self) -> io::Result<()> {
        self.note(&format!("keeper-{}", std::process::id()))
    }

    pub(crate) fn leave(&self) {
        // Most never stayed.
        let _ = std::fs::remove_file(self.0.join(format!("keeper-{}", std::process::id())));
    }

    /// Whether another of the group's commands left this process in the background.
    pub(crate) fn is_background(&self, pid: i32) -> bool {
        std::iter::successors(tree::parent(pid), |&pid| tree::parent(pid))
            .any(|ancestor| self.has(&format!("keeper-{ancestor}")))
    }
}
