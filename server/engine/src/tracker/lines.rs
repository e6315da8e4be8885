//! Follows finished lines, to know the last one that is not a log message. Each line is examined once at most.

use super::prompts::MAX_PROMPT_BYTES;
use crate::dialect::{Dialects, Kind};
use crate::text::{Page, tail};

/// A message may go on for this many indented lines.
const MAX_CONTINUATION_LINES: usize = 8;
const MAX_SPLITS: usize = 8;

/// The last finished line that is neither blank nor a log message, without any message at its end.
#[derive(Clone)]
pub struct Plain {
    pub offset: u64,
    pub seq: Option<u64>,
    pub text: String,
    /// Whether log messages, and not only blank lines, came after it.
    pub logs_follow: bool,
}

#[derive(Default)]
pub struct Lines {
    examined_to: u64,
    pub plain: Option<Plain>,
    /// How many more indented lines may belong to the last message.
    continuation_left: usize,
}

impl Lines {
    pub fn examined_to(&self) -> u64 {
        self.examined_to
    }

    /// Forgets all lines before `offset`.
    pub fn start_at(&mut self, offset: u64) {
        *self = Self { examined_to: offset, ..Self::default() };
    }

    pub fn follow(&mut self, page: &Page, dialects: &Dialects) {
        let (mut logs_follow, mut continuation_left) = (false, None);
        // The last of the indented lines that no message has claimed yet, and their count.
        let mut indented: Option<(Plain, usize)> = None;
        let mut found = None;
        for (offset, line) in page.lines_back(self.examined_to) {
            if line.trim().is_empty() {
                continuation_left.get_or_insert(0);
                if indented.is_some() {
                    break;
                }
            } else if dialects.is(Kind::Log, line) {
                let used = indented.take().map_or(0, |(_, count)| count);
                continuation_left.get_or_insert(MAX_CONTINUATION_LINES - used);
                logs_follow = true;
            } else {
                let before_log = before_log(line, dialects);
                let text = tail(before_log.unwrap_or(line), MAX_PROMPT_BYTES * 2);
                let offset = offset + (before_log.unwrap_or(line).len() - text.len()) as u64;
                let logs_follow = logs_follow || before_log.is_some();
                let plain = || Plain { offset, seq: page.seq_of(offset), text: text.to_owned(), logs_follow };
                let count = indented.as_ref().map_or(0, |(_, count)| *count);
                if !line.starts_with(['\t', ' ']) || count == MAX_CONTINUATION_LINES || before_log.is_some() {
                    found = Some(plain());
                    break;
                }
                indented.get_or_insert_with(|| (plain(), 0)).1 += 1;
            }
        }
        let continued = found.is_none() && indented.as_ref().is_some_and(|(_, count)| *count <= self.continuation_left);
        match (indented, found) {
            (Some((_, count)), _) if continued => self.continuation_left -= count,
            (Some((plain, _)), _) | (None, Some(plain)) => (self.plain, self.continuation_left) = (Some(plain), 0),
            (None, None) => {}
        }
        self.continuation_left = continuation_left.unwrap_or(self.continuation_left);
        if let Some(plain) = self.plain.as_mut().filter(|plain| plain.offset < self.examined_to) {
            plain.logs_follow |= logs_follow;
        }
        self.examined_to = page.end();
    }
}

/// The text before a log message that starts in the middle of `line`, after what may end a prompt or a pager's marker.
pub fn before_log<'a>(line: &'a str, dialects: &Dialects) -> Option<&'a str> {
    let start = crate::text::head(line, MAX_PROMPT_BYTES);
    let ends = start.match_indices(['#', '>', '$', '%', ']', ':', '?', ')', '-']).map(|(at, _)| at + 1);
    let ends = ends
        .filter(|end| !line[..*end].ends_with('-') || line[..*end].ends_with("--") && !line[*end..].starts_with('-'));
    let mut ends = ends.take(MAX_SPLITS).map(|end| end + usize::from(line[end..].starts_with(' ')));
    ends.find(|end| dialects.is(Kind::Log, &line[*end..])).map(|end| &line[..end])
}
