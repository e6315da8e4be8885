//! One file's patterns, each compiled once.

use std::collections::HashMap;

use eve_iac_engine::{Pattern, PatternError};

use crate::error::LabError;
use crate::yaml::Entry;

/// A few bytes of pattern can compile to megabytes, so they share a budget.
const MAX_COMPILED_BYTES: usize = 128 << 20;
/// A refused pattern holds no memory, but it has taken time.
const REFUSED_BYTES: usize = 128 << 10;
/// Finding that a pattern is too complex takes as long as compiling the largest. After these, only quick ones are tried.
const MAX_TOO_COMPLEX: usize = 16;

/// It is asked before each pattern is compiled. Once it has said no, the lab that is being read is of no use.
pub type MayCompile<'a> = &'a (dyn Fn(&str) -> bool + Sync);

#[derive(Default)]
pub(crate) struct Patterns<'a> {
    compiled: HashMap<String, Result<Pattern, PatternError>>,
    bytes: usize,
    too_complex: usize,
    may_compile: Option<MayCompile<'a>>,
}

impl<'a> Patterns<'a> {
    pub fn new(may_compile: Option<MayCompile<'a>>) -> Self {
        Self { may_compile, ..Self::default() }
    }

    fn has_room_for(&self, text: &str) -> bool {
        self.bytes <= MAX_COMPILED_BYTES
            && self.may_compile.is_none_or(|may_compile| may_compile(text))
            && (self.too_complex < MAX_TOO_COMPLEX || Pattern::is_quick_to_compile(text))
    }

    pub fn compile(&mut self, entry: &Entry, text: String) -> Result<Pattern, LabError> {
        if text.is_empty() {
            return Err(entry.error("is empty, so it would match anything; write a pattern, or leave it out"));
        }
        if !self.compiled.contains_key(&text) && !self.has_room_for(&text) {
            return Err(entry.error("is one different pattern too many for this file; use fewer, or simpler ones"));
        }
        let compiled = self.compiled.entry(text).or_insert_with_key(|text| {
            let compiled = Pattern::new(text);
            self.bytes += compiled.as_ref().map_or(REFUSED_BYTES, Pattern::compiled_bytes);
            self.too_complex += usize::from(compiled.as_ref().is_err_and(PatternError::is_too_complex));
            compiled
        });
        compiled.clone().map_err(|error| entry.error(format!("is an {error}")))
    }
}
