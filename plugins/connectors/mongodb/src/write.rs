//! The tools that change documents. Each says all that it will do, and is sent once.

use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{Cause, Fields, announce, reconnect, unsure};
use palisade_sdk::text::counted;
use palisade_sdk::{Error, ErrorKind, Result, system, tool};

use crate::session::{Place, Session, TITLE, encoded, fault};
use crate::{Document, bson, guard};

/// Gives the server's reply, which can still have write errors.
fn send(place: &Place, change: &str, mut command: Value) -> Result<(Session, Value)> {
    // The user is not asked about what cannot be sent.
    encoded(&place.database, &command)?;
    announce(change)?;
    let mut session = Session::open(None)?;
    if session.hello["ismaster"] == false {
        let way_out = match session.hello["primary"].as_str() {
            Some(primary) => format!("The primary is {primary}: the user can give that to {}.", reconnect()),
            None => "It knows of no primary now.".to_owned(),
        };
        let message = format!("This member is not the primary, so nothing was changed. {way_out}");
        return Err(Error::new(ErrorKind::Failed, message).with_code("secondary"));
    }
    command["maxTimeMS"] = session.time_ms.into();
    let reply = session.exchange(&encoded(&place.database, &command)?).map_err(unsure)?;
    if bson::integer(&reply["ok"]) != 1 {
        let error = fault(&reply).error(TITLE);
        let is_refusal = error.is_any(&[Cause::Credential, Cause::Permission, Cause::Invalid]);
        return Err(if is_refusal { error } else { unsure(error) });
    } else if let Some(concern) = reply.get("writeConcernError") {
        let message = format!("Too few members have confirmed the change: {}.", concern.line("/errmsg"));
        return Err(unsure(Error::new(ErrorKind::Failed, message)));
    }
    Ok((session, reply))
}

/// The first of a reply's write errors, with what a validator has found.
fn write_error(reply: &Value) -> Option<Error> {
    let first = reply.items("/writeErrors").first()?;
    let mut fault = fault(first);
    fault.said += &format!(" {}", first.text("/errInfo/details"));
    // A router reports a shard that did not answer as a write error too.
    let is_open = matches!(fault.cause, Cause::Busy | Cause::Slow | Cause::Other);
    let error = fault.error(TITLE);
    Some(if is_open { unsure(error) } else { error })
}

/// Sends an update or a delete.
fn alter(place: &Place, change: &str, command: Value, many: bool) -> Result<Value> {
    guard::query(&command)?;
    let (mut session, reply) = send(place, change, command)?;
    if let Some(mut error) = write_error(&reply) {
        error.message += if many { " Documents before that one may have been changed." } else { "" };
        return Err(error);
    } else if bson::integer(&reply["n"]) == 0 {
        session.confirm(place)?;
    }
    Ok(reply)
}

fn which(place: &Place, filter: &Document, many: bool) -> String {
    match (many, filter.is_empty()) {
        (true, true) => format!("EVERY document of {place}"),
        (true, false) => format!("all documents of {place} that match {}", json!(filter)),
        (false, _) => format!("one document of {place} that matches {}", json!(filter)),
    }
}

/// Insert MongoDB documents.
#[tool(read, write, external)]
pub fn insert(
    collection: String,
    /// In Extended JSON.
    documents: Vec<Document>,
    database: Option<String>,
) -> Result<String> {
    let (place, mut documents) = (Place::new(database, collection)?, documents);
    if documents.is_empty() {
        return Err(Error::invalid("Give at least one document."));
    }
    let lines = String::from_iter(documents.iter().map(|document| format!("\n{}", json!(document))));
    let change = format!("Insert {} into {place}{lines}", counted(documents.len() as u64, "document"));
    // The server would add these too, but not say them. They rise, as a driver's do.
    let start = format!("{:08x}{}", system::now_ms() / 1000, bson::hex(&system::random(6)));
    for (at, document) in documents.iter_mut().enumerate() {
        document.entry("_id").or_insert_with(|| json!({"$oid": format!("{start}{at:04x}")}));
    }
    let (_, reply) = send(&place, &change, json!({"insert": place.collection, "documents": documents}))?;
    let count = bson::integer(&reply["n"]);
    let ids = documents
        .iter()
        .take(count as usize)
        .map(|document| format!("\n{}", json!({"_id": document["_id"]})));
    let done = format!("Inserted {}.{}", counted(count, "document"), String::from_iter(ids));
    match write_error(&reply) {
        Some(error) => Err(Error { message: format!("{} It stopped there. {done}", error.message), ..error }),
        None => Ok(done),
    }
}

/// Update MongoDB documents.
#[tool(read, write, external)]
pub fn update(
    collection: String,
    /// In Extended JSON.
    filter: Document,
    /// Operators, as in {"$set": {"state": "paid"}}.
    update: Option<Document>,
    /// Stages in place of `update`, to compute from other fields.
    pipeline: Option<Vec<Document>>,
    /// All that match, and not just one.
    many: Option<bool>,
    /// Inserts one if none matches.
    upsert: Option<bool>,
    database: Option<String>,
) -> Result<String> {
    let (place, many, upsert) = (Place::new(database, collection)?, many == Some(true), upsert == Some(true));
    let how = match (update, pipeline) {
        // The server would take anything else for the document's whole new content.
        (Some(update), None) if !update.is_empty() && update.keys().all(|name| name.starts_with('$')) => {
            json!(update)
        }
        (None, Some(pipeline)) => json!(pipeline),
        _ => {
            return Err(Error::invalid(
                "Give either `update`, with only operators such as $set, or `pipeline`.",
            ));
        }
    };
    let otherwise = if upsert { ", or else insert one" } else { "" };
    let change = format!("Update {}{otherwise}\n{how}", which(&place, &filter, many));
    let statement = json!({"q": filter, "u": how, "multi": many, "upsert": upsert});
    let reply = alter(&place, &change, json!({"update": place.collection, "updates": [statement]}), many)?;
    let [matched, changed] = ["n", "nModified"].map(|name| bson::integer(&reply[name]));
    Ok(match reply.pointer("/upserted/0/_id") {
        Some(id) => format!("None matched, so one is inserted: {}", json!({"_id": id})),
        None => format!("Matched {}, and changed {changed}.", counted(matched, "document")),
    })
}

/// Delete MongoDB documents.
#[tool(read, write, external)]
pub fn delete(
    collection: String,
    /// In Extended JSON.
    filter: Document,
    /// All that match, and not just one.
    many: Option<bool>,
    database: Option<String>,
) -> Result<String> {
    let (place, many) = (Place::new(database, collection)?, many == Some(true));
    let command = json!({"delete": place.collection, "deletes": [{"q": filter, "limit": u8::from(!many)}]});
    let reply = alter(&place, &format!("Delete {}", which(&place, &filter, many)), command, many)?;
    Ok(format!("Deleted {}.", counted(bson::integer(&reply["n"]), "document")))
}
