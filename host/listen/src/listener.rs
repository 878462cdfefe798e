//! Binds the port, and serves its connections.

use std::convert::Infallible;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use axum::Router;
use axum::response::IntoResponse;
use http::header::CONNECTION;
use http::{HeaderMap, HeaderValue, Request};
use hyper::body::{Body, Incoming};
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};
use tokio_util::sync::CancellationToken;

use crate::{Flags, names};

/// Further ones wait in the kernel's queue.
const MAX_CONNECTIONS: usize = 512;
const MAX_HEADER_BYTES: usize = 64 << 10;
/// For a TLS handshake, for a request's headers, and between requests.
const HEADER_WAIT: Duration = Duration::from_secs(15);
/// For a client to take any of what is sent to it.
const STALL: Duration = Duration::from_secs(120);
/// For the requests under way when the server stops, and for a refused client to stop sending.
const GRACE: Duration = Duration::from_secs(2);

/// Why there is no listening. Each is for the user to mend in the flags.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(
        "other machines can reach {0}, and tokens would cross the network in the clear; give --certificate \
         and --key, or --behind-proxy if a proxy in front provides TLS"
    )]
    Exposed(IpAddr),
    #[error("cannot use {} for TLS: {cause}", path.display())]
    Tls { path: PathBuf, cause: String },
    #[error("cannot listen on {address}: {cause}; --port and --bind choose another")]
    Bind { address: SocketAddr, cause: io::Error },
}

/// The client's address, which every request has as an extension. With `--behind-proxy` it is the last one
/// in `X-Forwarded-For`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Peer(pub IpAddr);

impl fmt::Display for Peer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A bound port.
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    tls: Option<TlsAcceptor>,
    flags: Arc<Flags>,
}

impl Listener {
    /// Binds what `flags` say, at `usual_port` unless they name one.
    pub async fn bind(flags: &Flags, usual_port: u16) -> Result<Self, Error> {
        let files = flags.certificate.as_deref().zip(flags.key.as_deref());
        let flags = Flags { certificate: files.map(|(chain, _)| chain.to_owned()), ..flags.clone() };
        if flags.is_exposed() {
            return Err(Error::Exposed(flags.address()));
        }
        let tls = files.map(|(chain, key)| acceptor(chain, key)).transpose()?;
        let address = SocketAddr::new(flags.address(), flags.port.unwrap_or(usual_port));
        let failed = |cause| Error::Bind { address, cause };
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self { address: socket.local_addr().map_err(failed)?, socket, tls, flags: Arc::new(flags) })
    }

    /// Where a client on this machine finds it, with no slash at the end.
    pub fn url(&self) -> String {
        let host = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            one => one,
        };
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        format!("{scheme}://{}", SocketAddr::new(host, self.address.port()))
    }

    /// Serves `router` until `stop`, and then for as long as requests are under way, up to two seconds.
    pub async fn serve(self, router: Router, stop: CancellationToken) {
        let mut open = JoinSet::new();
        loop {
            let accepted = tokio::select! {
                () = stop.cancelled() => break,
                Some(ended) = open.join_next() => {
                    ended.unwrap_or_else(|error| tracing::error!("a connection's task failed: {error}"));
                    continue;
                }
                accepted = self.socket.accept(), if open.len() < MAX_CONNECTIONS => accepted,
            };
            match accepted {
                Ok((stream, from)) => {
                    let (flags, from) = (Arc::clone(&self.flags), from.ip().to_canonical());
                    let connection = Connection { router: router.clone(), flags, from, stop: stop.clone() };
                    let tls = self.tls.clone();
                    open.spawn(async move {
                        if let Err(error) = connection.open(stream, tls).await {
                            tracing::debug!("the connection from {from} ended: {error}");
                        }
                    });
                }
                // Such as no descriptor left, which passes.
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
        drop(self.socket);
        if timeout(GRACE, async { while open.join_next().await.is_some() {} }).await.is_err() {
            tracing::info!("{} connections were cut off", open.len());
        }
    }
}

fn acceptor(chain: &Path, key: &Path) -> Result<TlsAcceptor, Error> {
    let bad =
        |path: &Path, cause: &dyn fmt::Display| Error::Tls { path: path.into(), cause: cause.to_string() };
    // A byte order mark would hide the first section.
    let text = |path: &Path| match std::fs::read(path) {
        Ok(bytes) => Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
        Err(error) => Err(bad(path, &error)),
    };
    let (chain_text, key_text) = (text(chain)?, text(key)?);
    let certificates = CertificateDer::pem_slice_iter(chain_text.as_bytes()).collect::<Result<Vec<_>, _>>();
    let certificates = certificates.map_err(|error| bad(chain, &error))?;
    if certificates.is_empty() {
        return Err(bad(chain, &"it holds no certificate in PEM"));
    }
    let private = PrivateKeyDer::from_pem_slice(key_text.as_bytes()).map_err(|error| {
        bad(key, &format!("{error}; it must hold a private key in PEM, with no passphrase"))
    })?;
    let config = ServerConfig::builder_with_provider(crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(certificates, private));
    Ok(Arc::new(config.map_err(|error| bad(key, &error))?).into())
}

struct Connection {
    router: Router,
    flags: Arc<Flags>,
    from: IpAddr,
    stop: CancellationToken,
}

impl Connection {
    async fn open(self, stream: TcpStream, tls: Option<TlsAcceptor>) -> io::Result<()> {
        stream.set_nodelay(true)?;
        if let Err(error) = palisade_platform::socket::limit_stall(&stream, STALL) {
            tracing::debug!("a stalled client will keep its connection: {error}");
        }
        match tls {
            Some(tls) => self.speak(timeout(HEADER_WAIT, tls.accept(stream)).await??).await,
            None => self.speak(stream).await,
        }
    }

    async fn speak(self, mut stream: impl AsyncRead + AsyncWrite + Unpin + Send) -> io::Result<()> {
        let Self { router, flags, from, stop } = self;
        let router = TowerToHyperService::new(router);
        let service = service_fn(move |mut request: Request<Incoming>| {
            let forwarded = flags.behind_proxy.then(|| forwarded(request.headers())).flatten();
            request.extensions_mut().insert(Peer(forwarded.unwrap_or(from)));
            let has_body = !request.body().is_end_stream();
            let answer = names::check(&flags, request.headers()).map(|()| router.call(request));
            async move {
                let mut response = match answer {
                    Ok(answer) => answer.await?,
                    Err(problem) => problem.into_response(),
                };
                // A refusal can leave the body unread, which ends the connection. The client must not reuse it.
                if has_body && response.status().as_u16() >= 400 {
                    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                }
                Ok::<_, Infallible>(response)
            }
        });
        let mut builder = hyper::server::conn::http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(HEADER_WAIT).max_buf_size(MAX_HEADER_BYTES);
        {
            let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(&mut stream), service));
            tokio::select! {
                ended = connection.as_mut() => ended.map_err(io::Error::other)?,
                () = stop.cancelled() => {
                    connection.as_mut().graceful_shutdown();
                    return connection.await.map_err(io::Error::other);
                }
            }
        }
        // Closing on a client that is still sending would reset it before it has read why.
        timeout(GRACE, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await?.map(drop)
    }
}

/// The proxy adds the last address. Those before it are the client's own word.
fn forwarded(headers: &HeaderMap) -> Option<IpAddr> {
    let last = headers.get_all("x-forwarded-for").iter().next_back()?;
    last.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
}
