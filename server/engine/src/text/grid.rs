//! A true screen, with rows and columns, for reading or drawing what a full-screen program shows.
//!
//! The page follows a console line by line and costs little. This costs a cell for each character, so it is made only
//! when somebody needs it.

use std::fmt::Write;

use avt::{Cell, Color, Pen, Terminal};

use super::{Filter, Size};

/// The emulator keeps what scrolls off until the end of each piece.
const PIECE_BYTES: usize = 256;

pub struct Grid {
    terminal: Terminal,
    filter: Filter,
}

/// A screen as a script or a model reads it. Rows and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// One line for each row, but for the empty rows at the bottom.
    pub text: String,
    pub cursor_row: u32,
    pub cursor_column: u32,
    pub highlighted_rows: Vec<u32>,
}

impl Grid {
    pub fn new(size: Size) -> Option<Self> {
        Some(Self { terminal: Terminal::new(size.columns.into(), size.rows.into()).ok()?, filter: Filter::default() })
    }

    pub fn resize(&mut self, size: Size) {
        self.terminal.resize(size.columns.into(), size.rows.into());
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(PIECE_BYTES) {
            self.terminal.feed(&*String::from_utf8_lossy(&self.filter.drawing(piece)));
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let rows: Vec<_> = self.terminal.screen().visible_rows().collect();
        let lines: String = rows.iter().map(|row| row.text().trim_end().to_owned() + "\n").collect();
        let background = |row: usize, column: usize| Some(rows.get(row)?.cells().get(column)?.pen().background());
        let stands_out = |row: usize, column: usize, cell: &Cell| {
            let neighbours = [row.wrapping_sub(1), row + 1].map(|other| background(other, column));
            let has_own_colour = neighbours.iter().flatten().all(|other| *other != cell.pen().background());
            cell.char() != ' ' && (cell.pen().is_inverse() || has_own_colour && cell.pen().background().is_some())
        };
        let is_highlighted =
            |row: &usize| rows[*row].cells().iter().enumerate().any(|(column, cell)| stands_out(*row, column, cell));
        let cursor = self.terminal.cursor();
        Snapshot {
            text: lines.trim_end().lines().flat_map(|line| [line, "\n"]).collect(),
            cursor_row: cursor.row as u32 + 1,
            cursor_column: cursor.col as u32 + 1,
            highlighted_rows: (0..rows.len()).filter(is_highlighted).map(|row| row as u32 + 1).collect(),
        }
    }

    /// What paints this screen on a terminal of that size. What does not fit there is left out.
    pub fn painting(&self, size: Size) -> String {
        let mut painting = "\x1b[H\x1b[2J".to_owned();
        let mut pen = Pen::default();
        for (number, row) in (1..=size.rows).zip(self.terminal.screen().visible_rows()) {
            let cells = &row.cells()[..row.cells().len().min(size.columns.into())];
            let Some(last) = cells.iter().rposition(|cell| cell.char() != ' ' || !cell.pen().is_default()) else {
                continue;
            };
            let _ = write!(painting, "\x1b[{number}H");
            // The second half of a wide character has no width.
            for cell in cells[..=last].iter().filter(|cell| cell.width() > 0) {
                if std::mem::replace(&mut pen, *cell.pen()) != pen {
                    painting += &style(&pen);
                }
                painting.push(cell.char());
            }
        }
        let cursor = self.terminal.cursor();
        let hidden = if cursor.visible { "" } else { "\x1b[?25l" };
        painting + &format!("\x1b[m\x1b[{};{}H{hidden}", cursor.row + 1, cursor.col + 1)
    }
}

fn style(pen: &Pen) -> String {
    let marks = [
        (pen.is_bold(), ";1"),
        (pen.is_faint(), ";2"),
        (pen.is_italic(), ";3"),
        (pen.is_underline(), ";4"),
        (pen.is_blink(), ";5"),
        (pen.is_inverse(), ";7"),
        (pen.is_strikethrough(), ";9"),
    ];
    let marks: String = marks.into_iter().filter_map(|(is_on, code)| is_on.then_some(code)).collect();
    let colour = |code: u8, colour: Option<Color>| match colour {
        Some(Color::Indexed(index)) => format!(";{code};5;{index}"),
        Some(Color::RGB(rgb)) => format!(";{code};2;{};{};{}", rgb.r, rgb.g, rgb.b),
        None => String::new(),
    };
    format!("\x1b[0{marks}{}{}m", colour(38, pen.foreground()), colour(48, pen.background()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size { columns: 20, rows: 6 };

    fn showing(bytes: &str) -> Grid {
        let mut grid = Grid::new(SIZE).unwrap();
        grid.feed(bytes.as_bytes());
        grid
    }

    #[test]
    fn a_menu_has_its_frame_and_its_choice() {
        let blue =
            "\x1b[44m\x1b[2J\x1b[H\x1b(0lqk\x1b(B\x1b[2;3HOne\x1b[3;3H\x1b[41mTwo\x1b[44m\x1b[4;3HThree\x1b[3;3H";
        let text = "\u{250c}\u{2500}\u{2510}\n  One\n  Two\n  Three\n".to_owned();
        assert_eq!(
            showing(blue).snapshot(),
            Snapshot { text, cursor_row: 3, cursor_column: 3, highlighted_rows: vec![3] }
        );
        assert_eq!(showing("One\r\n\x1b[7mTwo\x1b[m\r\nThree").snapshot().highlighted_rows, [2]);
    }

    #[test]
    fn a_painting_gives_the_same_screen() {
        let first = showing("\x1b[1;31ma\u{754c}b\x1b[4;5H\x1b[0;7;48;2;1;2;3m \x1b[mend\x1b[6;20Hx\x1b[2;2H\x1b[?25l");
        let second = showing(&format!("litter{}", first.painting(SIZE)));
        assert!(
            first.terminal.screen().visible_rows().map(|row| row.cells()).eq(second
                .terminal
                .screen()
                .visible_rows()
                .map(|row| row.cells()))
        );
        assert_eq!(first.terminal.cursor(), second.terminal.cursor());
        assert_eq!(showing(&first.painting(Size { columns: 3, rows: 2 })).snapshot().text, "a\u{754c}\n");
    }
}
