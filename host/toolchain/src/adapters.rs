//! Tells the `debug` plugin which debug adapters there are, and opens their files to the sandbox.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use palisade_runtime::{Outfit, Provided};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::installed::{self, Extensions, Words};

const DEBUGPY: &str = "debugpy";
const DEBUGPY_PROGRAM: &str = "debugpy-adapter";

/// One of the config's `[debug_adapters]`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Adapter {
    command: Words,
    #[serde(default)]
    extensions: Extensions,
    /// What a shell's command would have before the program, for policy to judge.
    #[serde(default)]
    interpreter: Words,
    /// Further arguments of DAP's `launch`.
    #[serde(default)]
    launch: Map<String, Value>,
}

/// The user's, and debugpy unless one of those has its name.
pub struct Adapters {
    /// The workspace.
    pub root: PathBuf,
    /// By name.
    pub configured: BTreeMap<String, Adapter>,
}

impl Adapters {
    /// The program runs in the project's Python, wherever debugpy itself is installed.
    fn debugpy(&self) -> Adapter {
        let environment = installed::virtualenv(&self.root);
        let short = |path: &Path| path.strip_prefix(&self.root).unwrap_or(path).display().to_string();
        let python =
            environment.as_ref().map_or("python3".to_owned(), |folder| short(&installed::python_in(folder)));
        let versions =
            environment.iter().flat_map(|folder| folder.join("lib").read_dir()).flatten().flatten();
        let own = versions
            .map(|version| version.path().join("site-packages/debugpy/adapter"))
            .find(|it| it.is_dir());
        let command = match (own, installed::find(DEBUGPY_PROGRAM, &self.root)) {
            // With `-m`, a file of the project's could take the place of a standard module.
            (Some(folder), _) => vec![python.clone(), short(&folder)],
            (None, Some(_)) => vec![DEBUGPY_PROGRAM.to_owned()],
            (None, None) => installed::words("python3 -m debugpy.adapter"),
        };
        let launch = [
            ("python", json!([python])),
            ("console", "internalConsole".into()),
            // Or each Python that it starts would wait for a debugger of its own.
            ("subProcess", false.into()),
            ("variablePresentation", json!({"special": "hide", "protected": "inline"})),
        ];
        Adapter {
            command: Words(command),
            extensions: Extensions(installed::words("py pyw")),
            interpreter: Words(vec![python]),
            launch: launch.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
        }
    }

    fn all(&self) -> Vec<(String, Adapter)> {
        let usual = (!self.configured.contains_key(DEBUGPY)).then(|| (DEBUGPY.to_owned(), self.debugpy()));
        self.configured.clone().into_iter().chain(usual).collect()
    }
}

/// What to add when an adapter does not start.
fn advice(Words(command): &Words) -> &'static str {
    let program = command.first().and_then(|program| program.rsplit('/').next()).unwrap_or_default();
    if ["gdb", "lldb", "dlv", "netcoredbg"].iter().any(|native| program.contains(native)) {
        "This adapter needs ptrace, which the sandbox shuts, so it cannot run a program. Use logging or a test instead."
    } else if command.iter().any(|word| word.contains(DEBUGPY)) {
        "If debugpy is missing, `pip install debugpy` in the project's virtualenv adds it, or the user can run `pipx install debugpy`."
    } else {
        "It has to speak DAP on its standard input and output. Its command is under [debug_adapters] in the config."
    }
}

impl Outfit for Adapters {
    fn provide(&self, _: &Path, _: &Path) -> Result<Provided, String> {
        let package = |(_, Adapter { command, .. }): (String, Adapter)| {
            installed::package(&installed::find(command.0.first()?, &self.root)?, &self.root)
        };
        // It would warn of Python's frozen modules at every start.
        let variables = vec![("PYDEVD_DISABLE_FILE_VALIDATION".to_owned(), "1".into())];
        Ok(Provided {
            readable: self.all().into_iter().filter_map(package).collect(),
            variables,
            ..Provided::default()
        })
    }

    fn assets(&self) -> Result<Vec<String>, String> {
        Ok(vec!["adapters.json".to_owned()])
    }

    fn asset(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let described = |(name, adapter): (String, Adapter)| {
            let mut described = json!(adapter);
            (described["name"], described["advice"]) = (name.into(), advice(&adapter.command).into());
            described
        };
        let adapters = Value::from_iter(self.all().into_iter().map(described));
        let all = json!({"root": self.root.to_string_lossy(), "adapters": adapters});
        Ok((path == "adapters.json").then(|| all.to_string().into_bytes()))
    }
}
