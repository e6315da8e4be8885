//! The HTTP/2 connection to the agent.

use std::iter::successors;
use std::time::Duration;

use eve_iac_api::{Error, ErrorCode};
use hyper_util::rt::TokioIo;
use tokio::net::UnixStream;
use tonic::Status;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};

use crate::{Address, Options, socket, start};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Calls have no deadline on this side, so pings are what notices a frozen agent.
const PING_INTERVAL: Duration = Duration::from_secs(20);
/// With HTTP/2's defaults, a result of many megabytes takes hundreds of frames and window updates.
const WINDOW_BYTES: u32 = 16 << 20;
const FRAME_BYTES: u32 = 1 << 20;

/// Connects now. After a lost connection the next call connects again; the call that was cut off is never repeated.
pub(crate) async fn open(options: &Options) -> Result<Channel, Error> {
    let address = options.agent_address();
    let channel = match &address {
        Address::Http(uri) => {
            secured(tuned(uri.clone().into()), options)?.connect_timeout(CONNECT_TIMEOUT).connect().await
        }
        Address::Unix(_) => {
            let options = options.clone();
            let connector = tower::service_fn(move |_| {
                let options = options.clone();
                async move { connect_unix(&options).await.map(TokioIo::new) }
            });
            tuned(Endpoint::from_static("http://localhost")).connect_with_connector(connector).await
        }
    };
    channel.map_err(|error| {
        transport_error(&error, |cause| {
            let advice = if cause.contains("certificate") {
                "set EVE_IAC_CA_FILE to its certificate or its authority's"
            } else {
                "start it, or check EVE_IAC_AGENT"
            };
            format!("cannot reach the agent at {address}: {cause}; {advice}")
        })
    })
}

/// Why a call failed. Only a status that was made on this side, from a transport error, has a source.
pub(crate) fn call_error(status: Status) -> Error {
    match std::error::Error::source(&status) {
        Some(source) => transport_error(source, |cause| {
            format!(
                "lost the agent ({cause}); the call may have taken effect, so check the console before repeating it"
            )
        }),
        None => status.into(),
    }
}

fn secured(endpoint: Endpoint, options: &Options) -> Result<Endpoint, Error> {
    if endpoint.uri().scheme_str() != Some("https") {
        return Ok(endpoint);
    }
    let invalid = |cause| Error::new(ErrorCode::InvalidArgument, format!("{cause}; check EVE_IAC_CA_FILE"));
    let host = endpoint.uri().host().unwrap_or_default().trim_matches(['[', ']']);
    let tls = ClientTlsConfig::new().domain_name(host).timeout(CONNECT_TIMEOUT);
    let secured = match &options.ca_file {
        Some(path) => endpoint.tls_config_with_verifier(tls, eve_iac_trust::ca_file(path).map_err(invalid)?),
        None => endpoint.tls_config(tls.with_native_roots()),
    };
    secured.map_err(|error| transport_error(&error, |cause| format!("cannot use TLS: {cause}; set EVE_IAC_CA_FILE")))
}

fn tuned(endpoint: Endpoint) -> Endpoint {
    endpoint
        .initial_stream_window_size(WINDOW_BYTES)
        .initial_connection_window_size(4 * WINDOW_BYTES)
        .max_frame_size(FRAME_BYTES)
        .http2_keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_INTERVAL)
}

async fn connect_unix(options: &Options) -> Result<UnixStream, Error> {
    let absent = |advice| {
        Error::new(ErrorCode::NoAgent, format!("no agent is running at {}; {advice}", options.agent_address()))
    };
    if let Some(Address::Unix(path)) = &options.address {
        let advice = "start one there with `eve-iac serve --listen`, or unset EVE_IAC_AGENT";
        return socket::connect(path).await?.ok_or_else(|| absent(advice));
    }
    match (socket::connect_default().await?, &options.start_with) {
        (Some(stream), _) => Ok(stream),
        (None, Some(program)) => start::start_and_connect(program).await,
        (None, None) => Err(absent("start it with `eve-iac agent start`")),
    }
}

/// Our own error if the connector gave one; otherwise the root cause, since the rest is just "transport error".
fn transport_error(error: &(dyn std::error::Error + 'static), describe: impl FnOnce(String) -> String) -> Error {
    let root = successors(Some(error), |error| error.source()).last().unwrap_or(error);
    root.downcast_ref().cloned().unwrap_or_else(|| Error::new(ErrorCode::NoAgent, describe(root.to_string())))
}
