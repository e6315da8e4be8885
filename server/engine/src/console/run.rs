//! A dialogue of expect and send steps. It holds the turn from its first step to its last.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::reader::Reader;
use super::{Body, Keys, Ran, Reply, RunRequest, Step, StepResult, showing};
use crate::device::Device;
use crate::text::{head, render, tail};
use crate::tracker::Sight;
use crate::{Code, Fault, Found, Settings};

/// How long the answer to the last step is awaited.
const LAST_ANSWER: Duration = Duration::from_secs(1);
const MAX_TRANSCRIPT_BYTES: usize = 1 << 20;
/// Once the steps' results hold this much text, each further text is cut to a short one.
const MAX_RESULT_BYTES: usize = 8 << 20;
const SHORT_TEXT_BYTES: usize = 128;

enum Stage {
    Queued,
    Expecting(Box<Reader>),
    Sending,
    /// The keys are on their way; with pacing that takes a while.
    Typing,
    /// All steps are done, and the last one sent when this many bytes had been received.
    Answering(u64),
}

pub struct Run {
    /// The current step and those after it.
    steps: VecDeque<Step>,
    settings: Arc<Settings>,
    stage: Stage,
    overall_deadline: Option<Instant>,
    deadline: Instant,
    /// Where the next expect starts.
    cursor: u64,
    results: Vec<StepResult>,
    result_bytes: usize,
    transcript: VecDeque<u8>,
    truncated: bool,
    pub sent: bool,
}

impl Run {
    pub fn new(request: RunRequest, settings: Arc<Settings>, now: Instant) -> Self {
        let mut run = Self {
            steps: request.steps.into(),
            settings,
            stage: Stage::Queued,
            overall_deadline: request.timeout.map(|timeout| now + timeout),
            deadline: now,
            cursor: 0,
            results: Vec::new(),
            result_bytes: 0,
            transcript: VecDeque::new(),
            truncated: false,
            sent: false,
        };
        run.allow(run.steps.front().map_or(Duration::ZERO, |step| step.timeout), now);
        run
    }

    fn allow(&mut self, time: Duration, now: Instant) {
        self.deadline = self.overall_deadline.map_or(now + time, |overall| overall.min(now + time));
    }

    pub fn has_begun(&self) -> bool {
        !matches!(self.stage, Stage::Queued)
    }

    pub fn is_expecting(&self) -> bool {
        matches!(self.stage, Stage::Expecting(_))
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn due(&self, device: &Device) -> Instant {
        let Stage::Expecting(reader) = &self.stage else { return self.deadline };
        reader.due(device).map_or(self.deadline, |due| due.min(self.deadline))
    }

    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        if let Stage::Expecting(reader) = &mut self.stage {
            reader.push(bytes, now);
        }
        if self.has_begun() {
            self.transcript.extend(bytes);
            let excess = self.transcript.len().saturating_sub(MAX_TRANSCRIPT_BYTES);
            self.transcript.drain(..excess);
            self.truncated |= excess > 0;
        }
    }

    /// Goes as far as it can. Call it only while the run has the turn.
    pub fn advance(&mut self, device: &mut Device, now: Instant) -> Option<Reply> {
        loop {
            match &self.stage {
                Stage::Queued if device.is_ready() => {
                    self.cursor = first_cursor(device);
                    self.transcript = device.ring.since(self.cursor).into();
                    self.begin_step(device, now);
                }
                Stage::Expecting(reader) => {
                    let found = reader.found(device, now >= self.deadline, now)?;
                    self.cursor = found.end;
                    self.record(found);
                    self.stage = Stage::Sending;
                }
                Stage::Sending if self.steps.front().is_some_and(|step| step.send.is_none()) => {
                    if !self.next_step(device, now) {
                        return Some(self.reply(None, device));
                    }
                }
                Stage::Sending if device.is_ready() => self.send(device, now),
                Stage::Typing if device.is_ready() => {
                    if !self.next_step(device, now) {
                        self.stage = Stage::Answering(device.ring.end());
                        self.allow(LAST_ANSWER, now);
                    }
                }
                Stage::Answering(seq) if device.ring.end() > *seq && device.tracker.seen().sight != Sight::Nothing => {
                    return Some(self.reply(None, device));
                }
                _ => return None,
            }
        }
    }

    fn begin_step(&mut self, device: &Device, now: Instant) {
        self.results.push(StepResult::default());
        self.stage = match self.steps.front().and_then(|step| step.expect.as_ref()) {
            Some(pattern) => Stage::Expecting(Box::new(Reader::new(pattern, false, self.cursor, device, now))),
            None => Stage::Sending,
        };
    }

    /// Returns whether there is one.
    fn next_step(&mut self, device: &Device, now: Instant) -> bool {
        self.steps.pop_front();
        self.results.last_mut().into_iter().for_each(|result| result.ok = true);
        let Some(step) = self.steps.front() else { return false };
        self.allow(step.timeout, now);
        self.begin_step(device, now);
        true
    }

    fn send(&mut self, device: &mut Device, now: Instant) {
        let Some(Step { expect, send: Some(keys), .. }) = self.steps.front() else { return };
        device.tracker.stop_collecting();
        match keys {
            Keys::Line(text) => device.enter(Some(text), &self.settings, now),
            Keys::Secret(secret) => device.enter_secret(secret, &self.settings, now),
            Keys::Raw(keys) => device.press_paced(keys.as_bytes(), self.settings.pacing, now),
        }
        if expect.is_none() {
            self.cursor = device.ring.end();
        }
        self.results.last_mut().into_iter().for_each(|result| result.sent = true);
        (self.sent, self.stage) = (true, Stage::Typing);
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
        self.results.last_mut().into_iter().for_each(|result| result.found = std::mem::take(&mut found));
    }

    pub fn time_out(&mut self, device: &Device) -> Reply {
        let limit = if Some(self.deadline) == self.overall_deadline { "the run's" } else { "its" };
        let waited_for = match (&self.stage, self.steps.front().and_then(|step| step.expect.as_ref())) {
            (Stage::Expecting(_), Some(pattern)) => format!("did not see `{}`", head(pattern.as_str(), 200)),
            _ => "could not be sent".to_owned(),
        };
        let step = self.results.len().saturating_sub(1);
        let message = format!(
            "step {step} {waited_for} within {limit} timeout; read the transcript, or give a larger timeout_ms"
        );
        self.fail(Fault::new(Code::StepTimeout, message), device)
    }

    /// Nothing fails a run whose steps are all done.
    pub fn fail(&mut self, fault: Fault, device: &Device) -> Reply {
        if let Stage::Expecting(reader) = &self.stage {
            self.record(reader.unmatched());
        }
        let fault = Some(fault.after_sending(self.sent)).filter(|_| !matches!(self.stage, Stage::Answering(_)));
        self.reply(fault, device)
    }

    fn reply(&mut self, fault: Option<Fault>, device: &Device) -> Reply {
        let (steps, transcript) = (std::mem::take(&mut self.results), render(self.transcript.make_contiguous()));
        Reply { fault, body: Body::Run(Ran { steps, transcript, truncated: self.truncated }), ..showing(device) }
    }
}

/// The current prompt, else what came after the last Enter, so that old output never answers the first expect.
fn first_cursor(device: &Device) -> u64 {
    let reading = device.tracker.glance();
    let at_prompt = matches!(reading.sight, Sight::Prompt(_) | Sight::Login | Sight::Password | Sight::HalfTyped);
    reading.seq.filter(|_| at_prompt).unwrap_or(device.last_enter).max(device.ring.start())
}
