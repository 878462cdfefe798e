//! The `palisade` command: reads the arguments, wires the crates together, and sets the status.

mod acp;
mod arguments;
mod author;
mod automation;
mod choose;
mod code;
mod codebuddy;
mod config;
mod configure;
mod confined;
mod connect;
mod context;
mod credentials;
mod desktop;
mod doctor;
mod draw;
mod drive;
mod explain;
mod folder;
mod git;
mod home;
mod hub;
mod input;
mod inspect;
mod language;
mod logging;
mod lsp;
mod manual;
mod mcp;
mod memory;
mod mistaken;
mod models;
mod plugin;
mod policy;
mod repl;
mod review;
mod run;
mod secret;
mod serve;
mod session;
mod signals;
mod skill;
mod status;
mod survey;
mod task;
mod telemetry;
mod ticket;
mod tool;
mod undo;
mod voice;
mod wiring;
mod workflow;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use arguments::{Arguments, Options, Subcommand};
use status::Status;
use wiring::Setting;

fn main() -> ExitCode {
    palisade_sandbox::run_if_launcher();
    code::run_if_worker();
    voice::run_if_worker();
    if palisade_platform::WINDOWS {
        // Asking is what makes a console there obey colours.
        palisade_platform::terminal::is_capable();
    }
    let status = dispatch(Arguments::parse()).unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return Status::Interrupted;
        }
        // A standup lists the log's errors, and a mistyped command is none.
        match Status::of(&error) {
            Status::Usage => tracing::warn!("{error:#}"),
            _ => tracing::error!("{error:#}"),
        }
        // With stderr gone, only the status is left to say it.
        let _ = writeln!(
            io::stderr(),
            "palisade: {}",
            draw::clean(&palisade_words::retold(&format!("{error:#}")))
        );
        Status::of(&error)
    });
    ExitCode::from(status as u8)
}

fn dispatch(Arguments { subcommand, options }: Arguments) -> Result<Status> {
    // Programs read what the others print.
    if !matches!(
        subcommand,
        None | Some(
            Subcommand::Run(_)
                | Subcommand::Session(_)
                | Subcommand::Undo(_)
                | Subcommand::Trust { .. }
                | Subcommand::Transcribe(_)
        )
    ) {
        language::keep_english();
    }
    match subcommand {
        None => block_on(repl::run(Setting::load_asking(options, repl::ask_trust)?)),
        Some(Subcommand::Run(task)) => block_on(run::run(&Setting::load(options)?, task)),
        Some(Subcommand::Session(session::Verb::Resume { session })) => {
            dispatch(Arguments { subcommand: None, options: Options { resumed: Some(session), ..options } })
        }
        Some(Subcommand::Session(session::Verb::Replay(replay))) => {
            block_on(session::replay(&Setting::load(options)?, replay))
        }
        Some(Subcommand::Session(session::Verb::Other(action))) => {
            session::run(&Setting::load(options)?, action)
        }
        Some(Subcommand::Task(action)) => block_on(task::run(Setting::load(options)?, action)),
        Some(Subcommand::Worker(arguments)) => block_on(task::work(Setting::load(options)?, arguments)),
        Some(Subcommand::Automation(action)) => block_on(automation::run(Setting::load(options)?, action)),
        Some(Subcommand::Inbox(arguments)) => automation::inbox(&Setting::load(options)?, arguments),
        Some(Subcommand::Serve(arguments)) => block_on(serve::run(Setting::load(options)?, arguments)),
        Some(Subcommand::Acp) => block_on(acp::run(options)),
        Some(Subcommand::Lsp(arguments)) => lsp::run(options, arguments),
        Some(Subcommand::Drive) => block_on(drive::run(drive::load(options))),
        Some(Subcommand::Desktop) => block_on(desktop::run(&Setting::load(options)?)),
        Some(Subcommand::Undo(arguments)) => block_on(undo::run(&Setting::load(options)?, arguments)),
        Some(Subcommand::Models(arguments)) => block_on(models::run(&Setting::load(options)?, arguments)),
        Some(Subcommand::Context(arguments)) => block_on(context::run(&Setting::load(options)?, arguments)),
        Some(Subcommand::Map(arguments)) => block_on(survey::map::run(&Setting::load(options)?, arguments)),
        Some(Subcommand::Report(arguments)) => {
            block_on(survey::report::run(&Setting::load(options)?, arguments))
        }
        Some(Subcommand::Transcribe(arguments)) => block_on(voice::run(&Setting::load(options)?, arguments)),
        Some(Subcommand::Config(action)) => configure::run(options, action),
        Some(Subcommand::Memory(action)) => block_on(memory::run(&Setting::load(options)?, action)),
        Some(Subcommand::Clear(clearing)) => session::clear(clearing),
        Some(Subcommand::Tool(action)) => block_on(tool::run(&Setting::load(options)?, action)),
        Some(Subcommand::Doctor { json, fix }) => block_on(doctor::run(Setting::load(options), json, fix)),
        Some(Subcommand::Index(arguments)) => {
            block_on(code::command::run(&Setting::load(options)?, arguments))
        }
        Some(Subcommand::Policy(action)) => inspect::policy(options, action),
        Some(Subcommand::Audit(action)) => inspect::audit(&Setting::load(options)?, action),
        Some(Subcommand::Plugin(action)) => block_on(plugin::run(&Setting::load(options)?, action)),
        Some(Subcommand::Skill(action)) => block_on(skill::run(&Setting::load(options)?, action)),
        Some(Subcommand::Mcp(action)) => block_on(mcp::run(mcp::setting(options, &action)?, action)),
        Some(Subcommand::Connect(arguments)) => block_on(connect::run(Setting::load(options)?, arguments)),
        Some(Subcommand::Ticket(arguments)) => block_on(ticket::run(&Setting::load(options)?, arguments)),
        Some(Subcommand::Secret(action)) => secret::run(&Setting::load(options)?, action),
        Some(Subcommand::Trust { revoke }) => folder::run(Setting::load(options)?, revoke),
        Some(Subcommand::Completions { shell }) => manual::completions(shell),
        Some(Subcommand::Man) => manual::man(),
        Some(Subcommand::Other(words)) => Err(status::usage(anyhow::anyhow!(mistaken::advice(&words)))),
    }
}

/// Starts the first threads. Loading the setting changes the environment, and so comes before.
fn block_on(front_end: impl Future<Output = Result<Status>>) -> Result<Status> {
    // The front end has the main thread, so one worker runs the agent whatever it blocks on.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let status = runtime.block_on(front_end);
    // Nothing that is left, such as a compile in the background, is worth waiting for.
    telemetry::flush();
    runtime.shutdown_background();
    status
}
