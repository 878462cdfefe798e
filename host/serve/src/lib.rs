//! The REST API and the web console's server, for one folder.
//!
//! It runs no agent itself. Each session is a process that [`palisade_drive`] starts, each task is the queue's, and
//! administration runs the commands that a user would. What it adds is who may ask for which, and the events, numbered.

mod api;
mod approval;
mod changes;
mod error;
mod event;
mod logins;
mod server;
mod sessions;
mod users;

pub use error::Error;
pub use server::{Server, Settings, Setup};
pub use sessions::served_path;
pub use users::{User, Users};
