//! The present connection, as far as the engine cares: whether it speaks Telnet, and when it can take keys.
//!
//! There are moments at which a key would be lost, wrongly encoded or drawn over, so nothing is typed then: before a
//! server has greeted us, while a BREAK holds the line, and just after a change of size.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use crate::telnet::{self, Telnet};
use crate::text::Size;

/// A server gets this long to greet us before anything is typed, so that Enter is encoded as it wants.
const GREETING_WAIT: Duration = Duration::from_millis(150);
/// A BREAK holds a serial line for up to this long.
const BREAK_TIME: Duration = Duration::from_millis(300);
/// A line editor draws its prompt again after a change of size.
const REDRAW_TIME: Duration = Duration::from_millis(50);

/// What a connection carries.
#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    Telnet,
    Bytes,
    /// Bytes, and a size that the transport gives to its terminal.
    BytesAndSize,
    /// Bytes, and a BREAK that the transport sends itself.
    BytesAndBreak,
}

pub struct Link {
    wire: Wire,
    telnet: Option<Telnet>,
    greeting_until: Option<Instant>,
    busy_until: Option<Instant>,
    outbox: Vec<u8>,
    /// The transport is to send a BREAK after what the outbox holds.
    is_break_wanted: bool,
    /// The transport is to give its terminal this size, if it has one.
    wanted_size: Option<Size>,
}

impl Link {
    pub fn new(wire: Wire, now: Instant) -> Self {
        Self {
            wire,
            telnet: (wire == Wire::Telnet).then(Telnet::default),
            greeting_until: Some(now + GREETING_WAIT),
            busy_until: None,
            outbox: Vec::new(),
            is_break_wanted: false,
            wanted_size: None,
        }
    }

    /// Returns the device's own bytes among those received.
    pub fn decode<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let data = match &mut self.telnet {
            Some(telnet) => telnet.decode(bytes, &mut self.outbox),
            None => Cow::Borrowed(bytes),
        };
        if !data.is_empty() {
            self.greeting_until = None;
        }
        data
    }

    pub fn send(&mut self, keys: &[u8]) {
        match &self.telnet {
            Some(telnet) => telnet.encode(keys, &mut self.outbox),
            None => self.outbox.extend(keys),
        }
    }

    pub fn can_break(&self) -> bool {
        matches!(self.wire, Wire::Telnet | Wire::BytesAndBreak)
    }

    pub fn send_break(&mut self, now: Instant) {
        match self.wire {
            Wire::Telnet => self.outbox.extend(telnet::BREAK),
            Wire::BytesAndBreak => self.is_break_wanted = true,
            Wire::Bytes | Wire::BytesAndSize => {}
        }
        self.busy_until = Some(now + BREAK_TIME);
    }

    pub fn resize(&mut self, size: Size, now: Instant) {
        self.wanted_size = Some(size);
        if let Some(telnet) = &mut self.telnet {
            telnet.resize(size, &mut self.outbox);
        }
        if self.tells_size() {
            self.busy_until = self.busy_until.max(Some(now + REDRAW_TIME));
        }
    }

    pub fn tells_size(&self) -> bool {
        self.wire == Wire::BytesAndSize || self.telnet.as_ref().is_some_and(Telnet::tells_size)
    }

    pub fn take_size(&mut self) -> Option<Size> {
        self.wanted_size.take()
    }

    /// Until when nothing may be typed.
    pub fn busy_until(&self) -> Option<Instant> {
        self.greeting_until.or(self.busy_until)
    }

    pub fn advance(&mut self, now: Instant) {
        self.greeting_until.take_if(|until| *until <= now);
        self.busy_until.take_if(|until| *until <= now);
    }

    pub fn take_outgoing(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.outbox)
    }

    pub fn take_break(&mut self) -> bool {
        std::mem::take(&mut self.is_break_wanted)
    }
}
