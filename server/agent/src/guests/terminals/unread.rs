//! A terminal's text that nobody has consumed yet, and searches in it. It has no I/O and no clock.

use eve_iac_engine::{Effort, Found, Pattern, Scan, Scanner, Settling, Utf8, tail};
use tokio::time::Instant;

const MAX_UNREAD_BYTES: usize = 1 << 20;
const TAIL_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Unread {
    utf8: Utf8,
    /// Only what follows `start` is unread. The rest is removed in batches.
    text: String,
    start: usize,
    /// The length of all the text so far.
    end: u64,
    dropped: bool,
}

#[derive(Debug, PartialEq)]
pub struct Text {
    pub output: String,
    pub truncated: bool,
}

/// It sees all new text, also what is dropped before it ends.
pub struct Search {
    scanner: Scanner,
    /// The text that it has not scanned yet, while it is behind.
    unscanned: Option<String>,
    from: u64,
    settling: Settling,
    /// When its match will be taken, if it has one.
    pub due: Option<Instant>,
}

impl Unread {
    /// Returns the new text, for the searches.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let mut new = String::with_capacity(bytes.len());
        self.utf8.feed(bytes, |piece, _| new.push_str(piece));
        self.text.push_str(&new);
        self.end += new.len() as u64;
        let excess = self.unread().len() - tail(self.unread(), MAX_UNREAD_BYTES).len();
        self.dropped |= excess > 0;
        self.skip(excess);
        new
    }

    pub fn search(&self, pattern: &Pattern) -> Search {
        let (scanner, unscanned) = (Scanner::new(pattern), Some(self.unread().to_owned()));
        Search { scanner, unscanned, from: self.offset(), settling: Settling::default(), due: None }
    }

    /// Consumes through the end of the search's match, if it has one. Other searches must then start again.
    pub fn take_match(&mut self, search: &Search) -> Option<(Text, Found)> {
        let found = search.scanner.found().filter(|found| !search.is_behind() && !found.lacks_groups)?;
        let text = match (search.from + found.end).checked_sub(self.offset()) {
            Some(length) => self.take(length as usize),
            None => Text { output: found.output.clone(), truncated: found.truncated },
        };
        Some((text, found))
    }

    pub fn take_all(&mut self) -> Text {
        self.take(self.unread().len())
    }

    pub fn tail(&self) -> Text {
        let output = tail(self.unread(), TAIL_BYTES).to_owned();
        Text { truncated: self.dropped || output.len() < self.unread().len(), output }
    }

    fn take(&mut self, length: usize) -> Text {
        let output = self.unread()[..length].to_owned();
        self.skip(length);
        Text { output, truncated: std::mem::take(&mut self.dropped) }
    }

    fn skip(&mut self, length: usize) {
        self.start += length;
        if self.start >= self.unread().len() {
            self.text.drain(..std::mem::take(&mut self.start));
        }
    }

    fn unread(&self) -> &str {
        &self.text[self.start..]
    }

    fn offset(&self) -> u64 {
        self.end - self.unread().len() as u64
    }
}

impl Search {
    pub fn push(&mut self, text: &str) {
        self.unscanned.get_or_insert_default().push_str(text);
    }

    pub fn is_behind(&self) -> bool {
        self.unscanned.is_some()
    }

    pub fn catch_up(&mut self, effort: &Effort, now: Instant) {
        let Some(unscanned) = self.unscanned.take() else { return };
        let mut rest = unscanned.as_str();
        let scan = self.scanner.push_within(&mut rest, effort);
        self.unscanned = (!rest.is_empty() && scan != Scan::Final).then(|| rest.to_owned());
        self.settling.note(scan, now.into());
        self.due = match scan {
            Scan::Final => Some(now),
            _ => self.settling.due(now.into()).map(Instant::from),
        };
    }
}

#[cfg(test)]
mod tests {
    use eve_iac_engine::{SETTLE, SETTLE_AT_MOST};

    use super::*;

    fn search(unread: &Unread, pattern: &str, now: Instant) -> Search {
        let mut search = unread.search(&Pattern::new(pattern).unwrap());
        push(&mut search, "", now);
        search
    }

    fn push(search: &mut Search, text: &str, now: Instant) {
        search.push(text);
        while search.is_behind() {
            search.catch_up(&Effort::of(Effort::SHORT), now);
        }
    }

    #[test]
    fn a_match_consumes_only_through_its_end_however_the_bytes_were_split() {
        let (mut unread, now) = (Unread::default(), Instant::now());
        let mut first = search(&unread, "\u{e9}!", now);
        b"\xffcaf\xc3\xa9! \xc3\xa9! rest".iter().for_each(|byte| push(&mut first, &unread.push(&[*byte]), now));
        assert_eq!(unread.take_match(&first).unwrap().0.output, "\u{fffd}caf\u{e9}!");
        assert_eq!(unread.take_match(&search(&unread, "^ .!", now)).unwrap().0.output, " \u{e9}!");
        assert!(unread.take_match(&search(&unread, "!", now)).is_none());
        assert_eq!(unread.take_all(), Text { output: " rest".into(), truncated: false });
    }

    #[test]
    fn a_flood_is_bounded_and_a_search_still_sees_all_of_it() {
        let (mut unread, now) = (Unread::default(), Instant::now());
        let (mut early, mut late) = (search(&unread, "start", now), search(&unread, "end", now));
        let line = "\u{20ac}".repeat(1000);
        for text in [&["start"][..], &[&*line; 1000], &["end."]].concat() {
            let new = unread.push(text.as_bytes());
            [&mut early, &mut late].into_iter().for_each(|search| push(search, &new, now));
            assert!(unread.text.len() <= 2 * MAX_UNREAD_BYTES);
        }
        assert_eq!(unread.take_match(&early).unwrap().0.output, "start");
        let (text, _) = unread.take_match(&late).unwrap();
        assert!(text.truncated && text.output.ends_with("\u{20ac}end") && text.output.len() <= MAX_UNREAD_BYTES);
        assert_eq!(unread.take_all(), Text { output: ".".into(), truncated: false });
    }

    #[test]
    fn a_match_that_could_grow_waits_for_silence_but_not_for_ever() {
        let (mut unread, now) = (Unread::default(), Instant::now());
        let mut number = search(&unread, r"\d+", now);
        push(&mut number, &unread.push(b"4"), now);
        assert_eq!(number.due, Some(now + SETTLE));
        push(&mut number, &unread.push(b"2"), now + SETTLE_AT_MOST);
        assert_eq!(number.due, Some(now + SETTLE_AT_MOST));
        assert_eq!(unread.take_match(&number).unwrap().1.text, "42");
    }
}
