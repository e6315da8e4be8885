//! From a terminal's byte stream to the text that a person reads.
//!
//! Devices draw with carriage returns, backspaces and escape sequences, so their bytes are rendered before anything is
//! matched. The parser splits them into tokens, the screen acts on each, and the page holds the text that results.

mod escape;
mod filter;
mod fold;
mod grid;
mod line;
mod modes;
mod page;
mod screen;
mod size;
mod unended;
mod utf8;

pub use escape::{Parser, Token};
pub use filter::{Filter, is_reordering};
pub use fold::FOLD_COLUMNS;
pub use grid::{Grid, Snapshot};
pub use modes::{Modes, RESET};
pub use page::Page;
pub use screen::{Query, Screen, render};
pub use size::Size;
pub use utf8::Utf8;

/// The last `max` bytes of `text` or fewer, from a character boundary.
pub fn tail(text: &str, max: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max))..]
}

/// The first `max` bytes of `text` or fewer, to a character boundary.
pub fn head(text: &str, max: usize) -> &str {
    &text[..text.floor_char_boundary(max)]
}

#[cfg(test)]
mod tests;
