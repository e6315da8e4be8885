//! One allowance for all the output that is being collected, on every console.
//!
//! Each caller's own maximum bounds one command, but ten thousand consoles may print at once, also for callers that
//! have left. Output is kept only as far as its share can grow, and the share goes back when the output is dropped.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Clones share it.
#[derive(Clone)]
pub struct Budget(Arc<AtomicUsize>);

/// Part of a budget, given back when dropped.
pub struct Share {
    budget: Budget,
    bytes: usize,
    was_refused: bool,
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self(Arc::new(AtomicUsize::new(bytes)))
    }

    pub fn left(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub fn share(&self) -> Share {
        Share { budget: self.clone(), bytes: 0, was_refused: false }
    }
}

impl Share {
    /// Takes all of `bytes` or nothing.
    pub fn grow(&mut self, bytes: usize) -> bool {
        let taken = self.budget.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes));
        match taken {
            Ok(_) => self.bytes += bytes,
            Err(_) => self.was_refused = true,
        }
        taken.is_ok()
    }

    pub fn was_refused(&self) -> bool {
        self.was_refused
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

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.0.fetch_add(self.bytes, Ordering::Relaxed);
    }
}
