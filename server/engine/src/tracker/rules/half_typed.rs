//! The rule that finds a prompt with keys after it.
//!
//! A command that was typed there would be joined to those keys, and an Enter would submit them. It comes first among
//! the rules for a plain line, because what somebody has typed may look like a question or a prompt.

use super::header::with_header;
use super::pagers::is_marker;
use super::requests::any_request;
use super::scene::{PageLine, Scene};
use crate::tracker::activity::{Origin, Running};
use crate::tracker::echo::squeeze;
use crate::tracker::finding::{Doubt, Finding, Shown};
use crate::tracker::shape::{SHORT_PROMPT_BYTES, has_prompt_shape, split_after_prompt};

/// A prompt that was never seen alone has this many words at most, unless a dialect knows it.
const MAX_PROMPT_WORDS: usize = 3;

/// Text follows a prompt on an idle console. While a command runs that is output, unless help has brought our own line
/// back.
pub fn half_typed_line(scene: &Scene, line: PageLine) -> Option<Finding> {
    let is_half_typed = match scene.activity.running() {
        Some(running) => is_line_after_help(scene, running, line.text),
        None => scene.prompts().opening(line.text).is_some() || is_typed_at_new_prompt(scene, line),
    };
    is_half_typed.then(|| with_header(scene, line.shows(Shown::HalfTyped, Doubt::Slight)))
}

fn is_line_after_help(scene: &Scene, running: &Running, text: &str) -> bool {
    let typed = running.command.text().strip_suffix('?').filter(|_| running.origin == Origin::HelpKey);
    typed.is_some_and(|typed| scene.prompts().text_after(text).is_some_and(|shown| squeeze(shown) == squeeze(typed)))
}

/// Whether the line splits into a prompt and a command, and is nothing else that we know as a whole.
fn is_typed_at_new_prompt(scene: &Scene, line: PageLine) -> bool {
    let text = line.text;
    split_after_prompt(text).any(|(prompt, typed)| may_be_command(typed) && may_be_prompt(scene, prompt))
        && !scene.is_dialect_prompt(text)
        && !has_prompt_shape(text)
        && any_request(scene, line).is_none()
        && !is_marker(scene, text)
}

fn may_be_command(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || "./".contains(first))
}

fn may_be_prompt(scene: &Scene, text: &str) -> bool {
    let has_shape = || has_prompt_shape(text) && text.split_whitespace().count() <= MAX_PROMPT_WORDS;
    text.len() > SHORT_PROMPT_BYTES && (scene.is_dialect_prompt(text) || has_shape())
}
