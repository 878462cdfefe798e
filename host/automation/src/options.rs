//! An automation's thresholds and other options. Each has the type of its skill's default.

use serde_json::{Map, Value};

const SCHEDULE: &str = "schedule";
const MAX_NUMBER: u64 = 100_000;
const MAX_ITEMS: usize = 50;
const MAX_TEXT_BYTES: usize = 2000;

/// A schedule, and the values that go to the tools or the prompt.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// As it is written.
    pub schedule: String,
    /// The rest.
    pub values: Map<String, Value>,
}

/// Why an option cannot be set.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum OptionError {
    #[error("it has no option {name:?}, only: {known}")]
    Unknown { name: String, known: String },
    #[error("{name} must be {kind}")]
    Mistyped { name: String, kind: String },
}

/// `given` with the type of `usual`, or what it would have to be. Text, as from a command line, can stand for any.
fn converted(usual: &Value, given: &Value) -> Result<Value, String> {
    let text = given.as_str().map_or_else(|| given.to_string(), |text| text.trim().to_owned());
    let is_short = |item: &Value| item.as_str().is_some_and(|text| text.len() <= MAX_TEXT_BYTES);
    match usual {
        Value::Bool(_) => match text.to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true.into()),
            "false" | "no" | "off" => Ok(false.into()),
            _ => Err("true or false".to_owned()),
        },
        Value::Number(usual) if usual.is_u64() => {
            let number = text.parse::<u64>().ok().filter(|&number| number <= MAX_NUMBER);
            number.map(Value::from).ok_or(format!("a whole number from 0 to {MAX_NUMBER}"))
        }
        Value::Number(_) => text.parse().map(Value::Number).map_err(|_| "a number".to_owned()),
        Value::Array(_) => {
            let words =
                || text.split([',', ' ', '\n']).filter(|word| !word.is_empty()).map(Value::from).collect();
            let items: Vec<_> = given.as_array().cloned().unwrap_or_else(words);
            let fits = items.len() <= MAX_ITEMS && items.iter().all(is_short);
            fits.then(|| items.into())
                .ok_or(format!("a list of up to {MAX_ITEMS} texts, of up to {MAX_TEXT_BYTES} bytes each"))
        }
        _ => Some(given.clone()).filter(is_short).ok_or(format!("text of up to {MAX_TEXT_BYTES} bytes")),
    }
}

impl Options {
    /// Changes one, and returns its new value.
    pub fn set(&mut self, name: &str, given: &Value) -> Result<Value, OptionError> {
        let mistyped = |kind| OptionError::Mistyped { name: name.to_owned(), kind };
        if name == SCHEDULE {
            let value = converted(&Value::Null, given).map_err(mistyped)?;
            value.as_str().unwrap_or_default().clone_into(&mut self.schedule);
            return Ok(value);
        }
        let Some(usual) = self.values.get_mut(name) else {
            let known = Vec::from_iter([SCHEDULE].into_iter().chain(self.values.keys().map(String::as_str)));
            return Err(OptionError::Unknown { name: format!("{name:.80}"), known: known.join(", ") });
        };
        *usual = converted(usual, given).map_err(mistyped)?;
        Ok(usual.clone())
    }
}
