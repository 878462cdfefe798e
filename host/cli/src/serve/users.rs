//! `palisade serve user`.

use std::io::{self, Write};

use anyhow::{Context, Result};
use palisade_drive::Role;
use palisade_queue::{Actor, ErrorKind};
use palisade_serve::{Error, User, Users};
use serde_json::{Value, json};

use crate::draw::print;
use crate::status::usage;
use crate::task;
use crate::wiring::{Setting, tell};

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Add one, and print their token. It is shown only now
    Add {
        name: String,
        /// Of read, write, shell, network, browser and desktop
        #[arg(long, value_name = "ROLE,ROLE", value_delimiter = ',', default_value = "read")]
        roles: Vec<Role>,
    },
    /// List them, with their roles
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Remove one. Their token stops working at once, and their sessions and tasks stop
    Remove { name: String },
}

fn failure(error: Error) -> anyhow::Error {
    if let Error::Invalid(_) = error { usage(error) } else { error.into() }
}

fn listed(user: &User) -> String {
    Vec::from_iter(user.roles.iter().map(Role::to_string)).join(",")
}

/// Tasks run with or without a server.
async fn cancel_tasks(setting: &Setting, user: &str) -> Result<()> {
    let queue = task::open(setting)?;
    for task in queue.list().await? {
        if task.user.as_deref() == Some(user) && !task.state.has_ended() {
            match queue.cancel(&task.id, &Actor::local("serve")).await {
                // It has just ended.
                Err(error) if error.kind() == ErrorKind::Conflict => {}
                cancelled => print(&format!("Cancelled the task {}.", cancelled?.id))?,
            }
        }
    }
    Ok(())
}

pub(super) async fn run(setting: &Setting, action: Action) -> Result<()> {
    let users = Users::of(&setting.project()?);
    match action {
        Action::Add { name, roles } => {
            super::refuse_readable_output()?;
            let user = User { name: name.to_lowercase(), roles: roles.into_iter().collect() };
            let what = format!("the user {:.80} with the roles {}", user.name, listed(&user));
            setting.rulebook.allow(&format!("adding {what}"), |policy| super::objection(policy, false))?;
            let token = users.add(user).map_err(failure)?;
            tell([format!("Added {what}. This is their token, which is not shown again:")]);
            print(&token)
        }
        Action::List { json: true } => {
            let row = |(User { name, roles }, added)| json!({"name": name, "roles": roles, "added": added});
            Ok(writeln!(io::stdout(), "{}", Value::from_iter(users.list()?.into_iter().map(row)))?)
        }
        Action::List { json: false } => match &users.list()?[..] {
            [] => print("This folder has no user but its owner. `palisade serve user add NAME` adds one."),
            all => all.iter().try_for_each(|(user, _)| print(&format!("{:24} {}", user.name, listed(user)))),
        },
        Action::Remove { name } => {
            setting.rulebook.allow(&format!("removing the user {name:.80}"), |_| None)?;
            users.remove(&name.to_lowercase()).map_err(failure)?;
            print(&format!("Removed {name}."))?;
            let cancelled = cancel_tasks(setting, &name.to_lowercase()).await;
            cancelled.context("their tasks may still run; `palisade task list` and `task cancel` stop them")
        }
    }
}
