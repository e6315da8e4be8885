//! What is wrong with a file, and where.

use std::fmt;

const MAX_SHOWN_CHARACTERS: usize = 80;

/// A fault in a lab or run file. It names keys but never quotes a value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LabError {
    file: String,
    line: Option<usize>,
    message: String,
}

impl LabError {
    /// The line at fault, from 1, unless the whole file is.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { file: String::new(), line: None, message: message.into() }
    }

    pub(crate) fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(message) }
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        // A long path's end is the part that tells files apart.
        let start = file.char_indices().nth_back(255).map_or(0, |(at, _)| at);
        Self { file: escaped(&file[start..]), ..self }
    }

    pub(crate) fn on_node(self, key: &str) -> Self {
        Self { message: format!("node {}: {}", quoted(key), self.message), ..self }
    }
}

impl fmt::Display for LabError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{} line {line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for LabError {}

/// A key or name, made short and safe for a terminal.
pub(crate) fn quoted(name: &str) -> String {
    match name.char_indices().nth(MAX_SHOWN_CHARACTERS) {
        Some((cut, _)) => format!("`{}...`", escaped(&name[..cut])),
        None => format!("`{}`", escaped(name)),
    }
}

fn escaped(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\'' | '"' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}
