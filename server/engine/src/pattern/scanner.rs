//! Searches text that arrives in pieces, in bounded memory.
//!
//! The DFA sees each byte once and says where a match ends. Only then is a window of recent text searched for the
//! match's start and its groups.

use std::fmt;

use super::automaton::Position;
use super::{Effort, Pattern, Spans, cost};

/// The most text that a result holds.
const OUTPUT_BYTES: usize = 64 << 10;
/// At least one character, for `^` and `\b` to look back at.
const LOOK_BACK_BYTES: usize = 8;
const KEPT_BYTES: usize = OUTPUT_BYTES + LOOK_BACK_BYTES;
const WINDOW_BYTES: usize = 2 * OUTPUT_BYTES;
const PIECE_BYTES: usize = OUTPUT_BYTES / 4;
/// What a search for a match's start and its groups is charged, as its real cost is not known.
const SEARCH_COST: usize = 4 << 10;

/// How a search stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    Nothing,
    /// The text matches if it ends here, but more of it could change or undo the match.
    Tentative,
    /// No further text can change the match.
    Final,
}

/// A match in a stream.
///
/// Only the last 64 KiB of a match are kept. Of a longer one, `text` and `groups` are what the pattern matches within
/// those, or else all of them and empty groups.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Found {
    /// The byte offset of the match's end in all the text pushed.
    pub end: u64,
    pub text: String,
    /// From group 1. A group that took no part is empty.
    pub groups: Vec<String>,
    /// Up to 64 KiB of text that ends with the match.
    pub output: String,
    /// Whether text came before `output`.
    pub truncated: bool,
    /// The groups would have taken too long to work out, so this must not pass for a match.
    pub lacks_groups: bool,
}

/// Finds a pattern's leftmost match in a stream, reading each byte once.
pub struct Scanner {
    pattern: Pattern,
    /// Made by the first push.
    position: Option<Position>,
    scan: Scan,
    /// The latest text.
    window: String,
    window_start: u64,
    /// The best match that holds whatever follows it.
    confirmed: Option<Confirmed>,
    matches_at_end: bool,
}

enum Confirmed {
    EndsAt(u64),
    /// Taken before its text left the window.
    Saved(Found),
}

impl Scanner {
    pub fn new(pattern: &Pattern) -> Self {
        Self {
            pattern: pattern.clone(),
            position: None,
            scan: Scan::Nothing,
            window: String::new(),
            window_start: 0,
            confirmed: None,
            matches_at_end: false,
        }
    }

    /// Adds text, unless the match is already final. Nothing matches before the first push, which may be empty.
    pub fn push(&mut self, mut text: &str) -> Scan {
        if self.position.is_none() && self.scan != Scan::Final {
            self.position = self.pattern.0.automaton.start();
        }
        while self.scan != Scan::Final {
            let piece_bytes = (0..=PIECE_BYTES.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
            let (piece, rest) = text.split_at(piece_bytes);
            self.make_room(piece.len());
            self.scan = self.scan_piece(piece).unwrap_or(self.scan);
            text = rest;
            if text.is_empty() {
                break;
            }
        }
        if self.scan == Scan::Final {
            self.position = None;
        }
        self.scan
    }

    /// How much text to give [`push_charged`](Self::push_charged) at once, so that no call of it takes long.
    pub(crate) fn piece_bytes(&self) -> usize {
        cost::piece_bytes(self.pattern.0.width)
    }

    /// The same as [`push`](Self::push), and takes what that has cost from `effort`.
    pub(crate) fn push_charged(&mut self, text: &str, effort: &Effort) -> Scan {
        let growth = |scanner: &Self| scanner.position.as_ref().map(Position::growth).unwrap_or_default();
        let before = growth(self);
        let scan = self.push(text);
        let making = cost::of_making_states(before, growth(self), text.len(), self.pattern.0.width);
        effort.spend(text.len() + making + if scan == Scan::Nothing { 0 } else { SEARCH_COST });
        scan
    }

    /// Adds the start of `text`, and takes that off, until the effort is spent or the match is final.
    pub fn push_within(&mut self, text: &mut &str, effort: &Effort) -> Scan {
        loop {
            let (piece, rest) = text.split_at(text.floor_char_boundary(self.piece_bytes()));
            *text = rest;
            let scan = self.push_charged(piece, effort);
            if scan == Scan::Final || text.is_empty() || effort.is_spent() {
                return scan;
            }
        }
    }

    /// The match, if the text ended here.
    pub fn found(&self) -> Option<Found> {
        if self.matches_at_end {
            return Some(self.found_at(self.window.len()));
        }
        match self.confirmed.as_ref()? {
            Confirmed::EndsAt(end) => Some(self.found_at((end - self.window_start) as usize)),
            Confirmed::Saved(found) => Some(found.clone()),
        }
    }

    /// The last 64 KiB of the text that was scanned, and whether more came before.
    pub fn tail(&self) -> (String, bool) {
        self.output_before(self.window.len())
    }

    fn scan_piece(&mut self, piece: &str) -> Option<Scan> {
        let automaton = &self.pattern.0.automaton;
        let position = self.position.as_mut()?;
        if let Some(offset) = automaton.advance(position, piece.as_bytes()) {
            self.confirmed = Some(Confirmed::EndsAt(self.window_start + (self.window.len() + offset) as u64));
        }
        self.window.push_str(piece);
        let outlook = automaton.outlook(position, self.confirmed.is_some())?;
        self.matches_at_end = outlook.matches_at_end;
        Some(if outlook.settled && !self.next_character_matters() {
            Scan::Final
        } else if self.matches_at_end || self.confirmed.is_some() {
            Scan::Tentative
        } else {
            Scan::Nothing
        })
    }

    /// The DFA knows only where a match ends. In `ab$|b` or `a(\b)?` its start or groups hang on what follows.
    fn next_character_matters(&self) -> bool {
        if !self.matches_at_end || !self.pattern.0.automaton.has_assertions() {
            return false;
        }
        let text = &self.window[start_of_last(searched_bytes(&self.pattern) + LOOK_BACK_BYTES, &self.window)..];
        let as_it_stands = self.spans(text, text.len());
        ["\n", " ", "a"].iter().any(|next| self.spans(&[text, next].concat(), text.len()) != as_it_stands)
    }

    fn make_room(&mut self, bytes: usize) {
        if self.window.len() + bytes <= WINDOW_BYTES {
            return;
        }
        if let Some(Confirmed::EndsAt(end)) = self.confirmed {
            self.confirmed = Some(Confirmed::Saved(self.found_at((end - self.window_start) as usize)));
        }
        let cut = start_of_last(KEPT_BYTES, &self.window);
        self.window.drain(..cut);
        self.window_start += cut as u64;
    }

    fn found_at(&self, end: usize) -> Found {
        let (output, truncated) = self.output_before(end);
        let slice = |range| self.window.get(range).map(str::to_owned).unwrap_or_default();
        let spans = self.spans(&self.window, end);
        let lacks_groups = spans.as_ref().is_some_and(|spans| spans.groups.is_none());
        let (text, groups) = match spans {
            Some(Spans { whole, groups }) => {
                (slice(whole), groups.into_iter().flatten().map(|group| group.map(slice).unwrap_or_default()).collect())
            }
            None => (output.clone(), vec![String::new(); self.pattern.0.group_count]),
        };
        Found { end: self.window_start + end as u64, text, groups, output, truncated, lacks_groups }
    }

    /// Searches a fixed length before `end`, so that the result does not depend on when the window was cut.
    fn spans(&self, text: &str, end: usize) -> Option<Spans> {
        let start = start_of_last(searched_bytes(&self.pattern), &text[..end]);
        self.pattern.capture_within(text, start..end).filter(|spans| spans.whole.end == end)
    }

    fn output_before(&self, end: usize) -> (String, bool) {
        let start = start_of_last(OUTPUT_BYTES, &self.window[..end]);
        (self.window[start..end].to_owned(), start > 0 || self.window_start > 0)
    }
}

/// How far before a match's end its start is searched for.
pub(super) fn searched_bytes(pattern: &Pattern) -> usize {
    pattern.0.longest_match.map_or(OUTPUT_BYTES, |longest| longest.min(OUTPUT_BYTES))
}

/// Where the longest suffix of at most `bytes` starts.
fn start_of_last(bytes: usize, text: &str) -> usize {
    (text.len().saturating_sub(bytes)..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())
}

impl fmt::Debug for Scanner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scanner").field("pattern", &self.pattern).field("scan", &self.scan).finish_non_exhaustive()
    }
}
