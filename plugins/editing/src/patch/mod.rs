//! Patches, in memory. Either form is read into the same sections (`parse`), and each hunk is found by
//! its lines (`locate`) and spliced in (`apply`).

mod apply;
mod locate;
mod parse;
#[cfg(test)]
mod tests;

pub use apply::{created, updated};
pub use parse::{Action, Hunk, Section, sections};
