//! Decides from the config and the environment whether anything is sent, where, and with which headers.

use std::collections::{BTreeMap, BTreeSet};

use http::{HeaderMap, HeaderName, HeaderValue};
use palisade_policy::Host;
use reqwest::Url;
use serde::Deserialize;

use crate::Error;

const USUAL_ENDPOINT: &str = "http://localhost:4318";
const OWN_ENDPOINT: &str = "PALISADE_TELEMETRY_ENDPOINT";
const OWN_HEADERS: &str = "PALISADE_TELEMETRY_HEADERS";

/// One of the three things that OTLP carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "these are OpenTelemetry's names")]
pub enum Signal {
    Traces,
    Metrics,
    Logs,
}

impl Signal {
    /// As the config and the collector's path have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Traces => "traces",
            Self::Metrics => "metrics",
            Self::Logs => "logs",
        }
    }
}

/// `[telemetry]`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    enabled: Option<bool>,
    endpoint: Option<String>,
    headers: BTreeMap<String, String>,
    signals: Option<BTreeSet<Signal>>,
    content: bool,
}

/// Where values come from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// An environment variable, unless it is blank.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// One of the user's secrets, or why it has no value.
    pub secret: &'a dyn Fn(&str) -> Result<String, String>,
}

/// Where one signal goes.
#[derive(Clone, Debug)]
pub struct Route {
    /// Which.
    pub signal: Signal,
    /// What a policy judges.
    pub host: Host,
    /// All that are sent, but for the body's own.
    pub headers: HeaderMap,
    pub(crate) url: Url,
}

impl Route {
    /// Its address without the query, which could hold a key.
    pub fn shown(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }
}

/// What is sent, and where.
#[derive(Debug)]
pub struct Plan {
    /// At least one.
    pub routes: Vec<Route>,
    /// Whether messages, arguments, results and causes go too.
    pub content: bool,
    /// Of two with one name, the later holds.
    pub(crate) resource: Vec<(String, String)>,
}

impl Settings {
    /// `None` if telemetry is off. No `OTEL_` variable switches it on: a shell often has them for the user's own program.
    pub fn plan(&self, sources: Sources<'_>) -> Result<Option<Plan>, Error> {
        let variable = sources.variable;
        let says =
            |name: &str, word: &str| variable(name).is_some_and(|value| value.eq_ignore_ascii_case(word));
        let switch = match variable("PALISADE_TELEMETRY").map(|word| word.to_lowercase()).as_deref() {
            None => None,
            Some("on" | "true" | "1") => Some(true),
            Some("off" | "false" | "0") => Some(false),
            Some(_) => return Err(Error::Switch),
        };
        let switches = [self.enabled, switch];
        let wanted =
            switches.contains(&Some(true)) || self.endpoint.is_some() || variable(OWN_ENDPOINT).is_some();
        if !wanted || switches.contains(&Some(false)) || says("OTEL_SDK_DISABLED", "true") {
            return Ok(None);
        }
        let routes: Vec<Route> = [Signal::Traces, Signal::Metrics, Signal::Logs]
            .into_iter()
            .filter(|signal| self.signals.as_ref().is_none_or(|chosen| chosen.contains(signal)))
            .filter(|signal| !says(&format!("OTEL_{}_EXPORTER", signal.name().to_uppercase()), "none"))
            .map(|signal| self.route(signal, sources))
            .collect::<Result<_, _>>()?;
        let name = "OTEL_RESOURCE_ATTRIBUTES";
        let mut resource = variable(name).map_or(Ok(Vec::new()), |text| pairs(name, &text))?;
        resource.extend(variable("OTEL_SERVICE_NAME").map(|service| ("service.name".to_owned(), service)));
        Ok((!routes.is_empty()).then_some(Plan { routes, content: self.content, resource }))
    }

    /// The config, Palisade's variables and the standard ones can each name a collector, and the first that does
    /// holds. Headers are keys, so those of a source that names another collector stay behind.
    fn route(&self, signal: Signal, sources: Sources<'_>) -> Result<Route, Error> {
        let named = |name: String| (sources.variable)(&name).map(|value| (name, value));
        let specific =
            |what: &str| named(format!("OTEL_EXPORTER_OTLP_{}_{what}", signal.name().to_uppercase()));
        let standard = |what: &str| specific(what).or_else(|| named(format!("OTEL_EXPORTER_OTLP_{what}")));
        let below = |(name, text): (String, String)| {
            let mut url = address(&name, &text)?;
            url.set_path(&format!("{}/v1/{}", url.path().trim_end_matches('/'), signal.name()));
            Ok(url)
        };
        let key = "telemetry.endpoint";
        let configured =
            self.endpoint.as_ref().map(|text| below((key.to_owned(), filled(key, text, sources)?)));
        let own = named(OWN_ENDPOINT.to_owned()).map(below);
        let usual = match specific("ENDPOINT") {
            Some((name, text)) => Some(address(&name, &text)),
            None => standard("ENDPOINT").map(below),
        };
        let origin =
            |url: &Option<Result<Url, Error>>| url.as_ref().map(|url| url.as_ref().ok().map(Url::origin));
        let lists = [(origin(&usual), standard("HEADERS")), (origin(&own), named(OWN_HEADERS.to_owned()))];
        let url = match (configured.or(own), standard("PROTOCOL")) {
            (Some(url), _) => url?,
            (None, Some((name, protocol))) if protocol.eq_ignore_ascii_case("grpc") => {
                return Err(Error::Grpc(name));
            }
            (None, _) => usual.unwrap_or_else(|| below((key.to_owned(), USUAL_ENDPOINT.to_owned())))?,
        };

        let mut headers = HeaderMap::new();
        for (meant_for, list) in lists {
            if let Some((source, text)) = list
                && meant_for.is_none_or(|origin| origin == Some(url.origin()))
            {
                pairs(&source, &text)?
                    .iter()
                    .try_for_each(|(name, value)| put(&mut headers, &source, name, value))?;
            }
        }
        for (name, text) in &self.headers {
            let source = "telemetry.headers";
            put(&mut headers, source, name, &filled(source, text, sources)?)?;
        }
        let host = url.host_str().and_then(|name| Host::parse(name, url.port_or_known_default()));
        let host = host.ok_or_else(|| Error::Address("the collector's endpoint".to_owned()))?;
        Ok(Route { signal, host, headers, url })
    }
}

fn address(source: &str, text: &str) -> Result<Url, Error> {
    match Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme())) {
        Some(url) if url.username().is_empty() && url.password().is_none() => Ok(url),
        Some(_) => Err(Error::Login(source.to_owned())),
        None => Err(Error::Address(source.to_owned())),
    }
}

fn put(headers: &mut HeaderMap, source: &str, name: &str, value: &str) -> Result<(), Error> {
    let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
    let added = header.and_then(|(name, mut value)| {
        value.set_sensitive(true);
        headers.try_insert(name, value).ok()
    });
    added.map(drop).ok_or_else(|| Error::Header(source.to_owned()))
}

/// With each `${VARIABLE}` and `${secret:NAME}` replaced by its value.
fn filled(key: &'static str, mut text: &str, sources: Sources<'_>) -> Result<String, Error> {
    let expand = |text| {
        palisade_model::expand(text, sources.variable)
            .map_err(|error| Error::Template(key, error.to_string()))
    };
    let mut done = String::new();
    while let Some((before, rest)) = text.split_once("${secret:")
        && let Some((name, after)) = rest.split_once('}')
    {
        done += &expand(before)?;
        done += &(sources.secret)(name).map_err(|cause| Error::Template(key, cause))?;
        text = after;
    }
    Ok(done + &expand(text)?)
}

/// OpenTelemetry's `name=value,name=value`, with percent escapes.
fn pairs(source: &str, text: &str) -> Result<Vec<(String, String)>, Error> {
    let decoded =
        |text: &str| Some(percent_encoding::percent_decode_str(text.trim()).decode_utf8().ok()?.into_owned());
    let pair = |entry: &str| {
        let (name, value) = entry.split_once('=')?;
        decoded(name).filter(|name| !name.is_empty()).zip(decoded(value))
    };
    let entries = text.split(',').filter(|entry| !entry.trim().is_empty());
    entries.map(pair).collect::<Option<_>>().ok_or_else(|| Error::List(source.to_owned()))
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

    use super::*;

    fn text(random: &mut fastrand::Rng) -> String {
        let pieces = ["=", ",", "%", "%ff", " ", "é", "a", "${", "${secret:", "}", "$"];
        (0..random.usize(1..9)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    }

    #[test]
    fn a_list_that_is_escaped_reads_back_and_no_other_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let all = Vec::from_iter((0..random.usize(..4)).map(|_| (text(&mut random), text(&mut random))));
            let escaped = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
            let list =
                String::from_iter(all.iter().map(|(a, b)| format!(" {} = {},", escaped(a), escaped(b))));
            assert_eq!(pairs("L", &list).unwrap(), all);
            drop(pairs("L", &text(&mut random)));
        }
    }

    #[test]
    fn a_value_is_never_filled_in_again_and_no_template_panics() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let value = text(&mut random);
            let sources = Sources { variable: &|_| Some(value.clone()), secret: &|_| Ok(value.clone()) };
            assert_eq!(filled("k", "${secret:a} ${B}", sources).unwrap(), format!("{value} {value}"));
            drop(filled("k", &value, sources));
        }
    }
}
