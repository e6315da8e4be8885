//! Our keys, and how to tell a misspelling of one from another tool's key.

use crate::error::LabError;
use crate::yaml::{self, Entry};

pub(crate) const TOPOLOGY_KEYS: &[&str] = &["name", "defaults", "nodes"];
pub(crate) const SETTING_KEYS: &[&str] =
    &["username", "password", "enable_password", "dialect", "prompt", "enter", "pacing", "wake_after_ms", "login"];
/// Labs of format 1 may have these as another tool's keys, so neither they nor words like them are ever an error.
pub(crate) const WORDING_KEYS: &[&str] = &["errors", "notices"];
pub(crate) const NODE_KEYS: &[&str] = &["name", "console", "guest"];
pub(crate) const SSH_KEYS: &[&str] =
    &["password", "key", "passphrase", "agent", "known_hosts", "host_key", "command", "legacy", "config"];
pub(crate) const MANIFEST_KEYS: &[&str] = &["eve", "gns3"];
pub(crate) const SERVER_KEYS: &[&str] = &["url", "username", "password", "ca_file", "verify_tls"];
pub(crate) const RUN_FILE_KEYS: &[&str] = &["steps"];
pub(crate) const STEP_KEYS: &[&str] = &[
    "expect",
    "send",
    "send_secret",
    "send_secret_env",
    "send_raw",
    "send_lines",
    "send_file",
    "send_break",
    "answers",
    "optional",
    "strict",
    "on_failure",
    "timeout_ms",
];
pub(crate) const ANSWER_KEYS: &[&str] = &["expect", "send", "send_secret", "send_secret_env", "max"];

/// Ordinary words that happen to be one edit from a key of ours.
const OTHER_WORDS: &[&str] = &["center", "spacing", "notes", "logic", "guests"];
/// From this length, two edits still leave a key recognisable.
const LONG_KEY: usize = 8;

pub(crate) fn is_ours(key: &str) -> bool {
    [
        TOPOLOGY_KEYS,
        SETTING_KEYS,
        NODE_KEYS,
        SSH_KEYS,
        MANIFEST_KEYS,
        SERVER_KEYS,
        &["lab", "project"],
        RUN_FILE_KEYS,
        STEP_KEYS,
        ANSWER_KEYS,
    ]
    .iter()
    .any(|keys| keys.contains(&key))
}

/// Lets other tools' keys pass, unless one looks like a key of ours that is absent.
pub(crate) fn refuse_misspellings(entries: &[Entry], ours: &[&str]) -> Result<(), LabError> {
    let absent: Vec<&str> = ours.iter().copied().filter(|key| yaml::get(entries, key).is_none()).collect();
    let foreign = |entry: &&Entry| !ours.contains(&&*entry.key) && !OTHER_WORDS.contains(&&*entry.key);
    entries.iter().filter(foreign).find_map(|entry| misspelling(entry, &absent)).map_or(Ok(()), Err)
}

pub(crate) fn refuse_unknown(entries: &[Entry], ours: &[&str]) -> Result<(), LabError> {
    let Some(unknown) = entries.iter().find(|entry| !ours.contains(&&*entry.key)) else { return Ok(()) };
    Err(misspelling(unknown, ours).unwrap_or_else(|| {
        unknown.error(format!("is unknown here; use only {}, and quote text that holds a comma", ours.join(", ")))
    }))
}

fn misspelling(entry: &Entry, candidates: &[&str]) -> Option<LabError> {
    if let Some((key, _)) = entry.key.split_once(':').filter(|(key, _)| candidates.contains(key)) {
        return Some(LabError::at(entry.line, format!("`{key}:` runs into its value; put a space after the colon")));
    }
    let meant = candidates.iter().find(|key| resembles(&entry.key, key))?;
    Some(entry.error(format!("is unknown; did you mean `{meant}`?")))
}

fn resembles(written: &str, key: &str) -> bool {
    let edits = if key.len() >= LONG_KEY { 2 } else { 1 };
    written.len().abs_diff(key.len()) <= edits && strsim::osa_distance(&written.to_ascii_lowercase(), key) <= edits
}
