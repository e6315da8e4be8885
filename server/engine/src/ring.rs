//! The last bytes that a console printed, addressed by their number.
//!
//! Bytes are numbered from 0 for as long as the Hub lives, so a reader needs only a number to go on where it stopped,
//! and can tell exactly what it has missed. The ring grows as it is filled, since most consoles print little.
//! While a console is idle they are kept compressed, as an agent may hold thousands of rings.
//! Bytes that a pattern has not scanned yet are held beyond that, as far as the agent's budget allows.

use std::cell::OnceCell;
use std::collections::VecDeque;

use crate::budget::{Budget, Share};
use crate::console::MAX_OUTPUT_BYTES;

/// How many bytes of history a console keeps.
pub const RING_BYTES: usize = 65_536;
/// Packing does the whole ring again, so it waits for this many new bytes.
const WORTH_PACKING_BYTES: usize = 2 << 10;

#[derive(Default)]
pub struct Ring {
    /// The bytes before `bytes`. Its first ones may have left the ring.
    packed: Option<Packed>,
    bytes: VecDeque<u8>,
    end: u64,
    /// Set while a reader may still need bytes that leave.
    held: Option<Box<Held>>,
}

struct Packed {
    compressed: Box<[u8]>,
    length: usize,
    /// Made for the first reader, and dropped by the next packing.
    unpacked: OnceCell<Vec<u8>>,
}

impl Packed {
    fn bytes(&self) -> &[u8] {
        // It is our own work, and so cannot be damaged.
        self.unpacked.get_or_init(|| lz4_flex::block::decompress(&self.compressed, self.length).unwrap_or_default())
    }
}

/// The bytes that came just before the ring's own.
struct Held {
    bytes: VecDeque<u8>,
    share: Share,
    /// The most that it has held, which is what the share stands for.
    room: usize,
}

impl Held {
    fn add<'a>(&mut self, count: usize, bytes: impl Iterator<Item = &'a u8>) {
        let lacking = (self.bytes.len() + count).saturating_sub(self.room);
        if self.room + lacking <= MAX_OUTPUT_BYTES && self.share.grow_if_spare(lacking) {
            self.room += lacking;
            self.bytes.extend(bytes.take(count));
        } else {
            // A reader that finds its next byte gone fails.
            self.bytes = VecDeque::new();
        }
    }
}

impl Ring {
    pub fn push(&mut self, bytes: &[u8]) {
        if self.held.is_some() && self.packed.is_some() {
            self.bytes = self.since(0).into();
            self.packed = None;
        }
        self.end += bytes.len() as u64;
        if let Some(held) = &mut self.held {
            held.add((self.bytes.len() + bytes.len()).saturating_sub(RING_BYTES), self.bytes.iter().chain(bytes));
        }
        let kept = &bytes[bytes.len().saturating_sub(RING_BYTES)..];
        self.bytes.drain(..(self.bytes.len() + kept.len()).saturating_sub(RING_BYTES));
        let needed = self.bytes.len() + kept.len();
        if needed > self.bytes.capacity() {
            self.bytes.reserve_exact(needed.next_power_of_two() - self.bytes.len());
        }
        self.bytes.extend(kept);
        self.packed.take_if(|_| needed == RING_BYTES);
    }

    pub fn is_worth_packing(&self) -> bool {
        let is_unpacked = self.packed.as_ref().is_some_and(|packed| packed.unpacked.get().is_some());
        self.held.is_none() && (self.bytes.len() >= WORTH_PACKING_BYTES || is_unpacked)
    }

    pub fn pack(&mut self) {
        let all = self.since(0);
        let compressed = lz4_flex::block::compress(&all).as_slice().into();
        self.packed = Some(Packed { compressed, length: all.len(), unpacked: OnceCell::new() });
        self.bytes = VecDeque::new();
    }

    /// The number of the oldest byte kept.
    pub fn start(&self) -> u64 {
        let packed = self.packed.as_ref().map_or(0, |packed| packed.length);
        self.end - RING_BYTES.min(packed + self.bytes.len()) as u64
    }

    /// The count of bytes received.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// The bytes still kept from number `seq` on.
    pub fn since(&self, seq: u64) -> Vec<u8> {
        let seq = seq.clamp(self.start(), self.end);
        let mut bytes = Vec::with_capacity((self.end - seq) as usize);
        while let Some(piece @ [_, ..]) = self.read(seq + bytes.len() as u64, usize::MAX) {
            bytes.extend_from_slice(piece);
        }
        bytes
    }

    /// From now on bytes from number `seq` on are held when they leave. With `None`, none are.
    pub fn hold_from(&mut self, seq: Option<u64>, budget: &Budget) {
        let Some(seq) = seq else { return self.held = None };
        let unneeded = seq.min(self.start()).saturating_sub(self.held_start()) as usize;
        let held =
            self.held.get_or_insert_with(|| Held { bytes: VecDeque::new(), share: budget.share(), room: 0 }.into());
        held.bytes.drain(..unneeded);
    }

    /// The number of the oldest byte that is kept or held.
    pub fn held_start(&self) -> u64 {
        self.start() - self.held.as_ref().map_or(0, |held| held.bytes.len() as u64)
    }

    /// Some of the bytes from number `seq` on, which are none only at the end. `None` if that byte has gone.
    pub fn read(&self, seq: u64, max_bytes: usize) -> Option<&[u8]> {
        let plain_start = self.end - self.bytes.len() as u64;
        let ((older, newer), start) = match (&self.held, &self.packed) {
            (held, _) if seq < self.start() => (held.as_ref()?.bytes.as_slices(), self.held_start()),
            (_, Some(packed)) if seq < plain_start => ((packed.bytes(), &[][..]), plain_start - packed.length as u64),
            _ => (self.bytes.as_slices(), plain_start),
        };
        let skip = seq.checked_sub(start)? as usize;
        let rest = if skip < older.len() { &older[skip..] } else { newer.get(skip - older.len()..)? };
        Some(&rest[..rest.len().min(max_bytes)])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn numbers_survive_wrapping() {
        let all: Vec<u8> = (0..200_000u32).map(|n| (n % 251) as u8).collect();
        let mut ring = Ring::default();
        all.chunks(70_001).flat_map(|big| [&big[..7], &big[7..]]).for_each(|read| ring.push(read));
        assert_eq!((ring.start(), ring.end()), (200_000 - 65_536, 200_000));
        assert_eq!(ring.since(0), all[200_000 - 65_536..]);
        assert_eq!(ring.since(199_990), all[199_990..]);
        assert_eq!(ring.since(u64::MAX), []);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, ..crate::testing::seeded() })]

        #[test]
        fn packing_changes_nothing_that_a_reader_sees(steps in prop::collection::vec((0..40_000usize, 0..3u8), 1..12)) {
            let (mut ring, mut all, budget) = (Ring::default(), Vec::new(), Budget::new(1 << 30));
            for (length, action) in steps {
                let read: Vec<u8> = (all.len()..all.len() + length).map(|n| (n * n / 999) as u8).collect();
                let oldest = ring.start();
                ring.hold_from((action == 1).then_some(oldest), &budget);
                ring.push(&read);
                all.extend(read);
                if action == 2 {
                    ring.pack();
                }
                prop_assert!(ring.since(0) == all[all.len().saturating_sub(RING_BYTES)..]);
                if action == 1 && !all.is_empty() {
                    prop_assert_eq!(ring.read(oldest, 1), Some(&all[oldest as usize..][..1]));
                }
            }
        }
    }

    #[test]
    fn bytes_are_held_for_a_reader_while_the_budget_can_spare_them() {
        let all: Vec<u8> = (0..200_000u32).map(|n| (n % 251) as u8).collect();
        let (mut ring, budget) = (Ring::default(), Budget::new(400_000));
        ring.hold_from(Some(0), &budget);
        all.chunks(70_001).for_each(|read| ring.push(read));
        ring.hold_from(Some(10), &budget);
        let mut read = all[..10].to_vec();
        while let Some(piece) = ring.read(read.len() as u64, 999).filter(|piece| !piece.is_empty()) {
            read.extend(piece);
        }
        assert!(read == all && ring.read(9, 1).is_none());
        ring.push(&all);
        assert!(ring.read(10, 1).is_none() && ring.read(ring.start(), 1).is_some());
        ring.hold_from(None, &budget);
        assert_eq!(budget.left(), 400_000);
    }
}
