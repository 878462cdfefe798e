//! `palisade:notes/notes`: the memory's files. A [`Notebook`] knows where they are and what they say.

use std::path::Path;

use palisade_policy::{Action, Review, protected};
use palisade_waiting::Manner;

use crate::bindings::palisade::notes::notes::{Host, Stored};
use crate::bindings::{Answer, Error, ErrorKind};
use crate::{Loan, Moment, call::Call};

/// The folders of notes. Its functions may block.
pub trait Notebook: Send + Sync {
    /// As `wit/notes.wit` has it.
    fn all(&self) -> Vec<Stored>;
    /// Refuses a change that is not valid. Words any other for a question, and says whether it always takes one.
    fn weigh(&self, place: &str, name: &str, text: Option<&str>) -> Result<(String, bool), Error>;
    /// Changes a file outside the workspace.
    fn put(&self, place: &str, name: &str, text: Option<&str>) -> Result<(), Error>;
}

impl Loan<'_> {
    /// Every note.
    pub async fn notes(&mut self) -> Result<Vec<Stored>, Error> {
        self.0.gate.permit(Action::Recall).await.map(|()| self.0.scope.surroundings.notebook.all())
    }

    /// Saves one, or with no text removes it.
    pub async fn put_note(&mut self, place: &str, name: &str, text: Option<&str>) -> Result<(), Error> {
        let Call { scope, gate, invocation, scrubber, .. } = &*self.0;
        let (site, path) = (&scope.surroundings, Path::new(protected::NOTES).join(name));
        if !protected::is_note(&path) || name.contains('/') {
            return Err(Error::new(ErrorKind::Invalid, format!("{name:.100} is no name like `deploys.md`.")));
        }
        let text = text.map(|text| scrubber.whole(text));
        let (change, weighty) = site.notebook.weigh(place, name, text.as_deref())?;
        let (by_model, in_project) = (scope.state().shown.is_some(), place == "project");
        let unreviewed = in_project && scope.reviewing() != Review::Off;
        let asks = !invocation.tool.plugin.bundled || by_model && (weighty || unreviewed);
        gate.permit(Action::Remember(&format!("{place}/{name}"), &change, asks)).await?;
        if !in_project {
            return site.notebook.put(place, name, text.as_deref());
        }
        let manner = if text.is_some() { Manner::Plain } else { Manner::Removal };
        let content = text.map(String::into_bytes);
        let write = site.workspace.prepare(&path, content.as_deref().unwrap_or_default(), manner)?;
        let moment = Moment { session: &scope.session, turn: invocation.turn, call: &invocation.id };
        scope.commit(site, moment, &write)?;
        site.guard.accept(site.workspace.root().join(&path), content).map_err(|error| Error::failed(&error))
    }
}

impl Host for Call {
    async fn all(&mut self) -> Answer<Vec<Stored>> {
        Ok(Loan(self).notes().await)
    }

    async fn put(&mut self, place: String, name: String, text: Option<String>) -> Answer<()> {
        Ok(Loan(self).put_note(&place, &name, text.as_deref()).await)
    }
}
