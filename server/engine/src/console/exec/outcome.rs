//! Turns the way in which a command ended into its result.
//!
//! Only a prompt makes it a success. Every other ending is a fault whose message says what to do next, with the output
//! so far. Once the command has been sent, a fault is recoverable only if a retry would collect it and not send it
//! again.

use super::{Exec, ExecStage};
use crate::console::{Body, Executed, Reply};
use crate::device::{Device, Ended, Output, Shown};
use crate::{Code, Fault, Showing};

impl Exec {
    /// Also returns whether the device refused the command in a way that privilege might mend.
    pub(super) fn reply_for(&self, ended: Ended, device: &mut Device) -> (Reply, bool) {
        let over_budget = ended.output.is_over_budget.then(Fault::output_budget_spent);
        let damage = ended.was_damaged.then(|| {
            let message = "the device's echo shows that it got another line than was sent, and it has run that; check \
                           what took effect, and set the node's `pacing: echo`";
            Fault::new(Code::EchoMismatch, message).after_sending(true)
        });
        let fault = damage.or_else(|| self.fault_at(ended.shown.as_ref(), device)).or(over_budget);
        let (complaint, remark) = device.judge(&ended);
        let Showing { phase, prompt } = ended.showing;
        let mut executed = self.executed(ended.output, ended.rx_to, device);
        let refused = complaint.as_ref().is_some_and(|complaint| complaint.is_refusal);
        executed.device_error = complaint.map(|complaint| complaint.line).unwrap_or_default();
        executed.remark = remark;
        executed.prompt_guessed = ended.is_guess;
        (Reply { fault, session: None, prompt, phase, rx_to: ended.rx_to, body: Body::Exec(executed) }, refused)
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
        Some(Fault::new(code, message).after_sending(true))
    }

    /// A retry may want other things of the output than the call that sent the command.
    fn executed(&self, output: Output, rx_to: u64, device: &Device) -> Executed {
        let Output { mut text, raw, rx_from, mut truncated, .. } = output;
        let mut raw_output = match raw {
            _ if !self.request.raw => Vec::new(),
            Some(raw) => raw,
            None if device.ring().start() <= rx_from => device.ring().since(rx_from),
            None => Vec::new(),
        };
        let max_bytes = self.request.max_output_bytes;
        let received = (rx_to - rx_from) as usize;
        raw_output.truncate(max_bytes.min(received));
        truncated |= text.len() > max_bytes || (self.request.raw && raw_output.len() < received);
        text.truncate(text.floor_char_boundary(max_bytes));
        Executed {
            output: text,
            raw_output,
            rx_from,
            sent: self.has_sent,
            resumed: self.is_resumed,
            truncated,
            ..Executed::default()
        }
    }

    pub(super) fn timed_out(&self, device: &Device) -> Reply {
        let millis = self.request.timeout.as_millis();
        let next = match self.stage {
            ExecStage::Running if self.request.interrupt => "it was aborted, so give a larger timeout to let it finish",
            ExecStage::Running => {
                "it is still running, so repeat the call to collect its output, or abort it with --interrupt"
            }
            _ => "it has not run, so try again with a larger timeout",
        };
        let fault = if *device.believed() == Shown::MaybeQuestion && !self.request.interrupt {
            let message = "the command stopped at a line that may be a question; answer it with a run, back out with \
                           --interrupt, or repeat the call to go on waiting";
            Fault::new(Code::InputRequired, message)
        } else {
            Fault::new(Code::CommandTimeout, format!("the command did not finish in {millis} ms; {next}"))
        };
        let Showing { phase, prompt } = device.believed_showing();
        let mut reply = Reply { phase, prompt, ..self.refuse(fault, device) };
        let own_output = device.output_so_far().filter(|_| !matches!(self.stage, ExecStage::Escalating(_)));
        if let Some(output) = own_output {
            reply.body = Body::Exec(self.executed(output, reply.rx_to, device));
        }
        reply
    }

    /// A result with no output.
    pub(super) fn unsent(&self, device: &Device) -> Reply {
        let executed = Executed { rx_from: device.ring().end(), sent: self.has_sent, ..Executed::default() };
        Reply { body: Body::Exec(executed), ..Reply::showing(device) }
    }

    pub fn refuse(&self, fault: Fault, device: &Device) -> Reply {
        Reply { fault: Some(fault), ..self.unsent(device) }
    }
}
