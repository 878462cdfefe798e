//! The `Host` and `Origin` checks, which keep web pages away from the port.

use std::net::IpAddr;

use http::header::{HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderMap, StatusCode};

use crate::{Flags, Problem};

/// A host with an optional port, and nothing else.
pub(crate) fn authority(text: &str) -> Option<Authority> {
    text.parse().ok().filter(|found: &Authority| !text.contains('@') && !found.host().is_empty())
}

/// A page can point its own name at this machine, so only names that the user gave count. It cannot do so
/// with an address.
fn is_own(flags: &Flags, host: &str) -> bool {
    match host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>() {
        _ if flags.names.iter().any(|name| name.host().eq_ignore_ascii_case(host)) => true,
        Ok(address) => address.is_loopback() || !flags.address().is_loopback(),
        Err(_) => host.eq_ignore_ascii_case("localhost"),
    }
}

/// The port counts: another one on this machine is another program's. A proxy may have changed `Host`.
fn is_own_page(flags: &Flags, host: &Authority, origin: &str) -> bool {
    let Some((scheme, Some(page))) = origin.split_once("://").map(|(scheme, rest)| (scheme, authority(rest)))
    else {
        return false;
    };
    match scheme {
        "https" => page == *host || flags.names.contains(&page),
        "http" => page == *host && flags.certificate.is_none(),
        _ => false,
    }
}

pub(crate) fn check(flags: &Flags, headers: &HeaderMap) -> Result<(), Problem> {
    let hosts = Vec::from_iter(headers.get_all(HOST));
    let host = if let [only] = hosts[..] { only.to_str().ok().and_then(authority) } else { None };
    let Some(host) = host.filter(|host| is_own(flags, host.host())) else {
        let message = "The Host header does not name this server. `--server-name NAME` adds a name.";
        return Err(Problem::new(StatusCode::FORBIDDEN, "unknown_host", message));
    };
    let mut origins = headers.get_all(ORIGIN).iter();
    if origins.all(|origin| origin.to_str().is_ok_and(|origin| is_own_page(flags, &host, origin))) {
        return Ok(());
    }
    Err(Problem::new(StatusCode::FORBIDDEN, "foreign_origin", "Pages of other sites cannot use this server."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(flags: &Flags, host: &str, origin: &str) -> &'static str {
        let given = [(HOST, host), (ORIGIN, origin)].into_iter().filter(|(_, value)| !value.is_empty());
        let headers = given.map(|(name, value)| (name, value.parse().expect("a header"))).collect();
        check(flags, &headers).map_or_else(|problem| problem.code, |()| "ok")
    }

    #[test]
    fn only_the_servers_own_names_and_pages_pass() {
        let local = Flags::default();
        let proxied = Flags { names: vec![Authority::from_static("agent.example")], ..Flags::default() };
        let open = Flags { bind: "0.0.0.0".parse().ok(), certificate: Some("c".into()), ..Flags::default() };
        let cases = [
            (&local, "127.0.0.1:70", "", "ok"),
            (&local, "LocalHost:70", "http://localhost:70", "ok"),
            (&local, "[::1]:70", "http://[::1]:70", "ok"),
            (&local, "", "", "unknown_host"),
            (&local, "192.0.2.1:70", "", "unknown_host"),
            (&local, "localhost.other.example", "", "unknown_host"),
            (&local, "other.example@localhost", "", "unknown_host"),
            (&local, "other.example:70", "http://other.example:70", "unknown_host"),
            (&local, "localhost:70", "http://localhost:71", "foreign_origin"),
            (&local, "localhost:70", "null", "foreign_origin"),
            (&proxied, "agent.example", "https://agent.example", "ok"),
            (&proxied, "127.0.0.1:70", "https://agent.example", "ok"),
            (&proxied, "127.0.0.1:70", "http://agent.example", "foreign_origin"),
            (&proxied, "agent.example", "https://agent.example:8443", "foreign_origin"),
            (&open, "192.0.2.1:70", "https://192.0.2.1:70", "ok"),
            (&open, "192.0.2.1:70", "http://192.0.2.1:70", "foreign_origin"),
            (&open, "other.example", "", "unknown_host"),
        ];
        for (flags, host, origin, expected) in cases {
            assert_eq!(verdict(flags, host, origin), expected, "{host} from {origin}");
        }
    }

    #[test]
    fn no_origin_with_another_sites_name_in_it_passes() {
        let pieces = ["localhost", ":70", "@", "/", ".", "#", "[", "]", "127.0.0.1", "://"];
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..5000 {
            let mut some = || String::from_iter((0..random.usize(..4)).filter_map(|_| random.choice(pieces)));
            let origin = format!("http://{}other.example{}", some(), some());
            assert_eq!(verdict(&Flags::default(), "localhost:70", &origin), "foreign_origin", "{origin}");
        }
    }
}
