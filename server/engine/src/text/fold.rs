//! Recognises a prompt that a device folds at the right margin of the terminal that it assumes.
//!
//! A line editor prints a blank past the last column, to make the terminal wrap, and then a carriage return. The page has
//! no right margin, so there the rest of the prompt would overwrite its start. A progress line returns in the same way,
//! but it is padded, or counts in per cent.

/// The width that a device assumes if it does not ask.
pub const FOLD_COLUMNS: usize = 80;

/// The column at which the line goes on, if a carriage return after `line` only folds it. The console has `columns`.
pub fn fold_column(line: &str, columns: usize) -> Option<usize> {
    let rows = line.strip_suffix(' ').filter(|rows| rows.len() >= FOLD_COLUMNS.min(columns))?;
    let width = rows.chars().count();
    let is_like_progress = || rows.contains("  ") || rows.contains("..") || rows.contains(['%', '\t']);
    ((width % FOLD_COLUMNS == 0 || width % columns == 0) && !is_like_progress()).then_some(width)
}

/// The same for readline at a width that it was told, where it prints the next character in place of the blank. That
/// character is returned too: only if it comes again after the carriage return has the line been folded.
pub fn fold_before_repeat(line: &str, columns: usize) -> Option<(usize, char)> {
    let last = line.chars().next_back().filter(|_| line.chars().count() % columns == 1)?;
    Some((fold_column(&[&line[..line.len() - last.len_utf8()], " "].concat(), columns)?, last))
}
