//! What the fakes share while a call runs, and the checks that they all make.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use super::{Reply, Sent, process, state};
use crate::bindings::exports::palisade::plugin::about::Request;
use crate::{Effects, Error, ErrorKind, Result};

thread_local! {
    /// Tools reach their capabilities through free functions, and each test has a thread.
    static CURRENT: RefCell<World> = RefCell::default();
}

#[derive(Default)]
pub(super) struct World {
    pub(super) requests: Vec<Request>,
    /// Those of the tool that is running, if one is.
    pub(super) effects: Option<Effects>,
    pub(super) files: BTreeMap<String, Vec<u8>>,
    pub(super) shown: BTreeMap<String, Vec<u8>>,
    pub(super) assets: BTreeMap<String, Vec<u8>>,
    /// Those that were asked for.
    pub(super) modes: BTreeMap<String, u32>,
    pub(super) rehearsing: bool,
    /// By method and address.
    pub(super) replies: BTreeMap<(String, String), VecDeque<Reply>>,
    pub(super) sent: Vec<Sent>,
    pub(super) servers: BTreeMap<String, super::net::Server>,
    /// By place and name.
    pub(super) notes: BTreeMap<(String, String), String>,
    pub(super) now_ms: u64,
    /// How many random bytes have been given out.
    pub(super) drawn: u64,
    /// Each one's origin and value.
    pub(super) secrets: BTreeMap<String, (String, String)>,
    pub(super) state: BTreeMap<state::Span, BTreeMap<String, String>>,
    pub(super) programs: BTreeMap<Vec<String>, process::Script>,
    pub(super) started: Vec<(Vec<String>, Vec<u8>)>,
    pub(super) kept: BTreeMap<String, process::Run>,
    /// By role.
    pub(super) reports: BTreeMap<String, Result<String>>,
    pub(super) index: super::code::Index,
    /// Its size, and what a capture gives.
    pub(super) screen: Option<(super::desktop::Extent, Vec<u8>)>,
    pub(super) deeds: Vec<super::desktop::Deed>,
    /// A connector's.
    pub(super) settings: BTreeMap<String, String>,
    pub(super) writes: bool,
    pub(super) announced: Vec<String>,
    /// Whether the running call has announced a change.
    pub(super) may_change: bool,
    pub(super) progress: String,
    pub(super) log: Vec<String>,
}

impl World {
    pub(super) fn lend<T>(&mut self, call: impl FnOnce() -> T) -> T {
        CURRENT.set(std::mem::take(self));
        let result = call();
        *self = CURRENT.take();
        result
    }

    pub(super) fn has(&self, effects: Effects) -> bool {
        self.effects.is_some_and(|declared| declared.contains(effects))
    }

    pub(super) fn permit(&self, capability: &str, effects: Effects) -> Result<()> {
        let Some(declared) = self.effects else {
            return Err(denied("A test can use a capability only within `testing::Host::call`."));
        };
        if !self.requests.iter().any(|request| request.capability == capability) {
            return Err(denied(format!("`{capability}` is not among the plugin's capabilities.")));
        }
        match (effects - declared).iter_names().next() {
            Some((effect, _)) => {
                Err(denied(format!("The tool does not declare the `{}` effect.", effect.to_lowercase())))
            }
            None => Ok(()),
        }
    }

    /// The words of an attribute of a capability that the plugin asks for.
    pub(super) fn listed(&self, capability: &str, attribute: &str) -> Vec<&str> {
        let requests = self.requests.iter().filter(|request| request.capability == capability);
        let attributes =
            requests.flat_map(|request| &request.attributes).filter(|(name, _)| name == attribute);
        attributes.flat_map(|(_, value)| value.split_whitespace()).collect()
    }
}

pub(super) fn with<T>(work: impl FnOnce(&mut World) -> T) -> T {
    CURRENT.with_borrow_mut(work)
}

/// Does the work if the plugin asks for the capability and the tool declares the effects.
pub(super) fn permitted<T>(
    capability: &str,
    effects: Effects,
    work: impl FnOnce(&mut World) -> Result<T>,
) -> Result<T> {
    with(|world| world.permit(capability, effects).and_then(|()| work(world)))
}

pub(super) fn denied(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Denied, message)
}

pub(super) fn missing(name: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("{name} does not exist."))
}

/// A path in its plain form, which is empty for the workspace itself.
pub(super) fn inside(path: &str) -> Result<String> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !["", "."].contains(part)) {
        if path.starts_with('/') || part == ".." && parts.pop().is_none() {
            return Err(denied(format!("{path} is outside the workspace.")));
        }
        parts.extend((part != "..").then_some(part));
    }
    Ok(parts.join("/"))
}
