//! `WaitConsole` and `GetConsoleHistory`, which only read.

use eve_iac_api::{
    Error, GetConsoleHistoryRequest, GetConsoleHistoryResponse, WaitConsoleRequest, WaitConsoleResponse,
};
use eve_iac_engine::{Body, History, RING_BYTES, Request, Snapshot, WaitRequest, render};

use crate::caller::{Caller, find};
use crate::checks::{self, MAX_WAIT_MS, invalid};

impl Caller {
    pub async fn wait(self, request: WaitConsoleRequest) -> Result<WaitConsoleResponse, Error> {
        let source = checks::awaited(request.pattern)?;
        if request.from_now && request.after_seq.is_some() {
            return Err(invalid("give `after_seq` or `from_now`, not both"));
        }
        if request.observe && request.wake {
            return Err(invalid("give `observe` or `wake`, not both"));
        }
        let timeout = checks::timeout(request.timeout_ms, MAX_WAIT_MS)?;
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        self.check_rights(node).await?;
        let wait = WaitRequest {
            timeout,
            pattern: checks::pattern("pattern", &source, self.agent.config.limits.pattern_bytes).await?,
            from: (!request.from_now).then(|| request.after_seq.unwrap_or(0)),
            raw: request.raw,
            // A wait may wake a silent console, which an observer must not do.
            observe: request.observe || self.access.may_write().is_err(),
        };
        let answer = self.call(node, request.session_id, request.wake, Request::Wait(wait)).await?;
        let found = if let Body::Wait(found) = answer.body { found } else { Default::default() };
        Ok(WaitConsoleResponse {
            ok: answer.error.is_none(),
            error: answer.error,
            node: answer.node,
            r#match: found.text,
            groups: found.groups,
            output: found.output,
            truncated: found.truncated,
            prompt: answer.prompt,
            phase: answer.phase,
            rx_to: answer.rx_to,
            hub_id: answer.hub_id,
            session_id: answer.session_id,
            recovered: answer.recovered,
            elapsed_ms: answer.elapsed_ms,
        })
    }

    pub async fn history(self, request: GetConsoleHistoryRequest) -> Result<GetConsoleHistoryResponse, Error> {
        let max_bytes = request.max_bytes.map_or(RING_BYTES, |bytes| bytes as usize);
        if !(1..=RING_BYTES).contains(&max_bytes) {
            return Err(invalid(format!("`max_bytes` is {max_bytes}; give from 1 to {RING_BYTES}")));
        }
        if request.screen && (request.max_bytes.is_some() || request.after_seq.is_some()) {
            return Err(invalid("a `screen` is always whole; leave `max_bytes` and `after_seq` out"));
        }
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        let wanted =
            if request.screen { Request::Screen } else { Request::History { max_bytes, after_seq: request.after_seq } };
        let answer = self.call(node, request.session_id, false, wanted).await?;
        let (history, mut screen) = match answer.body {
            Body::History(history) => (history, Snapshot::default()),
            Body::Screen(screen) => (History { start_seq: answer.rx_to, ..History::default() }, screen),
            _ => Default::default(),
        };
        let (text, data) = match if request.screen { std::mem::take(&mut screen.text) } else { render(&history.data) } {
            text if request.mask_secrets => (lab.secrets().hide_in(&text), Vec::new()),
            text => (text, history.data),
        };
        Ok(GetConsoleHistoryResponse {
            ok: answer.error.is_none(),
            error: answer.error,
            node: answer.node,
            text,
            data,
            start_seq: history.start_seq,
            end_seq: answer.rx_to,
            truncated: history.truncated,
            hub_id: answer.hub_id,
            session_id: answer.session_id,
            recovered: answer.recovered,
            prompt: answer.prompt,
            phase: answer.phase,
            cursor_row: screen.cursor_row,
            cursor_column: screen.cursor_column,
            highlighted_rows: screen.highlighted_rows,
        })
    }
}
