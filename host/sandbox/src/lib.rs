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

#![allow(unsafe_code, reason = "forking and confining processes; each block says why it is safe")]

#[cfg(not(target_os = "linux"))]
compile_error!("Palisade's sandbox needs Linux");

mod environment;
mod keeper;
mod landlock;
mod launcher;
mod output;
mod process;
mod protocol;
mod readable;
mod sandbox;
mod seccomp;
mod tree;

pub use environment::environment;
pub use launcher::run_if_launcher;
pub use output::Chunk;
pub use process::{Channel, Process, Streams};
pub use protocol::{Exit, Program};
pub use readable::system_paths;
pub use sandbox::{Error, Sandbox};
