//! The text that goes to the loader, and the text that comes back.
//!
//! A request is `NUMBER,FUNCTION,ARGUMENT`, cut into lines and followed by its digest. Each line starts with `#` and ends
//! with `)`: should it reach a shell's prompt it is a comment, and any tail of it is a syntax error. A reply stands between
//! two marks, with the request's number first and its own digest last. Blanks and line ends in it mean nothing.

use base16ct::lower::encode_string as hex;
use sha2::{Digest, Sha256};

/// With its frame, a line fits the 255 bytes that every POSIX terminal takes.
const LINE_BYTES: usize = 240;
/// Far more than any reply. What comes beyond it is dropped, and the reply then fails its check.
const MAX_REPLY_BYTES: usize = 1 << 20;
pub const QUIT: &str = "#.)\n";

/// Returns the request's lines, and the line of its digest, which alone asks for the reply once more.
pub fn request(number: u64, function: &str, argument: &str) -> (Vec<u8>, Vec<u8>) {
    let text = format!("{number},{function},{argument}");
    let lines = text.as_bytes().chunks(LINE_BYTES).flat_map(|line| [b"#", line, b")\n"].concat()).collect();
    (lines, format!("#:{})\n", digest(&text)).into_bytes())
}

/// As `echo TEXT | sha256sum` prints it.
fn digest(text: &str) -> String {
    hex(&Sha256::new().chain_update(text).chain_update("\n").finalize())
}

#[derive(Debug, PartialEq)]
pub enum Heard {
    Ready,
    Lacks(String),
    /// The request did not come whole.
    Again,
    /// The reply did not.
    Damaged,
    /// To the request with this number, without blanks.
    Reply(u64, String),
}

pub struct Listener {
    mark: String,
    line: Vec<u8>,
    /// The text since the mark that opens a reply.
    reply: Option<String>,
}

impl Listener {
    pub fn new(mark: &str) -> Self {
        Self { mark: mark.to_owned(), line: Vec::new(), reply: None }
    }

    pub fn is_in_reply(&self) -> bool {
        self.reply.is_some()
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Heard> {
        let mut heard = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.line.len() < MAX_REPLY_BYTES {
                self.line.extend(piece);
            }
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                heard.extend(self.take_line(&String::from_utf8_lossy(&line)));
            }
        }
        heard
    }

    fn take_line(&mut self, line: &str) -> Option<Heard> {
        let after_mark = line.rsplit_once(&self.mark).map_or("", |(_, rest)| rest);
        let mut words = after_mark.split(|letter: char| !letter.is_ascii_alphanumeric());
        match words.next()? {
            "ready" => return Some(Heard::Ready),
            "lacks" => return Some(Heard::Lacks(words.next()?.to_owned())),
            "from" => self.reply = Some(String::new()),
            "to" => return Some(self.reply.take().and_then(|reply| checked(&reply)).unwrap_or(Heard::Damaged)),
            _ => {
                // A kernel's message may break in anywhere, and runs from its time to the end of its line.
                let own = line.split_once('[').map_or(line, |(own, _)| own);
                self.reply.iter_mut().filter(|reply| reply.len() < MAX_REPLY_BYTES).for_each(|reply| *reply += own);
            }
        }
        None
    }
}

fn checked(reply: &str) -> Option<Heard> {
    let words: Vec<_> = reply.split_whitespace().collect();
    let [said @ .., sum, "-"] = &words[..] else { return None };
    match said {
        _ if digest(&said.join(" ")) != *sum => None,
        ["again"] => Some(Heard::Again),
        [number, rest @ ..] => Some(Heard::Reply(number.parse().ok()?, rest.concat())),
        [] => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn framed(text: &str) -> String {
        format!("0f3cfrom\r\n{text}\r\n{}  -\r\n0f3cto\r\n", digest("7 ok,AAAA BBBB"))
    }

    #[test]
    fn a_reply_is_the_same_however_it_is_read_and_wherever_the_kernel_breaks_in() {
        let reply = framed("7 ok,AA[  1.5] eth0: link up\r\nAA\r\nBBBB");
        for size in 1..reply.len() {
            let mut listener = Listener::new("0f3c");
            let heard: Vec<_> = reply.as_bytes().chunks(size).flat_map(|read| listener.feed(read)).collect();
            assert_eq!(heard, [Heard::Reply(7, "ok,AAAABBBB".into())]);
        }
    }

    #[test]
    fn a_reply_that_has_lost_or_gained_anything_is_damaged() {
        for text in ["7 ok,AAA\r\nBBBB", "8 ok,AAAA\r\nBBBB", "7 ok,AAAA\r\nwall\r\nBBBB", ""] {
            assert_eq!(Listener::new("0f3c").feed(framed(text).as_bytes()), [Heard::Damaged]);
        }
    }
}
