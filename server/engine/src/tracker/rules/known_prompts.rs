//! Rules that find a prompt which the console has shown before, or which the node's settings describe.
//!
//! Such a prompt is the best evidence that a command has ended. Alone on the cursor's line it needs no wait at all,
//! which is what makes exec as fast as the wire. Anywhere else it may be part of the output.

use super::header;
use super::requests::is_continuation;
use super::scene::{PageLine, Scene};
use crate::phase::Phase;
use crate::tracker::command::Command;
use crate::tracker::echo::Echoing;
use crate::tracker::finding::{Doubt, Finding, Prompt, Shown};
use crate::tracker::shape::{self, LEADING_FLAGS};

/// How far up a prompt is looked for under text of no known kind.
const MAX_UNKNOWN_LINES: usize = 12;
/// Flags in front of a prompt, with their blank, take this much at most.
const MAX_FLAG_BYTES: usize = 2;
/// A shell's prompt of at most this length, such as `/ # `, may be the mere end of the one that a `cd` brings.
const BARE_SHELL_PROMPT_BYTES: usize = 4;

/// Only a device with no echo at all prints its next prompt on the very line where we typed.
pub fn prompt_without_echo(scene: &Scene, line: PageLine) -> Option<Finding> {
    if scene.knowledge.echoing() == Echoing::Yes {
        return None;
    }
    let prompt = line.last(scene.prompts().closing(line.text)?.text.len());
    let is_doubled = scene.prompts().opening(line.text).is_some_and(|known| line.text == known.text.repeat(2));
    let is_echo = scene.activity.echo()?.explains(line.text) && !is_doubled;
    let is_new = prompt.offset >= scene.view.fresh_from();
    (is_new && !is_echo).then(|| header::recognised(scene, prompt, Doubt::MayBeOutput))
}

/// The line is a prompt that has come before, letter for letter.
pub fn known_prompt(scene: &Scene, line: PageLine) -> Option<Finding> {
    let known = scene.prompts().exact(line.text)?;
    // A bare `> ` inside a shell is a continuation, whatever else once had that prompt.
    if is_continuation(scene, line.text) {
        return None;
    }
    Some(header::known(scene, line, known, doubt_about_known(scene)))
}

/// The user has said what a prompt looks like. A pattern can match the first half of one, so it gets a short wait.
pub fn prompt_setting(scene: &Scene, line: PageLine) -> Option<Finding> {
    let pattern = scene.settings.prompt.as_ref()?;
    if line.text.trim().is_empty() || scene.prompts().exact(line.text).is_some() {
        return None;
    }
    let found = pattern.find(line.text).or_else(|| pattern.find(line.text.trim_end()))?;
    let ends_line = line.text[found.end..].trim().is_empty();
    let mut finding =
        ends_line.then(|| header::recognised(scene, line, doubt_about_known(scene).max(Doubt::Slight)))?;
    if let Shown::Prompt(prompt) = &mut finding.shown {
        prompt.is_from_setting = true;
    }
    Some(finding)
}

/// After a new connection or a stray key, more may be on its way: a replay, or a line that the key has recalled.
fn doubt_about_known(scene: &Scene) -> Doubt {
    if scene.is_running() || scene.activity.is_at_rest() {
        Doubt::None
    } else {
        scene.doubt_by_activity(Doubt::Uninvited)
    }
}

/// Output with no line end leaves the prompt on its last line. But any line of output may end with a short prompt.
pub fn known_prompt_after_text(scene: &Scene, line: PageLine) -> Option<Finding> {
    let command = scene.activity.command()?;
    let known = scene.prompts().closing(line.text)?;
    let may_have_grown = known.text.len() <= BARE_SHELL_PROMPT_BYTES && has_shell_moved(scene, line.text);
    if may_have_grown
        || is_tail_of_prompt(scene, line.text, known, command)
        || is_decorated(line.text, known, command)
        || command.gives_name(shape::device_name(line.text))
    {
        return None;
    }
    let doubt = if shape::is_short(&known.text) { Doubt::MayBeOutput } else { Doubt::AfterText };
    Some(line.last(known.text.len()).shows(Shown::Prompt(known.clone()), doubt))
}

/// Whether the whole line is more likely a longer prompt that only ends like the `known` one.
fn is_tail_of_prompt(scene: &Scene, line: &str, known: &Prompt, command: &Command) -> bool {
    let is_repeated = line.trim_start_matches(known.text.as_str()).is_empty();
    let is_expected = command.leads_elsewhere() || shape::is_short(&known.text) && !command.may_leave_line_open();
    let has_name = || scene.is_dialect_prompt(line) || shape::has_prompt_shape(line) && line.contains(['@', ':']);
    is_expected && !is_repeated && has_name()
}

/// Whether what stands before the `known` prompt on `line` is a new part of that prompt, and not output.
fn is_decorated(line: &str, known: &Prompt, command: &Command) -> bool {
    let before = &line[..line.len() - known.text.len()];
    let is_tag = before.starts_with('(') && before.ends_with(") ");
    if known.phase == Phase::Shell {
        return is_tag && command.may_enter_environment();
    }
    let is_flag =
        before.len() <= MAX_FLAG_BYTES && before.chars().all(|mark| mark == ' ' || LEADING_FLAGS.contains(&mark));
    is_tag || is_flag || shape::is_bracketed(line)
}

/// Whether `text` is some shell's prompt, after a command that changes the prompt of the shell that we were in.
pub fn has_shell_moved(scene: &Scene, text: &str) -> bool {
    let was_in_shell = scene.prompts().last().is_some_and(|last| last.phase == Phase::Shell);
    was_in_shell && scene.runs(Command::moves_shell) && scene.platform.phase_of(text) == Some(Phase::Shell)
}

/// A message that no dialect knows may have followed the prompt. It may as well be more output, so this is a slow
/// guess.
pub fn prompt_under_text(scene: &Scene, _: PageLine) -> Option<Finding> {
    // After a line that was typed ahead, a prompt with text under it is the usual sight.
    if scene.activity.running()?.is_rebooting || scene.activity.backlog().commands() > 0 {
        return None;
    }
    let from = scene.activity.output_from().max(scene.view.fresh_from());
    let mut with_prompt = scene.view.page().lines_back(from).take(MAX_UNKNOWN_LINES).filter_map(|(offset, text)| {
        let known = scene.prompts().trimmed(text).or_else(|| scene.prompts().opening(text))?;
        (!shape::is_short(&known.text)).then_some((offset, text, known))
    });
    let (offset, text, known) = with_prompt.next()?;
    // Several prompts, or one with a command after it, are a transcript.
    let rest = text.get(known.text.len()..).unwrap_or_default();
    let has_command = rest.starts_with(char::is_lowercase) && !rest.contains(": ");
    if has_command || with_prompt.next().is_some() {
        return None;
    }
    let finding = header::known(scene, PageLine::new(offset, &known.text), known, Doubt::UnderText);
    Some(Finding { is_guess: true, ..finding })
}
