//! The `branch` tool.

use palisade_sdk::text::given;
use palisade_sdk::{Error, Result, tool};

use crate::repository::Repository;
use crate::words;

const LIST_BYTES: usize = 8 << 10;

/// List branches, or switch to the one with this name, which is made if there is none.
#[tool(read, write, execute)]
pub(crate) fn branch(
    name: Option<String>,
    /// Where a new branch starts. Default HEAD.
    start: Option<String>,
    /// Delete it instead, if it is merged.
    delete: Option<bool>,
    /// List the remotes' branches too.
    remotes: Option<bool>,
    folder: Option<String>,
) -> Result<String> {
    let (repository, start, delete) = (Repository::at(folder)?, given(start), delete == Some(true));
    let Some(name) = given(name) else {
        return match delete || start.is_some() {
            true => Err(Error::invalid("`start` and `delete` need a `name`.")),
            false => list(&repository, remotes == Some(true)),
        };
    };
    let name = words::name(&name)?;
    if delete {
        return repository.change(&["branch", "--delete", "--", name]);
    }
    if let Some(start) = start {
        // A branch that only starts from origin/main is not meant to follow it.
        let commit = words::revision(&start)?;
        let start = if start.ends_with(&format!("/{name}")) { &start } else { &commit };
        return repository.change(&["switch", "--create", name, start]);
    }
    let (own, theirs) = (format!("refs/heads/{name}"), format!("refs/remotes/*/{name}"));
    match repository.read(&["for-each-ref", "--count=1", &own, &theirs])?.is_empty() {
        true => repository.change(&["switch", "--create", name]),
        false => repository.change(&["switch", "--guess", name]),
    }
}

fn list(repository: &Repository, remotes: bool) -> Result<String> {
    let format = "--format=%(HEAD) %(refname:short) %(objectname:short)\
                  %(if)%(upstream)%(then) [%(upstream:short)%(if)%(upstream:track)%(then): \
                  %(upstream:track,nobracket)%(end)]%(end) %(subject)";
    let start = ["for-each-ref", "--sort=-committerdate", format, "refs/heads"].into_iter();
    let listing = repository.read(&Vec::from_iter(start.chain(remotes.then_some("refs/remotes"))))?;
    let listing = if listing.is_empty() { "There is no branch until the first commit." } else { &listing };
    Ok(words::head(listing, LIST_BYTES, "Those are older."))
}
