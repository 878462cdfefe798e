//! A call's authority: the profile ∩ the plugin's grant ∩ the tool's effects.

use crate::{Access, Action, Effect, Effects, Grant, Profile, Target};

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

/// The answer to an [`Action`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Decision {
    /// Go ahead.
    Allow,
    /// Do not.
    Deny(Denial),
}

/// Why an action is refused. Each says what would allow it, where anything would.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Denial {
    #[error("this plugin has not been granted the `{0}` capability")]
    NotGranted(&'static str),
    #[error("this tool does not declare the `{0}` effect")]
    NotDeclared(Effect),
    #[error("the `{0}` profile is read-only; the user can allow changes with `--profile standard`")]
    Profile(Profile),
    #[error("{0} leads outside the workspace, and only files in the workspace can be used")]
    Outside(String),
    #[error("{0} is among Palisade's own files, which no tool can use")]
    Reserved(String),
    #[error("the process `{0}` has more authority than this call")]
    Wider(String),
}

impl Authority {
    /// Whether the call may do this.
    pub fn decide(&self, action: Action<'_>) -> Decision {
        self.objection(action).map_or(Decision::Allow, Decision::Deny)
    }

    fn objection(&self, action: Action<'_>) -> Option<Denial> {
        let (capability, effect) = action.needs();
        if !self.grant.capabilities.contains(&capability) {
            return Some(Denial::NotGranted(capability.name()));
        }
        if !self.effects.contains(&effect) {
            return Some(Denial::NotDeclared(effect));
        }
        if !self.profile.allows(effect) {
            return Some(Denial::Profile(self.profile));
        }
        match action {
            Action::Read(target) | Action::Write(target) | Action::Walk(target) | Action::Search(target) => {
                match target {
                    Target::Path(_) => None,
                    Target::Reserved(path) => Some(Denial::Reserved(path.display().to_string())),
                    Target::Outside(path) => Some(Denial::Outside(path.clone())),
                }
            }
            Action::Attach { name, covered } => (!covered).then(|| Denial::Wider(name.to_owned())),
            Action::Spawn(_) | Action::Keep(_) | Action::ListKept => None,
        }
    }

    fn has(&self, effect: Effect) -> bool {
        self.effects.contains(&effect) && self.profile.allows(effect)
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
            grant: Grant { capabilities: [Capability::Workspace, Capability::Process].into() },
            effects: [Effect::Read, Effect::Write, Effect::Execute].into(),
        }
    }

    #[test]
    fn each_ceiling_alone_refuses_a_write() {
        let target = Target::Path("a".into());
        let write = Action::Write(&target);
        assert_eq!(full().decide(write), Decision::Allow);
        for (authority, denial) in [
            (Authority { grant: Grant::default(), ..full() }, Denial::NotGranted("workspace")),
            (Authority { effects: [Effect::Read].into(), ..full() }, Denial::NotDeclared(Effect::Write)),
            (Authority { profile: Profile::Restricted, ..full() }, Denial::Profile(Profile::Restricted)),
        ] {
            assert_eq!(authority.decide(write), Decision::Deny(denial));
            assert!(full().covers(&authority) && !authority.covers(&full()));
        }
    }

    #[test]
    fn no_authority_reaches_outside_or_into_palisades_own_files() {
        let (outside, reserved) = (Target::Outside("../a".into()), Target::Reserved("cache".into()));
        for action in [Action::Read, Action::Write, Action::Walk, Action::Search] {
            assert_eq!(full().decide(action(&outside)), Decision::Deny(Denial::Outside("../a".into())));
            assert_eq!(full().decide(action(&reserved)), Decision::Deny(Denial::Reserved("cache".into())));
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
