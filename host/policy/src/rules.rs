//! The one decision: admin policy ∩ the call's authority ∩ the user's rules and approvals.

use std::collections::BTreeSet;

use crate::command::{self, Parsed};
use crate::{
    Access, Action, Approvals, Authority, Denial, Host, HostPattern, Need, Permissions, Policy, Profile,
    Reach, Unasked, floor,
};

/// Every rule in force.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Each with the path of its file. Any of them can refuse, and the first can also approve.
    pub policies: Vec<(String, Policy)>,
    /// The user's and the project's, each with its file. Any of them can refuse or approve, so an
    /// untrusted project's come without their grants.
    pub permissions: Vec<(String, Permissions)>,
    /// The user's package mirrors, which `@registries` grants too. No restriction widens by them.
    pub mirrors: Vec<Host>,
    /// The user's home folder, which no command may remove.
    pub home: String,
    /// Whether the user has asked to be offline.
    pub offline: bool,
    /// What the user's roles leave out. No call gets these.
    pub withheld: crate::Effects,
    /// `None` while the desktop is off.
    pub desktop: Option<Unasked>,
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

    /// Whether every enforced policy leaves a switch on.
    pub fn allow(&self, switch: impl Fn(&crate::Switches) -> bool) -> bool {
        self.enforced().all(|policy| switch(&policy.allow))
    }

    /// The sockets that must take every audit record.
    pub fn syslogs(&self) -> impl Iterator<Item = &str> {
        self.enforced().filter_map(|policy| policy.audit.syslog.as_deref())
    }

    /// A profile, narrowed to what the policies allow.
    pub fn cap(&self, profile: Profile) -> Profile {
        self.enforced().filter_map(|policy| policy.restrict.max_profile).fold(profile, Profile::min)
    }

    /// Whether a call may do this.
    pub fn decide(&self, authority: &Authority, approvals: &Approvals, action: Action<'_>) -> Verdict {
        let deny = |denial| Verdict { decision: Decision::Deny(denial), reported: None };
        let authority = Authority { profile: self.cap(authority.profile), ..authority.clone() };
        match authority.objection(action) {
            Some(Denial::Withheld(what)) if self.withheld.contains(&what) => return deny(Denial::Role(what)),
            Some(denial) => return deny(denial),
            None => {}
        }
        let words = action.command();
        let Ok(parsed) = command::parse(words) else { return deny(Denial::TooComplex) };
        if let Some(harm) = floor::objection(&parsed, words, &self.home) {
            return deny(Denial::Floor(harm));
        }

        let asks = self.permissions.iter().any(|(_, own)| parsed.matching(&own.ask_commands).is_some());
        let (changes, connected) = (authority.changes_service(action), authority.grant.connection.is_some());
        if changes && connected && !approvals.announced && !matches!(action, Action::Announce { .. }) {
            return deny(Denial::Unannounced);
        }
        let need = approvals.exposure.need(action, changes && !connected).or(action.need());
        let need = need.or_else(|| second_look(action, &authority, approvals));
        let need = need.or_else(|| asks.then(|| Need::Command(Action::command_text(words))));
        let [refused, reported] = self.objections(|policy| policy.against(action, &parsed));
        let decision = match (refused.or_else(|| self.user_objection(action, &parsed)), need) {
            (Some(denial), _) => Decision::Deny(denial),
            (None, None) => Decision::Allow(None),
            (None, Some(need)) => self.settle(need, action, &authority, approvals),
        };
        Verdict { decision, reported }
    }

    /// Whether a host serves packages. Installing them does not mark a session.
    pub fn is_registry(&self, host: &Host) -> bool {
        self.mirrors.contains(host) || HostPattern::registries().matches(host)
    }

    fn user_objection(&self, action: Action<'_>, parsed: &Parsed) -> Option<Denial> {
        let intranet = self.policies.first().map_or(&[][..], |(_, policy)| &policy.restrict.intranet);
        let leaves = action.host().map_or(matches!(action, Action::Outside(_) | Action::Input(_)), |host| {
            !HostPattern::any(intranet, host)
        });
        if self.offline && leaves {
            return Some(Denial::Offline);
        } else if self.desktop.is_none() && action.requires().0 == Some(crate::Capability::Desktop) {
            return Some(Denial::Desktop);
        }
        let mut files = self.permissions.iter();
        files.find_map(|(file, own)| {
            Some(Denial::User { rule: own.against(action, parsed)?, file: file.clone() })
        })
    }

    fn settle(
        &self,
        need: Need,
        action: Action<'_>,
        authority: &Authority,
        approvals: &Approvals,
    ) -> Decision {
        let lists = |patterns: &[HostPattern]| {
            need.host().is_some_and(|host| {
                HostPattern::any(patterns, host)
                    || self.mirrors.contains(host) && patterns.contains(&HostPattern::registries())
            })
        };
        let by_admin = self.policies.first().is_some_and(|(_, Policy { defaults, .. })| {
            let crate::Defaults { hosts, private_hosts, change_hosts, .. } = defaults.clone();
            Permissions { hosts, private_hosts, change_hosts, ..Permissions::default() }.grants(&need, lists)
        });
        let has = |approved: &BTreeSet<Need>| approved.iter().any(|approved| approved.includes(&need));
        let trusted = authority.profile == Profile::Trusted;
        let unasked = Decision::Allow(Some("desktop.unasked"));
        let must_review = self.enforced().any(|policy| policy.restrict.review);
        match action {
            _ if has(&approvals.fresh) => Decision::Allow(Some("the user's approval")),
            _ if authority.grant.connection.as_ref().is_some_and(|own| own.settles(action)) => {
                Decision::Allow(Some("the connection"))
            }
            Action::Transfer(_) if need.is_risky() || approvals.secrets_exposed && !trusted => {
                Decision::Ask(need)
            }
            Action::Transfer(_) if trusted && action.host().is_some() => {
                Decision::Allow(Some("the trusted profile"))
            }
            Action::Connect(_)
            | Action::Resolved { reach: Reach::Private, .. }
            | Action::Request(_)
            | Action::Dial(_)
            | Action::Proxied(_)
                if trusted =>
            {
                Decision::Allow(Some("the trusted profile"))
            }
            Action::Connect(host) if approvals.secrets_exposed => {
                Decision::Ask(Need::ExposedHost(host.clone()))
            }
            _ if has(&approvals.stored) => Decision::Allow(Some("an earlier approval")),
            _ if self.permissions.iter().any(|(_, own)| own.grants(&need, lists)) => {
                Decision::Allow(need.key())
            }
            _ if by_admin => Decision::Allow(Some("the admin policy's defaults")),
            _ if matches!(need, Need::Host(_)) && lists(&authority.grant.hosts)
                || matches!(need, Need::Port(port) if authority.grant.ports.contains(&port)) =>
            {
                Decision::Allow(Some("the plugin's grant"))
            }
            Action::Look if self.desktop >= Some(Unasked::Look) => unasked,
            Action::Input(_) if self.desktop == Some(Unasked::Control) && !must_review => unasked,
            // `--writes ask` and review mode are wishes to be asked, and a note outlasts the session that is trusted.
            Action::Announce { .. } | Action::Look | Action::Input(_) => Decision::Ask(need),
            _ if trusted
                && !matches!(need, Need::Unreviewed(_) | Need::Destruction { .. } | Need::Note(_)) =>
            {
                Decision::Deny(Denial::Unasked(need))
            }
            _ => Decision::Ask(need),
        }
    }
}

/// The approval that a program takes inside the fence, because of what it can do to the workspace.
fn second_look(action: Action<'_>, authority: &Authority, approvals: &Approvals) -> Option<Need> {
    let Approvals { reviewing, loss, .. } = approvals;
    let asks = *reviewing || authority.profile != Profile::Trusted;
    match (action, loss.clone()) {
        _ if authority.workspace_access() != Access::Write => None,
        (Action::Spawn(words), Some(loss)) if asks => {
            Some(Need::Destruction { command: Action::command_text(words), loss })
        }
        (Action::Spawn(words), _) => reviewing.then(|| Need::Unreviewed(Action::command_text(words))),
        (Action::Attach { name, judged: false, .. }, _) => {
            reviewing.then(|| Need::Unreviewed(name.to_owned()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::bash;
    use crate::{Capability, Effect, Exposure, Grant, Pattern, Sent, Target};

    fn decide(rules: &Rules, profile: Profile, approvals: &Approvals, action: Action<'_>) -> Decision {
        let grant = Grant {
            capabilities: [
                Capability::Workspace,
                Capability::Process,
                Capability::Http,
                Capability::Secrets,
                Capability::Git,
                Capability::Net,
                Capability::Notes,
                Capability::Desktop,
            ]
            .into(),
            hosts: vec!["granted.test".to_owned().try_into().unwrap()],
            read_routes: vec![Pattern("/search/*".to_owned())],
            disclosable: ["db".to_owned()].into(),
            ..Grant::default()
        };
        let effects = [Effect::Read, Effect::Write, Effect::Execute, Effect::External].into();
        rules.decide(&Authority { profile, grant, effects }, approvals, action).decision
    }

    fn rules(policy: &str, user: &str) -> Rules {
        let policy = toml::from_str(&format!("version = 1\n{policy}")).unwrap();
        Rules {
            policies: vec![("file".to_owned(), policy)],
            permissions: vec![("config".to_owned(), toml::from_str(user).unwrap())],
            ..Rules::default()
        }
    }

    fn sent(method: &str, path: &str) -> Sent {
        let host = Host::parse("granted.test:443", None).unwrap();
        Sent {
            method: method.to_owned(),
            host,
            path: path.to_owned(),
            secrets: Vec::new(),
            redirected: false,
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
            (Action::Hook("lint"), "allow allow allow", "", "restrict.hooks = []"),
            (Action::McpServer("db"), "allow allow allow", "", "restrict.mcp_servers = ['jira*']"),
            (
                Action::Disclose { secret: "db", plugin: "p" },
                "ask ask deny",
                "revealed_secrets = ['db']",
                "allow.reveal_secrets = false",
            ),
            (Action::Proxied(&sent("GET", "/")), "deny allow allow", "", "allow.credential_proxy = false"),
            (Action::Request(&sent("GET", "/")), "deny allow allow", "", "restrict.hosts = []"),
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
    fn after_untrusted_text_only_a_rule_or_the_trusted_profile_opens_a_new_host_or_a_change() {
        let [granted, remembered, visited] = ["granted.test", "remembered.test", "visited.test"]
            .map(|name| Host::parse(name, Some(443)).unwrap());
        let sent =
            [("GET", "/a"), ("POST", "/search/a"), ("POST", "/search/..%2fa"), ("DELETE", "/search/a")]
                .map(|(method, path)| sent(method, path));
        let words = |mark: Option<&str>, user, profile| {
            let exposure = Exposure { mark: mark.map(str::to_owned), hosts: [visited.clone()].into() };
            let stored = [&remembered, &visited].map(|host| Need::Host(host.clone())).into();
            let approvals = Approvals { stored, exposure, ..Approvals::default() };
            let actions = [&granted, &remembered, &visited]
                .map(Action::Connect)
                .into_iter()
                .chain(sent.iter().map(Action::Request));
            actions
                .map(|action| word(&decide(&rules("", user), profile, &approvals, action)))
                .collect::<Vec<_>>()
        };
        assert_eq!(
            words(Some("a page"), "", Profile::Standard),
            ["ask", "ask", "allow", "allow", "allow", "ask", "ask"]
        );
        assert_eq!(words(None, "", Profile::Standard), ["allow"; 7]);
        assert_eq!(words(Some("a page"), "", Profile::Trusted), ["allow"; 7]);
        assert_eq!(
            words(Some("a page"), "hosts = ['*.test']\nchange_hosts = ['*.test']", Profile::Standard),
            ["allow"; 7]
        );
    }

    #[test]
    fn a_mirror_joins_the_registries_in_a_grant_and_never_in_a_restriction() {
        let mirror = Host::parse("mirror.test:443", None).unwrap();
        let words = [
            ("", ""),
            ("", "hosts = ['@registries']"),
            ("restrict.hosts = ['@registries']", "hosts = ['@registries']"),
        ]
        .map(|(admin, user)| Rules { mirrors: vec![mirror.clone()], ..rules(admin, user) })
        .map(|rules| {
            word(&decide(&rules, Profile::Standard, &Approvals::default(), Action::Connect(&mirror)))
        });
        assert_eq!(words, ["ask", "allow", "deny"]);
    }

    #[test]
    fn a_loss_is_asked_about_at_standard_and_in_review_mode_every_program_that_can_write_is() {
        let words = bash("git clean -fdx");
        let by_profile = |reviewing, loss: Option<&str>, action| {
            let approvals = Approvals { reviewing, loss: loss.map(str::to_owned), ..Approvals::default() };
            [Profile::Restricted, Profile::Standard, Profile::Trusted]
                .map(|profile| word(&decide(&Rules::default(), profile, &approvals, action)))
        };
        let (spawn, attach) =
            (Action::Spawn(&words), Action::Attach { name: "db", covered: true, judged: false });
        assert_eq!(by_profile(false, Some("ignored files"), spawn), ["allow", "ask", "allow"]);
        assert_eq!(by_profile(false, None, attach), ["allow"; 3]);
        for (loss, action) in [(Some("ignored files"), spawn), (None, spawn), (None, attach)] {
            assert_eq!(by_profile(true, loss, action), ["allow", "ask", "ask"]);
        }
    }

    #[test]
    fn a_risky_push_asks_whatever_is_granted_and_another_goes_by_the_profile_and_the_rules() {
        let words = |host: &str, risk: Option<&str>, admin, user, stored: bool, secrets_exposed| {
            let transfer = crate::Transfer {
                address: "git@a.test:me/app".to_owned(),
                host: Host::parse(host, Some(22)),
                refs: vec!["fix".to_owned()],
                risk: risk.map(str::to_owned),
            };
            let action = Action::Transfer(&transfer);
            let stored = action.need().into_iter().filter(|_| stored).collect();
            let approvals = Approvals { stored, secrets_exposed, ..Approvals::default() };
            [Profile::Restricted, Profile::Standard, Profile::Trusted]
                .map(|profile| word(&decide(&rules(admin, user), profile, &approvals, action)))
                .join(" ")
        };
        let (mine, others) = ("remotes = ['git@a.test:me/*']", "remotes = ['git@a.test:you/*']");
        assert_eq!(words("a.test", None, "", others, false, false), "deny ask allow");
        assert_eq!(words("localhost", None, "", others, false, false), "deny ask deny");
        assert_eq!(words("localhost", None, "", mine, false, false), "deny allow allow");
        assert_eq!(words("a.test", None, "", "", true, false), "deny allow allow");
        assert_eq!(words("a.test", None, "", mine, true, true), "deny ask allow");
        assert_eq!(words("a.test", Some("forced"), "", mine, true, false), "deny ask ask");
        for admin in
            ["allow.git_remotes = false", "restrict.hosts = ['b.test:22']", "restrict.offline = true"]
        {
            assert_eq!(words("a.test", None, admin, mine, true, false), "deny deny deny", "{admin}");
        }
    }

    #[test]
    fn a_connection_is_judged_like_a_request_and_a_note_asks_when_it_is_weighty_or_the_session_is_marked() {
        let words = |rules: &Rules, mark: bool, action| {
            let exposure = Exposure { mark: mark.then(|| "a page".to_owned()), ..Exposure::default() };
            let approvals = Approvals { exposure, ..Approvals::default() };
            [Profile::Restricted, Profile::Standard, Profile::Trusted]
                .map(|profile| word(&decide(rules, profile, &approvals, action)))
                .join(" ")
        };
        let [granted, port, other] = ["granted.test:443", "granted.test:5432", "other.test:443"]
            .map(|host| Host::parse(host, None).unwrap());
        let plain = rules("", "");
        assert_eq!(words(&plain, false, Action::Dial(&granted)), "deny allow allow");
        assert_eq!(words(&plain, true, Action::Dial(&granted)), "deny ask allow");
        for (rules, host) in [
            (&plain, &port),
            (&plain, &other),
            (&rules("restrict.hosts = ['other.test']", ""), &granted),
            (&Rules { offline: true, ..plain.clone() }, &granted),
        ] {
            assert_eq!(words(rules, false, Action::Dial(host)), "deny deny deny", "{host}");
        }

        let note = |asks| Action::Remember("project/a.md", "saving a", asks);
        assert_eq!(words(&plain, true, Action::Recall), "allow allow allow");
        assert_eq!(words(&plain, false, note(false)), "deny allow allow");
        assert_eq!(words(&plain, false, note(true)), "deny ask ask");
        assert_eq!(words(&plain, true, note(false)), "deny ask ask");
        assert_eq!(words(&rules("", "notes = true"), true, note(true)), "deny allow allow");
    }

    #[test]
    fn the_desktop_is_off_until_it_is_on_and_then_asks_in_every_profile_that_allows_it() {
        let input = crate::Input { gesture: crate::Gesture::Press("enter".to_owned()), window: None };
        for (desktop, admin, look, control) in [
            (None, "", "deny deny deny", "deny deny deny"),
            (Some(Unasked::Nothing), "", "deny ask ask", "deny ask ask"),
            (Some(Unasked::Look), "", "deny allow allow", "deny ask ask"),
            (Some(Unasked::Control), "", "deny allow allow", "deny allow allow"),
            (Some(Unasked::Control), "restrict.review = true", "deny allow allow", "deny ask ask"),
            (Some(Unasked::Control), "allow.desktop = false", "deny deny deny", "deny deny deny"),
            (Some(Unasked::Control), "allow.run_outside = false", "deny allow allow", "deny deny deny"),
            (Some(Unasked::Control), "restrict.offline = true", "deny allow allow", "deny deny deny"),
        ] {
            let rules = Rules { desktop, ..rules(admin, "") };
            let words = [Action::Look, Action::Input(&input)].map(|action| {
                [Profile::Restricted, Profile::Standard, Profile::Trusted]
                    .map(|profile| word(&decide(&rules, profile, &Approvals::default(), action)))
                    .join(" ")
            });
            assert_eq!(words, [look, control], "{desktop:?} {admin}");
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
        let (rules, need) = (rules("", "hosts = ['a.test']"), Need::ExposedHost(host.clone()));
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
        let outside =
            decide(&rules, Profile::Standard, &Approvals::default(), Action::Outside(&bash("true")));
        assert_eq!(outside, Decision::Deny(Denial::Offline));
    }
}
