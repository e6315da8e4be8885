//! A Hub's connection: dialling, redialling, and moving bytes both ways without ever blocking on one of them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use eve_iac_engine::{Console, Fault, Size};
use eve_iac_lab::SerialLine;
use tokio::io::ReadBuf;
use tokio::time::{Instant, sleep_until};

use crate::endpoint::Endpoint;
use crate::peer::Peer;
use crate::transport::title::Greeting;
use crate::transport::{Connection, Transport, connect};

const READ_BYTES: usize = 64 << 10;
/// A device that leaves this much unread has stopped reading.
const MAX_UNSENT_BYTES: usize = 32 << 20;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);

thread_local! {
    /// One for each thread and not for each console, as most consoles are idle.
    static READ_BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; READ_BYTES]);
}

enum LineState {
    Down,
    Dialling(Pin<Box<dyn Future<Output = Result<Connection, Fault>> + Send>>),
    Up(Box<dyn Transport>),
}

pub struct Line {
    pub peer: Peer,
    state: LineState,
    endpoint: Endpoint,
    /// Whether a call that may type has given the endpoint.
    is_for_writer: bool,
    /// The settings that a serial port was opened with.
    serial_line: Option<SerialLine>,
    greeting: Greeting,
    /// Where a lab server's node has just been reached.
    arrived_at: Option<SocketAddr>,
    unsent: VecDeque<u8>,
    /// A BREAK follows this many of the unsent bytes.
    break_after: Option<usize>,
    backoff: Duration,
}

impl Line {
    pub fn new(endpoint: Endpoint) -> Self {
        Self {
            peer: Peer::default(),
            state: LineState::Down,
            endpoint,
            is_for_writer: false,
            serial_line: None,
            greeting: Greeting::default(),
            arrived_at: None,
            unsent: VecDeque::new(),
            break_after: None,
            backoff: Duration::ZERO,
        }
    }

    /// A new call has come, with its own word on how to connect. If the line is down it is dialled at once.
    pub fn retarget(&mut self, endpoint: Endpoint, is_for_writer: bool) {
        // An observer must not choose where others' keys go. Short of that, a lab server knows better than a lab that
        // wrote the node's port down.
        let standing = |endpoint: &Endpoint, writes: bool| (endpoint.may_write, endpoint.listed.is_some(), writes);
        if standing(&endpoint, is_for_writer) >= standing(&self.endpoint, self.is_for_writer) {
            self.endpoint = endpoint;
            self.is_for_writer = is_for_writer;
        }
        if matches!(self.state, LineState::Down) {
            self.backoff = Duration::ZERO;
        }
    }

    /// Closes a serial port whose lab now gives other line settings, so that it is opened with them.
    pub fn close_if_outdated(&mut self, console: &mut Console) {
        if self.is_up() && self.serial_line != self.endpoint.serial_line() {
            self.close(console);
            self.backoff = Duration::ZERO;
        }
    }

    /// Drops the connection, or the attempt at one, so that a new one is dialled.
    pub fn redial(&mut self, console: &mut Console) {
        if self.is_up() {
            tracing::info!("dropping the connection, as a caller asked");
            self.close(console);
            // A server that takes one client needs a moment to see that the last has gone.
            self.backoff = FIRST_BACKOFF;
        } else {
            self.state = LineState::Down;
            self.backoff = Duration::ZERO;
        }
    }

    /// The Telnet servers of EVE-NG and GNS3 drop a BREAK, and EVE-NG's may drop the next key with it.
    pub fn discards_break(&self) -> bool {
        self.endpoint.listed.is_some()
    }

    pub fn is_up(&self) -> bool {
        matches!(self.state, LineState::Up(_))
    }

    pub fn take_arrival(&mut self) -> Option<SocketAddr> {
        self.arrived_at.take()
    }

    /// Dials while the console has a use for it.
    pub fn keep_up(&mut self, console: &Console) {
        match (&self.state, console.wants_connection()) {
            (LineState::Down, true) => {
                let (endpoint, delay) = (self.endpoint.clone(), self.backoff);
                let is_first = self.peer.is_first_dial();
                self.serial_line = endpoint.serial_line();
                self.backoff = (delay * 2).clamp(FIRST_BACKOFF, LONGEST_BACKOFF);
                self.state = LineState::Dialling(Box::pin(async move {
                    if !delay.is_zero() {
                        sleep_until(Instant::now() + delay).await;
                    }
                    connect(endpoint, is_first).await
                }));
            }
            (LineState::Dialling(_), false) => {
                self.state = LineState::Down;
                self.peer.down();
            }
            _ => {}
        }
    }

    /// Ready once the console has been told something.
    pub fn poll(&mut self, console: &mut Console, context: &mut Context) -> Poll<()> {
        let LineState::Dialling(dial) = &mut self.state else {
            return self.write(context).and_then(|()| self.read(console, context)).unwrap_or_else(|error| {
                tracing::info!(%error, "connection lost");
                self.close(console);
                Poll::Ready(())
            });
        };
        self.state = match ready!(dial.as_mut().poll(context)) {
            Ok(Connection { transport, wire, peer, title }) => {
                self.peer.connected(peer);
                let is_title_to_come = peer.is_some() && title.is_none();
                self.greeting = if is_title_to_come { Greeting::awaited() } else { Greeting::default() };
                if let Some(title) = title {
                    self.peer.greeted(&title);
                }
                self.arrived_at = peer.filter(|_| self.endpoint.listed.is_some());
                tracing::info!(console = ?self.endpoint.console, "connected");
                console.connected(wire, now());
                LineState::Up(transport)
            }
            Err(fault) => {
                tracing::debug!("{}", fault.message);
                self.peer.down();
                console.connect_failed(&fault, now());
                LineState::Down
            }
        };
        Poll::Ready(())
    }

    fn close(&mut self, console: &mut Console) {
        self.state = LineState::Down;
        self.unsent = VecDeque::new();
        self.break_after = None;
        self.peer.down();
        console.disconnected(now());
    }

    /// Reads what is there, if anything. Returns whether that was all.
    pub fn drain(&mut self, console: &mut Console) -> bool {
        // The next real poll registers the task's own waker again.
        let idle = self.poll_up(console, &mut Context::from_waker(Waker::noop())).is_pending();
        !matches!(&self.state, LineState::Up(transport) if !idle || transport.has_input() || console.is_run_behind())
    }

    fn poll_up(&mut self, console: &mut Console, context: &mut Context) -> Poll<()> {
        if self.is_up() { self.poll(console, context) } else { Poll::Pending }
    }

    pub fn resize(&mut self, size: Size) {
        if let LineState::Up(transport) = &mut self.state {
            transport.resize(size);
        }
    }

    pub fn send(&mut self, keys: Vec<u8>, then_break: bool) {
        self.unsent.extend(keys);
        self.break_after = self.break_after.or(then_break.then_some(self.unsent.len()));
    }

    fn write(&mut self, context: &mut Context) -> io::Result<()> {
        let LineState::Up(transport) = &mut self.state else { return Ok(()) };
        while !self.unsent.is_empty() || self.break_after.is_some() {
            if self.break_after == Some(0) {
                let Poll::Ready(()) = transport.poll_break(context)? else { return Ok(()) };
                self.break_after = None;
                continue;
            }
            let length = self.break_after.unwrap_or(self.unsent.len());
            match Pin::new(&mut **transport).poll_write(context, &self.unsent.make_contiguous()[..length])? {
                Poll::Ready(0) => return Err(io::ErrorKind::WriteZero.into()),
                Poll::Ready(written) => {
                    self.unsent.drain(..written);
                    self.break_after = self.break_after.map(|left| left - written);
                }
                Poll::Pending if self.unsent.len() > MAX_UNSENT_BYTES => return Err(io::Error::other("not reading")),
                Poll::Pending => return Ok(()),
            }
        }
        self.unsent.shrink_to(256);
        Ok(())
    }

    fn read(&mut self, console: &mut Console, context: &mut Context) -> io::Result<Poll<()>> {
        let (LineState::Up(transport), false) = (&mut self.state, console.is_run_behind()) else {
            return Ok(Poll::Pending);
        };
        READ_BUFFER.with_borrow_mut(|buffer| {
            let mut buffer = ReadBuf::new(buffer);
            match Pin::new(&mut **transport).poll_read(context, &mut buffer)? {
                Poll::Ready(()) if buffer.filled().is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
                Poll::Ready(()) => {
                    if let Some(title) = self.greeting.title_after(buffer.filled()) {
                        self.peer.greeted(&title);
                        // A lab server's node may have joined while this was being dialled by its address.
                        self.endpoint.check_title(&title).map_err(|fault| io::Error::other(fault.message))?;
                    }
                    console.receive(buffer.filled(), now());
                    Ok(Poll::Ready(()))
                }
                Poll::Pending => Ok(Poll::Pending),
            }
        })
    }
}

/// The runtime's clock, which tests can pause.
pub fn now() -> std::time::Instant {
    Instant::now().into_std()
}
