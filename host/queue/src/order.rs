//! Which queued task runs next.

use jiff::{SignedDuration, Timestamp};

use crate::Priority;

const PROMOTION: SignedDuration = SignedDuration::from_secs(60);

/// The least runs first. Each minute's wait raises a task by one priority, and among equals the oldest leads.
pub(crate) fn rank(priority: Priority, queued: Timestamp, now: Timestamp) -> (i64, Timestamp) {
    let promotions = now.duration_since(queued).as_secs().max(0) / PROMOTION.as_secs();
    ((priority as i64 - promotions).max(0), queued)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Priority::{Background, Scheduled, User};

    fn order(mut tasks: Vec<(Priority, i64)>) -> Vec<(Priority, i64)> {
        let now = Timestamp::from_second(1_000_000).unwrap();
        tasks.sort_by_key(|&(priority, waited)| rank(priority, now - SignedDuration::from_secs(waited), now));
        tasks
    }

    #[test]
    fn within_a_minute_the_priority_decides_and_then_the_age() {
        let tasks = vec![(Background, 59), (Scheduled, 59), (User, 0), (Scheduled, 3), (User, 2)];
        assert_eq!(order(tasks), [(User, 2), (User, 0), (Scheduled, 59), (Scheduled, 3), (Background, 59)]);
    }

    #[test]
    fn each_minute_of_waiting_is_one_promotion() {
        let tasks = vec![(User, 1), (Scheduled, 1), (Background, 119), (Scheduled, 60), (Background, 120)];
        assert_eq!(
            order(tasks),
            [(Background, 120), (Scheduled, 60), (User, 1), (Background, 119), (Scheduled, 1)]
        );
    }

    #[test]
    fn a_clock_that_is_ahead_costs_no_priority() {
        assert_eq!(order(vec![(Scheduled, 0), (User, -600)]), [(User, -600), (Scheduled, 0)]);
    }
}
