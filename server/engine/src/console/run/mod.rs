//! A dialogue of expect and send steps. It holds the turn from its first step to its last.
//!
//! Unlike exec, a run types wherever its steps say, with no regard to prompts: it is how a caller answers what exec
//! will not. Each expect starts after the last match or the last line sent, so that old output never satisfies it.

mod block;
mod expecting;
mod lines;
mod on_failure;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use expecting::{Cue, Expecting, Met};
pub use lines::LinesStep;

use super::reader::Reader;
use super::{Body, Ran, Reply, RunRequest, StepResult};
use crate::device::{Device, Shown, Unsent};
use crate::text::{head, render, tail};
use crate::{Code, Fault, Found, Keys, Settings, Step, TOO_SLOW};

/// How long the answer to the last step is awaited.
const LAST_ANSWER: Duration = Duration::from_secs(1);
const MAX_TRANSCRIPT_BYTES: usize = 1 << 20;
/// Once the steps' results hold this much text, each further text is cut to a short one.
const MAX_RESULT_BYTES: usize = 8 << 20;
const SHORT_TEXT_BYTES: usize = 128;
/// How much of a pattern, a line or the device's words an error quotes.
pub const QUOTED_BYTES: usize = 200;

enum RunStage {
    Queued,
    Expecting(Box<Expecting>),
    Sending,
    Lines(Box<LinesStep>),
    /// The keys are on their way; with pacing that takes a while.
    Typing,
    /// All steps are done, and the last one sent when this many bytes had been received.
    Answering(u64),
}

pub struct Run {
    /// The current step and those after it.
    steps: VecDeque<Step>,
    settings: Arc<Settings>,
    stage: RunStage,
    only_if_cued: bool,
    cue: Option<Box<Cue>>,
    overall_deadline: Option<Instant>,
    deadline: Instant,
    /// Where the next expect starts.
    cursor: u64,
    results: Vec<StepResult>,
    result_bytes: usize,
    transcript: VecDeque<u8>,
    truncated: bool,
    sent: bool,
    /// A line may turn out not to have been sent after all.
    had_sent_before_lines: bool,
    /// The reply of the step that has failed, while its `on_failure` steps are taken.
    failed: Option<Box<Reply>>,
}

impl Run {
    pub fn new(request: RunRequest, settings: Arc<Settings>, now: Instant) -> Self {
        let mut run = Self {
            steps: request.steps.into(),
            settings,
            stage: RunStage::Queued,
            only_if_cued: request.only_if_cued,
            cue: None,
            overall_deadline: request.timeout.map(|timeout| now + timeout),
            deadline: now,
            cursor: 0,
            results: Vec::new(),
            result_bytes: 0,
            transcript: VecDeque::new(),
            truncated: false,
            sent: false,
            had_sent_before_lines: false,
            failed: None,
        };
        run.allow(run.steps.front().map_or(Duration::ZERO, |step| step.timeout), now);
        run
    }

    /// Sets the deadline this long after `now`, but within the run's own.
    fn allow(&mut self, time: Duration, now: Instant) {
        self.deadline = self.overall_deadline.map_or(now + time, |overall| overall.min(now + time));
    }

    pub fn has_begun(&self) -> bool {
        !matches!(self.stage, RunStage::Queued) || self.failed.is_some()
    }

    pub fn has_sent(&self) -> bool {
        self.sent
    }

    pub fn is_expecting(&self) -> bool {
        matches!(self.stage, RunStage::Expecting(_))
    }

    /// Whether a step waits for what lets it begin: its `expect`, or a prompt for the first of its lines.
    pub fn awaits_cue(&self) -> bool {
        self.is_expecting() || matches!(&self.stage, RunStage::Lines(lines) if lines.awaits_first_prompt())
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn readers(&self) -> impl Iterator<Item = &Reader> {
        let expecting = if let RunStage::Expecting(expecting) = &self.stage { Some(expecting) } else { None };
        let cue = self.cue.as_ref().and_then(|cue| cue.reader.as_ref());
        expecting.into_iter().flat_map(|expecting| expecting.readers()).chain(cue)
    }

    /// Whether it has text still to search, and so cannot yet say that its time is up.
    pub fn is_catching_up(&self, device: &Device, now: Instant) -> bool {
        self.is_behind(device) && !self.is_too_slow(device, now)
    }

    fn is_behind(&self, device: &Device) -> bool {
        self.readers().any(|reader| reader.is_behind(device))
    }

    fn is_too_slow(&self, device: &Device, now: Instant) -> bool {
        self.readers().any(|reader| reader.is_too_slow(device, self.deadline, now))
    }

    pub fn due(&self, device: &Device) -> Instant {
        let due = match &self.stage {
            RunStage::Expecting(expecting) => expecting.due(device),
            RunStage::Lines(lines) => lines.due(device),
            _ => None,
        };
        due.map_or(self.deadline, |due| due.min(self.deadline))
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        if self.has_begun() {
            self.transcript.extend(bytes);
            let excess = self.transcript.len().saturating_sub(MAX_TRANSCRIPT_BYTES);
            self.transcript.drain(..excess);
            self.truncated |= excess > 0;
        }
    }

    fn take_steps(&mut self, device: &mut Device, now: Instant) -> Option<Reply> {
        loop {
            if self.sent
                && !matches!(self.stage, RunStage::Lines(_))
                && let Some(unsent) = device.take_unsent()
            {
                return Some(self.fail_unsent(unsent, device));
            }
            match &mut self.stage {
                RunStage::Queued if device.is_ready() => {
                    device.take_unsent();
                    self.cursor = first_cursor(device);
                    if self.only_if_cued {
                        let cue = self.cue.get_or_insert_with(|| Cue::new(self.steps.iter(), self.cursor).into());
                        if !cue.shows(device, now)? {
                            return Some(self.reply(None, device));
                        }
                        self.cue = None;
                    }
                    if let Some(lack) = device.lack_of_break()
                        && self.steps.iter().any(|step| matches!(step.send, Some(Keys::Break)))
                    {
                        return Some(Fault::new(Code::Unsupported, format!("{lack}. Leave `send_break` out")).into());
                    }
                    self.transcript = device.ring().since(self.cursor).into();
                    self.begin_step(device);
                }
                RunStage::Expecting(expecting) => match expecting.met(device, now >= self.deadline, now) {
                    Some(Met::Own(found)) => {
                        self.cursor = found.end;
                        self.record(found);
                        self.stage = RunStage::Sending;
                    }
                    Some(Met::Question(place)) => self.answer(place, device, now),
                    None if self.is_too_slow(device, now) => return Some(self.step_timed_out(device, now)),
                    None if self.may_skip(now) && !self.is_behind(device) => {
                        self.update_result(|result| result.skipped = true);
                        if !self.next_step(device, now) {
                            return Some(self.reply(None, device));
                        }
                    }
                    None => return None,
                },
                RunStage::Lines(lines) => {
                    let outcome = lines.advance(device, now);
                    self.sent = self.had_sent_before_lines || lines.sent;
                    let deadline = lines.deadline().unwrap_or(now);
                    let outcome = outcome.map(|outcome| outcome.map_err(|fault| lines.stopped(fault)));
                    self.allow(Duration::ZERO, deadline);
                    if let Err(fault) = outcome? {
                        return Some(self.fail_step(fault, device));
                    }
                    self.record_lines(false);
                    self.cursor = first_cursor(device);
                    if !self.next_step(device, now) {
                        return Some(self.reply(None, device));
                    }
                }
                RunStage::Sending if self.steps.front().is_some_and(|step| step.send.is_none()) => {
                    if !self.next_step(device, now) {
                        return Some(self.reply(None, device));
                    }
                }
                RunStage::Sending if may_send(self.steps.front(), device) => self.send(device, now),
                RunStage::Typing if device.is_ready() => {
                    if !self.next_step(device, now) {
                        self.stage = RunStage::Answering(device.ring().end());
                        self.allow(LAST_ANSWER, now);
                    }
                }
                RunStage::Answering(seq) if device.ring().end() > *seq && *device.believed() != Shown::Nothing => {
                    return Some(self.reply(None, device));
                }
                _ => return None,
            }
        }
    }

    /// The line of the current step got no Enter.
    fn fail_unsent(&mut self, unsent: Unsent, device: &Device) -> Reply {
        self.update_result(|result| result.sent = false);
        self.sent = self.results.iter().any(|result| result.sent || result.answered > 0);
        self.fail_step(unsent.fault(), device)
    }

    fn begin_step(&mut self, device: &Device) {
        self.results.push(StepResult::default());
        self.expect(device);
    }

    fn expect(&mut self, device: &Device) {
        self.stage = match self.steps.front() {
            Some(Step { expect: Some(pattern), answers, .. }) => {
                RunStage::Expecting(Box::new(Expecting::new(pattern, answers, self.cursor, device)))
            }
            _ => RunStage::Sending,
        };
    }

    /// Changes the result of the current step.
    fn update_result(&mut self, change: impl FnOnce(&mut StepResult)) {
        if let Some(result) = self.results.last_mut() {
            change(result);
        }
    }

    fn may_skip(&self, now: Instant) -> bool {
        let own_time_is_up = now >= self.deadline && Some(self.deadline) != self.overall_deadline;
        own_time_is_up && self.steps.front().is_some_and(|step| step.optional)
    }

    fn answer(&mut self, place: usize, device: &mut Device, now: Instant) {
        let Some(answer) = self.steps.front_mut().and_then(|step| step.answers.get_mut(place)) else { return };
        answer.max -= 1;
        type_keys(&answer.send, &self.settings, device, now);
        self.update_result(|result| result.answered += 1);
        self.sent = true;
        self.cursor = device.ring().end();
        self.expect(device);
    }

    /// Ends the current step, and returns whether another follows.
    fn next_step(&mut self, device: &Device, now: Instant) -> bool {
        self.steps.pop_front();
        self.update_result(|result| result.ok = true);
        let Some(step) = self.steps.front() else { return false };
        self.allow(step.timeout, now);
        self.begin_step(device);
        true
    }

    fn send(&mut self, device: &mut Device, now: Instant) {
        let Some(Step { expect, send: Some(keys), timeout, strict, .. }) = self.steps.front_mut() else { return };
        if let Keys::Lines(lines) = keys {
            let lines = LinesStep::new(std::mem::take(lines), *timeout, *strict, self.settings.clone());
            self.stage = RunStage::Lines(Box::new(lines));
            self.had_sent_before_lines = self.sent;
            return;
        }
        let in_the_clear = matches!(device.latest(), Shown::Prompt(_) | Shown::Question);
        type_keys(keys, &self.settings, device, now);
        if expect.is_none() {
            self.cursor = device.ring().end();
        }
        if let Some(result) = self.results.last_mut() {
            result.sent = true;
            result.in_the_clear = in_the_clear;
        }
        self.sent = true;
        self.stage = RunStage::Typing;
    }

    fn record(&mut self, mut found: Found) {
        self.result_bytes +=
            found.output.len() + found.text.len() + found.groups.iter().map(String::len).sum::<usize>();
        if self.result_bytes > MAX_RESULT_BYTES {
            found.output = tail(&found.output, SHORT_TEXT_BYTES).to_owned();
            for text in found.groups.iter_mut().chain([&mut found.text]) {
                *text = head(text, SHORT_TEXT_BYTES).to_owned();
            }
            found.truncated = true;
        }
        self.truncated |= found.truncated;
        self.update_result(|result| result.found = found);
    }

    /// The lines' output takes the place of the text before the step's match.
    fn record_lines(&mut self, failed: bool) {
        let (RunStage::Lines(lines), Some(result)) = (&mut self.stage, self.results.last_mut()) else { return };
        result.sent = lines.sent;
        result.device_error = std::mem::take(&mut lines.device_error);
        result.failed_line = if failed { lines.number } else { 0 };
        result.failed_text = if failed { std::mem::take(&mut lines.text) } else { String::new() };
        result.remarks = std::mem::take(&mut lines.remarks);
        let output = std::mem::take(&mut lines.output);
        let truncated = lines.truncated;
        let found = Found { output, truncated, ..std::mem::take(&mut result.found) };
        self.record(found);
    }

    fn step_timed_out(&mut self, device: &mut Device, now: Instant) -> Reply {
        if let RunStage::Lines(lines) = &mut self.stage {
            if let Some(fault) = lines.give_up(device, now).map(|fault| lines.stopped(fault)) {
                self.sent = self.had_sent_before_lines || lines.sent;
                return self.fail_step(fault, device);
            }
        } else if matches!(self.stage, RunStage::Typing) && device.give_up_mending(now) {
            return self.fail_unsent(Unsent::Damaged, device);
        }
        let step = self.results.len().saturating_sub(1);
        if self.is_too_slow(device, now) {
            return self
                .fail_step(Fault::new(Code::StepTimeout, format!("a pattern of step {step} {TOO_SLOW}")), device);
        }
        let limit = if Some(self.deadline) == self.overall_deadline { "the run's" } else { "its" };
        let waited_for = match (&self.stage, self.steps.front().and_then(|step| step.expect.as_ref())) {
            (RunStage::Expecting(_), Some(pattern)) => {
                format!("did not see `{}`", head(pattern.as_str(), QUOTED_BYTES))
            }
            (RunStage::Lines(lines), _) => {
                format!("got no prompt for line {}, `{}`,", lines.number, head(lines.text.trim(), QUOTED_BYTES))
            }
            _ => "could not be sent".to_owned(),
        };
        let message = format!(
            "step {step} {waited_for} within {limit} timeout; read the transcript, or give a larger timeout_ms"
        );
        self.fail_step(Fault::new(Code::StepTimeout, message), device)
    }

    /// Nothing fails a run whose steps are all done.
    fn fail_step(&mut self, fault: Fault, device: &Device) -> Reply {
        if let RunStage::Expecting(expecting) = &self.stage {
            self.record(expecting.own.unmatched());
        }
        self.record_lines(true);
        let fault = Some(fault.after_sending(self.sent)).filter(|_| !matches!(self.stage, RunStage::Answering(_)));
        self.reply(fault, device)
    }

    fn reply(&mut self, fault: Option<Fault>, device: &Device) -> Reply {
        let steps = std::mem::take(&mut self.results);
        let transcript = render(self.transcript.make_contiguous());
        Reply { fault, body: Body::Run(Ran { steps, transcript, truncated: self.truncated }), ..Reply::showing(device) }
    }
}

/// Raw keys go at once. A line waits until it is clear what it will follow.
fn may_send(step: Option<&Step>, device: &Device) -> bool {
    let line = step.filter(|step| matches!(step.send, Some(Keys::Line(_) | Keys::Secret(_))));
    device.is_ready() && !line.is_some_and(|step| device.is_unsettled(step.expect.is_some()))
}

fn type_keys(keys: &Keys, settings: &Settings, device: &mut Device, now: Instant) {
    device.discard_output();
    match keys {
        Keys::Line(text) => device.enter(text, settings, now),
        Keys::Secret(secret) => device.enter_secret(secret, settings, now),
        Keys::Raw(keys) => device.press(keys.as_bytes(), settings.pacing, now),
        Keys::Break => device.send_break(now),
        Keys::Lines(_) => {}
    }
}

/// The current prompt, else what came after the last Enter, so that old output never answers the first expect.
fn first_cursor(device: &Device) -> u64 {
    let at_prompt = matches!(device.latest(), Shown::Prompt(_) | Shown::Login | Shown::Password | Shown::HalfTyped);
    device.latest_seq().filter(|_| at_prompt).unwrap_or(device.last_enter()).max(device.ring().start())
}
