//! The commands whose callers did not get their results.
//!
//! At most one still runs. The others have ended, and each is kept for ten minutes. An entry outlives its output, which
//! may have to give way to other commands': it is the entry that keeps a retry from running a command twice.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::exec::{Concluded, Exec, Sequel, add_raw, fit};
use super::{Body, Execution, Reply};
use crate::budget::{Printed, Stored};
use crate::device::Device;
use crate::{Code, Fault};

const KEPT_FOR: Duration = Duration::from_secs(600);
/// What a command that only prints has shown is out of date after this.
const FRESH_FOR: Duration = Duration::from_secs(60);

/// How many results that have been handed out stay to be asked for again.
const MAX_ANSWERED: usize = 16;

/// A command that its caller left running.
pub struct Left {
    pub exec: Box<Exec>,
    pub retry: Retry,
    /// Its caller was told that it may be asking a question, so keys that end its output are that caller's answer.
    pub awaits_answer: bool,
}

/// What a call with the same text does.
#[derive(Clone, Copy, PartialEq)]
pub enum Retry {
    /// It gets this result.
    Collects,
    /// It gets this result if that is recent, and nothing has been typed since.
    CollectsIfFresh,
    /// It runs the command.
    Runs,
}

pub struct KeptResult {
    pub execution: Arc<Execution>,
    pub retry: Retry,
    /// Without its output.
    reply: Reply,
    printed: Stored,
    sequel: Sequel,
    ended_at: Instant,
    /// The device's count of typings then.
    typings: u64,
    /// Somebody has had it, and it is only there for a second asking by its id.
    is_collected: bool,
    /// Its own call has had it, and it is only there in case that reply is lost.
    is_answered: bool,
}

#[derive(Default)]
pub struct Kept {
    pub running: Option<Left>,
    /// Oldest first.
    ended: VecDeque<KeptResult>,
}

impl Retry {
    pub fn of(execution: &Execution, device: &Device) -> Self {
        if device.changes_nothing(&execution.command) { Self::CollectsIfFresh } else { Self::Collects }
    }
}

impl KeptResult {
    pub fn new(execution: Arc<Execution>, concluded: Concluded, retry: Retry, device: &Device, now: Instant) -> Self {
        let Concluded { mut reply, sequel } = concluded;
        let mut printed = Printed { text: String::new(), raw: Vec::new() };
        if let Body::Exec(executed) = &mut reply.body {
            printed.text = std::mem::take(&mut executed.output);
            printed.raw = std::mem::take(&mut executed.raw_output);
            executed.resumed = true;
        }
        reply.session = None;
        // Whoever comes for it has asked for this command alone.
        reply.earlier = Vec::new();
        let printed = device.budget().store(printed);
        let typings = device.typings();
        Self {
            execution,
            retry,
            reply,
            printed,
            sequel,
            ended_at: now,
            typings,
            is_collected: false,
            is_answered: false,
        }
    }

    pub fn awaits_retry(&self, device: &Device, now: Instant) -> bool {
        match self.retry {
            Retry::Collects => true,
            Retry::CollectsIfFresh => {
                self.typings == device.typings() && now < self.ended_at + FRESH_FOR && self.printed.get().is_some()
            }
            Retry::Runs => false,
        }
    }

    /// The result, as a caller wants it. A retry after this runs the command.
    pub fn collect(&mut self, max_bytes: usize, raw: bool, device: &Device) -> Concluded {
        self.retry = Retry::Runs;
        self.is_collected = true;
        let mut reply = self.reply.clone();
        let Body::Exec(executed) = &mut reply.body else { return Concluded { reply, sequel: Sequel::Nothing } };
        let Some(printed) = self.printed.get() else {
            let message = "the command was run by an earlier call, and was not run again; its output had to make room for \
                           others', so run it afresh with --again if that is safe, or have `limits.output_bytes` raised";
            executed.truncated = true;
            reply.fault = Some(Fault::new(Code::CommandNotFound, message));
            return Concluded { reply, sequel: Sequel::Nothing };
        };
        executed.output.clone_from(&printed.text);
        if raw {
            let saved = (!printed.raw.is_empty()).then(|| printed.raw.clone());
            add_raw(executed, saved, reply.rx_to, device.ring());
        }
        // The budget may have cut only what this caller does not want either.
        if executed.output.len() >= max_bytes {
            reply.fault.take_if(|fault| *fault == Fault::output_budget_spent());
        }
        fit(executed, max_bytes, raw);
        let sequel = if self.typings == device.typings() { self.sequel } else { Sequel::Nothing };
        Concluded { reply, sequel }
    }
}

impl Kept {
    /// Past `max` results, the oldest goes that no retry depends on.
    pub fn add(&mut self, result: KeptResult, max: usize) {
        if self.ended.len() >= max
            && let Some(place) = self.ended.iter().position(|kept| kept.retry != Retry::Collects)
        {
            self.ended.remove(place);
        }
        self.ended.push_back(result);
    }

    /// Keeps a result that is on its way to its caller, as a connection may be dead long before anyone notices.
    pub fn add_answered(&mut self, execution: Arc<Execution>, reply: Reply, device: &Device, max: usize, now: Instant) {
        let answered: Vec<_> = (0..self.ended.len()).filter(|place| self.ended[*place].is_answered).collect();
        if answered.len() >= MAX_ANSWERED {
            self.ended.remove(answered[0]);
        }
        let result = KeptResult::new(execution, Concluded { reply, sequel: Sequel::Nothing }, Retry::Runs, device, now);
        if !self.is_full(max) {
            self.add(KeptResult { is_collected: true, is_answered: true, ..result }, max);
        }
    }

    /// Whether one more result that a retry depends on would be too many.
    pub fn is_full(&self, max: usize) -> bool {
        self.ended.len() >= max && self.ended.iter().filter(|kept| kept.retry == Retry::Collects).count() >= max
    }

    /// The oldest result that passes this test.
    pub fn find(&mut self, test: impl Fn(&KeptResult) -> bool) -> Option<&mut KeptResult> {
        self.ended.iter_mut().find(|kept| test(kept))
    }

    pub fn remove(&mut self, id: &str) {
        self.ended.retain(|kept| kept.execution.id != id);
    }

    pub fn expire(&mut self, now: Instant) {
        while self.due().is_some_and(|due| due <= now) {
            self.ended.pop_front();
        }
    }

    /// When the oldest result goes.
    pub fn due(&self) -> Option<Instant> {
        self.ended.front().map(|oldest| oldest.ended_at + KEPT_FOR)
    }

    /// Until when somebody may come for a result that nobody has had.
    pub fn needed_until(&self) -> Option<Instant> {
        self.ended.iter().rfind(|kept| !kept.is_collected).map(|newest| newest.ended_at + KEPT_FOR)
    }
}
