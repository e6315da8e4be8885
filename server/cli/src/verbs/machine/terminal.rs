//! `machine terminal`.

use std::io::{IsTerminal, stdin};

use clap::Args;
use eve_iac_api::*;
use eve_iac_client::{Client, Replies};
use rustix::termios::tcgetwinsize;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;

use super::Machine;
use crate::Outcome;
use crate::exit::Exit;
use crate::output::Output;
use crate::output::terminal::RawTerminal;
use crate::signals::stop_signal;

const HANG_UP: u8 = 0x1d;

#[derive(Args)]
#[command(after_help = "It ends when the shell does, with its exit code. Ctrl-] kills the shell.")]
pub struct Terminal {
    #[command(flatten)]
    machine: Machine,
}

impl Terminal {
    pub async fn run(self, output: &Output) -> Outcome {
        if !stdin().is_terminal() {
            let message = "this needs a terminal; in a script, use `machine exec`, or an SDK's terminal";
            return Err(Error::new(ErrorCode::InvalidArgument, message));
        }
        let (machine, client) = self.machine.connect().await?;
        let resizes = signal(SignalKind::window_change())
            .map_err(|error| Error::new(ErrorCode::Internal, format!("cannot catch signals: {error}; try again")))?;
        let ((cols, rows), lab) = (size().unzip(), machine.lab.clone());
        let term = std::env::var("TERM").unwrap_or_default();
        let request = OpenMachineTerminalRequest { machine: Some(machine), cols, rows, term, follow: true };
        let mut printed = client.open_machine_terminal(request).await?;
        let target = TerminalTarget { lab, terminal_id: printed.next().await?.unwrap_or_default().terminal_id };

        let stopped = stop_signal(&[SignalKind::hangup(), SignalKind::quit()])?;
        let terminal = RawTerminal::enter()?;
        let exit_code = tokio::select! {
            ended = show(&mut printed) => ended,
            () = type_until_hung_up(&client, &target, terminal.keys(), resizes) => Ok(None),
            () = stopped => Ok(None),
        };
        drop(terminal);
        if !matches!(exit_code, Ok(Some(_))) {
            output.usage("\n");
        }
        let exit_code = exit_code?;
        if output.is_json() {
            output.json(&json!({"ok": true, "error": null, "exit_code": exit_code}));
        }
        Ok(exit_code.map_or(Exit::Ok, Exit::of_program))
    }
}

/// Columns and rows, if the terminal knows them.
fn size() -> Option<(u32, u32)> {
    let size = tcgetwinsize(stdin()).ok().filter(|size| size.ws_col > 0 && size.ws_row > 0)?;
    Some((size.ws_col.into(), size.ws_row.into()))
}

/// Failures are left to the output's stream, which has the reason and the shell's last words.
async fn type_until_hung_up(
    client: &Client,
    target: &TerminalTarget,
    mut keys: mpsc::Receiver<Vec<u8>>,
    mut resizes: Signal,
) {
    loop {
        let terminal = Some(target.clone());
        tokio::select! {
            biased;
            Some(()) = resizes.recv() => if let Some((cols, rows)) = size() {
                let _ = client.resize_machine_terminal(ResizeMachineTerminalRequest { terminal, cols, rows }).await;
            },
            typed = keys.recv() => match typed.filter(|keys| !keys.contains(&HANG_UP)) {
                Some(keys) => _ = client.send_machine_terminal(SendMachineTerminalRequest { terminal, keys }).await,
                None => return,
            },
        }
    }
}

/// Returns the shell's exit code.
async fn show(printed: &mut Replies<OpenMachineTerminalResponse>) -> Result<Option<i32>, Error> {
    let mut screen = tokio::io::stdout();
    while let Some(OpenMachineTerminalResponse { data, exit_code, .. }) = printed.next().await? {
        if exit_code.is_some() || screen.write_all(&data).await.is_err() || screen.flush().await.is_err() {
            return Ok(exit_code);
        }
    }
    Err(Error::new(ErrorCode::NoAgent, "the agent has stopped, and the shell with it; open another terminal"))
}
