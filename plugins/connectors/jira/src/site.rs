//! The connected Jira: which edition it is, how it refuses, and how its issues are named.

use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Api, Cause, Fault, Fields, Reply, Request, required, setting};
use palisade_sdk::{Error, Result};

use crate::{markdown, wiki};

pub const API: Api =
    Api { prefix: "/rest", headers: &[("accept", "application/json")], fault, reads, ..Api::new("Jira") };

/// Apps add other APIs, where a GET can run a script.
const OWN_APIS: [&str; 4] = ["/api/", "/agile/", "/servicedeskapi/", "/dev-status/"];

fn reads(method: &str, path: &str) -> bool {
    matches!(method, "GET" | "HEAD") && OWN_APIS.iter().any(|api| path.starts_with(api))
}

fn fault(reply: &Reply) -> Option<Fault> {
    let login = reply.header("x-seraph-loginreason").unwrap_or_default();
    let user = reply.header("x-ausername");
    // Jira serves a bad token as a visitor, with an empty list or a 404, and only a header tells.
    let is_visitor = ["AUTHENTICATED_FAILED", "AUTHENTICATION_DENIED"].iter().any(|why| login.contains(why))
        || user == Some("anonymous");
    if is_visitor && reply.status < 429 {
        return Some(
            Cause::Credential.saying(reply.header("x-authentication-denied-reason").unwrap_or_default()),
        );
    }
    let mut fault = reply.fault()?;
    let body = reply.json().unwrap_or_default();
    let general = body.items("/errorMessages").iter().map(|message| message.text(""));
    let by_field = body["errors"].as_object().into_iter().flatten();
    let said =
        Vec::from_iter(general.chain(by_field.map(|(field, why)| format!("{field}: {}", why.text("")))));
    if reply.header("location").is_none() && !said.is_empty() {
        fault.said = format!("{} {}", reply.status, said.join(" "));
    }
    if reply.status == 401 && (user.is_some() || fault.said.contains("scope does not match")) {
        fault.cause = Cause::Permission;
    }
    Some(fault)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    Cloud,
    DataCenter,
}

impl Edition {
    pub fn connected() -> Self {
        if setting("login").as_deref() == Some("datacenter") { Self::DataCenter } else { Self::Cloud }
    }

    pub fn request(self, method: &str, path: &str) -> Request {
        let version = match self {
            Self::Cloud => 3,
            Self::DataCenter => 2,
        };
        API.request(method, &format!("/api/{version}{path}"))
    }

    pub fn get(self, path: &str) -> Request {
        self.request("GET", path)
    }

    /// Markdown, as its fields of rich text take it.
    pub fn rich(self, text: &str) -> Value {
        let document = markdown::document(text);
        match self {
            Self::Cloud => document,
            Self::DataCenter => wiki::markup(&document).into(),
        }
    }

    /// The field that identifies a user.
    pub fn user_field(self) -> &'static str {
        match self {
            Self::Cloud => "accountId",
            Self::DataCenter => "name",
        }
    }
}

/// Where people open it, which is not the address if that is Atlassian's gateway.
pub fn web_address() -> Result<String> {
    let address = required("address")?;
    if !address.contains("/ex/jira/") {
        return Ok(address);
    }
    Ok(Edition::Cloud.get("/serverInfo").value()?.text("/baseUrl"))
}

fn is_key(text: &str) -> bool {
    text.split_once('-').is_some_and(|(project, number)| {
        project.starts_with(|first: char| first.is_ascii_alphabetic())
            && project.chars().all(|one| one.is_ascii_alphanumeric() || one == '_')
            && !number.is_empty()
            && number.chars().all(|one| one.is_ascii_digit())
    })
}

/// An issue's key, from itself in any letter case or from its web address.
pub fn key(given: &str) -> Result<String> {
    let given = given.trim().trim_start_matches('#').to_ascii_uppercase();
    let mut named = given.as_str();
    if given.contains("://") {
        let site = web_address()?;
        let rest = given
            .strip_prefix(&format!("{}/", site.to_ascii_uppercase()))
            .ok_or_else(|| Error::invalid(format!("That address is not on the connected Jira, {site}.")))?;
        let (path, query) = rest.split_once(['?', '#']).unwrap_or((rest, ""));
        let selected = query.split(['&', '#']).filter_map(|pair| pair.strip_prefix("SELECTEDISSUE="));
        named = selected.chain(path.rsplit('/')).find(|part| is_key(part)).unwrap_or_default();
    }
    is_key(named)
        .then(|| named.to_owned())
        .ok_or_else(|| Error::invalid("Give an issue's key, such as ABC-12, or its web address."))
}
