//! Native code on disk, so that a component is compiled once per machine.
//!
//! An entry is the SHA-256 of the code in hex, then the code. The host runs it as its own, so the
//! folder must be one that no plugin or command can write.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::PathBuf;

use palisade_platform::fs::{MetadataExt, Stat, is_own};
use palisade_store::Digest;
use wasmtime::Engine;
use wasmtime::component::Component;

const MAX_BYTES: u64 = 512 << 20;
const CHECKSUM_BYTES: usize = 64;

pub(crate) struct Cache {
    pub(crate) folder: PathBuf,
}

impl Cache {
    fn path(&self, engine: &Engine, digest: &Digest) -> PathBuf {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        self.folder.join(format!("{digest}-{:016x}", settings.finish()))
    }

    #[allow(unsafe_code, reason = "loading native code")]
    pub(crate) fn load(&self, engine: &Engine, digest: &Digest) -> wasmtime::Result<Component> {
        let mut file = File::open(self.path(engine, digest))?;
        let status = file.status()?;
        let private = is_own(&status) && status.mode() & 0o022 == 0;
        wasmtime::ensure!(private, "another user could have written the entry");
        let mut entry = Vec::new();
        file.read_to_end(&mut entry)?;
        let (checksum, code) = entry.split_at_checked(CHECKSUM_BYTES).unwrap_or_default();
        wasmtime::ensure!(Digest::of(code).as_str().as_bytes() == checksum, "the entry is damaged");
        // SAFETY: these are the bytes that `save` got from `Component::serialize`: only this user
        // can write the file, the sandbox closes its folder, and the checksum rules out damage.
        unsafe { Component::deserialize(engine, code) }
    }

    pub(crate) fn save(&self, digest: &Digest, component: &Component) -> wasmtime::Result<()> {
        let code = component.serialize()?;
        let entry = [Digest::of(&code).as_str().as_bytes(), &code].concat();
        palisade_store::replace_file(&self.path(component.engine(), digest), &entry)?;
        Ok(self.prune()?)
    }

    /// Removes the oldest entries past the cap.
    fn prune(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in std::fs::read_dir(&self.folder)? {
            let entry = entry?;
            let metadata = entry.metadata()?;
            entries.push((metadata.modified()?, metadata.len(), entry.path()));
        }
        entries.sort();
        let mut kept = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            kept += bytes;
            if kept > MAX_BYTES {
                std::fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
