//! `palisade mcp`.

mod add;
mod files;
mod roster;
mod serve;
mod setup;
mod show;

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use palisade_mcp::{Chore, Server, Transport};
use palisade_platform::browser;
use palisade_runtime::{Outcome, ToolResult, Toolbox};
use reqwest::Url;

use self::files::AllSwitches;
use self::roster::{Member, Roster, State};
pub(crate) use self::roster::{claims, load};
use crate::arguments::Options;
use crate::draw::print;
use crate::status::{Status, refusal, usage};
use crate::wiring::{self, Setting};
use crate::{credentials, tool};

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    #[command(flatten)]
    Use(Use),
    /// Lend the sandboxed tools, context_pack and memory to another agent, as an MCP server
    Serve(Box<serve::Arguments>),
    /// Register that server with Claude Code, Claude Desktop or Codex
    Setup(setup::Arguments),
    /// Let that server's next client here start without the mark for untrusted text
    Unmark,
}

/// What is done with other servers.
#[derive(clap::Subcommand)]
pub(crate) enum Use {
    /// Add a server to your own mcp.json. This runs nothing
    Add(Box<add::Addition>),
    /// List your servers and this project's. This runs nothing
    List {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Start or contact a server, and show its tools
    Inspect {
        name: String,
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Take a server out of your own mcp.json, with its login
    Remove { name: String },
    /// Turn a server on, or these tools of it
    Enable { name: String, tools: Vec<String> },
    /// Turn a server off, or these tools of it
    Disable { name: String, tools: Vec<String> },
    /// Log in to a remote server, in a browser
    Login {
        name: String,
        /// Keep the login in credentials.toml, even if there is a keychain
        #[arg(long)]
        file: bool,
    },
    /// Forget the login to a server
    Logout { name: String },
}

/// The setting of the folder that the action is for.
pub(crate) fn setting(options: Options, action: &Action) -> Result<Setting> {
    if let Action::Serve(arguments) = action
        && let Some(folder) = &arguments.directory
    {
        let entered = std::env::set_current_dir(folder);
        entered.with_context(|| format!("cannot work in {}", folder.display())).map_err(usage)?;
    }
    Setting::load(options)
}

pub(crate) async fn run(setting: Setting, action: Action) -> Result<Status> {
    match action {
        Action::Use(action) => manage(&setting, action).await,
        Action::Serve(arguments) => serve::run(setting, *arguments).await,
        Action::Setup(arguments) => setup::run(&setting, &arguments).map(|()| Status::Done),
        Action::Unmark => serve::unmark(&setting).map(|()| Status::Done),
    }
}

async fn manage(setting: &Setting, action: Use) -> Result<Status> {
    let (roster, toolbox) = (Roster::read(setting)?, palisade_catalogue::toolbox());
    match action {
        Use::Add(addition) => addition.run(setting, &roster)?,
        Use::List { json } => show::list(setting, &roster, json)?,
        Use::Remove { name } => remove(setting, &roster, &name)?,
        Use::Enable { name, tools } => switch(setting, &roster, &name, tools, true)?,
        Use::Disable { name, tools } => switch(setting, &roster, &name, tools, false)?,
        Use::Inspect { name, json } => {
            let member = trusted(roster.find(&name)?)?;
            let server = member.server(setting, &toolbox, false);
            match attend(setting, &server, Chore::Inspect).await? {
                Ok(_) => show::inspect(member, &server, json)?,
                Err(status) => return Ok(status),
            }
        }
        Use::Login { name, file } => {
            let member = trusted(roster.find(&name)?)?;
            if let Transport::Stdio(_) = member.definition.transport {
                return Err(usage(anyhow!(
                    "only a remote server has a login; `grants.secrets` gives a program a key"
                )));
            }
            match attend(setting, &member.server(setting, &toolbox, file), Chore::Login(Box::new(browse)))
                .await?
            {
                Ok(kept) => print(format!("Logged in to {name}. {kept}").trim_end())?,
                Err(status) => return Ok(status),
            }
        }
        Use::Logout { name } => match log_out(setting, roster.find(&name)?)? {
            true => {
                print(&format!("The login to {name} is forgotten here. Only the service can revoke it."))?
            }
            false => print(&format!("There is no login to {name}."))?,
        },
    }
    Ok(Status::Done)
}

/// For a direct call to a tool of a server that has never run, has the server list its tools first.
/// Returns the result of that if it fails.
pub(crate) async fn introduce(
    setting: &Setting,
    toolbox: &Toolbox,
    name: &str,
) -> Result<Option<ToolResult>> {
    let Some((server, _)) = name.strip_prefix("mcp.").and_then(|rest| rest.split_once('.')) else {
        return Ok(None);
    };
    let (prefix, mut tools) = (format!("mcp.{server}."), toolbox.tools());
    tools.retain(|tool| tool.name.starts_with(&prefix));
    let [only] = tools.as_slice() else { return Ok(None) };
    if only.name == name || only.manifest().name != "list_tools" {
        return Ok(None);
    }
    let listed = tool::invoke(setting, Arc::clone(only), serde_json::json!({}), Arc::new(|_| ())).await?;
    Ok(Some(listed).filter(|listed| listed.outcome != Outcome::Ok))
}

fn trusted(member: &Member) -> Result<&Member> {
    match member.state {
        State::Untrusted => Err(refusal(anyhow!(
            "{} is this project's, and is not trusted as it is now; `palisade trust` changes that",
            member.definition.name
        ))),
        State::Enabled | State::Disabled | State::Shadowed => Ok(member),
    }
}

/// Has a server do something as a tool call, so that the policy and the audit log see it.
async fn attend(setting: &Setting, server: &Arc<Server>, chore: Chore) -> Result<Result<String, Status>> {
    let toolbox = palisade_catalogue::toolbox();
    toolbox.put(server.chore(chore))?;
    let tool = toolbox.tools().pop().context("the server has no tool for that")?;
    let result = tool::invoke(setting, tool, serde_json::json!({}), Arc::new(|_| ())).await?;
    if result.outcome == Outcome::Ok {
        return Ok(Ok(result.text));
    }
    wiring::tell([result.text]);
    Ok(Err(result.outcome.into()))
}

fn browse(url: &Url) {
    // With no stdout, the wait for the browser runs out and says so.
    drop(print(&format!("To log in, open this in a browser on this machine:\n\n  {url}\n")));
    open_browser(url);
}

/// Where there is a screen, and a user at the terminal.
pub(crate) fn open_browser(url: &Url) {
    if browser::has_screen()
        && io::stdout().is_terminal()
        && let Err(error) = browser::tab(url.as_str()).spawn()
    {
        tracing::info!("no browser was opened: {error}");
    }
}

fn log_out(setting: &Setting, member: &Member) -> Result<bool> {
    let prefix = member.server(setting, &palisade_catalogue::toolbox(), false).login_prefix();
    let (stored, mut found) = (credentials::load(&setting.home.credentials)?, false);
    for name in stored.keys.keys().chain(&stored.keychain).filter(|name| name.starts_with(&prefix)) {
        found |= credentials::remove(&setting.home.credentials, name)?;
    }
    Ok(found)
}

fn remove(setting: &Setting, roster: &Roster, name: &str) -> Result<()> {
    let path = &setting.home.mcp;
    if let Some(member) = roster.members.iter().find(|member| member.path == *path && member.is(name)) {
        if let Err(error) = log_out(setting, member) {
            wiring::tell([format!("Any login to it stays in `palisade secret list`: {error:#}")]);
        }
        member.server(setting, &palisade_catalogue::toolbox(), false).forget()?;
        files::switches(&setting.home).change(|all: &mut AllSwitches| {
            all.get_mut(files::USER).and_then(|own| own.remove(&member.definition.name));
            Ok(())
        })?;
        files::edit(path, &member.key, None)?;
    } else if roster.faulty.iter().any(|faulty| faulty.path == *path && faulty.key.as_deref() == Some(name)) {
        files::edit(path, name, None)?;
    } else {
        let file = roster.find(name)?.path.display();
        return Err(usage(anyhow!(
            "{name} is this project's; `palisade mcp disable` turns it off for you, or edit {file}"
        )));
    }
    print(&format!("Removed {name}."))
}

fn switch(setting: &Setting, roster: &Roster, name: &str, tools: Vec<String>, on: bool) -> Result<()> {
    let member = roster.find(name)?;
    let (name, server) =
        (&member.definition.name, member.server(setting, &palisade_catalogue::toolbox(), false));
    let tools: Vec<_> =
        tools.iter().map(|tool| tool.strip_prefix(&format!("mcp.{name}.")).unwrap_or(tool)).collect();
    if let Some(tool) = tools.iter().find(|tool| !server.may_have(tool)) {
        return Err(usage(anyhow!(
            "{name} has no tool named {tool:?}; `palisade mcp inspect {name}` lists them"
        )));
    }
    files::switches(&setting.home).change(|all: &mut AllSwitches| {
        // Or turning one off would bring in the other of its name.
        for namesake in roster.members.iter().filter(|other| other.is(name)) {
            let source = all.entry(namesake.origin.source.clone()).or_default();
            let own = source.entry(namesake.definition.name.clone()).or_default();
            own.enabled = if tools.is_empty() { Some(on) } else { own.enabled };
            own.tools.extend(tools.iter().map(|&tool| (tool.to_owned(), on)));
        }
        Ok(())
    })?;
    let what = if tools.is_empty() { name.clone() } else { format!("{} of {name}", tools.join(", ")) };
    let untrusted =
        if on && member.state == State::Untrusted { " It still needs `palisade trust`." } else { "" };
    print(&format!("Turned {} {what}, from the next start.{untrusted}", if on { "on" } else { "off" }))
}
