//! A console whose port a lab server gives out, and may change whenever the node starts.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use eve_iac_engine::{Code, Fault};
use eve_iac_lab::ServerKind;
use eve_iac_lab_server::{Directory, Listing, Port, Server};
use tokio::time::Instant;

use crate::transport::{Connection, tcp, title};

/// What a server said about one node.
#[derive(Clone)]
pub struct Listed {
    pub directory: Arc<Directory>,
    lab_id: String,
    node: String,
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
        Ok(Self { directory, lab_id: listing.lab_id.clone(), node: name.to_owned(), host: node.host.clone(), port })
    }

    pub fn key(&self, address: IpAddr) -> NodeKey {
        let Server { account, url, .. } = self.directory.server();
        let user = account.as_ref().map(|account| account.username.clone());
        let server = (url.port_or_known_default(), url.path().to_owned());
        NodeKey { address, server, user, lab_id: self.lab_id.clone(), node: self.node.clone() }
    }

    pub fn check_title(&self, title: &[u8]) -> Result<(), Fault> {
        match self.directory.server().kind {
            ServerKind::Eve => title::check_name(title, &self.node),
            ServerKind::Gns3 => Ok(()),
        }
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

    /// Only a Hub's first dial goes by what its call has just looked up.
    pub async fn connect(&self, addresses: &[SocketAddr], is_first: bool) -> Result<Connection, Fault> {
        let port = match self.port {
            Some(port) if is_first => port,
            _ => self.port_now().await?,
        };
        // The addresses stay those that the caller was allowed.
        let addresses: Vec<_> = addresses.iter().map(|address| SocketAddr::new(address.ip(), port)).collect();
        let stream = tcp::connect(&addresses).await?;
        let peer = stream.peer_addr().ok();
        Ok(match self.directory.server().kind {
            ServerKind::Eve => Connection::telnet(title::check(stream, &self.node).await?, peer),
            ServerKind::Gns3 => Connection::telnet(stream, peer),
        })
    }

    async fn port_now(&self) -> Result<u16, Fault> {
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
