//! Hides a secret's echo, and whole-word repeats of it, until the next prompt.
//!
//! It stands before the ring, so that no reader can ever see the secret. Bytes that might start one are held back until
//! what follows settles it. Longer words and the prompt are left alone: a password `cisco` must not damage `cisco-r1`.

use std::collections::VecDeque;

use secrecy::{ExposeSecret, SecretString};

pub const MASK: &str = "********";

/// In the echo, this much of a secret gives it away: its start, or any part that a repaint shows.
const TELLING_START: usize = 3;
const TELLING_PART: usize = 4;
/// A prompt is shorter than this, and so is any wrap inside an echo.
const MAX_LOOKAHEAD: usize = 256;
const MAX_ECHO_BYTES: usize = 8192;
/// A shorter piece of a secret says next to nothing, and would hide line numbers and the like.
const SHORTEST_PIECE: usize = 2;
const MAX_PIECES: usize = 16;
/// With their pieces.
const MAX_SECRETS: usize = 128;
const MAX_WITH_REMAINDERS: usize = MAX_SECRETS * 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Visible(u8),
    /// Part of an escape sequence, or a control that does not end the line.
    Hidden(u8),
    Newline,
}

#[derive(Clone, Copy, Default)]
pub enum Sequence {
    #[default]
    None,
    Escape,
    Csi,
}

struct Secret {
    bytes: Vec<u8>,
    part: Part,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Whole,
    /// What was left of an echo that something interrupted.
    Remainder,
    /// A run of its letters and digits, which a shell or an interpreter may quote alone.
    Piece,
}

/// What is known about the bytes after those held.
#[derive(Clone, Copy, PartialEq)]
pub enum Rest {
    Coming,
    /// The device has paused on a line that has the shape of a prompt.
    AtPrompt,
    /// The device has been silent for long.
    Silent,
}

enum Masking {
    Undecided,
    Plain,
    Hide { cells: usize, remainder: Option<Vec<u8>> },
}

#[derive(Default)]
pub struct Mask {
    secrets: Vec<Secret>,
    held: VecDeque<Cell>,
    sequence: Sequence,
    /// How many more bytes may belong to the echo of the last secret.
    echo_left: usize,
    after_word: bool,
}

impl Mask {
    pub fn arm(&mut self, secret: &SecretString) {
        let bytes = secret.expose_secret().trim().as_bytes().to_vec();
        if !bytes.is_empty() {
            self.secrets.retain(|known| known.part != Part::Remainder && known.bytes != bytes);
            self.secrets.truncate(MAX_SECRETS);
            self.secrets.insert(0, Secret { bytes, part: Part::Whole });
            self.echo_left = MAX_ECHO_BYTES;
            self.after_word = false;
        }
    }

    /// Also hides the pieces of the secret that was just armed.
    pub fn arm_pieces(&mut self, secret: &SecretString) {
        let whole = secret.expose_secret().trim();
        let pieces = whole.split(|key: char| !key.is_alphanumeric()).filter(|piece| piece.len() >= SHORTEST_PIECE);
        for piece in pieces.filter(|piece| piece.len() < whole.len()).take(MAX_PIECES) {
            let place = self.secrets.len().min(1);
            self.secrets.insert(place, Secret { bytes: piece.as_bytes().to_vec(), part: Part::Piece });
        }
    }

    /// Stops hiding. Nothing may be held.
    pub fn disarm(&mut self) {
        *self = Self::default();
    }

    pub fn is_armed(&self) -> bool {
        !self.secrets.is_empty()
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// The held text as a terminal would show it.
    pub fn held_text(&self) -> String {
        crate::text::render(&self.held.iter().map(|cell| cell.byte()).collect::<Vec<_>>())
    }

    /// Returns the bytes that are now safe to show.
    pub fn feed(&mut self, bytes: &[u8], rest: Rest) -> Vec<u8> {
        for &byte in bytes {
            let cell = self.sequence.classify(byte);
            self.held.push_back(cell);
        }
        let mut out = Vec::with_capacity(self.held.len());
        while let Some(&cell) = self.held.front() {
            let verdict = if matches!(cell, Cell::Visible(_)) { self.judge(rest) } else { Masking::Plain };
            match verdict {
                Masking::Undecided => break,
                Masking::Plain => {
                    self.held.pop_front();
                    out.push(cell.byte());
                    self.echo_left = if cell == Cell::Newline { 0 } else { self.echo_left.saturating_sub(1) };
                    self.after_word = cell.is_in_word(self.after_word);
                }
                Masking::Hide { cells, remainder } => {
                    self.held.drain(..cells);
                    out.extend(MASK.as_bytes());
                    self.after_word = false;
                    if let Some(bytes) = remainder.filter(|_| self.secrets.len() < MAX_WITH_REMAINDERS) {
                        self.secrets.push(Secret { bytes, part: Part::Remainder });
                    }
                }
            }
        }
        out
    }

    fn judge(&self, rest: Rest) -> Masking {
        let mut best = Masking::Plain;
        let cells = |verdict: &Masking| if let Masking::Hide { cells, .. } = verdict { *cells } else { 0 };
        for (index, secret) in self.secrets.iter().enumerate() {
            let echoed = index == 0 && self.echo_left > 0;
            let starts = if echoed { secret.bytes.len().saturating_sub(TELLING_PART) + 1 } else { 1 };
            for start in 0..starts {
                match self.judge_from(secret, start, echoed, rest) {
                    Masking::Undecided => return Masking::Undecided,
                    verdict if cells(&verdict) > cells(&best) => best = verdict,
                    _ => {}
                }
            }
        }
        best
    }

    fn judge_from(&self, secret: &Secret, start: usize, echoed: bool, rest: Rest) -> Masking {
        let wanted = &secret.bytes[start..];
        let anywhere = match secret.part {
            Part::Whole => echoed,
            Part::Remainder | Part::Piece => wanted.len() >= TELLING_START,
        };
        if self.held.front() != Some(&Cell::Visible(wanted[0])) || (self.after_word && !anywhere) {
            return Masking::Plain;
        }
        let mut matched = 0;
        let mut cells = 0;
        let mut ran_out = true;
        for (index, &cell) in self.held.iter().enumerate() {
            // A wrap adds blanks and line ends, but only to the echo.
            let is_filler =
                matches!(cell, Cell::Hidden(_)) || echoed && matches!(cell, Cell::Newline | Cell::Visible(b' '));
            if matched < wanted.len() && cell == Cell::Visible(wanted[matched]) {
                matched += 1;
                cells = index + 1;
            } else if matched == wanted.len() || index - cells > MAX_LOOKAHEAD || !is_filler {
                ran_out = false;
                break;
            }
        }
        if matched == wanted.len() && start == 0 {
            return self.judge_whole(cells, anywhere, secret.part, rest);
        }
        if ran_out && rest == Rest::Coming {
            return Masking::Undecided;
        }
        let telling = if start == 0 { TELLING_START } else { TELLING_PART };
        if !echoed || matched < telling {
            return Masking::Plain;
        }
        Masking::Hide { cells, remainder: (matched < wanted.len()).then(|| wanted[matched..].to_vec()) }
    }

    /// A whole secret is hidden unless it is part of a longer word, or of the prompt.
    fn judge_whole(&self, cells: usize, anywhere: bool, part: Part, rest: Rest) -> Masking {
        let after = || self.held.range(cells..).take(MAX_LOOKAHEAD);
        let next = after().find(|cell| !matches!(cell, Cell::Hidden(byte) if !ends_word(*byte)));
        let line_ended = after().any(|cell| *cell == Cell::Newline) || after().len() == MAX_LOOKAHEAD;
        match next {
            Some(Cell::Visible(byte)) if is_word(*byte) && !anywhere => Masking::Plain,
            _ if !line_ended && rest == Rest::Coming => Masking::Undecided,
            Some(_) if !line_ended && rest == Rest::AtPrompt && part == Part::Piece => Masking::Plain,
            Some(Cell::Visible(byte)) if !line_ended && rest == Rest::AtPrompt && !byte.is_ascii_alphanumeric() => {
                Masking::Plain
            }
            _ => Masking::Hide { cells, remainder: None },
        }
    }
}

impl Sequence {
    /// The text of a window title counts as visible: shells put the command there.
    pub fn classify(&mut self, byte: u8) -> Cell {
        let (sequence, cell) = match (*self, byte) {
            (_, b'\n') => (Self::None, Cell::Newline),
            (_, 0x1b) => (Self::Escape, Cell::Hidden(byte)),
            (Self::Escape, b'[') | (Self::Csi, b' '..=b'?') => (Self::Csi, Cell::Hidden(byte)),
            (Self::None, b'\t' | b' '..) => (Self::None, Cell::Visible(byte)),
            _ => (Self::None, Cell::Hidden(byte)),
        };
        *self = sequence;
        cell
    }
}

impl Cell {
    /// Whether a word goes on through this cell, given whether one came before it.
    pub fn is_in_word(self, is_after_word: bool) -> bool {
        match self {
            Self::Visible(byte) => is_word(byte),
            Self::Hidden(byte) => is_after_word && !ends_word(byte),
            Self::Newline => false,
        }
    }

    pub fn byte(self) -> u8 {
        match self {
            Self::Visible(byte) | Self::Hidden(byte) => byte,
            Self::Newline => b'\n',
        }
    }
}

/// A carriage return, or either end of a window title.
pub fn ends_word(hidden: u8) -> bool {
    matches!(hidden, b'\r' | 0x07 | b'\\' | b']')
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{pieces, seeded};

    fn masked(secret: &str, reads: &[&[u8]], rest: Rest) -> String {
        let mut mask = Mask::default();
        mask.arm(&secret.into());
        let mut out: Vec<u8> = reads.iter().flat_map(|read| mask.feed(read, Rest::Coming)).collect();
        out.extend(mask.feed(b"", rest));
        String::from_utf8_lossy(&out).replace(MASK, "*")
    }

    #[test]
    fn every_kind_of_echo_is_hidden() {
        for (printed, shown) in [
            ("topsecret\r\n", "*\r\n"),
            ("tops \recret\r\n", "*\r\n"),
            ("to\r\r\npsecret\r\nok\r\n", "*\r\nok\r\n"),
            ("t\x1b[1mop\x1b[msecret\r\n", "*\r\n"),
            ("tops\r\n%LINK-3: up\r\necret\r\n", "*\r\n%LINK-3: up\r\n*\r\n"),
            ("topsecret\r$secret\r\n", "*\r$*\r\n"),
            ("\r\n\x1b]0;topsecret\x07sh: topsecret: not found\r\n", "\r\n\x1b]0;*\x07sh: *: not found\r\n"),
        ] {
            assert_eq!(masked("topsecret", &[printed.as_bytes()], Rest::Silent), shown);
        }
    }

    #[test]
    fn longer_words_and_the_prompt_are_left_alone() {
        let printed = "\r\nhostname cisco-r1 sanfrancisco\r\ncisco#";
        assert_eq!(masked("cisco", &[printed.as_bytes()], Rest::AtPrompt), printed);
        assert_eq!(masked("pass#", &[b"pass#"], Rest::AtPrompt), "*");
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn splitting_changes_nothing(
            text in "(abcab1|abc|ab1|a|b| |:|\r|\n|\x1b\\[m){0,40}",
            cuts in prop::collection::vec(1usize..6, 1..20),
        ) {
            let printed = format!("abcab1\r\n{text}");
            let whole = masked("abcab1", &[printed.as_bytes()], Rest::Silent);
            prop_assert!(whole.starts_with("*\r\n") && !whole.contains(" abcab1 "));
            prop_assert_eq!(masked("abcab1", &pieces(printed.as_bytes(), &cuts), Rest::Silent), whole);
        }
    }
}
