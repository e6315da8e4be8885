//! A terminal over SSH: the user's shell, or one remote command.

mod algorithms;
mod config;
mod host_key;
mod known_hosts;
mod login;
mod route;
mod terminal;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use config::OpenSshConfig;
use eve_iac_engine::{Code, Fault, Size, Wire};
use host_key::HostKeys;
use route::Hop;
pub use route::Route;
use russh::client::{Handle, Msg};
use russh::{Channel, ChannelMsg, ChannelStream};
use terminal::Terminal;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;

use super::{Connection, tcp};

/// A server takes seconds to reject a password, and that must not pass for a failure worth retrying.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(15);

/// Why there is no terminal.
enum Failure {
    /// Trying again will not help.
    Refused(String),
    Broken(russh::Error),
    NotForwarded,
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
            Self::NotForwarded => f.write_str("not forwarded"),
            Self::Broken(error) => write!(f, "{}", error.to_string().escape_debug()),
        }
    }
}

pub async fn connect(addresses: &[SocketAddr], route: &Route) -> Result<Connection, Fault> {
    let stream = tcp::connect(addresses).await?;
    let peer = stream.peer_addr().ok();
    let mut session = in_time(route.first(), open_session(stream, route.first())).await?;
    let mut sessions = Vec::new();
    for hop in route.jumps.iter().chain([&route.target]).skip(1) {
        let next = in_time(hop, async { open_session(tunnel(&session, hop).await?, hop).await }).await?;
        sessions.push(std::mem::replace(&mut session, next));
    }
    let channel = in_time(&route.target, open_terminal(&session, route.target.login.command.as_deref())).await?;
    sessions.push(session);
    let terminal = Terminal::new(channel, sessions);
    Ok(Connection { transport: Box::new(terminal), wire: Wire::BytesAndSize, peer, title: None })
}

/// Gives one stage of the way its time, and says at which server it has failed.
async fn in_time<T>(hop: &Hop, stage: impl Future<Output = Result<T, Failure>>) -> Result<T, Fault> {
    let (code, cause) = match timeout(LOGIN_TIMEOUT, stage).await {
        Ok(Ok(done)) => return Ok(done),
        Ok(Err(Failure::Refused(cause))) => (Code::AuthRequired, cause),
        Ok(Err(Failure::Broken(russh::Error::NoCommonAlgo { theirs, .. }))) => {
            (Code::Unsupported, algorithms::mismatch(&theirs))
        }
        Ok(Err(Failure::NotForwarded)) => {
            (Code::ConnectFailed, "the jump host did not connect to it; check that it can, and may".to_owned())
        }
        Ok(Err(broken)) => (Code::ConnectFailed, format!("{broken:?}; check that this is an SSH server's port")),
        Err(_) => (Code::ConnectFailed, format!("no login in {} s; check the server", LOGIN_TIMEOUT.as_secs())),
    };
    Err(Fault::new(code, format!("SSH to {} port {}: {cause}", hop.host, hop.port)))
}

async fn open_session(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    hop: &Hop,
) -> Result<Handle<HostKeys>, Failure> {
    let host_keys = HostKeys::load(&hop.host, hop.port, &hop.login)?;
    let config = algorithms::config(host_keys.preferred(), hop.login.legacy);
    let mut session = russh::client::connect_stream(Arc::new(config), stream, host_keys).await?;
    login::log_in(&mut session, hop).await?;
    Ok(session)
}

async fn tunnel(jump: &Handle<HostKeys>, to: &Hop) -> Result<ChannelStream<Msg>, Failure> {
    let channel = jump.channel_open_direct_tcpip(&to.host, to.port.into(), "127.0.0.1", 0).await;
    channel.map(Channel::into_stream).map_err(|_| Failure::NotForwarded)
}

async fn open_terminal(session: &Handle<HostKeys>, command: Option<&str>) -> Result<Channel<Msg>, Failure> {
    let mut channel = session.channel_open_session().await?;
    channel.request_pty(true, "xterm", Size::USUAL.columns.into(), Size::USUAL.rows.into(), 0, 0, &[]).await?;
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
pub fn expanded(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}
