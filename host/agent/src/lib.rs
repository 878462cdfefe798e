//! The agent loop. It takes [`Command`]s and emits [`Event`]s, and knows no terminal and no tool
//! by name.

mod account;
mod agent;
mod aide;
mod calls;
mod questions;
mod review;
mod session;
mod turn;

pub use agent::{Handle, Parts, start, start_in};
pub use aide::{Advice, Aide, Desk, Planned};
pub use palisade_conversation::{
    Command, Emitter, Ending, Event, Kind, Mode, NEAR_LIMIT, NEXT_NEED, Transcript,
};
pub use session::Session;
