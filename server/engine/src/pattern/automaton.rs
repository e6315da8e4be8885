//! A lazy DFA that is fed piece by piece, and asked what further text could do.
//!
//! A wait must not scan old text again at each read, and must know when no more text can change its match.

use regex_automata::Anchored;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::alphabet::Unit;
use regex_automata::util::start;
use regex_syntax::hir::{Dot, Hir, Repetition};

use super::MAX_COMPILED_BYTES;

/// Room for states beyond the least that the pattern needs. A cache only grows as states are reached.
const SPARE_CACHE_BYTES: usize = 256 << 10;

pub(super) struct Automaton {
    dfa: DFA,
    /// A cache below this size has room for one more state.
    roomy_below: usize,
}

/// One stream's place in an automaton.
#[derive(Clone)]
pub(super) struct Position {
    cache: Cache,
    state: LazyStateID,
}

/// How often a position's states have been cleared away, and the memory of those made since.
#[derive(Clone, Copy, Default)]
pub(super) struct Growth {
    pub clears: usize,
    pub bytes: usize,
}

impl Position {
    pub fn growth(&self) -> Growth {
        Growth { clears: self.cache.clear_count(), bytes: self.cache.memory_usage() }
    }
}

/// What is known at the end of the text so far.
pub(super) struct Outlook {
    /// A match ends here, if the text does.
    pub matches_at_end: bool,
    /// No further text can move the best match's end.
    pub settled: bool,
}

// The DFA has no quit bytes and never gives up, so its steps cannot fail; `None` only spares a panic.
impl Automaton {
    pub fn new(hir: &Hir) -> Option<Self> {
        let config =
            thompson::Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(MAX_COMPILED_BYTES));
        // The built-in unanchored start skips bytes, and would let `\B` match inside a character.
        let skip = Repetition { min: 0, max: None, greedy: false, sub: Box::new(Hir::dot(Dot::AnyChar)) };
        let unanchored = Hir::concat(vec![Hir::repetition(skip), hir.clone()]);
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&unanchored).ok()?;
        let least = DFA::config().get_minimum_cache_capacity(&nfa).ok()?;
        let roomy_below = 2 * least + SPARE_CACHE_BYTES;
        let dfa =
            DFA::builder().configure(DFA::config().cache_capacity(roomy_below + least)).build_from_nfa(nfa).ok()?;
        Some(Self { dfa, roomy_below })
    }

    pub fn state_count(&self) -> usize {
        self.dfa.get_nfa().states().len()
    }

    pub fn memory_usage(&self) -> usize {
        self.dfa.get_nfa().memory_usage()
    }

    pub fn has_assertions(&self) -> bool {
        !self.dfa.get_nfa().look_set_any().is_empty()
    }

    pub fn start(&self) -> Option<Position> {
        let mut position = Position { cache: self.dfa.create_cache(), state: LazyStateID::default() };
        self.restart(&mut position)?;
        Some(position)
    }

    /// Begins another text, with the states that were made for the last.
    pub fn restart(&self, position: &mut Position) -> Option<()> {
        let config = start::Config::new().anchored(Anchored::Yes);
        position.state = self.dfa.start_state(&mut position.cache, &config).ok()?;
        Some(())
    }

    /// Ends the text. The position must be restarted after that.
    pub fn matches_at_end(&self, position: &mut Position) -> Option<bool> {
        Some(self.dfa.next_eoi_state(&mut position.cache, position.state).ok()?.is_match())
    }

    /// Returns the offset in `bytes` at which a better match than any before ends. A match shows one byte late, so one
    /// that ends with `bytes` is left to `outlook`.
    pub fn advance(&self, position: &mut Position, bytes: &[u8]) -> Option<usize> {
        let mut match_end = None;
        for (offset, &byte) in bytes.iter().enumerate() {
            position.state = self.dfa.next_state(&mut position.cache, position.state, byte).ok()?;
            if position.state.is_match() {
                match_end = Some(offset);
            } else if position.state.is_dead() {
                break;
            }
        }
        match_end
    }

    /// `matched` says whether `advance` has ever reported a match.
    pub fn outlook(&self, position: &mut Position, matched: bool) -> Option<Outlook> {
        let state = position.state;
        let mut probe = Probe { automaton: self, cache: &mut position.cache, copy: None };
        let matches_at_end = probe.step(state, None)?.is_match();
        let settled = if matches_at_end { probe.always_ends_here(state) } else { matched && probe.is_spent(state) };
        Some(Outlook { matches_at_end, settled })
    }

    /// One byte of each kind that the pattern tells apart, and `None` for the end of the text.
    fn inputs(&self) -> impl Iterator<Item = Option<u8>> {
        self.dfa.byte_classes().representatives(..).map(Unit::as_u8)
    }
}

/// Tries transitions without taking them.
struct Probe<'a> {
    automaton: &'a Automaton,
    cache: &'a mut Cache,
    /// Clearing a full cache forgets the stream's own state, so a nearly full one is probed through a copy.
    copy: Option<Cache>,
}

impl Probe<'_> {
    fn step(&mut self, from: LazyStateID, input: Option<u8>) -> Option<LazyStateID> {
        let dfa = &self.automaton.dfa;
        let clears = self.cache.clear_count();
        let cache = if self.cache.memory_usage() < self.automaton.roomy_below {
            &mut *self.cache
        } else {
            self.copy.get_or_insert_with(|| self.cache.clone())
        };
        if cache.clear_count() != clears {
            // `from` was lost with the copy's states. The next byte of text decides instead.
            return None;
        }
        match input {
            Some(byte) => dfa.next_state(cache, from, byte).ok(),
            None => dfa.next_eoi_state(cache, from).ok(),
        }
    }

    /// Whatever comes next, a match ends at `state` and none later.
    fn always_ends_here(&mut self, state: LazyStateID) -> bool {
        let mut checked = None;
        self.automaton.inputs().flatten().all(|byte| {
            let Some(next) = self.step(state, Some(byte)) else { return false };
            next.is_match() && (checked.replace(next) == Some(next) || self.is_spent(next))
        })
    }

    /// No match ends at `state` or later.
    fn is_spent(&mut self, state: LazyStateID) -> bool {
        self.automaton.inputs().all(|input| self.step(state, input).is_some_and(|next| next.is_dead()))
    }
}
