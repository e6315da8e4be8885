//! Whoever made a request, and its one way to a Hub.

use std::sync::Arc;
use std::time::Instant;

use eve_iac_api::{Error, ErrorCode, OWNER_HEADER};
use eve_iac_engine::{Body, Call, Code, Request, head};
use eve_iac_lab::{Console, Lab, Node, Target};
use tonic::metadata::MetadataMap;

use super::audit::Audit;
use super::checks::{self, MAX_OWNER_BYTES};
use super::wire;
use crate::labs::lab_error;
use crate::state::Agent;

#[derive(Clone)]
pub struct Caller {
    pub agent: Arc<Agent>,
    pub owner: String,
    began: Instant,
}

/// What every reply from a Hub says, in wire types.
pub struct Answer {
    pub error: Option<Error>,
    pub node: String,
    pub prompt: String,
    pub phase: i32,
    pub rx_to: u64,
    pub hub_id: String,
    pub session_id: String,
    pub recovered: bool,
    pub mode: i32,
    pub ttl_ms: u32,
    pub elapsed_ms: u64,
    pub body: Body,
}

impl Caller {
    pub fn new(agent: Arc<Agent>, headers: &MetadataMap) -> Self {
        let owner = headers.get(OWNER_HEADER).and_then(|owner| owner.to_str().ok()).filter(|owner| !owner.is_empty());
        let owner = head(owner.unwrap_or("an unnamed client"), MAX_OWNER_BYTES).to_owned();
        Self { agent, owner, began: Instant::now() }
    }

    pub fn target<'a>(&self, node: &'a Node) -> Result<&'a Target, Error> {
        let target = node.target.as_ref().map_err(lab_error)?;
        let dialects = &self.agent.dialects;
        if target.settings.dialect.as_ref().is_some_and(|name| !dialects.names().any(|known| known == name)) {
            let names = dialects.names().collect::<Vec<_>>().join(", ");
            let message = format!("node {:?} has an unknown `dialect`; remove it, or use one of {names}", node.key);
            return Err(Error::new(ErrorCode::InvalidLab, message));
        }
        Ok(target)
    }

    /// Every call and stream passes here on its way to a Hub.
    pub fn prepare<'a>(
        &self,
        node: &'a Node,
        session: Option<String>,
        wake: bool,
        request: Request,
    ) -> Result<(&'a Console, Call), Error> {
        let target = self.target(node)?;
        let (session, owner) = (checks::session(session)?, self.owner.clone());
        Ok((&target.console, Call { request, session, owner, settings: target.settings.clone(), wake }))
    }

    pub fn elapsed_ms(&self) -> u64 {
        self.began.elapsed().as_millis() as u64
    }

    pub async fn call(
        &self,
        node: &Node,
        session: Option<String>,
        wake: bool,
        request: Request,
    ) -> Result<Answer, Error> {
        let (console, call) = self.prepare(node, session, wake, request)?;
        let mut audit = Audit::of(&call, node);
        let served = self.agent.hubs.call(console, call).await.map_err(|_| wire::stopped())?;
        let mut reply = served.reply;
        audit.iter_mut().for_each(|audit| audit.conclude(&reply));
        // These say that the request was wrong, and not what happened on a console.
        let is_refusal =
            |code| matches!(code, Code::ReadOnly | Code::LimitExceeded | Code::InvalidArgument | Code::Unsupported);
        if let Some(fault) = reply.fault.take_if(|fault| is_refusal(fault.code) && matches!(reply.body, Body::Empty)) {
            return Err(wire::error(fault));
        }
        let session = reply.session.as_ref();
        Ok(Answer {
            error: reply.fault.map(wire::error),
            node: node.key.clone(),
            prompt: reply.prompt,
            phase: wire::phase(reply.phase),
            rx_to: reply.rx_to,
            hub_id: served.hub_id,
            session_id: session.map(|session| session.id.clone()).unwrap_or_default(),
            recovered: session.is_some_and(|session| session.recovered),
            mode: wire::mode(session.map(|session| session.mode).unwrap_or_default()),
            ttl_ms: session.map_or(0, |session| session.ttl.as_millis() as u32),
            elapsed_ms: self.elapsed_ms(),
            body: reply.body,
        })
    }
}

pub fn find<'a>(lab: &'a Lab, node: Option<&str>) -> Result<&'a Node, Error> {
    let node = node.filter(|node| !node.is_empty());
    let node = node.ok_or_else(|| checks::invalid("the request has no `node`; give a node's key or name"))?;
    lab.find(node).map_err(|error| Error::new(ErrorCode::NodeNotFound, error.to_string()))
}
