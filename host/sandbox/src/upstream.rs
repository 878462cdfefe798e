//! The way to a host: straight to addresses that have been judged, or through the company's proxy.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};

use palisade_policy::{Host, Reach};
use url::Url;

use crate::proxy::patiently;
use crate::{Judge, Refusal};

/// How to get to a host.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    /// Where it is. Looking it up again could give an address that nobody has judged.
    pub addresses: Vec<SocketAddr>,
    /// The company's proxy, with its login.
    pub via: Option<Url>,
}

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

    /// Has a host's name judged, and then each kind of address that it resolves to.
    pub async fn route(&self, host: &Host, secure: bool, judge: &impl Judge) -> Result<Route, Refusal> {
        let (via, refused) = (self.proxy_for(host, secure), |reason| Refusal(403, reason));
        if host.evident_reach() != Some(Reach::Loopback) {
            judge.name(host).await.map_err(refused)?;
        }
        let addresses: Vec<SocketAddr> =
            match patiently(tokio::net::lookup_host((host.name(), host.port()))).await {
                Ok(addresses) => addresses.collect(),
                // On some networks only the proxy resolves outside names.
                Err(_) if via.is_some() => Vec::new(),
                Err(error) => return Err(Refusal(502, format!("cannot resolve {}: {error}", host.name()))),
            };
        let reaches: BTreeSet<Reach> = addresses.iter().map(|address| Reach::of(address.ip())).collect();
        for &reach in reaches.iter().filter(|&&reach| reach != Reach::Public) {
            judge.address(host, reach).await.map_err(refused)?;
        }
        Ok(Route { addresses, via: via.filter(|_| !reaches.contains(&Reach::Loopback)).cloned() })
    }

    fn proxy_for(&self, host: &Host, secure: bool) -> Option<&Url> {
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
