//! When a match that more text could still change, as `\d+` can, is taken as it is.
//!
//! Taking it at once would cut a number that came in two reads, and waiting for more text could last for ever.

use std::time::{Duration, Instant};

use super::Scan;

/// It is taken after this silence, or after that long in all.
pub const SETTLE: Duration = Duration::from_millis(30);
pub const SETTLE_AT_MOST: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Settling {
    tentative_since: Option<Instant>,
}

impl Settling {
    pub fn note(&mut self, scan: Scan, now: Instant) {
        self.tentative_since = (scan == Scan::Tentative).then(|| self.tentative_since.unwrap_or(now));
    }

    /// `None` unless the match is tentative.
    pub fn due(&self, quiet_since: Instant) -> Option<Instant> {
        self.tentative_since.map(|since| (quiet_since + SETTLE).min(since + SETTLE_AT_MOST))
    }
}
