//! `console exec --follow`.

use std::io::{IsTerminal, stdout};

use eve_iac_api::{Error, ErrorCode, ExecConsoleRequest, ExecResult, FollowConsoleExecResponse};
use eve_iac_client::Client;
use serde_json::json;

use super::exec;
use crate::Outcome;
use crate::exit::Exit;
use crate::output::{Output, plain};
use crate::signals::ctrl_c;

/// What has been seen of the command.
#[derive(Default)]
struct Seen {
    command_id: String,
    is_mid_line: bool,
}

pub async fn follow(client: &Client, request: ExecConsoleRequest, fail: bool, output: &Output) -> Outcome {
    let mut seen = Seen::default();
    let pressed = ctrl_c()?;
    let result = tokio::select! {
        result = print_lines(client, request.clone(), &mut seen, output) => Some(result),
        () = pressed => None,
    };
    if seen.is_mid_line && stdout().is_terminal() {
        output.bytes(b"\n");
    }
    let result = match result.transpose()? {
        Some(Some(result)) => result,
        Some(None) => {
            output.note("nothing reads the output any more; the command runs on until --interrupt aborts it");
            return Ok(Exit::Ok);
        }
        None => return abort(client, request, seen.command_id, output).await,
    };
    if output.is_json() {
        exec::print(&result, false, output)?;
        return Ok(Exit::of_exec(&result, fail));
    }
    // Each gap has had its own note.
    exec::print(&ExecResult { truncated: false, ..result.clone() }, false, output)?;
    Ok(match Exit::of_exec(&result, fail) {
        // Without JSON, nothing else tells a script that it has only a part.
        Exit::Ok if result.truncated => Exit::Failed,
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
        if output.is_json() {
            output.json(&json!({"command_id": command_id, "output": text, "lost_bytes": lost_bytes}));
        } else if lost_bytes > 0 {
            output.note(format_args!("gap: about {lost_bytes} bytes of output are missing here"));
        } else if !text.is_empty() {
            output.bytes(plain(&text).as_bytes());
            seen.is_mid_line = !text.ends_with('\n');
        }
        seen.command_id = command_id;
        if output.is_closed() {
            return Ok(None);
        }
    }
    Err(Error::new(ErrorCode::Internal, "the agent ended the output with no result; see the agent's log"))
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
