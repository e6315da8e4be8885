//! Reads the window title with which a console server may greet.

use std::io::{self, Cursor};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::Transport;

/// Some kinds of node send no title.
const PATIENCE: Duration = Duration::from_secs(1);
const MAX_GREETING_BYTES: usize = 1024;
const TITLE_START: &[u8] = b"\x1b]0;";

/// A connection that gives out again what was read to find its title.
pub struct Greeted {
    greeting: Cursor<Vec<u8>>,
    stream: TcpStream,
}

#[derive(Debug, PartialEq)]
enum Title<'a> {
    Is(&'a [u8]),
    Absent,
    MayCome,
}

/// Watches a connection's first bytes go by.
#[derive(Default)]
pub struct Greeting(Option<Vec<u8>>);

impl Greeting {
    pub fn awaited() -> Self {
        Self(Some(Vec::new()))
    }

    /// The title, if these bytes complete one.
    pub fn title_after(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut greeting = self.0.take()?;
        greeting.extend(bytes.iter().take(MAX_GREETING_BYTES - greeting.len()));
        match title(&greeting) {
            Title::Is(name) => return Some(name.to_vec()),
            Title::MayCome if greeting.len() < MAX_GREETING_BYTES => self.0 = Some(greeting),
            _ => {}
        }
        None
    }
}

/// Waits for the title, so that it can be checked before any key is sent.
pub async fn read(mut stream: TcpStream) -> (Greeted, Option<Vec<u8>>) {
    let mut received = Vec::with_capacity(MAX_GREETING_BYTES);
    let mut greeting = Greeting::awaited();
    let reading = async {
        while greeting.0.is_some() {
            let length = stream.read_buf(&mut received).await.ok().filter(|length| *length > 0)?;
            if let Some(title) = greeting.title_after(&received[received.len() - length..]) {
                return Some(title);
            }
        }
        None
    };
    let title = timeout(PATIENCE, reading).await.ok().flatten();
    (Greeted { greeting: Cursor::new(received), stream }, title)
}

/// Only a title that comes straight after the Telnet options is the server's, and not the device's.
fn title(mut bytes: &[u8]) -> Title<'_> {
    while let [0xff, rest @ ..] = bytes {
        bytes = rest.get(2..).unwrap_or_default();
    }
    match bytes.strip_prefix(TITLE_START) {
        Some(rest) => rest.iter().position(|&byte| byte == 0x07).map_or(Title::MayCome, |end| Title::Is(&rest[..end])),
        None if TITLE_START.starts_with(bytes) => Title::MayCome,
        None => Title::Absent,
    }
}

impl Greeted {
    pub fn is_silent(&self) -> bool {
        self.greeting.get_ref().is_empty()
    }

    fn has_greeting(&self) -> bool {
        self.greeting.position() < self.greeting.get_ref().len() as u64
    }
}

impl Transport for Greeted {
    fn has_input(&self) -> bool {
        self.has_greeting() || self.stream.has_input()
    }
}

impl AsyncRead for Greeted {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if self.has_greeting() {
            return Pin::new(&mut self.greeting).poll_read(context, buffer);
        }
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

write_to_field!(Greeted, stream);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_awaited_however_it_is_split() {
        let greeting = b"\xff\xfb\x01\xff\xfd\x00\x1b]0;R1\x07";
        (0..greeting.len()).for_each(|length| assert_eq!(title(&greeting[..length]), Title::MayCome));
        assert_eq!(title(greeting), Title::Is(b"R1"));
        assert_eq!(title(b"\xff\xfb\x01\r\n\x1b]0;root@box\x07"), Title::Absent);
    }
}
