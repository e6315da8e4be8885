//! The HTTP listener that Prometheus scrapes. It adds the agent's present state to the counts in `metrics`.

use std::convert::Infallible;
use std::future::ready;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::{Response, StatusCode};
use hyper_util::rt::TokioIo;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio::time::timeout;

use crate::listeners::tcp_connections;
use crate::probation::Connection;
use crate::state::Agent;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const SCRAPES_AT_ONCE: usize = 8;
const SCRAPE_TIME: Duration = Duration::from_secs(10);

pub async fn serve(listener: TcpListener, agent: Arc<Agent>) {
    let connections = pin!(tcp_connections(vec![listener]).filter_map(|connection| ready(connection.ok())));
    connections.for_each_concurrent(SCRAPES_AT_ONCE, |connection| answer(connection, &agent)).await;
}

async fn answer(connection: Connection, agent: &Agent) {
    let service = hyper::service::service_fn(|request| async move {
        let (status, kind, body) = match request.uri().path() {
            "/metrics" => (StatusCode::OK, OPEN_METRICS, report(agent).await),
            _ => (StatusCode::NOT_FOUND, "text/plain", "The metrics are at /metrics.\n".to_owned()),
        };
        let mut response = Response::new(body);
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
        Ok::<_, Infallible>(response)
    });
    let serving = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(connection), service);
    let _ = timeout(SCRAPE_TIME, serving).await;
}

async fn report(agent: &Agent) -> String {
    let hubs = agent.hubs.statuses().await;
    let total = |of: fn(&eve_iac_engine::Status) -> usize| hubs.iter().map(|hub| of(&hub.status)).sum();
    let gauges = [
        ("hubs", "Consoles held", hubs.len()),
        ("hubs_connected", "Consoles connected", total(|hub| hub.connected.into())),
        ("sessions", "Open sessions", total(|hub| hub.sessions.len())),
        ("calls_in_flight", "Calls and streams on consoles", total(|hub| hub.calls)),
        ("output_bytes", "Output being collected", agent.config.limits.output_bytes - agent.budget.left()),
        ("guests", "Guests held", agent.guests.len()),
        ("terminals", "Open terminals in guests", agent.terminals.len()),
    ];
    let mut registry = Registry::with_prefix("eve_iac");
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    agent.metrics.register(&mut registry);
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = encode(&mut text, &registry);
    text
}
