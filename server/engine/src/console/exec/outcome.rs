//! Turns the way in which a command ended into its result.
//!
//! Only a prompt makes it a success. Every other ending is a fault whose message says what to do next, with the output
//! so far. Once the command has been sent, a fault is recoverable only if a retry would collect it and not send it
//! again.

use super::{Exec, ExecStage};
use crate::console::{Body, Executed, Reply};
use crate::device::{Device, Ended, Output, Shown};
use crate::dialect::Verdict;
use crate::ring::Ring;
use crate::{Code, Fault, PROMPT_ADVICE, Showing};

const NOT_RUN: &str = "it has not run, so try again with a larger timeout";

/// The result of a command that has ended, before anything is done about it.
pub struct Concluded {
    pub reply: Reply,
    pub sequel: Sequel,
}

/// What may help a command on.
#[derive(Clone, Copy, PartialEq)]
pub enum Sequel {
    Nothing,
    /// It asks for one.
    Password,
    /// The device refused it in a way that privilege might mend.
    Privilege,
}

/// Cuts an output down to what its caller asked for.
pub fn fit(executed: &mut Executed, max_bytes: usize, raw: bool) {
    let max_raw_bytes = if raw { max_bytes } else { 0 };
    executed.truncated |= executed.output.len() > max_bytes || raw && executed.raw_output.len() > max_bytes;
    executed.output.truncate(executed.output.floor_char_boundary(max_bytes));
    executed.raw_output.truncate(max_raw_bytes);
}

/// Gives a result the bytes that came until `rx_to`: those that were saved, or else the ring's if it has the first.
pub fn add_raw(executed: &mut Executed, saved: Option<Vec<u8>>, rx_to: u64, ring: &Ring) {
    let from_ring = || (ring.start() <= executed.rx_from).then(|| ring.since(executed.rx_from));
    let received = (rx_to - executed.rx_from) as usize;
    executed.raw_output = saved.or_else(from_ring).unwrap_or_default();
    executed.raw_output.truncate(received);
    executed.truncated |= executed.raw_output.len() < received;
}

/// Adds the setting that would help, if the console waits at what may be a prompt that we cannot recognise.
pub fn with_prompt_advice(mut fault: Fault, device: &Device) -> Fault {
    if let Some(pattern) = device.suggested_prompt() {
        fault.message += &format!("{PROMPT_ADVICE} pass --prompt '{pattern}', or set `prompt` to that in the lab");
    }
    fault
}

impl Exec {
    /// It types nothing.
    pub fn conclude(&self, mut ended: Ended, device: &mut Device) -> Concluded {
        ended.was_in_configuration |= self.manner.configures;
        device.memory_mut().login.has_seen_pager |= ended.was_paged;
        let Output { text, raw, is_over_budget, .. } = &ended.output;
        let shortest = text.len().min(raw.as_ref().filter(|_| self.request.raw).map_or(usize::MAX, Vec::len));
        // Whoever follows has had all of it, and a budget that only cut what nobody asked for has cost nothing.
        let is_short = *is_over_budget && !self.request.follow && shortest < self.request.max_output_bytes;
        let over_budget = is_short.then(Fault::output_budget_spent);
        let damage = ended.was_damaged.then(|| {
            let message = "the device's echo shows that it got another line than was sent, and it has run that; check \
                           what took effect, and set the node's `pacing: echo`";
            Fault::new(Code::EchoMismatch, message).after_sending(true)
        });
        let fault = damage.or_else(|| self.fault_at(ended.shown.as_ref(), device));
        let Verdict { complaint, remarks, is_incomplete } = device.judge(&ended);
        let fault = fault.or_else(|| is_incomplete.then(Fault::wording_too_slow)).or(over_budget);
        let Showing { phase, prompt } = ended.showing;
        let mut executed = self.executed(ended.output, ended.rx_to, device);
        let refused = complaint.as_ref().is_some_and(|complaint| complaint.is_refusal);
        executed.device_error = complaint.map(|complaint| complaint.line).unwrap_or_default();
        executed.remark = remarks;
        executed.prompt_guessed = ended.is_guess;
        if self.has_escalated && !refused && fault.is_none() && ended.command.text() == self.request.command {
            device.memory_mut().prove_need(&self.request.command);
        }
        let sequel = match ended.shown {
            Some(Shown::Password) => Sequel::Password,
            _ if refused && ended.command.escalation().is_none() && !self.has_escalated => Sequel::Privilege,
            _ => Sequel::Nothing,
        };
        let reply = Reply {
            fault,
            session: None,
            prompt,
            phase,
            rx_to: ended.rx_to,
            body: Body::Exec(executed),
            earlier: Vec::new(),
        };
        Concluded { reply, sequel }
    }

    /// The result of a command that was left running, once other keys have ended its output.
    pub fn cut_short(&self, output: Option<Output>, device: &Device) -> Reply {
        let message = "the command was sent by an earlier call, and was aborted or had other keys typed into it before it \
                       ended; check whether it took effect, and run it afresh with --again";
        self.with_output(Fault::new(Code::Interrupted, message).after_sending(true), output, device)
    }

    /// A failure, with what the command has printed so far.
    pub fn with_output(&self, fault: Fault, output: Option<Output>, device: &Device) -> Reply {
        let Showing { phase, prompt } = device.believed_showing();
        let mut reply = Reply { phase, prompt, ..self.refuse(fault, device) };
        if let Some(output) = output {
            reply.body = Body::Exec(self.executed(output, reply.rx_to, device));
        }
        reply
    }

    fn fault_at(&self, shown: Option<&Shown>, device: &Device) -> Option<Fault> {
        let (code, message) = match shown {
            Some(Shown::Prompt(_) | Shown::HalfTyped) => return None,
            None => (
                Code::ConnectionLost,
                "the connection was lost after the command was sent; check whether it took effect before repeating it",
            ),
            Some(Shown::Question) => {
                (Code::InputRequired, "the command asks a question; answer it with a run, or back out with --interrupt")
            }
            Some(Shown::Password) if self.has_given_password => (
                Code::AuthRequired,
                "the device did not accept the lab's password; back out with --interrupt, and correct `enable_password`",
            ),
            Some(Shown::Login | Shown::Password | Shown::NewPassword) if device.asker().is_some() => (
                Code::AuthRequired,
                "the command asks for credentials; answer it with a run, or back out with --interrupt",
            ),
            Some(Shown::Login | Shown::Password | Shown::NewPassword) if self.settings.password.is_none() => (
                Code::AuthRequired,
                "the command ended at a login; give the node a `username` and `password` in the lab, or use a run",
            ),
            Some(_) => (
                Code::Interrupted,
                "a logout or a reboot ended the command; check whether it took effect before repeating it",
            ),
        };
        Some(with_prompt_advice(Fault::new(code, message).after_sending(true), device))
    }

    /// A retry may want other things of the output than the call that sent the command.
    fn executed(&self, output: Output, rx_to: u64, device: &Device) -> Executed {
        let Output { text, raw, rx_from, truncated, .. } = output;
        let mut executed = Executed { output: text, rx_from, truncated, ..self.without_output(device) };
        if self.request.raw {
            add_raw(&mut executed, raw, rx_to, device.ring());
        }
        // Others may want more of a sender's result, so that is cut only on its way to its caller.
        if self.sender.is_none() {
            fit(&mut executed, self.request.max_output_bytes, self.request.raw);
        }
        executed
    }

    fn without_output(&self, device: &Device) -> Executed {
        Executed {
            execution: self.execution.clone().filter(|_| self.has_sent),
            rx_from: device.ring().end(),
            sent: self.has_sent,
            resumed: self.is_resumed,
            dialect: device.platform().name().unwrap_or_default().to_owned(),
            ..Executed::default()
        }
    }

    pub(super) fn timed_out(&mut self, device: &mut Device) -> Reply {
        self.take_lines_so_far(device);
        let own_output = device.output_so_far().filter(|_| !matches!(self.stage, ExecStage::Escalating(_)));
        self.with_output(with_prompt_advice(self.timeout_fault(device), device), own_output, device)
    }

    fn timeout_fault(&self, device: &Device) -> Fault {
        if *device.believed() == Shown::MaybeQuestion && !self.request.interrupt {
            let message = "the command stopped at a line that may be a question; answer it with a run, back out with \
                           --interrupt, or repeat the call to go on waiting";
            return Fault::new(Code::InputRequired, message);
        }
        let is_harmless = device.changes_nothing(&self.request.command);
        let has_run = self.has_sent && matches!(self.stage, ExecStage::Running);
        let next = match (self.request.interrupt, is_harmless) {
            _ if !has_run => NOT_RUN,
            (true, true) => "it is being aborted, so give a larger timeout to let it finish",
            (true, false) => "it is being aborted, so check what took effect before repeating it with a larger timeout",
            (false, true) => {
                "it is still running, so repeat the call to get its output, or abort it with --interrupt. It only prints, \
                 so it runs afresh if the console is used meanwhile"
            }
            (false, false) => {
                "it is still running, so repeat the call to collect its output, or abort it with --interrupt. Until 10 \
                 minutes after its end, this agent answers that call without running it again"
            }
        };
        let millis = self.request.timeout.as_millis();
        let fault = Fault::new(Code::CommandTimeout, format!("the command did not finish in {millis} ms; {next}"));
        fault.after_sending(has_run && self.request.interrupt && !is_harmless)
    }

    /// A result with no output.
    pub(super) fn unsent(&self, device: &Device) -> Reply {
        Reply { body: Body::Exec(self.without_output(device)), ..Reply::showing(device) }
    }

    pub fn refuse(&self, fault: Fault, device: &Device) -> Reply {
        Reply { fault: Some(fault), ..self.unsent(device) }
    }
}
