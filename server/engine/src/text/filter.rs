//! A console's bytes made fit for someone else's terminal or file, as they come.
//!
//! A real terminal answers some escape sequences, and its answers would be typed on the shared console. So only what
//! draws is passed on.

use super::screen::numbers;
use super::{Parser, Token};

const ENQ: u8 = 0x05;
/// Cursor moves, erasing, scrolling, colours and modes. The rest ask the terminal something, or act on its window.
const DRAWING: &[u8] = b"@ABCDEFGHIJKLMPSTXZ`abdefghlmrsu";
/// With these set, a terminal reports its focus, theme and size as if they were typed.
const REPORTING_MODES: [usize; 3] = [1004, 2031, 2048];

#[derive(Default)]
pub struct Filter(Parser);

impl Filter {
    /// All that draws, and nothing that a terminal would answer: only the Hub does that.
    pub fn drawing(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut kept = Vec::with_capacity(bytes.len());
        self.0.feed(bytes, &mut |token, _| match token {
            Token::Text(text) => text.split(is_unsafe).for_each(|piece| kept.extend(piece.as_bytes())),
            Token::Control(ENQ) | Token::Escape(b'Z') => {}
            Token::Control(control) => kept.push(control),
            Token::Escape(letter) => kept.extend([0x1b, letter]),
            Token::Compound(marks, letter) => kept.extend([b"\x1b", marks, &[letter]].concat()),
            Token::Csi(parameters, action) if draws(parameters, action) => {
                kept.extend([b"\x1b[", parameters, &[action]].concat());
            }
            Token::Csi(..) => {}
        });
        kept
    }

    /// Only text, tabs and line ends.
    pub fn plain(&mut self, bytes: &[u8]) -> String {
        let mut kept = String::with_capacity(bytes.len());
        self.0.feed(bytes, &mut |token, _| match token {
            Token::Text(text) => kept.extend(text.split(is_unsafe)),
            Token::Control(control @ (b'\t' | b'\n')) => kept.push(control.into()),
            Token::Escape(b'E') => kept.push('\n'),
            _ => {}
        });
        kept
    }
}

/// Whether a character changes the order in which the text after it is shown, so that it reads as other text.
pub fn is_reordering(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}' | '\u{61c}')
}

fn is_unsafe(character: char) -> bool {
    character.is_control() || is_reordering(character)
}

fn draws(parameters: &[u8], action: u8) -> bool {
    match parameters {
        [b'?', modes @ ..] => {
            matches!(action, b'h' | b'l') && !numbers(modes).any(|mode| REPORTING_MODES.contains(&mode))
        }
        _ => DRAWING.contains(&action) && parameters.iter().all(|byte| (b'0'..=b';').contains(byte)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_go_and_drawing_stays_however_the_bytes_are_split() {
        let drawing = "\x1b[1;31ma\u{e9}\x1b[m\x1b[2J\x1b(0q\x1b[?25l\x08\r\n";
        let queries = "\x1b[6n\x1b[c\x1b[>c\x1bZ\x05\x1b[18t\x1b]11;?\x07\x1bP$qm\x1b\\\x1b[?u\x1b[?1;1004h\x1b[?01004h\x1b[?7$p\u{9b}\u{202e}";
        let bytes = [queries, drawing, queries].concat().into_bytes();
        for size in 1..=bytes.len() {
            let mut for_terminal = Filter::default();
            let mut for_file = Filter::default();
            let kept: Vec<u8> = bytes.chunks(size).flat_map(|read| for_terminal.drawing(read)).collect();
            assert_eq!(String::from_utf8(kept).unwrap(), drawing);
            assert_eq!(bytes.chunks(size).map(|read| for_file.plain(read)).collect::<String>(), "a\u{e9}q\n");
        }
    }
}
