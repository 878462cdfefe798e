//! Checks out one commit. Git reads a stranger's data, so it runs in the sandbox, with an empty folder
//! to write to. The user's ssh and credential helper run outside it, and read none of that data.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use palisade_packages::Git;
use palisade_platform::path::Canonical;
use palisade_policy::{Access, Confinement, Host, Reach, Rules};
use palisade_sandbox::{
    Bounds, Channel, Destination, Exit, Judge, Process, Program, Proxy, Sandbox, Streams, Upstream,
};
use reqwest::Url;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::download::{PATIENCE, is_local, permit};
use super::{Content, allow_login};
use crate::policy::permit_host;
use crate::status::refusal;
use crate::wiring::{self, Setting};

/// Its arguments are the address, the reference and the folder to fill. No file
/// can pass 512 MiB. Attributes could change the bytes, and so the digest, from one machine to the next.
const SCRIPT: &str = r#"
exec 3<&0 4>&1 </dev/null >&2
set -e
ulimit -f 524288
export GIT_DIR=$(mktemp -d) GIT_LITERAL_PATHSPECS=1
git init --quiet --bare --template=
mkdir "$GIT_DIR/info"
echo '* -text -filter -ident -working-tree-encoding' >"$GIT_DIR/info/attributes"
git -c credential.helper= -c protocol.fd.allow=always -c gc.auto=0 -c maintenance.auto=false \
    fetch --quiet --depth 1 --no-tags --no-recurse-submodules -- "$1" "$2"
exec 3<&- 4>&-
git ls-tree -r -l FETCH_HEAD | awk '{ bytes += $4 } NR > 200000 || bytes > 2^30 { print "it holds more than 1 GiB, or 200,000 files"; exit 1 }'
git -c core.hooksPath=/dev/null -c core.symlinks=true --work-tree "$3" checkout --quiet FETCH_HEAD -- .
git rev-parse 'FETCH_HEAD^{commit}'
"#;

/// Lets git reach the host that the user has named, and public ones that it is redirected to.
struct Named(Host, Arc<Rules>);

impl Judge for Named {
    async fn name(&self, host: &Host) -> Result<(), String> {
        permit_host(&self.1, host).map_err(|error| error.to_string())
    }

    async fn address(&self, host: &Host, _: Reach) -> Result<(), String> {
        if *host == self.0 {
            Ok(())
        } else {
            Err(format!("{host} is not public, and is not the host that was named"))
        }
    }
}

struct Checkout<'a> {
    setting: &'a Setting,
    sandbox: Sandbox,
    place: &'a Git,
    host: Option<Host>,
    folder: &'a Path,
}

pub(super) async fn check_out(setting: &Setting, place: &Git) -> Result<(Option<String>, Content)> {
    let Git { address, path, .. } = place;
    let host = (address.scheme() != "file").then(|| permit(setting, address)).transpose()?;
    let held = tempfile::tempdir()?;
    let name = Path::new(address.path()).file_stem().unwrap_or("repository".as_ref());
    let folder = held.path().canonical()?.join(name);
    std::fs::create_dir(&folder)?;
    let checkout = Checkout { setting, sandbox: setting.sandbox(), place, host, folder: &folder };
    let fetch = async {
        match checkout.run(None).await? {
            Err(said) if said.contains("terminal prompts disabled") => {
                checkout.run(Some(checkout.login().await?)).await
            }
            other => Ok(other),
        }
    };
    let mut signals = crate::signals::Signals::all()?;
    let said = tokio::select! {
        said = tokio::time::timeout(PATIENCE, fetch) => said.map_err(|_| anyhow!("git did not end in {PATIENCE:?}"))??,
        () = signals.next() => bail!("it was interrupted"),
    };
    signals.end_process();
    let commit = said.map_err(|said| anyhow!("git: {said}"))?;
    let real = folder.join(path).canonical().ok().filter(|real| real.starts_with(&folder));
    let path = real.with_context(|| format!("the repository has no {path}"))?;
    Ok((Some(commit), Content::Disk { path, bounds: folder.clone(), held: Some(held) }))
}

impl Checkout<'_> {
    /// The commit, or what git said against it.
    async fn run(&self, login: Option<String>) -> Result<Result<String, String>> {
        let (Git { address, reference, .. }, rules) = (self.place, self.setting.rulebook.rules()?);
        let level = self.sandbox.abilities()?.level();
        ensure!(
            level.is_some(),
            "git needs the sandbox, and there is none; clone it yourself, and install the folder"
        );
        self.setting.rulebook.enforce("git in this sandbox", |policy| {
            (policy.restrict.sandbox > level).then_some("restrict.sandbox")
        })?;

        let (group, over_ssh) = (self.sandbox.group("git")?, address.scheme() == "ssh");
        let mut open = palisade_sandbox::system_paths(self.folder);
        open.extend([group.temp.clone(), self.folder.to_owned()].map(|path| (path, Access::Write)));
        if address.scheme() == "file" {
            let path = address.to_file_path().ok().and_then(|path| path.canonical().ok());
            open.push((path.context("there is no such repository")?, Access::Read));
        }
        let web = self.host.clone().filter(|_| !over_ssh);
        let proxy = web.as_ref().map(|_| Proxy::open()).transpose()?;
        let mut environment = palisade_sandbox::environment(
            &group.temp,
            &group.temp,
            proxy.as_ref().map(Proxy::url).as_deref(),
            &[],
        );
        // The message that asks for a login is looked for in English.
        environment.push(("LC_ALL".to_owned(), "C".into()));
        if let Some(login) = login {
            // A redirect would carry the header to any host.
            let header =
                format!("'http.extraHeader=Authorization: Basic {login}' 'http.followRedirects=false'");
            environment.push(("GIT_CONFIG_PARAMETERS".to_owned(), header.into()));
        }
        let words = [
            if over_ssh { "fd::3,4" } else { address.as_str() },
            if reference.is_empty() { "HEAD" } else { reference },
            &self.folder.to_string_lossy(),
        ]
        .map(str::to_owned);
        let confinement =
            Confinement { open, closed: self.setting.home.reserved(), ..Confinement::default() };
        let program = Program {
            command: ["bash", "-c", SCRIPT, "git"].map(str::to_owned).into_iter().chain(words).collect(),
            folder: group.temp.clone(),
            environment,
            bounds: Some(Bounds {
                confinement,
                group,
                proxy: proxy.as_ref().map(|proxy| proxy.port),
                listen: false,
                loopback: web.is_some(),
            }),
        };
        let port = web.as_ref().filter(|host| is_local(host)).map(Host::port);
        let gatekeeper = Box::new(move |destination| {
            Box::pin(std::future::ready(
                matches!(destination, Destination::Port(wanted) if Some(wanted) == port),
            )) as _
        });
        let streams = Streams { open_input: true, direct: true, ..Streams::default() };
        let git = self.sandbox.spawn(&program, streams, gatekeeper).await?;

        let carry = async {
            match proxy.zip(web) {
                Some((proxy, host)) => {
                    proxy.serve(Arc::new(Named(host, rules)), Arc::new(Upstream::from_environment())).await
                }
                None if over_ssh => self.carry_over_ssh(&git).await?,
                None => {}
            }
            std::future::pending().await
        };
        tokio::select! {
            () = git.ended() => {},
            failed = carry => return failed,
        }
        let (said, exit) = git.read(Channel::Stderr, 0, Duration::ZERO).await;
        let said = String::from_utf8_lossy(&said.data).trim().to_owned();
        Ok(match exit {
            Some(Exit::Code(0)) => Ok(said.lines().next_back().unwrap_or_default().to_owned()),
            _ => Err(format!("{said:.2000}")),
        })
    }

    fn outside(&self, program: &str) -> Result<Command> {
        allow_login(self.setting, &format!("running {program} for {}", self.place.address))?;
        let mut command = Command::from(palisade_secrets::unconfined(program, &wiring::root()?));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        Ok(command)
    }

    /// Joins git to the user's own ssh, which has the keys, and the terminal to ask on.
    async fn carry_over_ssh(&self, git: &Process) -> Result<()> {
        let address: &Url = &self.place.address;
        let own = palisade_secrets::variable("GIT_SSH_COMMAND").unwrap_or("ssh".to_owned());
        let own = shell_words::split(&own).context("cannot use GIT_SSH_COMMAND")?;
        let (program, options) = own.split_first().context("GIT_SSH_COMMAND is empty")?;
        let mut command = self.outside(program)?;
        command
            .args(options)
            .args(address.port().into_iter().flat_map(|port| ["-p".to_owned(), port.to_string()]));
        let path = percent_encoding::percent_decode_str(address.path().trim_start_matches("/~/"))
            .decode_utf8_lossy();
        ensure!(!path.starts_with('-') && !path.contains('\''), "{path} is no repository's path");
        let login = format!("{}@{}", address.username(), address.host_str().unwrap_or_default());
        command.args(["--", login.trim_start_matches('@'), &format!("git-upload-pack '{path}'")]);

        let mut ssh = command.spawn().with_context(|| format!("cannot run {program}"))?;
        let pipes = git.take_pipes().await.zip(ssh.stdout.take().zip(ssh.stdin.take()));
        let ((mut from_git, mut to_git), (mut from_ssh, mut to_ssh)) = pipes.context("git has no pipes")?;
        // Either end closes its pipe when it is done, and git's status tells how it went.
        tokio::join!(async move { drop(tokio::io::copy(&mut from_git, &mut to_ssh).await) }, async move {
            drop(tokio::io::copy(&mut from_ssh, &mut to_git).await);
        });
        Ok(())
    }

    /// From the user's credential helper, or else as git asks for it.
    async fn login(&self) -> Result<String> {
        let mut command = self.outside("git")?;
        let mut helper =
            command.args(["credential", "fill"]).stderr(Stdio::null()).spawn().context("cannot run git")?;
        let question = format!("url={}\n\n", self.place.address);
        helper.stdin.take().context("git has no input")?.write_all(question.as_bytes()).await?;
        let answer = String::from_utf8(helper.wait_with_output().await?.stdout)?;
        let field = |name| answer.lines().find_map(|line| line.strip_prefix(name));
        let Some((user, password)) = field("username=").zip(field("password=")) else {
            return Err(refusal(anyhow!(
                "it is private or not there, and git's credential helper has no login for it"
            )));
        };
        Ok(base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}")))
    }
}
