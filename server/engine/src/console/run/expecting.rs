//! A step's wait for its own pattern, and for the questions that it knows how to answer meanwhile.
//!
//! Each pattern has a reader of its own over the same bytes. An answer is typed only for a question that the device is
//! still waiting at, because it would otherwise go to whatever has come since. So nothing is met while a reader is behind.

use std::time::Instant;

use crate::console::reader::Reader;
use crate::device::{Device, Shown};
use crate::{Answer, Found, Pattern, Step};

pub struct Expecting {
    pub own: Reader,
    /// One for each answer that is not used up.
    questions: Vec<Question>,
}

struct Question {
    /// That of its answer in the step.
    place: usize,
    pattern: Pattern,
    reader: Reader,
    /// Where the line starts at which the device waited, until the text above it has been searched.
    waits_at: Option<u64>,
}

pub enum Met {
    Own(Found),
    /// The place of its answer in the step.
    Question(usize),
}

impl Question {
    fn catch_up(&mut self, device: &Device, now: Instant) {
        self.reader.catch_up(device, now);
        // The answer to an old question would go to whatever the device waits at now.
        if let Some(line) = self.waits_at.take_if(|_| !self.reader.is_behind(device))
            && self.reader.found(device, true, now).is_some_and(|found| found.end <= line)
        {
            self.reader = Reader::new(&self.pattern, false, line, device);
            self.reader.catch_up(device, now);
        }
    }
}

impl Expecting {
    pub fn new(own: &Pattern, answers: &[Answer], from: u64, device: &Device) -> Self {
        let waits_at = device.latest_seq().filter(|_| !matches!(device.latest(), Shown::Nothing | Shown::Booting));
        let question = |(place, answer): (usize, &Answer)| {
            let reader = Reader::new(&answer.expect, false, from, device);
            Question { place, pattern: answer.expect.clone(), reader, waits_at }
        };
        let questions = answers.iter().enumerate().filter(|(_, answer)| answer.max > 0).map(question).collect();
        Self { own: Reader::new(own, false, from, device), questions }
    }

    pub fn readers(&self) -> impl Iterator<Item = &Reader> {
        self.questions.iter().map(|question| &question.reader).chain([&self.own])
    }

    pub fn due(&self, device: &Device) -> Option<Instant> {
        let questions = self.questions.iter().filter(|_| device.is_ready()).map(|question| &question.reader);
        questions.chain([&self.own]).filter_map(|reader| reader.due(device)).min()
    }

    /// A question that other matches have followed is no longer being asked. Of two that end together, the longer wins.
    pub fn met(&mut self, device: &Device, out_of_time: bool, now: Instant) -> Option<Met> {
        self.own.catch_up(device, now);
        self.questions.iter_mut().for_each(|question| question.catch_up(device, now));
        if self.readers().any(|reader| reader.is_behind(device)) {
            return None;
        }
        let asked = self.questions.iter();
        let asked = asked.filter_map(|question| Some((question.place, question.reader.found(device, false, now)?)));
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

/// A search of the text from one byte on for anything that some steps may begin with.
pub struct Cue {
    from: u64,
    /// The patterns that have not been tried.
    patterns: Vec<Pattern>,
    pub reader: Option<Reader>,
}

impl Cue {
    pub fn new<'a>(steps: impl Iterator<Item = &'a Step>, from: u64) -> Self {
        let mut patterns = Vec::new();
        for step in steps {
            patterns.extend(step.patterns().cloned());
            if !step.optional {
                break;
            }
        }
        Self { from, patterns, reader: None }
    }

    /// `None` while the search is behind.
    pub fn shows(&mut self, device: &Device, now: Instant) -> Option<bool> {
        loop {
            if let Some(reader) = &mut self.reader {
                reader.catch_up(device, now);
                if reader.is_behind(device) {
                    return None;
                }
                if reader.found(device, true, now).is_some() {
                    return Some(true);
                }
            }
            let Some(pattern) = self.patterns.pop() else { return Some(false) };
            self.reader = Some(Reader::new(&pattern, false, self.from, device));
        }
    }
}
