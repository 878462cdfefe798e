//! A conversation, and perhaps a message in it, from a name, an id or a link.

use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Cause, Fields, Found, required};
use palisade_sdk::{Error, Result};

use crate::api;

/// Slack's largest page.
const PAGE: usize = 999;

pub struct Place {
    pub channel: String,
    pub message: Option<String>,
    /// The first message of that one's thread, where a link tells it.
    pub thread: Option<String>,
}

impl Place {
    /// `ts` names a message, in place of a link's.
    pub fn of(channel: &str, ts: Option<String>) -> Result<Self> {
        let channel = channel.trim();
        let place = match channel.split_once("://") {
            Some((_, link)) => linked(link)?,
            None => Self { channel: id_of(channel)?, message: None, thread: None },
        };
        Ok(match ts {
            Some(ts) if is_ts(&ts) => Self { message: Some(ts), thread: None, ..place },
            Some(_) => return Err(Error::invalid("A message's ts is like 1767225600.000100.")),
            None => place,
        })
    }

    pub fn message(&self) -> Result<&str> {
        self.message.as_deref().ok_or_else(|| Error::invalid("Give the message's `ts`, or its link."))
    }
}

pub fn is_id(text: &str, kinds: &str) -> bool {
    text.len() >= 9
        && text.starts_with(|kind| kinds.contains(kind))
        && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

pub fn is_ts(text: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once('.').is_some_and(|(seconds, rest)| is_number(seconds) && is_number(rest))
}

/// From `team.slack.com/archives/C0123ABCD/p1767225600000100?thread_ts=...`.
fn linked(link: &str) -> Result<Place> {
    let address = required("address")?;
    let own = address.split('/').nth(2).unwrap_or_default();
    let (path, query) = link.split_once('?').unwrap_or((link, ""));
    let parts = Vec::from_iter(path.split('/'));
    let is_own = |host: &str| {
        host.to_ascii_lowercase().strip_suffix(own).is_some_and(|team| team.is_empty() || team.ends_with('.'))
    };
    match parts[..] {
        [host, "archives", channel, ref rest @ ..] if is_own(host) && is_id(channel, "CDG") => {
            let digits = rest.first().and_then(|name| name.strip_prefix('p'));
            let halves = digits.and_then(|digits| digits.split_at_checked(digits.len().checked_sub(6)?));
            let thread = query.split('&').find_map(|pair| pair.strip_prefix("thread_ts="));
            let message = halves.map(|(seconds, rest)| format!("{seconds}.{rest}"));
            if digits.is_some() && !message.as_deref().is_some_and(is_ts) {
                return Err(Error::invalid("That link to a message is cut short."));
            }
            Ok(Place {
                channel: channel.to_owned(),
                message,
                thread: thread.filter(|ts| is_ts(ts)).map(str::to_owned),
            })
        }
        _ => Err(Error::invalid(format!("That is not a link to a conversation at {own}."))),
    }
}

fn id_of(given: &str) -> Result<String> {
    let name = given.trim_start_matches('#');
    // An id need not have a digit, but `#DEPLOYMENTS` is a name.
    if is_id(name, "CDGUW") && (name == given || name.contains(|c: char| c.is_ascii_digit())) {
        return Ok(name.to_owned());
    }
    let lower = name.to_lowercase();
    let found = listed(None, 1, |channel| channel["name"] == lower)?;
    match found.items.first() {
        Some(channel) => Ok(channel.text("/id")),
        None if found.more => {
            Err(Error::invalid("There are too many channels to find it by name. Give its id or a link."))
        }
        None => Err(Cause::Missing.saying(format!("the channel #{name}")).error("Slack")),
    }
}

/// The conversations of these types that fit. Slack cannot filter them by name.
pub fn listed(types: Option<&str>, most: usize, fits: impl Fn(&Value) -> bool) -> Result<Found> {
    let list = |types| {
        let request = api::read("conversations.list").query("types", types).query("exclude_archived", true);
        request.query("limit", PAGE).pages(most, |_, page| {
            (page.items("/channels").iter().filter(|one| fits(one)).cloned().collect(), api::next(page))
        })
    };
    match list(types.unwrap_or("public_channel,private_channel")) {
        // A token with no scope for private channels can still see the public ones.
        Err(error) if types.is_none() && error.is(Cause::Permission) => list("public_channel"),
        outcome => outcome,
    }
}
