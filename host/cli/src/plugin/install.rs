//! Installing and updating: fetch, check, show, ask, and only then store.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Context, Result, anyhow};
use palisade_packages::{Installed, Permission};
use palisade_policy::Effect;
use palisade_runtime::Manifest;
use palisade_store::Digest;

use super::fetch::{self, Fetched};
use super::{change_grant, print};
use crate::arguments::Narrowing;
use crate::status::{refusal, usage};
use crate::wiring::Setting;
use crate::{draw, repl};

/// A plugin's own text, on one line, so that it cannot pass for ours.
fn quoted(text: &str) -> String {
    draw::spelled(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// All that there is to know before trusting it. Descriptions and schemas are whole, as the model obeys them.
pub(super) fn account(plugin: &Installed) -> Result<String> {
    let Installed { manifest, source, digest, granted, .. } = plugin;
    let mut text =
        format!("{} {:.40}: {:.200}\n", manifest.name, quoted(&manifest.version), quoted(&manifest.summary));
    writeln!(text, "Updates come from {}\nSHA-256 {digest}\n\nTools:", quoted(source))?;
    for tool in &manifest.tools {
        writeln!(text, "  {}.{}: {}", manifest.name, tool.name, quoted(&tool.description))?;
        writeln!(text, "      {}", quoted(&serde_json::json!(tool.schema).to_string()))?;
    }
    let listed = &Permission::asked_by(manifest)? | granted;
    text += if listed.is_empty() {
        "\nIt asks for nothing: no files, programs, hosts or secrets."
    } else {
        "\nIt asks to:"
    };
    for permission in &listed {
        let mark = if granted.contains(permission) { "yes" } else { "no " };
        write!(
            text,
            "\n  {mark} {:22} {}",
            quoted(&permission.to_string()),
            quoted(&permission.meaning(manifest))
        )?;
    }
    text.extend(
        plugin
            .folder
            .iter()
            .map(|folder| format!("\nOf each project, it gets only {}.", quoted(&folder.to_string_lossy()))),
    );
    Ok(text)
}

/// The same, with what it would gain over the plugin that it replaces.
pub(super) fn show(setting: &Setting, new: &Installed) -> Result<()> {
    let mut text = account(new)?;
    if let Some(old) = setting.shelf().find(&new.manifest.name)? {
        text += "\nThis replaces the installed one, and its grant.";
        text.extend(
            (&new.granted - &old.granted)
                .iter()
                .map(|more| format!("\nIt gains {}.", quoted(&more.to_string()))),
        );
        text.extend(
            (old.folder.is_some() && old.folder != new.folder).then_some("\nIt loses its folder limit."),
        );
        text.extend((!old.enabled).then_some("\nIt is enabled again."));
    }
    print(&format!("{text}\n"))
}

/// The plugin with all that it asks for, if it is whole. The policy is not asked yet.
pub(super) async fn candidate(setting: &Setting, source: &str) -> Result<(Installed, Vec<u8>)> {
    let Fetched { source, component, signature } = fetch::fetch(setting, source).await?;
    let manifest = Manifest::of(&component).map_err(usage)?;
    if palisade_bundle::index()?.plugins.iter().any(|core| core.manifest.name == manifest.name) {
        return Err(usage(anyhow!("a bundled plugin is named {} too", manifest.name)));
    }
    let (digest, granted) = (Digest::of(&component), Permission::asked_by(&manifest)?);
    Ok((Installed { source, digest, signature, enabled: true, granted, folder: None, manifest }, component))
}

/// Against the admin policy, and against a plugin that has its name and another source.
pub(super) fn check(setting: &Setting, plugin: &Installed, component: &[u8]) -> Result<()> {
    let name = &plugin.manifest.name;
    if let Some(other) = setting.shelf().find(name)?.filter(|other| other.source != plugin.source) {
        return Err(usage(anyhow!(
            "{name} is installed from {}; `palisade plugin remove {name}` first",
            other.source
        )));
    }
    setting.rulebook.enforce(&format!("the plugin {}", plugin.manifest.name), |policy| {
        palisade_packages::against(policy, &plugin.digest, plugin.signature.as_deref(), || {
            Some(component.to_vec())
        })
    })
}

pub(super) fn agree(question: &str, yes: bool) -> Result<()> {
    match if yes { Some(true) } else { repl::confirm(question)? } {
        Some(true) => Ok(()),
        Some(false) => Err(refusal(anyhow!("you said no, so nothing has changed"))),
        None => Err(refusal(anyhow!("there is nobody to ask, so nothing has changed; --yes agrees"))),
    }
}

pub(super) async fn install(setting: &Setting, source: &str, narrowing: Narrowing, yes: bool) -> Result<()> {
    let (mut plugin, component) = candidate(setting, source).await?;
    let name = plugin.manifest.name.clone();
    check(setting, &plugin, &component)?;

    let Narrowing { read_only, hosts, without, folder } = narrowing;
    if !hosts.is_empty() {
        plugin.granted.retain(|permission| !matches!(permission, Permission::Host(_) | Permission::AnyHost));
        let hosts = hosts
            .iter()
            .map(|host| format!("host:{host}").parse().map_err(|cause: String| usage(anyhow!(cause))));
        change_grant(&mut plugin, hosts.collect::<Result<_>>()?, true)?;
    }
    plugin.granted.retain(|permission| !read_only || *permission != Permission::Effect(Effect::Write));
    change_grant(&mut plugin, without, false)?;
    plugin.folder = folder.as_deref().map(super::subfolder).transpose()?.flatten();

    show(setting, &plugin)?;
    agree("Install it? To grant less, say no and see --help.", yes)?;
    super::store(setting, "installing", plugin, Some(&component))?;
    print(&format!("{name} is installed. What its tools return counts as untrusted text."))
}

/// Why a new version needs the user's agreement.
fn news(old: &Manifest, new: &Manifest, more: &BTreeSet<Permission>) -> Vec<String> {
    let mut news: Vec<_> = more
        .iter()
        .map(|permission| format!("It now asks for {}.", quoted(&permission.to_string())))
        .collect();
    // With another capability, the same permission reaches further.
    news.extend(
        new.capabilities()
            .difference(&old.capabilities())
            .map(|capability| format!("It now uses the `{}` capability.", capability.name())),
    );
    // A schema has descriptions too.
    news.extend(
        new.tools
            .iter()
            .filter(|tool| !old.tools.contains(tool))
            .map(|tool| format!("The tool {} is new or has changed.", tool.name)),
    );
    news
}

pub(super) async fn update(setting: &Setting, old: Installed, yes: bool) -> Result<()> {
    let name = old.manifest.name.clone();
    let (new, component) =
        candidate(setting, &old.source).await.with_context(|| format!("cannot use {}", old.source))?;
    if new.manifest.name != name {
        return Err(usage(anyhow!(
            "{} now holds {}, which is another plugin",
            old.source,
            new.manifest.name
        )));
    }
    if (&new.digest, &new.signature) == (&old.digest, &old.signature)
        && setting.shelf().component(&old.digest).is_ok()
    {
        return print(&format!("{name} is up to date."));
    }
    check(setting, &new, &component)?;

    // What the user has withheld stays so.
    let more = &new.granted - &Permission::asked_by(&old.manifest)?;
    let granted =
        old.granted.into_iter().filter(|kept| kept.is_within(&new.granted)).chain(more.clone()).collect();
    let new = Installed { granted, enabled: old.enabled, folder: old.folder, ..new };
    let news = news(&old.manifest, &new.manifest, &more);
    if !news.is_empty() {
        print(&format!("{}\n\n{}", account(&new)?, news.join("\n")))?;
        agree("Update it?", yes)?;
    }
    let version = quoted(&new.manifest.version);
    super::store(setting, "updating", new, Some(&component))?;
    print(&format!("{name} is updated to {version:.40}."))
}
