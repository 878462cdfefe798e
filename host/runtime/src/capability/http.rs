//! `palisade:http/client`: requests, with each redirect judged like a new one.

use std::time::Duration;

use http::header::{self, HeaderMap};
use http::{Method, StatusCode};
use palisade_sandbox::MAX_BODY_BYTES;
use wasmtime::component::Resource;

use crate::bindings::palisade::http::client::{Host, HostRequest, HostResponse};
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;
use crate::exchange::{self, Sender};
use crate::gate::Gate;

const USUAL_REDIRECTS: u8 = 5;
const MAX_REDIRECTS: u8 = 20;

/// A request that is being set up.
#[derive(Default)]
pub struct Request {
    method: String,
    url: String,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    timeout: Duration,
    redirects: u8,
}

/// A response, and how much of it has been read.
pub struct Response {
    url: String,
    message: exchange::Response,
    at: usize,
}

impl Request {
    async fn send(&self, gate: &Gate) -> Result<Response, Error> {
        if self.body.len() > MAX_BODY_BYTES {
            return Err(exchange::too_large());
        }
        let builder = http::Request::builder().method(self.method.as_str());
        let request = self.headers.iter().fold(builder, |builder, (name, value)| builder.header(name, value));
        let request = request.body(self.body.clone());
        let mut request = request
            .map_err(|error| Error::new(ErrorKind::Invalid, format!("The request has an {error}.")))?;
        let (mut url, mut sender, mut left) = (exchange::parse(&self.url)?, Sender::Plugin, self.redirects);
        loop {
            let message = gate.exchange(&url, request.clone(), sender, self.timeout).await?;
            let location = message.headers().get(header::LOCATION).and_then(|value| value.to_str().ok());
            let next = location.filter(|_| message.status().is_redirection() && left > 0);
            let Some(next) = next.and_then(|next| url.join(next).ok()) else {
                return Ok(Response { url: url.into(), message, at: 0 });
            };
            let repeats =
                matches!(message.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
            if !repeats && request.method() != Method::HEAD {
                (*request.method_mut(), *request.body_mut()) = (Method::GET, Vec::new());
            }
            if next.origin() != url.origin() {
                // Any other header could be a login that the plugin has added.
                let kept =
                    [header::ACCEPT, header::CONTENT_TYPE, header::RANGE, header::USER_AGENT].into_iter();
                let kept = kept.filter_map(|name| Some((name.clone(), request.headers().get(name)?.clone())));
                *request.headers_mut() = HeaderMap::from_iter(kept);
            }
            (url, sender, left) = (exchange::parse(next.as_str())?, Sender::Redirect, left - 1);
        }
    }
}

impl Host for Call {}

impl HostRequest for Call {
    async fn new(&mut self, method: String, url: String) -> wasmtime::Result<Resource<Request>> {
        self.memory.take(method.len() + url.len())?;
        let (method, timeout) = (method.to_uppercase(), exchange::TIMEOUT);
        self.lend(Request { method, url, timeout, redirects: USUAL_REDIRECTS, ..Request::default() })
    }

    async fn header(
        &mut self,
        request: Resource<Request>,
        name: String,
        value: String,
    ) -> wasmtime::Result<()> {
        self.memory.take(name.len() + value.len() + size_of::<[String; 2]>())?;
        self.table.get_mut(&request)?.headers.push((name, value));
        Ok(())
    }

    async fn body(&mut self, request: Resource<Request>, content: Vec<u8>) -> wasmtime::Result<()> {
        self.memory.take(content.len())?;
        self.memory.give(std::mem::replace(&mut self.table.get_mut(&request)?.body, content).len());
        Ok(())
    }

    async fn timeout_ms(&mut self, request: Resource<Request>, milliseconds: u32) -> wasmtime::Result<()> {
        self.table.get_mut(&request)?.timeout = Duration::from_millis(milliseconds.into());
        Ok(())
    }

    async fn redirects(&mut self, request: Resource<Request>, count: u8) -> wasmtime::Result<()> {
        self.table.get_mut(&request)?.redirects = count.min(MAX_REDIRECTS);
        Ok(())
    }

    async fn send(&mut self, request: Resource<Request>) -> Answer<Resource<Response>> {
        let response = self.table.get(&request)?.send(&self.gate).await;
        self.memory.take(response.as_ref().map_or(0, |response| response.message.body().len()))?;
        self.lend_made(response)
    }

    async fn drop(&mut self, request: Resource<Request>) -> wasmtime::Result<()> {
        self.memory.give(self.table.delete(request)?.body.len());
        Ok(())
    }
}

impl HostResponse for Call {
    async fn status(&mut self, response: Resource<Response>) -> wasmtime::Result<u16> {
        Ok(self.table.get(&response)?.message.status().as_u16())
    }

    async fn url(&mut self, response: Resource<Response>) -> wasmtime::Result<String> {
        Ok(self.table.get(&response)?.url.clone())
    }

    async fn headers(&mut self, response: Resource<Response>) -> wasmtime::Result<Vec<(String, String)>> {
        let headers = self.table.get(&response)?.message.headers().iter();
        Ok(headers
            .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
            .collect())
    }

    async fn read(&mut self, response: Resource<Response>, length: u32) -> Answer<Vec<u8>> {
        let Response { message, at, .. } = self.table.get_mut(&response)?;
        let rest = &message.body()[*at..];
        let part = rest[..rest.len().min(length as usize)].to_vec();
        *at += part.len();
        Ok(Ok(part))
    }

    async fn drop(&mut self, response: Resource<Response>) -> wasmtime::Result<()> {
        self.memory.give(self.table.delete(response)?.message.body().len());
        Ok(())
    }
}
