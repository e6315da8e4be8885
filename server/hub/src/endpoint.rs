//! From a lab's console to the thing that it reaches, which is what a Hub is keyed by.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use eve_iac_engine::{Code, Fault};
use eve_iac_lab::Console;
use tokio::time::{Instant, timeout};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A lookup is reused for this long, so that a warm exec does not wait for the resolver.
const LOOKUP_LIFETIME: Duration = Duration::from_secs(30);
const MAX_LOOKUPS: usize = 16_384;

/// It has no `Debug`: a command's arguments may hold secrets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Tcp(SocketAddr),
    Command(PathBuf, Vec<String>),
    Sim(String, String),
}

#[derive(Clone)]
pub struct Endpoint {
    pub console: Console,
    /// Never empty for a console on the network. IPv4 comes first, so that `localhost` and 127.0.0.1 agree.
    pub addresses: Vec<SocketAddr>,
}

impl Endpoint {
    /// A Hub under any of these is this console's; a new one takes the first.
    pub fn keys(&self) -> Vec<Key> {
        match &self.console {
            Console::Telnet { .. } | Console::Tcp { .. } => self.addresses.iter().copied().map(Key::Tcp).collect(),
            Console::Command { argv, directory, .. } => vec![Key::Command(directory.clone(), argv.clone())],
            Console::Sim { lab, node } => vec![Key::Sim(lab.clone(), node.clone())],
        }
    }
}

#[derive(Default)]
pub struct Resolver(Mutex<HashMap<String, (Instant, Vec<IpAddr>)>>);

impl Resolver {
    pub async fn resolve(&self, console: &Console) -> Result<Endpoint, Fault> {
        let addresses = match console {
            Console::Telnet { host, port } | Console::Tcp { host, port } => {
                self.addresses(host).await?.into_iter().map(|ip| SocketAddr::new(ip.to_canonical(), *port)).collect()
            }
            Console::Command { .. } | Console::Sim { .. } => Vec::new(),
        };
        Ok(Endpoint { console: console.clone(), addresses })
    }

    async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>, Fault> {
        if let Ok(address) = host.parse() {
            return Ok(vec![address]);
        }
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(host).cloned();
        if let Some((_, addresses)) = known.as_ref().filter(|(at, _)| at.elapsed() < LOOKUP_LIFETIME) {
            return Ok(addresses.clone());
        }
        // A resolver that is down for a moment must not cut anyone off from a console that is connected.
        let addresses = look_up(host).await.or_else(|fault| known.map(|(_, addresses)| addresses).ok_or(fault))?;
        let mut lookups = self.0.lock().unwrap_or_else(PoisonError::into_inner);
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
        let message = format!("the name {host} did not resolve; check the node's `console` in the lab");
        return Err(Fault::new(Code::ConnectFailed, message));
    }
    Ok(addresses)
}
