//! The last bytes that a console printed, addressed by their number.
//!
//! Bytes are numbered from 0 for as long as the Hub lives, so a reader needs only a number to go on where it stopped,
//! and can tell exactly what it has missed. The ring grows as it is filled, since most consoles print little.

use std::collections::VecDeque;

/// How many bytes of history a console keeps.
pub const RING_BYTES: usize = 65_536;

#[derive(Default)]
pub struct Ring {
    bytes: VecDeque<u8>,
    end: u64,
}

impl Ring {
    pub fn push(&mut self, bytes: &[u8]) {
        self.end += bytes.len() as u64;
        let kept = &bytes[bytes.len().saturating_sub(RING_BYTES)..];
        self.bytes.drain(..(self.bytes.len() + kept.len()).saturating_sub(RING_BYTES));
        let needed = self.bytes.len() + kept.len();
        if needed > self.bytes.capacity() {
            self.bytes.reserve_exact(needed.next_power_of_two() - self.bytes.len());
        }
        self.bytes.extend(kept);
    }

    /// The number of the oldest byte kept.
    pub fn start(&self) -> u64 {
        self.end - self.bytes.len() as u64
    }

    /// The count of bytes received.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// The bytes still kept from number `seq` on.
    pub fn since(&self, seq: u64) -> Vec<u8> {
        let skip = (seq.clamp(self.start(), self.end) - self.start()) as usize;
        let (older, newer) = self.bytes.as_slices();
        [&older[skip.min(older.len())..], &newer[skip.saturating_sub(older.len())..]].concat()
    }
}

#[cfg(test)]
mod tests {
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
}
