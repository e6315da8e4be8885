//! What controls and escape sequences do to the page.

use super::{Page, Parser, Token};

/// The size that the Hub reports: wide, so that devices do not wrap.
pub const COLUMNS: usize = 511;
pub const ROWS: usize = 24;
/// A device that addresses a row past this one is looking for the bottom.
const MAX_ROWS: usize = 200;
const MAX_REPLY_BYTES: usize = 128;

/// Renders a console's bytes as they come.
#[derive(Default)]
pub struct Screen {
    parser: Parser,
    terminal: Terminal,
}

/// The text that `bytes` would leave on a terminal.
pub fn render(bytes: &[u8]) -> String {
    let mut screen = Screen::default();
    screen.feed(bytes, 0);
    screen.page().between(0, u64::MAX).concat()
}

impl Screen {
    /// `seq` is the number of the first of `bytes`.
    pub fn feed(&mut self, bytes: &[u8], seq: u64) {
        self.parser.feed(bytes, &mut |token, end| self.terminal.apply(token, seq + end as u64));
    }

    /// Goes back up to the line where the cursor rests, as under a prompt that has a toolbar drawn below it.
    pub fn settle(&mut self, seq: u64) {
        let terminal = &mut self.terminal;
        let climb = terminal.row.saturating_sub(terminal.cursor_row);
        if climb > 0 && (terminal.anchored || !terminal.absolute) && terminal.page.reachable(climb) == climb {
            terminal.follow_cursor(seq);
        }
    }

    pub fn page(&self) -> &Page {
        &self.terminal.page
    }

    pub fn page_mut(&mut self) -> &mut Page {
        &mut self.terminal.page
    }

    /// Whether anything but blanks was printed since the last call.
    pub fn take_printed(&mut self) -> bool {
        std::mem::take(&mut self.terminal.printed)
    }

    /// Whether an escape sequence that was never closed may be hiding text.
    pub fn is_stuck(&self) -> bool {
        self.parser.in_string()
    }

    pub fn unstick(&mut self, seq: u64) {
        self.parser.abandon(0, &mut |token, _| self.terminal.apply(token, seq));
    }

    /// Starts a clean line, for a new connection.
    pub fn restart(&mut self, seq: u64) {
        let mut page = std::mem::take(&mut self.terminal.page);
        page.turn(seq);
        page.move_to(0);
        *self = Self { parser: Parser::default(), terminal: Terminal { page, ..Terminal::default() } };
    }

    /// Whether the last thing printed was a query, and whether that was for the terminal's size.
    pub fn query(&self) -> Option<bool> {
        (!self.terminal.replies.is_empty()).then_some(self.terminal.probed_size)
    }

    pub fn take_replies(&mut self) -> Vec<u8> {
        self.terminal.probed_size = false;
        std::mem::take(&mut self.terminal.replies)
    }

    /// Whether a program such as `less` has the keypad and scrolls plainly.
    pub fn in_scrolling_program(&self) -> bool {
        self.terminal.keypad && !self.terminal.addressed
    }

    /// Whether a program such as an editor has taken the other screen and paints on it.
    pub fn in_painting_program(&self) -> bool {
        self.terminal.other_screen && self.terminal.addressed
    }

    /// Whether the current line starts in reverse video.
    pub fn line_is_reversed(&self) -> bool {
        self.terminal.line_reversed
    }
}

#[derive(Default)]
struct Terminal {
    page: Page,
    /// The row of the page's current line. The page follows the cursor only when something is drawn.
    row: usize,
    cursor_row: usize,
    extra_rows: usize,
    /// The pending move named a row, and did not count from the last one.
    absolute: bool,
    /// Until a device names a row, we cannot know which one it was on when we joined.
    anchored: bool,
    saved: (usize, usize),
    printed: bool,
    reverse: bool,
    line_reversed: bool,
    keypad: bool,
    other_screen: bool,
    addressed: bool,
    replies: Vec<u8>,
    probed_size: bool,
}

impl Terminal {
    fn apply(&mut self, token: Token, seq: u64) {
        match token {
            Token::Text(text) if text.is_ascii() => self.print(text, seq),
            Token::Text(text) => text.split(char::is_control).for_each(|piece| self.print(piece, seq)),
            Token::Control(b'\t') => self.print("\t", seq),
            Token::Control(b'\r') => self.page.move_to(0),
            Token::Control(0x08) => self.page.move_to(self.page.column().saturating_sub(1)),
            Token::Control(b'\n' | 0x0b | 0x0c) | Token::Escape(b'E' | b'D') => self.new_line(seq),
            Token::Escape(b'M') => self.cursor_row = self.cursor_row.saturating_sub(1),
            Token::Escape(b'7') => self.saved = (self.cursor_row, self.page.column()),
            Token::Escape(b'8') => self.restore(),
            Token::Escape(b'c') => self.clear(seq),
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
        if text.bytes().any(|byte| byte != b' ') {
            self.printed = true;
            // A device that prints on did not wait for an answer.
            self.replies.clear();
            self.probed_size = false;
        }
    }

    fn bottom(&self) -> usize {
        ROWS - 1 + self.extra_rows
    }

    fn new_line(&mut self, seq: u64) {
        self.follow_cursor(seq);
        self.page.down(seq);
        self.page.move_to(0);
        self.row = self.bottom().min(self.row + 1);
        (self.cursor_row, self.line_reversed) = (self.row, false);
    }

    fn follow_cursor(&mut self, seq: u64) {
        if self.absolute {
            self.absolute = false;
            self.addressed = true;
            if !std::mem::replace(&mut self.anchored, true) && self.cursor_row >= ROWS - 1 {
                self.row = self.cursor_row;
            }
            let climb = self.row.saturating_sub(self.cursor_row);
            if self.page.reachable(climb) < climb {
                self.page.turn(seq);
                self.row = self.cursor_row;
            }
        }
        if self.cursor_row < self.row {
            (0..self.page.reachable(self.row - self.cursor_row)).for_each(|_| self.page.up());
        }
        (self.row..self.cursor_row).for_each(|_| self.page.down(seq));
        self.row = self.cursor_row;
    }

    fn csi(&mut self, parameters: &[u8], action: u8, seq: u64) {
        let mut values = numbers(parameters);
        let (first, second) = (values.next().unwrap_or(0), values.next().unwrap_or(0));
        let (count, column) = (first.max(1), self.page.column());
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
                self.row = if self.anchored { self.row } else { self.bottom() }.saturating_sub(count);
                self.anchored = true;
            }
            b'm' => numbers(parameters).for_each(|style| self.reverse = style == 7 || self.reverse && style % 27 != 0),
            b's' => self.saved = (self.cursor_row, column),
            b'u' => self.restore(),
            b'n' if first == 5 => self.reply("\x1b[0n"),
            b'n' if first == 6 => {
                self.probed_size |= column >= COLUMNS - 1 || self.cursor_row > self.row;
                self.reply(&format!("\x1b[{};{}R", self.cursor_row + 1, column.min(COLUMNS - 1) + 1));
            }
            b'c' if first == 0 => self.reply("\x1b[?1;2c"),
            b't' if first == 18 => self.reply(&format!("\x1b[8;{ROWS};{COLUMNS}t")),
            _ => {}
        }
        if matches!(action, b'E' | b'F') {
            self.page.move_to(0);
        }
    }

    fn erase(&mut self, action: u8, parameter: usize, seq: u64) {
        self.follow_cursor(seq);
        let (count, column) = (parameter.clamp(1, COLUMNS), self.page.column());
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
        if row < MAX_ROWS {
            self.extra_rows = self.extra_rows.max(row.saturating_sub(ROWS - 1));
        }
        (self.cursor_row, self.absolute) = (row.min(self.bottom()), true);
    }

    fn go_to_column(&mut self, column: usize) {
        self.page.move_to(column.min(self.page.width().max(COLUMNS - 1)));
    }

    fn restore(&mut self) {
        (self.cursor_row, self.absolute) = (self.saved.0, false);
        self.page.move_to(self.saved.1);
    }

    fn clear(&mut self, seq: u64) {
        self.page.turn(seq);
        self.page.move_to(0);
        (self.row, self.cursor_row, self.absolute, self.anchored, self.addressed) = (0, 0, false, true, true);
    }

    fn set_modes(&mut self, modes: &[u8], on: bool) {
        for mode in numbers(modes) {
            match mode {
                1 => (self.keypad, self.addressed) = (on, false),
                47 | 1047 | 1049 => (self.other_screen, self.addressed) = (on, false),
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

fn numbers(parameters: &[u8]) -> impl Iterator<Item = usize> {
    parameters.split(|byte| *byte == b';').map(|digits| {
        let digits = digits.iter().take_while(|byte| byte.is_ascii_digit());
        digits.fold(0, |value, digit| (value * 10 + usize::from(digit - b'0')).min(usize::from(u16::MAX)))
    })
}
