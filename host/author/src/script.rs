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
    let Declared { name, version, summary, capabilities } = read_toml(&path)?;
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
    let mut command = program.command(folder, Some(Path::new(VENV).join("bin")));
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

/// Whether the folder, or its `test` or `tests`, has such a file.
fn has(folder: &Path, start: &str, end: &str) -> bool {
    let entries = ["", "test", "tests"].into_iter().filter_map(|part| folder.join(part).read_dir().ok());
    let mut names = entries.flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.any(|name| name.starts_with(start) && name.ends_with(end))
}

pub(crate) fn test_python(folder: &Path) -> Result<()> {
    if !has(folder, "test_", ".py") {
        return Ok(());
    }
    // pytest runs unittest's tests too, and the reverse is not so.
    match PYTEST.run(python(&PYTEST, folder).env("PYTHONPATH", folder).stdout(stderr())) {
        Err(Error::Missing { .. }) => {
            PYTHON.run(python(&PYTHON, folder).args(["-m", "unittest"]).stdout(stderr()))
        }
        ran => ran,
    }
    .map(drop)
}

pub(crate) fn test_js(folder: &Path) -> Result<()> {
    if !has(folder, "", ".test.js") {
        return Ok(());
    }
    NODE.run(NODE.command(folder, None::<&str>).arg("--test").stdout(stderr())).map(drop)
}
