//! Sends keys in order, either all at once or each after the echo of the one before.
//!
//! Some receivers drop characters that come at full speed. Waiting for each echo paces the keys to what the device can
//! take, with no rate to configure.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::link::Link;
use crate::settings::Pacing;

/// How long a paced key waits for an echo that may never come.
const ECHO_WAIT: Duration = Duration::from_millis(250);
/// The gap between keys that are not expected to show.
const BLIND_GAP: Duration = Duration::from_millis(25);

/// What follows some keys before the next are sent.
#[derive(Clone, Copy)]
enum Pause {
    None,
    ForEcho,
    Blind,
}

#[derive(Clone, Copy)]
struct Pausing {
    until: Instant,
    /// The byte whose echo ends the pause sooner.
    echo: Option<u8>,
}

#[derive(Default)]
pub struct Typist {
    queue: VecDeque<(Vec<u8>, Pause)>,
    pausing: Option<Pausing>,
    last_key_at: Option<Instant>,
    /// The last key, until its echo has come. Other bytes may be the end of the answer to the key before.
    unanswered: Option<u8>,
    has_missed_answer: bool,
}

impl Typist {
    pub fn push(&mut self, keys: &[u8], pacing: Pacing, is_hidden: bool) {
        if pacing == Pacing::None {
            self.queue.push_back((keys.to_vec(), Pause::None));
            return;
        }
        for key in keys.chunk_by(|first, next| is_one_key(*first, *next)) {
            let is_shown = !is_hidden && key[0] >= b' ';
            self.queue.push_back((key.to_vec(), if is_shown { Pause::ForEcho } else { Pause::Blind }));
        }
    }

    pub fn note_received(&mut self, bytes: &[u8]) {
        self.unanswered.take_if(|key| bytes.contains(key));
        self.pausing.take_if(|pausing| pausing.echo.is_some_and(|echo| bytes.contains(&echo)));
    }

    /// Sends the keys that are due.
    pub fn advance(&mut self, link: &mut Link, now: Instant) {
        self.pausing.take_if(|pausing| pausing.until <= now);
        while self.pausing.is_none()
            && let Some((keys, pause)) = self.queue.pop_front()
        {
            link.send(&keys);
            self.last_key_at = Some(now);
            self.has_missed_answer |= self.unanswered.is_some();
            self.unanswered = keys.last().copied().filter(|_| matches!(pause, Pause::ForEcho));
            self.pausing = match pause {
                Pause::None => None,
                Pause::ForEcho => Some(Pausing { until: now + ECHO_WAIT, echo: keys.last().copied() }),
                Pause::Blind => Some(Pausing { until: now + BLIND_GAP, echo: None }),
            };
        }
    }

    pub fn due(&self) -> Option<Instant> {
        self.pausing.filter(|_| self.is_typing()).map(|pausing| pausing.until)
    }

    pub fn last_key_at(&self) -> Option<Instant> {
        self.last_key_at
    }

    /// Whether a key that waited for its echo got none.
    pub fn has_missed_answer(&self) -> bool {
        self.has_missed_answer || self.unanswered.is_some()
    }

    pub fn is_typing(&self) -> bool {
        !self.queue.is_empty()
    }
}

/// The bytes of one UTF-8 character go together, and so do CR and LF.
fn is_one_key(first: u8, next: u8) -> bool {
    let is_continuation_byte = next & 0xc0 == 0x80;
    is_continuation_byte || first == b'\r' && next == b'\n'
}
