//! The sandbox on Linux.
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

mod enclosure;
mod fence;
mod handle;
mod keeper;
mod landlock;
mod launcher;
mod namespaces;
mod register;
mod seccomp;
mod supervisor;

pub(crate) use handle::Launcher;
pub use launcher::run_if_launcher;
use palisade_platform::linux::{descriptors, tree};
