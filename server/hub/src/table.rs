//! Which Hub holds which console.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eve_iac_engine::Unfinished;

use crate::endpoint::{Endpoint, Key};
use crate::listed::NodeKey;
use crate::mailbox::Handle;

/// Calls are posted, and Hubs retire, under this one lock, so that no call is left in a closed mailbox.
#[derive(Clone, Default)]
pub struct SharedTable(Arc<Mutex<Table>>);

impl SharedTable {
    pub fn lock(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub struct Table {
    by_key: HashMap<Key, Handle>,
    pub by_id: HashMap<Arc<str>, Handle>,
    /// The keys that each Hub has taken. Another may have taken one over since.
    keys_of: HashMap<Arc<str>, Vec<Key>>,
    /// Consoles whose last Hub closed where an Enter would not be harmless.
    pub left_unfinished: HashMap<Key, Unfinished>,
    pub stopped: bool,
}

impl Table {
    pub fn stopped() -> Self {
        Self { stopped: true, ..Self::default() }
    }

    pub fn find(&self, endpoint: &Endpoint) -> Option<Handle> {
        let Some(node) = endpoint.node_key() else {
            // A node's Hub redials wherever the node is by then, which need not be this address.
            let stays = |hub: &&Handle| {
                self.nodes_of(hub).next().is_none() || hub.peer.is_first_dial() || hub.peer.get().is_some()
            };
            return self.at_address(endpoint).filter(stays).cloned();
        };
        // One that is still connected to the node's last port is no longer the node's.
        let port = endpoint.listed.as_ref().and_then(|listed| listed.port);
        let is_current = |hub: &&Handle| hub.peer.get().zip(port).is_none_or(|(peer, port)| peer.port() == port);
        // Ports are reused, and one node's history must not pass for another's. A renamed node keeps its connection.
        let is_free = |hub: &&Handle| {
            let is_connected = hub.peer.get().is_some();
            self.nodes_of(hub).all(|other| other.is_same_node(&node) || is_connected && other.is_in_same_lab(&node))
        };
        let own = self.by_key.get(&Key::Node(node.clone())).filter(is_current);
        own.or_else(|| self.at_address(endpoint).filter(is_free)).cloned()
    }

    /// Whether a Hub was opened or joined for this very node of a lab server.
    pub fn has_node(&self, endpoint: &Endpoint) -> bool {
        endpoint.node_key().is_some_and(|node| self.by_key.contains_key(&Key::Node(node)))
    }

    /// Whether some Hub is connected to this address.
    pub fn is_taken(&self, endpoint: &Endpoint) -> bool {
        self.at_address(endpoint).is_some_and(|hub| hub.peer.get().is_some())
    }

    fn nodes_of(&self, hub: &Handle) -> impl Iterator<Item = &NodeKey> {
        self.keys_of(&hub.id).iter().filter_map(|key| if let Key::Node(node) = key { Some(node) } else { None })
    }

    fn at_address(&self, endpoint: &Endpoint) -> Option<&Handle> {
        endpoint.keys().iter().find_map(|key| self.by_key.get(key))
    }

    pub fn keys_of(&self, id: &str) -> &[Key] {
        self.keys_of.get(id).map_or(&[], Vec::as_slice)
    }

    /// From now on this console is this Hub's, and the address that it had before is not.
    pub fn assign(&mut self, hub: &Handle, endpoint: &Endpoint) {
        if let Some(address) = endpoint.keys().into_iter().next() {
            self.take_address(hub, address);
        }
        if let Some(node) = endpoint.node_key() {
            self.release(&hub.id, |key| matches!(key, Key::Node(other) if !other.is_same_node(&node)));
            self.take(hub, Key::Node(node));
        }
    }

    /// A node's Hub has connected, perhaps to another port than before.
    pub fn arrive(&mut self, id: &str, address: SocketAddr) {
        if let Some(hub) = self.by_id.get(id).cloned() {
            self.take_address(&hub, Key::Tcp(address));
        }
    }

    /// A Hub that is connected there keeps it.
    fn take_address(&mut self, hub: &Handle, address: Key) {
        self.release(&hub.id, |key| !matches!(key, Key::Node(_)));
        if self.by_key.get(&address).is_none_or(|holder| holder.peer.get().is_none()) {
            self.take(hub, address);
        }
    }

    fn take(&mut self, hub: &Handle, key: Key) {
        let keys = self.keys_of.entry(hub.id.clone()).or_default();
        self.by_key.insert(key.clone(), hub.clone());
        if !keys.contains(&key) {
            keys.push(key);
        }
    }

    pub fn remove(&mut self, id: &str) {
        self.release(id, |_| true);
        self.keys_of.remove(id);
        self.by_id.remove(id);
    }

    fn release(&mut self, id: &str, which: impl Fn(&Key) -> bool) {
        for key in self.keys_of.get_mut(id).into_iter().flat_map(|keys| keys.extract_if(.., |key| which(key))) {
            if self.by_key.get(&key).is_some_and(|hub| &*hub.id == id) {
                self.by_key.remove(&key);
            }
        }
    }
}
