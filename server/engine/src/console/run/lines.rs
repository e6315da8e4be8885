//! Sends many lines, each as an exec, and stops at the first that the device rejects.
//!
//! After a rejected line the next would act in the wrong context, so each line waits for its prompt and is checked
//! before the next is typed. Inside a block of text, such as a banner, there are no prompts, and a line waits for its
//! echo.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::QUOTED_BYTES;
use super::block::Awaits;
use crate::console::exec::{Exec, Manner};
use crate::console::{Body, ExecRequest, Executed, Remark, Reply};
use crate::device::Device;
use crate::dialect::{BlockEnd, Kind};
use crate::pattern::LineSearch;
use crate::text::{head, render};
use crate::{Code, Fault, Pattern, Settings};

const MAX_OUTPUT_BYTES: usize = 1 << 20;

pub struct LinesStep {
    left: std::vec::IntoIter<String>,
    settings: Arc<Settings>,
    /// For each line.
    timeout: Duration,
    /// A remark counts as a rejection.
    is_strict: bool,
    manner: Manner,
    /// What these match is a remark, although it is a known notice too.
    allowed: Vec<Pattern>,
    current: Option<(Box<Exec>, Awaits)>,
    /// What closes the block of text that is open.
    block: Option<BlockEnd>,
    /// The line that opened it, with its number, and the count of bytes received by then.
    opener: (u32, String, u64),
    /// The last line ended at a shell's continuation prompt.
    continued: bool,
    /// Of the line in flight, from 1.
    pub number: u32,
    pub text: String,
    pub sent: bool,
    /// How many lines the device has taken.
    pub accepted: u32,
    pub remarks: Vec<Remark>,
    remark_bytes: usize,
    pub output: String,
    pub truncated: bool,
    pub device_error: String,
}

impl LinesStep {
    pub fn new(lines: Vec<String>, timeout: Duration, is_strict: bool, settings: Arc<Settings>) -> Self {
        Self {
            left: lines.into_iter(),
            settings,
            timeout,
            is_strict,
            manner: Manner::default(),
            allowed: Vec::new(),
            current: None,
            block: None,
            opener: Default::default(),
            continued: false,
            number: 0,
            text: String::new(),
            sent: false,
            accepted: 0,
            remarks: Vec::new(),
            remark_bytes: 0,
            output: String::new(),
            truncated: false,
            device_error: String::new(),
        }
    }

    /// The lines are configuration, whatever the prompt. Replies that are `allowed` stop nothing, but are reported.
    pub fn configuring(self, allowed: Vec<Pattern>) -> Self {
        Self { manner: Manner { configures: true, ..self.manner }, allowed, ..self }
    }

    /// Whether the device takes the next line as more of the last.
    pub fn is_in_text(&self) -> bool {
        self.block.is_some() || self.continued
    }

    /// A line that closes the block of text that is open.
    pub fn closing_line(&self) -> Option<String> {
        self.block.as_ref()?.closing_line()
    }

    pub fn awaits_first_prompt(&self) -> bool {
        !self.sent && self.current.as_ref().is_some_and(|(exec, _)| exec.is_approaching())
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.current.as_ref().map(|(exec, _)| exec.deadline())
    }

    pub fn due(&self, device: &Device) -> Option<Instant> {
        let (exec, awaits) = self.current.as_ref()?;
        let block = awaits.block_due(device).filter(|_| exec.has_sent());
        block.map(|(due, _)| due).into_iter().chain([exec.due(device)]).min()
    }

    /// Returns the outcome, once there is one.
    pub fn advance(&mut self, device: &mut Device, now: Instant) -> Option<Result<(), Fault>> {
        self.advance_while(device, now, |_| true)
    }

    /// The same, but it ends before a line unless it `may_go_on`. A block of text is never left open for that.
    pub fn advance_while(
        &mut self,
        device: &mut Device,
        now: Instant,
        may_go_on: impl Fn(&Device) -> bool,
    ) -> Option<Result<(), Fault>> {
        loop {
            let Some((exec, awaits)) = &mut self.current else {
                if !(self.is_in_text() || may_go_on(device)) || !self.begin_line(device, now) {
                    let message =
                        "the lines end inside a block of text or an open construct; add the line that closes it";
                    return Some(if self.is_in_text() {
                        Err(Fault::new(Code::InputRequired, message))
                    } else {
                        Ok(())
                    });
                }
                continue;
            };
            let reply = exec.advance(device, now);
            self.sent = self.accepted > 0 || exec.has_sent();
            match (reply, &*awaits) {
                (Some(reply), Awaits::Echo) if !is_rejection(&reply) => {}
                (Some(reply), _) => {
                    let brought_help = exec.has_brought_help();
                    if let Err(fault) = self.conclude(reply, brought_help, device) {
                        return Some(Err(fault));
                    }
                }
                (None, Awaits::Echo) if device.is_past_echo() => {}
                (None, awaits) => {
                    let (_, end) = awaits.block_due(device).filter(|(due, _)| exec.has_sent() && *due <= now)?;
                    if *awaits != Awaits::PromptOrSilence {
                        self.opener = (self.number, self.text.clone(), device.ring().end());
                    }
                    self.block = Some(end);
                }
            }
            self.current = None;
            self.accepted += 1;
        }
    }

    /// Leaves the console as an exec that timed out would. Returns a fault if the time went on mending the line.
    pub fn give_up(&mut self, device: &mut Device, now: Instant) -> Option<Fault> {
        let (mut exec, _) = self.current.take()?;
        let reply = exec.give_up(device, now);
        self.sent = self.accepted > 0 || exec.has_sent();
        self.keep_output(&reply);
        device.discard_output();
        reply.fault.filter(|fault| fault.code == Code::EchoMismatch)
    }

    /// Returns whether there was a line left to begin.
    fn begin_line(&mut self, device: &mut Device, now: Instant) -> bool {
        let literal = self.is_in_text();
        let line = loop {
            let Some(line) = self.left.next() else { return false };
            self.number += 1;
            // Enter alone is never harmless, and a comment needs no sending.
            if literal || !(line.trim().is_empty() || line.trim_start().starts_with('!')) {
                break line;
            }
        };
        let dialects = device.platform().dialects();
        let next = self.left.as_slice().first().map(String::as_str);
        let awaits = match self.block.as_ref().map(|end| end.is_in(&line, dialects)) {
            Some(Some(false)) => Awaits::Echo,
            Some(None) if next.is_some() => Awaits::PromptOrSilence,
            _ if literal => Awaits::Prompt,
            _ => BlockEnd::of(&line, next, dialects).map_or(Awaits::Prompt, Awaits::PromptOrBlock),
        };
        self.text.clone_from(&line);
        // At a prompt, Tab asks for completion.
        let command = if self.block.is_some() { line } else { line.replace('\t', " ") };
        let request = ExecRequest {
            command,
            timeout: self.timeout,
            max_output_bytes: MAX_OUTPUT_BYTES,
            ..ExecRequest::default()
        };
        let mut exec = Box::new(Exec::new(request, self.settings.clone(), now).in_manner(self.manner));
        if literal {
            exec.send_without_prompt(device, now);
        }
        self.block.take_if(|_| awaits != Awaits::Echo);
        self.current = Some((exec, awaits));
        self.continued = false;
        true
    }

    fn conclude(&mut self, reply: Reply, brought_help: bool, device: &Device) -> Result<(), Fault> {
        let was_sent = matches!(&reply.body, Body::Exec(executed) if executed.sent);
        self.continued = was_sent && device.is_at_continuation();
        if self.continued {
            return Ok(());
        }
        self.keep_output(&reply);
        if let Body::Exec(executed) = reply.body {
            self.device_error = executed.device_error;
            let search = LineSearch::new(&self.allowed, executed.output.len());
            let allowed: Vec<_> = executed.output.lines().filter(|line| search.matches(line)).collect();
            self.keep_remark(&allowed.join("\n"));
            self.keep_remark(&executed.remark);
            if let Some(first) = executed.remark.lines().next().filter(|_| self.is_strict) {
                self.device_error = first.trim().to_owned();
            }
        }
        if !was_sent && reply.fault.as_ref().is_some_and(|fault| fault.code == Code::DeviceError) {
            self.blame_opener(device);
        }
        let fault = match reply.fault {
            _ if brought_help => Fault::new(
                Code::InvalidArgument,
                "the device took its `?` as a request for help, so it was erased; remove that, or send the line with \
                 send_raw and Ctrl-V (\"\\x16\") before the `?`",
            ),
            Some(fault) => fault,
            None if self.device_error.is_empty() => return Ok(()),
            None => {
                let words = head(&self.device_error, QUOTED_BYTES);
                Fault::new(Code::DeviceError, format!("the device answered `{words}`; correct the line"))
            }
        };
        Err(fault)
    }

    /// The block did not open after all, so what the device has said since is its answer to the line that should have.
    fn blame_opener(&mut self, device: &Device) {
        let (number, text, seq) = std::mem::take(&mut self.opener);
        let said = render(&device.ring().since(seq));
        let dialects = device.platform().dialects();
        let complaint = said.lines().find(|line| dialects.is(Kind::Error, line) || dialects.is(Kind::Refusal, line));
        self.device_error = complaint.unwrap_or_default().trim().to_owned();
        self.number = number;
        self.accepted = self.accepted.saturating_sub(1);
        self.text = text;
        self.block = None;
    }

    /// Says at which line the `cause` arose.
    pub fn stopped(&self, cause: Fault) -> Fault {
        let text = head(self.text.trim(), QUOTED_BYTES);
        Fault::new(cause.code, format!("stopped at line {}, `{text}`: {}", self.number, cause.message))
    }

    fn keep_remark(&mut self, remark: &str) {
        if remark.is_empty() {
            return;
        }
        // Past the limit a remark keeps its start, so that no line's remark goes unseen.
        let room = MAX_OUTPUT_BYTES.saturating_sub(self.remark_bytes).max(QUOTED_BYTES);
        let text = head(remark, room).to_owned();
        self.truncated |= text.len() < remark.len();
        self.remark_bytes += text.len();
        self.remarks.push(Remark { line: self.number, text });
    }

    fn keep_output(&mut self, reply: &Reply) {
        if let Body::Exec(executed) = &reply.body {
            let kept = head(&executed.output, MAX_OUTPUT_BYTES - self.output.len());
            self.truncated |= executed.truncated || kept.len() < executed.output.len();
            self.output.push_str(kept);
        }
    }
}

fn is_rejection(reply: &Reply) -> bool {
    let is_unsent = |executed: &Executed| reply.fault.is_some() && !executed.sent;
    matches!(&reply.body, Body::Exec(executed) if !executed.device_error.is_empty() || is_unsent(executed))
}
