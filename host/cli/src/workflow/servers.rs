//! Gives the `lsp` and `debug` plugins what the config says of language servers and debug adapters.

use std::sync::Arc;

use anyhow::Result;
use palisade_agent::Aide;
use palisade_runtime::Plugin;
use palisade_toolchain::adapters::Adapters;
use palisade_toolchain::servers::{AfterEdit, Servers};

use crate::wiring::{self, Setting};

/// `off` does what `lsp.after_edit = false` does, for a script that must not depend on `PATH`.
const SWITCH: &str = "PALISADE_LSP";

fn servers(Setting { config, .. }: &Setting) -> Result<Servers> {
    Ok(Servers::new(wiring::root()?, config.lsp, config.language_servers.clone()))
}

fn checks_edits(setting: &Setting) -> bool {
    setting.config.lsp.after_edit
        && std::env::var_os(SWITCH).is_none_or(|value| !value.eq_ignore_ascii_case("off"))
}

/// Any other plugin comes back as it is.
pub(crate) fn outfit(setting: &Setting, plugin: Plugin) -> Result<Plugin> {
    Ok(match plugin.manifest().name.as_str() {
        "lsp" => plugin.outfitted(Arc::new(servers(setting)?)),
        "debug" => {
            let adapters =
                Adapters { root: wiring::root()?, configured: setting.config.debug_adapters.clone() };
            plugin.outfitted(Arc::new(adapters))
        }
        _ => plugin,
    })
}

/// What the aide is made from, unless it is off. A workspace that has gone is reported elsewhere.
pub(super) fn for_edits(setting: &Setting) -> Option<Arc<Servers>> {
    checks_edits(setting).then(|| servers(setting).ok().map(Arc::new))?
}

pub(super) fn aide(servers: &Arc<Servers>) -> Arc<dyn Aide> {
    Arc::new(AfterEdit::new(Arc::clone(servers)))
}

/// For `doctor`. None is started.
pub(crate) fn found(setting: &Setting) -> Result<String> {
    let servers = servers(setting)?;
    let (found, missing) = (servers.found(), servers.missing().join(", "));
    anyhow::ensure!(missing.is_empty(), "the `command` that the config gives is not found for {missing}");
    let found =
        Vec::from_iter(found.iter().map(|(name, program)| format!("{name} at {}", program.display())));
    let off = if checks_edits(setting) { "" } else { "; edits are not checked" };
    Ok(if found.is_empty() { "no language server is on PATH".to_owned() } else { found.join(", ") + off })
}
