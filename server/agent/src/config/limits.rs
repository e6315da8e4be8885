//! How much the agent takes on. Past any of these a call is refused with `limit_exceeded`.

use eve_iac_api::{Error, MAX_LAB_BYTES};
use eve_iac_engine::{Capacity, MAX_PATTERN_BYTES};
use eve_iac_hub::HubLimits;
use serde::Deserialize;

const MAX_COUNT: usize = 10_000_000;

#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a mapping of limits to whole numbers")]
pub struct Limits {
    hubs: usize,
    calls: usize,
    sessions_per_console: usize,
    waiters_per_console: usize,
    queue_per_console: usize,
    kept_per_console: usize,
    pub guests: usize,
    pub terminals: usize,
    pub request_bytes: usize,
    pub lab_bytes: usize,
    pub pattern_bytes: usize,
    pub output_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        let Capacity { sessions, waiters, queue, kept } = Capacity::default();
        Self {
            hubs: 20_000,
            calls: 100_000,
            sessions_per_console: sessions,
            waiters_per_console: waiters,
            queue_per_console: queue,
            kept_per_console: kept,
            guests: 4096,
            terminals: 1024,
            request_bytes: 16 << 20,
            lab_bytes: MAX_LAB_BYTES,
            pattern_bytes: 4096,
            output_bytes: 1 << 30,
        }
    }
}

impl Limits {
    pub(super) fn checked(self) -> Result<Self, String> {
        let ranges = [
            ("hubs", self.hubs, MAX_COUNT),
            ("calls", self.calls, MAX_COUNT),
            ("sessions_per_console", self.sessions_per_console, MAX_COUNT),
            ("waiters_per_console", self.waiters_per_console, MAX_COUNT),
            ("queue_per_console", self.queue_per_console, MAX_COUNT),
            ("kept_per_console", self.kept_per_console, MAX_COUNT),
            ("guests", self.guests, MAX_COUNT),
            ("terminals", self.terminals, MAX_COUNT),
            ("request_bytes", self.request_bytes, 256 << 20),
            ("lab_bytes", self.lab_bytes, MAX_LAB_BYTES),
            ("pattern_bytes", self.pattern_bytes, MAX_PATTERN_BYTES),
            ("output_bytes", self.output_bytes, usize::MAX / 2),
        ];
        match ranges.into_iter().find(|(_, value, max)| !(1..=*max).contains(value)) {
            Some((key, value, max)) => Err(format!("limits.{key} is {value}; give from 1 to {max}")),
            None => Ok(self),
        }
    }

    pub fn of_hubs(&self) -> HubLimits {
        let (sessions, waiters, queue) = (self.sessions_per_console, self.waiters_per_console, self.queue_per_console);
        HubLimits {
            hubs: self.hubs,
            calls: self.calls,
            each: Capacity { sessions, waiters, queue, kept: self.kept_per_console },
        }
    }
}

/// `key` is the limit's name in the configuration.
pub fn check_size(what: &str, bytes: usize, max: usize, key: &str) -> Result<(), Error> {
    if bytes <= max {
        return Ok(());
    }
    Err(Error::past_limit(format!(
        "{what} has {bytes} bytes, and the agent's `limits.{key}` is {max}; make it smaller"
    )))
}
