//! Calls written as text, for models that make no native ones: how they are taught, written and
//! typed. [`Scanner`] finds them in a reply.

mod caret;
mod scanner;
#[cfg(test)]
mod tests;
mod xml;

use serde_json::{Map, Value, json};

use super::lenient::Lenient;
use super::prompt::plain;
use super::{Syntax, values};
use crate::{Call, ToolSchema};
pub(super) use scanner::Scanner;

/// How deep references and unions in a schema are followed.
const MAX_SCHEMA_DEPTH: usize = 4;
const NATIVE_REMINDER: &str =
    "No tool was called, and nothing has happened. If you meant to call one, call it now.";
const JSON_REMINDER: &str = r#"No tool was called, so nothing has happened, and any result that you wrote is made up. To call a tool, write this on lines of its own, with no code fence, then stop and wait for the result:
<tool_call>
{"name": "NAME", "arguments": {...}}
</tool_call>"#;
const RULES: &str = "Start a call on a new line, and never put it in a code fence. After your calls, stop: each result \
    comes back in <tool_response> tags. Never write a result yourself. When the task is done, answer with no call.";

/// Whether the text at the start of a line opens a call.
enum Opening<T> {
    No,
    /// It depends on what follows.
    Maybe,
    Yes(T),
}

impl<T> Opening<T> {
    fn map<U>(self, change: impl FnOnce(T) -> U) -> Opening<U> {
        match self {
            Self::No => Opening::No,
            Self::Maybe => Opening::Maybe,
            Self::Yes(reader) => Opening::Yes(change(reader)),
        }
    }
}

/// A call as far as it has been read, with its values still text.
#[derive(Default)]
struct Draft {
    name: String,
    values: Vec<(String, String)>,
    fault: Option<String>,
}

impl Draft {
    fn has(&self, key: &str) -> bool {
        self.values.iter().any(|(given, _)| given == key)
    }

    fn add(&mut self, key: &str, value: &str) {
        if self.fault.is_none() && self.has(key) {
            self.fault = Some(format!("It gives `{key}` twice."));
        } else if self.fault.is_none() {
            self.values.push((key.to_owned(), value.to_owned()));
        }
        if super::check_blocks(self.values.len()).is_err() {
            self.fault = Some("It has too many values.".to_owned());
        }
    }

    fn finish(self, tools: &[ToolSchema]) -> Call {
        let schema = schema(tools, &self.name);
        let json = self.values.iter().filter(|(key, _)| !takes_only_text(schema, key));
        let count = json.filter_map(|(_, text)| Lenient::mended(text)).map(values::in_text).sum();
        if let Some(fault) = values::fault(count) {
            let mut call = Call { name: self.name, ..Call::default() };
            call.refuse(fault);
            return call;
        }
        let typed = |(key, text): (String, String)| {
            let parsed = (!takes_only_text(schema, &key)).then(|| parse(&text)).flatten();
            (key, parsed.unwrap_or(text.into()))
        };
        let arguments = Value::from_iter(self.values.into_iter().map(typed)).to_string();
        let mut call = Call { name: self.name, arguments, ..Call::default() };
        self.fault.into_iter().for_each(|fault| call.refuse(format!("{fault} Send it again.")));
        call
    }
}

impl Syntax {
    /// Whether a call that was written this way would be read as one.
    pub(super) fn reads(self, written: &str) -> bool {
        match self {
            Self::Native => false,
            _ if scanner::is_json(written) => true,
            Self::Json => false,
            Self::Xml => written.starts_with('<'),
            Self::Caret => written.starts_with(caret::FENCE),
        }
    }

    /// What to tell a model that seems to have meant a call, and made none.
    pub(super) fn reminder(self) -> &'static str {
        match self {
            Self::Native => NATIVE_REMINDER,
            Self::Json => JSON_REMINDER,
            Self::Xml => xml::REMINDER,
            Self::Caret => caret::REMINDER,
        }
    }

    /// Whether a text is a call in some other form, such as bare JSON, or has one in a place where
    /// it does not count.
    pub(super) fn is_imitated_by(self, text: &str, tools: &[ToolSchema]) -> bool {
        let bare = bare(text);
        let json = |name: &str| {
            [format!("{{name:{name},"), format!("<tool_call>{{name:{name}}}"), format!("<function={name}>")]
        };
        let has_json = |tool: &ToolSchema| json(&tool.name).iter().any(|form| bare.contains(form));
        let has_block = |tool: &ToolSchema| {
            let forms =
                [format!("<tool:{}", tool.name), format!("<{}>", tool.name), format!("^^^{}", tool.name)];
            text.lines().any(|line| forms.iter().any(|form| line.trim_start().starts_with(form)))
                || text.trim_end().ends_with(&format!("</tool:{}>", tool.name))
        };
        is_meant_as_json(&bare)
            || self != Self::Native && tools.iter().any(has_json)
            || self.is_text() && tools.iter().any(has_block)
    }
}

/// Without the spaces and quotes, which weak models get wrong.
fn bare(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !matches!(c, '"' | '\'')).collect()
}

/// Whether a [`bare`] text starts as a JSON call does.
fn is_meant_as_json(bare: &str) -> bool {
    let inner = bare.strip_prefix("{type:function,function:").unwrap_or(bare);
    inner.starts_with("{name:") && inner.contains(",arguments:{")
}

/// The part of the system prompt that stands in for the request's tools.
pub(super) fn instructions(syntax: Syntax, tools: &[ToolSchema]) -> String {
    let lesson = if syntax == Syntax::Xml { xml::LESSON } else { caret::LESSON };
    let mut text = "# Tools\n".to_owned();
    for tool in tools {
        let schema = &tool.parameters;
        text += &format!("\n{}: {}\n", tool.name, tool.description);
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            let required =
                schema["required"].as_array().is_some_and(|keys| keys.iter().any(|one| one == key));
            let mut rest = property.as_object().cloned().unwrap_or_default();
            let description = rest.shift_remove("description").unwrap_or_default();
            let is_simple =
                ["items", "properties", "enum", "$ref"].iter().all(|key| !rest.contains_key(*key));
            let kind = match property["type"].as_str().filter(|_| is_simple) {
                Some("object") => "JSON object".to_owned(),
                Some(kind) => kind.to_owned(),
                None => Value::from(rest).to_string(),
            };
            let line = format!(
                "- {key} ({kind}{}) {}",
                if required { "" } else { ", optional" },
                description.as_str().unwrap_or_default()
            );
            text.extend([line.trim_end(), "\n"]);
        }
        text.extend(schema.get("$defs").map(|definitions| format!("  $defs: {definitions}\n")));
    }
    let names = Vec::from_iter(tools.iter().map(|tool| tool.name.as_str())).join(", ");
    let examples = examples(syntax, tools);
    format!(
        "{text}\n# Calling a tool\n\nThe only tools are: {names}. Calls look like these examples:\n\n{examples}{lesson}\n{RULES}"
    )
}

/// Calls to real tools, with a short value and with a long one. Shown a placeholder for the tool's
/// name, a small model puts a file's there.
fn examples(syntax: Syntax, tools: &[ToolSchema]) -> String {
    let sample = |key: &str| if key == "path" { "src/example.py" } else { "first line\nsecond line\n" };
    let example = |count: usize| {
        let fitting = tools.iter().find_map(|tool| {
            let keys =
                Vec::from_iter(tool.parameters["required"].as_array()?.iter().filter_map(Value::as_str));
            let fits = keys.len() == count && keys.iter().all(|key| takes_only_text(&tool.parameters, key));
            fits.then_some((tool.name.as_str(), keys))
        });
        let (name, keys) = fitting.or((count == 1).then(|| ("NAME", vec!["KEY"])))?;
        let arguments = Value::from_iter(keys.into_iter().map(|key| (key, sample(key)))).to_string();
        Some(write(syntax, &Call { name: name.to_owned(), arguments, ..Call::default() }, tools) + "\n\n")
    };
    [1, 2].into_iter().filter_map(example).collect()
}

/// A call that was made in some other way, as this syntax has it.
pub(super) fn write(syntax: Syntax, call: &Call, tools: &[ToolSchema]) -> String {
    let arguments: Map<String, Value> = serde_json::from_str(&call.arguments).unwrap_or_default();
    let (name, schema) = (plain(&call.name), schema(tools, &call.name));
    let values = arguments.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| match value {
        Value::String(text) if takes_only_text(schema, key) || Lenient::mended(text).is_none() => {
            (plain(key), text.clone())
        }
        other => (plain(key), other.to_string()),
    });
    match syntax {
        Syntax::Xml => {
            let body: String = values.map(|(key, text)| xml::value(&key, &text)).collect();
            format!("<tool:{name}>\n{body}</tool:{name}>")
        }
        Syntax::Caret => {
            let body: String = values.map(|(key, text)| caret::value(&key, &text)).collect();
            format!("^^^{name}\n{body}^^^")
        }
        Syntax::Native | Syntax::Json => {
            format!("<tool_call>\n{}\n</tool_call>", json!({"name": name, "arguments": arguments}))
        }
    }
}

fn schema<'a>(tools: &'a [ToolSchema], name: &str) -> &'a Value {
    tools.iter().find(|tool| tool.name == name).map_or(&Value::Null, |tool| &tool.parameters)
}

fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(&Lenient::mended(text)?).ok()
}

/// Whether an argument is a string even where it looks like JSON.
fn takes_only_text(schema: &Value, key: &str) -> bool {
    fn is_text(root: &Value, schema: &Value, depth: usize) -> bool {
        let kind = |kind: &Value| kind == "string" || kind == "null";
        let inner = |schema: &Value| depth < MAX_SCHEMA_DEPTH && is_text(root, schema, depth + 1);
        let union = ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array());
        let referred = schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?));
        match &schema["type"] {
            Value::Array(kinds) => kinds.iter().all(kind),
            Value::Null if let Some(cases) = union => cases.iter().all(inner),
            Value::Null if let Some(cases) = schema["enum"].as_array() => cases.iter().all(Value::is_string),
            Value::Null => schema["const"].is_string() || referred.is_some_and(inner),
            one => kind(one),
        }
    }
    is_text(schema, &schema["properties"][key], 0)
}
