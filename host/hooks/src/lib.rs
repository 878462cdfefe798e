//! The user's own commands around the model's calls: hooks and formatters. Each runs as a call of its own, through
//! the gate and in the sandbox.

mod format;
mod hooks;
mod program;

pub use format::{Formatter, Formatting};
pub use hooks::{EndHooks, Hook, ToolHooks};
pub use program::Station;
