//! A command's output, produced a line at a time through its filter and the pager.

use crate::screen::Screen;

/// Bounds one step's work when a filter lets nothing through and the screen never fills.
const LINES_PER_STEP: usize = 4096;
const FILLER_LINE: &str = "00000000 abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-filler-";
const FILLER_DIGITS: usize = 8;

pub enum Source {
    Text { text: String, offset: usize },
    Filler { bytes_left: u64, number: u32 },
}

impl Source {
    /// Replaces `line` with the next one, without its end, or returns false when there is none.
    fn read_line(&mut self, line: &mut String) -> bool {
        line.clear();
        match self {
            Self::Text { text, offset } => {
                let Some(next) = text.get(*offset..).and_then(|rest| rest.lines().next()) else { return false };
                line.push_str(next);
                *offset += next.len() + 1;
            }
            Self::Filler { bytes_left: 0, .. } => return false,
            Self::Filler { bytes_left, number } => {
                *number += 1;
                let digits = [10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1].map(|unit| *number / unit % 10);
                line.extend(digits.map(|digit| char::from(b'0' + digit as u8)));
                line.push_str(&FILLER_LINE[FILLER_DIGITS..]);
                line.truncate((*bytes_left - 1).min(FILLER_LINE.len() as u64) as usize);
                *bytes_left -= line.len() as u64 + 1;
            }
        }
        true
    }
}

#[derive(Default)]
pub enum Filter {
    #[default]
    All,
    Include(String),
    Exclude(String),
    Begin(String),
}

impl Filter {
    fn passes(&mut self, line: &str) -> bool {
        match self {
            Self::All => true,
            Self::Include(text) => line.contains(text.as_str()),
            Self::Exclude(text) => !line.contains(text.as_str()),
            Self::Begin(text) if line.contains(text.as_str()) => {
                *self = Self::All;
                true
            }
            Self::Begin(_) => false,
        }
    }
}

pub enum Progress {
    Running,
    PageFull,
    Done,
}

pub struct Listing {
    source: Source,
    filter: Filter,
    line: String,
    /// The pager stops with the next line in hand, so that it never offers an empty page.
    line_is_held: bool,
    rows_left: u64,
}

impl Listing {
    pub fn new(source: Source, filter: Filter, rows: u64) -> Self {
        Self { source, filter, line: String::new(), line_is_held: false, rows_left: rows }
    }

    pub fn allow(&mut self, rows: u64) {
        self.rows_left = rows;
    }

    pub fn print_some(&mut self, screen: &mut Screen) -> Progress {
        for _ in 0..LINES_PER_STEP {
            if !self.line_is_held {
                if !self.source.read_line(&mut self.line) {
                    return Progress::Done;
                }
                if !self.filter.passes(&self.line) {
                    continue;
                }
            }
            self.line_is_held = self.rows_left == 0;
            if self.line_is_held {
                return Progress::PageFull;
            }
            self.rows_left -= 1;
            screen.raw(self.line.as_bytes());
            screen.raw(b"\r\n");
            if screen.is_full() {
                break;
            }
        }
        Progress::Running
    }
}
