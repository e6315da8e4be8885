//! Vendors as data.
//!
//! All that is particular to a platform (its prompts, pagers, error texts and command words) is in a YAML file, built
//! in from `dialects/` or added by an operator. This module reads those files and answers questions from them, so that
//! the rest of the engine never names a vendor.

mod catalogue;
mod complaint;
mod continuations;
mod file;
mod kind;
mod platform;
mod printing;
mod recipe;
mod regexes;
#[cfg(test)]
mod tests;
mod text_block;
mod words;

pub use catalogue::{DialectError, DialectSet, Dialects};
pub use complaint::{Response, Verdict};
pub use continuations::Certainty;
pub use kind::Kind;
pub use platform::{Clue, Clues, Header, Platform};
pub use recipe::{ConfigMode, Implied, LinePatterns, Recipe, Staging, Syntax};
pub use text_block::BlockEnd;
pub use words::{Role, Roles, words};
