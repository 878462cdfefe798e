//! The JSON Schema of a WIT function's parameters.

use std::cell::Cell;

use serde_json::{Map, Value, json};
use wit_parser::{Function, Resolve, Type, TypeDefKind};

/// Types share their parts, so a small component can describe a huge schema.
const MAX_PARTS: usize = 500;

/// With words on what it returns. `None` if JSON cannot stand for one of its types.
pub(super) fn of(resolve: &Resolve, function: &Function) -> Option<(Map<String, Value>, String)> {
    let types = Types { resolve, left: Cell::new(MAX_PARTS) };
    let Value::Object(schema) = types.object(function.params.iter().map(|one| (&one.name, &one.ty)))? else {
        return None;
    };
    let returned = function.result.as_ref().map_or(Some(Value::Null), |result| types.schema(result))?;
    let returned = returned.pointer("/oneOf/0/properties/ok").unwrap_or(&returned);
    let fields =
        returned["properties"].as_object().map(|fields| Vec::from_iter(fields.keys().map(String::as_str)));
    Some((schema, fields.map(|fields| format!("\nReturns {}.", fields.join(", "))).unwrap_or_default()))
}

struct Types<'a> {
    resolve: &'a Resolve,
    left: Cell<usize>,
}

impl Types<'_> {
    fn is_optional(&self, kind: &Type) -> bool {
        let Type::Id(id) = kind else { return false };
        match &self.resolve.types[*id].kind {
            TypeDefKind::Type(other) => self.is_optional(other),
            other => matches!(other, TypeDefKind::Option(_)),
        }
    }

    fn object<'a>(&self, fields: impl Iterator<Item = (&'a String, &'a Type)>) -> Option<Value> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for (name, kind) in fields {
            properties.insert(name.clone(), self.schema(kind)?);
            required.extend((!self.is_optional(kind)).then_some(name));
        }
        Some(json!({"type": "object", "properties": properties, "required": required}))
    }

    /// A case with a value is `{"NAME": VALUE}`, and one without is its name.
    fn cases<'a>(&self, cases: impl IntoIterator<Item = (&'a str, &'a Option<Type>)>) -> Option<Value> {
        let case = |(name, kind): (&str, &Option<Type>)| match kind {
            Some(kind) => {
                Some(json!({"type": "object", "properties": {name: self.schema(kind)?}, "required": [name]}))
            }
            None => Some(json!({"type": "string", "enum": [name]})),
        };
        Some(json!({"oneOf": cases.into_iter().map(case).collect::<Option<Vec<_>>>()?}))
    }

    fn schema(&self, kind: &Type) -> Option<Value> {
        self.left.set(self.left.get().checked_sub(1)?);
        let id = match kind {
            Type::Bool => return Some(json!({"type": "boolean"})),
            Type::U8 | Type::U16 | Type::U32 | Type::U64 => {
                return Some(json!({"type": "integer", "minimum": 0}));
            }
            Type::S8 | Type::S16 | Type::S32 | Type::S64 => return Some(json!({"type": "integer"})),
            Type::F32 | Type::F64 => return Some(json!({"type": "number"})),
            Type::Char => return Some(json!({"type": "string", "minLength": 1, "maxLength": 1})),
            Type::String => return Some(json!({"type": "string"})),
            Type::ErrorContext => return None,
            Type::Id(id) => *id,
        };
        let one_of = |names: Vec<&String>| json!({"type": "string", "enum": names});
        match &self.resolve.types[id].kind {
            TypeDefKind::Type(inner) | TypeDefKind::Option(inner) => self.schema(inner),
            TypeDefKind::List(item) => Some(json!({"type": "array", "items": self.schema(item)?})),
            TypeDefKind::Record(record) => self.object(record.fields.iter().map(|one| (&one.name, &one.ty))),
            TypeDefKind::Tuple(tuple) => {
                let items = tuple.types.iter().map(|item| self.schema(item)).collect::<Option<Vec<_>>>()?;
                Some(
                    json!({"type": "array", "prefixItems": items, "minItems": items.len(), "maxItems": items.len()}),
                )
            }
            TypeDefKind::Enum(own) => Some(one_of(own.cases.iter().map(|case| &case.name).collect())),
            TypeDefKind::Flags(own) => Some(
                json!({"type": "array", "items": one_of(own.flags.iter().map(|flag| &flag.name).collect())}),
            ),
            TypeDefKind::Variant(own) => {
                self.cases(own.cases.iter().map(|case| (case.name.as_str(), &case.ty)))
            }
            TypeDefKind::Result(own) => self.cases([("ok", &own.ok), ("err", &own.err)]),
            _ => None,
        }
    }
}
