//! Device text is untrusted: a control sequence could retitle a terminal, fill its clipboard or hide a line.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

use eve_iac_engine::is_reordering;

const ESC: char = '\x1b';
const BEL: char = '\x07';
const CSI: char = '\u{9b}';
const STRING_TERMINATOR: char = '\u{9c}';

/// The text without escape sequences, and with no control character but tab and LF, and none that reorders text.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut kept = String::with_capacity(text.len());
    let mut rest = text.chars().peekable();
    while let Some(character) = rest.next() {
        match character {
            ESC => skip_escape(&mut rest),
            CSI => skip_through_final(&mut rest, '?'),
            _ if is_unsafe(character) => {}
            _ => kept.push(character),
        }
    }
    Cow::Owned(kept)
}

/// Plain text for a table cell or a status line.
pub fn one_line(text: &str) -> String {
    plain(text).replace(['\n', '\t'], " ")
}

/// Every byte in printable ASCII, with a line break after each `\n`.
pub fn escaped(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b'\n' => text.push_str("\\n\n"),
            b'"' | b'\'' => text.push(byte.into()),
            _ => text.extend(byte.escape_ascii().map(char::from)),
        }
    }
    text
}

fn is_unsafe(character: char) -> bool {
    character.is_control() && character != '\n' && character != '\t' || is_reordering(character)
}

fn skip_escape(rest: &mut Peekable<Chars>) {
    match rest.next_if(|next| matches!(next, '[' | ']' | 'P' | 'X' | '^' | '_')) {
        Some('[') => skip_through_final(rest, '?'),
        // A string that is never terminated costs its line, not the rest of the output.
        Some(_) => while rest.next_if(|next| !matches!(*next, BEL | ESC | STRING_TERMINATOR | '\n')).is_some() {},
        None => skip_through_final(rest, '/'),
    }
}

fn skip_through_final(rest: &mut Peekable<Chars>, last_parameter: char) {
    while rest.next_if(|next| (' '..=last_parameter).contains(next)).is_some() {}
    rest.next_if(char::is_ascii_graphic);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_untouched() {
        assert!(matches!(plain("a\tb \u{e9}\u{fffd}\n"), Cow::Borrowed(_)));
    }

    #[test]
    fn sequences_go_whole() {
        for (text, wanted) in [
            ("\x1b[1;31mred\x1b[0m", "red"),
            ("a\x1b]0;title\x07b\x1b]52;c;aGk=\x1b\\c", "abc"),
            ("a\x1b]0;never ended\nb", "a\nb"),
            ("a\x1b(Bb\x1bcc\u{9b}2Jd", "abcd"),
            ("a\r\n\0\x08\x7f\u{85}b\x1b", "a\nb"),
            ("a\u{202e}b\u{2066}c\u{5d0}", "abc\u{5d0}"),
            ("\x1b\x1b[2J[2J", "[2J"),
        ] {
            assert_eq!(plain(text), wanted);
        }
    }

    #[test]
    fn no_control_survives_any_neighbour() {
        let characters = || ('\0'..='\u{a0}').chain(['\u{fffd}']);
        for (first, second) in characters().flat_map(|first| characters().map(move |second| (first, second))) {
            assert!(!one_line(&format!("{first}{second}{first}")).contains(char::is_control));
        }
    }

    #[test]
    fn escaping_shows_every_byte() {
        assert_eq!(escaped(b"\"a\"\\n\r\n\x1b[K\xff"), "\"a\"\\\\n\\r\\n\n\\x1b[K\\xff");
    }
}
