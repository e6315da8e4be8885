//! One console's two streams. Bytes come in through Telnet and the secret mask to the ring and the tracker; keys go out
//! through the typist.

mod abort;
mod memory;
mod typist;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use abort::Abort;
use memory::Memory;
use secrecy::{ExposeSecret, SecretString};
use typist::Typist;

use crate::mask::{Mask, Rest};
use crate::ring::Ring;
use crate::telnet::{self, Telnet};
use crate::tracker::{Sight, Tracker, Wanted, has_prompt_shape};
use crate::{Budget, Dialects, Pacing, Settings};

/// A server gets this long to greet us before anything is typed, so that Enter is encoded as it wants.
const GREETING_WAIT: Duration = Duration::from_millis(150);
/// Text that may be the start of a secret is held for this long, or less if it looks like a prompt.
const HOLD_SECRET: Duration = Duration::from_secs(1);
const HOLD_PROMPT: Duration = Duration::from_millis(50);

/// A BREAK holds a serial line for up to this long, and a key that came sooner would be lost.
const BREAK_TIME: Duration = Duration::from_millis(300);

/// What a connection carries.
#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    Telnet,
    Bytes,
    /// Bytes, and a BREAK that the transport sends itself.
    BytesAndBreak,
}

struct Link {
    wire: Wire,
    telnet: Option<Telnet>,
    /// Until then, nothing is typed.
    greeting_until: Option<Instant>,
    break_until: Option<Instant>,
}

pub struct Device {
    pub tracker: Tracker,
    pub ring: Ring,
    pub memory: Memory,
    link: Option<Link>,
    mask: Mask,
    /// When the mask next decides about what it holds, and whether it already found no prompt there.
    mask_due: Option<(Instant, bool)>,
    typist: Typist,
    abort: Option<Abort>,
    /// The caller for whom we asked for privilege has gone, so nobody will give the password.
    escalation_abandoned: bool,
    outbox: Vec<u8>,
    /// A BREAK is to follow what the outbox holds.
    pub break_wanted: bool,
    /// What shows or runs was begun by someone who is attached.
    pub is_persons: bool,
    budget: Budget,
    /// The count of bytes received when Enter was last sent, or the connection was made.
    pub last_enter: u64,
    /// When anything last came or went.
    pub silent_since: Instant,
    /// An Enter was sent to wake the console, and no text has come since.
    pub woken: bool,
    /// An earlier connection ended at a question or a half-typed line, which Enter would submit.
    pub left_mid_line: bool,
}

impl Device {
    pub fn new(dialects: Arc<Dialects>, budget: Budget, now: Instant) -> Self {
        Self {
            tracker: Tracker::new(dialects, now),
            ring: Ring::default(),
            memory: Memory::default(),
            link: None,
            mask: Mask::default(),
            mask_due: None,
            typist: Typist::default(),
            abort: None,
            escalation_abandoned: false,
            outbox: Vec::new(),
            break_wanted: false,
            is_persons: false,
            budget,
            last_enter: 0,
            silent_since: now,
            woken: false,
            left_mid_line: false,
        }
    }

    pub fn connect(&mut self, wire: Wire, now: Instant) {
        let telnet = (wire == Wire::Telnet).then(Telnet::default);
        self.link = Some(Link { wire, telnet, greeting_until: Some(now + GREETING_WAIT), break_until: None });
        (self.last_enter, self.silent_since, self.woken) = (self.ring.end(), now, false);
    }

    /// Returns the bytes that the mask still held.
    pub fn disconnect(&mut self, now: Instant) -> Vec<u8> {
        let held = self.release(Rest::Silent, now);
        self.left_mid_line = self.is_mid_line();
        self.tracker.disconnect(now);
        (self.escalation_abandoned, self.break_wanted) = (false, false);
        (self.link, self.abort, self.typist, self.outbox) = (None, None, Typist::default(), Vec::new());
        held
    }

    /// Whether Enter would submit or confirm something.
    pub fn is_mid_line(&self) -> bool {
        let sight = &self.tracker.glance().sight;
        self.left_mid_line || self.typist.is_typing() || matches!(sight, Sight::Question | Sight::HalfTyped)
    }

    pub fn is_connected(&self) -> bool {
        self.link.is_some()
    }

    /// Whether a new line may be typed now.
    pub fn is_ready(&self) -> bool {
        let greeted = self.link.as_ref().is_some_and(|link| link.greeting_until.or(link.break_until).is_none());
        greeted && !self.typist.is_typing() && self.abort.is_none()
    }

    /// Returns the bytes that this adds to the ring.
    pub fn receive<'a>(&mut self, bytes: &'a [u8], now: Instant) -> Cow<'a, [u8]> {
        let Some(link) = &mut self.link else { return Cow::default() };
        let mut data = match &mut link.telnet {
            Some(telnet) => telnet.decode(bytes, &mut self.outbox),
            None => Cow::Borrowed(bytes),
        };
        if data.is_empty() {
            return data;
        }
        link.greeting_until = None;
        self.typist.note_received(&data);
        if self.mask.is_armed() {
            data = self.mask.feed(&data, Rest::Coming).into();
            self.mask_due = self.mask.is_holding().then(|| (now + HOLD_PROMPT, false));
        }
        self.show(&data, now);
        data
    }

    fn show(&mut self, bytes: &[u8], now: Instant) {
        self.ring.push(bytes);
        if !bytes.is_empty() && self.tracker.feed(bytes, now) {
            (self.silent_since, self.woken) = (now, false);
        }
    }

    fn release(&mut self, rest: Rest, now: Instant) -> Vec<u8> {
        self.mask_due = None;
        let bytes = self.mask.feed(&[], rest);
        self.show(&bytes, now);
        bytes
    }

    /// Acts on the time. Returns any bytes that this adds to the ring.
    pub fn advance(&mut self, drained: bool, now: Instant) -> Vec<u8> {
        let released = self.advance_mask(now);
        if let Some(link) = &mut self.link {
            link.greeting_until.take_if(|until| *until <= now);
            link.break_until.take_if(|until| *until <= now);
        }
        if drained && !self.mask.is_holding() {
            let replies = self.tracker.advance(now);
            self.send(&replies, Pacing::None, false, now);
        }
        self.memory.follow(self.tracker.logouts, self.tracker.reboots);
        match self.tracker.seen().sight {
            Sight::Prompt(_) => self.note_prompt(),
            Sight::Password if std::mem::take(&mut self.escalation_abandoned) => self.back_out(now),
            Sight::Login | Sight::Password => {
                self.memory.on_trial.take().into_iter().for_each(|credentials| self.memory.reject(credentials));
                self.left_mid_line = false;
            }
            Sight::Pager(..) if self.tracker.is_collecting() => self.answer_pager(now),
            Sight::NewPassword => self.memory.on_trial = None,
            Sight::PressReturn | Sight::Booting => self.left_mid_line = false,
            _ => {}
        }
        self.advance_abort(now);
        self.flush(now);
        released
    }

    /// A prompt ends a login, and the hiding of its secret.
    fn note_prompt(&mut self) {
        if matches!(self.tracker.glance().sight, Sight::Prompt(_)) && !self.mask.is_holding() {
            self.mask.disarm();
            (self.memory.on_trial, self.left_mid_line, self.escalation_abandoned) = (None, false, false);
        }
    }

    fn advance_mask(&mut self, now: Instant) -> Vec<u8> {
        match self.mask_due.filter(|(due, _)| *due <= now) {
            None => Vec::new(),
            Some((_, true)) => self.release(Rest::Silent, now),
            Some(_) if has_prompt_shape(&[self.tracker.line(), &self.mask.held_text()].concat()) => {
                self.release(Rest::AtPrompt, now)
            }
            Some(_) => {
                self.mask_due = Some((now + HOLD_SECRET, true));
                Vec::new()
            }
        }
    }

    pub fn due(&self) -> Option<Instant> {
        let tracker = if self.mask.is_holding() { self.mask_due.map(|(due, _)| due) } else { self.tracker.due() };
        let greeting = self.link.as_ref().and_then(|link| link.greeting_until.or(link.break_until));
        [tracker, greeting, self.typist.due(), self.abort.as_ref().map(Abort::due)].into_iter().flatten().min()
    }

    /// Reads the console as this request's settings say.
    pub fn adopt(&mut self, settings: &Settings, now: Instant) {
        let pattern = settings.prompt.as_ref().map(|pattern| pattern.as_str());
        let new_pattern = pattern != self.tracker.prompt_pattern.as_ref().map(|pattern| pattern.as_str());
        self.tracker.prompt_pattern = settings.prompt.clone();
        if self.tracker.recognition.set_named(settings.dialect.as_deref()) || new_pattern {
            self.tracker.look(now);
        }
    }

    pub fn take_outgoing(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.outbox)
    }

    /// Sends one of exec's commands. With `asks_help`, Enter is left out.
    pub fn command(&mut self, text: &str, asks_help: bool, wanted: Wanted, settings: &Settings, now: Instant) {
        self.tracker.begin(Some(text), asks_help, wanted, &self.budget);
        if asks_help {
            self.send(text.as_bytes(), settings.pacing, false, now);
        } else {
            self.send_line(text, false, settings, now);
        }
    }

    /// Finishes a command whose first `typed` bytes were sent to see whether they bring help.
    pub fn complete_command(&mut self, text: &str, typed: usize, settings: &Settings, now: Instant) {
        self.tracker.continue_as(text);
        self.send_line(&text[typed..], false, settings, now);
    }

    /// Gives one of exec's commands the password that it asks for.
    pub fn command_password(&mut self, secret: &SecretString, wanted: Wanted, settings: &Settings, now: Instant) {
        self.tracker.begin(None, false, wanted, &self.budget);
        self.send_secret(secret, settings, now);
    }

    /// Sends a line whose output is not collected; with `None`, Enter alone.
    pub fn enter(&mut self, text: Option<&str>, settings: &Settings, now: Instant) {
        self.note_prompt();
        self.tracker.enter(text);
        self.send_line(text.unwrap_or_default(), false, settings, now);
    }

    pub fn enter_secret(&mut self, secret: &SecretString, settings: &Settings, now: Instant) {
        self.tracker.enter(None);
        self.send_secret(secret, settings, now);
    }

    pub fn wake(&mut self, settings: &Settings, now: Instant) {
        tracing::info!("sending Enter to wake the console");
        self.tracker.expect_answer();
        self.send_line("", false, settings, now);
        self.woken = true;
    }

    /// Sends keys as they are.
    pub fn press(&mut self, keys: &[u8], now: Instant) {
        self.press_paced(keys, Pacing::None, now);
    }

    pub fn press_paced(&mut self, keys: &[u8], pacing: Pacing, now: Instant) {
        let is_enter = |key: &u8| matches!(key, b'\r' | b'\n');
        for line in keys.split_inclusive(is_enter) {
            let typed = &line[..line.len() - usize::from(line.last().is_some_and(is_enter))];
            if !typed.is_empty() {
                self.tracker.press(typed, now);
            }
            if typed.len() < line.len() {
                self.tracker.enter(None);
                self.last_enter = self.ring.end();
            }
        }
        self.left_mid_line = false;
        self.send(keys, pacing, false, now);
    }

    pub fn can_break(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.wire != Wire::Bytes)
    }

    pub fn send_break(&mut self, now: Instant) {
        let Some(link) = &mut self.link else { return };
        match link.wire {
            Wire::Telnet => self.outbox.extend(telnet::BREAK),
            wire => self.break_wanted = wire == Wire::BytesAndBreak,
        }
        (link.break_until, self.silent_since) = (Some(now + BREAK_TIME), now);
    }

    pub fn answer_pager(&mut self, now: Instant) {
        if let Sight::Pager(start, key) = self.tracker.seen().sight {
            self.tracker.leave_pager(start);
            self.send(&[key], Pacing::None, false, now);
        }
    }

    fn send_secret(&mut self, secret: &SecretString, settings: &Settings, now: Instant) {
        self.mask.arm(secret);
        self.send_line(secret.expose_secret(), true, settings, now);
    }

    fn send_line(&mut self, text: &str, hidden: bool, settings: &Settings, now: Instant) {
        (self.last_enter, self.left_mid_line) = (self.ring.end(), false);
        self.send([text, settings.enter.keys()].concat().as_bytes(), settings.pacing, hidden, now);
    }

    fn send(&mut self, keys: &[u8], pacing: Pacing, hidden: bool, now: Instant) {
        if !keys.is_empty() {
            self.typist.push(keys, pacing, hidden);
            self.silent_since = now;
            self.flush(now);
        }
    }

    fn flush(&mut self, now: Instant) {
        if let Some(link) = &self.link {
            self.typist.advance(now, link.telnet.as_ref(), &mut self.outbox);
        }
    }
}
