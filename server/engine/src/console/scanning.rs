//! Shares out the work of callers' patterns, so that no pattern holds up a console or the thread that runs it.
//!
//! Each step spends a bounded [`Effort`] on waits and on a run, and what is left over is done in the next steps. A
//! search that cannot be cut into pieces is announced beforehand, so that the Hub can take that step on another thread.

use std::time::Instant;

use super::reader::Reader;
use super::turns::Writer;
use super::{Call, Console, Request};
use crate::{Effort, Pattern, RING_BYTES, Settings, Step};

/// A `prompt` is tried twice after every read, on a line of 512 bytes at most.
const PROMPT_SEARCH_BYTES: usize = 2 << 10;

impl Call {
    /// Whether it has a pattern that can make a step take long.
    pub(super) fn has_costly_pattern(&self) -> bool {
        let is_costly = |step: &Step| step.patterns().any(Pattern::is_costly_to_scan);
        let has_costly_request = match &self.request {
            Request::Wait(wait) => wait.pattern.is_costly_to_scan(),
            Request::Run(run) => run.steps.iter().any(|step| is_costly(step) || step.on_failure.iter().any(is_costly)),
            _ => false,
        };
        has_costly_request || are_costly(&self.settings, 0)
    }

    /// Whether submitting it may work out the true screen, which takes long too.
    pub fn needs_screen(&self) -> bool {
        matches!(self.request, Request::Screen) || self.request.is_for_terminal()
    }
}

fn are_costly(settings: &Settings, output_bytes: usize) -> bool {
    Pattern::are_costly_to_find(&settings.prompt, PROMPT_SEARCH_BYTES)
        || Pattern::are_costly_to_find(settings.errors.iter().chain(&settings.notices), output_bytes)
}

impl Console {
    /// Whether some pattern has bytes still to scan. If so, [`advance`](Self::advance) again soon.
    pub fn is_behind(&self) -> bool {
        self.readers().any(|reader| reader.is_behind(&self.device))
    }

    /// Whether to leave the connection unread for now. A run has the console to itself, so it may set the pace, and then
    /// sees all that came before the connection's end. A wait may not.
    pub fn is_run_behind(&self) -> bool {
        self.run_readers().any(|reader| reader.is_behind(&self.device))
    }

    /// Whether the next step may take long, whatever its effort.
    pub fn is_costly(&self) -> bool {
        let printed = (self.device.ring().end() - self.device.last_enter()) as usize;
        let is_to_be_judged = self.active_writer().is_some() || self.kept.running.is_some();
        let output_bytes = if is_to_be_judged { printed } else { 0 };
        self.tickets().any(|ticket| ticket.is_costly)
            || self.device.is_following_screen()
            || are_costly(self.device.settings(), output_bytes)
    }

    /// Each wait gets its turn to spend the effort first.
    pub(super) fn advance_waits(&mut self, now: Instant) {
        self.device.effort = Effort::of(self.effort);
        for place in (0..self.waits.len()).rev() {
            if let Some(reply) = self.waits[place].1.advance(&self.device, now) {
                let (ticket, _) = self.waits.remove(place);
                self.answer(ticket, reply, now);
            }
        }
        if let Some(place) = self.waits.iter().rposition(|(_, wait)| wait.reader.is_behind(&self.device)) {
            self.waits[..=place].rotate_right(1);
        }
        // A run has an effort of its own, so that observers cannot starve it.
        self.device.effort = Effort::of(self.effort);
    }

    /// Tells the ring what the readers still need.
    pub(super) fn hold_unscanned(&mut self) {
        // A run's next step starts where its last match ends, which may be before a reader that is behind.
        let margin = if self.is_behind() { RING_BYTES as u64 } else { 0 };
        let oldest = self.readers().filter_map(Reader::next_seq).min();
        self.device.hold_from(oldest.map(|seq| seq.saturating_sub(margin)));
    }

    fn readers(&self) -> impl Iterator<Item = &Reader> {
        self.waits.iter().map(|(_, wait)| &wait.reader).chain(self.run_readers())
    }

    fn run_readers(&self) -> impl Iterator<Item = &Reader> {
        let run = if let Some((_, Writer::Run(run))) = self.writers.front() { Some(run) } else { None };
        run.into_iter().flat_map(|run| run.readers())
    }
}
