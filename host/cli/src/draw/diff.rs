//! How a change to a file looks: what goes is red, and what comes and stays is highlighted.

use palisade_words::t;

use super::calls::{LINE_CHARACTERS, indented, left_out};
use super::highlight::Highlighter;
use super::text::{shortened, spelled};
use super::{BAD, DIM, GOOD, styled};

const DIFF_LINES: usize = 200;

/// Styles the lines of one file's hunks, in order.
pub(crate) struct Hunks(Option<Highlighter>);

impl Hunks {
    pub(crate) fn of(path: &str) -> Self {
        Self(Highlighter::for_file(path))
    }

    /// Takes a line that is safe to print, with its sign.
    pub(crate) fn line(&mut self, line: &str) -> String {
        match (line.split_at_checked(1), &mut self.0) {
            (Some(("+", code)), Some(colours)) => styled(GOOD.bold(), "+") + &colours.line(code, GOOD),
            (Some((" ", code)), Some(colours)) => format!(" {}", colours.line(code, DIM)),
            (Some(("+", _)), None) => styled(GOOD, line),
            (Some(("-", _)), _) => styled(BAD, line),
            (_, colours) => {
                colours.iter_mut().for_each(Highlighter::restart);
                styled(DIM, line)
            }
        }
    }
}

pub(crate) fn diff(path: &str, diff: Option<&str>) -> String {
    let Some(diff) = diff else {
        return indented(DIM, &t!("draw-no-diff", path = spelled(path)));
    };
    let mut hunks = Hunks::of(path);
    let draw = |line: &str| format!("  {}\n", hunks.line(&spelled(&shortened(line, LINE_CHARACTERS))));
    diff.lines().take(DIFF_LINES).map(draw).collect::<String>()
        + &left_out(diff.lines().count().saturating_sub(DIFF_LINES))
}
