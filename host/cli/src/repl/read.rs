//! `/read`: a web page in the terminal, and the pages that have been read.

use std::io::Write;
use std::sync::Arc;

use anstyle::Style;
use anyhow::{Context, Result, bail};
use palisade_agent::Command;
use palisade_policy::{Host, Need};
use palisade_runtime::Scope;
use palisade_store::SessionId;
use palisade_words::{retold, t};
use serde_json::json;

use super::Repl;
use super::terminal::say;
use crate::draw;

const GO_ON: &str = "Go on with offset ";

impl Repl {
    pub(super) async fn read(&self, rest: &str) -> Result<()> {
        // The page is shown to the user alone, so the session has read no untrusted text by it.
        let around = Arc::clone(&self.parts.surroundings);
        let scope = Arc::new(Scope::new(around, SessionId::fresh(), self.profile, None, Default::default()));
        let history =
            async |clear| self.call(&scope, ("web.history", json!({"clear": clear})), |_| false).await;
        let (fresh, rest) = rest.strip_prefix("fresh ").map_or((false, rest), |rest| (true, rest.trim()));
        let url = match rest {
            "" | "clear" => return Ok(say(Style::new(), &retold(&history(rest == "clear").await?))?),
            "fresh" => bail!(t!("repl-read-name")),
            number if number.bytes().all(|byte| byte.is_ascii_digit()) => {
                let (all, start) = (history(false).await?, format!("{number}. "));
                let line = all.lines().find_map(|line| line.strip_prefix(&start)?.split(' ').next());
                line.with_context(|| t!("repl-read-unknown", number))?.to_owned()
            }
            url => url.replace(' ', "%20"),
        };
        // To type an address is to allow its host. Where a redirect leads is asked about.
        let typed = url
            .split_once("://")
            .map_or(&*url, |(_, rest)| rest)
            .split(['/', '?', '#'])
            .next()
            .unwrap_or_default();
        let typed = Vec::from_iter([80, 443].into_iter().filter_map(|port| Host::parse(typed, Some(port))));
        let meant = |need: &Need| match need {
            Need::Host(host) | Need::NewHost(host) => typed.contains(host),
            Need::Port(port) => {
                typed.iter().any(|host| host.port() == *port && host.evident_reach().is_some())
            }
            _ => false,
        };
        let (mut page, mut offset) = (String::new(), Some(0));
        while let Some(from) = offset {
            let arguments = json!({"url": url, "offset": from, "fresh": fresh && from == 0});
            let part = self.call(&scope, ("web.read", arguments), meant).await?;
            let (text, last) = part.rsplit_once('\n').unwrap_or_default();
            let next =
                last.split_once(GO_ON).and_then(|(_, next)| next.strip_suffix(".]")?.parse::<u32>().ok());
            offset = next.filter(|next| *next > from);
            page += if offset.is_some() { text } else { &part };
        }
        write!(anstream::stdout(), "{}", draw::render(&page))?;
        self.agent.send(Command::Tell(format!("[The user has been reading {url}, which web.read gives.]")));
        Ok(())
    }
}
