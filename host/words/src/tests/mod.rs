//! The catalogue against itself and against the Rust that uses it, and the choice of a language.

mod calls;
mod choice;
mod faults;
mod messages;
