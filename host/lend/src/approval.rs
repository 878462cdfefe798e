//! A call's need as a form for the client's user, and their answer.

use palisade_policy::{Need, Proposal};
use palisade_runtime::{Answer, Scope};
use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction};
use serde_json::json;

/// More than this, nobody reviews in a dialogue box.
const MAX_QUESTION_BYTES: usize = 64 << 10;

fn change(Proposal { path, before, after, removes }: &Proposal) -> String {
    let diff = palisade_excerpt::diff(before.as_deref().unwrap_or_default(), after);
    match diff {
        _ if *removes => format!("\n\nRemove {}", path.display()),
        Some(diff) => format!("\n\n{}\n{}", path.display(), diff.trim_end()),
        None => format!("\n\n{}: {} bytes, too large or not text to show", path.display(), after.len()),
    }
}

/// Whether it could move the cursor or turn text around, and so hide what is being approved.
fn misleads(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The error is why it cannot be asked.
pub(crate) fn form(need: &Need, scope: &Scope) -> Result<ElicitRequestParams, String> {
    let text = match need {
        Need::Announced { service, change } => format!("Allow this change to {service}?\n\n{change}"),
        Need::Review(files) => format!("Allow {need}?{}", String::from_iter(files.iter().map(change))),
        need => format!("Allow {need}?"),
    };
    if text.len() > MAX_QUESTION_BYTES {
        return Err(format!(
            "[was not asked: the question has over {MAX_QUESTION_BYTES} bytes; take smaller steps]"
        ));
    }
    let message = scope.scrub(&text).replace("\r\n", "\n").replace(misleads, "\u{fffd}");
    let (choices, about): (&[&str], _) = match need.can_last() {
        true => (&["once", "always", "reject"], "once: for this call. always: from now on, in this project."),
        false => (&["once", "reject"], "once: for this call."),
    };
    // Required and with no default, as some clients accept a form that needs nothing without showing it.
    let field = json!({"type": "string", "title": "Answer", "description": about, "enum": choices});
    let schema = json!({"type": "object", "properties": {"answer": field}, "required": ["answer"]});
    let requested_schema =
        serde_json::from_value(schema).map_err(|error| format!("[was not asked: {error}]"))?;
    Ok(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
}

/// Only a plain yes allows anything.
pub(crate) fn answer(result: &ElicitResult) -> Answer {
    let accepted = result.content.as_ref().filter(|_| result.action == ElicitationAction::Accept);
    match accepted.and_then(|content| content["answer"].as_str()) {
        Some("once") => Answer::Once,
        Some("always") => Answer::Always,
        _ => Answer::Reject(String::new()),
    }
}
