//! `palisade:code/graph`: judges each query, and leaves answering it to a [`Librarian`].

use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;

use palisade_policy::{Action, Target};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::bindings::{Answer, Error};
use crate::call::Call;
use crate::{Observer, Surroundings};
use wit::palisade::code::graph::{Dependency, Hit, Host, Lead, Link, Occurrence, Source, Symbol};

/// Apart from the other bindings, as these records travel as JSON.
pub(crate) mod wit {
    wasmtime::component::bindgen!({
        path: ["../../wit/plugin.wit", "../../wit/code.wit"],
        inline: "package palisade:index; world index { import palisade:code/graph@1.0.0; }",
        imports: { default: async | trappable },
        additional_derives: [serde::Serialize, serde::Deserialize],
        with: { "palisade:plugin/types": crate::bindings::palisade::plugin::types },
    });
}

/// Keeps the workspace's index, which has no ignored or secret file.
pub trait Librarian: std::any::Any + Send + Sync {
    /// The future is dropped if the user stops the call, or its time runs out.
    fn ask(self: Arc<Self>, surroundings: Arc<Surroundings>, inquiry: Inquiry) -> Answering;
}

/// A function's result, to come.
pub type Answering = Pin<Box<dyn Future<Output = Result<Value, Error>> + Send>>;

/// A query that the policy has allowed.
pub struct Inquiry {
    /// A function's name, with its arguments by theirs.
    pub query: Value,
    /// The only folder that the answer may tell of.
    pub folder: Option<PathBuf>,
    /// Whether the index must be brought up to date first.
    pub is_first: bool,
    /// Hears of a long wait.
    pub observer: Arc<Observer>,
}

impl Call {
    /// Returns the path as the index has it.
    async fn permit_query(&mut self, path: &str) -> Result<String, Error> {
        let (_, target) = self.resolve(path, false)?;
        self.gate.permit(Action::Query(&target)).await?;
        Ok(if let Target::Path(path) = target { path.display().to_string() } else { path.to_owned() })
    }

    async fn query<T: DeserializeOwned>(&mut self, name: &str, mut arguments: Value) -> Result<T, Error> {
        let (folder, is_first) = (self.gate.authority.grant.folder.clone(), !self.queried);
        if let Some(path) = arguments["path"].as_str() {
            arguments["path"] = self.permit_query(path).await?.into();
        } else if is_first {
            self.permit_query(&folder.clone().unwrap_or(".".into()).to_string_lossy()).await?;
        }
        self.queried |= name != "ready";
        let (around, observer) =
            (Arc::clone(&self.scope.surroundings), Arc::clone(&self.invocation.observer));
        let inquiry = Inquiry { query: json!({name: arguments}), folder, is_first, observer };
        let answer = Arc::clone(&around.commands.librarian).ask(around, inquiry).await?;
        serde_json::from_value(answer).map_err(|error| Error::failed(&error))
    }
}

fn text(content: Option<Vec<u8>>) -> Option<String> {
    content.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Functions whose arguments travel as they are, under their own names.
macro_rules! queries {
    ($($name:ident($($field:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        async fn $name(&mut self, $($field: $type),*) -> Answer<$answer> {
            Ok(self.query(stringify!($name), json!({$((stringify!($field)): $field),*})).await)
        }
    )*};
}

impl Host for Call {
    queries! {
        ready() -> bool;
        sources() -> Vec<Source>;
        find(name: String, limit: u32) -> Vec<Symbol>;
        incoming(symbol: Symbol, limit: u32) -> Vec<Link>;
        outgoing(symbol: Symbol, limit: u32) -> Vec<Link>;
        tests(symbol: Symbol, limit: u32) -> Vec<Link>;
        search(query: String, limit: Option<u32>) -> Vec<Hit>;
        leads(question: String, limit: u32) -> Vec<Lead>;
        occurrences(language: String, query: String, needles: Vec<String>, limit: u32) -> Vec<Occurrence>;
    }

    async fn outline(&mut self, path: String, content: Option<Vec<u8>>) -> Answer<Vec<Symbol>> {
        Ok(self.query("outline", json!({"path": path, "content": text(content)})).await)
    }

    async fn dependencies(&mut self, path: Option<String>, of: Option<Vec<u8>>) -> Answer<Vec<Dependency>> {
        Ok(self.query("dependencies", json!({"path": path, "content": text(of)})).await)
    }
}
