//! Which Hub holds which console.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::call::Handle;
use crate::endpoint::{Endpoint, Key};

#[derive(Default)]
pub struct Table {
    by_key: HashMap<Key, Handle>,
    pub by_id: HashMap<Arc<str>, Handle>,
    /// The keys that each Hub has taken. Another may have taken one over since.
    keys_of: HashMap<Arc<str>, Vec<Key>>,
    /// Consoles whose last Hub closed where an Enter would confirm something.
    pub left_mid_line: HashSet<Key>,
    pub stopped: bool,
}

impl Table {
    pub fn stopped() -> Self {
        Self { stopped: true, ..Self::default() }
    }

    pub fn find(&self, endpoint: &Endpoint) -> Option<Handle> {
        let Some(node) = endpoint.node_key() else { return self.at_address(endpoint).cloned() };
        // One that is still connected to the node's last port is no longer the node's.
        let port = endpoint.listed.as_ref().and_then(|listed| listed.port);
        let is_current = |hub: &&Handle| hub.peer.get().zip(port).is_none_or(|(peer, port)| peer.port() == port);
        // Ports are reused, and one node's history must not pass for another's.
        let is_another = |key: &Key| matches!(key, Key::Node(other) if !other.is_same_node(&node));
        let is_free = |hub: &&Handle| !self.keys_of(&hub.id).iter().any(is_another);
        let own = self.by_key.get(&Key::Node(node.clone())).filter(is_current);
        own.or_else(|| self.at_address(endpoint).filter(is_free)).cloned()
    }

    /// Whether a Hub was opened or joined for this very node of a lab server.
    pub fn has_node(&self, endpoint: &Endpoint) -> bool {
        endpoint.node_key().is_some_and(|node| self.by_key.contains_key(&Key::Node(node)))
    }

    fn at_address(&self, endpoint: &Endpoint) -> Option<&Handle> {
        endpoint.keys().iter().find_map(|key| self.by_key.get(key))
    }

    pub fn keys_of(&self, id: &str) -> &[Key] {
        self.keys_of.get(id).map_or(&[], Vec::as_slice)
    }

    /// From now on this console is this Hub's, and the address that it had before is not.
    pub fn assign(&mut self, hub: &Handle, endpoint: &Endpoint) {
        let address = endpoint.keys().into_iter().next();
        if address.is_some() {
            self.release(&hub.id, |key| !matches!(key, Key::Node(_)));
        }
        let keys = self.keys_of.entry(hub.id.clone()).or_default();
        for key in address.into_iter().chain(endpoint.node_key().map(Key::Node)) {
            self.by_key.insert(key.clone(), hub.clone());
            if !keys.contains(&key) {
                keys.push(key);
            }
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
