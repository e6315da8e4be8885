//! Finds where a command's echo ends and its output begins.
//!
//! No prompt counts before the echo has ended, and the echo is not output. It may wrap, scroll, be repainted, be
//! completed, be split by log lines, come twice or not come at all, so it is matched loosely. Blanks are ignored
//! throughout, since wrapping adds them.

use super::arrival::LetterPairs;
use crate::dialect::{Dialects, Kind};
use crate::text::Page;

/// Past this many lines that are neither echo nor log, the echo is not coming.
const MAX_OTHER_LINES: usize = 64;
/// On a device that may not echo, less of the command than this may as well be its answer.
const MIN_PARTIAL_BYTES: usize = 12;
/// A line that scrolls sideways has a mark such as `$` at either end, and fills at least half of the usual width.
const SCROLL_MARK_BYTES: usize = 2;
const USUAL_COLUMNS: usize = 80;

/// Whether a device shows what is typed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Echoing {
    #[default]
    Unknown,
    Yes,
    No,
}

pub struct Echo {
    words: Vec<String>,
    /// The command and the prompt, without blanks.
    typed: String,
    prompt: String,
    /// What stood on the line before we typed, without blanks.
    before: String,
    /// The offset of that line, and of its end at the time.
    line_start: u64,
    typed_at: u64,
    echoing: Echoing,
    progress: EchoProgress,
}

#[derive(Default)]
struct EchoProgress {
    /// The offset of the next line to read.
    next_line: u64,
    output_from: u64,
    /// How much of `typed` has been seen.
    matched: usize,
    /// How much of it opened a line that went on as something else.
    cut_off: usize,
    /// The count of lines that were not echo. Before it is whole, log messages do not count.
    other_lines: usize,
    is_whole: bool,
    /// The echo was checked before Enter, and the cursor was then on the line at this offset, which had text or not.
    entered_on: Option<(u64, bool)>,
    /// Nothing later can be echo.
    is_over: bool,
}

/// A finished line that may be part of the echo.
struct Candidate<'a> {
    /// Without the prompt.
    text: &'a str,
    /// The same without blanks.
    squeezed: String,
    /// It is the line that we typed on.
    is_first: bool,
    has_prompt: bool,
}

impl Echo {
    pub fn new(text: &str, prompt: &str, page: &Page, echoing: Echoing) -> Self {
        let mut echo = Self {
            words: Vec::new(),
            typed: String::new(),
            prompt: squeeze(prompt),
            before: squeeze(page.line()),
            line_start: page.end(),
            typed_at: page.line_end(),
            echoing,
            progress: EchoProgress::default(),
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
        self.progress = EchoProgress { next_line: self.line_start, output_from: self.typed_at, ..Default::default() };
    }

    /// Whether the cursor is still on the line that we typed on.
    pub fn is_on_typed_line(&self, page: &Page) -> bool {
        page.end() <= self.progress.entered_on.map_or(self.line_start, |(offset, _)| offset)
    }

    /// All that shows is known to be echo, or to have come before it, and Enter is sent now.
    pub fn vouch(&mut self, page: &Page) {
        self.echoing = Echoing::Yes;
        self.progress = EchoProgress {
            next_line: page.end(),
            output_from: page.line_end(),
            matched: self.typed.len(),
            entered_on: Some((page.end(), !page.line().trim().is_empty())),
            ..EchoProgress::default()
        };
    }

    pub fn output_from(&self) -> u64 {
        self.progress.output_from
    }

    pub fn is_whole(&self) -> bool {
        self.progress.is_whole
    }

    /// Whether nothing later can be echo.
    pub fn is_over(&self) -> bool {
        self.progress.is_over
    }

    /// Whether any of the echo was seen.
    pub fn has_begun(&self) -> bool {
        let least = if self.echoing == Echoing::Yes { 1 } else { MIN_PARTIAL_BYTES };
        self.progress.is_whole || self.progress.matched >= least
    }

    /// Whether anything was typed that could be echoed.
    pub fn has_text(&self) -> bool {
        !self.typed.is_empty()
    }

    /// Whether lines have come that are neither echo nor log messages.
    pub fn has_other_lines(&self) -> bool {
        self.progress.other_lines > 0
    }

    /// Whether the unfinished `line` is no more than the echo so far.
    pub fn explains(&self, line: &str) -> bool {
        let shown = squeeze(self.without_prompt(line, true));
        self.typed.contains(&shown) || shown.len() <= self.typed.len() && self.resembles(&shown)
    }

    /// Stops looking, because the page is about to forget where it began.
    pub fn stop(&mut self) {
        self.progress.is_over = true;
    }

    /// Reads the lines that are new, or that were rewritten from `rewound_to` on.
    pub fn follow(&mut self, page: &Page, rewound_to: Option<u64>, dialects: &Dialects) {
        if let Some(offset) = rewound_to {
            if offset < self.progress.output_from && page.start() <= self.line_start {
                self.restart();
            }
            self.progress.next_line = self.progress.next_line.min(offset);
        }
        while !self.progress.is_over {
            let start = self.progress.next_line;
            let Some((line, _)) = page.since(start).split_once('\n') else { return };
            self.progress.next_line += line.len() as u64 + 1;
            if self.read(line, start == self.line_start, dialects) {
                self.progress.output_from = self.progress.next_line;
            }
        }
    }

    /// Returns whether the line is part of the echo.
    fn read(&mut self, line: &str, is_first: bool, dialects: &Dialects) -> bool {
        let text = self.without_prompt(line, is_first);
        let candidate = Candidate { text, squeezed: squeeze(text), is_first, has_prompt: text.len() < line.len() };
        if let Some((_, had_text)) = self.progress.entered_on.filter(|_| !self.progress.is_whole) {
            self.progress.is_whole = true;
            if had_text || candidate.squeezed.is_empty() {
                return true;
            }
        }
        if !self.progress.is_whole {
            return self.read_while_expected(&candidate, dialects);
        }
        if self.progress.other_lines < MAX_OTHER_LINES && dialects.is(Kind::Log, line) {
            self.progress.other_lines += 1;
            return false;
        }
        // Some devices paint the whole line once more.
        let is_repaint = candidate.has_prompt && self.has_text() && candidate.squeezed == self.typed;
        self.progress.is_over = !is_repaint;
        is_repaint
    }

    fn read_while_expected(&mut self, line: &Candidate, dialects: &Dialects) -> bool {
        if line.is_first && !self.has_text() {
            self.progress.is_whole = true;
            return true;
        }
        if line.squeezed.is_empty() {
            return line.is_first;
        }
        if self.take_exact_part(line, dialects) {
            return self.has_begun();
        }
        if self.is_rest_after_message(line) {
            self.progress.is_whole = true;
            return true;
        }
        if dialects.is(Kind::Log, line.text) {
            return false;
        }
        if line.is_first {
            self.progress.cut_off = consume(line.text, &self.typed).0;
        }
        // A wrap that is only a carriage return leaves the last row in the prompt's place.
        let is_overwritten = line.is_first && !line.has_prompt;
        let is_last_row = is_overwritten && self.typed.ends_with(&line.squeezed);
        if self.is_under_way(line) && self.may_be_next() && (self.is_garbled_echo(line) || is_last_row) {
            self.progress.is_whole = true;
            return true;
        }
        if is_overwritten && !self.before.is_empty() {
            self.progress.output_from = self.line_start;
        }
        self.progress.other_lines += 1;
        self.progress.is_over = self.progress.other_lines > MAX_OTHER_LINES;
        // On a device that echoes, whatever stands where we typed is not output.
        line.is_first && self.echoing == Echoing::Yes
    }

    /// Whether the line stands where an echo starts, or follows a part of it.
    fn is_under_way(&self, line: &Candidate) -> bool {
        line.is_first || line.has_prompt || self.progress.matched > 0
    }

    /// Whether nothing has yet come that speaks against an echo.
    fn may_be_next(&self) -> bool {
        self.progress.other_lines == 0 && self.echoing != Echoing::No
    }

    /// Notes a line that holds, letter for letter, the next part of what was typed. Returns whether it does.
    fn take_exact_part(&mut self, line: &Candidate, dialects: &Dialects) -> bool {
        let is_under_way = self.is_under_way(line);
        if !(is_under_way || self.may_be_next() || self.echoing == Echoing::Yes) {
            return false;
        }
        let matched = self.progress.matched;
        // The line may go on from the last, start again, or repeat the character at which it wrapped.
        let last_matched = self.typed.floor_char_boundary(matched.saturating_sub(1));
        for from in [matched, 0, last_matched] {
            let (length, rest) = consume(line.text, &self.typed[from..]);
            // A device that answers `?` at once may not echo it.
            let is_whole = matches!(&self.typed[from + length..], "" | "?");
            let ends_line = || rest.is_empty() || rest == "?" || dialects.is(Kind::Log, rest);
            if length > 0 && (is_whole || is_under_way) && ends_line() {
                self.progress.matched = from + length;
                self.progress.is_whole = is_whole;
                return true;
            }
        }
        false
    }

    /// Whether a message of no known shape ran into the echo, and this line is the rest of it.
    fn is_rest_after_message(&self, line: &Candidate) -> bool {
        let missing = self.typed.strip_suffix(&line.squeezed);
        self.progress.cut_off > 0 && missing.is_some_and(|start| start.len() <= self.progress.cut_off)
    }

    fn is_garbled_echo(&self, line: &Candidate) -> bool {
        let shown = &line.squeezed;
        let is_starred = self.echoing == Echoing::Yes && shown.bytes().all(|byte| byte == b'*');
        is_starred
            || shown.eq_ignore_ascii_case(&self.typed)
            || self.is_completed(line.text)
            || self.is_repainted(shown)
            || self.is_scrolled(shown)
    }

    /// Whether the device has written out each abbreviated word.
    fn is_completed(&self, text: &str) -> bool {
        text.split_whitespace().count() == self.words.len()
            && text.split_whitespace().zip(&self.words).all(|(word, typed)| word.starts_with(typed.as_str()))
    }

    /// Whether the whole command follows another prompt, or an earlier attempt at itself.
    fn is_repainted(&self, shown: &str) -> bool {
        shown.strip_suffix(&self.typed).is_some_and(|start| {
            start.ends_with(['#', '>', '$', '%', ']']) || self.typed.starts_with(start) || self.resembles(start)
        })
    }

    /// Whether the line is a window on a command that was too long for it.
    fn is_scrolled(&self, shown: &str) -> bool {
        let window = shown.trim_start_matches(['$', '<']).trim_end_matches(['$', '>']);
        if (MIN_PARTIAL_BYTES..shown.len()).contains(&window.len()) && self.typed.contains(window) {
            return true;
        }
        let room = self.prompt.len() + self.typed.len() + SCROLL_MARK_BYTES;
        let is_long_enough = self.echoing == Echoing::Yes || shown.len() * 2 >= room.min(USUAL_COLUMNS);
        shown.len() <= room && is_long_enough && self.resembles(shown)
    }

    fn resembles(&self, shown: &str) -> bool {
        LetterPairs::of(&[self.prompt.as_str(), &self.typed].concat()).make_up(shown)
    }

    fn without_prompt<'a>(&self, line: &'a str, is_first: bool) -> &'a str {
        let after_before = if is_first { strip(line, &self.before) } else { None };
        let mut text = after_before.or_else(|| strip(line, &self.prompt)).unwrap_or(line);
        // A repaint may bring the prompt again, unless the command itself starts like it.
        while let Some(rest) = strip(text, &self.prompt).filter(|_| !self.typed.starts_with(&self.prompt)) {
            text = rest;
        }
        text
    }
}

/// The text without any blanks.
pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect()
}

/// How many bytes of `wanted` open `text`, and the text after them. Blanks in `text` are skipped.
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

/// The text after `opening`, if it starts with all of that.
fn strip<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    let (length, rest) = consume(text, opening);
    (length == opening.len() && length > 0).then_some(rest)
}
