//! `palisade:workspace/tree`: walking and searching, on a thread of their own.

use std::collections::BTreeMap;

use palisade_policy::{Action, Target};
use palisade_walk::{Fault, Files, Kind, Selection, Tree};
use tokio_util::sync::CancellationToken;
use wasmtime::component::Resource;

use crate::bindings::palisade::workspace::tree::{
    Entry, EntryKind, Findings, Hit, Host, HostSelection, Listing,
};
use crate::bindings::{Answer, Error, ErrorKind, blocking};
use crate::call::Call;
use crate::workspace::inside;

impl Call {
    async fn traverse<T: Send + 'static>(
        &mut self,
        selection: Selection,
        action: fn(&Target) -> Action<'_>,
        work: impl FnOnce(&Tree<'_>) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Error> {
        let (site, target) = self.resolve(&selection.path, false)?;
        self.gate.permit(action(&target)).await?;
        let (waiting, base) = (&self.scope.waiting, self.scope.surroundings.workspace.root());
        let waiting: BTreeMap<_, _> =
            waiting.all()?.iter().map(|(path, write)| (base.join(path), waiting.stored(write))).collect();
        let stop = CancellationToken::new();
        let _stop_when_dropped = stop.clone().drop_guard();
        let veil = site.workspace.veil.map(|make| make(site.workspace.root()));
        let walked = veil.clone();
        let traverse = move || {
            let workspace = &site.workspace;
            let start = workspace.start(inside(&target)?, &waiting)?;
            // One that is named has just been permitted.
            let secrets = if let Target::Secret(_) = target { Vec::new() } else { site.guard.secrets() };
            let files = Files {
                root: workspace.root(),
                start: &start,
                walker: workspace.walker(&start, walked),
                name: &|path| workspace.name(path),
                open: &|path| workspace.open_found(path, waiting.get(path), &secrets),
                waiting: &waiting,
                stop: &stop,
            };
            Tree::new(files, &selection).and_then(|tree| work(&tree)).map_err(|fault| match fault {
                Fault::Limit(message) => Error::new(ErrorKind::Limit, message),
                Fault::Invalid(message) => Error::new(ErrorKind::Invalid, message),
            })
        };
        let done = blocking(traverse).await?;
        self.remarks.extend(veil.iter().flat_map(|veil| veil.remarks()));
        done
    }
}

fn list(tree: &Tree<'_>, limit: u32) -> Listing {
    let palisade_walk::Listing { entries, more, problems } = tree.list(limit);
    let kind = |kind| match kind {
        Kind::File => EntryKind::File,
        Kind::Folder => EntryKind::Folder,
        Kind::Symlink => EntryKind::Symlink,
        Kind::Other => EntryKind::Other,
    };
    let entries = entries.into_iter().map(|it| Entry { path: it.path, kind: kind(it.kind), size: it.size });
    Listing { entries: entries.collect(), more, problems }
}

fn search(tree: &Tree<'_>, pattern: &str, limit: u32) -> Result<Findings, Fault> {
    let palisade_walk::Findings { hits, total_lines, total_files, problems } = tree.search(pattern, limit)?;
    let hits = hits.into_iter().map(|hit| Hit { path: hit.path, line: hit.line, text: hit.text });
    Ok(Findings { hits: hits.collect(), total_lines, total_files, problems })
}

impl Host for Call {}

impl HostSelection for Call {
    async fn new(&mut self, path: String) -> wasmtime::Result<Resource<Selection>> {
        self.memory.take(path.len())?;
        self.lend(Selection { path, globs: Vec::new(), max_depth: None })
    }

    async fn glob(&mut self, selection: Resource<Selection>, glob: String) -> wasmtime::Result<()> {
        self.memory.take(glob.len() + size_of::<String>())?;
        self.table.get_mut(&selection)?.globs.push(glob);
        Ok(())
    }

    async fn max_depth(&mut self, selection: Resource<Selection>, depth: u32) -> wasmtime::Result<()> {
        self.table.get_mut(&selection)?.max_depth = Some(depth as usize);
        Ok(())
    }

    async fn walk(&mut self, selection: Resource<Selection>, limit: u32) -> Answer<Listing> {
        let selection = self.table.get(&selection)?.clone();
        Ok(self.traverse(selection, |target| Action::Walk(target), move |tree| Ok(list(tree, limit))).await)
    }

    async fn search(
        &mut self,
        selection: Resource<Selection>,
        pattern: String,
        limit: u32,
    ) -> Answer<Findings> {
        let selection = self.table.get(&selection)?.clone();
        let search = move |tree: &Tree<'_>| search(tree, &pattern, limit);
        Ok(self.traverse(selection, |target| Action::Search(target), search).await)
    }

    async fn drop(&mut self, selection: Resource<Selection>) -> wasmtime::Result<()> {
        Ok(self.table.delete(selection).map(drop)?)
    }
}
