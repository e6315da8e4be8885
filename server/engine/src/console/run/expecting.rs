//! A step's wait for its own pattern, and for the questions that it knows how to answer meanwhile.
//!
//! Each pattern has a reader of its own over the same bytes. An answer is typed only for a question that the device is
//! still waiting at, because it would otherwise go to whatever has come since.

use std::time::Instant;

use crate::console::reader::Reader;
use crate::device::{Device, Shown};
use crate::{Answer, Found, Pattern, Step};

pub struct Expecting {
    pub own: Reader,
    /// For each answer that is not used up: its place in the step, and its reader.
    questions: Vec<(usize, Reader)>,
}

pub enum Met {
    Own(Found),
    /// The place of its answer in the step.
    Question(usize),
}

impl Expecting {
    pub fn new(own: &Pattern, answers: &[Answer], from: u64, device: &Device, now: Instant) -> Self {
        let waits_at = device.latest_seq().filter(|_| !matches!(device.latest(), Shown::Nothing | Shown::Booting));
        // The answer to an old question would go to whatever the device waits at now.
        let question = |pattern| {
            let reader = Reader::new(pattern, false, from, device, now);
            let is_old = |line: &u64| reader.found(device, true, now).is_some_and(|found| found.end <= *line);
            waits_at.filter(is_old).map_or(reader, |line| Reader::new(pattern, false, line, device, now))
        };
        let left = answers.iter().enumerate().filter(|(_, answer)| answer.max > 0);
        let questions = left.map(|(place, answer)| (place, question(&answer.expect))).collect();
        Self { own: Reader::new(own, false, from, device, now), questions }
    }

    pub fn push(&mut self, bytes: &[u8], now: Instant) {
        self.own.push(bytes, now);
        for (_, reader) in &mut self.questions {
            reader.push(bytes, now);
        }
    }

    pub fn due(&self, device: &Device) -> Option<Instant> {
        let questions = self.questions.iter().filter(|_| device.is_ready()).map(|(_, reader)| reader);
        questions.chain([&self.own]).filter_map(|reader| reader.due(device)).min()
    }

    /// A question that other matches have followed is no longer being asked. Of two that end together, the longer wins.
    pub fn met(&self, device: &Device, out_of_time: bool, now: Instant) -> Option<Met> {
        let asked =
            self.questions.iter().filter_map(|(place, reader)| Some((*place, reader.found(device, false, now)?)));
        let asked = asked.rev().max_by_key(|(_, found)| (found.end, found.text.len()));
        match (self.own.found(device, out_of_time, now), asked) {
            (Some(own), Some((place, asked))) if own.end == asked.end && own.text.len() < asked.text.len() => {
                device.is_ready().then_some(Met::Question(place))
            }
            (Some(own), _) => Some(Met::Own(own)),
            (None, asked) => asked.filter(|_| device.is_ready() && !out_of_time).map(|(place, _)| Met::Question(place)),
        }
    }
}

/// Whether the text from byte `from` on holds something that these steps may begin with.
pub fn is_cued<'a>(steps: impl Iterator<Item = &'a Step>, from: u64, device: &Device, now: Instant) -> bool {
    let shows = |pattern| Reader::new(pattern, false, from, device, now).found(device, true, now).is_some();
    for step in steps {
        if step.expect.iter().chain(step.answers.iter().map(|answer| &answer.expect)).any(shows) {
            return true;
        }
        if !step.optional {
            break;
        }
    }
    false
}
