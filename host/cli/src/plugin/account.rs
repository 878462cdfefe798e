//! What the user is shown of a plugin or a skill.

use std::fmt::Write;

use anyhow::Result;
use palisade_packages::{Installed, Kind, LEFT_OUT, Permission, skill};
use serde_json::{Value, json};

use crate::draw;

/// A package's own text, on one line, so that it cannot pass for ours.
pub(crate) fn quoted(text: &str) -> String {
    draw::spelled(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// All that there is to know before trusting it. Descriptions and schemas are whole, as the model obeys them.
pub(crate) fn account(kind: Kind, plugin: &Installed) -> Result<String> {
    let Installed { manifest, source, digest, granted, .. } = plugin;
    let title = format!("{} {:.40}", manifest.name, quoted(&manifest.version));
    let mut text = format!("{}: {:.2000}\n", title.trim_end(), quoted(&manifest.summary));
    writeln!(text, "Updates come from {}\nSHA-256 {digest}\n", quoted(source))?;
    if kind == Kind::Plugin {
        text += "Tools:\n";
        for tool in &manifest.tools {
            writeln!(text, "  {}.{}: {}", manifest.name, tool.name, quoted(&tool.description))?;
            writeln!(text, "      {}", quoted(&json!(tool.schema.parsed()).to_string()))?;
        }
    } else {
        text += "Its text steers the model, with all of the session's authority. What follows is for its commands alone.\n";
        let needs = manifest.attributes.get("compatibility").map(|needs| format!("compatibility: {needs}"));
        for line in skill::declarations(manifest).into_iter().chain(needs) {
            writeln!(text, "  {}", quoted(&line))?;
        }
    }
    for line in manifest.attributes.get(LEFT_OUT).into_iter().flat_map(|lines| lines.lines()) {
        writeln!(text, "  Not carried over: {:.200}", quoted(line))?;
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

/// What it would gain over the one that it replaces.
pub(super) fn gains(old: &Installed, new: &Installed) -> String {
    let mut text = "\nThis replaces the installed one, and its grant.".to_owned();
    text.extend(
        (&new.granted - &old.granted).iter().map(|more| format!("\nIt gains {}.", quoted(&more.to_string()))),
    );
    text.extend((old.folder.is_some() && old.folder != new.folder).then_some("\nIt loses its folder limit."));
    text += match old.origin() == new.origin() {
        true => "\nIt takes over its state, and what you have allowed it.",
        false => "\nIt gets none of its state or approvals, as only an export vouches for one of the two.",
    };
    text.extend((!old.enabled).then_some("\nIt is enabled again."));
    text
}

/// The same for programs.
pub(crate) fn summary(kind: Kind, plugin: &Installed) -> Result<Value> {
    let Installed { manifest, source, revision, digest, enabled, granted, folder, .. } = plugin;
    let mut summary = json!({
        "name": manifest.name, "version": manifest.version, "summary": manifest.summary, "source": source, "revision": revision,
        "digest": digest, "enabled": enabled, "asks": Permission::asked_by(manifest)?, "granted": granted, "folder": folder,
    });
    if kind == Kind::Plugin {
        let tools = manifest.tools.iter().map(|tool| {
            json!({"name": format!("{}.{}", manifest.name, tool.name), "description": tool.description, "effects": tool.effects, "schema": tool.schema.parsed()})
        });
        summary["tools"] = tools.collect();
    }
    Ok(summary)
}
