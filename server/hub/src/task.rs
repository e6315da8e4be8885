//! The task that is a Hub.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use eve_iac_engine::{CallId, Console, Effort, Event, Reply};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{coop, yield_now};
use tokio::time::{Instant, sleep};

use crate::aside::aside_while;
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
    pub async fn run(mut self: Box<Self>, mut entry: Entry) {
        let is_aside = AtomicBool::new(false);
        aside_while(&is_aside, pin!(self.take_steps(&mut entry, &is_aside))).await;
    }

    async fn take_steps(&mut self, entry: &mut Entry, is_aside: &AtomicBool) {
        let mut timer = pin!(sleep(NOTHING_DUE));
        let mut is_behind = false;
        loop {
            tokio::select! {
                message = self.mailbox.recv() => match message {
                    None | Some(Message::Stop) => return,
                    Some(message) => {
                        if message.is_costly() {
                            step_aside(is_aside).await;
                        }
                        self.handle(message);
                    }
                },
                () = poll_fn(|context| self.line.poll(&mut self.console, context)) => {}
                () = &mut timer => {}
                () = std::future::ready(()), if is_behind => {}
            }
            // With no budget left a read is refused, which would look like a silence.
            let drained = coop::has_budget_remaining() && self.line.drain(&mut self.console);
            // Bytes may come while it waits for its place.
            let drained = !(self.console.is_costly() && step_aside(is_aside).await) && drained;
            let was_aside = is_aside.load(Ordering::Relaxed);
            self.console.effort = if was_aside { Effort::LONG } else { Effort::SHORT };
            self.console.advance(drained, now());
            entry.keep_up(self.console.unfinished());
            if let Some(size) = self.console.take_size() {
                self.line.resize(size);
            }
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
            is_behind = self.console.is_behind();
            let stays_aside = is_behind || self.console.is_costly();
            is_aside.store(stays_aside, Ordering::Relaxed);
            if !drained || was_aside || stays_aside {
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
                self.line.retarget(*endpoint, !call.only_observes());
                self.console.set_break_discarded(self.line.discards_break());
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
                    Typed::Resize(size) => self.console.resize(id, size),
                    Typed::Redraw => self.console.redraw(id, now()),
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

/// What follows runs off the threads that serve the consoles. Returns whether it had to move for that.
async fn step_aside(is_aside: &AtomicBool) -> bool {
    let must_move = !is_aside.swap(true, Ordering::Relaxed);
    if must_move {
        yield_now().await;
    }
    must_move
}
