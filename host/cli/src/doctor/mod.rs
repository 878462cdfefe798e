//! `palisade doctor`: what is enforced on this machine, and what is wrong with the set-up.

mod apparmor;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use palisade_model::Cast;
use palisade_platform::fs::{MetadataExt, Stat, is_root, set_mode};
use palisade_policy::Level;
use palisade_sandbox::{Abilities, Mechanism};
use serde::Serialize;

use crate::plugin::held::{self, Held};
use crate::status::Status;
use crate::wiring::Setting;
use crate::{choose, config, credentials, draw, folder, models, policy};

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
    let (confined, full) = (abilities.level().is_some(), abilities.level() == Some(Level::Full));
    let abi = if let Ok(Mechanism::Landlock(abi)) = abilities.mechanism { abi } else { 0 };
    let (linux, root) = (abi > 0, is_root());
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
            "Commands can read secret files; their values are scrubbed, and every host needs approval unless the profile is trusted",
        ),
        (
            "triggers",
            full && linux,
            "Git's hooks and config and the like are read-only",
            "Changes to git's hooks and config and the like are undone after each command, not prevented",
        ),
        ("network", true, "Other machines are reached only through the proxy", ""),
        (
            "outside_sockets",
            linux,
            "Ports and sockets that the session did not open need a grant",
            "Commands can connect to any port on this machine, unless the admin policy shuts them all",
        ),
        (
            "outside_signals",
            full || abi >= 6,
            "Outside processes cannot be signalled",
            "Commands can signal your other processes",
        ),
        (
            "outside_processes",
            full && linux,
            "Outside processes and their IPC are hidden",
            "Commands can list your processes, change their priority, and use their shared memory",
        ),
        (
            "process_limit",
            linux && !root,
            "A command can add at most 8,192 processes and threads",
            "Nothing limits the processes of root, or on macOS",
        ),
    ]
    .map(|(name, holds, promise, gap)| match confined {
        true => Guarantee { name, enforced: holds, detail: if holds { promise } else { gap } },
        false => Guarantee { name, enforced: false, detail: "There is no sandbox" },
    })
    .into()
}

impl Report {
    fn check(&mut self, name: &'static str, result: Result<String>) {
        let (ok, detail) = result.map_or_else(|error| (false, format!("{error:#}")), |detail| (true, detail));
        self.checks.push(Check { name, ok, detail });
    }

    fn sandbox(&mut self, setting: &Setting) -> Result<String> {
        let abilities = setting.sandbox().abilities()?;
        (self.level, self.guarantees) = (abilities.level(), guarantees(&abilities));
        if palisade_platform::WINDOWS {
            return on_windows(setting);
        }
        let mut detail = match (abilities.mechanism, abilities.namespaces) {
            (Err(cause), _) => anyhow::bail!("there is none, so every command needs approval: {cause}"),
            (Ok(Mechanism::Seatbelt), _) => "full, with Seatbelt.".to_owned(),
            (Ok(Mechanism::Landlock(abi)), Ok(())) => format!("full, with Landlock ABI {abi}."),
            (Ok(Mechanism::Landlock(abi)), Err(cause)) => {
                format!("basic, with Landlock ABI {abi}: {cause}. Commands cannot open pseudo-terminals.")
            }
        };
        detail.extend((!abilities.moves).then_some(" Moving a file between folders fails on this kernel."));
        detail.extend(
            abilities
                .supervisor
                .err()
                .map(|cause| format!(" Commands have no network, not even localhost: {cause}.")),
        );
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

/// Having no sandbox is a problem there only if one is demanded.
fn on_windows(setting: &Setting) -> Result<String> {
    let rules = setting.rulebook.rules()?;
    let demanded =
        setting.level().is_some() || rules.enforced().any(|policy| policy.restrict.sandbox.is_some());
    anyhow::ensure!(
        !demanded && rules.allow(|allow| allow.run_outside),
        "there is none on Windows, and one is demanded, so no command runs, nor the index or speech"
    );
    let shell = palisade_platform::shell::find_powershell(&std::env::var_os("PATH").unwrap_or_default())?;
    Ok(format!(
        "none on Windows, so every command needs approval, and the index and speech run unconfined. The shell is {}.",
        shell.display()
    ))
}

fn policies(setting: &Setting) -> Result<String> {
    let rules = setting.rulebook.rules()?;
    for socket in rules.syslogs() {
        let reached = palisade_platform::syslog::Syslog::connect(socket);
        reached.with_context(|| {
            format!("no tool can run, as the required syslog at {socket} cannot be reached")
        })?;
    }
    let installed = rules.policies.iter().filter(|(_, policy)| policy.version > 0);
    let names: Vec<_> = installed
        .map(|(file, policy)| format!("{file}{}", if policy.report_only { " (report only)" } else { "" }))
        .collect();
    Ok(if names.is_empty() { format!("none at {}", policy::ADMIN) } else { names.join(", ") })
}

fn modes(setting: &Setting, fix: bool) -> Result<String> {
    if palisade_platform::WINDOWS {
        return Ok("not checked; they have the access list of your profile's folder".to_owned());
    }
    let home = &setting.home;
    let private: [(&Path, u32); 4] =
        [(&home.config, 0o022), (&home.credentials, 0o077), (&home.data, 0o077), (&home.cache, 0o077)];
    let mut open = Vec::new();
    for (path, others) in private {
        if let Some(mode) = path.status().map(|status| status.mode()).ok().filter(|mode| mode & others != 0) {
            fix.then(|| set_mode(path, mode & !others)).transpose()?;
            open.push(path.display().to_string());
        }
    }
    anyhow::ensure!(fix || open.is_empty(), "others can use {}; --fix closes that", open.join(", "));
    Ok(if open.is_empty() { "private".to_owned() } else { format!("closed {}", open.join(", ")) })
}

fn config(setting: &Setting) -> Result<String> {
    let paths = [setting.home.config.as_path(), folder::CONFIG.as_ref()];
    for path in paths {
        if let Some(line) = config::line_with_key(&config::text(path)?) {
            anyhow::bail!(
                "line {line} of {} seems to hold a key; move it to `palisade secret set`",
                path.display()
            );
        }
    }
    let found: Vec<_> =
        paths.iter().filter(|path| path.exists()).map(|path| path.display().to_string()).collect();
    Ok(if found.is_empty() { format!("none at {}", paths[0].display()) } else { found.join(", ") })
}

fn project(Setting { folder, .. }: &Setting) -> Result<String> {
    anyhow::ensure!(folder.notices.is_empty(), "{}", folder.notices.join(" "));
    Ok(folder.ignored().unwrap_or(
        if folder.request().is_some() { "trusted" } else { "nothing here needs trust" }.to_owned(),
    ))
}

/// No keychain is opened and no program is run, as either could ask the user something.
fn secrets(setting: &Setting) -> Result<String> {
    let (definitions, stored) =
        (setting.secrets.definitions(), credentials::load(&setting.home.credentials)?);
    let plain = definitions.iter().filter(|&(name, definition)| {
        definition.source_name() != Some("command") && !stored.keychain.contains(name)
    });
    let missing: Vec<_> =
        plain.filter_map(|(name, _)| palisade_runtime::Vault::value(&*setting.secrets, name).err()).collect();
    anyhow::ensure!(missing.is_empty(), "{}", missing.join("; "));
    Ok(format!(
        "{} in the config, {} in the keychain, {} in the file",
        definitions.len(),
        stored.keychain.len(),
        stored.keys.len()
    ))
}

fn plugins(setting: &Setting) -> Result<String> {
    let (toolbox, mut problems) = setting.tools()?;
    for kind in palisade_packages::Kind::ALL {
        for Held { plugin, shelf, .. } in held::all(&setting.home, &setting.rulebook, kind).0 {
            let name = &plugin.manifest.name;
            problems
                .extend(shelf.package(name, &plugin.digest).err().map(|error| format!("{name}: {error}")));
        }
    }
    anyhow::ensure!(problems.is_empty(), "{}", problems.join("; "));
    Ok(format!("{} tools", toolbox.tools().len()))
}

async fn provider(setting: &Setting) -> Result<String> {
    let model = choose::model(setting).await?.ok_or_else(|| choose::advice(setting))?;
    let Cast { main, failover, roles } = model.cast();
    let mut found = Vec::new();
    for client in [&main].into_iter().chain(&failover).chain(roles.values()) {
        models::list(&client.endpoint, models::LIST).await.with_context(|| client.name.clone())?;
        if let Some(warning) = client.warning() {
            anyhow::bail!("{}: {warning}", client.name);
        }
        found.push(client.identity());
    }
    Ok(found.join(", "))
}

/// `setting` is an error if the config or the policy is, which is a finding like any other.
pub(crate) async fn run(setting: Result<Setting>, json: bool, fix: bool) -> Result<Status> {
    let mut report = Report::default();
    match setting {
        Err(error) => report.check("settings", Err(error)),
        Ok(setting) => {
            let sandbox = report.sandbox(&setting);
            report.check("sandbox", sandbox);
            // At the user's own wish for the basic level, no namespace was tried.
            if let Some(level) = report.level.filter(|_| setting.level() != Some(Level::Basic))
                && let Some(detail) = apparmor::explain(level)
            {
                report.check("apparmor", Ok(detail));
            }
            report.check("policy", policies(&setting));
            report.check("config", config(&setting));
            report.check("project", project(&setting));
            report.check("secrets", secrets(&setting));
            report.check("file_modes", modes(&setting, fix));
            report.check("plugins", plugins(&setting));
            report.check("lsp", crate::workflow::servers::found(&setting));
            report.check("telemetry", crate::telemetry::describe(&setting));
            report.check("voice", Ok(crate::voice::describe(&setting)));
            report.check("desktop", crate::desktop::describe(&setting));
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
