//! A console's bytes, rendered as they come, and what the tracker may ask about the result.

mod terminal;

use terminal::Terminal;
pub(super) use terminal::numbers;

use super::modes::{CURSOR_KEYS_MODE, PASTE_MODE};
use super::{Modes, Page, Parser, Size};

/// What a device has asked its terminal.
#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    /// Where the cursor is, after moving it as far as it goes.
    Size,
    Other,
}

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
        // Nearly all of a long output is plain lines, which need neither the parser nor the cursor.
        let first_line = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
        self.parse(&bytes[..first_line], seq);
        let mut done = first_line;
        if self.parser.is_at_rest() && self.terminal.is_on_fresh_line() {
            done += self.terminal.add_plain_lines(&bytes[done..], seq + done as u64);
        }
        self.parse(&bytes[done..], seq + done as u64);
    }

    fn parse(&mut self, bytes: &[u8], seq: u64) {
        self.parser.feed(bytes, &mut |token, end| self.terminal.apply(token, seq + end as u64));
    }

    /// Goes back up to the line where the cursor rests, as under a prompt that has a toolbar drawn below it.
    pub fn settle(&mut self, seq: u64) {
        let terminal = &mut self.terminal;
        let climb = terminal.row.saturating_sub(terminal.cursor_row);
        if climb > 0 && (terminal.knows_row || !terminal.absolute) && terminal.page.reachable(climb) == climb {
            terminal.follow_cursor(seq);
        }
    }

    pub fn parser(&self) -> &Parser {
        &self.parser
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
        let terminal = Terminal::on(page, self.terminal.offered_size);
        *self = Self { parser: Parser::default(), terminal };
    }

    /// With the rows that a device has drawn on below the bottom.
    pub fn size(&self) -> Size {
        Size { rows: self.terminal.bottom() as u16 + 1, ..self.terminal.size }
    }

    /// The size that a device gets if it asks. Until it does, or is told, it draws for the size that it knew.
    pub fn offer_size(&mut self, size: Size) {
        self.terminal.offered_size = size;
    }

    /// The device has been told the size that is offered.
    pub fn note_size_told(&mut self, is_at_rest: bool) {
        // A line editor now goes up over the rows of its prompt, which are all one line here.
        if is_at_rest && self.terminal.size != self.terminal.offered_size {
            self.terminal.page.freeze_finished_lines();
        }
        self.terminal.take_offered_size();
    }

    /// How much of the cursor's line is on its last row, if it has wrapped at a person's width.
    pub fn wrapped_row_width(&self) -> Option<usize> {
        let (column, columns) = (self.page().column(), self.terminal.persons_columns()?);
        (column > columns).then(|| (column - 1) % columns + 1)
    }

    /// See [`Page::remove_marker`].
    pub fn remove_marker(&mut self, index: usize) {
        self.terminal.page.remove_marker(index);
        if let Some(columns) = self.terminal.persons_columns() {
            self.terminal.page.keep_rows_above_marker(columns);
        }
    }

    pub fn modes(&self) -> Modes {
        self.terminal.modes
    }

    pub fn is_on_other_screen(&self) -> bool {
        self.terminal.other_screen
    }

    /// Whether the screen has been cleared or drawn on by rows, and plain lines have not scrolled that away.
    pub fn is_addressed(&self) -> bool {
        self.terminal.addressed && self.terminal.lines_since_addressed <= 2 * self.terminal.bottom()
    }

    /// The query that was the last thing printed, if one was.
    pub fn query(&self) -> Option<Query> {
        let query = if self.terminal.probed_size { Query::Size } else { Query::Other };
        (!self.terminal.replies.is_empty()).then_some(query)
    }

    pub fn take_replies(&mut self) -> Vec<u8> {
        self.terminal.probed_size = false;
        std::mem::take(&mut self.terminal.replies)
    }

    /// Whether a program such as `less` has the keypad and scrolls plainly.
    pub fn in_scrolling_program(&self) -> bool {
        self.modes().is_on(CURSOR_KEYS_MODE) && !self.terminal.addressed
    }

    /// Whether a program such as an editor has taken the other screen and paints on it.
    pub fn in_painting_program(&self) -> bool {
        self.terminal.other_screen && self.terminal.addressed
    }

    /// Whether a program has set the terminal up as only a line editor does.
    pub fn in_line_editor(&self) -> bool {
        self.in_paste_mode() || self.modes().is_on(CURSOR_KEYS_MODE) || self.terminal.asked_on_line
    }

    /// Whether bracketed paste is on. A shell switches that off for each command.
    pub fn in_paste_mode(&self) -> bool {
        self.modes().is_on(PASTE_MODE)
    }

    /// Whether a line editor has begun to read on the current line. What stands there is then its prompt, and not output.
    pub fn has_editor_on_line(&self) -> bool {
        self.in_paste_mode() && self.terminal.paste_began_on_line
    }

    /// Whether the current line starts in reverse video.
    pub fn line_is_reversed(&self) -> bool {
        self.terminal.line_reversed
    }
}
