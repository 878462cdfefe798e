//! Where each client keeps its servers and its standing instructions.

use std::io;
use std::path::{Path, PathBuf};

use palisade_platform::path::Canonical;

use crate::{Error, NAME, Result};

const MAX_LINKS: usize = 40;

/// An agent that can be set up.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    /// Claude Code
    #[value(alias = "claude-code")]
    Claude,
    /// Claude Desktop, for the current folder
    ClaudeDesktop,
    /// Codex
    Codex,
}

pub(crate) struct Places {
    pub(crate) config: PathBuf,
    /// The one that the client reads, and then any that it would read without that.
    pub(crate) instructions: Vec<PathBuf>,
}

impl Client {
    /// What its makers call it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
        }
    }

    /// A project's, or the user's own.
    pub(crate) fn places(self, project: Option<&Path>) -> Result<Places> {
        let home = || std::env::home_dir().ok_or(Error::NoHome);
        let folder = |name: &str, usual: &str| match std::env::var(name).unwrap_or_default().trim() {
            "" => home().map(|home| home.join(usual)),
            set => Ok(PathBuf::from(set)),
        };
        let (config, instructions) = match (self, project) {
            (Self::Claude, Some(root)) => (root.join(".mcp.json"), vec![root.join("CLAUDE.md")]),
            (Self::Claude, None) => (
                folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json"),
                vec![folder("CLAUDE_CONFIG_DIR", ".claude")?.join("CLAUDE.md")],
            ),
            (Self::Codex, Some(root)) => (root.join(".codex/config.toml"), agents_files(root)),
            (Self::Codex, None) => {
                let own = folder("CODEX_HOME", ".codex")?;
                (own.join("config.toml"), agents_files(&own))
            }
            (Self::ClaudeDesktop, Some(_)) => {
                return Err(Error::NoProjectFiles);
            }
            (Self::ClaudeDesktop, None) => {
                let base = palisade_platform::places::app_settings().map_or_else(home, Ok)?;
                (base.join("Claude/claude_desktop_config.json"), Vec::new())
            }
        };
        Ok(Places { config, instructions })
    }
}

/// Codex reads the override in place of the other, unless it is empty.
fn agents_files(folder: &Path) -> Vec<PathBuf> {
    let overriding = Some(folder.join("AGENTS.override.md"));
    let overriding = overriding.filter(|path| path.metadata().is_ok_and(|file| file.len() > 0));
    overriding.into_iter().chain([folder.join("AGENTS.md")]).collect()
}

/// This program, by its name on `PATH` if that is the same: a package manager's link outlasts an upgrade.
pub fn program() -> io::Result<PathBuf> {
    let own = std::env::current_exe()?.canonical()?;
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut named = std::env::split_paths(&folders)
        .map(|folder| folder.join(NAME).with_extension(std::env::consts::EXE_EXTENSION));
    Ok(named.find(|path| path.is_absolute() && path.canonical().is_ok_and(|real| real == own)).unwrap_or(own))
}

/// Where a path leads, even if nothing is there yet.
pub(crate) fn followed(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match (path.canonical(), path.parent(), path.file_name()) {
            (Err(error), Some(folder), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
                let Ok(target) = path.read_link() else { return Ok(followed(folder)?.join(name)) };
                path = folder.join(target);
            }
            (found, ..) => return found,
        }
    }
    Err(io::Error::other("it has too many links"))
}
