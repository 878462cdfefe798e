//! The durable queue of tasks, embedded or on NATS JetStream.
//!
//! A task is one record, and every change to it is a compare-and-swap: by a [`Queue`] for a front end, or by the
//! [`Runner`] that has claimed it. The two stores differ only in where records and their parts are kept.

mod apply;
mod error;
mod events;
mod handover;
mod order;
mod queue;
mod record;
mod run;
mod setup;
mod store;
mod task;
mod webhook;

pub use error::{Error, ErrorKind, Result};
pub use events::Logged;
pub use queue::Queue;
pub use run::{Runner, WORKTREES, hold_still, remove_tree};
pub use setup::{Host, Login, Setup, Team, Terminal, Webhook};
pub use task::{Actor, FileChange, NewTask, Priority, State, Task};
