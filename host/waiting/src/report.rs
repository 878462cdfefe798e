//! Tells the model which of its changes have not landed as it made them.

use std::path::Path;

const MAX_DIFF_BYTES: usize = 32 << 10;

/// What a review came to.
#[derive(Clone, Debug, Default)]
pub struct Reviewed {
    /// The files that were written.
    pub written: Vec<String>,
    /// How many still wait.
    pub waiting: usize,
    /// For the model, if anything did not land as it was proposed.
    pub report: Option<String>,
}

/// What has become of each file so far.
#[derive(Default)]
pub struct Report {
    written: Vec<String>,
    lines: String,
    diffs: String,
}

fn quoted(remark: &str) -> String {
    if remark.is_empty() { String::new() } else { format!(" The user: {remark}") }
}

impl Report {
    /// The user has left the file as it is.
    pub fn rejected(&mut self, path: &Path, remark: &str) {
        self.lines += &format!("\n- {}: rejected, and not written.{}", path.display(), quoted(remark));
    }

    /// The file now has this content.
    pub fn written(&mut self, path: &Path, proposed: &[u8], content: &[u8], remark: &str) {
        let name = path.display();
        self.written.push(name.to_string());
        if content != proposed {
            self.lines +=
                &format!("\n- {name}: written in part, or with the user's edits.{}", quoted(remark));
            let diff = palisade_excerpt::diff(proposed, content);
            self.diffs.extend(diff.map(|diff| format!("\nFrom your {name} to what is there now:\n{diff}")));
        }
    }

    /// It could not be written. Returns the same for the user.
    pub fn failed(&mut self, path: &Path, cause: &str) -> String {
        let line = format!("{} is not written: {}.", path.display(), cause.trim_end_matches('.'));
        self.lines += &format!("\n- {line}");
        line
    }

    /// With how many still wait.
    pub fn finish(self, waiting: usize) -> Reviewed {
        let Self { written, lines, diffs } = self;
        let diffs = if diffs.len() > MAX_DIFF_BYTES { "" } else { &diffs };
        let report = (!lines.is_empty()).then(|| {
            format!(
                "In the user's review, these changes did not land as you made them:{lines}{diffs}\n\
                 Read such a file before you change it again, and do not repeat what was rejected."
            )
        });
        Reviewed { written, waiting, report }
    }
}
