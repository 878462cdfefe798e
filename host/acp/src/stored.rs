//! Lists and deletes stored sessions, with the commands that a user would.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::{ListSessionsResponse, SessionId, SessionInfo};
use palisade_drive::Driver;
use serde::Deserialize;

use crate::{failed, invalid, relayed};

const PAGE: usize = 100;

#[derive(Deserialize)]
struct Summary {
    id: String,
    /// Its id, if it has none.
    name: String,
    used: String,
    about: String,
}

async fn run(driver: &Driver, folder: &Path, words: &[&str]) -> Result<String, Error> {
    let finished = driver.run(folder, words, &[]).await.map_err(relayed)?;
    if finished.status == Some(0) { Ok(finished.stdout) } else { Err(failed(finished.stderr.trim())) }
}

async fn summaries(driver: &Driver, folder: &Path) -> Result<Vec<Summary>, Error> {
    Ok(serde_json::from_str(&run(driver, folder, &["session", "list", "--json"]).await?)?)
}

/// The last used first.
pub(crate) async fn list(
    driver: &Driver,
    folders: BTreeSet<PathBuf>,
    cursor: Option<String>,
) -> Result<ListSessionsResponse, Error> {
    let start = cursor.map_or(Ok(0), |cursor| cursor.parse::<usize>());
    let start = start.map_err(|_| invalid("that cursor is not from session/list"))?;
    let (mut sessions, mut seen) = (Vec::new(), BTreeSet::new());
    for folder in folders {
        // A folder can have been named by two paths.
        let fresh =
            summaries(driver, &folder).await?.into_iter().filter(|summary| seen.insert(summary.id.clone()));
        sessions.extend(fresh.map(|Summary { id, name, used, about }| {
            let title = if name == id { about } else { name };
            SessionInfo::new(id, folder.clone()).title(title).updated_at(used)
        }));
    }
    sessions.sort_by(|one, other| other.updated_at.cmp(&one.updated_at));
    let next = Some(start.saturating_add(PAGE)).filter(|&next| next < sessions.len());
    let page = sessions.into_iter().skip(start).take(PAGE).collect();
    Ok(ListSessionsResponse::new(page).next_cursor(next.map(|next| next.to_string())))
}

/// By its whole id, as the command would take a part of one too. One that is not there counts as deleted.
pub(crate) async fn delete(driver: &Driver, folders: BTreeSet<PathBuf>, id: &SessionId) -> Result<(), Error> {
    for folder in folders {
        if summaries(driver, &folder).await?.iter().any(|summary| *summary.id == *id.0) {
            return run(driver, &folder, &["session", "delete", "--yes", &id.0]).await.map(drop);
        }
    }
    Ok(())
}
