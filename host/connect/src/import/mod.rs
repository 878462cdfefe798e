//! Takes a connection from another tool's files. Nothing here runs a program or uses the network.
//!
//! The agent can write in the workspace. So a file there names no program, and does not say where a credential from
//! outside it goes.

mod aws;
mod ini;
mod kubeconfig;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Place, Source};

const MAX_BYTES: u64 = 8 << 20;

/// Whose files a login reads.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Importer {
    /// kubectl's.
    Kubeconfig,
    /// The AWS CLI's, and its variables.
    Aws,
}

/// What one context or profile gives.
#[derive(Default)]
pub struct Imported {
    /// Where it is from, for the user.
    pub about: String,
    /// Answers to the form's fields.
    pub settings: BTreeMap<&'static str, String>,
    /// By their names in the form, each with its value if that is to be stored.
    pub secrets: BTreeMap<&'static str, (Source, Option<String>)>,
    /// CAs, in PEM.
    pub authority: Option<String>,
}

/// A tool's files, once they are read.
pub trait Profiles {
    /// Those to choose from.
    fn names(&self) -> Vec<String>;

    /// The one that the tool itself would use, unless that has no name.
    fn usual(&self) -> Option<String>;

    /// `has_ca` says that the user gives the server's CA apart from it.
    fn take(&self, name: Option<&str>, has_ca: bool) -> Result<Imported, String>;
}

impl Importer {
    /// The field that chooses among its profiles.
    pub fn choice(self) -> &'static str {
        match self {
            Self::Kubeconfig => "context",
            Self::Aws => "profile",
        }
    }

    /// The field that names its files, in place of the usual ones.
    pub fn files(self) -> Option<&'static str> {
        (self == Self::Kubeconfig).then_some("kubeconfig")
    }

    /// Whether a form can put one of its secrets there. None is ever revealed.
    pub fn allows(self, place: &Place) -> bool {
        match self {
            Self::Kubeconfig => matches!(place, Place::Header(_) | Place::Certificate),
            Self::Aws => matches!(place, Place::Sigv4(_)),
        }
    }

    /// Reads them.
    pub fn open(self, files: Option<&str>, workspace: &Path) -> Result<Box<dyn Profiles>, String> {
        Ok(match self {
            Self::Kubeconfig => Box::new(kubeconfig::Kubeconfig::read(files, workspace)?),
            Self::Aws => Box::new(aws::Shared::read(workspace)?),
        })
    }
}

/// From the current folder, or with `~` from the home folder.
fn located(path: &Path, workspace: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => workspace.join(path),
    }
}

/// With no BOM and no CR, or `None` if there is no such file.
fn text_if_any(path: &Path) -> Result<Option<String>, String> {
    match palisade_secrets::text_in(path, MAX_BYTES) {
        Ok(text) => Ok(Some(text.replace("\r\n", "\n").replace('\r', "\n"))),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    }
}

/// A token, a key or a CA. What cannot be decoded is refused, as it would be stored changed.
fn text_of(path: &Path) -> Result<String, String> {
    let text = text_if_any(path)?.ok_or_else(|| format!("there is no file {}", path.display()))?;
    if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return Err(format!("cannot read {}: it is not text; save it as UTF-8", path.display()));
    }
    Ok(text)
}

/// Whether PEM has certificates and no key. A CA is stored with the connection, where no secret belongs.
pub fn is_authority(pem: &str) -> bool {
    pem.contains("BEGIN CERTIFICATE") && !pem.contains("PRIVATE KEY")
}

fn certificates(pem: String) -> Result<String, String> {
    is_authority(&pem)
        .then_some(pem)
        .ok_or_else(|| "its CA is not PEM certificates alone; --ca FILE gives another".to_owned())
}

fn untrusted(file: &Path, deed: &str) -> String {
    format!(
        "{} is in the workspace, where the agent can change it, and {deed}; move it out, or connect from another folder",
        file.display()
    )
}
