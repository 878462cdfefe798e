//! Runs tool calls in WebAssembly instances, and lends them capabilities.
//!
//! A [`Toolbox`] resolves what the model asked for to a [`Tool`]. The [`Runtime`] runs it in a
//! fresh instance, within a session's [`Scope`]. Whatever the instance then asks of the host goes
//! through `Gate::permit`, which asks the policy and writes the audit event.

#[allow(missing_docs, reason = "generated from the WIT")]
mod bindings;
mod cache;
mod call;
mod caller;
mod capability;
mod chronicle;
mod compiler;
mod describe;
mod dialect;
mod exchange;
mod gate;
mod guard;
mod limits;
mod manifest;
mod outcome;
mod plugin;
mod review;
mod runtime;
mod scope;
mod scrub;
mod service;
mod site;
mod surroundings;
mod toolbox;
mod vault;
mod workspace;

pub use bindings::{Error, ErrorKind, palisade::git::git::Update, palisade::notes::notes::Stored};
pub use call::{Invocation, Note, Observer};
pub use caller::Caller;
pub use capability::code::{Answering, Inquiry, Librarian};
pub use capability::git::{Courier, Errand, Running};
pub use capability::outfit::{Outfit, Provided};
pub use capability::process::Child;
pub use capability::{desktop::Desktop, net, notes::Notebook, subagents};
pub use chronicle::{Chronicle, Moment};
pub use describe::{about, describe};
pub use dialect::Dialect;
pub use gate::Answer;
pub use limits::Limits;
pub use manifest::{Manifest, Request, SECTION, Schema, ToolManifest};
pub use outcome::{Outcome, ToolResult, causes};
pub use palisade_waiting::{Reviewed, WAITING_LIST};
pub use plugin::{Code, LoadError, MAX_COMPONENT_BYTES, Plugin};
pub use review::Ruling;
pub use runtime::Runtime;
pub use scope::Scope;
pub use service::{Lease, Loan, Service};
pub use site::Site;
pub use surroundings::{Commands, Rulebook, Surroundings};
pub use toolbox::{Catalogue, Offer, Resolved, Tool, Toolbox};
pub use vault::{Terms, Vault, is_secret_name};
pub use workspace::{Shown, Veil, Workspace};
