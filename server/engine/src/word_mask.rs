//! Hides whole words in a stream, wherever they appear.
//!
//! This is for a recording, which outlives the lab and may hold a whole configuration. Unlike the mask of a secret that
//! was just sent, it never stops and spares no prompt. Bytes that might start a word are held back until more come.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::mask::{Cell, MASK, Sequence, ends_word, is_word};

/// A word with more than this many bytes of escape sequences in it is not one word to a reader.
const MAX_HIDDEN_BYTES: usize = 256;

const MAX_GATHERED_BYTES: usize = 64 << 10;

/// The words to hide. It has no `Debug`.
#[derive(Clone, Default)]
pub struct SecretWords(Arc<[Box<[u8]>]>);

impl<'a> FromIterator<&'a str> for SecretWords {
    fn from_iter<T: IntoIterator<Item = &'a str>>(words: T) -> Self {
        let words = words.into_iter().map(str::trim).filter(|word| !word.is_empty());
        let mut sorted: Vec<Box<[u8]>> = words.map(|word| word.as_bytes().into()).collect();
        sorted.sort_unstable();
        sorted.dedup();
        Self(sorted.into())
    }
}

impl SecretWords {
    /// Whether both are clones of one.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// These and the others, or the others alone once these have grown past all reason.
    pub fn and(&self, others: &Self) -> Self {
        if self.0.iter().map(|word| word.len()).sum::<usize>() > MAX_GATHERED_BYTES
            || self.0.iter().all(|word| others.0.binary_search(word).is_ok())
        {
            return others.clone();
        }
        let all: BTreeSet<_> = self.0.iter().chain(others.0.iter()).cloned().collect();
        Self(all.into_iter().collect())
    }

    pub fn hide_in(&self, text: &str) -> String {
        let mut mask = WordMask::new(self.clone());
        String::from_utf8_lossy(&[mask.feed(text.as_bytes()), mask.finish()].concat()).into_owned()
    }
}

pub struct WordMask {
    words: SecretWords,
    held: Vec<Cell>,
    sequence: Sequence,
    is_after_word: bool,
}

/// What starts at some place in the held bytes.
enum Start {
    Undecided,
    Plain,
    /// A secret word of this many cells.
    Secret(usize),
}

impl WordMask {
    pub fn new(words: SecretWords) -> Self {
        Self { words, held: Vec::new(), sequence: Sequence::default(), is_after_word: false }
    }

    /// From now on these words are hidden.
    pub fn hide(&mut self, words: SecretWords) {
        self.words = words;
    }

    /// Returns the bytes that are now safe to show.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        if self.words.0.is_empty() && self.held.is_empty() {
            return bytes.to_vec();
        }
        self.held.extend(bytes.iter().map(|&byte| self.sequence.classify(byte)));
        self.release(false)
    }

    /// Nothing follows, so all that is held is returned.
    pub fn finish(&mut self) -> Vec<u8> {
        let rest = self.release(true);
        self.is_after_word = false;
        rest
    }

    fn release(&mut self, is_end: bool) -> Vec<u8> {
        let mut shown = Vec::with_capacity(self.held.len());
        let mut at = 0;
        while let Some(&cell) = self.held.get(at) {
            let may_start = matches!(cell, Cell::Visible(byte) if !(self.is_after_word && is_word(byte)));
            match if may_start { self.start_at(at, is_end) } else { Start::Plain } {
                Start::Undecided => break,
                Start::Plain => {
                    shown.push(cell.byte());
                    self.is_after_word = cell.is_in_word(self.is_after_word);
                    at += 1;
                }
                Start::Secret(cells) => {
                    shown.extend(MASK.as_bytes());
                    self.is_after_word = false;
                    at += cells;
                }
            }
        }
        self.held.drain(..at);
        shown
    }

    /// The words are sorted, so each further byte narrows them down to a range, whose first is the shortest.
    fn start_at(&self, at: usize, is_end: bool) -> Start {
        let mut candidates = &*self.words.0;
        let mut matched = 0;
        let mut cells = 0;
        let mut longest = Start::Plain;
        for (index, &cell) in self.held[at..].iter().enumerate() {
            if matches!(cell, Cell::Hidden(byte) if !ends_word(byte)) && index < matched + MAX_HIDDEN_BYTES {
                continue;
            }
            if let Some(word) = candidates.first().filter(|word| word.len() == matched)
                && !(cell.is_in_word(false) && word.last().copied().is_some_and(is_word))
            {
                longest = Start::Secret(cells);
            }
            let Cell::Visible(byte) = cell else { return longest };
            let from = candidates.partition_point(|word| word.get(matched) < Some(&byte));
            let to = candidates.partition_point(|word| word.get(matched) <= Some(&byte));
            candidates = &candidates[from..to];
            if candidates.is_empty() {
                return longest;
            }
            matched += 1;
            cells = index + 1;
        }
        match candidates.first() {
            _ if !is_end => Start::Undecided,
            Some(word) if word.len() == matched => Start::Secret(cells),
            _ => longest,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_go_however_the_bytes_are_split() {
        let words: SecretWords = ["cisco", "cisco 2", "p@ss!", ""].into_iter().collect();
        let printed =
            "cisco\r\npassword 0 \x1b[1mcis\x1b[4mco\x1b[m cisco-r1 xcisco cisco 2 cisco 3 'p@ss!x' cis cisco";
        let wanted = "*\r\npassword 0 \x1b[1m*\x1b[m cisco-r1 xcisco * * 3 '*x' cis *";
        for size in 1..=printed.len() {
            let mut mask = WordMask::new(words.clone());
            let mut shown: Vec<u8> = printed.as_bytes().chunks(size).flat_map(|read| mask.feed(read)).collect();
            shown.extend(mask.finish());
            assert_eq!(String::from_utf8(shown).unwrap().replace(MASK, "*"), wanted);
        }
    }
}
