//! Gets back to a prompt, trying one key after another. It goes on after its caller has left.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Device;
use crate::tracker::Sight;

/// How long each key gets to work.
const KEY_WAIT: Duration = Duration::from_secs(1);
/// A password prompt may come back this often before it gives up.
const PASSWORD_TRIES: usize = 3;
const CTRL_C: &[u8] = b"\x03";
const CTRL_U: &[u8] = b"\x15";
const ENTER: &[u8] = b"\r";

pub struct Abort {
    keys: VecDeque<Vec<u8>>,
    next_at: Instant,
    /// The count of bytes received when the last key was sent.
    sent_at: Option<u64>,
}

impl Abort {
    pub fn due(&self) -> Instant {
        self.next_at
    }
}

impl Device {
    /// Stops whatever shows: a command, a question, a pager or a half-typed line.
    pub fn abort(&mut self, now: Instant) {
        if self.typist.is_typing() {
            return self.erase_line(now);
        }
        let erase = vec![CTRL_U.to_vec(), vec![0x08; self.tracker.line().chars().count()], CTRL_C.to_vec()];
        let keys = match self.tracker.glance().sight {
            Sight::HalfTyped => erase,
            Sight::Pager(..) => vec![b"q".to_vec(), CTRL_C.to_vec()],
            Sight::Question | Sight::MaybeQuestion | Sight::Login | Sight::NewPassword => vec![CTRL_C.to_vec(); 2],
            Sight::Password => vec![CTRL_C.to_vec(); PASSWORD_TRIES],
            _ if self.tracker.is_running() => {
                self.tracker.recognition.abort_keys().into_iter().map(String::into_bytes).collect()
            }
            _ => vec![CTRL_C.to_vec()],
        };
        self.abort_with(keys, now);
    }

    /// Drops a line that we have begun to type.
    pub fn erase_line(&mut self, now: Instant) {
        self.abort_with(vec![CTRL_U.to_vec(), CTRL_C.to_vec()], now);
    }

    /// Leaves the console usable, whatever our request for privilege brings.
    pub fn abandon_escalation(&mut self, now: Instant) {
        if self.typist.is_typing() {
            return self.erase_line(now);
        }
        self.tracker.stop_collecting();
        self.escalation_abandoned = true;
    }

    fn abort_with(&mut self, keys: Vec<Vec<u8>>, now: Instant) {
        self.typist = Default::default();
        self.tracker.stop_collecting();
        self.abort = Some(Abort { keys: keys.into(), next_at: now, sent_at: None });
        self.advance_abort(now);
    }

    /// Leaves a password prompt that we brought up ourselves. Some take Ctrl-C as a character, and only empty answers end them.
    pub fn back_out(&mut self, now: Instant) {
        self.abort(now);
        if let Some(abort) = &mut self.abort {
            abort.keys.extend(vec![ENTER.to_vec(); PASSWORD_TRIES]);
        }
    }

    /// Drops all that we were still going to type.
    pub fn stop_typing(&mut self) {
        (self.typist, self.abort, self.escalation_abandoned) = (Default::default(), None, false);
    }

    pub fn is_aborting(&self) -> bool {
        self.abort.is_some()
    }

    pub(super) fn advance_abort(&mut self, now: Instant) {
        let Some(mut abort) = self.abort.take() else { return };
        let sight = &self.tracker.seen().sight;
        let answered = abort.sent_at.is_some_and(|seq| seq < self.ring.end());
        let logged_out = matches!(sight, Sight::Login) && self.tracker.asker().is_none();
        if matches!(sight, Sight::Prompt(_) | Sight::PressReturn | Sight::Booting) || logged_out && answered {
            return;
        }
        if now >= abort.next_at || answered && *sight == Sight::Password {
            let at_password = *sight == Sight::Password;
            // What may be the prompt gets the time that it needs to be believed.
            if abort.sent_at.is_some() && matches!(self.tracker.glance().sight, Sight::Prompt(_)) {
                abort.next_at = now + KEY_WAIT;
            } else {
                match abort.keys.pop_front() {
                    Some(keys) if keys != ENTER => self.press(&keys, now),
                    Some(_) if at_password => self.enter(None, &Default::default(), now),
                    _ => return,
                }
                (abort.next_at, abort.sent_at) = (now + KEY_WAIT, Some(self.ring.end()));
            }
        }
        self.abort = Some(abort);
    }
}
