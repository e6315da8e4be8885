//! What the calls on a console may ask about its device, and the little that they may tell it.
//!
//! Type only at what is [`believed`](Device::believed). The [`latest`](Device::latest) finding may still be output that
//! has stalled, so it is a reason to hold a key back, and never one to send it.

use std::time::Instant;

use super::memory::Memory;
use super::{Command, Device, Ended, Lines, Output, Shown, Unfinished, Wanted};
use crate::budget::Budget;
use crate::dialect::{Platform, Verdict};
use crate::phase::Showing;
use crate::ring::Ring;
use crate::settings::Settings;

/// The connection and its traffic.
impl Device {
    pub fn is_connected(&self) -> bool {
        self.link.is_some()
    }

    /// Whether a new line may be typed now.
    pub fn is_ready(&self) -> bool {
        let takes_keys = self.link.as_ref().is_some_and(|link| link.busy_until().is_none());
        takes_keys && !self.is_typing() && !self.is_aborting()
    }

    /// Whether keys are still to be sent, if only the Enter of a line.
    pub fn is_typing(&self) -> bool {
        self.typist.is_typing() || self.submission.is_some()
    }

    /// Whether a line that is typed ahead now could be joined to the last one, whose Enter may have been lost, or would
    /// take for a prompt what is not yet believed to be one.
    pub fn is_unsettled(&self, has_expected: bool) -> bool {
        let awaits_enter = self.is_enter_checked && self.is_running() && self.last_enter == self.ring.end();
        awaits_enter || self.tracker.is_prompt_pending(has_expected)
    }

    /// Why no BREAK can be sent, if none can.
    pub fn lack_of_break(&self) -> Option<&'static str> {
        if self.is_break_discarded {
            return Some("this console has no BREAK, as the console servers of EVE-NG and GNS3 discard it");
        }
        let can_break = self.link.as_ref().is_some_and(|link| link.can_break());
        (!can_break).then_some("this console has no BREAK; Telnet and serial consoles do")
    }

    pub fn ring(&self) -> &Ring {
        &self.ring
    }

    /// See [`Ring::hold_from`].
    pub fn hold_from(&mut self, seq: Option<u64>) {
        self.ring.hold_from(seq, &self.budget);
    }

    /// Those that the console is read with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The count of bytes received when Enter was last sent, or the connection was made.
    pub fn last_enter(&self) -> u64 {
        self.last_enter
    }

    pub fn last_byte_at(&self) -> Instant {
        self.tracker.last_byte_at()
    }

    /// When any text last came, or any key went.
    pub fn silent_since(&self) -> Instant {
        self.silent_since
    }

    pub fn is_wake_unanswered(&self) -> bool {
        self.is_wake_unanswered
    }
}

/// What the console shows.
impl Device {
    pub fn believed(&self) -> &Shown {
        &self.tracker.believed().shown
    }

    pub fn latest(&self) -> &Shown {
        &self.tracker.latest().shown
    }

    /// The number of the first byte of the latest finding, if it is still known.
    pub fn latest_seq(&self) -> Option<u64> {
        self.tracker.latest().seq
    }

    pub fn believed_showing(&self) -> Showing {
        self.tracker.showing(self.tracker.believed())
    }

    /// For a reply, which cannot wait until the latest finding is believed.
    pub fn latest_showing(&self) -> Showing {
        // A colon at the end of a read is too common to report before it has stood for a while.
        if *self.latest() == Shown::MaybeQuestion {
            return self.believed_showing();
        }
        self.tracker.showing(self.tracker.latest())
    }

    /// Whether nothing but a silence speaks for the prompt that is believed.
    pub fn is_prompt_guessed(&self) -> bool {
        self.tracker.believed().is_guess
    }

    /// Whether the console is believed to ask for the rest of the last command.
    pub fn is_at_continuation(&self) -> bool {
        self.tracker.believed().is_continuation
    }

    /// The line that is believed to wait for keys.
    pub fn believed_line(&self) -> &str {
        &self.tracker.believed().line
    }

    /// A regexp for the line at which the console waits, if that may be a prompt that we cannot recognise.
    pub fn suggested_prompt(&self) -> Option<String> {
        self.tracker.suggested_prompt()
    }

    /// Whether the cursor is at the start of an empty line.
    pub fn is_line_empty(&self) -> bool {
        self.tracker.cursor_line().is_empty()
    }

    /// What the console is in the middle of, by what it shows or by the word of an earlier connection.
    pub fn unfinished(&self) -> Option<Unfinished> {
        match self.latest() {
            Shown::Question => Some(Unfinished::Question),
            Shown::MaybeQuestion if *self.believed() == Shown::MaybeQuestion => Some(Unfinished::Question),
            Shown::Password | Shown::NewPassword if self.asker().is_some() => Some(Unfinished::Question),
            Shown::HalfTyped => Some(Unfinished::HalfTyped),
            _ if self.is_typing() => Some(Unfinished::HalfTyped),
            // A restart ends its command, even if we do not stay to see it.
            Shown::Booting => self.left,
            _ if self.is_running_ours() => Some(Unfinished::Command),
            _ => self.left,
        }
    }

    /// What an earlier connection ended in the middle of, until this one shows otherwise.
    pub fn left_unfinished(&self) -> Option<Unfinished> {
        self.left
    }

    /// Whether the password prompt that is believed belongs to the command that asked for privilege.
    pub fn is_askers_own_prompt(&self) -> bool {
        self.tracker.is_askers_own_prompt(self.settings.username.as_deref())
    }

    /// The command that asked for the login or password that shows, if the console itself did not.
    pub fn asker(&self) -> Option<&Command> {
        self.tracker.asker()
    }

    /// Whether what shows or runs was begun by someone who is attached.
    pub fn is_persons(&self) -> bool {
        self.is_persons
    }

    pub fn set_persons(&mut self, is_persons: bool) {
        self.is_persons = is_persons;
    }
}

/// The command that runs, and its result.
impl Device {
    pub fn is_running(&self) -> bool {
        self.tracker.is_running()
    }

    /// Whether a command runs that was typed through us, and does not only seem to have been typed elsewhere.
    pub fn is_running_ours(&self) -> bool {
        self.tracker.is_running_ours()
    }

    /// Whether the last line is typed and echoed, or no echo is to be expected.
    pub fn is_past_echo(&self) -> bool {
        self.is_ready() && self.tracker.is_past_echo()
    }

    /// Whether the device has done nothing with a `?` but take it as one more character.
    pub fn is_help_ignored(&self) -> bool {
        self.is_ready() && self.tracker.is_help_ignored(&self.settings)
    }

    pub fn is_collecting(&self) -> bool {
        self.tracker.is_collecting()
    }

    pub fn output_so_far(&self) -> Option<Output> {
        self.tracker.output_so_far()
    }

    /// The last finished lines of the running command's output, unless it only prints.
    pub fn last_words(&self) -> &str {
        self.tracker.last_words()
    }

    /// A caller takes over the command whose output is being collected, or has just sent it.
    pub fn attend(&mut self, wanted: Wanted, follows: bool) {
        self.tracker.attend(wanted, follows, &self.settings);
    }

    /// The caller has gone, and the command's output is collected for a later one.
    pub fn leave_unattended(&mut self) {
        self.tracker.leave_unattended();
    }

    /// Whether the output that is captured is still that of the command whose caller has gone.
    pub fn is_unattended(&self) -> bool {
        self.tracker.is_unattended()
    }

    /// What an unattended command had printed when other keys were sent, which ended its output.
    pub fn take_cut_short(&mut self) -> Option<Output> {
        self.tracker.take_cut_short()
    }

    /// The lines that were finished since the last call, if somebody follows the command.
    pub fn take_lines(&mut self) -> Lines {
        self.tracker.take_lines()
    }

    /// The same with all that is held back, for a caller who stops following.
    pub fn take_lines_so_far(&mut self) -> Lines {
        self.tracker.take_lines_so_far()
    }

    /// Whether it is harmless to run this command twice.
    pub fn changes_nothing(&self, command: &str) -> bool {
        self.tracker.changes_nothing(command)
    }

    /// A count that grows whenever somebody types.
    pub fn typings(&self) -> u64 {
        self.typings
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn take_ended(&mut self) -> Option<Ended> {
        self.tracker.take_ended()
    }

    /// Nobody will ask for the output of the last command any more.
    pub fn discard_output(&mut self) {
        self.tracker.discard_output();
    }

    /// The device's complaint in a command's output, and in configuration mode its remarks.
    pub fn judge(&mut self, ended: &Ended) -> Verdict {
        self.tracker.judge(ended, &self.settings)
    }
}

/// What has been learnt.
impl Device {
    pub fn platform(&self) -> Platform<'_> {
        self.tracker.platform(&self.settings)
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    /// Whether there were signs, since the last command, that no earlier prompt can come back.
    pub fn has_restarted(&self) -> bool {
        self.tracker.has_restarted()
    }

    pub fn forget_restart(&mut self) {
        self.tracker.forget_restart();
    }
}
