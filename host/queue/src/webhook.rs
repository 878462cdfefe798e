//! Tells the addresses that the config lists of a task, as Standard Webhooks has it.

use std::time::Duration;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use palisade_policy::Reach;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::record::{Record, cut, fresh_mark};
use crate::store::{Entry, Store};
use crate::{Error, ErrorKind, Host, Result, State, Task, Webhook};

const MAX_TRIES: u32 = 5;
const TIMEOUT: Duration = Duration::from_secs(15);
const MIN_KEY_BYTES: usize = 24;

/// News that has not been delivered yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    /// The same in every try, so that a receiver can tell a repeat.
    pub(crate) id: String,
    webhook: String,
    state: State,
    round: u32,
    time: Timestamp,
    tries: u32,
    pub(crate) due: Timestamp,
}

/// One that a task may use, with its key.
pub(crate) fn find(host: &dyn Host, name: &str) -> Result<(Webhook, hmac::Key)> {
    let webhook = host.webhooks()?.remove(name).ok_or_else(|| {
        ErrorKind::Invalid
            .because(format!("the config lists no webhook {:?} under [queue.webhooks]", cut(name, 80)))
    })?;
    host.permit_address(&webhook.url)?;
    let secret = host.secret(&webhook.secret)?;
    let key = BASE64_STANDARD
        .decode(secret.trim_start_matches("whsec_"))
        .ok()
        .filter(|key| key.len() >= MIN_KEY_BYTES);
    let key = key.ok_or_else(|| {
        ErrorKind::Invalid.because(format!(
            "the secret `{}` must be base64 of {MIN_KEY_BYTES} bytes or more, as `openssl rand -base64 32` prints",
            webhook.secret
        ))
    })?;
    Ok((webhook, hmac::Key::new(hmac::HMAC_SHA256, &key)))
}

impl Call {
    pub(crate) fn new(webhook: &str, task: &Task) -> Self {
        let Task { state, round, updated: time, .. } = *task;
        Self { id: fresh_mark(), webhook: webhook.to_owned(), state, round, time, tries: 0, due: time }
    }

    /// It has no prompt, answer or code: a receiver that may see those can ask for them.
    fn body(&self, task: &Task) -> String {
        let Self { state, round, time, .. } = self;
        let data =
            json!({"id": task.id, "state": state, "round": round, "user": task.user, "base": task.base});
        json!({"type": format!("task.{state}"), "timestamp": time, "data": data}).to_string()
    }

    async fn send(&self, host: &dyn Host, (webhook, key): (Webhook, hmac::Key), task: &Task) -> Result<()> {
        let (id, now, body) = (format!("msg_{}", self.id), Timestamp::now().as_second(), self.body(task));
        let signature = BASE64_STANDARD.encode(hmac::sign(&key, format!("{id}.{now}.{body}").as_bytes()));
        let action =
            json!({"webhook": {"name": self.webhook, "host": webhook.url.host_str(), "task": task.id}});
        host.audit(json!({"tool": "palisade", "action": action, "allowed": true}))?;
        let named = webhook.url.host_str().and_then(|name| palisade_policy::Host::parse(name, Some(1)));
        let is_near = named.and_then(|host| host.evident_reach()) == Some(Reach::Loopback);
        let client = palisade_http::client(webhook.url.scheme() == "https", |builder| {
            if is_near { builder.no_proxy() } else { builder }.timeout(TIMEOUT)
        });
        let request =
            client.map_err(Error::failed)?.post(webhook.url).header("content-type", "application/json");
        let request = request.header("webhook-id", id).header("webhook-timestamp", now);
        let sent = request.header("webhook-signature", format!("v1,{signature}")).body(body).send().await;
        // An address can have a key in its path.
        match sent.map_err(|error| Error::failed(error.without_url()))?.status() {
            status if status.is_success() => Ok(()),
            status => Err(ErrorKind::Failed.because(format!("it has answered {status}"))),
        }
    }
}

/// Makes one try of a record's first call that is due, unless another runner does.
pub(crate) async fn deliver(store: &Store, host: &dyn Host, Entry { revision, record }: Entry) -> Result<()> {
    let mut record = Record::clone(&record);
    let now = Timestamp::now();
    let Some(call) = record.calls.iter_mut().find(|call| call.due <= now) else { return Ok(()) };
    // The try counts before it is made, and is put off for as long as it can take.
    (call.tries, call.due) = (call.tries.saturating_add(1), now + TIMEOUT + Duration::from_secs(1));
    let (call, record) = (call.clone(), record.into());
    if !store.swap(revision, &record).await? {
        return Ok(());
    }
    let found = find(host, &call.webhook);
    let retry = found.as_ref().ok().map(|(webhook, _)| webhook.retry).filter(|_| call.tries < MAX_TRIES);
    let sent = match found {
        Ok(_) if call.tries > MAX_TRIES => Err(ErrorKind::Failed.because("its last try was cut off")),
        Ok(found) => call.send(host, found, &record.task).await,
        Err(error) => Err(error),
    };
    let failure = sent.err().map(|error| format!("{}, try {}: {error}", call.webhook, call.tries));
    let due =
        retry.filter(|_| failure.is_some()).map(|first| Timestamp::now() + first * 5_u32.pow(call.tries - 1));
    let settle = |record: &mut Record| {
        record.calls.retain(|other| other.id != call.id);
        record.calls.extend(due.map(|due| Call { due, ..call.clone() }));
        record.task.webhook_failure.clone_from(&failure);
        Ok(true)
    };
    store.change(&record.task.id, settle).await.map(drop)
}
