//! Opening and closing sessions.

use eve_iac_api::*;
use eve_iac_engine::Request;

use crate::caller::{Caller, find};
use crate::checks::{self, MAX_OWNER_BYTES, invalid};
use crate::wire;

const MAX_TTL_MS: u32 = 86_400_000;

impl Caller {
    pub async fn open_session(
        mut self,
        request: OpenConsoleSessionRequest,
    ) -> Result<OpenConsoleSessionResponse, Error> {
        let (mode, ttl) = (wire::mode_from(request.mode)?, checks::duration("ttl_ms", request.ttl_ms, MAX_TTL_MS)?);
        if let Some(owner) = request.owner.filter(|owner| !owner.is_empty()) {
            if owner.len() > MAX_OWNER_BYTES || owner.contains(char::is_control) {
                return Err(invalid(format!("give an `owner` of one line and {MAX_OWNER_BYTES} bytes at most")));
            }
            self.owner = owner;
        }
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        let answer = self.call(node, request.session_id, false, Request::Open { mode, ttl }).await?;
        Ok(OpenConsoleSessionResponse {
            ok: answer.error.is_none(),
            mode: if answer.session_id.is_empty() { wire::mode(mode) } else { answer.mode },
            error: answer.error,
            node: answer.node,
            session_id: answer.session_id,
            ttl_ms: answer.ttl_ms,
            hub_id: answer.hub_id,
            recovered: answer.recovered,
        })
    }

    /// The lab is not read: a session can be closed even after its lab was broken by an edit.
    pub async fn close_session(
        self,
        request: CloseConsoleSessionRequest,
    ) -> Result<CloseConsoleSessionResponse, Error> {
        let id = checks::session(request.session_id)?;
        let id = id.ok_or_else(|| invalid("the request has no `session_id`; give the id of the session to close"))?;
        let closed = self.agent.hubs.close_session(id, self.access.token_name()).await.map_err(wire::error)?;
        Ok(CloseConsoleSessionResponse { ok: true, error: None, closed })
    }
}
