//! One command, from finding a prompt to its result.
//!
//! An exec is a small state machine that runs while it has the turn. It approaches a prompt (`approach.rs`), sends the
//! command and waits for its end, and makes the result (`outcome.rs`). On the way it may have to ask for help
//! (`help.rs`), for privilege (`privilege.rs`), or to switch a pager off.

mod approach;
mod help;
mod outcome;
mod privilege;

use std::sync::Arc;
use std::time::{Duration, Instant};

use approach::Approach;
use privilege::Escalating;

use super::{ExecRequest, ReadyRequest, Reply};
use crate::device::{Device, Ended, Shown, Unsent, Wanted};
use crate::{Code, Fault, Phase, Settings};

/// A pager's switch gets this long before the result is returned without it.
const PAGER_OFF_WAIT: Duration = Duration::from_secs(2);
/// What is kept of the output of the commands that exec sends for itself.
const OWN_OUTPUT: Wanted = Wanted { max_bytes: 4096, raw: false };

enum ExecStage {
    Approaching(Approach),
    /// The command was typed as far as its first `?`, this many bytes, with no Enter.
    AskingHelp(usize),
    Running,
    Escalating(Escalating),
    /// The result is ready, and waits for the console to be usable again.
    Tidying(Box<Reply>),
}

pub struct Exec {
    request: ExecRequest,
    /// Set if it has no command, and only wants the console to be ready.
    ready: Option<ReadyRequest>,
    settings: Arc<Settings>,
    stage: ExecStage,
    deadline: Instant,
    has_sent: bool,
    is_resumed: bool,
    /// The device took its `?` as a request for help, and the line was erased.
    has_brought_help: bool,
    /// Privilege was sought in this call, which happens once at most.
    has_escalated: bool,
    /// The caller's own command asked for a password, and was given the lab's.
    has_given_password: bool,
}

impl Exec {
    pub fn new(request: ExecRequest, settings: Arc<Settings>, now: Instant) -> Self {
        Self {
            deadline: now + request.timeout,
            request,
            ready: None,
            settings,
            stage: ExecStage::Approaching(Approach::default()),
            has_sent: false,
            is_resumed: false,
            has_brought_help: false,
            has_escalated: false,
            has_given_password: false,
        }
    }

    pub fn for_ready(ready: ReadyRequest, settings: Arc<Settings>, now: Instant) -> Self {
        let timeout = ready.timeout;
        let request =
            ExecRequest { command: String::new(), timeout, interrupt: false, raw: false, max_output_bytes: 0 };
        Self { ready: Some(ready), ..Self::new(request, settings, now) }
    }

    pub fn command(&self) -> &str {
        &self.request.command
    }

    pub fn interrupts(&self) -> bool {
        self.request.interrupt
    }

    pub fn is_for_ready(&self) -> bool {
        self.ready.is_some()
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn has_sent(&self) -> bool {
        self.has_sent
    }

    pub fn has_brought_help(&self) -> bool {
        self.has_brought_help
    }

    /// Sends the command where no prompt is to be expected, as inside a banner.
    pub fn send_without_prompt(&mut self, device: &mut Device, now: Instant) {
        device.command(&self.request.command, self.wanted(), &self.settings, now);
        self.stage = ExecStage::Running;
        self.has_sent = true;
    }

    /// Whether it has typed anything, and so must keep the turn.
    pub fn has_begun(&self) -> bool {
        !matches!(&self.stage, ExecStage::Approaching(approach) if *approach == Approach::default())
    }

    pub fn is_approaching(&self) -> bool {
        matches!(self.stage, ExecStage::Approaching(_))
    }

    /// Takes over the execution that an earlier call gave up on.
    pub fn resume(&mut self) {
        self.stage = ExecStage::Running;
        self.has_sent = true;
        self.is_resumed = true;
    }

    pub fn due(&self, device: &Device) -> Instant {
        self.help_due(device).map_or(self.deadline, |due| due.min(self.deadline))
    }

    /// Goes as far as it can. Call it only while the exec has the turn.
    pub fn advance(&mut self, device: &mut Device, now: Instant) -> Option<Reply> {
        if let Some(reply) = self.take_unsent(device) {
            return Some(reply);
        }
        match self.stage {
            ExecStage::Approaching(_) => self.approach(device, now),
            ExecStage::AskingHelp(typed) => self.follow_help(typed, device, now),
            ExecStage::Running => {
                let ended = device.take_ended()?;
                self.conclude(ended, device, now)
            }
            ExecStage::Escalating(_) => self.follow_escalation(device, now),
            ExecStage::Tidying(_) => (!device.is_aborting() && !device.is_collecting()).then(|| self.tidied(device)),
        }
    }

    /// The result, if a line that this exec typed has got no Enter.
    fn take_unsent(&mut self, device: &mut Device) -> Option<Reply> {
        let unsent = device.take_unsent().filter(|_| !self.is_approaching())?;
        Some(self.without_enter(unsent, device))
    }

    fn without_enter(&mut self, unsent: Unsent, device: &mut Device) -> Reply {
        if matches!(self.stage, ExecStage::Tidying(_)) {
            return self.tidied(device);
        }
        self.has_sent = false;
        self.refuse(unsent.fault(), device)
    }

    fn send(&mut self, device: &mut Device, now: Instant) {
        if let Some(length) = self.help_length(device) {
            device.ask_help(&self.request.command[..length], self.wanted(), &self.settings, now);
            self.stage = ExecStage::AskingHelp(length);
        } else {
            device.command(&self.request.command, self.wanted(), &self.settings, now);
            self.stage = ExecStage::Running;
        }
        self.has_sent = true;
    }

    fn wanted(&self) -> Wanted {
        Wanted { max_bytes: self.request.max_output_bytes, raw: self.request.raw }
    }

    fn conclude(&mut self, ended: Ended, device: &mut Device, now: Instant) -> Option<Reply> {
        if self.give_password(&ended, device, now) {
            return None;
        }
        device.memory_mut().login.has_seen_pager |= ended.was_paged;
        let is_escalation = ended.command.escalation().is_some();
        let (reply, refused) = self.reply_for(ended, device);
        if reply.fault.is_some() {
            return Some(reply);
        }
        if self.has_escalated && !refused {
            device.memory_mut().prove_need(&self.request.command);
        }
        if refused && !is_escalation && self.may_escalate(device) {
            return self.escalate(Some(reply), device, now);
        }
        self.turn_pager_off(reply, device, now)
    }

    fn turn_pager_off(&mut self, reply: Reply, device: &mut Device, now: Instant) -> Option<Reply> {
        let Some(switch) = pager_switch_due(device).map(str::to_owned) else { return Some(reply) };
        device.memory_mut().login.has_tried_pager_off = true;
        device.command(&switch, OWN_OUTPUT, &self.settings, now);
        self.deadline = self.deadline.min(now + PAGER_OFF_WAIT);
        self.stage = ExecStage::Tidying(Box::new(reply));
        None
    }

    fn tidied(&mut self, device: &mut Device) -> Reply {
        device.discard_output();
        let ExecStage::Tidying(reply) = &mut self.stage else { return Reply::default() };
        let mut reply = std::mem::take(&mut **reply);
        if let Shown::Prompt(prompt) = device.believed() {
            reply.prompt = prompt.text.trim().to_owned();
            reply.phase = prompt.phase;
        }
        reply
    }

    /// The time is up, or the caller has gone. Also returns whether the command is left for a retry to collect.
    pub fn give_up(&mut self, device: &mut Device, now: Instant) -> (Reply, bool) {
        if !self.is_approaching() && device.give_up_mending(now) {
            device.discard_output();
            return (self.without_enter(Unsent::Damaged, device), false);
        }
        let reply = match self.stage {
            ExecStage::Approaching(_) => return (self.refuse(self.obstacle(device), device), false),
            ExecStage::Tidying(_) => return (self.tidied(device), false),
            _ => self.timed_out(device),
        };
        match self.stage {
            ExecStage::AskingHelp(_) => device.erase_line(now),
            ExecStage::Escalating(_) => device.abandon_escalation(now),
            _ if self.request.interrupt && device.is_running() => device.abort(now),
            _ => return (reply, true),
        }
        (reply, false)
    }

    pub fn interrupted(&mut self, fault: Fault, device: &mut Device) -> Reply {
        match self.stage {
            ExecStage::Tidying(_) => self.tidied(device),
            _ => Reply { fault: Some(fault.after_sending(self.has_sent)), ..self.timed_out(device) },
        }
    }

    /// The connection has ended. There is no reply if the exec can still start afresh.
    pub fn disconnected(&mut self, device: &mut Device) -> Option<Reply> {
        if let Some(reply) = self.take_unsent(device) {
            return Some(reply);
        }
        match self.stage {
            ExecStage::Approaching(_) => {
                self.stage = ExecStage::Approaching(Approach::default());
                None
            }
            ExecStage::Tidying(_) => Some(self.tidied(device)),
            ExecStage::Escalating(_) => {
                device.discard_output();
                let message = "the connection was lost while asking for privilege; try again";
                Some(self.refuse(Fault::new(Code::ConnectionLost, message).after_sending(self.has_sent), device))
            }
            _ => device.take_ended().map(|ended| self.reply_for(ended, device).0),
        }
    }
}

/// The command that switches the pager off, if one has been seen and this is the moment to send it.
fn pager_switch_due(device: &Device) -> Option<&str> {
    let login = &device.memory().login;
    let is_due = login.has_seen_pager && !login.has_tried_pager_off && device.is_ready();
    // In configuration mode the same words may be stored, and a guessed prompt may be no prompt at all.
    let is_outside_config = matches!(device.believed(), Shown::Prompt(prompt) if prompt.phase != Phase::Config);
    if is_due && is_outside_config && !device.is_prompt_guessed() { device.platform().pager_off() } else { None }
}
