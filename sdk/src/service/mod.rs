//! What connectors share: their settings, errors, requests with paging and rate limits, and compact results.
//!
//! ```
//! use palisade_sdk::service::{Api, Fields, Next, limit};
//! use palisade_sdk::testing::{Host, Reply, json};
//! use palisade_sdk::{Result, path, plugin, tool};
//!
//! const API: Api = Api::new("Tracker");
//!
//! /// List a project's tasks.
//! #[tool(read, external)]
//! fn tasks(project: String, most: Option<u32>) -> Result<String> {
//!     let request = API.get(&path!("/projects/{}/tasks", project));
//!     let found = request.pages(limit(most), |reply, page| (page.items("").to_vec(), Next::link(reply)))?;
//!     Ok(found.lines("tasks", |task| format!("{} {}", task.text("/id"), task.line("/title"))))
//! }
//!
//! plugin!(name: "tracker", tools: [tasks], capabilities: [service, http]);
//!
//! # fn main() {
//! let page = Reply::new(200, r#"[{"id": 7, "title": "Mend the roof"}]"#);
//! let mut host = Host::of::<Plugin>()
//!     .setting("address", "https://tracker.test/api")
//!     .http("GET", "https://tracker.test/api/projects/a%20b/tasks", page);
//! assert_eq!(host.call("tasks", json!({"project": "a b"})).unwrap(), "7 Mend the roof");
//! # }
//! ```

mod conceal;
mod fault;
mod general;
mod pages;
mod rest;
mod shape;
mod table;
mod wire;

#[cfg(target_arch = "wasm32")]
use crate::bindings::palisade::service::connection;
#[cfg(not(target_arch = "wasm32"))]
use crate::testing::connection;
use crate::{Error, ErrorKind, Result};
pub use conceal::conceal;
pub use connection::{announce, setting};
pub use fault::{Cause, Fault, unless, unsure};
pub use pages::{Found, Next, limit};
pub use rest::{Api, Reply, Request, encoded};
pub use shape::{Fields, clip, compact, one_line, tail};
pub use table::Table;
pub use wire::Wire;

/// The command that connects it anew, in backticks.
pub fn reconnect() -> String {
    format!("`palisade connect {}`", setting("connector").as_deref().unwrap_or("NAME"))
}

/// A setting that the form demands.
pub fn required(name: &str) -> Result<String> {
    setting(name).ok_or_else(|| {
        Error::new(
            ErrorKind::Unauthenticated,
            format!("The connection has no {name}. The user can run {}.", reconnect()),
        )
    })
}

/// The value of a secret that the form says to reveal, unless it is optional and the user has given none.
pub fn secret(name: &str) -> Result<Option<String>> {
    setting(&format!("secret:{name}")).map(|own| crate::secrets::reveal(&own)).transpose()
}
