//! Finds the line of a command's output in which the device objects to the command.
//!
//! A listing or a log may quote any error text, so a complaint counts only where a device would put its own: anywhere
//! in a short output, or at the start of a long one.

use super::kind::Kind;
use super::platform::{Clue, Platform};
use crate::phase::Phase;

const SHORT_OUTPUT_LINES: usize = 12;
/// How many lines of a long output are examined.
const OPENING_LINES: usize = 3;

pub struct Complaint {
    pub line: String,
    /// More privilege might help.
    pub is_refusal: bool,
    /// What its wording says about the platform.
    pub clue: Clue,
}

/// `phase` is that of the prompt which followed the output.
pub fn find_complaint(output: &str, phase: Phase, platform: Platform) -> Option<Complaint> {
    let dialects = platform.dialects();
    let mut lines = output.lines().filter(|line| !line.trim().is_empty());
    let mut examined: Vec<_> = lines.by_ref().take(SHORT_OUTPUT_LINES).collect();
    let is_short = lines.next().is_none();
    if !is_short {
        examined.truncate(OPENING_LINES);
    }
    let among = platform.error_dialects(phase);
    let (line, refusing, objecting) = examined.iter().filter(|line| !is_counter(line)).find_map(|line| {
        let refusing = dialects.owners(Kind::Refusal, line) & among;
        let objecting = refusing | dialects.owners(Kind::Error, line) & among;
        (objecting != 0).then_some((line, refusing, objecting))
    })?;
    // A listing may quote a refusal, and running that command again is not what anyone asked for.
    let goes_with_refusal =
        |line: &&str| [Kind::Aside, Kind::Refusal, Kind::Log].into_iter().any(|kind| dialects.is(kind, line));
    let says_no_more = is_short && examined.iter().all(goes_with_refusal);
    let clue = Clue::Error(objecting);
    let is_refusal = phase == Phase::User && says_no_more && platform.may_be(refusing, clue);
    Some(Complaint { line: line.trim().to_owned(), is_refusal, clue })
}

/// A line of statistics, such as `Invalid input packets: 12` or `Error: none`.
fn is_counter(line: &str) -> bool {
    let Some((label, value)) = line.trim().rsplit_once(' ') else { return false };
    let is_nothing = label.ends_with(':') && (value == "0" || value.eq_ignore_ascii_case("none"));
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    let is_plural_or_column = label.ends_with("s:") || label.ends_with(' ');
    is_nothing || is_number && is_plural_or_column
}
