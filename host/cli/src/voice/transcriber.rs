//! The host's side of the process that decodes a recording and runs Whisper. Of the user's files, it can read only
//! the model's, and the recording reaches it through a pipe.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use palisade_platform::path::Canonical;
use palisade_policy::{Access, Confinement};
use palisade_runtime::Surroundings;
use palisade_sandbox::Bounds;
use palisade_speech::{PARTS, Transcript};

use super::worker::{ARGUMENT, Opening, Reply};
use crate::confined::{Confined, Fault};
use crate::status::{of_runtime, usage};
use crate::wiring::Setting;

/// The largest model takes minutes for each 30 seconds on a small machine.
const SILENCE: Duration = Duration::from_secs(900);
/// More threads than this gain little.
const MAX_THREADS: usize = 8;
/// The libraries of a build that is not static, and the sizes of the processor's caches.
const SYSTEM: [&str; 10] = [
    "/System/Library",
    "/dev/null",
    "/etc/ld.so.cache",
    "/gnu/store",
    "/lib",
    "/lib64",
    "/nix/store",
    "/sys/devices/system/cpu",
    "/usr/lib",
    "/usr/lib64",
];

/// For one recording.
pub(crate) struct Transcriber {
    process: Confined,
    model: PathBuf,
}

fn explained(fault: Fault) -> anyhow::Error {
    match fault {
        Fault::Silent => anyhow!("the speech model has been silent for {SILENCE:?}; use a smaller one"),
        Fault::Ended { how, said } => anyhow!(
            "the speech process has ended{how}; the recording may be damaged, or the model too large for the memory. {said}"
        ),
        Fault::Overlong | Fault::Confused => anyhow!(
            "the speech process gave an answer that makes no sense; if Palisade has just been updated, start it again"
        ),
        Fault::Failed(error) => error.into(),
    }
}

impl Transcriber {
    /// It loads the model meanwhile. With no `language`, that of the config holds.
    pub(crate) async fn start(
        setting: &Setting,
        surroundings: &Surroundings,
        model: &Path,
        language: Option<&str>,
    ) -> Result<Self> {
        surroundings.admit_helper("speech recognition").map_err(of_runtime)?;
        let sandbox = &surroundings.commands.sandbox;
        let (group, model) = (sandbox.group("speech")?, model.canonical()?);
        // In a hub client's cache, each is a link to another folder.
        let files = PARTS.iter().map(|part| model.join(part.name)).filter(|file| file.is_file());
        let readable = SYSTEM.iter().map(PathBuf::from).chain(files).filter_map(|path| path.canonical().ok());
        let open = readable.map(|path| (path, Access::Read)).collect();
        let (folder, confinement) = (group.temp.clone(), Confinement { open, ..Confinement::default() });
        // It cannot read the limits of its own container.
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let environment = vec![("RAYON_NUM_THREADS".to_owned(), threads.to_string().into())];
        let bounds = Bounds { confinement, group, ..Bounds::default() };
        let process =
            Confined::start(sandbox, (&[Path::new(ARGUMENT)], &folder), environment, bounds, SILENCE).await;
        let mut process = process.context("the speech process cannot start")?;
        let language = language.or(setting.config.voice.language.as_deref()).unwrap_or_default().to_owned();
        process.send(&Opening { model: model.clone(), language }).await.map_err(explained)?;
        Ok(Self { process, model })
    }

    async fn reply(&mut self) -> Result<Reply> {
        match self.process.receive().await.map_err(explained)? {
            Reply::Unusable(cause) => Err(usage(anyhow!(cause))),
            Reply::Broken(cause) => {
                Err(anyhow!("cannot use the speech model in {}: {cause}", self.model.display()))
            }
            reply => Ok(reply),
        }
    }

    /// Waits until the model has been loaded.
    pub(crate) async fn ready(&mut self) -> Result<()> {
        matches!(self.reply().await?, Reply::Ready).then_some(()).ok_or_else(|| explained(Fault::Confused))
    }

    /// Once it is [ready](Self::ready). `progress` is told a percentage.
    pub(crate) async fn transcribe(mut self, recording: &[u8], progress: impl Fn(u8)) -> Result<Transcript> {
        self.process.send(&recording.len()).await.map_err(explained)?;
        self.process.write(recording).await.map_err(explained)?;
        loop {
            match self.reply().await? {
                Reply::Percent(percent) => progress(percent),
                Reply::Heard(transcript) => return Ok(transcript),
                _ => return Err(explained(Fault::Confused)),
            }
        }
    }
}
