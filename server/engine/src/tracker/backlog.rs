//! Keys that were sent while the console was not waiting for them.
//!
//! A line that is typed ahead will be run after the next prompt, unless a program takes it as its input. An abort key may
//! bring a prompt of its own. Until that is settled, a prompt does not mean that the console is free. This is the record
//! of such keys, and `rules/owed.rs` weighs it against what the console has shown since.

use super::command::Command;
use super::echo::squeeze;
use crate::dialect::Dialects;
use crate::text::{Parser, Token, tail};

/// Ctrl-C, Ctrl-Z, Ctrl-\ and Ctrl-^.
pub const ABORT_KEYS: &[u8] = b"\x03\x1a\x1c\x1e";
const END_OF_INPUT: u8 = 0x04;
const ERASE_LINE: u8 = 0x15;
const ERASE_KEYS: &[u8] = b"\x08\x7f";
/// Of a longer line only the end is kept, which is enough to recognise its echo.
const KEPT_BYTES: usize = 256;

#[derive(Default)]
pub struct Backlog {
    /// The page offset from which the console may have answered these keys. `None` if there are none.
    since: Option<u64>,
    /// The count of Enters.
    lines: usize,
    /// How many of those a program is known to take as its input.
    inputs: usize,
    /// How many of the next lines will be taken in that way.
    readers: usize,
    /// The last line that had text, without blanks.
    last_text: String,
    /// Keys with no Enter after them.
    unentered: String,
    /// They are believed to stand on the device's line, although its prompt came after them.
    is_unentered_on_line: bool,
    has_aborted: bool,
}

impl Backlog {
    /// The answer to these keys starts at this `offset` of the page, or later.
    pub fn press(&mut self, keys: &[u8], offset: u64) {
        Parser::default().feed(keys, &mut |token, _| match token {
            Token::Text(text) => {
                self.since.get_or_insert(offset);
                self.unentered = tail(&[&self.unentered, text].concat(), KEPT_BYTES).to_owned();
            }
            Token::Control(key) if ABORT_KEYS.contains(&key) => self.abort(offset),
            Token::Control(key) if ERASE_KEYS.contains(&key) => _ = self.unentered.pop(),
            Token::Control(ERASE_LINE) => self.unentered.clear(),
            // Only a program that reads lines is told that there are no more.
            Token::Control(END_OF_INPUT) => self.inputs = self.lines,
            _ => {}
        });
    }

    /// Enter follows `text`, and any keys before it. `running` is the command that these keys were typed during.
    pub fn enter(&mut self, text: &str, running: Option<&Command>, dialects: &Dialects, offset: u64) {
        self.since.get_or_insert(offset);
        if self.lines == 0 {
            self.readers = running.map_or(0, Command::readers);
        }
        self.lines += 1;
        let line = [&self.take_unentered(), text].concat();
        if self.readers > 0 {
            self.readers -= 1;
            self.inputs += 1;
        } else {
            self.readers = Command::classify(&line, dialects).readers();
        }
        let line = squeeze(&line);
        if !line.is_empty() {
            self.last_text = tail(&line, KEPT_BYTES).to_owned();
        }
    }

    fn abort(&mut self, offset: u64) {
        self.since.get_or_insert(offset);
        self.has_aborted = true;
        self.unentered.clear();
    }

    pub fn take_unentered(&mut self) -> String {
        self.is_unentered_on_line = false;
        std::mem::take(&mut self.unentered)
    }

    pub fn note_unentered_on_line(&mut self) {
        self.is_unentered_on_line = !self.unentered.is_empty();
    }

    pub fn since(&self) -> Option<u64> {
        self.since
    }

    /// How many lines may each bring a prompt.
    pub fn commands(&self) -> usize {
        self.lines.saturating_sub(self.inputs)
    }

    pub fn last_text(&self) -> &str {
        &self.last_text
    }

    pub fn unentered(&self) -> &str {
        &self.unentered
    }

    pub fn is_unentered_on_line(&self) -> bool {
        self.is_unentered_on_line
    }

    pub fn has_aborted(&self) -> bool {
        self.has_aborted
    }
}
