//! Lets a call in: finds or reopens its session, and checks that it may do what it asks.
//!
//! A call that is refused here has changed nothing and typed nothing. One that is let in gets a ticket, which also
//! records its place among the clients: only the first of them may have the console woken unasked.

use std::time::Instant;

use super::leases::held_by;
use super::{Call, CallId, Console, Effect, Mode, Request, Ticket, Waking};
use crate::{Code, Fault};

/// How many other clients a message names.
const MAX_NAMED: usize = 5;

/// The most that one console takes at once.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub sessions: usize,
    /// Waits and streams.
    pub waiters: usize,
    /// Writers, with the one whose turn it is.
    pub queue: usize,
    /// Results that their callers did not get.
    pub kept: usize,
}

impl Default for Capacity {
    fn default() -> Self {
        Self { sessions: 1024, waiters: 2048, queue: 1024, kept: 4096 }
    }
}

impl Call {
    fn writes(&self) -> bool {
        self.request.effect() == Effect::Writes
    }

    /// Whether it neither types nor takes a lease that could.
    pub fn only_observes(&self) -> bool {
        let observes = match self.request.effect() {
            Effect::Observes => true,
            Effect::MayWake | Effect::Writes => false,
            // A session that is named keeps its own mode.
            Effect::Opens(mode) => mode == Mode::Observe || self.session.is_some(),
            Effect::Attaches(mode) => mode == Mode::Observe,
        };
        observes && !self.wake && self.session.as_deref().is_none_or(|id| Mode::of_id(id) == Mode::Observe)
    }

    fn waking(&self) -> Waking {
        match self.request.effect() {
            Effect::Observes | Effect::Attaches(Mode::Observe) => Waking::Never,
            Effect::Attaches(_) => Waking::IfAsked,
            Effect::Writes if matches!(self.request, Request::Reconnect) => Waking::Never,
            Effect::Writes if matches!(self.request, Request::Ready(_)) => Waking::Always,
            Effect::Writes | Effect::MayWake | Effect::Opens(_) => Waking::IfFirst,
        }
    }

    /// The refusal that needs no console: an observer that would type.
    pub fn check_mode(&self) -> Result<(), Fault> {
        if self.session.as_deref().map(Mode::of_id) == Some(Mode::Observe) && (self.writes() || self.wake) {
            return Err(Fault::new(Code::ReadOnly, "an observe session never writes; open an interact session"));
        }
        Ok(())
    }
}

impl Console {
    /// Refuses a session that another token opened.
    pub fn check_session(&self, id: &str, token: Option<&str>) -> Result<(), Fault> {
        self.leases.check_token(id, token)
    }

    pub(super) fn admit(&mut self, id: CallId, call: &Call, now: Instant) -> Result<Ticket, Fault> {
        call.check_mode()?;
        self.check_room(call)?;
        self.kept.expire(now);
        self.check_room_to_keep(call)?;
        self.check_chosen_id(call)?;
        self.leases.expire(now);
        if let Some(session) = &call.session {
            self.check_session(session, call.token.as_deref())?;
        }
        self.arrivals += 1;
        let position = match self.lease_for(call, now) {
            // No lease keeps anyone from reading.
            Err(_) if matches!(call.request.effect(), Effect::Observes | Effect::MayWake) => None,
            position => position?,
        };
        let own = position.map(|position| self.leases.held[position].order);
        if let Some(holder) = self.leases.exclusive().filter(|holder| call.writes() && Some(holder.order) != own) {
            return Err(held_by(holder));
        }
        let session = position.map(|position| self.leases.held[position].grant(call.session.as_deref()));
        let observes = session.as_ref().is_some_and(|session| session.mode == Mode::Observe);
        Ok(Ticket {
            id,
            order: own.unwrap_or(self.arrivals),
            session,
            owner: call.owner.clone(),
            settings: call.settings.clone(),
            waking: if observes { Waking::Never } else { call.waking() },
            wants_wake: call.wake,
            was_redialled: false,
            sequence: None,
            is_costly: call.has_costly_pattern(),
        })
    }

    fn check_room(&self, call: &Call) -> Result<(), Fault> {
        let waiters = self.waits.len() + self.streams.len() + self.openers.len() + self.collects.len();
        let (count, max, things, key) = match call.request {
            Request::History { .. } | Request::Screen => return Ok(()),
            // It must get through to a console whose queue has filled up because it hangs.
            Request::Reconnect => {
                (self.openers.len(), self.capacity.waiters, "waits and streams", "waiters_per_console")
            }
            _ if call.writes() => (self.writers.len(), self.capacity.queue, "writers queued", "queue_per_console"),
            _ => (waiters, self.capacity.waiters, "waits and streams", "waiters_per_console"),
        };
        if count < max { Ok(()) } else { Err(Fault::at_limit("this console", count, things, key)) }
    }

    /// The position of the call's lease, if it has or asks for one.
    fn lease_for(&mut self, call: &Call, now: Instant) -> Result<Option<usize>, Fault> {
        let asked = match call.request.effect() {
            Effect::Opens(mode) | Effect::Attaches(mode) => Some(mode),
            Effect::Observes | Effect::MayWake | Effect::Writes => None,
        };
        let Some(mode) = call.session.as_deref().map(Mode::of_id).or(asked) else { return Ok(None) };
        let position = match call.session.as_deref().and_then(|id| self.leases.position(id)) {
            Some(position) => position,
            None if self.leases.held.len() >= self.capacity.sessions => {
                return Err(Fault::at_limit(
                    "this console",
                    self.leases.held.len(),
                    "sessions",
                    "sessions_per_console",
                ));
            }
            None => {
                let alone = self.clients().next().is_none();
                let writer = self.writers.front().map(|(ticket, _)| ticket.owner.as_str());
                let position = self.leases.open(mode, call, self.arrivals, writer, now)?;
                self.leases.held[position].may_wake = alone && asked.is_some();
                position
            }
        };
        if let Request::Open { ttl: Some(ttl), .. } = call.request {
            self.leases.held[position].ttl = ttl;
        }
        Ok(Some(position))
    }

    /// Every session and call, by its place in the order of arrival and its owner.
    pub(super) fn clients(&self) -> impl Iterator<Item = (u64, &str)> {
        let sessions = self.leases.held.iter().map(|lease| (lease.order, lease.owner.as_str()));
        sessions.chain(self.tickets().map(|ticket| (ticket.order, ticket.owner.as_str())))
    }

    /// Names the clients other than this one.
    pub(super) fn others(&self, order: u64) -> String {
        let mut owners: Vec<_> = self.clients().filter(|(other, _)| *other != order).map(|(_, owner)| owner).collect();
        owners.sort_unstable();
        owners.dedup();
        owners.truncate(MAX_NAMED);
        owners.join(", ")
    }
}
