//! Regular expressions with Go's syntax and Go's meaning, for whole texts and for streams.
//!
//! Users write their patterns in Go's syntax in every SDK, and the regex crates give some of it another meaning. So
//! each pattern is translated first, and then compiled twice: for finding groups, and as a DFA that a stream can be fed
//! to.

mod automaton;
mod error;
mod go_class;
mod go_syntax;
mod scanner;
mod settling;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use regex_automata::util::syntax;
use regex_automata::{Input, meta};

use automaton::Automaton;
use error::Cause;
pub use error::PatternError;
pub use scanner::{Found, Scan, Scanner};
pub use settling::{SETTLE, SETTLE_AT_MOST, Settling};

/// The longest pattern that is accepted.
pub const MAX_PATTERN_BYTES: usize = 16_384;
const MAX_COMPILED_BYTES: usize = 2 << 20;
/// Compiling recurses once per level of the translated pattern.
const MAX_NESTING: u32 = 500;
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
}

/// Where a match and its groups lie.
#[derive(PartialEq)]
struct Spans {
    whole: Range<usize>,
    groups: Vec<Option<Range<usize>>>,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, PatternError> {
        if source.len() > MAX_PATTERN_BYTES {
            return Err(Cause::TooLong.into());
        }
        let translation = go_syntax::translate(source)?;
        let syntax = syntax::Config::new().nest_limit(MAX_NESTING);
        let automaton = Automaton::new(&translation.regex, syntax).ok_or(Cause::TooComplex)?;
        let regex = meta::Builder::new()
            .syntax(syntax)
            .configure(meta::Config::new().nfa_size_limit(Some(2 * MAX_COMPILED_BYTES)).utf8_empty(false))
            .build(&translation.regex)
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
        })))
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
            self.0.regex.search_captures(&Input::new(text).range(whole.clone()), &mut captures);
        }
        let groups = (1..=self.0.group_count)
            .map(|number| captures.get_group_by_name(&go_syntax::group_name(number)).map(|span| span.range()))
            .collect();
        Some(Spans { whole, groups })
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.as_str()).finish()
    }
}
