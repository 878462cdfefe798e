//! Starts a server's program in the sandbox, with what it has been granted.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use palisade_platform::path::Canonical;
use palisade_runtime::{Lease, Loan, Outcome, Outfit, Provided, ToolResult};
use palisade_sandbox::{Channel, Exit, Process};
use rmcp::ClientLifecycleMode;
use rmcp::transport::async_rw::AsyncRwTransport;

use crate::failure::Failure;
use crate::handler::Handler;
use crate::link::{Client, patiently};
use crate::variables::{Variables, expand, secrets_in};
use crate::{Program, Server, Transport};

const PRIVATE: &str = "privateFolder";
const LAST_BYTES: usize = 2000;
/// As much of a `#!` line as Linux reads.
const SHEBANG_BYTES: u64 = 256;
/// How long a program has to end by itself.
const GRACE: Duration = Duration::from_secs(1);

/// A program that is stopped when this is dropped, as it is when a call is cancelled midway.
pub(crate) struct Running(pub(crate) Arc<Process>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl Running {
    pub(crate) async fn end(&self) {
        if tokio::time::timeout(GRACE, self.0.ended()).await.is_err() {
            self.0.kill().await;
        }
    }

    /// Adds what the program said and was refused to a failure that has cut it off.
    pub(crate) async fn explain(&self, failure: Failure, lease: &Lease) -> Failure {
        if !matches!(failure, Failure::Lost(_)) {
            return failure;
        }
        self.end().await;
        let (mut said, mut cursor) = (Vec::new(), 0);
        let exit = loop {
            let (chunk, exit) = self.0.read(Channel::Stderr, cursor, Duration::ZERO).await;
            said.extend(chunk.data);
            said.drain(..said.len().saturating_sub(LAST_BYTES));
            if exit.is_some() || std::mem::replace(&mut cursor, chunk.next) == chunk.next {
                break exit;
            }
        };
        let mut cause = match exit {
            Some(Exit::Code(code)) => format!("it exited with status {code}"),
            _ => failure.to_string(),
        };
        if let Some(said) = Some(String::from_utf8_lossy(said.trim_ascii())).filter(|said| !said.is_empty()) {
            cause += &format!(". It last said:\n{said}");
        }
        let refusals = lease.refusals();
        cause.extend(refusals.iter().map(|reason| format!("\n[Refused: {reason}.]")));
        if refusals.is_empty() { Failure::Lost(cause) } else { Failure::Refused(Outcome::Blocked, cause) }
    }
}

/// Where a script's `#!` line leads, unless every command can use that.
fn unusual_interpreter(name: &str, folder: &Path) -> Option<PathBuf> {
    let places = match name.contains('/') {
        true => vec![folder.to_owned()],
        false => std::env::split_paths(&std::env::var_os("PATH")?).collect(),
    };
    let script = places.iter().find_map(|place| palisade_platform::program::at(place.join(name)))?;
    let line = BufReader::new(File::open(script).ok()?.take(SHEBANG_BYTES)).lines().next()?.ok()?;
    let real = folder.join(line.strip_prefix("#!")?.split_whitespace().next()?).canonical().ok()?;
    palisade_sandbox::system_paths(folder).iter().all(|(open, _)| !real.starts_with(open)).then_some(real)
}

/// A program in a virtual environment or a checkout of its own is closed to the sandbox, like the rest of the home folder.
fn advised(error: palisade_sandbox::Error, name: &str, folder: &Path) -> ToolResult {
    let palisade_sandbox::Error::Denied(mut text) = error else { return ToolResult::failed(error) };
    if let Some(interpreter) = unusual_interpreter(name, folder) {
        text +=
            &format!("\n[Its `#!` line leads to {}, which must be open to it too.]", interpreter.display());
    }
    text += "\n[For a program outside the project, name the folder that it is installed in: \
             `palisade mcp add --read FOLDER`, or `grants.read` in its entry.]";
    ToolResult::new(Outcome::Failed, text)
}

impl Server {
    /// The admin's switches for commands hold for servers too.
    fn check_switches(&self, loan: &Loan<'_>, program: &Program) -> Result<(), Failure> {
        let own = Variables::new(&self.origin.folder, &*self.keeper).own;
        let mut inherits = false;
        for text in program.words.iter().chain(program.environment.values()) {
            expand(text, |name| {
                inherits |= name != PRIVATE && !own.contains_key(name) && std::env::var_os(name).is_some();
                Some(String::new())
            })?;
        }
        let key = if inherits && !loan.allows(|allow| allow.pass_variables) {
            "pass_variables"
        } else if !self.definition.grants.read.is_empty() && !loan.allows(|allow| allow.read_outside) {
            "read_outside"
        } else {
            return Ok(());
        };
        Err(Failure::Refused(Outcome::Denied, format!("the admin policy forbids it: `allow.{key}`")))
    }

    pub(crate) async fn start(
        &self,
        loan: &mut Loan<'_>,
        program: &Program,
        handler: Handler,
        lifecycle: ClientLifecycleMode,
    ) -> Result<(Client, Running), Failure> {
        self.check_switches(loan, program)?;
        let variables = Variables::new(&self.origin.folder, &*self.keeper);
        let words = program.words.iter().map(|word| variables.expand(word)).collect::<Result<Vec<_>, _>>()?;
        secrets_in(&words).into_iter().for_each(|secret| self.keeper.conceal(secret));
        if let Some(old) = loan.running().await? {
            old.kill().await;
        }
        let name = words.first().cloned().unwrap_or_default();
        let folder = self.path(program.folder.as_deref().unwrap_or_default());
        let process = loan.start(words, |error| advised(error, &name, &folder)).await?;
        let (running, lease) = (Running(process), loan.lease());
        let (output, input) =
            running.0.take_pipes().await.ok_or_else(|| Failure::failed("it has no pipes"))?;
        let greeting =
            handler.greet(AsyncRwTransport::new_client(crate::lines::checked(output), input), lifecycle);
        match patiently(self.definition.timeout, &lease, greeting).await {
            Ok(client) => Ok((client, running)),
            Err(failure) => Err(match running.explain(failure, &lease).await {
                Failure::Lost(cause) => Failure::Unstartable(cause),
                other => other,
            }),
        }
    }

    fn path(&self, text: &str) -> PathBuf {
        match (Path::new(text).strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.origin.folder.join(text),
        }
    }
}

impl Outfit for Server {
    fn provide(&self, private: &Path, _: &Path) -> Result<Provided, String> {
        let Transport::Stdio(program) = &self.definition.transport else { return Ok(Provided::default()) };
        let (mut variables, grants) =
            (Variables::new(&self.origin.folder, &*self.keeper), &self.definition.grants);
        let mut provided =
            Provided { secrets: grants.secrets.clone().into_iter().collect(), ..Provided::default() };
        for text in &grants.read {
            let path = self.path(&variables.expand(text).map_err(|cause| cause.to_string())?);
            let real = path.canonical().map_err(|error| format!("`grants.read` has {text}: {error}"))?;
            let home = std::env::home_dir().and_then(|home| home.canonical().ok());
            if home.is_some_and(|home| home.starts_with(&real)) {
                return Err(format!(
                    "`grants.read` has {text}, which opens all of your home folder; name a part of it"
                ));
            }
            // A command can turn a path in the project into a link to anywhere.
            if real != path && path.starts_with(&self.origin.folder) {
                return Err(format!(
                    "`grants.read` has {text}; name it from outside the project, with no link"
                ));
            }
            provided.readable.push(real);
        }
        variables.own.insert(PRIVATE.to_owned(), private.display().to_string());
        for (name, text) in &program.environment {
            let value = variables.setting(name, text).map_err(|cause| cause.to_string())?;
            provided.variables.push((name.clone(), value.into()));
        }
        provided.apart = program.folder.is_none() && !self.origin.is_project;
        provided.folder = Some(if provided.apart {
            // Runners and interpreters prefer the code in the folder that they start in.
            private.to_owned()
        } else {
            let written = program.folder.as_deref().unwrap_or_default();
            let folder = self.path(&variables.expand(written).map_err(|cause| cause.to_string())?);
            if folder != private && !folder.is_dir() {
                return Err(format!("its `cwd` is {}, which is no folder", folder.display()));
            }
            folder
        });
        Ok(provided)
    }
}
