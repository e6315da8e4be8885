//! Starting the user's own agent on first use.

use std::env;
use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use eve_iac_api::{Error, ErrorCode};
use tokio::net::UnixStream;
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use crate::socket;

/// Long enough to outlast a pause in one's work, short enough that a forgotten agent goes away.
const IDLE_EXIT: Duration = Duration::from_secs(30 * 60);
/// Covers a loaded machine, and an earlier agent that is still stopping.
const START_TIMEOUT: Duration = Duration::from_secs(20);
/// A lock cannot be awaited, and a blocked thread cannot be cancelled.
pub(crate) const LOCK_RETRY: Duration = Duration::from_millis(5);

/// The agent outlives its first caller and serves later ones, so it inherits nothing that could be a secret.
const INHERITED_VARIABLES: &[&str] = &[
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LOGNAME",
    "PATH",
    "RUST_BACKTRACE",
    "RUST_LOG",
    "SHELL",
    "TMPDIR",
    "TZ",
    "USER",
    "XDG_CONFIG_HOME",
    "XDG_RUNTIME_DIR",
    "XDG_STATE_HOME",
];

/// Starts the agent with `program`, unless another client gets there first, and connects to it.
pub(crate) async fn start_and_connect(program: &Path) -> Result<UnixStream, Error> {
    socket::create_default_directory()?;
    let directory = socket::default_directory();
    let log = socket::default_log();
    let started = timeout(START_TIMEOUT, async {
        // Clients take turns, so that a crowd spawns one process and shares one log.
        let _turn =
            lock(&directory).await.map_err(|error| failed(format!("cannot lock its directory: {error}"), &log))?;
        if let Some(stream) = socket::connect_default().await? {
            return Ok(stream);
        }
        let logged_before = fs::metadata(&log).map_or(0, |about| about.len() as usize);
        spawn(program, &log).await?;
        socket::connect_default().await?.ok_or_else(|| failed(last_words(&log, logged_before), &log))
    });
    started.await.map_err(|_| failed(format!("it was not ready in {} s", START_TIMEOUT.as_secs()), &log))?
}

async fn lock(directory: &Path) -> io::Result<File> {
    let file = File::open(directory)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => sleep(LOCK_RETRY).await,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

/// Returns once the agent listens or has exited: either closes its standard output.
async fn spawn(program: &Path, log: &Path) -> Result<(), Error> {
    let log_file = File::options().create(true).append(true).mode(0o600).open(log);
    let log_file = log_file.map_err(|error| failed(format!("cannot open its log: {error}"), log))?;
    let mut agent = Command::new(program)
        .args(["serve", "--detach", "--idle-exit-ms", &IDLE_EXIT.as_millis().to_string()])
        .env_clear()
        .envs(INHERITED_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))))
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(log_file)
        .spawn()
        .map_err(|error| {
            let message = format!("cannot run {}: {error}; install eve-iac, or set EVE_IAC_AGENT", program.display());
            Error::new(ErrorCode::NoAgent, message)
        })?;
    if let Some(mut stdout) = agent.stdout.take() {
        // The connection that follows is the real test of readiness.
        let _ = tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await;
    }
    Ok(())
}

/// The first `logged_before` bytes are earlier agents'.
fn last_words(log: &Path, logged_before: usize) -> String {
    let bytes = fs::read(log).unwrap_or_default();
    let text = String::from_utf8_lossy(bytes.get(logged_before..).unwrap_or(&bytes));
    text.lines().next_back().unwrap_or("it exited at once").to_owned()
}

fn failed(cause: String, log: &Path) -> Error {
    Error::new(ErrorCode::NoAgent, format!("the agent did not start ({cause}); see {}", log.display()))
}
