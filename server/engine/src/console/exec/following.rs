//! Passes a command's output on while it runs.
//!
//! A command that is refused for lack of privilege is sent once more, and that refusal is not its output. So the first
//! lines are withheld for as long as they may be one.

use std::sync::Arc;

use super::{Exec, ExecStage};
use crate::Phase;
use crate::console::{Body, Event, Reply};
use crate::device::{Device, Ended, Lines, Shown};
use crate::dialect::Kind;

/// A refusal is shorter than this.
const MAX_WITHHELD_BYTES: usize = 1024;

#[derive(Default)]
pub struct Following {
    lines: Lines,
    /// How many bytes of output have been passed on, or told as lost.
    passed: u64,
    has_told_id: bool,
    may_be_refused: bool,
}

impl Exec {
    /// What to tell a caller who follows. `last` is the reply, if there is one now.
    pub fn take_events(&mut self, last: Option<&Reply>, device: &mut Device) -> Vec<Event> {
        let Some(following) = &mut self.following else { return Vec::new() };
        let mut events = Vec::new();
        let Some(execution) = self.execution.as_ref().filter(|_| self.has_sent) else { return events };
        if !std::mem::replace(&mut following.has_told_id, true) {
            events.push(Event::Sent(execution.id.clone()));
        }
        if matches!(self.stage, ExecStage::Running | ExecStage::AskingHelp(_)) {
            following.lines.append(device.take_lines());
        }
        match last {
            Some(Reply { body: Body::Exec(executed), rx_to, .. })
                if following.passed == 0 && following.lines.is_empty() =>
            {
                following.lines.earlier.clone_from(&executed.output);
                if executed.truncated {
                    following.lines.lost =
                        (rx_to - executed.rx_from).saturating_sub(executed.output.len() as u64).max(1);
                }
            }
            Some(_) => {}
            None if following.passed == 0 && following.may_be_refused && is_like_refusal(&following.lines, device) => {
                return events;
            }
            None => {}
        }
        following.pass_on(&mut events);
        events
    }

    /// The command is about to be typed.
    pub(super) fn note_attempt(&mut self, device: &Device) {
        let may_be_refused = self.request.follow
            && matches!(device.believed(), Shown::Prompt(prompt) if prompt.phase == Phase::User)
            && self.may_escalate(device);
        if let Some(following) = &mut self.following {
            following.may_be_refused = may_be_refused;
        }
    }

    pub(super) fn take_ended(&mut self, device: &mut Device) -> Option<Ended> {
        let mut ended = device.take_ended()?;
        if let Some(following) = &mut self.following {
            following.lines.append(std::mem::take(&mut ended.last_lines));
        }
        Some(ended)
    }

    pub(super) fn take_lines_so_far(&mut self, device: &mut Device) {
        if let Some(following) = &mut self.following {
            following.lines.append(device.take_lines_so_far());
        }
    }

    pub(super) fn drop_withheld_lines(&mut self) {
        if let Some(following) = self.following.as_mut().filter(|following| following.passed == 0) {
            following.lines = Lines::default();
        }
    }
}

impl Following {
    fn pass_on(&mut self, events: &mut Vec<Event>) {
        let Lines { earlier, lost, text } = std::mem::take(&mut self.lines);
        events.extend(self.data(&earlier, true));
        if lost > 0 {
            events.push(Event::Gap { seq: self.passed, end: self.passed + lost });
            self.passed += lost;
        }
        events.extend(self.data(&text, false));
    }

    fn data(&mut self, text: &str, replayed: bool) -> Option<Event> {
        let seq = self.passed;
        self.passed += text.len() as u64;
        (!text.is_empty()).then(|| Event::Data { seq, bytes: Arc::from(text.as_bytes()), replayed })
    }
}

fn is_like_refusal(lines: &Lines, device: &Device) -> bool {
    let dialects = device.platform().dialects();
    let is_part = |line: &str| {
        line.trim_matches([' ', '^']).is_empty() || dialects.is(Kind::Refusal, line) || dialects.is(Kind::Error, line)
    };
    lines.text.len() <= MAX_WITHHELD_BYTES && lines.text.lines().all(is_part)
}
