//! Hands out a command's output line by line, while the command runs.
//!
//! It reads the same page as the collector, and holds a line only until somebody takes it, so an output of any length
//! costs no memory here.

use std::ops::Range;

use super::omitted::without;
use crate::text::Page;

/// A piece of output, for a caller who follows a command.
#[derive(Default)]
pub struct Lines {
    /// What was printed before the caller came.
    pub earlier: String,
    /// How many bytes after that were not kept.
    pub lost: u64,
    pub text: String,
}

pub struct Follower {
    /// The page offset up to which the output has been read, once any has.
    next: Option<u64>,
    omitted: Vec<Range<u64>>,
    lines: Lines,
}

impl Follower {
    pub fn new(earlier: String, next: Option<u64>, omitted: Vec<Range<u64>>) -> Self {
        Self { next, omitted, lines: Lines { earlier, ..Lines::default() } }
    }

    pub fn omit(&mut self, offsets: Range<u64>) {
        self.omitted.push(offsets);
    }

    /// The cursor has gone up to this offset, so the lines from there on are handed out again as they are rewritten.
    pub fn rewind(&mut self, offset: u64) {
        self.next = self.next.map(|next| next.min(offset));
    }

    /// Reads what is new of the output between two offsets.
    pub fn read(&mut self, page: &Page, output: Range<u64>) {
        let from = self.next.unwrap_or(0).max(output.start);
        if output.end <= from {
            return;
        }
        self.lines.lost += page.start().saturating_sub(from);
        let from = from.max(page.start());
        let [finished, unfinished] = page.between(from, output.end);
        self.lines.text += &without(&self.omitted, finished, from);
        self.lines.text += &without(&self.omitted, unfinished, from + finished.len() as u64);
        self.omitted.retain(|range| range.end > output.end);
        self.next = Some(output.end);
    }

    pub fn take(&mut self) -> Lines {
        std::mem::take(&mut self.lines)
    }
}

impl Lines {
    pub fn is_empty(&self) -> bool {
        self.earlier.is_empty() && self.lost == 0 && self.text.is_empty()
    }

    pub fn append(&mut self, later: Self) {
        if self.is_empty() {
            *self = later;
        } else {
            self.lost += later.lost;
            self.text += &later.earlier;
            self.text += &later.text;
        }
    }
}
