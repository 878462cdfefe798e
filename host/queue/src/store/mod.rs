//! Where records are swapped, and where their larger parts are kept: diffs, conversations and events.

mod local;
mod nats;

use std::sync::Arc;

use palisade_store::Digest;

use crate::record::Record;
use crate::{Error, ErrorKind, Result, Setup};
use local::Local;
pub(crate) use local::{FOLDER, lock_file};
use nats::Nats;

/// Each lost swap means that another has won, so this is reached only in a storm.
const MAX_SWAPS: usize = 50;

/// A record, and what a swap has to name to replace it.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) revision: u64,
    pub(crate) record: Arc<Record>,
}

pub(crate) enum Store {
    Local(Arc<Local>),
    Nats(Box<Nats>),
}

async fn blocking<T: Send + 'static>(
    local: &Arc<Local>,
    work: impl FnOnce(&Local) -> Result<T> + Send + 'static,
) -> Result<T> {
    let local = Arc::clone(local);
    tokio::task::spawn_blocking(move || work(&local)).await.map_err(Error::failed)?
}

pub(crate) fn unknown(id: &str) -> Error {
    ErrorKind::NotFound
        .because(format!("there is no task {id:?}; `palisade task list` shows those that there are"))
}

impl Store {
    pub(crate) async fn open(setup: &Arc<Setup>) -> Result<Self> {
        Ok(match &setup.team {
            Some(team) => Self::Nats(Box::new(Nats::connect(team, Arc::clone(setup)).await?)),
            None => Self::Local(Arc::new(Local::new(Arc::clone(setup)))),
        })
    }

    /// Those that cannot be read are left out, and the user is told once.
    pub(crate) async fn all(&self) -> Result<Vec<Entry>> {
        match self {
            Self::Local(local) => blocking(local, Local::all).await,
            Self::Nats(nats) => nats.all().await,
        }
    }

    pub(crate) async fn one(&self, id: &str) -> Result<Entry> {
        let owned = id.to_owned();
        let found = match self {
            Self::Local(local) => blocking(local, move |local| local.one(&owned)).await,
            Self::Nats(nats) => nats.one(id).await,
        };
        found?.ok_or_else(|| unknown(id))
    }

    /// False if it is no longer at that revision, which is 0 for a new one.
    pub(crate) async fn swap(&self, revision: u64, record: &Arc<Record>) -> Result<bool> {
        let owned = Arc::clone(record);
        match self {
            Self::Local(local) => blocking(local, move |local| local.swap(revision, owned)).await,
            Self::Nats(nats) => nats.swap(revision, record).await,
        }
    }

    /// Applies `change` to the record as it is, again if need be. Where it gives false, nothing is written.
    pub(crate) async fn change(
        &self,
        id: &str,
        mut change: impl FnMut(&mut Record) -> Result<bool> + Send,
    ) -> Result<Arc<Record>> {
        for _ in 0..MAX_SWAPS {
            let Entry { revision, record: old } = self.one(id).await?;
            let mut record = Record::clone(&old);
            if !change(&mut record)? {
                return Ok(old);
            }
            let record = Arc::new(record);
            if self.swap(revision, &record).await? {
                return Ok(record);
            }
        }
        Err(ErrorKind::Conflict.because(format!("the task {id} keeps changing; try again")))
    }

    /// With all its parts. False if it has changed.
    pub(crate) async fn delete(&self, entry: &Entry) -> Result<bool> {
        let (id, revision) = (entry.record.task.id.clone(), entry.revision);
        match self {
            Self::Local(local) => blocking(local, move |local| local.delete(&id, revision)).await,
            Self::Nats(nats) => nats.delete(&id, revision).await,
        }
    }

    pub(crate) async fn put(&self, id: &str, name: String, content: Vec<u8>) -> Result<()> {
        let owned = id.to_owned();
        match self {
            Self::Local(local) => blocking(local, move |local| local.put(&owned, &name, &content)).await,
            Self::Nats(nats) => nats.put(id, &name, &content).await,
        }
    }

    pub(crate) async fn get(&self, id: &str, name: String, max_bytes: u64) -> Result<Vec<u8>> {
        let owned = id.to_owned();
        match self {
            Self::Local(local) => blocking(local, move |local| local.get(&owned, &name, max_bytes)).await,
            Self::Nats(nats) => nats.get(id, &name, max_bytes).await,
        }
    }

    /// Those of a task's parts.
    pub(crate) async fn names(&self, id: &str) -> Result<Vec<String>> {
        let owned = id.to_owned();
        match self {
            Self::Local(local) => blocking(local, move |local| local.names(&owned)).await,
            Self::Nats(nats) => nats.names(id).await,
        }
    }

    pub(crate) async fn remove(&self, id: &str, name: String) -> Result<()> {
        let owned = id.to_owned();
        match self {
            Self::Local(local) => blocking(local, move |local| local.remove(&owned, &name)).await,
            Self::Nats(nats) => nats.remove(id, &name).await,
        }
    }

    /// A part that is named by its digest, so that no late attempt can overwrite another's. Nothing is stored of an empty one.
    pub(crate) async fn keep(&self, id: &str, content: Vec<u8>) -> Result<Option<Digest>> {
        if content.is_empty() {
            return Ok(None);
        }
        let digest = Digest::of(&content);
        self.put(id, digest.to_string(), content).await.map(|()| Some(digest))
    }

    pub(crate) async fn kept(&self, id: &str, digest: Option<&Digest>, max_bytes: u64) -> Result<Vec<u8>> {
        let Some(digest) = digest else { return Ok(Vec::new()) };
        let content = self.get(id, digest.to_string(), max_bytes).await?;
        if Digest::of(&content) != *digest {
            return Err(ErrorKind::Failed
                .because(format!("what is stored of the task {id} is damaged; add it again")));
        }
        Ok(content)
    }
}
