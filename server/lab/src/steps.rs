//! The steps of a dialogue, in a run file or in a node's `login`.

use std::time::Duration;

use eve_iac_engine::{Answer, Keys, Step};

use crate::error::LabError;
use crate::patterns::Patterns;
use crate::settings::{refuse_controls, whole_number};
use crate::spelling::{self, ANSWER_KEYS, STEP_KEYS};
use crate::yaml::{self, Entry, Kind, Value};

/// The most steps in one run.
pub const MAX_STEPS: usize = 10_000;
/// The most answers in one step, and the most times that one is given.
pub const MAX_ANSWERS: usize = 32;
pub const MAX_REPEATS: u32 = 1000;
/// The most steps in one `on_failure`.
pub const MAX_ON_FAILURE: usize = 32;
/// The most `send_lines` in one run.
pub const MAX_LINES: usize = 100_000;
pub(crate) const MAX_TIMEOUT_MS: u32 = 600_000;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
pub(crate) const EXAMPLE: &str = "- {expect: \"Router>\", send: enable}";

/// What differs between the two places.
pub(crate) trait Surroundings {
    fn text(&self, entry: &Entry) -> Result<String, LabError>;
    fn variable(&self, entry: &Entry) -> Result<String, LabError>;
    fn file(&self, entry: &Entry) -> Result<String, LabError>;
}

pub(crate) struct StepReader<'a, 'file> {
    pub surroundings: &'a dyn Surroundings,
    pub patterns: &'a mut Patterns<'file>,
    pub lines: usize,
}

impl StepReader<'_, '_> {
    /// Each step, beside what it was read from.
    pub fn read_list<'v>(&mut self, list: &'v Entry) -> Result<Vec<(&'v Value, Step)>, LabError> {
        match &list.value.kind {
            Kind::List(items) if items.len() > MAX_STEPS => {
                Err(list.error(format!("has more than {MAX_STEPS} steps; split the file")))
            }
            Kind::List(items) if !items.is_empty() => items.iter().map(|item| Ok((item, self.step(item)?))).collect(),
            _ => Err(list.error(format!("must list at least one step; add lines such as {EXAMPLE}"))),
        }
    }

    fn step(&mut self, item: &Value) -> Result<Step, LabError> {
        let entries = mapping(item, "a step", STEP_KEYS)?;
        let mut step = Step { send: self.keys(entries)?, timeout: DEFAULT_TIMEOUT, ..Step::default() };
        for entry in entries {
            match &*entry.key {
                "expect" => step.expect = Some(self.patterns.compile(entry, entry.text()?.to_owned())?),
                "answers" => step.answers = self.answers(entry)?,
                "optional" => step.optional = flag(entry)?,
                "strict" => step.strict = flag(entry)?,
                "on_failure" => step.on_failure = self.on_failure(entry)?,
                "timeout_ms" => step.timeout = timeout(entry)?,
                _ => {}
            }
        }
        if let Some(entry) = yaml::get(entries, "strict").filter(|_| !matches!(step.send, Some(Keys::Lines(_)))) {
            return Err(entry.error("applies to lines; give the step `send_lines` or `send_file`, or remove it"));
        }
        let waiting = entries.iter().find(|entry| matches!(&*entry.key, "answers" | "optional"));
        match (&step.expect, waiting, &step.send) {
            (None, Some(entry), _) => Err(entry.error("applies while a step waits; give the step an `expect`")),
            (None, _, None) => {
                Err(LabError::at(item.line, "the step is empty; give it `expect` or `send`, or remove it"))
            }
            _ => Ok(step),
        }
    }

    fn on_failure(&mut self, entry: &Entry) -> Result<Vec<Step>, LabError> {
        let items = if let Kind::List(items) = &entry.value.kind { &items[..] } else { &[] };
        let nested = items.iter().find_map(|item| yaml::get(item.entries()?, "on_failure"));
        if let Some(nested) = nested {
            return Err(nested.error("cannot stand inside another; remove it, or make the step `optional`"));
        }
        if items.len() > MAX_ON_FAILURE {
            return Err(entry.error(format!("has more than {MAX_ON_FAILURE} steps; use `send_lines` for many lines")));
        }
        Ok(self.read_list(entry)?.into_iter().map(|(_, step)| step).collect())
    }

    fn answers(&mut self, entry: &Entry) -> Result<Vec<Answer>, LabError> {
        match &entry.value.kind {
            Kind::List(items) if items.len() <= MAX_ANSWERS => items.iter().map(|item| self.answer(item)).collect(),
            _ => Err(entry.error(format!("must list {MAX_ANSWERS} answers at most, each such as {EXAMPLE}"))),
        }
    }

    fn answer(&mut self, item: &Value) -> Result<Answer, LabError> {
        let entries = mapping(item, "an answer", ANSWER_KEYS)?;
        let (Some(expect), Some(send)) = (yaml::get(entries, "expect"), self.keys(entries)?) else {
            return Err(LabError::at(
                item.line,
                "an answer needs `expect`, and `send` or `send_secret`; add what it lacks",
            ));
        };
        let max = yaml::get(entries, "max").map_or(Ok(1), |entry| {
            let max = whole_number(entry.text()?).filter(|max| (1..=MAX_REPEATS).contains(max));
            max.ok_or_else(|| entry.error(format!("is not valid; write a whole number from 1 to {MAX_REPEATS}")))
        })?;
        Ok(Answer { expect: self.patterns.compile(expect, expect.text()?.to_owned())?, send, max })
    }

    fn keys(&mut self, entries: &[Entry]) -> Result<Option<Keys>, LabError> {
        let mut senders = entries.iter().filter(|entry| entry.key.starts_with("send"));
        let Some(entry) = senders.next() else { return Ok(None) };
        if let Some(second) = senders.next() {
            return Err(second.error(format!("cannot share a step with `{}`; give each a step of its own", entry.key)));
        }
        let around = self.surroundings;
        Ok(match &*entry.key {
            "send" => Some(Keys::Line(line(entry, around.text(entry)?)?)),
            "send_secret" => Some(Keys::Secret(line(entry, around.text(entry)?)?.into())),
            "send_secret_env" => Some(Keys::Secret(around.variable(entry)?.into())),
            "send_raw" => Some(Keys::Raw(around.text(entry)?)),
            "send_break" => flag(entry)?.then_some(Keys::Break),
            "send_file" => Some(self.lines(entry, &around.file(entry)?)?),
            _ => Some(self.lines(entry, &self.joined(entry)?)?),
        })
    }

    /// `send_lines` is a block of text, or a list.
    fn joined(&self, entry: &Entry) -> Result<String, LabError> {
        let Kind::List(items) = &entry.value.kind else { return self.surroundings.text(entry) };
        let item = |value: &Value| {
            let entry = Entry { key: entry.key.clone(), line: value.line, value: value.clone() };
            Ok(line(&entry, self.surroundings.text(&entry)?)? + "\n")
        };
        items.iter().map(item).collect()
    }

    fn lines(&mut self, entry: &Entry, text: &str) -> Result<Keys, LabError> {
        self.lines += text.lines().count();
        if text.trim().is_empty() || self.lines > MAX_LINES {
            return Err(entry.error(format!("must have a line to send, and a run {MAX_LINES} at most")));
        }
        if let Some(place) = text.lines().position(|line| line.contains(|key: char| key.is_control() && key != '\t')) {
            let advice = "remove it, or if it delimits a banner, use a printable character";
            return Err(entry.error(format!("has a control character in its line {}; {advice}", place + 1)));
        }
        Ok(Keys::Lines(text.lines().map(str::to_owned).collect()))
    }
}

fn mapping<'v>(item: &'v Value, what: &str, keys: &[&str]) -> Result<&'v [Entry], LabError> {
    let entries =
        item.entries().ok_or_else(|| LabError::at(item.line, format!("{what} must be a mapping; write {EXAMPLE}")))?;
    spelling::refuse_unknown(entries, keys).map(|()| entries)
}

fn line(entry: &Entry, text: String) -> Result<String, LabError> {
    refuse_controls(entry, &text, &['\t'], "send several lines with `send_lines`, and other keys with `send_raw`")?;
    Ok(text)
}

fn flag(entry: &Entry) -> Result<bool, LabError> {
    entry.flag_in(entry.text()?)
}

fn timeout(entry: &Entry) -> Result<Duration, LabError> {
    match whole_number(entry.text()?) {
        Some(0) => Ok(DEFAULT_TIMEOUT),
        Some(millis @ ..=MAX_TIMEOUT_MS) => Ok(Duration::from_millis(millis.into())),
        _ => Err(entry.error(format!("is not valid; write a whole number of milliseconds, at most {MAX_TIMEOUT_MS}"))),
    }
}
