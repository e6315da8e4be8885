//! A program in a process group of its own.

use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::Stdio;

use bytes::Bytes;
use rustix::io::{ioctl_fionread, read};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};

use super::{Login, exit_code};
use crate::call::Outcome;

const READ_BYTES: usize = 64 << 10;

pub struct Program(Child);

pub struct OutputPipe(Option<Receiver>);

impl Program {
    /// Returns it with its stdout and stderr.
    pub async fn start(login: Login, program: String, args: Vec<String>) -> Outcome<(Self, OutputPipe, OutputPipe)> {
        login.start_program(move |login| Self::spawn(login, &program, args).map_err(|e| explain(&program, &e))).await
    }

    fn spawn(login: &Login, program: &str, args: Vec<String>) -> io::Result<(Self, OutputPipe, OutputPipe)> {
        let ((stdout, their_stdout), (stderr, their_stderr)) = (io::pipe()?, io::pipe()?);
        let (stdout, stderr) = (OutputPipe::new(stdout.into())?, OutputPipe::new(stderr.into())?);
        let mut command = Command::new(program);
        command.args(args).env_clear().envs(login.environment()).current_dir(login.directory()).process_group(0);
        command.stdin(Stdio::null()).stdout(their_stdout).stderr(their_stderr);
        Ok((Self(command.spawn()?), stdout, stderr))
    }

    pub async fn wait(&mut self) -> i32 {
        exit_code(self.0.wait().await)
    }

    /// Does nothing once the program has been waited for, so what it left in the background lives on.
    pub fn kill_group(&mut self) {
        if let Some(group) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(group, Signal::KILL);
            // It may have moved to another group.
            let _ = self.0.start_kill();
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.kill_group();
    }
}

impl OutputPipe {
    fn new(pipe: OwnedFd) -> io::Result<Self> {
        Ok(Self(Some(Receiver::from_owned_fd(pipe)?)))
    }

    /// Once the program has `ended`, only what the pipe holds is left: a daemon may keep it open for ever.
    pub async fn read(&mut self, ended: impl Future<Output = ()>) -> Option<Bytes> {
        let (pipe, mut bytes) = (self.0.as_mut()?, Vec::with_capacity(READ_BYTES));
        tokio::select! {
            biased;
            () = ended => {
                let mut pipe = self.0.take()?;
                bytes.resize(ioctl_fionread(&pipe).ok()? as usize, 0);
                let count = read(&pipe, &mut bytes[..]).unwrap_or(0);
                bytes.truncate(count);
                // With no reader, the daemon's next write would kill it.
                tokio::spawn(async move { tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await });
            }
            _ = pipe.read_buf(&mut bytes) => {}
        }
        (!bytes.is_empty()).then(|| bytes.into())
    }
}

fn explain(program: &str, error: &io::Error) -> String {
    let advice = match error.kind() {
        ErrorKind::NotFound if program.contains(' ') => "no shell runs, so give each argument apart, or use sh -c",
        ErrorKind::NotFound if program.starts_with('/') && Path::new(program).exists() => "install its interpreter",
        ErrorKind::NotFound => "install it, or give its whole path",
        ErrorKind::ArgumentListTooLong => "Linux takes 128 KiB in one argument, so copy the text in as a file",
        _ => "check that it is a program, and that this login may run it",
    };
    // Its first word only: the rest would be arguments, which may be secrets.
    format!("cannot run {:?}: {error}; {advice}", program.split(' ').next().unwrap_or_default())
}
