//! `credentials.toml`: keys by server address, so that none is ever sent to another server.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use serde::Deserialize;

use crate::config;

#[derive(Deserialize)]
struct Credentials {
    #[serde(default)]
    keys: BTreeMap<String, String>,
}

pub(crate) fn key(path: &Path, address: &str) -> Result<Option<String>> {
    match config::load::<Credentials>(path) {
        Ok(mut credentials) => Ok(credentials.keys.remove(address)),
        // The parser's message quotes the line, which would put a key on the screen and in the log.
        Err(error) if error.is::<toml::de::Error>() => {
            Err(anyhow!("{error}: it must be TOML, with lines of \"ADDRESS\" = \"KEY\" under [keys]"))
        }
        Err(error) => Err(error),
    }
}

pub(crate) fn save(path: &Path, address: &str, key: &str) -> Result<()> {
    config::change(path, |document| {
        document.entry("keys").or_insert(toml_edit::table())[address] = toml_edit::value(key)
    })
}
