//! An attached person's keys, and their place among the writers.

use std::time::{Duration, Instant};

use super::{CallId, Console, Event, Waking};
use crate::tracker::{Sight, leaves_text};

/// Ctrl-C and Ctrl-^.
const ABORT_KEYS: &[u8] = b"\x03\x1e";
const MAX_HELD_BYTES: usize = 4 << 20;
/// After keys that were typed ahead, as in a paste, a prompt may only be the gap between two of their lines.
const TYPE_AHEAD_QUIET: Duration = Duration::from_millis(500);
/// Log messages that never pause must not keep the turn with them for ever.
const TYPE_AHEAD_AT_MOST: Duration = Duration::from_secs(60);

pub struct Person {
    id: CallId,
    mid_line: bool,
    /// When they last typed ahead, until the console has caught up.
    typed_ahead: Option<Instant>,
}

/// Keys that wait for their turn.
#[derive(Default)]
pub struct Held {
    keys: Vec<u8>,
    /// The count of bytes received when the first was typed, if that was in another's turn.
    behind: Option<u64>,
}

impl Console {
    /// Keys from the attach stream `id`.
    pub fn press(&mut self, id: CallId, mut keys: &[u8], now: Instant) {
        let Some(place) = self.typist_place(id).filter(|_| !keys.is_empty()) else { return };
        let abort = keys.iter().rposition(|key| ABORT_KEYS.contains(key));
        let waits = self.turn_holder(id, now).is_some() || self.streams[place].1.held.behind.is_some();
        if let Some(at) = abort.filter(|_| waits || self.device.is_aborting()) {
            self.streams[place].1.held.keys.extend(&keys[..at]);
            self.drop_keys(place, "an abort key followed them");
            self.interrupt_turn(&self.streams[place].0.owner.clone(), now);
            self.device.stop_typing();
            self.person = None;
            keys = &keys[at..];
        }
        let (holder, received) = (self.turn_holder(id, now).map(str::to_owned), self.device.ring.end());
        let held = &mut self.streams[place].1.held;
        held.keys.extend(keys);
        if held.keys.len() > MAX_HELD_BYTES {
            return self.drop_keys(place, &format!("more than {MAX_HELD_BYTES} bytes were waiting"));
        }
        if let Some(holder) = holder.filter(|_| held.behind.is_none()) {
            held.behind = Some(received);
            self.events.push((Some(id), Event::KeysHeld(holder)));
        }
        self.serve_people(now);
    }

    /// A BREAK from the attach stream `id`. It is never held: later it would mean something else.
    pub fn press_break(&mut self, id: CallId, now: Instant) {
        let Some(place) = self.typist_place(id) else { return };
        if !self.device.can_break() {
            let reason = "this console has no BREAK; Telnet and serial consoles do";
            return self.events.push((Some(id), Event::KeysDropped(reason.to_owned())));
        }
        self.interrupt_turn(&self.streams[place].0.owner.clone(), now);
        self.device.stop_typing();
        self.device.tracker.stop_collecting();
        self.device.send_break(now);
    }

    /// The stream's place, if it may type now. If not, it is told why.
    fn typist_place(&mut self, id: CallId) -> Option<usize> {
        let place = self.streams.iter().position(|(ticket, _)| ticket.id == id)?;
        let reason = match () {
            () if self.streams[place].0.waking == Waking::Never => "this session only observes",
            () if self.ever_connected && !self.device.is_connected() => "the console is not connected",
            () => return Some(place),
        };
        self.events.push((Some(id), Event::KeysDropped(reason.to_owned())));
        None
    }

    /// Who keeps the stream `id` from typing.
    fn turn_holder(&self, id: CallId, now: Instant) -> Option<&str> {
        let writer = self.writers.front().filter(|(_, writer)| writer.has_begun()).map(|(ticket, _)| &*ticket.owner);
        let other = self.person.as_ref().is_some_and(|person| person.id != id) && self.person_holds_turn(now);
        writer.or(self.person_name().filter(|_| other))
    }

    /// Notes whether the last person has finished, and delivers the keys whose turn has come.
    pub(super) fn serve_people(&mut self, now: Instant) {
        if self.person_due().is_some_and(|due| due <= now) {
            self.person.iter_mut().for_each(|person| person.typed_ahead = None);
        }
        let sight = &self.device.tracker.seen().sight;
        let at_login = matches!(sight, Sight::Login | Sight::PressReturn) && self.device.tracker.asker().is_none();
        self.person.take_if(|person| {
            person.typed_ahead.is_none() && (matches!(sight, Sight::Prompt(_)) || at_login && !person.mid_line)
        });
        for place in 0..self.streams.len() {
            let (ticket, stream) = &self.streams[place];
            if !stream.held.keys.is_empty() && self.device.is_ready() && self.turn_holder(ticket.id, now).is_none() {
                self.deliver(place, now);
            }
        }
        self.device.is_persons = self.person.is_some();
    }

    fn deliver(&mut self, place: usize, now: Instant) {
        let (tracker, received) = (&mut self.device.tracker, self.device.ring.end());
        if let Some(seq) = self.streams[place].1.held.behind {
            // A command that outlasts its turn may yet ask something.
            if tracker.is_running() && !matches!(tracker.seen().sight, Sight::Pager(..) | Sight::MaybeQuestion) {
                return;
            }
            let is_harmless = matches!(tracker.glance().sight, Sight::Prompt(_) | Sight::HalfTyped | Sight::Nothing);
            if seq < received && !is_harmless {
                return self.drop_keys(place, "they would have gone to a question, pager or boot that came after them");
            }
        }
        tracker.stop_collecting();
        let (ticket, stream) = &mut self.streams[place];
        let Held { keys, behind } = std::mem::take(&mut stream.held);
        let earlier = self.person.take().filter(|person| person.id == ticket.id);
        let several_lines = keys[..keys.len() - 1].iter().any(|key| matches!(key, b'\r' | b'\n'));
        let ahead = several_lines || tracker.is_running() && !ABORT_KEYS.contains(&keys[0]);
        self.person = Some(Person {
            id: ticket.id,
            mid_line: leaves_text(&keys, earlier.as_ref().is_some_and(|person| person.mid_line)),
            typed_ahead: ahead.then_some(now).or(earlier.and_then(|person| person.typed_ahead)),
        });
        let lines: Vec<_> = keys.split(|key| *key == b'\r').collect();
        self.device.press_paced(&lines.join(ticket.settings.enter.keys().as_bytes()), ticket.settings.pacing, now);
        self.leases.held.iter_mut().for_each(|lease| lease.may_wake = false);
        self.events.extend(behind.map(|_| (Some(ticket.id), Event::KeysDelivered)));
    }

    fn drop_keys(&mut self, place: usize, reason: &str) {
        let (ticket, stream) = &mut self.streams[place];
        if !std::mem::take(&mut stream.held).keys.is_empty() {
            self.events.push((Some(ticket.id), Event::KeysDropped(reason.to_owned())));
        }
    }

    pub(super) fn drop_all_keys(&mut self, reason: &str) {
        (0..self.streams.len()).for_each(|place| self.drop_keys(place, reason));
        self.person = None;
    }

    pub(super) fn forget_person(&mut self, id: CallId) {
        self.person.take_if(|person| person.id == id);
    }

    pub(super) fn person_holds_turn(&self, now: Instant) -> bool {
        let has_begun = self.writers.front().is_some_and(|(_, writer)| writer.has_begun());
        !has_begun && (self.is_person_mid_line() || self.person_due().is_some_and(|due| due > now))
    }

    pub(super) fn is_person_mid_line(&self) -> bool {
        self.person.as_ref().is_some_and(|person| person.mid_line)
    }

    /// When the console counts as having caught up with what was typed ahead.
    pub(super) fn person_due(&self) -> Option<Instant> {
        let typed = self.person.as_ref()?.typed_ahead?;
        Some((self.device.silent_since + TYPE_AHEAD_QUIET).min(typed + TYPE_AHEAD_AT_MOST))
    }

    /// Whose line or command a writer has been waiting for.
    pub(super) fn person_in_the_way(&self) -> Option<&str> {
        let idle = matches!(self.device.tracker.seen().sight, Sight::Nothing | Sight::Booting | Sight::Countdown);
        self.person_name().filter(|_| !idle || self.device.tracker.is_running() || self.is_person_mid_line())
    }

    fn person_name(&self) -> Option<&str> {
        let id = self.person.as_ref()?.id;
        self.streams.iter().find(|(ticket, _)| ticket.id == id).map(|(ticket, _)| &*ticket.owner)
    }
}
