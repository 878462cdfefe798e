//! Listing, creating, changing and deleting sessions.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use jiff::Timestamp;
use palisade_console::Language;
use palisade_drive::{Choice, Mode, Role, Terms, Verb};
use palisade_policy::Profile;
use palisade_store::SessionId;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::guard::{Body, Caller};
use crate::Server;
use crate::changes::Topic;
use crate::error::{Error, Result};
use crate::event::Usage;
use crate::sessions::{Card, Open, Page, Phase};

const MAX_PAGE: usize = 1000;
const MAX_CHOICE_BYTES: usize = 256;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sessions, create_session))
        .routes(routes!(get_session, change_session, delete_session))
        .routes(routes!(session_history))
}

#[derive(Serialize, ToSchema)]
struct Session {
    id: String,
    /// Its id, if it has none.
    name: String,
    /// The start of its first message, or why its log cannot be read.
    about: String,
    user: String,
    /// The most that it may do.
    roles: Vec<Role>,
    used: Timestamp,
    turns: usize,
    usage: Usage,
    state: Phase,
    /// Unless the server has never started its process.
    terms: Option<Terms>,
    /// The commands that a message can start with, while it has a process.
    verbs: Vec<Verb>,
}

/// What is left out stays as it is. All but `name` are as in a `Choice`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SessionChange {
    name: Option<String>,
    model: Option<String>,
    effort: Option<String>,
    #[schema(value_type = Option<String>)]
    mode: Option<Mode>,
    review: Option<String>,
    #[schema(value_type = Option<String>)]
    profile: Option<Profile>,
    language: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `seq` of the oldest event that the client has. Without it, the page is the newest.
    before: Option<u64>,
    /// The default is 200.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
}

pub(super) fn page_size(asked: Option<usize>, usual: usize) -> Result<usize> {
    let size = Some(asked.unwrap_or(usual)).filter(|size| (1..=MAX_PAGE).contains(size));
    size.ok_or_else(|| Error::Invalid(format!("`limit` is from 1 to {MAX_PAGE}")))
}

/// A session fills `${VARIABLE}` in a model's name from its environment, which is the owner's, and shows the result.
pub(super) fn check_choice(Choice { model, effort, review, language, .. }: &Choice) -> Result<()> {
    if language.as_ref().is_some_and(|tag| tag.len() > MAX_CHOICE_BYTES || Language::from_tag(tag).is_none())
    {
        let tags = Vec::from_iter(Language::all().map(Language::tag)).join(", ");
        return Err(Error::Invalid(format!("the languages are {tags}")));
    }
    let is_plain = |name: &String| name.len() <= MAX_CHOICE_BYTES && !name.contains('$');
    let unfit = || format!("a model, an effort or a review has at most {MAX_CHOICE_BYTES} bytes, and no `$`");
    [model, effort, review]
        .into_iter()
        .flatten()
        .all(is_plain)
        .then_some(())
        .ok_or_else(|| Error::Invalid(unfit()))
}

impl Caller {
    /// One that they may see.
    pub(super) async fn session(&self, id: String) -> Result<Arc<Open>> {
        self.blocking(move |server, user| server.sessions.find(user, &id)).await
    }

    /// One that they may put to work: it can do nothing that they could not.
    pub(super) async fn session_to_drive(&self, id: String) -> Result<Arc<Open>> {
        let open = self.session(id).await?;
        self.user.needs(&open.user.roles)?;
        if self.user.name != open.user.name && !open.user.is_among(&self.server.users().await?) {
            let name = &open.user.name;
            return Err(Error::Conflict(format!(
                "this session is {name}'s, who has been removed; `palisade session fork` makes a copy of your own"
            )));
        }
        Ok(open)
    }

    async fn show(&self, open: &Open) -> Result<Json<Session>> {
        let id = open.id.clone();
        self.blocking(move |server, _| {
            Ok(Json(summary(server, &id, server.sessions.card(&id)?, &server.sessions.names()?)))
        })
        .await
    }
}

fn summary(server: &Server, id: &SessionId, card: Card, names: &HashMap<String, String>) -> Session {
    let (state, verbs) = server.sessions.peek(id).map(|open| open.standing()).unwrap_or_default();
    let (tally, id) = (server.sessions.tally(id), id.to_string());
    Session {
        name: names.get(&id).unwrap_or(&id).clone(),
        id,
        user: card.user.name,
        roles: card.user.roles.into_iter().collect(),
        used: tally.used,
        turns: tally.turns.len(),
        usage: tally.total().into(),
        about: tally.about,
        state,
        terms: card.terms,
        verbs,
    }
}

/// List your sessions, the last used first. The owner gets all, those of the REPL too
#[utoipa::path(get, path = "/api/sessions", responses((status = 200, body = Vec<Session>)))]
async fn list_sessions(caller: Caller) -> Result<Json<Vec<Session>>> {
    let list = caller.blocking(|server, user| {
        let (names, sessions) = (server.sessions.names()?, server.sessions.list(user)?);
        Ok(sessions.into_iter().map(|(id, card)| summary(server, &id, card, &names)).collect())
    });
    list.await.map(Json)
}

/// Begin a session, with your roles
#[utoipa::path(post, path = "/api/sessions", request_body = Choice, responses((status = 201, body = Session)))]
async fn create_session(caller: Caller, Body(choice): Body<Choice>) -> Result<(StatusCode, Json<Session>)> {
    check_choice(&choice)?;
    caller.audit(json!({"choice": choice})).await?;
    let open = caller.blocking(|server, user| server.sessions.create(user)).await?;
    if let Err(error) = open.choose(&caller.server.sessions, choice).await {
        let id = open.id.clone();
        let undone = caller.blocking(move |server, _| server.sessions.discard(&id)).await;
        undone.unwrap_or_else(|error| tracing::warn!("an empty session stays: {error}"));
        return Err(error);
    }
    Ok((StatusCode::CREATED, caller.show(&open).await?))
}

/// Get one session
#[utoipa::path(get, path = "/api/sessions/{id}", responses((status = 200, body = Session)))]
async fn get_session(caller: Caller, Path(id): Path<String>) -> Result<Json<Session>> {
    let open = caller.session(id).await?;
    caller.show(&open).await
}

/// Rename a session, or choose its model, effort, mode, review, profile or language. Unless it is only renamed, its process starts
#[utoipa::path(patch, path = "/api/sessions/{id}", request_body = SessionChange, responses((status = 200, body = Session)))]
async fn change_session(
    caller: Caller,
    Path(id): Path<String>,
    Body(change): Body<SessionChange>,
) -> Result<Json<Session>> {
    let SessionChange { name, model, effort, mode, review, profile, language } = change;
    let (open, choice) = (
        caller.session_to_drive(id.clone()).await?,
        Choice { model, effort, mode, review, profile, language },
    );
    check_choice(&choice)?;
    caller.audit(json!({"renames": name.is_some(), "choice": choice})).await?;
    if name.is_none() || choice != Choice::default() {
        open.choose(&caller.server.sessions, choice).await?;
    }
    if let Some(name) = name {
        let _ = caller.server.command(&["session", "rename"], &[&id, &name], "").await?;
        caller.server.changes.touch(Topic::Sessions);
    }
    caller.show(&open).await
}

/// Stop a session, and delete it
#[utoipa::path(delete, path = "/api/sessions/{id}", responses((status = 204)))]
async fn delete_session(caller: Caller, Path(id): Path<String>) -> Result<StatusCode> {
    let open = caller.session(id.clone()).await?;
    caller.audit(json!({})).await?;
    let _closed = open.close().await;
    let _ = caller.server.command(&["session", "delete", "--yes"], &[&id], "").await?;
    caller.server.changes.touch(Topic::Sessions);
    Ok(StatusCode::NO_CONTENT)
}

/// Get a page of a session's events, without the deltas
#[utoipa::path(get, path = "/api/sessions/{id}/history", params(Paging), responses((status = 200, body = Page)))]
async fn session_history(
    caller: Caller,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page>> {
    let (open, limit) = (caller.session(id).await?, page_size(paging.limit, 200)?);
    caller.audit(json!({})).await?;
    open.page(paging.before, limit).await.map(Json)
}
