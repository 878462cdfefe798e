//! Messages as text, with people's names in place of their ids.

use std::collections::BTreeMap;

use jiff::Timestamp;
use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Cause, Fields, clip};

use crate::{api, markup};

const MAX_LOOKUPS: usize = 40;

/// It asks for each name once.
#[derive(Default)]
pub struct Transcript {
    names: BTreeMap<String, Option<String>>,
    cannot_ask: bool,
}

impl Transcript {
    /// The id stands in where the name cannot be had, as the messages matter more.
    pub fn name(&mut self, id: &str) -> String {
        if !self.names.contains_key(id) && !self.cannot_ask && self.names.len() < MAX_LOOKUPS {
            let answer = api::read("users.info").query("user", id).value();
            self.cannot_ask = answer.as_ref().is_err_and(|error| !error.is(Cause::Missing));
            let places = ["/user/profile/display_name", "/user/real_name", "/user/name"];
            self.names.insert(id.to_owned(), answer.ok().and_then(|answer| first(&answer, &places)));
        }
        self.names.get(id).cloned().flatten().unwrap_or_else(|| id.to_owned())
    }

    /// `TS TIME NAME: TEXT`, with up to so many bytes of text. Further lines are indented, so none passes for a message.
    pub fn message(&mut self, message: &Value, most: usize) -> String {
        let ts = message.line("/ts");
        let time =
            ts.split('.').next().and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok());
        let author = match first(message, &["/user"]) {
            Some(id) => self.name(&id),
            None => first(message, &["/username", "/bot_profile/name", "/bot_id"]).unwrap_or_default(),
        };
        let mut text = clip(&markup::plain(&words(message), |id| self.name(id)), most);
        for file in message.items("/files") {
            text += &format!("\n[file {} {}]", file.line("/name"), file.line("/permalink"));
        }
        let reactions = message.items("/reactions").iter();
        let mut marks =
            Vec::from_iter(reactions.map(|one| format!(":{}: {}", one.line("/name"), one.line("/count"))));
        marks.extend(first(message, &["/reply_count"]).map(|count| format!("replies: {count}")));
        let marks = if marks.is_empty() { String::new() } else { format!(" [{}]", marks.join(", ")) };
        let time = time.map(|time| time.to_string()).unwrap_or_default();
        format!("{ts} {time} {author}{marks}: {}", text.trim_start().replace('\n', "\n  "))
    }

    /// With the ids that a mention or a direct message needs.
    pub fn finish(self, text: String) -> String {
        let people = Vec::from_iter(
            self.names.iter().filter_map(|(id, name)| Some(format!("{} {id}", name.as_ref()?))),
        );
        if people.is_empty() { text } else { format!("{text}\nPeople: {}", people.join(", ")) }
    }
}

fn first(value: &Value, places: &[&str]) -> Option<String> {
    places.iter().map(|place| value.line(place)).find(|text| !text.is_empty())
}

/// An app's alert has its substance in blocks or attachments, and its text is only a summary.
fn words(message: &Value) -> String {
    let mut parts = vec![message.text("/text")];
    let attachments = message.items("/attachments");
    for block in
        message.items("/blocks").iter().chain(attachments.iter().flat_map(|one| one.items("/blocks")))
    {
        parts.push(block.text("/text/text"));
        parts.extend(block.items("/fields").iter().map(|field| field.text("/text")));
        if block["type"] == "context" {
            parts.extend(block.items("/elements").iter().map(|element| element.text("/text")));
        }
    }
    for attachment in attachments {
        let own = ["/pretext", "/title", "/title_link", "/text"].map(|place| attachment.text(place));
        parts.extend(
            own.iter().all(String::is_empty).then(|| attachment.text("/fallback")).into_iter().chain(own),
        );
        let fields = attachment.items("/fields").iter();
        parts.extend(fields.map(|field| format!("{}: {}", field.text("/title"), field.text("/value"))));
    }
    parts.retain(|part| !part.is_empty());
    parts.dedup();
    parts.join("\n")
}
