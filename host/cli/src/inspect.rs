//! `palisade policy` and `palisade audit`.

use std::io::{self, BufRead, Write};

use anyhow::{Context, Result, anyhow};
use palisade_policy::{
    Action, Approvals, Authority, Capability, Decision, Effect, Grant, Host, Need, Policy, Reach,
};
use palisade_store::{Audit, Integrity};
use serde_json::Value;

use crate::arguments::{AuditAction, Explained, Options, PolicyAction};
use crate::status::{Status, usage};
use crate::wiring::Setting;
use crate::{draw, policy};

/// `check` and `schema` load no setting, so that they work while the installed policy is broken.
pub(crate) fn policy(options: Options, action: PolicyAction) -> Result<Status> {
    match action {
        PolicyAction::Check { file } => {
            policy::read(&file).map_err(usage)?;
            writeln!(io::stdout(), "{} is a valid policy.", file.display())?;
        }
        PolicyAction::Schema => {
            writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&schemars::schema_for!(Policy))?)?
        }
        PolicyAction::Explain { kind, subject } => {
            return explain(&Setting::load(options)?, kind, &subject.join(" "));
        }
        PolicyAction::Grants { revoke } => {
            let grants = Setting::load(options)?.project()?.grants::<Need>()?;
            if let Some(text) = revoke {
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

fn explain(setting: &Setting, kind: Explained, subject: &str) -> Result<Status> {
    let (words, host) = (["bash", "-c", subject].map(str::to_owned), Host::parse(subject, Some(443)));
    let host = || {
        host.as_ref().ok_or_else(|| usage(anyhow!("{subject:?} is not like example.com or example.com:8443")))
    };
    let action = match kind {
        Explained::Tool => Action::Call(subject),
        Explained::Command => Action::Spawn(&words),
        Explained::Outside => Action::Outside(&words),
        Explained::Host if host()?.evident_reach() == Some(Reach::Loopback) => Action::Port(host()?.port()),
        Explained::Host => Action::Connect(host()?),
        Explained::PrivateHost => Action::Resolved { host: host()?, reach: Reach::Private },
        Explained::Port => Action::Port(subject.parse().context("that is no port").map_err(usage)?),
        Explained::Socket => Action::Socket(subject.as_ref()),
        Explained::Secret => Action::Reveal(subject.as_ref()),
        Explained::Hook => Action::Hook(subject),
        Explained::McpServer => Action::McpServer(subject),
        Explained::Read => Action::ReadOutside(subject.as_ref()),
    };
    let authority = Authority {
        profile: setting.profile(None)?,
        grant: Grant {
            capabilities: [Capability::Workspace, Capability::Process].into(),
            ..Grant::default()
        },
        effects: [Effect::Read, Effect::Write, Effect::Execute, Effect::External].into(),
    };
    let approvals = Approvals { stored: setting.project()?.grants()?.all(), ..Approvals::default() };
    let verdict = setting.rulebook.rules()?.decide(&authority, &approvals, action);
    let (text, status) = match verdict.decision {
        Decision::Allow(None) => {
            ("allow: it is inside the fence, and no rule refuses it".to_owned(), Status::Done)
        }
        Decision::Allow(Some(rule)) => (format!("allow: by {rule}"), Status::Done),
        Decision::Ask(need) => (format!("ask: {need} needs approval; {}", need.way_out()), Status::Refused),
        Decision::Deny(denial) => (format!("deny: {denial}"), Status::Refused),
    };
    let reported = verdict.reported.map(|denial| format!("\nreport only: {denial}")).unwrap_or_default();
    writeln!(io::stdout(), "{}", draw::clean(&(text + &reported)))?;
    Ok(status)
}

pub(crate) fn audit(setting: &Setting, action: AuditAction) -> Result<Status> {
    let (chains, mut out) = (Audit::chains(&setting.home.data)?, io::BufWriter::new(io::stdout()));
    let mut status = Status::Done;
    match action {
        AuditAction::Show { json } => {
            for file in chains.iter().flatten() {
                for line in io::BufReader::new(std::fs::File::open(file)?).split(b'\n').skip(1) {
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
                let problem = match Audit::verify(files)? {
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
    let notes = ["reason", "would_deny"]
        .map(text)
        .into_iter()
        .filter(|note| !note.is_empty())
        .map(|note| format!(" ({note})"));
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
