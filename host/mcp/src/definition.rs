//! Reads the servers out of an `.mcp.json`, as other clients and people write one.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use palisade_policy::HostPattern;
use palisade_store::Digest;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The keys that a file's servers can be under.
pub const SECTIONS: [&str; 2] = ["mcpServers", "servers"];
const MAX_NAME_BYTES: usize = 64;
const IDLE: Duration = Duration::from_secs(300);
/// A first start can have a package to download.
const TIMEOUT: Duration = Duration::from_secs(120);
/// Programs that fetch what they run.
const RUNNERS: [&str; 7] = ["bunx", "npx", "pipx", "pnpm", "pnpx", "uv", "uvx"];
/// Other clients' names for a key. Of several in one entry, the first here counts.
const ALIASES: [(&str, &str); 4] =
    [("type", "transport"), ("type", "transportType"), ("url", "serverUrl"), ("url", "httpUrl")];
/// Unknown keys are let pass, so one of these in another spelling would be lost without a word.
const KEYS: [&str; 18] = [
    "acceptDefaults",
    "args",
    "command",
    "cwd",
    "disabled",
    "disabledTools",
    "enabled",
    "env",
    "envFile",
    "excludeTools",
    "grants",
    "headers",
    "idleSeconds",
    "includeTools",
    "oauth",
    "timeoutSeconds",
    "type",
    "url",
];

/// Why a file, or one entry in it, cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub(crate) String);

fn invalid(cause: impl ToString) -> Invalid {
    Invalid(cause.to_string())
}

/// One server. No variable in it has been expanded.
#[derive(Clone, Debug)]
pub struct Definition {
    /// What its tools' names have after `mcp.`.
    pub name: String,
    /// Its entry, as it stands in the file.
    pub written: Value,
    /// How it is reached.
    pub transport: Transport,
    /// What it has been given.
    pub grants: Grants,
    /// Whether the file turns it off.
    pub disabled: bool,
    /// The tools that the file turns off.
    pub disabled_tools: BTreeSet<String>,
    /// The only tools that the file leaves on.
    pub only_tools: Option<BTreeSet<String>>,
    pub(crate) idle: Duration,
    pub(crate) timeout: Duration,
    pub(crate) accepts_defaults: bool,
}

/// How a server is reached.
#[derive(Clone, Debug)]
pub enum Transport {
    /// Through a program's standard streams.
    Stdio(Program),
    /// Over HTTP.
    Remote(Remote),
}

/// A server that Palisade starts.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its name, then its arguments.
    pub words: Vec<String>,
    pub(crate) environment: BTreeMap<String, String>,
    pub(crate) folder: Option<String>,
}

/// A server at an address.
#[derive(Clone, Debug)]
pub struct Remote {
    /// The address.
    pub url: String,
    /// With none, each is tried.
    pub protocol: Option<Protocol>,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) oauth: Box<OAuth>,
}

/// The two ways to speak MCP over HTTP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// Streamable HTTP.
    Streamable,
    /// The HTTP+SSE of 2024.
    Legacy,
}

/// What a server is given. A remote one has use only for `secrets`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    /// What it may do with the project's files.
    pub files: Files,
    /// The hosts that it may contact.
    pub hosts: Vec<String>,
    /// The ports on this machine that it may connect to.
    pub ports: BTreeSet<u16>,
    /// More paths that it may read.
    pub read: Vec<String>,
    /// The secret that each variable holds.
    pub secrets: BTreeMap<String, String>,
}

/// What a server may do with the project's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Files {
    None,
    #[default]
    Read,
    Write,
}

/// How to log in, where discovery and registration are not enough.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OAuth {
    pub(crate) grant: Flow,
    pub(crate) client_id: Option<String>,
    pub(crate) client_secret: Option<String>,
    pub(crate) client_metadata_url: Option<String>,
    pub(crate) callback_port: u16,
    pub(crate) scopes: Vec<String>,
    pub(crate) issuer: Option<String>,
    pub(crate) private_key: Option<String>,
    pub(crate) algorithm: Option<String>,
    pub(crate) identity_provider: Option<IdentityProvider>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Flow {
    #[default]
    AuthorizationCode,
    ClientCredentials,
    TokenExchange,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct IdentityProvider {
    pub(crate) issuer: String,
    pub(crate) token_endpoint: String,
    pub(crate) client_id: String,
    pub(crate) id_token: String,
}

/// Other clients' keys are let pass.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<String>,
    args: Vec<Value>,
    env: BTreeMap<String, Value>,
    env_file: Option<String>,
    cwd: Option<String>,
    url: Option<String>,
    headers: BTreeMap<String, Value>,
    oauth: Box<OAuth>,
    grants: Grants,
    disabled: bool,
    enabled: Option<bool>,
    exclude_tools: BTreeSet<String>,
    disabled_tools: BTreeSet<String>,
    include_tools: Option<BTreeSet<String>>,
    idle_seconds: Option<f64>,
    timeout_seconds: Option<f64>,
    accept_defaults: bool,
}

/// A server's key in its file, and what is there.
pub type Keyed = (String, Result<Definition, Invalid>);

/// Each server in a file.
pub fn parse(text: &str) -> Result<Vec<Keyed>, Invalid> {
    let top: Option<Map<String, Value>> =
        jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(invalid)?;
    let mut top = top.unwrap_or_default();
    let mut sections: Vec<_> = SECTIONS.into_iter().filter_map(|key| top.shift_remove(key)).collect();
    if sections.is_empty() {
        check_spelling(&top, &SECTIONS)?;
        // Claude Code's plugins put them at the top.
        top.retain(|_, entry| entry.is_object());
        sections.push(top.into());
    }
    let (mut entries, mut taken) = (Vec::new(), BTreeSet::new());
    for section in sections.into_iter().filter(|section| !section.is_null()) {
        let Value::Object(section) = section else {
            return Err(invalid("its servers must be an object, with a key for each"));
        };
        for (key, entry) in section {
            let definition = Definition::new(&key, entry).and_then(|definition| {
                // A tool's name is looked up in any letter case.
                let fresh = taken.insert(definition.name.to_ascii_lowercase());
                fresh.then_some(definition).ok_or_else(|| invalid("an earlier server has the same name"))
            });
            entries.push((key, definition));
        }
    }
    Ok(entries)
}

fn check_spelling(fields: &Map<String, Value>, known: &[&str]) -> Result<(), Invalid> {
    for key in fields.keys() {
        let plain = key.trim().replace(['_', '-'], "");
        if let Some(meant) = known.iter().find(|&&meant| meant != key && meant.eq_ignore_ascii_case(&plain)) {
            return Err(invalid(format!("write `{key}` as `{meant}`")));
        }
    }
    Ok(())
}

/// People leave the quotes off a port or a flag.
fn scalar(value: Value) -> Result<String, Invalid> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(invalid("`args`, `env` and `headers` must hold strings")),
    }
}

fn scalars(map: BTreeMap<String, Value>) -> Result<BTreeMap<String, String>, Invalid> {
    let set = map.into_iter().filter(|(_, value)| !value.is_null());
    set.map(|(name, value)| Ok((name, scalar(value)?))).collect()
}

/// A path can have a space in it, but then what comes before the space is no file.
fn is_a_line(command: &str) -> bool {
    let first = std::path::Path::new(command.split_whitespace().next().unwrap_or_default());
    !command.starts_with(['/', '.', '$']) || (first.is_absolute() && first.is_file())
}

/// As a shell would, with nothing expanded.
fn split(line: &str) -> Result<Vec<String>, Invalid> {
    let words = shell_words::split(&palisade_platform::program::splittable(line)).ok();
    words
        .filter(|words| !words.is_empty())
        .ok_or_else(|| invalid("its `command` has an open quote, or no program"))
}

fn seconds(key: &str, given: Option<f64>, usual: Duration) -> Result<Duration, Invalid> {
    match given {
        None => Ok(usual),
        Some(seconds) if seconds > 0.0 && seconds <= 86_400.0 => Ok(Duration::from_secs_f64(seconds)),
        Some(_) => Err(invalid(format!("`{key}` must be above 0, and at most 86400"))),
    }
}

impl Definition {
    /// Checks one entry.
    pub fn new(key: &str, written: Value) -> Result<Self, Invalid> {
        let name = key.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        if !(1..=MAX_NAME_BYTES).contains(&name.len()) {
            return Err(invalid(format!("a name has 1 to {MAX_NAME_BYTES} characters")));
        }
        let mut fields = written.as_object().cloned().ok_or_else(|| invalid("it must be an object"))?;
        fields.retain(|_, value| !value.is_null());
        check_spelling(&fields, &KEYS)?;
        for (key, alias) in ALIASES {
            if let Some(value) = fields.shift_remove(alias) {
                fields.entry(key).or_insert(value);
            }
        }
        let entry: Entry = serde_path_to_error::deserialize(Value::from(fields)).map_err(invalid)?;
        if entry.env_file.is_some() {
            return Err(invalid("`envFile` is not read; use `env`, or `grants.secrets`"));
        }
        let mut grants = entry.grants;
        for host in &grants.hosts {
            HostPattern::try_from(host.clone()).map_err(invalid)?;
        }
        let kind = entry.kind.map(|kind| kind.to_ascii_lowercase().replace(['-', '_'], ""));
        let is_local = matches!(kind.as_deref(), Some("stdio" | "local"));
        let protocol = match kind.as_deref() {
            Some("http" | "streamablehttp") => Some(Protocol::Streamable),
            Some("sse") => Some(Protocol::Legacy),
            None | Some("stdio" | "local" | "remote") => None,
            Some(other) => return Err(invalid(format!("`type` is {other:.40}, not stdio, http or sse"))),
        };
        let command = entry.command.map(|command| command.trim().to_owned()).filter(|it| !it.is_empty());
        let transport = match (command, entry.url) {
            (Some(command), None) if protocol.is_none() => {
                // Some clients take a whole line as the command.
                let is_line = entry.args.is_empty() && is_a_line(&command);
                let mut words: Vec<_> = match is_line {
                    true => split(&command)?,
                    false => vec![command],
                };
                words.extend(entry.args.into_iter().map(scalar).collect::<Result<Vec<_>, _>>()?);
                let program = words.first().and_then(|path| path.rsplit('/').next());
                if program.is_some_and(|program| RUNNERS.contains(&program)) {
                    grants.hosts.push("@registries".to_owned());
                }
                Transport::Stdio(Program { words, environment: scalars(entry.env)?, folder: entry.cwd })
            }
            (None, Some(url)) if !is_local => Transport::Remote(Remote {
                url,
                protocol,
                headers: scalars(entry.headers)?,
                oauth: entry.oauth,
            }),
            _ => return Err(invalid("it needs either a `command`, for stdio, or a `url`, for http or sse")),
        };
        Ok(Self {
            name,
            written,
            transport,
            grants,
            disabled: entry.disabled || entry.enabled == Some(false),
            disabled_tools: &entry.disabled_tools | &entry.exclude_tools,
            only_tools: entry.include_tools,
            idle: seconds("idleSeconds", entry.idle_seconds, IDLE)?,
            timeout: seconds("timeoutSeconds", entry.timeout_seconds, TIMEOUT)?,
            accepts_defaults: entry.accept_defaults,
        })
    }

    /// What its approvals, tokens and tool list are kept under. `source` is its file.
    pub fn identity(&self, source: &str) -> Digest {
        let mut written = self.written.clone();
        if let Some(fields) = written.as_object_mut() {
            let passing = [
                "disabled",
                "enabled",
                "disabledTools",
                "excludeTools",
                "includeTools",
                "description",
                "idleSeconds",
                "timeoutSeconds",
            ];
            fields.retain(|key, _| !passing.contains(&key.as_str()));
        }
        written.sort_all_objects();
        Digest::of(serde_json::json!([source, self.name, written]).to_string().as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const FILE: &str = "{\r\n// Ours.\r\n\"mcpServers\": {\
        \"My db\": {\"command\": \"npx\", \"args\": [\"-y\", \"db\", 5432], \"env\": null, \"alwaysAllow\": []},\
        \"line\": {\"command\": \"node server.js\", \"disabled\": true},\
        \"web\": {\"type\": \"streamable-http\", \"serverUrl\": \"${BASE:-https://a.test}/mcp\"},\
        \"both\": {\"command\": \"a\", \"url\": \"b\"},\
        \"typo\": {\"command\": \"a\", \"grants\": {\"file\": \"none\"}},\
        \"rushed\": {\"command\": \"a\", \"timeoutSeconds\": -1},\
        }, \"servers\": {\"old\": {\"type\": \"sse\", \"url\": \"u\"}, \"WEB\": {\"url\": \"u\"}}}";

    #[test]
    fn a_file_is_read_as_people_write_it_and_a_bad_entry_fails_alone() {
        let outline = |(key, found): Keyed| match found {
            Ok(Definition { name, transport: Transport::Stdio(program), grants, disabled, .. }) => {
                format!("{name} {:?} {:?} {disabled}", program.words, grants.hosts)
            }
            Ok(Definition { name, transport: Transport::Remote(remote), .. }) => {
                format!("{name} {:?} {}", remote.protocol, remote.url)
            }
            Err(cause) => format!("{key}: {:.34}", cause.to_string()),
        };
        assert_eq!(
            parse(FILE).unwrap().into_iter().map(outline).collect::<Vec<_>>(),
            [
                r#"My-db ["npx", "-y", "db", "5432"] ["@registries"] false"#,
                r#"line ["node", "server.js"] [] true"#,
                "web Some(Streamable) ${BASE:-https://a.test}/mcp",
                "both: it needs either a `command`, for s",
                "typo: grants.file: unknown field `file`,",
                "rushed: `timeoutSeconds` must be above 0, ",
                "old Some(Legacy) u",
                "WEB: an earlier server has the same nam",
            ]
        );
    }

    #[test]
    fn a_line_is_split_unless_it_names_a_file_and_the_type_has_several_spellings() {
        let words = |entry| match Definition::new("a", entry).unwrap().transport {
            Transport::Stdio(program) => program.words,
            Transport::Remote(_) => Vec::new(),
        };
        assert_eq!(words(json!({"command": "/bin/sh a.sh", "type": "local"})), ["/bin/sh", "a.sh"]);
        assert_eq!(
            words(json!({"command": "/My Tools/a", "type": "stdio", "transport": "stdio"})),
            ["/My Tools/a"]
        );
        assert_eq!(words(json!({"command": "sh -c 'a  b' \"c d\""})), ["sh", "-c", "a  b", "c d"]);
        assert_eq!(words(json!({"command": " sh ", "args": ["a"]})), ["sh", "a"]);
    }

    #[test]
    fn identity_follows_the_source_the_name_and_the_definition_but_not_the_switches() {
        let identity = |source, name, entry| Definition::new(name, entry).unwrap().identity(source);
        let own = identity("user", "a", json!({"command": "x", "args": ["1"]}));
        assert_eq!(own, identity("user", "a", json!({"args": ["1"], "disabled": true, "command": "x"})));
        assert_ne!(own, identity("project", "a", json!({"command": "x", "args": ["1"]})));
        assert_ne!(own, identity("user", "b", json!({"command": "x", "args": ["1"]})));
        assert_ne!(own, identity("user", "a", json!({"command": "x", "args": ["2"]})));
    }

    #[test]
    fn whatever_is_read_from_a_damaged_file_has_a_plain_name_and_something_to_run() {
        let (mut random, mut read) = (fastrand::Rng::with_seed(7), 0);
        let pieces = ["", "\"", "{", "}", "null", "1e999", "é", "/*", " ", "\\u0000", "[]"];
        for _ in 0..1000 {
            let mut text = FILE.to_owned();
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.ceil_char_boundary(start + random.usize(..6));
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
            for definition in parse(&text).into_iter().flatten().filter_map(|(_, found)| found.ok()) {
                assert!(definition.name.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c)));
                assert!(
                    !matches!(definition.transport, Transport::Stdio(program) if program.words.is_empty())
                );
                read += 1;
            }
        }
        assert!(read > 500);
    }

    #[test]
    fn a_key_in_another_spelling_is_named_and_not_passed_over() {
        let fault = |entry| Definition::new("a", entry).unwrap_err().to_string();
        assert_eq!(fault(json!({"command": "a", "Disabled": true})), "write `Disabled` as `disabled`");
        assert_eq!(
            fault(json!({"url": "a", "include_tools": []})),
            "write `include_tools` as `includeTools`"
        );
        assert_eq!(parse(r#"{"mcp_servers": {}}"#).unwrap_err().0, "write `mcp_servers` as `mcpServers`");
    }
}
