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

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anstyle::Style;
use anyhow::{Result, anyhow};
use palisade_agent::{Command, Handle, Parts, Session, Transcript};
use palisade_model::{Item, Model, Usage};
use palisade_policy::Profile;
use palisade_store::SessionId;

use crate::draw::{self, BOLD, DIM, WARNING};
use crate::plugin::Watched;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::workflow::project;
use crate::{choose, input, skill};
use ahead::Ahead;
pub(crate) use approval::{answer, ask, ask_trust, confirm};
use editor::Editor;
use history::History;
use terminal::say;
pub(crate) use terminal::{read_line, read_secret};

/// The one table of commands, which `/help` and completion both read. [`commands`] has its form.
const HELP: &str = "\
/mode [agent|ask|plan]  Show the mode, or change it
/ask [QUESTION]   Ask one question read-only, or stay in ask mode
/plan [TASK]      Have a plan proposed, to approve before anything changes
/goal [COMMAND|off]  Keep working until a command passes
/verify [COMMAND|off]  Run a check after edits, and have failures fixed
/diff [session]   Show the last turn's changes, or the session's
/undo [redo]      Take back the last turn's changes to files, or that undo
/rewind [TURN]    Go back to before a turn: files, conversation or both
/agents           List the subagents' roles
/model [NAME]     List the models with their prices and health, or switch
/new              Start a new session
/sessions         List this folder's sessions
/resume SESSION   Go on with another, by its name or the end of its id
/rename NAME      Name this one
/fork [NAME]      Go on in a copy of it
/export FILE      Write it to a new Markdown file, or as a recording to a .json one
/compact          Summarise it, to make room in the model's window
/context          Show what fills that window
/index            Show what the index of the code holds, or how far it has got
/image FILE       Send a picture with the next message
/review [RANGE|FILE]  Show the changes that wait for you, or else have code reviewed
/review [mode|off|each|set]  Show or choose when you are asked about changes
/folder [remove] [PATH]  List the session's folders, add one, or take one away
/jobs [stop] [NAME]  List what runs in the background, show one's output, or stop it
/tasks [all|add|done|remove] [WORDS]  List this project's tasks, or change one
/queue [add|show|cancel|continue|apply|approve|deny] [ID]  List the tasks that run in worktrees of their own, or act on one
/inbox [all|clear] [NUMBER]  List what automations and tasks have reported, or show one
/memory [search|show|add|update|remove|sync] [WORDS]  List the notes that last across sessions, or change one
/read [fresh|clear] [ADDRESS]  Show a web page, or list those that have been read; a number shows one again
/ticket [KEY]     Pick a ticket, start its branch, and give it to the model
/profile [restricted|standard|trusted]  Show the profile, or change it
/rules            Show the rules files, and which of them the model gets
/init [WISHES]    Have the model draft AGENTS.md
/SKILL [WORDS]    Use a skill
/skills           List them
/editor [WORDS]   Write the message in $VISUAL or $EDITOR, as Ctrl-X Ctrl-E does
/keymap [emacs|vi]  Show which keys edit the message, or change them
/help             Show this
/exit, /quit      Leave, as Ctrl-D does; `palisade --continue` comes back
@FILE[:10-40]     Attach a file, or some of its lines
!COMMAND          Run it yourself, unconfined; with !! the model gets its output
Tab               Complete a command or a path
Alt-Enter         Add a line to the message, as \\ and Enter do
Up, Ctrl-R        Recall an earlier message
Enter, Tab        During a turn: steer it with a message, or queue one for after it
Ctrl-C, Esc       Stop the turn. At the prompt, Ctrl-C clears the line";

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
}

pub(crate) async fn run(setting: Setting) -> Result<Status> {
    if input::is_piped() || !io::stdout().is_terminal() {
        return Err(usage(anyhow!("the REPL needs a terminal; in a script or a pipe, use `palisade run`")));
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
    parts.runtime.warm(&parts.toolbox);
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
    say(BOLD, &format!("Palisade {} in {}", env!("CARGO_PKG_VERSION"), workspace.root().display()))?;
    say(DIM, &format!("{}, {profile} profile. /help lists the commands.", parts.model.origin()))?;
    if let Some(notice) = wiring::overlap_notice(workspace) {
        say(WARNING, &notice)?;
    }
    recall(session)
}

/// Shows where a session stopped.
fn recall(session: &Session) -> Result<()> {
    if let Some(line) = session.request().lines().next() {
        say(DIM, &format!("\nContinuing after:\n> {line:.200}"))?;
    }
    if let Some(Item::Assistant(reply)) = session.items().last() {
        write!(anstream::stdout(), "{}", draw::render(reply.text().trim()))?;
    }
    Ok(())
}

impl Repl {
    async fn converse(&mut self) -> Result<()> {
        loop {
            for line in std::mem::take(&mut self.ahead.unrun) {
                say(DIM, &format!("Not run, and in the history: {line:.200}"))?;
                self.remember(&line);
            }
            writeln!(io::stdout())?;
            self.show_status().await?;
            crate::code::Keeper::warm(&self.parts.surroundings);
            // A terminal that has gone ends the input too, and then the draft stays.
            let Some(line) = self.next_line()? else { return Ok(()) };
            self.editor.notepad().save(&self.ahead.unsent(&[]));
            if matches!(line.trim(), "/exit" | "/quit") {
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
            ("/jobs", rest) => warn(self.jobs(rest).await)?,
            ("/tasks", rest) => warn(self.tasks(rest).await)?,
            ("/queue", rest) => warn(self.queue(rest).await)?,
            ("/inbox", rest) => warn(self.inbox(rest).await)?,
            ("/memory", rest) => warn(self.memory(rest).await)?,
            ("/read", rest) => warn(self.read(rest).await)?,
            ("/ticket", rest) => warn(self.ticket(rest).await)?,
            ("/folder", rest) => warn(self.folder(rest).await)?,
            ("/profile", "") => say(Style::new(), &format!("The profile is {}.", self.profile))?,
            ("/profile", name) => match name.parse() {
                Ok(profile) if let Err(refusal) = self.setting.check_profile(profile) => {
                    say(WARNING, &refusal.to_string())?
                }
                Ok(profile) => {
                    self.profile = profile;
                    self.ask(Command::SetProfile(profile)).await?;
                }
                Err(known) => say(WARNING, &format!("There is no such profile: {known}."))?,
            },
            ("/rules", "") => say(Style::new(), &project::rules(&self.setting, &self.parts, &self.session))?,
            ("/init", wishes) => match project::init(self.parts.surroundings.workspace.root(), wishes) {
                Ok(prompt) => self.prompt(prompt).await?,
                Err(error) => say(WARNING, &format!("{error:#}"))?,
            },
            ("/skills", "") => say(Style::new(), &self.setting.skills.commands())?,
            (
                "/agents" | "/compact" | "/context" | "/index" | "/new" | "/sessions" | "/rules" | "/skills"
                | "/exit" | "/quit",
                _,
            ) => {
                say(WARNING, &format!("{word} takes nothing after it."))?;
            }
            _ if let Some(prompt) = self.setting.skills.expand(&self.setting.rulebook, line) => {
                match prompt {
                    Ok(prompt) => self.prompt(prompt).await?,
                    Err(error) => say(WARNING, &format!("{error:#}"))?,
                }
            }
            // A path, as in "/etc is full", starts a message.
            _ if word
                .strip_prefix('/')
                .is_some_and(|name| name.chars().all(|c| c.is_alphabetic() || c == '-'))
                && (rest.is_empty() || !std::path::Path::new(word).exists()) =>
            {
                say(
                    WARNING,
                    &format!(
                        "{word:.60} is not a command. /help lists them, and \\{word:.60} starts a message."
                    ),
                )?;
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

    fn attach(&self, file: &str) -> Result<()> {
        anyhow::ensure!(!file.is_empty(), "Name a file, as in: /image screenshot.png");
        let image = crate::review::image(&typed_path(file))?;
        say(DIM, &format!("{} goes with your next message.", image.name))?;
        self.agent.send(Command::Attach(image));
        Ok(())
    }

    async fn prompt(&mut self, text: String) -> Result<()> {
        for watched in &mut self.watched {
            if let Err(error) = watched.reload(&self.setting, &self.parts.toolbox) {
                say(WARNING, &format!("The earlier build stays: {error:#}"))?;
            }
        }
        self.ask(Command::Prompt(text)).await?;
        self.settle(false).await?;
        for used in self.setting.skills.newly_used() {
            if let Err(error) = skill::offer_programs(&self.setting, &used.manifest, true) {
                say(WARNING, &format!("{error:#}"))?;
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

/// A command that fails does not end the REPL.
fn warn(outcome: Result<()>) -> Result<()> {
    Ok(outcome.or_else(|error| say(WARNING, &format!("{error:#}")))?)
}
