//! Gets to a command prompt, and says why if there is none.

use std::time::Instant;

use super::{Exec, Stage};
use crate::console::{Body, Reply};
use crate::device::Device;
use crate::tracker::Sight;
use crate::{Code, Fault, Phase};

/// What was typed on the way, so that nothing is typed twice.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Approach {
    aborted: bool,
    username_sent: bool,
    password_sent: bool,
}

impl Exec {
    pub(super) fn approach(&mut self, device: &mut Device, now: Instant) -> Option<Reply> {
        let Stage::Approaching(mut approach) = self.stage else { return None };
        if !device.is_ready() || self.reach.is_some_and(|reach| reach.after_reboot && !device.tracker.restarted) {
            return None;
        }
        if device.is_persons {
            let asks = device.tracker.seen().sight == Sight::Question;
            let message = "someone who is attached is being asked a question; try again once they have answered it";
            return asks.then(|| self.refuse(Fault::new(Code::InputRequired, message), device));
        }
        if self.request.interrupt && !approach.aborted && self.has_something_to_abort(device) {
            device.abort(now);
            self.stage = Stage::Approaching(Approach { aborted: true, ..approach });
            return None;
        }
        let fault = match &device.tracker.seen().sight {
            Sight::Nothing | Sight::MaybeQuestion | Sight::HalfTyped => return None,
            Sight::Pager(..) => {
                device.answer_pager(now);
                return None;
            }
            Sight::Question => self.obstacle(device),
            Sight::Prompt(_) if self.reach.is_some() => return Some(self.reached(device)),
            Sight::PressReturn | Sight::Login | Sight::Password | Sight::NewPassword
                if self.reach.is_some_and(|reach| !reach.enter) =>
            {
                Fault::new(Code::AuthRequired, "the console waits to be entered; log in with a run")
            }
            Sight::PressReturn if self.reach.is_some() && !device.woken && self.settings.wake_after.is_some() => {
                device.wake(&self.settings, now);
                return Some(self.refuse(self.obstacle(device), device));
            }
            _ if self.request.command.is_empty() && self.reach.is_none() => return Some(self.unsent(device)),
            Sight::Booting | Sight::Countdown | Sight::PressReturn => return None,
            Sight::Prompt(prompt) => {
                let needed = prompt.phase == Phase::User && device.memory.needs_privilege(&self.request.command);
                if needed && self.may_escalate(device) {
                    return self.escalate(None, device, now);
                }
                self.send(device, now);
                return None;
            }
            Sight::Login | Sight::Password | Sight::NewPassword => {
                let outcome = self.log_in(&mut approach, device, now);
                self.stage = Stage::Approaching(approach);
                Fault::new(Code::AuthRequired, outcome.err()?)
            }
        };
        Some(self.refuse(fault, device))
    }

    /// The restart, if there was one, is now accounted for.
    fn reached(&self, device: &mut Device) -> Reply {
        device.tracker.restarted = false;
        let mut reply = self.unsent(device);
        if let Body::Exec(executed) = &mut reply.body {
            executed.prompt_guessed = device.tracker.seen().guessed;
        }
        reply
    }

    fn has_something_to_abort(&self, device: &Device) -> bool {
        let tracker = &device.tracker;
        match tracker.seen().sight {
            Sight::Question | Sight::MaybeQuestion | Sight::Pager(..) | Sight::HalfTyped => true,
            Sight::Login | Sight::Password | Sight::NewPassword => tracker.asker().is_some(),
            Sight::Nothing if tracker.is_running() => true,
            // Whatever holds the console began before this Hub did. Only a call that asks for nothing else may guess.
            Sight::Nothing => {
                (self.request.command.is_empty() || device.left_mid_line) && tracker.glance().sight == Sight::Nothing
            }
            _ => false,
        }
    }

    fn log_in(&self, approach: &mut Approach, device: &mut Device, now: Instant) -> Result<(), &'static str> {
        const REJECTED: &str = "the device rejected the lab's credentials; correct `username` and `password`";
        let (username, password) = (self.settings.username.as_deref(), self.settings.password.as_ref());
        let credentials = device.memory.fingerprint(Some(username.unwrap_or_default()), password);
        match device.tracker.seen().sight {
            Sight::NewPassword => Err("the device wants a new password to be set; answer it with a run"),
            _ if device.tracker.asker().is_some() => {
                Err("an earlier command is asking for credentials; answer it with a run, or back out with --interrupt")
            }
            _ if device.memory.is_rejected(credentials) => Err(REJECTED),
            Sight::Login => {
                let lacking = "the console is at a login prompt; give the node a `username` and `password` in the lab";
                let username = username.ok_or(lacking)?;
                if approach.username_sent {
                    return Err(REJECTED);
                }
                (approach.username_sent, approach.password_sent) = (true, false);
                device.enter(Some(username), &self.settings, now);
                Ok(())
            }
            _ => {
                let password =
                    password.ok_or("the console asks for a password; give the node a `password` in the lab")?;
                // After a name that someone else typed, a failure says nothing about our own.
                let tried = if approach.username_sent { credentials } else { !credentials };
                if std::mem::replace(&mut approach.password_sent, true) || device.memory.is_rejected(tried) {
                    return Err(REJECTED);
                }
                device.enter_secret(password, &self.settings, now);
                device.memory.on_trial = Some(tried);
                Ok(())
            }
        }
    }

    /// What keeps the command from being sent.
    pub(super) fn obstacle(&self, device: &Device) -> Fault {
        let tracker = &device.tracker;
        let (code, message) = match tracker.seen().sight {
            _ if self.reach.is_some_and(|reach| reach.after_reboot && !tracker.restarted) => (
                Code::NoPrompt,
                "the console showed no restart; check that the node was rebooted, and that the agent was connected then",
            ),
            Sight::Question => (
                Code::InputRequired,
                "the device is asking a question, so the command was not sent; answer it with a run, or back out with \
                 --interrupt",
            ),
            Sight::MaybeQuestion => (
                Code::InputRequired,
                "the last line may be a question, so the command was not sent; answer it with a run, back out with \
                 --interrupt, or, if it is a prompt, describe it in the node's `prompt` setting",
            ),
            Sight::HalfTyped => (
                Code::ConsoleBusy,
                "a line is half typed on the console; wait for it to be finished, or erase it with --interrupt",
            ),
            _ if tracker.is_running() || device.is_aborting() => {
                (Code::ConsoleBusy, "an earlier command is still running; wait for it, or abort it with --interrupt")
            }
            _ if device.left_mid_line => (
                Code::NoPrompt,
                "the console showed no prompt, and was last seen at a question, which the Enter of --wake would \
                 confirm; back out with --interrupt, or answer it with a run",
            ),
            _ => (
                Code::NoPrompt,
                "the console showed no prompt in time; give a larger timeout, send Enter at once with --wake, or see \
                 what it printed with `console history`",
            ),
        };
        Fault::new(code, message)
    }
}
