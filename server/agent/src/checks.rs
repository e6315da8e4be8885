//! Limits on a request's fields. A value past its maximum is refused, never clamped.

use std::time::Duration;

use eve_iac_api::{Error, ErrorCode};
pub use eve_iac_engine::MAX_OUTPUT_BYTES;
use eve_iac_engine::Pattern;
use eve_iac_hub::aside;
use tokio::task::yield_now;

use crate::config::check_size;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
pub const MAX_EXEC_MS: u32 = 60_000;
pub const MAX_WAIT_MS: u32 = 600_000;
/// For a command that is followed or collected.
pub const MAX_LASTING_MS: u32 = 86_400_000;
pub const MAX_OWNER_BYTES: usize = 128;
pub const MAX_LINE_BYTES: usize = 16_384;
const DEFAULT_OUTPUT_BYTES: usize = 4 << 20;
const MAX_ID_BYTES: usize = 256;

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidArgument, message)
}

/// `None` for 0 as well, which means the default.
pub fn at_most(field: &str, value: Option<u32>, max: u32) -> Result<Option<u32>, Error> {
    match value.unwrap_or(0) {
        0 => Ok(None),
        value if value <= max => Ok(Some(value)),
        value => Err(invalid(format!("`{field}` is {value}; give {max} or less"))),
    }
}

pub fn duration(field: &str, millis: Option<u32>, max: u32) -> Result<Option<Duration>, Error> {
    Ok(at_most(field, millis, max)?.map(|millis| Duration::from_millis(millis.into())))
}

pub fn timeout(millis: Option<u32>, max: u32) -> Result<Duration, Error> {
    Ok(duration("timeout_ms", millis, max)?.unwrap_or(DEFAULT_TIMEOUT))
}

pub fn output_bytes(bytes: Option<u32>) -> Result<usize, Error> {
    let bytes = at_most("max_output_bytes", bytes, MAX_OUTPUT_BYTES as u32)?;
    Ok(bytes.map_or(DEFAULT_OUTPUT_BYTES, |bytes| bytes as usize))
}

/// Text that is typed before one Enter. It is never quoted, as it may be a secret.
pub fn line(field: &str, text: &str, allowed: &[char], advice: &str) -> Result<(), Error> {
    if text.len() > MAX_LINE_BYTES {
        return Err(invalid(format!("`{field}` is longer than {MAX_LINE_BYTES} bytes; shorten it")));
    }
    if text.contains(|key: char| key.is_control() && !allowed.contains(&key)) {
        return Err(invalid(format!("`{field}` must be one line with no control characters; {advice}")));
    }
    Ok(())
}

/// Check the caller's rights first, as this may take a tenth of a second.
pub async fn pattern(field: &str, source: &str, max_bytes: usize) -> Result<Pattern, Error> {
    check_size(&format!("`{field}`"), source.len(), max_bytes, "pattern_bytes")?;
    let compile = || Pattern::new(source).map_err(|error| invalid(format!("`{field}`: {error}")));
    if !Pattern::is_quick_to_compile(source) {
        return aside(compile).await;
    }
    let compiled = compile();
    // A run may have thousands.
    yield_now().await;
    compiled
}

/// The text of a request's `pattern`.
pub fn awaited(pattern: Option<String>) -> Result<String, Error> {
    let source = pattern.filter(|pattern| !pattern.is_empty());
    source.ok_or_else(|| invalid("`pattern` is empty; give a regular expression to wait for"))
}

pub fn session(id: Option<String>) -> Result<Option<String>, Error> {
    if id.as_ref().is_some_and(|id| id.len() > MAX_ID_BYTES) {
        return Err(invalid("`session_id` is too long to be one; pass an id that opening a session returned"));
    }
    Ok(id.filter(|id| !id.is_empty()))
}

pub fn command_id(field: &str, id: Option<String>) -> Result<String, Error> {
    let id = id.filter(|id| (1..=MAX_ID_BYTES).contains(&id.len()));
    id.ok_or_else(|| invalid(format!("`{field}` is empty or too long; pass the `command_id` of an exec's result")))
}
