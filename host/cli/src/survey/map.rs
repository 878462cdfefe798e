//! `palisade map`.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use palisade_platform::path::{Canonical, slashed};
use serde_json::{Value, json};

use super::{Surveyor, parsed, print};
use crate::status::{Status, usage};
use crate::wiring::Setting;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder to look at closely
    path: Option<String>,
    /// Levels of folders, or of calls [default: as fits]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=8))]
    depth: Option<u32>,
    /// Print one JSON object
    #[arg(long, conflicts_with = "diagram")]
    json: bool,
    /// Print a diagram instead
    #[arg(long, value_name = "KIND", ignore_case = true)]
    diagram: Option<Kind>,
    /// The diagram's notation [default: mermaid]
    #[arg(long, requires = "diagram", ignore_case = true, value_parser = ["mermaid", "plantuml", "ascii"])]
    format: Option<String>,
    /// Where a diagram of calls starts
    #[arg(long, value_name = "NAME", requires = "diagram", required_if_eq("diagram", "calls"))]
    symbol: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Modules,
    Classes,
    Calls,
    Models,
    Endpoints,
}

/// So that a path that a shell has completed works too.
fn relative(surveyor: &Surveyor, path: String) -> Result<String> {
    let given = Path::new(&path);
    if !given.has_root() {
        return Ok(slashed(given).into_owned());
    }
    let real = given.canonical().unwrap_or(given.to_owned());
    let inside = real.strip_prefix(surveyor.surroundings.workspace.root());
    let inside =
        inside.map_err(|_| usage(anyhow!("{path} is outside this folder; run the command there")))?;
    Ok(slashed(inside).into_owned())
}

async fn show(
    surveyor: &Surveyor,
    Arguments { path, depth, json, diagram, format, symbol }: Arguments,
) -> Result<String> {
    let path = path.map(|path| relative(surveyor, path)).transpose()?;
    if let Some(kind) = diagram {
        let format = format.as_deref().unwrap_or("mermaid");
        let drawing =
            |kind| json!({"kind": kind, "format": format, "path": path, "symbol": symbol, "depth": depth});
        let (tool, arguments) = match kind {
            Kind::Modules => ("map.diagram", drawing("modules")),
            Kind::Classes => ("map.diagram", drawing("classes")),
            Kind::Calls => ("map.diagram", drawing("calls")),
            Kind::Models => ("api.models", json!({"path": path, "format": format})),
            Kind::Endpoints => ("api.endpoints", json!({"path": path, "format": format})),
        };
        return surveyor.ask(tool, arguments).await;
    }
    let format = if json { "json" } else { "text" };
    let (overview, endpoints, models) = tokio::join!(
        surveyor.ask("map.overview", json!({"path": path, "depth": depth, "format": format})),
        surveyor.ask("api.endpoints", json!({"path": path, "format": format})),
        surveyor.ask("api.models", json!({"path": path, "format": format})),
    );
    if !json {
        return Ok([overview?, endpoints?, models?].map(|text| text.trim_end().to_owned()).join("\n\n"));
    }
    let (mut map, mut notes) = (parsed(&overview?)?, Vec::new());
    let mut take_notes = |part: &Value| notes.extend(part["notes"].as_array().into_iter().flatten().cloned());
    take_notes(&map);
    for (key, part) in [("endpoints", endpoints?), ("models", models?)] {
        let mut part = parsed(&part)?;
        take_notes(&part);
        map[key] = part[key].take();
    }
    notes.dedup();
    map["notes"] = notes.into();
    Ok(map.to_string())
}

pub(crate) async fn run(setting: &Setting, arguments: Arguments) -> Result<Status> {
    let surveyor = Surveyor::new(setting)?;
    let printed = show(&surveyor, arguments).await.and_then(|text| print(&text));
    surveyor.close(printed.map(|()| Status::Done))
}
