//! Ways to reach a console. A transport only reads and writes.

/// Implements `AsyncWrite` for a type by one of its fields.
macro_rules! write_to_field {
    ($type:ty, $field:ident) => {
        impl AsyncWrite for $type {
            fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
                Pin::new(&mut self.$field).poll_write(context, bytes)
            }

            fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
                Pin::new(&mut self.$field).poll_flush(context)
            }

            fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
                Pin::new(&mut self.$field).poll_shutdown(context)
            }
        }
    };
}

mod program;
mod serial;
mod ssh;
mod tcp;
pub mod title;

use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::task::{Context, Poll};

use eve_iac_engine::{Code, Fault, Size, Wire};
use eve_iac_lab::Console;
pub use ssh::{OpenSshConfig, Route, expanded};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};
use tokio::net::UnixStream;

use crate::endpoint::Endpoint;
use crate::listed::Listed;

const SIM_BUFFER_BYTES: usize = 64 << 10;

pub trait Transport: AsyncRead + AsyncWrite + Unpin + Send {
    /// Whether the system holds bytes that the runtime may not have noticed yet.
    fn has_input(&self) -> bool {
        false
    }

    /// Only one whose wire is [`Wire::BytesAndSize`] has one.
    fn resize(&mut self, _: Size) {}

    /// Only a connection whose wire is [`Wire::BytesAndBreak`] is asked for one.
    fn poll_break(&mut self, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Err(io::ErrorKind::Unsupported.into()))
    }
}

impl Transport for DuplexStream {}

impl Transport for UnixStream {
    fn has_input(&self) -> bool {
        is_readable(self)
    }
}

pub struct Connection {
    pub transport: Box<dyn Transport>,
    pub wire: Wire,
    /// Set for a console on the network.
    pub peer: Option<SocketAddr>,
    /// The window title that the server greeted with, if that was waited for.
    pub title: Option<Vec<u8>>,
}

pub async fn connect(endpoint: Endpoint, is_first: bool) -> Result<Connection, Fault> {
    if let Some(listed) = &endpoint.listed {
        return connect_listed(listed, &endpoint.addresses, is_first).await;
    }
    let failed = |message| Fault::new(Code::ConnectFailed, message);
    let (transport, wire): (Box<dyn Transport>, _) = match &endpoint.console {
        Console::Telnet { .. } | Console::Listed { .. } | Console::Tcp { .. } => {
            let stream = tcp::connect(&endpoint.addresses).await?;
            let wire = if matches!(endpoint.console, Console::Tcp { .. }) { Wire::Bytes } else { Wire::Telnet };
            return Ok(Connection { peer: stream.peer_addr().ok(), transport: Box::new(stream), wire, title: None });
        }
        Console::Ssh { host, port, login } => {
            let route = endpoint.route.clone().unwrap_or_else(|| Route::direct(host, *port, login).into());
            return Box::pin(ssh::connect(&endpoint.addresses, &route)).await;
        }
        Console::Serial { path, line } => (Box::new(serial::open(path, *line).map_err(failed)?), Wire::BytesAndBreak),
        Console::Unix { path } => (Box::new(unix(path).await.map_err(failed)?), Wire::Bytes),
        Console::Command { argv, directory, search_path } => {
            (program::start(argv, directory, search_path).map_err(failed)?, Wire::BytesAndSize)
        }
        Console::Sim { .. } => {
            let (ours, theirs) = tokio::io::duplex(SIM_BUFFER_BYTES);
            tokio::spawn(eve_iac_sim::serve(theirs, eve_iac_sim::Options::default()));
            (Box::new(ours), Wire::Bytes)
        }
    };
    Ok(Connection { transport, wire, peer: None, title: None })
}

/// Only a Hub's first dial goes by what its call has just looked up.
async fn connect_listed(listed: &Listed, addresses: &[SocketAddr], is_first: bool) -> Result<Connection, Fault> {
    let port = match listed.port {
        Some(port) if is_first => port,
        _ => listed.port_now().await?,
    };
    // The addresses stay those that the caller was allowed.
    let addresses: Vec<_> = addresses.iter().map(|address| SocketAddr::new(address.ip(), port)).collect();
    let stream = tcp::connect(&addresses).await?;
    let peer = stream.peer_addr().ok();
    if !listed.greets_with_title() {
        return Ok(Connection { transport: Box::new(stream), wire: Wire::Telnet, peer, title: None });
    }
    let (greeted, title) = title::read(stream).await;
    match &title {
        Some(title) => listed.check_title(title)?,
        None if greeted.is_silent() => listed.check_silence()?,
        None => {}
    }
    Ok(Connection { transport: Box::new(greeted), wire: Wire::Telnet, peer, title })
}

async fn unix(path: &Path) -> Result<UnixStream, String> {
    let connected = UnixStream::connect(path).await;
    connected.map_err(|error| format!("could not connect to {path:?}: {error}; check that the node is running"))
}

fn is_readable(descriptor: impl std::os::fd::AsFd) -> bool {
    rustix::io::ioctl_fionread(descriptor).is_ok_and(|bytes| bytes > 0)
}
