//! Run files: the steps of a dialogue.

use eve_iac_engine::Pattern;
use secrecy::SecretString;

use crate::error::{LabError, quoted};
use crate::settings::{refuse_controls, whole_number};
use crate::spelling::{self, RUN_FILE_KEYS, STEP_KEYS};
use crate::yaml::{self, Entry, Kind, Value};

/// The most steps in one file.
pub const MAX_STEPS: usize = 10_000;
const MAX_TIMEOUT_MS: u32 = 600_000;
const EXAMPLE: &str = "- {expect: \"Router>\", send: enable}";

/// One step. It expects, or sends in one way, or both.
#[derive(Clone, Debug, Default)]
pub struct RunStep {
    /// Where the step starts in its file, from 1.
    pub line: usize,
    pub expect: Option<String>,
    pub send: Option<String>,
    pub send_secret: Option<SecretString>,
    pub send_raw: Option<String>,
    pub timeout_ms: Option<u32>,
}

/// Reads and checks every step. `env` looks up the variables that `send_secret_env` names.
pub fn parse_run_file(
    file_name: &str,
    bytes: &[u8],
    env: impl Fn(&str) -> Option<String>,
) -> Result<Vec<RunStep>, LabError> {
    read_steps(&yaml::parse(file_name, bytes)?, &env).map_err(|error| error.in_file(file_name))
}

fn read_steps(file: &Value, env: &dyn Fn(&str) -> Option<String>) -> Result<Vec<RunStep>, LabError> {
    let top = file.entries().unwrap_or_default();
    spelling::refuse_unknown(top, RUN_FILE_KEYS)?;
    let steps = yaml::get(top, "steps").ok_or_else(|| {
        LabError::at(
            file.line,
            format!("the file has no `steps`; start it with steps: and then lines such as {EXAMPLE}"),
        )
    })?;
    match &steps.value.kind {
        Kind::List(items) if items.len() > MAX_STEPS => {
            Err(steps.error(format!("has more than {MAX_STEPS} steps; split the file")))
        }
        Kind::List(items) if !items.is_empty() => items.iter().map(|item| read_step(item, env)).collect(),
        _ => Err(steps.error(format!("must list at least one step; add lines such as {EXAMPLE}"))),
    }
}

fn read_step(item: &Value, env: &dyn Fn(&str) -> Option<String>) -> Result<RunStep, LabError> {
    let entries =
        item.entries().ok_or_else(|| LabError::at(item.line, format!("a step must be a mapping; write {EXAMPLE}")))?;
    spelling::refuse_unknown(entries, STEP_KEYS)?;
    let mut senders = entries.iter().filter(|entry| entry.key.starts_with("send"));
    let sender = senders.next();
    if let Some((first, second)) = sender.zip(senders.next()) {
        return Err(second.error(format!("cannot share a step with `{}`; give each a step of its own", first.key)));
    }
    if sender.is_none() && yaml::get(entries, "expect").is_none() {
        return Err(LabError::at(item.line, "the step is empty; give it `expect` or `send`, or remove it"));
    }
    let mut step = RunStep { line: item.line, ..RunStep::default() };
    for entry in entries {
        let text = entry.text()?;
        match &*entry.key {
            "expect" => step.expect = Some(pattern(entry, text)?),
            "send" => step.send = Some(line(entry, text)?),
            "send_secret" => step.send_secret = Some(line(entry, text)?.into()),
            "send_secret_env" => step.send_secret = Some(secret_from(entry, text, env)?),
            "send_raw" => step.send_raw = Some(text.to_owned()),
            "timeout_ms" => step.timeout_ms = Some(timeout(entry, text)?),
            _ => {}
        }
    }
    Ok(step)
}

fn pattern(entry: &Entry, text: &str) -> Result<String, LabError> {
    Pattern::new(text).map(|_| text.to_owned()).map_err(|error| entry.error(format!("is an {error}")))
}

fn line(entry: &Entry, text: &str) -> Result<String, LabError> {
    refuse_controls(entry, text, &['\t'], "send one line a step, and use `send_raw` for other keys")?;
    Ok(text.to_owned())
}

fn secret_from(entry: &Entry, name: &str, env: &dyn Fn(&str) -> Option<String>) -> Result<SecretString, LabError> {
    if name.is_empty() || name.contains(['=', '$', '\0']) {
        return Err(entry.error("must be a variable's name; write it bare, as in send_secret_env: LAB_PASSWORD"));
    }
    let secret = env(name).ok_or_else(|| {
        // What does not look like a variable's name may be the secret itself, under the wrong key.
        let usual = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
            && !name.starts_with(|first: char| first.is_ascii_digit());
        let variable = if usual { quoted(name) } else { "a variable".to_owned() };
        entry.error(format!("names {variable}, which is not set; export it and try again"))
    })?;
    if secret.chars().any(|c| c.is_control() && c != '\t') {
        return Err(entry.error("names a variable that holds a line break or another control character; remove that"));
    }
    Ok(secret.into())
}

fn timeout(entry: &Entry, text: &str) -> Result<u32, LabError> {
    whole_number(text).filter(|&millis| millis <= MAX_TIMEOUT_MS).ok_or_else(|| {
        entry.error(format!("is not valid; write a whole number of milliseconds, at most {MAX_TIMEOUT_MS}"))
    })
}
