//! One stream's events on their way out. The Hub never waits for a reader: one that falls behind loses the oldest.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use eve_iac_engine::Event;
use tokio::sync::Notify;

/// How far a reader may fall behind. The bytes themselves are shared by all of a console's readers.
const MAX_BEHIND_BYTES: usize = 2 << 20;
/// The same for one who follows a command, and has its output nowhere else.
const MAX_OUTPUT_BEHIND_BYTES: usize = 8 << 20;
const MAX_MERGED_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Feed {
    queue: Mutex<Queue>,
    filled: Notify,
    /// It has one command's output, and nothing else of the console.
    pub is_for_output: bool,
}

#[derive(Default)]
struct Queue {
    events: VecDeque<Event>,
    weight: usize,
    /// What stands for the events that were dropped: the opening, one gap, and the newest of each other kind.
    summary: [Option<Event>; 5],
}

impl Feed {
    pub fn for_output() -> Self {
        Self { is_for_output: true, ..Self::default() }
    }

    pub fn push(&self, event: Event) {
        let mut queue = self.queue();
        queue.weight += weight(&event);
        queue.events.push_back(event);
        while queue.weight > if self.is_for_output { MAX_OUTPUT_BEHIND_BYTES } else { MAX_BEHIND_BYTES } {
            queue.drop_oldest();
        }
        drop(queue);
        self.filled.notify_one();
    }

    pub fn try_next(&self) -> Option<Event> {
        let mut queue = self.queue();
        queue.summary.iter_mut().find_map(Option::take).or_else(|| queue.take_merged())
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
        self.events.pop_front().inspect(|event| self.weight -= weight(event))
    }

    fn take_merged(&mut self) -> Option<Event> {
        let is_live = |event: Option<&Event>| matches!(event, Some(Event::Data { replayed: false, .. }));
        match self.take()? {
            Event::Data { seq, bytes, replayed: false } if is_live(self.events.front()) => {
                let mut merged = bytes.to_vec();
                while merged.len() < MAX_MERGED_BYTES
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
}
