//! From the keyboard to a line to obey: what was queued, or else the prompt.

use std::io;
use std::sync::Arc;

use anstyle::Style;
use anyhow::{Context, Result, anyhow, bail};
use palisade_runtime::Surroundings;
use palisade_words::t;

use super::ahead::Ahead;
use super::complete::Completion;
use super::draft::Draft;
use super::editor::{Editor, Entry};
use super::history::History;
use super::terminal::{self, say};
use super::{Repl, bang, cause, commands, paste, warn};
use crate::config::Keymap;
use crate::draw::{DIM, WARNING};
use crate::input;
use crate::skill::{self, Library};
use crate::wiring::{self, Setting};

/// The editor with the history in it, and any draft that an earlier REPL has left.
pub(super) fn begin(
    setting: &Setting,
    surroundings: &Arc<Surroundings>,
    history: &History,
) -> Result<(Editor, Ahead)> {
    let taken =
        Draft::take(surroundings).inspect_err(|error| tracing::warn!("drafts are not kept: {error:#}"));
    let (draft, text) = taken.ok().unzip();
    let completion = Completion::new(setting, surroundings);
    let mut editor = Editor::new(completion, draft, setting.config.keymap.unwrap_or_default())?;
    for message in history.entries() {
        let line = editor.notepad().pastes.fold(message);
        editor.recall(&line)?;
    }
    let text = editor.notepad().pastes.fold(&text.unwrap_or_default());
    Ok((editor, Ahead { text, ..Ahead::default() }))
}

impl Repl {
    /// `None` at the end of the input.
    pub(super) fn next_line(&mut self) -> Result<Option<String>> {
        if let Some(line) = self.ahead.queued.pop_front() {
            say(Style::new(), &format!("> {line}"))?;
            return Ok(Some(line));
        }
        loop {
            let (before, after) =
                (std::mem::take(&mut self.ahead.text), std::mem::take(&mut self.ahead.after));
            match self.editor.read(&before, &after)? {
                Entry::Line(line) => return Ok(Some(line)),
                Entry::Compose(line) => {
                    let text = self.editor.notepad().pastes.unfold(&line);
                    warn(self.compose(&text))?;
                }
                Entry::Interrupt => {
                    return Ok(say(DIM, &t!("repl-how-to-leave")).map(|()| Some(String::new()))?);
                }
                Entry::End => return Ok(None),
            }
        }
    }

    /// A line that cannot be used goes back to the prompt.
    pub(super) async fn take(&mut self, line: &str) -> Result<()> {
        let message = self.editor.notepad().pastes.unfold(line.trim());
        self.remember(line);
        // Only what the user could see starts a command, and not the text behind a label.
        if let Some((command, shared)) = bang::parse(line).and(bang::parse(&message)) {
            let ran = self.run_own(command, shared);
            if matches!(ran, Ok(false)) {
                self.ahead.give_back([line.to_owned()]);
            }
            return warn(ran.map(drop));
        }
        let whole = self.editor.notepad().pastes.check(line);
        match whole.and_then(|()| input::mentions(&message, self.parts.surroundings.workspace.root())) {
            Ok(mentions) => self.setting.steering.attach(mentions),
            Err(error) => {
                self.ahead.give_back([line.to_owned()]);
                return Ok(say(WARNING, &t!("repl-given-back", cause = cause(&error)))?);
            }
        }
        self.typed = Some(message.clone());
        let obeyed = match line.trim_start().as_bytes() {
            [b'/', ..] | [] => {
                warn(self.find_new_skills(&message))?;
                self.obey(&message).await
            }
            [b'\\', b'!' | b'/', ..] => self.prompt(message[1..].to_owned()).await,
            _ => self.prompt(message).await,
        };
        self.typed = None;
        self.setting.steering.take_all();
        obeyed
    }

    /// For `/skills`, and for a command that is not known, as the model may just have written it.
    fn find_new_skills(&mut self, line: &str) -> Result<()> {
        let Some(word) = line.split_whitespace().next() else { return Ok(()) };
        let Setting { home, rulebook, folder, config, skills, .. } = &mut self.setting;
        let is_own = word != "/skills" && commands::verbs().any(|verb| verb.name == word);
        if is_own || skills.verbs().any(|(name, ..)| name == word) {
            return Ok(());
        }
        let now = Library::of(skill::find(home, rulebook, &wiring::root()?), folder, config);
        wiring::tell(skills.adopt(now, rulebook, &self.parts.toolbox)?);
        self.editor.notepad().completion.know_skills(skills);
        Ok(())
    }

    pub(super) fn remember(&mut self, line: &str) {
        if line.starts_with(' ') {
            return;
        }
        let message = self.editor.notepad().pastes.unfold(line);
        if let Err(error) = self.editor.recall(line).and_then(|()| self.history.add(&message)) {
            tracing::warn!("the prompt is not in the history: {error:#}");
        }
    }

    /// Puts a text at the next prompt.
    pub(super) fn offer(&mut self, text: &str) {
        self.ahead.text = self.editor.notepad().pastes.fold(&paste::cleaned(text));
    }

    /// What the user's editor makes of the text comes back to the prompt, unsent.
    pub(super) fn compose(&mut self, text: &str) -> Result<()> {
        self.offer(text);
        // The system's temporary folder can be open to a command that is still running.
        let folder = self.parts.surroundings.project.path("drafts");
        palisade_store::create_folder(&folder)?;
        let mut file = tempfile::Builder::new().prefix("message-").suffix(".md").tempfile_in(folder)?;
        io::Write::write_all(&mut file, text.as_bytes())?;
        terminal::lend(|| input::edit(file.path()))?
            .map_err(|error| anyhow!(t!("repl-edit-failed", cause = cause(&error))))?;
        let edited = input::file(file.path(), input::MAX_PROMPT_BYTES).and_then(|bytes| {
            String::from_utf8(bytes)
                .ok()
                .filter(|text| !text.contains('\0'))
                .with_context(|| t!("repl-edit-not-utf8"))
        });
        match edited {
            Ok(edited) => self.offer(edited.trim_end()),
            Err(error) => {
                let (_, path) = file.keep()?;
                bail!(t!("repl-edit-kept", path = path.display(), cause = cause(&error)))
            }
        }
        Ok(())
    }

    pub(super) fn keymap(&mut self, name: &str) -> Result<()> {
        if name.is_empty() {
            return Ok(say(Style::new(), &t!("repl-keymap", name = self.editor.keymap().name()))?);
        }
        let keymap: Keymap = name.parse().map_err(|_| anyhow!(t!("repl-keymap-unknown")))?;
        self.editor.set_keymap(keymap);
        let name = keymap.name();
        Ok(say(Style::new(), &t!("repl-keymap-now", name))?)
    }
}
