//! `ExecConsoleAll`, and what it shares with `ExecConsoleMany`: several commands in one turn.

use eve_iac_api::{Error, ErrorCode, ExecConsoleAllRequest, ExecConsoleAllResponse, ExecResult};
use eve_iac_engine::{ExecRequest, Reply, Request};
use eve_iac_lab::Node;

use super::call::Answer;
use super::exec;
use crate::caller::{Caller, find};
use crate::checks::{self, MAX_EXEC_MS, invalid};
use crate::wire;

const MAX_COMMANDS: usize = 256;

impl Caller {
    pub async fn exec_all(mut self, request: ExecConsoleAllRequest) -> Result<ExecConsoleAllResponse, Error> {
        let commands = checked(request.commands)?;
        let limits = ExecRequest {
            timeout: checks::timeout(request.timeout_ms, MAX_EXEC_MS)?,
            max_output_bytes: checks::output_bytes(request.max_output_bytes)?,
            only_print: request.only_print,
            stops_at_rejection: true,
            ..ExecRequest::default()
        };
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        self = self.with_overrides_on(node, request.prompt, request.dialect).await?;
        let answer = self.call(node, request.session_id, request.wake, request_for(&commands, limits)).await?;
        let (session_id, recovered) = (answer.session_id.clone(), answer.recovered);
        let results = results(answer, &commands, node);
        let error = results.last().and_then(|last| stop_at(last, results.len(), commands.len()));
        Ok(ExecConsoleAllResponse { ok: error.is_none(), error, results, session_id, recovered })
    }
}

pub fn checked(commands: Vec<String>) -> Result<Vec<String>, Error> {
    if !(1..=MAX_COMMANDS).contains(&commands.len()) {
        return Err(invalid(format!("there are {} `commands`; give from 1 to {MAX_COMMANDS}", commands.len())));
    }
    commands.into_iter().map(|command| exec::command(Some(command), false)).collect()
}

pub fn request_for(commands: &[String], limits: ExecRequest) -> Request {
    let mut commands = commands.iter().cloned();
    Request::Exec(ExecRequest { command: commands.next().unwrap_or_default(), later: commands.collect(), ..limits })
}

/// One for each command up to the one at which the call ended.
pub fn results(mut last: Answer, commands: &[String], node: &Node) -> Vec<ExecResult> {
    let earlier = std::mem::take(&mut last.earlier);
    let of_earlier = |reply: Reply| Answer {
        error: None,
        node: last.node.clone(),
        prompt: reply.prompt,
        phase: wire::phase(reply.phase),
        rx_to: reply.rx_to,
        hub_id: last.hub_id.clone(),
        session_id: last.session_id.clone(),
        body: reply.body,
        earlier: Vec::new(),
        ..last
    };
    let earlier: Vec<_> = earlier.into_iter().map(of_earlier).collect();
    let named =
        |(answer, command): (Answer, &String)| ExecResult { command: node.secrets.0.hide_in(command), ..answer.into() };
    earlier.into_iter().chain([last]).zip(commands).map(named).collect()
}

/// Why the call has failed, if it has, given its last result.
fn stop_at(last: &ExecResult, number: usize, count: usize) -> Option<Error> {
    let error = match &last.error {
        Some(error) => error.clone(),
        None if !last.device_error.is_empty() => {
            let message =
                format!("the device rejected it, so correct it and send the rest again: {}", last.device_error);
            Error::new(ErrorCode::DeviceError, message)
        }
        None if number < count => cut_off(),
        None => return None,
    };
    Some(Error { message: format!("at command {number} of {count}: {}", error.message), ..error })
}

/// The call ended between two commands, though neither had failed.
pub fn cut_off() -> Error {
    let message =
        "an abort key or a lost connection ended the call, so its later commands were not sent; send those again";
    Error { recoverable: false, ..Error::new(ErrorCode::Interrupted, message) }
}
