//! `record`: the directory in which the agent writes down what a console prints.
//!
//! Labs of format 1 may have this key for another tool, so no value of it is an error.

use std::path::Path;
use std::sync::Arc;

use crate::settings::is_count_or_flag;
use crate::variables::Variables;
use crate::yaml::Entry;
use crate::{Origin, Source};

pub(crate) const KEY: &str = "record";

/// `None` for a value that names no directory, and in a lab that a token has sent, which may write no file.
pub(crate) fn directory(entry: &Entry, source: &Source, variables: &Variables) -> Option<Arc<Path>> {
    if entry.value.is_absent() || entry.text().ok().is_none_or(is_count_or_flag) {
        return None;
    }
    let lab = source.name;
    if source.origin == Origin::Sent {
        tracing::warn!(
            ?lab,
            "`record` is ignored in a lab that a token sends; register the lab, or configure the agent"
        );
        return None;
    }
    let text = variables.expand_value(entry);
    let text = text.inspect_err(|error| tracing::warn!(?lab, %error, "`record` is ignored")).ok()?;
    let is_path = !text.is_empty() && !is_count_or_flag(&text) && !text.contains(char::is_control);
    let path = Path::new(source.directory).join(text);
    (is_path && path.is_absolute()).then(|| path.into())
}
