//! One file's patterns, each compiled once.

use std::collections::HashMap;

use eve_iac_engine::{Pattern, PatternError};

use crate::error::LabError;
use crate::yaml::Entry;

/// A few bytes of pattern can compile to megabytes, so they share a budget.
const MAX_COMPILED_BYTES: usize = 128 << 20;
/// A refused pattern holds no memory, but may have taken as long as a large one.
const REFUSED_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(crate) struct Patterns {
    compiled: HashMap<String, Result<Pattern, PatternError>>,
    bytes: usize,
}

impl Patterns {
    pub fn compile(&mut self, entry: &Entry, text: String) -> Result<Pattern, LabError> {
        if text.is_empty() {
            return Err(entry.error("is empty, so it would match anything; write a pattern, or leave it out"));
        }
        if self.bytes > MAX_COMPILED_BYTES && !self.compiled.contains_key(&text) {
            return Err(entry.error("is one different pattern too many for this file; use fewer, or simpler ones"));
        }
        let compiled = self.compiled.entry(text).or_insert_with_key(|text| {
            let compiled = Pattern::new(text);
            self.bytes += compiled.as_ref().map_or(REFUSED_BYTES, Pattern::compiled_bytes);
            compiled
        });
        compiled.clone().map_err(|error| entry.error(format!("is an {error}")))
    }
}
