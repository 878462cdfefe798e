//! A circuit breaker: a server that keeps failing is left alone for a while.

use std::time::{Duration, Instant};

const FAILURES: u32 = 3;
const PAUSE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Breaker {
    failures: u32,
    last: Option<(Instant, String)>,
}

impl Breaker {
    /// The error says why no call is made now.
    pub(crate) fn admit(&self, now: Instant) -> Result<(), String> {
        match &self.last {
            Some((when, cause)) if self.failures >= FAILURES && now < *when + PAUSE => Err(format!(
                "it has failed {} calls in a row, so it is left alone for another {:.0} s. The last time, {cause}",
                self.failures,
                (*when + PAUSE - now).as_secs_f32().ceil()
            )),
            _ => Ok(()),
        }
    }

    pub(crate) fn failed(&mut self, now: Instant, cause: String) {
        *self = Self { failures: self.failures.saturating_add(1), last: Some((now, cause)) };
    }

    pub(crate) fn answered(&mut self) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_opens_on_the_third_failure_and_after_its_pause_one_call_decides() {
        let (mut breaker, start) = (Breaker::default(), Instant::now());
        let mut fail = |now| {
            breaker.failed(now, "it crashed".to_owned());
            [now, now + PAUSE].map(|then| breaker.admit(then).is_ok())
        };
        assert_eq!([start; 3].map(&mut fail), [[true, true], [true, true], [false, true]]);
        assert_eq!(fail(start + PAUSE), [false, true]);
        breaker.answered();
        breaker.failed(start, String::new());
        assert_eq!(breaker.admit(start), Ok(()));
    }
}
