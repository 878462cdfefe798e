//! Gets what a source holds, without looking into it.

mod download;
mod git;
mod registry;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use palisade_packages::Source;
use palisade_platform::path::Canonical;
use palisade_runtime::MAX_COMPONENT_BYTES;
use tempfile::TempDir;

use crate::status::usage;
use crate::wiring::Setting;
use crate::{config, input};
pub(crate) use download::{download, stream};

const MAX_SIGNATURE_BYTES: usize = 1 << 20;

pub(crate) struct Fetched {
    /// In a form that works from any folder.
    pub(crate) source: String,
    pub(crate) revision: Option<String>,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    File {
        /// With the folder that it is in, which can be all that names a skill.
        name: PathBuf,
        bytes: Vec<u8>,
        signature: Option<String>,
    },
    Disk {
        /// A file or a folder.
        path: PathBuf,
        /// No link in it may lead out of this canonical folder.
        bounds: PathBuf,
        /// What it is in, unless it is the user's.
        held: Option<TempDir>,
    },
}

pub(super) async fn fetch(setting: &Setting, source: &Source) -> Result<Fetched> {
    let (revision, content) = match source {
        Source::Path(path) => return local(path).map_err(usage),
        Source::Git(place) => git::check_out(setting, place).await?,
        Source::Image(image) => registry::pull(setting, image).await?,
        Source::Download(url) => {
            let bytes = download(setting, url, MAX_COMPONENT_BYTES).await?;
            let bytes =
                bytes.context("the server has no such file; for a git repository, put `git+` first")?;
            let mut beside = url.clone();
            beside.set_path(&format!("{}.minisig", url.path()));
            let signature =
                download(setting, &beside, MAX_SIGNATURE_BYTES).await.context("cannot get its signature")?;
            let signature = signature.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned());
            (None, Content::File { name: url.path().into(), bytes, signature })
        }
    };
    Ok(Fetched { source: source.to_string(), revision, content })
}

/// The last part can be a link that is moved to each new version, so it is not followed.
pub(crate) fn lasting(path: &Path) -> Result<String> {
    let path = std::path::absolute(path)?;
    let real = match path.parent().zip(path.file_name()) {
        Some((folder, name)) => folder.canonical().map(|folder| folder.join(name)),
        None => path.canonical(),
    };
    Ok(real.unwrap_or(path).display().to_string())
}

pub(crate) fn local(path: &Path) -> Result<Fetched> {
    let real = path.canonical().with_context(|| format!("cannot use {}", path.display()))?;
    let source = lasting(path)?;
    let content = if real.is_dir() || is_markdown(&real) {
        let bounds = real.parent().filter(|_| !real.is_dir()).unwrap_or(&real).to_owned();
        Content::Disk { path: real, bounds, held: None }
    } else {
        file(source.as_ref())?
    };
    Ok(Fetched { source, revision: None, content })
}

pub(super) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("md"))
}

/// A package, and the signature beside it.
pub(super) fn file(path: &Path) -> Result<Content> {
    let (bytes, signature) = (input::file(path, MAX_COMPONENT_BYTES)?, path.with_added_extension("minisig"));
    let signature = signature
        .is_file()
        .then(|| config::read(&signature))
        .transpose()
        .context("cannot read its signature")?;
    // It is stored and exported, and a link could have led to any file.
    let signature = signature.filter(|text| text.contains("untrusted comment:"));
    Ok(Content::File { name: path.to_owned(), bytes, signature })
}

/// Records that a program of the user's is about to run outside the sandbox, if the policy lets it.
fn allow_login(setting: &Setting, what: &str) -> Result<()> {
    setting.rulebook.allow(what, |policy| (!policy.allow.source_logins).then_some("allow.source_logins"))
}
