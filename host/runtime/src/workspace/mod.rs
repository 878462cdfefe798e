//! The workspace's files. A path is first resolved to a [`Target`] for the policy to judge, and
//! then opened through cap-std, which keeps it inside even if a symlink has changed meanwhile.

mod read;
mod tree;
mod write;

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use cap_std::fs::Dir;
use palisade_platform::fs::{access_denied, cap, too_many_links};
use palisade_platform::path::{Canonical, is_within, real, respell, with_slashes};
use palisade_platform::{WINDOWS, names};
use palisade_policy::Target;
use palisade_store::Digest;

use crate::bindings::{Error, ErrorKind};

pub use read::OpenFile;
pub(crate) use write::Replacement;

/// The largest file that is hashed, journalled or replaced.
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_PATH_BYTES: usize = 4096;
const MAX_LINKS: usize = 40;

/// The version of each file that the model last saw, by its path in the workspace.
pub type Shown = BTreeMap<String, Digest>;

/// What a project's ignore files keep from the file tools. One serves a single opening or walk.
pub trait Veil: Send + Sync {
    /// Why a canonical path is kept from them, if it is.
    fn hides(&self, path: &Path, is_folder: bool) -> Option<String>;

    /// What to tell the model about all that it has hidden.
    fn remarks(&self) -> Vec<String>;
}

/// Makes one for a root.
type VeilAt = fn(&Path) -> Arc<dyn Veil>;

/// The folder that tools work in.
#[derive(Debug)]
pub struct Workspace {
    root: PathBuf,
    /// What tools' paths are relative to. In a further folder, that is not its root.
    base: PathBuf,
    folder: Dir,
    reserved: Vec<PathBuf>,
    holds_reserved: bool,
    /// Without it, nothing is ignored.
    pub veil: Option<VeilAt>,
    /// By path, a copy of what an editor has not saved yet. It is read in the file's place.
    pub unsaved: Mutex<BTreeMap<PathBuf, PathBuf>>,
}

impl Workspace {
    /// Opens a folder. No tool or command gets the `reserved` paths, even where they are inside it.
    pub fn open(root: &Path, reserved: &[PathBuf]) -> io::Result<Self> {
        let root = root.canonical()?;
        let reserved: Vec<_> = reserved.iter().map(|path| follow(&root, path)).collect::<io::Result<_>>()?;
        if let Some(own) = reserved.iter().find(|own| root.starts_with(own)) {
            return Err(io::Error::other(format!("{} holds Palisade's own files", own.display())));
        }
        let folder = Dir::open_ambient_dir(&root, cap_std::ambient_authority())?;
        let holds_reserved = reserved.iter().any(|own| own.starts_with(&root));
        Ok(Self {
            folder,
            base: root.clone(),
            root,
            reserved,
            holds_reserved,
            veil: None,
            unsaved: Mutex::default(),
        })
    }

    /// Opens a further folder, whose files go by their absolute paths.
    pub fn beside(&self, root: &Path) -> io::Result<Self> {
        Ok(Self { base: self.base.clone(), veil: self.veil, ..Self::open(root, &self.reserved)? })
    }

    /// What tools and the policy call a canonical path.
    pub(crate) fn name<'a>(&self, absolute: &'a Path) -> &'a Path {
        beneath(absolute, &self.base)
    }

    /// Its canonical path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The canonical paths of Palisade's own files.
    pub fn reserved(&self) -> &[PathBuf] {
        &self.reserved
    }

    /// The part that a grant covers, unless a symlink would make that another part.
    pub(crate) fn granted(&self, grant: &palisade_policy::Grant) -> Option<PathBuf> {
        let path = grant.folder.as_ref().map_or(self.root.clone(), |folder| self.root.join(folder));
        (grant.folder.is_none() || path.canonical().is_ok_and(|real| real == path)).then_some(path)
    }

    fn is_reserved(&self, absolute: &Path) -> bool {
        self.reserved.iter().any(|own| is_within(absolute, own))
    }

    /// The canonical path that a tool's path stands for, whether or not anything is there.
    pub(crate) fn locate(&self, path: &str) -> Result<PathBuf, Error> {
        if path.len() > MAX_PATH_BYTES || path.contains('\0') {
            let message = format!("A path has at most {MAX_PATH_BYTES} bytes, and no NUL.");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        // Each is a way to reach a protected file by another name, or something that is no file.
        let refuse = |fault: Option<names::Fault>| {
            fault.map_or(Ok(()), |fault| Err(Error::new(ErrorKind::Invalid, format!("{path}: {fault}."))))
        };
        refuse(WINDOWS.then(|| names::fault(path, &self.root.to_string_lossy())).flatten())?;
        // As in a shell. Taken literally, it would make a folder named `~`.
        let expanded = Path::new(path).strip_prefix("~").ok().zip(std::env::home_dir());
        let expanded = expanded.map_or_else(|| path.into(), |(rest, home)| home.join(rest));
        let found = follow(&self.root, &expanded).map_err(|error| problem(Path::new(path), &error))?;
        let is_short = WINDOWS && names::has_short_name(&self.name(&found).to_string_lossy());
        refuse(is_short.then_some(names::Fault::Short)).map(|()| found)
    }

    /// What a path that was `given` so, and has been located, is to this folder.
    pub(crate) fn target(&self, absolute: &Path, given: &str) -> Target {
        match with_slashes(self.name(absolute)) {
            _ if !absolute.starts_with(&self.root) => Target::Outside(given.to_owned()),
            name if self.is_reserved(absolute) => Target::Reserved(name),
            name => Target::Path(name),
        }
    }

    /// Opens the very file or folder that has been judged. If a symlink has taken the place of any
    /// part of its path since, it could be a secret or a hook.
    pub fn open_path(&self, path: &Path) -> io::Result<std::fs::File> {
        let file = self.open_beneath(path)?;
        let spelling = |path: &Path| path.components().collect::<PathBuf>().to_string_lossy().to_lowercase();
        if spelling(&real(&file)?) != spelling(&self.root.join(path)) {
            return Err(io::Error::other("it was moved while it was being opened"));
        }
        Ok(file)
    }

    /// Opens a file or folder for reading. A pipe does not make it wait.
    fn open_beneath(&self, path: &Path) -> io::Result<std::fs::File> {
        let file = cap::open_at_once(&self.folder, beneath(path, &self.root))?;
        // cap-std knows only the outer edge, so ask the kernel where this one really is.
        if self.holds_reserved && self.is_reserved(&real(&file)?) {
            return Err(access_denied());
        }
        Ok(file)
    }
}

/// A path from a folder that it is in, and any other as it is.
fn beneath<'a>(path: &'a Path, folder: &Path) -> &'a Path {
    path.strip_prefix(folder)
        .map_or(path, |rest| if rest.as_os_str().is_empty() { ".".as_ref() } else { rest })
}

/// The path of a target that the policy has allowed.
pub(crate) fn inside(target: &Target) -> Result<&Path, Error> {
    match target {
        Target::Path(path) | Target::Secret(path) | Target::Trigger(path) => Ok(path),
        Target::Reserved(_) | Target::Outside(_) => {
            Err(Error::new(ErrorKind::Denied, "not in the workspace"))
        }
    }
}

/// Like `canonicalize`, but the end of the path, or of a symlink in it, need not exist.
pub(crate) fn follow(base: &Path, path: &Path) -> io::Result<PathBuf> {
    let (mut resolved, mut rest, mut links) = (base.to_owned(), path.to_owned(), 0);
    loop {
        let mut components = rest.components();
        let Some(first) = components.next() else { return Ok(resolved) };
        let mut after = components.as_path().to_owned();
        match first {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::RootDir | Component::Prefix(_) => resolved.push(first),
            Component::Normal(name) => {
                resolved.push(name);
                if let Ok(link) = resolved.read_link() {
                    links += 1;
                    if links > MAX_LINKS {
                        return Err(too_many_links());
                    }
                    resolved.pop();
                    after = link.join(after);
                }
                respell(&mut resolved);
            }
        }
        rest = after;
    }
}

fn problem(path: &Path, error: &io::Error) -> Error {
    let path = path.display();
    match error.kind() {
        io::ErrorKind::NotFound => Error::new(
            ErrorKind::NotFound,
            format!("{path} does not exist. List the files to find the right path."),
        ),
        _ => Error::new(ErrorKind::Failed, format!("{path}: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symlink_that_appears_after_the_decision_is_not_followed() {
        let folder = cap_tempfile::tempdir(cap_std::ambient_authority()).unwrap();
        folder.create_dir("d").and_then(|()| folder.write("d/f", "")).unwrap();
        folder.symlink("d", "e").and_then(|()| folder.symlink("f", "d/g")).unwrap();
        let root = real(&folder.try_clone().unwrap().into_std_file()).unwrap();
        let workspace = Workspace::open(&root, &[]).unwrap();
        let opens = [".", "./d", "d/f", "e/f", "d/g"].map(|path| workspace.open_path(path.as_ref()).is_ok());
        assert_eq!(opens, [true, true, true, false, false]);
    }
}
