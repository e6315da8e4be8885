//! A Hub's place in the table, which its task holds, and gives up however that task ends.

use std::net::SocketAddr;
use std::sync::Arc;

use tokio::sync::mpsc;

use crate::endpoint::Key;
use crate::mailbox::Message;
use crate::table::SharedTable;

pub struct Entry {
    pub table: SharedTable,
    pub id: Arc<str>,
    /// How many consoles may be remembered as left in the middle of a line.
    pub max_remembered: usize,
}

impl Entry {
    pub fn arrive(&self, address: SocketAddr) {
        self.table.lock().arrive(&self.id, address);
    }

    /// Returns false if a message has come meanwhile, so that the Hub must go on.
    pub fn retire(&self, mailbox: &mpsc::UnboundedReceiver<Message>, is_mid_line: bool) -> bool {
        let mut table = self.table.lock();
        if !mailbox.is_empty() {
            return false;
        }
        // A program or a simulator starts afresh, but a device stays where it was.
        if is_mid_line && table.left_mid_line.len() < self.max_remembered {
            let stays = |key: &&Key| matches!(key, Key::Tcp(_) | Key::Ssh(..) | Key::File(_));
            let key = table.keys_of(&self.id).iter().find(stays).cloned();
            table.left_mid_line.extend(key);
        }
        table.remove(&self.id);
        tracing::debug!("closed");
        true
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.table.lock().remove(&self.id);
    }
}
