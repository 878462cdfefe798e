//! Decides what a tool call may do. Nothing here does I/O, so every decision is testable from data.

mod action;
mod authority;
mod confinement;
mod grant;

pub use action::{Action, Target};
pub use authority::{Authority, Decision, Denial};
pub use confinement::{Access, Confinement};
pub use grant::{Capability, Effect, Effects, Grant, Profile};
