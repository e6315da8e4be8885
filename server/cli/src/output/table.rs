//! Aligned columns.

use super::one_line;

pub struct Table<const COLUMNS: usize> {
    rows: Vec<[String; COLUMNS]>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(headings: [&str; COLUMNS]) -> Self {
        Self { rows: vec![headings.map(str::to_owned)] }
    }

    /// An empty cell shows as `-`.
    pub fn row(&mut self, cells: [&str; COLUMNS]) {
        self.rows.push(cells.map(one_line).map(|cell| if cell.is_empty() { "-".to_owned() } else { cell }));
    }

    pub fn render(&self) -> String {
        let width = |cell: &String| cell.chars().count();
        let widths: [usize; COLUMNS] =
            std::array::from_fn(|column| self.rows.iter().map(|row| width(&row[column])).max().unwrap_or(0));
        let mut text = String::new();
        for row in &self.rows {
            for (cell, column_width) in row.iter().zip(widths) {
                text += cell;
                text += &" ".repeat(column_width - width(cell) + 2);
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }
}

/// Such as `42s`, `3m07s` or `2h05m`.
pub fn duration(milliseconds: u64) -> String {
    match milliseconds / 1000 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_made_plain_before_they_are_measured() {
        let mut table = Table::new(["PROMPT", "NODE"]);
        table.row(["\x1b[31mR1\n#", "n_1"]);
        table.row(["", "n_2"]);
        assert_eq!(table.render(), "PROMPT  NODE\nR1 #    n_1\n-       n_2\n");
    }

    #[test]
    fn durations_keep_two_units() {
        assert_eq!([59_999, 187_000, 7_500_000].map(duration), ["59s", "3m07s", "2h05m"]);
    }
}
