//! A loaded plugin: its manifest and grant at once, its code when first needed.

use std::io;
use std::sync::Arc;

use palisade_policy::Grant;
use palisade_store::Digest;
use tokio::sync::OnceCell;
use wasmtime::component::InstancePre;

use crate::call::Call;
use crate::{Dialect, Manifest, Outfit, Service};

/// The largest component that is loaded.
pub const MAX_COMPONENT_BYTES: usize = 128 << 20;

const SHELL_ON_WINDOWS: &str = "Run a PowerShell command, on Windows. This is not bash, and can be version 5.1, \
    which has no && or ||. Each starts in the workspace, with no input, and whatever it starts ends with it. \
    There is no sandbox, so the user approves each one: prefer the other tools for files, and this for git.";

type Source = Box<dyn Fn() -> io::Result<Vec<u8>> + Send + Sync>;

/// Why a plugin cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum LoadError {
    #[error("it is not a WebAssembly component")]
    NotComponent,
    #[error("it is damaged")]
    Damaged(#[from] wasmparser::BinaryReaderError),
    #[error("it has no manifest, so it has not been packed as a Palisade plugin")]
    NotPacked,
    #[error("its manifest is not valid: {0}")]
    Manifest(String),
    #[error("it imports {0}, which its manifest does not declare")]
    Undeclared(String),
    #[error("it imports {0}, which Palisade does not offer")]
    Foreign(String),
    #[error("it needs a newer Palisade, for {0}")]
    Newer(String),
    #[error("there is already a tool named {0}")]
    Duplicate(String),
    #[error("{0}")]
    Engine(String),
}

impl From<wasmtime::Error> for LoadError {
    fn from(error: wasmtime::Error) -> Self {
        Self::Engine(format!("{error:#}"))
    }
}

/// Some tools, with what they have been granted.
pub struct Plugin {
    pub(crate) manifest: Manifest,
    pub(crate) grant: Grant,
    /// Any other's text is untrusted.
    pub(crate) bundled: bool,
    /// `None` for a core one.
    pub(crate) identity: Option<String>,
    pub(crate) outfit: Option<Arc<dyn Outfit>>,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Component(Arc<Code>),
    Served(Arc<dyn Service>),
}

/// A component, which several plugins can share.
pub struct Code {
    pub(crate) digest: Digest,
    pub(crate) source: Source,
    pub(crate) native: Option<&'static [u8]>,
    pub(crate) dialect: Option<&'static dyn Dialect>,
    pub(crate) compiled: OnceCell<InstancePre<Call>>,
}

impl Code {
    /// `source` gives the bytes with this hash, and is called only if the cache has no native code for
    /// them. With a dialect, its own exports are called, and not Palisade's.
    pub fn new(
        digest: Digest,
        dialect: Option<&'static dyn Dialect>,
        source: impl Fn() -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self { digest, source: Box::new(source), native: None, dialect, compiled: OnceCell::new() })
    }

    /// One that was compiled with the host. `source` serves where the engine's settings differ from that build's.
    ///
    /// # Safety
    /// `native` is what wasmtime's `precompile_component` has made of the source. It is run unchecked.
    #[allow(unsafe_code, reason = "loading native code")]
    pub unsafe fn precompiled(
        digest: Digest,
        native: Option<&'static [u8]>,
        source: impl Fn() -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self { digest, source: Box::new(source), native, dialect: None, compiled: OnceCell::new() })
    }
}

impl Plugin {
    /// One with no grant.
    pub fn new(manifest: Manifest, code: Arc<Code>) -> Self {
        Self::with(manifest, Body::Component(code))
    }

    /// One with no grant, whose tools native code serves.
    pub fn served(manifest: Manifest, service: Arc<dyn Service>) -> Self {
        Self::with(manifest, Body::Served(service))
    }

    fn with(manifest: Manifest, body: Body) -> Self {
        Self { manifest, grant: Grant::default(), bundled: false, identity: None, outfit: None, body }
    }

    /// Says where it comes from. Its state, its caches and what the user allows it for good are then
    /// its own, and pass to no other plugin with its name.
    #[must_use]
    pub fn from_source(self, source: &str) -> Self {
        let name = &self.manifest.name;
        let identity = format!("{name}@{:.16}", Digest::of(format!("{name}\n{source}").as_bytes()));
        Self { identity: Some(identity), ..self }
    }

    /// Grants it this, whatever it asks for.
    #[must_use]
    pub fn granted(self, grant: Grant) -> Self {
        Self { grant, ..self }
    }

    /// Adds a connection to its grant, with the secrets that go in its requests. It can ask for no other host.
    #[must_use]
    pub fn connected(mut self, connection: palisade_policy::Connection, secrets: Vec<String>) -> Self {
        self.grant.hosts.extend(connection.hosts.clone());
        self.grant.secrets.extend(secrets);
        self.grant.disclosable.extend(connection.revealed.clone());
        (self.grant.any_host, self.grant.connection) = (false, Some(connection.into()));
        self
    }

    /// Gives it files, and more for its programs.
    #[must_use]
    pub fn outfitted(self, outfit: Arc<dyn Outfit>) -> Self {
        Self { outfit: Some(outfit), ..self }
    }

    /// Says that its code is part of Palisade.
    #[must_use]
    pub fn bundled(mut self) -> Self {
        self.bundled = true;
        if palisade_platform::WINDOWS && self.is_shell() {
            self.manifest.tools.iter_mut().for_each(|tool| tool.description = SHELL_ON_WINDOWS.to_owned());
        }
        self
    }

    pub(crate) fn is_shell(&self) -> bool {
        self.is_core() && self.manifest.name == "shell"
    }

    /// Whether it comes with Palisade, and is no skill.
    pub fn is_core(&self) -> bool {
        self.bundled && self.identity.is_none()
    }

    /// What it says of itself.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Its name, and a hash of its source.
    pub fn identity(&self) -> &str {
        self.identity.as_ref().unwrap_or(&self.manifest.name)
    }
}
