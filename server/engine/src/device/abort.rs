//! Gets back to a prompt from a command, a question, a pager or a half-typed line.
//!
//! Devices differ in which key works, so several are tried in turn, the gentlest first, until a prompt is believed. An
//! abort goes on after its caller has left, so that the next caller finds the console usable.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::typist::Typist;
use super::{Device, Shown};
use crate::settings::{Pacing, Settings};

/// How long each key gets to work.
const KEY_WAIT: Duration = Duration::from_secs(1);
const QUESTION_TRIES: usize = 2;
/// A password prompt may come back this often before it gives up.
const PASSWORD_TRIES: usize = 3;
pub const CTRL_C: &[u8] = b"\x03";
pub const CTRL_U: &[u8] = b"\x15";
pub const BACKSPACE: u8 = 0x08;

#[derive(Clone)]
enum Attempt {
    Keys(Vec<u8>),
    /// Enter alone, and only at a password prompt.
    EmptyPassword,
    /// Ctrl-C again, and only to a line editor, which can miss one that comes among other keys. To a program a second
    /// one may mean that it must not clean up.
    AgainToEditor,
}

pub struct Abort {
    attempts: VecDeque<Attempt>,
    next_at: Instant,
    /// The count of bytes received when the last attempt was made.
    tried_at: Option<u64>,
}

impl Abort {
    pub fn due(&self) -> Instant {
        self.next_at
    }
}

impl Device {
    /// Stops whatever shows.
    pub fn abort(&mut self, now: Instant) {
        if self.is_typing() {
            return self.erase_line(now);
        }
        let backspaces = vec![BACKSPACE; self.tracker.cursor_line().chars().count()];
        let keys = match self.latest() {
            Shown::HalfTyped => vec![CTRL_U, &backspaces, CTRL_C],
            Shown::Pager(_) => vec![b"q", CTRL_C],
            Shown::Question | Shown::MaybeQuestion | Shown::Login | Shown::NewPassword => vec![CTRL_C; QUESTION_TRIES],
            Shown::Password => vec![CTRL_C; PASSWORD_TRIES],
            _ if self.is_running() => self.platform().abort_keys().into_iter().map(str::as_bytes).collect(),
            _ => vec![CTRL_C],
        };
        self.begin_abort(attempts(&keys), now);
    }

    /// Drops a line that we have begun to type.
    pub fn erase_line(&mut self, now: Instant) {
        self.begin_abort(attempts(&[CTRL_U, CTRL_C]), now);
    }

    /// Erases a line that the device may hold without showing it. Nothing waits for an answer, as there may be none.
    pub fn erase_unseen_line(&mut self, now: Instant) {
        self.press(CTRL_U, Pacing::None, now);
    }

    /// Leaves a password prompt that we brought up ourselves. Some take Ctrl-C as a character, and only empty answers
    /// end them.
    pub fn back_out(&mut self, now: Instant) {
        self.abort(now);
        if let Some(abort) = &mut self.abort {
            abort.attempts.extend(vec![Attempt::EmptyPassword; PASSWORD_TRIES]);
        }
    }

    /// Leaves the console usable, whatever our request for privilege brings.
    pub fn abandon_escalation(&mut self, now: Instant) {
        if self.is_typing() {
            return self.erase_line(now);
        }
        self.discard_output();
        self.is_escalation_abandoned = true;
    }

    /// Drops all that we were still going to type.
    pub fn stop_typing(&mut self, now: Instant) {
        self.drop_submission(now);
        self.typist = Typist::default();
        self.abort = None;
        self.is_escalation_abandoned = false;
    }

    pub fn is_aborting(&self) -> bool {
        self.abort.is_some()
    }

    fn begin_abort(&mut self, attempts: VecDeque<Attempt>, now: Instant) {
        self.drop_submission(now);
        self.typist = Typist::default();
        self.discard_output();
        self.abort = Some(Abort { attempts, next_at: now, tried_at: None });
        self.advance_abort(now);
    }

    pub(super) fn advance_abort(&mut self, now: Instant) {
        if let Some(abort) = self.abort.take() {
            self.abort = self.go_on_with(abort, now);
        }
    }

    /// Makes the next attempt if it is due. Returns `None` once the abort has worked, or has nothing left to try.
    fn go_on_with(&mut self, mut abort: Abort, now: Instant) -> Option<Abort> {
        let is_answered = abort.tried_at.is_some_and(|seq| seq < self.ring.end());
        let has_worked = match self.believed() {
            Shown::Prompt(_) | Shown::PressReturn | Shown::Booting => true,
            Shown::Login => is_answered && self.asker().is_none(),
            _ => false,
        };
        if has_worked {
            return None;
        }
        let is_at_password = *self.believed() == Shown::Password;
        let is_due = now >= abort.next_at || is_answered && is_at_password;
        if !is_due {
            return Some(abort);
        }
        abort.next_at = now + KEY_WAIT;
        // What may be the prompt gets the time that it needs to be believed.
        if abort.tried_at.is_some() && self.latest().is_prompt() {
            return Some(abort);
        }
        match abort.attempts.pop_front()? {
            Attempt::Keys(keys) => self.press(&keys, Pacing::None, now),
            Attempt::EmptyPassword if is_at_password => self.enter("", &Settings::default(), now),
            Attempt::EmptyPassword => return None,
            Attempt::AgainToEditor if self.tracker.is_in_line_editor() => self.press(CTRL_C, Pacing::None, now),
            Attempt::AgainToEditor => return self.go_on_with(Abort { next_at: now, ..abort }, now),
        }
        abort.tried_at = Some(self.ring.end());
        Some(abort)
    }
}

fn attempts(keys: &[&[u8]]) -> VecDeque<Attempt> {
    keys.iter().map(|keys| Attempt::Keys(keys.to_vec())).chain([Attempt::AgainToEditor]).collect()
}
