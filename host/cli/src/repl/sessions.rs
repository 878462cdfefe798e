//! The REPL's commands on sessions.

use anstyle::Style;
use anyhow::{Result, ensure};
use palisade_agent::Session;
use palisade_policy::Profile;
use palisade_words::t;

use super::Repl;
use super::terminal::say;
use crate::draw::DIM;
use crate::session::{self, Kept, Recording};

impl Repl {
    /// On an error, the session stays the one that it was.
    pub(super) async fn manage(&mut self, verb: &str, rest: &str) -> Result<()> {
        let project = self.parts.surroundings.project.clone();
        let (kept, id) = (Kept(&project), self.session.clone());
        let said = match (verb, rest) {
            ("/new", _) => {
                self.switch(Session::fresh(&project)).await;
                t!("repl-session-new")
            }
            ("/sessions", _) | ("/resume", "") => return Ok(say(Style::new(), &session::table(&project)?)?),
            ("/resume", wanted) => {
                ensure!(kept.find(wanted)? != id, t!("repl-session-same"));
                let session = session::open(&project, wanted)?;
                session::follow(&self.model, &session).await?;
                super::recall(&session)?;
                self.switch(session).await;
                t!("repl-session-resumed", session = self.session, profile = self.profile)
            }
            _ if !project.session_path(&id).exists() => t!("repl-session-empty"),
            ("/fork", name) => {
                let copy = kept.fork(&id, Some(name).filter(|name| !name.is_empty()))?;
                self.switch(Session::open(&project, copy)?).await;
                t!("repl-session-copy", id)
            }
            ("/rename", name) => kept.rename(&id, name).map(|()| t!("repl-session-renamed", name))?,
            (_, file) => {
                ensure!(!file.is_empty(), t!("repl-name-file", example = "/export session.md"));
                let recording = Recording::of(&project, &id)?;
                let text = if file.to_lowercase().ends_with(".json") {
                    recording.json()
                } else {
                    recording.markdown()
                };
                session::save(&super::typed_path(file), &text?)?;
                t!("repl-wrote", file)
            }
        };
        Ok(say(DIM, &said)?)
    }

    async fn switch(&mut self, session: Session) {
        if session.profile() == Profile::Restricted {
            self.profile = Profile::Restricted;
        }
        (self.session, self.images) = (session.id().clone(), 0);
        let next = crate::review::start(&self.setting, &self.parts, session, self.profile);
        std::mem::replace(&mut self.agent, next).close().await;
    }
}
