//! The tools that write.

use palisade_sdk::serde_json::json;
use palisade_sdk::service::{Cause, Fields};
use palisade_sdk::{Error, Result, tool};

use crate::place::{Place, is_id};
use crate::transcript::Transcript;
use crate::{api, markup};

/// Who reads a conversation, for the user to judge. A token that may write need not be able to look it up.
fn audience(id: &str, people: &mut Transcript) -> Result<String> {
    if is_id(id, "UW") {
        return Ok(format!("@{} ({id})", people.name(id)));
    }
    let channel = match api::read("conversations.info").query("channel", id).value() {
        Err(error) if error.is(Cause::Permission) => return Ok(id.to_owned()),
        answer => answer?["channel"].clone(),
    };
    let outside = if channel["is_ext_shared"] == true { ", shared with another organisation" } else { "" };
    Ok(match channel["user"].as_str() {
        Some(user) => format!("@{} ({id}{outside})", people.name(user)),
        None => format!("#{} ({id}{outside})", channel.line("/name")),
    })
}

/// Post a Slack message, or reply in a thread. Its text notifies nobody.
#[tool(read, write, external)]
pub fn post(
    /// A channel's name or id, a user's id, or the link of a message to reply to.
    channel: String,
    /// With *bold*, `code` and bare addresses.
    text: String,
    /// The ts of the thread's first message.
    thread: Option<String>,
    /// Who is mentioned at its start: users' ids, `here` or `channel`.
    notify: Option<Vec<String>>,
) -> Result<String> {
    let (place, mut people) = (Place::of(&channel, thread)?, Transcript::default());
    let (mut mentions, mut notified) = (String::new(), Vec::new());
    for who in notify.iter().flatten().map(|who| who.trim_start_matches('@')) {
        let (mention, name) = match who {
            "here" => ("<!here>".to_owned(), "everyone who is active there".to_owned()),
            "channel" => ("<!channel>".to_owned(), "everyone there".to_owned()),
            id if is_id(id, "UW") => (format!("<@{id}>"), format!("@{}", people.name(id))),
            _ => {
                return Err(Error::invalid("`notify` takes users' ids, as U0123ABCD, `here` and `channel`."));
            }
        };
        mentions += &(mention + " ");
        notified.push(name);
    }
    let thread = place.thread.or(place.message);
    let mut change = format!("Post to {}", audience(&place.channel, &mut people)?);
    change.extend(thread.iter().map(|ts| format!(", in the thread {ts}")));
    change.extend((!notified.is_empty()).then(|| format!(", and notify {}", notified.join(", "))));
    // A preview would have Slack fetch each address in the text.
    let arguments = json!({
        "channel": place.channel, "thread_ts": thread, "text": mentions + &markup::escaped(&text),
        "unfurl_links": false, "unfurl_media": false,
    });
    let posted = api::write("chat.postMessage", &arguments, format!("{change}\n{text}")).value()?;
    let (channel, ts) = (posted.line("/channel"), posted.line("/ts"));
    // It is posted, so the lack of a link is no error.
    let link = api::read("chat.getPermalink").query("channel", &channel).query("message_ts", &ts).value();
    Ok(format!("Posted {ts} in {channel}. {}", link.unwrap_or_default().line("/permalink"))
        .trim_end()
        .to_owned())
}

/// Add a reaction to a Slack message.
#[tool(read, write, external)]
pub fn react(
    /// The message's link, or its channel's name or id.
    channel: String,
    /// Unless the link names it.
    ts: Option<String>,
    /// Such as eyes or white_check_mark.
    emoji: String,
) -> Result<String> {
    let (place, emoji) = (Place::of(&channel, ts)?, emoji.trim().trim_matches(':'));
    let ts = place.message()?;
    let change =
        format!("React with :{emoji}: to {ts} in {}", audience(&place.channel, &mut Transcript::default())?);
    api::write("reactions.add", &json!({"channel": place.channel, "timestamp": ts, "name": emoji}), change)
        .send()?;
    Ok(format!("Reacted with :{emoji}: to {ts}."))
}
