//! A TCP connection that has not yet shown a token has little time, and there may be only so many.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Sleep, sleep};
use tonic::Request;
use tonic::transport::server::{Connected, TlsConnectInfo};

pub const MAX_ON_PROBATION: usize = 1024;
const PROBATION: Duration = Duration::from_secs(10);

pub struct Connection {
    stream: TcpStream,
    probation: Probation,
    deadline: Option<Pin<Box<Sleep>>>,
}

/// Holds the connection's place until it has shown a token.
#[derive(Clone)]
pub struct Probation(Arc<Mutex<Option<OwnedSemaphorePermit>>>);

impl Probation {
    /// For a request whose token is good.
    pub fn end_for(request: &Request<()>) {
        let extensions = request.extensions();
        let under_tls = extensions.get::<TlsConnectInfo<Self>>().map(TlsConnectInfo::get_ref);
        if let Some(probation) = under_tls.or_else(|| extensions.get()) {
            probation.place().take();
        }
    }

    fn place(&self) -> MutexGuard<'_, Option<OwnedSemaphorePermit>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Connection {
    pub fn new(stream: TcpStream, place: OwnedSemaphorePermit) -> Self {
        let probation = Probation(Arc::new(Mutex::new(Some(place))));
        Self { stream, probation, deadline: Some(Box::pin(sleep(PROBATION))) }
    }

    fn in_time(&mut self, context: &mut Context) -> io::Result<Pin<&mut TcpStream>> {
        if self.deadline.as_mut().is_some_and(|deadline| deadline.as_mut().poll(context).is_ready()) {
            if self.probation.place().is_some() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            self.deadline = None;
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl Connected for Connection {
    type ConnectInfo = Probation;

    fn connect_info(&self) -> Probation {
        self.probation.clone()
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        self.in_time(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.in_time(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        self.in_time(context)?.poll_write_vectored(context, parts)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
