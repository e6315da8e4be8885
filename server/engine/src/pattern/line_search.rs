//! Tries a list of patterns on the lines of one output, and gives up before a very wide one takes long.
//!
//! The usual search skips most text by a pattern's literals, but cannot be stopped. So a very wide pattern goes to its DFA
//! instead, which reads each byte once and is charged for the states that it makes, as those are what can take long.

use std::cell::{Cell, RefCell};

use super::automaton::Position;
use super::{Effort, Pattern, cost};

/// What the states for one output may cost, which is about a second.
const MAX_COST: usize = 64 << 20;
/// Room for two of the largest repeats. Up to this a pattern is never given up on, as `\d+.{0,80}failed` makes many states
/// in a DFA and is quick in the usual search.
const USUAL_WIDTH: usize = 2048;

pub struct LineSearch<'a> {
    /// A very wide pattern has a position, which keeps its states from line to line.
    patterns: Vec<(&'a Pattern, Option<RefCell<Position>>)>,
    effort: Effort,
    has_given_up: Cell<bool>,
}

impl<'a> LineSearch<'a> {
    pub fn new(patterns: &'a [Pattern], output_bytes: usize) -> Self {
        let with_position = |pattern: &'a Pattern| {
            let may_take_long = pattern.0.width > USUAL_WIDTH && pattern.search_cost(output_bytes) > MAX_COST;
            (pattern, may_take_long.then(|| pattern.0.automaton.start()).flatten().map(RefCell::new))
        };
        let patterns = patterns.iter().map(with_position).collect();
        Self { patterns, effort: Effort::of(MAX_COST), has_given_up: Cell::new(false) }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether any pattern matches. Once the search [has given up](Self::has_given_up), a no proves nothing.
    pub fn matches(&self, line: &str) -> bool {
        self.patterns.iter().any(|(pattern, position)| {
            let Some(position) = position else { return pattern.is_match(line) };
            let is_match = self.scan(pattern, &mut position.borrow_mut(), line);
            self.has_given_up.set(self.has_given_up() || is_match.is_none());
            is_match == Some(true)
        })
    }

    pub fn has_given_up(&self) -> bool {
        self.has_given_up.get()
    }

    /// `None` if the effort is spent first.
    fn scan(&self, pattern: &Pattern, position: &mut Position, line: &str) -> Option<bool> {
        let (automaton, width) = (&pattern.0.automaton, pattern.0.width);
        automaton.restart(position)?;
        for piece in line.as_bytes().chunks(cost::piece_bytes(width)) {
            if self.effort.is_spent() {
                return None;
            }
            let before = position.growth();
            let is_match = automaton.advance(position, piece).is_some();
            self.effort.spend(cost::of_making_states(before, position.growth(), piece.len(), width));
            if is_match {
                return Some(true);
            }
        }
        automaton.matches_at_end(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_searching_find_the_same_lines() {
        let sources = [r"^E\d+ ", "nein$", r"\bno\b", r"(?i)FEHL.{0,20}é", "^$", r"a\B", "x*"];
        for source in sources {
            let patterns = [Pattern::new(&format!("{source}|z{{999}}y{{999}}x{{999}}")).unwrap()];
            let search = LineSearch::new(&patterns, 1 << 30);
            assert!(search.patterns[0].1.is_some());
            for line in ["E17 nein", " E17 nein.", "no", "not a", "a no b", "Fehler im café", "", "ab", "aé"] {
                assert_eq!(search.matches(line), patterns[0].is_match(line), "{source} in {line:?}");
            }
            assert!(!search.has_given_up());
        }
    }

    #[test]
    fn an_ordinary_pattern_is_not_given_up_on_in_a_long_output() {
        let patterns = [Pattern::new(r"\d+.{0,80}failed").unwrap()];
        let search = LineSearch::new(&patterns, 64 << 20);
        for route in (0..30_000_u32).map(|number| number.wrapping_mul(0x9E37_79B9)) {
            let address = std::net::Ipv4Addr::from(route);
            assert!(!search.matches(&format!("O {address}/24 [110/{route}] via {address}, Ethernet0/{}", route % 9)));
        }
        assert!(search.matches("route 7 has failed") && !search.has_given_up());
    }
}
