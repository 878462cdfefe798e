//! The flags of every command that listens.

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;

use http::uri::Authority;

/// Where to listen, and under which names.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[group(id = "listening")]
pub struct Flags {
    /// The port to listen on; 0 picks a free one
    #[arg(long)]
    pub port: Option<u16>,
    /// The address to listen on, in place of 127.0.0.1. One beyond this machine needs --certificate or
    /// --behind-proxy
    #[arg(long, value_name = "ADDRESS")]
    pub bind: Option<IpAddr>,
    /// Serve HTTPS with this certificate chain (PEM)
    #[arg(long, value_name = "FILE", requires = "key")]
    pub certificate: Option<PathBuf>,
    /// The certificate's private key (PEM)
    #[arg(long, value_name = "FILE", requires = "certificate")]
    pub key: Option<PathBuf>,
    /// A proxy in front provides TLS, and gives each client's address in X-Forwarded-For
    #[arg(long)]
    pub behind_proxy: bool,
    /// A name that clients reach this server by, as NAME or NAME:PORT; may be repeated
    #[arg(long = "server-name", value_name = "NAME", value_parser = server_name)]
    pub names: Vec<Authority>,
}

fn server_name(text: &str) -> Result<Authority, &'static str> {
    let name = crate::names::authority(text).filter(|_| !text.contains('*'));
    name.ok_or("give one host name, such as palisade.example.com, with no scheme or path")
}

impl Flags {
    /// The address to listen on.
    pub fn address(&self) -> IpAddr {
        self.bind.unwrap_or(Ipv4Addr::LOCALHOST.into())
    }

    /// Whether other machines are meant to reach the server, directly or through a proxy.
    pub fn is_remote(&self) -> bool {
        !self.address().is_loopback() || self.behind_proxy || !self.names.is_empty()
    }

    /// Whether tokens would cross a network in the clear.
    pub(crate) fn is_exposed(&self) -> bool {
        !self.address().is_loopback() && self.certificate.is_none() && !self.behind_proxy
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_beyond_this_machine_needs_tls_from_somewhere() {
        let at = |address: &str| Flags { bind: address.parse().ok(), ..Flags::default() };
        let cases = [
            (Flags::default(), false, false),
            (at("::1"), false, false),
            (at("0.0.0.0"), true, true),
            (at("192.0.2.1"), true, true),
            (Flags { certificate: Some("chain.pem".into()), ..at("::") }, true, false),
            (Flags { behind_proxy: true, ..at("0.0.0.0") }, true, false),
            (Flags { behind_proxy: true, ..Flags::default() }, true, false),
        ];
        for (flags, remote, exposed) in cases {
            assert_eq!((flags.is_remote(), flags.is_exposed()), (remote, exposed), "{flags:?}");
        }
    }
}
