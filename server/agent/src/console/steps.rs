//! Checks a run's steps, all of them before anything is sent.

use std::collections::HashMap;

use eve_iac_api::{ConsoleRunAnswer, ConsoleRunStep, Error};
use eve_iac_engine::{Answer, Keys, Pattern, Step};
use eve_iac_lab::{MAX_ANSWERS, MAX_LINES, MAX_ON_FAILURE, MAX_REPEATS, MAX_STEPS};
use secrecy::ExposeSecret;

use crate::checks::{self, MAX_LINE_BYTES, MAX_WAIT_MS, invalid};

const MAX_COMPILED_BYTES: usize = 128 << 20;

pub async fn steps(steps: Vec<ConsoleRunStep>, max_pattern_bytes: usize) -> Result<Vec<Step>, Error> {
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        return Err(invalid(format!("the run has {} steps; give from 1 to {MAX_STEPS}", steps.len())));
    }
    if steps
        .iter()
        .flat_map(|step| std::iter::once(step).chain(&step.on_failure))
        .map(|step| step.send_lines.len())
        .sum::<usize>()
        > MAX_LINES
    {
        return Err(invalid(format!("the run has more than {MAX_LINES} `send_lines`; split it")));
    }
    let mut patterns = Patterns { max_source_bytes: max_pattern_bytes, ..Patterns::default() };
    let mut checked = Vec::new();
    for (number, wire) in steps.into_iter().enumerate() {
        let numbered = |error: Error| Error { message: format!("step {number}: {}", error.message), ..error };
        checked.push(step_with_on_failure(wire, &mut patterns).await.map_err(numbered)?);
    }
    Ok(checked)
}

async fn step_with_on_failure(mut wire: ConsoleRunStep, patterns: &mut Patterns) -> Result<Step, Error> {
    let on_failure = std::mem::take(&mut wire.on_failure);
    let mut checked = step(wire, patterns).await?;
    if on_failure.len() > MAX_ON_FAILURE || on_failure.iter().any(|inner| !inner.on_failure.is_empty()) {
        return Err(invalid(format!("give {MAX_ON_FAILURE} `on_failure` steps at most, with none of their own")));
    }
    for inner in on_failure {
        checked.on_failure.push(step(inner, patterns).await?);
    }
    Ok(checked)
}

async fn step(step: ConsoleRunStep, patterns: &mut Patterns) -> Result<Step, Error> {
    let lines = (!step.send_lines.is_empty()).then_some(Keys::Lines(step.send_lines));
    let others = [step.send_raw.map(Keys::Raw), lines, step.send_break.then_some(Keys::Break)];
    let send = one_of(line_or_secret(step.send, step.send_secret).chain(others.into_iter().flatten()))?;
    let expect = match step.expect.filter(|source| !source.is_empty()) {
        Some(source) => Some(patterns.compile(source).await?),
        None => None,
    };
    if expect.is_none() && send.is_none() {
        return Err(invalid("it does nothing; give it an `expect` or something to send"));
    }
    if expect.is_none() && (step.optional || !step.answers.is_empty()) {
        return Err(invalid("`answers` and `optional` apply while a step waits; give it an `expect`"));
    }
    if step.strict && !matches!(send, Some(Keys::Lines(_))) {
        return Err(invalid("`strict` applies to lines; give the step `send_lines`, or leave it out"));
    }
    if step.answers.len() > MAX_ANSWERS {
        return Err(invalid(format!("give {MAX_ANSWERS} `answers` at most")));
    }
    let mut answers = Vec::new();
    for wire in step.answers {
        answers.push(answer(wire, patterns).await?);
    }
    Ok(Step {
        expect,
        answers,
        send,
        timeout: checks::timeout(step.timeout_ms, MAX_WAIT_MS)?,
        optional: step.optional,
        strict: step.strict,
        on_failure: Vec::new(),
    })
}

async fn answer(answer: ConsoleRunAnswer, patterns: &mut Patterns) -> Result<Answer, Error> {
    let (expect, max) = (answer.expect.filter(|source| !source.is_empty()), answer.max.unwrap_or(0).max(1));
    match (expect, one_of(line_or_secret(answer.send, answer.send_secret))?) {
        _ if max > MAX_REPEATS => Err(invalid(format!("an answer's `max` is {max}; give {MAX_REPEATS} or less"))),
        (Some(expect), Some(send)) => Ok(Answer { expect: patterns.compile(expect).await?, send, max }),
        _ => Err(invalid("give each answer an `expect`, and `send` or `send_secret`")),
    }
}

fn line_or_secret(line: Option<String>, secret: Option<String>) -> impl Iterator<Item = Keys> {
    line.map(Keys::Line).into_iter().chain(secret.map(|secret| Keys::Secret(secret.into())))
}

fn one_of(mut given: impl Iterator<Item = Keys>) -> Result<Option<Keys>, Error> {
    let keys = given.next();
    let line = |field: &str, text: &str, advice| checks::line(field, text, &['\t'], advice);
    match &keys {
        _ if given.next().is_some() => return Err(invalid("it sends in two ways; give each a step of its own")),
        Some(Keys::Line(text)) => line("send", text, "use `send_lines` for several, and `send_raw` for keys")?,
        Some(Keys::Secret(secret)) => line("send_secret", secret.expose_secret(), "remove any line end")?,
        Some(Keys::Lines(lines)) => {
            let check =
                |(place, text): (usize, &String)| line(&format!("send_lines[{place}]"), text, "remove any line end");
            lines.iter().enumerate().try_for_each(check)?;
        }
        Some(Keys::Raw(keys)) if !(1..=MAX_LINE_BYTES).contains(&keys.len()) => {
            return Err(invalid(format!("give `send_raw` from 1 to {MAX_LINE_BYTES} bytes")));
        }
        _ => {}
    }
    Ok(keys)
}

/// Most runs expect the same few prompts again and again.
#[derive(Default)]
struct Patterns {
    compiled: HashMap<String, Pattern>,
    bytes: usize,
    max_source_bytes: usize,
}

impl Patterns {
    async fn compile(&mut self, source: String) -> Result<Pattern, Error> {
        if let Some(pattern) = self.compiled.get(&source) {
            return Ok(pattern.clone());
        }
        let pattern = checks::pattern("expect", &source, self.max_source_bytes).await?;
        self.bytes += pattern.compiled_bytes();
        if self.bytes > MAX_COMPILED_BYTES {
            return Err(invalid("the run's patterns are too complex together; simplify them, or split the run"));
        }
        self.compiled.insert(source, pattern.clone());
        Ok(pattern)
    }
}
