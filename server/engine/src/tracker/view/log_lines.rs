//! Keeps track of the last line that is neither blank nor a log message.
//!
//! Log messages land anywhere, also straight after a prompt, and the device does not print its prompt again. The line
//! that they cover is then still what the console is waiting at. Each finished line is examined once at most.

use crate::dialect::{Dialects, Kind};
use crate::text::{Page, head, tail};
use crate::tracker::shape::MAX_PROMPT_BYTES;

/// Of a longer line, the rules see only the end.
pub const MAX_LINE_BYTES: usize = MAX_PROMPT_BYTES * 2;
/// A message may go on for this many indented lines.
const MAX_INDENTED_LINES: usize = 8;
/// How many places in one line are tried as the start of a message.
const MAX_SPLITS: usize = 8;
/// What may end a prompt, a question or a pager's marker.
const ENDINGS: [char; 9] = ['#', '>', '$', '%', ']', ':', '?', ')', '-'];

/// A finished line that is neither blank nor a log message, without any message at its end.
pub struct PlainLine {
    pub offset: u64,
    pub seq: Option<u64>,
    pub text: String,
    /// Whether log messages, and not only blank lines, came after it.
    pub is_under_logs: bool,
}

/// Indented lines that may be the rest of a message above them.
struct Indented {
    last: PlainLine,
    count: usize,
}

/// What the new lines hold, read from the last one up to the first that is surely plain.
#[derive(Default)]
struct NewLines {
    plain: Option<PlainLine>,
    /// Those under `plain` that no message has claimed.
    indented: Option<Indented>,
    has_logs: bool,
    /// How many more indented lines the last message may have. `None` if there was no message and no blank line.
    indented_room: Option<usize>,
}

#[derive(Default)]
pub struct LogLines {
    examined_to: u64,
    last_plain: Option<PlainLine>,
    /// How many more indented lines may belong to the last message.
    indented_room: usize,
}

impl LogLines {
    /// Knows nothing of the lines before `offset`.
    pub fn starting_at(offset: u64) -> Self {
        Self { examined_to: offset, ..Self::default() }
    }

    pub fn examined_to(&self) -> u64 {
        self.examined_to
    }

    pub fn last_plain(&self) -> Option<&PlainLine> {
        self.last_plain.as_ref()
    }

    pub fn follow(&mut self, page: &Page, dialects: &Dialects) {
        let new = NewLines::read(page, self.examined_to, dialects);
        match (new.indented, new.plain) {
            (Some(indented), None) if indented.count <= self.indented_room => self.indented_room -= indented.count,
            (Some(Indented { last: plain, .. }), _) | (None, Some(plain)) => {
                self.last_plain = Some(plain);
                self.indented_room = 0;
            }
            (None, None) => {}
        }
        self.indented_room = new.indented_room.unwrap_or(self.indented_room);
        if let Some(older) = self.last_plain.as_mut().filter(|plain| plain.offset < self.examined_to) {
            older.is_under_logs |= new.has_logs;
        }
        self.examined_to = page.end();
    }
}

impl NewLines {
    fn read(page: &Page, from: u64, dialects: &Dialects) -> Self {
        let mut new = Self::default();
        for (offset, line) in page.lines_back(from) {
            if line.trim().is_empty() {
                new.indented_room.get_or_insert(0);
                if new.indented.is_some() {
                    break;
                }
            } else if dialects.is(Kind::Log, line) {
                let claimed = new.indented.take().map_or(0, |indented| indented.count);
                new.indented_room.get_or_insert(MAX_INDENTED_LINES - claimed);
                new.has_logs = true;
            } else {
                let before_log = text_before_log(line, dialects);
                let is_under_logs = new.has_logs || before_log.is_some();
                let plain = || PlainLine::new(before_log.unwrap_or(line), offset, is_under_logs, page);
                let has_room = new.indented.as_ref().is_none_or(|indented| indented.count < MAX_INDENTED_LINES);
                let may_go_on_message = line.starts_with(['\t', ' ']) && has_room && before_log.is_none();
                if !may_go_on_message || is_request(line, dialects) {
                    new.plain = Some(plain());
                    break;
                }
                new.indented.get_or_insert_with(|| Indented { last: plain(), count: 0 }).count += 1;
            }
        }
        new
    }
}

impl PlainLine {
    fn new(line: &str, line_offset: u64, is_under_logs: bool, page: &Page) -> Self {
        let text = tail(line, MAX_LINE_BYTES);
        let offset = line_offset + (line.len() - text.len()) as u64;
        Self { offset, seq: page.seq_of(offset), text: text.to_owned(), is_under_logs }
    }
}

/// The text before a log message that starts in the middle of `line`, after what may end a prompt or a pager's marker.
pub fn text_before_log<'a>(line: &'a str, dialects: &Dialects) -> Option<&'a str> {
    message_starts(line).find(|end| dialects.is(Kind::Log, &line[*end..])).map(|end| &line[..end])
}

/// The places in `line` where a prompt, a question or a marker may end, and a message start.
pub fn message_starts(line: &str) -> impl Iterator<Item = usize> {
    // A marker such as `--More--` ends with two dashes, and a single one is only a hyphen.
    let is_whole = |end: &usize| {
        let (before, after) = line.split_at(*end);
        !before.ends_with('-') || before.ends_with("--") && !after.starts_with('-')
    };
    let ends = head(line, MAX_PROMPT_BYTES).match_indices(ENDINGS).map(|(at, _)| at + 1).filter(is_whole);
    ends.take(MAX_SPLITS).map(|end| end + usize::from(line[end..].starts_with(' ')))
}

fn is_request(line: &str, dialects: &Dialects) -> bool {
    let kinds = [Kind::Question, Kind::Login, Kind::Password, Kind::NewPassword];
    kinds.into_iter().any(|kind| dialects.is(kind, line.trim_start()))
}
