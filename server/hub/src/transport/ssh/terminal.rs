//! An open SSH channel as a transport. russh's own stream cannot change the terminal's size.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use eve_iac_engine::Size;
use futures_util::stream;
use russh::client::{Handle, Msg};
use russh::{Channel, ChannelMsg};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::watch;
use tokio_util::io::StreamReader;
use tokio_util::task::AbortOnDropHandle;

use super::HostKeys;
use crate::transport::Transport;

pub struct Terminal {
    output: Pin<Box<dyn AsyncRead + Send>>,
    keys: Pin<Box<dyn AsyncWrite + Send>>,
    size: watch::Sender<Size>,
    _resizing: AbortOnDropHandle<()>,
    /// One for each server on the way. Dropping them hangs up.
    _sessions: Vec<Handle<HostKeys>>,
}

impl Terminal {
    pub(super) fn new(channel: Channel<Msg>, sessions: Vec<Handle<HostKeys>>) -> Self {
        let (reading, writing) = channel.split();
        let output = stream::unfold(reading, async |mut reading| {
            loop {
                match reading.wait().await? {
                    ChannelMsg::Data { data } => return Some((io::Result::Ok(data), reading)),
                    ChannelMsg::Eof => return None,
                    _ => {}
                }
            }
        });
        let keys = Box::pin(writing.make_writer());
        let (size, mut sizes) = watch::channel(Size::USUAL);
        let resizing = tokio::spawn(async move {
            while sizes.changed().await.is_ok() {
                let Size { columns, rows } = *sizes.borrow_and_update();
                let _ = writing.window_change(columns.into(), rows.into(), 0, 0).await;
            }
        });
        let output = Box::pin(StreamReader::new(stream::StreamExt::fuse(output)));
        Self { output, keys, size, _resizing: AbortOnDropHandle::new(resizing), _sessions: sessions }
    }
}

impl Transport for Terminal {
    fn resize(&mut self, size: Size) {
        self.size.send_replace(size);
    }
}

impl AsyncRead for Terminal {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        self.output.as_mut().poll_read(context, buffer)
    }
}

write_to_field!(Terminal, keys);
