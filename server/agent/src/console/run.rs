//! `RunConsole`.

use std::collections::HashMap;

use eve_iac_api::{ConsoleRunStep, ConsoleRunStepResult, Error, ErrorCode, RunConsoleRequest, RunConsoleResponse};
use eve_iac_engine::{Body, Keys, Pattern, Request, RunRequest, Step, StepResult};
use eve_iac_lab::MAX_STEPS;

use super::caller::{Caller, find};
use super::checks::{self, MAX_LINE_BYTES, MAX_WAIT_MS, invalid};

const MAX_COMPILED_BYTES: usize = 128 << 20;

impl Caller {
    pub async fn run(self, request: RunConsoleRequest) -> Result<RunConsoleResponse, Error> {
        let timeout = checks::duration("timeout_ms", request.timeout_ms, MAX_WAIT_MS)?;
        // Thousands of patterns take a while to compile.
        let steps = tokio::task::spawn_blocking(|| steps(request.steps)).await;
        let steps = steps.map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))??;
        let lab = self.agent.labs.get(request.lab).await?;
        let node = find(&lab, request.node.as_deref())?;
        let run = Request::Run(RunRequest { steps, timeout });
        let answer = self.call(node, request.session_id, request.wake, run).await?;
        let ran = if let Body::Run(ran) = answer.body { ran } else { Default::default() };
        Ok(RunConsoleResponse {
            ok: answer.error.is_none(),
            failed_step: if answer.error.is_none() { -1 } else { ran.steps.len().saturating_sub(1) as i32 },
            error: answer.error,
            node: answer.node,
            steps: ran.steps.into_iter().map(step_result).collect(),
            transcript: ran.transcript,
            truncated: ran.truncated,
            prompt: answer.prompt,
            phase: answer.phase,
            rx_to: answer.rx_to,
            hub_id: answer.hub_id,
            session_id: answer.session_id,
            recovered: answer.recovered,
            elapsed_ms: answer.elapsed_ms,
        })
    }
}

fn step_result(StepResult { ok, found, sent }: StepResult) -> ConsoleRunStepResult {
    ConsoleRunStepResult { ok, r#match: found.text, groups: found.groups, output: found.output, sent }
}

fn steps(steps: Vec<ConsoleRunStep>) -> Result<Vec<Step>, Error> {
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        return Err(invalid(format!("the run has {} steps; give from 1 to {MAX_STEPS}", steps.len())));
    }
    let mut patterns = Patterns::default();
    let numbered = |(number, wire)| {
        step(wire, &mut patterns).map_err(|error| invalid(format!("step {number}: {}", error.message)))
    };
    steps.into_iter().enumerate().map(numbered).collect()
}

fn step(step: ConsoleRunStep, patterns: &mut Patterns) -> Result<Step, Error> {
    const ADVICE: &str = "give each line its own step, or send keys with `send_raw`";
    let send = match (step.send, step.send_secret, step.send_raw) {
        (None, None, None) => None,
        (Some(text), None, None) => checks::line("send", &text, ADVICE).map(|()| Some(Keys::Line(text)))?,
        (None, Some(secret), None) => {
            checks::line("send_secret", &secret, "remove any line end").map(|()| Some(Keys::Secret(secret.into())))?
        }
        (None, None, Some(keys)) if (1..=MAX_LINE_BYTES).contains(&keys.len()) => Some(Keys::Raw(keys)),
        (None, None, Some(_)) => return Err(invalid(format!("give `send_raw` from 1 to {MAX_LINE_BYTES} bytes"))),
        _ => return Err(invalid("give only one of `send`, `send_secret` and `send_raw`")),
    };
    let expect = step.expect.filter(|source| !source.is_empty()).map(|source| patterns.compile(source)).transpose()?;
    if expect.is_none() && send.is_none() {
        return Err(invalid("it does nothing; give it an `expect` or something to send"));
    }
    Ok(Step { expect, send, timeout: checks::timeout(step.timeout_ms, MAX_WAIT_MS)? })
}

/// Most runs expect the same few prompts again and again.
#[derive(Default)]
struct Patterns {
    compiled: HashMap<String, Pattern>,
    bytes: usize,
}

impl Patterns {
    fn compile(&mut self, source: String) -> Result<Pattern, Error> {
        if let Some(pattern) = self.compiled.get(&source) {
            return Ok(pattern.clone());
        }
        let pattern = checks::pattern("expect", &source)?;
        self.bytes += pattern.compiled_bytes();
        if self.bytes > MAX_COMPILED_BYTES {
            return Err(invalid("the run's patterns are too complex together; simplify them, or split the run"));
        }
        self.compiled.insert(source, pattern.clone());
        Ok(pattern)
    }
}
