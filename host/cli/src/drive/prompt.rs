//! Turns a user's message into what the agent is asked.

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use palisade_agent::Command;
use palisade_drive::{Message, Report, Role, Verb};
use palisade_model::Image;

use super::{Driven, report};
use crate::undo::{self, Way};
use crate::wiring::Setting;
use crate::workflow::project;
use crate::{input, review};

/// Besides the skills.
const OWN: [[&str; 3]; 4] = [
    ["compact", "", "Summarise the conversation, to make room in the model's window"],
    ["init", "WISHES", "Have the model draft AGENTS.md"],
    ["undo", "keep or redo", "Take back the last turn's changes to files"],
    ["waiting", "", "Review the changes that wait for you"],
];

/// What has become of a prompt.
pub(super) enum Begun {
    /// The agent has it, and an event will end it.
    Running,
    /// It took no agent.
    Over,
}

pub(super) fn verbs(setting: &Setting) -> Vec<Verb> {
    let own = OWN.into_iter().map(|words| words.map(str::to_owned).into());
    let verb =
        |(name, hint, about): (String, _, _)| Verb { name: name.trim_start_matches('/').into(), hint, about };
    own.chain(setting.skills.verbs()).map(verb).collect()
}

fn checked(Image { name, data, .. }: Image) -> Result<Image> {
    let checked = BASE64_STANDARD.decode(data).map_err(|_| "it is not base64".to_owned());
    let checked = checked.and_then(|bytes| Image::checked(&name, &bytes).map_err(|cause| cause.to_string()));
    checked.map_err(|cause| anyhow::anyhow!("cannot send {name}: {cause}"))
}

impl Driven {
    pub(super) fn begin(&self, Message { text, context, images }: Message) -> Result<Begun> {
        let (root, setting) = (self.parts.surroundings.workspace.root(), &self.setting);
        let mentions = input::mentions(&text, root)?;
        let line = text.trim();
        let text = match line.split_once(char::is_whitespace).unwrap_or((line, "")) {
            ("/compact", _) => return self.command(Command::Compact),
            ("/waiting", _) => return self.command(Command::Review { again: true }),
            ("/undo", rest) => return self.undo(rest).map(|()| Begun::Over),
            ("/init", wishes) => project::init(root, wishes)?,
            _ => setting.skills.expand(&setting.rulebook, line).unwrap_or_else(|| {
                input::refuse_command(line, "typing / lists them").map(|()| text.clone())
            })?,
        };
        let typed = (text.trim() != line).then(|| line.to_owned());
        // Providers refuse a message with no text.
        let is_bare = line.is_empty() && !images.is_empty();
        let text = self.joined(if is_bare { "[An image.]".to_owned() } else { text }, &context)?;
        ensure!(images.len() <= review::MAX_IMAGES, "a message can have {} images", review::MAX_IMAGES);
        for image in images.into_iter().map(checked).collect::<Result<Vec<_>>>()? {
            self.agent.send(Command::Attach(image));
        }
        setting.buffers.iter().for_each(|buffers| buffers.expect(&mentions));
        setting.steering.attach(mentions);
        self.command(Command::Prompt { text, typed })
    }

    fn joined(&self, text: String, context: &[String]) -> Result<String> {
        let context = context.iter().map(|text| self.agent.scope.scrub(text));
        let whole = Vec::from_iter([text].into_iter().chain(context)).join("\n\n");
        ensure!(!whole.trim().is_empty(), "the message is empty");
        ensure!(
            whole.len() <= input::MAX_PROMPT_BYTES,
            "a message has at most 1 MiB, with the text attached to it"
        );
        Ok(whole)
    }

    fn command(&self, command: Command) -> Result<Begun> {
        self.agent.commands.send(command)?;
        Ok(Begun::Running)
    }

    fn undo(&self, rest: &str) -> Result<()> {
        let launch = self.setting.options.launch.as_ref();
        ensure!(
            launch.is_some_and(|launch| launch.roles.contains(&Role::Write)),
            "/undo takes the write role"
        );
        // An editor can add the active file to any message.
        let words = rest.split('@').next().unwrap_or_default().to_lowercase();
        let (way, keep) = match Vec::from_iter(words.split_whitespace())[..] {
            [] => (Way::Undo, false),
            ["keep"] => (Way::Undo, true),
            ["redo"] => (Way::Redo, false),
            ["redo", "keep"] => (Way::Redo, true),
            _ => bail!("/undo takes back the last turn's changes, and `/undo redo` the last undo"),
        };
        let session = self.agent.scope.session().to_string();
        let (account, done) = undo::unasked(&self.setting, &self.parts.surroundings, &session, way, keep)?;
        if let Some(note) = done.note {
            self.agent.send(Command::Tell(note));
        }
        ensure!(done.is_whole, "{account}");
        report(&Report::Notice(account))
    }

    pub(super) fn steer(&self, Message { text, context, images }: Message) -> Result<()> {
        ensure!(self.busy, "no turn is running");
        ensure!(images.is_empty(), "an image can only begin a turn; send it when this one has ended");
        let mentions = input::mentions(&text, self.parts.surroundings.workspace.root())?;
        self.setting.steering.send(self.joined(text, &context)?, mentions);
        Ok(())
    }
}
