//! Reads what a message mentions, with the tools and the authority that the model would have.

use std::sync::Arc;

use palisade_agent::{Desk, Kind};
use palisade_model::Image;
use palisade_policy::Need;
use palisade_runtime::{Note, Outcome, Shown, ToolResult};
use serde_json::{Value, json};

use crate::mention::{MAX_MENTIONS, Mention, Mentions};

/// No further file is read once a message has this much.
const MAX_BYTES: usize = 128 << 10;
const MAX_IMAGES: usize = 8;
const NAMED: usize = 3;
/// How the message that holds them begins.
pub const OPENING: &str = "<attached ";

/// What the user adds to a turn.
#[derive(Default)]
pub(crate) struct Addition {
    pub(crate) text: String,
    pub(crate) shown: Shown,
    pub(crate) images: Vec<Image>,
}

/// Adds them to the text, and tells the user of all that is left out.
pub(crate) async fn attach(desk: &Desk, Mentions { found, unknown }: Mentions, addition: &mut Addition) {
    if !unknown.is_empty() {
        desk.events.notice(format!("No such file, so nothing is attached for {}.", listed(&unknown)));
    }
    let start = addition.text.len();
    for (index, mention) in found.iter().enumerate() {
        if index == MAX_MENTIONS || addition.text.len() - start >= MAX_BYTES {
            let text = format!(
                "A message attaches {MAX_MENTIONS} files or {} KiB at most, so not {}.",
                MAX_BYTES >> 10,
                listed(&found[index..])
            );
            addition.text += &format!("\n\n[{text}]");
            return desk.events.notice(text);
        }
        let ToolResult { outcome, text, shown, images } = fetch(desk, mention, index).await;
        if outcome != Outcome::Ok {
            addition.text += &format!("\n\n[{mention} is not attached. {outcome}: {text}]");
            continue;
        }
        if let Some(last) = cut_after(mention, &text) {
            desk.events.notice(format!("{mention} is attached up to line {last}. The model can read on."));
        }
        let path = Value::from(mention.path.as_str());
        addition.text += &format!("\n\n{OPENING}path={path}>\n{}\n</attached>", text.trim_end_matches('\n'));
        addition.shown.extend(shown);
        for bytes in images {
            match Image::checked(&mention.path, &bytes) {
                Ok(image) if addition.images.len() < MAX_IMAGES => addition.images.push(image),
                Ok(_) => {
                    desk.events.notice(format!("{mention} is left out: a message has {MAX_IMAGES} images."))
                }
                Err(cause) => desk.events.notice(format!("{mention} is left out, as {cause}.")),
            }
        }
    }
}

/// The paths that a message in a log has had attached.
pub fn paths(message: &str) -> impl Iterator<Item = String> {
    let path = |line: &str| {
        serde_json::from_str(line.strip_prefix(OPENING)?.strip_prefix("path=")?.strip_suffix('>')?).ok()
    };
    message.lines().filter_map(path)
}

/// It shows as any call does.
async fn fetch(desk: &Desk, mention: &Mention, index: usize) -> ToolResult {
    let (tool, mut arguments) =
        (if mention.is_folder { "list" } else { "read" }, json!({"path": mention.path}));
    if let (Some(first), last) = mention.lines {
        arguments["offset"] = first.into();
        if let Some(last) = last {
            arguments["limit"] = (last - first + 1).into();
        }
    }
    let id = format!("mention-{}", index + 1);
    desk.events.emit(Kind::ToolStarted {
        id: id.clone(),
        tool: tool.to_owned(),
        arguments: arguments.clone(),
    });
    let (observer, (sender, secrets)) = (desk.observer(&id), std::sync::mpsc::channel());
    // A secret is not asked about: a question that is dropped is refused.
    let observer = move |note| match note {
        Note::Question { need: Need::Secret(path), .. } => drop(sender.send(path)),
        note => observer(note),
    };
    let mut result =
        desk.caller().run(&id, desk.parts.toolbox.resolve(tool, arguments), Arc::new(observer)).await;
    if let Ok(path) = secrets.try_recv() {
        let text = format!("{} is a secret file, and is never attached.", path.display());
        result = ToolResult::new(Outcome::Denied, text);
    }
    let (outcome, text) = (result.outcome, result.text.clone());
    desk.events.emit(Kind::ToolFinished { id, tool: tool.to_owned(), outcome, text });
    result
}

/// The last line of a page that ends before what was asked for does.
fn cut_after(mention: &Mention, page: &str) -> Option<u64> {
    let (_, rest) = page.lines().next_back()?.strip_prefix("[Lines ")?.split_once('-')?;
    let last = rest.split(' ').next()?.parse().ok()?;
    mention.lines.1.is_none_or(|wanted| last < wanted).then_some(last)
}

fn listed(all: &[impl ToString]) -> String {
    let names = Vec::from_iter(all.iter().take(NAMED).map(ToString::to_string)).join(", ");
    if all.len() > NAMED { format!("{names} and {} more", all.len() - NAMED) } else { names }
}
