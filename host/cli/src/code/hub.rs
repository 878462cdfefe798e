//! `palisade index model NAME`: the one way in which an embedding model is downloaded.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use palisade_embed::{PARTS, POOLING};

use crate::config;
use crate::home::Home;
use crate::hub::{self, Kind};
use crate::status::Status;
use crate::wiring::Setting;

const EMBEDDING: Kind = Kind {
    example: "sentence-transformers/all-MiniLM-L6-v2",
    key: "index.embedding_model",
    files: || PARTS.map(|part| (part.name, part.max_bytes)).into(),
    optional: POOLING.name,
    check_config: |bytes| Ok(palisade_embed::check_config(bytes)?),
};

/// That of `index.embedding_model`, which is a folder or a name on the hub.
pub(super) fn folder(home: &Home, model: &str) -> Result<PathBuf> {
    if let Ok(folder) = config::absolute(model.into()) {
        return Ok(folder);
    }
    let folder = EMBEDDING.folder(home, model)?;
    ensure!(folder.is_dir(), "{model} has not been downloaded; `palisade index model {model}` does that");
    Ok(folder)
}

pub(super) async fn download(setting: &Setting, name: &str) -> Result<Status> {
    EMBEDDING.download(setting, name, hub::on_stderr).await?;
    config::change(&setting.home.config, |document| {
        let table = document.entry("index").or_insert(toml_edit::table());
        table["embedding_model"] = toml_edit::value(name);
        table.as_table_like_mut().map(|table| table.remove("embedding_provider"));
    })?;
    writeln!(
        io::stdout(),
        "{name} is now index.embedding_model. `palisade index` embeds a project with it."
    )?;
    Ok(Status::Done)
}
