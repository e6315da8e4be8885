//! Run files.

use std::io;

use eve_iac_engine::Step;

use crate::error::{LabError, quoted};
use crate::patterns::Patterns;
use crate::spelling::{self, RUN_FILE_KEYS};
use crate::steps::{EXAMPLE, StepReader, Surroundings};
use crate::yaml::{self, Entry, Kind, MAX_FILE_BYTES, Value};

#[derive(Clone, Debug)]
pub struct RunStep {
    /// Where the step starts in its file, from 1.
    pub line: usize,
    /// The file that its lines came from.
    pub send_file: Option<String>,
    /// The line of the run file on which each of its `send_lines` stands.
    pub file_lines: Vec<usize>,
    pub step: Step,
}

/// What a run file may name beyond itself.
pub struct Outside<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    pub file: &'a dyn Fn(&str) -> io::Result<Vec<u8>>,
}

/// Reads and checks every step.
pub fn parse_run_file(file_name: &str, bytes: &[u8], outside: &Outside) -> Result<Vec<RunStep>, LabError> {
    read_steps(&yaml::parse(file_name, bytes)?, outside).map_err(|error| error.in_file(file_name))
}

fn read_steps(file: &Value, outside: &Outside) -> Result<Vec<RunStep>, LabError> {
    let top = file.entries().unwrap_or_default();
    spelling::refuse_unknown(top, RUN_FILE_KEYS)?;
    let list = yaml::get(top, "steps").ok_or_else(|| {
        let message = format!("the file has no `steps`; start it with steps: and then lines such as {EXAMPLE}");
        LabError::at(file.line, message)
    })?;
    let steps = StepReader { surroundings: outside, patterns: &mut Patterns::default(), lines: 0 }.read_list(list)?;
    let send_file = |item: &Value| Some(yaml::get(item.entries()?, "send_file")?.text().ok()?.to_owned());
    let placed = |(item, step): (&Value, Step)| {
        let written = item.entries().and_then(|entries| yaml::get(entries, "send_lines"));
        let file_lines = written.map(|entry| file_lines(&entry.value)).unwrap_or_default();
        RunStep { line: item.line, send_file: send_file(item), file_lines, step }
    };
    Ok(steps.into_iter().map(placed).collect())
}

fn file_lines(lines: &Value) -> Vec<usize> {
    match &lines.kind {
        Kind::List(items) => items.iter().map(|item| item.line).collect(),
        // A block's text starts on the line after its `|`.
        Kind::Text(text) if lines.is_block => (lines.line + 1..).take(text.lines().count()).collect(),
        Kind::Text(text) => vec![lines.line; text.lines().count()],
        _ => Vec::new(),
    }
}

impl Surroundings for Outside<'_> {
    fn text(&self, entry: &Entry) -> Result<String, LabError> {
        entry.text().map(str::to_owned)
    }

    fn variable(&self, entry: &Entry) -> Result<String, LabError> {
        let name = entry.text()?;
        if name.is_empty() || name.contains(['=', '$', '\0']) {
            return Err(entry.error("must be a variable's name; write it bare, as in send_secret_env: LAB_PASSWORD"));
        }
        let secret = (self.variable)(name).ok_or_else(|| {
            // What does not look like a variable's name may be the secret itself, under the wrong key.
            let usual = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
                && !name.starts_with(|first: char| first.is_ascii_digit());
            let variable = if usual { quoted(name) } else { "a variable".to_owned() };
            entry.error(format!("names {variable}, which is not set; export it and try again"))
        })?;
        if secret.chars().any(|c| c.is_control() && c != '\t') {
            return Err(
                entry.error("names a variable that holds a line break or another control character; remove that")
            );
        }
        Ok(secret)
    }

    fn file(&self, entry: &Entry) -> Result<String, LabError> {
        let path = entry.text()?;
        let wrong = |cause: &str| entry.error(format!("names {}, which {cause}", quoted(path)));
        let bytes = (self.file)(path)
            .map_err(|error| wrong(&format!("cannot be read: {error}; give a path from the run file's directory")))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(wrong(&format!("is larger than {} MiB; split it", MAX_FILE_BYTES >> 20)));
        }
        let text = str::from_utf8(&bytes).map_err(|_| wrong("is not UTF-8; save it as UTF-8"))?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }
}
