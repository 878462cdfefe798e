//! `palisade run`: one turn with nobody watching.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, bail};
use palisade_agent::Command;

use crate::arguments::Task;
use crate::draw::{self, Screen};
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::workflow::{course, project};
use crate::{choose, input, review};

/// CI systems leave a pipe open that they never write to.
const INPUT_WAIT: Duration = Duration::from_secs(5);

pub(crate) async fn run(setting: &Setting, task: Task) -> Result<Status> {
    let model = choose::model(setting).await?.ok_or_else(|| choose::advice(setting))?;
    let parts = setting.parts(model, false)?;
    let session = setting.session(&parts.surroundings.project)?;
    crate::session::follow_first(&setting.options, &parts.model, &session).await?;
    let prompt = prompt(&task, setting.options.course.until.is_some()).map_err(usage)?;
    // Piped text is a stranger's, so only the task itself can name a skill.
    let named = task.task.first().is_some_and(|word| word.starts_with('/'));
    let expanded = match prompt.split_once(char::is_whitespace).unwrap_or((&prompt, "")) {
        _ if !named => None,
        ("/init", wishes) => Some(project::init(parts.surroundings.workspace.root(), wishes)),
        ("/review", word) if review::is_mode_word(word) => {
            Some(Err(usage(anyhow::anyhow!("here /review reviews code; --review sets the mode"))))
        }
        _ => setting.skills.expand(&setting.rulebook, &prompt).or_else(|| {
            input::refuse_command(&prompt, "`palisade skill list` shows them").err().map(usage).map(Err)
        }),
    };
    let typed = expanded.is_some().then(|| prompt.clone());
    let text = expanded.unwrap_or(Ok(prompt))?;
    // Nor can it attach a file.
    let mentions = input::mentions(&task.task.join(" "), parts.surroundings.workspace.root());
    setting.steering.attach(mentions.map_err(usage)?);
    if let Some(notice) = wiring::overlap_notice(&parts.surroundings.workspace) {
        writeln!(io::stderr(), "{}", draw::clean(&notice))?;
    }

    let profile = setting.profile(Some(&session))?;
    course::check_goal(setting, &session, profile)?;
    let mut signals = Signals::all()?;
    let id = session.id().clone();
    let mut agent = review::begin(setting, &parts, session, profile)?;
    agent.send(Command::Prompt { text, typed });
    let commands = agent.commands.clone();
    // Not on the main thread, which a full pipe can block.
    tokio::spawn(async move {
        signals.next().await;
        drop(commands.send(Command::Cancel));
        signals.next().await;
        std::process::exit(Status::Interrupted as i32);
    });

    let status = if task.json {
        draw::print_events(&mut agent.events).await
    } else {
        Screen::headless(setting.config.display).follow(&mut agent.events, |_, _| Ok(false)).await
    };
    agent.close().await;
    wiring::tell(course::parting(setting));
    crate::review::remind(&parts.surroundings.project, &id);
    wiring::tell(parts.surroundings.close());
    crate::session::record(setting, &id).and(status)
}

fn prompt(Task { task, stdin, .. }: &Task, has_goal: bool) -> Result<String> {
    let task = if task == &["-"] { String::new() } else { task.join(" ") };
    let task = if task.is_empty() && has_goal { "Reach the goal.".to_owned() } else { task };
    let piped = if *stdin || input::is_piped() && (task.is_empty() || input::arrives_within(INPUT_WAIT)?) {
        input::standard(input::MAX_PROMPT_BYTES)?
    } else {
        if input::is_piped() {
            writeln!(
                io::stderr(),
                "No input came in {INPUT_WAIT:?}, so none is used. --stdin waits; </dev/null does not."
            )?;
        }
        String::new()
    };
    match (task.trim(), piped.trim_end()) {
        ("", "") => bail!("there is no task; give one, as in: palisade run \"fix the failing test\""),
        (only, "") | ("", only) => Ok(only.to_owned()),
        (task, piped) => Ok(format!("{task}\n\n<stdin>\n{piped}\n</stdin>")),
    }
}
