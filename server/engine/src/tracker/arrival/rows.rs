//! Cuts the bytes that answer our keys into rows of text.
//!
//! The page cannot serve here: a device that wraps with a bare carriage return overwrites the row before, and one that
//! scrolls leaves only the last window. Rows keep every piece that was shown, and say how each one ended.

use crate::text::{Parser, Token};

/// Each byte above ASCII is kept as the character with this number added, because a device may fold a line inside a
/// character.
const WIDENED_FROM: u32 = 0xe000;
const BACKSPACE: u8 = 0x08;

/// Why a row is over.
#[derive(Clone, Copy, PartialEq)]
pub enum Break {
    NewLine,
    /// A carriage return with no line feed.
    Return,
    /// The same after a blank, which only makes the terminal wrap.
    Wrap,
    /// The cursor went to another place.
    Jump,
    /// The cursor is about to go left, and what is left of the row goes on.
    Back,
}

pub struct Rows {
    parser: Parser,
    row: String,
    /// Text past this length is dropped from a row.
    max_bytes: usize,
    /// A carriage return has come, and the next token tells what it meant.
    has_returned: bool,
    is_going_back: bool,
}

/// The same bytes, one character each.
pub fn widen(bytes: &[u8]) -> String {
    let widened = |byte: u8| char::from_u32(WIDENED_FROM + u32::from(byte)).filter(|_| !byte.is_ascii());
    bytes.iter().map(|&byte| widened(byte).unwrap_or(byte.into())).collect()
}

impl Rows {
    pub fn new(parser: Parser, max_bytes: usize) -> Self {
        Self { parser, row: String::new(), max_bytes, has_returned: false, is_going_back: false }
    }

    pub fn allow(&mut self, max_bytes: usize) {
        self.max_bytes = max_bytes;
    }

    /// The row that is not over yet, without the blank that a device prints to make a terminal wrap.
    pub fn current(&self) -> &str {
        if self.has_returned { without_filler(&self.row) } else { &self.row }
    }

    pub fn feed(&mut self, bytes: &[u8], finished: &mut impl FnMut(&str, Break)) {
        let mut parser = std::mem::take(&mut self.parser);
        parser.feed(widen(bytes).as_bytes(), &mut |token, _| match token {
            Token::Text(text) => self.print(text, finished),
            Token::Control(b'\r') => self.has_returned = true,
            Token::Control(b'\n') | Token::Escape(b'E' | b'D') => self.finish(Break::NewLine, finished),
            Token::Control(BACKSPACE) => self.go_back(1, finished),
            Token::Csi(count, b'D') => {
                self.go_back(String::from_utf8_lossy(count).parse().unwrap_or(1), finished);
            }
            Token::Csi(_, b'A'..=b'H' | b'f' | b'd' | b'`' | b'u') | Token::Escape(b'8' | b'M') => {
                self.row.truncate(self.current().len());
                self.finish(Break::Jump, finished);
            }
            _ => {}
        });
        self.parser = parser;
    }

    fn print(&mut self, text: &str, finished: &mut impl FnMut(&str, Break)) {
        if self.has_returned {
            let how = if self.current().len() < self.row.len() { Break::Wrap } else { Break::Return };
            self.row.truncate(self.current().len());
            self.finish(how, finished);
        }
        self.is_going_back = false;
        if self.row.len() < self.max_bytes {
            self.row.push_str(text);
        }
    }

    fn go_back(&mut self, columns: usize, finished: &mut impl FnMut(&str, Break)) {
        if !std::mem::replace(&mut self.is_going_back, true) {
            finished(&self.row, Break::Back);
        }
        for _ in 0..columns.min(self.row.len()) {
            while self.row.pop().is_some_and(is_continuation_byte) {}
        }
    }

    fn finish(&mut self, how: Break, finished: &mut impl FnMut(&str, Break)) {
        finished(&self.row, how);
        self.row.clear();
        self.has_returned = false;
    }
}

fn without_filler(row: &str) -> &str {
    row.strip_suffix(' ').unwrap_or(row)
}

fn is_continuation_byte(widened: char) -> bool {
    (WIDENED_FROM + 0x80..WIDENED_FROM + 0xc0).contains(&widened.into())
}
