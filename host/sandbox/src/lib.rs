//! Starts confined processes.
//!
//! ```text
//! host ── launcher ── keeper ── program ── whatever it starts
//!                  └─ keeper ── program
//! ```
//!
//! The *launcher* is this same binary, started with an empty environment. It has one thread, so
//! it can fork safely, and holds no keys. It forks a *keeper* for each program. The keeper starts
//! the program under Landlock and seccomp, adopts its orphans, and kills them all once the host's
//! end of its socket closes, which also happens when the host is killed.
//!
//! At the full level the launcher is in namespaces of its own, and each program gets a read-only
//! view of the files. At both levels the keeper makes the program's connections for it.

#![allow(unsafe_code, reason = "forking and confining processes; each block says why it is safe")]

#[cfg(not(target_os = "linux"))]
compile_error!("Palisade's sandbox needs Linux");

mod caches;
mod descriptors;
mod environment;
mod fence;
mod keeper;
mod landlock;
mod launcher;
mod namespaces;
mod output;
mod process;
mod protocol;
mod proxy;
mod readable;
mod register;
mod sandbox;
mod seccomp;
mod supervisor;
mod tree;
mod upstream;

pub use caches::{MANIFESTS, seed_caches};
pub use environment::{environment, is_for_host_alone};
pub use launcher::run_if_launcher;
pub use output::Chunk;
pub use process::{Channel, Gatekeeper, Process, Streams};
pub use protocol::{Abilities, Bounds, Destination, Exit, Group, Program};
pub use proxy::{Judge, Proxy};
pub use readable::{git_folder, repository, system_paths};
pub use sandbox::{Error, Sandbox};
pub use upstream::Upstream;
