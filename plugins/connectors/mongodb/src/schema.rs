//! What a database holds: its collections, and each one's fields and indexes.

use std::collections::{BTreeMap, BTreeSet};

use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{Cause, Fields, Found, clip, limit, unless};
use palisade_sdk::text::counted;
use palisade_sdk::{Result, tool};

use crate::bson;
use crate::session::{self, BATCH, Place, Session};

const SAMPLE: usize = 200;
const MAX_FIELDS: usize = 200;

/// List a MongoDB database's collections, and the other databases.
#[tool(read, external)]
pub fn collections(
    /// Only those whose name has this in it.
    name: Option<String>,
    /// Default 50.
    #[serde(rename = "limit")]
    most: Option<u32>,
    /// Default: the connection's.
    database: Option<String>,
) -> Result<String> {
    let (database, most) = (session::database(database)?, limit(most.or(Some(50))));
    let (mut session, part) = (Session::open(None)?, name.unwrap_or_default().to_lowercase());
    let mut items = session.collections(&database, Value::Null)?;
    items.retain(|one| {
        !one.text("/name").starts_with("system.") && one.text("/name").to_lowercase().contains(&part)
    });
    items.sort_by_key(|one| one.text("/name"));
    let mut found = Found::first(most, items);
    // To count a view would run it.
    for one in found.items.iter_mut().filter(|one| one["type"] == "collection") {
        if let Some(reply) =
            unless(&[Cause::Permission], session.read(&database, json!({"count": one["name"]})))?
        {
            one["type"] = format!("about {}", counted(bson::integer(&reply["n"]), "document")).into();
        }
    }
    let mut text = found.lines("collections", |one| format!("{}: {}", one.line("/name"), one.line("/type")));

    let command = json!({"listDatabases": 1, "nameOnly": true, "authorizedDatabases": true});
    let all = unless(&[Cause::Permission], session.read("admin", command))?.unwrap_or_default();
    let others = all.items("/databases").iter().map(|one| one.line("/name"));
    let others = BTreeSet::from_iter(
        others.filter(|name| ![&database, "admin", "config", "local"].contains(&name.as_str())),
    );
    if !others.is_empty() {
        text += &format!("\nOther databases: {}", clip(&Vec::from_iter(others).join(", "), 2000));
    }
    Ok(text)
}

/// Notes each path under this one with its type. `[]` stands for an array's items.
fn gather(path: String, value: &Value, seen: &mut BTreeSet<(String, &'static str)>) {
    let kind = bson::type_of(value);
    for (name, inner) in value.as_object().filter(|_| kind == "object").into_iter().flatten() {
        gather(format!("{path}.{name}"), inner, seen);
    }
    value.items("").iter().for_each(|item| gather(format!("{path}[]"), item, seen));
    seen.insert((path, kind));
}

fn index_line(index: &Value) -> String {
    let is_telling = |name: &str| !["v", "key", "name", "ns", "background"].contains(&name);
    let options = index.as_object().into_iter().flatten().filter(|(name, _)| is_telling(name));
    let options = String::from_iter(options.map(|(name, value)| format!(" {name}={}", value.line(""))));
    format!("{} {}{options}", index.line("/name"), index.line("/key"))
}

/// Show a MongoDB collection's fields and their types, from a sample, and its indexes.
#[tool(read, external)]
pub fn describe(collection: String, database: Option<String>) -> Result<String> {
    let (place, mut session) = (Place::new(database, collection)?, Session::open(None)?);
    let (mut fields, mut sampled) = (BTreeMap::<String, BTreeMap<&str, u64>>::new(), 0);
    let pipeline = json!([{"$sample": {"size": SAMPLE}}]);
    let command =
        json!({"aggregate": place.collection, "pipeline": pipeline, "cursor": {"batchSize": BATCH}});
    session.each(&place.database, command, |document| {
        let mut seen = BTreeSet::new();
        for (name, value) in document.as_object().into_iter().flatten() {
            gather(name.clone(), value, &mut seen);
        }
        seen.into_iter()
            .for_each(|(path, kind)| *fields.entry(path).or_default().entry(kind).or_default() += 1);
        sampled += 1;
        true
    })?;
    if sampled == 0 {
        session.confirm(&place)?;
    }

    // Where keys are data there are thousands of paths, each of them rare.
    let mut fields = Vec::from_iter(fields);
    let rarer = fields.len().saturating_sub(MAX_FIELDS);
    fields.sort_by_key(|(_, kinds)| std::cmp::Reverse(kinds.values().sum::<u64>()));
    fields.truncate(MAX_FIELDS);
    let mut lines = vec![format!("Fields of {place}, in a sample of {}:", counted(sampled, "document"))];
    for (path, kinds) in BTreeMap::from_iter(fields) {
        let kinds = kinds.into_iter().map(|(kind, count)| {
            if count == sampled { kind.to_owned() } else { format!("{kind} in {count}") }
        });
        lines.push(format!("{}: {}", Value::from(path).line(""), Vec::from_iter(kinds).join(", ")));
    }
    lines.extend((rarer > 0).then(|| format!("[Left out: {}.]", counted(rarer as u64, "rarer field"))));

    let mut indexes = Vec::new();
    let listed = session.each(&place.database, json!({"listIndexes": place.collection}), |index| {
        indexes.push(index_line(index));
        true
    });
    lines.push(match unless(&[Cause::Permission, Cause::Invalid], listed)? {
        Some(()) => format!("Indexes:\n{}", indexes.join("\n")),
        None => "No indexes are shown: it is a view, or this user may not list them.".to_owned(),
    });
    Ok(lines.join("\n"))
}
