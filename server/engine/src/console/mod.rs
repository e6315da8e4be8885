//! One console and everyone who uses it.
//!
//! This layer decides whose turn it is and what each call gets. Writers (exec, run and configuration) queue and take turns; waits and
//! streams only read, and need none. What the device shows, and how keys reach it, is the business of [`Device`].

mod admission;
mod call;
mod collecting;
mod config;
mod exec;
mod kept;
mod leases;
mod person;
mod reader;
mod run;
mod scanning;
mod sequence;
mod streams;
mod terminals;
mod turns;
mod wait;
mod wake;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use admission::Capacity;
pub use call::*;
use collecting::Collect;
use config::ConfigJob;
pub use config::MAX_CONFIG_BYTES;
use exec::{Exec, Sender};
use kept::Kept;
use leases::Leases;
pub use leases::{DEFAULT_TTL, IdSource};
use person::Person;
use run::Run;
use sequence::Sequence;
pub use streams::Event;
use streams::Stream;
use turns::Writer;
use wait::Wait;
use wake::Waking;

use crate::device::{Device, Unfinished, Wire};
use crate::{Budget, Code, Dialects, Effort, Fault, RING_BYTES, Settings, Showing};

/// How long a console is kept after its last client, its running command and its kept results have gone.
const LINGER: Duration = Duration::from_secs(60);
/// A command with no client keeps its console for this long at most.
const LONGEST_UNATTENDED: Duration = Duration::from_secs(86_400);

/// A call in flight.
struct Ticket {
    id: CallId,
    /// Its client's place in the order of arrival.
    order: u64,
    session: Option<Granted>,
    owner: String,
    settings: Arc<Settings>,
    waking: Waking,
    /// It asked for an Enter at once, and none has been sent yet.
    wants_wake: bool,
    /// The connection was lost once already while it waited.
    was_redialled: bool,
    /// Set if it has several commands.
    sequence: Option<Box<Sequence>>,
    /// See [`Call::has_costly_pattern`].
    is_costly: bool,
}

/// Takes bytes, calls and the time; gives back keys to send and replies. After anything is put in, call
/// [`advance`](Self::advance), and again at [`due`](Self::due).
pub struct Console {
    pub capacity: Capacity,
    /// It is part of each command's id, so that no id means anything to another console.
    pub name: Arc<str>,
    /// Its bytes come as events even while no stream is open.
    pub is_recorded: bool,
    /// What each step may spend on the patterns of its waits, and again on those of a run.
    pub effort: usize,
    device: Device,
    leases: Leases,
    writers: VecDeque<(Ticket, Writer)>,
    waits: Vec<(Ticket, Wait)>,
    collects: Vec<(Ticket, Collect)>,
    /// Requests for a session or a new connection, answered once the console is connected.
    openers: Vec<Ticket>,
    streams: Vec<(Ticket, Stream)>,
    /// Each is for one stream, or for all.
    events: Vec<(Option<CallId>, Event)>,
    /// What the streams were last told.
    announced: Showing,
    /// Whoever began what the console shows or runs, while they are attached.
    person: Option<Person>,
    kept: Kept,
    /// A caller has asked for the connection to be dropped.
    wants_redial: bool,
    replies: Vec<(CallId, Reply)>,
    /// The count of calls that were let in, which gives each client its place.
    arrivals: u64,
    ever_connected: bool,
    /// Since when it has had no client.
    alone_since: Option<Instant>,
    /// When it was last seen with a command of ours running, or with a result that nobody has had.
    last_needed: Instant,
}

impl Console {
    /// `left` is what [`unfinished`](Self::unfinished) said when this console's last Hub closed.
    pub fn new(
        dialects: Arc<Dialects>,
        budget: Budget,
        new_id: IdSource,
        left: Option<Unfinished>,
        now: Instant,
    ) -> Self {
        Self {
            capacity: Capacity::default(),
            name: Arc::default(),
            is_recorded: false,
            effort: Effort::SHORT,
            device: Device::new(dialects, budget, left, now),
            leases: Leases::new(new_id),
            // Most consoles never have two, and a queue would start with room for four.
            writers: VecDeque::with_capacity(1),
            waits: Vec::new(),
            collects: Vec::new(),
            openers: Vec::new(),
            streams: Vec::new(),
            events: Vec::new(),
            announced: Showing::default(),
            person: None,
            kept: Kept::default(),
            wants_redial: false,
            replies: Vec::new(),
            arrivals: 0,
            ever_connected: false,
            alone_since: Some(now),
            last_needed: now,
        }
    }

    pub fn submit(&mut self, id: CallId, call: Call, now: Instant) {
        let mut ticket = match self.admit(id, &call, now) {
            Ok(ticket) => ticket,
            Err(fault) => return self.replies.push((id, Reply { fault: Some(fault), ..Reply::showing(&self.device) })),
        };
        let writer = match call.request {
            Request::Exec(mut request) => {
                let chosen = request.command_id.take();
                let is_id_chosen = chosen.is_some();
                let command_id = chosen.unwrap_or_else(|| format!("cmd_{}_{}", self.name, self.arrivals));
                let sender = Sender { command_id, is_id_chosen, token: call.token };
                ticket.sequence = Sequence::of(&mut request, &sender);
                Writer::Exec(Exec::for_sender(request, sender, call.settings, now))
            }
            Request::Ready(request) => Writer::Exec(Exec::for_ready(request, call.settings, now)),
            Request::Converse(request) => Writer::Exec(Exec::for_conversation(request, call.settings, now)),
            Request::Run(request) => Writer::Run(Run::new(request, call.settings, now)),
            Request::Config(request) => {
                let id = format!("eve-iac-{}-{}", self.name, self.arrivals);
                Writer::Config(Box::new(ConfigJob::new(request, id, call.settings, now)))
            }
            Request::Watch(request) => return self.open_stream(ticket, &request, now),
            Request::Wait(request) => {
                self.waits.push((ticket, Wait::new(&request, &self.device, now)));
                return self.hold_unscanned();
            }
            Request::Open { .. } => return self.openers.push(ticket),
            Request::Collect(request) => return self.open_collect(ticket, request, call.token.as_deref(), now),
            Request::Reconnect => {
                self.wants_redial = true;
                // This loss says nothing against the console.
                for (ticket, _) in &mut self.writers {
                    ticket.was_redialled = false;
                }
                return self.openers.push(ticket);
            }
            Request::Screen if !self.ever_connected => return self.answer(ticket, Fault::no_hub().into(), now),
            Request::Screen => {
                let body = Body::Screen(self.device.snapshot(now));
                return self.answer(ticket, Reply { body, ..Reply::showing(&self.device) }, now);
            }
            Request::History { max_bytes, after_seq } => {
                return self.answer(ticket, self.history(max_bytes, after_seq), now);
            }
        };
        self.writers.push_back((ticket, writer));
        self.serve_retry(self.writers.len() - 1, now);
    }

    /// Says whether the server is known to drop a BREAK, so that none is reported as sent.
    pub fn set_break_discarded(&mut self, is_discarded: bool) {
        self.device.is_break_discarded = is_discarded;
    }

    /// Whether to drop the connection and dial again. Ask after each [`submit`](Self::submit).
    pub fn take_redial(&mut self) -> bool {
        std::mem::take(&mut self.wants_redial)
    }

    /// The caller has gone. A command that was sent is treated as if it had timed out.
    pub fn cancel(&mut self, id: CallId, now: Instant) {
        if let Some(place) = self.writers.iter().position(|(ticket, _)| ticket.id == id) {
            self.cancel_writer(place, now);
        } else if let Some(place) = self.waits.iter().position(|(ticket, _)| ticket.id == id) {
            let (ticket, _) = self.waits.remove(place);
            self.answer(ticket, Reply::default(), now);
        } else if let Some(place) = self.collects.iter().position(|(ticket, _)| ticket.id == id) {
            let (ticket, _) = self.collects.remove(place);
            self.answer(ticket, Reply::default(), now);
        } else if let Some(place) = self.openers.iter().position(|ticket| ticket.id == id) {
            let ticket = self.openers.remove(place);
            self.refuse_session(ticket, Reply::default(), now);
        } else {
            self.end_streams(|ticket, _| ticket.id == id, None, now);
        }
    }

    /// Returns whether there was such a session. Its streams end with it.
    pub fn close_session(&mut self, id: &str, now: Instant) -> bool {
        let Some(id) = self.leases.close(id) else { return false };
        self.end_streams(|ticket, _| ticket.session.as_ref().is_some_and(|session| session.id == id), None, now);
        true
    }

    pub fn wants_connection(&self) -> bool {
        !self.device.is_connected() && self.tickets().next().is_some()
    }

    pub fn connected(&mut self, wire: Wire, now: Instant) {
        self.device.connect(wire, now);
        self.ever_connected = true;
        self.announce_connection(None);
    }

    /// Fails every call but the waits and streams on a console that has been up before, which last through redials.
    pub fn connect_failed(&mut self, fault: &Fault, now: Instant) {
        while let Some((ticket, mut writer)) = self.writers.pop_front() {
            let reply = writer.fail(fault.clone(), &self.device);
            self.answer(ticket, reply, now);
        }
        for ticket in std::mem::take(&mut self.openers) {
            self.refuse_session(ticket, fault.clone().into(), now);
        }
        // Dialling on with a rejected password could lock its account.
        if !self.ever_connected || !fault.recoverable {
            for (ticket, wait) in std::mem::take(&mut self.waits) {
                self.answer(ticket, wait.fail(fault.clone(), &self.device), now);
            }
            self.end_streams(|_, stream| !stream.patient || !fault.recoverable, Some(fault), now);
        }
        self.announce_connection(Some(fault));
    }

    pub fn disconnected(&mut self, now: Instant) {
        // These wait for the next connection.
        let openers = std::mem::take(&mut self.openers);
        // A prompt that came just before the end still finishes its command.
        self.advance_calls(true, now);
        self.openers = openers;
        let held = self.device.disconnect(now);
        self.pass_on(&held, now);
        self.reset_terminals();
        self.keep_result(now);
        self.drop_writers(now);
        self.announce_connection(Some(&Fault::new(Code::ConnectionLost, "the connection was lost; dialling again")));
        self.drop_all_keys("the connection was lost");
    }

    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        // A run's next expect starts in the ring, which must still hold the end of the last match.
        for slice in bytes.chunks(RING_BYTES / 2) {
            let shown = self.device.receive(slice, now);
            self.pass_on(&shown, now);
        }
    }

    fn pass_on(&mut self, bytes: &[u8], now: Instant) {
        if bytes.is_empty() {
            return;
        }
        self.announce_data(bytes);
        if let Some((ticket, Writer::Exec(exec))) = self.writers.front()
            && exec.is_conversing()
        {
            let seq = self.device.ring().end() - bytes.len() as u64;
            self.events.push((Some(ticket.id), Event::Data { seq, bytes: bytes.into(), replayed: false }));
        }
        if let Some((_, Writer::Run(run))) = self.writers.front_mut().filter(|(_, writer)| writer.has_begun()) {
            run.receive(bytes);
            if run.is_expecting()
                && let Some(reply) = run.advance(&mut self.device, now)
            {
                self.finish_writer(0, reply, now);
            }
            self.hold_unscanned();
        }
    }

    /// Acts on the time and on what has come in. Unless all input is `drained`, nothing is concluded from a silence.
    pub fn advance(&mut self, drained: bool, now: Instant) {
        self.advance_calls(drained, now);
        if drained {
            self.wake(now);
        }
        self.announce_phase();
        self.leases.expire(now);
        self.kept.expire(now);
        let alone = self.clients().next().is_none();
        self.alone_since = alone.then(|| self.alone_since.unwrap_or(now));
    }

    fn advance_calls(&mut self, drained: bool, now: Instant) {
        if self.device.is_running_ours() || self.kept.needed_until().is_some() {
            self.last_needed = now;
        }
        let released = self.device.advance(drained, now);
        self.pass_on(&released, now);
        self.keep_result(now);
        if self.device.is_connected() {
            for ticket in std::mem::take(&mut self.openers) {
                self.answer(ticket, Reply::showing(&self.device), now);
            }
        }
        self.advance_waits(now);
        self.advance_writers(now);
        self.hold_unscanned();
        self.time_collects_out(now);
    }

    /// When `advance` next has something to do, if nothing comes in and it [is not behind](Self::is_behind).
    pub fn due(&self) -> Option<Instant> {
        let writers = self.writers.iter().map(|(_, writer)| writer.due(&self.device));
        let waits = self.waits.iter().map(|(_, wait)| wait.due(&self.device));
        let wake = self.wake_plan().map(|(due, _)| due);
        let collects = self.collects.iter().map(|(_, collect)| collect.deadline);
        let rest = [self.device.due(), self.leases.due(), self.kept.due(), self.person_due(), wake, self.end()];
        writers.chain(waits).chain(collects).chain(rest.into_iter().flatten()).min()
    }

    /// Whether nobody needs this console any more.
    pub fn is_over(&self, now: Instant) -> bool {
        self.end().is_some_and(|end| !self.ever_connected || now >= end)
    }

    /// When it will be over, unless a client comes.
    fn end(&self) -> Option<Instant> {
        let since = self.alone_since?;
        let running = if self.device.is_running_ours() { since + LONGEST_UNATTENDED } else { self.last_needed };
        Some(since.max(running).max(self.kept.needed_until().unwrap_or(since)) + LINGER)
    }

    /// What the console is in the middle of, if an Enter would not be harmless.
    pub fn unfinished(&self) -> Option<Unfinished> {
        self.device.unfinished()
    }

    pub fn take_outgoing(&mut self) -> Vec<u8> {
        self.device.take_outgoing()
    }

    /// Whether the transport is to send a BREAK after the keys that were last taken.
    pub fn take_break(&mut self) -> bool {
        self.device.take_break()
    }

    /// Take these before the replies. Each is for one stream, or for all that have been opened.
    pub fn take_events(&mut self) -> Vec<(Option<CallId>, Event)> {
        std::mem::take(&mut self.events)
    }

    pub fn take_replies(&mut self) -> Vec<(CallId, Reply)> {
        std::mem::take(&mut self.replies)
    }

    pub fn status(&self, now: Instant) -> Status {
        let Showing { prompt, phase } = self.device.latest_showing();
        Status {
            connected: self.device.is_connected(),
            phase,
            prompt,
            dialect: self.device.platform().name().unwrap_or_default().to_owned(),
            calls: self.tickets().count(),
            sessions: self.leases.status(now),
        }
    }

    fn history(&self, max_bytes: usize, after_seq: Option<u64>) -> Reply {
        if !self.ever_connected {
            return Fault::no_hub().into();
        }
        let ring = self.device.ring();
        let oldest = ring.end().saturating_sub(max_bytes as u64).max(ring.start());
        let start_seq = after_seq.unwrap_or(0).clamp(oldest, ring.end());
        let truncated = after_seq.unwrap_or(0) != start_seq;
        let history = History { data: ring.since(start_seq), start_seq, truncated };
        Reply { body: Body::History(history), ..Reply::showing(&self.device) }
    }

    fn tickets(&self) -> impl Iterator<Item = &Ticket> + Clone {
        let writers = self.writers.iter().map(|(ticket, _)| ticket);
        let streams = self.streams.iter().map(|(ticket, _)| ticket);
        let collects = self.collects.iter().map(|(ticket, _)| ticket);
        writers.chain(self.waits.iter().map(|(ticket, _)| ticket)).chain(collects).chain(&self.openers).chain(streams)
    }

    fn answer(&mut self, ticket: Ticket, reply: Reply, now: Instant) {
        if let Some(session) = &ticket.session {
            self.leases.release(&session.id, now);
        }
        self.alone_since = None;
        let reply = match ticket.sequence {
            Some(sequence) => sequence.conclude(reply),
            None => reply,
        };
        self.replies.push((ticket.id, Reply { session: ticket.session, ..reply }));
    }

    /// Nobody will learn the id of a lease that this call opened, so it must not be held.
    fn refuse_session(&mut self, mut ticket: Ticket, reply: Reply, now: Instant) {
        if let Some(session) = ticket.session.take_if(|session| session.opened) {
            self.leases.close(&session.id);
        }
        self.answer(ticket, reply, now);
    }
}
