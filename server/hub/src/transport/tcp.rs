//! A TCP connection, for Telnet and raw consoles alike.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use eve_iac_engine::{Code, Fault};
use socket2::{SockRef, TcpKeepalive};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::{Transport, is_readable};
use crate::endpoint::CONNECT_TIMEOUT;

/// Finds a dead peer with no bytes on the console, which a Telnet NOP would be.
const KEEPALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(30)).with_interval(Duration::from_secs(10));

impl Transport for TcpStream {
    fn has_input(&self) -> bool {
        is_readable(self)
    }
}

pub async fn connect(addresses: &[SocketAddr]) -> Result<TcpStream, Fault> {
    let mut failures = Vec::new();
    for address in addresses {
        match timeout(CONNECT_TIMEOUT / addresses.len() as u32, open(*address)).await {
            Ok(Ok(stream)) => return Ok(stream),
            Ok(Err(error)) => failures.push(format!("{address}: {error}")),
            Err(_) => failures.push(format!("{address}: no answer")),
        }
    }
    let message =
        format!("could not connect to {}; check that the node is running, and its address", failures.join(" or "));
    Err(Fault::new(Code::ConnectFailed, message))
}

async fn open(address: SocketAddr) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address).await?;
    // With nobody listening on a local port, the system may pick that very port for our own end.
    if stream.local_addr()? == address {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    stream.set_nodelay(true)?;
    SockRef::from(&stream).set_tcp_keepalive(&KEEPALIVE)?;
    Ok(stream)
}
