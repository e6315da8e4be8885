//! Sessions: who is present on a console, and who may write.
//!
//! A session is a lease that outlives its calls, and keeps the console connected. Its id starts with its mode, so that
//! one which has expired, or whose agent has restarted, can be opened again as it was.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Call, Granted, Mode, SessionStatus};
use crate::{Code, Fault, Settings};

pub const DEFAULT_TTL: Duration = Duration::from_secs(600);

/// Makes the unguessable part of a session's id.
pub type IdSource = Box<dyn FnMut() -> String + Send>;

pub struct Lease {
    pub id: String,
    pub mode: Mode,
    pub owner: String,
    token: Option<Arc<str>>,
    pub settings: Arc<Settings>,
    /// Its place among all clients, by arrival.
    pub order: u64,
    /// It was opened on a console with no other client, so one Enter may be sent for it if no prompt shows.
    pub may_wake: bool,
    pub ttl: Duration,
    /// The id that had ended, which goes on meaning this lease.
    replaces: Option<String>,
    opened: Instant,
    used: Instant,
    /// How many calls are using it. It expires only while there are none.
    calls: usize,
    /// Some call has used it.
    granted: bool,
}

pub struct Leases {
    /// Oldest first.
    pub held: Vec<Lease>,
    new_id: IdSource,
}

impl Mode {
    /// The mode that a session's id names.
    pub fn of_id(id: &str) -> Self {
        [Self::Observe, Self::Exclusive].into_iter().find(|mode| id.starts_with(mode.prefix())).unwrap_or_default()
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Observe => "obs_",
            Self::Interact => "int_",
            Self::Exclusive => "exc_",
        }
    }
}

impl Lease {
    fn is(&self, id: &str) -> bool {
        self.id == id || self.replaces.as_deref() == Some(id)
    }

    /// Counts one more call on the lease, which was asked for as `id`.
    pub fn grant(&mut self, id: Option<&str>) -> Granted {
        let recovered = id.is_some_and(|id| id != self.id);
        let opened = !std::mem::replace(&mut self.granted, true);
        self.calls += 1;
        Granted { id: self.id.clone(), mode: self.mode, ttl: self.ttl, recovered, opened }
    }

    fn expiry(&self) -> Option<Instant> {
        (self.calls == 0).then(|| self.used + self.ttl)
    }
}

impl Leases {
    pub fn new(new_id: IdSource) -> Self {
        Self { held: Vec::new(), new_id }
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.held.iter().position(|lease| lease.is(id))
    }

    /// An id works only for the token that opened it.
    pub fn check_token(&self, id: &str, token: Option<&str>) -> Result<(), Fault> {
        if token.is_some() && self.held.iter().any(|lease| lease.is(id) && lease.token.as_deref() != token) {
            let message = "that session was not opened with this token; open one of your own";
            return Err(Fault::new(Code::PermissionDenied, message));
        }
        Ok(())
    }

    pub fn exclusive(&self) -> Option<&Lease> {
        self.held.iter().find(|lease| lease.mode == Mode::Exclusive)
    }

    /// Returns the new lease's position. `writer` names whoever is writing with no session.
    pub fn open(
        &mut self,
        mode: Mode,
        call: &Call,
        order: u64,
        writer: Option<&str>,
        now: Instant,
    ) -> Result<usize, Fault> {
        if let Some(holder) = self.exclusive().filter(|_| mode != Mode::Observe) {
            return Err(held_by(holder));
        }
        let writer = writer.or(self.held.iter().find(|lease| lease.mode != Mode::Observe).map(|lease| &*lease.owner));
        if let Some(writer) = writer.filter(|_| mode == Mode::Exclusive) {
            let message = format!("{writer} may write to this console; ask for exclusive use once they have finished");
            return Err(Fault::new(Code::ConsoleBusy, message));
        }
        self.held.push(Lease {
            id: [mode.prefix(), &(self.new_id)()].concat(),
            mode,
            owner: call.owner.clone(),
            token: call.token.clone(),
            settings: call.settings.clone(),
            order,
            may_wake: false,
            ttl: DEFAULT_TTL,
            replaces: call.session.clone(),
            opened: now,
            used: now,
            calls: 0,
            granted: false,
        });
        Ok(self.held.len() - 1)
    }

    /// A call that was granted this lease has ended.
    pub fn release(&mut self, id: &str, now: Instant) {
        if let Some(lease) = self.held.iter_mut().find(|lease| lease.id == id) {
            lease.calls = lease.calls.saturating_sub(1);
            lease.used = now;
        }
    }

    /// Returns the lease's own id, which `id` may only stand for.
    pub fn close(&mut self, id: &str) -> Option<String> {
        self.position(id).map(|position| self.held.remove(position).id)
    }

    /// The console has been woken, or needs no waking, so no session is owed an Enter any more.
    pub fn cancel_wakes(&mut self) {
        for lease in &mut self.held {
            lease.may_wake = false;
        }
    }

    pub fn expire(&mut self, now: Instant) {
        self.held.retain(|lease| lease.expiry().is_none_or(|expiry| expiry > now));
    }

    pub fn due(&self) -> Option<Instant> {
        self.held.iter().filter_map(Lease::expiry).min()
    }

    pub fn status(&self, now: Instant) -> Vec<SessionStatus> {
        let status = |lease: &Lease| SessionStatus {
            id: lease.id.clone(),
            mode: lease.mode,
            owner: lease.owner.clone(),
            token: lease.token.clone(),
            age: now - lease.opened,
            idle: if lease.calls == 0 { now - lease.used } else { Duration::ZERO },
            ttl: lease.ttl,
        };
        self.held.iter().map(status).collect()
    }
}

pub fn held_by(holder: &Lease) -> Fault {
    let message = format!("{} holds this console exclusively; try again once that session has ended", holder.owner);
    Fault::new(Code::ConsoleBusy, message)
}
