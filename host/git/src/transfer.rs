//! A fetch or a push: checking what is asked for, and putting it to the policy and the user.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use palisade_platform::path::Canonical;
use palisade_policy::{Action, Host, Pattern, Reach, Transfer};
use palisade_runtime::{Error, ErrorKind, Loan, Update};
use url::Url;

use crate::address::{self, Address};
use crate::attempt::Attempt;
use crate::cell::{Cell, Repository};
use crate::only::Only;
use crate::settings::expanded;
use crate::ssh::Link;
use crate::{Result, failed, invalid, is_object_id, refused};

const MAX_REFS: usize = 100;

/// Why the user has to be asked about a push, whatever they have granted.
pub(crate) fn risk(protected: &[Pattern], updates: &[Update], secret_files: &[String]) -> Option<String> {
    let branches = updates.iter().filter_map(|update| update.reference.strip_prefix("refs/heads/"));
    let branches = branches.filter(|name| protected.iter().any(|pattern| pattern.matches_name(name)));
    let forced = updates.iter().filter_map(|update| update.replaces.as_ref());
    let reasons = forced
        .map(|old| format!("forced: it overwrites {old:.8}"))
        .chain(branches.map(|name| format!("{name} is protected")))
        .chain(secret_files.iter().take(5).map(|file| format!("it adds the secret file {file:.200}")));
    Some(Vec::from_iter(reasons).join("; ")).filter(|reasons| !reasons.is_empty())
}

/// Whether a name can be one side of a refspec, and nothing more. Git checks the rest.
fn is_reference(name: &str) -> bool {
    name.starts_with("refs/")
        && name.len() <= 1024
        && !name.contains(|c: char| c == ':' || c == ' ' || c.is_control())
}

/// Returns the folder that it has fetched into.
pub(crate) async fn fetch(
    loan: &mut Loan<'_>,
    repository: &Repository,
    address: &str,
    wanted: &[String],
) -> Result<String> {
    if !(1..=MAX_REFS).contains(&wanted.len()) || !wanted.iter().all(|name| is_reference(name)) {
        return Err(invalid(format!(
            "A fetch takes 1 to {MAX_REFS} names, each of which starts with refs/."
        )));
    }
    let job = Job {
        options: ["fetch", "--quiet", "--update-shallow"].map(str::to_owned).into(),
        refspecs: wanted.iter().map(|name| format!("+{name}:{name}")).collect(),
        ..Job::default()
    };
    let (cell, _) = job.run(loan, repository, address).await?;
    let held = tempfile::Builder::new().prefix("fetched-").tempdir_in(&repository.shared).map_err(failed)?;
    std::fs::rename(cell.folder.path().join("mirror"), held.path()).map_err(failed)?;
    let path = held.path().display().to_string();
    loan.hold(held);
    Ok(path)
}

/// Returns what git has said.
pub(crate) async fn push(
    loan: &mut Loan<'_>,
    repository: &Repository,
    address: &str,
    updates: &[Update],
    risk: Option<String>,
) -> Result<String> {
    let mut job = Job { options: ["push", "--porcelain"].map(str::to_owned).into(), risk, ..Job::default() };
    let wrong = || invalid(format!("A push sets 1 to {MAX_REFS} branches or tags, each to an object's id."));
    for Update { reference, target, replaces } in updates {
        let tag = || reference.strip_prefix("refs/tags/").map(|name| format!("the tag {name}"));
        let is_sound = is_reference(reference)
            && !reference.contains('*')
            && replaces.iter().chain([target]).all(|id| is_object_id(id))
            // Git takes zeros as an order to delete.
            && target.contains(|digit| digit != '0');
        let name = reference.strip_prefix("refs/heads/").map(str::to_owned).or_else(tag);
        job.refs.push(name.filter(|_| is_sound).ok_or_else(wrong)?);
        job.options.extend(replaces.iter().map(|old| format!("--force-with-lease={reference}:{old}")));
        job.refspecs.push(format!("{target}:{reference}"));
    }
    if !(1..=MAX_REFS).contains(&updates.len()) {
        return Err(wrong());
    }
    Ok(job.run(loan, repository, address).await?.1)
}

#[derive(Default)]
struct Job {
    /// Git's subcommand, and then its options.
    options: Vec<String>,
    refspecs: Vec<String>,
    /// What the user is told that it sets.
    refs: Vec<String>,
    risk: Option<String>,
}

enum Way {
    Web(Url),
    Ssh(Link),
    Folder(PathBuf),
}

impl Job {
    fn pushes(&self) -> bool {
        !self.refs.is_empty()
    }

    async fn run<'a>(
        &self,
        loan: &mut Loan<'_>,
        repository: &'a Repository,
        address: &str,
    ) -> Result<(Cell<'a>, String)> {
        let address = Address::parse(address)
            .map_err(|why| invalid(format!("The remote's address cannot be used: {why}.")))?;
        // First, so that nothing runs for a call that may start no program, or for a command that is denied.
        loan.permit(Action::Spawn(&self.as_command(&address))).await.map_err(refused)?;
        let settings = repository.settings().await?;
        let (way, shown, host) = match address {
            Address::Web(url, host) => (Way::Web(url.clone()), address::bare(&url).to_string(), Some(host)),
            Address::Ssh(ssh) => {
                // Not even its settings are asked of an ssh that may not run.
                let link =
                    Link::to(ssh, repository, &settings, loan.allows(|allow| allow.git_remotes)).await?;
                let (shown, host) = (link.real.to_string(), link.real.host());
                let host = host.ok_or_else(|| {
                    invalid(format!("The user's ssh settings lead to {shown}, which has no valid host."))
                })?;
                (Way::Ssh(link), shown, Some(host))
            }
            Address::Folder(path) => {
                let path = history_at(repository, &path)?;
                (Way::Folder(path.clone()), path.display().to_string(), None)
            }
        };
        let transfer = Transfer { address: shown, host, refs: self.refs.clone(), risk: self.risk.clone() };
        loan.permit(Action::Transfer(&transfer)).await.map_err(refused)?;

        let host = transfer.host;
        let is_local = host.as_ref().and_then(Host::evident_reach) == Some(Reach::Loopback);
        // A name that turns out to be this machine's is not what the user has seen.
        let judge = loan.judge(vec![if is_local { Reach::Loopback } else { Reach::Private }]);
        let only = Arc::new(Only { host, judge, refusal: OnceLock::new() });
        let attempt = Attempt {
            options: &self.options,
            refspecs: &self.refspecs,
            pushes: self.pushes(),
            repository,
            settings: &settings,
            tips: repository.tips().await?,
        };
        let (cell, (said, succeeded)) = match way {
            Way::Web(url) => attempt.with_login(&url, &only).await?,
            Way::Ssh(link) => attempt.over_ssh(&link, &only).await?,
            Way::Folder(path) => attempt.in_folder(&path).await?,
        };
        match only.refusal.get() {
            _ if succeeded => Ok((cell, said)),
            Some(refusal) => Err(Error::new(ErrorKind::Denied, refusal)),
            None => Err(Error::new(ErrorKind::Failed, said)),
        }
    }

    /// As a user would type it, for the rules on commands and for the audit log.
    fn as_command(&self, address: &Address) -> Vec<String> {
        let address = match address {
            Address::Web(url, _) => address::bare(url).to_string(),
            Address::Ssh(ssh) => ssh.to_string(),
            Address::Folder(path) => path.display().to_string(),
        };
        let forced = self.options.iter().any(|option| option.starts_with("--force"));
        let flags = ["--force", "-f"].into_iter().filter(|_| forced);
        let start = ["git", if self.pushes() { "push" } else { "fetch" }].into_iter().chain(flags);
        start.map(str::to_owned).chain([address]).chain(self.refspecs.clone()).collect()
    }
}

/// The git folder of a remote on this machine. Its working tree, if it has one, stays closed.
fn history_at(repository: &Repository, path: &Path) -> Result<PathBuf> {
    let path = repository.top.join(expanded(&path.to_string_lossy()));
    if path.canonical().is_ok_and(|real| repository.is_writable(&real)) {
        return Err(invalid(
            "This remote is in the workspace and needs no login, so use git in `shell` for it.",
        ));
    }
    let places = [path.join(".git"), path.clone(), path.with_added_extension("git")];
    let is_history = |place: &PathBuf| place.join("HEAD").is_file() && place.join("objects").is_dir();
    let found = places.iter().filter_map(|place| place.canonical().ok()).find(is_history);
    let found = found.filter(|real| !repository.is_writable(real));
    found.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("{} is no git repository.", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn force_a_protected_branch_and_a_secret_file_are_each_a_risk() {
        let protected = ["main", "release/*"].map(|name| Pattern(name.to_owned()));
        let of = |reference: &str, replaces: Option<&str>, files: &[String]| {
            let (reference, replaces) = (reference.to_owned(), replaces.map(str::to_owned));
            risk(&protected, &[Update { reference, target: "a".repeat(40), replaces }], files)
        };
        assert_eq!([of("refs/heads/mainly", None, &[]), of("refs/tags/main", None, &[])], [None, None]);
        assert_eq!(
            of("refs/heads/Release/1", Some("0123456789"), &[".env".to_owned()]).unwrap(),
            "forced: it overwrites 01234567; Release/1 is protected; it adds the secret file .env"
        );
    }
}
