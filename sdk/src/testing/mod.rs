//! A fake host, so that plain `cargo test` can call a plugin's tools.
//!
//! In a native build, every capability is a fake with the signatures of the real one. They refuse what the plugin or
//! the tool has not declared.
//!
//! ```
//! use palisade_sdk::testing::{Host, json};
//! use palisade_sdk::{ErrorKind, Result, files, plugin, tool};
//!
//! /// Empty a file.
//! #[tool(read)]
//! fn clear(path: String) -> Result<String> {
//!     files::write(&path, b"").map(|()| "Emptied.".to_owned())
//! }
//!
//! plugin!(name: "tidy", tools: [clear], capabilities: [workspace]);
//!
//! # fn main() {
//! let mut host = Host::of::<Plugin>().file("a.txt", "text");
//! let refusal = host.call("clear", json!({"path": "a.txt"})).unwrap_err();
//! assert_eq!(refusal.kind, ErrorKind::Denied);
//! assert_eq!(host.read("a.txt").as_deref(), Some("text"));
//! # }
//! ```

pub mod assets;
pub mod code;
pub mod connection;
pub mod desktop;
pub mod files;
pub mod git;
pub mod http;
pub mod net;
pub mod notes;
pub mod process;
pub mod report;
pub mod secrets;
pub mod state;
pub mod subagents;
pub mod system;
pub mod tree;
mod world;

pub use serde_json::json;

use crate::bindings::exports::palisade::plugin::{about, tools};
use crate::{Effects, Part, Result};
pub use http::{Reply, Sent};
use world::World;

/// One session of a plugin that has been granted all that it asks for.
pub struct Host {
    tools: Vec<about::Tool>,
    run: fn(String, String) -> Result<Vec<Part>>,
    world: World,
}

impl Host {
    /// For the `Plugin` that `plugin!` defines. The workspace starts empty.
    pub fn of<P: about::Guest + tools::Guest>() -> Self {
        let about::Description { tools, requests, .. } = P::describe();
        Self { tools, run: P::call, world: World { requests, ..World::default() } }
    }

    /// Puts a file in the workspace.
    #[must_use]
    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.world.files.insert(path.to_owned(), content.into());
        self
    }

    /// Gives the plugin a file of its own, as a skill has.
    #[must_use]
    pub fn asset(mut self, name: &str, content: impl Into<Vec<u8>>) -> Self {
        self.world.assets.insert(name.to_owned(), content.into());
        self
    }

    /// Scripts the answer to a request. Several for one request are given in order, and the last
    /// one repeats.
    #[must_use]
    pub fn http(mut self, method: &str, url: &str, reply: Reply) -> Self {
        self.world.replies.entry((method.to_uppercase(), url.to_owned())).or_default().push_back(reply);
        self
    }

    /// Scripts a server at `name:port`. It is told of each event on a connection, and returns what it sends then.
    #[must_use]
    pub fn server(mut self, address: &str, respond: impl FnMut(net::Event<'_>) -> Vec<u8> + 'static) -> Self {
        self.world.servers.insert(address.to_owned(), Box::new(respond));
        self
    }

    /// Puts a file among the notes.
    #[must_use]
    pub fn note(mut self, place: &str, name: &str, text: &str) -> Self {
        self.world.notes.insert((place.to_owned(), name.to_owned()), text.to_owned());
        self
    }

    /// Sets the clock, which otherwise stays at the start of 1970.
    #[must_use]
    pub fn time(mut self, milliseconds: u64) -> Self {
        self.world.now_ms = milliseconds;
        self
    }

    /// Defines a secret, as the user's config would.
    #[must_use]
    pub fn secret(mut self, name: &str, origin: &str, value: &str) -> Self {
        self.world.secrets.insert(name.to_owned(), (origin.to_owned(), value.to_owned()));
        self
    }

    /// Answers a field of a connector's form. An address among them is granted.
    #[must_use]
    pub fn setting(mut self, name: &str, value: &str) -> Self {
        self.world.settings.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Gives a connector a secret of its form to reveal.
    #[must_use]
    pub fn login(self, name: &str, value: &str) -> Self {
        self.setting(&format!("secret:{name}"), name).secret(name, "", value)
    }

    /// Lets a connector change its service.
    #[must_use]
    pub fn writes(mut self) -> Self {
        self.world.writes = true;
        self
    }

    /// Scripts a program, with its arguments. It prints this and exits at once.
    #[must_use]
    pub fn program(mut self, words: &[&str], code: i32, stdout: &str, stderr: &str) -> Self {
        let script = process::Script { code, stdout: stdout.into(), stderr: stderr.into() };
        self.world.programs.insert(words.iter().map(ToString::to_string).collect(), script);
        self
    }

    /// Scripts what a subagent in this role reports.
    #[must_use]
    pub fn subagent(mut self, role: &str, report: Result<String>) -> Self {
        self.world.reports.insert(role.to_owned(), report);
        self
    }

    /// Scripts what the index knows.
    #[must_use]
    pub fn code(mut self, index: code::Index) -> Self {
        self.world.index = index;
        self
    }

    /// Turns the desktop on, with a screen of this size. A capture of it gives this PNG.
    #[must_use]
    pub fn screen(mut self, width: u32, height: u32, png: impl Into<Vec<u8>>) -> Self {
        self.world.screen = Some(((width, height), png.into()));
        self
    }

    /// Calls a tool, and returns its text.
    pub fn call(&mut self, tool: &str, arguments: serde_json::Value) -> Result<String> {
        let parts = self.parts(tool, arguments)?;
        Ok(Vec::from_iter(parts.iter().map(|part| String::from_utf8_lossy(&part.data))).join("\n"))
    }

    /// Calls a tool, and returns its result as it is.
    pub fn parts(&mut self, tool: &str, arguments: serde_json::Value) -> Result<Vec<Part>> {
        let declared = self.tools.iter().find(|declared| declared.name == tool);
        self.world.effects = Some(declared.map_or(Effects::empty(), |declared| declared.effects));
        (self.world.rehearsing, self.world.may_change) = (false, false);
        self.world.lend(|| (self.run)(tool.to_owned(), arguments.to_string()))
    }

    /// Ends the session and starts another. Files and lasting state stay.
    pub fn restart(&mut self) {
        self.world.state.remove(&state::Span::Session);
        self.world.shown.clear();
        self.world.kept.clear();
    }

    /// A file's text, as it is now.
    pub fn read(&self, path: &str) -> Option<String> {
        self.world.files.get(path).map(|content| crate::text::decode(content))
    }

    /// A note's text, as it is now.
    pub fn noted(&self, place: &str, name: &str) -> Option<&str> {
        self.world.notes.get(&(place.to_owned(), name.to_owned())).map(String::as_str)
    }

    /// The requests that were allowed, in order.
    pub fn sent(&self) -> &[Sent] {
        &self.world.sent
    }

    /// The changes that a connector has announced, in order.
    pub fn announced(&self) -> &[String] {
        &self.world.announced
    }

    /// What has been done on the desktop, in order.
    pub fn desktop(&self) -> &[desktop::Deed] {
        &self.world.deeds
    }

    /// The clock.
    pub fn now_ms(&self) -> u64 {
        self.world.now_ms
    }

    /// The programs that were started, in order, each with the input that it was given.
    pub fn started(&self) -> &[(Vec<String>, Vec<u8>)] {
        &self.world.started
    }

    /// All that the user was shown while calls ran.
    pub fn progress(&self) -> &str {
        &self.world.progress
    }

    /// The lines that were logged.
    pub fn log(&self) -> &[String] {
        &self.world.log
    }
}
