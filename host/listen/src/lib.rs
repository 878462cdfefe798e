//! Who may reach a port that Palisade listens on.
//!
//! A [`Listener`] serves a router, and passes it only requests whose `Host` and `Origin` are this
//! server's. Who the client is, how often it may ask and how much it may send are the router's to
//! decide, with [`token`], [`Rate`] and [`limit_body`].

mod body;
mod flags;
mod listener;
mod names;
mod problem;
mod rate;
pub mod token;

pub use body::limit_body;
pub use flags::Flags;
pub use listener::{Error, Listener, Peer};
pub use problem::Problem;
pub use rate::Rate;
