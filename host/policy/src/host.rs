//! Hosts, the patterns that grant them, and how near an address is.

use std::fmt;
use std::net::IpAddr;

use derive_more::Display;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const PRESETS: [(&str, &[&str]); 6] = [
    ("@cargo", &["crates.io", "index.crates.io", "static.crates.io"]),
    ("@go", &["proxy.golang.org", "sum.golang.org"]),
    ("@maven", &["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org"]),
    ("@npm", &["registry.npmjs.org", "registry.yarnpkg.com"]),
    ("@pypi", &["pypi.org", "files.pythonhosted.org"]),
    ("@rubygems", &["rubygems.org", "index.rubygems.org"]),
];
/// The user's mirrors count as registries too, where `Rules` says so.
const ALL_PRESETS: &str = "@registries";
const WEB_PORTS: [u16; 2] = [80, 443];

/// A name or address, in its one spelling, and a port.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Host {
    name: String,
    port: u16,
}

/// How near an address is. Each but the first needs a grant of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// On the internet.
    Public,
    /// On a company's or a home's network.
    Private,
    /// On this link, where clouds keep their credentials, or not for one host at all.
    LinkLocal,
    /// On this machine.
    Loopback,
}

impl Reach {
    /// The reach of an address.
    pub fn of(address: IpAddr) -> Self {
        match address.to_canonical() {
            ip if ip.is_loopback() || ip.is_unspecified() => Self::Loopback,
            ip if ip.is_multicast() => Self::LinkLocal,
            IpAddr::V4(ip) => match ip.octets() {
                // The last is a cloud's metadata service in the carriers' range.
                [169, 254, ..] | [0 | 240..=255, ..] | [100, 100, 100, 200] => Self::LinkLocal,
                [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] | [198, 18..=19, ..] => {
                    Self::Private
                }
                _ => Self::Public,
            },
            IpAddr::V6(ip) => match ip.segments() {
                // NAT64 and 6to4 carry an IPv4 address.
                [0x64, 0xff9b, .., high, low] | [0x2002, high, low, ..] => {
                    Self::of(IpAddr::V4((u32::from(high) << 16 | u32::from(low)).into()))
                }
                [0xfe80..=0xfebf, ..] | [0xfd00, 0xec2, ..] => Self::LinkLocal,
                [0x2000..=0x3fff, ..] => Self::Public,
                _ => Self::Private,
            },
        }
    }
}

/// `name`, `name:port`, or `[address]:port`.
fn split(text: &str) -> Option<(String, Option<u16>)> {
    let (name, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        Some((name, port)) => (name, Some(port.parse().ok()?)),
        None => (text, None),
    };
    if let Some(address) = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return Some((address.parse::<IpAddr>().ok()?.to_canonical().to_string(), port));
    }
    let name = name.strip_suffix('.').unwrap_or(name).to_ascii_lowercase();
    let label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    (name.len() <= 253 && name.split('.').all(label)).then_some((name, port))
}

impl Host {
    /// Reads `name:port`, or a name alone if there is a default port.
    pub fn parse(text: &str, default_port: Option<u16>) -> Option<Self> {
        let (name, port) = split(text)?;
        Some(Self { name, port: port.or(default_port)? })
    }

    /// In lower case, with no brackets.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Its reach, if that is known without asking DNS.
    pub fn evident_reach(&self) -> Option<Reach> {
        if self.name == "localhost" { Some(Reach::Loopback) } else { self.name.parse().ok().map(Reach::of) }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, port } = self;
        if name.contains(':') { write!(f, "[{name}]:{port}") } else { write!(f, "{name}:{port}") }
    }
}

impl From<Host> for String {
    fn from(host: Host) -> Self {
        host.to_string()
    }
}

impl TryFrom<String> for Host {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text, None).ok_or_else(|| format!("{text:?} is not a host and port"))
    }
}

/// `example.com` or `*.example.com`, on ports 80 and 443 unless `:port` follows, or a preset such
/// as `@npm`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema, Display)]
#[serde(try_from = "String")]
pub struct HostPattern(String);

impl TryFrom<String> for HostPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.to_ascii_lowercase();
        let presets = PRESETS.map(|(name, _)| name);
        if text == ALL_PRESETS
            || presets.contains(&text.as_str())
            || split(text.trim_start_matches("*.")).is_some()
        {
            return Ok(Self(text));
        }
        Err(format!(
            "{text:?} is not like example.com, *.example.com or example.com:8443, nor one of {}, {ALL_PRESETS}",
            presets.join(", ")
        ))
    }
}

impl From<&Host> for HostPattern {
    fn from(host: &Host) -> Self {
        Self(host.to_string())
    }
}

impl HostPattern {
    /// Every package registry that has a preset.
    pub fn registries() -> Self {
        Self(ALL_PRESETS.to_owned())
    }

    /// Whether any of these grants a host.
    pub fn any(patterns: &[Self], host: &Host) -> bool {
        patterns.iter().any(|pattern| pattern.matches(host))
    }

    /// Whether it grants a host.
    pub fn matches(&self, host: &Host) -> bool {
        let on = |port: Option<u16>| port.map_or(WEB_PORTS.contains(&host.port), |port| port == host.port);
        match (self.0.strip_prefix("*."), split(self.0.trim_start_matches("*."))) {
            (None, Some((name, port))) => host.name == name && on(port),
            (Some(_), Some((name, port))) => host.name.ends_with(&format!(".{name}")) && on(port),
            (_, None) => {
                let mut presets = PRESETS.iter().filter(|(name, _)| self.0 == ALL_PRESETS || self.0 == *name);
                on(None) && presets.any(|(_, names)| names.contains(&host.name.as_str()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_grants_its_own_names_and_ports_alone() {
        for (pattern, host, granted) in [
            ("Example.com", "EXAMPLE.com.:443", true),
            ("example.com", "example.com:22", false),
            ("example.com", "a.example.com:443", false),
            ("*.example.com", "a.b.example.com:80", true),
            ("*.example.com", "badexample.com:80", false),
            ("*.example.com", "example.com:80", false),
            ("example.com:22", "example.com:443", false),
            ("[fd00:0::1]:8", "[fd00::1]:8", true),
            ("@pypi", "pypi.org:443", true),
            ("@npm", "pypi.org:443", false),
            ("@registries", "pypi.org:443", true),
        ] {
            let pattern = HostPattern::try_from(pattern.to_owned()).unwrap();
            assert_eq!(pattern.matches(&Host::parse(host, None).unwrap()), granted, "{pattern} {host}");
        }
        for wrong in ["*", "https://a.com", "a.com/b", "@nope", "a.com:x", "me@a.com", "a..com", ""] {
            assert!(HostPattern::try_from(wrong.to_owned()).is_err(), "{wrong}");
        }
    }

    #[test]
    fn an_address_is_judged_by_where_it_leads() {
        for (reach, addresses) in [
            (Reach::Public, &["203.0.113.9", "172.32.0.1", "2001:db8::1", "64:ff9b::cb00:7109"][..]),
            (
                Reach::Private,
                &["10.0.0.1", "172.31.0.1", "192.168.0.1", "100.64.0.1", "fd12::1", "2002:a00:1::"],
            ),
            (
                Reach::LinkLocal,
                &["169.254.1.1", "::ffff:169.254.1.1", "64:ff9b::a9fe:101", "fe80::1", "224.0.0.1"],
            ),
            (Reach::Loopback, &["127.9.9.9", "0.0.0.0", "::", "::1", "::ffff:127.0.0.1"]),
        ] {
            addresses
                .iter()
                .for_each(|address| assert_eq!(Reach::of(address.parse().unwrap()), reach, "{address}"));
        }
    }
}
