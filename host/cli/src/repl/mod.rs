//! The REPL: reads a line, sends it to the agent, and draws the turn.

mod ahead;
mod approval;
mod bang;
mod commands;
mod complete;
mod course;
mod direct;
mod draft;
mod editor;
mod files;
mod folders;
mod history;
mod inbox;
mod jobs;
mod keys;
mod language;
mod meanwhile;
mod memory;
mod model;
mod paste;
mod queue;
mod read;
mod review;
mod sessions;
mod setup;
mod status;
mod tasks;
mod terminal;
mod ticket;
mod typing;
mod undo;
mod voice;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anstyle::Style;
use anyhow::{Result, anyhow};
use palisade_agent::{Command, Handle, Parts, Session, Transcript};
use palisade_model::{Item, Model, Usage};
use palisade_policy::Profile;
use palisade_store::SessionId;
use palisade_words::{retold, t};

use crate::draw::{self, BOLD, DIM, WARNING};
use crate::plugin::Watched;
use crate::review::MAX_IMAGES;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::workflow::project;
use crate::{choose, input, skill};
use ahead::Ahead;
pub(crate) use approval::{agree, answer, ask, ask_trust, confirm};
use editor::Editor;
use history::History;
use terminal::say;
pub(crate) use terminal::{read_line, read_secret};

struct Repl {
    setting: Setting,
    model: Arc<Model>,
    parts: Arc<Parts>,
    agent: Handle,
    session: SessionId,
    profile: Profile,
    ahead: Ahead,
    editor: Editor,
    history: History,
    watched: Vec<Watched>,
    /// How many go with the next message.
    images: usize,
    /// The line that is being obeyed.
    typed: Option<String>,
    /// The names of the models that `/model` has last shown.
    listed: Vec<String>,
}

pub(crate) async fn run(setting: Setting) -> Result<Status> {
    if !input::is_attended() {
        return Err(usage(anyhow!(t!("repl-needs-terminal"))));
    }
    let model = match choose::model(&setting).await? {
        Some(model) => model,
        None => match setup::run(&setting).await {
            Err(error) if error.is::<setup::Left>() => return Ok(Status::Interrupted),
            model => model?,
        },
    };
    let (watched, parts) = (Watched::all(&setting), setting.parts(model, true)?);
    let surroundings = Arc::clone(&parts.surroundings);
    terminal::restore_on_termination(move || wiring::tell(surroundings.close()))?;
    palisade_runtime::Runtime::survey(&parts.surroundings);
    parts.surroundings.chronicle.iter().for_each(|chronicle| chronicle.warm());
    let session = setting.session(&parts.surroundings.project)?;
    crate::session::follow_first(&setting.options, &parts.model, &session).await?;
    let profile = setting.profile(Some(&session))?;
    greet(&parts, &session, profile)?;
    crate::automation::unread(&setting).await.map_or(Ok(()), |line| say(DIM, &line))?;

    let history = History::open(&parts.surroundings)?;
    let (editor, ahead) = typing::begin(&setting, &parts.surroundings, &history)?;
    let mut repl = Repl {
        session: session.id().clone(),
        model: Arc::clone(&parts.model),
        agent: crate::review::begin(&setting, &parts, session, profile)?,
        parts,
        profile,
        ahead,
        editor,
        history,
        watched,
        images: setting.options.review.images.len(),
        typed: None,
        listed: Vec::new(),
        setting,
    };
    let ended = repl.converse().await;
    repl.agent.close().await;
    crate::review::remind(&repl.parts.surroundings.project, &repl.session);
    wiring::tell(repl.parts.surroundings.close());
    crate::session::record(&repl.setting, &repl.session).and(ended).map(|()| Status::Done)
}

fn greet(parts: &Parts, session: &Session, profile: Profile) -> Result<()> {
    let workspace = &parts.surroundings.workspace;
    say(
        BOLD,
        &t!("repl-greeting", version = env!("CARGO_PKG_VERSION"), folder = workspace.root().display()),
    )?;
    say(DIM, &t!("repl-greeting-model", model = parts.model.origin(), profile))?;
    if let Some(notice) = wiring::overlap_notice(workspace) {
        say(WARNING, &retold(&notice))?;
    }
    recall(session)
}

/// Shows where a session stopped.
fn recall(session: &Session) -> Result<()> {
    if let Some(line) = session.typed().lines().next() {
        say(DIM, &format!("\n{}\n> {line:.200}", t!("repl-continuing")))?;
    }
    if let Some(Item::Assistant(reply)) = session.items().last() {
        write!(anstream::stdout(), "{}", draw::render(reply.text().trim()))?;
    }
    // Its process was killed, so no last reply says how the turn ended.
    if !palisade_history::closing(session.items(), "").is_empty() {
        say(WARNING, &t!("draw-interrupted"))?;
    }
    Ok(())
}

impl Repl {
    async fn converse(&mut self) -> Result<()> {
        loop {
            for line in std::mem::take(&mut self.ahead.unrun) {
                say(DIM, &t!("repl-not-run", line = format!("{line:.200}")))?;
                self.remember(&line);
            }
            writeln!(io::stdout())?;
            self.show_status().await?;
            crate::code::Keeper::warm(&self.parts.surroundings);
            // A terminal that has gone ends the input too, and then the draft stays.
            let Some(line) = self.next_line()? else { return Ok(()) };
            self.editor.notepad().save(&self.ahead.unsent(&[]));
            if matches!(line.trim(), "/exit" | "/quit" | "exit" | "quit") {
                return Ok(());
            }
            self.take(&line).await?;
            self.follow_plan().await?;
        }
    }

    async fn obey(&mut self, line: &str) -> Result<()> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match (word, rest.trim()) {
            ("", _) => {}
            ("/help", _) => say(Style::new(), &commands::help(draw::size().0))?,
            ("/editor", rest) => warn(self.compose(rest))?,
            ("/keymap", rest) => warn(self.keymap(rest))?,
            ("/language", rest) => warn(language::obey(rest))?,
            ("/compact", "") => self.ask(Command::Compact).await?,
            (verb @ ("/new" | "/sessions"), rest @ "")
            | (verb @ ("/resume" | "/rename" | "/fork" | "/export"), rest) => {
                warn(self.manage(verb, rest).await)?
            }
            (verb @ ("/undo" | "/rewind" | "/diff"), rest) => warn(self.take_back(verb, rest).await)?,
            (verb @ ("/mode" | "/ask" | "/plan" | "/goal" | "/verify"), rest) => {
                warn(self.set_course(verb, rest).await)?
            }
            ("/context", "") => self.show_context().await?,
            ("/index", "") => warn(crate::code::command::show(&self.parts.surroundings).await)?,
            ("/model", rest) => warn(self.model(rest).await)?,
            ("/review", rest) if self.is_about_review_mode(rest) => warn(self.review(rest).await)?,
            ("/agents", "") => say(Style::new(), &crate::workflow::Roles::of(&self.setting).listing())?,
            ("/image", rest) => warn(self.attach(rest))?,
            ("/voice", rest) => warn(self.voice(rest).await)?,
            ("/jobs", rest) => warn(self.jobs(rest).await)?,
            ("/tasks", rest) => warn(self.tasks(rest).await)?,
            ("/queue", rest) => warn(self.queue(rest).await)?,
            ("/inbox", rest) => warn(self.inbox(rest).await)?,
            ("/memory", rest) => warn(self.memory(rest).await)?,
            ("/read", rest) => warn(self.read(rest).await)?,
            ("/ticket", rest) => warn(self.ticket(rest).await)?,
            ("/folder", rest) => warn(self.folder(rest).await)?,
            ("/profile", "") => say(Style::new(), &t!("repl-profile", profile = self.profile))?,
            ("/profile", name) => match name.parse() {
                Ok(profile) if let Err(refusal) = self.setting.check_profile(profile) => {
                    say(WARNING, &retold(&refusal.to_string()))?
                }
                Ok(profile) => {
                    self.profile = profile;
                    self.ask(Command::SetProfile(profile)).await?;
                }
                Err(_) => say(WARNING, &t!("repl-profile-unknown"))?,
            },
            ("/rules", "") => say(Style::new(), &project::rules(&self.setting, &self.parts, &self.session))?,
            ("/init", wishes) => match project::init(self.parts.surroundings.workspace.root(), wishes) {
                Ok(prompt) => self.prompt(prompt).await?,
                Err(error) => say(WARNING, &cause(&error))?,
            },
            ("/skills", "") => say(Style::new(), &commands::skills(&self.setting))?,
            (
                "/agents" | "/compact" | "/context" | "/index" | "/new" | "/sessions" | "/rules" | "/skills"
                | "/exit" | "/quit",
                _,
            ) => {
                say(WARNING, &t!("repl-takes-nothing", command = word))?;
            }
            _ if let Some(prompt) = self.setting.skills.expand(&self.setting.rulebook, line) => {
                match prompt {
                    Ok(prompt) => self.prompt(prompt).await?,
                    Err(error) => say(WARNING, &cause(&error))?,
                }
            }
            _ if input::command_in(line).is_some() => {
                say(WARNING, &t!("repl-no-command", word = format!("{word:.60}")))?;
                let own = commands::verbs().map(|verb| verb.name);
                let names = Vec::from_iter(own.chain(self.setting.skills.verbs().map(|(name, ..)| name)));
                if let Some(command) = commands::meant(word, &names) {
                    say(WARNING, &t!("repl-did-you-mean", command))?;
                }
            }
            _ => self.prompt(line.to_owned()).await?,
        }
        Ok(())
    }

    /// By all of the session's requests.
    fn spent(&self) -> Usage {
        // Before its first turn, there is no log.
        Transcript::read(&self.parts.surroundings.project, &self.session).unwrap_or_default().spent
    }

    fn attach(&mut self, file: &str) -> Result<()> {
        anyhow::ensure!(!file.is_empty(), t!("repl-name-file", example = "/image screenshot.png"));
        anyhow::ensure!(self.images < MAX_IMAGES, t!("repl-image-limit", count = MAX_IMAGES));
        let image = crate::review::image(&typed_path(file))?;
        say(DIM, &t!("repl-image-attached", name = image.name))?;
        self.agent.send(Command::Attach(image));
        self.images += 1;
        Ok(())
    }

    async fn prompt(&mut self, text: String) -> Result<()> {
        for watched in &mut self.watched {
            if let Err(error) = watched.reload(&self.setting, &self.parts.toolbox) {
                say(WARNING, &t!("repl-build-stays", cause = cause(&error)))?;
            }
        }
        self.images = 0;
        let typed = self.typed.take();
        self.ask(Command::Prompt { text, typed }).await?;
        self.settle(false).await?;
        for used in self.setting.skills.newly_used() {
            if let Err(error) = skill::offer_programs(&self.setting, &used.manifest, true) {
                say(WARNING, &cause(&error))?;
            }
        }
        Ok(())
    }
}

/// A path as it is typed, or as a terminal quotes a file that is dropped on it.
fn typed_path(text: &str) -> PathBuf {
    let unquoted = shell_words::split(text).ok().and_then(|words| <[String; 1]>::try_from(words).ok());
    let path = PathBuf::from(unquoted.map_or(text.to_owned(), |[word]| word));
    crate::config::absolute(path.clone()).unwrap_or(path)
}

/// An error with all of its causes, in the user's language as far as they are known.
fn cause(error: &anyhow::Error) -> String {
    retold(&format!("{error:#}"))
}

/// A command that fails does not end the REPL.
fn warn(outcome: Result<()>) -> Result<()> {
    Ok(outcome.or_else(|error| say(WARNING, &cause(&error)))?)
}
