//! Gets the index its vectors: from a local model in its own process, or from a provider, which only the
//! host can reach.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use palisade_index::protocol::{Embedded, Embedding, Reply, Request, Stamp};
use palisade_platform::fs::Stat;
use palisade_platform::path::Canonical;
use palisade_runtime::{Note, Observer, Surroundings};

use super::{Keeper, State, hub, locked, worker};
use crate::models::Directory;
use crate::status::usage;
use crate::wiring::Setting;

/// A query waits for the batch that a local model is working on.
const LOCAL_BATCH: usize = 4;
const REMOTE_BATCH: usize = 32;
const PROGRESS_EVERY: Duration = Duration::from_secs(3);
const RETRIES: u32 = 3;
/// After this long, a search does without its query's vector.
const QUERY_PATIENCE: Duration = Duration::from_secs(5);
const MAX_QUERY_BYTES: usize = 1000;
/// After a failure, searches leave the model alone for this long.
const REST: Duration = Duration::from_secs(60);

enum Source {
    Folder(PathBuf),
    Provider { directory: Box<Directory>, provider: String, model: String },
}

/// The user's embedding model.
pub(super) struct Meaning {
    /// Or what is wrong with the settings, which is no reason to refuse other work.
    source: Result<Source, String>,
    is_running: AtomicBool,
    failed_at: Mutex<Option<Instant>>,
    progress: Mutex<Option<(u32, u32)>>,
}

impl Meaning {
    pub(super) fn new(setting: &Setting) -> Option<Self> {
        let settings = &setting.config.index;
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        let source = match (given(&settings.embedding_provider), given(&settings.embedding_model)) {
            (None, None) => return None,
            (Some(_), None) => Err(anyhow!("index.embedding_provider needs an index.embedding_model")),
            (Some(provider), Some(model)) => crate::choose::wanted(setting)
                .map(|(directory, _)| Source::Provider { directory: directory.into(), provider, model }),
            (None, Some(model)) => hub::folder(&setting.home, &model).map(Source::Folder),
        };
        let source = source.map_err(|error| format!("{error:#}"));
        Some(Self {
            source,
            is_running: false.into(),
            failed_at: Mutex::default(),
            progress: Mutex::default(),
        })
    }

    /// What the index's process has to read. In a hub client's cache, each is a link to another folder.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let Ok(Source::Folder(folder)) = &self.source else { return Vec::new() };
        let files = palisade_embed::PARTS.iter().filter_map(|part| folder.join(part.name).canonical().ok());
        files.filter(|file| file.is_file()).collect()
    }

    fn source(&self) -> Result<&Source> {
        self.source.as_ref().map_err(|fault| usage(anyhow!(fault.clone())))
    }

    /// What its vectors are kept under.
    async fn identity(&self) -> Result<String> {
        Ok(match self.source()? {
            Source::Provider { directory, provider, model } => {
                format!("{} {model}", directory.for_embeddings(provider, model).await?.address)
            }
            Source::Folder(folder) => {
                let weights = folder.join(palisade_embed::WEIGHTS.name);
                let about = weights.status().with_context(|| format!("cannot read {}", weights.display()));
                Stamp::of(&about.map_err(usage)?).0.to_string()
            }
        })
    }
}

/// The start of a query, in whole words.
fn shortened(query: &str) -> String {
    let start = &query[..query.floor_char_boundary(MAX_QUERY_BYTES)];
    start.rsplit_once(' ').filter(|_| start.len() < query.len()).map_or(start, |(words, _)| words).to_owned()
}

/// For `palisade index`: waits for all the vectors, if there is a model, and returns [`Keeper::embedded`].
pub(super) async fn embed_all(
    surroundings: &Arc<Surroundings>,
    observer: &Observer,
) -> Result<Option<(u32, u32)>> {
    let (keeper, surroundings) =
        (Keeper::of(surroundings).context("there is no index")?, Arc::downgrade(surroundings));
    let mut work = std::pin::pin!(keeper.embed(&surroundings));
    let result = loop {
        match (tokio::time::timeout(PROGRESS_EVERY, &mut work).await, keeper.embedded()) {
            (Ok(result), _) => break result,
            (_, Some((done, total))) => {
                observer(Note::Notice(format!("Embedding: {done} of {total} files…")))
            }
            (_, None) => {}
        }
    };
    std::mem::take(&mut *locked(&keeper.notes)).into_iter().for_each(|note| observer(Note::Notice(note)));
    result.context("the index is up to date, but its embeddings are not").map(|()| keeper.embedded())
}

impl Keeper {
    /// How many files have their vectors and how many should, once that is known.
    pub(super) fn embedded(&self) -> Option<(u32, u32)> {
        *locked(&self.meaning.as_ref()?.progress)
    }

    async fn tell(&self, state: &mut State, request: Embedding) -> Result<Embedded> {
        match self.send(state, &Request::Embed(request)).await.map_err(|error| anyhow!(error.message))? {
            Reply::Embedded(mut embedded) => {
                locked(&self.notes).extend(embedded.note.take());
                Ok(embedded)
            }
            Reply::Refusal(refusal) => bail!(refusal),
            _ => bail!(worker::confused().message),
        }
    }

    /// Of texts that have been scrubbed, if they are for a provider.
    async fn vectors(&self, meaning: &Meaning, texts: Vec<String>, retries: u32) -> Result<Vec<Vec<f32>>> {
        match meaning.source()? {
            Source::Provider { directory, provider, model } => {
                Ok(directory.for_embeddings(provider, model).await?.embed(model, &texts, retries).await?)
            }
            Source::Folder(folder) => {
                let request = Embedding::Encode { folder: folder.display().to_string(), texts };
                Ok(self.tell(&mut *self.state.lock().await, request).await?.vectors)
            }
        }
    }

    async fn exchange(
        &self,
        meaning: &Meaning,
        model: &str,
        vectors: Vec<(u64, Vec<f32>)>,
        most: usize,
    ) -> Result<Embedded> {
        let request = Embedding::Exchange { model: model.to_owned(), vectors, most };
        let reply = self.tell(&mut *self.state.lock().await, request).await?;
        *locked(&meaning.progress) = Some((reply.done, reply.total));
        Ok(reply)
    }

    /// Embeds all that lacks a vector. The index is free for queries between the batches.
    async fn embed(self: &Arc<Self>, surroundings: &Weak<Surroundings>) -> Result<()> {
        let Some(meaning) = &self.meaning else { return Ok(()) };
        let most = if matches!(meaning.source()?, Source::Folder(_)) { LOCAL_BATCH } else { REMOTE_BATCH };
        let (model, mut vectors, mut size) = (meaning.identity().await?, Vec::new(), None);
        loop {
            let Embedded { done, total, texts, .. } =
                self.exchange(meaning, &model, std::mem::take(&mut vectors), most).await?;
            self.retire_when_idle();
            let Some(surroundings) = surroundings.upgrade().filter(|_| done < total) else { return Ok(()) };
            let (hashes, texts): (Vec<_>, Vec<_>) =
                texts.into_iter().map(|(hash, text)| (hash, surroundings.scrub_output(&text))).unzip();
            drop(surroundings);
            if !texts.is_empty() {
                let new = self.vectors(meaning, texts, RETRIES).await?;
                // Each change would start it all again.
                ensure!(
                    new.iter().all(|one| *size.get_or_insert(one.len()) == one.len()),
                    "the model's vectors change in size"
                );
                vectors = hashes.into_iter().zip(new).collect();
            }
        }
    }

    /// A model that fails costs a search its meaning, and no more.
    fn do_without(&self, meaning: &Meaning, error: &anyhow::Error) {
        if locked(&meaning.failed_at).replace(Instant::now()).is_none() {
            locked(&self.notes).push(format!(
                "Search goes by words alone, as the embedding model cannot be used: {error:#}"
            ));
        }
    }

    fn usable_meaning(&self) -> Option<&Meaning> {
        self.meaning
            .as_ref()
            .filter(|meaning| locked(&meaning.failed_at).is_none_or(|then| then.elapsed() > REST))
    }

    /// Starts [`Self::embed`], unless it is running.
    pub(super) fn embed_in_background(self: &Arc<Self>, surroundings: &Arc<Surroundings>) {
        let is_wanted = !self.settings.on_demand && self.settings.meaning_weight.get() > 0.0;
        if !is_wanted
            || self.usable_meaning().is_none_or(|meaning| meaning.is_running.swap(true, Ordering::AcqRel))
        {
            return;
        }
        let (keeper, surroundings) = (Arc::clone(self), Arc::downgrade(surroundings));
        tokio::spawn(async move {
            let result = keeper.embed(&surroundings).await;
            if let Some(meaning) = &keeper.meaning {
                result.unwrap_or_else(|error| keeper.do_without(meaning, &error));
                meaning.is_running.store(false, Ordering::Release);
            }
        });
    }

    /// What tells the index the meaning of a query, if there is a model and it has vectors to compare that with.
    pub(super) async fn meaning_of(&self, query: &str, surroundings: &Surroundings) -> Option<Request> {
        let meaning = self
            .usable_meaning()
            .filter(|_| self.settings.meaning_weight.get() > 0.0 && !query.trim().is_empty())?;
        let ask = async {
            let Embedded { done, total, .. } =
                self.exchange(meaning, &meaning.identity().await?, Vec::new(), 0).await?;
            // After an edit, a file or two lack theirs for a moment.
            if done < total - total / 10 {
                locked(&self.notes).push(format!(
                    "{done} of {total} files are embedded so far. `palisade index` does the rest."
                ));
            }
            if done == 0 {
                return Ok(None);
            }
            let vectors = self.vectors(meaning, vec![shortened(&surroundings.scrub_output(query))], 0);
            // A reply of the index's process must never be left unread.
            let mut vectors =
                match meaning.source()? {
                    Source::Folder(_) => vectors.await?,
                    Source::Provider { provider, .. } => tokio::time::timeout(QUERY_PATIENCE, vectors)
                        .await
                        .map_err(|_| anyhow!("{provider} did not answer in {QUERY_PATIENCE:?}"))??,
                };
            Ok(vectors
                .pop()
                .map(|vector| Request::Embed(Embedding::Query { text: query.to_owned(), vector })))
        };
        ask.await.inspect_err(|error| self.do_without(meaning, error)).ok().flatten()
    }
}

/// In the index's process, the local model. It is loaded when it is first used.
#[derive(Default)]
pub(super) struct LocalModel(Option<palisade_embed::Model>);

impl palisade_index::Encoder for LocalModel {
    fn encode(&mut self, folder: &Path, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        let mut encode = || {
            let model = self.0.take().map_or_else(|| palisade_embed::Model::open(folder), Ok)?;
            let model = self.0.insert(model);
            texts.iter().map(|text| model.embed(text)).collect::<Result<_, _>>()
        };
        encode().map_err(|error| format!("the model in {}: {error}", folder.display()))
    }
}
