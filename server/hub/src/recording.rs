//! The records that one Hub writes to. Each lab's are those that its latest call has named.

use std::sync::Arc;

use crate::endpoint::Usage;
use crate::record::{Mark, Record};

/// More labs than this do not share one console.
const MAX_RECORDS: usize = 16;

#[derive(Default)]
pub struct Recording {
    records: Vec<Record>,
    is_connected: bool,
}

impl Recording {
    pub fn is_on(&self) -> bool {
        !self.records.is_empty()
    }

    pub fn update(&mut self, Usage { subject, records }: Usage) {
        let is_dropped =
            |known: &mut Record| *known.subject() == subject && !records.iter().any(|new| new.is_same(known));
        for record in self.records.extract_if(.., is_dropped) {
            record.end_connection("the lab no longer asks for this record");
        }
        for record in records {
            if self.records.iter().any(|known| known.is_same(&record)) {
                continue;
            }
            if self.records.len() == MAX_RECORDS {
                let why =
                    format!("this console has {MAX_RECORDS} records already, so what it prints is not in this one");
                record.mark(Mark::Event, why);
                continue;
            }
            if self.is_connected {
                record.mark(Mark::Event, "connected already; what came before is not in this record".to_owned());
            }
            self.records.push(record);
        }
    }

    pub fn received(&self, bytes: &Arc<[u8]>) {
        self.records.iter().for_each(|record| record.received(bytes.clone()));
    }

    /// Marks a change of the connection, if this is one.
    pub fn keep_up(&mut self, is_connected: bool) {
        match (std::mem::replace(&mut self.is_connected, is_connected), is_connected) {
            (false, true) => self.records.iter().for_each(|record| record.mark(Mark::Event, "connected".to_owned())),
            (true, false) => self.records.iter().for_each(|record| record.end_connection("disconnected")),
            _ => {}
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        for record in self.records.iter().filter(|_| self.is_connected) {
            record.end_connection("the agent let go of the console");
        }
    }
}
