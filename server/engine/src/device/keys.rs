//! Every way to type on a console.
//!
//! Each tells the tracker first and then hands the keys to the typist, so the tracker never takes the answer to a key
//! for something that came unasked. The `settings` here are those of whoever types: they say how to send Enter, and how
//! fast.

use std::time::Instant;

use secrecy::{ExposeSecret, SecretString};

use super::{Device, Shown, Wanted};
use crate::settings::{Pacing, Settings};

impl Device {
    /// Sends a command and Enter, and collects its output.
    pub fn command(&mut self, text: &str, wanted: Wanted, settings: &Settings, now: Instant) {
        self.tracker.begin_command(text, wanted, &self.budget);
        self.send_line(text, settings, now);
    }

    /// Sends a command as far as its `?`, with no Enter, and collects the help that this may bring.
    pub fn ask_help(&mut self, text: &str, wanted: Wanted, settings: &Settings, now: Instant) {
        self.tracker.begin_help(text, wanted, &self.budget);
        self.send(text.as_bytes(), settings.pacing, false, now);
    }

    /// Finishes a command whose first `typed` bytes brought no help.
    pub fn complete_command(&mut self, text: &str, typed: usize, settings: &Settings, now: Instant) {
        self.tracker.complete_command(text);
        self.send_line(&text[typed..], settings, now);
    }

    /// Gives a command the password that it asks for, and collects the output that follows.
    pub fn command_password(&mut self, secret: &SecretString, wanted: Wanted, settings: &Settings, now: Instant) {
        self.tracker.begin_password(wanted, &self.budget);
        self.send_secret(secret, settings, now);
    }

    /// Sends a line whose output is not collected.
    pub fn enter(&mut self, text: &str, settings: &Settings, now: Instant) {
        self.note_prompt();
        self.tracker.enter(text);
        self.send_line(text, settings, now);
    }

    pub fn enter_secret(&mut self, secret: &SecretString, settings: &Settings, now: Instant) {
        self.tracker.enter("");
        self.send_secret(secret, settings, now);
    }

    pub fn wake(&mut self, settings: &Settings, now: Instant) {
        tracing::info!("sending Enter to wake the console");
        self.tracker.invite_answer();
        self.send_line("", settings, now);
        self.is_wake_unanswered = true;
    }

    /// Sends keys as they are. They may hold Enters.
    pub fn press(&mut self, keys: &[u8], pacing: Pacing, now: Instant) {
        let is_enter = |key: &u8| matches!(key, b'\r' | b'\n');
        for line in keys.split_inclusive(is_enter) {
            let has_enter = line.last().is_some_and(is_enter);
            let typed = &line[..line.len() - usize::from(has_enter)];
            if !typed.is_empty() {
                self.tracker.press(typed, &self.settings, now);
            }
            if has_enter {
                self.tracker.enter("");
                self.last_enter = self.ring.end();
            }
        }
        self.was_left_mid_line = false;
        self.send(keys, pacing, false, now);
    }

    pub fn send_break(&mut self, now: Instant) {
        if let Some(link) = &mut self.link {
            link.send_break(now);
            self.silent_since = now;
        }
    }

    /// Moves on the pager that is believed to show, if one is.
    pub fn answer_pager(&mut self, now: Instant) {
        if let Shown::Pager(pager) = *self.believed() {
            self.tracker.leave_pager(pager);
            self.send_at_once(&[pager.key], now);
        }
    }

    fn send_secret(&mut self, secret: &SecretString, settings: &Settings, now: Instant) {
        self.mask.arm(secret);
        self.send_with_enter(secret.expose_secret(), true, settings, now);
    }

    fn send_line(&mut self, text: &str, settings: &Settings, now: Instant) {
        self.send_with_enter(text, false, settings, now);
    }

    fn send_with_enter(&mut self, text: &str, is_hidden: bool, settings: &Settings, now: Instant) {
        self.last_enter = self.ring.end();
        self.was_left_mid_line = false;
        self.send([text, settings.enter.keys()].concat().as_bytes(), settings.pacing, is_hidden, now);
    }

    pub(super) fn send_at_once(&mut self, keys: &[u8], now: Instant) {
        self.send(keys, Pacing::None, false, now);
    }

    fn send(&mut self, keys: &[u8], pacing: Pacing, is_hidden: bool, now: Instant) {
        if !keys.is_empty() {
            self.typist.push(keys, pacing, is_hidden);
            self.silent_since = now;
            self.flush(now);
        }
    }

    pub(super) fn flush(&mut self, now: Instant) {
        if let Some(link) = &mut self.link {
            self.typist.advance(link, now);
        }
    }
}
