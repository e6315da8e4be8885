//! Asks for more privilege when a command has shown that it needs it.
//!
//! The need is proved by the device's own refusal at an unprivileged prompt, and never guessed from a command's words.
//! The command is then sent once more. A password that we lack, or that is rejected, leaves the console at a usable
//! prompt.

use std::time::Instant;

use secrecy::SecretString;

use super::{Exec, ExecStage, OWN_OUTPUT};
use crate::console::Reply;
use crate::device::{Command, Device, Escalation, Shown};
use crate::{Code, Fault, Phase};

pub struct Escalating {
    /// The result of the attempt that was refused, if this call made one.
    refused: Option<Box<Reply>>,
    password_sent: bool,
}

impl Exec {
    pub(super) fn may_escalate(&self, device: &Device) -> bool {
        let at_prompt = device.believed().is_prompt() && device.is_ready();
        let worth_trying = !self.has_escalated && !device.memory().login.is_escalation_futile;
        at_prompt && worth_trying && device.platform().escalate().is_some()
    }

    pub(super) fn escalate(&mut self, refused: Option<Reply>, device: &mut Device, now: Instant) -> Option<Reply> {
        let refused = refused.map(Box::new);
        self.drop_withheld_lines();
        if device.memory().login.escalation_wants_password && self.usable_password(Escalation::Enable, device).is_none()
        {
            return Some(self.lacks_password(refused, device));
        }
        let command = device.platform().escalate().unwrap_or_default().to_owned();
        device.command(&command, OWN_OUTPUT, &self.settings, now);
        self.stage = ExecStage::Escalating(Escalating { refused, password_sent: false });
        self.has_escalated = true;
        None
    }

    pub(super) fn follow_escalation(&mut self, device: &mut Device, now: Instant) -> Option<Reply> {
        let ended = device.take_ended()?;
        let password = self.usable_password(Escalation::Enable, device).cloned();
        let ExecStage::Escalating(escalating) = &mut self.stage else { return None };
        let shown = ended.shown.as_ref();
        device.memory_mut().login.escalation_wants_password |= shown == Some(&Shown::Password);
        if let (Some(Shown::Password), Some(password), false) = (shown, &password, escalating.password_sent) {
            escalating.password_sent = true;
            device.command_password(password, OWN_OUTPUT, &self.settings, now);
            return None;
        }
        let refused = escalating.refused.take();
        let password_sent = escalating.password_sent;
        if matches!(shown, Some(Shown::Prompt(prompt)) if prompt.phase != Phase::User) {
            self.send(device, now);
            return None;
        }
        if password_sent {
            reject(password.as_ref(), device);
        }
        match shown {
            Some(Shown::Prompt(_)) if password_sent => Some(self.lacks_password(refused, device)),
            Some(Shown::Prompt(_)) => {
                device.memory_mut().login.is_escalation_futile = true;
                if refused.is_none() {
                    self.send(device, now);
                }
                refused.map(|reply| *reply)
            }
            Some(Shown::Login | Shown::Password | Shown::NewPassword | Shown::Question) => {
                device.back_out(now);
                self.stage = ExecStage::Tidying(Box::new(self.lacks_password(refused, device)));
                None
            }
            _ => Some(self.conclude(ended, device).reply),
        }
    }

    /// Answers a command such as `enable` or `sudo`, which the caller sent, from the lab. Returns whether it did.
    pub(super) fn give_password(&mut self, device: &mut Device, now: Instant) -> bool {
        let showing = *device.believed() == Shown::Password && device.is_askers_own_prompt();
        let kind = device.asker().and_then(Command::escalation).filter(|_| showing);
        let Some(password) = kind.and_then(|kind| self.usable_password(kind, device)).cloned() else { return false };
        if std::mem::replace(&mut self.has_given_password, true) {
            reject(Some(&password), device);
            return false;
        }
        device.command_password(&password, self.wanted(), &self.settings, now);
        self.attend(device);
        true
    }

    fn usable_password(&self, kind: Escalation, device: &Device) -> Option<&SecretString> {
        let own = self.settings.password.as_ref().filter(|_| kind == Escalation::Sudo);
        let password = self.settings.enable_password.as_ref().or(own);
        password.filter(|_| !device.memory().is_rejected(device.memory().fingerprint(None, password)))
    }

    fn lacks_password(&self, refused: Option<Box<Reply>>, device: &Device) -> Reply {
        let message = match self.settings.enable_password {
            Some(_) => {
                "the command needs privilege, and the device did not accept `enable_password`; correct it in the lab"
            }
            None => "the command needs privilege, and the device asks for a password; set `enable_password` in the lab",
        };
        let reply = refused.map_or_else(|| self.unsent(device), |reply| *reply);
        Reply { fault: Some(Fault::new(Code::AuthRequired, message)), ..reply }
    }
}

/// Remembers that the device did not accept this password for more privilege.
fn reject(password: Option<&SecretString>, device: &mut Device) {
    let memory = device.memory_mut();
    memory.reject(memory.fingerprint(None, password));
}
