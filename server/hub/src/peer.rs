//! What a Hub's line is connected to, for others to read without asking its task.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Default)]
pub struct Peer(Arc<Mutex<PeerState>>);

#[derive(Default)]
enum PeerState {
    #[default]
    FirstDial,
    Up {
        address: Option<SocketAddr>,
        title: Option<Arc<[u8]>>,
    },
    Down,
}

impl Peer {
    /// Set while it is connected to a console on the network.
    pub fn get(&self) -> Option<SocketAddr> {
        if let PeerState::Up { address, .. } = *self.state() { address } else { None }
    }

    /// The window title that the server greeted with.
    pub fn title(&self) -> Option<Arc<[u8]>> {
        if let PeerState::Up { title, .. } = &*self.state() { title.clone() } else { None }
    }

    pub fn is_first_dial(&self) -> bool {
        matches!(*self.state(), PeerState::FirstDial)
    }

    pub fn connected(&self, address: Option<SocketAddr>) {
        *self.state() = PeerState::Up { address, title: None };
    }

    pub fn greeted(&self, name: &[u8]) {
        if let PeerState::Up { title, .. } = &mut *self.state() {
            *title = Some(name.into());
        }
    }

    pub fn down(&self) {
        *self.state() = PeerState::Down;
    }

    fn state(&self) -> MutexGuard<'_, PeerState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
