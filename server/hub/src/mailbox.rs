//! What a Hub's task can be told, and the handle through which others tell it.

use std::sync::Arc;

use eve_iac_engine::{Call, CallId, Fault, Reply, Size, Status};
use tokio::sync::{mpsc, oneshot};

use crate::endpoint::Endpoint;
use crate::feed::Feed;
use crate::peer::Peer;

pub enum Message {
    Call {
        id: CallId,
        call: Box<Call>,
        endpoint: Box<Endpoint>,
        reply: oneshot::Sender<Reply>,
        feed: Option<Arc<Feed>>,
    },
    Keys(CallId, Typed, oneshot::Sender<()>),
    Cancel(CallId),
    /// Its caller left before reading it.
    Unread(Box<Reply>),
    CloseSession {
        id: String,
        token: Option<Arc<str>>,
        reply: oneshot::Sender<Result<bool, Fault>>,
    },
    Status(oneshot::Sender<Status>),
    Stop,
}

/// What comes from a terminal.
pub enum Typed {
    Keys(Vec<u8>),
    Break,
    Resize(Size),
    /// The terminal has missed some bytes.
    Redraw,
}

impl Message {
    /// Whether handling it may take long.
    pub fn is_costly(&self) -> bool {
        match self {
            Self::Call { call, .. } => call.needs_screen(),
            Self::Keys(_, typed, _) => matches!(typed, Typed::Redraw),
            _ => false,
        }
    }
}

#[derive(Clone)]
pub struct Handle {
    pub id: Arc<str>,
    pub mailbox: mpsc::UnboundedSender<Message>,
    pub peer: Peer,
}

impl Handle {
    pub async fn ask<T>(&self, message: impl FnOnce(oneshot::Sender<T>) -> Message) -> Option<T> {
        let (reply, replied) = oneshot::channel();
        self.mailbox.send(message(reply)).ok()?;
        replied.await.ok()
    }
}
