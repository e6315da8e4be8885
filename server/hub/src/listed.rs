//! A console whose port a lab server gives out, and may change whenever the node starts.

use std::net::IpAddr;
use std::sync::Arc;

use eve_iac_engine::{Code, Fault};
use eve_iac_lab::ServerKind;
use eve_iac_lab_server::{Directory, Listing, Port, Server};
use tokio::time::Instant;

/// A VPCS node has this title, or its own name written over the start of it.
const VPCS_TITLE: &[u8] = b"VPC";
const VPCS: &str = "vpcs";

/// What a server said about one node.
#[derive(Clone)]
pub struct Listed {
    pub directory: Arc<Directory>,
    lab_id: String,
    node: String,
    kind: String,
    /// `None` is the server's own.
    pub host: Option<String>,
    /// `None` while the node is stopped.
    pub port: Option<u16>,
}

/// Names a node whatever its port, so that its Hub outlives a restart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct NodeKey {
    address: IpAddr,
    /// Its port and path: one host may run several.
    server: (Option<u16>, String),
    /// Each user of EVE-NG runs a copy of their own.
    user: Option<String>,
    lab_id: String,
    node: String,
}

impl NodeKey {
    pub fn is_in_same_lab(&self, other: &Self) -> bool {
        self.lab_id == other.lab_id
    }

    pub fn is_same_node(&self, other: &Self) -> bool {
        (&self.lab_id, &self.node) == (&other.lab_id, &other.node)
    }
}

impl Listed {
    pub fn new(directory: Arc<Directory>, listing: &Listing, name: &str) -> Result<Self, Fault> {
        let node = listing.find(name)?;
        let port = match node.port {
            Port::Telnet(port) if node.running => Some(port),
            _ => None,
        };
        let (lab_id, kind) = (listing.lab_id.clone(), node.kind.clone());
        Ok(Self { directory, lab_id, node: name.to_owned(), kind, host: node.host.clone(), port })
    }

    pub fn key(&self, address: IpAddr) -> NodeKey {
        let Server { account, url, .. } = self.directory.server();
        let user = account.as_ref().map(|account| account.username.clone());
        let server = (url.port_or_known_default(), url.path().to_owned());
        NodeKey { address, server, user, lab_id: self.lab_id.clone(), node: self.node.clone() }
    }

    /// EVE-NG's consoles greet with the node's name as a window title. Ports are reused between labs, so it is checked.
    pub fn greets_with_title(&self) -> bool {
        self.directory.server().kind == ServerKind::Eve
    }

    pub fn check_title(&self, title: &[u8]) -> Result<(), Fault> {
        let rest = title.strip_prefix(self.node.as_bytes());
        let is_short_name =
            ["", VPCS].contains(&&*self.kind) && rest.is_some() && rest == VPCS_TITLE.get(self.node.len()..);
        if !self.greets_with_title() || is_short_name || [self.node.as_bytes(), VPCS_TITLE, b""].contains(&title) {
            return Ok(());
        }
        let name = String::from_utf8_lossy(title);
        let advice = "stop that node, which may be in another lab or have been renamed, and start this one";
        let message = format!("the port of {:?} is the console of {name:?}; {advice}", self.node);
        Err(Fault::new(Code::ConnectFailed, message))
    }

    /// VPCS greets at once, unless it is serving somebody else. Keys that were sent now would reach it much later.
    pub fn check_silence(&self) -> Result<(), Fault> {
        if self.kind != VPCS {
            return Ok(());
        }
        let advice = "EVE-NG's VPCS serves one client at a time, so close its console in any other window";
        Err(Fault::new(Code::ConnectFailed, format!("the console of {:?} does not answer; {advice}", self.node)))
    }

    pub fn port_taken(&self) -> Fault {
        let advice = "stop that node and start this one, or wait until a minute after that one's last use";
        let message = format!("the port of {:?} is connected as a node of another lab; {advice}", self.node);
        Fault::new(Code::ConnectFailed, message)
    }

    pub fn stopped(&self) -> Fault {
        let product = self.directory.server().kind.product();
        Fault::new(Code::NodeStopped, format!("node {:?} is not running; start it in {product}", self.node))
    }

    /// Asks the server again.
    pub async fn port_now(&self) -> Result<u16, Fault> {
        let listing = self.directory.listing(Instant::now()).await?;
        let now = Self::new(self.directory.clone(), &listing, &self.node)?;
        let port = now.port.ok_or_else(|| self.stopped())?;
        if now.host != self.host {
            let message = format!("node {:?} has moved to another host; call again", self.node);
            return Err(Fault::new(Code::ConnectFailed, message));
        }
        Ok(port)
    }
}
