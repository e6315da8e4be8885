//! A caller's one way to a Hub, past the checks of access and into the log of writes.

use std::time::Duration;

use eve_iac_api::{Error, ErrorCode};
use eve_iac_engine::{Body, Call, Code, Fault, Reply, Request};
use eve_iac_hub::{Endpoint, Record, Served, Usage};
use eve_iac_lab::{Node, Origin, Target};

use super::audit::Audit;
use crate::access::Access;
use crate::caller::Caller;
use crate::labs::lab_error;
use crate::metrics::Measure;
use crate::{checks, wire};

/// In a call that lasts, how old a lab server's answer may be.
const FRESH: Duration = Duration::from_secs(1);

/// A call that has passed the checks of its request.
pub struct Prepared {
    /// Where it goes, if the caller may go there.
    pub endpoint: Result<Endpoint, Fault>,
    pub call: Call,
    pub records: Vec<Record>,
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
    /// The replies to the commands that the call ran before its last.
    pub earlier: Vec<Reply>,
}

impl Caller {
    pub async fn endpoint(&self, node: &Node, target: &Target) -> Result<Endpoint, Fault> {
        let since = self.began + self.began.elapsed().saturating_sub(FRESH);
        self.agent.endpoint(&self.access, node.origin, &target.console, since).await
    }

    /// Refuses a caller who may not go to this node, so that nothing costly is done for them.
    pub async fn check_rights(&self, node: &Node) -> Result<(), Error> {
        if matches!(self.access, Access::Owner) {
            return Ok(());
        }
        match self.endpoint(node, node.target.as_ref().map_err(lab_error)?).await {
            Err(fault) if fault.code == Code::PermissionDenied => Err(wire::error(self.concealed(fault, node))),
            _ => Ok(()),
        }
    }

    pub fn concealed(&self, fault: Fault, node: &Node) -> Fault {
        Fault { message: self.access.concealed(fault.message, &node.expansions), ..fault }
    }

    pub fn target<'a>(&self, node: &'a Node) -> Result<&'a Target, Error> {
        let target = node.target.as_ref().map_err(lab_error)?;
        let dialects = &self.agent.config.dialects;
        let own = target.settings.dialect.as_ref().filter(|_| !self.overrides.has_dialect());
        if own.is_some_and(|name| !dialects.names().any(|known| known == name)) {
            let names = dialects.names().collect::<Vec<_>>().join(", ");
            let message = format!("node {:?} has an unknown `dialect`; remove it, or use one of {names}", node.key);
            return Err(Error::new(ErrorCode::InvalidLab, message));
        }
        Ok(target)
    }

    /// Every call and stream passes here on its way to a Hub. It gets an endpoint only if the caller may make it.
    pub async fn prepare(
        &self,
        node: &Node,
        session: Option<String>,
        wake: bool,
        request: Request,
    ) -> Result<Prepared, Error> {
        let target = self.target(node)?;
        let (session, owner, token) = (checks::session(session)?, self.owner.clone(), self.access.token_name());
        let call = Call { request, session, owner, token, settings: self.overrides.applied_to(&target.settings), wake };
        let endpoint = match if call.only_observes() { Ok(()) } else { self.access.may_write() } {
            Ok(()) => self.endpoint(node, target).await,
            Err(denied) => Err(denied.into()),
        };
        // A token that may not reach a console must not get a file of any name that it likes.
        let records = if endpoint.is_err() && node.origin == Origin::Sent { Vec::new() } else { self.records(node) };
        let usage = Usage { subject: self.subject(node), records: records.clone() };
        let endpoint = endpoint.map(|mut endpoint| {
            endpoint.usage = usage;
            endpoint
        });
        Ok(Prepared { endpoint, call, records })
    }

    pub async fn call(
        &self,
        node: &Node,
        session: Option<String>,
        wake: bool,
        request: Request,
    ) -> Result<Answer, Error> {
        let Prepared { endpoint, call, records } = self.prepare(node, session, wake, request).await?;
        let audit = Audit::of(&call, node, self, &records);
        let measure = self.agent.metrics.begin(kind(&call.request));
        let served = match endpoint {
            Ok(endpoint) => self.agent.hubs.call(endpoint, call).await.map_err(|_| wire::stopped())?,
            Err(fault) => Served { hub_id: String::new(), reply: fault.into() },
        };
        self.answer(node, served, audit, measure)
    }

    /// Logs and counts a Hub's reply, and puts it into wire types.
    pub fn answer(
        &self,
        node: &Node,
        served: Served,
        mut audit: Option<Audit>,
        measure: Measure,
    ) -> Result<Answer, Error> {
        let mut reply = served.reply;
        reply.fault = reply.fault.map(|fault| self.concealed(fault, node));
        if let Some(audit) = &mut audit {
            audit.conclude(&reply);
        }
        measure.end(reply.fault.clone().map(|fault| wire::error(fault).code()));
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
            earlier: reply.earlier,
        })
    }
}

fn kind(request: &Request) -> &'static str {
    match request {
        Request::Exec(_) => "exec",
        Request::Collect(_) => "collect",
        Request::Reconnect => "reconnect",
        Request::Run(_) => "run",
        Request::Config(_) => "config",
        Request::Converse(_) => "converse",
        Request::Wait(_) => "wait",
        Request::Ready(_) => "ready",
        Request::History { .. } | Request::Screen => "history",
        Request::Open { .. } => "open",
        Request::Watch(_) => "watch",
    }
}

/// These say that the request was wrong, and not what happened on a console.
fn is_refusal(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        ReadOnly | LimitExceeded | InvalidArgument | Unsupported | InvalidLab | NodeNotFound | PermissionDenied
    )
}
