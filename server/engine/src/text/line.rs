//! The line under the cursor. Every character, a tab too, takes one column.
//!
//! Devices erase by overwriting with blanks, and those are not output, while the blanks that a table ends with are. So
//! the line remembers from where its blanks only wiped something out.

/// How much room is kept for the next line.
const SPARE_BYTES: usize = 1024;

#[derive(Default)]
pub struct Line {
    text: String,
    width: usize,
    /// Blanks from this column on were only written to wipe something out.
    wiped_from: Option<usize>,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { width: text.chars().count(), text, wiped_from: None }
    }
}

impl Line {
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn is_untouched(&self) -> bool {
        self.width == 0 && self.wiped_from.is_none()
    }

    fn index(&self, column: usize) -> usize {
        if column >= self.width {
            return self.text.len();
        }
        let is_ascii = self.width == self.text.len();
        if is_ascii {
            return column;
        }
        self.text.char_indices().nth(column).map_or(self.text.len(), |(index, _)| index)
    }

    /// Puts `text`, which is `width` columns wide, in place of `replaced` columns.
    pub fn splice(&mut self, column: usize, replaced: usize, text: &str, width: usize) {
        if column >= self.width {
            self.text.extend(std::iter::repeat_n(' ', column - self.width));
            self.text.push_str(text);
            self.width = column + width;
        } else {
            let replaced = replaced.min(self.width - column);
            self.text.replace_range(self.index(column)..self.index(column + replaced), text);
            self.width = self.width - replaced + width;
            self.wiped_from.get_or_insert(0);
        }
    }

    /// Notes that real text, with any blanks in it, was written up to `column`.
    pub fn note_text_to(&mut self, column: usize) {
        if let Some(from) = &mut self.wiped_from {
            *from = column;
        }
    }

    pub fn truncate(&mut self, column: usize) {
        if column < self.width {
            self.text.truncate(self.index(column));
            self.width = column;
            self.wiped_from = Some(self.wiped_from.map_or(column, |from| from.min(column)));
        }
    }

    /// The line without the blanks from `column` on.
    pub fn shown(&self, column: usize) -> &str {
        &self.text[..self.text.trim_end_matches(' ').len().max(self.index(column))]
    }

    /// The text in front of `column`.
    pub fn before(&self, column: usize) -> &str {
        &self.text[..self.index(column)]
    }

    /// Moves the first `columns` to the end of `out`.
    pub fn spill(&mut self, columns: usize, out: &mut String) {
        out.extend(self.text.drain(..self.index(columns)));
        self.width -= columns.min(self.width);
        self.wiped_from = self.wiped_from.map(|from| from.saturating_sub(columns));
    }

    /// Moves the whole line to the end of `out`.
    pub fn finish(&mut self, out: &mut String) {
        out.push_str(self.shown(self.wiped_from.unwrap_or(self.width)));
        self.text.clear();
        self.text.shrink_to(SPARE_BYTES);
        self.width = 0;
        self.wiped_from = None;
    }
}
