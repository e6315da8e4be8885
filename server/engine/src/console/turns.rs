//! Writers take turns, and the first in the queue has the turn.
//!
//! A writer that has typed anything keeps the turn until it is answered. Until then another may go ahead of it, if that
//! one can deal with what blocks the console: the retry of a command that still runs, an interrupt, or a run.

use std::time::Instant;

use super::config::ConfigJob;
use super::exec::{Exec, Manner, fit};
use super::run::Run;
use super::{Body, Console, ExecRequest, Reply, Ticket};
use crate::device::{Device, Shown};
use crate::{Code, Fault};

pub enum Writer {
    Exec(Exec),
    Run(Run),
    Config(Box<ConfigJob>),
}

impl Writer {
    pub fn has_begun(&self) -> bool {
        match self {
            Self::Exec(exec) => exec.has_begun(),
            Self::Run(run) => run.has_begun(),
            Self::Config(job) => job.has_begun(),
        }
    }

    pub fn deadline(&self) -> Instant {
        match self {
            Self::Exec(exec) => exec.deadline(),
            Self::Run(run) => run.deadline(),
            Self::Config(job) => job.deadline(),
        }
    }

    fn is_out_of_time(&self, device: &Device, now: Instant) -> bool {
        self.deadline() <= now && !matches!(self, Self::Run(run) if run.is_catching_up(device, now))
    }

    pub fn due(&self, device: &Device) -> Instant {
        match self {
            Self::Exec(exec) => exec.due(device),
            Self::Run(run) => run.due(device),
            Self::Config(job) => job.due(device),
        }
    }

    pub fn fail(&mut self, fault: Fault, device: &Device) -> Reply {
        match self {
            Self::Exec(exec) => exec.refuse(fault, device),
            Self::Run(run) => run.fail(fault, device),
            Self::Config(job) => job.fail(fault, device),
        }
    }

    /// One that only waits for a node to be ready may take an hour, so it lets all others go first.
    fn gives_way(&self) -> bool {
        matches!(self, Self::Exec(exec) if exec.is_for_ready())
    }

    pub fn exec(&self) -> Option<&Exec> {
        if let Self::Exec(exec) = self { Some(exec) } else { None }
    }

    /// Whether it can do something about a console that is not at a prompt.
    fn can_unblock(&self) -> bool {
        match self {
            Self::Exec(exec) => exec.interrupts(),
            Self::Run(_) => true,
            Self::Config(_) => false,
        }
    }
}

impl Console {
    /// The writer that has the turn, once it has begun to use it.
    pub(super) fn active_writer(&self) -> Option<&(Ticket, Writer)> {
        self.writers.front().filter(|(_, writer)| writer.has_begun())
    }

    pub(super) fn advance_writers(&mut self, now: Instant) {
        loop {
            self.serve_people(now);
            self.keep_result(now);
            if self.person_holds_turn(now) {
                break;
            }
            self.choose_turn();
            self.aim_interrupt();
            let Some((ticket, writer)) = self.writers.front_mut() else { break };
            let own = if let Writer::Config(job) = writer { job.line_settings() } else { None };
            self.device.read_with(own.unwrap_or(&ticket.settings), now);
            let mut reply = match writer {
                Writer::Exec(exec) => exec.advance(&mut self.device, now),
                Writer::Run(run) => run.advance(&mut self.device, now),
                Writer::Config(job) => job.advance(&mut self.device, now),
            };
            if let (Writer::Config(job), None) = (&mut *writer, &reply)
                && let Some(early) = job.take_early_reply(&self.device, now)
            {
                self.replies.push((ticket.id, Reply { session: ticket.session.clone(), ..early }));
            }
            if reply.is_none() && writer.is_out_of_time(&self.device, now) {
                reply = self.give_up(0, now);
            }
            let Some(reply) = reply else { break };
            self.finish_writer(0, reply, now);
        }
        while let Some(place) = self.writers.iter().position(|(_, writer)| writer.is_out_of_time(&self.device, now)) {
            if let Some(reply) = self.give_up(place, now) {
                self.finish_writer(place, reply, now);
            }
        }
        self.keep_result(now);
        if let Some((ticket, Writer::Exec(exec))) = self.writers.front_mut() {
            let events = exec.take_events(None, &mut self.device);
            self.events.extend(events.into_iter().map(|event| (Some(ticket.id), event)));
        }
    }

    /// An attached person's abort key goes through during this writer's turn, and ends it unless it has a mode to leave.
    pub(super) fn interrupt_turn(&mut self, by: &str, now: Instant) {
        let Some((ticket, writer)) = self.writers.front_mut().filter(|(_, writer)| writer.has_begun()) else { return };
        ticket.sequence.iter_mut().for_each(|sequence| sequence.stop());
        let message = format!("{by} pressed an abort key; ask them, and check what took effect, before repeating it");
        let fault = Fault::new(Code::Interrupted, message);
        let reply = match writer {
            Writer::Exec(exec) => exec.interrupted(fault, &mut self.device),
            Writer::Run(run) => run.fail(fault, &self.device),
            Writer::Config(job) => {
                if job.interrupt(fault.clone(), &mut self.device, now) {
                    return;
                }
                job.fail(fault, &self.device)
            }
        };
        self.finish_writer(0, reply, now);
    }

    /// First come, first served, but for those who can deal with what blocks the console.
    fn choose_turn(&mut self) {
        if self.active_writer().is_some() {
            return;
        }
        if self.writers.front().is_some_and(|(_, writer)| writer.gives_way()) {
            self.writers.make_contiguous().sort_by_key(|(_, writer)| writer.gives_way());
        }
        if let Some(place) = self.resume_running() {
            self.move_to_front(place);
        } else if (self.device.is_running() || *self.device.believed() == Shown::HalfTyped)
            && let Some(place) = self.writers.iter().position(|(_, writer)| writer.can_unblock())
        {
            self.move_to_front(place);
        }
    }

    pub(super) fn move_to_front(&mut self, place: usize) {
        if let Some(writer) = self.writers.remove(place) {
            self.writers.push_front(writer);
        }
    }

    /// The caller of the writer at this place has gone.
    pub(super) fn cancel_writer(&mut self, place: usize, now: Instant) {
        let goes_on = match self.writers.get_mut(place) {
            Some((_, Writer::Config(job))) => job.lose_caller(),
            Some((_, Writer::Run(run))) => run.is_taking_on_failure(),
            Some((Ticket { sequence: Some(sequence), .. }, _)) => {
                sequence.stop();
                false
            }
            _ => false,
        };
        if goes_on {
            return;
        }
        let Some(mut reply) = self.give_up(place, now) else { return };
        let is_left_running = matches!(&reply.body, Body::Exec(executed) if executed.is_left_running);
        // Nobody is told that the time was up, or of a question. Only a retry or a collect may see this reply.
        if is_left_running {
            reply.fault = None;
        } else if let Some(fault) = reply.fault.as_mut().filter(|fault| fault.code == Code::CommandTimeout) {
            fault.code = Code::Interrupted;
            "the call that sent the command was cancelled, and stopped it; check what took effect before repeating it"
                .clone_into(&mut fault.message);
        }
        self.finish_writer(place, reply, now);
    }

    /// The writer at this place has run out of time, or its caller has gone. There is no reply if it goes on.
    pub(super) fn give_up(&mut self, place: usize, now: Instant) -> Option<Reply> {
        let holder = self.active_writer().filter(|_| place > 0);
        let waited = self.writers.get(place).is_some_and(|(_, writer)| !writer.has_begun());
        let person = self.person_in_the_way().filter(|_| waited);
        let queued = holder.map(|(ticket, _)| ticket.owner.as_str()).or(person).map(|owner| {
            let message = format!("{owner} had the console for the whole timeout; try again, or give a larger one");
            Fault::new(Code::ConsoleBusy, message)
        });
        let others = self.others(self.writers.get(place)?.0.order);
        let (_, writer) = self.writers.get_mut(place)?;
        if let Some(fault) = queued.filter(|_| self.device.is_connected()) {
            return Some(writer.fail(fault, &self.device));
        }
        let mut reply = match writer {
            _ if !self.device.is_connected() && !writer.has_begun() => {
                let message = "the console was not connected in time; give a larger timeout, or check its address";
                writer.fail(Fault::new(Code::ConnectFailed, message), &self.device)
            }
            Writer::Run(run) => run.time_out(&mut self.device, now)?,
            Writer::Config(job) => job.time_out(&mut self.device, now),
            Writer::Exec(exec) => exec.give_up(&mut self.device, now),
        };
        if let Some(fault) = reply.fault.as_mut().filter(|fault| fault.code == Code::NoPrompt && !others.is_empty()) {
            fault.message += &format!(". Only a console's first client wakes it unasked; also here: {others}");
        }
        Some(reply)
    }

    pub(super) fn finish_writer(&mut self, place: usize, reply: Reply, now: Instant) {
        let Some((mut ticket, writer)) = self.writers.remove(place) else { return };
        let continues_turn = place == 0 && writer.exec().is_some_and(Exec::holds_turn);
        let reply = self.settle(&ticket, writer, reply, now);
        let Some(sequence) = ticket.sequence.as_mut().filter(|sequence| sequence.goes_on_after(&reply)) else {
            return self.answer(ticket, reply, now);
        };
        let next = sequence.next(reply, ticket.settings.clone(), &self.device, now);
        let next = next.in_manner(Manner { continues_turn, ..Manner::default() });
        self.writers.insert(place, (ticket, Writer::Exec(next)));
        self.serve_retry(place, now);
    }

    /// Passes an exec's result on to all others who are to have it, and cuts it down for its own caller.
    fn settle(&mut self, ticket: &Ticket, writer: Writer, mut reply: Reply, now: Instant) -> Reply {
        if let Writer::Exec(mut exec) = writer {
            let ExecRequest { max_output_bytes, raw, .. } = *exec.request();
            let events = exec.take_events(Some(&reply), &mut self.device);
            self.events.extend(events.into_iter().map(|event| (Some(ticket.id), event)));
            if matches!(&reply.body, Body::Exec(executed) if executed.is_left_running) {
                let is_at_question = reply.fault.as_ref().is_some_and(|fault| fault.code == Code::InputRequired);
                self.leave_running(exec, is_at_question);
            } else if let Some(execution) = exec.execution() {
                self.share_result(execution, &reply, now);
                if exec.execution_with_chosen_id().is_some() {
                    self.kept.add_answered(execution.clone(), reply.clone(), &self.device, self.capacity.kept, now);
                }
            }
            if let Body::Exec(executed) = &mut reply.body {
                fit(executed, max_output_bytes, raw);
            }
        }
        reply
    }

    /// Fails the writers that have sent something. The rest wait for one redial.
    pub(super) fn drop_writers(&mut self, now: Instant) {
        for (mut ticket, mut writer) in std::mem::take(&mut self.writers) {
            let lost = |message| Fault::new(Code::ConnectionLost, message);
            let reply = match &mut writer {
                Writer::Exec(exec) => exec.disconnected(&mut self.device),
                Writer::Config(job) => job.disconnected(&mut self.device),
                Writer::Run(run) => (run.has_sent() || run.is_taking_on_failure()).then(|| {
                    let message = "the connection was lost during the run; check what took effect before repeating it";
                    run.fail(lost(message), &self.device)
                }),
            };
            if let Some(reply) = reply {
                let reply = self.settle(&ticket, writer, reply, now);
                self.answer(ticket, reply, now);
            } else if ticket.was_redialled {
                let message = "the console keeps closing the connection; check that it is up and has no other client";
                let reply = writer.fail(lost(message), &self.device);
                self.answer(ticket, reply, now);
            } else {
                ticket.was_redialled = true;
                self.writers.push_back((ticket, writer));
            }
        }
    }
}
