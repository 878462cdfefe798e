//! Inside the sandbox: loads the model, and then transcribes one recording.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use anyhow::Result;
use palisade_speech::{Error, Recording, Transcript, Whisper};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(super) const ARGUMENT: &str = "--speech-worker";

/// The first line. The second is the recording's size, and its bytes follow.
#[derive(Serialize, Deserialize)]
pub(super) struct Opening {
    pub(super) model: PathBuf,
    pub(super) language: String,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Ready,
    Percent(u8),
    Heard(Transcript),
    /// The recording or the language is at fault.
    Unusable(String),
    /// The model is.
    Broken(String),
}

/// Does not return in that process.
pub(crate) fn run_if_worker() {
    if std::env::args_os().skip(1).eq([ARGUMENT]) {
        std::process::exit(serve().inspect_err(|error| eprintln!("{error:#}")).is_err().into());
    }
}

fn receive<T: DeserializeOwned>() -> Result<T> {
    let mut line = Vec::new();
    io::stdin().lock().read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}

fn send(reply: &Reply) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(reply)?)?)
}

fn refusal(error: Error) -> Reply {
    match error {
        Error::Empty | Error::Undecodable(_) | Error::TooLong | Error::Rate(_) | Error::Language(..) => {
            Reply::Unusable(error.to_string())
        }
        Error::Model(_) => Reply::Broken(error.to_string()),
    }
}

fn serve() -> Result<()> {
    let Opening { model, language } = receive()?;
    let whisper = match Whisper::open(&model, &language) {
        Ok(whisper) => whisper,
        Err(error) => return send(&refusal(error)),
    };
    send(&Reply::Ready)?;
    let mut bytes = vec![0; receive()?];
    io::stdin().read_exact(&mut bytes)?;
    // If the host has gone, the last reply fails too.
    let progress = |part: f64| drop(send(&Reply::Percent((part * 100.0) as u8)));
    let heard = Recording::decode(bytes).and_then(|recording| whisper.transcribe(&recording, progress));
    send(&heard.map_or_else(refusal, Reply::Heard))
}
