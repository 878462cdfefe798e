//! Lends the sandboxed tools to other agents, as an MCP server.
//!
//! A [`Lender`] holds what all clients share. Each client is a guest with a scope of its own, and each of its
//! calls is a turn, which passes the gate, the journal and the hooks as a call of Palisade's own model does.

mod approval;
mod call;
mod floor;
mod guest;
mod handler;
mod http;
mod lender;
mod listing;
mod mark;
mod notes;
mod relay;
mod stdio;

pub use lender::{Lender, Owner, Skill, Terms};
pub use mark::Mark;
pub use stdio::StdioError;

/// What an agent should know to use the tools well. It is for a file of standing instructions too.
pub const ADVICE: &str = "\
- Start each task by calling `context_pack` with the task in full. It returns the files, code, callers, tests, \
decisions and past fixes that matter, so search further only for what it lacks.
- Record lessons with `memory_add`: the cause of a hard bug, a decision and its reason, a correction from the user. \
Keep to one subject a note, and leave secrets out. `memory_search` finds earlier notes.";

/// Room for the largest file that can be written, as JSON.
const MAX_MESSAGE_BYTES: usize = 24 << 20;
