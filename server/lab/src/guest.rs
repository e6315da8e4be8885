//! A node's `guest`: the host's end of its guest agent's byte stream.

use std::fmt;
use std::path::PathBuf;

/// Either is on the agent's own machine.
#[derive(Clone, PartialEq, Eq)]
pub enum Guest {
    Unix(PathBuf),
    /// `argv` is never empty.
    Command {
        argv: Vec<String>,
        directory: PathBuf,
        search_path: String,
    },
}

impl fmt::Debug for Guest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unix(path) => write!(f, "Unix({path:?})"),
            // Arguments may hold secrets from variables.
            Self::Command { argv, .. } => write!(f, "Command({} words)", argv.len()),
        }
    }
}
