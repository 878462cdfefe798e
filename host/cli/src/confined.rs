//! This binary again, in the sandbox, for native code that parses what nobody vouches for. It has no network and
//! none of the host's variables, and exchanges lines of JSON with the host.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use palisade_policy::Access;
use palisade_sandbox::{Bounds, Channel, Exit, Process, Program, Sandbox, Streams};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::time::timeout;

const MAX_REPLY_BYTES: u64 = 256 << 20;

/// Why it has given no reply. It is then of no more use.
pub(crate) enum Fault {
    Silent,
    /// With ` by signal N`, if that is how, and the start of its error output.
    Ended {
        how: String,
        said: String,
    },
    Overlong,
    Confused,
    Failed(io::Error),
}

/// Dropping it ends the process.
pub(crate) struct Confined {
    process: Process,
    replies: Box<dyn AsyncBufRead + Send + Sync + Unpin>,
    requests: Box<dyn AsyncWrite + Send + Sync + Unpin>,
    /// So long a silence means that it is stuck.
    patience: Duration,
}

impl Confined {
    /// The binary and the group's temp folder are opened to it, besides what its `bounds` open.
    pub(crate) async fn start(
        sandbox: &Sandbox,
        (arguments, folder): (&[&Path], &Path),
        mut environment: Vec<(String, OsString)>,
        mut bounds: Bounds,
        patience: Duration,
    ) -> Result<Self> {
        let (binary, temp) = (std::env::current_exe()?, bounds.group.temp.clone());
        let text = |path: &&Path| {
            path.to_str().map(str::to_owned).with_context(|| format!("{} is not UTF-8", path.display()))
        };
        let command = [binary.as_path()].iter().chain(arguments).map(text).collect::<Result<_>>()?;
        environment.push(("TMPDIR".to_owned(), temp.clone().into()));
        bounds.confinement.open.extend([(binary, Access::Read), (temp, Access::Write)]);
        let program =
            Program { command, folder: folder.to_owned(), environment, bounds: Some(bounds) }.for_helper();
        let streams = Streams { open_input: true, direct: true, ..Streams::default() };
        let process = sandbox.spawn(&program, streams, Box::new(|_| Box::pin(async { false }))).await?;
        let (replies, requests) = process.take_pipes().await.ok_or_else(|| anyhow!("it has no pipes"))?;
        let replies = Box::new(BufReader::with_capacity(64 << 10, replies));
        Ok(Self { process, replies, requests: Box::new(requests), patience })
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.process.is_alive()
    }

    pub(crate) async fn write(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let write = async {
            self.requests.write_all(bytes).await?;
            self.requests.flush().await
        };
        match timeout(self.patience, write).await.map_err(|_| Fault::Silent)? {
            Ok(()) => Ok(()),
            Err(_) => Err(self.obituary().await),
        }
    }

    pub(crate) async fn send(&mut self, request: &impl Serialize) -> Result<(), Fault> {
        let mut line = serde_json::to_vec(request).map_err(|error| Fault::Failed(error.into()))?;
        line.push(b'\n');
        self.write(&line).await
    }

    pub(crate) async fn receive<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        let (mut replies, mut line) = ((&mut self.replies).take(MAX_REPLY_BYTES), Vec::new());
        let read = timeout(self.patience, replies.read_until(b'\n', &mut line)).await;
        match read.map_err(|_| Fault::Silent)?.map_err(Fault::Failed)? as u64 {
            MAX_REPLY_BYTES => Err(Fault::Overlong),
            _ if !line.ends_with(b"\n") => Err(self.obituary().await),
            _ => serde_json::from_slice(&line).map_err(|_| Fault::Confused),
        }
    }

    async fn obituary(&self) -> Fault {
        drop(timeout(Duration::from_secs(2), self.process.ended()).await);
        let (said, exit) = self.process.read(Channel::Stderr, 0, Duration::ZERO).await;
        let said = String::from_utf8_lossy(&said.data);
        let how = match exit {
            Some(Exit::Signal(signal)) => format!(" by signal {signal}"),
            _ => String::new(),
        };
        Fault::Ended { how, said: said[..said.floor_char_boundary(1000)].trim().to_owned() }
    }
}
