//! The language servers and debug adapters on this machine, and the check after edits. The `lsp` and `debug`
//! plugins are the clients; this finds the programs, and opens their files to the sandbox.

pub mod adapters;
mod installed;
pub mod servers;
