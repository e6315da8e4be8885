//! One console's two streams, with no notion of who is calling.
//!
//! Bytes come in through Telnet and the secret mask, to the ring and the tracker. Keys go out through the typist, and
//! the tracker hears of each. This is all that `console/` sees of the engine below it: `status.rs` has what it may ask,
//! `keys.rs` what it may type, `submission.rs` how a line is checked before its Enter, and `abort.rs` how it gets back
//! to a prompt.

mod abort;
mod keys;
mod link;
mod memory;
mod status;
mod submission;
mod timed_mask;
mod typist;
mod window;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use abort::Abort;
use link::Link;
pub use link::Wire;
pub use memory::Fingerprint;
use memory::Memory;
use submission::Submission;
pub use submission::Unsent;
use timed_mask::TimedMask;
use typist::Typist;
use window::Window;

use crate::budget::Budget;
use crate::dialect::Dialects;
use crate::mask::Rest;
use crate::pattern::{Effort, Pattern};
use crate::ring::Ring;
use crate::settings::Settings;
pub use crate::tracker::{Command, Ended, Escalation, Lines, Output, Shown, Wanted, leaves_text};
use crate::tracker::{Echoing, Tracker};

/// The history of a console that has been silent for this long is compressed.
const PACK_AFTER: Duration = Duration::from_millis(200);

/// What a console is in the middle of, so that an Enter would not be harmless.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unfinished {
    Question,
    HalfTyped,
    Command,
}

pub struct Device {
    /// What its readers may still spend in this step.
    pub effort: Effort,
    pub is_break_discarded: bool,
    link: Option<Link>,
    mask: TimedMask,
    ring: Ring,
    tracker: Tracker,
    memory: Memory,
    typist: Typist,
    window: Window,
    submission: Option<Submission>,
    /// Why the last line got no Enter, until its caller takes that.
    unsent: Option<Unsent>,
    abort: Option<Abort>,
    budget: Budget,
    /// Those of whoever holds the turn, or held it last: bytes also come between turns.
    settings: Arc<Settings>,
    /// The count of bytes received when Enter was last sent, or the connection was made.
    last_enter: u64,
    /// That Enter followed an echo, so the device will answer it too, unless it was lost.
    is_enter_checked: bool,
    /// When any text last came, or any key went.
    silent_since: Instant,
    /// An Enter was sent to wake the console, and no text has come since.
    is_wake_unanswered: bool,
    /// What an earlier connection ended in the middle of, until this one shows otherwise.
    left: Option<Unfinished>,
    /// The caller for whom we asked for privilege has gone, so nobody will give the password.
    is_escalation_abandoned: bool,
    /// What shows or runs was begun by someone who is attached.
    is_persons: bool,
    /// How often somebody has typed. A wake, a pager's key and the mending of a line do not count.
    typings: u64,
}

impl Device {
    pub fn new(dialects: Arc<Dialects>, budget: Budget, left: Option<Unfinished>, now: Instant) -> Self {
        Self {
            effort: Effort::default(),
            is_break_discarded: false,
            link: None,
            mask: TimedMask::default(),
            ring: Ring::default(),
            tracker: Tracker::new(dialects, now),
            memory: Memory::default(),
            typist: Typist::default(),
            window: Window::default(),
            submission: None,
            unsent: None,
            abort: None,
            budget,
            settings: Arc::default(),
            last_enter: 0,
            is_enter_checked: false,
            silent_since: now,
            is_wake_unanswered: false,
            left,
            is_escalation_abandoned: false,
            is_persons: false,
            typings: 0,
        }
    }

    pub fn connect(&mut self, wire: Wire, now: Instant) {
        self.link = Some(Link::new(wire, now));
        self.open_window(now);
        self.last_enter = self.ring.end();
        self.silent_since = now;
        self.is_wake_unanswered = false;
    }

    /// Returns the bytes that the mask still held.
    pub fn disconnect(&mut self, now: Instant) -> Vec<u8> {
        let held = self.mask.release(Rest::Silent);
        self.show(&held, now);
        // A device that drops the connection during a command has most often restarted, and will need waking.
        self.left = self.unfinished().filter(|unfinished| *unfinished != Unfinished::Command).or(self.left);
        if self.drop_submission(now) {
            self.unsent = Some(Unsent::ConnectionLost);
        }
        self.tracker.disconnect();
        self.stop_typing(now);
        self.link = None;
        held
    }

    /// From now on the console is read as these settings say.
    pub fn read_with(&mut self, settings: &Arc<Settings>, now: Instant) {
        if Arc::ptr_eq(settings, &self.settings) {
            return;
        }
        let is_same_prompt =
            settings.prompt.as_ref().map(Pattern::as_str) == self.settings.prompt.as_ref().map(Pattern::as_str);
        let is_same_dialect = settings.dialect == self.settings.dialect;
        self.settings = settings.clone();
        if !is_same_prompt {
            self.tracker.forget_prompts_from_setting();
        }
        if !(is_same_prompt && is_same_dialect) {
            self.tracker.look(settings, now);
        }
    }

    /// Returns the bytes that this adds to the ring.
    pub fn receive<'a>(&mut self, bytes: &'a [u8], now: Instant) -> Cow<'a, [u8]> {
        let data = self.link.as_mut().map(|link| link.decode(bytes)).unwrap_or_default();
        // A Telnet server may just have asked.
        self.follow_size();
        if data.is_empty() {
            return data;
        }
        self.typist.note_received(&data);
        let shown = self.mask.feed(data, now);
        self.show(&shown, now);
        shown
    }

    fn show(&mut self, bytes: &[u8], now: Instant) {
        if bytes.is_empty() {
            return;
        }
        self.save_screen(bytes.len());
        self.ring.push(bytes);
        let has_text = self.tracker.feed(bytes, &self.settings, now);
        self.note_drawn_size(self.ring.end() - bytes.len() as u64);
        if has_text {
            self.silent_since = now;
            self.is_wake_unanswered = false;
        }
    }

    /// Acts on the time. Returns any bytes that this adds to the ring.
    pub fn advance(&mut self, is_drained: bool, now: Instant) -> Vec<u8> {
        let released = self.mask.advance(self.tracker.cursor_line(), now);
        self.show(&released, now);
        if let Some(link) = &mut self.link {
            link.advance(now);
        }
        // Bytes that are unread, or that the mask holds back, only look like a silence.
        if is_drained && !self.mask.is_holding() {
            let replies = self.tracker.advance(&self.settings, now);
            self.send_at_once(&replies, now);
        }
        self.memory.follow(self.tracker.epoch());
        self.act_on_belief(now);
        self.advance_abort(now);
        self.flush(now);
        self.advance_submission(is_drained && !self.mask.is_holding(), now);
        self.window.advance(now);
        if self.packing_due().is_some_and(|due| due <= now) {
            self.ring.pack();
        }
        released
    }

    fn packing_due(&self) -> Option<Instant> {
        self.ring.is_worth_packing().then(|| self.last_byte_at() + PACK_AFTER)
    }

    fn act_on_belief(&mut self, now: Instant) {
        match self.believed() {
            Shown::Prompt(_) => self.note_prompt(),
            Shown::Password if self.is_escalation_abandoned => {
                self.is_escalation_abandoned = false;
                self.back_out(now);
            }
            Shown::Login | Shown::Password => {
                self.memory.fail_trial();
                self.left = None;
            }
            Shown::NewPassword => self.memory.pass_trial(),
            Shown::Pager(_) if self.is_collecting() => self.answer_pager(now),
            Shown::PressReturn | Shown::Booting => self.left = None,
            _ => {}
        }
    }

    /// A prompt ends a login, and the hiding of its secret.
    fn note_prompt(&mut self) {
        if self.latest().is_prompt() && !self.mask.is_holding() {
            self.mask.disarm();
            self.memory.pass_trial();
            self.left = None;
            self.is_escalation_abandoned = false;
        }
    }

    /// When `advance` next has something to do, if nothing comes in.
    pub fn due(&self) -> Option<Instant> {
        let reading = if self.mask.is_holding() { self.mask.due() } else { self.tracker.due() };
        let link = self.link.as_ref().and_then(Link::busy_until);
        let submission = self.submission_due().filter(|_| !self.mask.is_holding());
        let abort = self.abort.as_ref().map(Abort::due);
        [reading, link, self.typist.due(), submission, abort, self.packing_due(), self.window.due()]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn take_outgoing(&mut self) -> Vec<u8> {
        self.link.as_mut().map(Link::take_outgoing).unwrap_or_default()
    }

    /// Whether the transport is to send a BREAK after the keys that were last taken.
    pub fn take_break(&mut self) -> bool {
        self.link.as_mut().is_some_and(Link::take_break)
    }
}
