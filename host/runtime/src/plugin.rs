//! A loaded plugin: its manifest and grant at once, its code when first needed.

use std::io;

use palisade_policy::Grant;
use palisade_store::Digest;
use tokio::sync::OnceCell;

use crate::Manifest;
use crate::bindings::PluginPre;
use crate::call::Call;

/// The largest component that is loaded.
pub const MAX_COMPONENT_BYTES: usize = 128 << 20;

type Source = Box<dyn Fn() -> io::Result<Vec<u8>> + Send + Sync>;

/// Why a plugin cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum LoadError {
    #[error("it is larger than {} MiB", MAX_COMPONENT_BYTES >> 20)]
    TooLarge,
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

/// One component, with what it has been granted.
pub struct Plugin {
    pub(crate) manifest: Manifest,
    pub(crate) grant: Grant,
    /// Any other's text is untrusted.
    pub(crate) bundled: bool,
    pub(crate) digest: Digest,
    pub(crate) source: Source,
    pub(crate) compiled: OnceCell<PluginPre<Call>>,
}

impl Plugin {
    /// Loads a packed component, with no grant.
    pub fn load(component: Vec<u8>) -> Result<Self, LoadError> {
        if component.len() > MAX_COMPONENT_BYTES {
            return Err(LoadError::TooLarge);
        }
        let (manifest, digest) = (Manifest::of(&component)?, Digest::of(&component));
        Ok(Self::indexed(manifest, digest, move || Ok(component.clone())))
    }

    /// A plugin, with no grant, whose manifest and hash are known already. `source` gives its
    /// bytes, and is called only if the cache has no native code for them.
    pub fn indexed(
        manifest: Manifest,
        digest: Digest,
        source: impl Fn() -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            manifest,
            grant: Grant::default(),
            bundled: false,
            digest,
            source: Box::new(source),
            compiled: OnceCell::new(),
        }
    }

    /// Grants it all that it asks for.
    pub fn granted_its_requests(self) -> Result<Self, LoadError> {
        Ok(Self { grant: self.manifest.requested()?, ..self })
    }

    /// Grants it this, whatever it asks for.
    #[must_use]
    pub fn granted(self, grant: Grant) -> Self {
        Self { grant, ..self }
    }

    /// Says that it is part of Palisade.
    #[must_use]
    pub fn bundled(self) -> Self {
        Self { bundled: true, ..self }
    }

    /// What it says of itself.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }
}
