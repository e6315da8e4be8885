//! Keeps a node's console dialled while it is waited for, and reports what it shows and what is in the way.

use std::convert::Infallible;
use std::time::Duration;

use eve_iac_api::ReadyResult;
use eve_iac_engine::{Code, Event, Fault, Request, WatchRequest};
use eve_iac_lab::Node;
use tokio::time::{Instant, sleep, sleep_until};

use super::node::Readying;
use crate::console::call::Prepared;
use crate::console::streams::LOOK_AGAIN;
use crate::wire;

/// A connection that has lasted this long has ended an outage.
const STEADY: Duration = Duration::from_secs(3);
const KEEPS_CLOSING: &str = "the console's port takes each connection and closes it again; check that the node is running \
                             and has no other client, and see what it printed with `console history`";

impl Readying {
    pub(super) async fn follow(&self, node: &Node) -> Infallible {
        loop {
            let watch = WatchRequest { after_seq: None, max_bytes: None, attach: None, patient: true, size: None };
            match self.caller.prepare(node, None, false, Request::Watch(watch)).await {
                Ok(Prepared { endpoint: Ok(endpoint), call, .. }) => {
                    if let Ok(stream) = self.caller.agent.hubs.stream(endpoint, call).await {
                        self.follow_stream(stream, node).await;
                    }
                }
                Ok(Prepared { endpoint: Err(fault), .. }) => self.note_outage(fault, node),
                Err(_) => {}
            }
            sleep(LOOK_AGAIN).await;
        }
    }

    async fn follow_stream(&self, mut stream: eve_iac_hub::Stream, node: &Node) {
        let mut steady_at = None;
        let mut has_just_closed = false;
        loop {
            let event = tokio::select! {
                event = stream.next() => event,
                () = sleep_until(steady_at.unwrap_or(self.deadline)), if steady_at.is_some() => {
                    steady_at = None;
                    has_just_closed = false;
                    self.note_obstacle("");
                    continue;
                }
            };
            match event {
                Ok(Event::Opened { showing, .. } | Event::Phase(showing)) => self.update(|result| {
                    result.phase = wire::phase(showing.phase);
                    result.prompt = showing.prompt;
                }),
                Ok(Event::Connected) => {
                    steady_at = Some(Instant::now() + STEADY);
                    self.update(|result| result.connected = true);
                    if !has_just_closed {
                        self.note_obstacle("");
                    }
                }
                Ok(Event::Disconnected(fault)) => {
                    steady_at = None;
                    self.update(|result| result.connected = false);
                    if fault.code != Code::ConnectionLost {
                        has_just_closed = false;
                        self.note_outage(fault, node);
                    } else if std::mem::replace(&mut has_just_closed, true) {
                        self.note_obstacle(KEEPS_CLOSING);
                    }
                }
                Ok(_) => {}
                Err(_) => return,
            }
        }
    }

    fn note_outage(&self, fault: Fault, node: &Node) {
        self.note_obstacle(&self.caller.concealed(fault, node).message);
    }

    fn note_obstacle(&self, obstacle: &str) {
        if self.progress.borrow().obstacle != obstacle {
            self.update(|result| obstacle.clone_into(&mut result.obstacle));
        }
    }

    fn update(&self, change: impl FnOnce(&mut ReadyResult)) {
        self.progress.send_modify(|result| {
            change(result);
            result.elapsed_ms = self.caller.elapsed_ms();
        });
    }
}
