//! TLS settings, with the same CAs as the HTTP client's.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use palisade_http::EXTRA_CAS;
use palisade_policy::Host;
use palisade_runtime::net::Options;
use palisade_runtime::{Error, ErrorKind};
use rustls_platform_verifier::Verifier;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use tokio_rustls::rustls::{self, CertificateError, ClientConfig};

const MAX_PEM_BYTES: usize = 4 << 20;

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn certificates(pem: &[u8], source: &str) -> Result<Vec<CertificateDer<'static>>, Error> {
    if pem.len() > MAX_PEM_BYTES {
        return Err(Error::new(ErrorKind::Limit, format!("{source} has more than {MAX_PEM_BYTES} bytes")));
    }
    let (pem, ..) = encoding_rs::UTF_8.decode(pem);
    let all = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>();
    all.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| invalid(format!("{source} holds no PEM certificate")))
}

/// Blocks while it loads the system's CAs.
pub(crate) fn prepare(
    host: &Host,
    options: &Options,
    extra_cas: Option<PathBuf>,
) -> Result<(TlsConnector, ServerName<'static>), Error> {
    let failed = |error: rustls::Error| Error::failed(&error);
    let name =
        ServerName::try_from(host.name().to_owned()).map_err(|error| invalid(format!("{host}: {error}")))?;
    let mut roots = Vec::new();
    if let Some(path) = extra_cas {
        let source = format!("{}, which {EXTRA_CAS} names,", path.display());
        let pem =
            std::fs::read(&path).map_err(|error| invalid(format!("{source} cannot be read: {error}")))?;
        roots = certificates(&pem, &source)?;
    }
    if let Some(pem) = &options.authority {
        roots.extend(certificates(pem.as_bytes(), "the connection's CA")?);
    }
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier = Verifier::new_with_extra_roots(roots, Arc::clone(&provider)).map_err(failed)?;
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    // It is the system's own verifier. rustls calls any but its own dangerous.
    let builder = builder.map_err(failed)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let config = match &options.identity {
        None => builder.with_no_client_auth(),
        Some(pem) => {
            let chain = certificates(pem.as_bytes(), "the client's identity")?;
            let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(|_| {
                invalid("the client's identity holds no unencrypted PEM private key".to_owned())
            })?;
            builder.with_client_auth_cert(chain, key).map_err(failed)?
        }
    };
    Ok((Arc::new(config).into(), name))
}

/// Adds the way out to a handshake's commonest failure.
pub(crate) fn explained(error: io::Error) -> io::Error {
    match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer)) => {
            io::Error::other(format!(
                "its certificate is not from a CA that is trusted; {EXTRA_CAS} names a PEM file of more, as does `--ca` of `palisade connect`"
            ))
        }
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use tokio_rustls::TlsAcceptor;
    use tokio_rustls::rustls::server::WebPkiClientVerifier;
    use tokio_rustls::rustls::{RootCertStore, ServerConfig};

    use super::*;

    #[test]
    fn a_byte_order_mark_hides_no_certificate() {
        let one = "-----BEGIN CERTIFICATE-----\r\nAAAA\r\n-----END CERTIFICATE-----\r\n";
        let text = format!("\u{feff}{one}{one}");
        for saved in [Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)), text.into_bytes()] {
            assert_eq!(certificates(&saved, "").unwrap().len(), 2);
        }
    }

    #[tokio::test]
    #[ignore = "needs openssl"]
    async fn a_server_that_demands_a_client_certificate_is_shown_one() {
        let folder = tempfile::tempdir().unwrap();
        let script = "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
            $new -subj /CN=ca -keyout ca.k -out ca.crt &&
            $new -subj /CN=db -keyout db.k -out db.crt -CA ca.crt -CAkey ca.k \
                -addext subjectAltName=DNS:db.test -addext basicConstraints=CA:FALSE && cat db.crt db.k";
        let made =
            std::process::Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
        let (pem, ca) = (String::from_utf8(made.stdout).unwrap(), folder.path().join("ca.crt"));
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_file(&ca).unwrap()).unwrap();
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let clients =
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap();
        let (chain, key) = (
            certificates(pem.as_bytes(), "").unwrap(),
            PrivateKeyDer::from_pem_slice(pem.as_bytes()).unwrap(),
        );
        let server = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(clients)
            .with_single_cert(chain, key)
            .unwrap();
        let (acceptor, host) = (TlsAcceptor::from(Arc::new(server)), Host::parse("db.test:1", None).unwrap());

        for identity in [Some(pem), None] {
            let options = Options { identity, ..Options::default() };
            let (connector, name) = prepare(&host, &options, Some(ca.clone())).unwrap();
            let (near, far) = tokio::io::duplex(1 << 16);
            let (_client, accepted) = tokio::join!(connector.connect(name, near), acceptor.accept(far));
            assert_eq!(accepted.is_ok(), options.identity.is_some());
        }
    }
}
