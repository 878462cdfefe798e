//! Puts a session's questions, and its plans, to the editor's user.

use agent_client_protocol::v1::schema::{
    PermissionOption, PermissionOptionKind as Weight, RequestPermissionOutcome, RequestPermissionRequest,
    SessionId, ToolCallContent, ToolCallId, ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields as Fields,
    ToolKind,
};
use futures_util::future::BoxFuture;
use palisade_drive::{Proposed, Question, Reply};

use crate::Link;
use crate::calls::{self, fenced, headline};
use crate::scribe::Scribe;

/// An answer's id, its name, and how an editor is to draw it.
type Choice = (&'static str, &'static str, Weight);

// avante.nvim takes an answer with any other id than these three for a rejection.
const ONCE: Choice = ("allow_once", "Allow once", Weight::AllowOnce);
const ALWAYS: Choice = ("allow_always", "Always allow in this project", Weight::AllowAlways);
const EACH: Choice = ("allow", "Choose for each file", Weight::AllowOnce);

const REJECT: Choice = ("reject", "Reject", Weight::RejectOnce);
const PLAN: [Choice; 2] =
    [(ONCE.0, "Carry it out", Weight::AllowOnce), (REJECT.0, "Keep planning", Weight::RejectOnce)];

/// The user's reply, unless they have stopped the turn.
pub(crate) type Awaited = BoxFuture<'static, Option<Reply>>;

/// The call that a question is shown on.
pub(crate) struct Asked {
    /// The question's number and its call's id in the session. A plan has neither.
    pub(crate) about: Option<(u64, String)>,
    id: ToolCallId,
    /// The call's own, unless it only stands in for one.
    title: Option<String>,
}

struct Asker {
    link: Link,
    session: SessionId,
    id: ToolCallId,
}

impl Asker {
    fn new(scribe: &Scribe, id: &ToolCallId) -> Self {
        Self { link: scribe.link.clone(), session: scribe.session.clone(), id: id.clone() }
    }

    /// Anything but a choice that was offered is a rejection.
    async fn ask(&self, fields: Fields, choices: &[Choice]) -> Option<&'static str> {
        let options =
            choices.iter().map(|&(id, name, weight)| PermissionOption::new(id, name, weight)).collect();
        let call = ToolCallUpdate::new(self.id.clone(), fields.status(ToolCallStatus::Pending));
        let request = RequestPermissionRequest::new(self.session.clone(), call, options);
        match self.link.send_request(request).block_task().await.map(|answer| answer.outcome) {
            Ok(RequestPermissionOutcome::Selected(selected)) => {
                Some(choices.iter().find(|choice| *choice.0 == *selected.option_id.0).unwrap_or(&REJECT).0)
            }
            Ok(_) => None,
            Err(error) => {
                tracing::warn!("the editor has failed to ask its user: {error}");
                Some(REJECT.0)
            }
        }
    }
}

fn reply(choice: &str) -> Reply {
    match choice {
        _ if choice == ONCE.0 => Reply::Once,
        _ if choice == ALWAYS.0 => Reply::Always,
        _ => Reply::Reject { reason: String::new() },
    }
}

/// A change, and in words what a diff cannot say.
fn shown(file: Proposed, scribe: &Scribe) -> Vec<ToolCallContent> {
    let note =
        |what: &str| ToolCallContent::from(fenced(&(scribe.spelled)(&format!("{} {what}.", file.path))));
    let removal = file.after.is_none().then(|| note("would be removed"));
    let change = match file.diff {
        Some(_) => calls::diff(file.clone(), &scribe.folder).into(),
        None => note("is binary or too large to show"),
    };
    [change].into_iter().chain(removal).collect()
}

pub(crate) fn question(scribe: &mut Scribe, question: Question) -> (Asked, Awaited) {
    let Question { number, call, text, can_last, files, .. } = question;
    let (text, spelled) = ((scribe.spelled)(&text), scribe.spelled);
    let title = headline(&format!("Allow {text}?"));
    // Or the output would take the question's place.
    scribe.catch_up();
    let (id, own_title) = match scribe.call(&call) {
        Some(call) => (call.id.clone(), Some(call.title.clone())),
        None => {
            (scribe.stand_in(&title, if files.is_empty() { ToolKind::Other } else { ToolKind::Edit }), None)
        }
    };
    let files = Vec::from_iter(files.into_iter().map(|file| (file.path.clone(), shown(file, scribe))));
    let content = match files.is_empty() {
        true => vec![fenced(&text).into()],
        false => files.iter().flat_map(|(_, change)| change.clone()).collect(),
    };
    let choices = [Some(ONCE), can_last.then_some(ALWAYS), (files.len() > 1).then_some(EACH), Some(REJECT)];
    let (choices, asker) = (Vec::from_iter(choices.into_iter().flatten()), Asker::new(scribe, &id));
    let awaited = async move {
        let choice = asker.ask(Fields::new().title(title).content(content), &choices).await?;
        if choice != EACH.0 {
            return Some(reply(choice));
        }
        let mut accept = Vec::new();
        for (path, change) in files {
            let title = headline(&format!("Allow changing {}?", spelled(&path)));
            if asker.ask(Fields::new().title(title).content(change), &[ONCE, REJECT]).await? == ONCE.0 {
                accept.push(path);
            }
        }
        Some(Reply::Files { accept, reason: String::new() })
    };
    (Asked { about: Some((number, call)), id, title: own_title }, Box::pin(awaited))
}

pub(crate) fn plan(scribe: &mut Scribe) -> (Asked, Awaited) {
    let title = "Carry out this plan?";
    let id = scribe.stand_in(title, ToolKind::SwitchMode);
    let asker = Asker::new(scribe, &id);
    let awaited = async move { asker.ask(Fields::new().title(title.to_owned()), &PLAN).await.map(reply) };
    (Asked { about: None, id, title: None }, Box::pin(awaited))
}

impl Asked {
    /// Puts its call back as it was, or ends the one that stood in.
    pub(crate) fn settle(&self, scribe: &Scribe, reply: Option<&Reply>) {
        let fields = match (&self.title, reply) {
            (Some(title), _) => Fields::new().title(title.clone()).status(ToolCallStatus::InProgress),
            (None, None | Some(Reply::Reject { .. })) => Fields::new().status(ToolCallStatus::Failed),
            (None, Some(_)) => Fields::new().status(ToolCallStatus::Completed),
        };
        scribe.update(&self.id, fields);
    }
}
