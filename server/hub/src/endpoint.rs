//! From a lab's console to the thing that it reaches, which is what a Hub is keyed by.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use eve_iac_engine::{Code, Fault, head};
use eve_iac_lab::{Console, Reach, SerialLine};
use tokio::time::{Instant, timeout};

use crate::files::{self, SshConfigs};
use crate::listed::{Listed, NodeKey};
use crate::record::{Record, Subject};
use crate::transport::Route;

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A lookup is reused for this long, so that a warm exec does not wait for the resolver.
const LOOKUP_LIFETIME: Duration = Duration::from_secs(30);
const MAX_LOOKUPS: usize = 16_384;

/// It has no `Debug`: a command's arguments may hold secrets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Tcp(SocketAddr),
    /// The address is that of the first server on the way.
    Ssh(SocketAddr, Arc<Route>),
    /// A serial port or a Unix socket.
    File(PathBuf),
    Node(NodeKey),
    Command(PathBuf, Vec<String>),
    Sim(String, String),
}

#[derive(Clone)]
pub struct Endpoint {
    pub console: Console,
    /// Never empty for a console on the network. IPv4 comes first, so that `localhost` and 127.0.0.1 agree.
    pub addresses: Vec<SocketAddr>,
    pub(crate) listed: Option<Listed>,
    /// Set for SSH.
    pub(crate) route: Option<Arc<Route>>,
    /// Where a port's or a socket's path leads, if it exists.
    real_path: Option<PathBuf>,
    /// Whether the caller has the right to type, in this call or in another.
    pub may_write: bool,
    pub usage: Usage,
}

/// What a console is to the lab of the call that reaches it.
#[derive(Clone, Default)]
pub struct Usage {
    pub subject: Subject,
    /// All that this lab now wants of it.
    pub records: Vec<Record>,
}

impl Endpoint {
    fn new(console: &Console, addresses: Vec<SocketAddr>) -> Self {
        let (listed, route, real_path, usage) = Default::default();
        Self { console: console.clone(), addresses, listed, route, real_path, may_write: true, usage }
    }

    /// A Hub under any of these is this console's; a new one takes the first.
    pub(crate) fn keys(&self) -> Vec<Key> {
        match &self.console {
            _ if self.stopped().is_some() => Vec::new(),
            Console::Telnet { .. } | Console::Tcp { .. } | Console::Listed { .. } => {
                self.addresses.iter().copied().map(Key::Tcp).collect()
            }
            Console::Ssh { .. } => {
                self.addresses.iter().filter_map(|&address| Some(Key::Ssh(address, self.route.clone()?))).collect()
            }
            Console::Serial { path, .. } | Console::Unix { path } => {
                // A link's own path still finds its Hub while the link is gone.
                self.real_path.iter().chain([path]).cloned().map(Key::File).collect()
            }
            Console::Command { argv, directory, .. } => vec![Key::Command(directory.clone(), argv.clone())],
            Console::Sim { lab, node } => vec![Key::Sim(lab.clone(), node.clone())],
        }
    }

    pub(crate) fn node_key(&self) -> Option<NodeKey> {
        Some(self.listed.as_ref()?.key(self.addresses.first()?.ip()))
    }

    pub(crate) fn serial_line(&self) -> Option<SerialLine> {
        if let Console::Serial { line, .. } = self.console { Some(line) } else { None }
    }

    pub(crate) fn check_title(&self, title: &[u8]) -> Result<(), Fault> {
        self.listed.as_ref().map_or(Ok(()), |listed| listed.check_title(title))
    }

    /// Set if a lab server says that the node is not running.
    pub fn stopped(&self) -> Option<Fault> {
        self.listed.as_ref().filter(|listed| listed.port.is_none()).map(Listed::stopped)
    }
}

#[derive(Default)]
pub struct Resolver {
    lookups: Mutex<HashMap<String, (Instant, Vec<IpAddr>)>>,
    ssh_configs: SshConfigs,
}

impl Resolver {
    /// A console that a lab server lists has no address until that server has been asked.
    pub async fn resolve(&self, console: &Console) -> Result<Endpoint, Fault> {
        if let Console::Ssh { host, port, login } = console {
            let route = match &login.alias {
                Some(alias) => self.ssh_configs.route(alias, login).await?,
                None => Route::direct(host, *port, login),
            };
            let addresses = self.addresses(&route.first().host, route.first().port).await?;
            return Ok(Endpoint { route: Some(route.into()), ..Endpoint::new(console, addresses) });
        }
        let addresses = match console.reach() {
            Reach::Host { host, port } => self.addresses(host, port).await?,
            Reach::LabServer { .. } | Reach::ThisMachine => Vec::new(),
        };
        let real_path = match console {
            Console::Serial { path, .. } | Console::Unix { path } => files::real_path(path).await?,
            _ => None,
        };
        Ok(Endpoint { real_path, ..Endpoint::new(console, addresses) })
    }

    pub(crate) async fn resolve_listed(&self, console: &Console, listed: Listed) -> Result<Endpoint, Fault> {
        let mut addresses = match &listed.host {
            Some(host) => self.addresses(host, 0).await?,
            None => listed.directory.server().addresses.clone(),
        };
        addresses.iter_mut().for_each(|address| address.set_port(listed.port.unwrap_or(0)));
        Ok(Endpoint { listed: Some(listed), ..Endpoint::new(console, addresses) })
    }

    /// Never empty.
    pub async fn addresses(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, Fault> {
        Ok(self.ips(host).await?.into_iter().map(|ip| SocketAddr::new(ip.to_canonical(), port)).collect())
    }

    async fn ips(&self, host: &str) -> Result<Vec<IpAddr>, Fault> {
        if let Ok(address) = host.parse() {
            return Ok(vec![address]);
        }
        let known = self.lookups.lock().unwrap_or_else(PoisonError::into_inner).get(host).cloned();
        if let Some((_, addresses)) = known.as_ref().filter(|(at, _)| at.elapsed() < LOOKUP_LIFETIME) {
            return Ok(addresses.clone());
        }
        // A resolver that is down for a moment must not cut anyone off from a console that is connected.
        let addresses = look_up(host).await.or_else(|fault| known.map(|(_, addresses)| addresses).ok_or(fault))?;
        let mut lookups = self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        if lookups.len() >= MAX_LOOKUPS {
            lookups.clear();
        }
        lookups.insert(host.to_owned(), (Instant::now(), addresses.clone()));
        Ok(addresses)
    }
}

async fn look_up(host: &str) -> Result<Vec<IpAddr>, Fault> {
    let found = timeout(CONNECT_TIMEOUT, tokio::net::lookup_host((host, 0))).await;
    let mut addresses: Vec<_> = found.into_iter().flatten().flatten().map(|address| address.ip()).collect();
    addresses.sort_unstable();
    addresses.dedup();
    if addresses.is_empty() {
        let message = format!(
            "the name {} did not resolve; check the node's `console` or the server's `url`",
            head(host, 256).escape_debug()
        );
        return Err(Fault::new(Code::ConnectFailed, message));
    }
    Ok(addresses)
}
