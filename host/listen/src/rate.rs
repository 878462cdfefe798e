//! How often one client may ask.

use std::hash::{BuildHasher, Hash, RandomState};
use std::num::NonZeroU32;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use http::StatusCode;

use crate::Problem;

/// Clients are hashed into this many allowances, which bounds the memory however many there are.
const ALLOWANCES: u64 = 1 << 16;

/// An allowance for each client, which can be spent at once and fills again over a minute.
pub struct Rate {
    limiter: DefaultKeyedRateLimiter<u64>,
    hasher: RandomState,
    what: &'static str,
    most: NonZeroU32,
}

impl Rate {
    /// At most `most` (or one) of `what`, a plural such as "requests".
    pub fn per_minute(most: u32, what: &'static str) -> Self {
        let most = NonZeroU32::new(most).unwrap_or(NonZeroU32::MIN);
        Self { limiter: RateLimiter::keyed(Quota::per_minute(most)), hasher: RandomState::new(), what, most }
    }

    /// The stricter one, for wrong tokens. As a token cannot be guessed, spend it only after a wrong one:
    /// then nobody can lock out a user who shares an address.
    pub fn failed_logins() -> Self {
        Self::per_minute(10, "failed logins")
    }

    /// Spends one of the allowance of `client`, such as a user's name or a [`Peer`](crate::Peer).
    pub fn admit(&self, client: impl Hash) -> Result<(), Problem> {
        self.limiter.check_key(&(self.hasher.hash_one(client) % ALLOWANCES)).map_err(|until| {
            let message = format!("The limit of {} {} a minute is reached. Try later.", self.most, self.what);
            let wait = Some(until.wait_time_from(self.limiter.clock().now()));
            Problem { wait, ..Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_runs_out_and_the_table_stays_bounded() {
        let rate = Rate::per_minute(2, "requests");
        assert_eq!([(); 3].map(|()| rate.admit("ada").is_ok()), [true, true, false]);
        assert!((0..2 * ALLOWANCES).filter(|client| rate.admit(client).is_ok()).count() > 1 << 15);
        assert!(rate.limiter.len() as u64 <= ALLOWANCES);
    }
}
