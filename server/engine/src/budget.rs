//! One allowance for all the output that is being collected or kept, on every console.
//!
//! Each caller's own maximum bounds one command, but ten thousand consoles may print at once, also for callers that
//! have left. Output is held only as far as its share can grow, and the share goes back when the output is dropped.
//! What is only kept for later gives way, oldest first, to what a caller is waiting for.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Clones share it.
#[derive(Clone)]
pub struct Budget(Arc<Allowance>);

struct Allowance {
    total: usize,
    left: AtomicUsize,
    /// By the order in which they were stored.
    stored: Mutex<BTreeMap<u64, Arc<Printed>>>,
    next_key: AtomicU64,
}

/// What a command printed.
pub struct Printed {
    pub text: String,
    pub raw: Vec<u8>,
}

/// Part of a budget, given back when dropped.
pub struct Share {
    budget: Budget,
    bytes: usize,
    was_refused: bool,
}

/// Output that is kept for as long as the budget has no better use for its room.
pub struct Stored {
    budget: Budget,
    /// `None` for output that is empty, and so takes no room.
    key: Option<u64>,
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        let (stored, next_key) = Default::default();
        Self(Arc::new(Allowance { total: bytes, left: AtomicUsize::new(bytes), stored, next_key }))
    }

    pub fn left(&self) -> usize {
        self.0.left.load(Ordering::Relaxed)
    }

    pub fn share(&self) -> Share {
        Share { budget: self.clone(), bytes: 0, was_refused: false }
    }

    pub fn store(&self, mut printed: Printed) -> Stored {
        let key = (printed.bytes() > 0).then(|| self.0.next_key.fetch_add(1, Ordering::Relaxed));
        if let Some(key) = key.filter(|_| self.take_making_room(printed.bytes())) {
            printed.text.shrink_to_fit();
            printed.raw.shrink_to_fit();
            self.stored().insert(key, Arc::new(printed));
        }
        Stored { budget: self.clone(), key }
    }

    /// Takes `bytes` if at least `reserve` is then left.
    fn take(&self, bytes: usize, reserve: usize) -> bool {
        let taken = |left: usize| left.checked_sub(bytes).filter(|left| *left >= reserve);
        self.0.left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, taken).is_ok()
    }

    fn take_making_room(&self, bytes: usize) -> bool {
        while !self.take(bytes, 0) {
            let Some((_, oldest)) = (bytes <= self.0.total).then(|| self.stored().pop_first()).flatten() else {
                return false;
            };
            self.give_back(oldest.bytes());
        }
        true
    }

    fn give_back(&self, bytes: usize) {
        self.0.left.fetch_add(bytes, Ordering::Relaxed);
    }

    fn stored(&self) -> MutexGuard<'_, BTreeMap<u64, Arc<Printed>>> {
        self.0.stored.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Printed {
    fn bytes(&self) -> usize {
        self.text.len() + self.raw.len()
    }
}

impl Share {
    /// Takes all of `bytes` or nothing.
    pub fn grow(&mut self, bytes: usize) -> bool {
        self.count(bytes, self.budget.take_making_room(bytes))
    }

    /// The same for output that nobody has asked for yet, which leaves half of the budget to others.
    pub fn grow_if_spare(&mut self, bytes: usize) -> bool {
        self.count(bytes, self.budget.take(bytes, self.budget.0.total / 2))
    }

    pub fn shrink_to(&mut self, bytes: usize) {
        let excess = self.bytes.saturating_sub(bytes);
        self.bytes -= excess;
        self.budget.give_back(excess);
    }

    pub fn was_refused(&self) -> bool {
        self.was_refused
    }

    fn count(&mut self, bytes: usize, is_taken: bool) -> bool {
        if is_taken {
            self.bytes += bytes;
        }
        self.was_refused |= !is_taken;
        is_taken
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.give_back(self.bytes);
    }
}

impl Stored {
    /// `None` once it has had to give way.
    pub fn get(&self) -> Option<Arc<Printed>> {
        match self.key {
            Some(key) => self.budget.stored().get(&key).cloned(),
            None => Some(Arc::new(Printed { text: String::new(), raw: Vec::new() })),
        }
    }
}

impl Drop for Stored {
    fn drop(&mut self) {
        let printed = self.key.and_then(|key| self.budget.stored().remove(&key));
        self.budget.give_back(printed.map_or(0, |printed| printed.bytes()));
    }
}

/// The length to cut the longest texts to, so that all fit in `budget`.
pub fn fair_share(mut lengths: Vec<usize>, mut budget: usize) -> usize {
    lengths.sort_unstable();
    for (place, length) in lengths.iter().enumerate() {
        let share = budget / (lengths.len() - place);
        if *length > share {
            return share;
        }
        budget -= length;
    }
    usize::MAX
}
