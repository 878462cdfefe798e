//! Any text from a model that writes its calls as text. An input is choices, and then the text.

use palisade_model::{Block, Wire};

use crate::replies::body;
use crate::streams::{SYNTAXES, read};
use crate::{parts, pick, text};

/// Pieces change nothing, no text before the last call is lost, and a quoted call is none.
pub(crate) fn found(input: &[u8]) {
    let [choices, said] = parts(input);
    let (syntax, said) = (pick(&SYNTAXES, choices, 0), text(said));
    let hear =
        |pieces: &[String]| read(Wire::Chat, syntax, &body(Wire::Chat, pieces, false, false), usize::MAX);
    let heard = hear(std::slice::from_ref(&said));
    let characters = Vec::from_iter(said.chars());
    assert_eq!(
        hear(&Vec::from_iter(characters.chunks(pick(&[13, 5, 1], choices, 1)).map(String::from_iter))),
        heard
    );

    let reply = heard.response.unwrap().reply;
    assert_eq!(heard.shown, reply.text());
    let as_written = reply.blocks.iter().map(|block| match block {
        Block::Text { text } => text.as_str(),
        Block::Call(call) => call.written.as_deref().unwrap(),
        Block::Private { .. } => unreachable!("the body has only text"),
    });
    let kept = String::from_iter(as_written);
    assert!(if reply.calls().next().is_some() { said.starts_with(&kept) } else { said == kept }, "{kept:?}");

    let fence = "`".repeat(said.matches('`').count() + 3);
    let quotation = format!("{fence}\n{said}\n{fence}\n");
    assert_eq!(hear(std::slice::from_ref(&quotation)).shown, quotation);
}
