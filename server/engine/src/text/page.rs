//! Finished lines, the current line and the cursor.
//!
//! Text is addressed by its offset in all that was ever rendered, so an offset stays valid when the top of the page is
//! forgotten. The cursor may go back up and rewrite recent lines, but never those that a key of ours has answered.

use std::collections::VecDeque;

use super::line::Line;

/// A line this long has its first half frozen, so that edits stay cheap.
const MAX_EDITABLE_COLUMNS: usize = 8192;
/// How many recent lines remember the number of their first byte.
const NUMBERED_LINES: usize = 32;
/// How much room an idle page keeps.
const SPARE_BYTES: usize = 4096;
/// How far up the cursor can go.
const MAX_REWRITABLE_BYTES: usize = MAX_EDITABLE_COLUMNS * 2;

/// A pager's marker that was taken off the current line before the device erased it.
#[derive(Clone, Copy)]
struct Marker {
    start: usize,
    cursor_returned: bool,
    /// The count of blanks that have been printed after it.
    blanks: usize,
    /// The device has moved the cursor or erased something since.
    is_disturbed: bool,
}

#[derive(Default)]
pub struct Page {
    text: String,
    /// The offset of the start of `text`.
    base: u64,
    line: Line,
    column: usize,
    /// Lines under the current one, nearest last.
    below: Vec<String>,
    /// The cursor cannot go back above this offset.
    frozen_to: u64,
    /// A key of ours was sent while the cursor was on this line.
    is_line_answered: bool,
    /// The lowest offset that the cursor has gone back to, until somebody takes it.
    rewound_to: Option<u64>,
    /// Something other than blanks was printed since the cursor last moved.
    is_after_text: bool,
    marker: Option<Marker>,
    /// The offset of each recent line, and the number of its first byte.
    line_seqs: VecDeque<(u64, u64)>,
    after_unended_line: Option<u64>,
    turned_at: Option<u64>,
}

impl Page {
    /// The offset of the oldest text kept.
    pub fn start(&self) -> u64 {
        self.base
    }

    /// The offset at which the current line starts.
    pub fn end(&self) -> u64 {
        self.base + self.text.len() as u64
    }

    /// The offset at which the current line ends.
    pub fn line_end(&self) -> u64 {
        self.end() + self.line().len() as u64
    }

    /// The finished text from `offset` on.
    pub fn since(&self, offset: u64) -> &str {
        &self.text[self.index(offset)..]
    }

    /// The text between two offsets, which may reach into the current line.
    pub fn between(&self, from: u64, to: u64) -> [&str; 2] {
        let in_line = |offset: u64| self.line().floor_char_boundary(offset.saturating_sub(self.end()) as usize);
        let to = to.max(from);
        [&self.text[self.index(from)..self.index(to)], &self.line()[in_line(from)..in_line(to)]]
    }

    /// Finished lines from `offset` on, last first, each with its offset.
    pub fn lines_back(&self, offset: u64) -> impl Iterator<Item = (u64, &str)> {
        self.lines_before(offset, self.end())
    }

    /// The same, ending at `end`.
    pub fn lines_before(&self, offset: u64, end: u64) -> impl Iterator<Item = (u64, &str)> {
        let [text, _] = self.between(offset, end);
        let mut end = end.min(self.end());
        text.split_inclusive('\n').rev().map(move |line| {
            end -= line.len() as u64;
            (end, line.trim_end_matches('\n'))
        })
    }

    /// The current line, without blanks past the cursor.
    pub fn line(&self) -> &str {
        self.line.shown(self.column)
    }

    /// The current line as far as the cursor.
    pub fn before_cursor(&self) -> &str {
        self.line.before(self.column)
    }

    /// Whether the line that ends just before `offset` had no line end of its own, and the shell added one.
    pub fn is_after_unended_line(&self, offset: u64) -> bool {
        self.after_unended_line == Some(offset)
    }

    /// The offset at which the screen was last cleared.
    pub fn turned_at(&self) -> Option<u64> {
        self.turned_at
    }

    /// The number of the first byte of the recent line that holds `offset`.
    pub fn seq_of(&self, offset: u64) -> Option<u64> {
        self.line_seqs.iter().rev().find(|(start, _)| *start <= offset).map(|(_, seq)| *seq)
    }

    /// The lowest offset that the cursor went back to since the last call.
    pub fn take_rewind(&mut self) -> Option<u64> {
        self.rewound_to.take()
    }

    /// Keeps the cursor from rewriting the lines above the current one.
    pub fn freeze(&mut self) {
        self.frozen_to = self.end();
        self.is_line_answered = true;
    }

    /// Whether the device has done nothing about a marker that was taken off, but echo one blank.
    pub fn has_only_echoed_blank(&self) -> bool {
        self.marker.is_some_and(|marker| !marker.is_disturbed && marker.blanks == 1)
    }

    /// Drops the text before `offset`.
    pub fn forget(&mut self, offset: u64) {
        let index = self.index(offset);
        self.text.drain(..index);
        self.base += index as u64;
    }

    /// Gives back the memory that a long output took.
    pub fn shrink(&mut self) {
        self.text.shrink_to(SPARE_BYTES);
    }

    /// Takes a pager's marker, which starts at this byte of the current line, off the page.
    pub fn remove_marker(&mut self, index: usize) {
        let start = super::head(self.line(), index).chars().count();
        self.line.truncate(start);
        self.marker = Some(Marker { start, cursor_returned: false, blanks: 0, is_disturbed: false });
    }

    /// The marker that was taken off had a row of its own, so what erases it must not reach the rows above.
    pub(super) fn keep_rows_above_marker(&mut self, columns: usize) {
        if let Some(marker) = self.marker.as_mut().filter(|marker| marker.start % columns == 0) {
            self.line.spill(marker.start, &mut self.text);
            self.column = self.column.saturating_sub(std::mem::take(&mut marker.start));
        }
    }

    /// Keeps the cursor from going up to the lines that are finished.
    pub(super) fn freeze_finished_lines(&mut self) {
        self.frozen_to = self.end();
    }

    fn index(&self, offset: u64) -> usize {
        self.text.floor_char_boundary(offset.saturating_sub(self.base) as usize)
    }

    pub(super) fn column(&self) -> usize {
        self.column
    }

    pub(super) fn is_line_answered(&self) -> bool {
        self.is_line_answered
    }

    pub(super) fn width(&self) -> usize {
        self.line.width()
    }

    pub(super) fn move_to(&mut self, column: usize) {
        if let Some(marker) = &mut self.marker {
            marker.cursor_returned |= column < self.column;
            marker.is_disturbed = true;
        }
        self.column = column;
        self.is_after_text = false;
    }

    pub(super) fn print(&mut self, mut text: &str) {
        match &mut self.marker {
            Some(Marker { cursor_returned: true, .. }) => self.marker = None,
            Some(Marker { start, blanks, .. }) => {
                // The marker is left standing, perhaps with an echo of our key.
                if text.trim_start_matches(' ').is_empty() {
                    *blanks += text.len();
                    return;
                }
                self.column = *start;
                self.marker = None;
            }
            None => {}
        }
        while !text.is_empty() {
            if self.column >= MAX_EDITABLE_COLUMNS {
                self.line.splice(self.column, 0, "", 0);
                self.line.spill(MAX_EDITABLE_COLUMNS / 2, &mut self.text);
                self.column -= MAX_EDITABLE_COLUMNS / 2;
                continue;
            }
            let (piece, rest) = text.split_at(text.ceil_char_boundary(MAX_EDITABLE_COLUMNS - self.column));
            let width = if piece.is_ascii() { piece.len() } else { piece.chars().count() };
            self.line.splice(self.column, width, piece, width);
            self.column += width;
            self.is_after_text = self.is_after_text || piece.bytes().any(|byte| byte != b' ');
            if self.is_after_text {
                self.line.note_text_to(self.column);
            }
            text = rest;
        }
    }

    /// Whether the cursor is at the start of an empty line that is the last.
    pub(super) fn is_on_fresh_line(&self) -> bool {
        self.column == 0 && self.line.is_untouched() && self.below.is_empty() && self.marker.is_none()
    }

    /// The same as printing `text` on a fresh line and going down, with one copy less.
    pub(super) fn add_line(&mut self, text: &str, next_seq: u64) {
        self.text.push_str(text);
        self.text.push('\n');
        self.begin_line(next_seq);
    }

    /// Puts `blanks` in place of `replaced` columns.
    pub(super) fn blank(&mut self, column: usize, replaced: usize, blanks: usize) {
        if column < self.line.width() {
            self.line.splice(column, replaced, &" ".repeat(blanks), blanks);
            self.line.truncate(MAX_EDITABLE_COLUMNS);
        }
    }

    pub(super) fn erase_from(&mut self, column: usize) {
        let standing = self.marker.filter(|marker| !marker.cursor_returned && column > marker.start);
        self.marker = standing.map(|marker| Marker { is_disturbed: true, ..marker });
        self.line.truncate(column);
    }

    pub(super) fn erase_below(&mut self) {
        self.below.clear();
    }

    /// Moves to the next line, whose first byte has the number `seq`.
    pub(super) fn down(&mut self, seq: u64) {
        // A line that held only a marker was never output.
        if self.marker.take().is_none_or(|marker| marker.start > 0) {
            self.line.finish(&mut self.text);
            self.text.push('\n');
        }
        if let Some(line) = self.below.pop() {
            self.line = line.into();
        }
        self.begin_line(seq);
    }

    fn begin_line(&mut self, seq: u64) {
        self.is_after_text = false;
        self.is_line_answered = false;
        if self.line_seqs.len() == NUMBERED_LINES {
            self.line_seqs.pop_front();
        }
        self.line_seqs.push_back((self.end(), seq));
    }

    /// How many of the `wanted` lines above can be rewritten.
    pub(super) fn reachable(&self, wanted: usize) -> usize {
        let text = self.since(self.frozen_to);
        let text = super::tail(text, MAX_REWRITABLE_BYTES);
        let whole_lines = text.ends_with('\n');
        let lines = memchr::memrchr_iter(b'\n', text.as_bytes()).take(wanted + 1).count();
        let cut = usize::from(text.len() < self.since(self.frozen_to).len());
        if whole_lines { lines.saturating_sub(cut).min(wanted) } else { 0 }
    }

    /// Moves to the line above, which must be reachable.
    pub(super) fn up(&mut self) {
        let mut left = String::new();
        self.line.finish(&mut left);
        self.below.push(left);
        self.text.pop();
        let start = self.text.rfind('\n').map_or(0, |end| end + 1);
        self.line = self.text.split_off(start).into();
        let end = self.end();
        self.rewound_to = Some(self.rewound_to.map_or(end, |lowest| lowest.min(end)));
        self.line_seqs.retain(|(start, _)| *start <= end);
        self.marker = None;
    }

    /// Finishes all that is drawn, and starts afresh under it.
    pub(super) fn turn(&mut self, seq: u64) {
        let blank = self.below.iter().take_while(|line| line.trim().is_empty()).count();
        self.below.drain(..blank);
        while !self.below.is_empty() || !self.line.shown(0).is_empty() {
            self.down(seq);
        }
        self.line.truncate(0);
        self.frozen_to = self.end();
        self.turned_at = Some(self.end());
    }

    /// Finishes the current line as `text`, which had no line end of its own.
    pub(super) fn end_unended_line(&mut self, text: String, seq: u64) {
        self.line = text.into();
        self.down(seq);
        self.after_unended_line = Some(self.end());
    }
}
