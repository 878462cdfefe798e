//! A front end's side: starts the processes, and carries their lines.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use palisade_platform::child::Apart;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::{Ask, Bulletin, Choice, Launch, Order, Ready, Report, Terms};

/// How long a session gets to stop its commands and end its logs.
const PARTING: Duration = Duration::from_secs(20);

/// Why a session has not done something.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("cannot start Palisade in {}", .0.display())]
    Start(PathBuf, #[source] io::Error),
    /// With the exit status that `palisade run` would have.
    #[error("{cause}")]
    Unready { status: u8, cause: String },
    #[error("{0}")]
    Refused(String),
    #[error("the session's process has ended; palisade.log may say why")]
    Gone,
}

/// Starts Palisade again, with the flags that this one has.
#[derive(Clone, Debug)]
pub struct Driver {
    /// The binary.
    pub program: PathBuf,
    /// What goes before the subcommand.
    pub flags: Vec<OsString>,
}

/// A command that has run to its end.
#[derive(Debug)]
pub struct Finished {
    /// Its exit status, unless a signal ended it.
    pub status: Option<i32>,
    /// Its result.
    pub stdout: String,
    /// Its notices, and its error.
    pub stderr: String,
}

/// All that a session reports, in order. It ends when the process has, and has to be read or dropped.
pub type Reports = mpsc::UnboundedReceiver<Report>;

type Outlet = Arc<dyn Fn(Bulletin) + Send + Sync>;

/// `None` once the process has ended.
type Askers = Option<(u64, BTreeMap<u64, oneshot::Sender<Result<Value, String>>>)>;

/// A running session. It ends when its last clone is dropped, or this process dies.
#[derive(Clone, Debug)]
pub struct Session {
    orders: mpsc::UnboundedSender<Order>,
    askers: Arc<Mutex<Askers>>,
    closing: CancellationToken,
    ended: CancellationToken,
}

impl Driver {
    /// Palisade with these words, in a process group of its own, so that a terminal's Ctrl-C does not reach it.
    pub fn command(&self, folder: &Path, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = Command::new(&self.program);
        command
            .as_std_mut()
            .known_as("palisade")
            .own_group()
            .args(&self.flags)
            .args(words)
            .current_dir(folder);
        command
    }

    /// Runs one of the commands that a user could, with this input.
    pub async fn run(
        &self,
        folder: &Path,
        words: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &[u8],
    ) -> Result<Finished, Error> {
        let mut child = spawn(self.command(folder, words).kill_on_drop(true), folder)?;
        let mut stdin = child.stdin.take().ok_or(Error::Gone)?;
        // A command need not read its input.
        let (_, output) = tokio::join!(async move { stdin.write_all(input).await }, child.wait_with_output());
        let output = output.map_err(|error| Error::Start(folder.to_owned(), error))?;
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Ok(Finished { status: output.status.code(), stdout, stderr })
    }

    /// Starts a session, and waits until it can take a prompt.
    pub async fn open(&self, launch: &Launch) -> Result<(Session, Ready, Reports), Error> {
        self.open_with(launch, |_| ()).await
    }

    /// The same, with a say in its process's environment.
    pub async fn open_with(
        &self,
        launch: &Launch,
        adjust: impl FnOnce(&mut Command),
    ) -> Result<(Session, Ready, Reports), Error> {
        let (outlet, reports) = mpsc::unbounded_channel();
        let outlet = move |bulletin| {
            if let Bulletin::Report(report) = bulletin {
                drop(outlet.send(*report));
            }
        };
        self.start(launch, adjust, Arc::new(outlet)).await.map(|(session, ready)| (session, ready, reports))
    }

    /// As [`open`](Self::open), for a launch that has an `editor`.
    pub async fn open_for_editor(
        &self,
        launch: &Launch,
    ) -> Result<(Session, Ready, mpsc::UnboundedReceiver<Bulletin>), Error> {
        let (outlet, bulletins) = mpsc::unbounded_channel();
        let (session, ready) =
            self.start(launch, |_| (), Arc::new(move |bulletin| drop(outlet.send(bulletin)))).await?;
        Ok((session, ready, bulletins))
    }

    async fn start(
        &self,
        launch: &Launch,
        adjust: impl FnOnce(&mut Command),
        outlet: Outlet,
    ) -> Result<(Session, Ready), Error> {
        let unsendable = |error: serde_json::Error| Error::Start(launch.folder.clone(), error.into());
        let first = serde_json::to_string(launch).map_err(unsendable)?;
        let mut command = self.command(&launch.folder, ["drive"]);
        adjust(&mut command);
        let child = spawn(&mut command, &launch.folder)?;
        let (orders, inbox) = mpsc::unbounded_channel();
        let ((closing, ended), (start, started)) = (Default::default(), oneshot::channel());
        let session =
            Session { orders, askers: Arc::new(Mutex::new(Some(Default::default()))), closing, ended };
        let carrier = Carrier { start: Some(start), outlet, askers: Arc::clone(&session.askers) };
        let (closing, ended) = (session.closing.clone(), session.ended.clone().drop_guard());
        tokio::spawn(async move {
            carrier.carry(child, first, inbox, closing).await;
            drop(ended);
        });
        let ready = started.await.map_err(|_| Error::Gone)?;
        Ok((session, ready.map_err(|(status, cause)| Error::Unready { status, cause })?))
    }
}

fn spawn(command: &mut Command, folder: &Path) -> Result<Child, Error> {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    spawned.map_err(|error| Error::Start(folder.to_owned(), error))
}

fn lock(askers: &Mutex<Askers>) -> MutexGuard<'_, Askers> {
    askers.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    /// If the process has ended, its reports end too, which is how that shows.
    pub fn send(&self, order: Order) {
        drop(self.orders.send(order));
    }

    /// Waits for the answer.
    pub async fn ask(&self, ask: Ask) -> Result<Value, Error> {
        let (sender, answer) = oneshot::channel();
        if let Some((count, open)) = &mut *lock(&self.askers) {
            *count += 1;
            open.insert(*count, sender);
            self.send(Order::Ask(*count, ask));
        } else {
            return Err(Error::Gone);
        }
        answer.await.map_err(|_| Error::Gone)?.map_err(Error::Refused)
    }

    /// Changes all that is chosen, or nothing.
    pub async fn choose(&self, choice: Choice) -> Result<Terms, Error> {
        let terms = self.ask(Ask::Choose(choice)).await?;
        serde_json::from_value(terms).map_err(|error| Error::Refused(error.to_string()))
    }

    /// Stops its turn, and waits until its log is whole and free for another.
    pub async fn close(&self) {
        self.closing.cancel();
        self.ended.cancelled().await;
    }
}

struct Carrier {
    start: Option<oneshot::Sender<Result<Ready, (u8, String)>>>,
    outlet: Outlet,
    askers: Arc<Mutex<Askers>>,
}

impl Carrier {
    async fn carry(
        mut self,
        mut child: Child,
        first: String,
        orders: mpsc::UnboundedReceiver<Order>,
        closing: CancellationToken,
    ) {
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let outlet = Arc::clone(&self.outlet);
        let listen = async {
            let notices = each_line(stderr, |line| outlet(notice(line.to_owned())));
            tokio::join!(each_line(stdout, |line| self.take(line)), notices);
        };
        // The end of its input tells it to stop.
        let speak = async {
            if let Some(Err(error)) = closing.run_until_cancelled(write(stdin, first, orders)).await {
                tracing::warn!("cannot reach a session: {error}");
            }
            tokio::time::sleep(PARTING).await;
        };
        let ended = tokio::select! {
            () = listen => child.wait().await.map(drop),
            () = speak => child.kill().await,
        };
        ended.unwrap_or_else(|error| tracing::warn!("cannot end a session: {error}"));
        lock(&self.askers).take();
    }

    /// Whoever has stopped listening has no use for the line.
    fn take(&mut self, line: &str) {
        match serde_json::from_str(line) {
            Ok(Report::Started(outcome)) => self.start.take().map_or((), |start| drop(start.send(outcome))),
            Ok(Report::Told(number, answer)) => {
                let asker = lock(&self.askers).as_mut().and_then(|(_, open)| open.remove(&number));
                drop(asker.map(|asker| asker.send(answer)));
            }
            Ok(report) => (self.outlet)(Bulletin::Report(Box::new(report))),
            Err(error) => {
                let unread = |_| notice(format!("An event is left out: {error}."));
                (self.outlet)(serde_json::from_str(line).unwrap_or_else(unread));
            }
        }
    }
}

fn notice(text: String) -> Bulletin {
    Bulletin::Report(Box::new(Report::Notice(text)))
}

async fn write(
    stdin: Option<ChildStdin>,
    mut line: String,
    mut orders: mpsc::UnboundedReceiver<Order>,
) -> io::Result<()> {
    let mut stdin = stdin.ok_or(io::ErrorKind::BrokenPipe)?;
    loop {
        line.push('\n');
        stdin.write_all(line.as_bytes()).await?;
        let Some(order) = orders.recv().await else { return Ok(()) };
        line = serde_json::to_string(&order)?;
    }
}

async fn each_line(pipe: Option<impl AsyncRead + Unpin>, mut take: impl FnMut(&str)) {
    let Some(mut lines) = pipe.map(|pipe| BufReader::new(pipe).split(b'\n')) else { return };
    while let Ok(Some(line)) = lines.next_segment().await {
        take(&String::from_utf8_lossy(&line));
    }
}
