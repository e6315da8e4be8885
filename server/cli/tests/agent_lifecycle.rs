//! Starting, finding and stopping the agent, through the real binary.

#![allow(clippy::unwrap_used)]

use std::collections::HashSet;
use std::fs::{self, DirBuilder, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use rustix::process::{Pid, Signal, geteuid, getsid, kill_process};
use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_eve-iac");

/// Someone with a runtime directory of their own. Dropping it stops their agent.
struct User(TempDir);

impl User {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn directory(&self) -> PathBuf {
        self.0.path().join("eve-iac")
    }

    fn socket(&self) -> PathBuf {
        self.directory().join("agent.sock")
    }

    fn with_directory(self) -> Self {
        DirBuilder::new().mode(0o700).create(self.directory()).unwrap();
        self
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("XDG_RUNTIME_DIR", self.0.path()).current_dir(self.0.path()).stdout(Stdio::piped());
        command
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(line.split(' ')).arg("--json");
        command
    }

    fn call(&self, line: &str) -> Value {
        reply(self.command(line).output().unwrap())
    }

    /// Returns once the agent has said that it listens.
    fn serve(&self, line: &str) -> Foreground {
        let mut agent = Foreground(self.command(line).stderr(Stdio::null()).spawn().unwrap());
        let mut announcement = String::new();
        BufReader::new(agent.0.stdout.take().unwrap()).read_line(&mut announcement).unwrap();
        assert!(announcement.starts_with(r#"{"ok":true"#), "{announcement}");
        agent
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let _ = self.command("agent stop").output();
    }
}

struct Foreground(Child);

impl Drop for Foreground {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The one JSON object, with the exit status added.
fn reply(output: Output) -> Value {
    let mut reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no JSON: {output:?}"));
    reply["exit"] = output.status.code().into();
    reply
}

fn pid(status: &Value) -> Pid {
    Pid::from_raw(status["pid"].as_i64().unwrap_or_else(|| panic!("no pid: {status}")) as i32).unwrap()
}

#[track_caller]
fn assert_refused(reply: Value, exit: i32, code: &str, words: &str) {
    assert!(reply["ok"] == false && reply["exit"] == exit && reply["error"]["code"] == code, "{reply}");
    assert!(reply["error"]["message"].as_str().unwrap().contains(words), "{reply}");
}

#[test]
fn status_and_stop_start_nothing() {
    let user = User::new();
    assert_refused(user.call("agent status"), 3, "no_agent", "eve-iac agent start");
    let stop = user.call("agent stop");
    assert!(stop["exit"] == 0 && stop["stopped"] == false, "{stop}");
    assert!(!user.directory().exists());
}

#[test]
fn a_named_agent_is_never_started() {
    let user = User::new();
    let start = user.command("agent start").env("EVE_IAC_AGENT", "unix:named.sock").output().unwrap();
    assert_refused(reply(start), 3, "no_agent", "unix:named.sock");
    assert_eq!(fs::read_dir(user.0.path()).unwrap().count(), 0);
}

#[test]
fn start_prints_the_address_of_a_private_socket() {
    let user = User::new();
    let start = user.program(BINARY).args(["agent", "start"]).output().unwrap();
    assert_eq!(String::from_utf8(start.stdout).unwrap(), format!("unix:{}\n", user.socket().display()));
    let modes = [user.directory(), user.socket()].map(|path| fs::metadata(path).unwrap().mode() & 0o777);
    assert_eq!(modes, [0o700, 0o600]);
}

#[test]
fn many_starts_at_once_give_one_agent() {
    let user = User::new();
    let starts: Vec<_> = (0..16).map(|_| user.command("agent start").spawn().unwrap()).collect();
    let pids: HashSet<_> = starts.into_iter().map(|start| pid(&reply(start.wait_with_output().unwrap()))).collect();
    assert_eq!(pids, HashSet::from([pid(&user.call("agent status"))]));
}

#[test]
fn stop_waits_until_the_agent_is_gone() {
    let user = User::new();
    let first = pid(&user.call("agent start"));
    assert_eq!(user.call("agent stop")["stopped"], true);
    assert!(!user.socket().exists());
    assert_ne!(pid(&user.call("agent start")), first);
}

#[test]
fn the_log_goes_on_across_restarts() {
    let user = User::new();
    for line in ["agent start", "agent stop"].repeat(3) {
        assert_eq!(user.call(line)["exit"], 0);
    }
    let log = fs::read_to_string(user.directory().join("agent.log")).unwrap();
    assert_eq!(log.matches("listening on").count(), 3);
}

#[test]
fn a_killed_agents_socket_is_replaced() {
    let user = User::new();
    drop(user.serve("serve"));
    assert!(user.socket().exists());
    assert_eq!(user.call("agent status")["exit"], 3);
    assert_eq!(user.call("agent start")["exit"], 0);
}

#[test]
fn the_agent_keeps_nothing_of_its_first_caller() {
    let user = User::new();
    // Reading to the end would hang if the agent held the pipe, which it is also given as descriptor 7.
    let mut shell = user.program("/bin/sh");
    shell.args(["-c", r#"exec "$0" agent start --json 7>&1"#, BINARY]).env("LAB_PASSWORD", "hunter2");
    let agent = pid(&reply(shell.output().unwrap()));
    assert_eq!(getsid(Some(agent)).unwrap(), agent);
    if cfg!(target_os = "linux") {
        let process = PathBuf::from(format!("/proc/{}", agent.as_raw_nonzero()));
        assert!(!fs::read_to_string(process.join("environ")).unwrap().contains("hunter2"));
        assert_eq!(fs::read_link(process.join("cwd")).unwrap(), PathBuf::from("/"));
    }
}

#[test]
fn a_live_socket_is_left_alone() {
    let user = User::new();
    let agent = user.serve("serve");
    assert_refused(user.call("serve"), 2, "invalid_argument", "already listens");
    assert_eq!(pid(&user.call("agent status")), Pid::from_child(&agent.0));

    let other = user.0.path().join("other.sock");
    let _other_program = UnixListener::bind(&other).unwrap();
    assert_refused(user.call("serve --listen unix:other.sock"), 2, "invalid_argument", "already listens");
    UnixStream::connect(other).unwrap();
}

#[test]
fn a_file_in_the_sockets_place_is_left_alone() {
    let user = User::new().with_directory();
    fs::write(user.socket(), "notes").unwrap();
    assert_refused(user.call("agent start"), 3, "no_agent", "not a socket");
    assert_refused(user.call("serve"), 2, "invalid_argument", "not a socket");
    assert_eq!(fs::read_to_string(user.socket()).unwrap(), "notes");
}

#[test]
fn a_directory_that_is_not_private_is_refused() {
    let refuses = |user: &User, words| {
        for line in ["agent start", "agent status", "serve"] {
            assert_refused(user.call(line), 1, "permission_denied", words);
        }
        assert!(!user.socket().exists());
    };
    let open = User::new().with_directory();
    fs::set_permissions(open.directory(), Permissions::from_mode(0o755)).unwrap();
    refuses(&open, "chmod");

    let linked = User::new();
    symlink(linked.0.path(), linked.directory()).unwrap();
    refuses(&linked, "link");

    // Only root can give a directory away.
    if geteuid().is_root() {
        let foreign = User::new().with_directory();
        chown(foreign.directory(), Some(65_534), None).unwrap();
        refuses(&foreign, "another user");
    }
}

#[test]
fn a_path_too_long_for_a_socket_is_explained() {
    let user = User::new();
    let start = user.command("agent start").env("XDG_RUNTIME_DIR", user.0.path().join("x".repeat(120))).output();
    assert_refused(reply(start.unwrap()), 2, "invalid_argument", "too long");
}

#[test]
fn signals_stop_the_agent_cleanly() {
    let user = User::new();
    for signal in [Signal::INT, Signal::TERM] {
        let mut agent = user.serve("serve --listen unix:a.sock --listen unix:b.sock");
        let status = reply(user.command("agent status").env("EVE_IAC_AGENT", "unix:b.sock").output().unwrap());
        assert_eq!(pid(&status), Pid::from_child(&agent.0));
        kill_process(pid(&status), signal).unwrap();
        assert!(agent.0.wait().unwrap().success());
        assert!(!user.0.path().join("a.sock").exists() && !user.0.path().join("b.sock").exists());
    }
}

#[test]
fn an_idle_agent_exits() {
    let user = User::new();
    assert!(user.serve("serve --idle-exit-ms 50").0.wait().unwrap().success());
    assert!(!user.socket().exists());
}

#[test]
fn bad_input_is_refused_before_an_agent_starts() {
    let user = User::new();
    fs::write(user.0.path().join("steps.yml"), "steps:\n  - send: a\n  - send:\n").unwrap();
    assert_refused(user.call("console run . n_1 steps.yml"), 2, "invalid_argument", "steps.yml line 3");
    assert_refused(user.call("console exec . n_1 show"), 2, "invalid_lab", "topology.yml");
    assert_refused(user.call("console exec . n_1 show --timeout-ms 4294967296"), 2, "invalid_argument", "timeout-ms");
    assert_refused(user.call("console nonsense"), 2, "invalid_argument", "nonsense");
    assert_refused(user.call("serve --listen 127.0.0.1:0"), 2, "invalid_argument", "needs `tokens`");
    assert!(!user.directory().exists());
}

#[test]
fn a_closed_stdout_is_no_failure() {
    let user = User::new();
    for line in ["agent start", "completions bash", "--help"] {
        let (_, writer) = std::io::pipe().unwrap();
        let done = user.command(line).stdout(writer).output().unwrap();
        assert!(done.status.success() && done.stderr.is_empty(), "{done:?}");
    }
}
