//! From a request to its lab, and from a node to where it is, past the checks of [`Access`].

use std::sync::Arc;

use eve_iac_api::{self as api, Error, ErrorCode};
use eve_iac_engine::{Code, Fault};
use eve_iac_hub::Endpoint;
use eve_iac_lab::{Console, Lab, Origin, Reach, ServerLab};
use eve_iac_lab_server::{Directory, Server};
use tokio::time::Instant;

use crate::access::Access;
use crate::labs::Recipe;
use crate::state::Agent;
use crate::wire;

impl Agent {
    /// The lab that a request sends or names. A lab server's answer will do if it came after `since`, or has `node`.
    pub async fn lab(
        &self,
        access: &Access,
        packed: Option<api::Lab>,
        node: Option<&str>,
        since: Instant,
    ) -> Result<Arc<Lab>, Error> {
        let packed = packed.ok_or_else(|| invalid("the request has no `lab`; pack one with the SDK's pack_lab"))?;
        let is_name = !packed.name.is_empty() && packed == eve_iac_api::pack::registered_lab(&packed.name);
        let (packed, origin) = if is_name {
            (self.registered(access, &packed.name).await?, Origin::Trusted)
        } else {
            (packed, access.origin())
        };
        let mut recipe = Recipe { packed, origin, listed_nodes: Vec::new() };
        let lab = self.labs.get(&recipe, self.config.limits.lab_bytes).await?;
        let Some(server) = lab.nodes_from() else { return Ok(lab) };

        let listed = async {
            let directory = self.directory(access, origin, server).await?;
            let known = directory.last_known().filter(|known| node.is_some_and(|node| known.find(node).is_ok()));
            let listing = match known {
                Some(known) => known,
                None => directory.listing(since).await?,
            };
            Ok(listing.names()?.to_vec())
        };
        recipe.listed_nodes = listed.await.map_err(|fault: Fault| {
            wire::error(Fault { message: access.concealed(fault.message, &lab.expansions), ..fault })
        })?;
        self.labs.get(&recipe, self.config.limits.lab_bytes).await
    }

    /// Where a console is, if the caller may go there. Nothing reaches a Hub without this.
    pub async fn endpoint(
        &self,
        access: &Access,
        origin: Origin,
        console: &Console,
        since: Instant,
    ) -> Result<Endpoint, Fault> {
        console.local_thing().map_or(Ok(()), |thing| access.may_use_local(origin, thing))?;
        // Merely connecting runs it.
        if origin == Origin::Sent && matches!(console, Console::Ssh { login, .. } if login.command.is_some()) {
            access.may_write()?;
        }
        let mut endpoint = match console.reach() {
            Reach::ThisMachine | Reach::Host { .. } => self.hubs.resolver.resolve(console).await?,
            Reach::LabServer { server, node } => {
                let look_up = async {
                    self.hubs.look_up(console, self.directory(access, origin, server).await?, node, since).await
                };
                // Its state is large, and would be part of every call's.
                Box::pin(look_up).await?
            }
        };
        endpoint.may_write = access.may_write().is_ok();
        if matches!(console.reach(), Reach::ThisMachine) {
            return Ok(endpoint);
        }
        endpoint.addresses = access.reachable(&endpoint.addresses)?;
        // A name with several addresses may have led its Hub to one that this caller is not allowed.
        if matches!(access, Access::Token(_))
            && let Some(peer) = self.hubs.peer(&endpoint)
        {
            access.reachable(&[peer])?;
        }
        Ok(endpoint)
    }

    /// Read at each call, so that an edit needs no restart.
    async fn registered(&self, access: &Access, name: &str) -> Result<api::Lab, Error> {
        let name = eve_iac_engine::head(name, 256);
        access.may_use_lab(name)?;
        let path = self.config.labs.get(name).cloned().ok_or_else(|| {
            invalid(format!(
                "the agent has no registered lab {name:?}; check the name against `labs` in its configuration"
            ))
        })?;
        let packing = tokio::task::spawn_blocking(|| eve_iac_api::pack::pack_lab(path));
        packing.await.map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))?
    }

    async fn directory(&self, access: &Access, origin: Origin, lab: &ServerLab) -> Result<Arc<Directory>, Fault> {
        lab.local_thing().map_or(Ok(()), |thing| access.may_use_local(origin, thing))?;
        // The agent's own account goes to its own URL and nowhere else.
        let own = self.config.servers.get(&lab.kind).filter(|own| lab.url.as_ref().is_none_or(|url| *url == own.url));
        let url = lab.url.as_ref().or(own.map(|own| &own.url)).cloned().ok_or_else(|| {
            let (product, key) = (lab.kind.product(), lab.kind.key());
            let advice = format!("add `url` under `{key}` in .eve-iac.yml, or `{key}` to the agent's configuration");
            Fault::new(Code::InvalidLab, format!("no {product} server is named; {advice}"))
        })?;
        let (account, trust) = match (own, &lab.account) {
            // Nor may a lab loosen the check of the server that gets it.
            (Some(own), None) => (own.account.clone(), own.trust.clone()),
            _ => (lab.account.clone(), lab.trust.clone().or_else(|| own?.trust.clone())),
        };
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let addresses = self.hubs.resolver.addresses(host, url.port_or_known_default().unwrap_or_default()).await?;
        let server = Server { kind: lab.kind, addresses: access.reachable(&addresses)?, url, account, trust };
        Ok(self.servers.directory(server, &lab.lab))
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidLab, message)
}
