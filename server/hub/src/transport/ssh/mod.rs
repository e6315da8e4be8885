//! A terminal over SSH: the user's shell, or one remote command.

mod host_key;
mod known_hosts;
mod login;

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use eve_iac_engine::{COLUMNS, Code, Fault, ROWS, Wire};
use eve_iac_lab::SshLogin;
use host_key::HostKeys;
use russh::client::{Config, Handle, Msg};
use russh::{Channel, ChannelMsg, ChannelStream};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::timeout;

use super::{Connection, Transport, tcp};

/// A server takes seconds to reject a password, and that must not pass for a failure worth retrying.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(15);

struct Terminal {
    stream: ChannelStream<Msg>,
    /// Dropping it hangs up.
    _session: Handle<HostKeys>,
}

/// Why there is no terminal.
enum Failure {
    /// Trying again will not help.
    Refused(String),
    Broken(russh::Error),
}

impl From<russh::Error> for Failure {
    fn from(error: russh::Error) -> Self {
        Self::Broken(error)
    }
}

// The library asks for it; the text is ours and holds no secret.
impl std::fmt::Debug for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Refused(cause) => f.write_str(cause),
            Self::Broken(error) => write!(f, "{}", error.to_string().escape_debug()),
        }
    }
}

pub async fn connect(addresses: &[SocketAddr], host: &str, port: u16, login: &SshLogin) -> Result<Connection, Fault> {
    let stream = tcp::connect(addresses).await?;
    let peer = stream.peer_addr().ok();
    let opening = async {
        let host_keys = HostKeys::load(host, port, login)?;
        let mut config = Config::default();
        config.preferred = host_keys.preferred();
        let mut session = russh::client::connect_stream(Arc::new(config), stream, host_keys).await?;
        login::log_in(&mut session, login).await?;
        let stream = open_terminal(&session, login.command.as_deref()).await?.into_stream();
        Ok(Terminal { stream, _session: session })
    };
    let (code, cause) = match timeout(LOGIN_TIMEOUT, opening).await {
        Ok(Ok(terminal)) => {
            return Ok(Connection { transport: Box::new(terminal), wire: Wire::Bytes, peer, title: None });
        }
        Ok(Err(Failure::Refused(cause))) => (Code::AuthRequired, cause),
        Ok(Err(Failure::Broken(russh::Error::NoCommonAlgo { .. }))) => {
            (Code::Unsupported, "it offers only outdated algorithms; use a `command:ssh ...` console".to_owned())
        }
        Ok(Err(broken)) => (Code::ConnectFailed, format!("{broken:?}; check that this is an SSH server's port")),
        Err(_) => (Code::ConnectFailed, format!("no login in {} s; check the server", LOGIN_TIMEOUT.as_secs())),
    };
    Err(Fault::new(code, format!("SSH to {host} port {port}: {cause}")))
}

async fn open_terminal(session: &Handle<HostKeys>, command: Option<&str>) -> Result<Channel<Msg>, Failure> {
    let mut channel = session.channel_open_session().await?;
    channel.request_pty(true, "xterm", COLUMNS as u32, ROWS as u32, 0, 0, &[]).await?;
    loop {
        match channel.wait().await {
            Some(ChannelMsg::Success) => break,
            Some(ChannelMsg::Failure) => {
                return Err(Failure::Refused("the server gives this user no terminal; allow one there".to_owned()));
            }
            Some(_) => {}
            None => return Err(russh::Error::Disconnect.into()),
        }
    }
    // No reply is awaited, as output may come before it.
    match command {
        Some(command) => channel.exec(false, command).await?,
        None => channel.request_shell(false).await?,
    }
    Ok(channel)
}

/// With `~/` as the home of the agent's user.
fn expanded(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

impl Transport for Terminal {}

impl AsyncRead for Terminal {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

write_to_field!(Terminal, stream);
