//! What keeps a turn on course: the guard, the starting pack, and what the user adds to it. Each part is an
//! [`Aide`](palisade_agent::Aide), and acts only through calls that pass the gate.

pub mod attach;
pub mod guard;
pub mod mention;
pub mod starter;
pub mod steering;
mod unread;

pub use unread::Unread;

// Until their callers name the crates.
pub use palisade_catalogue::Ranked;
pub use palisade_checks as verify;
pub use palisade_checks::command;
pub use palisade_hooks as format;
pub use palisade_hooks as hooks;
pub use palisade_rules as rules;
pub use palisade_rules::{Ignores, is_rules};
pub use palisade_subagents::{Agency, Role, Subagents};
pub use palisade_toolchain::{adapters, servers};
