//! What keeps a turn on course: the guard, the starting pack, and what the user adds to it. Each part is an
//! [`Aide`](palisade_agent::Aide), and acts only through calls that pass the gate.

pub mod attach;
pub mod guard;
pub mod mention;
pub mod starter;
pub mod steering;
mod unread;

pub use unread::Unread;
