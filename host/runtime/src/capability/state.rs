//! `palisade:state/state`: a plugin's own keys, in files that go by its identity.

use std::collections::BTreeMap;
use std::io;

use palisade_policy::Action;
use palisade_store::Document;

use crate::bindings::palisade::state::state::{Host, Span};
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;

const MAX_BYTES: usize = 1 << 20;

type Keys = BTreeMap<String, String>;

impl Call {
    async fn keys_file(&mut self, span: Span) -> Result<Document, Error> {
        self.gate.permit(Action::State).await?;
        let project = &self.scope.surroundings.project;
        let folder = match span {
            Span::Session => project.state_path().join(self.scope.session.to_string()),
            Span::Project => project.state_path(),
            Span::User => project.shared_state_path(),
        };
        let path = folder.join(format!("{}.json", self.invocation.tool.plugin.identity()));
        Ok(Document { path, field: "keys" })
    }

    async fn read_keys(&mut self, span: Span) -> Result<Keys, Error> {
        self.keys_file(span).await?.read().map_err(|error| Error::failed(&error))
    }
}

impl Host for Call {
    async fn get(&mut self, span: Span, key: String) -> Answer<Option<String>> {
        Ok(self.read_keys(span).await.map(|mut keys| keys.remove(&key)))
    }

    async fn set(&mut self, span: Span, key: String, value: Option<String>) -> Answer<()> {
        let (file, mut full) = (self.keys_file(span).await, false);
        let change = |keys: &mut Keys| {
            keys.remove(&key);
            keys.extend(value.map(|value| (key, value)));
            full = keys.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>() > MAX_BYTES;
            if full { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
        };
        let changed = file.and_then(|file| file.change(change).map_err(|error| Error::failed(&error)));
        let limit = || Error::new(ErrorKind::Limit, "A span holds at most 1 MiB of keys and values.");
        Ok(changed.map(drop).map_err(|error| if full { limit() } else { error }))
    }

    async fn keys(&mut self, span: Span) -> Answer<Vec<String>> {
        Ok(self.read_keys(span).await.map(|keys| keys.into_keys().collect()))
    }
}
