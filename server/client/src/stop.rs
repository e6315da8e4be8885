//! Stopping an agent and seeing it go.

use std::fs::File;
use std::io;
use std::time::Duration;

use eve_iac_api::{Error, ErrorCode};
use tokio::time::{sleep, timeout};

use crate::start::LOCK_RETRY;
use crate::{Address, Client, Options, socket};

/// Far more than closing every console takes.
const STOP_TIMEOUT: Duration = Duration::from_secs(20);

/// Stops the agent and waits until it is gone. Returns false if none was running.
pub async fn stop_agent(options: Options) -> Result<bool, Error> {
    let options = Options { start_with: None, ..options };
    let address = options.agent_address();
    let Some(client) = unless_gone(Client::connect_with(options.clone()).await)? else { return Ok(false) };
    let holder = lock_holder(&address);
    let stopped = timeout(STOP_TIMEOUT, async {
        unless_gone(client.stop_agent().await)?;
        drop(client);
        if holder.is_some() {
            // The socket closes first and the lock last. Another holder is a successor, which is left alone.
            while lock_holder(&address) == holder {
                sleep(LOCK_RETRY).await;
            }
        } else {
            while Client::connect_with(options.clone()).await.is_ok() {
                sleep(LOCK_RETRY).await;
            }
        }
        Ok(true)
    });
    stopped.await.map_err(|_| {
        let seconds = STOP_TIMEOUT.as_secs();
        let process = holder.map(|pid| format!(" {}", pid.trim())).unwrap_or_default();
        let message = format!("the agent at {address} has not stopped after {seconds} s; kill its process{process}");
        Error::new(ErrorCode::Internal, message)
    })?
}

fn unless_gone<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.code() == ErrorCode::NoAgent => Ok(None),
        other => other.map(Some),
    }
}

/// The process id in the socket's lock file, while that is locked.
fn lock_holder(address: &Address) -> Option<String> {
    let Address::Unix(path) = address else { return None };
    let file = File::open(socket::lock_path(path)).ok()?;
    file.try_lock_shared().err()?;
    io::read_to_string(file).ok()
}
