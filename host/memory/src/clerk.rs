//! Uses the memory for an aide or a person. Each use is a call, and so passes the gate and is audited.

use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use palisade_notes::Notes;
use palisade_policy::{Capability, Effect, Grant, HostPattern};
use palisade_runtime::{
    Caller, Loan, Manifest, Note, Observer, Outcome, Plugin, Resolved, Scope, Service, Stored, Surroundings,
    ToolManifest, ToolResult,
};
use serde_json::{Map, Value, json};

use crate::Settings;

const SYNC: &str = "memory-sync";

/// Makes the memory's calls.
pub struct Clerk<'a> {
    /// Whose they are.
    pub caller: Caller<'a>,
    /// Hears their questions, if there is somebody to ask.
    pub asked: Option<Arc<Observer>>,
}

enum Errand {
    Read(OnceLock<Vec<Stored>>),
    /// Files of the `local` place, each with its text unless it is to go.
    Keep(Vec<(String, Option<String>)>),
}

impl Service for Errand {
    fn call<'a>(&'a self, mut loan: Loan<'a>, _: &'a str, _: Value) -> BoxFuture<'a, ToolResult> {
        let work = async move {
            match self {
                Self::Read(found) => drop(found.set(loan.notes().await?)),
                Self::Keep(files) => {
                    for (name, text) in files {
                        loan.put_note("local", name, text.as_deref()).await?;
                    }
                }
            }
            Ok::<_, palisade_runtime::Error>(ToolResult::new(Outcome::Ok, ""))
        };
        Box::pin(async { work.await.unwrap_or_else(ToolResult::from) })
    }
}

impl Clerk<'_> {
    /// Returns the result's text, unless it has not gone well.
    pub async fn run(&self, resolved: Resolved) -> Result<String, ToolResult> {
        let asked = self.asked.clone();
        let observer = Arc::new(move |note| {
            if let (Note::Question { .. }, Some(asked)) = (&note, &asked) {
                asked(note);
            }
        });
        self.caller.run("memory", resolved, observer).await.into_text()
    }

    async fn run_apart(&self, plugin: Plugin, tool: &str, arguments: Value) -> Result<String, ToolResult> {
        let toolbox = palisade_catalogue::alone(plugin).map_err(ToolResult::failed)?;
        self.run(toolbox.resolve(tool, arguments)).await
    }

    /// Under the plugin's name, so that a rule against `memory.*` covers it.
    async fn serve(&self, name: &str, effect: Effect, errand: Arc<Errand>) -> Result<(), ToolResult> {
        let (description, attributes) = Default::default();
        let (schema, effects) = (Map::new().into(), [effect].into());
        let tools = vec![ToolManifest { name: name.to_owned(), description, schema, effects, attributes }];
        let manifest = Manifest { tools, ..Manifest::new("memory".into(), String::new(), String::new()) };
        let grant = Grant { capabilities: [Capability::Notes].into(), ..Grant::default() };
        let plugin = Plugin::served(manifest, errand).granted(grant).bundled();
        self.run_apart(plugin, &format!("memory.{name}"), Value::Null).await.map(drop)
    }

    /// Every note.
    pub async fn notes(&self) -> Result<Notes, ToolResult> {
        let errand = Arc::new(Errand::Read(OnceLock::new()));
        self.serve("recall", Effect::Read, Arc::clone(&errand)).await?;
        let found = if let Errand::Read(found) = &*errand { found.get() } else { None };
        Ok(Notes::read(found.into_iter().flatten().cloned().map(|file| (file.place, file.name, file.text))))
    }

    pub(crate) async fn keep(&self, files: Vec<(String, Option<String>)>) -> Result<(), ToolResult> {
        self.serve("learn", Effect::Write, Arc::new(Errand::Keep(files))).await
    }

    /// Brings the shared notes into step with the server. The first line counts the changes, and any other is a warning.
    pub async fn sync(&self, settings: &Settings, around: &Arc<Surroundings>) -> Result<String, ToolResult> {
        let unset = "There is no shared store. [memory.postgres] in your config.toml names one.";
        let server = settings.postgres.as_ref().ok_or_else(|| ToolResult::new(Outcome::Failed, unset))?;
        let plugin = palisade_bundle::apart(SYNC).map_err(ToolResult::failed)?;
        let mut grant = plugin.manifest().requested().map_err(ToolResult::failed)?;
        // The user has chosen this server, and it is all that the component can reach.
        (grant.hosts, grant.ports) = (vec![HostPattern::from(&server.host)], [server.host.port()].into());
        // With a source, what the user allows it for good is allowed to nothing else.
        let plugin = plugin.granted(grant).from_source("bundled");
        let arguments = json!({
            "address": server.host,
            "database": server.database,
            "user": server.user,
            "tls": server.tls.unwrap_or(true),
            "space": settings.space,
        });
        // It is the user's errand and not the model's: it sets no mark, and copying a teammate's note takes no question.
        let (session, profile) = (self.caller.scope.session().clone(), self.caller.scope.profile());
        let scope = &Arc::new(Scope::new(Arc::clone(around), session, profile, None, Default::default()));
        let clerk = Clerk { caller: Caller { scope, ..self.caller }, asked: self.asked.clone() };
        clerk.run_apart(plugin, &format!("{SYNC}.sync"), arguments).await
    }
}
