//! What the model is told besides the conversation.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use palisade_model::{Model, ToolSchema};
use palisade_policy::Profile;
use palisade_runtime::{Offer, Toolbox};
use serde::{Deserialize, Serialize};

use crate::Mode;

const INSTRUCTIONS: &str = include_str!("prompt.txt");
const ASK: &str =
    "[Ask mode: the workspace is read-only, and there is no network. Look at what you need, and answer.]";
const PLAN: &str = "[Plan mode: the workspace is read-only, and there is no network. Study the code, and then answer with \
    a numbered plan: the files, the changes, and how to check them. The user approves it before you carry it out.]";
/// The instructions end with these two, around the name of a language other than English.
const LANGUAGE_IS: &str = "\n\nThe user's language is ";
const ANSWER_IN_IT: &str = ". Write your answers, plans and questions in it, unless the user asks for another. \
    Code, identifiers, comments, commit messages and all else that goes into the project follow the project's own language.";

/// A process has one user, whose subagents share the language.
static LANGUAGE: Mutex<Option<String>> = Mutex::new(None);

/// Has this process's agents answer in the language with this English name, from their next turn.
/// With none, the instructions say nothing about language.
pub fn answer_in(language: Option<String>) {
    *LANGUAGE.lock().unwrap_or_else(PoisonError::into_inner) = language;
}

/// The start of every request. Nothing in it depends on the time, so caches outlast a resume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prefix {
    /// The origin of the model that they go to.
    pub model: String,
    /// The instructions.
    pub system: String,
    /// The tool list.
    pub tools: Vec<ToolSchema>,
}

impl Prefix {
    /// The user's `own` instructions take the place of Palisade's, and `extra` follows either.
    pub fn new(
        model: &Model,
        toolbox: &Toolbox,
        workspace: &Path,
        own: Option<&str>,
        extra: Option<&str>,
    ) -> Self {
        let own = own.unwrap_or(INSTRUCTIONS).trim_end();
        let mut system = format!("{own}\n\nThe workspace is {}", workspace.display());
        system.extend(extra.map(|extra| format!("\n\n{}", extra.trim_end())));
        // A config that was saved on Windows gives the same prompt.
        system = system.replace("\r\n", "\n");
        system.extend(toolbox.catalogue().map(|catalogue| format!("\n\n{catalogue}")));
        let schema =
            |Offer { name, description, schema }| ToolSchema { name, description, parameters: schema };
        let tools = toolbox.offers().into_iter().map(schema).collect();
        let mut prefix = Self { model: String::new(), system, tools };
        prefix.follow(model);
        prefix
    }

    /// Takes the model and the language as they are now. The language comes last, so that a cache
    /// keeps the rest of the instructions when it changes.
    pub fn follow(&mut self, model: &Model) {
        self.model = model.origin();
        if let Some(start) = self.system.strip_suffix(ANSWER_IN_IT).and_then(|rest| rest.rfind(LANGUAGE_IS)) {
            self.system.truncate(start);
        }
        if let Some(language) = &*LANGUAGE.lock().unwrap_or_else(PoisonError::into_inner) {
            self.system.extend([LANGUAGE_IS, language, ANSWER_IN_IT]);
        }
    }
}

/// What the user can change within a session, and the model has to know.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// As the user has set it, whatever the mode leaves of it.
    pub profile: Profile,
    /// Work, answers or a plan.
    pub mode: Mode,
    /// The further folders.
    pub folders: Vec<PathBuf>,
}

impl Terms {
    /// These go after the user's next message, as changing the instructions would reset the prefix.
    pub fn news(&self, known: &Self) -> impl Iterator<Item = String> + use<> {
        let access = |terms: &Self| match terms.profile {
            _ if terms.mode == Mode::Ask => ASK,
            _ if terms.mode == Mode::Plan => PLAN,
            Profile::Restricted => {
                "[The workspace is now read-only. Describe changes instead of making them.]"
            }
            Profile::Standard | Profile::Trusted => "[The workspace can be changed again.]",
        };
        let folders = |terms: &Self| match terms.folders.as_slice() {
            [] => "[The workspace has no further folders now.]".to_owned(),
            more => format!("[The workspace also has these folders, by absolute path: {more:?}]"),
        };
        let pairs = [(access(self).to_owned(), access(known).to_owned()), (folders(self), folders(known))];
        pairs.into_iter().filter_map(|(now, before)| (now != before).then_some(now))
    }
}
