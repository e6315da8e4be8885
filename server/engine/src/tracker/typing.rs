//! What the tracker makes of the keys that we send.

use std::time::Instant;

use super::{Collector, Command, Echo, Reading, Running, Sight, Tracker, Wanted};
use crate::Budget;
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
    /// Exec sends `text`, which is a command, or with `None` the password that its command asked for.
    pub fn begin(&mut self, text: Option<&str>, asks_help: bool, wanted: Wanted, budget: &Budget) {
        let command = text.map_or_else(|| self.asker.clone().unwrap_or_default(), |text| Command(text.to_owned()));
        let echo = self.echo_of(text.unwrap_or_default());
        self.restarted = false;
        self.start(command, Some(echo), Some(Collector::new(wanted, budget)));
        self.running.iter_mut().for_each(|running| running.asks_help = asks_help);
    }

    /// The `?` that was typed brought no help, so the line goes on to be this whole command.
    pub fn continue_as(&mut self, text: &str) {
        if let Some(Running { echo: Some(echo), command, asks_help, .. }) = &mut self.running {
            echo.retype(text);
            (*command, *asks_help) = (Command(text.to_owned()), false);
        }
    }

    /// Whether the device has done nothing with a `?` but take it as one more character.
    pub fn help_is_ignored(&self) -> bool {
        let unanswered = |echo: &Echo| !echo.is_confirmed() && self.pending.is_none() && !echo.has_strays();
        let echo_expected = self.echoes.unwrap_or(self.recognition.help_key() == Some(true));
        let typed = self.line().ends_with('?') || !echo_expected;
        typed && self.running.as_ref().is_some_and(|running| running.echo.as_ref().is_some_and(unanswered))
    }

    /// A line is sent whose output nobody collects. `text` is `None` if it is secret or was typed key by key.
    pub fn enter(&mut self, text: Option<&str>) {
        self.accept_pending();
        self.restarted &= !matches!(self.seen.sight, Sight::Prompt(_) | Sight::HalfTyped);
        match self.seen.sight {
            Sight::Pager(..) | Sight::MaybeQuestion if self.running.is_some() => self.leave_line(),
            // The line is input for the command, or waits for it to end.
            _ if self.running.is_some() => {}
            Sight::Prompt(_) => {
                let text = text.unwrap_or_default();
                self.start(Command(text.to_owned()), Some(self.echo_of(text)), None);
            }
            Sight::HalfTyped => {
                let shown = self.prompts.opening(self.line()).map_or("", |known| &self.line()[known.text.len()..]);
                let command = Command([shown, text.unwrap_or_default()].concat());
                self.start(command, Some(self.echo_of("")), None);
            }
            Sight::Question => self.start(Command::default(), Some(self.echo_of("")), None),
            Sight::Login | Sight::Password | Sight::NewPassword if self.asker.is_some() => {
                self.start(self.asker.clone().unwrap_or_default(), Some(self.echo_of("")), None);
            }
            _ => self.expect_answer(),
        }
    }

    /// We wake the console or log in. That starts no command, and may bring no answer at all.
    pub fn expect_answer(&mut self) {
        self.running = None;
        self.leave_line();
        self.answer_expected = true;
    }

    /// Keys are sent with no Enter.
    pub fn press(&mut self, keys: &[u8], now: Instant) {
        self.accept_pending();
        (self.ended, self.unanswered) = (None, None);
        match self.seen.sight {
            Sight::Pager(start, _) => self.leave_pager(start),
            Sight::Question if self.running.is_none() => self.start(Command::default(), None, None),
            Sight::MaybeQuestion => self.leave_line(),
            _ if self.running.is_some() => {}
            Sight::Prompt(_) | Sight::HalfTyped | Sight::Login | Sight::Password | Sight::NewPassword => {
                self.half_typed = leaves_text(keys, self.half_typed);
                self.prompts.keep_guess();
                self.answer_expected = true;
                if self.half_typed && matches!(self.seen.sight, Sight::Prompt(_)) {
                    (self.seen.sight, self.anchor) = (Sight::HalfTyped, None);
                } else if matches!(self.seen.sight, Sight::Prompt(_)) {
                    // An arrow key may recall a line, or do nothing: the prompt must be believed afresh.
                    self.anchor = None;
                    self.pace.note(now, false);
                    self.look(now);
                }
            }
            _ => self.answer_expected = true,
        }
    }

    /// We answer the pager for a command whose output is wanted, or to get back to a prompt.
    pub fn leave_pager(&mut self, start: usize) {
        self.pace.note_key();
        if self.seen.offset < self.screen.page().end() {
            self.omit_buried_marker();
        } else {
            self.screen.page_mut().remove_marker(start);
        }
        if self.running.is_none() {
            self.start(Command::default(), None, None);
        }
        self.running.iter_mut().for_each(|running| running.paged = true);
        (self.seen, self.pending, self.anchor) = (Reading::default(), None, None);
    }

    /// Log messages have pushed the marker up, to where the device will not erase it.
    fn omit_buried_marker(&mut self) {
        let (start, end) = (self.seen.offset, self.seen.offset + self.seen.line.len() as u64);
        let alone = self.screen.page().since(end).starts_with('\n');
        if let Some(Running { collector: Some(collector), .. }) = &mut self.running {
            collector.omit(start..end + u64::from(alone));
        }
        self.floor = end;
    }

    /// Nobody will ask for the output of the running command any more.
    pub fn stop_collecting(&mut self) {
        self.ended = None;
        self.running.iter_mut().for_each(|running| running.collector = None);
    }

    /// Whoever types at what seems to be a prompt has vouched for it.
    fn accept_pending(&mut self) {
        if let Some(reading) = self.pending.take_if(|reading| reading.sight != Sight::Booting) {
            self.believe(reading, self.quiet_since());
        }
    }

    fn echo_of(&self, text: &str) -> Echo {
        let prompt = self.prompts.last().map_or("", |last| &last.text);
        Echo::new(text, prompt, self.screen.page(), self.echoes)
    }

    pub(super) fn start(&mut self, command: Command, echo: Option<Echo>, collector: Option<Collector>) {
        self.prompts.keep_guess();
        let goes_on = self.seen.sight == Sight::Question && self.left_open;
        (self.left_open, self.leaving) = (goes_on || command.is_unfinished(), command.may_log_out());
        self.leave_line();
        let (rx_from, asks_help, paged, rebooting, foreign) = (self.seq, false, false, false, false);
        self.running = Some(Running { command, echo, collector, rx_from, asks_help, paged, rebooting, foreign });
    }

    fn leave_line(&mut self) {
        self.screen.page_mut().freeze();
        self.floor = self.screen.page().end() + self.line().len() as u64;
        (self.seen, self.pending, self.anchor, self.ended) = (Reading::default(), None, None, None);
        (self.half_typed, self.answer_expected, self.unanswered) = (false, false, None);
    }
}
