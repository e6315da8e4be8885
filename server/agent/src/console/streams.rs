//! `WatchConsole`, and the events that it shares with `AttachConsole`.

use std::sync::Arc;

use eve_iac_api::{ConsoleEvent, ConsoleEventKind, Error, ErrorCode, WatchConsoleRequest};
use eve_iac_engine::{Code, Event, Filter, Mode, RING_BYTES, Reply, Request, Showing, WatchRequest, WordMask};
use eve_iac_hub::{Ending, Stream as HubStream};
use eve_iac_lab::{Expansions, Node};
use futures_util::stream::{self, Stream, StreamExt};
use tokio::time::{Duration, sleep};

use super::audit::Audit;
use super::call::Prepared;
use super::marks::Marks;
use crate::access::Access;
use crate::caller::{Caller, find};
use crate::checks::invalid;
use crate::wire;

/// How often a console that has no address yet is looked up again.
pub const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// A Hub's stream in wire types.
pub(super) struct Events {
    pub stream: HubStream,
    node: String,
    mode: Mode,
    /// Only for an attach.
    filter: Option<Filter>,
    /// Only for a watch that asks for it.
    mask: Option<WordMask>,
    audit: Option<Audit>,
    marks: Option<Marks>,
    access: Access,
    expansions: Arc<Expansions>,
}

impl Caller {
    pub async fn watch(
        self,
        request: WatchConsoleRequest,
    ) -> Result<impl Stream<Item = Result<ConsoleEvent, Error>>, Error> {
        let (max_bytes, patient) = (history_bytes(request.history_bytes)?, request.wait_for_console);
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        let watch = || WatchRequest { after_seq: request.after_seq, max_bytes, attach: None, patient, size: None };
        let mut events = loop {
            match self.open_stream(node, request.session_id.clone(), false, watch()).await? {
                Err(Ending::Failed(fault))
                    if patient && matches!(fault.code, Code::NodeStopped | Code::ConnectFailed) =>
                {
                    sleep(LOOK_AGAIN).await;
                }
                opened => break opened.map_err(refusal)?,
            }
        };
        events.mask = request.mask_secrets.then(|| WordMask::new(lab.secrets().clone()));
        let opened = events.next().await.transpose()?;
        let rest = stream::unfold(events, async |mut events| Some((events.next().await?, events)));
        Ok(stream::iter(opened.map(Ok)).chain(rest))
    }

    pub(super) async fn open_stream(
        &self,
        node: &Node,
        session: Option<String>,
        wake: bool,
        request: WatchRequest,
    ) -> Result<Result<Events, Ending>, Error> {
        let (mode, filter) = (request.attach.unwrap_or(Mode::Observe), request.attach.map(|_| Filter::default()));
        let Prepared { endpoint, call, records } = self.prepare(node, session, wake, Request::Watch(request)).await?;
        let mut audit = Audit::of(&call, node, self, &records);
        let stream = match endpoint {
            Ok(endpoint) => self.agent.hubs.stream(endpoint, call).await,
            Err(fault) => Err(Ending::Failed(fault)),
        };
        if let (Some(audit), Err(Ending::Failed(fault))) = (&mut audit, &stream) {
            audit.conclude(&fault.clone().into());
        }
        let stream = stream.map_err(|ending| match ending {
            Ending::Failed(fault) => Ending::Failed(self.concealed(fault, node)),
            other => other,
        });
        Ok(stream.map(|stream| Events {
            stream,
            node: node.key.clone(),
            mode,
            filter,
            mask: None,
            audit,
            marks: None,
            access: self.access.clone(),
            expansions: node.expansions.clone(),
        }))
    }
}

impl Events {
    pub async fn next(&mut self) -> Option<Result<ConsoleEvent, Error>> {
        let event = self.stream.next().await;
        if let Some(mut audit) = self.audit.take() {
            audit.conclude(&match &event {
                Ok(Event::Opened { session, .. }) => Reply { session: session.clone(), ..Reply::default() },
                Err(Ending::Failed(fault)) => fault.clone().into(),
                _ => Reply::default(),
            });
            self.marks = audit.take_marks();
        }
        match event {
            Ok(event) => Some(Ok(self.on_the_wire(event))),
            Err(Ending::Closed) => None,
            Err(ending) => {
                let error = refusal(ending);
                Some(Err(Error { message: self.concealed(error.message), ..error }))
            }
        }
    }

    fn concealed(&self, message: String) -> String {
        self.access.concealed(message, &self.expansions)
    }

    fn on_the_wire(&mut self, event: Event) -> ConsoleEvent {
        use ConsoleEventKind as Kind;
        let of = |kind: Kind| ConsoleEvent { kind: kind.into(), ..ConsoleEvent::default() };
        let at = |kind, Showing { phase, prompt }| ConsoleEvent { phase: wire::phase(phase), prompt, ..of(kind) };
        match event {
            Event::Opened { seq, session, showing } => {
                let leased = session.as_ref().map(|session| session.mode).filter(|_| self.mode != Mode::Observe);
                ConsoleEvent {
                    seq,
                    end_seq: seq,
                    node: self.node.clone(),
                    hub_id: self.stream.hub_id().to_owned(),
                    mode: wire::mode(leased.unwrap_or(Mode::Observe)),
                    recovered: session.as_ref().is_some_and(|session| session.recovered),
                    session_id: session.map(|session| session.id).unwrap_or_default(),
                    ..at(Kind::Opened, showing)
                }
            }
            Event::Data { seq, bytes, replayed } => {
                let data = match (&mut self.filter, &mut self.mask) {
                    (Some(filter), _) => filter.drawing(&bytes),
                    (None, Some(mask)) => mask.feed(&bytes),
                    (None, None) => bytes.to_vec(),
                };
                ConsoleEvent { data, seq, end_seq: seq + bytes.len() as u64, replayed, ..of(Kind::Data) }
            }
            Event::Drawing { seq, drawing } => {
                ConsoleEvent { data: drawing.into(), seq, end_seq: seq, replayed: true, ..of(Kind::Data) }
            }
            Event::Gap { seq, end } => {
                self.filter = self.filter.as_ref().map(|_| Filter::default());
                // What was held back is lost with the rest of its word.
                self.mask.as_mut().map(WordMask::finish);
                ConsoleEvent { seq, end_seq: end, ..of(Kind::Gap) }
            }
            Event::Connected => of(Kind::Connected),
            Event::Disconnected(fault) => {
                ConsoleEvent { message: self.concealed(fault.message), ..of(Kind::Disconnected) }
            }
            Event::Phase(showing) => at(Kind::Phase, showing),
            Event::KeysHeld(holder) => ConsoleEvent {
                message: format!("your keys wait for the turn of {holder} to end"),
                ..of(Kind::KeysHeld)
            },
            Event::KeysDelivered => of(Kind::KeysDelivered),
            // Only an exec that follows is told of its command.
            Event::Sent(_) => of(Kind::Unspecified),
            Event::KeysDropped(reason) => {
                ConsoleEvent { message: format!("your keys were not sent: {reason}"), ..of(Kind::KeysDropped) }
            }
        }
    }
}

pub(super) fn refusal(ending: Ending) -> Error {
    match ending {
        Ending::Failed(fault) => wire::error(fault),
        Ending::Closed | Ending::Stopped => Error::new(ErrorCode::NoAgent, "the agent has stopped; connect again"),
    }
}

pub(super) fn history_bytes(bytes: Option<u32>) -> Result<Option<usize>, Error> {
    match bytes.map(|bytes| bytes as usize) {
        Some(bytes) if bytes > RING_BYTES => {
            Err(invalid(format!("`history_bytes` is {bytes}; give {RING_BYTES} or less")))
        }
        bytes => Ok(bytes),
    }
}
