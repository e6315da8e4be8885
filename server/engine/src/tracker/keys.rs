//! What the tracker makes of the keys that we send.
//!
//! The same Enter starts a command at a prompt, answers a question, or is input for a command that runs. So each
//! function here looks at what is believed to show, and picks the event for the activity. Nothing is sent from here.

use std::time::Instant;

use super::Tracker;
use super::activity::{ActivityEvent, Origin, Running};
use super::command::Command;
use super::echo::Echo;
use super::finding::{Pager, Shown};
use super::output::{Capture, Collector, Wanted};
use crate::budget::Budget;
use crate::settings::Settings;
use crate::text::{Parser, Token};

/// Keys that end or drop a half-typed line: Enter, Ctrl-C, Ctrl-U and Ctrl-Z.
const CLEARING_KEYS: &[u8] = b"\r\n\x03\x15\x1a";

/// Whether a line has text on it after these keys.
pub fn leaves_text(keys: &[u8], had_text: bool) -> bool {
    let mut has_text = had_text;
    Parser::default().feed(keys, &mut |token, _| match token {
        Token::Text(_) => has_text = true,
        Token::Control(key) if CLEARING_KEYS.contains(&key) => has_text = false,
        _ => {}
    });
    has_text
}

impl Tracker {
    /// Exec sends a command and Enter, and wants its output.
    pub fn begin_command(&mut self, text: &str, wanted: Wanted, budget: &Budget) {
        self.collect(self.submitted(Command::classify(text, &self.dialects), text), wanted, budget);
    }

    /// The same for a command that ends with `?` and gets no Enter.
    pub fn begin_help(&mut self, text: &str, wanted: Wanted, budget: &Budget) {
        let running = self.submitted(Command::classify(text, &self.dialects), text);
        self.collect(Running { origin: Origin::HelpKey, ..running }, wanted, budget);
    }

    /// The same for the password that exec's command has asked for. That command goes on.
    pub fn begin_password(&mut self, wanted: Wanted, budget: &Budget) {
        self.collect(self.submitted(self.asker().cloned().unwrap_or_default(), ""), wanted, budget);
    }

    /// The `?` that was typed brought no help, so the line goes on to be this whole command.
    pub fn complete_command(&mut self, text: &str) {
        self.activity.apply(ActivityEvent::LineCompleted(Command::classify(text, &self.dialects)));
    }

    /// Enter is sent after `text`, and nobody collects the output. A secret is given as no text.
    pub fn enter(&mut self, text: &str) {
        self.believe_pending();
        if matches!(self.believed().shown, Shown::Prompt(_) | Shown::HalfTyped) {
            self.knowledge.forget_restart();
        }
        if self.is_running() {
            // Unless the command has paused for it, the line is its input, or waits for it to end.
            if self.believed().shown.is_pause() {
                self.leave_line(ActivityEvent::PauseAnswered);
            }
            return;
        }
        match (&self.believed().shown, self.asker()) {
            (Shown::Prompt(_), _) => self.start(self.submitted(Command::classify(text, &self.dialects), text)),
            (Shown::HalfTyped, _) => {
                let typed = self.knowledge.prompts().text_after(self.cursor_line()).unwrap_or_default();
                self.start(self.submitted(Command::classify(&[typed, text].concat(), &self.dialects), ""));
            }
            (Shown::Question, _) => self.start(self.submitted(Command::default(), "")),
            (shown, Some(asker)) if shown.asks_for_credentials() => self.start(self.submitted(asker.clone(), "")),
            _ => self.invite_answer(),
        }
    }

    /// We wake the console or log in. That starts no command, and may bring no answer at all.
    pub fn invite_answer(&mut self) {
        self.discard_output();
        self.leave_line(ActivityEvent::AnswerInvited);
    }

    /// Keys are sent with no Enter.
    pub fn press(&mut self, keys: &[u8], settings: &Settings, now: Instant) {
        self.believe_pending();
        self.take_ended();
        match self.believed().shown {
            Shown::Pager(pager) => self.leave_pager(pager),
            Shown::MaybeQuestion => self.leave_line(ActivityEvent::PauseAnswered),
            _ if self.is_running() => {}
            Shown::Question => self.start(Running::default()),
            Shown::Prompt(_) | Shown::HalfTyped | Shown::Login | Shown::Password | Shown::NewPassword => {
                self.type_on_line(keys, settings, now);
            }
            Shown::Nothing | Shown::Booting | Shown::Countdown | Shown::PressReturn => {
                self.activity.apply(ActivityEvent::Pressed);
            }
        }
    }

    fn type_on_line(&mut self, keys: &[u8], settings: &Settings, now: Instant) {
        let leaves_text = leaves_text(keys, self.activity.is_half_typed());
        let at_prompt = self.believed().shown.is_prompt();
        self.activity.apply(ActivityEvent::Typed { leaves_text, at_prompt });
        self.knowledge.confirm_prompt();
        if at_prompt && leaves_text {
            self.belief.note_half_typed();
        } else if at_prompt {
            // An arrow key may recall a line, or do nothing: the prompt must be believed afresh.
            self.belief.forget_last_believed();
            self.view.restart_silence(now);
            self.look(settings, now);
        }
    }

    /// A key answers the pager that is believed to show. Its marker is not output.
    pub fn leave_pager(&mut self, pager: Pager) {
        self.view.note_pager_key();
        if self.believed().offset < self.view.page().end() {
            self.omit_covered_marker();
        } else {
            self.view.remove_marker(pager.marker_start);
        }
        if !self.is_running() {
            self.start(Running::default());
        }
        self.activity.apply(ActivityEvent::PagerAnswered);
        self.belief.clear();
    }

    /// Log messages have pushed the marker up, to where the device will not erase it.
    fn omit_covered_marker(&mut self) {
        let marker = self.belief.believed();
        let end = marker.offset + marker.line.len() as u64;
        let has_own_line = self.view.page().since(end).starts_with('\n');
        if let Some(collector) = self.capture.collector_mut() {
            collector.omit(marker.offset..end + u64::from(has_own_line));
        }
        self.view.start_fresh_text_at(end);
    }

    fn believe_pending(&mut self) {
        if let Some(finding) = self.belief.take_for_typing() {
            self.believe(finding, self.last_byte_at());
        }
    }

    /// A command that runs because Enter was sent after `typed`.
    fn submitted(&self, command: Command, typed: &str) -> Running {
        let prompt = self.knowledge.prompts().last().map_or("", |last| &last.text);
        let echo = Echo::new(typed, prompt, self.view.page(), self.knowledge.echoing());
        Running { command, echo: Some(echo), ..Running::default() }
    }

    fn collect(&mut self, running: Running, wanted: Wanted, budget: &Budget) {
        self.knowledge.forget_restart();
        self.start(running);
        self.capture = Capture::Collecting(Collector::new(wanted, self.view.received(), budget));
    }

    pub(super) fn start(&mut self, running: Running) {
        let answers_question = self.believed().shown == Shown::Question;
        self.knowledge.confirm_prompt();
        self.discard_output();
        self.leave_line(ActivityEvent::Started { running, answers_question });
    }

    /// A key has answered all that shows, so nothing on the page asks for anything any more.
    fn leave_line(&mut self, event: ActivityEvent) {
        self.activity.apply(event);
        self.view.start_fresh_text();
        self.belief.clear();
        self.take_ended();
    }
}
