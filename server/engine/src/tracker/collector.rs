//! Keeps a command's output as it scrolls off the page.

use std::ops::Range;

use crate::budget::{Budget, Share};
use crate::text::{Page, head};

/// What of a command's output is wanted.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub max_bytes: usize,
    pub raw: bool,
}

#[derive(Default)]
pub struct Output {
    pub text: String,
    pub raw: Option<Vec<u8>>,
    pub truncated: bool,
    /// The agent's budget cut it, and not the caller's maximum.
    pub starved: bool,
}

pub struct Collector {
    max_bytes: usize,
    text: String,
    raw: Option<Vec<u8>>,
    raw_cut: bool,
    /// The page offset of the start of `text`, once anything has scrolled off.
    start: Option<u64>,
    /// Some of the text after `text` was dropped.
    text_cut: bool,
    /// Stretches of the page that are not output, in order.
    omitted: Vec<Range<u64>>,
    share: Share,
}

impl Collector {
    pub fn new(wanted: Wanted, budget: &Budget) -> Self {
        Self {
            max_bytes: wanted.max_bytes,
            text: String::new(),
            raw: wanted.raw.then(Vec::new),
            raw_cut: false,
            start: None,
            text_cut: false,
            omitted: Vec::new(),
            share: budget.share(),
        }
    }

    pub fn push_raw(&mut self, bytes: &[u8]) {
        let Some(raw) = self.raw.as_mut().filter(|_| !self.raw_cut) else { return };
        let kept = &bytes[..bytes.len().min(self.max_bytes - raw.len())];
        self.raw_cut = !self.share.grow(kept.len());
        if !self.raw_cut {
            raw.extend(kept);
            self.raw_cut = kept.len() < bytes.len();
        }
    }

    pub fn omit(&mut self, offsets: Range<u64>) {
        if !self.text_cut {
            self.omitted.push(offsets);
        }
    }

    /// Takes the output between two offsets, before the page forgets it.
    pub fn save(&mut self, page: &Page, from: u64, to: u64) {
        if self.text_cut || to <= from {
            return;
        }
        let start = *self.start.get_or_insert(from);
        let [text, _] = page.between(start + self.text.len() as u64, to);
        let kept = head(text, self.max_bytes - self.text.len());
        self.text_cut = !self.share.grow(kept.len());
        if !self.text_cut {
            self.text.push_str(kept);
            self.text_cut = kept.len() < text.len();
        }
    }

    /// The output between two offsets, for a command that is still running.
    pub fn copy(&self, page: &Page, from: u64, to: u64) -> Output {
        self.complete(self.text.clone(), self.raw.clone(), page, from, to)
    }

    /// The same, with the share of the budget that it holds.
    pub fn finish(mut self, page: &Page, from: u64, to: u64) -> (Output, Share) {
        let (text, raw) = (std::mem::take(&mut self.text), self.raw.take());
        (self.complete(text, raw, page, from, to), self.share)
    }

    fn complete(&self, mut text: String, raw: Option<Vec<u8>>, page: &Page, from: u64, to: u64) -> Output {
        let start = self.start.unwrap_or(from);
        let length = to.saturating_sub(start) as usize;
        if !self.text_cut {
            page.between(start + text.len() as u64, to).into_iter().for_each(|piece| text.push_str(piece));
        }
        let truncated =
            self.raw_cut || (self.text_cut && length > text.len()) || length.min(text.len()) > self.max_bytes;
        text.truncate(text.floor_char_boundary(length.min(self.max_bytes)));
        if !self.omitted.is_empty() {
            let index = |offset: u64| text.floor_char_boundary(offset.saturating_sub(start) as usize);
            let starts = [0].into_iter().chain(self.omitted.iter().map(|range| index(range.end)));
            let ends = self.omitted.iter().map(|range| index(range.start)).chain([text.len()]);
            text = starts.zip(ends).filter_map(|(from, to)| text.get(from..to)).collect();
        }
        Output { text, raw, truncated, starved: truncated && self.share.was_refused() }
    }
}
