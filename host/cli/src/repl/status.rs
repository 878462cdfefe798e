//! The status line above each prompt, and `/context`.

use std::io::Write;

use anstyle::Style;
use anyhow::{Context as _, Result};
use palisade_agent::{Command, Mode};
use palisade_history::window::{self, Context};
use palisade_model::Item;
use palisade_policy::Profile;
use palisade_words::{decimal, t};

use super::Repl;
use crate::draw::{self, BOLD, DIM, WARNING, styled};

/// From this share of the window on, compaction is near.
const CROWDED_PERCENT: u64 = 80;
const GAP: &str = " · ";
const GOAL_COLUMNS: usize = 30;
const BAR_COLUMNS: usize = 40;
/// Of a row of the breakdown, before its bar and besides its name.
const FIGURE_COLUMNS: usize = 17;

impl Repl {
    async fn measure(&self) -> Result<Context> {
        let (asker, mut answer) = tokio::sync::mpsc::unbounded_channel();
        self.agent.send(Command::Measure(asker));
        answer.recv().await.context("the agent ended unexpectedly")
    }

    pub(super) async fn show_status(&self) -> Result<()> {
        if !self.setting.config.display.status_line {
            return Ok(());
        }
        let context = self.measure().await?;
        let used = tokens(
            &context,
            window::prefix_bytes(&context.system, &context.tools) + window::bytes(&context.items),
        );
        let fill = match context.window.map(|window| (percent(used, window), rounded(window))) {
            Some((share @ CROWDED_PERCENT.., window)) => styled(WARNING, &t!("status-share", share, window)),
            Some((share, window)) => styled(DIM, &t!("status-share", share, window)),
            None => styled(DIM, &t!("status-tokens", tokens = rounded(used))),
        };
        let cost = context.spent.cost_usd.map(draw::dollars).map(|cost| match self.model.spending_limit() {
            Some(limit) => {
                t!("status-cost-of-limit", cost, limit = t!("draw-dollars", amount = decimal(limit, 2)))
            }
            None => cost,
        });
        let cost = cost.map(|cost| styled(DIM, &cost));
        let profile = (self.profile != Profile::Standard).then(|| styled(BOLD, &self.profile.to_string()));
        let mode = Some(self.setting.course.mode()).filter(|mode| *mode != Mode::default());
        let mode = mode.map(|mode| styled(BOLD, &t!("status-mode", mode)));
        let goal =
            self.setting.course.checks.goal().map(|goal| t!("status-goal", goal = draw::spelled(&goal)));
        let goal = goal.map(|goal| styled(DIM, &draw::fitted(&goal, GOAL_COLUMNS)));
        let index = crate::code::Keeper::of(&self.parts.surroundings).and_then(|keeper| keeper.progress());
        let index = index.map(|(done, total)| {
            styled(DIM, &t!("status-indexing", share = percent(done.into(), total.into())))
        });
        let facts = Vec::from_iter([Some(fill), cost, mode, profile, goal, index].into_iter().flatten());
        let line = status_line(&draw::clean(&self.model.origin()), &facts, draw::columns());
        Ok(writeln!(anstream::stdout(), "{line}")?)
    }

    pub(super) async fn show_context(&self) -> Result<()> {
        let (context, columns) = (self.measure().await?, draw::size().0);
        let parts = breakdown(&context, self.parts.toolbox.catalogue().map_or(0, |text| text.len()));
        let used = parts.iter().map(|(_, tokens)| tokens).sum::<u64>();
        let whole = context.window.unwrap_or(used);
        let heading = match context.window {
            Some(window) => t!("status-used-of-window", used, window),
            None => t!("status-used", used),
        };
        let mut out = styled(BOLD, &heading) + "\n";
        let free = context.window.map(|window| (t!("status-free"), window.saturating_sub(used)));
        let names = parts.iter().chain(&free).map(|(name, _)| draw::width(name) + 1).max().unwrap_or(0);
        let room = columns.saturating_sub(names + FIGURE_COLUMNS + 1).min(BAR_COLUMNS) as u64;
        for (index, (name, tokens)) in parts.iter().chain(&free).enumerate() {
            let cells = (tokens * room).div_ceil(whole.max(1)).min(room) as usize;
            let (cell, style) = if index == parts.len() { ("░", DIM) } else { ("█", Style::new()) };
            out += &format!(
                "  {}{tokens:>8}{:>5}% {}\n",
                draw::padded(name, names),
                percent(*tokens, whole),
                styled(style, &cell.repeat(cells))
            );
        }
        let advice = match context.window {
            Some(_) => t!("status-compaction"),
            None => t!("status-no-window"),
        };
        Ok(write!(anstream::stdout(), "{out}{}", draw::readable(&(styled(DIM, &advice) + "\n")))?)
    }
}

/// In a narrow window the model's name gives way: first its provider, and then its end.
fn status_line(origin: &str, facts: &[String], columns: usize) -> String {
    let facts = String::from_iter(facts.iter().map(|fact| styled(DIM, GAP) + fact));
    let room = columns.saturating_sub(draw::width(&facts)).max(8);
    let name = if draw::width(origin) <= room { origin } else { origin.rsplit('/').next().unwrap_or(origin) };
    draw::fitted(&(styled(DIM, &draw::fitted(name, room)) + &facts), columns)
}

/// The tokens of each kind of thing in the next request.
fn breakdown(context: &Context, catalogue: usize) -> [(String, u64); 7] {
    let (mut rules, mut messages, mut results, mut images) = (0, 0, 0, 0);
    for item in &context.items {
        let part = match item {
            Item::User { text } if palisade_rules::is_rules(text) => &mut rules,
            Item::User { .. } | Item::Assistant(_) => &mut messages,
            Item::Tool { .. } => &mut results,
            Item::Image(_) => &mut images,
        };
        *part += window::bytes(std::slice::from_ref(item));
    }
    let parts = [
        (t!("status-system"), context.system.len().saturating_sub(catalogue)),
        (t!("status-tools"), window::prefix_bytes("", &context.tools)),
        (t!("status-catalogue"), catalogue),
        (t!("status-rules"), rules),
        (t!("status-messages"), messages),
        (t!("status-results"), results),
        (t!("status-images"), images),
    ];
    parts.map(|(name, bytes)| (name, tokens(context, bytes)))
}

fn tokens(context: &Context, bytes: usize) -> u64 {
    (bytes as f64 / context.bytes_per_token) as u64
}

fn percent(part: u64, whole: u64) -> u64 {
    (part * 100 + whole / 2) / whole.max(1)
}

/// As in 950, 8.2k, 128k and 1M.
fn rounded(tokens: u64) -> String {
    let (unit, letter) = match tokens {
        ..1000 => return tokens.to_string(),
        1000..999_500 => (1e3, "k"),
        _ => (1e6, "M"),
    };
    let figure = tokens as f64 / unit;
    let has_tenths = figure < 10.0 && !format!("{figure:.1}").ends_with(".0");
    decimal(figure, has_tenths.into()) + letter
}

#[test]
fn counts_are_rounded_and_a_narrow_status_line_keeps_its_figures() {
    assert_eq!([950, 8192, 100_000, 999_999, 1_048_576].map(rounded), ["950", "8.2k", "100k", "1M", "1M"]);
    let line =
        |columns| draw::clean(&status_line("provider/a-long-model", &["9% of 8k".to_owned()], columns));
    assert_eq!(
        [40, 25, 20].map(line),
        ["provider/a-long-model · 9% of 8k", "a-long-model · 9% of 8k", "a-long-m… · 9% of 8k"]
    );
}
