//! `palisade:net/tcp`: connections, to addresses that have been judged as a request's are.
#![allow(missing_docs, reason = "`wit/net.wit` says what each is, and gives a stream's limits")]

use std::net::SocketAddr;
use std::pin::Pin;

use palisade_policy::{Action, Host};
use wasmtime::component::Resource;

use crate::bindings::palisade::net::tcp::{self, HostConnection, HostOptions};
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;

pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T, Error>> + Send + 'a>>;
/// Connects to a host at one of these addresses, and at no other.
pub type Dial = fn(Host, Vec<SocketAddr>, Options) -> Pending<'static, Connection>;
pub type Connection = Box<dyn Stream>;

#[derive(Clone, Default)]
pub struct Options {
    pub timeout_ms: Option<u32>,
    pub identity: Option<String>,
    pub authority: Option<String>,
}

pub trait Stream: Send {
    fn read(&mut self, length: u32) -> Pending<'_, Vec<u8>>;
    fn write(&mut self, data: Vec<u8>) -> Pending<'_, ()>;
    fn start_tls(&mut self) -> Pending<'_, ()>;
}

impl tcp::Host for Call {
    async fn connect(&mut self, address: String, options: Resource<Options>) -> Answer<Resource<Connection>> {
        let (options, gate, scope) = (self.table.get(&options)?.clone(), &*self.gate, &self.scope);
        self.memory.take(options.identity.as_ref().map_or(0, String::len))?;
        let dial = async {
            let invalid = Error::new(ErrorKind::Invalid, format!("{address:.300} is not a host and a port."));
            let host = Host::parse(&address, None).ok_or(invalid)?;
            gate.permit(Action::Dial(&host)).await?;
            let route = gate.route(&host, true, gate).await?;
            let palisade_http::Tls { authority, identity } = gate.tls(&host).await?;
            let options = Options { authority, identity: options.identity.or(identity), ..options };
            let connection = (scope.surroundings.dial)(host.clone(), route.addresses, options).await;
            connection.inspect(|_| scope.hear(host.to_string()))
        };
        let connection = dial.await;
        self.lend_made(connection)
    }
}

impl HostOptions for Call {
    async fn new(&mut self) -> wasmtime::Result<Resource<Options>> {
        self.lend(Options::default())
    }

    async fn timeout_ms(&mut self, options: Resource<Options>, milliseconds: u32) -> wasmtime::Result<()> {
        Ok(self.table.get_mut(&options).map(|options| options.timeout_ms = Some(milliseconds))?)
    }

    async fn identity(&mut self, options: Resource<Options>, pem: String) -> wasmtime::Result<()> {
        self.memory.take(pem.len())?;
        Ok(self.table.get_mut(&options).map(|options| options.identity = Some(pem))?)
    }

    async fn drop(&mut self, options: Resource<Options>) -> wasmtime::Result<()> {
        Ok(self.table.delete(options).map(drop)?)
    }
}

impl HostConnection for Call {
    async fn read(&mut self, connection: Resource<Connection>, length: u32) -> Answer<Vec<u8>> {
        Ok(self.table.get_mut(&connection)?.read(length).await)
    }

    async fn write(&mut self, connection: Resource<Connection>, data: Vec<u8>) -> Answer<()> {
        Ok(self.table.get_mut(&connection)?.write(data).await)
    }

    async fn start_tls(&mut self, connection: Resource<Connection>) -> Answer<()> {
        Ok(self.table.get_mut(&connection)?.start_tls().await)
    }

    async fn drop(&mut self, connection: Resource<Connection>) -> wasmtime::Result<()> {
        Ok(self.table.delete(connection).map(drop)?)
    }
}
