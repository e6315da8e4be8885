//! Looks for a pattern in a console's bytes, and knows the number of the byte at which it ends.
//!
//! Patterns see text, without escape sequences, but callers go on from a byte's number. So the reader keeps marks that
//! map offsets in the text back to bytes. It reads the ring at its own pace, as far as the device's effort allows, and
//! gives no answer while it is behind.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::time::Instant;

use crate::device::Device;
use crate::text::{Parser, Token, Utf8};
use crate::{Effort, Found, OVERTIME, Pattern, Scan, Scanner, Settling};

const MAX_MARKS: usize = 32_768;

enum Decoder {
    Text(Parser),
    Raw(Utf8),
}

pub struct Reader {
    scanner: Scanner,
    decoder: Decoder,
    scan: Scan,
    settling: Settling,
    /// The number of the next byte.
    seq: u64,
    /// The length of all the text so far.
    offset: u64,
    /// The offset and byte number at the end of each stretch in which the two advance together.
    marks: VecDeque<(u64, u64)>,
    /// Bytes that were asked for had already left the ring.
    missed: bool,
    has_started: bool,
    /// The scanner's match, which is costly to work out.
    found: OnceCell<Option<Found>>,
}

impl Reader {
    /// Starts at byte number `from`, with what the ring holds.
    pub fn new(pattern: &Pattern, raw: bool, from: u64, device: &Device) -> Self {
        let seq = from.clamp(device.ring().held_start(), device.ring().end());
        Self {
            scanner: Scanner::new(pattern),
            decoder: if raw { Decoder::Raw(Utf8::default()) } else { Decoder::Text(Parser::default()) },
            scan: Scan::Nothing,
            settling: Settling::default(),
            seq,
            offset: 0,
            marks: VecDeque::from([(0, seq)]),
            missed: from < seq,
            has_started: false,
            found: OnceCell::new(),
        }
    }

    pub fn catch_up(&mut self, device: &Device, now: Instant) {
        while self.is_behind(device) && !device.effort.is_spent() {
            let Some(bytes) = device.ring().read(self.seq, self.scanner.piece_bytes()) else { return };
            self.push(bytes, &device.effort, now);
        }
    }

    pub fn is_behind(&self, device: &Device) -> bool {
        self.next_seq().is_some_and(|seq| seq < device.ring().end() || !self.has_started)
    }

    /// The number of the next byte that it needs, if it needs any more.
    pub fn next_seq(&self) -> Option<u64> {
        (self.scan != Scan::Final).then_some(self.seq)
    }

    /// Whether it will never catch up: its next byte has gone, or its `deadline` is long past. Or whether its match is of no use.
    pub fn is_too_slow(&self, device: &Device, deadline: Instant, now: Instant) -> bool {
        self.found.get().is_some_and(|found| found.as_ref().is_some_and(|found| found.lacks_groups))
            || self.is_behind(device) && (self.seq < device.ring().held_start() || now >= deadline + OVERTIME)
    }

    fn push(&mut self, bytes: &[u8], effort: &Effort, now: Instant) {
        let mut text = String::with_capacity(bytes.len());
        let marks = &mut self.marks;
        let mut add = |piece: &str, end: usize| {
            text.push_str(piece);
            let offset = self.offset + text.len() as u64;
            let seq = self.seq + end as u64;
            match marks.back_mut() {
                Some(last) if last.0 > 0 && offset - last.0 == seq - last.1 => *last = (offset, seq),
                _ => marks.push_back((offset, seq)),
            }
        };
        match &mut self.decoder {
            Decoder::Raw(utf8) => utf8.feed(bytes, add),
            Decoder::Text(parser) => parser.feed(bytes, &mut |token, end| match token {
                Token::Text(piece) => add(piece, end),
                Token::Control(control @ 1..) => add(char::from(control).encode_utf8(&mut [0; 4]), end),
                _ => {}
            }),
        }
        self.marks.drain(..self.marks.len().saturating_sub(MAX_MARKS));
        self.seq += bytes.len() as u64;
        self.offset += text.len() as u64;
        // Bytes that are no text cost something too.
        effort.spend(bytes.len().saturating_sub(text.len()));
        self.scan = self.scanner.push_charged(&text, effort);
        self.has_started = true;
        self.found.take();
        self.settling.note(self.scan, now);
    }

    /// When a match that is not final will be taken as it is.
    pub fn due(&self, device: &Device) -> Option<Instant> {
        self.settling.due(device.last_byte_at())
    }

    /// The match, with the number of the byte after it as its `end`.
    pub fn found(&self, device: &Device, out_of_time: bool, now: Instant) -> Option<Found> {
        let settled = self.scan == Scan::Final || out_of_time || self.due(device).is_some_and(|due| due <= now);
        if !settled || self.is_behind(device) {
            return None;
        }
        let found = self.found.get_or_init(|| self.scanner.found()).clone().filter(|found| !found.lacks_groups)?;
        let mark = self.marks.iter().find(|(offset, _)| *offset >= found.end);
        let end = mark.map_or(self.seq, |(offset, seq)| seq.saturating_sub(offset - found.end));
        Some(Found { end, truncated: found.truncated || self.missed, ..found })
    }

    /// The text that did not match.
    pub fn unmatched(&self) -> Found {
        let (output, truncated) = self.scanner.tail();
        Found { end: self.seq, output, truncated: truncated || self.missed, ..Found::default() }
    }
}
