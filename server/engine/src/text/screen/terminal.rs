//! What controls and escape sequences do to the page.
//!
//! This is not a full terminal: it has no grid, and follows the cursor only as far as it takes to get the lines that a
//! person would read, in order. It also keeps the replies that terminal queries are owed, for the tracker to send or
//! drop.

use crate::text::escape::printable_prefix;
use crate::text::fold::{fold_before_repeat, fold_column};
use crate::text::modes::{CURSOR_KEYS_MODE, PASTE_MODE};
use crate::text::unended::Padded;
use crate::text::{Modes, Page, Size, Token};

/// A device that has not asked may draw as wide as this, whatever size we would report.
const COLUMNS: usize = Size::USUAL.columns as usize;
/// A device that addresses a row past this one is looking for the bottom.
const MAX_ROWS: usize = 200;
const MAX_REPLY_BYTES: usize = 128;

/// Numbers in escape sequences: private modes, and styles.
const OTHER_SCREEN_MODES: [usize; 3] = [47, 1047, 1049];
const PLAIN_STYLE: usize = 0;
const REVERSE_STYLE: usize = 7;
const UNREVERSE_STYLE: usize = 27;

#[derive(Default)]
pub struct Terminal {
    pub page: Page,
    /// The size that the device draws for.
    pub size: Size,
    pub offered_size: Size,
    pub modes: Modes,
    /// The row of the page's current line. The page follows the cursor only when something is drawn.
    pub row: usize,
    pub cursor_row: usize,
    /// How far below the size that we report the device has drawn.
    extra_rows: usize,
    /// How many lines have scrolled off the top. On a taller screen they would have moved the cursor down instead.
    scrolled_rows: usize,
    /// The pending move named a row, and did not count from the last one.
    pub absolute: bool,
    /// Until a device names a row, we cannot know which one it was on when we joined.
    pub knows_row: bool,
    /// The row and column that the device asked us to remember.
    saved: (usize, usize),
    pub printed: bool,
    reverse: bool,
    pub line_reversed: bool,
    pub other_screen: bool,
    /// The cursor was moved to a named row since a program last took the keypad or the other screen.
    pub addressed: bool,
    pub lines_since_addressed: usize,
    pub replies: Vec<u8>,
    pub probed_size: bool,
    /// The device has asked where the cursor is, on the current line.
    pub asked_on_line: bool,
    pub paste_began_on_line: bool,
    padded: Option<Padded>,
    /// Where text goes on if it comes next, because the last carriage return may only have folded the line.
    fold: Option<usize>,
    /// The same, if that text starts with this character.
    fold_before: Option<(usize, char)>,
}

impl Terminal {
    /// One in no mode, which goes on with this page.
    pub fn on(page: Page, offered_size: Size) -> Self {
        Self { page, offered_size, ..Self::default() }
    }

    pub fn apply(&mut self, token: Token, seq: u64) {
        // zsh clears the new row before it prints there, and prints nothing if its prompt just fills the last.
        let clears_row = matches!(token, Token::Csi([], b'K')) && self.persons_columns().is_some();
        let repeats = |(_, first): &(usize, char)| matches!(token, Token::Text(text) if text.starts_with(*first));
        let before_repeat = self.fold_before.take().filter(repeats).map(|(column, _)| column);
        if let Some(column) =
            self.fold.take().filter(|_| matches!(token, Token::Text(_)) || clears_row).or(before_repeat)
        {
            self.page.erase_from(column);
            self.page.move_to(column);
        }
        match token {
            Token::Text(text) if text.is_ascii() => self.print(text, seq),
            Token::Text(text) => text.split(char::is_control).for_each(|piece| self.print(piece, seq)),
            Token::Control(b'\t') => self.print("\t", seq),
            Token::Control(b'\r') => self.carriage_return(seq),
            Token::Control(0x08) => self.page.move_to(self.page.column().saturating_sub(1)),
            Token::Control(b'\n' | 0x0b | 0x0c) | Token::Escape(b'E' | b'D') => self.new_line(seq),
            Token::Escape(b'M') => self.cursor_row = self.cursor_row.saturating_sub(1),
            Token::Escape(b'7') => self.saved = (self.cursor_row, self.page.column()),
            Token::Escape(b'8') => self.restore(),
            Token::Escape(b'c') => {
                self.modes = Modes::default();
                self.other_screen = false;
                self.clear(seq);
            }
            Token::Escape(letter @ (b'=' | b'>')) => self.modes.has_keypad = letter == b'=',
            Token::Escape(b'Z') => self.reply("\x1b/Z"),
            Token::Csi([b'?', modes @ ..], action @ (b'h' | b'l')) => self.set_modes(modes, action == b'h'),
            Token::Csi(b">" | b">0", b'c') => self.reply("\x1b[>0;10;0c"),
            Token::Csi([b'<'..=b'?', ..], _) | Token::Control(_) | Token::Escape(_) | Token::Compound(..) => {}
            Token::Csi(parameters, action) => self.csi(parameters, action, seq),
        }
    }

    fn print(&mut self, text: &str, seq: u64) {
        if text.is_empty() {
            return;
        }
        self.follow_cursor(seq.saturating_sub(text.len() as u64));
        if self.page.column() == 0 {
            self.line_reversed = self.reverse;
        }
        self.page.print(text);
        self.note_printed(text);
    }

    pub fn is_on_fresh_line(&self) -> bool {
        self.page.is_on_fresh_line() && self.padded.is_none() && !self.absolute && self.row == self.cursor_row
    }

    /// Takes the lines of ASCII text with which `bytes` start, each ended by CR LF. Returns their length.
    pub fn add_plain_lines(&mut self, bytes: &[u8], seq: u64) -> usize {
        let text = str::from_utf8(bytes).ok().filter(|text| text.is_ascii()).unwrap_or_default();
        let mut done = 0;
        loop {
            let end = done + printable_prefix(&text.as_bytes()[done..]);
            let line = &text[done..end];
            if !text[end..].starts_with("\r\n") || line.len() > COLUMNS {
                return done;
            }
            done = end + "\r\n".len();
            self.page.add_line(line, seq + done as u64);
            self.note_printed(line);
            self.note_new_line();
        }
    }

    fn note_printed(&mut self, text: &str) {
        if text.bytes().any(|byte| byte != b' ') {
            self.printed = true;
            // A device that prints on did not wait for an answer.
            self.replies.clear();
            self.probed_size = false;
        }
    }

    fn carriage_return(&mut self, seq: u64) {
        let line = self.page.before_cursor();
        // The echo of our own keys is folded too, but that is read row by row.
        self.fold = fold_column(line, self.size.columns.into()).filter(|_| !self.page.is_line_answered());
        let columns = self.persons_columns().filter(|_| !self.page.is_line_answered());
        self.fold_before = columns.and_then(|columns| fold_before_repeat(line, columns));
        match self.padded.take().and_then(|padded| padded.into_output(line)) {
            Some(output) => self.page.end_unended_line(output, seq),
            None => self.padded = Padded::of(line),
        }
        self.page.move_to(0);
    }

    pub fn persons_columns(&self) -> Option<usize> {
        (self.size.columns != Size::USUAL.columns).then_some(self.size.columns.into())
    }

    pub fn take_offered_size(&mut self) {
        if std::mem::replace(&mut self.size, self.offered_size) == self.offered_size {
            return;
        }
        self.extra_rows = 0;
        self.modes.region = None;
        // As on a real terminal, the cursor's line stays in view.
        let hidden = self.row.max(self.cursor_row).saturating_sub(self.bottom());
        self.row = self.row.saturating_sub(hidden);
        self.cursor_row = self.cursor_row.saturating_sub(hidden);
    }

    pub fn bottom(&self) -> usize {
        usize::from(self.size.rows) - 1 + self.extra_rows
    }

    fn new_line(&mut self, seq: u64) {
        self.follow_cursor(seq);
        self.page.down(seq);
        self.page.move_to(0);
        self.note_new_line();
    }

    fn note_new_line(&mut self) {
        self.lines_since_addressed += 1;
        self.scrolled_rows += usize::from(self.row >= self.bottom());
        self.row = self.bottom().min(self.row + 1);
        self.cursor_row = self.row;
        self.line_reversed = false;
        self.asked_on_line = false;
        self.paste_began_on_line = false;
        self.padded = None;
    }

    pub fn follow_cursor(&mut self, seq: u64) {
        if self.absolute {
            self.absolute = false;
            self.addressed = true;
            self.lines_since_addressed = 0;
            if !std::mem::replace(&mut self.knows_row, true)
                && self.cursor_row + 1 >= self.size.rows.min(Size::USUAL.rows).into()
            {
                self.row = self.cursor_row;
            }
            let climb = self.row.saturating_sub(self.cursor_row);
            if self.page.reachable(climb) < climb {
                self.page.turn(seq);
                self.row = self.cursor_row;
            }
        }
        if self.cursor_row < self.row {
            for _ in 0..self.page.reachable(self.row - self.cursor_row) {
                self.page.up();
            }
        }
        for _ in self.row..self.cursor_row {
            self.page.down(seq);
        }
        self.row = self.cursor_row;
    }

    fn csi(&mut self, parameters: &[u8], action: u8, seq: u64) {
        let mut values = numbers(parameters);
        let first = values.next().unwrap_or(0);
        let second = values.next().unwrap_or(0);
        let count = first.max(1);
        let column = self.page.column();
        let is_measuring = matches!(action, b'B' | b'H' | b'f') && count > MAX_ROWS || (action, first) == (b't', 18);
        if is_measuring {
            self.take_offered_size();
        }
        match action {
            b'A' | b'F' => self.cursor_row = self.cursor_row.saturating_sub(count),
            b'B' | b'E' => self.cursor_row = self.bottom().min(self.cursor_row + count),
            b'C' => self.go_to_column(column + count),
            b'D' => self.page.move_to(column.saturating_sub(count)),
            b'G' | b'`' => self.go_to_column(count - 1),
            b'd' => self.go_to_row(count - 1),
            b'H' | b'f' => {
                self.go_to_row(count - 1);
                self.go_to_column(second.saturating_sub(1));
            }
            b'J' if first == 2 || (first == 0 && self.absolute && (self.cursor_row, column) == (0, 0)) => {
                self.clear(seq);
            }
            b'J' | b'K' | b'P' | b'X' | b'@' => self.erase(action, first, seq),
            // Deleting the top line is how some switches scroll.
            b'M' if self.cursor_row == 0 && self.row > 0 => {
                self.row = if self.knows_row { self.row } else { self.bottom() }.saturating_sub(count);
                self.knows_row = true;
            }
            b'r' => self.modes.region = (second > count).then_some((count as u16, second as u16)),
            b'm' => self.set_styles(parameters),
            b's' => self.saved = (self.cursor_row, column),
            b'u' => self.restore(),
            b'n' if first == 5 => self.reply("\x1b[0n"),
            b'n' if first == 6 => {
                self.asked_on_line = true;
                let last = usize::from(self.size.columns) - 1;
                self.probed_size |= column >= last.max(COLUMNS - 1) || self.cursor_row > self.row;
                self.reply(&format!("\x1b[{};{}R", self.cursor_row + 1, column.min(last) + 1));
            }
            b'c' if first == 0 => self.reply("\x1b[?1;2c"),
            b't' if first == 18 => self.reply(&format!("\x1b[8;{};{}t", self.size.rows, self.size.columns)),
            _ => {}
        }
        if matches!(action, b'E' | b'F') {
            self.page.move_to(0);
        }
    }

    fn erase(&mut self, action: u8, parameter: usize, seq: u64) {
        self.follow_cursor(seq);
        let count = parameter.clamp(1, COLUMNS);
        let column = self.page.column();
        match (action, parameter) {
            (b'J', 0) => {
                self.page.erase_from(column);
                self.page.erase_below();
            }
            (b'K', 0) => self.page.erase_from(column),
            (b'K', 1) => self.page.blank(0, column + 1, column + 1),
            (b'K', 2) => self.page.erase_from(0),
            (b'P', _) => self.page.blank(column, count, 0),
            (b'X', _) => self.page.blank(column, count, count),
            (b'@', _) => self.page.blank(column, 0, count),
            _ => {}
        }
    }

    fn go_to_row(&mut self, row: usize) {
        if row < MAX_ROWS && row > self.bottom() {
            let new_rows = row - self.bottom();
            self.extra_rows += new_rows;
            self.row += new_rows.min(std::mem::take(&mut self.scrolled_rows));
        }
        self.cursor_row = row.min(self.bottom());
        self.absolute = true;
    }

    fn go_to_column(&mut self, column: usize) {
        self.page.move_to(column.min(self.page.width().max(COLUMNS.max(self.size.columns.into()) - 1)));
    }

    fn restore(&mut self) {
        self.cursor_row = self.saved.0;
        self.absolute = false;
        self.page.move_to(self.saved.1);
    }

    fn clear(&mut self, seq: u64) {
        self.page.turn(seq);
        self.page.move_to(0);
        self.row = 0;
        self.scrolled_rows = 0;
        self.cursor_row = 0;
        self.absolute = false;
        self.knows_row = true;
        self.addressed = true;
        self.lines_since_addressed = 0;
    }

    fn set_modes(&mut self, modes: &[u8], on: bool) {
        for mode in numbers(modes) {
            self.modes.set(mode, on);
            if mode == CURSOR_KEYS_MODE {
                self.addressed = false;
            } else if mode == PASTE_MODE {
                self.paste_began_on_line = on;
            } else if OTHER_SCREEN_MODES.contains(&mode) {
                self.other_screen = on;
                self.addressed = false;
            }
        }
    }

    fn set_styles(&mut self, styles: &[u8]) {
        for style in numbers(styles) {
            match style {
                REVERSE_STYLE => self.reverse = true,
                PLAIN_STYLE | UNREVERSE_STYLE => self.reverse = false,
                _ => {}
            }
        }
    }

    fn reply(&mut self, reply: &str) {
        if self.replies.len() < MAX_REPLY_BYTES {
            self.replies.extend(reply.as_bytes());
        }
    }
}

pub fn numbers(parameters: &[u8]) -> impl Iterator<Item = usize> {
    parameters.split(|byte| *byte == b';').map(|digits| {
        let digits = digits.iter().take_while(|byte| byte.is_ascii_digit());
        digits.fold(0, |value, digit| (value * 10 + usize::from(digit - b'0')).min(usize::from(u16::MAX)))
    })
}
