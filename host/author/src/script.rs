//! Builds and tests a Python or JavaScript plugin.
//!
//! Such a component imports its whole world, used or not. So the world is made for each build, from
//! the capabilities in `plugin.toml`, with a module that joins the author's tools to it.

use std::collections::BTreeMap;
use std::io::stderr;
use std::path::Path;
use std::process::Command;

use palisade_policy::Capability;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{read, read_toml, write};
use crate::program::Program;
use crate::{Error, Result};

const COMPONENTIZE_PY: Program =
    Program { name: "componentize-py", install: "pip install 'componentize-py>=0.25'" };
const PYTHON: Program = Program { name: "python3", install: "uv python install --default" };
const PYTEST: Program = Program { name: "pytest", install: "pip install pytest" };
const JCO: Program = Program { name: "jco", install: "npm install --save-dev @bytecodealliance/jco" };
const NODE: Program = Program { name: "node", install: "nvm install --lts" };
const VENV: &str = ".venv";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declared {
    #[serde(default, rename = "format")]
    _format: u32,
    name: String,
    version: String,
    summary: String,
    #[serde(default)]
    capabilities: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

/// What the joining module is made from.
struct World {
    /// The part of `describe`'s answer that is not the tools.
    manifest: Value,
    /// Each interface's short name and full name.
    imports: Vec<(String, String)>,
}

/// Writes the WIT under `scratch`, as the tools want it laid out.
fn world(folder: &Path, scratch: &Path) -> Result<World> {
    let path = folder.join("plugin.toml");
    let Declared { name, version, summary, capabilities, .. } = read_toml(&path)?;
    if let Some(unknown) = capabilities.keys().find(|name| Capability::named(name).is_none()) {
        return Err(Error::invalid(&path, format!("there is no capability named `{unknown}`")));
    }

    let wit = folder.join("wit");
    for entry in wit.read_dir().map_err(Error::io(&wit))? {
        let file = entry.map_err(Error::io(&wit))?.path();
        if let Some(stem) = file.file_stem().filter(|&stem| stem != "world")
            && file.extension().is_some_and(|kind| kind == "wit")
        {
            write(&scratch.join("wit/deps").join(stem).join("package.wit"), &read(&file)?)?;
        }
    }
    let (mut kept, mut imports) = (String::new(), Vec::new());
    for line in read(&wit.join("world.wit"))?.lines() {
        let import = line.trim().strip_prefix("import palisade:").and_then(|rest| rest.split(';').next());
        if let Some((package, interface)) = import.and_then(|import| import.split_once('/')) {
            if package != "plugin" && !capabilities.contains_key(package) {
                continue;
            }
            let short = interface.split('@').next().unwrap_or_default().replace('-', "_");
            imports.push((short, format!("palisade:{package}/{interface}")));
        }
        kept.extend([line, "\n"]);
    }
    write(&scratch.join("wit/world.wit"), &kept)?;

    let requests = capabilities.iter().map(|(capability, attributes)| {
        let attributes = attributes.iter().map(|(name, words)| json!([name, words.join(" ")]));
        json!({"capability": capability, "attributes": Value::from_iter(attributes)})
    });
    let manifest =
        json!({"name": name, "version": version, "summary": summary, "requests": Value::from_iter(requests)});
    Ok(World { manifest, imports })
}

fn python(program: &Program, folder: &Path) -> Command {
    let mut command =
        program.command(folder, Some(Path::new(VENV).join(palisade_platform::program::VIRTUALENV_PROGRAMS)));
    if folder.join(VENV).is_dir() {
        command.env("VIRTUAL_ENV", folder.join(VENV));
    }
    command
}

pub(crate) fn build_python(folder: &Path, scratch: &Path, output: &Path) -> Result<()> {
    let World { manifest, imports } = world(folder, scratch)?;
    // JSON's strings and lists of them are Python's too.
    let (manifest, names) =
        (json!(manifest.to_string()), Value::from_iter(imports.into_iter().map(|(short, _)| short)));
    let entry = format!("import palisade, plugin\nAbout, Tools = palisade.serve({manifest}, {names})\n");
    write(&scratch.join("entry/palisade_entry.py"), &entry)?;
    let mut command = python(&COMPONENTIZE_PY, folder);
    command.arg("-d").arg(scratch.join("wit")).args(["-q", "-w", "plugin", "componentize", "palisade_entry"]);
    command.args(["-p", ".", "-p"]).arg(scratch.join("entry")).arg("-o").arg(output);
    COMPONENTIZE_PY.run(command.stdout(stderr())).map(drop)
}

pub(crate) fn build_js(folder: &Path, scratch: &Path, output: &Path) -> Result<()> {
    let World { manifest, imports } = world(folder, scratch)?;
    let [sdk, own] = ["palisade.js", "plugin.js"].map(|name| json!(folder.join(name).to_string_lossy()));
    let mut entry = format!("import {{ serve }} from {sdk};\nimport * as own from {own};\n");
    entry.extend(imports.iter().map(|(short, full)| format!("import * as {short} from {};\n", json!(full))));
    let names = Vec::from_iter(imports.into_iter().map(|(short, _)| short)).join(", ");
    entry += &format!("export const {{ about, tools }} = serve({manifest}, own, {{ {names} }});\n");
    let [source, config] = ["entry.js", "bundle.mjs"].map(|name| scratch.join(name));
    write(&source, &entry)?;
    write(
        &config,
        "export default { external: [/^palisade:/], resolve: { mainFields: ['module', 'main'] } };\n",
    )?;
    let mut command = JCO.command(folder, Some("node_modules/.bin"));
    command.arg("componentize").arg(source).arg("--wit").arg(scratch.join("wit")).arg("--out").arg(output);
    command
        .args(["--world-name", "plugin", "--disable", "fetch-event", "--bundle", "--bundle-config"])
        .arg(config);
    // All that it prints on success is the path of a temporary file.
    JCO.run(&mut command).map(drop)
}

/// Which of the folder, its `test` and its `tests` have such a file.
fn holding(folder: &Path, start: &str, end: &str) -> Vec<&'static str> {
    let has = |part: &&str| {
        let entries = folder.join(part).read_dir().into_iter().flatten().flatten();
        let mut names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.any(|name| name.starts_with(start) && name.ends_with(end))
    };
    [".", "test", "tests"].into_iter().filter(has).collect()
}

pub(crate) fn test_python(folder: &Path) -> Result<()> {
    let parts = holding(folder, "test_", ".py");
    if parts.is_empty() {
        return Ok(());
    }
    // pytest runs unittest's tests too, and the reverse is not so.
    match PYTEST.run(python(&PYTEST, folder).env("PYTHONPATH", folder).stdout(stderr())) {
        // By itself, unittest looks only in packages.
        Err(Error::Missing { .. }) => parts.into_iter().try_for_each(|part| {
            let top = if folder.join(part).join("__init__.py").exists() { "." } else { part };
            let mut command = python(&PYTHON, folder);
            command.args(["-m", "unittest", "discover", "-s", part, "-t", top]).env("PYTHONPATH", folder);
            PYTHON.run(command.stdout(stderr())).map(drop)
        }),
        ran => ran.map(drop),
    }
}

pub(crate) fn test_js(folder: &Path) -> Result<()> {
    if holding(folder, "", ".test.js").is_empty() {
        return Ok(());
    }
    NODE.run(NODE.command(folder, None::<&str>).arg("--test").stdout(stderr())).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs python3"]
    fn a_failing_test_in_a_folder_that_is_no_package_is_run_without_pytest() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        // A program whose interpreter is absent counts as missing.
        let pytest = folder.join(".venv/bin/pytest");
        write(&pytest, "#!/no/such/python\n").unwrap();
        std::fs::set_permissions(pytest, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let test =
            "import unittest, plugin\nclass T(unittest.TestCase):\n def test(self): assert plugin.GOOD\n";
        write(&folder.join("tests/test_plugin.py"), test).unwrap();
        let passed = ["GOOD = True", "GOOD = False"].map(|plugin| {
            write(&folder.join("plugin.py"), plugin).unwrap();
            test_python(folder).is_ok()
        });
        assert_eq!(passed, [true, false]);
    }
}
