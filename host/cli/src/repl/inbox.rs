//! `/inbox`.

use anstyle::Style;
use anyhow::Result;
use palisade_words::t;

use super::Repl;
use super::terminal::say;
use crate::automation::inbox::{Verb, obey};

impl Repl {
    pub(super) async fn inbox(&mut self, rest: &str) -> Result<()> {
        let verb = match rest.trim() {
            "" => Verb::List { unread: true, json: false },
            "all" => Verb::List { unread: false, json: false },
            "clear" => Verb::Clear,
            item => Verb::Show { item: Some(item.to_owned()), json: false },
        };
        Ok(say(Style::new(), &obey(&self.setting, verb, &t!("repl-inbox-hint")).await?)?)
    }
}
