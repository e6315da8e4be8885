//! One command, from finding a prompt to its result.

mod approach;
mod help;
mod outcome;
mod privilege;

use std::sync::Arc;
use std::time::{Duration, Instant};

use approach::Approach;
use privilege::Escalating;

use super::{ExecRequest, ReadyRequest, Reply};
use crate::device::Device;
use crate::tracker::{Ended, Sight, Wanted};
use crate::{Code, Fault, Phase, Settings};

/// A pager's switch gets this long before the result is returned without it.
const PAGER_OFF_WAIT: Duration = Duration::from_secs(2);
/// What is kept of the output of the commands that exec sends for itself.
const OWN_OUTPUT: Wanted = Wanted { max_bytes: 4096, raw: false };

enum Stage {
    Approaching(Approach),
    /// The command was typed as far as its first `?`, this many bytes, with no Enter.
    AskingHelp(usize),
    Running,
    Escalating(Escalating),
    /// The result is ready, and waits for the console to be usable again.
    Tidying(Box<Reply>),
}

pub struct Exec {
    pub request: ExecRequest,
    /// It has no command, and only wants a prompt.
    pub reach: Option<ReadyRequest>,
    /// The device took its `?` as a request for help, and the line was erased.
    pub brought_help: bool,
    settings: Arc<Settings>,
    stage: Stage,
    pub deadline: Instant,
    pub sent: bool,
    resumed: bool,
    /// Privilege was sought in this call, which happens once at most.
    escalated: bool,
    password_given: bool,
}

impl Exec {
    pub fn new(request: ExecRequest, settings: Arc<Settings>, now: Instant) -> Self {
        Self {
            deadline: now + request.timeout,
            request,
            reach: None,
            brought_help: false,
            settings,
            stage: Stage::Approaching(Approach::default()),
            sent: false,
            resumed: false,
            escalated: false,
            password_given: false,
        }
    }

    pub fn reaching(reach: ReadyRequest, settings: Arc<Settings>, now: Instant) -> Self {
        let (command, timeout) = (String::new(), reach.timeout);
        let request = ExecRequest { command, timeout, interrupt: false, raw: false, max_output_bytes: 0 };
        Self { reach: Some(reach), ..Self::new(request, settings, now) }
    }

    /// Follows a command that is sent where approaching would find no prompt.
    pub fn send_blind(&mut self, device: &mut Device, now: Instant) {
        device.command(&self.request.command, false, self.wanted(), &self.settings, now);
        (self.stage, self.sent) = (Stage::Running, true);
    }

    /// Whether it has typed anything, and so must keep the turn.
    pub fn has_begun(&self) -> bool {
        !matches!(&self.stage, Stage::Approaching(approach) if *approach == Approach::default())
    }

    pub fn is_approaching(&self) -> bool {
        matches!(self.stage, Stage::Approaching(_))
    }

    /// Takes over the execution that an earlier call gave up on.
    pub fn resume(&mut self) {
        (self.stage, self.sent, self.resumed) = (Stage::Running, true, true);
    }

    pub fn due(&self, device: &Device) -> Instant {
        self.help_due(device).map_or(self.deadline, |due| due.min(self.deadline))
    }

    /// Goes as far as it can. Call it only while the exec has the turn.
    pub fn advance(&mut self, device: &mut Device, now: Instant) -> Option<Reply> {
        match self.stage {
            Stage::Approaching(_) => self.approach(device, now),
            Stage::AskingHelp(typed) => self.follow_help(typed, device, now),
            Stage::Running => {
                let ended = device.tracker.take_ended()?;
                self.conclude(ended, device, now)
            }
            Stage::Escalating(_) => self.follow_escalation(device, now),
            Stage::Tidying(_) => {
                (!device.is_aborting() && !device.tracker.is_collecting()).then(|| self.tidied(device))
            }
        }
    }

    fn send(&mut self, device: &mut Device, now: Instant) {
        let help = self.help_length(device);
        let typed = &self.request.command[..help.unwrap_or(self.request.command.len())];
        device.command(typed, help.is_some(), self.wanted(), &self.settings, now);
        (self.stage, self.sent) = (help.map_or(Stage::Running, Stage::AskingHelp), true);
    }

    fn wanted(&self) -> Wanted {
        Wanted { max_bytes: self.request.max_output_bytes, raw: self.request.raw }
    }

    fn conclude(&mut self, ended: Ended, device: &mut Device, now: Instant) -> Option<Reply> {
        if self.give_password(&ended, device, now) {
            return None;
        }
        device.memory.login.pager_seen |= ended.paged;
        let (reply, refused) = self.reply_for(ended, device);
        if reply.fault.is_some() {
            return Some(reply);
        }
        if self.escalated && !refused {
            device.memory.prove_need(&self.request.command);
        }
        if refused && reply.phase == Phase::User && self.may_escalate(device) {
            return self.escalate(Some(reply), device, now);
        }
        self.turn_pager_off(reply, device, now)
    }

    fn turn_pager_off(&mut self, reply: Reply, device: &mut Device, now: Instant) -> Option<Reply> {
        let login = &device.memory.login;
        let due = login.pager_seen && !login.pager_off_tried && device.is_ready();
        // In configuration mode the same words may be stored, and a guessed prompt may be no prompt at all.
        let seen = device.tracker.seen();
        let safe = matches!(&seen.sight, Sight::Prompt(prompt) if prompt.phase != Phase::Config) && !seen.guessed;
        let switch = (due && safe).then(|| device.tracker.recognition.pager_off()).flatten().map(str::to_owned);
        let Some(switch) = switch else { return Some(reply) };
        device.memory.login.pager_off_tried = true;
        device.command(&switch, false, OWN_OUTPUT, &self.settings, now);
        self.deadline = self.deadline.min(now + PAGER_OFF_WAIT);
        self.stage = Stage::Tidying(Box::new(reply));
        None
    }

    fn tidied(&mut self, device: &mut Device) -> Reply {
        device.tracker.stop_collecting();
        let Stage::Tidying(reply) = &mut self.stage else { return Reply::default() };
        let mut reply = std::mem::take(&mut **reply);
        if let Sight::Prompt(prompt) = &device.tracker.seen().sight {
            (reply.prompt, reply.phase) = (prompt.text.trim().to_owned(), prompt.phase);
        }
        reply
    }

    /// The time is up, or the caller has gone. Also returns whether the command is left for a retry to collect.
    pub fn give_up(&mut self, device: &mut Device, now: Instant) -> (Reply, bool) {
        let reply = match self.stage {
            Stage::Approaching(_) => return (self.refuse(self.obstacle(device), device), false),
            Stage::Tidying(_) => return (self.tidied(device), false),
            _ => self.timed_out(device),
        };
        match self.stage {
            Stage::AskingHelp(_) => device.erase_line(now),
            Stage::Escalating(_) => device.abandon_escalation(now),
            _ if self.request.interrupt && device.tracker.is_running() => device.abort(now),
            _ => return (reply, true),
        }
        (reply, false)
    }

    pub fn interrupted(&mut self, fault: Fault, device: &mut Device) -> Reply {
        match self.stage {
            Stage::Tidying(_) => self.tidied(device),
            _ => Reply { fault: Some(fault.after_sending(self.sent)), ..self.timed_out(device) },
        }
    }

    /// The connection has ended. There is no reply if the exec can still start afresh.
    pub fn disconnected(&mut self, device: &mut Device) -> Option<Reply> {
        match self.stage {
            Stage::Approaching(_) => {
                self.stage = Stage::Approaching(Approach::default());
                None
            }
            Stage::Tidying(_) => Some(self.tidied(device)),
            Stage::Escalating(_) => {
                device.tracker.stop_collecting();
                let message = "the connection was lost while asking for privilege; try again";
                Some(self.refuse(Fault::new(Code::ConnectionLost, message).after_sending(self.sent), device))
            }
            _ => device.tracker.take_ended().map(|ended| self.reply_for(ended, device).0),
        }
    }
}
