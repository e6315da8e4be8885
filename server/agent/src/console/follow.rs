//! `FollowConsoleExec`.

use std::sync::Arc;

use eve_iac_api::{Error, ExecConsoleRequest, ExecResult, FollowConsoleExecResponse};
use eve_iac_engine::{Event, Request};
use eve_iac_hub::{Followed, Following, Served};
use eve_iac_lab::Node;
use futures_util::stream::{self, Stream, StreamExt};

use super::audit::Audit;
use super::call::Prepared;
use super::exec;
use crate::caller::{Caller, find};
use crate::metrics::Measure;
use crate::wire;

/// A longer piece of output goes in several messages.
const MAX_MESSAGE_BYTES: usize = 256 << 10;

struct Follow {
    caller: Caller,
    node: Node,
    audit: Option<Audit>,
    measure: Measure,
    command_id: String,
    /// Output that has come, and how much of it has been sent on.
    unsent: (Arc<[u8]>, usize),
    has_gap: bool,
}

type Message = Result<FollowConsoleExecResponse, Error>;

impl Caller {
    pub async fn follow(mut self, mut request: ExecConsoleRequest) -> Result<impl Stream<Item = Message>, Error> {
        let exec = exec::checked(&mut request, true)?;
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?.clone();
        self = self.with_overrides_on(&node, request.prompt.take(), request.dialect.take()).await?;
        let Prepared { endpoint, call, records } =
            self.prepare(&node, request.session_id, request.wake, Request::Exec(exec)).await?;
        let audit = Audit::of(&call, &node, &self, &records);
        let measure = self.agent.metrics.begin("follow");
        let following = match endpoint {
            Ok(endpoint) => self.agent.hubs.follow(endpoint, call).await.map_err(|_| wire::stopped())?,
            Err(fault) => Err(fault),
        };
        let (command_id, unsent) = Default::default();
        let follow = Follow { caller: self, node, audit, measure, command_id, unsent, has_gap: false };
        Ok(match following {
            Ok(following) => stream::unfold(Some((follow, following)), async |state| {
                let (follow, following) = state?;
                Some(follow.next(following).await)
            })
            .left_stream(),
            Err(fault) => {
                let last = follow.end(Served { hub_id: String::new(), reply: fault.into() })?;
                stream::iter([Ok(last)]).right_stream()
            }
        })
    }
}

impl Follow {
    /// The next message, and unless that is the last, what brings the one after it.
    async fn next(mut self, mut following: Following) -> (Message, Option<(Self, Following)>) {
        let mut message = FollowConsoleExecResponse::default();
        if self.unsent.1 == self.unsent.0.len() {
            match following.next().await {
                Ok(Followed::Event(Event::Sent(id))) => self.command_id = id,
                Ok(Followed::Event(Event::Data { bytes, .. })) => self.unsent = (bytes, 0),
                Ok(Followed::Event(Event::Gap { seq, end })) => message.lost_bytes = end - seq,
                Ok(Followed::Event(_)) => {}
                Ok(Followed::Ended(reply)) => {
                    return (self.end(Served { hub_id: following.hub_id().to_owned(), reply }), None);
                }
                Err(_) => return (Err(wire::stopped()), None),
            }
        }
        self.has_gap |= message.lost_bytes > 0;
        message.output = self.take_output();
        message.command_id.clone_from(&self.command_id);
        (Ok(message), Some((self, following)))
    }

    fn take_output(&mut self) -> String {
        let (bytes, sent) = &mut self.unsent;
        let piece = &bytes[*sent..bytes.len().min(*sent + MAX_MESSAGE_BYTES)];
        // The output is text, so only a character that the limit has split is left over.
        let text = piece.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        *sent += text.len();
        text.to_owned()
    }

    fn end(self, served: Served) -> Message {
        let result: ExecResult = self.caller.answer(&self.node, served, self.audit, self.measure)?.into();
        let result = ExecResult { output: String::new(), truncated: self.has_gap, ..result };
        let command_id = result.command_id.clone();
        Ok(FollowConsoleExecResponse { command_id, result: Some(result), ..Default::default() })
    }
}
