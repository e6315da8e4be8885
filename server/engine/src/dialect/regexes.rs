//! Compiles the patterns of dialect files.
//!
//! They see bytes and not characters, which keeps them small and fast: prompts and error texts are nearly all ASCII.

use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

pub fn regex(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).unicode(false).build()
}

pub fn regex_set(patterns: Vec<String>) -> Result<RegexSet, regex::Error> {
    RegexSetBuilder::new(patterns).unicode(false).build()
}

/// Compiles `anchored`, which is an operator's `pattern` with anchors around it, or says what is wrong with `pattern`.
pub fn checked_regex(pattern: &str, anchored: &str) -> Result<Regex, String> {
    // It must also be valid alone, or `a)|(b` would escape from its anchors.
    let compiled = regex(pattern).and_then(|_| regex(anchored));
    let compiled = compiled.map_err(|error| format!("the pattern {pattern:?} is not valid: {error}"))?;
    if compiled.is_match(b"") {
        return Err(format!("the pattern {pattern:?} matches an empty line; make it stricter"));
    }
    Ok(compiled)
}
