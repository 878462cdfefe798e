//! `palisade acp`: an editor's agent, on the standard streams.

use anyhow::Result;
use palisade_acp::Door;

use crate::arguments::Options;
use crate::home::Home;
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::{draw, drive, input, logging, wiring};

/// No config is read here: each session has its own folder's, and its errors go to the editor.
pub(crate) async fn run(options: Options) -> Result<Status> {
    logging::start(&Home::find().map_err(usage)?.data, options.verbose);
    let door = Door { driver: drive::driver()?, spelled: draw::spelled };
    let hint = "This is for an editor to start, and waits for the Agent Client Protocol. Ctrl-D ends it.";
    wiring::tell((!input::is_piped()).then(|| hint.to_owned()));
    door.serve(Signals::all()?.cancelling()).await?;
    Ok(Status::Done)
}
