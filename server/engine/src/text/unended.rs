//! Recognises how zsh and fish keep a last line that has no line end.
//!
//! Before each prompt they print a mark and then enough blanks to fill a row. After output with no line end those blanks
//! wrap, and the prompt gets a row of its own. The page has no right margin, so there the prompt would overwrite the
//! output. The shell then returns twice, with no more than a blank, or its mark and a blank, in between.

/// A terminal is wider than this, so the blanks are more.
const MIN_BLANKS: usize = 30;

/// A line that the cursor has just left, and that ended with a mark and a row's worth of blanks.
pub struct Padded {
    text: String,
    mark: char,
}

impl Padded {
    pub fn of(line: &str) -> Option<Self> {
        let marked = line.trim_end_matches(' ');
        let mut before = marked.chars();
        let mark = before.next_back().filter(|_| line.len() - marked.len() >= MIN_BLANKS)?;
        let is_marked = !mark.is_alphanumeric() && !before.as_str().is_empty();
        is_marked.then(|| Self { text: before.as_str().to_owned(), mark })
    }

    /// The output that the line held, if the cursor returns again after `overwritten`, as it does in those shells.
    pub fn into_output(self, overwritten: &str) -> Option<String> {
        (overwritten.strip_prefix(self.mark).unwrap_or(overwritten) == " ").then_some(self.text)
    }
}
