//! The `[permissions]` of the user's config, or of a project's.

use std::path::PathBuf;

use serde::Deserialize;

use crate::command::Parsed;
use crate::{Action, Expression, HostPattern, Need, Pattern};

/// The rules in one config file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    /// Hosts that need no approval.
    pub hosts: Vec<HostPattern>,
    /// The same, where they are on a private network.
    pub private_hosts: Vec<HostPattern>,
    /// Hosts where a session that has read untrusted text can change things with no approval.
    pub change_hosts: Vec<HostPattern>,
    /// Secrets whose values a plugin that asks for them can have.
    pub revealed_secrets: Vec<String>,
    /// The addresses of git remotes, to fetch from and push to.
    pub remotes: Vec<Pattern>,
    /// Whether changes to the memory need no approval.
    pub notes: bool,
    /// Ports on this machine.
    pub ports: Vec<u16>,
    /// Unix sockets.
    pub sockets: Vec<PathBuf>,
    /// Secret files, by their path in the workspace.
    pub secret_files: Vec<PathBuf>,
    /// The only tools that may run.
    pub tools: Option<Vec<Pattern>>,
    /// Tools that may not.
    pub blocked_tools: Vec<Pattern>,
    /// Commands that may not.
    pub denied_commands: Vec<Pattern>,
    /// The same, as regular expressions.
    pub denied_expressions: Vec<Expression>,
    /// Commands that need approval.
    pub ask_commands: Vec<Pattern>,
}

impl Permissions {
    /// The rule that refuses an action, if one does.
    pub(crate) fn against(&self, action: Action<'_>, parsed: &Parsed) -> Option<String> {
        if let Action::Call(tool) = action {
            if Pattern::leave_out(&self.tools, tool) {
                return Some(format!("`tools` leaves out {tool}"));
            }
            let blocked = self.blocked_tools.iter().find(|name| name.matches_name(tool))?;
            return Some(format!("`{blocked}` is a blocked tool"));
        }
        // The shell that every line is handed to is none of its programs.
        let (words, line) = (action.command(), Action::command_text(action.command()));
        let programs =
            parsed.commands.iter().filter(|&program| program != words).map(|program| program.join(" "));
        let texts: Vec<String> = programs.chain([line]).filter(|text| !text.is_empty()).collect();
        let found = |Expression(regex): &&Expression| texts.iter().any(|text| regex.is_match(text));
        let pattern = parsed.matching(&self.denied_commands).map(|pattern| pattern.0.as_str());
        let pattern = pattern.or_else(|| Some(self.denied_expressions.iter().find(found)?.0.as_str()))?;
        Some(format!("`{pattern}` is a denied command"))
    }

    /// Whether it grants this in advance. `lists` says whether hosts are among some patterns.
    pub(crate) fn grants(&self, need: &Need, lists: impl Fn(&[HostPattern]) -> bool) -> bool {
        match need {
            Need::Host(_) | Need::NewHost(_) => lists(&self.hosts) || lists(&self.private_hosts),
            Need::PrivateHost(_) => lists(&self.private_hosts),
            Need::Change { .. } => lists(&self.change_hosts),
            Need::Transfer(to) => self.remotes.iter().any(|remote| remote.matches(&to.address)),
            Need::Note(_) => self.notes,
            Need::Port(port) => self.ports.contains(port),
            Need::Socket(path) => self.sockets.contains(path),
            Need::Secret(path) => self.secret_files.contains(path),
            Need::Disclosure { secret, plugin } => [secret, &format!("{plugin}:{secret}")]
                .into_iter()
                .any(|entry| self.revealed_secrets.contains(entry)),
            Need::Destruction { .. } | Need::Unreviewed(_) | Need::Review(_) | Need::Onward(_) => false,
            Need::Announced { .. } | Need::Look | Need::Input(_) => false,
            Need::ExposedHost(_) | Need::Read(_) | Need::Command(_) | Need::Outside(_) | Need::Own { .. } => {
                false
            }
        }
    }
}
