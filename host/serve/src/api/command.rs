//! Runs Palisade's own commands, so that a change over HTTP meets the same checks and policy as one in a terminal.

use std::time::Duration;

use axum::Json;
use palisade_drive::Finished;
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use crate::Server;
use crate::error::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(300);
const MAX_WORDS_BYTES: usize = 64 << 10;

/// What a command has said.
#[derive(Serialize, ToSchema)]
pub(super) struct Said {
    /// Plain text.
    pub(super) message: String,
}

impl Server {
    /// A user's text goes in `operands`, where it cannot be taken for a flag, or after the `=` of one of `words`.
    pub(super) async fn attempt(&self, words: &[&str], operands: &[&str], input: &str) -> Result<Finished> {
        let words = [words, if operands.is_empty() { &[] } else { &["--"] }, operands].concat();
        if words.iter().map(|word| word.len() + 1).sum::<usize>() > MAX_WORDS_BYTES
            || words.concat().contains('\0')
        {
            return Err(Error::Invalid("names and values have at most 64 KiB in all, and no NUL".to_owned()));
        }
        let run = async {
            let _turn = self.commands.acquire().await;
            self.setup.driver.run(&self.setup.folder, &words, input.as_bytes()).await
        };
        let late = |_| Error::Failed(format!("the command has not ended in {} s", PATIENCE.as_secs()));
        Ok(tokio::time::timeout(PATIENCE, run).await.map_err(late)??)
    }

    /// Fails unless the command succeeds.
    pub(super) async fn command(&self, words: &[&str], operands: &[&str], input: &str) -> Result<Json<Said>> {
        match self.attempt(words, operands, input).await? {
            Finished { status: Some(0), stdout, .. } => Ok(Json(Said { message: stdout.trim().to_owned() })),
            failed => Err(failure(failed)),
        }
    }

    /// The same, for one that changes a file of settings.
    pub(super) async fn edit(&self, words: &[&str], operands: &[&str], input: &str) -> Result<Json<Said>> {
        let _turn = self.editing.lock().await;
        self.command(words, operands, input).await
    }

    /// What a command prints with `--json`. Some list what they can and then fail for the rest.
    pub(super) async fn listing<T: DeserializeOwned>(&self, words: &[&str]) -> Result<Json<Vec<T>>> {
        let finished = self.attempt(&[words, &["--json"]].concat(), &[], "").await?;
        match serde_json::from_str(&finished.stdout) {
            Err(_) if finished.status != Some(0) => Err(failure(finished)),
            parsed => Ok(Json(parsed?)),
        }
    }
}

pub(super) fn failure(Finished { status, stdout, stderr }: Finished) -> Error {
    let said = if stderr.trim().is_empty() { stdout } else { stderr };
    // Notices come before the error.
    let cause = said.rsplit("\npalisade: ").next().unwrap_or_default().trim_start_matches("palisade: ");
    Error::of_status(status, cause.trim().to_owned())
}
