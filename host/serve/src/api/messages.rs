//! Sending to a session, steering it and stopping it.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use palisade_model::Image;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::guard::{Body, Caller};
use crate::error::{Error, Result};
use crate::sessions::{Attachment, AttachmentKind};

const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_ATTACHMENTS: usize = 64;
const MAX_NAME_BYTES: usize = 255;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(send_message)).routes(routes!(steer_session)).routes(routes!(cancel_session))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Message {
    /// It can be a `/command`, and can name files with `@`. With the attached files, it has at most 1 MiB.
    text: String,
    #[serde(default)]
    files: Vec<AttachedFile>,
    /// At most 8.
    #[serde(default)]
    images: Vec<AttachedImage>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct AttachedFile {
    name: String,
    text: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct AttachedImage {
    name: String,
    /// At most 3.5 MiB of PNG, JPEG, GIF or WebP, in base64.
    data: String,
}

#[derive(Serialize, ToSchema)]
struct Accepted {
    /// The next `seq` is the message's `prompt_queued`. Its last event is the `prompt_ended` that has that as `queued`.
    after: u64,
}

impl Message {
    /// The session checks the images, and says in `prompt_ended` why it cannot send one.
    fn checked(self) -> Result<(palisade_drive::Message, Vec<Attachment>)> {
        let Self { text, files, images } = self;
        let named = |name: &String, kind| Attachment { name: name.clone(), kind };
        let attachments = files.iter().map(|file| named(&file.name, AttachmentKind::File));
        let attachments = Vec::from_iter(
            attachments.chain(images.iter().map(|image| named(&image.name, AttachmentKind::Image))),
        );
        let quoted =
            |AttachedFile { name, text }| format!("<attachment name={}>\n{text}\n</attachment>", json!(name));
        let context = Vec::from_iter(files.into_iter().map(quoted));
        if text.trim().is_empty() && attachments.is_empty() {
            return Err(Error::Invalid("the message is empty".to_owned()));
        } else if context.iter().fold(text.len(), |sum, file| sum + file.len() + 2) > MAX_TEXT_BYTES {
            return Err(Error::Invalid(
                "a message has at most 1 MiB, with the text attached to it".to_owned(),
            ));
        } else if attachments.len() > MAX_ATTACHMENTS
            || attachments.iter().any(|one| one.name.len() > MAX_NAME_BYTES)
        {
            let limits = format!(
                "a message has {MAX_ATTACHMENTS} attachments at most, with names of {MAX_NAME_BYTES} bytes"
            );
            return Err(Error::Invalid(limits));
        }
        let image = |AttachedImage { name, data }| Image { name, media_type: String::new(), data };
        Ok((
            palisade_drive::Message { text, context, images: images.into_iter().map(image).collect() },
            attachments,
        ))
    }
}

/// Send a message. During a turn, it waits
#[utoipa::path(post, path = "/api/sessions/{id}/messages", request_body = Message, responses((status = 202, body = Accepted)))]
async fn send_message(
    caller: Caller,
    Path(id): Path<String>,
    Body(message): Body<Message>,
) -> Result<(StatusCode, Json<Accepted>)> {
    let (open, (message, attachments)) = (caller.session_to_drive(id).await?, message.checked()?);
    caller.audit(json!({})).await?;
    let after = open.send(&caller.server.sessions, caller.user.name, message, attachments).await?;
    Ok((StatusCode::ACCEPTED, Json(Accepted { after })))
}

/// Add a message with no images to the turn that is running
#[utoipa::path(post, path = "/api/sessions/{id}/steer", request_body = Message, responses((status = 204)))]
async fn steer_session(
    caller: Caller,
    Path(id): Path<String>,
    Body(message): Body<Message>,
) -> Result<StatusCode> {
    let (open, (message, _)) = (caller.session_to_drive(id).await?, message.checked()?);
    caller.audit(json!({})).await?;
    open.steer(message).await.map(|()| StatusCode::NO_CONTENT)
}

/// Stop the turn, and the messages that wait
#[utoipa::path(post, path = "/api/sessions/{id}/cancel", responses((status = 204)))]
async fn cancel_session(caller: Caller, Path(id): Path<String>) -> Result<StatusCode> {
    let open = caller.session(id).await?;
    caller.audit(json!({})).await?;
    open.cancel();
    Ok(StatusCode::NO_CONTENT)
}
