//! The company proxy that the host itself would use.

use std::net::IpAddr;

use palisade_policy::Host;
use url::Url;

/// `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`, in either letter case.
#[derive(Debug, Default)]
pub struct Upstream {
    secure: Option<Url>,
    plain: Option<Url>,
    exceptions: String,
}

impl Upstream {
    /// As this process's variables say.
    pub fn from_environment() -> Self {
        let variable = |name: &str| {
            [name, &name.to_lowercase()]
                .into_iter()
                .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
        };
        let proxy = |name| {
            let value = variable(name).or_else(|| variable("ALL_PROXY"))?;
            Url::parse(&if value.contains("://") { value } else { format!("http://{value}") }).ok()
        };
        Self {
            secure: proxy("HTTPS_PROXY"),
            plain: proxy("HTTP_PROXY"),
            exceptions: variable("NO_PROXY").unwrap_or_default(),
        }
    }

    pub(crate) fn proxy_for(&self, host: &Host, secure: bool) -> Option<&Url> {
        let excepts = |entry: &str| match (entry.parse::<ipnet::IpNet>(), host.name().parse::<IpAddr>()) {
            (Ok(network), Ok(address)) => network.contains(&address),
            _ => {
                let domain = entry.trim_start_matches(['*', '.']).to_ascii_lowercase();
                entry == "*"
                    || host.to_string() == domain
                    || format!(".{}", host.name()).ends_with(&format!(".{domain}"))
            }
        };
        let proxy = if secure { &self.secure } else { &self.plain };
        proxy.as_ref().filter(|_| !self.exceptions.split(',').map(str::trim).any(excepts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_takes_domains_ports_and_networks() {
        let exceptions = ".Corp.test, a.test:8443,10.0.0.0/8,".to_owned();
        let upstream = Upstream { secure: Url::parse("http://proxy.test").ok(), plain: None, exceptions };
        let direct = |host| upstream.proxy_for(&Host::parse(host, Some(443)).unwrap(), true).is_none();
        assert_eq!(["corp.test", "x.corp.test", "a.test:8443", "10.1.2.3"].map(direct), [true; 4]);
        assert_eq!(["mycorp.test", "a.test", "11.1.2.3"].map(direct), [false; 3]);
    }
}
