//! `palisade transcribe`.

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use palisade_speech::{MAX_BYTES, Transcript};
use palisade_words::t;

use super::{Model, SUGGESTED, Transcriber};
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{draw, hub, input};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("action").required(true).args(["file", "download", "check"]))]
pub(crate) struct Arguments {
    /// WAV, MP3, Ogg, FLAC, WebM or MP4, or - for the input
    file: Option<PathBuf>,
    /// The language that is spoken, such as en or ja [default: auto]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// Print one JSON object, with the language and the times
    #[arg(long, conflicts_with_all = ["download", "check"])]
    json: bool,
    /// Download a model from the model hub, and use it from now on [default: openai/whisper-base]
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = SUGGESTED)]
    download: Option<String>,
    /// Say which model and recorder would be used. It fails if there is no model for the language
    #[arg(long)]
    check: bool,
}

pub(crate) async fn run(
    setting: &Setting,
    Arguments { file, language, json, download, .. }: Arguments,
) -> Result<Status> {
    if let Some(name) = download {
        let (stop, download) =
            (Signals::all()?.cancelling(), super::download(setting, &name, hub::on_stderr));
        let Some(()) = stop.run_until_cancelled(download).await.transpose()? else {
            return Ok(Status::Interrupted);
        };
        writeln!(io::stdout(), "{}", t!("voice-downloaded", name))?;
        return Ok(Status::Done);
    }
    let Some(file) = file else {
        let model = super::checked_model(setting, language.as_deref())?;
        writeln!(io::stdout(), "{}", draw::clean(&super::described(setting, Ok(model))))?;
        return Ok(Status::Done);
    };
    let model = Model::of(setting)?.folder()?;
    let recording = if file == Path::new("-") { piped()? } else { super::read(&file)? };
    let surroundings = setting.surroundings_at(".".as_ref(), &setting.home.data, &setting.home.cache)?;
    let is_watched = io::stderr().is_terminal() && draw::is_capable_terminal();
    // The work goes on without its terminal.
    let show = |text: &str| drop(is_watched.then(|| write!(io::stderr(), "\r\x1b[K{text}")));
    let work = async {
        let mut transcriber = Transcriber::start(setting, &surroundings, &model, language.as_deref()).await?;
        let progress = |percent: u8| show(&t!("voice-transcribing", percent));
        progress(0);
        transcriber.ready().await?;
        transcriber.transcribe(&recording, progress).await
    };
    let heard = Signals::all()?.cancelling().run_until_cancelled(work).await;
    show("");
    wiring::tell(surroundings.close());
    heard.transpose()?.map_or(Ok(Status::Interrupted), |transcript| print(&transcript, json))
}

fn piped() -> Result<Vec<u8>> {
    if !input::is_piped() {
        return Err(usage(anyhow!(
            "- is for a recording that is piped in; name a file, or use /voice in the REPL"
        )));
    }
    // Growing would double it at the last byte. Pages that are not written cost nothing.
    let mut bytes = Vec::with_capacity(MAX_BYTES + 1);
    io::stdin().take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let too_large = || usage(anyhow!("the recording is larger than {} MiB", MAX_BYTES >> 20));
    (bytes.len() <= MAX_BYTES).then_some(bytes).ok_or_else(too_large)
}

fn print(transcript: &Transcript, json: bool) -> Result<Status> {
    wiring::tell(transcript.damaged.then(|| t!("voice-damaged")));
    if json {
        writeln!(io::stdout(), "{}", serde_json::to_string(transcript)?)?;
    } else if transcript.text.is_empty() {
        wiring::tell([t!("voice-no-speech")]);
    } else {
        writeln!(io::stdout(), "{}", draw::clean(&transcript.text))?;
    }
    Ok(Status::Done)
}
