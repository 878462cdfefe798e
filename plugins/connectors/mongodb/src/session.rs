//! Commands to one server, as OP_MSG, with their cursors and their errors.

use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{Cause, Fault, Fields, Wire, required, setting};
use palisade_sdk::{Error, ErrorKind, Result, system};

use crate::{bson, guard, login};

pub const TITLE: &str = "MongoDB";
/// The most documents to ask for at once.
pub const BATCH: usize = 50;
const OP_MSG: u32 = 2013;
const HEADER_BYTES: usize = 16;
const WAITS_MS: [u32; 2] = [400, 800];
const USUAL_SECONDS: u32 = 20;
const MAX_SECONDS: u32 = 120;
/// For logging in, and so that the server's own limit comes first.
const GRACE_MS: u32 = 10_000;

/// The one that a tool is given, or else the connection's.
pub fn database(given: Option<String>) -> Result<String> {
    given.filter(|name| !name.is_empty()).map_or_else(|| required("database"), Ok)
}

/// A collection, in its database.
pub struct Place {
    pub database: String,
    pub collection: String,
}

impl Place {
    pub fn new(given: Option<String>, collection: String) -> Result<Self> {
        guard::collection(&collection)?;
        Ok(Self { database: database(given)?, collection })
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}.{}", self.database.escape_debug(), self.collection.escape_debug())
    }
}

/// For a reply that is not `ok`, or one of its write errors.
pub fn fault(error: &Value) -> Fault {
    let said = error.text("/errmsg");
    let cause = match bson::integer(&error["code"]) {
        11 | 18 | 334 | 391 => Cause::Credential,
        13 if setting("login").as_deref() == Some("none") => Cause::Credential,
        13 => Cause::Permission,
        // Atlas's shared clusters have this one code for all their own refusals.
        8000 if said.contains("bad auth") => Cause::Credential,
        8000 if said.contains("not allowed") || said.contains("not authorized") => Cause::Permission,
        26 | 27 => Cause::Missing,
        50 | 262 => Cause::Slow,
        112 | 11000 => Cause::Conflict,
        462 | 16500 => Cause::Rate(None),
        91 | 189 | 10107 | 11600 | 11602 | 13435 | 13436 => Cause::Busy,
        // A router has lost its shard, or the operation was killed on its way.
        6 | 7 | 64 | 89 | 133 | 175 | 202 | 237 | 9001 | 11601 => Cause::Other,
        0 | 1 | 8 => Cause::Other,
        _ => Cause::Invalid,
    };
    // A refusal goes on to quote the whole command, of which the name is enough.
    match said.split_once(" to execute command { ") {
        Some((start, command)) => {
            cause.saying(format!("{start} for {}", command.split(':').next().unwrap_or_default()))
        }
        None => cause.saying(said),
    }
}

/// A command's bytes. Its nulls are left out, so that an `Option` can stand in `json!`.
pub fn encoded(database: &str, command: &Value) -> Result<Vec<u8>> {
    let mut fields = command.as_object().cloned().unwrap_or_default();
    fields.retain(|_, value| !value.is_null());
    fields.insert("$db".to_owned(), database.into());
    bson::encode(&fields)
}

pub struct Session {
    wire: Wire,
    sent: u32,
    /// What the server has said of itself.
    pub hello: Value,
    /// How long the server may work on a command.
    pub time_ms: u32,
}

impl Session {
    /// Connects and logs in.
    pub fn open(seconds: Option<u32>) -> Result<Self> {
        let time_ms = seconds.unwrap_or(USUAL_SECONDS).clamp(1, MAX_SECONDS) * 1000;
        let mut wire = Wire::open("server", time_ms + GRACE_MS)?;
        if wire.wants_tls() {
            wire.start_tls()?;
        }
        let mut session = Self { wire, sent: 0, hello: Value::Null, time_ms };
        let client = json!({
            "application": {"name": "palisade"},
            "driver": {"name": "palisade", "version": env!("CARGO_PKG_VERSION")},
            "os": {"type": "wasm"},
        });
        let user = setting("source").zip(setting("user")).map(|(source, user)| format!("{source}.{user}"));
        // Servers before 4.4 know `hello` only by this name.
        session.hello =
            session.run("admin", &json!({"isMaster": 1, "client": client, "saslSupportedMechs": user}))?;
        login::log_in(&mut session)?;
        Ok(session)
    }

    /// Sends a command, and gives the reply even if it is a refusal.
    pub fn exchange(&mut self, command: &[u8]) -> Result<Value> {
        self.sent += 1;
        // The header, no flags, and the kind of the only section.
        let start =
            [(HEADER_BYTES + 5 + command.len()) as u32, self.sent, 0, OP_MSG, 0].map(u32::to_le_bytes);
        self.wire.write(&[start.as_flattened(), &[0], command].concat())?;

        let header = self.wire.take(HEADER_BYTES)?;
        let words = Vec::from_iter(header.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)));
        let strange = self.wire.confused("its answer is not MongoDB's");
        let body = match words[..] {
            [length, _, answered, OP_MSG] if answered == self.sent => {
                self.wire.take((length as usize).saturating_sub(HEADER_BYTES))?
            }
            _ => return Err(strange),
        };
        body.get(4..).and_then(|section| bson::decode(section.strip_prefix(&[0])?)).ok_or(strange)
    }

    /// A refusal is an error.
    pub fn run(&mut self, database: &str, command: &Value) -> Result<Value> {
        let reply = self.exchange(&encoded(database, command)?)?;
        if bson::integer(&reply["ok"]) == 1 { Ok(reply) } else { Err(fault(&reply).error(TITLE)) }
    }

    /// Runs it within the time limit, on a secondary too. It is tried again if the server limits requests.
    pub fn read(&mut self, database: &str, mut command: Value) -> Result<Value> {
        command["maxTimeMS"] = self.time_ms.into();
        command["$readPreference"] = json!({"mode": "primaryPreferred"});
        for wait in WAITS_MS {
            match self.run(database, &command) {
                Err(error) if error.kind == ErrorKind::RateLimited => system::sleep_ms(wait),
                outcome => return outcome,
            }
        }
        self.run(database, &command)
    }

    /// Follows a command's cursor for as long as `take` returns true, and leaves it closed.
    pub fn each(
        &mut self,
        database: &str,
        command: Value,
        mut take: impl FnMut(&Value) -> bool,
    ) -> Result<()> {
        let (mut reply, mut batch) = (self.read(database, command)?, "/cursor/firstBatch");
        loop {
            let wants_more = reply.items(batch).iter().all(&mut take);
            let (id, namespace) = (&reply["cursor"]["id"], reply.text("/cursor/ns"));
            let collection = namespace.split_once('.').unwrap_or_default().1;
            if matches!(id["$numberLong"].as_str(), None | Some("0")) {
                return Ok(());
            } else if !wants_more {
                return self.run(database, &json!({"killCursors": collection, "cursors": [id]})).map(drop);
            }
            // The first command's time limit covers these too.
            let more = json!({"getMore": id, "collection": collection, "batchSize": BATCH});
            (reply, batch) = (self.run(database, &more)?, "/cursor/nextBatch");
        }
    }

    /// The names and types of the collections that the user has any right to.
    pub fn collections(&mut self, database: &str, filter: Value) -> Result<Vec<Value>> {
        let command =
            json!({"listCollections": 1, "filter": filter, "nameOnly": true, "authorizedCollections": true});
        let mut all = Vec::new();
        self.each(database, command, |one| {
            all.push(one.clone());
            true
        })?;
        Ok(all)
    }

    /// For after an empty result, which is also what the server gives for a misspelt name.
    pub fn confirm(&mut self, place: &Place) -> Result<()> {
        if self.collections(&place.database, json!({"name": place.collection}))?.is_empty() {
            return Err(Cause::Missing.saying(format!("the collection {place}")).error(TITLE));
        }
        Ok(())
    }

    /// The error for a server that does not follow the protocol.
    pub fn confused(&self, what: &str) -> Error {
        self.wire.confused(what)
    }
}
