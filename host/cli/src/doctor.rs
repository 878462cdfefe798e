//! `palisade doctor`: what is enforced on this machine, and what is wrong with the set-up.

use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::Result;
use palisade_policy::Level;
use palisade_sandbox::Abilities;
use serde::Serialize;

use crate::status::Status;
use crate::wiring::Setting;
use crate::{choose, draw, policy};

#[derive(Serialize)]
struct Guarantee {
    name: &'static str,
    enforced: bool,
    /// What is promised, or what happens instead.
    detail: &'static str,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
}

#[derive(Default, Serialize)]
struct Report {
    level: Option<Level>,
    guarantees: Vec<Guarantee>,
    checks: Vec<Check>,
}

fn guarantees(abilities: &Abilities) -> Vec<Guarantee> {
    let Ok(abi) = abilities.landlock else { return Vec::new() };
    let (full, root) = (abilities.namespaces.is_ok(), rustix::process::geteuid().is_root());
    [
        ("outside_reads", true, "The home folder is closed, but for toolchains and git's settings", ""),
        (
            "outside_writes",
            true,
            "Commands write only in the workspace, its git folder and folders of their own",
            "",
        ),
        (
            "outside_metadata",
            full,
            "The modes, owners and times of outside files cannot change",
            "Commands can change the modes and times of your outside files",
        ),
        (
            "secret_files",
            full,
            "Secret files are hidden from commands",
            "Commands can read secret files; their values are scrubbed, and every host needs approval",
        ),
        (
            "triggers",
            full,
            "Git's hooks and config and the like are read-only",
            "Changes to git's hooks and config and the like are undone after each command, not prevented",
        ),
        ("network", true, "Other machines are reached only through the proxy", ""),
        ("outside_sockets", true, "Ports and sockets that the session did not open need a grant", ""),
        (
            "outside_signals",
            full || abi >= 6,
            "Outside processes cannot be signalled",
            "Commands can signal your other processes",
        ),
        (
            "outside_processes",
            full,
            "Outside processes and their IPC are hidden",
            "Commands can list your processes, change their priority, and use their shared memory",
        ),
        (
            "process_limit",
            !root,
            "A command can add at most 8,192 processes and threads",
            "The kernel does not limit root's processes",
        ),
    ]
    .map(|(name, enforced, promise, gap)| Guarantee {
        name,
        enforced,
        detail: if enforced { promise } else { gap },
    })
    .into()
}

impl Report {
    fn check(&mut self, name: &'static str, result: Result<String>) {
        let (ok, detail) = result.map_or_else(|error| (false, format!("{error:#}")), |detail| (true, detail));
        self.checks.push(Check { name, ok, detail });
    }

    fn sandbox(&mut self, setting: &Setting) -> Result<String> {
        let abilities =
            palisade_sandbox::Sandbox::start(setting.level().unwrap_or(Level::Full)).abilities()?;
        (self.level, self.guarantees) = (abilities.level(), guarantees(&abilities));
        let abi = abilities.landlock.map_err(anyhow::Error::msg)?;
        let mut detail = match abilities.namespaces {
            Ok(()) => format!("full, with Landlock ABI {abi}."),
            Err(cause) => {
                format!("basic, with Landlock ABI {abi}: {cause}. Commands cannot open pseudo-terminals.")
            }
        };
        detail.extend(
            abilities
                .supervisor
                .err()
                .map(|cause| format!(" Commands have no network, not even localhost: {cause}.")),
        );
        detail.extend((abi == 1).then_some(" Moving a file between folders fails on this kernel."));
        let demanded = setting
            .rulebook
            .rules()?
            .enforced()
            .filter_map(|policy| policy.restrict.sandbox)
            .chain(setting.level())
            .max();
        anyhow::ensure!(
            self.level >= demanded,
            "the full level is demanded, so no command runs. This is {detail}"
        );
        Ok(detail)
    }
}

fn policies(setting: &Setting) -> Result<String> {
    let rules = setting.rulebook.rules()?;
    let installed = rules.policies.iter().filter(|(_, policy)| policy.version > 0);
    let names: Vec<_> = installed
        .map(|(file, policy)| format!("{file}{}", if policy.report_only { " (report only)" } else { "" }))
        .collect();
    Ok(if names.is_empty() { format!("none at {}", policy::ADMIN) } else { names.join(", ") })
}

fn modes(setting: &Setting, fix: bool) -> Result<String> {
    let home = &setting.home;
    let private: [(&Path, u32); 4] =
        [(&home.config, 0o022), (&home.credentials, 0o077), (&home.data, 0o077), (&home.cache, 0o077)];
    let mut open = Vec::new();
    for (path, others) in private {
        if let Some(mode) =
            path.metadata().map(|metadata| metadata.mode()).ok().filter(|mode| mode & others != 0)
        {
            fix.then(|| std::fs::set_permissions(path, PermissionsExt::from_mode(mode & !others)))
                .transpose()?;
            open.push(path.display().to_string());
        }
    }
    anyhow::ensure!(fix || open.is_empty(), "others can use {}; --fix closes that", open.join(", "));
    Ok(if open.is_empty() { "private".to_owned() } else { format!("closed {}", open.join(", ")) })
}

fn config(setting: &Setting) -> Result<String> {
    let path = setting.home.config.display();
    let has_login =
        setting.config.base_url.as_ref().is_some_and(|url| url.contains('@') || url.contains("key="));
    anyhow::ensure!(
        !has_login,
        "`base_url` in {path} holds a key; move it to {}",
        setting.home.credentials.display()
    );
    Ok(if setting.home.config.exists() { path.to_string() } else { format!("none at {path}") })
}

async fn provider(setting: &Setting) -> Result<String> {
    let model = choose::model(setting).await?.ok_or_else(|| choose::advice(setting))?;
    choose::list(model.endpoint()).await?;
    Ok(format!("{} at {}", model.origin(), model.endpoint().address()))
}

/// `setting` is an error if the config or the policy is, which is a finding like any other.
pub(crate) async fn run(setting: Result<Setting>, json: bool, fix: bool) -> Result<Status> {
    let mut report = Report::default();
    match setting {
        Err(error) => report.check("settings", Err(error)),
        Ok(setting) => {
            let sandbox = report.sandbox(&setting);
            report.check("sandbox", sandbox);
            report.check("policy", policies(&setting));
            report.check("config", config(&setting));
            report.check("file_modes", modes(&setting, fix));
            report.check(
                "plugins",
                setting.toolbox().map(|toolbox| format!("{} tools", toolbox.tools().len())),
            );
            report.check("provider", provider(&setting).await);
        }
    }

    let mut out = anstream::stdout();
    if json {
        writeln!(io::stdout(), "{}", serde_json::to_string(&report)?)?;
    } else {
        for Check { name, ok, detail } in &report.checks {
            let mark = if *ok { "ok     ".to_owned() } else { draw::styled(draw::BAD, "PROBLEM") };
            writeln!(out, "{mark} {name:11} {}", draw::clean(detail))?;
        }
        writeln!(out)?;
        for Guarantee { name, enforced, detail } in &report.guarantees {
            let mark = if *enforced {
                "enforced    ".to_owned()
            } else {
                draw::styled(draw::WARNING, "NOT ENFORCED")
            };
            writeln!(out, "{mark} {name:17} {detail}")?;
        }
    }
    Ok(if report.checks.iter().all(|check| check.ok) { Status::Done } else { Status::Failed })
}
