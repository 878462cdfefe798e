//! JSON as WIT values and back, in the forms that `schema` describes.

use palisade_runtime::{Dialect, Outcome, ToolResult};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wasmtime::component::types::ComponentFunc;
use wasmtime::component::{Type, Val};

pub(super) struct Json;

impl Dialect for Json {
    fn parameters(&self, function: &ComponentFunc, arguments: &Value) -> Result<Vec<Val>, String> {
        Ok(fields(function.params().collect(), arguments)?.into_iter().map(|(_, value)| value).collect())
    }

    fn result(&self, returned: Option<Val>) -> ToolResult {
        let (outcome, value) = match returned {
            Some(Val::Result(Ok(value))) => (Outcome::Ok, value.map(|value| *value)),
            Some(Val::Result(Err(value))) => (Outcome::Failed, value.map(|value| *value)),
            other => (Outcome::Ok, other),
        };
        match value.map(lift) {
            Some(Value::String(text)) => ToolResult::new(outcome, text),
            other => ToolResult::new(outcome, other.map(|value| value.to_string()).unwrap_or_default()),
        }
    }
}

fn read<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| format!("{error:.200}"))
}

fn fields(wanted: Vec<(&str, Type)>, value: &Value) -> Result<Vec<(String, Val)>, String> {
    let given = value.as_object().ok_or("expected an object")?;
    if let Some(unknown) = given.keys().find(|key| wanted.iter().all(|(name, _)| name != key)) {
        let names: Vec<_> = wanted.iter().map(|(name, _)| *name).collect();
        return Err(format!("unknown field `{unknown:.60}`, expected any of: {}", names.join(", ")));
    }
    let field = |(name, kind): (&str, Type)| match lower(&kind, &value[name]) {
        Ok(value) => Ok((name.to_owned(), value)),
        Err(_) if !given.contains_key(name) => Err(format!("missing field `{name}`")),
        Err(cause) => Err(format!("`{name}`: {cause}")),
    };
    wanted.into_iter().map(field).collect()
}

fn case(cases: Vec<(&str, Option<Type>)>, value: &Value) -> Result<(String, Option<Box<Val>>), String> {
    let only = value.as_object().filter(|object| object.len() == 1).and_then(|object| object.keys().next());
    let named = value.as_str().or(only.map(String::as_str));
    let Some((name, kind)) = cases.iter().find(|(name, _)| Some(*name) == named) else {
        return Err(format!(
            "expected one of: {}",
            Vec::from_iter(cases.iter().map(|(name, _)| *name)).join(", ")
        ));
    };
    Ok(((*name).to_owned(), kind.as_ref().map(|kind| lower(kind, &value[name]).map(Box::new)).transpose()?))
}

fn choice<'a>(names: impl Iterator<Item = &'a str>, value: &Value) -> Result<String, String> {
    case(names.map(|name| (name, None)).collect(), value).map(|(name, _)| name)
}

fn lower(kind: &Type, value: &Value) -> Result<Val, String> {
    let items = || value.as_array().ok_or("expected a list").map(|items| items.iter());
    Ok(match kind {
        Type::Bool => Val::Bool(read(value)?),
        Type::S8 => Val::S8(read(value)?),
        Type::U8 => Val::U8(read(value)?),
        Type::S16 => Val::S16(read(value)?),
        Type::U16 => Val::U16(read(value)?),
        Type::S32 => Val::S32(read(value)?),
        Type::U32 => Val::U32(read(value)?),
        Type::S64 => Val::S64(read(value)?),
        Type::U64 => Val::U64(read(value)?),
        Type::Float32 => Val::Float32(read(value)?),
        Type::Float64 => Val::Float64(read(value)?),
        Type::Char => Val::Char(read(value)?),
        Type::String => Val::String(read(value)?),
        Type::List(list) => {
            Val::List(items()?.map(|item| lower(&list.ty(), item)).collect::<Result<_, _>>()?)
        }
        Type::Record(record) => {
            Val::Record(fields(record.fields().map(|one| (one.name, one.ty)).collect(), value)?)
        }
        Type::Tuple(tuple) if items()?.len() != tuple.types().len() => {
            return Err(format!("expected a list of {}", tuple.types().len()));
        }
        Type::Tuple(tuple) => Val::Tuple(
            tuple.types().zip(items()?).map(|(kind, item)| lower(&kind, item)).collect::<Result<_, _>>()?,
        ),
        Type::Option(_) if value.is_null() => Val::Option(None),
        Type::Option(option) => Val::Option(Some(Box::new(lower(&option.ty(), value)?))),
        Type::Enum(own) => Val::Enum(choice(own.names(), value)?),
        Type::Flags(own) => {
            Val::Flags(items()?.map(|item| choice(own.names(), item)).collect::<Result<_, _>>()?)
        }
        Type::Variant(own) => {
            let (name, value) = case(own.cases().map(|one| (one.name, one.ty)).collect(), value)?;
            Val::Variant(name, value)
        }
        Type::Result(own) => {
            let (name, value) = case(vec![("ok", own.ok()), ("err", own.err())], value)?;
            Val::Result(if name == "ok" { Ok(value) } else { Err(value) })
        }
        _ => return Err("JSON cannot stand for this type".to_owned()),
    })
}

fn lift(value: Val) -> Value {
    let case =
        |name: &str, value: Option<Box<Val>>| value.map_or(json!(name), |value| json!({name: lift(*value)}));
    match value {
        Val::Bool(value) => value.into(),
        Val::S8(value) => value.into(),
        Val::U8(value) => value.into(),
        Val::S16(value) => value.into(),
        Val::U16(value) => value.into(),
        Val::S32(value) => value.into(),
        Val::U32(value) => value.into(),
        Val::S64(value) => value.into(),
        Val::U64(value) => value.into(),
        Val::Float32(value) => value.into(),
        Val::Float64(value) => value.into(),
        Val::Char(value) => value.to_string().into(),
        Val::String(text) | Val::Enum(text) => text.into(),
        Val::List(items) | Val::Tuple(items) => items.into_iter().map(lift).collect(),
        Val::Record(fields) => fields.into_iter().map(|(name, value)| (name, lift(value))).collect(),
        Val::Flags(names) => names.into(),
        Val::Option(value) => value.map_or(Value::Null, |value| lift(*value)),
        Val::Variant(name, value) => case(&name, value),
        Val::Result(Ok(value)) => case("ok", value),
        Val::Result(Err(value)) => case("err", value),
        // A function with any other type is no tool.
        _ => Value::Null,
    }
}
