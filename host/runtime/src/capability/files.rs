//! `palisade:workspace/files`: reading, and journalled writes to the version that was shown.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use palisade_policy::{Action, Review, Target};
use palisade_store::Digest;
use palisade_waiting::Manner;
use wasmtime::component::Resource;

use crate::bindings::palisade::workspace::files::{Host, HostFile};
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;
use crate::workspace::{self, OpenFile};
use crate::{Moment, Note, Scope, Site, scope, scrub};

fn resolve(sites: &[Arc<Site>], path: &str, writing: bool) -> Result<(Arc<Site>, Target), Error> {
    let (site, target) = scope::resolve(sites, path, writing)?;
    let (root, veil) = (site.workspace.root(), site.workspace.veil);
    let located = workspace::inside(&target).ok().map(|path| root.join(path));
    match veil.zip(located).and_then(|(make, path)| make(root).hides(&path, path.is_dir())) {
        Some(cause) => Err(Error::new(ErrorKind::Denied, cause)),
        None => Ok((site, target)),
    }
}

impl Scope {
    /// The name of the ordinary file at a tool's path, and why a change to it would now be refused, if
    /// it would. With `required`, it has to have been read.
    pub fn foresee_change(&self, path: &str, required: bool) -> Option<(PathBuf, Option<String>)> {
        let (site, Target::Path(path)) = resolve(&self.sites(), path, true).ok()? else { return None };
        let conflict =
            self.check_version(&path, self.open(&site, &path).ok()?.digest.as_ref(), required).err();
        Some((path, conflict.map(|conflict| conflict.message)))
    }

    fn open(&self, site: &Site, path: &Path) -> Result<OpenFile, Error> {
        match self.waiting.all()?.remove(path) {
            Some(write) => site.workspace.open_waiting(path, &self.waiting.stored(&write), write),
            None => site.workspace.open_file(path),
        }
    }

    /// A `conflict` if the model was shown another version than `now`, or, if `required`, none.
    fn check_version(&self, path: &Path, now: Option<&Digest>, required: bool) -> Result<(), Error> {
        let name = path.display().to_string();
        let problem = match self.state().shown.as_ref().map(|shown| shown.get(&name)) {
            Some(None) if required => "has not been read yet. Read it first",
            Some(Some(shown)) if Some(shown) != now => "has changed since it was read. Read it again",
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Conflict, format!("{name} {problem}, and then change it.")))
    }
}

impl Call {
    pub(super) fn resolve(&self, path: &str, writing: bool) -> Result<(Arc<Site>, Target), Error> {
        resolve(&self.sites, path, writing)
    }

    async fn open_file(&mut self, path: &str) -> Result<OpenFile, Error> {
        let (site, target) = self.resolve(path, false)?;
        self.gate.permit(Action::Read(&target)).await?;
        self.scope.open(&site, workspace::inside(&target)?)
    }

    fn note_shown(&mut self, path: &Path, digest: Digest) {
        let name = path.display().to_string();
        if let Some(shown) = &mut self.scope.state().shown {
            shown.insert(name.clone(), digest.clone());
            self.shown.insert(name, digest);
        }
    }

    /// `opened` is the version that the new content was made from, if it was made from one.
    async fn write_file(
        &mut self,
        (site, target): &(Arc<Site>, Target),
        content: &[u8],
        opened: Option<Option<Digest>>,
        manner: Manner,
    ) -> Result<(), Error> {
        self.gate.permit(Action::Write(target)).await?;
        let path = workspace::inside(target)?;
        let (replacement, scope) = (site.workspace.prepare(path, content, manner)?, Arc::clone(&self.scope));
        let (on_disk, waiting) = (replacement.previous(), scope.waiting.all()?.remove(path));
        let waited = waiting.as_ref().map(|write| scope.waiting.content(write)).transpose()?;
        let before = waited.as_ref().or(on_disk.map(|previous| &previous.content));
        let now = waiting.as_ref().map(|write| &write.after).or(on_disk.map(|previous| &previous.digest));
        if opened.as_ref().is_some_and(|opened| opened.as_ref() != now) {
            let message = format!("{} changed while it was being edited. Read it again.", path.display());
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        if before.is_some() && waiting.as_ref().is_none_or(|write| write.manner != Manner::Removal) {
            self.scope.check_version(path, now, opened.is_some())?;
        }

        let marks = |bytes: &[u8]| memchr::memmem::find_iter(bytes, scrub::MARK).count();
        if let Some(old) = before.map(|before| String::from_utf8_lossy(before))
            && marks(content) > marks(old.as_bytes())
            && self.scrubber.whole(&old) != old
        {
            let message = format!(
                "{} only stands for a value that you were not shown. Use edit, and leave those values alone.",
                scrub::MARK
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        }

        if self.rehearsing {
            return Ok(());
        } else if waiting.is_some() || scope.reviewing() != Review::Off {
            scope.waiting.put(path, on_disk.map(|previous| previous.digest.clone()), content, manner)?;
            (self.proposed, scope.state().postponed) = (true, false);
        } else {
            let moment =
                Moment { session: &scope.session, turn: self.invocation.turn, call: &self.invocation.id };
            scope.commit(site, moment, &replacement)?;
            let diff = palisade_excerpt::diff(before.map_or(&[], Vec::as_slice), content);
            let diff = diff.map(|diff| self.scrubber.whole(&diff));
            (self.invocation.observer)(Note::Changed { path: path.display().to_string(), diff });
        }
        self.note_shown(path, Digest::of(content));
        Ok(())
    }

    async fn write_path(&mut self, path: &str, content: &[u8], manner: Manner) -> Result<(), Error> {
        let (target, given) = (self.resolve(path, true)?, Path::new(path));
        if path.ends_with('/') {
            return Err(Error::new(ErrorKind::Invalid, format!("{path} names a folder. Add a file's name.")));
        } else if manner != Manner::Removal {
            return self.write_file(&target, content, None, manner).await;
        }
        let opened = self.open_file(path).await?.digest;
        let folder = self.sites[0].workspace.locate(given.parent().and_then(Path::to_str).unwrap_or("."))?;
        // The target is the file that it leads to, which nobody meant.
        if given.file_name().is_some_and(|name| folder.join(name).is_symlink()) {
            return Err(Error::new(ErrorKind::Invalid, format!("{path} is a symlink. Use the shell.")));
        }
        self.write_file(&target, content, Some(opened), manner).await
    }
}

impl Host for Call {
    async fn write(&mut self, path: String, content: Vec<u8>) -> Answer<()> {
        Ok(self.write_path(&path, &content, Manner::Plain).await)
    }

    async fn write_with_mode(&mut self, path: String, content: Vec<u8>, mode: u32) -> Answer<()> {
        Ok(self.write_path(&path, &content, Manner::Mode(mode)).await)
    }

    async fn remove(&mut self, path: String) -> Answer<()> {
        Ok(self.write_path(&path, &[], Manner::Removal).await)
    }

    async fn rehearse(&mut self, on: bool) -> wasmtime::Result<()> {
        self.rehearsing = on;
        Ok(())
    }
}

impl HostFile for Call {
    async fn open(&mut self, path: String) -> Answer<Resource<OpenFile>> {
        let file = self.open_file(&path).await;
        self.lend_made(file)
    }

    async fn size(&mut self, file: Resource<OpenFile>) -> wasmtime::Result<u64> {
        Ok(self.table.get(&file)?.size)
    }

    async fn mode(&mut self, file: Resource<OpenFile>) -> wasmtime::Result<u32> {
        Ok(self.table.get(&file)?.mode)
    }

    async fn read(&mut self, file: Resource<OpenFile>, offset: u64, length: u32) -> Answer<Vec<u8>> {
        Ok(self.table.get(&file)?.read(offset, length))
    }

    async fn mark_shown(&mut self, file: Resource<OpenFile>) -> wasmtime::Result<()> {
        let file = self.table.get(&file)?;
        if let (path, Some(digest)) = (file.path.clone(), file.digest.clone()) {
            self.note_shown(&path, digest);
        }
        Ok(())
    }

    async fn check_shown(&mut self, file: Resource<OpenFile>) -> Answer<()> {
        let file = self.table.get(&file)?;
        Ok(self.scope.check_version(&file.path, file.digest.as_ref(), true))
    }

    async fn replace(&mut self, file: Resource<OpenFile>, content: Vec<u8>) -> Answer<()> {
        let file = self.table.get(&file)?;
        let site = scope::holding(&self.sites, &file.path);
        let (target, opened) =
            (site.guard.classify(Target::Path(file.path.clone()), true), file.digest.clone());
        let target = (Arc::clone(site), target);
        Ok(self.write_file(&target, &content, Some(opened), Manner::Plain).await)
    }

    async fn drop(&mut self, file: Resource<OpenFile>) -> wasmtime::Result<()> {
        Ok(self.table.delete(file).map(drop)?)
    }
}
