//! The one HTTP client builder, so that everything trusts the same CAs.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::{Certificate, Client, ClientBuilder, Identity, redirect};

/// Names a PEM file of CAs to trust besides the system's. `SSL_CERT_FILE` replaces those.
pub const EXTRA_CAS: &str = "PALISADE_EXTRA_CAS";
const CONNECT: Duration = Duration::from_secs(15);

/// Why there is no client.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("cannot read {}, which {EXTRA_CAS} names", .0.display())]
    Unreadable(PathBuf, #[source] std::io::Error),
    #[error("{}, which {EXTRA_CAS} names, holds no PEM certificate", .0.display())]
    Empty(PathBuf),
    #[error(transparent)]
    Client(#[from] reqwest::Error),
}

/// What one server needs besides the usual, in PEM.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Tls {
    /// More CAs.
    pub authority: Option<String>,
    /// The client's certificate chain and key.
    pub identity: Option<String>,
}

fn certificates(pem: &[u8]) -> reqwest::Result<Vec<Certificate>> {
    Certificate::from_pem_bundle(encoding_rs::UTF_8.decode(pem).0.as_bytes())
}

/// A client for one host, which goes through that proxy, or with none to these addresses alone.
pub fn routed(
    secure: bool,
    (name, addresses): (&str, &[SocketAddr]),
    via: Option<reqwest::Url>,
    tls: &Tls,
) -> Result<Client, Error> {
    let via = via.map(reqwest::Proxy::all).transpose()?;
    let more = certificates(tls.authority.as_deref().unwrap_or_default().as_bytes())?;
    let identity = tls.identity.as_ref().map(|pem| Identity::from_pem(pem.as_bytes())).transpose()?;
    client(secure, |builder| {
        let builder = identity.into_iter().fold(builder.tls_certs_merge(more), ClientBuilder::identity);
        match via {
            Some(proxy) => builder.proxy(proxy),
            None => builder.no_proxy().resolve_to_addrs(name, addresses),
        }
    })
}

/// A client that follows no redirect. Loading the CAs takes longer than all the rest of starting
/// up, so one that is not for `tls` has none.
pub fn client(tls: bool, adjust: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Result<Client, Error> {
    let mut builder = Client::builder()
        .user_agent(concat!("palisade/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT)
        .redirect(redirect::Policy::none());
    if !tls {
        builder = builder.tls_certs_only([]);
    } else if let Some(path) = std::env::var_os(EXTRA_CAS).filter(|path| !path.is_empty()).map(PathBuf::from)
    {
        let text = std::fs::read(&path).map_err(|error| Error::Unreadable(path.clone(), error))?;
        let extra = certificates(&text).ok().filter(|extra| !extra.is_empty());
        builder = builder.tls_certs_merge(extra.ok_or(Error::Empty(path))?);
    }
    Ok(adjust(builder).build()?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bundle_that_was_saved_on_windows_loses_no_certificate() {
        let one = "-----BEGIN CERTIFICATE-----\r\nAAAA\r\n-----END CERTIFICATE-----\r\n";
        let text = format!("\u{feff}{one}{one}");
        for saved in [Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)), text.into_bytes()] {
            assert_eq!(super::certificates(&saved).unwrap().len(), 2);
        }
    }
}
