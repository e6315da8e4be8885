//! What a person at the console would see: the rendered page, and how fast it is growing.
//!
//! Bytes go in, and the rules get a read-only picture. The view also knows where the fresh text began. Text
//! before that place has been answered by a key of ours, so it asks for nothing any more, however much it looks like a
//! prompt.

mod log_lines;
mod pace;

use std::time::{Duration, Instant};

use log_lines::{LogLines, MAX_LINE_BYTES};
pub use log_lines::{PlainLine, message_starts, text_before_log};
pub use pace::Pace;

use crate::dialect::Dialects;
use crate::text::{Page, Screen, Size, tail};

/// How much text stays on the page, where the cursor can still rewrite it.
const PAGE_BYTES_RUNNING: u64 = 40 << 10;
const PAGE_BYTES_IDLE: u64 = 2 << 10;
/// After this silence, an escape sequence that is still open will never close.
const UNSTICK_AFTER: Duration = Duration::from_secs(1);

pub struct View {
    screen: Screen,
    log_lines: LogLines,
    pace: Pace,
    /// The count of bytes received.
    received: u64,
    /// The page offset at which the fresh text began.
    fresh_from: u64,
    /// The offset of the line in which it began, until that line is finished.
    fresh_line: Option<u64>,
}

impl View {
    pub fn new(now: Instant) -> Self {
        Self {
            screen: Screen::default(),
            log_lines: LogLines::default(),
            pace: Pace::new(now),
            received: 0,
            fresh_from: 0,
            fresh_line: None,
        }
    }

    pub fn screen(&self) -> &Screen {
        &self.screen
    }

    pub fn resize(&mut self, size: Size, is_told: bool, is_at_rest: bool) {
        self.screen.offer_size(size);
        if is_told {
            self.screen.note_size_told(is_at_rest);
        }
    }

    pub fn page(&self) -> &Page {
        self.screen.page()
    }

    pub fn pace(&self) -> &Pace {
        &self.pace
    }

    pub fn received(&self) -> u64 {
        self.received
    }

    pub fn fresh_from(&self) -> u64 {
        self.fresh_from
    }

    /// The end of the line that the cursor is on, and its offset.
    pub fn cursor_line(&self) -> (u64, &str) {
        let text = tail(self.page().line(), MAX_LINE_BYTES);
        (self.page().line_end() - text.len() as u64, text)
    }

    pub fn last_plain_line(&self) -> Option<&PlainLine> {
        self.log_lines.last_plain()
    }

    /// What stood on the line that our last key answered, once that line is finished.
    pub fn answered_line(&self) -> Option<&str> {
        let (offset, text) = self.page().lines_before(0, self.fresh_from).next()?;
        (offset + text.len() as u64 == self.fresh_from).then_some(text)
    }

    /// The finished lines of the fresh text, last first.
    pub fn fresh_lines(&self) -> impl Iterator<Item = (u64, &str)> {
        self.page().lines_back(self.fresh_from)
    }

    /// The offset of the first line that [`follow_lines`](Self::follow_lines) has not yet seen.
    pub fn examined_to(&self) -> u64 {
        self.log_lines.examined_to()
    }

    /// Returns whether `bytes` held any text.
    pub fn feed(&mut self, bytes: &[u8], is_mid_output: bool, now: Instant) -> bool {
        self.pace.note_read(is_mid_output, now);
        self.screen.feed(bytes, self.received);
        self.received += bytes.len() as u64;
        self.screen.take_printed()
    }

    /// Brings the page up to date with the cursor. Returns the lowest offset that was rewritten, if the cursor went up.
    pub fn settle(&mut self) -> Option<u64> {
        self.screen.settle(self.received);
        self.keep_later_lines_fresh();
        let rewound_to = self.screen.page_mut().take_rewind()?;
        if rewound_to < self.log_lines.examined_to() {
            self.log_lines = LogLines::starting_at(rewound_to);
        }
        Some(rewound_to)
    }

    /// An editor may erase the line that our key answered. What then comes below it is new, although its offsets are lower.
    fn keep_later_lines_fresh(&mut self) {
        let Some(start) = self.fresh_line else { return };
        if let Some(length) = self.page().since(start).find('\n') {
            self.fresh_from = self.fresh_from.min(start + length as u64);
            self.fresh_line = None;
        }
    }

    pub fn follow_lines(&mut self, dialects: &Dialects) {
        self.log_lines.follow(self.screen.page(), dialects);
    }

    /// A key of ours has answered all that shows.
    pub fn start_fresh_text(&mut self) {
        self.screen.page_mut().freeze();
        self.start_fresh_text_at(self.page().line_end());
    }

    /// The fresh text began at this offset, and not at the end of the page.
    pub fn start_fresh_text_at(&mut self, offset: u64) {
        self.fresh_from = offset;
        self.fresh_line = Some(self.page().end()).filter(|start| *start < offset);
    }

    /// Counts the silence from now, as if a byte had come.
    pub fn restart_silence(&mut self, now: Instant) {
        self.pace.note_read(false, now);
    }

    /// The time until the next read is ours, spent on answering a pager, and says nothing of the device's pace.
    pub fn note_pager_key(&mut self) {
        self.pace.note_key();
    }

    /// Takes a pager's marker, which starts at this byte of the cursor's line, off the page.
    pub fn remove_marker(&mut self, start: usize) {
        self.screen.remove_marker(start);
    }

    /// The offset up to which the page should be forgotten, once it has grown to twice what is kept.
    pub fn excess(&self, is_running: bool) -> Option<u64> {
        // While a command runs, cutting seldom saves time. On an idle console, cutting early saves memory.
        let (kept, slack) =
            if is_running { (PAGE_BYTES_RUNNING, PAGE_BYTES_RUNNING) } else { (PAGE_BYTES_IDLE, PAGE_BYTES_IDLE / 4) };
        let page = self.page();
        (page.end() - page.start() >= kept + slack).then(|| page.end() - kept)
    }

    pub fn forget(&mut self, offset: u64, is_running: bool) {
        self.screen.page_mut().forget(offset);
        if !is_running {
            self.screen.page_mut().shrink();
        }
    }

    /// When to give up on an escape sequence that may be hiding text.
    pub fn unstick_due(&self) -> Option<Instant> {
        self.screen.is_stuck().then(|| self.pace.last_byte() + UNSTICK_AFTER)
    }

    pub fn unstick(&mut self) {
        self.screen.unstick(self.received);
    }

    /// The replies that the device's terminal queries are owed.
    pub fn take_replies(&mut self) -> Vec<u8> {
        self.screen.take_replies()
    }

    /// Starts a clean line, for the next connection.
    pub fn disconnect(&mut self) {
        self.screen.restart(self.received);
        self.start_fresh_text_at(self.page().end());
        self.log_lines = LogLines::starting_at(self.fresh_from);
    }
}
