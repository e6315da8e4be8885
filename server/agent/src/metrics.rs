//! Prometheus metrics. They are counts alone: no lab, node, address or command is in them.

use std::time::Instant;

use eve_iac_api::ErrorCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels<const N: usize> = [(&'static str, String); N];

/// Clones share the counts.
#[derive(Clone)]
pub struct Metrics {
    is_on: bool,
    calls: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    pub bad_tokens: Counter,
}

/// A call in flight. One that is dropped before its end counts as cancelled.
pub struct Measure {
    /// `None` if nobody reads them.
    metrics: Option<Metrics>,
    kind: &'static str,
    began: Instant,
    outcome: Option<Option<ErrorCode>>,
}

impl Metrics {
    pub fn new(is_on: bool) -> Self {
        let seconds = Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(0.00025, 4.0, 12)));
        Self { is_on, calls: Family::default(), seconds, bad_tokens: Counter::default() }
    }

    pub fn begin(&self, kind: &'static str) -> Measure {
        Measure { metrics: self.is_on.then(|| self.clone()), kind, began: Instant::now(), outcome: None }
    }

    pub fn register(&self, registry: &mut Registry) {
        registry.register("calls", "Calls that ended, by kind and outcome", self.calls.clone());
        registry.register("call_seconds", "How long they took", self.seconds.clone());
        registry.register("unauthenticated", "Requests with no token, or an unknown one", self.bad_tokens.clone());
    }
}

impl Measure {
    pub fn end(mut self, error: Option<ErrorCode>) {
        self.outcome = Some(error);
    }
}

impl Drop for Measure {
    fn drop(&mut self) {
        let Some(metrics) = &self.metrics else { return };
        let outcome = self.outcome.map_or("cancelled".to_owned(), |code| code.map_or("ok".to_owned(), ErrorCode::name));
        let kind = ("kind", self.kind.to_owned());
        metrics.calls.get_or_create(&[kind.clone(), ("outcome", outcome)]).inc();
        metrics.seconds.get_or_create(&[kind]).observe(self.began.elapsed().as_secs_f64());
    }
}
