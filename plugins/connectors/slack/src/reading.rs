//! The tools that read.

use std::collections::BTreeSet;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Cause, Fields, Found, Next, Request, limit};
use palisade_sdk::{Error, Result, system, tool};

use crate::place::{Place, is_ts, listed};
use crate::transcript::Transcript;
use crate::{api, markup};

const LISTED_BYTES: usize = 1500;
const THREAD_BYTES: usize = 8000;
const USUAL_REPLIES: u32 = 100;
const MAX_MATCHES: usize = 100;

/// List Slack channels, or direct messages.
#[tool(read, external)]
pub fn channels(
    /// A part of the name.
    name: Option<String>,
    /// Lists direct messages instead.
    direct: Option<bool>,
    /// Default 20.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let part = name.unwrap_or_default().trim_start_matches('#').to_lowercase();
    let types = direct.unwrap_or_default().then_some("im,mpim");
    let found = listed(types, limit(most), |channel| channel.text("/name").contains(&part))?;
    let mut people = Transcript::default();
    Ok(found.lines("conversations", |channel| {
        let id = channel.line("/id");
        if channel["is_im"] == true {
            return format!("{id} @{}", people.name(&channel.line("/user")));
        }
        let marks = [
            ("is_private", true, " [private]"),
            ("is_ext_shared", true, " [shared outside]"),
            ("is_member", false, " [not joined]"),
        ];
        let marks = String::from_iter(
            marks.iter().filter(|(field, value, _)| channel[field] == *value).map(|mark| mark.2),
        );
        format!(
            "{id} #{}{marks} {}",
            channel.line("/name"),
            markup::plain(&channel.line("/purpose/value"), str::to_owned)
        )
    }))
}

/// A day or a time in UTC, as a `ts`. The library's own parser would add half to the component's size.
fn moment(text: &str) -> Result<String> {
    if is_ts(text) {
        return Ok(text.to_owned());
    }
    let seconds = || {
        let (year, rest) = text.trim_end_matches('Z').split_once('-')?;
        let parts = Option::<Vec<i8>>::from_iter(rest.split(['-', 'T', ':']).map(|part| part.parse().ok()))?;
        let (month, day, hour, minute, second) = match parts[..] {
            [month, day] => (month, day, 0, 0, 0),
            [month, day, hour, minute, second] => (month, day, hour, minute, second),
            _ => return None,
        };
        let time = DateTime::new(year.parse().ok()?, month, day, hour, minute, second, 0).ok()?;
        Some(Offset::UTC.to_timestamp(time).ok()?.as_second().to_string())
    };
    seconds().ok_or_else(|| {
        Error::invalid("Give a message's ts, a day as 2026-03-01, or a time as 2026-03-01T09:00:00Z.")
    })
}

/// Read a Slack channel's messages, latest first, without their replies.
#[tool(read, external)]
pub fn history(
    /// Its name, id or link.
    channel: String,
    /// 2026-03-01 or 2026-03-01T09:00:00Z, in UTC, or a ts.
    since: Option<String>,
    /// The same. The last ts listed gives the next page.
    before: Option<String>,
    /// Default 20.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let (since, before) =
        (since.as_deref().map(moment).transpose()?, before.as_deref().map(moment).transpose()?);
    // With a start and no end, Slack would give the oldest messages. The day to spare is for a slow clock.
    let before = before.or_else(|| since.as_ref().map(|_| (system::now_ms() / 1000 + 86_400).to_string()));
    let request = api::read("conversations.history").query("channel", Place::of(&channel, None)?.channel);
    let request = request.maybe("oldest", since).maybe("latest", before);
    Ok(shown(&messages(request, limit(most))?, LISTED_BYTES))
}

/// Each once, as a thread's first message can be on every page.
fn messages(request: Request, most: usize) -> Result<Found> {
    let (mut seen, mut items) = (BTreeSet::new(), Vec::new());
    let found = request.query("limit", most).pages(most, |_, page| {
        let new = page.items("/messages").iter().filter(|one| seen.insert(one.text("/ts")));
        let new = Vec::from_iter(new.cloned());
        items.extend_from_slice(&new);
        (new, api::next(page))
    });
    match found {
        // Some apps get one short page a minute, so they would never get as far as a second.
        Err(error) if error.is(Cause::Rate(None)) && !items.is_empty() => Ok(Found { items, more: true }),
        found => found,
    }
}

fn shown(found: &Found, most: usize) -> String {
    let mut transcript = Transcript::default();
    let text = found.lines("messages", |message| transcript.message(message, most));
    transcript.finish(text)
}

/// Read a Slack thread, from its first message.
#[tool(read, external)]
pub fn thread(
    /// A message's link, or a channel's name or id.
    channel: String,
    /// Any of its messages, unless the link names one.
    ts: Option<String>,
    /// Only replies after this ts, for the next page.
    after: Option<String>,
    /// Default 100.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let (place, most) = (Place::of(&channel, ts)?, limit(most.or(Some(USUAL_REPLIES))));
    let after = after.as_deref().map(moment).transpose()?;
    let replies = |ts: &str, after: Option<&str>| {
        let request = api::read("conversations.replies").query("channel", &place.channel).query("ts", ts);
        // Only a start with no end makes sure that a page has the earliest messages, and not the latest.
        let request = request.query("oldest", after.unwrap_or(ts));
        messages(request.maybe("inclusive", after.is_none().then_some(true)), most)
    };
    let asked = place.thread.as_deref().map_or_else(|| place.message(), Ok)?;
    let found = replies(asked, after.as_deref())?;
    // For a reply's ts, Slack gives that reply alone, and `after` can leave out even that.
    let own = (found.items.is_empty() && after.is_some()).then(|| replies(asked, None)).transpose()?;
    let first =
        own.as_ref().unwrap_or(&found).items.first().and_then(|message| message["thread_ts"].as_str());
    let whole =
        first.filter(|first| *first != asked).map(|first| replies(first, after.as_deref())).transpose()?;
    Ok(shown(whole.as_ref().unwrap_or(&found), THREAD_BYTES))
}

/// Search Slack's messages, latest first.
#[tool(read, external)]
pub fn search(
    /// As in Slack's search box, with in:#channel, from:@name, after:2026-03-01 and "a phrase".
    query: String,
    /// Default 20.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let request = api::read("search.messages").query("query", query).query("sort", "timestamp");
    let found = request.query("count", limit(most).min(MAX_MATCHES)).pages(limit(most), |_, page| {
        let number = |name| page.pointer(name).and_then(Value::as_u64).unwrap_or_default();
        let (this, last) = (number("/messages/paging/page"), number("/messages/paging/pages"));
        let next = if this < last { Next::Query("page", (this + 1).to_string()) } else { Next::End };
        (page.items("/messages/matches").to_vec(), next)
    })?;
    let mut transcript = Transcript::default();
    let text = found.lines("messages", |found| {
        let message = transcript.message(found, LISTED_BYTES);
        format!("#{} {}\n{message}", found.line("/channel/name"), found.line("/permalink"))
    });
    Ok(transcript.finish(text))
}
