//! Brings the agent's answer into the editor: as an edit, as diagnostics, or as a page to read.

use gen_lsp_types::MessageType;
use serde_json::json;
use url::Url;

use super::findings::{Claim, MAX_FINDINGS};
use super::wording::{split, unfenced};
use super::{Action, Job};
use crate::Host;
use crate::document::{Document, with_plain_breaks};
use crate::editor::printable;
use crate::server::Server;

/// A longer answer, or one of several lines, gets a page.
const BRIEF_BYTES: usize = 300;

impl<H: Host> Server<H> {
    pub(super) async fn deliver(&self, job: &Job, answer: &str) -> Result<(), String> {
        if answer.trim().is_empty() {
            return Err("The model has given no answer.".into());
        }
        match job.action {
            Action::Explain => self.show(job, answer).await,
            Action::Review => {
                let found = split(answer, "findings");
                match found
                    .and_then(|(prose, list)| Some((prose, serde_json::from_str(unfenced(list)).ok()?)))
                {
                    Some((prose, claims)) => self.mark(job, claims, &prose),
                    None => self.show(job, answer).await,
                }
            }
            Action::Comment | Action::Refactor | Action::Instruct => match split(answer, "replacement") {
                Some((prose, new)) => self.edit(job, new, &prose).await,
                None if answer.len() <= BRIEF_BYTES && !answer.trim().contains('\n') => {
                    self.editor.tell(MessageType::Info, &format!("Nothing is changed. {}", answer.trim()));
                    Ok(())
                }
                None => self.show(job, &format!("Nothing is changed. The model said:\n\n{answer}")).await,
            },
        }
    }

    async fn show(&self, job: &Job, text: &str) -> Result<(), String> {
        let Job { action, name, lines, .. } = job;
        let page = format!("# {name}, lines {} to {}\n\n{}\n", lines.start + 1, lines.end, text.trim());
        let kept = self.host.keep(&action.name(), &printable(&page));
        let uri = kept.as_ref().ok().and_then(|path| Url::from_file_path(path).ok());
        if let Some(uri) = uri.filter(|_| self.editor.can.documents) {
            let shown = self.editor.ask("window/showDocument", json!({"uri": uri, "takeFocus": true})).await;
            if shown.is_ok_and(|shown| shown["success"] == true) {
                return Ok(());
            }
        }
        self.pin(job, text.trim())?;
        // First, as some editors show only a message's start.
        let place =
            kept.as_ref().map_or(String::new(), |path| format!("The answer is in {}\n\n", path.display()));
        self.editor.tell(MessageType::Info, &(place + text.trim()));
        kept.map(drop)
    }

    fn mark(&self, Job { uri, name, .. }: &Job, claims: Vec<Claim>, prose: &str) -> Result<(), String> {
        let (mut findings, mut notes) = (Vec::new(), vec![prose.to_owned()]);
        let count = self.with(uri, |document| {
            for claim in claims.iter().take(MAX_FINDINGS) {
                match claim.anchor(document) {
                    Some(finding) => findings.push(finding),
                    None => notes.push(format!("This one quotes code that is not there: {}", claim.problem)),
                }
            }
            document.findings = findings;
            self.publish(uri, document);
            document.findings.len()
        })?;
        notes.extend(
            (claims.len() > MAX_FINDINGS).then(|| format!("Only the first {MAX_FINDINGS} are kept.")),
        );
        notes.retain(|note| !note.is_empty());
        notes.insert(0, format!("{count} finding{} in {name}.", if count == 1 { "" } else { "s" }));
        self.editor.tell(MessageType::Info, &notes.join("\n"));
        Ok(())
    }

    /// The version is checked here and again by the editor, which may have edits that it has not sent yet.
    async fn edit(&self, job: &Job, new: &str, prose: &str) -> Result<(), String> {
        let Job { action, uri, name, version, span, .. } = job;
        let edits = |document: &mut Document| {
            let old = document.text().get(span.clone()).filter(|_| document.version == *version)?;
            let new = if old.starts_with("```") { new } else { unfenced(new) };
            let mark =
                if old.starts_with('\u{feff}') && !new.starts_with('\u{feff}') { "\u{feff}" } else { "" };
            let new = [mark, new].concat();
            let text = document.with_own_breaks(&new, span.start);
            let edit = json!({"range": document.range(span), "newText": text});
            Some(Vec::from_iter((new != with_plain_breaks(old)).then_some(edit)))
        };
        let failure = match self.with(uri, edits)? {
            None => Some(format!("{name} has changed meanwhile")),
            Some(edits) if edits.is_empty() => {
                self.editor.tell(MessageType::Info, format!("Nothing is changed. {prose}").trim_end());
                return Ok(());
            }
            Some(edits) => {
                let edit = match self.editor.can.versioned_edits {
                    true => {
                        json!({"documentChanges": [{"textDocument": {"uri": uri, "version": version}, "edits": edits}]})
                    }
                    false => json!({"changes": {uri.as_str(): edits}}),
                };
                let params = json!({"label": format!("Palisade: {action:?}"), "edit": edit});
                let cause = match self.editor.ask("workspace/applyEdit", params).await {
                    Ok(answer) if answer["applied"] == true => None,
                    Ok(answer) => {
                        Some(answer["failureReason"].as_str().unwrap_or("it gave no reason").to_owned())
                    }
                    Err(cause) => Some(cause),
                };
                cause.map(|cause| format!("The editor has not taken the edit ({cause})"))
            }
        };
        match failure {
            Some(cause) => {
                let page = format!("# For {name}\n\n{prose}\n\n````\n{new}\n````\n");
                let kept =
                    self.host.keep(&action.name(), &page).map_err(|error| format!("{cause}. {error}"))?;
                let text =
                    format!("{cause}, so it is left as it is. The new lines are in {}", kept.display());
                self.editor.tell(MessageType::Warning, &text);
            }
            None if prose.is_empty() => {}
            None => self.editor.tell(MessageType::Info, prose),
        }
        Ok(())
    }
}
