//! Where GitHub's API is, and how it refuses and pages.

use palisade_forge::host;
use palisade_sdk::service::{Api, Cause, Fault, Fields, Found, Next, Reply, Request, reconnect, required};
use palisade_sdk::{Error, Result};

pub const PREFIX: &str = "/api/v3";
/// What GitHub asks for after a secondary rate limit that names no time.
const PAUSE_MS: u64 = 60_000;

/// The web address and the API's prefix, for the connection's address.
fn places(address: &str) -> Result<(String, &'static str)> {
    let name = host(address);
    let bare = name.strip_prefix("api.").or(name.strip_prefix("www.")).unwrap_or(name);
    if bare != "github.com" && !bare.ends_with(".ghe.com") {
        return Ok(address
            .strip_suffix(PREFIX)
            .map_or((address.to_owned(), PREFIX), |site| (site.to_owned(), "")));
    }
    // The API of GitHub's cloud has a host of its own, which only the user can grant.
    let wanted = format!("https://api.{bare}");
    if address != wanted {
        return Err(Error::invalid(format!(
            "The API of {bare} is at {wanted}. Give that address to {}.",
            reconnect()
        )));
    }
    Ok((format!("https://{bare}"), ""))
}

/// The address that people see in their browsers.
pub fn site() -> Result<String> {
    Ok(places(&required("address")?)?.0)
}

pub fn api() -> Result<Api> {
    let headers = &[("accept", "application/vnd.github+json"), ("x-github-api-version", "2022-11-28")];
    Ok(Api { prefix: places(&required("address")?)?.1, headers, fault, ..Api::new("GitHub") })
}

fn fault(reply: &Reply) -> Option<Fault> {
    let Fault { mut cause, mut said } = reply.fault()?;
    if matches!(reply.status, 403 | 429) {
        if reply.header("retry-after").is_some() || reply.header("x-ratelimit-remaining") == Some("0") {
            cause = Cause::Rate(None);
        } else if reply.status == 429 || said.contains("rate limit") {
            cause = Cause::Rate(Some(PAUSE_MS));
        } else if let Some((_, address)) = reply.header("x-github-sso").and_then(|sso| sso.split_once("url="))
        {
            said = format!("the organisation wants it authorised for single sign-on, at {address}");
        } else if let Some(needed) = reply.header("x-accepted-github-permissions") {
            said = format!("{} (it needs {needed})", said.trim_end());
        }
    } else if reply.status == 422 && said.contains("cannot be searched") {
        cause = Cause::Missing;
    }
    Some(cause.saying(said))
}

/// Up to so many of the items at this pointer in each page.
pub fn list(request: Request, pointer: &str, most: usize) -> Result<Found> {
    request
        .query("per_page", most.min(100))
        .pages(most, |reply, page| (page.items(pointer).to_vec(), Next::link(reply)))
}

#[cfg(test)]
mod tests {
    use palisade_sdk::testing::{Host, Reply, json};

    use crate::Plugin;

    #[test]
    fn each_kind_of_address_leads_to_its_api() {
        for (address, api) in [
            ("https://api.github.com", "https://api.github.com"),
            ("https://api.acme.ghe.com", "https://api.acme.ghe.com"),
            ("https://git.acme.test", "https://git.acme.test/api/v3"),
            ("https://api.acme.test/api/v3", "https://api.acme.test/api/v3"),
        ] {
            let user = Reply::new(200, r#"{"login": "ada"}"#);
            let mut host =
                Host::of::<Plugin>().setting("address", address).http("GET", &format!("{api}/user"), user);
            assert_eq!(host.call("check", json!({})).unwrap(), "Signed in as ada.");
        }
    }

    #[test]
    fn the_web_address_of_the_cloud_gets_the_right_one_in_answer() {
        for (address, name) in [
            ("https://github.com", "github.com"),
            ("https://www.github.com/acme/shop", "github.com"),
            ("https://acme.ghe.com", "acme.ghe.com"),
        ] {
            let mut host = Host::of::<Plugin>().setting("address", address).setting("connector", "github");
            let message = format!(
                "The API of {name} is at https://api.{name}. Give that address to `palisade connect github`."
            );
            assert_eq!(host.call("check", json!({})).unwrap_err().message, message);
        }
    }

    #[test]
    fn a_link_on_github_com_belongs_to_its_api() {
        let address = "https://api.github.com/repos/acme/shop/pulls/7/files?per_page=100";
        let mut host = Host::of::<Plugin>().setting("address", "https://api.github.com").http(
            "GET",
            address,
            Reply::new(200, "[]"),
        );
        let diff = host.call("diff", json!({"id": "https://github.com/acme/shop/pull/7"}));
        assert_eq!(diff.unwrap(), "There are no such changes.");
    }
}
