//! Sends keys, all at once or each after the echo of the one before.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::Pacing;
use crate::telnet::Telnet;

/// How long a paced key waits for an echo that may never come.
const ECHO_WAIT: Duration = Duration::from_millis(250);
/// The gap between keys that are not expected to show.
const BLIND_GAP: Duration = Duration::from_millis(25);

#[derive(Clone, Copy)]
enum Pause {
    None,
    ForEcho,
    Blind,
}

#[derive(Default)]
pub struct Typist {
    queue: VecDeque<(Vec<u8>, Pause)>,
    /// When the next key may go, and the byte whose echo lets it go sooner.
    waiting: Option<(Instant, Option<u8>)>,
}

impl Typist {
    pub fn push(&mut self, keys: &[u8], pacing: Pacing, hidden: bool) {
        if pacing == Pacing::None {
            return self.queue.push_back((keys.to_vec(), Pause::None));
        }
        let is_one_key = |first: &u8, next: &u8| next & 0xc0 == 0x80 || (*first, *next) == (b'\r', b'\n');
        for key in keys.chunk_by(is_one_key) {
            let shows = !hidden && key[0] >= b' ';
            self.queue.push_back((key.to_vec(), if shows { Pause::ForEcho } else { Pause::Blind }));
        }
    }

    pub fn note_received(&mut self, bytes: &[u8]) {
        self.waiting.take_if(|(_, echo)| echo.is_some_and(|echo| bytes.contains(&echo)));
    }

    /// Adds the keys that are due to `out`.
    pub fn advance(&mut self, now: Instant, telnet: Option<&Telnet>, out: &mut Vec<u8>) {
        self.waiting.take_if(|(until, _)| *until <= now);
        while self.waiting.is_none()
            && let Some((keys, pause)) = self.queue.pop_front()
        {
            match telnet {
                Some(telnet) => telnet.encode(&keys, out),
                None => out.extend(&keys),
            }
            self.waiting = match pause {
                Pause::None => None,
                Pause::ForEcho => Some((now + ECHO_WAIT, keys.last().copied())),
                Pause::Blind => Some((now + BLIND_GAP, None)),
            };
        }
    }

    pub fn due(&self) -> Option<Instant> {
        self.waiting.filter(|_| self.is_typing()).map(|(until, _)| until)
    }

    pub fn is_typing(&self) -> bool {
        !self.queue.is_empty()
    }
}
