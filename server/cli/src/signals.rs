//! Ending in good order.

use std::io;

use eve_iac_api::{Error, ErrorCode};
use futures_util::future::select_all;
use tokio::signal::unix::{SignalKind, signal};

/// From now on, SIGINT, SIGTERM and `more` only make this future ready.
pub fn stop_signal(more: &[SignalKind]) -> Result<impl Future<Output = ()> + Send + use<>, Error> {
    any_of([&[SignalKind::interrupt(), SignalKind::terminate()], more].concat())
}

/// From now on, SIGINT only makes this future ready.
pub fn ctrl_c() -> Result<impl Future<Output = ()> + Send + use<>, Error> {
    any_of(vec![SignalKind::interrupt()])
}

fn any_of(kinds: Vec<SignalKind>) -> Result<impl Future<Output = ()> + Send + use<>, Error> {
    let signals: io::Result<Vec<_>> = kinds.into_iter().map(signal).collect();
    let mut signals = signals
        .map_err(|error| Error::new(ErrorCode::Internal, format!("cannot catch signals: {error}; try again")))?;
    Ok(async move { _ = select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await })
}
