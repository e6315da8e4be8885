//! YAML as a tree of text with line numbers. Nothing is retyped: `0123`, `yes` and `1e3` stay as written.

mod builder;
mod json;
mod syntax_error;

use std::rc::Rc;

use saphyr_parser::Parser;

use crate::error::{LabError, quoted};
use builder::Builder;

/// The largest file that is read.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// A value and the line, from 1, on which it starts. Clones share their content.
#[derive(Clone)]
pub struct Value {
    pub line: usize,
    pub kind: Kind,
    /// It is a `|` block, so each of its lines is a line of the file.
    pub is_block: bool,
    /// It is text with no quotes and no tag.
    pub is_plain: bool,
}

// No `Debug`: the tree holds secrets.
#[derive(Clone)]
pub enum Kind {
    /// Nothing was written, as after a bare `key:`.
    Empty,
    /// An unquoted `null` or `~`.
    Null,
    Text(Rc<str>),
    List(Rc<[Value]>),
    /// In file order, with merge keys applied. No key comes twice.
    Map(Rc<[Entry]>),
    /// It carries a `!tag` that only another tool understands.
    Tagged,
}

#[derive(Clone)]
pub struct Entry {
    pub key: Rc<str>,
    /// The key's line.
    pub line: usize,
    pub value: Value,
}

/// Reads the one document of a file. A file without any gives [`Kind::Empty`].
pub fn parse(file_name: &str, bytes: &[u8]) -> Result<Value, LabError> {
    read(bytes).map_err(|error| error.in_file(file_name))
}

fn read(bytes: &[u8]) -> Result<Value, LabError> {
    let text = decode(bytes)?;
    let from_json = json::as_yaml(text);
    let mut builder = Builder::default();
    for event in Parser::new_from_str(from_json.as_deref().unwrap_or(text)) {
        let (event, span) = event.map_err(|error| syntax_error::explain(&error))?;
        builder.take(event, span.start.line())?;
    }
    Ok(builder.finish())
}

fn decode(bytes: &[u8]) -> Result<&str, LabError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(LabError::new(format!("the file is larger than {} MiB; split it", MAX_FILE_BYTES >> 20)));
    }
    let line_of = |offset| bytes[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1;
    let text = str::from_utf8(bytes)
        .map_err(|error| LabError::at(line_of(error.valid_up_to()), "the file is not UTF-8; save it as UTF-8"))?;
    // The parser would take a NUL for the end of the file.
    if let Some(offset) = text.find('\0') {
        return Err(LabError::at(line_of(offset), "the file holds a NUL byte; remove it, and save the file as UTF-8"));
    }
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// The entry with this key.
pub fn get<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Entry> {
    entries.iter().find(|entry| &*entry.key == key)
}

impl Value {
    pub fn new(line: usize, kind: Kind) -> Self {
        Self { line, kind, is_block: false, is_plain: false }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.kind, Kind::Empty | Kind::Null)
    }

    /// A list's items, or else this value alone.
    pub(crate) fn items(&self) -> &[Value] {
        if let Kind::List(items) = &self.kind { items } else { std::slice::from_ref(self) }
    }

    /// A mapping's entries; none if the value is absent, and `None` if it is something else.
    pub fn entries(&self) -> Option<&[Entry]> {
        match &self.kind {
            Kind::Map(entries) => Some(entries),
            _ => self.is_absent().then_some(&[]),
        }
    }
}

pub(crate) fn flag(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

impl Entry {
    /// One that is in no file, but stands for what this line says.
    pub(crate) fn new(key: impl Into<Rc<str>>, line: usize, kind: Kind) -> Self {
        Self { key: key.into(), line, value: Value::new(line, kind) }
    }

    pub(crate) fn text(&self) -> Result<&str, LabError> {
        Err(self.error(match &self.value.kind {
            Kind::Text(text) => return Ok(text),
            Kind::Empty => "has no value; write \"\" for empty text, and quote text that starts with # or &",
            Kind::Null => "is null; leave the key out, or put the word in quotes if it is the text",
            Kind::Tagged => "starts with !, which YAML reads as a tag; put the text in quotes",
            Kind::List(_) | Kind::Map(_) => "must be text; put it in quotes if it holds [, { or a colon",
        }))
    }

    /// `text` is its value, with any variables filled in.
    pub(crate) fn flag_in(&self, text: &str) -> Result<bool, LabError> {
        flag(text).ok_or_else(|| self.error("is not valid; write true or false"))
    }

    /// An error that starts with the key.
    pub(crate) fn error(&self, complaint: impl AsRef<str>) -> LabError {
        LabError::at(self.line, format!("{} {}", self.shown_key(), complaint.as_ref()))
    }

    /// In `{password:abc}` and `{password: ab,cd}`, YAML makes a key out of a secret.
    fn shown_key(&self) -> String {
        let stray = matches!(self.value.kind, Kind::Empty) && !crate::spelling::is_ours(&self.key);
        if stray || self.key.contains(':') { "a key".to_owned() } else { quoted(&self.key) }
    }
}
