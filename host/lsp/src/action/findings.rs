//! A review's findings, held to the lines that they quote and shown as diagnostics.

use gen_lsp_types::DiagnosticSeverity;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::Job;
use crate::Host;
use crate::document::{Document, Finding};
use crate::editor::printable;
use crate::excerpt::head;
use crate::server::Server;

pub(super) const MAX_FINDINGS: usize = 50;
const MAX_BYTES: usize = 2 << 10;
const MAX_ANSWER_BYTES: usize = 8 << 10;

/// As the model gives it.
#[derive(Deserialize)]
pub(super) struct Claim {
    /// From 1.
    line: usize,
    quote: String,
    severity: String,
    pub(super) problem: String,
    fix: Option<String>,
}

impl Claim {
    /// On the nearest line that has its quote now, as the buffer may have changed and models miscount.
    pub(super) fn anchor(&self, document: &Document) -> Option<Finding> {
        let quote = self.quote.lines().map(str::trim).find(|line| !line.is_empty())?;
        let lines = document.text().match_indices(quote).map(|(at, _)| document.line_at(at));
        let line = lines.min_by_key(|line| (line + 1).abs_diff(self.line))?;
        let (start, text) = (document.start_of(line), document.line(line));
        let severity = match self.severity.trim().to_lowercase().as_str() {
            "high" | "critical" | "blocker" | "error" => DiagnosticSeverity::Error,
            "low" | "minor" | "nit" | "info" => DiagnosticSeverity::Information,
            _ => DiagnosticSeverity::Warning,
        };
        let fix = self.fix.as_ref().filter(|fix| !fix.is_empty()).map(|fix| format!("\nFix: {fix}"));
        let message = printable(head(&(self.problem.clone() + &fix.unwrap_or_default()), MAX_BYTES));
        let span = start + text.len() - text.trim_start().len()..start + text.trim_end().len();
        Some(Finding { span, severity, message })
    }
}

impl<H: Host> Server<H> {
    pub(crate) fn publish(&self, uri: &Url, document: &Document) {
        let diagnostic = |Finding { span, severity, message }: &Finding| json!({"range": document.range(span), "severity": severity, "source": "palisade", "message": message});
        let diagnostics = Vec::from_iter(document.findings.iter().map(diagnostic));
        let params = json!({"uri": uri, "version": document.version, "diagnostics": diagnostics});
        self.editor.notify("textDocument/publishDiagnostics", params);
    }

    /// Puts an answer on the first of its lines, for an editor that opens no page and may show one line of a message.
    pub(super) fn pin(&self, Job { uri, version, lines, .. }: &Job, answer: &str) -> Result<(), String> {
        self.with(uri, |document| {
            if document.version == *version {
                let start = document.start_of(lines.start);
                let span = start..start + document.line(lines.start).len();
                let (severity, message) =
                    (DiagnosticSeverity::Hint, printable(head(answer, MAX_ANSWER_BYTES)));
                document.findings.retain(|finding| finding.severity != severity);
                document.findings.push(Finding { span, severity, message });
                self.publish(uri, document);
            }
        })
    }

    /// A buffer that is not open has none.
    pub(crate) fn dismiss(&self, uri: &Url) {
        drop(self.with(uri, |document| {
            if !std::mem::take(&mut document.findings).is_empty() {
                self.publish(uri, document);
            }
        }));
    }
}
