//! Regular expressions with Go's syntax and Go's meaning, for whole texts and for streams.
//!
//! Users write their patterns in Go's syntax in every SDK, and the regex crates give some of it another meaning. So
//! each pattern is translated first, and then compiled twice: for finding groups, and as a DFA that a stream can be fed
//! to.

mod automaton;
mod cost;
mod error;
mod go_class;
mod go_syntax;
mod line_search;
mod scanner;
mod settling;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use regex_automata::{Input, meta};

use automaton::Automaton;
pub use cost::{Effort, OVERTIME, TOO_SLOW};
use error::Cause;
pub use error::PatternError;
pub(crate) use line_search::LineSearch;
pub use scanner::{Found, Scan, Scanner};
pub use settling::{SETTLE, SETTLE_AT_MOST, Settling};

/// The longest pattern that is accepted.
pub const MAX_PATTERN_BYTES: usize = 16_384;
const MAX_COMPILED_BYTES: usize = 2 << 20;
/// A pattern that is no longer and no wider than this compiles in about a millisecond, unless it has a `\p`.
const QUICK_SIZE: usize = 256;
/// A search that may cost more than this, and that cannot be cut into pieces, makes its pattern costly.
const QUICK_SEARCH_COST: usize = 1 << 20;
/// Groups that may cost more than this, about a second, are not worked out.
const MAX_CAPTURE_COST: usize = 32 << 20;
/// Capturing may keep every group's position for every state.
const MAX_STATES_TIMES_GROUPS: usize = 1 << 20;

/// A compiled Go regexp. Clones share it.
#[derive(Clone)]
pub struct Pattern(Arc<Compiled>);

struct Compiled {
    source: String,
    regex: meta::Regex,
    automaton: Automaton,
    group_count: usize,
    width: usize,
    /// In bytes, if there is a limit.
    longest_match: Option<usize>,
}

/// Where a match and its groups lie.
#[derive(PartialEq)]
struct Spans {
    whole: Range<usize>,
    /// `None` if they would take too long.
    groups: Option<Vec<Option<Range<usize>>>>,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, PatternError> {
        if source.len() > MAX_PATTERN_BYTES {
            return Err(Cause::TooLong.into());
        }
        let translation = go_syntax::translate(source)?;
        let automaton = Automaton::new(&translation.hir).ok_or(Cause::TooComplex)?;
        let regex = meta::Builder::new()
            .configure(meta::Config::new().nfa_size_limit(Some(2 * MAX_COMPILED_BYTES)).utf8_empty(false))
            .build_from_hir(&translation.hir)
            .map_err(|_| Cause::TooComplex)?;
        let groups = regex.captures_len();
        if (automaton.state_count() + 2 * groups) * groups > MAX_STATES_TIMES_GROUPS {
            return Err(Cause::TooComplex.into());
        }
        Ok(Self(Arc::new(Compiled {
            source: source.to_owned(),
            regex,
            automaton,
            group_count: translation.group_count,
            width: cost::width(&translation.hir),
            longest_match: translation.hir.properties().maximum_len(),
        })))
    }

    /// Whether [`new`](Self::new) is sure to compile or refuse this at once. Others may take a tenth of a second.
    pub fn is_quick_to_compile(source: &str) -> bool {
        let is_narrow = |translation: go_syntax::Translation| cost::width(&translation.hir) <= QUICK_SIZE;
        source.len() <= QUICK_SIZE
            && !source.contains(r"\p")
            && !source.contains(r"\P")
            && go_syntax::translate(source).ok().is_none_or(is_narrow)
    }

    /// Whether one piece of a [`Scanner`]'s work may take so long that others should not wait for it.
    pub fn is_costly_to_scan(&self) -> bool {
        const BYTE_VALUES: usize = 256;
        // After each piece every next byte is tried, and a match is searched again for its start and its groups.
        Self::are_costly_to_find([self], scanner::searched_bytes(self).max(BYTE_VALUES))
    }

    /// The same for a search of each of these patterns in that many bytes.
    pub fn are_costly_to_find<'a>(patterns: impl IntoIterator<Item = &'a Self>, bytes: usize) -> bool {
        patterns.into_iter().map(|pattern| pattern.search_cost(bytes)).sum::<usize>() > QUICK_SEARCH_COST
    }

    /// At worst. The places of the groups are copied along, about eight in one step.
    fn search_cost(&self, bytes: usize) -> usize {
        self.0.width * (1 + self.0.group_count / 8) * bytes
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    /// Roughly the memory that the compiled pattern holds, for callers that keep many.
    pub fn compiled_bytes(&self) -> usize {
        self.0.regex.memory_usage() + self.0.automaton.memory_usage()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    /// The leftmost match, preferring earlier alternatives.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.find_within(text, 0..text.len())
    }

    /// Anchors and word boundaries also see the text around `within`.
    fn find_within(&self, text: &str, mut within: Range<usize>) -> Option<Range<usize>> {
        loop {
            let found = self.0.regex.search(&Input::new(text).range(within.clone()))?;
            if text.is_char_boundary(found.start()) {
                return Some(found.range());
            }
            // An ASCII `\B` also holds between the bytes of one character.
            within.start = found.start() + 1;
        }
    }

    fn capture_within(&self, text: &str, within: Range<usize>) -> Option<Spans> {
        let whole = self.find_within(text, within)?;
        let mut captures = self.0.regex.create_captures();
        if self.0.group_count > 0 {
            if self.search_cost(whole.len()) > MAX_CAPTURE_COST {
                return Some(Spans { whole, groups: None });
            }
            self.0.regex.search_captures(&Input::new(text).range(whole.clone()), &mut captures);
        }
        let groups = (1..=self.0.group_count)
            .map(|number| captures.get_group(go_syntax::group_index(number)).map(|span| span.range()))
            .collect();
        Some(Spans { whole, groups: Some(groups) })
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.as_str()).finish()
    }
}
