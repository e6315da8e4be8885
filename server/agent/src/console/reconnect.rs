//! `ReconnectConsole`.

use eve_iac_api::{Error, ReconnectConsoleRequest, ReconnectConsoleResponse};
use eve_iac_engine::Request;

use crate::caller::{Caller, find};

impl Caller {
    pub async fn reconnect(self, request: ReconnectConsoleRequest) -> Result<ReconnectConsoleResponse, Error> {
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        let answer = self.call(node, request.session_id, false, Request::Reconnect).await?;
        Ok(ReconnectConsoleResponse {
            ok: answer.error.is_none(),
            error: answer.error,
            node: answer.node,
            hub_id: answer.hub_id,
            session_id: answer.session_id,
            recovered: answer.recovered,
        })
    }
}
