//! The admin policy's files: reading them, reading them again when they change, and checking the
//! user and the model against them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use palisade_platform::admin::{self, ADMINISTRATOR, Account};
use palisade_platform::fs::{MetadataExt, Stat};
use palisade_policy::{
    Action, Approvals, Authority, Decision, Denial, Effect, Host, Pattern, Policy, Reach, Rules,
};
use palisade_secrets::variable;
use palisade_store::Audit;

use crate::config;
use crate::status::refusal;

pub(crate) const ADMIN: &str = admin::POLICY;
const EXTRA: &str = "PALISADE_EXTRA_POLICY";

/// A file's inode, size and time, if it is there.
type Stamp = Option<[i64; 4]>;

/// The rules in force.
pub(crate) struct Rulebook {
    extra: Option<PathBuf>,
    /// Where the audit log is.
    data: PathBuf,
    /// With the state of the files that they came from.
    loaded: Mutex<(Vec<Stamp>, Arc<Rules>)>,
}

/// Reads one policy. Unlike the config, it must be there and must state its version.
pub(crate) fn read(path: &Path) -> Result<Policy> {
    config::read(path)
        .and_then(|text| config::parse(&text))
        .and_then(|policy| {
            palisade_packages::check_policy(&policy).map(|()| policy).map_err(anyhow::Error::msg)
        })
        .with_context(|| format!("the policy {} is not valid", path.display()))
}

fn admin() -> Result<Policy> {
    // A folder that cannot be entered must not pass for one with no policy.
    if matches!(Path::new(ADMIN).symlink_metadata(), Err(error) if error.kind() == std::io::ErrorKind::NotFound)
    {
        return Ok(Policy::default());
    }
    let policy = read(ADMIN.as_ref())?;
    check_root_owns(ADMIN.as_ref()).map(|()| policy)
}

/// A file, and the folder that it is in.
pub(crate) fn check_root_owns(file: &Path) -> Result<()> {
    for path in file.ancestors().take(2) {
        ensure!(
            admin::is_theirs_alone(path).with_context(|| format!("cannot use {}", path.display()))?,
            "{} must belong to {ADMINISTRATOR}, and be writable by nobody else",
            path.display()
        );
    }
    Ok(())
}

impl Rulebook {
    pub(crate) fn open(data: &Path) -> Result<Self> {
        let extra = variable(EXTRA).map(std::path::absolute).transpose()?;
        let book = Self { extra, data: data.to_owned(), loaded: Mutex::default() };
        book.rules().map(|_| book)
    }

    /// Sets the rules that do not come from a policy.
    pub(crate) fn complete(&mut self, own: Rules) {
        let (_, rules) = self.loaded.get_mut().unwrap_or_else(PoisonError::into_inner);
        *rules = Arc::new(Rules { policies: rules.policies.clone(), ..own });
    }

    pub(crate) fn extra_path(&self) -> Option<&Path> {
        self.extra.as_deref()
    }

    pub(crate) fn rules(&self) -> Result<Arc<Rules>> {
        let stamp = |path: &Path| {
            path.status().ok().map(|file| {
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

    /// False only if there is certainly none to enforce.
    pub(crate) fn has_policy(&self) -> bool {
        !self.rules().is_ok_and(|rules| rules.policies.iter().all(|(_, policy)| *policy == Policy::default()))
    }

    /// Fails if an enforced policy objects, and warns if one that only reports does. Either is recorded.
    pub(crate) fn enforce(
        &self,
        what: &str,
        objects: impl Fn(&Policy) -> Option<&'static str>,
    ) -> Result<()> {
        let rules = self.rules()?;
        match rules.objections(objects) {
            [None, None] => Ok(()),
            objections => self.conclude(&rules, what, objections),
        }
    }

    /// The same, for what is worth a record even if nothing objects.
    pub(crate) fn allow(&self, what: &str, objects: impl Fn(&Policy) -> Option<&'static str>) -> Result<()> {
        let rules = self.rules()?;
        self.conclude(&rules, what, rules.objections(objects))
    }

    fn conclude(&self, rules: &Rules, what: &str, objections: [Option<Denial>; 2]) -> Result<()> {
        let [reason, would_deny] = objections.map(|denial| denial.map(|denial| denial.to_string()));
        let recorded = record(&self.data, rules, what, [&reason, &would_deny]);
        crate::wiring::tell(would_deny.map(|denial| format!("palisade: report only: {what}: {denial}")));
        match reason {
            Some(denial) => Err(refusal(anyhow::anyhow!("{what}: {denial}"))),
            None => Ok(recorded?),
        }
    }
}

/// The user has named the host, which is all the approval that it needs. A rule can still refuse it.
pub(crate) fn permit_host(rules: &Rules, host: &Host) -> Result<()> {
    let authority = Authority { effects: [Effect::External].into(), ..Authority::default() };
    match rules.decide(&authority, &Approvals::default(), Action::Connect(host)).decision {
        Decision::Deny(denial) if host.evident_reach() != Some(Reach::Loopback) => {
            Err(refusal(anyhow::anyhow!("{host}: {denial}")))
        }
        _ => Ok(()),
    }
}

/// Audits a decision of Palisade's own: with why it is refused, and why a policy that only reports would refuse it.
pub(crate) fn record(
    data: &Path,
    rules: &Rules,
    what: &str,
    [reason, would_deny]: [&Option<String>; 2],
) -> palisade_store::Result<()> {
    let mut event =
        serde_json::json!({"tool": "palisade", "action": {"setting": what}, "allowed": reason.is_none()});
    for (field, text) in [("reason", reason), ("would_deny", would_deny)] {
        text.iter().for_each(|text| event[field] = text.as_str().into());
    }
    let audit = Audit::new(data);
    audit.record(&event, rules.syslogs()).and(audit.close())
}

pub(crate) fn check_user(rulebook: &Rulebook) -> Result<()> {
    let rules = rulebook.rules()?;
    if rules.policies.iter().all(|(_, policy)| policy.restrict.users.is_none()) {
        return Ok(());
    }
    let Account { name: user, groups } = admin::account()?;
    // Windows ignores the case of these names, and its `whoami` prints them in lower case.
    let matches = if palisade_platform::WINDOWS { Pattern::matches_name } else { Pattern::matches };
    let covers = |entry: &Pattern| match entry.0.strip_prefix('%') {
        Some(group) => groups.iter().any(|name| matches(&Pattern(group.to_owned()), name)),
        None => matches(entry, &user),
    };
    let left_out =
        |policy: &Policy| policy.restrict.users.as_ref().is_some_and(|users| !users.iter().any(covers));
    rulebook.enforce(&format!("the user {user}"), |policy| left_out(policy).then_some("restrict.users"))
}

/// Refuses the variables that would get around a policy.
pub(crate) fn check_environment(rulebook: &Rulebook) -> Result<()> {
    let rules = rulebook.rules()?;
    let supplied = rules.policies.iter().flat_map(|(_, policy)| &policy.defaults.environment);
    let supplied: Vec<_> =
        supplied.filter(|(name, _)| is_proxy(name)).filter_map(|(_, value)| proxy_host(value)).collect();
    for (name, value) in std::env::vars_os().filter(|(_, value)| !value.is_empty()) {
        let name = name.to_string_lossy();
        if is_proxy(&name) {
            let host = proxy_host(&value.to_string_lossy());
            if host.as_ref().is_none_or(|host| !supplied.contains(host)) {
                rulebook
                    .enforce(&format!("the proxy in {name}"), |policy| policy.against_proxy(host.as_ref()))?;
            }
        } else if name == "PALISADE_LANDLOCK_ABI" {
            rulebook.enforce(&name, |policy| policy.restrict.sandbox.map(|_| "restrict.sandbox"))?;
        }
    }
    Ok(())
}

fn is_proxy(variable: &str) -> bool {
    ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"].iter().any(|name| variable.eq_ignore_ascii_case(name))
}

/// `None` for a value that two readers could take for two hosts.
fn proxy_host(value: &str) -> Option<Host> {
    let (scheme, rest) = value.split_once("://").unwrap_or(("http", value));
    let authority = Some(rest.trim_end_matches('/')).filter(|rest| !rest.contains(['/', '\\', '?', '#']))?;
    Host::parse(authority.rsplit('@').next()?, Some(if scheme == "https" { 443 } else { 80 }))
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
