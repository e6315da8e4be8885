//! Lines that wait for something other than a command: pagers, questions, logins and half-typed lines.

use super::prompts::has_prompt_shape;
use super::reading::{Line, Reading, Sight};
use super::waits::*;
use super::{Tracker, echo};
use crate::Phase;
use crate::dialect::Kind;

/// A pager shows about this much before it stops.
const PAGE_LINES: usize = 15;
const MAX_SPLITS: usize = 4;
const CONTINUATIONS: &[&str] = &[">", ">>", "+>", "...", "...>", "More?"];
const ZSH_CONTINUATIONS: &[&str] = &["quote>", "heredoc>", "for>", "if>", "while>", "pipe>", "cmdsubst>"];

pub fn pager_key(marker: &str) -> u8 {
    if marker.to_lowercase().contains("(end)") { b'q' } else { b' ' }
}

impl Tracker {
    pub(super) fn read_half_typed(&self, line: Line) -> Option<Reading> {
        let known = self.prompts.opening(line.text).map(|known| known.text.len());
        let typed = match &self.running {
            Some(running) => {
                let typed = running.command.0.strip_suffix('?').filter(|_| running.asks_help)?;
                known.is_some_and(|start| echo::squeeze(&line.text[start..]) == echo::squeeze(typed))
            }
            None => known.is_some() || self.has_text_after_prompt(line.text),
        };
        typed.then(|| self.with_header(line.is(Sight::HalfTyped, RELATIVE, "text after a prompt")))
    }

    /// The same for a prompt that was never seen alone.
    fn has_text_after_prompt(&self, text: &str) -> bool {
        let in_dialect = |text| self.recognition.shape(text).0.is_some();
        let ends = text.match_indices(['#', '>', '$', '%']).take(MAX_SPLITS).map(|(at, _)| at + 1);
        let mut splits = ends.map(|end| text.split_at(end + usize::from(text[end..].starts_with(' '))));
        let is_command = |typed: &str| typed.starts_with(|first: char| first.is_alphabetic() || "./".contains(first));
        let is_prompt =
            |prompt| in_dialect(prompt) || has_prompt_shape(prompt) && prompt.split_whitespace().count() <= 3;
        let found = splits.any(|(prompt, typed)| prompt.len() > 2 && is_command(typed) && is_prompt(prompt));
        found
            && !in_dialect(text)
            && !has_prompt_shape(text)
            && self.read_request(Line { text, offset: 0 }).is_none()
            && self.recognition.dialects.pager_start(text).is_none()
    }

    pub(super) fn read_pager(&self, line: Line) -> Option<Reading> {
        let page = self.screen.page();
        let after_a_page = || self.only_prints() && page.lines_back(self.floor).nth(PAGE_LINES).is_some();
        let marker = self.recognition.dialects.pager_start(line.text);
        let words = line.text.to_lowercase();
        let (start, quiet) = match marker {
            Some(0) => (0, ms(0)),
            Some(start) => (start, AFTER_TEXT),
            None if self.screen.in_scrolling_program() && (line.text == ":" || self.screen.line_is_reversed()) => {
                (0, if line.text == ":" { ms(0) } else { AFTER_TEXT })
            }
            None if (line.text == ":" || words.contains("to continue")) && after_a_page() => (0, STRANGER),
            None => return None,
        };
        let wants_enter = ["enter", "return"].iter().any(|key| words.contains(key))
            && !["space", "any key", "other key", "more"].iter().any(|key| words.contains(key));
        let key = if wants_enter && marker.is_none() && quiet == STRANGER { b'\r' } else { pager_key(line.text) };
        let paged = self.running.as_ref().is_some_and(|running| running.paged);
        let quiet = match paged {
            true if start == 0 && quiet == STRANGER => FIRST_PAGER,
            true => quiet,
            false => quiet.max(FIRST_PAGER),
        };
        let index = (line.offset - page.end()) as usize + start;
        Some(line.from(start).is(Sight::Pager(index, key), quiet, "a pager's marker"))
    }

    pub(super) fn read_request(&self, line: Line) -> Option<Reading> {
        let is = |kind| self.recognition.dialects.is(kind, line.text);
        let quiet = if self.only_prints() { SURPRISE } else { self.idle(BURIED) };
        let expected = self.left_open && line.text.len() <= 8;
        let (sight, quiet, why) = match () {
            () if self.is_continuation(line.text) => {
                (Sight::Question, if expected { BURIED } else { quiet }, "a continuation prompt")
            }
            () if is(Kind::NewPassword) => (Sight::NewPassword, quiet, "a request for a new password"),
            () if is(Kind::Password) && self.is_escalating() => (Sight::Password, RELATIVE, "an expected password"),
            () if is(Kind::Password) => (Sight::Password, quiet, "a request for a password"),
            () if is(Kind::Countdown) && self.running.is_none() => (Sight::Countdown, ms(0), "a boot countdown"),
            () if is(Kind::Countdown) => return None,
            () if is(Kind::Login) => (Sight::Login, quiet, "a request for a user name"),
            () if is(Kind::PressReturn) => (Sight::PressReturn, quiet, "an invitation to press Enter"),
            () if is(Kind::Question) => (Sight::Question, quiet.min(UNASKED).max(ANSWER), "a question"),
            () => return None,
        };
        Some(line.is(sight, quiet, why))
    }

    /// Whether the line asks for the rest of the last command.
    pub fn is_continuation(&self, text: &str) -> bool {
        let Some(last) = self.prompts.last().filter(|last| last.text != text) else { return false };
        let (mark, is_known) = (text.trim(), self.prompts.exact(text).is_some());
        let is_sql = ["=# ", "=> ", "sql> "].iter().any(|ending| last.text.ends_with(ending) && last.text.len() > 3)
            && ["-# ", "-> ", "'# ", "'> ", "(# ", "(> "].iter().any(|ending| text.ends_with(ending));
        let is_usual = CONTINUATIONS.contains(&mark.trim_start_matches(['{', '[', '(', '"', '\\']))
            && (!mark.ends_with("...") || text.ends_with(' ') && (self.left_open || last.text == ">>> "))
            || ZSH_CONTINUATIONS.iter().any(|ending| mark.ends_with(ending));
        match () {
            () if is_sql => true,
            // Leaving a shell may lead to a command line whose prompt is as short.
            () if is_usual => !self.leaving && (last.phase == Phase::Shell || self.left_open || !is_known),
            () => {
                let is_related = || self.prompts.kinship(text).is_some() || self.prompts.closing(text).is_some();
                self.left_open
                    && has_prompt_shape(text)
                    && !is_related()
                    && self.recognition.shape(text).0 != Some(Phase::Config)
            }
        }
    }

    fn is_escalating(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.command.escalation().is_some())
    }
}
