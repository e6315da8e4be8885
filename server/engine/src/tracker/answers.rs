//! What the tracker tells the rest of the engine.
//!
//! Its parts are private, and these are all the questions that they answer. "Believed" is what a key may be typed at.
//! "Latest" is what the rules found last, which may still be waiting for its silence; it is for reports and for
//! caution.

use std::ops::Range;
use std::time::Instant;

use super::Tracker;
use super::activity::Origin;
use super::command::{Command, Escalation, changes_nothing};
use super::echo::{Echo, Echoing};
use super::finding::{Doubt, Finding, Shown};
use super::knowledge::Epoch;
use super::output::{Ended, Output, unfinished_end};
use crate::dialect::{Kind, Platform, Response, Verdict};
use crate::pattern::LineSearch;
use crate::phase::{Phase, Showing};
use crate::settings::Settings;

/// A prompt for the enable password has this many words at most, as in `Enter enable password :`.
const MAX_PASSWORD_PROMPT_WORDS: usize = 4;
/// An invitation to type text is shorter than this, and so is a complaint.
const LAST_WORDS_BYTES: u64 = 1024;

impl Tracker {
    pub fn believed(&self) -> &Finding {
        self.belief.believed()
    }

    pub fn latest(&self) -> &Finding {
        self.belief.latest()
    }

    /// A finding as clients are told of it. Its prompt never holds what somebody has typed after it.
    pub fn showing(&self, finding: &Finding) -> Showing {
        let prompts = self.knowledge.prompts();
        let phase = match &finding.shown {
            Shown::Nothing if self.is_running() => Phase::Running,
            Shown::Nothing => Phase::Unknown,
            Shown::Booting | Shown::Countdown => Phase::Booting,
            Shown::PressReturn => Phase::PressReturn,
            Shown::Login => Phase::Login,
            Shown::Password | Shown::NewPassword => Phase::Password,
            Shown::Prompt(prompt) => prompt.phase,
            Shown::HalfTyped => prompts.last().map_or(Phase::Unknown, |last| last.phase),
            Shown::Pager(_) => Phase::Pager,
            Shown::Question | Shown::MaybeQuestion => Phase::Question,
        };
        let prompt = match finding.shown {
            Shown::Nothing | Shown::Booting | Shown::Countdown => "",
            Shown::HalfTyped => prompts.opening(&finding.line).map_or("", |known| &known.text),
            _ => &finding.line,
        };
        Showing { phase, prompt: prompt.trim().to_owned() }
    }

    pub fn platform(&self, settings: &Settings) -> Platform<'_> {
        Platform::new(&self.dialects, self.knowledge.clues(), settings.dialect.as_deref())
    }

    pub fn cursor_line(&self) -> &str {
        self.view.page().line()
    }

    pub fn last_byte_at(&self) -> Instant {
        self.view.pace().last_byte()
    }

    pub fn epoch(&self) -> Epoch {
        self.knowledge.epoch()
    }

    pub fn has_restarted(&self) -> bool {
        self.knowledge.has_restarted()
    }

    pub fn forget_restart(&mut self) {
        self.knowledge.forget_restart();
    }

    /// The command that asked for the login or password that shows, if the console itself did not.
    pub fn asker(&self) -> Option<&Command> {
        self.activity.asker()
    }

    pub fn is_running(&self) -> bool {
        self.activity.running().is_some()
    }

    /// Whether a command runs that was typed through us, and does not only seem to have been typed elsewhere.
    pub fn is_running_ours(&self) -> bool {
        self.activity.running().is_some_and(|running| running.origin != Origin::Foreign)
    }

    /// Whether the running command's echo has ended, or none is to be expected.
    pub fn is_past_echo(&self) -> bool {
        self.knowledge.echoing() == Echoing::No || self.activity.echo().is_none_or(Echo::is_whole)
    }

    /// Whether the device has done nothing with a `?` but take it as one more character.
    pub fn is_help_ignored(&self, settings: &Settings) -> bool {
        let is_echo_expected = match self.knowledge.echoing() {
            Echoing::Unknown => self.platform(settings).help_key() == Some(true),
            echoing => echoing == Echoing::Yes,
        };
        let has_arrived = self.cursor_line().ends_with('?') || !is_echo_expected;
        let is_unanswered = |echo: &Echo| !echo.is_whole() && !echo.has_other_lines() && !self.belief.has_pending();
        has_arrived && self.activity.echo().is_some_and(is_unanswered)
    }

    pub fn is_collecting(&self) -> bool {
        self.capture.collector().is_some()
    }

    /// What the running command has printed, if its output is wanted.
    pub fn output_so_far(&self) -> Option<Output> {
        Some(self.capture.collector()?.copy(self.view.page(), self.offsets_so_far()?))
    }

    /// The last finished lines of the running command's output, unless it only prints.
    pub fn last_words(&self) -> &str {
        let page = self.view.page();
        let from = self.activity.output_from().max(page.end().saturating_sub(LAST_WORDS_BYTES));
        if self.activity.command().is_some_and(Command::never_asks) { "" } else { page.since(from) }
    }

    /// Where that is on the page. A line that is still being typed has no output.
    pub(super) fn offsets_so_far(&self) -> Option<Range<u64>> {
        let echo = self.activity.echo().filter(|_| !self.activity.is_typing())?;
        Some(echo.output_from()..unfinished_end(self.latest(), echo, self.view.page()))
    }

    pub fn take_ended(&mut self) -> Option<Ended> {
        self.capture.take_ended()
    }

    pub fn changes_nothing(&self, command: &str) -> bool {
        changes_nothing(command, &self.dialects)
    }

    /// Whether keys were typed ahead, or aborted something, and no prompt has been believed since.
    pub fn has_keys_ahead(&self) -> bool {
        self.activity.backlog().since().is_some()
    }

    /// Whether a shell's line editor has the terminal, and so no command of that shell.
    pub fn is_in_line_editor(&self) -> bool {
        let screen = self.view.screen();
        screen.in_paste_mode() && !screen.in_painting_program()
    }

    /// Whether something like a prompt or a question has come, and a short silence will tell whether to type at it. A caller who
    /// `has_expected` that text vouches for it, unless earlier keys are unaccounted for.
    pub fn is_prompt_pending(&self, has_expected: bool) -> bool {
        let latest = self.latest();
        let is_worth_waiting = if has_expected {
            self.has_keys_ahead() && latest.doubt <= Doubt::MayBeOutput
        } else {
            latest.doubt <= Doubt::Surprising
        };
        // A line that is sent at output which has only stalled at a colon would be taken for an answer, and then be run.
        let may_be_output = !has_expected && latest.shown == Shown::MaybeQuestion && self.is_running();
        self.belief.has_pending() && (latest.shown.is_prompt() && is_worth_waiting || may_be_output)
    }

    /// Whether the password prompt that is believed is the one of the command that asked for privilege, and not of a
    /// program that it has started.
    pub fn is_askers_own_prompt(&self, username: Option<&str>) -> bool {
        let Some(asker) = self.asker() else { return false };
        let line = self.believed().line.trim();
        let names_nobody = line.split_whitespace().count() <= MAX_PASSWORD_PROMPT_WORDS && !line.contains('@');
        if asker.escalation() != Some(Escalation::Sudo) {
            return names_nobody;
        }
        // A prompt for another user comes from another machine's sudo.
        let named = line.rsplit_once(" for ").map(|(_, user)| user.trim_end_matches([':', ' ']));
        let is_in_prompt = |user: &str| self.knowledge.prompts().last().is_some_and(|last| last.text.contains(user));
        let is_ours = named.is_none_or(|user| username.is_none_or(|name| name == user) || is_in_prompt(user));
        self.dialects.is(Kind::SudoPassword, line) && is_ours || names_nobody && asker.has_only_options()
    }

    /// Judges a command's output, and learns from its wording.
    pub fn judge(&mut self, ended: &Ended, settings: &Settings) -> Verdict {
        let response = Response {
            command: ended.command.text(),
            output: &ended.output.text,
            phase: ended.showing.phase,
            is_to_configuration: ended.was_in_configuration && !ended.command.only_prints(),
            platform: self.platform(settings),
            errors: LineSearch::new(&settings.errors, ended.output.text.len()),
            notices: LineSearch::new(&settings.notices, ended.output.text.len()),
        };
        let verdict = response.verdict(ended.was_in_configuration);
        if let Some(clue) = verdict.complaint.as_ref().and_then(|complaint| complaint.clue) {
            self.knowledge.note_clue(clue);
        }
        verdict
    }
}
