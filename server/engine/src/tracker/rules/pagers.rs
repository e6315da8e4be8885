//! Rules that find a pager, and the key that moves it on.
//!
//! A pager is answered with a key that nobody asked for, so a wrong finding types into the device. Its first stop
//! always gets a short wait. Once a command has been paged, its later stops are believed sooner, so that long output
//! stays fast.

use super::scene::{PageLine, Scene};
use crate::dialect::Kind;
use crate::tracker::command::Command;
use crate::tracker::finding::{Doubt, Finding, Pager, Shown};

/// A pager shows more than this many lines before it stops.
const PAGE_LINES: usize = 15;
/// The prompt of `less` and its like.
const BARE_PROMPT: &str = ":";
/// At this mark the pager has nothing more to show, and stays until it is told to quit.
const LAST_PAGE: &str = "(end)";
const PAUSE_WORDS: &str = "to continue";
const ENTER_WORDS: [&str; 2] = ["enter", "return"];
/// Where one of these is offered too, Enter shows only one more line.
const SPACE_WORDS: [&str; 4] = ["space", "any key", "other key", "more"];

/// The line is a marker that a dialect lists. After other text the same words are part of a sentence.
pub fn pager_marker(scene: &Scene, line: PageLine) -> Option<Finding> {
    is_marker(scene, line.text).then(|| pager(scene, line, usual_key(line.text), doubt_about_marker(scene)))
}

/// Some pagers count bytes, and stop in the middle of a word. Only this command's own marker counts there, or after a
/// screenful one that no blank sets apart, as it would in a sentence.
pub fn misplaced_marker(scene: &Scene, line: PageLine) -> Option<Finding> {
    let marker = line.starting_at(scene.platform.dialects().find(Kind::Pager, line.text)?.start);
    let is_own = scene.activity.running()?.paging.marker() == marker.text.trim();
    let is_inside_word = marker.text.starts_with("--") && scene.view.fresh_lines().nth(PAGE_LINES).is_some();
    let doubt = if is_own { Doubt::AfterText } else { Doubt::Surprising };
    (is_own || is_inside_word).then(|| pager(scene, marker, usual_key(marker.text), doubt))
}

/// A program has taken the keypad, as `less` does, and waits at a colon or at a line in reverse video.
pub fn pager_program(scene: &Scene, line: PageLine) -> Option<Finding> {
    let screen = scene.view.screen();
    let is_bare = line.text == BARE_PROMPT;
    if !screen.in_scrolling_program() || !(is_bare || screen.line_is_reversed()) {
        return None;
    }
    let doubt = if is_bare { doubt_about_marker(scene) } else { Doubt::AfterText };
    Some(pager(scene, line, usual_key(line.text), doubt))
}

/// A command that only prints has stopped after a screenful, at words that would otherwise be a question.
pub fn pause_after_a_page(scene: &Scene, line: PageLine) -> Option<Finding> {
    if !scene.runs(Command::only_prints) {
        return None;
    }
    let words = line.text.to_lowercase();
    if !(line.text == BARE_PROMPT || words.contains(PAUSE_WORDS)) || scene.view.fresh_lines().nth(PAGE_LINES).is_none()
    {
        return None;
    }
    let offers = |keys: &[&str]| keys.iter().any(|key| words.contains(key));
    let key = if offers(&ENTER_WORDS) && !offers(&SPACE_WORDS) { b'\r' } else { usual_key(line.text) };
    Some(pager(scene, line, key, if has_paged(scene) { Doubt::FirstPage } else { Doubt::MayBeOutput }))
}

/// Whether a dialect's marker has the line to itself.
pub fn is_marker(scene: &Scene, text: &str) -> bool {
    scene.platform.dialects().find(Kind::Pager, text).is_some_and(|marker| marker.start == 0)
}

pub fn usual_key(marker: &str) -> u8 {
    if marker.to_lowercase().contains(LAST_PAGE) { b'q' } else { b' ' }
}

fn has_paged(scene: &Scene) -> bool {
    scene.activity.running().is_some_and(|running| running.paging.has_begun())
}

fn doubt_about_marker(scene: &Scene) -> Doubt {
    if has_paged(scene) { Doubt::None } else { Doubt::FirstPage }
}

/// `marker` is the end of the cursor's line.
fn pager(scene: &Scene, marker: PageLine, key: u8, doubt: Doubt) -> Finding {
    let marker_start = (marker.offset - scene.view.page().end()) as usize;
    marker.shows(Shown::Pager(Pager { marker_start, key }), doubt)
}
