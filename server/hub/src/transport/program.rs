//! A local program on a pseudo-terminal.

use std::io;
use std::path::Path;
use std::pin::Pin;
use std::task::{Context, Poll};

use eve_iac_engine::Size;
use pty_process::{Command, Pty};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::process::Child;

use super::{Transport, is_readable};

struct Program {
    pty: Pty,
    child: Child,
}

pub fn start(argv: &[String], directory: &Path, search_path: &str) -> Result<Box<dyn Transport>, String> {
    // The program is not named: its name may come from a variable, and the lab shows it anyway.
    spawn(argv, directory, search_path).map_err(|error| {
        format!("could not start the console's program: {error}; check the node's `command:` and your PATH")
    })
}

fn spawn(argv: &[String], directory: &Path, search_path: &str) -> pty_process::Result<Box<dyn Transport>> {
    let (program, arguments) = argv.split_first().ok_or_else(|| io::Error::from(io::ErrorKind::NotFound))?;
    let (pty, terminal) = pty_process::open()?;
    pty.resize(of_pty(Size::USUAL))?;
    let mut command = Command::new(program).args(arguments).current_dir(directory).kill_on_drop(true);
    command = command.env("TERM", "xterm").env("PWD", directory).env_remove("COLUMNS").env_remove("LINES");
    if !search_path.is_empty() {
        command = command.env("PATH", search_path);
    }
    Ok(Box::new(Program { pty, child: command.spawn(terminal)? }))
}

fn of_pty(size: Size) -> pty_process::Size {
    pty_process::Size::new(size.rows, size.columns)
}

impl Drop for Program {
    fn drop(&mut self) {
        // The child leads its own group, and its id stays ours until it is reaped.
        if let Some(group) = self.child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(group, Signal::HUP);
        }
    }
}

impl Transport for Program {
    fn has_input(&self) -> bool {
        is_readable(&self.pty)
    }

    fn resize(&mut self, size: Size) {
        // It fails only once the program has gone, which the next read reports.
        let _ = self.pty.resize(of_pty(size));
    }
}

impl AsyncRead for Program {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.pty).poll_read(context, buffer)
    }
}

write_to_field!(Program, pty);
