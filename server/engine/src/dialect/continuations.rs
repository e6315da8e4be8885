//! The prompts with which a shell or an interpreter asks for the rest of a command.
//!
//! They are short, and some are the main prompt of another program, so a dialect can say when one counts: after which
//! prompt, or only after a command that left a quote or a bracket open.

use regex::bytes::Regex;
use serde::Deserialize;

use super::regexes::checked_regex;

/// An item of a dialect's `continuations`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Continuation {
    /// A pattern for the whole line.
    line: String,
    /// A pattern for the whole prompt at which the command was typed.
    after: Option<String>,
    #[serde(default)]
    only_if_open: bool,
}

/// How sure it is that a line is a continuation prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It looks like one, but it could be the main prompt of something else.
    Possible,
    /// It is the one that belongs to the last prompt.
    Certain,
}

pub struct ContinuationPatterns {
    line: Regex,
    after: Option<Regex>,
    only_if_open: bool,
}

impl ContinuationPatterns {
    pub fn compile(continuation: &Continuation) -> Result<Self, String> {
        let whole = |pattern: &str| checked_regex(pattern, &format!("^(?:{pattern})$"));
        Ok(Self {
            line: whole(&continuation.line)?,
            after: continuation.after.as_deref().map(whole).transpose()?,
            only_if_open: continuation.only_if_open,
        })
    }

    /// `is_open` says whether the command that was typed at `prompt` left a quote or a bracket open.
    pub fn judge(&self, line: &str, prompt: &str, is_open: bool) -> Option<Certainty> {
        if self.only_if_open && !is_open || !self.line.is_match(line.as_bytes()) {
            return None;
        }
        match &self.after {
            Some(after) => after.is_match(prompt.as_bytes()).then_some(Certainty::Certain),
            None => Some(Certainty::Possible),
        }
    }
}
