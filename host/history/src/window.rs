//! How large a history is, and the ways to make it smaller. No I/O, so a log replays to the same result.

use palisade_model::{Block, Item, ToolSchema, Usage};
use serde::{Deserialize, Serialize};

use crate::sound;

/// What a wire format puts around an item, a call or a tool.
const FRAME_BYTES: usize = 20;
/// Providers scale an image down to about 1,600 tokens, which this much text would have.
const IMAGE_BYTES: usize = 6000;
const KEPT_BYTES: usize = 200;
/// Of one call or result, for a summary.
const QUOTED_BYTES: usize = 2000;
const DROPPED: &str = "[Dropped to make room. Call the tool again if you need this.]";

/// What a session's next request starts with, and how to weigh it.
#[derive(Clone, Debug)]
pub struct Context {
    /// The standing instructions.
    pub system: String,
    /// The tool list.
    pub tools: Vec<ToolSchema>,
    /// The history, as it is sent.
    pub items: Vec<Item>,
    /// The tokens that a request can have, if that is known.
    pub window: Option<u64>,
    /// By the provider's last count.
    pub bytes_per_token: f64,
    /// By all of the session's requests.
    pub spent: Usage,
}

/// One change to what is sent. `keep` counts the latest replies, which stay with what follows them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each case describes its fields")]
pub enum Step {
    /// Older results go, and so do failed ones that the model has answered, but for their start.
    Drop { keep: usize },
    /// This message stands for all that is older.
    Replace { keep: usize, text: String },
    /// Each result since the last reply keeps so many bytes.
    Cut { bytes: usize },
    /// Every image goes.
    Blind,
}

impl Step {
    /// Makes the change.
    pub fn apply(&self, items: &mut Vec<Item>) {
        match self {
            Self::Drop { keep } => {
                let (old, answered) = (boundary(items, *keep), boundary(items, 1));
                for (at, item) in items[..answered].iter_mut().enumerate() {
                    match item {
                        Item::Tool { text, .. } if text.len() <= 2 * KEPT_BYTES => {}
                        Item::Tool { text, failed: true, .. } => {
                            *text = format!("{}\n{DROPPED}", start(text, KEPT_BYTES));
                        }
                        Item::Tool { text, .. } if at < old => DROPPED.clone_into(text),
                        Item::Image(_) if at < old => sound::leave_image_out(item, "room was needed"),
                        _ => {}
                    }
                }
            }
            Self::Cut { bytes } => sound::shorten_additions(items, *bytes),
            Self::Blind => {
                items
                    .iter_mut()
                    .for_each(|item| sound::leave_image_out(item, "the provider refused an image"));
            }
            Self::Replace { keep, text } => {
                items.splice(..boundary(items, *keep), [Item::User { text: text.clone() }]);
            }
        }
    }
}

/// The first so many bytes, up to a whole character.
pub(crate) fn start(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Where the last `keep` replies start, or 0 if there are fewer. No call is parted from its result there.
pub fn boundary(items: &[Item], keep: usize) -> usize {
    let mut replies = items.iter().enumerate().filter(|(_, item)| matches!(item, Item::Assistant(_)));
    replies.nth_back(keep.saturating_sub(1)).map_or(0, |(at, _)| at)
}

/// How many of the latest replies fit in so many bytes. The last always counts.
pub(crate) fn fitting(items: &[Item], most: usize) -> usize {
    let mut total = 0;
    let latest = items.iter().rev().take_while(|item| {
        total += bytes(std::slice::from_ref(item));
        total <= most
    });
    latest.filter(|item| matches!(item, Item::Assistant(_))).count().max(1)
}

/// About how much of a request the items take.
pub fn bytes(items: &[Item]) -> usize {
    let block = |block: &Block| match block {
        Block::Text { text } => text.len(),
        Block::Call(call) => FRAME_BYTES + call.name.len() + call.arguments.len(),
        Block::Private { data } => data.values().map(|value| value.to_string().len()).sum(),
    };
    let item = |item: &Item| match item {
        Item::User { text } | Item::Tool { text, .. } => text.len(),
        Item::Image(_) => IMAGE_BYTES,
        Item::Assistant(reply) => reply.blocks.iter().map(block).sum(),
    };
    items.iter().map(|one| FRAME_BYTES + item(one)).sum()
}

/// The same, for what a request starts with.
pub fn prefix_bytes(system: &str, tools: &[ToolSchema]) -> usize {
    let tools =
        tools.iter().map(|tool| tool.name.len() + tool.description.len() + tool.parameters.to_string().len());
    system.len() + tools.map(|bytes| FRAME_BYTES + bytes).sum::<usize>()
}

/// The items as plain text, in pieces of up to so many bytes.
pub(crate) fn transcript(items: &[Item], most: usize) -> Vec<String> {
    let mut whole = String::new();
    for item in items {
        match item {
            Item::User { text } => whole += &format!("USER: {text}\n"),
            Item::Image(image) => whole += &format!("IMAGE: {}\n", image.name),
            Item::Tool { text, .. } => whole += &format!("RESULT: {}\n", start(text, QUOTED_BYTES)),
            Item::Assistant(reply) => {
                whole.extend(
                    Some(reply.text()).filter(|text| !text.is_empty()).map(|text| format!("AGENT: {text}\n")),
                );
                let calls = reply.calls();
                whole.extend(
                    calls.map(|call| {
                        format!("CALL: {} {}\n", call.name, start(&call.arguments, QUOTED_BYTES))
                    }),
                );
            }
        }
    }
    let mut rest = whole.as_str();
    let next = || {
        let piece = start(rest, most.max(char::MAX.len_utf8()));
        rest = &rest[piece.len()..];
        (!piece.is_empty()).then(|| piece.to_owned())
    };
    std::iter::from_fn(next).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sound::repair;
    use crate::sound::tests::random_history;

    #[test]
    fn any_step_leaves_a_sound_history_with_its_last_reply_and_no_piece_is_lost() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..3000 {
            let mut items = random_history(&mut random);
            for item in &mut items {
                if let Item::Tool { text, failed, .. } = item {
                    (*text, *failed) = ("é".repeat(random.usize(..500)), random.bool());
                }
            }
            repair(&mut items);
            assert_eq!(
                transcript(&items, random.usize(..50)).concat(),
                transcript(&items, usize::MAX).concat()
            );

            let (last, keep) = (items[boundary(&items, 1)..].to_vec(), fitting(&items, random.usize(..2000)));
            for step in [Step::Drop { keep }, Step::Replace { keep, text: "summary".to_owned() }] {
                step.apply(&mut items);
                assert!(!repair(&mut items) && items.ends_with(&last), "{items:#?}");
            }
        }
    }
}
