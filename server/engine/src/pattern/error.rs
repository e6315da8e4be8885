//! Why a pattern is refused.
//!
//! Each cause says how to write what was likely meant, since most come from characters that were meant literally.

use std::fmt;

use super::MAX_PATTERN_BYTES;

/// A refused pattern. The message gives a position and never quotes the pattern, which may hold a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError {
    pub(super) cause: Cause,
    /// Counted from 1.
    pub(super) character: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    #[error("it is longer than {MAX_PATTERN_BYTES} bytes; match a shorter part of the text")]
    TooLong,
    #[error("it is too complex to compile; use smaller repeat counts, fewer groups or less nesting")]
    TooComplex,
    #[error(r"a ( is never closed; close it, or write \( for the character itself")]
    UnclosedGroup,
    #[error(r"a ) closes nothing; write \) for the character itself")]
    UnopenedGroup,
    #[error(r"a [ is never closed; close it, or write \[ for the character itself")]
    UnclosedClass,
    #[error("a *, +, ? or {{n}} has nothing to repeat; put a backslash before it for the character itself")]
    NothingToRepeat,
    #[error("a repeat follows a repeat; put a backslash before it for the character itself, or group the first")]
    RepeatedRepeat,
    #[error("a repeat count is out of range; keep min <= max <= 1000, with nested counts multiplied")]
    RepeatCount,
    #[error(r"Go regexps have no such escape (nor backreferences); write \\ for a backslash, or \x1b for a code")]
    UnknownEscape,
    #[error(r"it ends with a backslash; write \\ for the character itself")]
    TrailingBackslash,
    #[error("a range in [...] runs backwards; put its lower end first, or put a plain - last")]
    BackwardRange,
    #[error(r"no character class has that name; use one such as [[:alpha:]], \pL or \p{{Greek}}")]
    UnknownClass,
    #[error("a group's name is malformed (Go regexps have no look-behind); write (?P<name>...) with A-Z, a-z, 0-9, _")]
    GroupName,
    #[error("Go regexps have no such (? form (nor look-ahead); use (?:...), (?P<name>...) or the flags i, m, s, U")]
    UnknownFlag,
}

impl PatternError {
    /// Such a refusal may have taken as long as compiling the largest pattern.
    pub fn is_too_complex(&self) -> bool {
        self.cause == Cause::TooComplex
    }
}

impl From<Cause> for PatternError {
    fn from(cause: Cause) -> Self {
        Self { cause, character: None }
    }
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.character {
            Some(character) => write!(f, "invalid pattern at character {character}: {}", self.cause),
            None => write!(f, "invalid pattern: {}", self.cause),
        }
    }
}

impl std::error::Error for PatternError {}
