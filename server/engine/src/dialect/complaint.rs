//! Finds the line of a command's output in which the device objects to the command.
//!
//! A listing or a log may quote any error text, so a complaint counts only where a device would put its own: anywhere
//! in a short output, or at the start of a long one. A line of configuration that is taken is usually answered with
//! silence, so there any words of failure count, and whatever else is said is a remark for the caller to see.

use super::kind::Kind;
use super::platform::{Clue, Platform};
use crate::pattern::LineSearch;
use crate::phase::Phase;
use crate::text::head;

const SHORT_OUTPUT_LINES: usize = 12;
/// How many lines of a long output are examined, and how far down a caret may stand.
const OPENING_LINES: usize = 3;
/// Of a longer line, only the start is searched for words of failure.
const MAX_JUDGED_BYTES: usize = 512;
/// What may lead up to a caret, or underline a word with it.
const CARET_FILLERS: [char; 6] = [' ', '\t', '-', '.', '_', '~'];

pub struct Complaint {
    pub line: String,
    /// More privilege might help.
    pub is_refusal: bool,
    /// What its wording says about the platform.
    pub clue: Option<Clue>,
}

/// A command's output, and all that it takes to judge it.
pub struct Response<'a> {
    pub command: &'a str,
    pub output: &'a str,
    /// That of the prompt which followed the output.
    pub phase: Phase,
    /// The command was typed in configuration mode, and is not one that only prints.
    pub is_to_configuration: bool,
    pub platform: Platform<'a>,
    /// The node's own patterns.
    pub errors: LineSearch<'a>,
    pub notices: LineSearch<'a>,
}

pub struct Verdict {
    pub complaint: Option<Complaint>,
    /// What else the device said, in configuration mode.
    pub remarks: String,
    /// The node's patterns were too slow to be tried on every line, so a complaint may have been missed.
    pub is_incomplete: bool,
}

impl<'a> Response<'a> {
    pub fn verdict(&self, wants_remarks: bool) -> Verdict {
        let complaint = self.complaint();
        let has_remarks = wants_remarks && complaint.is_none();
        let remarks = if has_remarks { self.remarks().collect::<Vec<_>>().join("\n") } else { String::new() };
        Verdict { complaint, remarks, is_incomplete: self.errors.has_given_up() || self.notices.has_given_up() }
    }

    fn complaint(&self) -> Option<Complaint> {
        let mut lines = self.lines().filter(|line| !self.is(Kind::Log, line));
        let mut examined: Vec<_> = lines.by_ref().take(SHORT_OUTPUT_LINES).collect();
        let is_short = lines.next().is_none();
        if !is_short {
            examined.truncate(OPENING_LINES);
        }
        let unlisted = || {
            let line = self
                .by_node_errors()
                .or_else(|| self.by_caret(&examined).filter(|_| is_short))
                .or_else(|| self.by_words_of_failure(&examined))?;
            Some(Complaint { line: line.trim().to_owned(), is_refusal: false, clue: None })
        };
        self.by_dialects(&examined, is_short).or_else(unlisted)
    }

    /// The lines that are neither log messages nor known notices.
    fn remarks(&self) -> impl Iterator<Item = &'a str> {
        // A caret goes with a complaint, and where that is a known notice it says nothing by itself.
        let is_bare_caret = |line: &str| is_caret(line) && !line.contains(char::is_alphabetic);
        // The indented lines below one of the node's notices are the rest of it.
        let mut is_in_notice = false;
        self.lines().filter(move |line| {
            is_in_notice = self.notices.matches(line) || is_in_notice && line.starts_with(' ');
            !is_in_notice && !self.never_counts(line) && !is_bare_caret(line)
        })
    }

    fn lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.output.lines().filter(|line| !line.trim().is_empty())
    }

    fn is(&self, kind: Kind, line: &str) -> bool {
        self.platform.dialects().is(kind, line)
    }

    fn never_counts(&self, line: &str) -> bool {
        self.is(Kind::Log, line) || self.is(Kind::Notice, line) || self.notices.matches(line)
    }

    fn by_dialects(&self, examined: &[&str], is_short: bool) -> Option<Complaint> {
        let dialects = self.platform.dialects();
        let among = self.platform.error_dialects(self.phase);
        let (line, refusing, objecting) = examined.iter().filter(|line| !is_counter(line)).find_map(|line| {
            let refusing = dialects.owners(Kind::Refusal, line) & among;
            let objecting = refusing | dialects.owners(Kind::Error, line) & among;
            (objecting != 0 && !self.never_counts(line)).then_some((line, refusing, objecting))
        })?;
        // A listing may quote a refusal, and running that command again is not what anyone asked for.
        let goes_with_refusal = |line: &&str| self.is(Kind::Aside, line) || self.is(Kind::Refusal, line);
        let says_no_more = is_short && examined.iter().all(goes_with_refusal);
        let clue = Clue::Error(objecting);
        let is_refusal = self.phase == Phase::User && says_no_more && self.platform.may_be(refusing, clue);
        Some(Complaint { line: line.trim().to_owned(), is_refusal, clue: Some(clue) })
    }

    /// The user has said what counts, so these count on any line.
    fn by_node_errors(&self) -> Option<&'a str> {
        if self.errors.is_empty() {
            return None;
        }
        self.lines().find(|line| self.errors.matches(line) && !self.never_counts(line))
    }

    /// A caret points at the word that the device could not take. The words that go with it are the complaint.
    fn by_caret(&self, examined: &[&'a str]) -> Option<&'a str> {
        // A shell prints other programs' text, and a compiler's caret points into a file.
        if self.phase == Phase::Shell {
            return None;
        }
        let place = examined.iter().take(OPENING_LINES).position(|line| is_caret(line))?;
        let caret = examined[place];
        let has_words = caret.contains(char::is_alphabetic);
        let below = examined.get(place + 1).filter(|_| !has_words);
        let above = examined[..place].iter().find(|line| !has_words && !line.contains(self.command.trim()));
        Some(*below.or(above).unwrap_or(&caret)).filter(|line| !self.never_counts(line))
    }

    fn by_words_of_failure(&self, examined: &[&'a str]) -> Option<&'a str> {
        let mut is_advice = false;
        examined.iter().copied().filter(|_| self.is_to_configuration).find(|line| {
            // Advice may run over several lines. A line with a mark of its own starts a new message.
            let goes_on = is_advice && !line.trim_start().starts_with('%');
            let words = self.without_arguments(line);
            is_advice = goes_on || self.is(Kind::Advice, &words);
            let objects = self.is(Kind::Failure, &words) || !is_advice && self.is(Kind::Objection, &words);
            objects && !is_counter(line) && !self.never_counts(line)
        })
    }

    /// A device may repeat a name that it was given, and `bad-hosts` says nothing of failure.
    fn without_arguments(&self, line: &str) -> String {
        let bare = |word: &'_ str| word.trim_matches(|mark: char| !mark.is_alphanumeric()).to_owned();
        let arguments = self.command.split_whitespace().skip(1).map(bare);
        let last = arguments.clone().last();
        let names: Vec<_> = arguments.filter(|word| !word.chars().all(char::is_alphabetic)).chain(last).collect();
        let kept = head(line, MAX_JUDGED_BYTES).split(' ').filter(|word| !names.contains(&bare(word)));
        kept.collect::<Vec<_>>().join(" ")
    }
}

fn is_caret(line: &str) -> bool {
    let Some((before, after)) = line.split_once('^') else { return false };
    let is_alone = after.trim_matches(|mark| mark == '^' || CARET_FILLERS.contains(&mark)).is_empty();
    let is_labelled = after.trim_start_matches('^').starts_with(' ') && !before.is_empty();
    before.trim_matches(CARET_FILLERS).is_empty() && (is_alone || is_labelled)
}

/// A line of statistics, such as `Invalid input packets: 12` or `Error: none`.
fn is_counter(line: &str) -> bool {
    let Some((label, value)) = line.trim().rsplit_once(' ') else { return false };
    let is_nothing = label.ends_with(':') && (value == "0" || value.eq_ignore_ascii_case("none"));
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    let is_plural_or_column = label.ends_with("s:") || label.ends_with(' ');
    is_nothing || is_number && is_plural_or_column
}
