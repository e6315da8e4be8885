//! `ExecConsole` and `CollectConsoleCommand`.

use std::ops::RangeInclusive;

use eve_iac_api::{CollectConsoleCommandRequest, Error, ExecConsoleRequest, ExecResult};
use eve_iac_engine::{Body, CollectRequest, ExecRequest, Executed, Request};

use super::call::Answer;
use crate::caller::{Caller, find};
use crate::checks::{self, MAX_EXEC_MS, MAX_LASTING_MS};

const CHOSEN_ID_LENGTHS: RangeInclusive<usize> = 16..=128;

impl Caller {
    pub async fn exec(mut self, mut request: ExecConsoleRequest) -> Result<ExecResult, Error> {
        let exec = checked(&mut request, false)?;
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        self = self.with_overrides_on(node, request.prompt.take(), request.dialect.take()).await?;
        Ok(self.call(node, request.session_id, request.wake, Request::Exec(exec)).await?.into())
    }

    pub async fn collect(self, request: CollectConsoleCommandRequest) -> Result<ExecResult, Error> {
        let collect = CollectRequest {
            command_id: checks::command_id("command_id", request.command_id)?,
            timeout: checks::timeout(request.timeout_ms, MAX_LASTING_MS)?,
            raw: request.raw,
            max_output_bytes: checks::output_bytes(request.max_output_bytes)?,
        };
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        Ok(self.call(node, request.session_id, false, Request::Collect(collect)).await?.into())
    }
}

/// Takes the engine's part out of a request.
pub fn checked(request: &mut ExecConsoleRequest, follow: bool) -> Result<ExecRequest, Error> {
    let command = command(request.command.take(), request.interrupt)?;
    if follow && request.raw {
        return Err(checks::invalid("output that is followed is text; leave `raw` out, or use `console watch --raw`"));
    }
    let only = request.interrupt_command_id.take().map(|id| checks::command_id("interrupt_command_id", Some(id)));
    if only.is_some() && !(request.interrupt && command.is_empty()) {
        return Err(checks::invalid("`interrupt_command_id` only aborts; set `interrupt`, and give no `command`"));
    }
    let timeout = checks::timeout(request.timeout_ms, if follow { MAX_LASTING_MS } else { MAX_EXEC_MS });
    let advice = if follow { "" } else { ", or follow the command, as `exec --follow` does" };
    Ok(ExecRequest {
        command,
        timeout: timeout.map_err(|error| Error { message: error.message + advice, ..error })?,
        interrupt: request.interrupt,
        raw: request.raw,
        max_output_bytes: checks::output_bytes(request.max_output_bytes)?,
        again: request.again,
        interrupt_only: only.transpose()?,
        follow,
        command_id: request.command_id.take().filter(|id| !id.is_empty()).map(chosen_id).transpose()?,
        only_print: request.only_print,
        ..ExecRequest::default()
    })
}

/// Its prefix keeps it apart from the agent's own ids.
fn chosen_id(id: String) -> Result<String, Error> {
    let is_random = |rest: &str| {
        CHOSEN_ID_LENGTHS.contains(&rest.len()) && rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    if id.strip_prefix("own_").is_some_and(is_random) {
        return Ok(id);
    }
    Err(checks::invalid("`command_id` is not valid; give `own_` and then a fresh UUID, or leave it out"))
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
            dialect: executed.dialect,
            command: String::new(),
            only_prints: executed.execution.as_ref().is_some_and(|execution| execution.only_prints),
            command_id: executed.execution.map(|execution| execution.id.clone()).unwrap_or_default(),
        }
    }
}
