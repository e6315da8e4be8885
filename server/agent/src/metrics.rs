//! Prometheus metrics. They are counts alone: no lab, node, address or command is in them.

use std::convert::Infallible;
use std::future::ready;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eve_iac_api::ErrorCode;
use futures_util::StreamExt;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::{Response, StatusCode};
use hyper_util::rt::TokioIo;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio::time::timeout;

use crate::listeners::tcp_connections;
use crate::probation::Connection;
use crate::state::Agent;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const SCRAPES_AT_ONCE: usize = 8;
const SCRAPE_TIME: Duration = Duration::from_secs(10);

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    is_on: bool,
    calls: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    pub bad_tokens: Counter,
}

/// A call in flight. One that is dropped before its end counts as cancelled.
pub struct Measure<'a> {
    metrics: &'a Metrics,
    kind: &'static str,
    began: Instant,
    outcome: Option<Option<ErrorCode>>,
}

impl Metrics {
    pub fn new(is_on: bool) -> Self {
        let seconds = Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(0.00025, 4.0, 12)));
        Self { is_on, calls: Family::default(), seconds, bad_tokens: Counter::default() }
    }

    pub fn begin(&self, kind: &'static str) -> Measure<'_> {
        Measure { metrics: self, kind, began: Instant::now(), outcome: None }
    }
}

impl Measure<'_> {
    pub fn end(mut self, error: Option<ErrorCode>) {
        self.outcome = Some(error);
    }
}

impl Drop for Measure<'_> {
    fn drop(&mut self) {
        if !self.metrics.is_on {
            return;
        }
        let outcome = self.outcome.map_or("cancelled".to_owned(), |code| code.map_or("ok".to_owned(), ErrorCode::name));
        let kind = ("kind", self.kind.to_owned());
        self.metrics.calls.get_or_create(&[kind.clone(), ("outcome", outcome)]).inc();
        self.metrics.seconds.get_or_create(&[kind]).observe(self.began.elapsed().as_secs_f64());
    }
}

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
        ("guests", "Guests held", agent.machines.guests.len()),
        ("terminals", "Open terminals in guests", agent.machines.terminals.len()),
    ];
    let (mut registry, metrics) = (Registry::with_prefix("eve_iac"), &agent.metrics);
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    registry.register("calls", "Calls that ended, by kind and outcome", metrics.calls.clone());
    registry.register("call_seconds", "How long they took", metrics.seconds.clone());
    registry.register("unauthenticated", "Requests with no token, or an unknown one", metrics.bad_tokens.clone());
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = encode(&mut text, &registry);
    text
}
