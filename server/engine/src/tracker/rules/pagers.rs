//! Rules that find a pager, and the key that moves it on.
//!
//! A pager is answered with a key that nobody asked for, so a wrong finding types into the device. Its first stop
//! always gets a short wait. Once a command has been paged, its later stops are believed sooner, so that long output
//! stays fast.

use super::requests::asks_yes_or_no;
use super::scene::{PageLine, Scene};
use crate::dialect::Kind;
use crate::phase::Phase;
use crate::tracker::finding::{Doubt, Finding, Pager, Shown};

/// A pager shows more than this many lines before it stops.
const PAGE_LINES: usize = 15;
/// The prompt of `less` and its like.
const BARE_PROMPT: &str = ":";
/// At this mark the pager has nothing more to show, and stays until it is told to quit.
const LAST_PAGE: &str = "(end)";
const PAUSE_WORDS: [&str; 2] = ["to continue", "any key"];
/// With these, which key is pressed makes a difference.
const CHOICE_WORDS: [&str; 6] = ["y/n", "yes", "'y'", "cancel", "confirm", "accept"];
const WAY_OUT_WORDS: [&str; 3] = ["abort", "ctrl", "^c"];
/// A warning is no longer than this.
const WARNING_LINES: usize = 4;
const ENTER_WORDS: [&str; 4] = ["enter", "return", "ret", "cr"];
/// Where one of these is offered too, Enter shows only one more line.
const SPACE_WORDS: [&str; 4] = ["space", "<sp>", "any key", "other key"];
/// What a marker's words stand between.
const MARKS: &str = "-=<>[]()~";
/// A heading has more marks, or more words.
const MAX_MARKS: usize = 8;
const MAX_MARKER_WORDS: usize = 2;
const SPACE: u8 = b' ';
const ENTER: u8 = b'\r';
const QUIT: u8 = b'q';

/// The line is a marker that a dialect lists. After other text the same words are part of a sentence.
pub fn pager_marker(scene: &Scene, line: PageLine) -> Option<Finding> {
    is_marker(scene, line.text).then(|| pager(scene, line, doubt_about_marker(scene)))
}

/// Some pagers count bytes, and stop in the middle of a word. Only this command's own marker counts there, or after a
/// screenful one that no blank sets apart, as it would in a sentence. Others count rows, and stop where a line wraps.
pub fn misplaced_marker(scene: &Scene, line: PageLine) -> Option<Finding> {
    let marker = line.starting_at(scene.platform.dialects().find(Kind::Pager, line.text)?.start);
    if last_row(scene, line).is_some_and(|row| row.offset == marker.offset) {
        return Some(pager(scene, marker, Doubt::AfterText));
    }
    let is_own = scene.activity.running()?.paging.marker() == marker.text.trim();
    let is_inside_word = marker.text.starts_with("--") && has_screenful(scene);
    let doubt = if is_own { Doubt::AfterText } else { Doubt::Surprising };
    (is_own || is_inside_word).then(|| pager(scene, marker, doubt))
}

/// A program has taken the keypad, as `less` does, and waits at a colon or at a line in reverse video.
pub fn pager_program(scene: &Scene, line: PageLine) -> Option<Finding> {
    let screen = scene.view.screen();
    let line = last_row(scene, line).filter(|row| row.text == BARE_PROMPT).unwrap_or(line);
    let is_bare = line.text == BARE_PROMPT;
    if !screen.in_scrolling_program() || !(is_bare || screen.line_is_reversed()) {
        return None;
    }
    let doubt = if is_bare { doubt_about_marker(scene) } else { Doubt::AfterText };
    Some(pager(scene, line, doubt))
}

/// A command that only prints has stopped at words that would otherwise be a question. A key does no harm there, unless
/// the words are a warning, or the command is one that may ask first.
pub fn pause_after_a_page(scene: &Scene, line: PageLine) -> Option<Finding> {
    let running = scene.activity.running().filter(|running| running.command.only_prints())?;
    let words = line.text.to_lowercase();
    let has_any = |wanted: &[&str]| wanted.iter().any(|word| words.contains(word));
    let is_pause = has_any(&PAUSE_WORDS) && (has_any(&SPACE_WORDS) || names_enter(&words)) && !has_any(&CHOICE_WORDS);
    if !is_pause && line.text != BARE_PROMPT {
        return None;
    }
    let is_harmless = running.command.never_asks() && running.phase != Some(Phase::Shell);
    let may_confirm = has_any(&WAY_OUT_WORDS);
    let lines_above = scene.view.fresh_lines().filter(|(_, text)| !text.trim().is_empty()).take(PAGE_LINES).count();
    let doubt = if running.paging.marker() == line.text.trim() {
        Doubt::FirstPage
    } else if has_screenful(scene) {
        (is_harmless || !may_confirm).then_some(Doubt::MayBeOutput)?
    } else {
        let is_amid_output = lines_above > if may_confirm { WARNING_LINES } else { 0 };
        (is_pause && is_harmless && is_amid_output).then_some(Doubt::Surprising)?
    };
    Some(pager(scene, line, doubt))
}

/// A screenful has ended in a word or two between a few marks, in a bare "more", or in reverse video. That is a marker in
/// any language.
pub fn unknown_marker(scene: &Scene, line: PageLine) -> Option<Finding> {
    let text = line.text.trim();
    let inner = text.trim_matches(|mark| MARKS.contains(mark));
    let words = inner.trim_matches(|mark: char| !mark.is_alphanumeric()).to_lowercase();
    let has_marks =
        text.chars().take(2).all(|mark| MARKS.contains(mark)) && text.ends_with(|mark| MARKS.contains(mark));
    let is_between_marks =
        has_marks && text.len() - inner.len() <= MAX_MARKS && words.split(' ').count() <= MAX_MARKER_WORDS;
    let counts_pages =
        words.strip_prefix("page ").is_some_and(|rest| rest.starts_with(|digit: char| digit.is_ascii_digit()));
    let is_marker = is_between_marks || words == "more" || counts_pages || scene.view.screen().line_is_reversed();
    if !is_marker || !text.contains(char::is_alphabetic) || asks_yes_or_no(text) {
        return None;
    }
    Some(pager(scene, line, doubt_after_page(scene, text)?))
}

/// The device has echoed our blank and left its marker standing, so this pager reads a whole line. Silence alone would
/// prove nothing, as the device may only be slow.
pub fn unmoved_pager(scene: &Scene, line: PageLine) -> Option<Finding> {
    let paging = &scene.activity.running()?.paging;
    if paging.key() != SPACE || !scene.view.page().has_only_echoed_blank() {
        return None;
    }
    let pager = Pager { marker_start: 0, key: ENTER, is_unmoved: true };
    Some(Finding { line: paging.marker().to_owned(), ..line.shows(Shown::Pager(pager), Doubt::MayBeOutput) })
}

/// The doubt about a marker that only its place speaks for. `None` unless a listing has filled a screen.
pub fn doubt_after_page(scene: &Scene, marker: &str) -> Option<Doubt> {
    let running = scene.activity.running().filter(|running| running.phase != Some(Phase::Shell))?;
    let doubt = if running.paging.marker() == marker.trim() { Doubt::FirstPage } else { Doubt::Surprising };
    (running.command.never_asks() && has_screenful(scene)).then_some(doubt)
}

/// The cursor's row, if its line has wrapped at the width of a person's terminal.
fn last_row<'a>(scene: &Scene, line: PageLine<'a>) -> Option<PageLine<'a>> {
    let width = scene.view.screen().wrapped_row_width()?;
    Some(line.starting_at(line.text.char_indices().nth_back(width - 1)?.0))
}

fn has_screenful(scene: &Scene) -> bool {
    scene.view.fresh_lines().nth(PAGE_LINES).is_some()
}

/// Whether a dialect's marker has the line to itself.
pub fn is_marker(scene: &Scene, text: &str) -> bool {
    scene.platform.dialects().find(Kind::Pager, text).is_some_and(|marker| marker.start == 0)
}

/// The key that moves on from this marker.
pub fn key_for(scene: &Scene, marker: &str) -> u8 {
    let words = marker.to_lowercase();
    let names_only_enter = names_enter(&words) && !SPACE_WORDS.iter().any(|key| words.contains(key));
    if words.contains(LAST_PAGE) {
        QUIT
    } else if names_only_enter || scene.activity.running().is_some_and(|running| running.paging.wants_enter()) {
        ENTER
    } else {
        SPACE
    }
}

fn names_enter(words: &str) -> bool {
    words.split(|character: char| !character.is_alphabetic()).any(|word| ENTER_WORDS.contains(&word))
}

fn has_paged(scene: &Scene) -> bool {
    scene.activity.running().is_some_and(|running| running.paging.has_begun())
}

fn doubt_about_marker(scene: &Scene) -> Doubt {
    if has_paged(scene) { Doubt::None } else { Doubt::FirstPage }
}

/// `marker` is the end of the cursor's line.
fn pager(scene: &Scene, marker: PageLine, doubt: Doubt) -> Finding {
    let marker_start = (marker.offset - scene.view.page().end()) as usize;
    marker.shows(Shown::Pager(Pager { marker_start, key: key_for(scene, marker.text), is_unmoved: false }), doubt)
}
