//! Runs one session in a process of its own, for the front ends that have many.
//!
//! The process is this same binary, as `palisade drive`, started in the session's folder. So it has that folder's
//! config and trust, and the same policy as the REPL, and one that stalls or dies holds up no other. It reads a
//! [`Launch`] and then [`Order`]s, and writes [`Report`]s, as lines of JSON. Both ends are one build, so the lines
//! are no public format.

mod driver;
mod editor;
mod launch;
mod message;

pub use driver::{Driver, Error, Finished, Reports, Session};
pub use editor::{Bulletin, Editor, Errand, named_files};
pub use launch::{Choice, Launch, Role, Roles};
pub use message::{
    Ask, Message, Order, Past, Proposed, Question, Ready, Reply, Report, Terms, Verb, is_background,
};
pub use palisade_conversation::{Ending, Event, Kind, Mode};
