//! The rule that finds a prompt which the device has broken with line ends, at the console's width or at the one that it assumes.
//!
//! The prompt is then its last row, like any prompt of several lines, and the rows above are not output.

use super::header::with_header;
use super::resemblance::difference;
use super::scene::{PageLine, Scene};
use crate::text::FOLD_COLUMNS;
use crate::tracker::command::Command;
use crate::tracker::finding::{Doubt, Finding, Prompt, Shown};
use crate::tracker::shape::{MAX_PROMPT_BYTES, device_name, has_prompt_shape};

/// The rows above are full, and all together have the shape of a prompt.
pub fn folded_prompt(scene: &Scene, line: PageLine) -> Option<Finding> {
    let last = scene.prompts().last();
    let starts_prompt = |row: &str| match last {
        Some(_) => may_be_first_row(scene, row),
        // Under a full row of a banner, a prompt that can stand alone does.
        None => device_name(row).contains('@') || !device_name(row).is_empty() && !has_prompt_shape(line.text),
    };
    let (_, rows) = rows_above(scene, line.offset, starts_prompt)?;
    let whole = [&rows, line.text].concat();
    let was_folded = last.is_some_and(|last| last.earlier_rows.is_some());
    let stands_alone = scene.runs(Command::only_prints) || difference(scene.prompts(), line.text).is_some();
    if !has_prompt_shape(&whole) || stands_alone && !was_folded {
        return None;
    }
    let recognised = scene.platform.recognise(&whole);
    let doubt = match (last, recognised) {
        (Some(_), _) => Doubt::Slight,
        (None, Some(_)) => Doubt::FirstSight,
        (None, None) => Doubt::MayBeOutput,
    };
    let (phase, fits) = recognised.unwrap_or_else(|| (scene.platform.likely_phase(&whole), 0));
    let prompt = Prompt { earlier_rows: Some(rows.into()), ..Prompt::new(line.text, phase, fits) };
    Some(with_header(scene, line.shows(Shown::Prompt(prompt), doubt)))
}

/// The full rows that end at this offset, from the nearest that `is_first`: where they start, and their text.
pub fn rows_above(scene: &Scene, end: u64, is_first: impl Fn(&str) -> bool) -> Option<(u64, String)> {
    let mut rows = String::new();
    let columns = usize::from(scene.view.screen().size().columns);
    let max_rows = MAX_PROMPT_BYTES / FOLD_COLUMNS.min(columns);
    for (offset, line) in scene.view.page().lines_before(scene.activity.output_from(), end).take(max_rows) {
        let row = full_row(line, columns)?;
        rows.insert_str(0, row);
        if is_first(row) {
            return Some((offset, rows));
        }
    }
    None
}

/// Whether a row starts with the name of a known prompt.
pub fn may_be_first_row(scene: &Scene, row: &str) -> bool {
    let name = device_name(row);
    let has_name = |known: &Prompt| device_name(known.earlier_rows.as_deref().unwrap_or(&known.text)) == name;
    !name.is_empty() && scene.prompts().iter().any(has_name)
}

/// The line without the blank that made it wrap, if it fills a row.
fn full_row(line: &str, columns: usize) -> Option<&str> {
    let is_full = |row: &&str| [FOLD_COLUMNS, columns].contains(&row.len());
    Some(line).filter(is_full).or_else(|| line.strip_suffix(' ').filter(is_full))
}
