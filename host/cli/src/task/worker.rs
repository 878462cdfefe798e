//! The processes that run tasks: the embedded queue's runner, and `palisade worker`.

use anyhow::{Result, anyhow};
use palisade_queue::{Queue, Runner, Setup};

use super::settings::Slots;
use super::{failure, machine};
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::Setting;
use crate::{codebuddy, drive, folder};

#[derive(clap::Args)]
pub(crate) struct Worker {
    /// What its tasks show as their worker [default: the machine's name and the process's id]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// How many tasks it has at once, from 1 to 10 [default: queue.slots, or 3]
    #[arg(long, value_name = "N", value_parser = slots)]
    slots: Option<Slots>,
    /// Let anybody who can reach the queue allow what this machine's policy asks about
    #[arg(long)]
    take_answers: bool,
}

fn slots(count: &str) -> Result<Slots, &'static str> {
    count.parse::<i64>().unwrap_or(0).try_into()
}

fn runner(setting: &Setting, worker: Option<String>, takes_answers: bool) -> Result<Runner> {
    let settings = &setting.config.queue;
    let own_files = [folder::CONFIG, codebuddy::FILE].iter().chain(palisade_rules::Ignores::NAMES);
    Ok(Runner {
        program: drive::driver()?.program,
        worker,
        lease: settings.lease(),
        patience: settings.patience(),
        takes_answers,
        models: settings.models.clone(),
        own_files: own_files.map(|&name| name.to_owned()).collect(),
    })
}

pub(super) async fn drain(setting: &Setting) -> Result<Status> {
    // Its input is the pipe that tasks' keys come by, which no program that it starts may get.
    let _pipe = palisade_platform::pipe::take_input()?;
    let (queue, stop) = (Queue::new(machine::setup(setting, &[], None)?), Signals::all()?.cancelling());
    runner(setting, None, true)?.drain(&queue, stop).await.map(|()| Status::Done).map_err(failure)
}

pub(crate) async fn work(setting: Setting, Worker { name, slots, take_answers }: Worker) -> Result<Status> {
    let team = machine::team(&setting)?.ok_or_else(|| {
        usage(anyhow!(
            "a worker takes tasks from a team's queue, and this folder has none; set `server` under [queue] in {}. \
             The embedded queue needs no worker",
            setting.home.config.display()
        ))
    })?;
    machine::refuse_folders(&setting)?;
    let setup = machine::setup(&setting, &[], Some(team))?;
    let queue = Queue::new(Setup { slots: slots.unwrap_or(setting.config.queue.slots).0, ..setup });
    let name = name.unwrap_or_else(|| {
        let machine = palisade_platform::places::machine_name().unwrap_or("worker".to_owned());
        format!("{machine}-{}", std::process::id())
    });
    let (runner, stop) =
        (runner(&setting, Some(format!("{name:.80}")), take_answers)?, Signals::all()?.cancelling());
    runner.work(&queue, stop).await.map(|()| Status::Done).map_err(failure)
}
