//! The plugins that a user has installed. One file lists them with their manifests, so starting up
//! opens no component.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use palisade_policy::Grant;
use palisade_runtime::{Code, Manifest, Plugin};
use palisade_store::Digest;
use serde::{Deserialize, Serialize};

use crate::Permission;

const VERSION: u32 = 1;

/// One installed plugin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Installed {
    /// The absolute path or the address that it came from, and that updates come from.
    pub source: String,
    /// The hash of its component.
    pub digest: Digest,
    /// The minisign signature that came with it, whoever made it.
    pub signature: Option<String>,
    /// Whether it is loaded.
    pub enabled: bool,
    /// What the user has granted.
    pub granted: BTreeSet<Permission>,
    /// The only folder of a workspace that it gets.
    pub folder: Option<PathBuf>,
    /// A copy of the one in its component.
    pub manifest: Manifest,
}

#[derive(Serialize, Deserialize)]
struct Stored<P> {
    version: u32,
    plugins: P,
}

/// Why the installed plugins cannot be read or changed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum ShelfError {
    #[error("cannot use {}", .0.display())]
    File(PathBuf, #[source] io::Error),
    #[error("{} has version {}, which needs a newer Palisade", .0.display(), .1)]
    Newer(PathBuf, u32),
    #[error(transparent)]
    Store(#[from] palisade_store::Error),
}

/// Where installed plugins are kept.
#[derive(Clone)]
pub struct Shelf(PathBuf);

impl Shelf {
    /// The one in this data folder.
    pub fn new(data: &Path) -> Self {
        Self(data.join("plugins"))
    }

    fn component_path(&self, digest: &Digest) -> PathBuf {
        self.0.join(format!("{digest}.wasm"))
    }

    /// All of them, by name.
    pub fn list(&self) -> Result<Vec<Installed>, ShelfError> {
        let path = self.0.join("installed.json");
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            read => read.map_err(|error| ShelfError::File(path.clone(), error))?,
        };
        let unreadable = |error: serde_json::Error| ShelfError::File(path.clone(), error.into());
        match serde_json::from_str::<Stored<&serde_json::value::RawValue>>(
            text.trim_start_matches('\u{feff}'),
        )
        .map_err(unreadable)?
        {
            Stored { version, .. } if version > VERSION => Err(ShelfError::Newer(path.clone(), version)),
            Stored { plugins, .. } => serde_json::from_str(plugins.get()).map_err(unreadable),
        }
    }

    /// The one with this name.
    pub fn find(&self, name: &str) -> Result<Option<Installed>, ShelfError> {
        Ok(self.list()?.into_iter().find(|plugin| plugin.manifest.name == name))
    }

    /// A component's bytes, if they are still what was installed.
    pub fn component(&self, digest: &Digest) -> io::Result<Vec<u8>> {
        let bytes = std::fs::read(self.component_path(digest))?;
        let whole = Digest::of(&bytes) == *digest;
        whole.then_some(bytes).ok_or_else(|| {
            io::Error::other("it has changed on disk; `palisade plugin update` fetches it again")
        })
    }

    /// A plugin with its grant. Its component is read when it is first compiled.
    pub fn load(&self, Installed { source, digest, granted, folder, manifest, .. }: Installed) -> Plugin {
        let (shelf, grant) = (self.clone(), Grant { folder, ..Permission::grant(&granted, &manifest) });
        Plugin::new(manifest, Code::new(digest.clone(), None, move || shelf.component(&digest)))
            .from_source(&source)
            .granted(grant)
    }

    /// Puts a plugin in place of the one with this name, with its component if that is new.
    /// `None` removes it. The list changes last, so a crash leaves it as it was.
    pub fn set(
        &self,
        name: &str,
        plugin: Option<Installed>,
        component: Option<&[u8]>,
    ) -> Result<(), ShelfError> {
        palisade_store::create_folder(&self.0)?;
        let failed = |error| ShelfError::File(self.0.clone(), error);
        let lock = std::fs::File::create(self.0.join("lock")).map_err(failed)?;
        lock.lock().map_err(failed)?;
        let mut plugins = self.list()?;
        let old: Vec<_> = plugins.extract_if(.., |plugin| plugin.manifest.name == name).collect();
        if let Some(component) = component {
            palisade_store::replace_file(&self.component_path(&Digest::of(component)), component)?;
        }
        plugins.extend(plugin);
        plugins.sort_by(|one, other| one.manifest.name.cmp(&other.manifest.name));
        let text = serde_json::to_vec(&Stored { version: VERSION, plugins: &plugins })
            .map_err(|error| failed(error.into()))?;
        palisade_store::replace_file(&self.0.join("installed.json"), &text)?;
        let unused = old.iter().filter(|old| plugins.iter().all(|plugin| plugin.digest != old.digest));
        unused
            .map(|old| self.component_path(&old.digest))
            .filter(|path| path.exists())
            .try_for_each(std::fs::remove_file)
            .map_err(failed)
    }
}
