//! Commands that go on to take lines of text with no prompt between them, as a banner does.
//!
//! Whoever sends such lines must not wait for a prompt after each. The dialects say which commands may open a block.
//! The character after the command's own words is then the delimiter, and with none, a line of its own closes the
//! block.

use super::catalogue::Dialects;
use super::kind::Kind;

/// What closes a block of text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlockEnd {
    Delimiter(char),
    /// A line of the kind `text_block_end`.
    Line,
}

impl BlockEnd {
    /// What would close the block that `command` seems to open.
    pub fn of(command: &str, dialects: &Dialects) -> Option<Self> {
        let command = command.split_whitespace().collect::<Vec<_>>().join(" ");
        let opening = dialects.find(Kind::TextBlock, &command)?;
        let mut text = command[opening.end..].chars();
        let Some(delimiter) = text.next() else { return Some(Self::Line) };
        let is_closed = text.any(|character| character == delimiter);
        (!is_closed).then_some(Self::Delimiter(delimiter))
    }

    pub fn is_in(self, line: &str, dialects: &Dialects) -> bool {
        match self {
            Self::Delimiter(delimiter) => line.contains(delimiter),
            Self::Line => dialects.is(Kind::TextBlockEnd, line),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_banner_stays_open_unless_its_line_closes_it() {
        for (line, end) in [
            ("banner motd ^C", Some(BlockEnd::Delimiter('^'))),
            (" banner login #Keep out", Some(BlockEnd::Delimiter('#'))),
            ("header shell information %", Some(BlockEnd::Delimiter('%'))),
            ("ban mot #", Some(BlockEnd::Delimiter('#'))),
            ("bandwidth 100", None),
            ("banner motd", Some(BlockEnd::Line)),
            ("banner motd #Keep out#", None),
            ("no banner motd", None),
        ] {
            assert_eq!(BlockEnd::of(line, &Dialects::built_in()), end, "{line}");
        }
    }
}
