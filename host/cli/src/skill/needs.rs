//! What a skill lacks on this machine: programs, secrets and settings.

use anyhow::{Context, Result, ensure};
use palisade_packages::skill::{self, Skill};
use palisade_runtime::Manifest;
use palisade_words::t;

use crate::draw::print;
use crate::wiring::{self, Setting};
use crate::{credentials, repl, secret};

/// Each package manager's command. All but the last need root.
const MANAGERS: [&str; 6] =
    ["apt-get install", "dnf install", "zypper install", "pacman -S", "apk add", "brew install"];

/// Shows the command that installs its missing programs, and runs it if the user is `asked` and agrees.
pub(crate) fn offer_programs(setting: &Setting, manifest: &Manifest, asked: bool) -> Result<()> {
    let (programs, packages): (Vec<_>, Vec<_>) = Skill::missing_programs(manifest).into_iter().unzip();
    if programs.is_empty() {
        return Ok(());
    }
    let (skill, programs) = (&manifest.name, programs.join(", "));
    let manager =
        MANAGERS.into_iter().find(|command| command.split(' ').next().is_some_and(skill::is_on_path));
    let Some(manager) = manager else { return print(&t!("repl-skill-lacks", skill, programs)) };
    let sudo = (!manager.starts_with("brew") && !palisade_platform::fs::is_root()).then_some("sudo");
    let words: Vec<_> = sudo.into_iter().chain(manager.split(' ')).chain(packages).collect();
    let command = words.join(" ");
    print(&format!("{}\n  {command}", t!("repl-skill-lacks-install", skill, programs)))?;

    let forbids = |policy: &palisade_policy::Policy| {
        (!policy.allow.install_programs).then_some("allow.install_programs")
    };
    let offered = asked && setting.rulebook.rules()?.allow(|allow| allow.install_programs);
    if offered && repl::confirm(&t!("repl-skill-run-install"))? == Some(true) {
        setting.rulebook.allow(&format!("running `{command}` for the skill {}", manifest.name), forbids)?;
        let status = palisade_secrets::unconfined(words[0], &wiring::root()?).args(&words[1..]).status();
        let status = status.with_context(|| format!("cannot run {}", words[0]))?;
        ensure!(status.success(), "`{command}` failed ({status})");
    }
    Ok(())
}

/// Says how to supply all that it lacks. Returns whether it lacks anything.
pub(crate) fn advise(setting: &Setting, manifest: &Manifest, asked: bool) -> Result<bool> {
    let (name, flag) = (&manifest.name, setting.config.environment_flag());
    let (stored, mut advice) = (credentials::load(&setting.home.credentials)?, Vec::new());
    for (_, secret) in skill::pairs(manifest, "secrets") {
        let (key, definition) = (secret::key(setting, secret), setting.secrets.definitions().get(secret));
        let has_source = definition.is_some_and(|definition| definition.source_name().is_some());
        if !has_source && !stored.keys.contains_key(&key) && !stored.keychain.contains(&key) {
            advice.push(format!("{name} needs a secret: `palisade secret set {secret}{flag}`"));
        }
    }
    for (variable, usual) in skill::pairs(manifest, "settings") {
        if usual.is_empty() && !setting.config.skills.get(name).is_some_and(|own| own.contains_key(variable))
        {
            advice
                .push(format!("{name} needs a setting: `palisade skill set {name} {variable}=VALUE{flag}`"));
        }
    }
    advice.iter().try_for_each(|line| print(line))?;
    offer_programs(setting, manifest, asked)?;
    Ok(!advice.is_empty() || !Skill::missing_programs(manifest).is_empty())
}
