//! The plugins and skills that a user has installed. One file lists those of a kind with their
//! manifests, so starting up opens no package.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use palisade_policy::Grant;
use palisade_runtime::{Code, Manifest, Plugin};
use palisade_store::{Digest, Document, Result};
use serde::{Deserialize, Serialize};

use crate::{Permission, Source, plain};

/// What a package holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A component.
    Plugin,
    /// A folder with a `SKILL.md`, as a tar file.
    Skill,
}

impl Kind {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Plugin, Self::Skill];

    /// What its file's name ends with.
    pub fn extension(self) -> &'static str {
        if self == Self::Plugin { "wasm" } else { "tar" }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Plugin { "plugin" } else { "skill" })
    }
}

/// One installed plugin or skill.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Installed {
    /// The absolute path or the address that it came from, and that updates come from.
    pub source: String,
    /// The commit, or the registry's manifest, that the source led to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// Whether it came in an export, which can name any source.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub carried: bool,
    /// The hash of its package.
    pub digest: Digest,
    /// The minisign signature that came with it, whoever made it.
    pub signature: Option<String>,
    /// Whether it is loaded.
    pub enabled: bool,
    /// What the user has granted.
    pub granted: BTreeSet<Permission>,
    /// The only folder of a workspace that it gets.
    pub folder: Option<PathBuf>,
    /// What its package says of itself.
    pub manifest: Manifest,
}

impl Installed {
    /// What its permissions come to.
    pub fn grant(&self) -> Grant {
        Grant { folder: self.folder.clone(), ..Permission::grant(&self.granted, &self.manifest) }
    }

    /// What its identity is made of. An export's word gives it nothing of one that was really fetched there.
    pub fn origin(&self) -> String {
        format!("{}{}", if self.carried { "an export of\n" } else { "" }, Source::origin(&self.source))
    }

    /// As a plugin, with its grant. `component` is called when it is first compiled.
    pub fn load(self, component: impl Fn() -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Plugin {
        let (grant, origin) = (self.grant(), self.origin());
        let code = Code::new(self.digest, plain::dialect(&self.manifest), component);
        Plugin::new(self.manifest, code).from_source(&origin).granted(grant)
    }
}

/// Where those of one kind are kept.
#[derive(Clone)]
pub struct Shelf {
    kind: Kind,
    /// Whether its packages go by their names, and not their digests.
    exported: bool,
    /// The file that lists them.
    pub list: Document,
}

impl Shelf {
    /// The one in this data folder.
    pub fn new(data: &Path, kind: Kind) -> Self {
        Self {
            kind,
            exported: false,
            list: Document { path: data.join(format!("{kind}s/installed.json")), field: "plugins" },
        }
    }

    /// The one that `export` writes in a folder.
    pub fn exported(folder: &Path, kind: Kind) -> Self {
        Self {
            kind,
            exported: true,
            list: Document { path: folder.join(format!("{kind}s.json")), field: "plugins" },
        }
    }

    /// Where it keeps a package.
    pub fn package_path(&self, name: &str, digest: &Digest) -> PathBuf {
        let stem = if self.exported { name } else { digest.as_str() };
        self.list.path.with_file_name(format!("{stem}.{}", self.kind.extension()))
    }

    /// All of them, by name.
    pub fn list(&self) -> Result<Vec<Installed>> {
        self.list.read()
    }

    /// The one with this name.
    pub fn find(&self, name: &str) -> Result<Option<Installed>> {
        Ok(self.list()?.into_iter().find(|plugin| plugin.manifest.name == name))
    }

    /// A package's bytes, if they are still what was installed.
    pub fn package(&self, name: &str, digest: &Digest) -> io::Result<Vec<u8>> {
        let bytes = std::fs::read(self.package_path(name, digest))?;
        let whole = Digest::of(&bytes) == *digest;
        whole.then_some(bytes).ok_or_else(|| {
            io::Error::other(format!(
                "it has changed on disk; `palisade {} update` fetches it again",
                self.kind
            ))
        })
    }

    /// Puts one in place of the one with this name, with its package if that is new. `None` removes
    /// it. A crash leaves the list whole, and every package that it names.
    pub fn set(&self, name: &str, plugin: Option<Installed>, package: Option<&[u8]>) -> Result<()> {
        let mut old = Vec::new();
        let plugins = self.list.change(|plugins: &mut Vec<Installed>| {
            old.extend(plugins.extract_if(.., |plugin| plugin.manifest.name == name));
            plugins.extend(plugin);
            plugins.sort_by(|one, other| one.manifest.name.cmp(&other.manifest.name));
            let store =
                |bytes| palisade_store::replace_file(&self.package_path(name, &Digest::of(bytes)), bytes);
            package.map_or(Ok(()), store).map_err(io::Error::other)
        })?;
        for unused in old.iter().filter(|old| plugins.iter().all(|plugin| plugin.digest != old.digest)) {
            // It may be gone already, and nothing refers to it.
            drop(std::fs::remove_file(self.package_path(name, &unused.digest)));
        }
        Ok(())
    }
}
