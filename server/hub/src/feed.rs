//! One stream's events on their way out. The Hub never waits for a reader: one that falls behind loses the oldest.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use eve_iac_engine::Event;
use tokio::sync::Notify;
use tokio::time::Instant;

/// How far a reader may fall behind. The bytes themselves are shared by all of a console's readers.
const MAX_BEHIND_BYTES: usize = 2 << 20;
/// The same for one who follows a command, and has its output nowhere else.
const MAX_OUTPUT_BEHIND_BYTES: usize = 8 << 20;
const MAX_MERGED_BYTES: usize = 64 << 10;
/// A terminal gets small pieces, since it must draw all that it has been sent before it can skip.
const TERMINAL_PIECE_BYTES: usize = 4 << 10;
/// A terminal skips ahead once this much has waited for this long, to the last few lines.
const SKIPPED_BYTES: usize = 32 << 10;
const SKIPPED_AFTER: Duration = Duration::from_millis(400);
const KEPT_AFTER_SKIP_BYTES: usize = 1 << 10;

#[derive(Default)]
pub struct Feed {
    queue: Mutex<Queue>,
    filled: Notify,
    /// It has one command's output, and nothing else of the console.
    pub is_for_output: bool,
    /// A person looks at it, who wants the present more than the whole.
    is_for_terminal: bool,
}

#[derive(Default)]
struct Queue {
    /// Each with the time at which it came.
    events: VecDeque<(Event, Instant)>,
    weight: usize,
    /// What stands for the events that were dropped: the opening, one gap, and the newest of each other kind.
    summary: [Option<Event>; 5],
}

impl Feed {
    pub fn for_output() -> Self {
        Self { is_for_output: true, ..Self::default() }
    }

    pub fn for_terminal() -> Self {
        Self { is_for_terminal: true, ..Self::default() }
    }

    pub fn push(&self, event: Event) {
        let mut queue = self.queue();
        queue.weight += weight(&event);
        queue.events.push_back((event, Instant::now()));
        while queue.weight > if self.is_for_output { MAX_OUTPUT_BEHIND_BYTES } else { MAX_BEHIND_BYTES } {
            queue.drop_oldest();
        }
        drop(queue);
        self.filled.notify_one();
    }

    pub fn try_next(&self) -> Option<Event> {
        let mut queue = self.queue();
        if self.is_for_terminal && queue.is_stale() {
            queue.skip_ahead();
        }
        let max_bytes = if self.is_for_terminal { TERMINAL_PIECE_BYTES } else { MAX_MERGED_BYTES };
        queue.summary.iter_mut().find_map(Option::take).or_else(|| {
            if self.is_for_terminal {
                queue.split_first(|_| TERMINAL_PIECE_BYTES);
            }
            queue.take_merged(max_bytes)
        })
    }

    pub async fn next(&self) -> Event {
        loop {
            match self.try_next() {
                Some(event) => return event,
                None => self.filled.notified().await,
            }
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Queue {
    fn take(&mut self) -> Option<Event> {
        self.events.pop_front().map(|(event, _)| event).inspect(|event| self.weight -= weight(event))
    }

    fn is_stale(&self) -> bool {
        self.weight > SKIPPED_BYTES && self.events.front().is_some_and(|(_, came)| came.elapsed() > SKIPPED_AFTER)
    }

    fn skip_ahead(&mut self) {
        while let Some((first, _)) = self.events.front()
            && self.weight - weight(first) > KEPT_AFTER_SKIP_BYTES
        {
            self.drop_oldest();
        }
        if self.split_first(|length| length.saturating_sub(KEPT_AFTER_SKIP_BYTES)) {
            self.drop_oldest();
        }
    }

    /// Makes two events of the first, if it has live bytes on both sides of the place that `at` gives for its length.
    fn split_first(&mut self, at: impl Fn(usize) -> usize) -> bool {
        let Some((Event::Data { seq, bytes, replayed: false }, came)) = self.events.front_mut() else { return false };
        let Some((start @ [_, ..], rest @ [_, ..])) = bytes.split_at_checked(at(bytes.len())) else { return false };
        let first = (Event::Data { seq: *seq, bytes: start.into(), replayed: false }, *came);
        *seq += start.len() as u64;
        *bytes = rest.into();
        self.events.push_front(first);
        self.weight += size_of::<Event>();
        true
    }

    fn take_merged(&mut self, max_bytes: usize) -> Option<Event> {
        // A terminal's piece must not grow by a long read.
        let is_live = |first: Option<&(Event, Instant)>| matches!(first, Some((Event::Data { replayed: false, bytes, .. }, _)) if bytes.len() <= max_bytes);
        match self.take()? {
            Event::Data { seq, bytes, replayed: false } if is_live(self.events.front()) => {
                let mut merged = bytes.to_vec();
                while merged.len() < max_bytes
                    && is_live(self.events.front())
                    && let Some(Event::Data { bytes, .. }) = self.take()
                {
                    merged.extend_from_slice(&bytes);
                }
                Some(Event::Data { seq, bytes: merged.into(), replayed: false })
            }
            event => Some(event),
        }
    }

    fn drop_oldest(&mut self) {
        let Some(event) = self.take() else { return };
        let earlier_gap = if let Some(Event::Gap { seq, .. }) = self.summary[1] { Some(seq) } else { None };
        let gap = |seq, end| Event::Gap { seq: earlier_gap.unwrap_or(seq), end };
        let (slot, event) = match event {
            Event::Opened { .. } | Event::Sent(_) => (0, event),
            Event::Data { seq, bytes, .. } => (1, gap(seq, seq + bytes.len() as u64)),
            Event::Gap { seq, end } => (1, gap(seq, end)),
            // A gap has the terminal drawn afresh.
            Event::Drawing { seq, .. } => (1, gap(seq, seq)),
            Event::Connected | Event::Disconnected(_) => (2, event),
            Event::Phase(_) => (3, event),
            Event::KeysHeld(_) | Event::KeysDelivered | Event::KeysDropped(_) => (4, event),
        };
        self.summary[slot] = Some(event);
    }
}

/// A replay comes at once and is bounded already, so it does not count as falling behind.
fn weight(event: &Event) -> usize {
    size_of::<Event>() + if let Event::Data { bytes, replayed: false, .. } = event { bytes.len() } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stalled_reader_gets_one_gap_the_newest_state_and_the_newest_bytes() {
        let feed = Feed::default();
        feed.push(Event::Connected);
        (0..1000).for_each(|n| feed.push(Event::Data { seq: n * 10_000, bytes: [0; 10_000].into(), replayed: false }));
        let Some(Event::Gap { seq: 0, end: mut next }) = feed.try_next() else { panic!("no gap") };
        assert!(10_000_000 - next <= MAX_BEHIND_BYTES as u64);
        assert!(matches!(feed.try_next(), Some(Event::Connected)));
        while let Some(Event::Data { seq, bytes, .. }) = feed.try_next() {
            assert_eq!(seq, next);
            next += bytes.len() as u64;
        }
        assert_eq!(next, 10_000_000);
    }

    #[test]
    fn a_terminal_gets_a_burst_whole_and_in_pieces_until_it_is_late_and_then_only_the_end() {
        let feed = Feed::for_terminal();
        (0..10).for_each(|n| feed.push(Event::Data { seq: n * 30_000, bytes: [0; 30_000].into(), replayed: false }));
        let come_at = |time| feed.queue().events.iter_mut().for_each(|(_, came)| *came = time);
        come_at(Instant::now() + Duration::from_secs(3600));
        let mut next = 0;
        while next < 100_000 {
            let Some(Event::Data { seq, bytes, .. }) = feed.try_next() else { panic!("no data") };
            assert!(seq == next && bytes.len() <= 2 * TERMINAL_PIECE_BYTES);
            next += bytes.len() as u64;
        }
        come_at(Instant::now() - 2 * SKIPPED_AFTER);
        let end = 300_000 - KEPT_AFTER_SKIP_BYTES as u64;
        assert!(matches!(feed.try_next(), Some(Event::Gap { seq, end: gap_end }) if (seq, gap_end) == (next, end)));
        assert!(matches!(feed.try_next(), Some(Event::Data { seq, bytes, .. }) if seq + bytes.len() as u64 == 300_000));
        assert!(feed.try_next().is_none());
    }
}
