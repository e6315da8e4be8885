//! The names of labs and nodes as parts of a file's name.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

/// Any text gives a part of its own, with no separator of directories in it.
pub fn escape_for_file_name(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}
