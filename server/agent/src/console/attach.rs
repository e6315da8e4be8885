//! `AttachConsole`: a person's keys and size one way, and the console's bytes the other, at their terminal's pace.

use std::collections::VecDeque;

use eve_iac_api::{AttachConsoleRequest, ConsoleEvent, ConsoleEventKind, Error};
use eve_iac_engine::{Mode, Size, WatchRequest};
use eve_iac_hub::{Keyboard, Typed};
use futures_util::stream::{self, Stream, StreamExt};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tonic::Streaming;

use super::streams::{Events, history_bytes, refusal};
use crate::caller::{Caller, find};
use crate::checks::invalid;
use crate::wire;

const MAX_KEYS_BYTES: usize = 1 << 20;
/// What is on its way to a terminal cannot be skipped any more, so there is never much of it.
const MAX_UNSHOWN_BYTES: usize = 16 << 10;

/// An attach's events, held back while the terminal has much still to draw.
struct Paced {
    events: Events,
    /// Set if the client says what it has drawn.
    shown_seq: Option<watch::Receiver<u64>>,
    /// The `end_seq` and the length of the data that it has not.
    unshown: VecDeque<(u64, usize)>,
    unshown_bytes: usize,
    has_size: bool,
}

impl Caller {
    pub async fn attach(
        self,
        mut requests: Streaming<AttachConsoleRequest>,
    ) -> Result<impl Stream<Item = Result<ConsoleEvent, Error>>, Error> {
        let first = requests.message().await?;
        let mut first =
            first.ok_or_else(|| invalid("the stream has no message; first send one with `lab` and `node`"))?;
        let (max_bytes, attach) = (history_bytes(first.history_bytes)?, Some(wire::mode_from(first.mode)?));
        if first.wake && attach == Some(Mode::Observe) {
            return Err(invalid("an observer never sends Enter; leave `wake` out"));
        }
        let size = size(&first)?;
        let lab = self.lab(first.lab.take(), first.node.as_deref()).await?;
        let node = find(&lab, first.node.as_deref())?;
        let watch = WatchRequest { after_seq: first.after_seq, max_bytes, attach, patient: false, size };
        let mut events = self.open_stream(node, first.session_id.take(), first.wake, watch).await?.map_err(refusal)?;
        let opened = events.next().await.transpose()?;
        let (shown, shown_seq) = watch::channel(0);
        let shown_seq = first.shown_seq.take().map(|_| shown_seq);
        // Its own task, so that an abort key gets through while the client is behind with its reading.
        let typing = AbortOnDropHandle::new(tokio::spawn(type_all(first, requests, events.stream.keyboard(), shown)));
        let paced = Paced { events, shown_seq, unshown: VecDeque::new(), unshown_bytes: 0, has_size: size.is_some() };
        let rest = stream::unfold(Some((paced, typing)), async |state| {
            let (mut paced, mut typing) = state?;
            tokio::select! {
                biased;
                typed = &mut typing => Some((Err(typed.ok()?.err()?), None)),
                event = paced.next() => Some((event?, Some((paced, typing)))),
            }
        });
        Ok(stream::iter(opened.map(Ok)).chain(rest))
    }
}

impl Paced {
    async fn next(&mut self) -> Option<Result<ConsoleEvent, Error>> {
        loop {
            self.wait_for_room().await;
            let event = match self.events.next().await? {
                Ok(event) => event,
                failed => return Some(failed),
            };
            if self.shown_seq.is_some() && !event.data.is_empty() {
                self.unshown.push_back((event.end_seq, event.data.len()));
                self.unshown_bytes += event.data.len();
            }
            let is_gap = event.kind() == ConsoleEventKind::Gap;
            if is_gap && self.has_size {
                self.events.stream.keyboard().press(Typed::Redraw).await;
            }
            // An empty gap stood only for a drawing.
            if !is_gap || event.seq < event.end_seq {
                return Some(Ok(event));
            }
        }
    }

    async fn wait_for_room(&mut self) {
        let Some(shown_seq) = &mut self.shown_seq else { return };
        loop {
            let shown = *shown_seq.borrow_and_update();
            while let Some(&(_, length)) = self.unshown.front().filter(|(end_seq, _)| *end_seq <= shown) {
                self.unshown_bytes -= length;
                self.unshown.pop_front();
            }
            if self.unshown_bytes <= MAX_UNSHOWN_BYTES || shown_seq.changed().await.is_err() {
                return;
            }
        }
    }
}

async fn type_all(
    first: AttachConsoleRequest,
    mut rest: Streaming<AttachConsoleRequest>,
    keyboard: Keyboard,
    shown: watch::Sender<u64>,
) -> Result<(), Error> {
    let mut next = Some(first);
    while let Some(request) = next {
        if request.keys.len() > MAX_KEYS_BYTES {
            return Err(invalid(format!(
                "a message has more than {MAX_KEYS_BYTES} bytes of `keys`; send them in parts"
            )));
        }
        if let Some(seq) = request.shown_seq {
            shown.send_replace(seq);
        }
        if let Some(size) = size(&request)? {
            keyboard.press(Typed::Resize(size)).await;
        }
        if !request.keys.is_empty() {
            keyboard.press(Typed::Keys(request.keys)).await;
        }
        if request.send_break {
            keyboard.press(Typed::Break).await;
        }
        next = rest.message().await?;
    }
    Ok(())
}

fn size(request: &AttachConsoleRequest) -> Result<Option<Size>, Error> {
    let (AttachConsoleRequest { columns, rows, .. }, most) = (request, Size::LARGEST);
    let side = |length: u32, max: u16| u16::try_from(length).ok().filter(|length| (1..=max).contains(length));
    match (side(*columns, most.columns), side(*rows, most.rows)) {
        (Some(columns), Some(rows)) => Ok(Some(Size { columns, rows })),
        _ if (*columns, *rows) == (0, 0) => Ok(None),
        _ => Err(invalid(format!(
            "the size is {columns} by {rows}; give from 1 by 1 to {} by {}",
            most.columns, most.rows
        ))),
    }
}
