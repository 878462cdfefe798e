//! A session's events as OpenTelemetry traces, metrics and logs.
//!
//! A [`Plan`] says what goes where, a [`Telemetry`] sends it, and a [`Watch`] follows one agent.
//! A [`LentCall`] follows one call of another agent's.

mod chat;
mod content;
mod courier;
mod export;
mod instruments;
mod lent;
mod plan;
mod recorder;
mod tally;
mod watch;

pub use courier::Permit;
pub use export::{Telemetry, inherited_trace};
pub use lent::LentCall;
pub use plan::{Plan, Route, Settings, Signal, Sources};
pub use watch::Watch;

/// Why nothing can be sent. No message quotes a value, which could be a key.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the cases")]
pub enum Error {
    #[error("PALISADE_TELEMETRY is `on` or `off`")]
    Switch,
    #[error("{0} is not an http:// or https:// address, such as http://localhost:4318")]
    Address(String),
    #[error("{0} has a login in it; send that in a header")]
    Login(String),
    #[error(
        "{0} asks for gRPC, and only OTLP/HTTP is sent; set telemetry.endpoint to the collector's HTTP port"
    )]
    Grpc(String),
    #[error("{0} is not a list such as name=value,name=value")]
    List(String),
    #[error("{0} has a header that cannot be sent, such as one with a space in its name or a line break")]
    Header(String),
    #[error("cannot fill in {0}: {1}")]
    Template(&'static str, String),
    #[error(transparent)]
    Exporter(#[from] opentelemetry_otlp::ExporterBuildError),
}
