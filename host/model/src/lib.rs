//! Talks to models: providers, wire formats, streaming, failover and prices.
//!
//! A conversation is a list of [`Item`]s that belongs to no provider. Each wire format has a pure
//! encoder, which sends conservatively, and a pure decoder, which reads leniently.

mod access;
mod address;
mod client;
mod conversation;
mod cut;
mod embeddings;
mod endpoint;
mod error;
mod fill;
mod health;
mod http;
mod model;
mod picture;
mod price;
mod provider;
mod retry;
mod sap;
mod survey;
mod template;
mod wire;

pub use access::Steward;
pub use address::Address;
pub use client::{Client, Settings};
pub use conversation::{
    Argument, Block, Call, Image, Item, Progress, Reply, Request, Response, Sketch, Stop, ToolSchema, Usage,
    Veto,
};
pub use endpoint::Endpoint;
pub use error::Error;
pub use health::{Cooldown, Health, now};
pub use model::{Cast, Model, Neighbours, Role, spares};
pub use price::{Dollars, Price};
pub use provider::{PROVIDERS, Provider, Server};
pub use survey::Facts;
pub use template::expand;
pub use wire::fim::{Filling, Fim, Gap};
pub use wire::{Addressee, Quirks, Reading, Reasoning, Syntax, Wire};
