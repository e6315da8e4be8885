//! Watch and attach: what a console tells those who follow it live.
//!
//! A stream starts with a replay from the ring and goes on with live bytes. Both are numbered, so nothing falls between
//! them unnoticed. Events are only queued here: a slow reader is the Hub's business, and never slows the device.

use std::sync::Arc;
use std::time::Instant;

use super::person::Held;
use super::{Console, Granted, Reply, Ticket, WatchRequest};
use crate::{Fault, Showing, Size};

#[derive(Clone)]
pub enum Event {
    /// Always the first. `seq` is the number of the byte that the stream starts at.
    Opened {
        seq: u64,
        session: Option<Granted>,
        showing: Showing,
    },
    Data {
        seq: u64,
        bytes: Arc<[u8]>,
        replayed: bool,
    },
    /// For a terminal: it stands for the bytes before `seq`, whatever the terminal has had of them.
    Drawing {
        seq: u64,
        drawing: String,
    },
    /// These bytes will never come.
    Gap {
        seq: u64,
        end: u64,
    },
    Connected,
    Disconnected(Fault),
    Phase(Showing),
    /// Names whose turn it is.
    KeysHeld(String),
    KeysDelivered,
    /// Says why.
    KeysDropped(String),
    /// For an exec that follows: its command has this id. Its `Data` and `Gap` then number the bytes of its output.
    Sent(String),
}

pub struct Stream {
    /// It goes on while a console that has never been up is dialled.
    pub patient: bool,
    pub held: Held,
    pub size: Option<Size>,
    pub typed_at: Option<Instant>,
    /// Why it was last told that the console is not connected.
    outage: Option<Fault>,
}

impl Console {
    pub(super) fn open_stream(&mut self, ticket: Ticket, request: &WatchRequest, now: Instant) {
        if self.streams.is_empty() {
            self.announced = self.device.believed_showing();
        }
        let ring = self.device.ring();
        let tail = request.max_bytes.map(|bytes| ring.end().saturating_sub(bytes as u64).max(ring.start()));
        let seq = request.after_seq.or(tail).unwrap_or(ring.end()).min(ring.end());
        // The last bytes of a program on the other screen would litter the ordinary one, so it is only drawn.
        let is_drawn = request.size.is_some() && self.device.is_on_other_screen();
        let seq = if is_drawn { ring.end() } else { seq };
        let start = seq.max(tail.unwrap_or(ring.start()));
        let events = [
            Some(Event::Opened { seq, session: ticket.session.clone(), showing: self.announced.clone() }),
            self.device.is_connected().then_some(Event::Connected),
            (seq < start).then_some(Event::Gap { seq, end: start }),
            (start < ring.end()).then(|| Event::Data { seq: start, bytes: ring.since(start).into(), replayed: true }),
        ];
        self.events.extend(events.into_iter().flatten().map(|event| (Some(ticket.id), event)));
        let (id, WatchRequest { patient, size, .. }) = (ticket.id, *request);
        self.streams.push((ticket, Stream { patient, held: Held::default(), size, typed_at: None, outage: None }));
        // A replay may also have left the terminal in the modes of a program that has ended.
        if self.ever_connected {
            self.redraw(id, now);
        }
    }

    pub(super) fn end_streams(&mut self, ends: impl Fn(&Ticket, &Stream) -> bool, fault: Option<&Fault>, now: Instant) {
        let ended: Vec<_> = self.streams.extract_if(.., |(ticket, stream)| ends(ticket, stream)).collect();
        for (ticket, _) in ended {
            self.forget_person(ticket.id);
            let reply = Reply { fault: fault.cloned(), ..Reply::default() };
            // A session that the stream opened for itself ends with it.
            match &ticket.session {
                Some(session) if !session.recovered => self.refuse_session(ticket, reply, now),
                _ => self.answer(ticket, reply, now),
            }
        }
    }

    /// `bytes` are the last that the ring got.
    pub(super) fn announce_data(&mut self, bytes: &[u8]) {
        if !self.streams.is_empty() || self.is_recorded {
            let seq = self.device.ring().end() - bytes.len() as u64;
            self.events.push((None, Event::Data { seq, bytes: bytes.into(), replayed: false }));
        }
    }

    /// A redial that fails as the last one did is no news.
    pub(super) fn announce_connection(&mut self, outage: Option<&Fault>) {
        for (ticket, stream) in &mut self.streams {
            if outage.is_none() || stream.outage.as_ref() != outage {
                stream.outage = outage.cloned();
                self.events.push((Some(ticket.id), outage.cloned().map_or(Event::Connected, Event::Disconnected)));
            }
        }
    }

    pub(super) fn announce_phase(&mut self) {
        if self.streams.is_empty() {
            return;
        }
        let showing = self.device.believed_showing();
        if showing != self.announced {
            self.announced = showing.clone();
            self.events.push((None, Event::Phase(showing)));
        }
    }
}
