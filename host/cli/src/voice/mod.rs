//! Speech to text: the settings, and which model they name.

mod command;
mod recorder;
mod transcriber;
mod worker;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use palisade_speech::{GENERATION, PARTS};
use serde::Deserialize;

use crate::hub::{Kind, Progress};
use crate::status::usage;
use crate::wiring::Setting;
use crate::{config, input};
pub(crate) use command::{Arguments, run};
pub(crate) use recorder::{Meter, Recorders};
pub(crate) use transcriber::Transcriber;
pub(crate) use worker::run_if_worker;

/// `docs/voice.md` compares it with the others.
pub(crate) const SUGGESTED: &str = "openai/whisper-base";
pub(crate) const SUGGESTED_MEGABYTES: u32 = 290;

const WHISPER: Kind = Kind {
    example: SUGGESTED,
    key: "voice.model",
    files: || PARTS.map(|part| (part.name, part.max_bytes)).into(),
    optional: GENERATION.name,
    check_config: |bytes| Ok(palisade_speech::check_config(bytes)?),
};

/// `[voice]` in the config. No project can set it, as the recorder runs unconfined.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// A folder, or a name on the hub.
    model: Option<String>,
    language: Option<String>,
    recorder: Option<recorder::Written>,
}

pub(crate) enum Model {
    /// Each of its files is there.
    Folder(PathBuf),
    /// The name of the one to download.
    Missing(String),
}

impl Model {
    pub(crate) fn of(setting: &Setting) -> Result<Self> {
        let named = setting.config.voice.model.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let folder = match (&setting.options.speech_model, named) {
            (Some(folder), _) => config::absolute(folder.clone()).or_else(|_| std::path::absolute(folder))?,
            (None, Some(name)) if let Ok(folder) = config::absolute(name.into()) => folder,
            (None, name) => {
                let name = name.unwrap_or(SUGGESTED);
                match WHISPER.folder(&setting.home, name).map_err(usage)? {
                    folder if folder.is_dir() => folder,
                    _ => return Ok(Self::Missing(name.to_owned())),
                }
            }
        };
        let mut needed = PARTS.iter().map(|part| part.name).filter(|&name| name != GENERATION.name);
        match needed.find(|name| !folder.join(name).is_file()) {
            None => Ok(Self::Folder(folder)),
            Some(_) if !folder.is_dir() => {
                Err(usage(anyhow!("the speech model {} is not a folder", folder.display())))
            }
            Some(name) => Err(usage(anyhow!(
                "{} has no {name}; a speech model's folder needs config.json, tokenizer.json and model.safetensors",
                folder.display()
            ))),
        }
    }

    pub(crate) fn folder(self) -> Result<PathBuf> {
        match self {
            Self::Folder(folder) => Ok(folder),
            Self::Missing(name) => Err(usage(anyhow!(
                "there is no speech model; `palisade transcribe --download {name}` fetches one, \
                 and --speech-model DIR names a folder"
            ))),
        }
    }
}

/// And makes it `voice.model`.
pub(crate) async fn download(setting: &Setting, name: &str, report: impl Fn(Progress<'_>)) -> Result<()> {
    WHISPER.download(setting, name, report).await?;
    config::change(&setting.home.config, |document| {
        document.entry("voice").or_insert(toml_edit::table())["model"] = toml_edit::value(name);
    })
}

pub(crate) fn read(file: &std::path::Path) -> Result<Vec<u8>> {
    let bytes = input::file(file, palisade_speech::MAX_BYTES);
    bytes.with_context(|| format!("cannot read {}", file.display())).map_err(usage)
}

/// The model's folder, if it knows the language. With none given, that of the config holds.
fn checked_model(setting: &Setting, language: Option<&str>) -> Result<PathBuf> {
    let folder = Model::of(setting)?.folder()?;
    if let Some(language) = language.or(setting.config.voice.language.as_deref()) {
        palisade_speech::check_language(&folder, language).map_err(usage)?;
    }
    Ok(folder)
}

/// One line for `doctor`: the model, and what `/voice` would record with. It loads no weights and runs nothing.
pub(crate) fn describe(setting: &Setting) -> String {
    described(setting, checked_model(setting, None))
}

fn described(setting: &Setting, model: Result<PathBuf>) -> String {
    let model = match model {
        Ok(folder) => format!("the speech model is {}", folder.display()),
        Err(error) => format!("{error:#}"),
    };
    match Recorders::find(setting) {
        Ok(recorders) => format!("{model}; /voice records with {}", recorders.names()),
        Err(error) => format!("{model}. {error:#}"),
    }
}
