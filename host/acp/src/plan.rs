//! The plan that an editor shows: the tasks that the `tasks` tools have named in this session.

use std::collections::BTreeMap;

use agent_client_protocol::v1::schema::{Plan, PlanEntry, PlanEntryPriority, PlanEntryStatus};

/// By id, which is the order that they were added in.
#[derive(Default)]
pub(crate) struct Tasks(BTreeMap<u64, PlanEntry>);

/// From `#3 [pending, high] Title`. One that is cancelled has no entry.
fn parse(line: &str) -> Option<(u64, Option<PlanEntry>)> {
    let (id, rest) = line.strip_prefix('#')?.split_once(" [")?;
    let (labels, title) = rest.split_once("] ")?;
    let (status, priority) = labels.split_once(", ")?;
    let priority = match priority {
        "critical" | "high" => PlanEntryPriority::High,
        "low" => PlanEntryPriority::Low,
        _ => PlanEntryPriority::Medium,
    };
    let entry = match status {
        "pending" => Some(PlanEntry::new(title, priority, PlanEntryStatus::Pending)),
        "blocked" => Some(PlanEntry::new(format!("{title} (blocked)"), priority, PlanEntryStatus::Pending)),
        "in_progress" => Some(PlanEntry::new(title, priority, PlanEntryStatus::InProgress)),
        "done" => Some(PlanEntry::new(title, priority, PlanEntryStatus::Completed)),
        _ => None,
    };
    Some((id.parse().ok()?, entry))
}

impl Tasks {
    /// Takes in a call's result. Returns the whole plan, if that has changed.
    pub(crate) fn follow(&mut self, tool: &str, result: &str) -> Option<Plan> {
        let (opening, before) = (
            match tool {
                "tasks.add" => "Added ",
                "tasks.update" => "Updated ",
                "tasks.remove" => "Removed ",
                "tasks.list" => "",
                _ => return None,
            },
            self.0.clone(),
        );
        for (id, entry) in result.lines().filter_map(|line| parse(line.strip_prefix(opening)?)) {
            // A list can hold all that earlier sessions have finished.
            let is_old = |entry: &PlanEntry| {
                tool == "tasks.list"
                    && entry.status == PlanEntryStatus::Completed
                    && !before.contains_key(&id)
            };
            match entry.filter(|entry| tool != "tasks.remove" && !is_old(entry)) {
                Some(entry) => self.0.insert(id, entry),
                None => self.0.remove(&id),
            };
        }
        (self.0 != before).then(|| Plan::new(self.0.values().cloned().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_comes_back_whatever_it_holds() {
        let (pieces, mut random) = (["#1", " [", "] ", ", ", "done", "é"], fastrand::Rng::with_seed(9));
        for _ in 0..2000 {
            let title =
                String::from_iter((0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]));
            let entry = PlanEntry::new(&title, PlanEntryPriority::Low, PlanEntryStatus::Pending);
            let listed = format!("#7 [pending, low] {title}\n    #8 [pending, low] A note");
            assert_eq!(Tasks::default().follow("tasks.list", &listed), Some(Plan::new(vec![entry])));
        }
    }
}
