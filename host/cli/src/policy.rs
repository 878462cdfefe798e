//! The admin policy's files: reading them, reading them again when they change, and checking the
//! user and the model against them.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use palisade_policy::{Denial, Host, Pattern, Permissions, Policy, Rules};

use crate::config;
use crate::home::variable;
use crate::status::refusal;

pub(crate) const ADMIN: &str = "/etc/palisade/policy.toml";
const EXTRA: &str = "PALISADE_EXTRA_POLICY";

/// A file's inode, size and time, if it is there.
type Stamp = Option<[i64; 4]>;

/// The rules in force.
pub(crate) struct Rulebook {
    extra: Option<PathBuf>,
    /// With the state of the files that they came from.
    loaded: Mutex<(Vec<Stamp>, Arc<Rules>)>,
}

/// Reads one policy. Unlike the config, it must be there and must state its version.
pub(crate) fn read(path: &Path) -> Result<Policy> {
    config::read(path)
        .and_then(|text| config::parse(&text))
        .with_context(|| format!("the policy {} is not valid", path.display()))
}

fn admin() -> Result<Policy> {
    // A folder that cannot be entered must not pass for one with no policy.
    if matches!(Path::new(ADMIN).symlink_metadata(), Err(error) if error.kind() == std::io::ErrorKind::NotFound)
    {
        return Ok(Policy::default());
    }
    let policy = read(ADMIN.as_ref())?;
    for path in Path::new(ADMIN).ancestors().take(2) {
        let metadata = path.metadata()?;
        ensure!(
            metadata.uid() == 0 && metadata.mode() & 0o022 == 0,
            "{} must belong to root, and be writable by nobody else",
            path.display()
        );
    }
    Ok(policy)
}

impl Rulebook {
    pub(crate) fn open(user: Permissions, offline: bool) -> Result<Self> {
        let extra = variable(EXTRA).map(std::path::absolute).transpose()?;
        let book = Self {
            extra,
            loaded: Mutex::new((Vec::new(), Arc::new(Rules { policies: Vec::new(), user, offline }))),
        };
        book.rules().map(|_| book)
    }

    pub(crate) fn extra_path(&self) -> Option<&Path> {
        self.extra.as_deref()
    }

    pub(crate) fn rules(&self) -> Result<Arc<Rules>> {
        let stamp = |path: &Path| {
            path.metadata().ok().map(|file| {
                [file.ino().cast_signed(), file.size().cast_signed(), file.ctime(), file.ctime_nsec()]
            })
        };
        let stamps: Vec<_> = [Path::new(ADMIN)].into_iter().chain(self.extra_path()).map(stamp).collect();
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if loaded.0 != stamps {
            let mut policies = vec![(ADMIN.to_owned(), admin()?)];
            if let Some(path) = &self.extra {
                let extra = read(path)?;
                ensure!(
                    extra.defaults == Default::default(),
                    "{EXTRA} can only narrow, and {} has [defaults]",
                    path.display()
                );
                policies.push((path.display().to_string(), extra));
            }
            *loaded = (stamps, Arc::new(Rules { policies, ..(*loaded.1).clone() }));
        }
        Ok(Arc::clone(&loaded.1))
    }
}

/// Fails if an enforced policy objects, and warns if one that only reports does.
pub(crate) fn enforce(
    rules: &Rules,
    what: &str,
    objects: impl Fn(&Policy) -> Option<&'static str>,
) -> Result<()> {
    let [refused, reported] = rules.objections(objects);
    if let Some(denial) = reported {
        tracing::warn!("report only: {what}: {denial}");
        eprintln!("palisade: report only: {what}: {denial}");
    }
    refused.map_or(Ok(()), |denial: Denial| Err(refusal(anyhow::anyhow!("{what}: {denial}"))))
}

pub(crate) fn check_user(rules: &Rules) -> Result<()> {
    if rules.policies.iter().all(|(_, policy)| policy.restrict.users.is_none()) {
        return Ok(());
    }
    // The system's own program knows directory accounts, and no variable of the user's reaches it.
    let ask = |flag| -> Result<String> {
        let output =
            Command::new("/usr/bin/id").arg(flag).env_clear().output().context("cannot run /usr/bin/id")?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let (user, groups) = (ask("-unz")?.replace('\0', ""), ask("-Gnz")?);
    let covers = |entry: &Pattern| match entry.0.strip_prefix('%') {
        Some(group) => groups.split_terminator('\0').any(|name| Pattern(group.to_owned()).matches(name)),
        None => entry.matches(&user),
    };
    let left_out =
        |policy: &Policy| policy.restrict.users.as_ref().is_some_and(|users| !users.iter().any(covers));
    enforce(rules, &format!("the user {user}"), |policy| left_out(policy).then_some("restrict.users"))
}

/// The key under which a policy refuses a model's provider or address, if it does.
pub(crate) fn against_model(policy: &Policy, provider: &str, host: Option<&Host>) -> Option<&'static str> {
    let restrict = &policy.restrict;
    if restrict.providers.as_ref().is_some_and(|names| !names.iter().any(|name| name.matches(provider))) {
        return Some("restrict.providers");
    }
    let listed = |hosts: &Vec<palisade_policy::HostPattern>| {
        host.is_some_and(|host| hosts.iter().any(|pattern| pattern.matches(host)))
    };
    restrict.endpoints.as_ref().is_some_and(|hosts| !listed(hosts)).then_some("restrict.endpoints")
}

/// Sets the variables that the admin policy supplies and the user has not set. Call it before any
/// thread exists.
#[allow(unsafe_code, reason = "the HTTP client, the proxy and commands all take these from the environment")]
pub(crate) fn supply_environment(rules: &Rules) -> Result<()> {
    for (name, value) in rules.policies.iter().flat_map(|(_, policy)| &policy.defaults.environment) {
        ensure!(
            !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0'),
            "{name:?} in {ADMIN} cannot be a variable"
        );
        if std::env::var_os(name).is_none() {
            // SAFETY: this process has one thread so far.
            unsafe { std::env::set_var(name, value) };
        }
    }
    Ok(())
}
