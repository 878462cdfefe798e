//! `/mode`, `/ask`, `/plan`, `/goal` and `/verify`, and the questions that a plan and the guard put.

use anstyle::Style;
use anyhow::{Result, anyhow, ensure};
use palisade_agent::{Command, Mode};
use palisade_checks::Adviser;
use palisade_policy::Profile;
use palisade_runtime::{Answer, Caller};
use palisade_words::{retold, t};
use tokio_util::sync::CancellationToken;

use super::Repl;
use super::approval::choose;
use super::terminal::say;
use crate::draw::{DIM, WARNING};
use crate::workflow::course;

const APPROVED: &str = "The plan is approved. Carry it out.";

fn describe(mode: Mode) -> String {
    match mode {
        Mode::Agent => t!("repl-mode-agent"),
        Mode::Ask => t!("repl-mode-ask"),
        Mode::Plan => t!("repl-mode-plan"),
    }
}

/// The guard's question. `None` if the user interrupts.
pub(super) fn ask_onward(cause: &str) -> Result<Option<Answer>> {
    say(WARNING, &format!("  {}", t!("repl-guard-paused", cause = retold(cause))))?;
    let answer = |(letter, instead)| if letter == 'y' { Answer::Once } else { Answer::Reject(instead) };
    let choices = [
        format!("y {}", t!("repl-guard-go-on")),
        format!("n {}", t!("repl-guard-stop")),
        format!("n {}", t!("repl-guard-instead")),
    ];
    Ok(choose(&choices)?.map(answer))
}

impl Repl {
    pub(super) async fn set_course(&mut self, verb: &str, rest: &str) -> Result<()> {
        let now = self.setting.course.mode();
        match (verb, rest) {
            ("/mode", "") => say(Style::new(), &t!("repl-mode", mode = now, meaning = describe(now)))?,
            ("/mode", name) => {
                self.announce(course::mode(name).map_err(|_| anyhow!(t!("repl-mode-unknown")))?)?
            }
            ("/ask", "") => self.announce(Mode::Ask)?,
            ("/ask", question) => {
                self.enter(Mode::Ask);
                let asked = self.prompt(question.to_owned()).await;
                // An answer is no plan.
                self.setting.course.take_plan();
                self.enter(now);
                asked?;
            }
            ("/plan", task) => {
                self.announce(Mode::Plan)?;
                if !task.is_empty() {
                    self.prompt(task.to_owned()).await?;
                }
            }
            ("/goal", line) => self.goal(line).await?,
            (_, line) => self.verify(line).await?,
        }
        Ok(())
    }

    fn enter(&self, mode: Mode) {
        self.setting.course.set_mode(mode);
        self.agent.send(Command::SetMode(mode));
    }

    fn announce(&self, mode: Mode) -> Result<()> {
        self.enter(mode);
        Ok(say(DIM, &t!("repl-mode-now", mode, meaning = describe(mode)))?)
    }

    async fn goal(&mut self, line: &str) -> Result<()> {
        let checks = &self.setting.course.checks;
        let said = match (course::unless_off(line), checks.goal()) {
            (None, None) => t!("repl-goal-none"),
            (None, Some(goal)) if line.is_empty() => t!("repl-goal", goal),
            (None, Some(_)) => {
                checks.set_goal(None);
                self.agent.send(Command::Tell("The user has dropped the goal.".to_owned()));
                t!("repl-goal-dropped")
            }
            (Some(goal), _) => {
                let goal = course::command(&goal)
                    .map_err(|cause| anyhow!(t!("repl-goal-refused", cause = retold(cause))))?;
                ensure!(
                    self.profile != Profile::Restricted,
                    t!("repl-goal-first", command = "/profile standard")
                );
                ensure!(
                    self.setting.course.mode() != Mode::Ask,
                    t!("repl-goal-first", command = "/mode agent")
                );
                checks.set_goal(Some(goal.clone()));
                return self.prompt(course::task(&goal)).await;
            }
        };
        Ok(say(Style::new(), &said)?)
    }

    async fn verify(&self, line: &str) -> Result<()> {
        let checks = &self.setting.course.checks;
        if !line.is_empty() {
            let line = course::command(line)
                .map_err(|cause| anyhow!(t!("repl-verify-refused", cause = retold(cause))))?;
            checks.set_command(course::unless_off(&line));
        }
        let (adviser, cancel) = (Adviser::default(), &CancellationToken::new());
        let caller = Caller { runtime: &self.parts.runtime, scope: &self.agent.scope, turn: 0, cancel };
        let in_force = checks.in_force(&self.setting.config.verify, &adviser, caller).await;
        let said = match in_force.map_err(|failure| anyhow!(failure.text))? {
            Some(command) if line.is_empty() => t!("repl-verify", command),
            Some(command) => t!("repl-verify-now", command),
            None => {
                let guess = adviser.guess(caller).await.ok().flatten().unwrap_or("COMMAND".to_owned());
                t!("repl-verify-none", command = guess)
            }
        };
        Ok(say(Style::new(), &said)?)
    }

    /// After each line. A plan is carried out only on an answer that was typed after the question.
    pub(super) async fn follow_plan(&mut self) -> Result<()> {
        while self.setting.course.take_plan() {
            self.await_pause()?;
            say(WARNING, &format!("\n  {}", t!("repl-plan-ask")))?;
            let choices = [
                format!("y {}", t!("repl-plan-yes")),
                format!("r {}", t!("repl-plan-revise")),
                format!("n {}", t!("repl-plan-no")),
            ];
            let mut answer = choose(&choices)?;
            while matches!(&answer, Some(('r', words)) if words.is_empty()) {
                say(DIM, &format!("  {}", t!("repl-plan-say-what")))?;
                answer = choose(&choices)?;
            }
            match answer {
                Some(('y', _)) => {
                    self.announce(Mode::Agent)?;
                    self.prompt(APPROVED.to_owned()).await?;
                }
                Some(('r', words)) => self.prompt(format!("Revise the plan: {words}")).await?,
                other => {
                    self.ahead.give_back([]);
                    let reason = other.map(|(_, reason)| reason).unwrap_or_default();
                    let reason = self.parts.surroundings.scrub(&reason);
                    let note = format!("The user has not approved that plan. {reason}");
                    self.agent.send(Command::Tell(note.trim_end().to_owned()));
                    say(DIM, &t!("repl-plan-rejected"))?;
                }
            }
        }
        Ok(())
    }
}
