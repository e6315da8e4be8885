//! Ways to reach a console. A transport only reads and writes.

mod program;
mod tcp;

use std::io;
use std::task::{Context, Poll};

use eve_iac_engine::{Code, Fault, Wire};
use eve_iac_lab::Console;
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};

use crate::endpoint::Endpoint;

const SIM_BUFFER_BYTES: usize = 64 << 10;

pub trait Transport: AsyncRead + AsyncWrite + Unpin + Send {
    /// Whether the system holds bytes that the runtime may not have noticed yet.
    fn has_input(&self) -> bool {
        false
    }

    /// Only a connection whose wire is [`Wire::BytesAndBreak`] is asked for one.
    fn poll_break(&mut self, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Err(io::ErrorKind::Unsupported.into()))
    }
}

impl Transport for DuplexStream {}

pub struct Connection {
    pub transport: Box<dyn Transport>,
    pub wire: Wire,
}

pub async fn connect(endpoint: Endpoint) -> Result<Connection, Fault> {
    let transport: Result<Box<dyn Transport>, String> = match &endpoint.console {
        Console::Telnet { .. } | Console::Tcp { .. } => tcp::connect(&endpoint.addresses).await,
        Console::Command { argv, directory, search_path } => program::start(argv, directory, search_path),
        Console::Sim { .. } => {
            let (ours, theirs) = tokio::io::duplex(SIM_BUFFER_BYTES);
            tokio::spawn(eve_iac_sim::serve(theirs, eve_iac_sim::Options::default()));
            Ok(Box::new(ours))
        }
    };
    let transport = transport.map_err(|message| Fault::new(Code::ConnectFailed, message))?;
    let wire = if matches!(endpoint.console, Console::Telnet { .. }) { Wire::Telnet } else { Wire::Bytes };
    Ok(Connection { transport, wire })
}

fn is_readable(descriptor: impl std::os::fd::AsFd) -> bool {
    rustix::io::ioctl_fionread(descriptor).is_ok_and(|bytes| bytes > 0)
}
