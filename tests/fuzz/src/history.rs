//! Damaged histories. Each byte of an input adds an item, or a call to the last reply.

use std::collections::HashSet;

use palisade_history::{closing, repair};
use palisade_model::{Block, Call, Image, Item, Reply, Syntax, Wire};

use crate::streams::{MODEL, sent};

fn items(input: &[u8]) -> Vec<Item> {
    let mut items = Vec::new();
    for (at, byte) in input.iter().take(24).enumerate() {
        let choice = usize::from(byte / 5 % 4);
        let id = ["", "a", "b", "call00002"][choice].to_owned();
        let text = if choice == 0 { " ".to_owned() } else { format!("Text {at}.") };
        match (byte % 5, items.last_mut()) {
            (0, Some(Item::Assistant(reply))) => {
                reply.blocks.push(Block::Call(Call { id, arguments: "{}".into(), ..Call::default() }))
            }
            (0 | 1, _) => items
                .push(Item::Assistant(Reply { origin: MODEL.into(), blocks: vec![Block::Text { text }] })),
            (2, _) => items.push(Item::Tool { id, text, failed: false }),
            (3, _) => items.push(Item::User { text }),
            _ => items.push(Item::Image(Image {
                name: text,
                media_type: "image/png".into(),
                data: String::new(),
            })),
        }
    }
    items
}

/// One repair is enough, loses no message, and leaves what the strictest wire takes.
pub(crate) fn repaired(input: &[u8]) {
    let before = items(input);
    let mut after = before.clone();
    assert_eq!(repair(&mut after), after != before);
    after.extend(closing(&after, "Stopped."));
    assert!(!repair(&mut after), "{after:?}");
    let is_said = |item: &&Item| matches!(item, Item::User { text } if text != " ");
    assert!(before.iter().filter(is_said).all(|item| after.contains(item)));

    let (body, mut ids, mut awaited) =
        (sent(Wire::Anthropic, Syntax::Native, &after), HashSet::new(), Vec::new());
    for (message, role) in body["messages"].as_array().unwrap().iter().zip(["user", "assistant"].repeat(99)) {
        let blocks = message["content"].as_array().unwrap();
        let all = |field: &str| Vec::from_iter(blocks.iter().filter_map(|block| block[field].as_str()));
        assert!(message["role"] == role && !blocks.is_empty(), "{body}");
        assert_eq!(all("tool_use_id"), std::mem::replace(&mut awaited, all("id")), "{body}");
        assert!(awaited.iter().all(|id| !id.is_empty() && ids.insert(*id)), "{body}");
    }
    assert!(awaited.is_empty());
}
