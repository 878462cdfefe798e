//! Lists that come in pages.

use serde_json::Value;

use super::rest::Body;
use super::{Reply, Request, encoded};
use crate::Result;

const USUAL: u32 = 20;
const MOST: u32 = 200;
const MAX_PAGES: usize = 25;

/// How many items to list, from a tool's optional argument: 20 unless given, and at most 200.
pub fn limit(wanted: Option<u32>) -> usize {
    wanted.unwrap_or(USUAL).clamp(1, MOST) as usize
}

/// How the request for the next page differs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Next {
    /// There is none.
    End,
    /// It has the query of this address. The rest is kept, as a server behind a proxy often names itself wrongly.
    Address(String),
    /// This parameter has this value.
    Query(&'static str, String),
    /// This field of the JSON body has this value. It is a JSON pointer, whose parent is there already.
    Field(&'static str, Value),
}

impl Next {
    /// By the `Link` header's `rel="next"`. Sentry sends one on the last page too, with `results="false"`.
    pub fn link(reply: &Reply) -> Self {
        let headers = reply.headers.iter().filter(|(name, _)| name == "link");
        let next = headers.flat_map(|(_, all)| parts(all, ',')).find_map(|link| {
            let (address, about) = link.trim().strip_prefix('<')?.split_once('>')?;
            let has = |name: &str, word: &str| {
                let pairs = parts(about, ';').filter_map(|pair| pair.split_once('='));
                let values = pairs.filter(|(own, _)| own.trim().eq_ignore_ascii_case(name));
                values
                    .flat_map(|(_, value)| value.split([' ', '"']))
                    .any(|own| own.eq_ignore_ascii_case(word))
            };
            (has("rel", "next") && !has("results", "false")).then_some(address)
        });
        next.map_or(Self::End, |address| Self::Address(address.to_owned()))
    }

    /// By a cursor in the query, which is empty at the end.
    pub fn cursor(name: &'static str, cursor: String) -> Self {
        if cursor.is_empty() { Self::End } else { Self::Query(name, cursor) }
    }
}

/// Splits a header at each separator that is neither in quotes nor in angle brackets.
fn parts(header: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut closer, mut is_escaped) = (None, false);
    header.split(move |c| {
        match (closer, c) {
            _ if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(end), _) if end == c => closer = None,
            (None, '"') => closer = Some('"'),
            (None, '<') => closer = Some('>'),
            _ => return closer.is_none() && c == separator,
        }
        false
    })
}

/// The start of a list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// In the service's order.
    pub items: Vec<Value>,
    /// Whether the list goes on.
    pub more: bool,
}

impl Found {
    /// The first so many of these.
    pub fn first(most: usize, all: impl IntoIterator<Item = Value>) -> Self {
        let mut all = all.into_iter();
        Self { items: all.by_ref().take(most).collect(), more: all.next().is_some() }
    }

    /// One line or block for each. It says so if there are none, or more. `things` is their name in the plural.
    pub fn lines(&self, things: &str, mut line: impl FnMut(&Value) -> String) -> String {
        let mut lines = Vec::from_iter(self.items.iter().map(|item| line(item).trim_end().to_owned()));
        match (lines.len(), self.more) {
            (0, false) => lines.push(format!("There are no such {things}.")),
            (_, false) => {}
            (count, true) => {
                lines.push(format!("[These are the first {count}, and there are more {things}.]"))
            }
        }
        lines.join("\n")
    }
}

impl Request {
    /// Up to `limit` items, from up to 25 pages. `page` gets each reply with its JSON, which is null if it is XML,
    /// and gives its items and the way on.
    pub fn pages(
        mut self,
        limit: usize,
        mut page: impl FnMut(&Reply, &Value) -> (Vec<Value>, Next),
    ) -> Result<Found> {
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let reply = self.send()?;
            let is_xml = reply.header("content-type").is_some_and(|kind| kind.contains("/xml"));
            let (new, next) = page(&reply, &if is_xml { Value::Null } else { reply.json()? });
            items.extend(new);
            if items.len() >= limit || next == Next::End {
                let more = items.len() > limit || next != Next::End;
                items.truncate(limit);
                return Ok(Found { items, more });
            }
            self.advance(next);
        }
        Ok(Found { items, more: true })
    }

    fn advance(&mut self, next: Next) {
        match (next, &mut self.body) {
            (Next::Address(address), _) => {
                self.query = address.split_once('?').map(|(_, query)| query.to_owned()).into_iter().collect();
            }
            (Next::Query(name, value), _) => {
                let start = encoded(name) + "=";
                self.query.retain(|pair| !pair.starts_with(&start));
                self.query.push(start + &encoded(value));
            }
            (Next::Field(pointer, value), Body::Json(body)) => {
                let (parent, name) = pointer.rsplit_once('/').unwrap_or_default();
                if let Some(Value::Object(fields)) = body.pointer_mut(parent) {
                    fields.insert(name.to_owned(), value);
                }
            }
            (Next::End | Next::Field(..), _) => {}
        }
    }
}
