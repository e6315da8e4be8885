//! A caller's end of a call or a stream that a Hub has been given.

use std::sync::Arc;

use eve_iac_engine::{CallId, Event, Fault, Reply};
use tokio::sync::{OwnedSemaphorePermit, oneshot};

use crate::feed::Feed;
use crate::mailbox::{Handle, Message, Typed};

/// The agent stopped during the call.
#[derive(Debug)]
pub struct Stopped;

/// Tells the Hub when it is dropped before its reply.
pub(crate) struct Posted {
    pub hub: Handle,
    pub id: CallId,
    pub replied: oneshot::Receiver<Reply>,
    pub _place: OwnedSemaphorePermit,
}

impl Drop for Posted {
    fn drop(&mut self) {
        if !self.replied.is_terminated() {
            let _ = self.hub.mailbox.send(Message::Cancel(self.id));
        }
    }
}

/// A watch or an attach. Dropping it ends it.
pub struct Stream {
    pub(crate) posted: Posted,
    pub(crate) feed: Arc<Feed>,
    pub(crate) ending: Option<Ending>,
}

#[derive(Clone)]
pub enum Ending {
    /// Its session was closed.
    Closed,
    Failed(Fault),
    Stopped,
}

/// Types on an attach stream.
pub struct Keyboard {
    hub: Handle,
    id: CallId,
}

impl Stream {
    pub fn hub_id(&self) -> &str {
        &self.posted.hub.id
    }

    pub fn keyboard(&self) -> Keyboard {
        Keyboard { hub: self.posted.hub.clone(), id: self.posted.id }
    }

    /// No event is lost if the future is dropped.
    pub async fn next(&mut self) -> Result<Event, Ending> {
        loop {
            if let Some(ending) = &self.ending {
                return self.feed.try_next().ok_or_else(|| ending.clone());
            }
            tokio::select! {
                biased;
                event = self.feed.next() => return Ok(event),
                reply = &mut self.posted.replied => {
                    let ending = |reply: Reply| reply.fault.map_or(Ending::Closed, Ending::Failed);
                    self.ending = Some(reply.map_or(Ending::Stopped, ending));
                }
            }
        }
    }
}

impl Keyboard {
    /// Returns once the Hub has them, so that a paste cannot flood its mailbox.
    pub async fn press(&self, typed: Typed) {
        self.hub.ask(|taken| Message::Keys(self.id, typed, taken)).await;
    }
}
