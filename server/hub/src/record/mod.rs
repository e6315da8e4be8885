//! Records: what a console printed, and who called, in a file for each node.
//!
//! A Hub and the callers only put entries into a queue. Each directory has a task of its own that turns them into text
//! (`text.rs`) and appends that to the files (`file.rs`), so a slow or full disk holds nobody up. What does not fit into
//! the queue, or cannot be written, becomes a line that marks the gap. `docs/lasting.md` states the format.

mod file;
mod folder;
mod text;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, SystemTime};

use eve_iac_engine::SecretWords;
use folder::{Folder, Sheet};
pub use text::Mark;
use text::{Content, Stamped};

/// How long a stopping agent waits for its disks.
const LAST_WRITE: Duration = Duration::from_secs(2);

/// Whose record a file is.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Subject {
    pub lab: Arc<str>,
    /// The lab's own, which tells two labs of one name apart.
    pub directory: Arc<str>,
    pub node: String,
    /// The token that sent the lab, which may give it any name.
    pub token: Option<Arc<str>>,
}

/// All the records of one agent.
#[derive(Default)]
pub struct Records(Mutex<HashMap<Arc<Path>, Weak<Folder>>>);

/// A way to add to one record. Clones share it.
#[derive(Clone)]
pub struct Record {
    folder: Arc<Folder>,
    sheet: Arc<Sheet>,
}

impl Records {
    /// It touches no file. From now on `secrets` are masked in that record.
    pub fn open(&self, directory: &Arc<Path>, subject: Subject, secrets: &SecretWords) -> Record {
        let mut folders = lock(&self.0);
        let folder = folders.get(directory).and_then(Weak::upgrade).unwrap_or_else(|| {
            folders.retain(|_, folder| folder.strong_count() > 0);
            let folder = Folder::start(directory.clone());
            folders.insert(directory.clone(), Arc::downgrade(&folder));
            folder
        });
        drop(folders);
        Record { sheet: folder.sheet(subject, secrets), folder }
    }

    /// Writes all that is queued, unless a disk is too slow.
    pub async fn finish(&self) {
        let folders: Vec<_> = lock(&self.0).values().filter_map(Weak::upgrade).collect();
        let writes: Vec<_> = folders.into_iter().map(Folder::write_last).collect();
        let all = async {
            for write in writes {
                let _ = write.await;
            }
        };
        if tokio::time::timeout(LAST_WRITE, all).await.is_err() {
            tracing::warn!("the end of a record was not written, as its disk is too slow");
        }
    }
}

impl Record {
    /// A line of the agent's own. It is written as it is, so mask what it quotes.
    pub fn mark(&self, mark: Mark, text: String) {
        self.add(Content::Marked(mark, text));
    }

    pub(crate) fn received(&self, bytes: Arc<[u8]>) {
        self.add(Content::Received(bytes));
    }

    /// Nothing follows what has been received, on this connection.
    pub(crate) fn end_connection(&self, how: &str) {
        self.add(Content::End);
        self.mark(Mark::Event, how.to_owned());
    }

    pub(crate) fn subject(&self) -> &Subject {
        &self.sheet.subject
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.sheet, &other.sheet)
    }

    fn add(&self, content: Content) {
        self.folder.add(&self.sheet, Stamped { at: SystemTime::now(), content });
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn what_finds_no_room_becomes_one_gap_and_calls_are_still_marked() {
        let (folder, records) = (tempfile::tempdir().unwrap(), Records::default());
        let subject = Subject { node: "n".to_owned(), ..Subject::default() };
        let record = records.open(&folder.path().into(), subject, &SecretWords::default());
        // Nothing is written until this test awaits something, as with a disk that has stalled.
        let mebibyte: Arc<[u8]> = format!("{}\n", "x".repeat(1023)).repeat(1024).into_bytes().into();
        (0..20).for_each(|_| record.received(mebibyte.clone()));
        record.mark(Mark::CallEnds, "call=1".to_owned());
        record.folder.write_last().await.unwrap();
        let text = std::fs::read_to_string(folder.path().join("n.log")).unwrap();
        let last: Vec<_> = text.lines().rev().take(2).map(|line| line.split_once(' ').unwrap().1).collect();
        assert_eq!(last, ["< call=1", "! gap: 4194304 bytes are missing here: the disk was too slow"]);
    }
}
