//! Sends the user to the service's page, and gets the code: from the browser's redirect, or from its pasted address.

use std::io;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use palisade_mcp::Callback;
use palisade_platform::terminal::{self, Modes};
use reqwest::Url;

use crate::draw;
use crate::signals::Signals;
use crate::{input, mcp, wiring};

const PATIENCE: Duration = Duration::from_secs(600);
const PAUSE: Duration = Duration::from_millis(50);
const MAX_LINE_BYTES: usize = 64 << 10;

/// Keeps a pasted code off the screen. It has the terminal's earlier state, if there is a terminal.
struct Hidden(Option<Modes>);

impl Hidden {
    fn begin() -> io::Result<Self> {
        let hidden = Self(Modes::current().ok());
        hidden.0.clone().map(|modes| modes.unechoed().apply()).transpose()?;
        Ok(hidden)
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        // Half a paste must not be left for the shell.
        if let Some(Err(error)) = self.0.as_ref().map(Modes::apply_afresh) {
            tracing::warn!("the terminal's echo stays off: {error}");
        }
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(own, _)| own == name).map(|(_, value)| value.into_owned())
}

/// The input's next line. At its end there is none, and only the browser is left.
async fn line() -> Result<String> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    while byte != *b"\n" && line.len() < MAX_LINE_BYTES {
        // A read that blocked would outlast the browser's return, and a buffer would hide a line from the poll.
        while !input::arrives_within(Duration::ZERO)? {
            tokio::time::sleep(PAUSE).await;
        }
        match terminal::read(&mut byte)? {
            0 if line.is_empty() => std::future::pending().await,
            0 => break,
            _ => line.extend(byte),
        }
    }
    Ok(String::from_utf8_lossy(&line).into_owned())
}

/// The first line that is an address with this state.
async fn pasted(state: &str) -> Result<Url> {
    loop {
        match Url::parse(line().await?.trim()) {
            Ok(url) if parameter(&url, "state").as_deref() == Some(state) => return Ok(url),
            _ => {
                wiring::tell(
                    ["That is not this sign-in's address. Paste all of it, from http on.".to_owned()],
                )
            }
        }
    }
}

/// `None` if the user interrupts.
pub(super) async fn code(page: &Url, callback: Callback, state: &str) -> Result<Option<String>> {
    let (mut signals, hidden) = (Signals::all()?, Hidden::begin()?);
    mcp::open_browser(page);
    draw::print(&format!(
        "To sign in, open this in a browser:\n\n  {page}\n\nOn another machine, the browser ends at a page that \
         does not load. Paste that page's address here, unseen, and press Enter."
    ))?;
    let back = tokio::select! {
        back = callback.wait(state) => back.context("cannot listen for the browser")?,
        back = pasted(state) => back?,
        () = signals.next() => return Ok(None),
        () = tokio::time::sleep(PATIENCE) => bail!("the browser has not come back in ten minutes"),
    };
    drop(hidden);
    signals.end_process();
    if let Some(error) = parameter(&back, "error") {
        bail!("the sign-in was refused: {error:.100}");
    }
    parameter(&back, "code").context("the browser has come back with no code").map(Some)
}
