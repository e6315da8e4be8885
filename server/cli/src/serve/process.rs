//! Logging, signals, limits and detaching.

use std::fs;
use std::io::{IsTerminal, stderr};
use std::os::fd::RawFd;
use std::sync::Mutex;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit, setsid};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt::writer::BoxMakeWriter;

use super::log_file::LogFile;

/// Each console takes a descriptor, and the usual soft limit is 1,024. `command:` consoles inherit the limit, and
/// some programs close every possible descriptor, so it stays modest.
const OPEN_FILES: u64 = 65_536;

/// Without a `file`, it logs to stderr.
pub fn start_logging(file: Option<LogFile>) {
    let has_colours = file.is_none() && stderr().is_terminal();
    let writer = file.map_or_else(|| BoxMakeWriter::new(stderr), |file| BoxMakeWriter::new(Mutex::new(file)));
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(writer)
        .with_ansi(has_colours)
        // Reporting a failed write to stderr on stderr would panic.
        .log_internal_errors(false)
        .try_init();
}

pub fn raise_open_file_limit() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(OPEN_FILES, |maximum| maximum.min(OPEN_FILES));
    if limit.current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
    }
}

/// Leaves the caller's terminal, and closes what it leaked: a pipe held here would hang its reader.
///
/// Call this before anything opens a file or starts a thread, since it closes descriptors by number.
pub fn detach() {
    let _ = setsid();
    let entries = fs::read_dir("/proc/self/fd").or_else(|_| fs::read_dir("/dev/fd")).into_iter().flatten().flatten();
    let open: Vec<RawFd> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // One of them was the listing's own, and is closed already.
        let _ = nix::unistd::close(descriptor);
    }
}

/// Points stdout at the log. The client that started us reads it until it closes.
pub fn release_stdout() {
    let _ = rustix::stdio::dup2_stdout(stderr());
}
