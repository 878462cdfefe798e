//! `palisade context`: the `context.pack` tool, with no model.

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use palisade_runtime::{Outcome, Resolved};
use palisade_workflow::starter::TOOL;
use serde_json::json;

use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{draw, input, tool};

const MAX_QUESTION_BYTES: usize = 256 << 10;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A question, a bug report or a diff, in quotes, or - to read it from the input
    #[arg(allow_hyphen_values = true)]
    question: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The most that it prints, at three bytes a token
    #[arg(long, value_name = "TOKENS", default_value_t = 4000, value_parser = clap::value_parser!(u32).range(200..=20_000))]
    budget: u32,
}

fn question(given: String) -> Result<String> {
    let is_flag =
        given.strip_prefix("--").is_some_and(|name| name.chars().all(|c| c.is_ascii_lowercase() || c == '-'));
    ensure!(!is_flag, "there is no flag {given}; if that is the question, add a word to it");
    let question = if given == "-" { input::standard(input::MAX_PROMPT_BYTES)? } else { given };
    ensure!(
        !question.trim().is_empty(),
        "the question is empty; give one, as in: palisade context \"why is the total wrong\""
    );
    ensure!(
        question.len() <= MAX_QUESTION_BYTES,
        "a question has at most {} KiB; for a large diff, give the part for some of its files",
        MAX_QUESTION_BYTES >> 10
    );
    Ok(question)
}

pub(crate) async fn run(
    setting: &Setting,
    Arguments { question: given, json, budget }: Arguments,
) -> Result<Status> {
    let arguments = json!({
        "question": question(given).map_err(usage)?,
        "budget": budget,
        "format": if json { "json" } else { "text" },
        // The plugin would have to start git to find that out.
        "git": palisade_sandbox::repository(&wiring::root()?).is_some(),
    });
    let Resolved::Run(pack, arguments) = setting.tools()?.0.resolve(TOOL, arguments) else {
        return Err(anyhow!("this build has no {TOOL}"));
    };
    let result = tool::invoke(setting, pack, arguments, Arc::new(crate::code::tell)).await?;
    if result.outcome != Outcome::Ok {
        writeln!(io::stderr(), "palisade: {}", draw::clean(&result.text))?;
        return Ok(result.outcome.into());
    }
    let mut out = io::stdout().lock();
    if json {
        // The host's own remarks follow the plugin's one line.
        let (pack, remarks) = result.text.split_once('\n').unwrap_or((&result.text, ""));
        serde_json::from_str::<serde::de::IgnoredAny>(pack)
            .context("the pack has been cut; lower --budget, or raise limits.result_kib")?;
        wiring::tell(remarks.lines().map(str::to_owned));
        writeln!(out, "{pack}")?;
    } else {
        writeln!(out, "{}", draw::clean(&result.text))?;
    }
    Ok(Status::Done)
}
