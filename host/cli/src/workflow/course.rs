//! The session's mode, check and goal, as the flags, the config and the REPL set them.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow};
use palisade_agent::{Advice, Aide, Desk, Mode, Session};
use palisade_checks::{Checks, Verifier};
use palisade_model::Item;
use palisade_policy::Profile;
use serde::{Deserialize, Deserializer};

use crate::status::usage;
use crate::wiring::Setting;

const MAX_COMMAND_BYTES: usize = 16 << 10;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Flags {
    /// agent (do the work), ask (read-only) or plan (propose first, read-only)
    #[arg(id = "agent_mode", long = "mode", global = true, value_name = "MODE", value_parser = mode)]
    pub(crate) mode: Option<Mode>,
    /// Run this after edits, and have the model fix what fails; or off
    #[arg(long, global = true, value_name = "COMMAND", value_parser = command)]
    pub(crate) verify: Option<String>,
    /// Keep working until this command passes
    #[arg(long, global = true, value_name = "COMMAND", value_parser = command)]
    pub(crate) until: Option<String>,
}

/// In any letter case.
pub(crate) fn mode(name: &str) -> Result<Mode, &'static str> {
    let modes = [Mode::Agent, Mode::Ask, Mode::Plan];
    let is_named = |mode: &Mode| mode.to_string().eq_ignore_ascii_case(name.trim());
    modes.into_iter().find(is_named).ok_or("the modes are agent, ask and plan")
}

pub(crate) fn named<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Mode>, D::Error> {
    mode(&String::deserialize(from)?).map(Some).map_err(serde::de::Error::custom)
}

pub(crate) fn command(line: &str) -> Result<String, &'static str> {
    match line.trim() {
        "" => Err("it takes a command, such as \"cargo test\""),
        long if long.len() > MAX_COMMAND_BYTES => Err("a command has at most 16 KiB; put it in a script"),
        line => Ok(line.to_owned()),
    }
}

/// `None` for the ways to say that there is to be no command.
pub(crate) fn unless_off(line: &str) -> Option<String> {
    let line = line.trim();
    (!line.is_empty() && !line.eq_ignore_ascii_case("off")).then(|| line.replace("\r\n", "\n"))
}

/// What the model is asked, or told, about a goal.
pub(crate) fn task(goal: &str) -> String {
    format!("Work until this command passes, without weakening what it checks: {goal}")
}

/// It outlasts a session.
#[derive(Default)]
pub(crate) struct Course {
    pub(crate) checks: Arc<Checks>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// `None` before the first session.
    session: Option<String>,
    mode: Mode,
    /// The last turn has come to an answer.
    answered: bool,
}

impl Course {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn mode(&self) -> Mode {
        self.state().mode
    }

    /// The agent has to be told too.
    pub(crate) fn set_mode(&self, mode: Mode) {
        self.state().mode = mode;
    }

    /// Whether there is a plan that the user has not been asked about.
    pub(crate) fn take_plan(&self) -> bool {
        let state = &mut *self.state();
        std::mem::take(&mut state.answered) && state.mode == Mode::Plan
    }
}

impl Aide for Course {
    fn begin(&self, _: &Desk) {
        self.state().answered = false;
    }

    fn after_answer<'a>(
        &'a self,
        _: &'a Desk,
        _: &'a [Item],
    ) -> Pin<Box<dyn Future<Output = Option<Advice>> + Send + 'a>> {
        self.state().answered = true;
        Box::pin(async { None })
    }
}

/// The mode that a session is to start in. One that goes on keeps its own, unless the flag says otherwise.
pub(crate) fn mode_of(setting: &Setting, session: &Session) -> Mode {
    let (state, flag) = (setting.course.state(), setting.options.course.mode);
    match flag {
        Some(mode) if state.session.is_none() => mode,
        _ if !session.items().is_empty() => session.mode(),
        _ if state.mode != Mode::Agent => state.mode,
        _ => flag.or(setting.config.mode).unwrap_or_default(),
    }
}

/// As a session starts. Returns its mode.
pub(crate) fn enter(setting: &Setting, session: &Session) -> Mode {
    let (mode, Flags { verify, until, .. }) = (mode_of(setting, session), &setting.options.course);
    let (course, id) = (&setting.course, Some(session.id().to_string()));
    let last = std::mem::replace(&mut *course.state(), State { session: id, mode, answered: false });
    course.checks.set_goal(until.clone().filter(|_| last.session.is_none()));
    if let (None, Some(line)) = (last.session, verify.as_ref().or(setting.config.verify.command.as_ref())) {
        course.checks.set_command(unless_off(line));
    }
    mode
}

/// The memory hears of the checks as it does of the model's own commands.
pub(super) fn aides(setting: &Setting, memory: Arc<dyn Aide>) -> Vec<Arc<dyn Aide>> {
    let (course, settings) = (&setting.course, setting.config.verify.clone());
    let verifier = Verifier::new(settings, Arc::clone(&course.checks), Arc::clone(&memory));
    vec![Arc::clone(course) as _, Arc::new(verifier), memory]
}

/// A headless run that could change nothing would seem to have reached its goal.
pub(crate) fn check_goal(setting: &Setting, session: &Session, profile: Profile) -> Result<()> {
    let obstacle = match mode_of(setting, session) {
        _ if setting.options.course.until.is_none() => return Ok(()),
        Mode::Agent if profile != Profile::Restricted => return Ok(()),
        Mode::Agent => "the restricted profile cannot; add --profile standard".to_owned(),
        mode => format!("{mode} mode cannot; add --mode agent"),
    };
    Err(usage(anyhow!("--until has to change files, and {obstacle}")))
}

/// What the user of a headless run has to know to go on.
pub(crate) fn parting(setting: &Setting) -> Option<String> {
    let course = &setting.course;
    if course.take_plan() {
        let session = course.state().session.clone()?;
        return Some(format!(
            "That is a plan, and nothing has been changed. To carry it out: \
             palisade run --resume {session} --mode agent \"Carry out the plan\""
        ));
    }
    let goal = course.checks.goal()?;
    Some(format!(
        "The goal is not reached. To go on: palisade run --continue --until {}",
        shell_words::quote(&goal)
    ))
}
