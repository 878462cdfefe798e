//! Derives a tool's JSON Schema, in the plain subset that every provider accepts.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

/// The schema of `T` as JSON text. It is sent with every request, so it says nothing needless.
pub(crate) fn of<T: JsonSchema>() -> String {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
        settings.transforms = vec![Box::new(RecursiveTransform(simplify))];
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("additionalProperties");
    // Some providers refuse an object with no `properties`.
    schema.ensure_object().entry("properties").or_insert(Value::Object(Default::default()));
    serde_json::to_string(&schema).unwrap_or_default()
}

fn simplify(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    // Leaving an argument out of `required` already makes it optional.
    if let Some(Value::Array(types)) = keywords.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = types.as_mut_slice() {
            keywords["type"] = only.take();
        }
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // `uint32` and the like are Rust's business.
    if keywords.get("type").is_some_and(|name| name == "integer" || name == "number") {
        keywords.remove("format");
    }
}
