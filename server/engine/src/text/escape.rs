//! Splits a byte stream into text, controls and escape sequences.
//!
//! Unlike a terminal's parser, it never lets a sequence that is not closed swallow what follows: a line end aborts it,
//! and the text of an unclosed title is given back.

use super::Utf8;

const ESC: u8 = 0x1b;
const BEL: u8 = 0x07;
const DEL: u8 = 0x7f;
const MAX_PARAMETER_BYTES: usize = 64;
const MAX_STRING_BYTES: usize = 4096;
/// As many bytes as one vector instruction tests.
const BLOCK_BYTES: usize = 16;

pub enum Token<'a> {
    Text(&'a str),
    Control(u8),
    /// `ESC` and one letter.
    Escape(u8),
    /// `ESC [`, parameters and a letter.
    Csi(&'a [u8], u8),
    /// `ESC`, punctuation and a letter, as in the choice of a character set.
    Compound(&'a [u8], u8),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum ParserState {
    #[default]
    Ground,
    Escape,
    Intermediate,
    Csi,
    String,
    StringEscape,
}

#[derive(Default)]
pub struct Parser {
    state: ParserState,
    held: Vec<u8>,
    utf8: Utf8,
}

impl Parser {
    /// Calls `emit` with each token and the offset in `bytes` at which it ends.
    pub fn feed(&mut self, bytes: &[u8], emit: &mut impl FnMut(Token, usize)) {
        // Checking a whole read at once costs far less than checking each of its lines.
        let valid = str::from_utf8(bytes).ok().filter(|_| self.utf8.is_between_characters());
        let mut at = 0;
        while at < bytes.len() {
            if self.state == ParserState::Ground {
                let length = printable_prefix(&bytes[at..]);
                match valid.and_then(|text| text.get(at..at + length)) {
                    Some("") => {}
                    Some(text) => emit(Token::Text(text), at + length),
                    None => self.utf8.feed(&bytes[at..at + length], |text, end| emit(Token::Text(text), at + end)),
                }
                at += length;
                if at == bytes.len() {
                    return;
                }
                self.utf8.finish(|text| emit(Token::Text(text), at));
            }
            if self.step(bytes[at], at, emit) {
                at += 1;
            }
        }
    }

    /// Whether it is in no sequence and no character.
    pub fn is_at_rest(&self) -> bool {
        self.state == ParserState::Ground && self.utf8.is_between_characters()
    }

    /// A parser for a second reader, which starts in the sequence that this one is in.
    pub fn fork(&self) -> Self {
        Self { state: self.state, held: self.held.clone(), utf8: Utf8::default() }
    }

    /// Whether text is hidden in a title or the like that has not been closed.
    pub fn in_string(&self) -> bool {
        matches!(self.state, ParserState::String | ParserState::StringEscape)
    }

    /// Ends any sequence that has begun.
    pub fn abandon(&mut self, at: usize, emit: &mut impl FnMut(Token, usize)) {
        if self.in_string() && !self.held.is_empty() {
            emit(Token::Text(&String::from_utf8_lossy(&self.held)), at);
        }
        self.enter(ParserState::Ground);
    }

    fn enter(&mut self, state: ParserState) {
        self.state = state;
        self.held.clear();
    }

    /// Returns false if the byte must be read again in the new state.
    fn step(&mut self, byte: u8, at: usize, emit: &mut impl FnMut(Token, usize)) -> bool {
        match (self.state, byte) {
            (ParserState::StringEscape, b'\\') | (ParserState::String, BEL) => self.enter(ParserState::Ground),
            (ParserState::StringEscape, _) => {
                self.abandon(at, emit);
                self.state = ParserState::Escape;
                return false;
            }
            (ParserState::String, ESC) => self.state = ParserState::StringEscape,
            (ParserState::String, b' '..DEL | 0x80..) if self.held.len() < MAX_STRING_BYTES => self.held.push(byte),
            (_, ESC) => self.enter(ParserState::Escape),
            (ParserState::Ground, _) => emit(Token::Control(byte), at + 1),
            (_, 0 | DEL) => {}
            (ParserState::Escape, b'[') => self.enter(ParserState::Csi),
            (ParserState::Escape, b']' | b'P' | b'X' | b'^' | b'_' | b'k') => self.enter(ParserState::String),
            (ParserState::Escape | ParserState::Intermediate, b' '..=b'/') => {
                self.enter(ParserState::Intermediate);
                self.held.push(byte);
            }
            (ParserState::Intermediate, b'0'..DEL) => {
                emit(Token::Compound(&self.held, byte), at + 1);
                self.enter(ParserState::Ground);
            }
            (ParserState::Escape, b'0'..DEL) => {
                emit(Token::Escape(byte), at + 1);
                self.enter(ParserState::Ground);
            }
            (ParserState::Csi, b' '..=b'?') if self.held.len() < MAX_PARAMETER_BYTES => self.held.push(byte),
            (ParserState::Csi, b'@'..DEL) => {
                emit(Token::Csi(&self.held, byte), at + 1);
                self.enter(ParserState::Ground);
            }
            _ => {
                self.abandon(at, emit);
                return false;
            }
        }
        true
    }
}

pub(super) fn printable_prefix(bytes: &[u8]) -> usize {
    let is_control = |byte: &u8| *byte < b' ' || *byte == DEL;
    // Whole blocks with no early exit, which the compiler turns into vector instructions.
    let clean = |block: &&[u8]| !block.iter().fold(false, |found, byte| found | is_control(byte));
    let skipped = bytes.chunks_exact(BLOCK_BYTES).take_while(clean).count() * BLOCK_BYTES;
    bytes[skipped..].iter().position(is_control).map_or(bytes.len(), |at| skipped + at)
}
