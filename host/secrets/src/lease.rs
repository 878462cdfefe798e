//! Values that another tool issues for a while, and that are fetched again before they expire.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::source;

/// For a request to arrive, and for a clock that is behind.
const MARGIN: Duration = Duration::from_secs(60);
/// How long one is kept that does not say when it expires.
const USUAL_LIFE: Duration = Duration::from_secs(15 * 60);
const MAX_FILE_BYTES: u64 = 64 << 10;

/// A command, with the variables that it gets besides the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the types say it")]
pub struct Program {
    pub words: Vec<String>,
    pub variables: BTreeMap<String, String>,
}

/// Where such a value comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lease {
    /// A kubeconfig's `exec`, which prints an `ExecCredential`.
    Kubernetes(Program),
    /// What prints keys as a `credential_process` does.
    Aws(Program),
    /// A file with a token, which something else keeps fresh.
    File(PathBuf),
}

/// A value, and when to fetch the next.
pub(crate) struct Held {
    pub(crate) value: String,
    pub(crate) until: SystemTime,
}

impl Program {
    /// The JSON that it prints, which no error quotes.
    fn answer(&self, workspace: &Path) -> Result<Value, String> {
        let text = source::command_with(&self.words, &self.variables, workspace)?;
        serde_json::from_str(&text)
            .map_err(|_| "its program has not printed JSON; run it yourself to see why".to_owned())
    }
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

fn held(value: String, expiry: &Value) -> Result<Held, String> {
    let now = SystemTime::now();
    let Some(expiry) = text(expiry) else { return Ok(Held { value, until: now + USUAL_LIFE }) };
    let end: jiff::Timestamp =
        expiry.parse().map_err(|_| "its program has given an expiry that is no RFC 3339 time")?;
    let life = (SystemTime::UNIX_EPOCH + Duration::from_millis(end.as_millisecond().max(0) as u64))
        .duration_since(now);
    let life =
        life.map_err(|_| format!("its program has given one that expired at {end}; sign in there again"))?;
    Ok(Held { value, until: now + (life - MARGIN.min(life / 2)) })
}

fn token_in(path: &Path, workspace: &Path) -> Result<String, String> {
    let name = path.display();
    // The agent could make it a link to any other file.
    if source::leads_into(workspace, path) {
        return Err(format!("{name} is in the workspace, where the agent can change it; move it out"));
    }
    let token = source::value_in(path, MAX_FILE_BYTES).map_err(|error| format!("{name}: {error}"))?;
    if token.is_empty() { Err(format!("{name} is empty")) } else { Ok(token) }
}

impl Lease {
    /// What it runs.
    pub fn program(&self) -> Option<&Program> {
        match self {
            Self::Kubernetes(program) | Self::Aws(program) => Some(program),
            Self::File(_) => None,
        }
    }

    pub(crate) fn fetch(&self, workspace: &Path) -> Result<Held, String> {
        match self {
            Self::File(path) => Ok(Held { value: token_in(path, workspace)?, until: SystemTime::UNIX_EPOCH }),
            Self::Kubernetes(program) => {
                let status = &program.answer(workspace)?["status"];
                let token = text(&status["token"]).ok_or(
                    "its program has given no token; a certificate that it makes can be used with `--login certificate`",
                )?;
                held(token.to_owned(), &status["expirationTimestamp"])
            }
            Self::Aws(program) => {
                let keys = program.answer(workspace)?;
                let pair = text(&keys["AccessKeyId"]).zip(text(&keys["SecretAccessKey"]));
                let (id, key) = pair.ok_or("its program has given no AccessKeyId and SecretAccessKey")?;
                let parts = Vec::from_iter([id, key].into_iter().chain(text(&keys["SessionToken"])));
                held(parts.join(":"), &keys["Expiration"])
            }
        }
    }
}
