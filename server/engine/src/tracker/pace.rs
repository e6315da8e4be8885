//! How quickly bytes have been arriving.

use std::time::{Duration, Instant};

/// A device that has paused for this many of its usual gaps has stopped.
const GAPS_TO_WAIT: u32 = 6;
const SHORTEST_WAIT: Duration = Duration::from_millis(3);
const LONGEST_WAIT: Duration = Duration::from_millis(300);
/// A few writes this close together are one burst, not a trickle.
const BURST_GAP: Duration = Duration::from_micros(500);
const BURST_READS: usize = 4;

pub struct Pace {
    last_byte: Instant,
    gaps: [Duration; 8],
    count: usize,
    /// The device is waiting for a key of ours, so the next gap is not its own.
    prompted: bool,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { last_byte: now, gaps: Default::default(), count: 0, prompted: false }
    }

    pub fn last_byte(&self) -> Instant {
        self.last_byte
    }

    /// `mid_output` is false for the first read of an answer, whose delay is only the device thinking.
    pub fn note(&mut self, now: Instant, mid_output: bool) {
        let gap = now.saturating_duration_since(self.last_byte);
        if !mid_output || self.prompted {
            *self = Self::new(now);
        } else if !gap.is_zero() {
            self.gaps[self.count % self.gaps.len()] = gap;
            (self.last_byte, self.count) = (now, self.count + 1);
        }
    }

    pub fn note_key(&mut self) {
        self.prompted = true;
    }

    /// How long a silence must last to be more than a gap.
    pub fn pause(&self) -> Duration {
        let longest = self.gaps.iter().max().copied().unwrap_or_default();
        if longest < BURST_GAP && self.count < BURST_READS {
            return Duration::ZERO;
        }
        longest.saturating_mul(GAPS_TO_WAIT).clamp(SHORTEST_WAIT, LONGEST_WAIT)
    }
}
