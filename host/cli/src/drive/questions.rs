//! Puts a call's need as a question, and takes its answer.

use std::collections::BTreeMap;

use palisade_drive::{Proposed, Question, Reply};
use palisade_policy::{Need, Proposal};
use palisade_runtime::{Answer, Ruling, Scope};

/// Those of this turn that have no answer.
#[derive(Default)]
pub(super) struct Questions(BTreeMap<u64, Need>);

fn command(need: &Need) -> Option<&String> {
    match need {
        Need::Command(command) | Need::Unreviewed(command) | Need::Outside(command) => Some(command),
        Need::Destruction { command, .. } => Some(command),
        _ => None,
    }
}

fn proposals(need: &Need) -> &[Proposal] {
    if let Need::Review(proposals) = need { proposals } else { &[] }
}

impl Questions {
    pub(super) fn open(&mut self, number: u64, call: String, need: Need, scope: &Scope) -> Question {
        let shown = |bytes: &[u8]| scope.scrub(&String::from_utf8_lossy(bytes));
        let file = |Proposal { path, before, after, removes }: &Proposal| Proposed {
            path: path.display().to_string(),
            before: before.as_deref().map(shown),
            after: (!removes).then(|| shown(after)),
            diff: palisade_excerpt::diff(before.as_deref().unwrap_or_default(), after)
                .map(|diff| scope.scrub(&diff)),
        };
        let text = match &need {
            Need::Announced { service, change } => format!("this change to {service}:\n{change}"),
            need => format!("{need:#}"),
        };
        let (can_last, command) = (need.can_last(), command(&need).cloned());
        let files = proposals(&need).iter().map(file).collect();
        self.0.insert(number, need);
        Question { number, call, text, can_last, command, files }
    }

    /// `None` if it has been answered, or has lapsed. An answer that does not fit its question allows no more than it says.
    pub(super) fn answer(&mut self, number: u64, reply: Reply) -> Option<Answer> {
        let need = self.0.remove(&number)?;
        Some(match reply {
            Reply::Always if need.can_last() => Answer::Always,
            Reply::Once | Reply::Always => Answer::Once,
            Reply::Edit { command: edited } if command(&need).is_some() && !edited.trim().is_empty() => {
                Answer::Edit(edited)
            }
            Reply::Edit { .. } => Answer::Reject(String::new()),
            Reply::Files { accept, reason } if matches!(need, Need::Review(_)) => {
                let ruling = |Proposal { path, after, .. }: &Proposal| match accept
                    .contains(&path.display().to_string())
                {
                    true => Ruling { content: Some(after.clone()), remark: String::new() },
                    false => Ruling { content: None, remark: reason.clone() },
                };
                Answer::Rulings(proposals(&need).iter().map(ruling).collect())
            }
            Reply::Reject { reason } | Reply::Files { reason, .. } => Answer::Reject(reason),
        })
    }
}
