//! Keeps a command's output as it scrolls off the page.
//!
//! The page holds only what the cursor could still rewrite, so older text is saved here before it is forgotten. What is
//! saved is bounded twice: by a maximum, and by the budget that all consoles share.

use std::ops::Range;

use super::follower::{Follower, Lines};
use super::omitted::without;
use crate::budget::{Budget, Share};
use crate::text::{Page, head};

/// What of a command's output is wanted.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub max_bytes: usize,
    /// Up to this much is kept while the budget can spare it, as a later caller may want more than this one.
    pub spare_bytes: usize,
    pub raw: bool,
}

#[derive(Default)]
pub struct Output {
    pub text: String,
    pub raw: Option<Vec<u8>>,
    /// The number of the first byte that came after the command was sent.
    pub rx_from: u64,
    pub truncated: bool,
    /// The agent's budget cut it, and not the caller's maximum.
    pub is_over_budget: bool,
}

pub struct Collector {
    asked_bytes: usize,
    max_bytes: usize,
    rx_from: u64,
    text: String,
    /// The page offset of the start of `text`, once anything has scrolled off.
    start: Option<u64>,
    /// Some of the text after `text` was dropped.
    is_text_cut: bool,
    raw: Option<Vec<u8>>,
    is_raw_cut: bool,
    /// Stretches of the page that are not output, in order.
    omitted: Vec<Range<u64>>,
    share: Share,
    follower: Option<Follower>,
}

impl Collector {
    pub fn new(wanted: Wanted, rx_from: u64, budget: &Budget) -> Self {
        Self {
            asked_bytes: wanted.max_bytes,
            max_bytes: wanted.max_bytes.max(wanted.spare_bytes),
            rx_from,
            text: String::new(),
            start: None,
            is_text_cut: false,
            raw: wanted.raw.then(Vec::new),
            is_raw_cut: false,
            omitted: Vec::new(),
            share: budget.share(),
            follower: None,
        }
    }

    pub fn push_raw(&mut self, bytes: &[u8]) {
        let Some(raw) = self.raw.as_mut().filter(|_| !self.is_raw_cut) else { return };
        let kept = &bytes[..bytes.len().min(self.max_bytes - raw.len())];
        let is_affordable = afford(&mut self.share, kept.len(), raw.len() < self.asked_bytes);
        if is_affordable {
            raw.extend(kept);
        }
        self.is_raw_cut = !is_affordable || kept.len() < bytes.len();
    }

    /// Another caller has taken the command over.
    pub fn want(&mut self, wanted: Wanted) {
        self.asked_bytes = wanted.max_bytes;
        self.max_bytes = self.max_bytes.max(wanted.max_bytes);
    }

    /// From now on lines are also handed out as they are finished, starting with those that have been saved.
    pub fn follow(&mut self) {
        let start = self.start.unwrap_or(0);
        let saved = without(&self.omitted, &self.text, start);
        let next = self.start.map(|start| start + self.text.len() as u64);
        self.follower = Some(Follower::new(saved, next, self.omitted.clone()));
    }

    pub fn stop_following(&mut self) {
        self.follower = None;
    }

    pub fn follower_mut(&mut self) -> Option<&mut Follower> {
        self.follower.as_mut()
    }

    /// The lines that have not been handed out, as far as the end of this output.
    pub fn take_lines_to_end(&mut self, page: &Page, output: Range<u64>) -> Lines {
        let Some(follower) = &mut self.follower else { return Lines::default() };
        follower.read(page, output);
        follower.take()
    }

    pub fn omit(&mut self, offsets: Range<u64>) {
        if let Some(follower) = &mut self.follower {
            follower.omit(offsets.clone());
        }
        if !self.is_text_cut {
            self.omitted.push(offsets);
        }
    }

    /// Takes the output between two offsets, before the page forgets it.
    pub fn save(&mut self, page: &Page, output: Range<u64>) {
        if let Some(follower) = &mut self.follower {
            follower.read(page, output.clone());
        }
        if self.is_text_cut || output.is_empty() {
            return;
        }
        let start = *self.start.get_or_insert(output.start);
        let [text, _] = page.between(start + self.text.len() as u64, output.end);
        let kept = head(text, self.max_bytes - self.text.len());
        let is_affordable = afford(&mut self.share, kept.len(), self.text.len() < self.asked_bytes);
        if is_affordable {
            self.text.push_str(kept);
        }
        self.is_text_cut = !is_affordable || kept.len() < text.len();
    }

    /// The output between two offsets, for a command that is still running.
    pub fn copy(&self, page: &Page, output: Range<u64>) -> Output {
        self.complete(self.text.clone(), self.raw.clone(), page, output)
    }

    /// The same for one that has ended, with the share of the budget that it holds.
    pub fn finish(mut self, page: &Page, output: Range<u64>) -> (Output, Share) {
        let text = std::mem::take(&mut self.text);
        let raw = self.raw.take();
        (self.complete(text, raw, page, output), self.share)
    }

    /// Adds what is still on the page to the `text` that was saved.
    fn complete(&self, mut text: String, raw: Option<Vec<u8>>, page: &Page, output: Range<u64>) -> Output {
        let start = self.start.unwrap_or(output.start);
        let length = output.end.saturating_sub(start) as usize;
        if !self.is_text_cut {
            text.extend(page.between(start + text.len() as u64, output.end));
        }
        let lacks_text = self.is_text_cut && length > text.len();
        let is_too_long = length.min(text.len()) > self.max_bytes;
        let truncated = self.is_raw_cut || lacks_text || is_too_long;
        text.truncate(text.floor_char_boundary(length.min(self.max_bytes)));
        if !self.omitted.is_empty() {
            text = without(&self.omitted, &text, start);
        }
        Output { text, raw, rx_from: self.rx_from, truncated, is_over_budget: truncated && self.share.was_refused() }
    }
}

fn afford(share: &mut Share, bytes: usize, is_asked_for: bool) -> bool {
    if is_asked_for { share.grow(bytes) } else { share.grow_if_spare(bytes) }
}
