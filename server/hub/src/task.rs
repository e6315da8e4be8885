//! The task that is a Hub.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use eve_iac_engine::{CallId, Console, Event, Reply};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{coop, yield_now};
use tokio::time::{Instant, sleep};

use crate::entry::Entry;
use crate::feed::Feed;
use crate::line::{Line, now};
use crate::mailbox::{Message, Typed};
use crate::recording::Recording;

/// The timer's grain. Nothing is due sooner, so that no state can make the task spin.
const TICK: Duration = Duration::from_millis(1);
const NOTHING_DUE: Duration = Duration::from_secs(86_400);

pub struct Task {
    pub console: Console,
    pub line: Line,
    /// Unbounded, so that a cancellation can be posted from a destructor. Each message stands for a call in flight.
    pub mailbox: mpsc::UnboundedReceiver<Message>,
    pub callers: HashMap<CallId, oneshot::Sender<Reply>>,
    pub feeds: HashMap<CallId, Arc<Feed>>,
    pub recording: Recording,
}

impl Task {
    /// Runs until it is stopped, or nobody needs the console and its `entry` can be given up.
    pub async fn run(mut self, mut entry: Entry) {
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
            entry.keep_up(self.console.unfinished());
            self.line.send(self.console.take_outgoing(), self.console.take_break());
            self.line.keep_up(&self.console);
            if let Some(address) = self.line.take_arrival() {
                entry.arrive(address);
                entry.keep_up(self.console.unfinished());
            }
            self.hand_out();
            if self.console.is_over(now()) && entry.retire(&self.mailbox, self.console.unfinished()) {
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

    fn hand_out(&mut self) {
        loop {
            self.hand_out_events();
            let replies = self.console.take_replies();
            if replies.is_empty() {
                return;
            }
            for (id, reply) in replies {
                self.feeds.remove(&id);
                if let Some(caller) = self.callers.remove(&id)
                    && let Err(unread) = caller.send(reply)
                {
                    self.console.take_back(unread, now());
                }
            }
        }
    }

    fn hand_out_events(&mut self) {
        if self.line.is_up() {
            self.recording.keep_up(true);
        }
        for (id, event) in self.console.take_events() {
            if let (None, Event::Data { bytes, .. }) = (id, &event) {
                self.recording.received(bytes);
            }
            match id {
                Some(id) => self.feeds.get(&id).into_iter().for_each(|feed| feed.push(event.clone())),
                None => {
                    self.feeds.values().filter(|feed| !feed.is_for_output).for_each(|feed| feed.push(event.clone()))
                }
            }
        }
        self.recording.keep_up(self.line.is_up());
    }

    fn handle(&mut self, message: Message) {
        match message {
            // Its cancellation is behind it in the mailbox, and would come after its command had been typed.
            Message::Call { reply, .. } if reply.is_closed() => {}
            Message::Call { id, call, mut endpoint, reply, feed } => {
                self.recording.update(std::mem::take(&mut endpoint.usage));
                self.console.is_recorded = self.recording.is_on();
                self.line.retarget(*endpoint);
                if self.callers.is_empty() && !call.only_observes() {
                    self.line.close_if_outdated(&mut self.console);
                }
                self.callers.insert(id, reply);
                self.feeds.extend(feed.map(|feed| (id, feed)));
                self.console.submit(id, *call, now());
                if self.console.take_redial() {
                    self.line.redial(&mut self.console);
                }
            }
            Message::Keys(id, typed, taken) => {
                match typed {
                    Typed::Keys(keys) => self.console.press(id, &keys, now()),
                    Typed::Break => self.console.press_break(id, now()),
                }
                let _ = taken.send(());
            }
            Message::Cancel(id) => self.console.cancel(id, now()),
            Message::Unread(reply) => self.console.take_back(*reply, now()),
            Message::CloseSession { id, token, reply } => {
                let allowed = self.console.check_session(&id, token.as_deref());
                let _ = reply.send(allowed.map(|()| self.console.close_session(&id, now())));
            }
            Message::Status(reply) => _ = reply.send(self.console.status(now())),
            Message::Stop => {}
        }
    }
}
