//! The size of a console's terminal.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Size {
    /// While no person is attached: wide, so that devices do not wrap.
    pub const USUAL: Self = Self { columns: 511, rows: 24 };
    /// On fewer columns, the blanks with which a shell keeps an unended line of output are too few to be recognised.
    pub const SMALLEST: Self = Self { columns: 40, rows: 4 };
    pub const LARGEST: Self = Self { columns: 1000, rows: 500 };

    /// The size that a console takes for a person's terminal of this size.
    pub fn for_console(self) -> Self {
        Self { columns: self.columns.max(Self::SMALLEST.columns), rows: self.rows.max(Self::SMALLEST.rows) }
    }
}

impl Default for Size {
    fn default() -> Self {
        Self::USUAL
    }
}
