//! A whole conversation, for people or for programs.

use std::fmt::Write;
use std::fs::File;
use std::io::{BufReader, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use palisade_agent::Transcript;
use palisade_model::{Block, Item, Usage};
use palisade_store::{Project, SessionId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Kept;
use crate::input;
use crate::wiring::tell;

const VERSION: u32 = 1;
const MAX_BYTES: usize = 256 << 20;
const TAKEN: &str = "it is there already; choose another name";

/// What `export --json` and `--record` write, and `replay` reads.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recording {
    version: u32,
    id: String,
    name: String,
    usage: Usage,
    pub(super) items: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) turn: u64,
    #[serde(flatten)]
    pub(super) item: Item,
}

impl Recording {
    pub(crate) fn of(project: &Project, id: &SessionId) -> Result<Self> {
        let Transcript { items, damaged, spent, .. } = Transcript::read(project, id)?;
        tell(
            (!damaged.is_empty())
                .then(|| format!("These lines of its log cannot be read, and are left out: {damaged:?}.")),
        );
        let (id, items) =
            (id.to_string(), items.into_iter().map(|(turn, item)| Entry { turn, item }).collect());
        Ok(Self {
            version: VERSION,
            name: Kept(project).names()?.remove(&id).unwrap_or(id.clone()),
            id,
            usage: spent,
            items,
        })
    }

    pub(super) fn load(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        // As it is read, so that the file is not held beside what it becomes.
        fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
            let file = File::open(path)?;
            input::check_size(file.metadata()?.len(), MAX_BYTES)?;
            // A pipe has no size.
            let mut bounded = file.take(MAX_BYTES as u64 + 1);
            let parsed = serde_json::from_reader(BufReader::new(input::decoded(&mut bounded)));
            input::check_size(MAX_BYTES as u64 + 1 - bounded.limit(), MAX_BYTES)?;
            parsed.context("it is no recording; --record and `palisade session export --json` make those")
        }

        let load = || {
            let parsed = parse::<Self>(path);
            // A newer one need not have this shape.
            let version = match &parsed {
                Ok(recording) => recording.version,
                Err(_) if path.is_file() => parse::<Header>(path).map_or(VERSION, |header| header.version),
                Err(_) => VERSION,
            };
            ensure!(version <= VERSION, "it has version {version}, which needs a newer Palisade");
            parsed
        };
        load().with_context(|| format!("cannot replay {}", path.display()))
    }

    pub(crate) fn json(&self) -> Result<String> {
        Ok(serde_json::to_string(self)? + "\n")
    }

    pub(crate) fn markdown(&self) -> Result<String> {
        let plain =
            |c: char| c.is_ascii_punctuation().then_some('\\').filter(|_| c != '-').into_iter().chain([c]);
        let (mut page, mut last) = (format!("# {}", String::from_iter(self.name.chars().flat_map(plain))), 0);
        for Entry { turn, item } in &self.items {
            if std::mem::replace(&mut last, *turn) != *turn {
                write!(page, "\n\n## Turn {turn}")?;
            }
            let mut quote = |label: &str, text: &str| write!(page, "\n\n{label}:\n\n{}", fenced(text));
            match item {
                Item::User { text } => quote("Message", text)?,
                Item::Image(image) => quote("Image", &image.name)?,
                Item::Tool { text, failed, .. } => quote(if *failed { "Failed" } else { "Result" }, text)?,
                Item::Assistant(reply) => {
                    for block in &reply.blocks {
                        match block {
                            // A block quote ends any fence that the model left open.
                            Block::Text { text } if !text.trim().is_empty() => {
                                write!(page, "\n\n> {}", text.trim().replace('\n', "\n> "))?
                            }
                            Block::Call(call) => write!(
                                page,
                                "\n\nCall:\n\n{}",
                                fenced(&format!("{} {}", call.name, call.arguments))
                            )?,
                            Block::Text { .. } | Block::Private { .. } => {}
                        }
                    }
                }
            }
        }
        Ok(page + "\n")
    }
}

/// In a fence that nothing in the text can close.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

/// Never over another file. Only this user can read it, like the log that it comes from.
pub(crate) fn save(path: &Path, text: &str) -> Result<()> {
    let save = || {
        let mut file = tempfile::NamedTempFile::new_in(folder_of(path)?)?;
        std::io::Write::write_all(&mut file, text.as_bytes())?;
        match file.persist_noclobber(path) {
            Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => bail!(TAKEN),
            kept => anyhow::Ok(kept.map(drop).map_err(|refused| refused.error)?),
        }
    };
    save().with_context(|| format!("cannot write {}", path.display()))
}

fn folder_of(path: &Path) -> Result<std::path::PathBuf> {
    Ok(std::path::absolute(path)?.parent().context("it is no file's name")?.to_owned())
}

/// Checks `--record`'s file before the work, as the recording is written after it.
pub(crate) fn new_file(path: &str) -> Result<std::path::PathBuf> {
    ensure!(Path::new(path).symlink_metadata().is_err(), TAKEN);
    tempfile::tempfile_in(folder_of(path.as_ref())?)?;
    Ok(path.into())
}
