//! What a pattern can cost at worst, and the effort that one step of a console may spend on patterns.
//!
//! Costs are counted in units of about ten nanoseconds, and never in time, so that the engine needs no clock.

use std::cell::Cell;
use std::time::Duration;

use regex_syntax::hir::{Hir, HirKind};

use super::automaton::Growth;

/// A search that is behind when its time is up gets this much longer, so that a short timeout still sees the history.
pub const OVERTIME: Duration = Duration::from_millis(250);
/// Why a pattern has no answer, and what to do.
pub const TOO_SLOW: &str =
    "is too slow to search this much text in time; use smaller repeat counts and fewer groups, or a larger timeout";
/// What making one state of a DFA costs, besides the pattern's width.
const STATE_COST: usize = 32;
const COST_OF_STATE_BYTE: usize = 2;

/// How many places in the pattern a search can be at together.
pub(super) fn width(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Empty | HirKind::Class(_) | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Capture(capture) => width(&capture.sub),
        HirKind::Repetition(repeat) => width(&repeat.sub) * repeat.max.unwrap_or(repeat.min).max(1) as usize,
        HirKind::Concat(parts) | HirKind::Alternation(parts) => parts.iter().map(width).sum(),
    }
}

/// The most that scanning one byte costs.
fn of_byte(width: usize) -> usize {
    width + STATE_COST
}

/// How much text to scan at once, so that no piece takes long.
pub(super) fn piece_bytes(width: usize) -> usize {
    (Effort::SHORT / of_byte(width)).max(size_of::<char>())
}

/// Making states is the slow part of a scan, and their size tells how slow.
pub(super) fn of_making_states(before: Growth, after: Growth, text_bytes: usize, width: usize) -> usize {
    let worst = (text_bytes + 1) * of_byte(width);
    let made_bytes = after.bytes.checked_sub(before.bytes).filter(|_| after.clears == before.clears);
    made_bytes.map_or(worst, |bytes| worst.min(bytes * COST_OF_STATE_BYTE))
}

/// What is left to spend. Every reader of a console draws on it, also through a shared reference.
#[derive(Default)]
pub struct Effort(Cell<usize>);

impl Effort {
    /// For a step that others wait for. It lets one ordinary pattern keep up with the fastest console.
    pub const SHORT: usize = 160 << 10;
    /// For a step that runs beside the others.
    pub const LONG: usize = 512 << 10;

    pub fn of(units: usize) -> Self {
        Self(Cell::new(units))
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    pub(crate) fn spend(&self, units: usize) {
        self.0.set(self.0.get().saturating_sub(units));
    }
}
