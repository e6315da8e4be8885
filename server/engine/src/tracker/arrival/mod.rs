//! Whether the keys of a line have reached the device, judged by their echo.
//!
//! A lost key makes another command, so Enter waits for this verdict. Unlike `echo.rs`, which only has to find where the
//! output starts, it counts every key and every blank. An exact echo is recognised as it comes, at no cost in time.
//! Anything else is weighed once, when the console has fallen silent.

mod likeness;
mod rows;

use std::time::Instant;

pub use likeness::LetterPairs;
use likeness::{TELLING_BYTES, is_damaged_copy, is_other_form, is_scrolled, is_subsequence, window};
use rows::{Break, Rows, widen};

use crate::dialect::{Dialects, Kind};
use crate::text::Parser;

/// How many pieces of an echo are kept. An editor that repaints makes one for each key.
const MAX_PIECES: usize = 256;
/// A row may be this much longer than what was typed.
const SPARE_ROW_BYTES: usize = 1024;
/// A line narrower than this neither wraps nor scrolls.
const NARROWEST_COLUMNS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Whole,
    /// It is whole, but other output came first, and no prompt after that. An earlier command may still be printing.
    WholeAfterText,
    /// It scrolls, is repainted or has another form, and nothing that can be read of it is wrong.
    Unreadable,
    /// Keys are missing or wrong.
    Damaged,
    /// Only its start has come.
    Partial,
    Nothing,
}

pub struct Arrival {
    rows: Rows,
    seen: Seen,
    changed_at: Instant,
}

/// What the finished rows have shown. All its text is widened.
#[derive(Default)]
struct Seen {
    typed: String,
    prompt: String,
    /// How much of `typed` the rows have shown, in order and letter for letter.
    matched: usize,
    /// The last character of a row that a bare carriage return ended. If the next row starts with it, that is taken for
    /// a repeat, or it could stand in for a lost key.
    wrapped_at: Option<char>,
    /// The rows that were neither blank nor log messages, without the prompt.
    pieces: Vec<String>,
    has_other_text: bool,
    has_jumped: bool,
    has_wrapped: bool,
    /// The device has broken the line or moved the cursor, as only a line editor does.
    is_edited: bool,
    /// A piece has come since this was last taken.
    is_changed: bool,
}

impl Arrival {
    /// An escape sequence that `parser` is in the middle of is not echo.
    pub fn new(typed: &str, prompt: &str, parser: &Parser, now: Instant) -> Self {
        let seen = Seen { typed: widen(typed.as_bytes()), prompt: widen(prompt.as_bytes()), ..Seen::default() };
        Self { rows: Rows::new(parser.fork(), max_row_bytes(&seen.typed)), seen, changed_at: now }
    }

    /// More is typed, so that the line becomes `typed`.
    pub fn extend_to(&mut self, typed: &str) {
        self.seen.typed = widen(typed.as_bytes());
        self.rows.allow(max_row_bytes(&self.seen.typed));
    }

    pub fn feed(&mut self, bytes: &[u8], dialects: &Dialects, now: Instant) {
        let length_before = self.rows.current().len();
        self.rows.feed(bytes, &mut |row, how| self.seen.take(row, how, dialects));
        // Log messages that never pause must not put the verdict off for ever.
        let row = self.rows.current();
        let has_grown = row.len() != length_before && !row.is_empty();
        if std::mem::take(&mut self.seen.is_changed) || has_grown && !dialects.is(Kind::Log, row) {
            self.changed_at = now;
        }
    }

    /// Counts the silence from now, because keys have just been sent.
    pub fn restart_silence(&mut self, now: Instant) {
        self.changed_at = now;
    }

    /// When the echo last changed.
    pub fn changed_at(&self) -> Instant {
        self.changed_at
    }

    pub fn is_edited(&self) -> bool {
        self.seen.is_edited
    }

    /// Whether so much has come that nothing later can be the echo of a line that already has its Enter.
    pub fn is_past(&self) -> bool {
        self.seen.has_other_text || self.seen.matched == self.seen.typed.len() || self.seen.pieces.len() == MAX_PIECES
    }

    /// The verdict if the echo is exact. `line` is what stands between a prompt and the cursor, if a prompt opens the
    /// cursor's line.
    pub fn exact(&self, line: Option<&str>) -> Option<Verdict> {
        let Seen { typed, matched, .. } = &self.seen;
        if line.is_some_and(|line| line.len() <= typed.len() && widen(line.as_bytes()) == *typed) {
            return Some(Verdict::Whole);
        }
        let row = self.rows.current();
        let is_whole = match self.seen.after_prompt(row) {
            Some(repainted) => repainted == typed,
            None => self.seen.newly_shown(row) == &typed[*matched..],
        };
        let verdict = if self.seen.has_other_text { Verdict::WholeAfterText } else { Verdict::Whole };
        (is_whole && !self.seen.has_jumped).then_some(verdict)
    }

    /// The verdict on an echo that is not exact. If `was_each_key_answered`, that vouches for what cannot be read.
    pub fn weigh(&self, line: Option<&str>, was_each_key_answered: bool) -> Verdict {
        let Seen { typed, has_jumped, has_wrapped, is_edited, .. } = &self.seen;
        let row = self.rows.current();
        let last = self.seen.after_prompt(row).unwrap_or(self.seen.newly_shown(row));
        let last = Some(last).filter(|row| !row.trim().is_empty());
        let pieces: Vec<_> = self.seen.pieces.iter().map(String::as_str).chain(last).collect();
        let line = line.map(|line| widen(line.as_bytes())).filter(|line| !line.is_empty());
        if line.as_ref().is_some_and(|line| is_other_form(line, typed)) {
            return Verdict::Unreadable;
        }
        // A character may be two columns wide, so a cursor that jumps among such characters cannot be followed.
        if *has_jumped && !typed.is_ascii() {
            return Verdict::Unreadable;
        }
        if let Some(verdict) = line.and_then(|line| self.seen.weigh_line(&line)) {
            return verdict;
        }
        if is_other_form(&pieces.concat(), typed) {
            return Verdict::Unreadable;
        }
        let pairs = LetterPairs::of(typed);
        let is_damaged = |piece: &&str| {
            let shown = window(piece);
            let is_like = is_damaged_copy(shown, typed) || shown.len() >= TELLING_BYTES && pairs.make_up(shown);
            is_like && !typed.contains(shown)
        };
        let covered = self.seen.covered_by(&pieces);
        // A line that only wraps is all there to be read.
        let may_be_hidden = *is_edited && !pieces.is_empty() && (*has_jumped || !has_wrapped);
        if pieces.iter().any(is_damaged) {
            Verdict::Damaged
        } else if covered >= typed.trim_end().len() || may_be_hidden && was_each_key_answered {
            Verdict::Unreadable
        } else if last.is_some_and(|row| row.len() >= TELLING_BYTES && typed.ends_with(row)) && covered > 0 {
            // Its start and its end have come, but not all that is between them.
            Verdict::Damaged
        } else if covered > 0 {
            Verdict::Partial
        } else if last.is_some_and(|row| is_subsequence(row, typed)) || *has_jumped && !pieces.is_empty() {
            Verdict::Damaged
        } else {
            Verdict::Nothing
        }
    }

    /// Whether an echo that came after Enter shows another line. The rows may as well be the output of a device with
    /// no echo, so they must be very like the command, and unless the device `is_known_to_echo`, be more
    /// than a repeat of some of its words.
    pub fn was_damaged(&self, is_known_to_echo: bool) -> bool {
        let Seen { typed, pieces, has_jumped, .. } = &self.seen;
        // A device that answers `?` at once may not echo it.
        let mut rest = typed.trim_end_matches(['?', ' ']).trim_start();
        for piece in pieces.iter().filter(|_| !has_jumped) {
            let shown = piece.trim_end_matches(['?', ' ']).trim_start();
            let is_full_row = shown.len() >= NARROWEST_COLUMNS;
            match rest.strip_prefix(shown) {
                Some(after) if is_full_row || after.is_empty() => rest = after.trim_start(),
                _ if is_scrolled(shown, rest) || is_other_form(shown, rest) || is_other_form(piece, rest) => break,
                _ => {
                    let same_row = &rest[..rest.ceil_char_boundary(shown.len() + TELLING_BYTES)];
                    let is_arguments = rest.split_once(' ').is_some_and(|(_, after)| is_subsequence(shown, after));
                    let has_whole_words = shown.split(' ').all(|word| rest.split(' ').any(|typed| typed == word));
                    let is_copy = is_damaged_copy(shown, rest) || is_full_row && is_damaged_copy(shown, same_row);
                    return is_copy && (is_known_to_echo || !(is_arguments || has_whole_words));
                }
            }
        }
        false
    }
}

/// A device may show every key twice.
fn max_row_bytes(typed: &str) -> usize {
    typed.len() * 2 + SPARE_ROW_BYTES
}

impl Seen {
    fn take(&mut self, row: &str, how: Break, dialects: &Dialects) {
        self.has_jumped |= how == Break::Jump;
        self.has_wrapped |= how == Break::Wrap;
        let repainted = self.after_prompt(row);
        let text = repainted.unwrap_or(row);
        if how == Break::Back {
            self.is_edited = true;
            return self.keep(text);
        }
        if repainted.is_some() {
            self.matched = 0;
            self.wrapped_at = None;
            self.has_other_text = false;
        }
        let new = self.newly_shown(text);
        let wanted = &self.typed[self.matched..];
        let shared: usize = new
            .chars()
            .zip(wanted.chars())
            .take_while(|(shown, key)| shown == key)
            .map(|(key, _)| key.len_utf8())
            .sum();
        let rest = &new[shared..];
        self.wrapped_at = text.chars().next_back().filter(|_| how == Break::Return);
        if rest.trim().is_empty() {
            self.matched += shared;
            self.is_edited |= shared > 0;
            self.keep(new);
        } else if dialects.is(Kind::Log, new) {
            // A message that starts like our next keys is still only a message.
        } else if dialects.is(Kind::Log, rest) {
            self.matched += shared;
            self.keep(&new[..shared]);
        } else {
            // A message of no known shape may have run into the echo, and then the next row goes on from there.
            if shared >= TELLING_BYTES.min(wanted.len() / 4).max(2) {
                self.matched += shared;
            }
            self.has_other_text = true;
            self.keep(text);
        }
    }

    fn keep(&mut self, piece: &str) {
        if piece.trim().is_empty() {
            return;
        }
        self.is_changed = true;
        // An editor that repaints at each key shows the last piece again, a little longer.
        self.pieces.pop_if(|last| piece.len() > last.len() && piece.starts_with(last.as_str()));
        if self.pieces.len() == MAX_PIECES {
            self.pieces.remove(0);
        }
        self.pieces.push(piece.to_owned());
    }

    /// The rest of a row that shows the prompt again, unless that is a part of what was typed.
    fn after_prompt<'a>(&self, row: &'a str) -> Option<&'a str> {
        let is_typed = self.typed[self.matched..].starts_with(row);
        let bare = || (row == self.prompt.trim_end()).then_some("");
        row.strip_prefix(&self.prompt).or_else(bare).filter(|_| !self.prompt.is_empty() && !is_typed)
    }

    /// The row without a repeat of the last row's end, or the prompt's own last blank if that came after our keys.
    fn newly_shown<'a>(&self, row: &'a str) -> &'a str {
        let may_end_prompt = self.matched == 0 && !self.prompt.ends_with(' ') && !self.typed.starts_with(' ');
        self.wrapped_at.or(may_end_prompt.then_some(' ')).and_then(|old| row.strip_prefix(old)).unwrap_or(row)
    }

    /// The verdict from what stands after the prompt on the cursor's line, unless that is a window on a longer line.
    fn weigh_line(&self, line: &str) -> Option<Verdict> {
        let is_last_window = line.len() >= NARROWEST_COLUMNS && self.typed.ends_with(line);
        let is_like = is_subsequence(line, &self.typed) || LetterPairs::of(&self.typed).make_up(line);
        if is_scrolled(line, &self.typed) || is_last_window || self.has_jumped && !is_like {
            None
        } else if self.typed.starts_with(line) {
            Some(Verdict::Partial)
        } else {
            Some(Verdict::Damaged)
        }
    }

    /// How much of what was typed the pieces show with no gap, but for what has scrolled out of sight.
    fn covered_by(&self, pieces: &[&str]) -> usize {
        let mut covered = 0;
        for piece in pieces {
            let is_scrolled = is_scrolled(piece, &self.typed);
            let within_reach = |text: &str| {
                let limit = if is_scrolled { self.typed.len() } else { covered + text.len() };
                Some(self.typed[..self.typed.floor_char_boundary(limit)].rfind(text)? + text.len())
            };
            let forms = if is_scrolled { [window(piece), window(piece).trim()] } else { [piece, piece.trim_end()] };
            covered = forms.into_iter().filter_map(within_reach).fold(covered, usize::max);
        }
        covered
    }
}
