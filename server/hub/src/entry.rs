//! A Hub's place in the table, which its task holds, and gives up however that task ends.

use std::net::SocketAddr;
use std::sync::Arc;

use eve_iac_engine::Unfinished;
use tokio::sync::mpsc;

use crate::endpoint::Key;
use crate::mailbox::Message;
use crate::table::SharedTable;
use crate::unfinished::{Note, Notebook};

pub struct Entry {
    pub table: SharedTable,
    pub id: Arc<str>,
    /// How many consoles may be remembered as left in the middle of something.
    pub max_remembered: usize,
    pub notebook: Option<Arc<Notebook>>,
    /// The same for the next agent, kept up all the time.
    pub note: Option<Note>,
}

impl Entry {
    pub fn arrive(&mut self, address: SocketAddr) {
        self.table.lock().arrive(&self.id, address);
        // The port that the node has left may be given to another.
        self.keep_up(None);
        drop(self.note.take());
        self.note = self.notebook.as_ref().and_then(|notebook| notebook.note(&Key::Tcp(address)));
    }

    pub fn keep_up(&mut self, unfinished: Option<Unfinished>) {
        if let Some(note) = &mut self.note {
            note.keep_up(unfinished);
        }
    }

    /// Returns false if a message has come meanwhile, so that the Hub must go on.
    pub fn retire(&mut self, mailbox: &mpsc::UnboundedReceiver<Message>, unfinished: Option<Unfinished>) -> bool {
        let mut table = self.table.lock();
        if !mailbox.is_empty() {
            return false;
        }
        // A program or a simulator starts afresh, but a device stays where it was.
        if table.left_unfinished.len() < self.max_remembered {
            let stays = |key: &&Key| matches!(key, Key::Tcp(_) | Key::Ssh(..) | Key::File(_));
            let key = table.keys_of(&self.id).iter().find(stays).cloned();
            table.left_unfinished.extend(key.zip(unfinished));
        }
        // Under the lock, so that this console's next Hub has not yet written it.
        self.note = None;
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
