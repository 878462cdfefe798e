//! Records from the microphone through a program of the system's, as a static binary can load no sound library.
//! The sound stays in memory.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_platform::child::Apart;
use palisade_speech::RATE;
use palisade_words::t;
use serde::Deserialize;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::wiring::{self, Setting};

const MAX_MINUTES: usize = 10;
const BYTES_PER_SECOND: usize = 2 * RATE;
const MAX_BYTES: usize = MAX_MINUTES * 60 * BYTES_PER_SECOND;
/// For the first sound. A Bluetooth headset takes seconds to switch its microphone on.
const WAKING: Duration = Duration::from_secs(8);
/// After the stop, for what is still in a buffer.
const TAIL: Duration = Duration::from_millis(400);
const MAX_COMPLAINT_BYTES: u64 = 4096;

/// In the order that they are tried, each with the systems that it is for. An older `pw-record` has no `--raw`.
const KNOWN: [(&str, &[&str]); 8] = [
    (
        "parec --raw --format=s16le --rate=16000 --channels=1 --latency-msec=50 --client-name=Palisade",
        &["linux"],
    ),
    ("pw-record --raw --format=s16 --rate=16000 --channels=1 -", &["linux"]),
    ("pw-record --format=s16 --rate=16000 --channels=1 -", &["linux"]),
    ("arecord -q -t raw -f S16_LE -r 16000 -c 1", &["linux"]),
    ("sox -q --buffer 1024 -d -t raw -e signed -b 16 -L -r 16000 -c 1 -", &["linux", "macos"]),
    ("sox -q --buffer 1024 -t waveaudio default -t raw -e signed -b 16 -L -r 16000 -c 1 -", &["windows"]),
    ("ffmpeg -nostdin -v error -f alsa -i default -f s16le -ar 16000 -ac 1 -flush_packets 1 -", &["linux"]),
    (
        "ffmpeg -nostdin -v error -f avfoundation -i :default -f s16le -ar 16000 -ac 1 -flush_packets 1 -",
        &["macos"],
    ),
];

/// `voice.recorder`.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a command is a string, or a list of its words")]
pub(super) enum Written {
    Line(String),
    List(Vec<String>),
}

/// How a recording is going.
#[derive(Clone, Copy)]
pub(crate) struct Meter {
    pub(crate) seconds: usize,
    /// The last sound's, from 0 to 1 over 60 dB.
    pub(crate) loudness: f32,
}

struct Recorder {
    program: PathBuf,
    arguments: Vec<String>,
}

/// Those that are installed. There is at least one.
pub(crate) struct Recorders {
    all: Vec<Recorder>,
    environment: Vec<(String, OsString)>,
}

impl Recorders {
    pub(crate) fn find(setting: &Setting) -> Result<Self> {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        let mut environment = Vec::from_iter(variables);
        // It runs unconfined, so neither it nor its libraries may be what a command can have written.
        let root = wiring::root()?;
        if root.parent().is_some() {
            palisade_sandbox::keep_out_of(&root, &mut environment);
        }
        let path = environment.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
        let folders = Vec::from_iter(path.into_iter().flat_map(|(_, path)| std::env::split_paths(path)));
        let locate = |words: Vec<String>| {
            let (name, arguments) = words.split_first()?;
            let places = match crate::config::absolute(name.into()) {
                Ok(path) => vec![path],
                Err(_) => {
                    folders.iter().filter(|it| it.is_absolute()).map(|folder| folder.join(name)).collect()
                }
            };
            let program = places.into_iter().find_map(palisade_platform::program::at)?;
            Some(Recorder { program, arguments: arguments.to_vec() })
        };
        let words = match &setting.config.voice.recorder {
            Some(Written::Line(line)) => shell_words::split(&palisade_platform::program::splittable(line))
                .context("voice.recorder is not valid")?,
            Some(Written::List(words)) => words.clone(),
            None => Vec::new(),
        };
        let all = match words.first().cloned() {
            Some(program) => vec![locate(words).with_context(|| t!("voice-recorder-missing", program))?],
            None => {
                let known = KNOWN.iter().filter(|(_, systems)| systems.contains(&std::env::consts::OS));
                known.filter_map(|(line, _)| locate(line.split(' ').map(str::to_owned).collect())).collect()
            }
        };
        ensure!(!all.is_empty(), t!("voice-no-recorder"));
        Ok(Self { all, environment })
    }

    pub(super) fn names(&self) -> String {
        let mut names = Vec::from_iter(self.all.iter().map(Recorder::name));
        names.dedup();
        names.join(" or ")
    }

    /// With the first that gives sound, until `stop` or the limit. Returns a WAV file, and why it has ended early.
    pub(crate) async fn record(
        &self,
        stop: &CancellationToken,
        show: impl Fn(Meter),
    ) -> Result<(Vec<u8>, Option<String>)> {
        let mut complaints = Vec::new();
        for recorder in &self.all {
            match recorder.record(&self.environment, stop, &show).await {
                Ok((sound, _)) if sound.iter().all(|&byte| byte == 0) => bail!(t!("voice-muted")),
                Ok((sound, remark)) => return Ok((wav(&sound), remark)),
                Err(error) => complaints.push(format!("\n  {}: {error:#}", recorder.name())),
            }
        }
        Err(anyhow!(t!("voice-no-microphone") + &complaints.concat()))
    }
}

impl Recorder {
    fn name(&self) -> String {
        self.program.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    async fn record(
        &self,
        environment: &[(String, OsString)],
        stop: &CancellationToken,
        show: impl Fn(Meter),
    ) -> Result<(Vec<u8>, Option<String>)> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).env_clear().envs(environment.iter().cloned()).kill_on_drop(true);
        command.current_dir(self.program.parent().unwrap_or(Path::new("/"))).as_std_mut().own_group();
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (mut output, errors) = child.stdout.take().zip(child.stderr.take()).context("it has no pipes")?;
        let (mut sound, complaint) = (Vec::with_capacity(BYTES_PER_SECOND), tokio::spawn(last_words(errors)));
        let cause = async |child: &mut Child| {
            drop(child.start_kill());
            let said = timeout(TAIL, complaint).await.ok().and_then(Result::ok).flatten();
            said.unwrap_or_else(|| t!("voice-no-sound"))
        };
        if !matches!(timeout(WAKING, output.read_buf(&mut sound)).await, Ok(Ok(1..))) {
            bail!(cause(&mut child).await);
        }
        let listen = async {
            let mut from = 0;
            while sound.len() < MAX_BYTES {
                show(Meter { seconds: sound.len() / BYTES_PER_SECOND, loudness: loudness(&sound[from..]) });
                from = sound.len() / 2 * 2;
                if !matches!(output.read_buf(&mut sound).await, Ok(1..)) {
                    return;
                }
            }
        };
        let stopped = async {
            stop.cancelled().await;
            sleep(TAIL).await;
        };
        let is_early = tokio::select! {
            () = listen => true,
            () = stopped => false,
        };
        let remark = match is_early {
            true if sound.len() >= MAX_BYTES => Some(t!("voice-at-limit", minutes = MAX_MINUTES)),
            // One that ends by itself, as at a pause, has done its job.
            true if !matches!(timeout(TAIL, child.wait()).await, Ok(Ok(status)) if status.success()) => {
                let cause = cause(&mut child).await;
                Some(t!("voice-recorder-stopped", cause))
            }
            _ => None,
        };
        // So that the microphone is free by the time that the user is told so.
        drop(child.kill().await);
        sound.truncate(sound.len().min(MAX_BYTES) / 2 * 2);
        Ok((sound, remark))
    }
}

/// The last line of the start of its error output. The rest is read too, or it would block.
async fn last_words(mut errors: impl AsyncRead + Unpin) -> Option<String> {
    let mut said = Vec::new();
    (&mut errors).take(MAX_COMPLAINT_BYTES).read_to_end(&mut said).await.ok()?;
    tokio::io::copy(&mut errors, &mut tokio::io::sink()).await.ok()?;
    let said = String::from_utf8_lossy(&said);
    said.lines().map(str::trim).rfind(|line| !line.is_empty()).map(|line| format!("{line:.200}"))
}

fn loudness(sound: &[u8]) -> f32 {
    let peak = sound.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair).unsigned_abs()).max();
    (1.0 + (f32::from(peak.unwrap_or(0)) / 32768.0).log10() / 3.0).max(0.0)
}

/// Of one channel of 16 bits.
fn wav(sound: &[u8]) -> Vec<u8> {
    let number = |number: usize| (number as u32).to_le_bytes();
    let parts: [&[u8]; 8] = [
        b"RIFF",
        &number(sound.len() + 36),
        b"WAVEfmt \x10\0\0\0\x01\0\x01\0",
        &number(RATE),
        &number(BYTES_PER_SECOND),
        b"\x02\0\x10\0data",
        &number(sound.len()),
        sound,
    ];
    parts.concat()
}
