//! The team's store: two JetStream streams that keep each subject's last message.
//!
//! A record's revision is its message's sequence number, and the server does the compare-and-swap. A part is cut
//! into messages, of which the last is short.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::context::{GetStreamErrorKind, PublishErrorKind};
use async_nats::jetstream::message::StreamMessage;
use async_nats::jetstream::stream::{
    Config, DeleteMessageErrorKind, RawMessageError, RawMessageErrorKind, Stream,
};
use async_nats::jetstream::{self, Context};
use async_nats::{ConnectErrorKind, ConnectOptions, HeaderMap, header};
use futures_util::{StreamExt, TryStreamExt};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::Entry;
use crate::record::Record;
use crate::{Error, ErrorKind, Login, Result, Setup, Team};

/// Half of what a server takes by default.
const CHUNK_BYTES: usize = 512 << 10;
const TIMEOUT: Duration = Duration::from_secs(5);
/// Long enough for a server to restart, or a cluster to elect.
const PATIENCE: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_millis(250);
/// Past so many changes, it is quicker to read every record side by side.
const MAX_BEHIND: u64 = 128;
const MAX_SUBJECTS: usize = 100_000;

pub(crate) struct Nats {
    setup: Arc<Setup>,
    context: Context,
    prefix: String,
    records: Stream,
    parts: Stream,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    sequence: u64,
    /// By subject. `None` for one that cannot be read.
    entries: BTreeMap<String, (u64, Option<Entry>)>,
}

fn unavailable(cause: impl Display) -> Error {
    ErrorKind::Unavailable.because(format!("the queue's NATS server does not serve it: {cause}"))
}

/// Every request here is safe to repeat.
async fn patiently<T, E: Display, F: Future<Output = Result<T, E>>>(
    mut request: impl FnMut() -> F,
) -> Result<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match tokio::time::timeout(PATIENCE, request()).await.map_err(unavailable)?.map_err(unavailable) {
            Err(_) if Instant::now() < deadline => tokio::time::sleep(PAUSE).await,
            answer => return answer,
        }
    }
}

fn found(message: Result<StreamMessage, RawMessageError>) -> Result<Option<StreamMessage>, RawMessageError> {
    match message {
        Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
        message => message.map(Some),
    }
}

async fn last(stream: &Stream, subject: &str) -> Result<Option<StreamMessage>> {
    patiently(|| async { found(stream.get_last_raw_message_by_subject(subject).await) }).await
}

async fn subjects(stream: &Stream, filter: &str) -> Result<BTreeSet<String>> {
    patiently(|| async {
        stream
            .info_with_subjects(filter)
            .await?
            .take(MAX_SUBJECTS)
            .map_ok(|(subject, _)| subject)
            .try_collect()
            .await
    })
    .await
}

/// The client reads PEM files itself, and passes over a section that follows a byte order mark.
fn has_mark(path: &Path) -> bool {
    let mut start = [0; 3];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && encoding_rs::Encoding::for_bom(&start).is_some()
}

fn options(team: &Team, setup: &Setup) -> Result<ConnectOptions> {
    let identity = team.identity.iter().flat_map(|(certificate, key)| [certificate, key]);
    if let Some(path) = team.authority.iter().chain(identity).find(|path| has_mark(path)) {
        return Err(ErrorKind::Invalid
            .because(format!("{} starts with a byte order mark; save it as plain ASCII", path.display())));
    }
    // The policy has judged only the servers that the config names.
    let mut options =
        ConnectOptions::new().name("palisade").ignore_discovered_servers().connection_timeout(TIMEOUT);
    options = options.require_tls(team.servers.iter().any(|server| server.scheme() == "tls"));
    options = team.authority.iter().cloned().fold(options, ConnectOptions::add_root_certificates);
    if let Some((certificate, key)) = team.identity.clone() {
        options = options.add_client_certificate(certificate, key);
    }
    Ok(match &team.login {
        None => options,
        Some(Login::Password(user, name)) => {
            options.user_and_password(user.clone(), setup.host.secret(name)?)
        }
        Some(Login::Token(name)) => options.token(setup.host.secret(name)?),
        Some(Login::Credentials(name)) => {
            options.credentials(&(setup.host.secret(name)? + "\n")).map_err(|_| {
                ErrorKind::Invalid
                    .because(format!("the secret `{name}` is not what a NATS .creds file holds"))
            })?
        }
    })
}

impl Nats {
    pub(super) async fn connect(team: &Team, setup: Arc<Setup>) -> Result<Self> {
        let servers = Vec::from_iter(team.servers.iter().map(ToString::to_string));
        let client = options(team, &setup)?.connect(&servers[..]).await.map_err(|error| {
            let (kind, advice) = match error.kind() {
                ConnectErrorKind::AuthorizationViolation | ConnectErrorKind::Authentication => {
                    (ErrorKind::Invalid, "check the login under [queue]")
                }
                _ => (ErrorKind::Unavailable, "check `server` and `ca` under [queue], and that it runs"),
            };
            kind.because(format!("cannot connect to {}: {error}; {advice}", servers.join(", ")))
        })?;
        let (mut context, prefix) = (jetstream::new(client), format!("palisade.{}", team.name));
        context.set_timeout(TIMEOUT);
        let stream = |kind: &str| {
            let (name, subjects) =
                (format!("palisade_{}_{kind}", team.name), vec![format!("{prefix}.{kind}.>")]);
            let config = Config {
                name,
                subjects,
                max_messages_per_subject: 1,
                num_replicas: team.replicas,
                ..Config::default()
            };
            let context = &context;
            async move {
                match context.get_stream(&config.name).await {
                    Err(error) if matches!(error.kind(), GetStreamErrorKind::JetStream(_)) => {
                        context.create_stream(config).await.map_err(unavailable)
                    }
                    found => {
                        found.map_err(|error| unavailable(format!("{error}; is it run with --jetstream?")))
                    }
                }
            }
        };
        let (records, parts) = (stream("tasks").await?, stream("parts").await?);
        Ok(Self { setup, context, prefix, records, parts, seen: Mutex::default() })
    }

    fn subject(&self, id: &str) -> String {
        format!("{}.tasks.{id}", self.prefix)
    }

    fn entry(&self, message: &StreamMessage) -> Result<Entry> {
        let unusable = |cause: &dyn Display| {
            ErrorKind::Failed.because(format!("the task at {} cannot be used: {cause}", message.subject))
        };
        let record = Record::parse(&message.payload).map_err(|error| unusable(&error))?;
        if self.subject(&record.task.id) != message.subject.as_str() {
            return Err(unusable(&"it has another's id"));
        }
        Ok(Entry { revision: message.sequence, record: Arc::new(record) })
    }

    fn note(&self, seen: &mut Seen, message: &StreamMessage) {
        if seen.entries.get(message.subject.as_str()).is_none_or(|(known, _)| *known < message.sequence) {
            let entry =
                self.entry(message).inspect_err(|error| self.setup.host.tell(format!("Left out: {error}.")));
            seen.entries.insert(message.subject.to_string(), (message.sequence, entry.ok()));
        }
    }

    pub(super) async fn all(&self) -> Result<Vec<Entry>> {
        let (mut seen, every) = (self.seen.lock().await, self.subject(">"));
        let state = patiently(|| self.records.get_info()).await?.state;
        if state.last_sequence < seen.sequence {
            *seen = Seen::default();
        }
        let is_behind = seen.sequence == 0 || state.last_sequence - seen.sequence > MAX_BEHIND;
        while !is_behind && seen.sequence < state.last_sequence {
            let from = seen.sequence + 1;
            let next = patiently(|| async {
                found(self.records.get_first_raw_message_by_subject(&every, from).await)
            });
            let Some(message) = next.await? else { break };
            self.note(&mut seen, &message);
            seen.sequence = message.sequence.max(from);
        }
        // A deletion leaves no message.
        if is_behind && state.messages > 0 || seen.entries.len() as u64 != state.messages {
            let mut present = subjects(&self.records, &every).await?;
            seen.entries.retain(|subject, _| present.contains(subject));
            present.retain(|subject| is_behind || !seen.entries.contains_key(subject));
            let reads = Vec::from_iter(present.iter().map(|subject| last(&self.records, subject)));
            let messages: Vec<_> =
                futures_util::stream::iter(reads).buffer_unordered(32).try_collect().await?;
            messages.iter().flatten().for_each(|message| self.note(&mut seen, message));
        }
        seen.sequence = seen.sequence.max(state.last_sequence);
        Ok(seen.entries.values().filter_map(|(_, entry)| entry.clone()).collect())
    }

    pub(super) async fn one(&self, id: &str) -> Result<Option<Entry>> {
        last(&self.records, &self.subject(id)).await?.map(|message| self.entry(&message)).transpose()
    }

    /// False if the server has refused it for the sequence that its headers expect.
    async fn publish(&self, subject: &str, headers: HeaderMap, content: &[u8]) -> Result<bool> {
        let published = patiently(|| async {
            let sent = self.context.publish_with_headers(
                subject.to_owned(),
                headers.clone(),
                content.to_vec().into(),
            );
            match async { sent.await?.await }.await {
                Ok(_) => Ok(Ok(true)),
                Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => Ok(Ok(false)),
                Err(error) if error.kind() == PublishErrorKind::MaxPayloadExceeded => {
                    Ok(Err(Error::failed(error)))
                }
                Err(error) => Err(error),
            }
        });
        published.await?
    }

    pub(super) async fn swap(&self, revision: u64, record: &Record) -> Result<bool> {
        let (subject, content, mut headers) =
            (self.subject(&record.task.id), serde_json::to_vec(record)?, HeaderMap::new());
        headers.insert(header::NATS_EXPECTED_LAST_SUBJECT_SEQUENCE, revision.to_string());
        // If an answer was lost, the second try is refused for the first.
        Ok(self.publish(&subject, headers, &content).await?
            || last(&self.records, &subject).await?.is_some_and(|stored| stored.payload == content))
    }

    pub(super) async fn delete(&self, id: &str, revision: u64) -> Result<bool> {
        let deleted = patiently(|| async {
            match self.records.delete_message(revision).await {
                Err(error) if matches!(error.kind(), DeleteMessageErrorKind::JetStream(_)) => Ok(false),
                deleted => deleted,
            }
        });
        let is_gone = deleted.await? || last(&self.records, &self.subject(id)).await?.is_none();
        if is_gone {
            self.remove(id, "*").await?;
        }
        Ok(is_gone)
    }

    fn part(&self, id: &str, name: &str, number: impl Display) -> String {
        format!("{}.parts.{id}.{name}.{number}", self.prefix)
    }

    /// The first message goes last, so that a part which is listed is whole.
    pub(super) async fn put(&self, id: &str, name: &str, content: &[u8]) -> Result<()> {
        for number in (0..=content.len() / CHUNK_BYTES).rev() {
            let chunk = &content[number * CHUNK_BYTES..content.len().min((number + 1) * CHUNK_BYTES)];
            self.publish(&self.part(id, name, number), HeaderMap::new(), chunk).await?;
        }
        Ok(())
    }

    pub(super) async fn get(&self, id: &str, name: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        for number in 0..=max_bytes / CHUNK_BYTES as u64 {
            let subject = self.part(id, name, number);
            let lost = || ErrorKind::Failed.because(format!("the NATS server no longer has {subject}"));
            let chunk = last(&self.parts, &subject).await?.ok_or_else(lost)?.payload;
            content.extend_from_slice(&chunk);
            if chunk.len() != CHUNK_BYTES {
                break;
            }
        }
        Ok(content)
    }

    pub(super) async fn names(&self, id: &str) -> Result<Vec<String>> {
        let subjects = subjects(&self.parts, &self.part(id, "*", 0)).await?;
        Ok(subjects.iter().filter_map(|subject| Some(subject.rsplit('.').nth(1)?.to_owned())).collect())
    }

    pub(super) async fn remove(&self, id: &str, name: &str) -> Result<()> {
        patiently(|| self.parts.purge().filter(self.part(id, name, "*")).into_future()).await.map(drop)
    }
}
