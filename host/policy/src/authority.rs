//! A call's authority: the profile ∩ the plugin's grant ∩ the tool's effects.

use crate::{Access, Action, Effect, Effects, Grant, Host, HostPattern, Need, Profile, Target, Writes};

/// What one call may do. The processes that it starts inherit exactly this.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Authority {
    /// The session's ceiling.
    pub profile: Profile,
    /// The plugin's.
    pub grant: Grant,
    /// The tool's.
    pub effects: Effects,
}

/// Why an action is refused. Each says what would allow it, where anything would.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Denial {
    #[error("this plugin has not been granted the `{0}` capability")]
    NotGranted(&'static str),
    #[error("this plugin has not been granted the host {0}")]
    Host(Host),
    #[error("this plugin has not been granted the secret `{0}` for that")]
    Secret(String),
    #[error(
        "this plugin has not been granted `{0}`; the user can, with `palisade plugin grant` or `skill grant`"
    )]
    Withheld(Effect),
    #[error("this session's roles leave out `{0}`; only one that is started with more roles can do that")]
    Role(Effect),
    #[error("this subagent has not been given `{0}`; say in your report what is left to do")]
    Delegated(Effect),
    #[error("this plugin has been granted only the folder {0}")]
    Folder(String),
    #[error("this tool does not declare the `{0}` effect")]
    NotDeclared(Effect),
    #[error(
        "the `{0}` profile is read-only and has no network, as are ask and plan mode; the user can lift that with `--profile standard` or `--mode agent`"
    )]
    Profile(Profile),
    #[error("{0} leads outside the workspace; only the user can add a folder, with /folder or --folder")]
    Outside(String),
    #[error("{0} is among Palisade's own files, which no tool can use")]
    Reserved(String),
    #[error("the process `{0}` has more authority than this call")]
    Wider(String),
    #[error("{0} would later run outside the sandbox, so no tool can change it; ask the user to")]
    Trigger(String),
    #[error("this command {0}, which no profile allows")]
    Floor(&'static str),
    #[error("this command nests too deeply to be checked; put it in a script")]
    TooComplex,
    #[error("the admin policy forbids it: `{key}` in {file}")]
    Admin { key: &'static str, file: String },
    #[error("the permissions in {file} forbid it: {rule}")]
    User { file: String, rule: String },
    #[error(
        "this connection is read-only; the user can allow changes with `palisade connect {0} --writes ask`"
    )]
    ReadOnly(String),
    #[error("a connector has to announce a change before it makes one")]
    Unannounced,
    #[error("the desktop is off here; it takes `desktop.enabled` in the user's config.toml, and its role")]
    Desktop,
    #[error("Palisade is offline")]
    Offline,
    #[error("{0} needs approval, and the trusted profile asks for none; {way_out}", way_out = .0.way_out())]
    Unasked(Need),
}

impl Authority {
    /// Why the call may not do this, whatever the rules say.
    pub(crate) fn objection(&self, action: Action<'_>) -> Option<Denial> {
        let (capability, effect) = action.requires();
        if let Some(capability) = capability.filter(|needed| !self.grant.capabilities.contains(needed)) {
            return Some(Denial::NotGranted(capability.name()));
        }
        let changes = self.changes_service(action) || matches!(action, Action::Input(_));
        for effect in effect.into_iter().chain(changes.then_some(Effect::Write)) {
            if !self.effects.contains(&effect) {
                return Some(Denial::NotDeclared(effect));
            }
            if self.grant.withheld.contains(&effect) {
                return Some(self.withholding(effect));
            }
            if !self.profile.allows(effect) {
                return Some(Denial::Profile(self.profile));
            }
        }
        let connection = self.grant.connection.as_deref();
        if let Some(own) = connection.filter(|own| own.writes == Writes::Off && self.changes_service(action))
        {
            return Some(Denial::ReadOnly(own.name.clone()));
        }
        let leads_on = |host| connection.is_some_and(|own| HostPattern::any(&own.redirects, host));
        if let Some(folder) = &self.grant.folder {
            let inside = |target: &Target| matches!(target, Target::Path(path) | Target::Secret(path) | Target::Trigger(path) if path.starts_with(folder));
            let leaves = matches!(action, Action::Outside(_) | Action::ReadOutside(_) | Action::Transfer(_));
            let leaves = leaves || capability == Some(crate::Capability::Desktop);
            if leaves || matches!(action, Action::Remember(..)) || !action.target().is_none_or(inside) {
                return Some(Denial::Folder(folder.display().to_string()));
            }
        }
        match action {
            Action::Write(Target::Trigger(path)) => Some(Denial::Trigger(path.display().to_string())),
            Action::Read(_) | Action::Write(_) | Action::Walk(_) | Action::Search(_) | Action::Query(_) => {
                match action.target()? {
                    Target::Path(_) | Target::Secret(_) | Target::Trigger(_) => None,
                    Target::Reserved(path) => Some(Denial::Reserved(path.display().to_string())),
                    Target::Outside(path) => Some(Denial::Outside(path.clone())),
                }
            }
            Action::Attach { name, covered, .. } => (!covered).then(|| Denial::Wider(name.to_owned())),
            // With no sandbox, it can do everything. A transfer takes the project's history out, or adds to it.
            Action::Outside(_) | Action::Transfer(_) => {
                [Effect::Read, Effect::Write].into_iter().find(|&effect| !self.has(effect)).map(|effect| {
                    if self.grant.withheld.contains(&effect) {
                        self.withholding(effect)
                    } else {
                        Denial::NotDeclared(effect)
                    }
                })
            }
            Action::Request(sent) if sent.redirected && sent.method == "GET" && leads_on(&sent.host) => None,
            Action::Request(crate::Sent { host, .. }) | Action::Dial(host)
                if !self.grant.any_host && !HostPattern::any(&self.grant.hosts, host) =>
            {
                Some(Denial::Host(host.clone()))
            }
            Action::Request(sent) | Action::Proxied(sent) => sent
                .secrets
                .iter()
                .find(|&name| !self.grant.secrets.contains(name))
                .cloned()
                .map(Denial::Secret),
            Action::Disclose { secret, .. } => {
                (!self.grant.disclosable.contains(secret)).then(|| Denial::Secret(secret.to_owned()))
            }
            Action::Call(_) | Action::Delegate(_) | Action::Hook(_) | Action::McpServer(_) => None,
            Action::Dial(_) | Action::Announce { .. } | Action::Connect(_) | Action::Resolved { .. } => None,
            Action::Recall | Action::Remember(..) | Action::Sign(_) | Action::State => None,
            Action::Spawn(_) | Action::Keep(_) | Action::ListKept => None,
            Action::Port(_) | Action::Socket(_) | Action::ReadOutside(_) | Action::Reveal(_) => None,
            Action::Measure | Action::Look | Action::Input(_) => None,
        }
    }

    fn withholding(&self, effect: Effect) -> Denial {
        if self.grant.delegated { Denial::Delegated(effect) } else { Denial::Withheld(effect) }
    }

    pub(crate) fn changes_service(&self, action: Action<'_>) -> bool {
        matches!(action, Action::Request(sent) | Action::Proxied(sent) if self.grant.changes(sent))
            || matches!(action, Action::Dial(_)) && self.has(Effect::Write)
            || matches!(action, Action::Announce { .. })
    }

    /// Whether the tool declares an effect, and its grant and the profile allow it.
    pub fn has(&self, effect: Effect) -> bool {
        self.effects.contains(&effect)
            && !self.grant.withheld.contains(&effect)
            && self.profile.allows(effect)
    }

    /// What the call's processes may do in the workspace.
    pub fn workspace_access(&self) -> Access {
        match (self.has(Effect::Read), self.has(Effect::Write)) {
            (true, true) => Access::Write,
            (true, false) => Access::Read,
            (false, _) => Access::None,
        }
    }

    /// Whether this allows everything that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.grant.capabilities.is_superset(&other.grant.capabilities)
            && other.effects.iter().all(|&effect| self.has(effect) || !other.has(effect))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Capability;

    fn full() -> Authority {
        Authority {
            profile: Profile::Standard,
            grant: Grant {
                capabilities: [Capability::Workspace, Capability::Process].into(),
                ..Grant::default()
            },
            effects: [Effect::Read, Effect::Write, Effect::Execute].into(),
        }
    }

    #[test]
    fn each_ceiling_alone_refuses_a_write() {
        let target = Target::Path("a".into());
        let write = Action::Write(&target);
        assert_eq!(full().objection(write), None);
        for (authority, denial) in [
            (Authority { grant: Grant::default(), ..full() }, Denial::NotGranted("workspace")),
            (Authority { effects: [Effect::Read].into(), ..full() }, Denial::NotDeclared(Effect::Write)),
            (Authority { profile: Profile::Restricted, ..full() }, Denial::Profile(Profile::Restricted)),
        ] {
            assert_eq!(authority.objection(write), Some(denial));
            assert!(full().covers(&authority) && !authority.covers(&full()));
        }
    }

    #[test]
    fn no_authority_reaches_outside_or_into_palisades_own_files() {
        let (outside, reserved) = (Target::Outside("../a".into()), Target::Reserved("cache".into()));
        for action in [Action::Read, Action::Write, Action::Walk, Action::Search] {
            assert_eq!(full().objection(action(&outside)), Some(Denial::Outside("../a".into())));
            assert_eq!(full().objection(action(&reserved)), Some(Denial::Reserved("cache".into())));
        }
    }

    #[test]
    fn processes_get_no_more_of_the_workspace_than_their_call() {
        assert_eq!(full().workspace_access(), Access::Write);
        assert_eq!(Authority { profile: Profile::Restricted, ..full() }.workspace_access(), Access::Read);
        assert_eq!(
            Authority { effects: [Effect::Execute].into(), ..full() }.workspace_access(),
            Access::None
        );
    }
}
