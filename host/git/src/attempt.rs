//! Runs a git that reaches one remote and nothing else, in an empty repository that borrows the project's objects.

use std::path::Path;
use std::sync::Arc;

use palisade_platform::path::Canonical;
use palisade_policy::Access;
use palisade_runtime::{Error, ErrorKind};
use palisade_sandbox::{Channel, Judge, Process, Proxy, Streams, Upstream};
use url::Url;

use crate::cell::{self, Cell, Repository};
use crate::login::Helper;
use crate::only::Only;
use crate::settings::{self, Settings, expanded};
use crate::ssh::Link;
use crate::{Result, address, failed, outside};

/// Its arguments are the project's git folder, and then git's. Descriptors 3 and 4 lead to ssh.
const SCRIPT: &str = r#"
exec 3<&0 4>&1 </dev/null >&2
set -e
export GIT_DIR=$HOME/mirror
git init --quiet --bare --template=
printf '%s\n' "$1/objects" >"$GIT_DIR/objects/info/alternates"
if test -f "$1/shallow"; then grep -xE '[0-9a-f]+' "$1/shallow" >"$GIT_DIR/shallow"; fi
shift
exec git "$@"
"#;
const OVER_SSH: &str = "fd::3,4";
const SETTINGS: [(&str, &str); 12] = [
    ("advice.pushUpdateRejected", "false"),
    // Or git would be run in the project's repository, to list them.
    ("core.alternateRefsCommand", r#"cat "$HOME/tips"; :"#),
    // That file could make any push seem to be a fast-forward.
    ("core.commitGraph", "false"),
    ("fetch.unpackLimit", "1"),
    ("gc.auto", "0"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "300"),
    ("http.proxyAuthMethod", "basic"),
    ("maintenance.auto", "false"),
    ("protocol.fd.allow", "always"),
    ("push.recurseSubmodules", "no"),
    ("fetch.recurseSubmodules", "no"),
];
/// The user's `http` settings that hold here too. The rest name a proxy, or a file with a secret in it.
const WEB_SETTINGS: [&str; 11] = [
    "emptyauth",
    "extraheader",
    "followredirects",
    "postbuffer",
    "sslbackend",
    "sslcainfo",
    "sslcapath",
    "sslverify",
    "sslversion",
    "useragent",
    "version",
];

/// What git has said, and whether it has succeeded.
type Ended = (String, bool);

async fn ended(git: &Process) -> Ended {
    git.ended().await;
    let (said, succeeded) = cell::output(git, Channel::Stderr).await;
    (said.unwrap_or("Git has said more than 1 MiB.".to_owned()), succeeded)
}

/// A fetch or a push that has been approved.
pub(crate) struct Attempt<'a, 'r> {
    /// Git's subcommand, and then its options.
    pub(crate) options: &'a [String],
    pub(crate) refspecs: &'a [String],
    pub(crate) pushes: bool,
    pub(crate) repository: &'r Repository,
    pub(crate) settings: &'a Settings,
    /// What the repository has already.
    pub(crate) tips: String,
}

impl<'r> Attempt<'_, 'r> {
    /// One whose git has these settings, the fixed ones, and no others.
    fn cell(&self, entries: Vec<(String, String)>) -> Result<Cell<'r>> {
        let mut cell = Cell::new(self.repository)?;
        let home = cell.folder.path().to_owned();
        std::fs::write(home.join("tips"), &self.tips).map_err(failed)?;
        cell.environment.retain(|(name, _)| !name.starts_with("GIT_CONFIG_"));
        let checks = ["transfer.fsckobjects", "fetch.fsckobjects"].into_iter();
        let checks = checks.filter_map(|key| Some((key, self.settings.own(key)?)));
        let fixed = SETTINGS.into_iter().chain(checks).map(|(key, value)| (key.to_owned(), value.to_owned()));
        cell.environment.extend(settings::variables(fixed.chain(entries)));
        cell.set("HOME", home);
        cell.set("GIT_CONFIG_NOSYSTEM", "1");
        let is_sha256 = self.settings.any("extensions.objectformat") == Some("sha256");
        cell.set("GIT_DEFAULT_HASH", if is_sha256 { "sha256" } else { "sha1" });
        Ok(cell)
    }

    async fn start(&self, cell: &Cell<'_>, address: &str, proxy: Option<&Proxy>) -> Result<Process> {
        let first =
            ["bash", "-c", SCRIPT, "git", &self.repository.common.to_string_lossy()].map(str::to_owned);
        let Self { options, refspecs, .. } = *self;
        let words = [&first[..], options, &["--".to_owned(), address.to_owned()], refspecs].concat();
        let joined = address == OVER_SSH;
        cell.start(words, Streams { open_input: joined, direct: joined, ..Streams::default() }, proxy).await
    }

    /// The remote's own hooks run in this sandbox, which has no login and no network.
    pub(crate) async fn in_folder(&self, path: &Path) -> Result<(Cell<'r>, Ended)> {
        let mut cell = self.cell(Vec::new())?;
        cell.open.push((path.to_owned(), if self.pushes { Access::Write } else { Access::Read }));
        let git = self.start(&cell, &path.to_string_lossy(), None).await?;
        Ok((cell, ended(&git).await))
    }

    pub(crate) async fn over_ssh(&self, link: &Link, only: &Only<impl Judge>) -> Result<(Cell<'r>, Ended)> {
        if let Some(host) = &only.host {
            // The judge keeps a refusal. A name that cannot be looked up is for ssh to report.
            match link.relayed && host.evident_reach().is_none() {
                true => drop(only.name(host).await),
                false => drop(Upstream::default().route(host, true, only).await),
            }
        }
        if let Some(refusal) = only.refusal.get() {
            return Err(Error::new(ErrorKind::Denied, refusal));
        }
        let cell = self.cell(Vec::new())?;
        let git = self.start(&cell, OVER_SSH, None).await?;
        let service = if self.pushes { "git-receive-pack" } else { "git-upload-pack" };
        let by_ssh = link.carry(self.repository, &git, service).await?;
        let (said, succeeded) = ended(&git).await;
        if succeeded || !said.contains("Could not read from remote repository") {
            return Ok((cell, (said.replace(OVER_SSH, &link.real.to_string()), succeeded)));
        }
        let advice = if by_ssh.contains("Host key verification failed") {
            "\nThe user has to accept this host's key first, by running ssh or git themselves."
        } else if by_ssh.contains("Permission denied") {
            "\nssh has no terminal to ask on, so the user's key has to be in their agent (`ssh-add`)."
        } else {
            ""
        };
        let ignored = self.settings.ignored(&["core.sshcommand"]);
        Ok((cell, (format!("Cannot read from {}: {by_ssh}{advice}{ignored}", link.real), false)))
    }

    /// As in git, the helper is asked only once the server wants a login.
    pub(crate) async fn with_login(
        &self,
        url: &Url,
        only: &Arc<Only<impl Judge>>,
    ) -> Result<(Cell<'r>, Ended)> {
        let (cell, (said, succeeded)) = self.over_http(url, address::login(url), only).await?;
        if succeeded || !said.contains("terminal prompts disabled") {
            let ignored = if said.contains("unable to access") {
                self.settings.ignored(&["http."])
            } else {
                String::new()
            };
            return Ok((cell, (said + &ignored, succeeded)));
        }
        let helper = Helper { repository: self.repository, settings: self.settings };
        let filled = helper.fill(url).await?;
        let (cell, (said, succeeded)) = self.over_http(url, filled.login(), only).await?;
        if succeeded || said.contains("fatal: Authentication failed") {
            helper.report(&filled, succeeded).await;
        }
        Ok((cell, (said, succeeded)))
    }

    async fn over_http(
        &self,
        url: &Url,
        login: Option<(String, String)>,
        only: &Arc<Only<impl Judge>>,
    ) -> Result<(Cell<'r>, Ended)> {
        let own =
            Vec::from_iter(self.settings.section("http").filter(|(name, _)| WEB_SETTINGS.contains(name)));
        let mut entries = Vec::new();
        let mut authorities = Vec::new();
        for (name, (key, value)) in own {
            // Its home folder is not the user's.
            let path = name.starts_with("sslca").then(|| expanded(value));
            if let Some(path) = &path {
                outside::vet(self.repository, &path.to_string_lossy())?;
                authorities.extend(path.canonical().map(|path| (path, Access::Read)));
            }
            entries.push((key.clone(), path.map_or(value.clone(), |path| path.display().to_string())));
        }
        if url.scheme() == "http" {
            // The proxy takes a plain request only if its length is known.
            entries.push(("http.postBuffer".to_owned(), "1g".to_owned()));
        }
        if login.is_some() {
            let helper = r#"!printf 'username=%s\npassword=%s\n' "$LOGIN_USER" "$LOGIN_PASSWORD"; :"#;
            entries.push(("credential.helper".to_owned(), helper.to_owned()));
        }
        let (mut cell, proxy) = (self.cell(entries)?, Proxy::open().map_err(failed)?);
        cell.open.extend(authorities);
        ["http_proxy", "https_proxy"].into_iter().for_each(|name| cell.set(name, proxy.url()));
        if let Some((user, password)) = &login {
            cell.set("LOGIN_USER", user);
            cell.set("LOGIN_PASSWORD", password);
        }
        let git = self.start(&cell, address::bare(url).as_str(), Some(&proxy)).await?;
        let serving = proxy.serve(Arc::clone(only), Arc::new(Upstream::from_environment()));
        tokio::select! { () = serving => git.kill().await, () = git.ended() => () }
        let (said, succeeded) = ended(&git).await;
        // A server can repeat what it was sent.
        let secret = login.map(|(user, password)| if password.is_empty() { user } else { password });
        let secret = secret.filter(|secret| secret.len() >= palisade_secrets::MIN_SCRUBBED_BYTES);
        Ok((cell, (secret.map_or(said.clone(), |secret| said.replace(&secret, "[secret]")), succeeded)))
    }
}
