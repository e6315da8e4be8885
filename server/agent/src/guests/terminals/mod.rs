//! Terminals. Each lives as long as the stream that opened it, and other calls find it by its id.

mod task;
mod unread;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eve_iac_api::Error;
use eve_iac_engine::Fault;
use eve_iac_guest_protocol::{Order, Request};
use tokio::sync::{Semaphore, mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

pub use self::task::{Ask, Expect, Shell};
use super::link::lost;
use crate::checks::invalid;
use crate::wire;

#[derive(Default)]
pub struct Terminals(Mutex<HashMap<String, Arc<Terminal>>>);

pub struct Terminal {
    /// The name of the token that opened it.
    pub token: Option<Arc<str>>,
    /// Weak, so that the task alone keeps the guest's call open.
    pub requests: mpsc::WeakSender<Request>,
    pub room: Arc<Semaphore>,
    /// `None` if the output is followed.
    pub asks: Option<mpsc::Sender<Ask>>,
    pub ending: watch::Receiver<Option<Error>>,
    pub closed: CancellationToken,
}

impl Terminals {
    pub fn len(&self) -> usize {
        self.all().len()
    }

    /// Returns its id.
    pub fn add(&self, terminal: Terminal, limit: usize) -> Result<String, Error> {
        let mut terminals = self.all();
        if terminals.len() >= limit {
            return Err(wire::error(Fault::at_limit("the agent", terminals.len(), "terminals", "terminals")));
        }
        let id = format!("term_{}", uuid::Uuid::new_v4().simple());
        terminals.insert(id.clone(), Arc::new(terminal));
        Ok(id)
    }

    /// Another token's terminal is as unknown as one that never was.
    pub fn get(&self, id: &str, token: Option<Arc<str>>) -> Result<Arc<Terminal>, Error> {
        let terminal = self.all().get(id).cloned();
        terminal.filter(|terminal| terminal.token == token && !terminal.closed.is_cancelled()).ok_or_else(gone)
    }

    pub fn remove(&self, id: &str) {
        self.all().remove(id);
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, Arc<Terminal>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Terminal {
    pub async fn order(&self, order: Order) -> Result<(), Error> {
        let requests = self.requests.upgrade().ok_or_else(|| self.why_ended())?;
        requests.send(order.into()).await.map_err(|_| self.why_ended())
    }

    pub async fn ask<T>(&self, ask: impl FnOnce(oneshot::Sender<T>) -> Ask) -> Result<T, Error> {
        let followed = || invalid("this terminal's output is streamed; open one without `follow` to expect or read");
        let (reply, answer) = oneshot::channel();
        self.asks.as_ref().ok_or_else(followed)?.send(ask(reply)).await.map_err(|_| gone())?;
        answer.await.map_err(|_| gone())
    }

    pub fn why_ended(&self) -> Error {
        self.ending.borrow().clone().unwrap_or_else(lost)
    }
}

fn gone() -> Error {
    invalid("the terminal is closed, or is not one of this agent's; open another")
}
