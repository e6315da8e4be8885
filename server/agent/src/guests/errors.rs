//! Errors about a guest, and its own words in them.

use eve_iac_api::{Error, ErrorCode};
use eve_iac_engine::head;

const MAX_GUEST_TEXT_BYTES: usize = 1024;

pub fn recoverable(code: ErrorCode, message: impl Into<String>) -> Error {
    Error { recoverable: true, ..Error::new(code, message) }
}

/// A guest's words, fit for an error message or a log.
pub fn printable(text: &str) -> String {
    head(text, MAX_GUEST_TEXT_BYTES).replace(char::is_control, " ")
}
