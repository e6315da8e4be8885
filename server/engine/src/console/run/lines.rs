//! Sends many lines, each as an exec, and stops at the first that the device rejects.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::console::exec::Exec;
use crate::console::{Body, ExecRequest, Reply};
use crate::device::Device;
use crate::dialect::Kind;
use crate::text::head;
use crate::tracker::Sight;
use crate::{Code, Fault, Settings};

const MAX_OUTPUT_BYTES: usize = 1 << 20;
/// A line that may open a banner has done so if the device answers it, and no prompt follows in this time.
const BANNER_WAIT: Duration = Duration::from_millis(700);
/// A device that says nothing may be waiting for its AAA server, which it usually gives 5 s.
const SILENT_BANNER_WAIT: Duration = Duration::from_secs(7);
const BANNER_KINDS: &[&str] = &["motd", "login", "exec", "incoming", "slip-ppp", "prompt-timeout", "config-save"];

/// What ends a banner.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Closer {
    Character(char),
    /// A line of its own, as on EOS.
    Eof,
}

/// What the line in flight waits for.
#[derive(Clone, Copy, PartialEq)]
enum Awaits {
    Prompt,
    PromptOrBanner(Closer),
    Echo,
}

pub struct Lines {
    left: std::vec::IntoIter<String>,
    settings: Arc<Settings>,
    /// For each line.
    timeout: Duration,
    current: Option<(Box<Exec>, Awaits)>,
    banner: Option<Closer>,
    /// The last line ended at a shell's continuation prompt.
    continued: bool,
    /// Of the line in flight, from 1.
    pub number: u32,
    pub sent: bool,
    pub output: String,
    pub truncated: bool,
    pub device_error: String,
}

impl Lines {
    pub fn new(lines: Vec<String>, timeout: Duration, settings: Arc<Settings>) -> Self {
        let (current, banner, continued, number, sent, output, truncated, device_error) = Default::default();
        let left = lines.into_iter();
        Self { left, settings, timeout, current, banner, continued, number, sent, output, truncated, device_error }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.current.as_ref().map(|(exec, _)| exec.deadline)
    }

    pub fn due(&self, device: &Device) -> Option<Instant> {
        let (exec, awaits) = self.current.as_ref()?;
        let banner = matches!(awaits, Awaits::PromptOrBanner(_)).then(|| banner_due(exec, device)).flatten();
        banner.into_iter().chain([exec.due(device)]).min()
    }

    /// Returns the outcome, once there is one.
    pub fn advance(&mut self, device: &mut Device, now: Instant) -> Option<Result<(), Fault>> {
        loop {
            let Some((exec, awaits)) = &mut self.current else {
                if !self.begin_line(device, now) {
                    let message = "the lines end inside a banner or an open construct; add the line that closes it";
                    let open = self.banner.is_some() || self.continued;
                    return Some(if open { Err(Fault::new(Code::InputRequired, message)) } else { Ok(()) });
                }
                continue;
            };
            let reply = exec.advance(device, now);
            self.sent |= exec.sent;
            match (reply, *awaits) {
                (Some(reply), Awaits::Echo) if !is_rejection(&reply) => {}
                (Some(reply), _) => {
                    let brought_help = exec.brought_help;
                    if let Err(fault) = self.conclude(reply, brought_help, device) {
                        return Some(Err(fault));
                    }
                }
                (None, Awaits::Echo) if device.is_ready() && device.tracker.is_past_echo() => {}
                (None, Awaits::PromptOrBanner(closer)) if banner_due(exec, device).is_some_and(|due| due <= now) => {
                    self.banner = Some(closer);
                }
                (None, _) => return None,
            }
            self.current = None;
        }
    }

    /// Leaves the console as an exec that timed out would.
    pub fn give_up(&mut self, device: &mut Device, now: Instant) {
        if let Some((mut exec, _)) = self.current.take() {
            self.keep_output(&exec.give_up(device, now).0);
            device.tracker.stop_collecting();
        }
    }

    /// Returns whether there was one.
    fn begin_line(&mut self, device: &mut Device, now: Instant) -> bool {
        let literal = self.banner.is_some() || self.continued;
        let line = loop {
            let Some(line) = self.left.next() else { return false };
            self.number += 1;
            // Enter alone is never harmless, and a comment needs no sending.
            if literal || !(line.trim().is_empty() || line.trim_start().starts_with('!')) {
                break line;
            }
        };
        let awaits = match self.banner {
            Some(Closer::Character(closer)) if !line.contains(closer) => Awaits::Echo,
            Some(Closer::Eof) if line.trim() != "EOF" => Awaits::Echo,
            _ if literal => Awaits::Prompt,
            _ => opened_banner(&line).map_or(Awaits::Prompt, Awaits::PromptOrBanner),
        };
        // At a prompt, Tab asks for completion.
        let command = if self.banner.is_some() { line } else { line.replace('\t', " ") };
        let (timeout, max_output_bytes) = (self.timeout, MAX_OUTPUT_BYTES);
        let request = ExecRequest { command, timeout, interrupt: false, raw: false, max_output_bytes };
        let mut exec = Box::new(Exec::new(request, self.settings.clone(), now));
        if literal {
            exec.send_blind(device, now);
        }
        self.banner.take_if(|_| awaits != Awaits::Echo);
        (self.current, self.continued) = (Some((exec, awaits)), false);
        true
    }

    fn conclude(&mut self, reply: Reply, brought_help: bool, device: &Device) -> Result<(), Fault> {
        let (seen, sent) = (device.tracker.seen(), matches!(&reply.body, Body::Exec(executed) if executed.sent));
        self.continued = sent && seen.sight == Sight::Question && device.tracker.is_continuation(&seen.line);
        if self.continued {
            return Ok(());
        }
        self.keep_output(&reply);
        if let Body::Exec(executed) = reply.body {
            self.device_error = executed.device_error;
        }
        let (code, cause) = match reply.fault {
            _ if brought_help => (
                Code::InvalidArgument,
                "the device took its `?` as a request for help, so it was erased; remove that, or send the line with \
                 send_raw and Ctrl-V (\"\\x16\") before the `?`"
                    .to_owned(),
            ),
            Some(fault) => (fault.code, fault.message),
            None if self.device_error.is_empty() => return Ok(()),
            None => (Code::DeviceError, "the device rejected it; correct it, and see `device_error`".to_owned()),
        };
        Err(Fault::new(code, format!("stopped at line {}: {cause}", self.number)))
    }

    fn keep_output(&mut self, reply: &Reply) {
        if let Body::Exec(executed) = &reply.body {
            let kept = head(&executed.output, MAX_OUTPUT_BYTES - self.output.len());
            self.truncated |= executed.truncated || kept.len() < executed.output.len();
            self.output.push_str(kept);
        }
    }
}

fn banner_due(exec: &Exec, device: &Device) -> Option<Instant> {
    let tracker = &device.tracker;
    let undecided = matches!(tracker.glance().sight, Sight::Prompt(_));
    let echoed = exec.sent && device.is_ready() && tracker.is_past_echo() && !undecided;
    if !echoed {
        return None;
    }
    let said = tracker.output_so_far().map(|(output, _)| output.text).unwrap_or_default();
    let is = |kind, line: &str| tracker.recognition.dialects.is(kind, line);
    if said.lines().any(|line| is(Kind::Error, line) || is(Kind::Refusal, line)) {
        return None;
    }
    let wait = if said.contains("Enter TEXT message") && tracker.line().is_empty() {
        Duration::ZERO
    } else if said.lines().all(|line| line.trim().is_empty() || is(Kind::Log, line)) {
        SILENT_BANNER_WAIT
    } else {
        BANNER_WAIT
    };
    Some(device.silent_since + wait)
}

fn is_rejection(reply: &Reply) -> bool {
    matches!(&reply.body, Body::Exec(executed) if !executed.device_error.is_empty())
}

/// What would end the banner that this line seems to open.
fn opened_banner(line: &str) -> Option<Closer> {
    let mut words = line.split_whitespace().peekable();
    let abbreviates = |word: &str, whole: &str| word.len() >= 3 && whole.starts_with(word);
    match words.next()? {
        verb if abbreviates(verb, "banner") => {
            words.next_if(|word| BANNER_KINDS.iter().any(|kind| abbreviates(word, kind)));
        }
        "header" => _ = (words.next(), words.next_if_eq(&"information")),
        _ => return None,
    }
    let text = words.collect::<Vec<_>>().join(" ");
    let mut characters = text.chars();
    let Some(first) = characters.next() else { return Some(Closer::Eof) };
    (!characters.any(|other| other == first)).then_some(Closer::Character(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_banner_stays_open_unless_its_line_closes_it() {
        for (line, closer) in [
            ("banner motd ^C", Some(Closer::Character('^'))),
            (" banner login #Keep out", Some(Closer::Character('#'))),
            ("header shell information %", Some(Closer::Character('%'))),
            ("ban mot #", Some(Closer::Character('#'))),
            ("bandwidth 100", None),
            ("banner motd", Some(Closer::Eof)),
            ("banner motd #Keep out#", None),
            ("no banner motd", None),
        ] {
            assert_eq!(opened_banner(line), closer, "{line}");
        }
    }
}
