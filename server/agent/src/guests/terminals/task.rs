//! One task for each terminal. It alone reads the guest's output, and only while no search is behind.

use std::sync::Arc;

use eve_iac_api::{Error, ErrorCode, ExpectMachineTerminalResponse, OpenMachineTerminalResponse};
use eve_iac_engine::{Effort, Found, OVERTIME, Pattern, TOO_SLOW};
use eve_iac_guest_protocol::{Event, MAX_UNTYPED_BYTES};
use eve_iac_hub::aside;
use futures_util::future::OptionFuture;
use tokio::sync::{Semaphore, mpsc, oneshot, watch};
use tokio::task::yield_now;
use tokio::time::{Instant, sleep_until};

use super::unread::{Search, Text, Unread};
use crate::guests::{GuestCall, out_of_turn, recoverable};

const MAX_EXPECTS: usize = 16;

pub enum Ask {
    Expect(Expect),
    Read(oneshot::Sender<Text>),
}

pub struct Expect {
    pub pattern: Pattern,
    pub deadline: Instant,
    pub reply: oneshot::Sender<Result<ExpectMachineTerminalResponse, Error>>,
}

pub struct Shell {
    pub call: Option<GuestCall>,
    /// A permit for each byte of keys that the guest has room for.
    pub room: Arc<Semaphore>,
    /// Why it can no longer be used.
    pub ending: watch::Sender<Option<Error>>,
}

enum Output {
    Data(Vec<u8>),
    Ended(Result<i32, Error>),
}

impl Shell {
    /// It never returns after the end.
    async fn next(&mut self) -> Output {
        let Some(call) = &mut self.call else { return std::future::pending().await };
        let ended = loop {
            match call.next().await {
                Ok(Event::Data(data)) => return Output::Data(data.into()),
                Ok(Event::Typed(count)) => {
                    let taken = MAX_UNTYPED_BYTES.saturating_sub(self.room.available_permits());
                    self.room.add_permits(taken.min(count as usize));
                }
                Ok(Event::Exited(exited)) => break Ok(exited.code),
                Ok(_) => break Err(out_of_turn()),
                Err(error) => break Err(error),
            }
        };
        self.call = None;
        self.ending.send_replace(Some(ended.clone().map_or_else(|error| error, exited)));
        self.room.close();
        Output::Ended(ended)
    }

    /// A slow client slows the shell, as a real terminal does.
    pub async fn follow(mut self, client: mpsc::Sender<Result<OpenMachineTerminalResponse, Error>>) {
        let ended = loop {
            match self.next().await {
                Output::Data(data) => {
                    _ = client.send(Ok(OpenMachineTerminalResponse { data, ..Default::default() })).await
                }
                Output::Ended(ended) => break ended,
            }
        };
        let last = ended.map(|code| OpenMachineTerminalResponse { exit_code: Some(code), ..Default::default() });
        let _ = client.send(last).await;
    }

    /// It outlives the shell, whose last words can still be read.
    pub async fn keep(mut self, mut asks: mpsc::Receiver<Ask>) {
        let mut kept = Kept::default();
        loop {
            let due =
                kept.expects.iter().flat_map(|(expect, search)| [Some(expect.deadline), search.due]).flatten().min();
            let is_behind = kept.expects.iter().any(|(_, search)| search.is_behind());
            tokio::select! {
                output = self.next(), if !is_behind => if let Output::Data(data) = output { kept.push(&data) },
                ask = asks.recv() => match ask {
                    Some(ask) => kept.take(ask),
                    None => return,
                },
                Some(()) = OptionFuture::from(due.map(sleep_until)) => {}
                () = yield_now(), if is_behind => {}
            }
            let ending = self.ending.borrow().clone();
            if is_behind || kept.expects.iter().any(|(expect, _)| expect.pattern.is_costly_to_scan()) {
                aside(|| kept.advance(Effort::LONG, ending.as_ref())).await;
            } else {
                kept.advance(Effort::SHORT, ending.as_ref());
            }
        }
    }
}

#[derive(Default)]
struct Kept {
    unread: Unread,
    /// Oldest first.
    expects: Vec<(Expect, Search)>,
}

impl Kept {
    fn push(&mut self, data: &[u8]) {
        let text = self.unread.push(data);
        self.expects.iter_mut().for_each(|(_, search)| search.push(&text));
    }

    fn take(&mut self, ask: Ask) {
        self.forget_cancelled();
        match ask {
            Ask::Expect(expect) if self.expects.len() >= MAX_EXPECTS => {
                let message = format!("{MAX_EXPECTS} expects already wait on this terminal; let one end first");
                let _ = expect.reply.send(Err(Error::past_limit(message)));
            }
            Ask::Expect(expect) => {
                let search = self.unread.search(&expect.pattern);
                self.expects.push((expect, search));
            }
            Ask::Read(reply) => {
                let _ = reply.send(self.unread.take_all());
                self.search_again();
            }
        }
    }

    fn advance(&mut self, effort: usize, ending: Option<&Error>) {
        self.forget_cancelled();
        let (now, each) = (Instant::now(), effort / self.expects.len().max(1));
        self.expects.iter_mut().for_each(|(_, search)| search.catch_up(&Effort::of(each), now));
        let is_due = |(expect, search): &(Expect, Search)| {
            if search.is_behind() {
                return expect.deadline + OVERTIME <= now;
            }
            ending.is_some() || expect.deadline <= now || search.due.is_some_and(|due| due <= now)
        };
        while let Some(place) = self.expects.iter().position(is_due) {
            let (expect, search) = self.expects.remove(place);
            let (Text { output, truncated }, found, error) = match self.unread.take_match(&search) {
                Some((text, found)) => {
                    self.search_again();
                    (text, found, None)
                }
                // One that is due and has no match to give has found groups that would take too long.
                None if search.is_behind() || search.due.is_some() => {
                    let error = Error::new(ErrorCode::WaitTimeout, format!("the pattern {TOO_SLOW}"));
                    (self.unread.tail(), Found::default(), Some(error))
                }
                None => (self.unread.tail(), Found::default(), Some(ending.cloned().unwrap_or_else(timed_out))),
            };
            let (ok, Found { text, groups, .. }) = (error.is_none(), found);
            let _ = expect.reply.send(Ok(ExpectMachineTerminalResponse {
                ok,
                error,
                output,
                r#match: text,
                groups,
                truncated,
            }));
        }
    }

    fn search_again(&mut self) {
        for (expect, search) in &mut self.expects {
            *search = self.unread.search(&expect.pattern);
        }
    }

    /// An expect whose caller has left must consume nothing.
    fn forget_cancelled(&mut self) {
        self.expects.retain(|(expect, _)| !expect.reply.is_closed());
    }
}

fn exited(code: i32) -> Error {
    Error::new(ErrorCode::Interrupted, format!("the terminal's shell has exited with {code}; open another terminal"))
}

fn timed_out() -> Error {
    let message = "the pattern did not appear in time; compare it with the unmatched output, or wait longer";
    recoverable(ErrorCode::WaitTimeout, message)
}
