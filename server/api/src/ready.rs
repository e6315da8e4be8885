//! Many nodes' readiness as one answer.

use crate::{Error, ReadyResult, WaitConsoleReadyResponse};

impl WaitConsoleReadyResponse {
    /// The response for these final results.
    pub fn of(results: Vec<ReadyResult>) -> Self {
        let error = results.iter().find_map(|result| {
            let error = result.error.clone()?;
            Some(Error { message: format!("node {:?}: {}", result.node, error.message), ..error })
        });
        Self { ok: error.is_none(), error, results }
    }
}
