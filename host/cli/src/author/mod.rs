//! `palisade plugin new`, `build` and `test`.

mod trial;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use palisade_author::{Case, Error, Language, Project, Target};
use palisade_runtime::{LoadError, Manifest};

use crate::draw::print;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Make a folder with a small plugin, its tests and the SDK
    New {
        name: String,
        /// What it is written in
        #[arg(long, default_value = "rust", value_parser = languages())]
        lang: Language,
        /// Have cargo take its crates from here, such as the source bundle's vendor folder
        #[arg(long, value_name = "FOLDER")]
        vendor: Option<PathBuf>,
    },
    /// Compile a plugin's folder, and pack it as NAME.wasm there
    Build(Build),
    /// Build it, then run its language's tests, and its cases.toml in the real host
    Test {
        #[command(flatten)]
        build: Build,
        /// Test the .wasm file that is there
        #[arg(long, conflicts_with = "wasip2")]
        no_build: bool,
    },
}

#[derive(clap::Args)]
pub(crate) struct Build {
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Compile Rust for wasm32-wasip2, and not wasm32-unknown-unknown
    #[arg(long)]
    wasip2: bool,
}

fn languages() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(["rust", "python", "js"]).map(|name| match name.as_str() {
        "python" => Language::Python,
        "js" => Language::Js,
        _ => Language::Rust,
    })
}

/// A compiler's or a test's failure is status 1. The rest is in how things are set up.
fn sorted(error: Error) -> anyhow::Error {
    if matches!(error, Error::Failed(_)) { error.into() } else { usage(error) }
}

fn new(name: &str, language: Language, vendor: Option<&Path>) -> Result<()> {
    if palisade_bundle::index()?.plugins.iter().any(|core| core.manifest.name == name) {
        return Err(usage(anyhow!("a bundled plugin is named {name}; choose another name")));
    }
    palisade_author::scaffold(name, language, vendor).map_err(sorted)?;
    print(&format!("Made {name}/{}. `palisade plugin test {name}` builds and tests it.", language.source()))
}

impl Build {
    fn project(&self, setting: &Setting) -> Result<Project> {
        Project::open(&self.folder, setting.options.offline || setting.config.offline).map_err(sorted)
    }

    async fn run(&self, project: &Project) -> Result<Vec<u8>> {
        let built =
            project.compile(if self.wasip2 { Target::Wasip2 } else { Target::Unknown }).map_err(sorted)?;
        let packed = palisade_packages::pack(&built).await.map_err(|error| match error {
            palisade_packages::Error::Load(cause @ LoadError::Undeclared(_)) => {
                anyhow!("{cause}; add that package to its `capabilities`")
            }
            other => other.into(),
        })?;
        let Manifest { name, tools, .. } = Manifest::of(&packed)?;
        project.publish(&name, &packed)?;
        // A renamed plugin leaves its old file, and then the folder names no one plugin.
        wiring::tell(project.built().err().map(|error| format!("palisade: {error}")));
        let tools = Vec::from_iter(tools.iter().map(|tool| format!("{name}.{}", tool.name)));
        let tools = if tools.is_empty() { "no tools".to_owned() } else { tools.join(", ") };
        let file = self.folder.join(format!("{name}.wasm"));
        print(&format!("Built {}, with {tools}.", file.strip_prefix(".").unwrap_or(&file).display()))?;
        Ok(packed)
    }
}

pub(crate) async fn run(setting: &Setting, action: Action) -> Result<Status> {
    const UNBUILT: &str = "cannot build the plugin";
    match action {
        Action::New { name, lang, vendor } => new(&name, lang, vendor.as_deref())?,
        Action::Build(build) => drop(build.run(&build.project(setting)?).await.context(UNBUILT)?),
        Action::Test { build, no_build } => {
            let (project, cases) = (build.project(setting)?, Case::all(&build.folder).map_err(sorted)?);
            let packed = if no_build {
                project.built().map_err(sorted)?
            } else {
                build.run(&project).await.context(UNBUILT)?
            };
            project.test().map_err(sorted).context("the unit tests did not pass")?;
            return trial::run(setting, packed, cases).await;
        }
    }
    Ok(Status::Done)
}
