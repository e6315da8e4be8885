//! What the services share.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use eve_iac_hub::Hubs;
use eve_iac_lab_server::Servers;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::Config;
use crate::labs::Labs;

pub struct Agent {
    pub hubs: Arc<Hubs>,
    pub labs: Labs,
    pub servers: Servers,
    pub config: Config,
    pub started: Instant,
    pub stop: CancellationToken,
    last_request: Mutex<Instant>,
}

impl Agent {
    pub fn new(config: Config) -> Arc<Self> {
        Arc::new(Self {
            hubs: Hubs::new(config.dialects.clone()),
            labs: Labs::default(),
            servers: Servers::default(),
            config,
            started: Instant::now(),
            stop: CancellationToken::new(),
            last_request: Mutex::new(Instant::now()),
        })
    }

    pub fn note_request(&self) {
        *self.last_request.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    /// Returns once there has been no request for `period`, and no console is held.
    pub async fn idle_for(&self, period: Duration) {
        loop {
            let due = *self.last_request.lock().unwrap_or_else(PoisonError::into_inner) + period;
            if due > Instant::now() {
                sleep_until(due).await;
            } else if self.hubs.is_empty() {
                return;
            } else {
                self.note_request();
            }
        }
    }
}
