//! `console exec --follow`.

use std::io::{IsTerminal, stdout};
use std::pin::pin;
use std::time::Duration;

use eve_iac_api::{Error, ErrorCode, ExecConsoleRequest, ExecResult, FollowConsoleExecResponse};
use eve_iac_client::Client;
use serde_json::json;
use tokio::time::timeout;

use super::exec;
use crate::Outcome;
use crate::exit::Exit;
use crate::output::{Output, json::write_line, plain};
use crate::signals::ctrl_c;

/// Ctrl-C also ends the other programs of a pipeline, and their end may be noticed first.
const SIGNAL_DELAY: Duration = Duration::from_millis(100);

/// What has been seen of the command.
#[derive(Default)]
struct Seen {
    command_id: String,
    is_mid_line: bool,
}

pub async fn follow(client: &Client, request: ExecConsoleRequest, fail: bool, output: &Output) -> Outcome {
    let mut seen = Seen::default();
    let mut pressed = pin!(ctrl_c()?);
    let result = tokio::select! {
        result = print_lines(client, request.clone(), &mut seen, output) => Some(result?),
        () = &mut pressed => None,
    };
    let result = match result {
        Some(Some(result)) => result,
        Some(None) if timeout(SIGNAL_DELAY, pressed).await.is_err() => {
            output.note("nothing reads the output any more; if the command still runs, --interrupt aborts it");
            return Ok(Exit::Ok);
        }
        _ => return abort(client, request, seen.command_id, output).await,
    };
    if seen.is_mid_line && stdout().is_terminal() {
        output.bytes(b"\n");
    }
    if output.is_json() {
        return exec::print(&result, false, fail, output);
    }
    // Each gap has had its own note.
    let has_gaps = result.truncated;
    Ok(match exec::print(&ExecResult { truncated: false, ..result }, false, fail, output)? {
        // Without JSON, nothing else tells a script that it has only a part.
        Exit::Ok if has_gaps => Exit::Failed,
        exit => exit,
    })
}

/// Returns the result, or `None` if stdout was closed before it came.
async fn print_lines(
    client: &Client,
    request: ExecConsoleRequest,
    seen: &mut Seen,
    output: &Output,
) -> Result<Option<ExecResult>, Error> {
    let mut messages = client.follow_console_exec(request).await?;
    while let Some(FollowConsoleExecResponse { command_id, output: text, lost_bytes, result }) = messages.next().await?
    {
        if result.is_some() {
            return Ok(result);
        }
        seen.command_id.clone_from(&command_id);
        if output.is_json() {
            let mut line = Vec::new();
            let _ = write_line(&mut line, &json!({"command_id": command_id, "output": text, "lost_bytes": lost_bytes}));
            output.bytes_in_background(line).await;
        } else if lost_bytes > 0 {
            output.note(format_args!("gap: about {lost_bytes} bytes of output are missing here"));
        } else if !text.is_empty() {
            output.bytes_in_background(plain(&text).into_owned().into_bytes()).await;
            seen.is_mid_line = !text.ends_with('\n');
        }
        if output.is_closed() {
            return Ok(None);
        }
    }
    Err(ended_with_no_result())
}

pub fn ended_with_no_result() -> Error {
    Error::new(ErrorCode::Internal, "the agent ended the output with no result; see the agent's log")
}

/// Aborts this very command, if it has been sent and still runs, and nobody else's.
async fn abort(client: &Client, followed: ExecConsoleRequest, command_id: String, output: &Output) -> Outcome {
    let message = if command_id.is_empty() {
        "stopped by Ctrl-C before the command was seen to be sent; if the console stays busy, use --interrupt"
            .to_owned()
    } else {
        let ExecConsoleRequest { lab, node, session_id, .. } = followed;
        let interrupt_command_id = Some(command_id);
        let request =
            ExecConsoleRequest { lab, node, session_id, interrupt: true, interrupt_command_id, ..Default::default() };
        let again = ctrl_c()?;
        tokio::select! {
            aborted = client.exec_console(request) => match aborted?.error {
                None => "stopped by Ctrl-C, and the command is over; check what took effect before repeating it".to_owned(),
                Some(error) => format!("stopped by Ctrl-C, but the command may still run: {}", error.message),
            },
            () = again => "stopped by Ctrl-C; the command may still run, so check the console".to_owned(),
        }
    };
    output.finish(Err(Error::new(ErrorCode::Interrupted, message)));
    Ok(Exit::CtrlC)
}
