//! The author's side of a plugin: a new folder, its build, and its tests.
//!
//! This runs the author's compilers and tests with the user's own authority, so no tool may reach it.

mod cases;
mod error;
mod program;
mod project;
mod rust;
mod scaffold;
mod script;

pub use cases::Case;
pub use error::{Error, Result};
pub use project::{Language, Project};
pub use rust::Target;
pub use scaffold::scaffold;
