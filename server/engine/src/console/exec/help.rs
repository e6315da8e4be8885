//! Commands with a `?`. Many devices answer that key at once, and Enter would then submit what came before it.

use std::time::{Duration, Instant};

use super::{Exec, Stage};
use crate::console::Reply;
use crate::device::Device;
use crate::tracker::Sight;
use crate::{Code, Fault, Phase};

/// How long a device may sit on a `?` before it counts as an ordinary character: one that ends the line, the same
/// where its dialect has help, and any other.
const HELP_WAIT: Duration = Duration::from_secs(2);
const SLOW_HELP_WAIT: Duration = Duration::from_secs(7);
const CHARACTER_WAIT: Duration = Duration::from_millis(500);

impl Exec {
    /// How much of the command to type first, if it has a `?` that this console may act on.
    pub(super) fn help_length(&self, device: &Device) -> Option<usize> {
        let command = &self.request.command;
        let length = command.find('?')? + 1;
        let in_shell = device.tracker.phase_of(device.tracker.seen()) == Phase::Shell;
        // Some routers' command lines pass for an ordinary shell.
        let may_act = device.tracker.recognition.help_key().unwrap_or(!in_shell) || command.ends_with(" ?");
        may_act.then_some(length)
    }

    pub(super) fn help_due(&self, device: &Device) -> Option<Instant> {
        let Stage::AskingHelp(typed) = self.stage else { return None };
        let asks = self.request.command[typed..].trim().is_empty() || self.request.command[..typed].ends_with(" ?");
        let surely = self.request.command.ends_with(" ?") && device.tracker.recognition.help_key() == Some(true);
        let wait = if surely {
            SLOW_HELP_WAIT
        } else if asks {
            HELP_WAIT
        } else {
            CHARACTER_WAIT
        };
        (device.is_ready() && device.tracker.help_is_ignored()).then(|| device.silent_since + wait)
    }

    pub(super) fn follow_help(&mut self, typed: usize, device: &mut Device, now: Instant) -> Option<Reply> {
        if self.help_due(device).is_some_and(|due| due <= now) {
            device.complete_command(&self.request.command, typed, &self.settings, now);
            self.stage = Stage::Running;
            return None;
        }
        let ended = device.tracker.take_ended()?;
        device.memory.login.pager_seen |= ended.paged;
        self.brought_help = true;
        let (mut reply, _) = self.reply_for(ended, device);
        if reply.fault.is_none() && !self.request.command[typed..].trim().is_empty() {
            let message = "the device took the `?` as a request for help, so the line was erased and not submitted; \
                           for a literal `?`, use a run whose send_raw puts Ctrl-V (\"\\x16\") before it";
            reply.fault = Some(Fault::new(Code::InvalidArgument, message));
        }
        if device.tracker.seen().sight != Sight::HalfTyped {
            // The line may still be there, though the device has not shown it.
            if typed > 1 && matches!(device.tracker.seen().sight, Sight::Prompt(_)) {
                device.press(b"\x15", now);
            }
            return Some(reply);
        }
        device.abort(now);
        self.stage = Stage::Tidying(Box::new(reply));
        None
    }
}
