//! The task that is a Hub.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::pin;
use std::time::Duration;

use eve_iac_engine::{Call, CallId, Console, Reply, Status};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{coop, yield_now};
use tokio::time::{Instant, sleep};

use crate::endpoint::Endpoint;
use crate::line::{Line, now};

/// The timer's grain. Nothing is due sooner, so that no state can make the task spin.
const TICK: Duration = Duration::from_millis(1);
const NOTHING_DUE: Duration = Duration::from_secs(86_400);

pub enum Message {
    Call { id: CallId, call: Box<Call>, endpoint: Endpoint, reply: oneshot::Sender<Reply> },
    Cancel(CallId),
    CloseSession(String, oneshot::Sender<bool>),
    Status(oneshot::Sender<Status>),
    Stop,
}

pub struct Task {
    pub console: Console,
    pub line: Line,
    /// Unbounded, so that a cancellation can be posted from a destructor. Each message stands for a call in flight.
    pub mailbox: mpsc::UnboundedReceiver<Message>,
    pub callers: HashMap<CallId, oneshot::Sender<Reply>>,
}

impl Task {
    /// Runs until it is stopped, or nobody needs the console and `retire` agrees.
    pub async fn run(mut self, retire: impl Fn(&Self) -> bool) {
        let mut timer = pin!(sleep(NOTHING_DUE));
        loop {
            tokio::select! {
                message = self.mailbox.recv() => match message {
                    None | Some(Message::Stop) => return,
                    Some(message) => self.handle(message),
                },
                () = poll_fn(|context| self.line.poll(&mut self.console, context)) => {}
                () = &mut timer => {}
            }
            // With no budget left a read is refused, which would look like a silence.
            let drained = coop::has_budget_remaining() && self.line.drain(&mut self.console);
            self.console.advance(drained, now());
            self.line.send(self.console.take_outgoing());
            self.line.keep_up(&self.console);
            for (id, reply) in self.console.take_replies() {
                if let Some(caller) = self.callers.remove(&id) {
                    let _ = caller.send(reply);
                }
            }
            if self.console.is_over(now()) && retire(&self) {
                return;
            }
            let soonest = Instant::now() + TICK;
            let due = self.console.due().map_or(soonest + NOTHING_DUE, |due| soonest.max(due.into()));
            let due = if drained { due } else { soonest };
            // Waking too early costs less than moving the timer on every read.
            if timer.is_elapsed() || due < timer.deadline() {
                timer.as_mut().reset(due);
            }
            if !drained {
                yield_now().await;
            }
        }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Call { id, call, endpoint, reply } => {
                self.line.retarget(endpoint);
                self.callers.insert(id, reply);
                self.console.submit(id, *call, now());
            }
            Message::Cancel(id) => self.console.cancel(id, now()),
            Message::CloseSession(id, reply) => _ = reply.send(self.console.close_session(&id)),
            Message::Status(reply) => _ = reply.send(self.console.status(now())),
            Message::Stop => {}
        }
    }
}
