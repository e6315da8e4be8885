//! A login shell on a pseudo-terminal, in a session of its own.

use std::fs;
use std::time::Duration;

use eve_iac_guest_protocol::{Size, Terminal};
use pty_process::{Command, OwnedReadPty, OwnedWritePty};
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Child;
use tokio::time::timeout;

use super::{Login, exit_code};
use crate::call::Outcome;

/// How long a shell gets to act on the hang-up, and save its history.
const HANG_UP_TIME: Duration = Duration::from_millis(500);
/// A process may start another while the list is being read.
const KILL_ROUNDS: usize = 3;

pub struct Shell {
    child: Child,
    session: u32,
}

pub struct Keyboard {
    pub keys: OwnedWritePty,
}

impl Shell {
    pub async fn start(login: Login, terminal: Terminal) -> Outcome<(Self, OwnedReadPty, Keyboard)> {
        let explain =
            |error| format!("cannot open a terminal: {error}; check that /dev/pts is mounted and sh is there");
        login.start_program(move |login| Self::spawn(login, &terminal).map_err(explain)).await
    }

    fn spawn(login: &Login, terminal: &Terminal) -> pty_process::Result<(Self, OwnedReadPty, Keyboard)> {
        let (pty, pts) = pty_process::open()?;
        pty.resize(window(terminal.size))?;
        let shell = login.shell();
        let command = Command::new(shell).arg0(format!("-{}", shell.rsplit('/').next().unwrap_or(shell)));
        let command = command.env_clear().envs(login.environment()).env("TERM", &terminal.term);
        let child = command.current_dir(login.directory()).kill_on_drop(true).spawn(pts)?;
        let (screen, keys) = pty.into_split();
        Ok((Self { session: child.id().unwrap_or(u32::MAX), child }, screen, Keyboard { keys }))
    }

    pub async fn wait(&mut self) {
        let _ = self.child.wait().await;
    }

    /// For a shell whose terminal has hung up. Returns its exit code.
    pub async fn end(mut self) -> i32 {
        let _ = timeout(HANG_UP_TIME, self.child.wait()).await;
        let _ = self.child.start_kill();
        self.kill_session();
        exit_code(self.child.wait().await)
    }

    /// Each job has a process group of its own, and no system call signals a whole session.
    pub fn kill_session(&self) {
        for _ in 0..KILL_ROUNDS {
            let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
            let ids = processes.filter_map(|process| process.file_name().to_str()?.parse().ok());
            let members = ids.filter(|&id| session_of(id) == Some(self.session)).filter_map(Pid::from_raw);
            if members.filter(|&member| kill_process(member, Signal::KILL).is_ok()).count() == 0 {
                return;
            }
        }
    }
}

impl Keyboard {
    pub fn resize(&self, size: Size) {
        let _ = self.keys.resize(window(size));
    }
}

fn window(size: Size) -> pty_process::Size {
    pty_process::Size::new(size.rows as u16, size.cols as u16)
}

fn session_of(process: i32) -> Option<u32> {
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    // After the name, which may hold anything: state, parent, group, session.
    String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(3)?.parse().ok()
}
