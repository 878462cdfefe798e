//! `palisade:workspace/files`: reading, and journalled writes to the version that was shown.

use std::path::Path;

use palisade_policy::{Action, Target};
use palisade_store::{Change, Digest};
use wasmtime::component::Resource;

use crate::bindings::palisade::workspace::files::{Host, HostFile};
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;
use crate::workspace::{self, OpenFile};
use crate::{Note, scrub};

impl Call {
    pub(super) fn resolve(&self, path: &str, writing: bool) -> Result<Target, Error> {
        let surroundings = &self.scope.surroundings;
        Ok(surroundings.guard.classify(surroundings.workspace.resolve(path)?, writing))
    }

    async fn open_file(&mut self, path: &str) -> Result<OpenFile, Error> {
        let target = self.resolve(path, false)?;
        self.gate.permit(Action::Read(&target)).await?;
        self.scope.surroundings.workspace.open_file(workspace::inside(&target)?)
    }

    fn note_shown(&mut self, path: &Path, digest: Digest) {
        let name = path.display().to_string();
        if let Some(shown) = &mut self.scope.state().shown {
            shown.insert(name.clone(), digest.clone());
            self.shown.insert(name, digest);
        }
    }

    /// A `conflict` if the model was shown another version than `now`, or, if `required`, none.
    fn check_version(&self, path: &Path, now: Option<&Digest>, required: bool) -> Result<(), Error> {
        let name = path.display().to_string();
        let problem = match self.scope.state().shown.as_ref().map(|shown| shown.get(&name)) {
            Some(None) if required => "has not been read yet. Read it first",
            Some(Some(shown)) if Some(shown) != now => "has changed since it was read. Read it again",
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Conflict, format!("{name} {problem}, and then change it.")))
    }

    /// `opened` is the version that the new content was made from, if it was made from one.
    async fn write_file(
        &mut self,
        target: &Target,
        content: &[u8],
        opened: Option<Option<Digest>>,
    ) -> Result<(), Error> {
        self.gate.permit(Action::Write(target)).await?;
        let path = workspace::inside(target)?;
        let replacement = self.scope.surroundings.workspace.prepare(path, content)?;
        let before = replacement.previous();
        let now = before.map(|previous| &previous.digest);
        if opened.as_ref().is_some_and(|opened| opened.as_ref() != now) {
            let message = format!("{} changed while it was being edited. Read it again.", path.display());
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        if before.is_some() {
            self.check_version(path, now, opened.is_some())?;
        }

        let marks = |bytes: &[u8]| memchr::memmem::find_iter(bytes, scrub::MARK).count();
        if let Some(old) = before.map(|previous| String::from_utf8_lossy(&previous.content))
            && marks(content) > marks(old.as_bytes())
            && self.scrubber.whole(&old) != old
        {
            let message = format!(
                "{} only stands for a value that you were not shown. Use edit, and leave those values alone.",
                scrub::MARK
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        }

        let after = Digest::of(content);
        let (turn, call) = (self.invocation.turn, &self.invocation.id);
        let change = Change { turn, call, path, before, after: &after, folders: &replacement.new_folders() };
        self.scope.state().journal.record(&change).map_err(|error| {
            Error::new(
                ErrorKind::Failed,
                format!("Nothing is written without the journal: {}", crate::causes(&error)),
            )
        })?;
        replacement.commit()?;

        let diff = workspace::diff(before.map_or(&[], |previous| &previous.content), content);
        let diff = diff.map(|diff| self.scrubber.whole(&diff));
        (self.invocation.observer)(Note::Changed { path: path.display().to_string(), diff });
        self.note_shown(path, after);
        Ok(())
    }
}

impl Host for Call {
    async fn write(&mut self, path: String, content: Vec<u8>) -> Answer<()> {
        if path.ends_with('/') {
            return Ok(Err(Error::new(
                ErrorKind::Invalid,
                format!("{path} names a folder. Add a file's name."),
            )));
        }
        Ok(match self.resolve(&path, true) {
            Ok(target) => self.write_file(&target, &content, None).await,
            Err(error) => Err(error),
        })
    }
}

impl HostFile for Call {
    async fn open(&mut self, path: String) -> Answer<Resource<OpenFile>> {
        match self.open_file(&path).await {
            Ok(file) => self.lend(file).map(Ok),
            Err(error) => Ok(Err(error)),
        }
    }

    async fn size(&mut self, file: Resource<OpenFile>) -> wasmtime::Result<u64> {
        Ok(self.table.get(&file)?.size)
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
        Ok(self.check_version(&file.path, file.digest.as_ref(), true))
    }

    async fn replace(&mut self, file: Resource<OpenFile>, content: Vec<u8>) -> Answer<()> {
        let file = self.table.get(&file)?;
        let (target, opened) = (Target::Path(file.path.clone()), file.digest.clone());
        let target = self.scope.surroundings.guard.classify(target, true);
        Ok(self.write_file(&target, &content, Some(opened)).await)
    }

    async fn drop(&mut self, file: Resource<OpenFile>) -> wasmtime::Result<()> {
        Ok(self.table.delete(file).map(drop)?)
    }
}
