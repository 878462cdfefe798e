//! `[desktop]`: who gets the desktop, and its plugin. While it is off, nothing here does any work.

mod direct;
mod driver;

use anyhow::{Context, Result, anyhow, ensure};
use palisade_desktop::Desktop;
use palisade_drive::{Launch, Role};
use palisade_policy::{Policy, Unasked};
use palisade_runtime::{Surroundings, Toolbox};
use serde::Deserialize;

use crate::arguments::Options;
use crate::wiring::Setting;
pub(crate) use direct::run;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    enabled: bool,
    /// In place of the one in `DISPLAY`.
    display: Option<String>,
    unasked: Unasked,
}

impl Settings {
    /// `None` if this process gets no desktop. A task's does not, as it can run on anybody's machine.
    pub(crate) fn open_to(&self, options: &Options) -> Result<Option<Unasked>> {
        ensure!(
            !self.enabled || self.unasked < Unasked::Control || self.display.is_some(),
            "`desktop.unasked = \"control\"` needs `desktop.display`, so that it never falls to whichever screen you are at"
        );
        let has_role = |launch: &Launch| launch.roles.contains(&Role::Desktop) && launch.origin.is_none();
        Ok((self.enabled && options.launch.as_ref().is_none_or(has_role)).then_some(self.unasked))
    }
}

fn forbids(policy: &Policy) -> Option<&'static str> {
    (!policy.allow.desktop).then_some("allow.desktop")
}

fn is_on(setting: &Setting) -> Result<bool> {
    Ok(setting.config.desktop.enabled && setting.rulebook.rules()?.desktop.is_some())
}

/// Adds the plugin, if it could do anything.
pub(crate) fn offer(setting: &Setting, toolbox: &Toolbox) -> Result<()> {
    if is_on(setting)? && setting.rulebook.rules()?.objections(forbids)[0].is_none() {
        toolbox.put(palisade_bundle::desktop().context("cannot load the desktop's plugin")?)?;
    }
    Ok(())
}

/// Lets calls reach the display.
pub(crate) fn attach(setting: &Setting, surroundings: &Surroundings) -> Result<()> {
    if is_on(setting)? {
        surroundings.desktop.get_or_init(|| Box::new(driver::Driver::new(&setting.config.desktop)));
    }
    Ok(())
}

/// For `doctor`. It fails if the desktop is on and cannot be used.
pub(crate) fn describe(setting: &Setting) -> Result<String> {
    let Settings { enabled, display, unasked } = &setting.config.desktop;
    if let [Some(denial), _] = setting.rulebook.rules()?.objections(forbids) {
        return Ok(format!("off, as {denial}"));
    } else if !enabled {
        return Ok("off; `desktop.enabled = true` in config.toml turns it on".to_owned());
    }
    let (desktop, (sender, checked)) = (Desktop::new(display.clone()), std::sync::mpsc::channel());
    std::thread::spawn(move || drop(sender.send(desktop.check())));
    let checked =
        checked.recv_timeout(driver::PATIENCE).map_err(|_| anyhow!("its X server does not answer"))?;
    let (name, (width, height)) = checked?;
    let must_review = setting.rulebook.rules()?.enforced().any(|policy| policy.restrict.review);
    let asks = match unasked {
        Unasked::Nothing => "screenshots and input need approval",
        Unasked::Look => "input needs approval, and screenshots do not",
        Unasked::Control if must_review => "input needs approval, as the admin policy has `restrict.review`",
        Unasked::Control => "nothing needs approval",
    };
    Ok(format!("on the X11 display {name}, of {width} by {height}; {asks}"))
}
