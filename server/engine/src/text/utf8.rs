//! Lossy UTF-8 decoding of a stream whose characters may be split between reads.
//!
//! The start of a character is held until its rest comes, so that the text does not depend on where a read ended.

const REPLACEMENT: &str = "\u{fffd}";

#[derive(Default)]
pub struct Utf8 {
    partial: Vec<u8>,
}

impl Utf8 {
    /// Calls `emit` with each piece of text and the offset in `bytes` at which it ends.
    pub fn feed(&mut self, bytes: &[u8], mut emit: impl FnMut(&str, usize)) {
        let mut at = 0;
        while !self.partial.is_empty() && at < bytes.len() {
            self.partial.push(bytes[at]);
            match str::from_utf8(&self.partial) {
                Ok(character) => {
                    at += 1;
                    emit(character, at);
                    self.partial.clear();
                }
                Err(error) if error.error_len().is_none() => at += 1,
                Err(_) => self.finish(|text| emit(text, at)),
            }
        }
        while at < bytes.len() {
            let error = match str::from_utf8(&bytes[at..]) {
                Ok(text) => return emit(text, bytes.len()),
                Err(error) => error,
            };
            let valid = &bytes[at..at + error.valid_up_to()];
            at += valid.len();
            if !valid.is_empty() {
                emit(&String::from_utf8_lossy(valid), at);
            }
            let Some(bad) = error.error_len() else { return self.partial.extend(&bytes[at..]) };
            at += bad;
            emit(REPLACEMENT, at);
        }
    }

    pub fn is_between_characters(&self) -> bool {
        self.partial.is_empty()
    }

    /// Gives up on a character that was left unfinished.
    pub fn finish(&mut self, emit: impl FnOnce(&str)) {
        if !self.partial.is_empty() {
            self.partial.clear();
            emit(REPLACEMENT);
        }
    }
}
