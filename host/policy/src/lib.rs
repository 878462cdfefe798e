//! Decides what a tool call may do. Nothing here does I/O, so every decision is testable from data.

mod action;
mod admin;
mod authority;
mod command;
mod confinement;
mod connection;
mod desktop;
mod exposure;
mod floor;
pub mod git_config;
mod grant;
mod host;
mod need;
mod pattern;
mod permissions;
pub mod protected;
mod review;
mod rules;

pub use action::{Action, Sent, Target, Transfer};
pub use admin::{AuditRules, Defaults, Level, Policy, Restrictions, Switches};
pub use authority::{Authority, Denial};
pub use command::{Parsed, programs};
pub use confinement::{Access, Confinement};
pub use connection::{Connection, Writes};
pub use desktop::{Gesture, Input, Unasked};
pub use exposure::Exposure;
pub use grant::{Capability, Effect, Effects, Grant, Profile};
pub use host::{Host, HostPattern, Reach};
pub use need::{Approvals, Need};
pub use pattern::{Expression, Pattern};
pub use permissions::Permissions;
pub use review::{Proposal, Review};
pub use rules::{Decision, Rules, Verdict};
