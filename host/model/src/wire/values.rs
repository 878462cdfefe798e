//! Counts JSON values, as their number says more of the memory that they take than their bytes do.

use serde_json::{Map, Value};

/// In one event, in a reply's calls, and in its provider's fields. One of two bytes takes 72 once it is parsed.
pub(super) const MAX: usize = 1 << 18;

/// Of JSON that has not been parsed. Keys count too.
pub(crate) fn in_text(json: impl AsRef<[u8]>) -> usize {
    let (mut quoted, mut escaped) = (false, false);
    let starts_value = |byte: &&u8| {
        quoted ^= **byte == b'"' && !escaped;
        escaped = **byte == b'\\' && !escaped;
        !quoted && b",:[".contains(byte)
    };
    json.as_ref().iter().filter(starts_value).count()
}

/// Itself, and all that it holds.
pub(super) fn of(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(of).sum(),
        Value::Object(fields) => in_fields(fields),
        _ => 0,
    }
}

pub(super) fn in_fields(fields: &Map<String, Value>) -> usize {
    fields.values().map(of).sum()
}

/// What to tell the model, if its calls cannot have so many.
pub(crate) fn fault(count: usize) -> Option<String> {
    (count > MAX)
        .then(|| format!("A reply's calls can have {MAX} JSON values in all. Do the work in smaller steps."))
}
