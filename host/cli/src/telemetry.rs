//! Starts telemetry with the first session, if the user has set it up and the policy lets it.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use palisade_agent::{Aide, Handle, Parts, Session};
use palisade_mcp::names_a_secret;
use palisade_policy::{Host, Policy};
use palisade_runtime::Vault;
use palisade_secrets::variable;
use palisade_telemetry::{Permit, Plan, Sources, Telemetry};
pub(crate) use palisade_telemetry::{Settings, Watch};

use crate::policy::{self, Rulebook};
use crate::wiring::{self, Setting};

static TELEMETRY: OnceLock<Option<Arc<Telemetry>>> = OnceLock::new();

fn forbids(policy: &Policy) -> Option<&'static str> {
    (!policy.allow.telemetry).then_some("allow.telemetry")
}

/// By the policy as it is now, and with no record: it is asked about every batch.
fn permit(rulebook: &Rulebook, host: &Host) -> Result<()> {
    let rules = rulebook.rules()?;
    if let [Some(denial), _] = rules.objections(forbids) {
        anyhow::bail!("{denial}");
    }
    policy::permit_host(&rules, host)
}

/// With the keys in it kept out of all output from here on.
fn plan(setting: &Setting) -> Result<Option<Plan>> {
    let noted = |name: &str| variable(name).inspect(|value| note(setting, name, value));
    let sources = Sources { variable: &noted, secret: &|name| setting.secrets.value(name) };
    let plan = setting.config.telemetry.plan(sources)?;
    for (name, value) in plan.iter().flat_map(|plan| &plan.routes).flat_map(|route| &route.headers) {
        note(setting, name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
    }
    Ok(plan)
}

fn note(setting: &Setting, name: &str, value: &str) {
    if names_a_secret(name) {
        // Without a scheme such as `Bearer`.
        setting.secrets.note(value.rsplit(' ').next().unwrap_or(value));
    }
}

fn start(setting: &Setting, door: &str) -> Result<Option<Arc<Telemetry>>> {
    let Some(plan) = plan(setting)? else { return Ok(None) };
    let what = if plan.content { "telemetry with content" } else { "telemetry" };
    for host in BTreeSet::from_iter(plan.routes.iter().map(|route| &route.host)) {
        policy::permit_host(&*setting.rulebook.rules()?, host)?;
        setting.rulebook.allow(&format!("sending {what} to {host}"), forbids)?;
    }
    let rulebook = Arc::clone(&setting.rulebook);
    let permit: Permit = Arc::new(move |host| permit(&rulebook, host).map_err(|error| format!("{error:#}")));
    Ok(Some(Telemetry::start(plan, door, &permit)?))
}

/// The process's, if it is on. No fault of its own keeps a session from starting.
pub(crate) fn started(setting: &Setting, door: &str) -> Option<&'static Arc<Telemetry>> {
    let telemetry = TELEMETRY.get_or_init(|| {
        start(setting, door).unwrap_or_else(|error| {
            wiring::tell([format!("Telemetry is off: {error:#}")]);
            None
        })
    });
    telemetry.as_ref()
}

/// What is to follow a session, if telemetry is on.
pub(crate) fn watch(setting: &Setting, parts: &Arc<Parts>, session: &Session) -> Option<Arc<Watch>> {
    let launch = setting.options.launch.as_ref();
    let door = launch.map_or(if parts.attended { "repl" } else { "run" }, |launch| &launch.door);
    let telemetry = started(setting, door)?;
    // Any other door outlasts whatever span started it.
    let parent = palisade_telemetry::inherited_trace(|name| variable(name).filter(|_| door == "run"));
    let user = launch.and_then(|launch| launch.user.clone());
    Some(Watch::lead(telemetry, parts, session.id().to_string(), user, parent))
}

/// Starts an agent, under a watch if there is one.
pub(crate) fn tap(
    watch: Option<Arc<Watch>>,
    aides: Vec<Arc<dyn Aide>>,
    start: impl FnOnce(Vec<Arc<dyn Aide>>) -> Handle,
) -> Handle {
    match watch {
        Some(watch) => watch.tap(aides, start),
        None => start(aides),
    }
}

/// As the process ends, while the runtime is still there.
pub(crate) fn flush() {
    wiring::tell(TELEMETRY.get().and_then(|telemetry| telemetry.as_ref()?.finish()));
}

/// For `doctor`, which reads no secret, as that could ask the user something.
pub(crate) fn describe(setting: &Setting) -> Result<String> {
    let sources = Sources { variable: &variable, secret: &|_| Ok(String::new()) };
    let Some(plan) = setting.config.telemetry.plan(sources)? else { return Ok("off".to_owned()) };
    plan.routes.iter().try_for_each(|route| permit(&setting.rulebook, &route.host))?;
    let routes = plan.routes.iter().map(|route| format!("{} to {}", route.signal.name(), route.shown()));
    let content = if plan.content { "with" } else { "without" };
    Ok(format!("on, {content} content: {}", Vec::from_iter(routes).join(", ")))
}
