//! Finds where a command's echo ends and its output begins.
//!
//! An echo may wrap, scroll, be repainted, be completed, be split by log lines, come twice or not come at all. Blanks
//! are ignored throughout, since wrapping adds them.

use std::collections::HashSet;

use crate::dialect::{Dialects, Kind};
use crate::text::Page;

/// Past this many lines that are neither echo nor log, the echo is not coming.
const MAX_STRAY_LINES: usize = 64;
/// On a device that may not echo, less of the command than this may as well be its answer.
const MIN_PARTIAL_BYTES: usize = 12;
/// The share of a scrolled or garbled line's letter pairs that must occur in what was typed.
const MIN_LIKENESS: f32 = 0.7;

pub struct Echo {
    words: Vec<String>,
    typed: String,
    prompt: String,
    /// What stood on the line before we typed.
    before: String,
    /// The offset of that line, and of its end at the time.
    origin: u64,
    typed_at: u64,
    /// Whether this device has echoed before, if known.
    expected: Option<bool>,
    progress: Progress,
}

#[derive(Default)]
struct Progress {
    next_line: u64,
    output_from: u64,
    /// How much of `typed` has been seen.
    matched: usize,
    /// How much of it opened a line that went on as something else.
    cut_off: usize,
    strays: usize,
    confirmed: bool,
    /// Nothing later can be echo.
    settled: bool,
}

impl Echo {
    pub fn new(text: &str, prompt: &str, page: &Page, expected: Option<bool>) -> Self {
        let (origin, typed_at) = (page.end(), page.end() + page.line().len() as u64);
        let mut echo = Self {
            words: Vec::new(),
            typed: String::new(),
            prompt: squeeze(prompt),
            before: squeeze(page.line()),
            origin,
            typed_at,
            expected,
            progress: Progress::default(),
        };
        echo.retype(text);
        echo
    }

    /// Starts again, looking for `text`.
    pub fn retype(&mut self, text: &str) {
        self.words = text.split_whitespace().map(str::to_owned).collect();
        self.typed = squeeze(text);
        self.restart();
    }

    fn restart(&mut self) {
        self.progress = Progress { next_line: self.origin, output_from: self.typed_at, ..Progress::default() };
    }

    pub fn origin(&self) -> u64 {
        self.origin
    }

    pub fn output_from(&self) -> u64 {
        self.progress.output_from
    }

    pub fn is_confirmed(&self) -> bool {
        self.progress.confirmed
    }

    /// Whether any of the echo was seen.
    pub fn has_begun(&self) -> bool {
        let least = if self.expected == Some(true) { 1 } else { MIN_PARTIAL_BYTES };
        self.progress.confirmed || self.progress.matched >= least
    }

    pub fn has_text(&self) -> bool {
        !self.typed.is_empty()
    }

    /// Whether lines have come that are neither echo nor log messages.
    pub fn has_strays(&self) -> bool {
        self.progress.strays > 0
    }

    /// Whether the unfinished `line` is no more than the echo so far.
    pub fn explains(&self, line: &str) -> bool {
        let shown = squeeze(self.without_prompt(line, true));
        self.typed.contains(&shown) || shown.len() <= self.typed.len() && self.resembles(&shown)
    }

    /// Stops looking, because the page is about to forget where it began.
    pub fn settle(&mut self) {
        self.progress.settled = true;
    }

    pub fn follow(&mut self, page: &Page, rewound_to: Option<u64>, dialects: &Dialects) {
        if rewound_to.is_some_and(|offset| offset < self.progress.output_from) && page.start() <= self.origin {
            self.restart();
        }
        self.progress.next_line = self.progress.next_line.min(rewound_to.unwrap_or(u64::MAX));
        while !self.progress.settled {
            let start = self.progress.next_line;
            let Some((line, _)) = page.since(start).split_once('\n') else { return };
            self.progress.next_line += line.len() as u64 + 1;
            if self.read(line, start == self.origin, dialects) {
                self.progress.output_from = self.progress.next_line;
            }
        }
    }

    /// Returns whether the line is part of the echo.
    fn read(&mut self, line: &str, first: bool, dialects: &Dialects) -> bool {
        let text = self.without_prompt(line, first);
        let prompted = text.len() < line.len();
        let shown = squeeze(text);
        if self.progress.confirmed {
            if self.progress.strays < MAX_STRAY_LINES && dialects.is(Kind::Log, line) {
                self.progress.strays += 1;
                return false;
            }
            // Some devices paint the whole line once more.
            self.progress.settled = !(prompted && !shown.is_empty() && shown == self.typed);
            return !self.progress.settled;
        }
        let is_log = |text: &str| dialects.is(Kind::Log, text);
        if self.typed.is_empty() && first {
            self.progress.confirmed = true;
            return true;
        }
        if shown.is_empty() {
            return first;
        }
        let in_place = first || prompted || (self.progress.strays == 0 && self.expected != Some(false));
        let matched = self.progress.matched;
        let overlap = self.typed.floor_char_boundary(matched.saturating_sub(1));
        for from in [matched, 0, overlap].into_iter().filter(|_| in_place || matched > 0 || self.expected == Some(true))
        {
            let (length, rest) = consume(text, &self.typed[from..]);
            // A device that answers `?` at once may not echo it.
            let whole = matches!(&self.typed[from + length..], "" | "?");
            let plausible = whole && (in_place || from == 0 || matched > 0) || first || prompted || matched > 0;
            if length > 0 && plausible && (rest.is_empty() || rest == "?" || is_log(rest)) {
                (self.progress.matched, self.progress.confirmed) = (from + length, whole);
                return self.has_begun();
            }
        }
        // A message of no known shape ran into the echo, and this is the rest.
        if self.progress.cut_off > 0
            && self.typed.strip_suffix(&shown).is_some_and(|start| start.len() <= self.progress.cut_off)
        {
            self.progress.confirmed = true;
            return true;
        }
        if is_log(text) {
            return false;
        }
        if first {
            self.progress.cut_off = consume(text, &self.typed).0;
        }
        let garbled = (first || prompted || matched > 0) && self.progress.strays == 0 && self.expected != Some(false);
        // A wrap that is only a carriage return leaves the last row in the prompt's place.
        let overwritten = first && !prompted;
        if garbled && (self.is_garbled_echo(text, &shown) || overwritten && self.typed.ends_with(&shown)) {
            self.progress.confirmed = true;
            return true;
        }
        if overwritten && !self.before.is_empty() {
            self.progress.output_from = self.origin;
        }
        self.progress.strays += 1;
        self.progress.settled = self.progress.strays > MAX_STRAY_LINES;
        // On a device that echoes, whatever stands where we typed is not output.
        first && self.expected == Some(true)
    }

    fn is_garbled_echo(&self, text: &str, shown: &str) -> bool {
        let completed = text.split_whitespace().count() == self.words.len()
            && text.split_whitespace().zip(&self.words).all(|(word, typed)| word.starts_with(typed.as_str()));
        let repeated = shown.strip_suffix(&self.typed).is_some_and(|start| {
            start.ends_with(['#', '>', '$', '%', ']']) || self.typed.starts_with(start) || self.resembles(start)
        });
        let hidden = self.expected == Some(true) && shown.bytes().all(|byte| byte == b'*');
        let window = shown.trim_start_matches(['$', '<']).trim_end_matches(['$', '>']);
        let windowed = (MIN_PARTIAL_BYTES..shown.len()).contains(&window.len()) && self.typed.contains(window);
        let room = self.prompt.len() + self.typed.len() + 2;
        let scrolled = shown.len() <= room && (self.expected == Some(true) || shown.len() * 2 >= room.min(80));
        completed
            || repeated
            || hidden
            || windowed
            || shown.eq_ignore_ascii_case(&self.typed)
            || scrolled && self.resembles(shown)
    }

    fn resembles(&self, shown: &str) -> bool {
        let line = [self.prompt.as_bytes(), self.typed.as_bytes()].concat();
        let known: HashSet<_> = line.windows(2).collect();
        let pairs = shown.as_bytes().windows(2);
        let count = pairs.len();
        count > 0 && pairs.filter(|pair| known.contains(pair)).count() as f32 >= count as f32 * MIN_LIKENESS
    }

    fn without_prompt<'a>(&self, mut line: &'a str, first: bool) -> &'a str {
        let opening = if first && strip(line, &self.before).is_some() { &self.before } else { &self.prompt };
        line = strip(line, opening).unwrap_or(line);
        // A repaint may bring the prompt again, unless the command itself starts like it.
        while let Some(rest) = strip(line, &self.prompt).filter(|_| !self.typed.starts_with(&self.prompt)) {
            line = rest;
        }
        line
    }
}

pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect()
}

/// How many bytes of `wanted` open `text`, and the text after them.
fn consume<'a>(text: &'a str, wanted: &str) -> (usize, &'a str) {
    let mut rest = text.trim_start();
    for (length, character) in wanted.char_indices() {
        match rest.strip_prefix(character) {
            Some(after) => rest = after.trim_start(),
            None => return (length, rest),
        }
    }
    (wanted.len(), rest)
}

fn strip<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    let (length, rest) = consume(text, opening);
    (length == opening.len() && length > 0).then_some(rest)
}
