//! Terminals. Each lives as long as the stream that opened it, and other calls find it by its id.

mod task;
mod unread;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use eve_iac_api::*;
use eve_iac_engine::Fault;
use eve_iac_guest_protocol::{self as guest, Event, MAX_UNTYPED_BYTES, Order, Request, Size};
use futures_util::stream::{self, Stream, StreamExt};
use tokio::sync::{Semaphore, mpsc, oneshot, watch};
use tokio::time::{Instant, timeout};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;

use self::task::{Ask, Expect, Shell};
use super::caller::Caller;
use super::checks::{self, MAX_TIMEOUT_MS, invalid};
use super::guests::{ANSWER_TIME, out_of_turn};
use super::link::lost;
use crate::console::wire;

const DEFAULT_SIZE: Size = Size { cols: 120, rows: 32 };
const MAX_SIDE: u32 = 10_000;
const DEFAULT_TERM: &str = "xterm";
const DEFAULT_EXPECT_MS: u32 = 10_000;

#[derive(Default)]
pub struct Terminals(Mutex<HashMap<String, Arc<Terminal>>>);

struct Terminal {
    /// The name of the token that opened it.
    token: Option<Arc<str>>,
    /// Weak, so that the task alone keeps the guest's call open.
    requests: mpsc::WeakSender<Request>,
    room: Arc<Semaphore>,
    /// `None` if the output is followed.
    asks: Option<mpsc::Sender<Ask>>,
    ending: watch::Receiver<Option<Error>>,
    closed: CancellationToken,
}

impl Terminals {
    pub fn len(&self) -> usize {
        self.all().len()
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, Arc<Terminal>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Caller {
    pub async fn open_terminal(
        self,
        request: OpenMachineTerminalRequest,
    ) -> Result<impl Stream<Item = Result<OpenMachineTerminalResponse, Error>>, Error> {
        let cols = checks::at_most("cols", request.cols, MAX_SIDE)?.unwrap_or(DEFAULT_SIZE.cols);
        let rows = checks::at_most("rows", request.rows, MAX_SIDE)?.unwrap_or(DEFAULT_SIZE.rows);
        let term = checks::name("term", if request.term.is_empty() { DEFAULT_TERM.to_owned() } else { request.term })?;
        let order = Order::Terminal(guest::Terminal { size: Size { cols, rows }, term });
        let mut call = self.start(request.machine, order).await?;
        let Event::Started(()) = call.first().await? else { return Err(out_of_turn()) };

        let ((asks, to_answer), (ended, ending)) = (mpsc::channel(1), watch::channel(None));
        let (room, closed) = (Arc::new(Semaphore::new(MAX_UNTYPED_BYTES)), self.agent.stop.child_token());
        let terminal_id = self.register(Terminal {
            token: self.access.token_name(),
            requests: call.requests.downgrade(),
            room: room.clone(),
            asks: (!request.follow).then_some(asks),
            ending,
            closed: closed.clone(),
        })?;
        let (client, output) = mpsc::channel(1);
        let (shell, id) = (Shell { call: Some(call), room, ending: ended }, terminal_id.clone());
        tokio::spawn(async move {
            let serve =
                async { if request.follow { shell.follow(client.clone()).await } else { shell.keep(to_answer).await } };
            tokio::select! {
                () = serve => {}
                () = client.closed() => {}
                () = closed.cancelled() => {}
            }
            self.agent.machines.terminals.all().remove(&id);
        });
        let opened = OpenMachineTerminalResponse { terminal_id, ..Default::default() };
        Ok(stream::iter([Ok(opened)]).chain(ReceiverStream::new(output)))
    }

    pub async fn send_keys(self, request: SendMachineTerminalRequest) -> Result<SendMachineTerminalResponse, Error> {
        let (terminal, keys) = (self.terminal(request.terminal)?, request.keys);
        if keys.len() > MAX_UNTYPED_BYTES {
            return Err(invalid(format!(
                "there are more than {MAX_UNTYPED_BYTES} bytes of `keys`; send them in parts"
            )));
        }
        let stuck = |_| {
            let message = "the terminal has not taken the keys before these, and these were not sent; try again later";
            Error::past_limit(message)
        };
        let room = timeout(ANSWER_TIME, terminal.room.acquire_many(keys.len() as u32)).await.map_err(stuck)?;
        let room = room.map_err(|_| terminal.why_ended())?;
        terminal.order(Order::Data(keys.into())).await?;
        room.forget();
        Ok(SendMachineTerminalResponse {})
    }

    pub async fn expect(self, request: ExpectMachineTerminalRequest) -> Result<ExpectMachineTerminalResponse, Error> {
        let terminal = self.terminal(request.terminal)?;
        let timeout_ms =
            checks::at_most("timeout_ms", request.timeout_ms, MAX_TIMEOUT_MS)?.unwrap_or(DEFAULT_EXPECT_MS);
        if request.pattern.is_empty() {
            return Err(invalid("the request has no `pattern`; give a Go regexp, or read the terminal instead"));
        }
        let pattern = checks::pattern("pattern", &request.pattern, self.agent.config.limits.pattern_bytes)?;
        let deadline = Instant::now() + Duration::from_millis(timeout_ms.into());
        terminal.ask(|reply| Ask::Expect(Expect { pattern, deadline, reply })).await?
    }

    pub async fn read(self, request: ReadMachineTerminalRequest) -> Result<ReadMachineTerminalResponse, Error> {
        let text = self.terminal(request.terminal)?.ask(Ask::Read).await?;
        Ok(ReadMachineTerminalResponse { output: text.output, truncated: text.truncated })
    }

    pub async fn resize(self, request: ResizeMachineTerminalRequest) -> Result<ResizeMachineTerminalResponse, Error> {
        let (terminal, cols, rows) = (self.terminal(request.terminal)?, request.cols, request.rows);
        if ![cols, rows].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err(invalid(format!("the size is {cols} by {rows}; give 1 to {MAX_SIDE} for each")));
        }
        terminal.order(Order::Resize(Size { cols, rows })).await?;
        Ok(ResizeMachineTerminalResponse {})
    }

    pub async fn close(self, request: CloseMachineTerminalRequest) -> Result<CloseMachineTerminalResponse, Error> {
        if let Ok(terminal) = self.terminal(request.terminal) {
            let _close_however_this_ends = terminal.closed.clone().drop_guard();
            let hung_up = async {
                let _ = terminal.order(Order::HangUp(())).await;
                let _ = terminal.ending.clone().wait_for(Option::is_some).await;
            };
            let _ = timeout(ANSWER_TIME, hung_up).await;
        }
        Ok(CloseMachineTerminalResponse {})
    }

    fn register(&self, terminal: Terminal) -> Result<String, Error> {
        let mut terminals = self.agent.machines.terminals.all();
        if terminals.len() >= self.agent.config.limits.terminals {
            return Err(wire::error(Fault::at_limit("the agent", terminals.len(), "terminals", "terminals")));
        }
        let id = format!("term_{}", uuid::Uuid::new_v4().simple());
        terminals.insert(id.clone(), Arc::new(terminal));
        Ok(id)
    }

    /// Another token's terminal is as unknown as one that never was.
    fn terminal(&self, target: Option<TerminalTarget>) -> Result<Arc<Terminal>, Error> {
        let terminal = self.agent.machines.terminals.all().get(&target.unwrap_or_default().terminal_id).cloned();
        terminal
            .filter(|terminal| terminal.token == self.access.token_name() && !terminal.closed.is_cancelled())
            .ok_or_else(gone)
    }
}

impl Terminal {
    async fn order(&self, order: Order) -> Result<(), Error> {
        let requests = self.requests.upgrade().ok_or_else(|| self.why_ended())?;
        requests.send(order.into()).await.map_err(|_| self.why_ended())
    }

    async fn ask<T>(&self, ask: impl FnOnce(oneshot::Sender<T>) -> Ask) -> Result<T, Error> {
        let followed = || invalid("this terminal's output is streamed; open one without `follow` to expect or read");
        let (reply, answer) = oneshot::channel();
        self.asks.as_ref().ok_or_else(followed)?.send(ask(reply)).await.map_err(|_| gone())?;
        answer.await.map_err(|_| gone())
    }

    fn why_ended(&self) -> Error {
        self.ending.borrow().clone().unwrap_or_else(lost)
    }
}

fn gone() -> Error {
    invalid("the terminal is closed, or is not one of this agent's; open another")
}
