//! `RunConsole`.

use eve_iac_api::{ConsoleRemark, ConsoleRunStepResult, Error, RunConsoleRequest, RunConsoleResponse};
use eve_iac_engine::{Body, Request, RunRequest, StepResult};

use super::steps::steps;
use crate::caller::{Caller, find};
use crate::checks::{self, MAX_WAIT_MS};

impl Caller {
    pub async fn run(mut self, mut request: RunConsoleRequest) -> Result<RunConsoleResponse, Error> {
        let timeout = checks::duration("timeout_ms", request.timeout_ms, MAX_WAIT_MS)?;
        self.access.may_write()?;
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        self.check_rights(node).await?;
        self = self.with_overrides(request.prompt.take(), request.dialect.take()).await?;
        let steps = steps(request.steps, self.agent.config.limits.pattern_bytes).await?;
        let run = Request::Run(RunRequest { steps, timeout, only_if_cued: false });
        let mut answer = self.call(node, request.session_id, request.wake, run).await?;
        let mut ran = if let Body::Run(ran) = answer.body { ran } else { Default::default() };
        let failed = ran.steps.last_mut().filter(|step| step.failed_line > 0);
        if let Some((error, step)) = answer.error.as_mut().zip(failed) {
            // The error quotes a line, and errors end up in the logs of builds.
            error.message = format!("{}: {}", answer.node, lab.secrets().hide_in(&error.message));
            step.failed_text = lab.secrets().hide_in(&step.failed_text);
        }
        let last = ran.steps.last();
        Ok(RunConsoleResponse {
            failed_line: last.map_or(0, |step| step.failed_line),
            device_error: last.map(|step| step.device_error.clone()).unwrap_or_default(),
            failed_text: last.map(|step| step.failed_text.clone()).unwrap_or_default(),
            remarks: remarks(&ran.steps),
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

fn step_result(result: StepResult) -> ConsoleRunStepResult {
    let StepResult { ok, found, sent, skipped, answered, device_error, failed_line, failed_text, .. } = result;
    let (r#match, groups, output) = (found.text, found.groups, found.output);
    ConsoleRunStepResult {
        ok,
        r#match,
        groups,
        output,
        sent,
        skipped,
        answered,
        device_error,
        failed_line,
        failed_text,
    }
}

fn remarks(steps: &[StepResult]) -> Vec<ConsoleRemark> {
    let numbered = (0..).zip(steps).flat_map(|(step, result)| result.remarks.iter().map(move |remark| (step, remark)));
    numbered.map(|(step, remark)| ConsoleRemark { line: remark.line, text: remark.text.clone(), step }).collect()
}
