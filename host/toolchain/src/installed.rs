//! Finds language servers and debug adapters on `PATH`, without running anything.

use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};

use palisade_platform::fs::{MetadataExt, Stat};
use palisade_platform::path::Canonical;
use palisade_platform::program;
use serde::{Deserialize, Serialize};

/// A program and its arguments, from the config.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(try_from = "Written")]
pub(crate) struct Words(pub(crate) Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command is a string, or a list of its words")]
enum Written {
    Line(String),
    List(Vec<String>),
}

impl TryFrom<Written> for Words {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let mut words = match written {
            // A space that was pasted from a page splits nothing, and nor does the CR of a line end.
            Written::Line(line) => {
                shell_words::split(&program::splittable(&line.replace(['\u{a0}', '\r'], " ")))
                    .map_err(|_| "the command has an open quote")?
            }
            Written::List(words) => words,
        };
        let program =
            words.first_mut().filter(|word| !word.trim().is_empty()).ok_or("the command is empty")?;
        if let Some((rest, home)) = program.strip_prefix("~/").zip(std::env::home_dir()) {
            *program = home.join(rest).display().to_string();
        }
        Ok(Self(words))
    }
}

/// In lower case and with no dot, however they were written.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Extensions(pub(crate) Vec<String>);

impl TryFrom<Vec<String>> for Extensions {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        let plain = |written: &String| match written.trim().trim_start_matches(['*', '.']) {
            name if name.is_empty() || name.contains(['.', '/', '*', ',', ' ']) => {
                Err(format!("{written:?} is not one extension, such as \"py\""))
            }
            name => Ok(name.to_ascii_lowercase()),
        };
        written.iter().map(plain).collect::<Result<_, _>>().map(Self)
    }
}

impl Extensions {
    pub(crate) fn cover(&self, path: &Path) -> bool {
        path.extension().is_some_and(|own| self.0.iter().any(|name| own.eq_ignore_ascii_case(name)))
    }
}

pub(crate) fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

/// Where a program is. A name with a slash is a path from the root.
pub(crate) fn find(program: &str, root: &Path) -> Option<PathBuf> {
    if program.contains(std::path::is_separator) {
        return program::at(root.join(program));
    }
    let folders = std::env::var_os("PATH")?;
    // A relative entry would let any project supply the program.
    let found =
        std::env::split_paths(&folders).filter(|it| it.is_absolute()).map(|folder| folder.join(program));
    found.filter_map(program::at).find(|path| !is_empty_proxy(path))
}

/// rustup puts a link to itself on `PATH` for every component, installed or not.
fn is_empty_proxy(path: &Path) -> bool {
    let identity = |path: &Path| path.status().ok().map(|it| (it.dev(), it.ino()));
    let is_named = path.canonical().is_ok_and(|real| real.ends_with("rustup"));
    if !is_named && identity(path) != identity(&path.with_file_name("rustup").with_extension(EXE_EXTENSION)) {
        return false;
    }
    let home = std::env::var_os("RUSTUP_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".rustup"))).unwrap_or_default();
    let mut toolchains = home.join("toolchains").read_dir().into_iter().flatten().flatten();
    !toolchains
        .any(|toolchain| toolchain.path().join("bin").join(path.file_name().unwrap_or_default()).exists())
}

/// What the sandbox has to open for a program to run: the npm folder or the virtualenv that it is in,
/// or else its file. Nothing for one in the workspace, which a command could make a link to anywhere.
pub(crate) fn package(program: &Path, root: &Path) -> Option<PathBuf> {
    if program.ancestors().any(|part| part.canonical().is_ok_and(|real| real.starts_with(root))) {
        return None;
    }
    let (real, home) = (program.canonical().ok()?, std::env::home_dir().and_then(|it| it.canonical().ok()));
    let modules = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    let environment = real.ancestors().nth(2).filter(|folder| folder.join("pyvenv.cfg").is_file());
    let folder = modules.or(environment).filter(|folder| !home.is_some_and(|home| home.starts_with(folder)));
    Some(folder.unwrap_or(&real).to_owned())
}

/// A virtualenv's interpreter.
pub(crate) fn python_in(virtualenv: &Path) -> PathBuf {
    virtualenv.join(program::VIRTUALENV_PROGRAMS).join("python").with_extension(EXE_EXTENSION)
}

/// The project's virtualenv, or else the active one.
pub(crate) fn virtualenv(root: &Path) -> Option<PathBuf> {
    let own = [".venv", "venv", "env"].map(|name| root.join(name));
    let all = own.into_iter().chain(std::env::var_os("VIRTUAL_ENV").map(PathBuf::from));
    all.into_iter().find(|folder| folder.join("pyvenv.cfg").is_file() && python_in(folder).exists())
}

#[test]
fn commands_and_extensions_are_read_as_people_write_them() {
    use serde_json::{from_value, json};
    for written in [json!(" a  'b c'\r\n"), json!("a\u{a0}'b c'"), json!(["a", "b c"])] {
        assert_eq!(from_value::<Words>(written).unwrap().0, ["a", "b c"]);
    }
    assert_eq!(from_value::<Extensions>(json!(["*.PY", ".pyi ", "Rb"])).unwrap().0, ["py", "pyi", "rb"]);
    let faults =
        [json!("a 'b"), json!([]), json!(1)].map(|it| from_value::<Words>(it).unwrap_err().to_string());
    assert_eq!(
        faults,
        [
            "the command has an open quote",
            "the command is empty",
            "a command is a string, or a list of its words"
        ]
    );
    assert!(
        from_value::<Extensions>(json!(["py, pyi"])).unwrap_err().to_string().contains("not one extension")
    );
}
