//! Puts the services on their sockets, and takes them off again.

use std::future::pending;
use std::pin::pin;
use std::time::Duration;

use eve_iac_api::agent_service_server::AgentServiceServer;
use eve_iac_api::config_service_server::ConfigServiceServer;
use eve_iac_api::console_service_server::ConsoleServiceServer;
use eve_iac_api::machine_service_server::MachineServiceServer;
use eve_iac_api::{DESCRIPTORS, VERSION, VERSION_HEADER};
use futures_util::future::{BoxFuture, LocalBoxFuture, OptionFuture, try_join};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use tonic::codegen::http::{HeaderValue, Response};
use tonic::service::{InterceptorLayer, Routes};
use tonic::transport::Server;
use tonic::{Request, Status};
use tower::util::MapResponseLayer;

use crate::access::Access;
use crate::configuration::Configurations;
use crate::console::Consoles;
use crate::listeners::{Listeners, tcp_connections, unix_connections};
use crate::machine::MachineCalls;
use crate::probation::Probation;
use crate::state::Agent;
use crate::status_service::StatusService;
use crate::tokens::authenticate;
use crate::{Config, metrics_server};

const MAX_CALLS_PER_CONNECTION: u32 = 32_768;
const MAX_FRAME_BYTES: u32 = 1 << 20;
/// How long consoles stay connected for guests' calls to clean up on them.
const CLEAN_UP_TIME: Duration = Duration::from_secs(3);
/// How long clients get to take their last replies.
const GOODBYE: Duration = Duration::from_secs(2);
/// A client that has vanished from the network must not keep its streams and leases.
const PING_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error(transparent)]
    Transport(#[from] tonic::transport::Error),
    #[error(transparent)]
    Reflection(#[from] tonic_reflection::server::Error),
}

/// Serves until `stop`, a `StopAgent` call, or `idle_exit` with nothing to do.
///
/// The futures are boxed, as the caller's crate would otherwise compile all the services again.
pub fn serve(
    listeners: Listeners,
    config: Config,
    idle_exit: Option<Duration>,
    stop: BoxFuture<'static, ()>,
) -> LocalBoxFuture<'static, Result<(), ServeError>> {
    Box::pin(run(listeners, config, idle_exit, stop))
}

async fn run(
    listeners: Listeners,
    config: Config,
    idle_exit: Option<Duration>,
    stop: BoxFuture<'static, ()>,
) -> Result<(), ServeError> {
    let Listeners { unix, tcp, metrics } = listeners;
    let agent = Agent::new(config, metrics.is_some());
    let _scraped =
        metrics.map(|listener| AbortOnDropHandle::new(tokio::spawn(metrics_server::serve(listener, agent.clone()))));
    let dialects = agent.config.dialects.clone();
    tokio::task::spawn_blocking(move || dialects.prepare());

    let (health, health_service) = tonic_health::server::health_reporter();
    health.set_serving::<ConsoleServiceServer<Consoles>>().await;
    health.set_serving::<ConfigServiceServer<Configurations>>().await;
    health.set_serving::<MachineServiceServer<MachineCalls>>().await;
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
    let max_bytes = agent.config.limits.request_bytes;
    let routes = Routes::new(ConsoleServiceServer::new(Consoles(agent.clone())).max_decoding_message_size(max_bytes))
        .add_service(ConfigServiceServer::new(Configurations(agent.clone())).max_decoding_message_size(max_bytes))
        .add_service(MachineServiceServer::new(MachineCalls(agent.clone())).max_decoding_message_size(max_bytes))
        .add_service(AgentServiceServer::new(StatusService(agent.clone())))
        .add_service(health_service)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    let server = || Server::builder().max_concurrent_streams(MAX_CALLS_PER_CONNECTION).max_frame_size(MAX_FRAME_BYTES);
    let stamp = MapResponseLayer::new(stamp);

    let as_owner = InterceptorLayer::new(|request| marked(request, Access::Owner));
    let for_owner = server().layer(as_owner).layer(stamp.clone());
    let (tokens, refusals) = (agent.config.tokens.clone(), agent.metrics.bad_tokens.clone());
    let as_token = InterceptorLayer::new(move |request: Request<()>| {
        let token = authenticate(&tokens, request.metadata()).inspect_err(|_| _ = refusals.inc())?;
        Probation::end_for(&request);
        marked(request, Access::Token(token))
    });
    let mut for_tokens = server().http2_keepalive_interval(Some(PING_INTERVAL)).layer(as_token).layer(stamp);
    if let Some(tls) = &agent.config.tls {
        for_tokens = for_tokens.tls_config(tls.clone())?;
    }
    let stopping = || agent.stop.cancelled();
    let unix = (!unix.is_empty())
        .then(|| for_owner.serve_with_incoming_shutdown(routes.clone(), unix_connections(unix), stopping()));
    let tcp =
        (!tcp.is_empty()).then(|| for_tokens.serve_with_incoming_shutdown(routes, tcp_connections(tcp), stopping()));
    let mut serving = pin!(async {
        let unix = async { OptionFuture::from(unix).await.transpose() };
        try_join(unix, async { OptionFuture::from(tcp).await.transpose() }).await.map(drop)
    });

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
            agent.records.finish().await;
            return Ok(outcome?);
        }
    }
    agent.stop.cancel();
    agent.console_guest_calls.close();
    let _ = timeout(CLEAN_UP_TIME, agent.console_guest_calls.wait()).await;
    agent.hubs.stop().await;
    let outcome = timeout(GOODBYE, serving).await.unwrap_or(Ok(()));
    // Only now have the calls that were cut off made their last entries.
    agent.records.finish().await;
    Ok(outcome?)
}

fn marked(mut request: Request<()>, access: Access) -> Result<Request<()>, Status> {
    request.extensions_mut().insert(access);
    Ok(request)
}
