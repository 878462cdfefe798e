//! The one decision: admin policy ∩ the call's authority ∩ the user's rules and approvals.

use std::path::PathBuf;

use serde::Deserialize;

use crate::command::{self, Parsed};
use crate::{
    Action, Approvals, Authority, Denial, Host, HostPattern, Need, Pattern, Policy, Profile, Reach, floor,
};

/// The user's own rules.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    /// Hosts that need no approval.
    pub hosts: Vec<HostPattern>,
    /// The same, where they are on a private network.
    pub private_hosts: Vec<HostPattern>,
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
    /// Commands that need approval.
    pub ask_commands: Vec<Pattern>,
}

/// Every rule in force.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Each with the path of its file. Any of them can refuse, and the first can also approve.
    pub policies: Vec<(String, Policy)>,
    /// The user's.
    pub user: Permissions,
    /// Whether the user has asked to be offline.
    pub offline: bool,
}

/// The answer to an [`Action`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Go ahead, because of this rule, or because it is inside the fence.
    Allow(Option<&'static str>),
    /// Only if the user allows this.
    Ask(Need),
    /// Do not.
    Deny(Denial),
}

/// A decision, and what a policy that only reports would have made of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Verdict {
    /// What holds.
    pub decision: Decision,
    /// What would.
    pub reported: Option<Denial>,
}

fn lacks<T>(list: &Option<Vec<T>>, test: impl Fn(&T) -> bool) -> bool {
    list.as_ref().is_some_and(|list| !list.iter().any(test))
}

fn matching<'a>(patterns: &'a [Pattern], parsed: &Parsed) -> Option<&'a Pattern> {
    patterns.iter().find(|pattern| parsed.commands.iter().any(|words| pattern.matches_command(words)))
}

fn lists(patterns: &[HostPattern], host: &Host) -> bool {
    patterns.iter().any(|pattern| pattern.matches(host))
}

impl Rules {
    /// The first refusal among the policies that are enforced, and among those that only report.
    /// `objects` gives the key that refuses.
    pub fn objections(&self, objects: impl Fn(&Policy) -> Option<&'static str>) -> [Option<Denial>; 2] {
        [false, true].map(|report_only| {
            let mut policies = self.policies.iter().filter(|(_, policy)| policy.report_only == report_only);
            policies
                .find_map(|(file, policy)| Some(Denial::Admin { key: objects(policy)?, file: file.clone() }))
        })
    }

    /// The policies that are enforced.
    pub fn enforced(&self) -> impl Iterator<Item = &Policy> {
        self.policies.iter().map(|(_, policy)| policy).filter(|policy| !policy.report_only)
    }

    /// A profile, narrowed to what the policies allow.
    pub fn cap(&self, profile: Profile) -> Profile {
        self.enforced().filter_map(|policy| policy.restrict.max_profile).fold(profile, Profile::min)
    }

    /// Whether a call may do this.
    pub fn decide(&self, authority: &Authority, approvals: &Approvals, action: Action<'_>) -> Verdict {
        let deny = |denial| Verdict { decision: Decision::Deny(denial), reported: None };
        let authority = Authority { profile: self.cap(authority.profile), ..authority.clone() };
        if let Some(denial) = authority.objection(action) {
            return deny(denial);
        }
        let words = action.command();
        let Ok(parsed) = command::parse(words) else { return deny(Denial::TooComplex) };
        if let Some(harm) = floor::objection(&parsed, words) {
            return deny(Denial::Floor(harm));
        }

        let asked =
            matching(&self.user.ask_commands, &parsed).map(|_| Need::Command(Action::command_text(words)));
        let need = action.need().or(asked);
        let [refused, reported] =
            self.objections(|policy| Self::refuses(policy, action, need.as_ref(), &parsed));
        let decision = match (refused.or_else(|| self.user_objection(action, &parsed)), need) {
            (Some(denial), _) => Decision::Deny(denial),
            (None, None) => Decision::Allow(None),
            (None, Some(need)) => self.settle(need, action, authority.profile, approvals),
        };
        Verdict { decision, reported }
    }

    fn refuses(
        policy: &Policy,
        action: Action<'_>,
        need: Option<&Need>,
        parsed: &Parsed,
    ) -> Option<&'static str> {
        let restrict = &policy.restrict;
        match (action, need) {
            (Action::Call(tool), _) if lacks(&restrict.tools, |name| name.matches(tool)) => {
                Some("restrict.tools")
            }
            (Action::Call(tool), _) if restrict.blocked_tools.iter().any(|name| name.matches(tool)) => {
                Some("restrict.blocked_tools")
            }
            (Action::Connect(host), _) if lacks(&restrict.hosts, |listed| listed.matches(host)) => {
                Some("restrict.hosts")
            }
            (Action::Connect(host), _) if restrict.offline && !lists(&restrict.intranet, host) => {
                Some("restrict.offline")
            }
            _ if matching(&restrict.denied_commands, parsed).is_some() => Some("restrict.denied_commands"),
            (_, need) => policy.allow.against(need?),
        }
    }

    fn user_objection(&self, action: Action<'_>, parsed: &Parsed) -> Option<Denial> {
        let user = &self.user;
        let intranet =
            |host| self.policies.first().is_some_and(|(_, policy)| lists(&policy.restrict.intranet, host));
        match action {
            Action::Call(tool) if lacks(&user.tools, |name| name.matches(tool)) => {
                Some(Denial::User(format!("`tools` leaves out {tool}")))
            }
            Action::Call(tool) => {
                let blocked = user.blocked_tools.iter().find(|name| name.matches(tool))?;
                Some(Denial::User(format!("`blocked_tools` has `{blocked}`")))
            }
            Action::Connect(host) if self.offline && !intranet(host) => Some(Denial::Offline),
            _ => Some(Denial::User(format!(
                "`denied_commands` has `{}`",
                matching(&user.denied_commands, parsed)?
            ))),
        }
    }

    fn settle(&self, need: Need, action: Action<'_>, profile: Profile, approvals: &Approvals) -> Decision {
        let (user, defaults) = (&self.user, self.policies.first().map(|(_, policy)| &policy.defaults));
        let (by_user, by_admin) = match &need {
            Need::Host(host) => (
                lists(&user.hosts, host) || lists(&user.private_hosts, host),
                defaults.is_some_and(|defaults| {
                    lists(&defaults.hosts, host) || lists(&defaults.private_hosts, host)
                }),
            ),
            Need::PrivateHost(host) => (
                lists(&user.private_hosts, host),
                defaults.is_some_and(|defaults| lists(&defaults.private_hosts, host)),
            ),
            Need::Port(port) => (user.ports.contains(port), false),
            Need::Socket(path) => (user.sockets.contains(path), false),
            Need::Secret(path) => (user.secret_files.contains(path), false),
            Need::Read(_) | Need::Command(_) | Need::Outside(_) => (false, false),
        };
        let trusted = profile == Profile::Trusted;
        match action {
            _ if approvals.fresh.contains(&need) => Decision::Allow(Some("the user's approval")),
            Action::Connect(_) | Action::Resolved { reach: Reach::Private, .. } if trusted => {
                Decision::Allow(Some("the trusted profile"))
            }
            Action::Connect(_) if approvals.secrets_exposed => Decision::Ask(need),
            _ if approvals.stored.contains(&need) => Decision::Allow(Some("an earlier approval")),
            _ if by_user => Decision::Allow(need.key()),
            _ if by_admin => Decision::Allow(Some("the admin policy's defaults")),
            _ if trusted => Decision::Deny(Denial::Unasked(need)),
            _ => Decision::Ask(need),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::bash;
    use crate::{Capability, Effect, Grant, Target};

    fn decide(rules: &Rules, profile: Profile, approvals: &Approvals, action: Action<'_>) -> Decision {
        let grant = Grant { capabilities: [Capability::Workspace, Capability::Process].into() };
        let effects = [Effect::Read, Effect::Write, Effect::Execute, Effect::External].into();
        rules.decide(&Authority { profile, grant, effects }, approvals, action).decision
    }

    fn rules(policy: &str, user: &str) -> Rules {
        let policy = toml::from_str(&format!("version = 1\n{policy}")).unwrap();
        Rules {
            policies: vec![("file".to_owned(), policy)],
            user: toml::from_str(user).unwrap(),
            offline: false,
        }
    }

    fn word(decision: &Decision) -> &'static str {
        match decision {
            Decision::Allow(_) => "allow",
            Decision::Ask(_) => "ask",
            Decision::Deny(_) => "deny",
        }
    }

    #[test]
    fn each_way_out_is_asked_for_granted_by_the_user_and_shut_by_the_admin() {
        let host = Host::parse("a.test:443", None).unwrap();
        let (secret, push) = (Target::Secret(".env".into()), bash("git push"));
        let resolved = |reach| Action::Resolved { host: &host, reach };
        for (action, by_profile, user, admin) in [
            (Action::Connect(&host), "deny ask allow", "hosts = ['a.test']", "restrict.hosts = ['b.test']"),
            (Action::Connect(&host), "deny ask allow", "hosts = ['a.test']", "restrict.offline = true"),
            (
                resolved(Reach::Private),
                "deny ask allow",
                "private_hosts = ['a.test']",
                "allow.private_hosts = false",
            ),
            (
                resolved(Reach::LinkLocal),
                "deny ask deny",
                "private_hosts = ['a.test']",
                "allow.private_hosts = false",
            ),
            (resolved(Reach::Loopback), "deny ask deny", "ports = [443]", "allow.local_ports = false"),
            (Action::Port(5432), "deny ask deny", "ports = [5432]", "allow.local_ports = false"),
            (Action::Socket("/s".as_ref()), "deny ask deny", "sockets = ['/s']", "allow.sockets = false"),
            (Action::Read(&secret), "ask ask deny", "secret_files = ['.env']", "allow.secret_files = false"),
            (Action::Spawn(&push), "allow allow allow", "", "restrict.denied_commands = ['git push']"),
            (Action::Call("shell"), "allow allow allow", "", "restrict.tools = ['read']"),
        ] {
            let (none, profiles) =
                (Approvals::default(), [Profile::Restricted, Profile::Standard, Profile::Trusted]);
            assert_eq!(
                profiles.map(|profile| word(&decide(&rules("", ""), profile, &none, action))).join(" "),
                by_profile,
                "{action:?}"
            );
            assert_eq!(
                word(&decide(&rules("", user), Profile::Standard, &none, action)),
                "allow",
                "{action:?}"
            );

            let approved = Approvals { fresh: action.need().into_iter().collect(), ..none };
            let shut = decide(&rules(admin, user), Profile::Trusted, &approved, action);
            assert!(
                matches!(shut, Decision::Deny(Denial::Admin { key, .. }) if admin.starts_with(key)),
                "{action:?}"
            );
            let reporting = rules(&format!("report_only = true\n{admin}"), user);
            assert_eq!(word(&decide(&reporting, Profile::Trusted, &approved, action)), "allow");
        }
    }

    #[test]
    fn nothing_lifts_the_floor() {
        let words = bash("rm -rf /");
        let approvals =
            Approvals { fresh: Action::Outside(&words).need().into_iter().collect(), ..Approvals::default() };
        for action in [Action::Spawn(&words), Action::Outside(&words)] {
            assert!(matches!(
                decide(&Rules::default(), Profile::Trusted, &approvals, action),
                Decision::Deny(Denial::Floor(_))
            ));
        }
    }

    #[test]
    fn while_a_secret_is_readable_only_a_fresh_approval_opens_a_host() {
        let host = Host::parse("a.test:443", None).unwrap();
        let (rules, need) = (rules("", "hosts = ['a.test']"), Need::Host(host.clone()));
        let mut approvals =
            Approvals { stored: [need.clone()].into(), secrets_exposed: true, ..Approvals::default() };
        assert_eq!(
            decide(&rules, Profile::Standard, &approvals, Action::Connect(&host)),
            Decision::Ask(need.clone())
        );
        approvals.fresh.insert(need);
        assert_eq!(word(&decide(&rules, Profile::Standard, &approvals, Action::Connect(&host))), "allow");
    }

    #[test]
    fn offline_leaves_only_the_intranet_and_the_highest_profile_holds() {
        let [inner, outer] = ["in.test:443", "out.test:443"].map(|host| Host::parse(host, None).unwrap());
        let rules = Rules {
            offline: true,
            ..rules("restrict.intranet = ['in.test']\nrestrict.max_profile = 'standard'", "")
        };
        let words = [&inner, &outer].map(|host| {
            word(&decide(&rules, Profile::Trusted, &Approvals::default(), Action::Connect(host)))
        });
        assert_eq!(words, ["ask", "deny"]);
    }
}
