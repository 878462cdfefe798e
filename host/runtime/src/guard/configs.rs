//! Lets git change its config at the full level, without a command ever writing the real one.
//!
//! A symlink is mounted over it. Git follows that to a private copy, and after the command the
//! harmless part of what it changed there is applied.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use palisade_sandbox::Group;
use palisade_store::Digest;

use super::baseline::{self, Mender};
use super::read_small;

/// By the copy's path: the real config, and what both held.
#[derive(Default)]
pub(super) struct Copies(BTreeMap<PathBuf, (PathBuf, Vec<u8>)>);

impl Copies {
    /// Returns the symlink to mount over `config`.
    pub(super) fn hand_out(&mut self, config: &Path, group: &Group) -> io::Result<PathBuf> {
        let name = format!(".git-config-{:.16}", Digest::of(config.as_os_str().as_encoded_bytes()));
        let (bytes, copy, link) = (read_small(config)?, group.temp.join(&name), group.register.join(&name));
        if read_small(&copy).ok().as_ref() != Some(&bytes) {
            Mender { roots: std::slice::from_ref(&group.temp), aside: &group.temp }
                .write(&copy, &bytes, 0o600)?;
        }
        if !link.is_symlink() {
            palisade_platform::fs::symlink(&copy, &link)?;
        }
        self.0.insert(copy, (config.to_owned(), bytes));
        Ok(link)
    }

    pub(super) fn take_back(&mut self, mender: &Mender<'_>) -> Vec<String> {
        let mut notices = Vec::new();
        for (copy, (config, handed)) in &mut self.0 {
            let Some(changed) = read_small(copy).ok().filter(|bytes| bytes != handed) else { continue };
            let apply = || {
                let (real, harmless) = (read_small(config)?, baseline::harmless(handed, &changed));
                // The guard of another folder in this repository can have applied it already.
                if real != *handed && real != harmless {
                    return Err(io::Error::other("it has been changed from outside too"));
                }
                if harmless != real {
                    mender.overwrite(config, &harmless)?;
                }
                (harmless != changed).then(|| mender.keep(config, &changed)).transpose()
            };
            notices.extend(match apply() {
                Ok(kept) => kept.map(|kept| baseline::undone(&mender.name(config), Some(kept))),
                Err(error) => {
                    Some(format!("A command's change to {} is not applied: {error}.", mender.name(config)))
                }
            });
            *handed = changed;
        }
        notices
    }
}
