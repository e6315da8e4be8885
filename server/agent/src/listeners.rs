//! Sockets as streams of connections.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, Stream};
use tokio::net::{TcpListener, UnixListener, UnixStream};
use tokio::sync::Semaphore;
use tokio::time::sleep;

use crate::probation::{Connection, MAX_ON_PROBATION};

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

pub fn tcp_connections(listeners: Vec<TcpListener>) -> impl Stream<Item = io::Result<Connection>> {
    let each = |listener: TcpListener| {
        let places = Arc::new(Semaphore::new(MAX_ON_PROBATION));
        Box::pin(stream::unfold((listener, places), |(listener, places)| async move {
            let place = places.clone().acquire_owned().await.ok()?;
            let (connection, _) = patiently(|| listener.accept()).await;
            let _ = connection.set_nodelay(true);
            Some((Ok(Connection::new(connection, place)), (listener, places)))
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
