//! Turns the way in which a command ended into its result.

use super::{Exec, Stage};
use crate::console::{Body, Executed, Reply, showing};
use crate::device::Device;
use crate::tracker::{Ended, Output, Sight};
use crate::{Code, Fault};

impl Exec {
    /// Also returns whether the device refused the command in a way that privilege might mend.
    pub(super) fn reply_for(&self, ended: Ended, device: &mut Device) -> (Reply, bool) {
        let starved = ended.output.starved.then(Fault::output_budget_spent);
        let mut executed = self.executed(ended.output, ended.rx_from, ended.rx_to, device);
        let reading = ended.reading.as_ref();
        let fault = self.fault_at(reading.map(|reading| &reading.sight), device).or(starved);
        let phase = reading.map(|reading| device.tracker.phase_of(reading)).unwrap_or_default();
        let prompt = reading.map_or("", |reading| device.tracker.prompt_of(reading)).to_owned();
        let complaint = device.tracker.recognition.complaint(&executed.output, phase);
        let refused = complaint.as_ref().is_some_and(|complaint| complaint.refusal);
        executed.device_error = complaint.map(|complaint| complaint.line).unwrap_or_default();
        executed.prompt_guessed = reading.is_some_and(|reading| reading.guessed);
        (Reply { fault, session: None, prompt, phase, rx_to: ended.rx_to, body: Body::Exec(executed) }, refused)
    }

    fn fault_at(&self, sight: Option<&Sight>, device: &Device) -> Option<Fault> {
        let (code, message) = match sight {
            Some(Sight::Prompt(_) | Sight::HalfTyped) => return None,
            None => (
                Code::ConnectionLost,
                "the connection was lost after the command was sent; check whether it took effect before repeating it",
            ),
            Some(Sight::Question) => {
                (Code::InputRequired, "the command asks a question; answer it with a run, or back out with --interrupt")
            }
            Some(Sight::Password) if self.password_given => (
                Code::AuthRequired,
                "the device did not accept the lab's password; back out with --interrupt, and correct `enable_password`",
            ),
            Some(Sight::Login | Sight::Password | Sight::NewPassword) if device.tracker.asker().is_some() => (
                Code::AuthRequired,
                "the command asks for credentials; answer it with a run, or back out with --interrupt",
            ),
            Some(Sight::Login | Sight::Password | Sight::NewPassword) if self.settings.password.is_none() => (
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
    fn executed(&self, output: Output, rx_from: u64, rx_to: u64, device: &Device) -> Executed {
        let Output { mut text, raw, mut truncated, .. } = output;
        let mut raw_output = match raw {
            _ if !self.request.raw => Vec::new(),
            Some(raw) => raw,
            None if device.ring.start() <= rx_from => device.ring.since(rx_from),
            None => Vec::new(),
        };
        let (max_bytes, received) = (self.request.max_output_bytes, (rx_to - rx_from) as usize);
        raw_output.truncate(max_bytes.min(received));
        truncated |= text.len() > max_bytes || (self.request.raw && raw_output.len() < received);
        text.truncate(text.floor_char_boundary(max_bytes));
        let (sent, resumed) = (self.sent, self.resumed);
        Executed { output: text, raw_output, rx_from, sent, resumed, truncated, ..Executed::default() }
    }

    pub(super) fn timed_out(&self, device: &Device) -> Reply {
        let (seen, millis) = (device.tracker.seen(), self.request.timeout.as_millis());
        let next = match self.stage {
            Stage::Running if self.request.interrupt => "it was aborted, so give a larger timeout to let it finish",
            Stage::Running => {
                "it is still running, so repeat the call to collect its output, or abort it with --interrupt"
            }
            _ => "it has not run, so try again with a larger timeout",
        };
        let fault = if seen.sight == Sight::MaybeQuestion && !self.request.interrupt {
            let message = "the command stopped at a line that may be a question; answer it with a run, back out with \
                           --interrupt, or repeat the call to go on waiting";
            Fault::new(Code::InputRequired, message)
        } else {
            Fault::new(Code::CommandTimeout, format!("the command did not finish in {millis} ms; {next}"))
        };
        let mut reply = self.refuse(fault, device);
        (reply.prompt, reply.phase) = (device.tracker.prompt_of(seen).to_owned(), device.tracker.phase_of(seen));
        let own_output = device.tracker.output_so_far().filter(|_| !matches!(self.stage, Stage::Escalating(_)));
        if let Some((output, rx_from)) = own_output {
            reply.body = Body::Exec(self.executed(output, rx_from, reply.rx_to, device));
        }
        reply
    }

    /// A result with no output.
    pub(super) fn unsent(&self, device: &Device) -> Reply {
        let executed = Executed { rx_from: device.ring.end(), sent: self.sent, ..Executed::default() };
        Reply { body: Body::Exec(executed), ..showing(device) }
    }

    pub fn refuse(&self, fault: Fault, device: &Device) -> Reply {
        Reply { fault: Some(fault), ..self.unsent(device) }
    }
}
