//! The doubt about a prompt while keys that were typed ahead are not accounted for.
//!
//! A line editor shows such a line again as soon as it reads it, so a short silence after the prompt settles the matter.
//! A shell without one, such as dash, prints its prompt and then runs the line without a word. There the prompts are
//! counted against the lines. If one is missing, a program has taken that line or a silent command is running, and
//! nothing that is safe to type can tell which. The prompt is then a guess, after a long silence.

use super::requests::asks_yes_or_no;
use super::scene::Scene;
use crate::dialect::Kind;
use crate::text::tail;
use crate::tracker::echo::squeeze;
use crate::tracker::finding::{Doubt, Finding, Shown};
use crate::tracker::shape::{has_prompt_shape, is_same_device, is_short, split_after_prompt};

/// What a shell prints for each further line of a command.
const CONTINUATION: &str = "> ";
/// How a terminal shows the Ctrl-C at which it throws away all that was typed ahead.
const FLUSHED: &str = "^C";
/// This much of a line's end is looked for, as a long line may wrap or scroll.
const ECHO_END_BYTES: usize = 12;

/// `finding` is a prompt.
pub fn add(finding: &mut Finding, scene: &Scene) {
    let backlog = scene.activity.backlog();
    let Some(since) = backlog.since() else { return };
    let shown = scene.view.page().between(since, finding.offset).concat();
    let has_editor = scene.has_line_editor(finding);
    let is_echoed = |text: &str| squeeze(&shown).contains(tail(&squeeze(text), ECHO_END_BYTES));
    let is_flushed = backlog.has_aborted() && (has_editor || shown.contains(FLUSHED));
    let accounted = lines_accounted_for(&shown, &finding.line, scene);
    let is_settled = is_flushed || backlog.commands() == 0 || backlog.last_text().is_empty();
    let (doubt, may_be_busy) = if is_settled {
        (Doubt::KeysAhead, false)
    } else if accounted == backlog.commands() || has_editor && accounted > backlog.commands() {
        // Lines of output that start like the prompt may have been counted.
        let may_open_line = is_short(&finding.line) || scene.knowledge.has_opened_line(&finding.line);
        let may_be_miscounted = may_open_line && !has_editor && has_text_after_prompt(&shown, &finding.line);
        (if may_be_miscounted { Doubt::MayBeOutput } else { Doubt::KeysAhead }, may_be_miscounted)
    } else if !is_echoed(backlog.last_text()) {
        (Doubt::EchoMissing, !has_editor)
    } else if has_editor {
        (Doubt::KeysAhead, false)
    } else {
        (Doubt::PromptOwed, true)
    };
    finding.doubt = finding.doubt.max(doubt);
    finding.may_be_busy = may_be_busy;
    // The terminal still holds these keys, and would put them in front of the next command.
    let has_keys = !backlog.unentered().trim().is_empty();
    if has_keys && (backlog.is_unentered_on_line() || !has_editor && is_echoed(backlog.unentered())) {
        finding.shown = Shown::HalfTyped;
    }
}

/// The count of prompts in `shown`, and of requests that have each taken a line.
fn lines_accounted_for(shown: &str, prompt: &str, scene: &Scene) -> usize {
    let last = scene.prompts().last().map_or(prompt, |last| &last.text);
    let count_in = |line: &str| {
        let mut rest = line;
        let mut count = 0;
        while let Some(after) = [prompt, last, CONTINUATION].into_iter().find_map(|mark| strip_mark(rest, mark)) {
            rest = after;
            count += 1;
        }
        // A quotation starts like a continuation.
        let is_quoted = count == 1 && line.starts_with(CONTINUATION) && prompt != CONTINUATION && !rest.is_empty();
        count -= usize::from(is_quoted);
        // A mode's prompt that has only scrolled by is not known.
        let has_other_prompt = count == 0 && split_after_prompt(line).any(|(start, _)| is_like(start, last));
        let is_request = scene.is(Kind::Password, rest) || scene.is(Kind::NewPassword, rest) || asks_yes_or_no(rest);
        count + usize::from(has_other_prompt) + usize::from(is_request)
    };
    shown.lines().map(count_in).sum()
}

fn strip_mark<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    line.strip_prefix(mark).filter(|_| !mark.is_empty())
}

fn is_like(text: &str, prompt: &str) -> bool {
    has_prompt_shape(text) && is_same_device(prompt, text)
}

fn has_text_after_prompt(shown: &str, prompt: &str) -> bool {
    shown.lines().any(|line| line.starts_with(prompt) && !line.trim_start_matches(prompt).trim().is_empty())
}
