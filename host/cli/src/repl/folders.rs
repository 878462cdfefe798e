//! `/folder`.

use anstyle::Style;
use anyhow::{Result, ensure};
use palisade_agent::Command;
use palisade_platform::path::Canonical;
use palisade_words::t;

use super::terminal::say;
use super::{Repl, typed_path};
use crate::review;

impl Repl {
    pub(super) async fn folder(&mut self, rest: &str) -> Result<()> {
        let mut folders = self.setting.chosen.get().folders.clone();
        let (verb, path) = match rest.split_once(char::is_whitespace).unwrap_or((rest, "")) {
            (verb @ ("add" | "remove"), path) => (verb, path.trim()),
            _ => ("", rest),
        };
        ensure!(verb.is_empty() || !path.is_empty(), t!("repl-folder-name", verb));
        if verb == "remove" {
            // What it would write there could then be neither seen nor accepted.
            self.settle(true).await?;
            let named = typed_path(path);
            let root = named.canonical().unwrap_or(named);
            ensure!(folders.contains(&root), t!("repl-folder-unknown", folder = root.display()));
            folders.retain(|folder| *folder != root);
        } else if !path.is_empty() {
            review::folders::add(&self.setting, &self.parts.surroundings, &mut folders, &typed_path(path))?;
        }
        self.agent.send(Command::SetFolders(folders.clone()));
        let mut text =
            format!("{}\n  {}", t!("repl-folder-list"), self.parts.surroundings.workspace.root().display());
        text.extend(folders.iter().map(|folder| format!("\n  {}", folder.display())));
        self.setting.chosen.get().folders = folders;
        Ok(say(Style::new(), &text)?)
    }
}
