//! Limits on what a client or a guest may send. A value past its maximum is refused, never clamped.

use eve_iac_api::{Error, ErrorCode};
use eve_iac_engine::head;

pub use crate::console::checks::{at_most, invalid, pattern};

/// A day.
pub const MAX_TIMEOUT_MS: u32 = 86_400_000;
const MAX_PATH_BYTES: usize = 4095;
const MAX_NAME_BYTES: usize = 256;
const MAX_GUEST_TEXT_BYTES: usize = 1024;

pub fn recoverable(code: ErrorCode, message: impl Into<String>) -> Error {
    Error { recoverable: true, ..Error::new(code, message) }
}

pub fn path(path: String) -> Result<String, Error> {
    if path.len() > MAX_PATH_BYTES || path.contains('\0') {
        return Err(invalid(format!("the guest path has a NUL or more than {MAX_PATH_BYTES} bytes; mend it")));
    }
    if !path.starts_with('/') {
        return Err(invalid(format!("the guest path {path:?} is not absolute; start it with /")));
    }
    Ok(path)
}

pub fn name(field: &str, name: String) -> Result<String, Error> {
    if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(invalid(format!("`{field}` has a control character or more than {MAX_NAME_BYTES} bytes; mend it")));
    }
    Ok(name)
}

/// A guest's words, fit for an error message or a log.
pub fn printable(text: &str) -> String {
    head(text, MAX_GUEST_TEXT_BYTES).replace(char::is_control, " ")
}
