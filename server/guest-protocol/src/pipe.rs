//! One connection's share of the byte stream, in the form that HTTP/2 wants.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::mpsc;
use tokio_util::sync::PollSender;

use crate::escape::escape;

/// Reads data that a [`Decoder`](crate::Decoder) has found, and writes bytes that are ready for the wire.
pub struct Pipe {
    incoming: mpsc::Receiver<Bytes>,
    unread: Bytes,
    outgoing: PollSender<Vec<u8>>,
}

impl Pipe {
    pub fn new(incoming: mpsc::Receiver<Bytes>, outgoing: mpsc::Sender<Vec<u8>>) -> Self {
        Self { incoming, unread: Bytes::new(), outgoing: PollSender::new(outgoing) }
    }
}

impl AsyncRead for Pipe {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if self.unread.is_empty() {
            self.unread = ready!(self.incoming.poll_recv(context)).unwrap_or_default();
        }
        let count = self.unread.len().min(buffer.remaining());
        buffer.put_slice(&self.unread.split_to(count));
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Pipe {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let closed = |_| io::Error::from(io::ErrorKind::BrokenPipe);
        ready!(self.outgoing.poll_reserve(context)).map_err(closed)?;
        let count: usize = slices.iter().map(|slice| slice.len()).sum();
        // Random data grows by one part in 256.
        let mut escaped = Vec::with_capacity(count + count / 64);
        slices.iter().for_each(|slice| escape(slice, &mut escaped));
        Poll::Ready(self.outgoing.send_item(escaped).map(|()| count).map_err(closed))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
