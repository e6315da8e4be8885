//! Output on its way to the console.

/// About the most that one write carries, which bounds memory however long a listing is.
const CHUNK_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub struct Screen(Vec<u8>);

impl Screen {
    pub fn raw(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// Prints text, with each LF as CR LF.
    pub fn print(&mut self, text: &str) {
        self.raw(text.replace('\n', "\r\n").as_bytes());
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= CHUNK_BYTES
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }
}
