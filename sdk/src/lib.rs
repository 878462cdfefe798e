//! Write a Palisade plugin in Rust. A tool is a typed, documented function, and its schema is
//! derived from its parameters.
//!
//! ```
//! use palisade_sdk::{Result, files::File, plugin, tool};
//!
//! /// Count the words in a file.
//! #[tool(read)]
//! fn count(
//!     /// Relative to the workspace.
//!     path: String,
//! ) -> Result<String> {
//!     let bytes = File::open(&path)?.read_all()?;
//!     Ok(String::from_utf8_lossy(&bytes).split_whitespace().count().to_string())
//! }
//!
//! plugin!(name: "words", tools: [count], capabilities: [workspace]);
//!
//! # fn main() {
//! let tool = palisade_sdk::describe::<count>();
//! assert_eq!(tool.description, "Count the words in a file.");
//! assert_eq!(
//!     tool.schema,
//!     r#"{"type":"object","properties":{"path":{"description":"Relative to the workspace.","type":"string"}},"required":["path"]}"#
//! );
//! # }
//! ```

mod error;
pub mod files;
mod random;
mod response;
mod schema;
pub mod service;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
pub mod text;
mod tool;

/// The bindings generated from `wit/`.
#[allow(missing_docs, unsafe_code, clippy::undocumented_unsafe_blocks)]
pub mod bindings {
    wit_bindgen::generate!({
        path: ["../wit/plugin.wit", "../wit/workspace.wit", "../wit/process.wit", "../wit/git.wit", "../wit/http.wit", "../wit/net.wit", "../wit/notes.wit", "../wit/secrets.wit", "../wit/service.wit", "../wit/state.wit", "../wit/agent.wit", "../wit/code.wit", "../wit/desktop.wit", "../wit/world.wit"],
        world: "palisade:host/plugin",
        generate_all,
        pub_export_macro: true,
        default_bindings_module: "::palisade_sdk::bindings",
        additional_derives: [PartialEq],
    });
}

#[cfg(target_arch = "wasm32")]
pub use bindings::palisade::{
    agent::subagents, code::graph as code, desktop::desktop, git::git, http::client as http, net::tcp as net,
    notes::notes, plugin::assets, plugin::report, plugin::system, process::processes as process,
    secrets::secrets, state::state, workspace::tree,
};
#[cfg(not(target_arch = "wasm32"))]
pub use testing::{
    assets, code, desktop, git, http, net, notes, process, report, secrets, state, subagents, system, tree,
};

pub use bindings::exports::palisade::plugin::about::Effects;
pub use bindings::palisade::plugin::types::{Error, ErrorKind, Part};
pub use error::Result;
pub use palisade_sdk_macros::tool;
pub use tool::{IntoParts, Tool, call, describe};
pub use {schemars, serde, serde_json};
