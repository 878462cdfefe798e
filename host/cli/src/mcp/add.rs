//! `palisade mcp add`: an entry from the arguments, or from a preset.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_mcp::{Definition, Transport, names_a_secret};
use palisade_platform::path::Canonical;
use serde_json::{Map, Value, json};

use super::roster::Roster;
use super::{files, show};
use crate::draw::print;
use crate::status::usage;
use crate::wiring::Setting;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  palisade mcp add docs https://mcp.example.com/mcp
  palisade mcp add fetch --host example.com -- uvx mcp-server-fetch
  palisade mcp add playwright")]
pub(crate) struct Addition {
    /// Its tools are then mcp.NAME.TOOL
    name: String,
    /// An address, or after `--` a command. With neither, NAME is a preset: playwright or docker
    target: Vec<String>,
    /// With none, an address is tried with each
    #[arg(long, value_parser = ["stdio", "http", "sse"])]
    transport: Option<String>,
    /// A variable for its program; ${VAR} in it is expanded at each start
    #[arg(long, short, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// A header for its requests; ${VAR} in it is expanded when it connects
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// What its program may do with the project's files [default: read]
    #[arg(long, value_parser = ["none", "read", "write"])]
    files: Option<String>,
    /// A host that its program may contact
    #[arg(long)]
    host: Vec<String>,
    /// A port on this machine that its program may connect to
    #[arg(long)]
    port: Vec<u16>,
    /// A path outside the project that its program may read
    #[arg(long, value_name = "PATH")]
    read: Vec<String>,
    /// A variable that holds one of your secrets
    #[arg(long, value_name = "VARIABLE=SECRET")]
    secret: Vec<String>,
}

/// The entry, and what it needs.
fn preset(name: &str) -> Result<(Value, &'static str)> {
    Ok(match name {
        "playwright" => (
            json!({
                "description": "Drives a web browser: opens pages, clicks, types and reads them.",
                "command": "npx",
                "args": ["-y", "@playwright/mcp", "--headless", "--isolated", "--no-sandbox"],
                "env": {"HOME": "${privateFolder}", "PLAYWRIGHT_MCP_OUTPUT_DIR": "${privateFolder}/output"},
                "grants": {"files": "none"},
            }),
            "It needs Node.js, and Google Chrome as its browser; for another, add --executable-path to its `args`. The \
             browser runs in Palisade's sandbox in place of its own, and you are asked about each host and port.",
        ),
        "docker" => (
            json!({
                "description": "The tools of the Docker MCP gateway.",
                "command": "docker",
                "args": ["mcp", "gateway", "run"],
                "grants": {"files": "none", "read": present(&[".docker/cli-plugins", ".docker/mcp"])},
            }),
            "It needs Docker with its MCP plugin, and the Docker socket, which you are asked about on first use. \
             That socket is root's power over this machine: the gateway's containers are outside the sandbox, and \
             none of Palisade's rules holds for them.",
        ),
        _ => bail!("give an address, or `--` and a command; the presets are playwright and docker"),
    })
}

/// Those of these paths that the home folder has.
fn present(paths: &[&str]) -> Vec<String> {
    let home = std::env::home_dir().unwrap_or_default();
    paths.iter().filter(|path| home.join(path).exists()).map(|path| format!("~/{path}")).collect()
}

/// A word, made absolute if it is a path from here, as the server will start elsewhere. A bare word can be a
/// subcommand or a package, and counts only if it names a file. Links are kept: a virtual environment's `python` is one.
fn anchored(word: &str) -> String {
    let (flag, value) =
        word.split_at(word.find('=').filter(|_| word.starts_with('-')).map_or(0, |at| at + 1));
    let path = Path::new(value);
    match std::path::absolute(path) {
        Ok(whole) if path.starts_with(".") || path.starts_with("..") || path.is_file() => {
            format!("{flag}{}", whole.display())
        }
        _ => word.to_owned(),
    }
}

fn pairs(given: &[String], separator: char) -> Result<Map<String, Value>> {
    let pair = |text: &String| {
        let (name, value) = text
            .split_once(separator)
            .with_context(|| format!("a name and a value have `{separator}` between them"))?;
        Ok((name.trim().to_owned(), value.trim_start().into()))
    };
    given.iter().map(pair).collect()
}

impl Addition {
    fn entry(&self) -> Result<(Value, &'static str)> {
        let (mut entry, needs) = match self.target.as_slice() {
            [] => preset(&self.name)?,
            [url] if url.contains("://") || self.transport.as_deref().is_some_and(|kind| kind != "stdio") => {
                ensure!(
                    self.env.len() + self.host.len() + self.port.len() + self.read.len() == 0
                        && self.files.is_none(),
                    "--env, --files, --host, --port and --read are for a command"
                );
                (json!({"url": url}), "")
            }
            [command, args @ ..] => {
                let command = if command.contains('/') { anchored(command) } else { command.clone() };
                let args = args.iter().map(|word| anchored(word));
                (json!({"command": command, "args": Value::from_iter(args)}), "")
            }
        };
        ensure!(self.header.is_empty() || entry.get("url").is_some(), "--header is for an address");
        // The entry is used in every project.
        let absolute = |path: &String| {
            Path::new(path).canonical().map_or(path.clone(), |path| path.display().to_string())
        };
        for (place, value) in [
            (&["type"][..], json!(self.transport)),
            (&["env"], pairs(&self.env, '=')?.into()),
            (&["headers"], pairs(&self.header, ':')?.into()),
            (&["grants", "files"], json!(self.files)),
            (&["grants", "hosts"], json!(self.host)),
            (&["grants", "ports"], json!(self.port)),
            (&["grants", "read"], self.read.iter().map(absolute).collect()),
            (&["grants", "secrets"], pairs(&self.secret, '=')?.into()),
        ] {
            if ![json!(null), json!([]), json!({})].contains(&value) {
                match (place.iter().fold(&mut entry, |entry, key| &mut entry[key]), value) {
                    (Value::Array(own), Value::Array(more)) => own.extend(more),
                    (Value::Object(own), Value::Object(more)) => own.extend(more),
                    (own, value) => *own = value,
                }
            }
        }
        Ok((entry, needs))
    }

    pub(super) fn run(&self, setting: &Setting, roster: &Roster) -> Result<()> {
        let (path, (entry, needs)) = (&setting.home.mcp, self.entry().map_err(usage)?);
        let Definition { name, transport, grants, .. } =
            Definition::new(&self.name, entry.clone()).map_err(usage)?;
        if roster.members.iter().any(|member| member.path == *path && member.is(&name))
            || roster
                .faulty
                .iter()
                .any(|faulty| faulty.path == *path && faulty.key.as_ref() == Some(&self.name))
        {
            return Err(usage(anyhow!(
                "{} has {name} already; change it there, or remove it first",
                path.display()
            )));
        }
        let settings = ["env", "headers"].into_iter().filter_map(|key| entry[key].as_object()).flatten();
        let plain =
            settings.filter(|(name, value)| names_a_secret(name) && !value.to_string().contains("${"));
        let mut said: Vec<_> = plain
            .map(|(name, _)| {
                format!("{name} is in that file as plain text; ${{VAR}} or --secret keeps it out.")
            })
            .collect();
        files::edit(path, &self.name, Some(entry))?;
        said.insert(0, format!("Added {name} to {}.", path.display()));
        if let Transport::Stdio(program) = transport {
            let moved = self.target.iter().map(|typed| (anchored(typed), typed));
            let moved = moved.filter(|(stored, typed)| stored != *typed && program.words.contains(stored));
            said.extend(moved.map(|(stored, typed)| {
                format!("{typed} is stored as {stored}. From other projects it is closed, unless `grants.read` (--read) has it.")
            }));
            said.push(format!(
                "It will run in the sandbox, with {}. You are asked about other hosts.",
                show::grants(&grants)
            ));
        }
        said.extend(Some(needs.to_owned()).filter(|needs| !needs.is_empty()));
        said.push(format!("`palisade mcp inspect {name}` tries it, and lists its tools."));
        print(&said.join("\n"))
    }
}
