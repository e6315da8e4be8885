//! `AgentService`: the agent process itself.

use std::sync::Arc;

use eve_iac_api::agent_service_server::AgentService;
use eve_iac_api::{Error, GetAgentStatusRequest, GetAgentStatusResponse, StopAgentRequest, StopAgentResponse, VERSION};
use tonic::{Request, Response, Status};

use crate::access::Access;
use crate::state::Agent;

pub struct StatusService(pub Arc<Agent>);

#[tonic::async_trait]
impl AgentService for StatusService {
    async fn get_agent_status(
        &self,
        _: Request<GetAgentStatusRequest>,
    ) -> Result<Response<GetAgentStatusResponse>, Status> {
        let hubs = self.0.hubs.statuses().await;
        Ok(Response::new(GetAgentStatusResponse {
            ok: true,
            version: VERSION.to_owned(),
            pid: std::process::id(),
            uptime_ms: self.0.started.elapsed().as_millis() as u64,
            hubs: hubs.len() as u32,
            sessions: hubs.iter().map(|hub| hub.status.sessions.len() as u32).sum(),
            calls: hubs.iter().map(|hub| hub.status.calls as u32).sum(),
        }))
    }

    async fn stop_agent(&self, request: Request<StopAgentRequest>) -> Result<Response<StopAgentResponse>, Status> {
        Access::of(&request).may_manage_agent().map_err(Error::from)?;
        self.0.stop.cancel();
        Ok(Response::new(StopAgentResponse { ok: true }))
    }
}
