//! Index files, which list packages for `search` and for installing by name.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use palisade_packages::{Kind, Source};
use palisade_store::Digest;
use serde::{Deserialize, Serialize};

use super::account::quoted;
use super::{fetch, install};
use crate::draw::print;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{config, input};

const MAX_BYTES: usize = 8 << 20;

/// Keys that a later version adds are passed over, as one index serves many versions.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Index {
    plugin: Vec<Listed>,
    skill: Vec<Listed>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Listed {
    pub(super) name: String,
    #[serde(default)]
    description: String,
    pub(super) source: String,
    pub(super) digest: Option<Digest>,
}

fn indexes(setting: &Setting) -> Result<Vec<String>> {
    let rules = setting.rulebook.rules()?;
    let admins = rules.policies.iter().flat_map(|(_, policy)| &policy.defaults.plugin_indexes);
    Ok(admins.chain(&setting.config.plugin_indexes).cloned().collect())
}

/// A relative source starts from the index, so one on a server can name nothing on this machine.
async fn read(setting: &Setting, kind: Kind, index: &str) -> Result<Vec<Listed>> {
    let place = match install::parse(index)? {
        Source::Path(path) => Source::Path(config::absolute(path).map_err(anyhow::Error::msg)?),
        other => other,
    };
    let bytes = match &place {
        Source::Path(path) => input::file(path, MAX_BYTES)?,
        Source::Download(url) => {
            fetch::download(setting, url, MAX_BYTES).await?.context("the server has no such file")?
        }
        Source::Git(_) | Source::Image(_) => bail!("an index is a file or an https address"),
    };
    let Index { plugin, skill } = config::parse(&palisade_store::utf8(&bytes)?)?;
    let mut listed = if kind == Kind::Plugin { plugin } else { skill };
    for Listed { source, name, .. } in &mut listed {
        match (&place, Source::parse(source)) {
            (Source::Download(_), Ok(Source::Git(git))) if git.address.scheme() == "file" => {
                bail!("{name} is on this machine")
            }
            (Source::Download(url), Ok(Source::Path(_))) => *source = url.join(source)?.into(),
            (Source::Path(path), Ok(Source::Path(relative))) => {
                *source = path.with_file_name("").join(relative).display().to_string()
            }
            _ => {}
        }
    }
    Ok(listed)
}

/// The entry for a bare name that is no file here. The first index that has it wins, so one that cannot
/// be read is not passed over.
pub(super) async fn resolve(setting: &Setting, kind: Kind, name: &str) -> Result<Option<Listed>> {
    if name.contains(['/', '.', ':']) || Path::new(name).exists() {
        return Ok(None);
    }
    for index in indexes(setting)? {
        let listed =
            read(setting, kind, &index).await.with_context(|| format!("cannot use the index {index}"))?;
        if let Some(found) = listed.into_iter().find(|listed| listed.name == name) {
            return Ok(Some(found));
        }
    }
    Err(usage(anyhow!("there is no file named {name:?}, and no index in `plugin_indexes` lists it")))
}

pub(super) async fn search(setting: &Setting, kind: Kind, words: &[String], as_json: bool) -> Result<Status> {
    let (indexes, mut found, mut status) = (indexes(setting)?, Vec::new(), Status::Done);
    if indexes.is_empty() {
        return Err(usage(anyhow!(
            "there is no index to search; list some as `plugin_indexes` in {}",
            setting.home.config.display()
        )));
    }
    for index in indexes {
        match read(setting, kind, &index).await {
            Ok(listed) => found.extend(listed),
            Err(error) => {
                wiring::tell([format!("palisade: cannot use the index {index}: {error:#}")]);
                status = Status::of(&error);
            }
        }
    }
    let words = words.join(" ").to_lowercase();
    let has_all = |text: &str| words.split_whitespace().all(|word| text.to_lowercase().contains(word));
    found.retain(|listed| has_all(&format!("{} {}", listed.name, listed.description)));
    found.sort_by_key(|listed| !has_all(&listed.name));
    if as_json {
        writeln!(io::stdout(), "{}", serde_json::to_string(&found)?)?;
    } else if found.is_empty() {
        print(&format!("No {kind} in the indexes has all of those words."))?;
    } else {
        for Listed { name, description, source, .. } in &found {
            print(&format!(
                "{:24.64} {:.200}\n{:24} {}",
                quoted(name),
                quoted(description),
                "",
                quoted(source)
            ))?;
        }
    }
    Ok(status)
}
