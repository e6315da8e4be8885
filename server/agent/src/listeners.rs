//! Sockets as streams of connections.

use std::io;
use std::time::Duration;

use futures_util::stream::{self, Stream};
use tokio::net::{TcpListener, TcpStream, UnixListener, UnixStream};
use tokio::time::sleep;

/// Out of descriptors, accepting fails at once until one is freed.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Listeners {
    /// Their clients have full trust.
    pub unix: Vec<UnixListener>,
    /// Their clients need a token. Ask [`Config::scheme_for`](crate::Config::scheme_for) before binding one.
    pub tcp: Vec<TcpListener>,
    /// Plain HTTP, with no token.
    pub metrics: Option<TcpListener>,
}

pub fn unix_connections(listeners: Vec<UnixListener>) -> impl Stream<Item = io::Result<UnixStream>> {
    let each = |listener: UnixListener| {
        Box::pin(stream::unfold(listener, async |listener| {
            let (connection, _) = patiently(|| listener.accept()).await;
            Some((Ok(connection), listener))
        }))
    };
    stream::select_all(listeners.into_iter().map(each))
}

pub fn tcp_connections(listeners: Vec<TcpListener>) -> impl Stream<Item = io::Result<TcpStream>> {
    let each = |listener: TcpListener| {
        Box::pin(stream::unfold(listener, async |listener| {
            let (connection, _) = patiently(|| listener.accept()).await;
            let _ = connection.set_nodelay(true);
            Some((Ok(connection), listener))
        }))
    };
    stream::select_all(listeners.into_iter().map(each))
}

async fn patiently<T, F: Future<Output = io::Result<T>>>(accept: impl Fn() -> F) -> T {
    loop {
        match accept().await {
            Ok(accepted) => return accepted,
            Err(error) => tracing::warn!(%error, "could not accept a client"),
        }
        sleep(ACCEPT_RETRY).await;
    }
}
