//! Markdown as a tree. A node is a string, or `[kind, detail, children]`.

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag};
use serde_json::{Value, json};

/// What nests deeper keeps its text and loses its form, so that nothing that walks the tree runs out of stack.
const MAX_DEPTH: usize = 32;

struct Open {
    kind: &'static str,
    detail: Value,
    children: Vec<Value>,
}

pub(crate) fn blocks(text: &str) -> Value {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut blocks, mut open, mut too_deep) = (Vec::new(), Vec::<Open>::new(), 0);
    for event in Parser::new_ext(text, options) {
        let node = match event {
            Event::Start(tag) => {
                if open.len() == MAX_DEPTH {
                    too_deep += 1;
                } else {
                    let (kind, detail) = describe(tag);
                    open.push(Open { kind, detail, children: Vec::new() });
                }
                continue;
            }
            Event::End(_) if too_deep > 0 => {
                too_deep -= 1;
                continue;
            }
            Event::End(_) => match open.pop() {
                Some(Open { kind, detail, children }) => {
                    Value::Array(vec![kind.into(), detail, children.into()])
                }
                None => continue,
            },
            // HTML is shown as it was written.
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => json!(*text),
            Event::Code(text) => json!(["code", null, [*text]]),
            Event::SoftBreak | Event::HardBreak => json!(["break", null, []]),
            Event::Rule => json!(["rule", null, []]),
            Event::TaskListMarker(is_done) => json!(["check", is_done, []]),
        };
        let siblings = open.last_mut().map_or(&mut blocks, |parent| &mut parent.children);
        match (siblings.last_mut(), node) {
            (Some(Value::String(last)), Value::String(more)) => last.push_str(&more),
            (_, node) => siblings.push(node),
        }
    }
    blocks.into()
}

fn describe(tag: Tag) -> (&'static str, Value) {
    let side = |alignment| match alignment {
        Alignment::None | Alignment::Left => "left",
        Alignment::Center => "center",
        Alignment::Right => "right",
    };
    match tag {
        Tag::Paragraph => ("paragraph", Value::Null),
        Tag::Heading { level, .. } => ("heading", json!(level as u8)),
        Tag::BlockQuote(_) => ("quote", Value::Null),
        Tag::CodeBlock(CodeBlockKind::Fenced(about)) => ("fence", json!(*about)),
        Tag::CodeBlock(CodeBlockKind::Indented) => ("fence", json!("")),
        Tag::HtmlBlock => ("html", Value::Null),
        Tag::List(start) => ("list", json!(start)),
        Tag::Item => ("item", Value::Null),
        Tag::Table(columns) => ("table", columns.into_iter().map(side).collect()),
        Tag::TableHead => ("head", Value::Null),
        Tag::TableRow => ("row", Value::Null),
        Tag::TableCell => ("cell", Value::Null),
        Tag::Emphasis => ("emphasis", Value::Null),
        Tag::Strong => ("strong", Value::Null),
        Tag::Strikethrough => ("struck", Value::Null),
        Tag::Link { dest_url, .. } => ("link", json!(*dest_url)),
        Tag::Image { dest_url, .. } => ("image", json!(*dest_url)),
        // Their extensions are off.
        _ => ("span", Value::Null),
    }
}
