//! Decides how long the secret mask may hold bytes back.
//!
//! The mask holds text that may be the start of a secret until more comes. If nothing more comes, that text must still
//! be shown in the end, and soon if it is a prompt: a password `cisco` must not hide the prompt `cisco#` for long.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use secrecy::SecretString;

use crate::mask::{Mask, Rest};
use crate::tracker::has_prompt_shape;

const HOLD_PROMPT: Duration = Duration::from_millis(50);
const HOLD_OTHER_TEXT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
enum Hold {
    /// What is held is then let go if it completes a prompt.
    Brief(Instant),
    /// It was no prompt, and is then let go whatever it is.
    Long(Instant),
}

#[derive(Default)]
pub struct TimedMask {
    mask: Mask,
    hold: Option<Hold>,
}

impl TimedMask {
    pub fn arm(&mut self, secret: &SecretString) {
        self.mask.arm(secret);
    }

    pub fn arm_pieces(&mut self, secret: &SecretString) {
        self.mask.arm_pieces(secret);
    }

    /// Stops hiding. Nothing may be held.
    pub fn disarm(&mut self) {
        self.mask.disarm();
    }

    pub fn is_holding(&self) -> bool {
        self.mask.is_holding()
    }

    /// Returns the bytes that are now safe to show.
    pub fn feed<'a>(&mut self, bytes: Cow<'a, [u8]>, now: Instant) -> Cow<'a, [u8]> {
        if !self.mask.is_armed() {
            return bytes;
        }
        let shown = self.mask.feed(&bytes, Rest::Coming);
        self.hold = self.mask.is_holding().then(|| Hold::Brief(now + HOLD_PROMPT));
        shown.into()
    }

    pub fn due(&self) -> Option<Instant> {
        self.hold.map(|(Hold::Brief(until) | Hold::Long(until))| until)
    }

    /// Returns the bytes that have been held for long enough. They would follow `line`.
    pub fn advance(&mut self, line: &str, now: Instant) -> Vec<u8> {
        match self.hold {
            Some(Hold::Long(until)) if until <= now => self.release(Rest::Silent),
            Some(Hold::Brief(until)) if until <= now => {
                if has_prompt_shape(&[line, &self.mask.held_text()].concat()) {
                    return self.release(Rest::AtPrompt);
                }
                self.hold = Some(Hold::Long(now + HOLD_OTHER_TEXT));
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    pub fn release(&mut self, rest: Rest) -> Vec<u8> {
        self.hold = None;
        self.mask.feed(&[], rest)
    }
}
