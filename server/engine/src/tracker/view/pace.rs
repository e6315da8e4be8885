//! How quickly bytes have been arriving.
//!
//! On a slow line every byte is followed by a gap, so a read that ends on a prompt proves nothing until the silence
//! after it is clearly longer than those gaps. Output that comes in one burst needs no such wait.

use std::time::{Duration, Instant};

/// A device that has paused for this many of its usual gaps has stopped.
const GAPS_TO_WAIT: u32 = 6;
const GAPS_KEPT: usize = 8;
const SHORTEST_WAIT: Duration = Duration::from_millis(3);
const LONGEST_WAIT: Duration = Duration::from_millis(300);
/// Fewer reads than `BURST_READS`, each within this time of the last, are one burst and not a trickle.
const BURST_GAP: Duration = Duration::from_micros(500);
const BURST_READS: usize = 4;

pub struct Pace {
    last_byte: Instant,
    gaps: [Duration; GAPS_KEPT],
    gap_count: usize,
    /// The device is waiting for a key of ours, so the next gap is not its own.
    awaits_key: bool,
}

impl Pace {
    pub(super) fn new(now: Instant) -> Self {
        Self { last_byte: now, gaps: Default::default(), gap_count: 0, awaits_key: false }
    }

    pub fn last_byte(&self) -> Instant {
        self.last_byte
    }

    /// How long a silence must last to be more than a gap.
    pub fn pause(&self) -> Duration {
        let longest = self.gaps.iter().max().copied().unwrap_or_default();
        if longest < BURST_GAP && self.gap_count < BURST_READS {
            return Duration::ZERO;
        }
        longest.saturating_mul(GAPS_TO_WAIT).clamp(SHORTEST_WAIT, LONGEST_WAIT)
    }

    /// `is_mid_output` is false for the first read of an answer, whose delay is only the device thinking.
    pub(super) fn note_read(&mut self, is_mid_output: bool, now: Instant) {
        let gap = now.saturating_duration_since(self.last_byte);
        if !is_mid_output || self.awaits_key {
            *self = Self::new(now);
        } else if !gap.is_zero() {
            self.gaps[self.gap_count % GAPS_KEPT] = gap;
            self.gap_count += 1;
            self.last_byte = now;
        }
    }

    pub(super) fn note_key(&mut self) {
        self.awaits_key = true;
    }
}
