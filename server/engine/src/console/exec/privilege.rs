//! Asks for more privilege when a command has shown that it needs it.

use std::time::Instant;

use secrecy::SecretString;

use super::{Exec, OWN_OUTPUT, Stage};
use crate::console::Reply;
use crate::device::Device;
use crate::tracker::{Command, Ended, Escalation, Sight};
use crate::{Code, Fault, Phase};

pub struct Escalating {
    /// The result of the attempt that was refused, if this call made one.
    refused: Option<Box<Reply>>,
    password_sent: bool,
}

impl Exec {
    pub(super) fn may_escalate(&self, device: &Device) -> bool {
        let at_prompt = matches!(device.tracker.seen().sight, Sight::Prompt(_)) && device.is_ready();
        let worth_trying = !self.escalated && !device.memory.login.escalation_futile;
        let is_escalation = Command(self.request.command.clone()).escalation().is_some();
        at_prompt && worth_trying && !is_escalation && device.tracker.recognition.escalate().is_some()
    }

    pub(super) fn escalate(&mut self, refused: Option<Reply>, device: &mut Device, now: Instant) -> Option<Reply> {
        let refused = refused.map(Box::new);
        if device.memory.login.escalation_wants_password && self.usable_password(Escalation::Enable, device).is_none() {
            return Some(self.lacks_password(refused, device));
        }
        let command = device.tracker.recognition.escalate().unwrap_or_default().to_owned();
        device.command(&command, false, OWN_OUTPUT, &self.settings, now);
        (self.stage, self.escalated) = (Stage::Escalating(Escalating { refused, password_sent: false }), true);
        None
    }

    pub(super) fn follow_escalation(&mut self, device: &mut Device, now: Instant) -> Option<Reply> {
        let ended = device.tracker.take_ended()?;
        let password = self.usable_password(Escalation::Enable, device).cloned();
        let Stage::Escalating(escalating) = &mut self.stage else { return None };
        let sight = ended.reading.as_ref().map(|reading| &reading.sight);
        device.memory.login.escalation_wants_password |= sight == Some(&Sight::Password);
        if let (Some(Sight::Password), Some(password), false) = (sight, &password, escalating.password_sent) {
            escalating.password_sent = true;
            device.command_password(password, OWN_OUTPUT, &self.settings, now);
            return None;
        }
        let (refused, password_sent) = (escalating.refused.take(), escalating.password_sent);
        if matches!(sight, Some(Sight::Prompt(prompt)) if prompt.phase != Phase::User) {
            self.send(device, now);
            return None;
        }
        if password_sent {
            device.memory.reject(device.memory.fingerprint(None, password.as_ref()));
        }
        match sight {
            Some(Sight::Prompt(_)) if password_sent => Some(self.lacks_password(refused, device)),
            Some(Sight::Prompt(_)) => {
                device.memory.login.escalation_futile = true;
                refused.map(|reply| *reply).or_else(|| {
                    self.send(device, now);
                    None
                })
            }
            Some(Sight::Login | Sight::Password | Sight::NewPassword | Sight::Question) => {
                device.back_out(now);
                self.stage = Stage::Tidying(Box::new(self.lacks_password(refused, device)));
                None
            }
            _ => Some(self.reply_for(ended, device).0),
        }
    }

    /// Answers a command such as `enable` or `sudo`, which the caller sent, from the lab. Returns whether it did.
    pub(super) fn give_password(&mut self, ended: &Ended, device: &mut Device, now: Instant) -> bool {
        let asked = ended.reading.as_ref().is_some_and(|reading| reading.sight == Sight::Password);
        let showing = asked && device.tracker.seen().sight == Sight::Password;
        let kind = device.tracker.asker().and_then(Command::escalation).filter(|_| showing);
        let Some(password) = kind.and_then(|kind| self.usable_password(kind, device)).cloned() else { return false };
        if std::mem::replace(&mut self.password_given, true) {
            device.memory.reject(device.memory.fingerprint(None, Some(&password)));
            return false;
        }
        device.command_password(&password, self.wanted(), &self.settings, now);
        true
    }

    fn usable_password(&self, kind: Escalation, device: &Device) -> Option<&SecretString> {
        let own = self.settings.password.as_ref().filter(|_| kind == Escalation::Sudo);
        let password = self.settings.enable_password.as_ref().or(own);
        password.filter(|_| !device.memory.is_rejected(device.memory.fingerprint(None, password)))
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
