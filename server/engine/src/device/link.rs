//! The present connection, as far as the engine cares: whether it speaks Telnet, and when it can take keys.
//!
//! There are two moments at which a key would be lost or wrongly encoded, so nothing is typed then: before a server has
//! greeted us, and while a BREAK holds the line.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use crate::telnet::{self, Telnet};

/// A server gets this long to greet us before anything is typed, so that Enter is encoded as it wants.
const GREETING_WAIT: Duration = Duration::from_millis(150);
/// A BREAK holds a serial line for up to this long.
const BREAK_TIME: Duration = Duration::from_millis(300);

/// What a connection carries.
#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    Telnet,
    Bytes,
    /// Bytes, and a BREAK that the transport sends itself.
    BytesAndBreak,
}

pub struct Link {
    wire: Wire,
    telnet: Option<Telnet>,
    greeting_until: Option<Instant>,
    break_until: Option<Instant>,
    outbox: Vec<u8>,
    /// The transport is to send a BREAK after what the outbox holds.
    is_break_wanted: bool,
}

impl Link {
    pub fn new(wire: Wire, now: Instant) -> Self {
        Self {
            wire,
            telnet: (wire == Wire::Telnet).then(Telnet::default),
            greeting_until: Some(now + GREETING_WAIT),
            break_until: None,
            outbox: Vec::new(),
            is_break_wanted: false,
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
        self.wire != Wire::Bytes
    }

    pub fn send_break(&mut self, now: Instant) {
        match self.wire {
            Wire::Telnet => self.outbox.extend(telnet::BREAK),
            Wire::BytesAndBreak => self.is_break_wanted = true,
            Wire::Bytes => {}
        }
        self.break_until = Some(now + BREAK_TIME);
    }

    /// Until when nothing may be typed.
    pub fn busy_until(&self) -> Option<Instant> {
        self.greeting_until.or(self.break_until)
    }

    pub fn advance(&mut self, now: Instant) {
        self.greeting_until.take_if(|until| *until <= now);
        self.break_until.take_if(|until| *until <= now);
    }

    pub fn take_outgoing(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.outbox)
    }

    pub fn take_break(&mut self) -> bool {
        std::mem::take(&mut self.is_break_wanted)
    }
}
