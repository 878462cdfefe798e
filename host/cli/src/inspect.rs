//! `palisade policy` and `palisade audit`.

mod chain;

use std::io::{self, Write};

use anyhow::{Context, Result, anyhow, bail};
use palisade_model::{Address, PROVIDERS};
use palisade_policy::{Host, Need, Policy};
use palisade_store::Audit;
use serde_json::Value;

use crate::arguments::{AuditAction, Options, PolicyAction};
use crate::status::{Status, usage};
use crate::wiring::Setting;
use crate::{draw, explain, policy, wiring};
use chain::Integrity;

/// Bundled tools where blocking the first is of little use without the second.
const ALIKE: [(&str, &str); 3] = [("shell", "terminal.start"), ("write", "patch"), ("edit", "patch")];

/// `check` and `schema` load no setting, so that they work while the installed policy is broken.
pub(crate) fn policy(options: Options, action: PolicyAction) -> Result<Status> {
    match action {
        PolicyAction::Check { file } => {
            wiring::tell(policy::read(&file).and_then(|policy| doubts(&policy)).map_err(usage)?);
            writeln!(io::stdout(), "{} is a valid policy.", file.display())?;
        }
        PolicyAction::Schema => {
            writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&schemars::schema_for!(Policy))?)?
        }
        PolicyAction::Explain { kind, subject } => {
            return explain::run(&Setting::load(options)?, kind, &subject.join(" "));
        }
        PolicyAction::Grants { revoke } => {
            let grants = Setting::load(options)?.project()?.grants::<Need>()?;
            if let Some(text) = revoke {
                if !grants.all().iter().any(|need| need.to_string().contains(&text)) {
                    return Err(usage(anyhow!(
                        "no grant here has {text:?} in it; `palisade policy grants` lists them"
                    )));
                }
                grants.change(|grants| grants.retain(|need| !need.to_string().contains(&text)))?;
            }
            grants
                .all()
                .iter()
                .try_for_each(|need| writeln!(io::stdout(), "{}", draw::clean(&need.to_string())))?;
        }
    }
    Ok(Status::Done)
}

/// Fails on defaults that no user could start with, and returns the names that mean nothing here.
fn doubts(policy: &Policy) -> Result<Vec<String>> {
    let Policy { defaults, restrict, .. } = policy;
    let name = defaults.provider.as_deref().unwrap_or("openai-compatible");
    let (name, provider) = PROVIDERS
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .with_context(|| format!("`defaults.provider`: there is none named {name:?}"))?;
    if let Some(base_url) = &defaults.base_url {
        let address = Address::new(provider.wire(), base_url).context("`defaults.base_url`")?;
        if let Some(key) = policy.against_model(name, Host::parse(&address.host(), None).as_ref()) {
            bail!("`{key}` refuses the model in `defaults`");
        }
    }
    let core = palisade_bundle::index()?.plugins;
    let core = core.iter().filter(|plugin| palisade_bundle::CORE.contains(&plugin.manifest.name.as_str()));
    let tools: Vec<_> =
        core.flat_map(|plugin| &plugin.manifest.tools).map(|tool| tool.name.as_str()).collect();
    let providers = restrict.providers.iter().flatten();
    let providers = providers.filter(|name| !PROVIDERS.iter().any(|(known, _)| name.matches_name(known)));
    // A plugin's tools have a dot.
    let named = restrict.tools.iter().flatten().chain(&restrict.blocked_tools);
    let named = named
        .filter(|name| !name.0.contains(['.', '*']) && !tools.iter().any(|tool| name.matches_name(tool)));
    let doubt = |kind, name| format!("warning: this version has no {kind} named `{name}`");
    let blocks = |tool: &str| restrict.blocked_tools.iter().any(|name| name.matches_name(tool));
    let gaps =
        ALIKE.iter().filter(|&&(one, other)| blocks(one) && !blocks(other) && restrict.tools.is_none());
    let gaps = gaps.map(|(one, other)| format!("warning: `{one}` is blocked, and `{other}` can do the same"));
    Ok(providers
        .map(|name| doubt("provider", name))
        .chain(named.map(|name| doubt("tool", name)))
        .chain(gaps)
        .collect())
}

pub(crate) fn audit(setting: &Setting, action: AuditAction) -> Result<Status> {
    let (chains, mut out) = (Audit::chains(&setting.home.data)?, io::BufWriter::new(io::stdout()));
    let mut status = Status::Done;
    match action {
        AuditAction::Show { json } => {
            for file in chains.iter().flatten() {
                for line in palisade_store::lines(std::fs::File::open(file)?, file).skip(1) {
                    match serde_json::from_slice::<Value>(&line?) {
                        Ok(record) if record["end"] == true => {}
                        Ok(record) => {
                            writeln!(out, "{}", if json { record.to_string() } else { describe(&record) })?
                        }
                        Err(_) => eprintln!("palisade: {} has a line that cannot be read", file.display()),
                    }
                }
            }
        }
        AuditAction::Verify => {
            for files in &chains {
                let problem = match chain::verify(files)? {
                    Integrity::Whole => continue,
                    Integrity::Unfinished => format!(
                        "{} has no end: Palisade was killed, or its last records were removed",
                        files[0].display()
                    ),
                    Integrity::Broken { file, line } => format!(
                        "{} is broken at line {line}: that record or the one before was changed, removed or moved",
                        file.display()
                    ),
                };
                writeln!(out, "{problem}")?;
                status = Status::Failed;
            }
            if status == Status::Done {
                writeln!(out, "All {} chains are whole.", chains.len())?;
            }
        }
    }
    out.flush()?;
    Ok(status)
}

fn describe(record: &Value) -> String {
    let text = |field: &str| record[field].as_str().unwrap_or_default();
    let notes = [
        ("by ", text("user")),
        ("from ", text("from")),
        ("", text("reason")),
        ("would be denied: ", text("would_deny")),
    ];
    let notes = notes
        .into_iter()
        .filter(|(_, note)| !note.is_empty())
        .map(|(label, note)| format!(" ({label}{note})"));
    let verdict = if record["allowed"] == true { "allowed" } else { "DENIED " };
    let line = format!(
        "{:.19} {verdict} {} {}{}",
        text("time"),
        text("tool"),
        record["action"],
        notes.collect::<String>()
    );
    draw::clean(&line).replace('\n', " ")
}
