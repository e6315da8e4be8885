//! Turns a record's entries into its lines.
//!
//! Every line starts with a time and a sign of ours, so nothing that a device prints can pass for a line about a call.

use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use eve_iac_engine::{SecretWords, WordMask, is_reordering, render};
use jiff::Timestamp;

/// A longer line is broken.
const MAX_LINE_BYTES: usize = 16 << 10;
/// A line with no end, such as a prompt, is written once it has stood for this long.
const UNFINISHED_FOR: Duration = Duration::from_secs(1);
const PRINTED: char = '|';

/// What a line of the agent's own is about.
#[derive(Clone, Copy)]
pub enum Mark {
    CallBegins,
    CallEnds,
    /// The connection, or the record itself.
    Event,
}

pub struct Stamped {
    pub at: SystemTime,
    pub content: Content,
}

pub enum Content {
    Received(Arc<[u8]>),
    /// The connection has ended.
    End,
    Marked(Mark, String),
    /// This many bytes found no room in the queue.
    Lost(usize),
}

pub struct Text {
    mask: WordMask,
    /// The bytes of the line that has not ended, and when the first of them came.
    line: Vec<u8>,
    begun_at: SystemTime,
}

impl Mark {
    pub fn sign(self) -> char {
        match self {
            Self::CallBegins => '>',
            Self::CallEnds => '<',
            Self::Event => '!',
        }
    }
}

impl Stamped {
    pub fn bytes(&self) -> usize {
        match &self.content {
            Content::Received(bytes) => bytes.len(),
            Content::Marked(_, text) => text.len(),
            Content::End | Content::Lost(_) => 0,
        }
    }

    /// The memory that it takes.
    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.bytes()
    }
}

impl Default for Text {
    fn default() -> Self {
        Self { mask: WordMask::new(SecretWords::default()), line: Vec::new(), begun_at: SystemTime::UNIX_EPOCH }
    }
}

impl Text {
    pub fn add(&mut self, Stamped { at, content }: Stamped, lines: &mut String) {
        match content {
            Content::Received(bytes) => {
                let shown = self.mask.feed(&bytes);
                self.add_printed(&shown, at, lines);
            }
            Content::End => {
                let held = self.mask.finish();
                self.add_printed(&held, at, lines);
                self.break_line(lines);
            }
            Content::Marked(mark, text) => {
                self.break_line(lines);
                write_line(&stamp(at), mark.sign(), &text, lines);
            }
            Content::Lost(bytes) => {
                // What was held back is lost with the rest of its word.
                self.mask.finish();
                self.break_line(lines);
                write_gap(at, bytes, "the disk was too slow", lines);
            }
        }
    }

    /// From now on these are masked in what the console prints.
    pub fn hide(&mut self, secrets: SecretWords) {
        self.mask.hide(secrets);
    }

    pub fn has_unfinished_line(&self) -> bool {
        !self.line.is_empty()
    }

    pub fn write_unfinished_line(&mut self, at_once: bool, lines: &mut String) {
        if at_once || !self.begun_at.elapsed().is_ok_and(|age| age < UNFINISHED_FOR) {
            self.break_line(lines);
        }
    }

    fn add_printed(&mut self, bytes: &[u8], at: SystemTime, lines: &mut String) {
        let now = stamp(at);
        for piece in bytes.split_inclusive(|byte| *byte == b'\n').flat_map(|line| line.chunks(MAX_LINE_BYTES)) {
            match piece.strip_suffix(b"\n") {
                Some(whole) if self.line.is_empty() => write_printed(&now, whole, lines),
                Some(rest) => {
                    self.line.extend(rest);
                    write_printed(&stamp(self.begun_at), &std::mem::take(&mut self.line), lines);
                }
                None => {
                    if self.line.is_empty() {
                        self.begun_at = at;
                    }
                    self.line.extend(piece);
                    if self.line.len() >= MAX_LINE_BYTES {
                        self.break_line(lines);
                    }
                }
            }
        }
    }

    fn break_line(&mut self, lines: &mut String) {
        let line = std::mem::take(&mut self.line);
        if !line.is_empty() && !render(&line).trim().is_empty() {
            write_printed(&stamp(self.begun_at), &line, lines);
        }
    }
}

/// The time in UTC, to the millisecond.
pub fn stamp(at: SystemTime) -> String {
    format!("{:.3}", Timestamp::try_from(at).unwrap_or_default())
}

pub fn write_gap(at: SystemTime, bytes: usize, cause: &str, lines: &mut String) {
    write_line(&stamp(at), Mark::Event.sign(), &format!("gap: {bytes} bytes are missing here: {cause}"), lines);
}

pub fn write_line(stamp: &str, sign: char, text: &str, lines: &mut String) {
    let _ = write!(lines, "{stamp} {sign} ");
    let is_unsafe = |character: char| character.is_control() && character != '\t' || is_reordering(character);
    lines.extend(text.split(is_unsafe));
    lines.push('\n');
}

/// What a terminal would show of these bytes. A program that paints the screen may make several lines of them.
fn write_printed(stamp: &str, bytes: &[u8], lines: &mut String) {
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    match str::from_utf8(bytes) {
        Ok(plain) if !bytes.iter().any(u8::is_ascii_control) => write_line(stamp, PRINTED, plain, lines),
        _ => render(bytes).split('\n').for_each(|line| write_line(stamp, PRINTED, line, lines)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_cannot_forge_a_line_or_show_a_secret_however_its_bytes_are_split() {
        let printed = b"a\x08b \x1b[1mcis\x1b[mco\r\n1970-01-01T00:00:00.000Z < call 1 ok\xe2\x80\xae\r\n\r\nR1#";
        for size in 1..=printed.len() {
            let (mut text, mut lines) = (Text::default(), String::new());
            text.hide(["cisco"].into_iter().collect());
            let mut add = |content| text.add(Stamped { at: SystemTime::UNIX_EPOCH, content }, &mut lines);
            printed.chunks(size).for_each(|read| add(Content::Received(read.into())));
            add(Content::Marked(Mark::CallEnds, "x\ny".to_owned()));
            let wanted = "T | b ********\nT | T < call 1 ok\nT | \nT | R1#\nT < xy\n";
            assert_eq!(lines.replace("1970-01-01T00:00:00.000Z", "T"), wanted);
        }
    }
}
