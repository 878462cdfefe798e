//! Draws events on a terminal, or as plain text. Output is only ever appended, so that scrollback
//! works, and nothing from a model or a tool reaches it with its escape sequences.

mod breaks;
mod calls;
mod checks;
mod columns;
mod console;
mod diff;
mod heading;
mod highlight;
mod json;
mod markdown;
mod need;
mod preview;
mod prose;
mod rows;
mod screen;
mod settings;
mod table;
mod text;
mod typing;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

pub(crate) use calls::trailer;
pub(crate) use columns::{clipped, ending, padded, wrapped};
pub(crate) use console::{columns, has_styles, readable, size};
pub(crate) use diff::{Hunks, diff};
pub(crate) use json::print_events;
pub(crate) use markdown::render;
pub(crate) use need::worded;
pub(crate) use rows::{fitted, width};
pub(crate) use screen::{Screen, dollars, spending};
pub(crate) use settings::Settings;
pub(crate) use text::{clean, spelled};
pub(crate) use typing::Typing;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
const THOUGHT: Style = DIM.italic();
const GOOD: Style = AnsiColor::Green.on_default();
const CODE: Style = AnsiColor::Cyan.on_default();

/// Writes a command's own words on stdout, safe to show whatever they quote.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{}", clean(text))?)
}

/// Whether the terminal understands more than plain text.
pub(crate) fn is_capable_terminal() -> bool {
    palisade_platform::terminal::is_capable()
}

/// `text` in a style. The stream that it is written to drops styles where they are not wanted.
pub(crate) fn styled(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}
