//! A limit on a request's body, in size and in time.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http::StatusCode;
use http_body_util::{BodyExt, LengthLimitError, Limited};

use crate::Problem;

const ARRIVAL: Duration = Duration::from_secs(60);

/// Middleware that reads the whole body, of at most `most` bytes, before the handler runs. It belongs
/// inside the check of the token, so that a stranger makes the server hold nothing.
pub async fn limit_body(
    State(most): State<usize>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let too_large = || {
        let message = format!("The request's body is over the limit of {most} bytes.");
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
    };
    let (head, body) = request.into_parts();
    if body.size_hint().lower() > most as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(ARRIVAL, Limited::new(body, most).collect()).await {
        Ok(Ok(whole)) => Ok(next.run(Request::from_parts(head, Body::from(whole.to_bytes()))).await),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => {
            Err(Problem::new(StatusCode::BAD_REQUEST, "invalid", format!("The body broke off: {error}")))
        }
        Err(_) => {
            let message = format!("The body did not arrive within {} seconds.", ARRIVAL.as_secs());
            Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "too_slow", message))
        }
    }
}
