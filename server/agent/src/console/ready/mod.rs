//! `WaitConsoleReady` and `WaitConsoleReadyEach`.

mod node;
mod progress;

use std::time::Duration;

use eve_iac_api::*;
use futures_util::stream::{self, Stream, TryStreamExt};
use node::Readying;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::caller::Caller;
use crate::checks;
use crate::selection::Selection;

const MAX_READY_MS: u32 = 3_600_000;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

impl Caller {
    pub async fn ready(self, request: WaitConsoleReadyRequest) -> Result<WaitConsoleReadyResponse, Error> {
        let mut progress = std::pin::pin!(self.ready_each(request).await?);
        let mut results = Vec::new();
        while let Some(each) = progress.try_next().await? {
            results.resize(each.total as usize, ReadyResult::default());
            results[each.index as usize] = each.result.unwrap_or_default();
        }
        Ok(WaitConsoleReadyResponse::of(results))
    }

    /// Every node is under way before this returns. A slow reader gets only each node's newest state.
    pub async fn ready_each(
        mut self,
        mut request: WaitConsoleReadyRequest,
    ) -> Result<impl Stream<Item = Result<WaitConsoleReadyEachResponse, Error>>, Error> {
        self.access.may_write()?;
        let timeout = checks::duration("timeout_ms", request.timeout_ms, MAX_READY_MS)?.unwrap_or(DEFAULT_TIMEOUT);
        let lab = self.lab(request.lab, None).await?;
        self = self.with_overrides(request.prompt.take(), request.dialect.take()).await?;
        let selection = Selection { nodes: request.nodes, all: request.all, groups: request.groups };
        selection.check_sessions(&request.session_ids, &lab)?;
        let nodes = selection.resolve(&lab)?;
        let (total, deadline) = (nodes.len() as u32, Instant::now() + timeout);
        let mut sessions = request.session_ids.into_iter();
        let each = (0..).zip(nodes).map(|(index, node)| {
            let (progress, mut changes) =
                watch::channel(ReadyResult { node, phase: Phase::Unknown.into(), ..Default::default() });
            let (caller, session) = (self.clone(), sessions.next());
            let readying = Readying {
                caller,
                session,
                deadline,
                after_reboot: request.after_reboot,
                secrets: lab.secrets().clone(),
                progress,
            };
            let task = AbortOnDropHandle::new(tokio::spawn(readying.run(lab.clone())));
            changes.mark_changed();
            Box::pin(stream::unfold(Some((changes, task)), move |state| async move {
                let (mut changes, task) = state?;
                changes.changed().await.ok()?;
                let result = changes.borrow_and_update().clone();
                let done = result.ok || result.error.is_some();
                let item = match result.error.clone().filter(|error| error.code() == ErrorCode::NoAgent) {
                    Some(stopped) => Err(stopped),
                    None => Ok(WaitConsoleReadyEachResponse { index, total, done, result: Some(result) }),
                };
                Some((item, (!done).then_some((changes, task))))
            }))
        });
        Ok(stream::select_all(each))
    }
}
