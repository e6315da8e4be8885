//! Turns received bytes into keys, and keys into a line.

use std::collections::VecDeque;

use crate::screen::Screen;

/// Past this, keys typed ahead of a running command are lost, as on a real serial port.
const MAX_TYPED_AHEAD: usize = 16 * 1024;
const MAX_LINE_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Text(u8),
    Enter,
    Backspace,
    CtrlC,
    CtrlU,
    CtrlZ,
    CtrlCaret,
}

#[derive(Clone, Copy, Default)]
enum After {
    #[default]
    Key,
    CarriageReturn,
    Escape,
    SequenceStart,
}

/// The keys that the router has not acted on yet.
#[derive(Default)]
pub struct Keyboard {
    keys: VecDeque<Key>,
    after: After,
}

impl Keyboard {
    pub fn receive(&mut self, byte: u8) {
        let Some(key) = self.decode(byte) else { return };
        if self.keys.len() < MAX_TYPED_AHEAD {
            self.keys.push_back(key);
        } else if is_abort(key) {
            // An abort discards what came before it anyway, and must never be lost.
            self.keys = VecDeque::from([key]);
        }
    }

    pub fn next_key(&mut self) -> Option<Key> {
        let key = self.keys.pop_front();
        if key.is_none() {
            self.keys.shrink_to_fit();
        }
        key
    }

    /// Whether an abort key is waiting. If so, it is dropped with all that was typed before it.
    pub fn take_abort(&mut self) -> bool {
        self.keys.iter().position(|&key| is_abort(key)).map(|abort| self.keys.drain(..=abort)).is_some()
    }

    fn decode(&mut self, byte: u8) -> Option<Key> {
        let (after, key) = match (self.after, byte) {
            (After::CarriageReturn, b'\n') => (After::Key, None),
            // Arrow keys and terminal replies must not land in the line.
            (_, 0x1b) => (After::Escape, None),
            (After::Escape, b'[' | b'O') | (After::SequenceStart, 0x20..=0x3f) => (After::SequenceStart, None),
            (After::SequenceStart, 0x40..=0x7e) => (After::Key, None),
            (_, b'\r') => (After::CarriageReturn, Some(Key::Enter)),
            _ => (After::Key, plain_key(byte)),
        };
        self.after = after;
        key
    }
}

fn plain_key(byte: u8) -> Option<Key> {
    match byte {
        b'\n' => Some(Key::Enter),
        0x08 | 0x7f => Some(Key::Backspace),
        0x03 => Some(Key::CtrlC),
        0x15 => Some(Key::CtrlU),
        0x1a => Some(Key::CtrlZ),
        0x1e => Some(Key::CtrlCaret),
        b'\t' => Some(Key::Text(b' ')),
        // UTF-8 has no higher byte, and leaving 0xff out keeps the echo free of Telnet's IAC.
        0x20..=0xf4 => Some(Key::Text(byte)),
        _ => None,
    }
}

fn is_abort(key: Key) -> bool {
    matches!(key, Key::CtrlC | Key::CtrlCaret)
}

/// The line being typed.
#[derive(Default)]
pub struct Line(Vec<u8>);

impl Line {
    /// Applies an editing key and echoes its effect. Other keys do nothing.
    pub fn edit(&mut self, key: Key, echo: &mut Screen) {
        match key {
            Key::Text(_) if self.0.len() >= MAX_LINE_BYTES => echo.raw(b"\x07"),
            Key::Text(byte) => {
                self.0.push(byte);
                echo.raw(&[byte]);
            }
            Key::Backspace if !self.0.is_empty() => self.erase_character(echo),
            Key::CtrlU => {
                while !self.0.is_empty() {
                    self.erase_character(echo);
                }
            }
            _ => {}
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).into_owned()
    }

    pub fn take(&mut self) -> String {
        std::mem::take(self).text()
    }

    fn erase_character(&mut self, echo: &mut Screen) {
        let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
        while self.0.pop().is_some_and(is_continuation) {}
        echo.raw(b"\x08 \x08");
    }
}
