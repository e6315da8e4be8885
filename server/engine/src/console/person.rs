//! An attached person's keys, and their place among the writers.
//!
//! A person's half-typed line holds the turn, so that no command is joined to it. Keys typed during another's turn are
//! held and delivered after it, unless they would then answer something that the person has not seen. Only an abort key
//! goes straight through.

use std::time::{Duration, Instant};

use super::turns::Writer;
use super::{CallId, Console, Event, Waking};
use crate::device::{Shown, leaves_text};

/// Ctrl-C and Ctrl-^.
const ABORT_KEYS: &[u8] = b"\x03\x1e";
const MAX_HELD_BYTES: usize = 4 << 20;
/// After keys that were typed ahead, as in a paste, a prompt may only be the gap between two of their lines.
const TYPE_AHEAD_QUIET: Duration = Duration::from_millis(500);
/// Log messages that never pause must not keep the turn with them for ever.
const TYPE_AHEAD_AT_MOST: Duration = Duration::from_secs(60);

pub struct Person {
    id: CallId,
    /// Their keys stand on the line with no Enter.
    mid_line: bool,
    /// When they last typed ahead, until the console has caught up.
    typed_ahead: Option<Instant>,
}

/// Keys that wait for their turn.
#[derive(Default)]
pub struct Held {
    keys: Vec<u8>,
    /// The count of bytes received when the first was typed, if that was in another's turn.
    held_at: Option<u64>,
}

impl Console {
    /// Keys from the attach stream or the conversation `id`.
    pub fn press(&mut self, id: CallId, mut keys: &[u8], now: Instant) {
        if keys.is_empty() {
            return;
        }
        if let Some((_, Writer::Exec(exec))) = self.writers.front().filter(|(ticket, _)| ticket.id == id) {
            return exec.say(keys, &mut self.device, now);
        }
        let Some(place) = self.typist_place(id) else { return };
        self.streams[place].1.typed_at = Some(now);
        let abort = keys.iter().rposition(|key| ABORT_KEYS.contains(key));
        let waits = self.turn_holder(id, now).is_some() || self.streams[place].1.held.held_at.is_some();
        if let Some(at) = abort.filter(|_| waits || self.device.is_aborting()) {
            self.streams[place].1.held.keys.extend(&keys[..at]);
            self.drop_keys(place, "an abort key followed them");
            self.interrupt_turn(&self.streams[place].0.owner.clone(), now);
            self.device.stop_typing(now);
            self.person = None;
            keys = &keys[at..];
            // A writer that has a mode to leave keeps the turn, but the key does not wait for that.
            if self.active_writer().is_some() {
                self.device.press(&keys[..1], self.streams[place].0.settings.pacing, now);
                keys = &keys[1..];
            }
            if keys.is_empty() {
                return;
            }
        }
        let holder = self.turn_holder(id, now).map(str::to_owned);
        let received = self.device.ring().end();
        let held = &mut self.streams[place].1.held;
        held.keys.extend(keys);
        if held.keys.len() > MAX_HELD_BYTES {
            return self.drop_keys(place, &format!("more than {MAX_HELD_BYTES} bytes were waiting"));
        }
        if let Some(holder) = holder.filter(|_| held.held_at.is_none()) {
            held.held_at = Some(received);
            self.events.push((Some(id), Event::KeysHeld(holder)));
        }
        self.serve_people(now);
    }

    /// A BREAK from the attach stream `id`. It is never held: later it would mean something else.
    pub fn press_break(&mut self, id: CallId, now: Instant) {
        let Some(place) = self.typist_place(id) else { return };
        if let Some(reason) = self.device.lack_of_break() {
            return self.events.push((Some(id), Event::KeysDropped(reason.to_owned())));
        }
        self.interrupt_turn(&self.streams[place].0.owner.clone(), now);
        self.device.stop_typing(now);
        self.device.discard_output();
        self.device.send_break(now);
    }

    /// The stream's place, if it may type now. If not, it is told why.
    fn typist_place(&mut self, id: CallId) -> Option<usize> {
        let place = self.streams.iter().position(|(ticket, _)| ticket.id == id)?;
        let reason = if self.streams[place].0.waking == Waking::Never {
            "this session only observes"
        } else if self.ever_connected && !self.device.is_connected() {
            "the console is not connected"
        } else {
            return Some(place);
        };
        self.events.push((Some(id), Event::KeysDropped(reason.to_owned())));
        None
    }

    /// Who keeps the stream `id` from typing.
    fn turn_holder(&self, id: CallId, now: Instant) -> Option<&str> {
        let writer = self.active_writer().map(|(ticket, _)| &*ticket.owner);
        let other = self.person.as_ref().is_some_and(|person| person.id != id) && self.person_holds_turn(now);
        writer.or(self.person_name().filter(|_| other))
    }

    /// Notes whether the last person has finished, and delivers the keys whose turn has come.
    pub(super) fn serve_people(&mut self, now: Instant) {
        self.follow_size(now);
        let has_caught_up = self.person_due().is_some_and(|due| due <= now);
        if let Some(person) = &mut self.person {
            if has_caught_up {
                person.typed_ahead = None;
            }
            let shown = self.device.believed();
            let is_at_login = matches!(shown, Shown::Login | Shown::PressReturn) && self.device.asker().is_none();
            if person.typed_ahead.is_none() && (shown.is_prompt() || is_at_login && !person.mid_line) {
                self.person = None;
            }
        }
        for place in 0..self.streams.len() {
            let (ticket, stream) = &self.streams[place];
            if !stream.held.keys.is_empty() && self.device.is_ready() && self.turn_holder(ticket.id, now).is_none() {
                self.deliver(place, now);
            }
        }
        self.device.set_persons(self.person.is_some());
    }

    fn deliver(&mut self, place: usize, now: Instant) {
        let device = &mut self.device;
        if let Some(seq) = self.streams[place].1.held.held_at {
            // A command that outlasts its turn may yet ask something.
            if device.is_running() && !device.believed().is_pause() {
                return;
            }
            let is_harmless = matches!(device.latest(), Shown::Prompt(_) | Shown::HalfTyped | Shown::Nothing);
            if seq < device.ring().end() && !is_harmless {
                return self.drop_keys(place, "they would have gone to a question, pager or boot that came after them");
            }
        }
        device.discard_output();
        let (ticket, stream) = &mut self.streams[place];
        device.read_with(&ticket.settings, now);
        let Held { keys, held_at } = std::mem::take(&mut stream.held);
        let earlier = self.person.take().filter(|person| person.id == ticket.id);
        let several_lines = keys[..keys.len() - 1].iter().any(|key| matches!(key, b'\r' | b'\n'));
        let ahead = several_lines || device.is_running() && !ABORT_KEYS.contains(&keys[0]);
        self.person = Some(Person {
            id: ticket.id,
            mid_line: leaves_text(&keys, earlier.as_ref().is_some_and(|person| person.mid_line)),
            typed_ahead: ahead.then_some(now).or(earlier.and_then(|person| person.typed_ahead)),
        });
        let lines: Vec<_> = keys.split(|key| *key == b'\r').collect();
        device.press(&lines.join(ticket.settings.enter.keys().as_bytes()), ticket.settings.pacing, now);
        self.leases.cancel_wakes();
        if held_at.is_some() {
            self.events.push((Some(ticket.id), Event::KeysDelivered));
        }
    }

    fn drop_keys(&mut self, place: usize, reason: &str) {
        let (ticket, stream) = &mut self.streams[place];
        if !std::mem::take(&mut stream.held).keys.is_empty() {
            self.events.push((Some(ticket.id), Event::KeysDropped(reason.to_owned())));
        }
    }

    pub(super) fn drop_all_keys(&mut self, reason: &str) {
        for place in 0..self.streams.len() {
            self.drop_keys(place, reason);
        }
        self.person = None;
    }

    pub(super) fn forget_person(&mut self, id: CallId) {
        self.person.take_if(|person| person.id == id);
    }

    pub(super) fn person_holds_turn(&self, now: Instant) -> bool {
        self.active_writer().is_none() && (self.is_person_mid_line() || self.person_due().is_some_and(|due| due > now))
    }

    pub(super) fn is_person_mid_line(&self) -> bool {
        self.person.as_ref().is_some_and(|person| person.mid_line)
    }

    /// When the console counts as having caught up with what was typed ahead.
    pub(super) fn person_due(&self) -> Option<Instant> {
        let typed = self.person.as_ref()?.typed_ahead?;
        Some((self.device.silent_since() + TYPE_AHEAD_QUIET).min(typed + TYPE_AHEAD_AT_MOST))
    }

    /// Whose line or command a writer has been waiting for.
    pub(super) fn person_in_the_way(&self) -> Option<&str> {
        let idle = matches!(self.device.believed(), Shown::Nothing | Shown::Booting | Shown::Countdown);
        self.person_name().filter(|_| !idle || self.device.is_running() || self.is_person_mid_line())
    }

    fn person_name(&self) -> Option<&str> {
        let id = self.person.as_ref()?.id;
        self.streams.iter().find(|(ticket, _)| ticket.id == id).map(|(ticket, _)| &*ticket.owner)
    }
}
