//! `ExecConsole`.

use eve_iac_api::{Error, ExecConsoleRequest, ExecResult};
use eve_iac_engine::{Body, ExecRequest, Executed, Request};

use super::call::Answer;
use crate::caller::{Caller, find};
use crate::checks::{self, MAX_EXEC_MS};

impl Caller {
    pub async fn exec(self, request: ExecConsoleRequest) -> Result<ExecResult, Error> {
        let exec = ExecRequest {
            command: command(request.command, request.interrupt)?,
            timeout: checks::timeout(request.timeout_ms, MAX_EXEC_MS)?,
            interrupt: request.interrupt,
            raw: request.raw,
            max_output_bytes: checks::output_bytes(request.max_output_bytes)?,
        };
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        Ok(self.call(node, request.session_id, request.wake, Request::Exec(exec)).await?.into())
    }
}

pub fn command(text: Option<String>, may_be_empty: bool) -> Result<String, Error> {
    let text = text.filter(|text| !text.trim_matches(' ').is_empty()).unwrap_or_default();
    checks::line("command", &text, &[], "send each line by itself, or use a run")?;
    if text.is_empty() && !may_be_empty {
        return Err(checks::invalid("`command` is empty; give one, or use a run to send Enter alone"));
    }
    Ok(text)
}

impl From<Answer> for ExecResult {
    fn from(answer: Answer) -> Self {
        let executed = match answer.body {
            Body::Exec(executed) => executed,
            _ => Executed { rx_from: answer.rx_to, ..Executed::default() },
        };
        Self {
            ok: answer.error.is_none(),
            error: answer.error,
            node: answer.node,
            output: executed.output,
            prompt: answer.prompt,
            phase: answer.phase,
            rx_from: executed.rx_from,
            rx_to: answer.rx_to,
            hub_id: answer.hub_id,
            session_id: answer.session_id,
            recovered: answer.recovered,
            sent: executed.sent,
            resumed: executed.resumed,
            truncated: executed.truncated,
            device_error: executed.device_error,
            prompt_guessed: executed.prompt_guessed,
            elapsed_ms: answer.elapsed_ms,
            raw_output: executed.raw_output,
        }
    }
}
