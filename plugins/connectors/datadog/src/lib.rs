//! Datadog, on any of its sites, by versions 1 and 2 of its API.

mod metrics;
mod monitors;
mod records;
mod time;

use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Api, Cause, Fault, Fields, Reply};
use palisade_sdk::{Result, plugin, request_tool, tool};

/// The POSTs that only read. The `*` is for a proxy's base path.
const READ_ROUTES: &str = "*/api/v2/logs/events/search */api/v2/logs/analytics/aggregate \
                           */api/v2/spans/events/search */api/v2/spans/analytics/aggregate \
                           */api/v2/rum/events/search */api/v2/events/search \
                           */api/v2/error-tracking/issues/search */api/v2/query/timeseries \
                           */api/v2/query/scalar";
const PLAIN: Api = Api { headers: &[("accept", "application/json")], reads, ..Api::new("Datadog") };
const API: Api = Api { fault, ..PLAIN };

plugin!(
    name: "datadog",
    tools: [
        check,
        records::logs,
        records::count,
        metrics::metrics,
        monitors::monitors,
        monitors::monitor,
        records::events,
        monitors::mute,
        monitors::unmute,
        request,
    ],
    capabilities: [http(read_routes = READ_ROUTES), service(form = include_str!("../form.toml"))],
);

request_tool!(API, "Any other request to Datadog's API, from /api/v1 or /api/v2.", conceal = is_secret);

fn reads(method: &str, path: &str) -> bool {
    // Under /graph, a GET publishes a snapshot, or enables or revokes an embed. Escapes can spell that too.
    let may_write =
        ["/graph/", "%2f", "%4", "%5", "%6", "%7"].iter().any(|part| path.to_lowercase().contains(part));
    match method {
        "GET" | "HEAD" => !may_write,
        "POST" => READ_ROUTES.split(' ').any(|route| route.strip_prefix('*') == Some(path)),
        _ => false,
    }
}

/// The secrets that their names do not give away.
fn is_secret(object: &Value, name: &str) -> bool {
    let has = |field| object.get(field).is_some();
    match name {
        "api_keys" | "application_keys" | "custom_headers" | "service_key" | "webhook_url" => true,
        // That of an API key, an application key or an access token.
        "key" => has("last4") || has("public_portion") || has("created_at"),
        // A webhook's.
        "url" => has("encode_as") || has("custom_headers"),
        _ => false,
    }
}

fn keys_are_refused() -> bool {
    let Err(error) = PLAIN.get("/api/v2/validate_keys").send() else { return false };
    error.is_any(&[Cause::Credential, Cause::Permission])
}

fn fault(reply: &Reply) -> Option<Fault> {
    let (mut fault, body) = (reply.fault()?, reply.json().unwrap_or_default());
    let errors = body.items("/errors").iter().map(|error| match error {
        Value::Object(_) => format!("{} {}", error.text("/title"), error.text("/detail")),
        _ => error.text(""),
    });
    let errors = Vec::from_iter(errors).join("; ");
    if !errors.is_empty() {
        fault.said = format!("{} {errors}", reply.status);
    }
    // Datadog says `403 Forbidden` both to a wrong key and to one that lacks a scope.
    if reply.status == 403 && keys_are_refused() {
        fault.cause = Cause::Credential;
    }
    if fault.cause == Cause::Credential {
        fault.said += " (keys work only on the site that made them)";
    }
    Some(fault)
}

/// Test the connection.
#[tool(read, external, unlisted)]
fn check() -> Result<String> {
    match API.get("/api/v2/current_user").value() {
        Ok(user) => match user.line("/data/attributes/handle").as_str() {
            "" => Err(Cause::Other.saying("it names no user, so the address may be wrong").error(API.title)),
            handle => Ok(format!("Signed in as {handle}.")),
        },
        Err(error) if error.is(Cause::Permission) => {
            PLAIN.get("/api/v2/validate_keys").value()?;
            Ok("Datadog accepts both keys, whose scopes do not show whose they are.".to_owned())
        }
        Err(error) => Err(error),
    }
}
