//! `ListNodes` and `ListConsoleSessions`. Neither dials.

use eve_iac_api::*;
use eve_iac_engine::{Mode, SessionStatus};
use eve_iac_hub::HubStatus;
use eve_iac_lab::Node;
use futures_util::stream::{self, StreamExt};

use super::caller::{Caller, find};
use super::wire;

/// Each may need a name lookup.
const NODES_AT_ONCE: usize = 64;

impl Caller {
    pub async fn list_nodes(self, request: ListNodesRequest) -> Result<ListNodesResponse, Error> {
        let lab = self.agent.labs.get(request.lab).await?;
        let describe = |(node, hub): (&Node, Option<HubStatus>)| {
            let listed = LabNode {
                node: node.key.clone(),
                name: node.name.clone(),
                console: node.console_text.clone(),
                phase: Phase::Unknown.into(),
                error: self.target(node).err(),
                ..LabNode::default()
            };
            let Some(HubStatus { hub_id, status }) = hub else { return listed };
            let (phase, sessions) = (wire::phase(status.phase), status.sessions.len() as u32);
            let (connected, prompt, dialect) = (status.connected, status.prompt, status.dialect);
            LabNode { connected, phase, prompt, dialect, sessions, hub_id, ..listed }
        };
        let nodes = lab.nodes().iter().zip(self.hubs_of(lab.nodes()).await).map(describe).collect();
        Ok(ListNodesResponse { ok: true, error: None, lab_name: lab.name.clone(), nodes })
    }

    pub async fn list_sessions(
        self,
        request: ListConsoleSessionsRequest,
    ) -> Result<ListConsoleSessionsResponse, Error> {
        let lab = self.agent.labs.get(request.lab).await?;
        let nodes = match request.node.as_deref() {
            None | Some("") => lab.nodes(),
            node => std::slice::from_ref(find(&lab, node)?),
        };
        let mut sessions = Vec::new();
        for (node, hub) in nodes.iter().zip(self.hubs_of(nodes).await) {
            sessions
                .extend(hub.iter().flat_map(|hub| hub.status.sessions.iter().map(|lease| session(node, hub, lease))));
        }
        Ok(ListConsoleSessionsResponse { ok: true, error: None, sessions })
    }

    async fn hubs_of(&self, nodes: &[Node]) -> Vec<Option<HubStatus>> {
        let status = async |index: usize| self.agent.hubs.status(&self.target(&nodes[index]).ok()?.console).await;
        stream::iter(0..nodes.len()).map(|index| status(index)).buffered(NODES_AT_ONCE).collect().await
    }
}

fn session(node: &Node, hub: &HubStatus, lease: &SessionStatus) -> ConsoleSession {
    ConsoleSession {
        // Whoever has the id has the lease.
        session_id: if lease.mode == Mode::Exclusive { String::new() } else { lease.id.clone() },
        node: node.key.clone(),
        mode: wire::mode(lease.mode),
        owner: lease.owner.clone(),
        age_ms: lease.age.as_millis() as u64,
        idle_ms: lease.idle.as_millis() as u64,
        ttl_ms: lease.ttl.as_millis() as u32,
        phase: wire::phase(hub.status.phase),
        prompt: hub.status.prompt.clone(),
        dialect: hub.status.dialect.clone(),
        hub_id: hub.hub_id.clone(),
    }
}
