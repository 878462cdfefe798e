//! The language servers that need no config.

use std::path::Path;

use serde_json::{Value, json};

use crate::installed;

pub(super) struct Known {
    pub(super) name: &'static str,
    pub(super) command: &'static str,
    pub(super) extensions: &'static str,
    /// The other files whose changes it has to hear of.
    pub(super) project_files: &'static str,
    /// Follows "The user can".
    pub(super) install: &'static str,
}

const PYTHON_FILES: &str = "pyproject.toml pyrightconfig.json";

/// Of those for one extension, the first that is installed is used.
pub(super) const KNOWN: [Known; 9] = [
    Known {
        name: "pyright",
        command: "pyright-langserver --stdio",
        extensions: "py pyi",
        project_files: PYTHON_FILES,
        install: "run `npm install -g pyright`",
    },
    Known {
        name: "basedpyright",
        command: "basedpyright-langserver --stdio",
        extensions: "py pyi",
        project_files: PYTHON_FILES,
        install: "run `pipx install basedpyright`",
    },
    Known {
        name: "rust-analyzer",
        command: "rust-analyzer",
        extensions: "rs",
        project_files: "Cargo.toml Cargo.lock",
        install: "run `rustup component add rust-analyzer rust-src`",
    },
    Known {
        name: "typescript",
        command: "typescript-language-server --stdio",
        extensions: "ts tsx mts cts js jsx mjs cjs",
        project_files: "tsconfig.json jsconfig.json package.json",
        install: "run `npm install -g typescript-language-server typescript@5`",
    },
    Known {
        name: "gopls",
        command: "gopls",
        extensions: "go",
        project_files: "go.mod go.sum go.work",
        install: "run `go install golang.org/x/tools/gopls@latest`",
    },
    Known {
        name: "clangd",
        command: "clangd --log=error",
        extensions: "c h cc cpp cxx hh hpp hxx",
        project_files: "compile_commands.json compile_flags.txt",
        install: "install the system's `clangd` package",
    },
    Known {
        name: "jdtls",
        command: "jdtls",
        extensions: "java",
        project_files: "pom.xml build.gradle build.gradle.kts",
        install: "put the `jdtls` script of Eclipse JDT LS on PATH",
    },
    Known {
        name: "intelephense",
        command: "intelephense --stdio",
        extensions: "php",
        project_files: "composer.json",
        install: "run `npm install -g intelephense`",
    },
    Known {
        name: "csharp-ls",
        command: "csharp-ls",
        extensions: "cs",
        project_files: "",
        install: "run `dotnet tool install --global csharp-ls`",
    },
];

/// A known server's `initializationOptions`, and its settings.
pub(super) fn configuration(name: &str, root: &Path) -> (Value, Value) {
    match name {
        "pyright" | "basedpyright" => {
            let python =
                installed::virtualenv(root).map(|folder| installed::python_in(&folder).display().to_string());
            // Any `analysis` section turns this off, where it would be on without one.
            let analysis = json!({"autoSearchPaths": true});
            (Value::Null, json!({"python": {"pythonPath": python, "analysis": analysis}}))
        }
        // Its second, syntax-only server would answer from one file while the project loads.
        "typescript" => (
            json!({"disableAutomaticTypingAcquisition": true, "tsserver": {"useSyntaxServer": "never"}}),
            Value::Null,
        ),
        // Or the errors in other packages would come a second after those in the file.
        "gopls" => (json!({"diagnosticsDelay": "0s"}), Value::Null),
        "rust-analyzer" => (json!({"cachePriming": {"enable": false}}), Value::Null),
        _ => (Value::Null, Value::Null),
    }
}
