//! What passes only between a session and an editor: whole changes, and the text that is not saved.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Proposed, Report};

/// Above what the `patch` tool takes.
const MAX_FILES: usize = 256;
const HEADERS: [&str; 6] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:", "rename from ", "rename to "];

/// The errands that an editor can run.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Editor {
    /// [`Errand::Read`].
    pub reads: bool,
    /// [`Errand::Save`].
    pub saves: bool,
}

/// What a session tells an editor, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Bulletin {
    /// What any front end is told. It is written bare.
    #[serde(skip)]
    Report(Box<Report>),
    /// Follows a `file_changed` event, with that call's id, if the file is text of at most 1 MiB.
    Changed(String, Proposed),
    /// With a number for its [`Order::Ran`](crate::Order::Ran).
    Errand(u64, Errand),
}

/// Each is about the file at an absolute path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Errand {
    /// Give its text as the user sees it.
    Read(PathBuf),
    /// Save it with this text, which it has just given.
    Save(PathBuf, String),
}

/// The files that a call of `read`, `write`, `edit` or `patch` names, as it spells them.
pub fn named_files(tool: &str, arguments: &Value) -> Vec<String> {
    match tool {
        "read" | "write" | "edit" => Vec::from_iter(arguments["path"].as_str().map(str::to_owned)),
        "patch" => {
            let patch = ["patch", "input", "diff"].into_iter().find_map(|name| arguments[name].as_str());
            patched(patch.unwrap_or_default())
        }
        _ => Vec::new(),
    }
}

/// From the headers alone. The tool does the checking, and a file that is missed here is only not saved first.
fn patched(patch: &str) -> Vec<String> {
    fn bare<'a>(name: &'a str, prefix: &str) -> &'a str {
        let name = name.split('\t').next().unwrap_or_default().trim().trim_matches('"');
        name.strip_prefix(prefix).unwrap_or(name)
    }
    let mut files = Vec::new();
    for (line, next) in patch.lines().zip(patch.lines().skip(1).chain([""])) {
        let header = HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(str::trim);
        let pair = line.strip_prefix("--- ").zip(next.strip_prefix("+++ "));
        for name in pair.into_iter().flat_map(|(old, new)| [bare(old, "a/"), bare(new, "b/")]).chain(header) {
            if !["", "/dev/null"].contains(&name) && files.len() < MAX_FILES && !files.contains(&name) {
                files.push(name);
            }
        }
    }
    files.into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_run_of_sections_names_each_of_their_files_once() {
        let sections: [(&str, &[&str]); 6] = [
            ("--- a/é f.rs\t2024\r\n+++ b/é f.rs\r\n@@\n-a\n+b\n", &["é f.rs"]),
            ("--- /dev/null\n+++ b/new\n@@\n+a\n", &["new"]),
            ("diff --git a/x b/y\nrename from x\nrename to y\n", &["x", "y"]),
            ("*** Update File: x \n*** Move to: z\n@@\n--- a comment\n b\n", &["x", "z"]),
            ("*** Delete File: gone\n", &["gone"]),
            ("*** Add File:\n+*** Add File: quoted\n", &[]),
        ];
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..500 {
            let (mut patch, mut expected) = (String::new(), Vec::<&str>::new());
            for (text, names) in (0..random.usize(..6)).map(|_| sections[random.usize(..sections.len())]) {
                patch += text;
                expected.extend(Vec::from_iter(names.iter().filter(|name| !expected.contains(name))));
            }
            assert_eq!(patched(&patch), expected, "{patch}");
        }
    }
}
