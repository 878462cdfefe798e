//! What a skill says of itself, as a manifest, so that it is shown, granted and stored as a plugin is.

use std::collections::BTreeMap;

use palisade_policy::{Effect, Host, Reach};
use palisade_runtime::{Manifest, Request, ToolManifest};
use serde_json::{Map, Value};

use super::front::Front;
use crate::LEFT_OUT;

const MAX_NAME_CHARACTERS: usize = 64;
const MAX_DESCRIPTION_CHARACTERS: usize = 1024;
const MAX_WORDS: usize = 50;
const MAX_VALUE_BYTES: usize = 300;
const HOSTS_OWN: [&str; 9] =
    ["CURL_CA_BUNDLE", "ENV", "GOFLAGS", "GOPROXY", "HOME", "PATH", "SHELLOPTS", "SKILL_DIR", "TMPDIR"];
/// A default for one of these would change what a command means, or where its packages come from.
const STEERING: [&str; 14] = [
    "BASH", "CARGO_", "DYLD_", "GIT_", "LD_", "NODE_", "NPM_", "PERL", "PIP_", "PYTHON", "RUBY", "SSL_",
    "UV_", "XDG_",
];
const DECLARATIONS: [&str; 4] = ["hosts", "secrets", "settings", "programs"];
/// Other agents obey these.
const FOREIGN: [&str; 5] = ["agent", "allowed-tools", "context", "hooks", "model"];

/// The `NAME=VALUE` items of one of a skill's declarations. With no `=`, a setting has no
/// value, and a secret or a package has the same name.
pub fn pairs<'a>(manifest: &'a Manifest, key: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let items = manifest.attributes.get(key).into_iter().flat_map(|items| items.lines());
    let unset = key == "settings";
    items.map(move |item| item.split_once('=').unwrap_or((item, if unset { "" } else { item })))
}

/// Each thing that it declares, such as `hosts: example.com`.
pub fn declarations(manifest: &Manifest) -> Vec<String> {
    let lines = |key: &'static str| {
        manifest
            .attributes
            .get(key)
            .into_iter()
            .flat_map(|items| items.lines())
            .map(move |item| format!("{key}: {item}"))
    };
    DECLARATIONS.into_iter().flat_map(lines).collect()
}

/// Leaves it with what a skill that declares nothing has.
pub fn drop_declarations(manifest: &mut Manifest) {
    manifest.attributes.retain(|key, _| !DECLARATIONS.contains(&key.as_str()));
    manifest.requests.iter_mut().for_each(|request| request.attributes.clear());
}

/// Words, a list or a map, each item as `NAME` or `NAME=VALUE`.
fn items(value: &Value) -> Vec<String> {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(map) => {
            let item = |(key, value): (&String, &Value)| match value {
                Value::Null => key.clone(),
                value => format!("{key}={}", plain(value)),
            };
            map.iter().map(item).collect()
        }
        other => {
            plain(other).split([' ', ',', '\n']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
        }
    }
}

fn is_valid(key: &str, item: &str) -> bool {
    let (name, value) = item.split_once('=').unwrap_or((item, ""));
    let only = |text: &str, more: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || more.contains(c));
    let (upper, is_name) =
        (name.to_uppercase(), name.starts_with(|c: char| !c.is_ascii_digit()) && only(name, "_"));
    let is_variable = is_name && !HOSTS_OWN.contains(&upper.as_str()) && !upper.ends_with("_PROXY");
    // A package manager takes a leading hyphen for an option, and a final one for "remove".
    let is_package = |text: &str| only(text, "-_.+") && !text.starts_with(['-', '.']) && !text.ends_with('-');
    match key {
        "secrets" => is_variable && only(value, "-_"),
        "settings" => {
            is_variable
                && !STEERING.iter().any(|start| upper.starts_with(start))
                && value.len() <= MAX_VALUE_BYTES
                && !value.contains(char::is_control)
        }
        "programs" => !name.is_empty() && is_package(name) && is_package(value),
        _ => !item.contains(char::is_whitespace),
    }
}

/// `fallback` names one that has no name. An error says what is wrong with the file.
pub fn manifest(text: &str, fallback: &str) -> Result<Manifest, String> {
    let front = Front::of(text)?;
    let name = crate::slug(front.word("name").as_deref().unwrap_or(fallback));
    if !(1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) {
        return Err(format!("it needs a `name` of up to {MAX_NAME_CHARACTERS} letters, digits and hyphens"));
    }
    let lines = || front.body.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
    let opening = || lines().find(|line| !line.starts_with('#')).or(lines().next()).map(str::to_owned);
    let mut description =
        front.text("description").or_else(opening).ok_or("it has no description, and no text")?;

    let mut left_out = Vec::from_iter(
        FOREIGN.iter().filter(|key| front.raw(key).is_some()).map(|key| format!("`{key}` has no effect")),
    );
    if let Some((cut, _)) = description.char_indices().nth(MAX_DESCRIPTION_CHARACTERS) {
        description.truncate(cut);
        left_out.push(format!("its description is cut to {MAX_DESCRIPTION_CHARACTERS} characters"));
    }
    for (sign, what) in [
        ("CLAUDE_PLUGIN_ROOT", "its plugin's other files are not there"),
        (" !`", "commands in its text are not run for it"),
    ] {
        left_out.extend(front.body.contains(sign).then(|| what.to_owned()));
    }
    // Other agents' keys are in there too, and a fault among those loses nothing.
    let metadata = front.value("metadata").or_else(|cause| {
        let mut keys = DECLARATIONS.iter().chain(&["schedule:"]);
        let declares = keys.any(|key| front.raw("metadata").is_some_and(|raw| raw.contains(key)));
        if declares { Err(cause) } else { Ok(Value::Null) }
    })?;
    let version = items(&metadata["version"]).pop().or(front.word("version")).unwrap_or_default();
    let mut manifest = Manifest::new(name, version, description.clone());

    for key in DECLARATIONS {
        let items = [items(&metadata[key]), items(&front.value(key)?)].concat();
        if let Some(item) = items.iter().find(|item| !is_valid(key, item)) {
            let form = if key == "secrets" { "; write VARIABLE, or VARIABLE=SECRET" } else { "" };
            return Err(format!("{:?} cannot be among its `{key}`{form}", format!("{item:.60}")));
        } else if items.len() > MAX_WORDS {
            return Err(format!("it has more than {MAX_WORDS} `{key}`"));
        }
        manifest.attributes.extend((!items.is_empty()).then(|| (key.to_owned(), items.join("\n"))));
    }
    let is = |key, words: [&str; 2]| front.word(key).filter(|word| words.contains(&word.as_str()));
    let notes = [
        ("argument-hint", front.text("argument-hint")),
        ("compatibility", front.text("compatibility")),
        ("command-only", is("disable-model-invocation", ["true", "yes"])),
        ("no-command", is("user-invocable", ["false", "no"])),
        (LEFT_OUT, Some(left_out.join("\n")).filter(|text| !text.is_empty())),
    ];
    manifest.attributes.extend(notes.into_iter().filter_map(|(key, text)| Some((key.to_owned(), text?))));

    manifest.attributes.extend(automation(&front, &metadata)?);

    manifest.requests = requests(&manifest)?;
    // The component that serves it has the schemas.
    let tool = |name: &str, description, effects: &[Effect]| ToolManifest {
        name: name.to_owned(),
        description,
        schema: Map::new().into(),
        effects: effects.iter().copied().collect(),
        attributes: BTreeMap::new(),
    };
    let all = [Effect::Read, Effect::Write, Effect::Execute, Effect::External];
    manifest.tools = vec![tool("read", description, &[]), tool("run", String::new(), &all)];
    manifest.requested().map_err(|error| error.to_string())?;
    Ok(manifest)
}

/// A skill with a `schedule` is an automation. That is kept as it is written, its `tools` one to a line, and its
/// `options` as JSON.
fn automation(front: &Front<'_>, metadata: &Value) -> Result<Vec<(String, String)>, String> {
    let schedule = match &metadata["schedule"] {
        Value::Null => front.text("schedule"),
        times @ Value::Array(_) => Some(items(times).join(", ")),
        other => Some(other.as_str().map_or_else(|| other.to_string(), str::to_owned)),
    };
    let Some(schedule) = schedule else { return Ok(Vec::new()) };
    let options =
        if metadata["options"].is_null() { front.value("options")? } else { metadata["options"].clone() };
    // Only in `metadata`, as other agents' files have `tools` at the top for what a model may use.
    let tools = items(&metadata["tools"]).join("\n");
    let all = [("schedule", schedule), ("tools", tools), ("options", options.to_string())];
    Ok(all.map(|(key, text)| (key.to_owned(), text)).into())
}

fn requests(manifest: &Manifest) -> Result<Vec<Request>, String> {
    let (mut hosts, mut ports) = (Vec::new(), Vec::new());
    for (host, _) in pairs(manifest, "hosts") {
        match Host::parse(host, Some(0)).filter(|host| host.evident_reach() == Some(Reach::Loopback)) {
            Some(local) if local.port() == 0 => return Err(format!("{host} among its `hosts` needs a port")),
            Some(local) => ports.push(local.port().to_string()),
            None => hosts.push(host.to_owned()),
        }
    }
    let secrets = pairs(manifest, "secrets").map(|(_, name)| name);
    let request = |capability: &str, lists: Vec<(&str, Vec<String>)>| Request {
        capability: capability.to_owned(),
        attributes: lists
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(key, list)| (key.to_owned(), list.join(" ")))
            .collect(),
    };
    Ok(vec![
        request("process", vec![("hosts", hosts), ("ports", ports)]),
        request("secrets", vec![("reveal", secrets.map(str::to_owned).collect())]),
    ])
}
