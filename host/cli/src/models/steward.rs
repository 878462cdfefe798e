//! What the admin policy and `--offline` let a provider do, and the doing of it.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use palisade_model::{Address, Endpoint};
use palisade_policy::{Denial, Host, HostPattern, Policy};
use palisade_secrets::Secrets;

use crate::policy::Rulebook;
use crate::secret::forbids_commands;
use crate::status::refusal;

pub(super) struct Steward {
    pub(super) rulebook: Arc<Rulebook>,
    pub(super) secrets: Arc<Secrets>,
    pub(super) root: PathBuf,
}

fn host(address: &Address) -> Option<Host> {
    Host::parse(&address.host(), None)
}

/// Whether it reaches more than this machine, the intranet and `first`, which is the host of the model
/// that Palisade started with. A program can reach anything.
fn leaves(endpoint: &Endpoint, first: &str, intranet: &[HostPattern]) -> bool {
    let is_near = |address: &Address| {
        address.is_local()
            || address.host() == first
            || host(address).is_some_and(|host| HostPattern::any(intranet, &host))
    };
    endpoint.runs_command() || !endpoint.token_address().into_iter().chain([&endpoint.address]).all(is_near)
}

fn objection(policy: &Policy, endpoint: &Endpoint, first: &str) -> Option<&'static str> {
    let mut addresses = endpoint.token_address().into_iter().chain([&endpoint.address]);
    let offline = policy.restrict.offline && leaves(endpoint, first, &policy.restrict.intranet);
    addresses
        .find_map(|address| policy.against_model(&endpoint.name, host(address).as_ref()))
        .or(forbids_commands(policy).filter(|_| endpoint.runs_command()))
        .or(offline.then_some("restrict.offline"))
}

impl Steward {
    fn is_cut_off(&self, endpoint: &Endpoint, first: &str) -> Result<bool> {
        let rules = self.rulebook.rules()?;
        let intranet = rules.policies.first().map_or(&[][..], |(_, policy)| &policy.restrict.intranet);
        Ok(rules.offline && leaves(endpoint, first, intranet))
    }

    /// Fails, with a record, unless requests may go there.
    pub(super) fn permit(&self, endpoint: &Endpoint, first: &str) -> Result<()> {
        let tokens = match endpoint.token_address() {
            Some(address) => format!(", with tokens from {address}"),
            None if endpoint.runs_command() => ", with tokens from a command".to_owned(),
            None => String::new(),
        };
        let what = format!("{} at {}{tokens}", endpoint.name, endpoint.address);
        self.rulebook.enforce(&what, |policy| objection(policy, endpoint, first))?;
        match self.is_cut_off(endpoint, first)? {
            true => Err(refusal(anyhow!("{what}: {}", Denial::Offline))),
            false => Ok(()),
        }
    }

    /// The same answer, for one that is only listed.
    pub(super) fn would_permit(&self, endpoint: &Endpoint, first: &str) -> bool {
        let rules = self.rulebook.rules();
        rules.is_ok_and(|rules| rules.enforced().all(|policy| objection(policy, endpoint, first).is_none()))
            && self.is_cut_off(endpoint, first).is_ok_and(|cut_off| !cut_off)
    }
}

impl palisade_model::Steward for Steward {
    fn variable(&self, name: &str) -> Option<String> {
        palisade_secrets::variable(name)
    }

    fn run(&self, provider: &str, command: &[String]) -> Result<String, String> {
        let allowed =
            self.rulebook.allow(&format!("running the token command of {provider}"), forbids_commands);
        allowed.map_err(|error| format!("{error:#}"))?;
        palisade_secrets::command(command, &self.root)
    }

    fn sign(
        &self,
        scope: (&str, &str),
        keys: &str,
        request: &mut http::Request<Vec<u8>>,
    ) -> Result<(), String> {
        let signed = palisade_secrets::sign(scope, keys, request, std::time::SystemTime::now());
        signed.map(drop).map_err(|cause| format!("the AWS key {cause}"))
    }

    fn note(&self, secret: &str) {
        self.secrets.note(secret);
    }
}

#[test]
fn offline_only_the_first_models_host_this_machine_and_the_intranet_are_near() {
    struct Inert;
    impl palisade_model::Steward for Inert {
        fn variable(&self, _: &str) -> Option<String> {
            None
        }
        fn run(&self, _: &str, _: &[String]) -> Result<String, String> {
            unreachable!("nothing is run")
        }
        fn sign(&self, _: (&str, &str), _: &str, _: &mut http::Request<Vec<u8>>) -> Result<(), String> {
            unreachable!("nothing is sent")
        }
        fn note(&self, _: &str) {}
    }
    let policy: Policy =
        toml::from_str("version = 1\n[restrict]\noffline = true\nintranet = ['in.test']").unwrap();
    let key = r#"{"clientid":"a","clientsecret":"b","url":"https://out.test","serviceurls":{"AI_API_URL":"https://first.test"}}"#;
    for (provider, refused) in [
        ("base_url = 'https://first.test/other'", false),
        ("base_url = 'https://in.test'", false),
        ("base_url = 'http://localhost:1'", false),
        ("base_url = 'https://out.test'", true),
        ("base_url = 'https://first.test'\ntoken_command = ['login']", true),
        (&format!("wire = 'sap'\napi_key = '{key}'"), true),
    ] {
        let endpoint =
            Endpoint::new("own", toml::from_str(provider).unwrap(), None, Arc::new(Inert)).unwrap();
        let expected = refused.then_some("restrict.offline");
        assert_eq!(objection(&policy, &endpoint, "first.test:443"), expected, "{provider}");
    }
}
