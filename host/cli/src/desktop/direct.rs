//! `palisade desktop`, which is how the server does what a request to `/api/computer` asks.
//!
//! A person has spelled the action out, and that is its approval. The rest of the gate stands.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use palisade_policy::{Denial, Effect};
use palisade_runtime::{Answer, Invocation, Note, Outcome, Resolved, Scope};
use palisade_store::SessionId;
use serde_json::{Value, json};

use super::driver::Driver;
use crate::signals::Signals;
use crate::status::{Status, refusal, usage};
use crate::wiring::{self, Setting};
use crate::{input, review};

/// More than a request's body can have.
const MAX_BYTES: usize = 8 << 20;
/// Where a PNG's header has them.
const WIDTH_AT: usize = 16;
const HEIGHT_AT: usize = 20;

fn described(png: &[u8]) -> Value {
    let side = |at: usize| png.get(at..).and_then(<[u8]>::first_chunk).copied().map(u32::from_be_bytes);
    let (width, height) = (side(WIDTH_AT), side(HEIGHT_AT));
    json!({"media_type": "image/png", "data": BASE64_STANDARD.encode(png), "width": width, "height": height})
}

fn approve(note: Note) {
    if let Note::Question { reply, .. } = note {
        drop(reply.send(Answer::Once));
    }
}

/// Reads a tool's name and its arguments as a JSON pair, as others can see a command line. Prints the image, if
/// there is one.
pub(crate) async fn run(setting: &Setting) -> Result<Status> {
    let asked = serde_json::from_str::<(String, Value)>(&input::standard(MAX_BYTES).map_err(usage)?);
    let (name, arguments) = asked.context("this command is for Palisade's own use").map_err(usage)?;
    setting.rulebook.enforce("using the desktop", super::forbids)?;
    if !super::is_on(setting)? {
        return Err(refusal(Denial::Desktop.into()));
    }
    let toolbox = palisade_catalogue::toolbox();
    super::offer(setting, &toolbox)?;
    let Resolved::Run(tool, arguments) = toolbox.resolve(&format!("desktop.{name}"), arguments) else {
        return Err(usage(anyhow!("the desktop has no tool {name:.40}")));
    };
    if tool.manifest().effects.contains(&Effect::Write) {
        review::go_without(setting, &format!("calling {} with no review", tool.name))?;
    }

    let (profile, runtime, cancel) =
        (setting.profile(None)?, setting.runtime()?, Signals::all()?.cancelling());
    let surroundings = setting.surroundings_at(".".as_ref(), &setting.home.data, &setting.home.cache)?;
    let driver = Driver::new(&setting.config.desktop);
    let has_failed = Arc::clone(&driver.has_failed);
    surroundings.desktop.get_or_init(|| Box::new(driver));
    let scope = Scope::new(Arc::clone(&surroundings), SessionId::fresh(), profile, None, Default::default());
    let call = Invocation { tool, arguments, turn: 1, id: "request".to_owned(), observer: Arc::new(approve) };
    let result = runtime.call(&Arc::new(scope), call, &cancel).await;
    wiring::tell(surroundings.close());

    if result.outcome != Outcome::Ok {
        writeln!(io::stderr(), "palisade: {}", result.text)?;
    } else if let Some(image) = result.images.first() {
        writeln!(io::stdout(), "{}", described(image))?;
    }
    Ok(match result.outcome {
        Outcome::Failed if !has_failed.load(Ordering::Relaxed) => Status::Usage,
        outcome => outcome.into(),
    })
}
