//! Speech to text. A recording is always uploaded, so these routes open no file that a caller names, and none is kept.

use std::convert::Infallible;
use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::Query;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use palisade_drive::{Finished, Role};
use palisade_listen::Problem;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::command::failure;
use super::guard::Caller;
use crate::Server;
use crate::error::{Error, Result};
use crate::server::MAX_RECORDINGS;

/// With the wait for a turn.
const PATIENCE: Duration = Duration::from_secs(1800);
const MAX_LANGUAGE_BYTES: usize = 35;
const MAX_PARTS: usize = 16;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(can_recognize, recognize)).routes(routes!(recognize_bytes))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Hint {
    /// The language that is spoken, such as `en`, or `auto`. The default is `voice.language`, or else `auto`.
    language: Option<String>,
}

/// WAV, MP3, Ogg, FLAC, WebM or MP4, of at most 32 MiB.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
struct Recording(Bytes);

#[derive(ToSchema)]
struct Upload {
    file: Recording,
    /// As in the query.
    language: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Readiness {
    ready: bool,
    /// Why it is not.
    reason: Option<String>,
}

/// As `palisade transcribe --json` has it.
#[derive(Serialize, Deserialize, ToSchema)]
struct Transcript {
    /// Empty if nobody speaks.
    text: String,
    /// Whisper's code for it, if anybody speaks.
    language: Option<String>,
    /// The recording's length.
    seconds: f64,
    /// Whether a part of the recording could not be decoded.
    damaged: bool,
    segments: Vec<Phrase>,
}

/// Its times are in seconds, and are the model's estimates.
#[derive(Serialize, Deserialize, ToSchema)]
struct Phrase {
    start: f64,
    end: f64,
    text: String,
}

impl Upload {
    /// The recording can also be in any part that has a file's name.
    async fn parse(headers: &HeaderMap, body: Bytes) -> Result<Self> {
        let invalid = |cause: &str| {
            Error::Invalid(format!(
                "{cause:.200}; send multipart/form-data with the recording as `file`, \
                 or the recording alone to /api/recognize-bytes"
            ))
        };
        let broken = |error: multer::Error| invalid(&error.to_string());
        let kind = headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        let boundary = multer::parse_boundary(kind).map_err(|_| invalid("the body is not a form"))?;
        let mut parts =
            multer::Multipart::new(futures_util::stream::iter([Ok::<_, Infallible>(body)]), boundary);
        let (mut file, mut language) = (None, None);
        while let Some((index, part)) = parts.next_field_with_idx().await.map_err(broken)? {
            if index >= MAX_PARTS {
                return Err(invalid("the form has too many parts"));
            } else if part.name() == Some("language") {
                language = Some(String::from_utf8_lossy(&part.bytes().await.map_err(broken)?).into_owned());
            } else if (part.name() == Some("file") || part.file_name().is_some())
                && file.replace(Recording(part.bytes().await.map_err(broken)?)).is_some()
            {
                return Err(invalid("the form has more than one file"));
            }
        }
        Ok(Self { file: file.ok_or_else(|| invalid("the form has no file"))?, language })
    }
}

/// Why there is no model to use. The config is read anew, so one that has just been downloaded counts.
async fn obstacle(server: &Server) -> Result<Option<String>> {
    let checked = server.attempt(&["transcribe", "--check"], &[], "").await?;
    Ok((checked.status != Some(0)).then(|| failure(checked).to_string()))
}

/// If the client goes, this is dropped, and the command with it.
async fn transcribe(caller: Caller, Upload { file, language }: Upload) -> Result<Json<Transcript>> {
    let (server, Recording(bytes)) = (&caller.server, file);
    let language = language.as_deref().map(str::trim).filter(|code| !code.is_empty());
    if language.is_some_and(|code| code.len() > MAX_LANGUAGE_BYTES || code.contains(char::is_control)) {
        return Err(Error::Invalid("`language` is a code, such as en".to_owned()));
    }
    let busy = |_| Error::Full(format!("{MAX_RECORDINGS} recordings are waiting already; try again shortly"));
    let _place = server.recordings.try_acquire().map_err(busy)?;
    caller.audit(json!({"bytes": bytes.len()})).await?;
    let words = ["transcribe", "--json", "-"].map(str::to_owned).into_iter();
    let words = Vec::from_iter(words.chain(language.map(|code| format!("--language={code}"))));
    let run = async {
        let _turn = server.transcriptions.acquire().await;
        server.setup.driver.run(&server.setup.folder, &words, &bytes).await
    };
    let late = |_| {
        Error::Failed(format!("it has not been transcribed in {} s; send a shorter one", PATIENCE.as_secs()))
    };
    match tokio::time::timeout(PATIENCE, run).await.map_err(late)?? {
        Finished { status: Some(0), stdout, .. } => Ok(Json(serde_json::from_str(&stdout)?)),
        failed => Err(match (obstacle(server).await?, failure(failed)) {
            (Some(reason), _) => Problem::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", reason).into(),
            (None, Error::Conflict(cause)) => Error::Failed(cause),
            (None, error) => error,
        }),
    }
}

/// Say whether there is a speech model
#[utoipa::path(get, path = "/api/recognize", responses((status = 200, body = Readiness)))]
async fn can_recognize(caller: Caller) -> Result<Json<Readiness>> {
    let reason = match caller.user.needs(&[Role::Read].into()) {
        Ok(()) => obstacle(&caller.server).await?,
        Err(refusal) => Some(refusal.to_string()),
    };
    Ok(Json(Readiness { ready: reason.is_none(), reason }))
}

/// Transcribe a recording that is uploaded in a form
#[utoipa::path(post, path = "/api/recognize", params(Hint),
    request_body(content = Upload, content_type = "multipart/form-data"), responses((status = 200, body = Transcript)))]
async fn recognize(
    caller: Caller,
    Query(hint): Query<Hint>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Transcript>> {
    caller.user.needs(&[Role::Read].into())?;
    let Upload { file, language } = Upload::parse(&headers, body).await?;
    transcribe(caller, Upload { file, language: language.or(hint.language) }).await
}

/// Transcribe a recording that is the request's body
#[utoipa::path(post, path = "/api/recognize-bytes", params(Hint),
    request_body(content = Recording, content_type = "application/octet-stream"), responses((status = 200, body = Transcript)))]
async fn recognize_bytes(
    caller: Caller,
    Query(Hint { language }): Query<Hint>,
    body: Bytes,
) -> Result<Json<Transcript>> {
    caller.user.needs(&[Role::Read].into())?;
    transcribe(caller, Upload { file: Recording(body), language }).await
}
