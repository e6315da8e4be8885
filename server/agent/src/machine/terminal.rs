//! The calls that open a terminal in a guest, and use it.

use std::sync::Arc;
use std::time::Duration;

use eve_iac_api::*;
use eve_iac_guest_protocol::{self as guest, Event, MAX_UNTYPED_BYTES, Order, Size};
use futures_util::stream::{self, Stream, StreamExt};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::time::{Instant, timeout};
use tokio_stream::wrappers::ReceiverStream;

use super::checks::{self, MAX_TIMEOUT_MS, invalid};
use crate::caller::Caller;
use crate::guests::terminals::{Ask, Expect, Shell, Terminal};
use crate::guests::{ANSWER_TIME, out_of_turn};

const DEFAULT_SIZE: Size = Size { cols: 120, rows: 32 };
const MAX_SIDE: u32 = 10_000;
const DEFAULT_TERM: &str = "xterm";
const DEFAULT_EXPECT_MS: u32 = 10_000;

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
        let terminal = Terminal {
            token: self.access.token_name(),
            requests: call.requests.downgrade(),
            room: room.clone(),
            asks: (!request.follow).then_some(asks),
            ending,
            closed: closed.clone(),
        };
        let terminal_id = self.agent.terminals.add(terminal, self.agent.config.limits.terminals)?;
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
            self.agent.terminals.remove(&id);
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

    pub async fn expect_terminal(
        self,
        request: ExpectMachineTerminalRequest,
    ) -> Result<ExpectMachineTerminalResponse, Error> {
        let terminal = self.terminal(request.terminal)?;
        let timeout_ms =
            checks::at_most("timeout_ms", request.timeout_ms, MAX_TIMEOUT_MS)?.unwrap_or(DEFAULT_EXPECT_MS);
        if request.pattern.is_empty() {
            return Err(invalid("the request has no `pattern`; give a Go regexp, or read the terminal instead"));
        }
        let pattern = checks::pattern("pattern", &request.pattern, self.agent.config.limits.pattern_bytes).await?;
        let deadline = Instant::now() + Duration::from_millis(timeout_ms.into());
        terminal.ask(|reply| Ask::Expect(Expect { pattern, deadline, reply })).await?
    }

    pub async fn read_terminal(
        self,
        request: ReadMachineTerminalRequest,
    ) -> Result<ReadMachineTerminalResponse, Error> {
        let text = self.terminal(request.terminal)?.ask(Ask::Read).await?;
        Ok(ReadMachineTerminalResponse { output: text.output, truncated: text.truncated })
    }

    pub async fn resize_terminal(
        self,
        request: ResizeMachineTerminalRequest,
    ) -> Result<ResizeMachineTerminalResponse, Error> {
        let (terminal, cols, rows) = (self.terminal(request.terminal)?, request.cols, request.rows);
        if ![cols, rows].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err(invalid(format!("the size is {cols} by {rows}; give 1 to {MAX_SIDE} for each")));
        }
        terminal.order(Order::Resize(Size { cols, rows })).await?;
        Ok(ResizeMachineTerminalResponse {})
    }

    pub async fn close_terminal(
        self,
        request: CloseMachineTerminalRequest,
    ) -> Result<CloseMachineTerminalResponse, Error> {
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

    fn terminal(&self, target: Option<TerminalTarget>) -> Result<Arc<Terminal>, Error> {
        self.agent.terminals.get(&target.unwrap_or_default().terminal_id, self.access.token_name())
    }
}
