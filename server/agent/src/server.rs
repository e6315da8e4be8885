//! Puts the services on their sockets, and takes them off again.

use std::future::pending;
use std::io;
use std::pin::pin;
use std::time::Duration;

use eve_iac_api::agent_service_server::AgentServiceServer;
use eve_iac_api::console_service_server::ConsoleServiceServer;
use eve_iac_api::{DESCRIPTORS, VERSION, VERSION_HEADER};
use futures_util::stream::{self, Stream};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::{sleep, timeout};
use tonic::codegen::http::{HeaderValue, Response};
use tonic::transport::Server;
use tower::util::MapResponseLayer;

use crate::Config;
use crate::console::Consoles;
use crate::state::Agent;
use crate::status_service::StatusService;

/// A lab at its limit and a long run.
const MAX_REQUEST_BYTES: usize = 16 << 20;
const MAX_CALLS_PER_CONNECTION: u32 = 32_768;
const MAX_FRAME_BYTES: u32 = 1 << 20;
/// How long clients get to take their last replies.
const GOODBYE: Duration = Duration::from_secs(2);
/// Out of descriptors, accepting fails at once until one is freed.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error(transparent)]
    Transport(#[from] tonic::transport::Error),
    #[error(transparent)]
    Reflection(#[from] tonic_reflection::server::Error),
}

/// Serves until `stop`, a `StopAgent` call, or `idle_exit` with nothing to do.
pub async fn serve(
    listeners: Vec<UnixListener>,
    config: Config,
    idle_exit: Option<Duration>,
    stop: impl Future<Output = ()> + Send + 'static,
) -> Result<(), ServeError> {
    let agent = Agent::new(config);
    let dialects = agent.dialects.clone();
    tokio::task::spawn_blocking(move || dialects.prepare());

    let (health, health_service) = tonic_health::server::health_reporter();
    health.set_serving::<ConsoleServiceServer<Consoles>>().await;
    health.set_serving::<AgentServiceServer<StatusService>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let in_use = agent.clone();
    let stamp = move |mut response: Response<tonic::body::Body>| {
        in_use.note_request();
        response.headers_mut().insert(VERSION_HEADER, HeaderValue::from_static(VERSION));
        response
    };
    let router = Server::builder()
        .max_concurrent_streams(MAX_CALLS_PER_CONNECTION)
        .max_frame_size(MAX_FRAME_BYTES)
        .layer(MapResponseLayer::new(stamp))
        .add_service(ConsoleServiceServer::new(Consoles(agent.clone())).max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_service(AgentServiceServer::new(StatusService(agent.clone())))
        .add_service(health_service)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    let incoming = stream::select_all(listeners.into_iter().map(|listener| Box::pin(connections(listener))));
    let mut serving = pin!(router.serve_with_incoming_shutdown(incoming, agent.stop.cancelled()));

    let idle = async {
        match idle_exit {
            Some(period) => agent.idle_for(period).await,
            None => pending().await,
        }
    };
    tokio::select! {
        biased;
        () = agent.stop.cancelled() => tracing::info!("stopping, as a client asked"),
        () = stop => tracing::info!("stopping on a signal"),
        () = idle => tracing::info!("stopping, as there has been nothing to do"),
        outcome = &mut serving => {
            agent.hubs.stop().await;
            return Ok(outcome?);
        }
    }
    agent.stop.cancel();
    agent.hubs.stop().await;
    Ok(timeout(GOODBYE, serving).await.unwrap_or(Ok(()))?)
}

fn connections(listener: UnixListener) -> impl Stream<Item = io::Result<UnixStream>> {
    stream::unfold(listener, |listener| async {
        loop {
            match listener.accept().await {
                Ok((connection, _)) => return Some((Ok(connection), listener)),
                Err(error) => {
                    tracing::warn!(%error, "could not accept a client");
                    sleep(ACCEPT_RETRY).await;
                }
            }
        }
    })
}
