//! Starts confined processes.
//!
//! Linux and macOS each have a launcher, which gives each program a keeper. Windows has no sandbox, and
//! starts only programs that have no bounds.

#![allow(unsafe_code, reason = "forking and confining processes; each block says why it is safe")]

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
compile_error!("Palisade needs Linux, macOS or Windows");

mod caches;
mod credential;
mod environment;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(target_os = "macos", all(unix, test)))]
mod macos;
mod process;
mod protocol;
mod proxy;
mod readable;
#[cfg(unix)]
mod reports;
mod sandbox;
mod upstream;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(windows)]
use windows as system;

pub use caches::{MANIFESTS, seed_caches};
pub use credential::MAX_BODY_BYTES;
pub use environment::{environment, is_for_host_alone, keep_out_of, mirrors};
pub use palisade_platform::process::Streams;
pub use process::{Channel, Gatekeeper, Process};
pub use protocol::{Abilities, Bounds, Destination, Exit, Group, Mechanism, Program};
pub use proxy::{Judge, Proxy, Refusal};
pub use readable::{git_folder, repository, system_paths};
pub use sandbox::{Error, PACKAGED_LAUNCHER, Sandbox, is_packaged};
pub use system::run_if_launcher;
pub use upstream::{Route, Upstream};
