//! The queues of one directory's records, and the task that empties them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use eve_iac_engine::SecretWords;
use tokio::sync::Notify;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{sleep, timeout};

use super::file::RecordFile;
use super::text::{Content, Stamped, Text};
use super::{Subject, lock};

/// The most that waits for the disk, of one record and of one directory.
const MAX_SHEET_BYTES: usize = 16 << 20;
const MAX_FOLDER_BYTES: usize = 64 << 20;
/// The lines about calls get this much more, so that a flood of output does not push them out.
const ROOM_FOR_MARKS: usize = 4 << 20;
/// After a round of writes the next waits this long, so that a busy console costs few of them.
const BETWEEN_ROUNDS: Duration = Duration::from_millis(200);
/// How often a record with an unfinished line, or a gap that is not yet marked, is looked at again.
const LOOK_AGAIN: Duration = Duration::from_secs(1);
/// How often records that nobody holds are let go.
const SWEEP: Duration = Duration::from_secs(60);

pub struct Folder {
    directory: Arc<Path>,
    sheets: Mutex<HashMap<Subject, Arc<Sheet>>>,
    /// Those with something to write.
    waiting: Mutex<Vec<Arc<Sheet>>>,
    /// Those with something left over. It is locked for a whole round, so that rounds do not overlap.
    unfinished: Mutex<Vec<Arc<Sheet>>>,
    queued_bytes: AtomicUsize,
    filled: Notify,
}

/// One record.
pub struct Sheet {
    pub subject: Subject,
    queue: Mutex<Unwritten>,
    /// Only a round of writes locks this.
    writing: Mutex<(Text, RecordFile)>,
}

#[derive(Default)]
struct Unwritten {
    entries: Vec<Stamped>,
    bytes: usize,
    /// Those of every caller so far, as one may lack a variable that another has.
    secrets: SecretWords,
    last_callers: SecretWords,
    /// Entries are being dropped, and that has been logged.
    is_overflowing: bool,
}

impl Unwritten {
    fn learn(&mut self, secrets: &SecretWords) {
        if !self.last_callers.is_same(secrets) {
            self.last_callers = secrets.clone();
            self.secrets = self.secrets.and(secrets);
        }
    }
}

impl Folder {
    pub fn start(directory: Arc<Path>) -> Arc<Self> {
        let (sheets, waiting, unfinished, queued_bytes, filled) = Default::default();
        let folder = Arc::new(Self { directory, sheets, waiting, unfinished, queued_bytes, filled });
        tokio::spawn(folder.clone().run());
        folder
    }

    pub fn sheet(&self, subject: Subject, secrets: &SecretWords) -> Arc<Sheet> {
        let new = |subject: &Subject| {
            let file = RecordFile::new(self.directory.clone(), subject.clone());
            Arc::new(Sheet {
                subject: subject.clone(),
                queue: Mutex::default(),
                writing: Mutex::new((Text::default(), file)),
            })
        };
        let sheet = lock(&self.sheets).entry(subject).or_insert_with_key(new).clone();
        lock(&sheet.queue).learn(secrets);
        sheet
    }

    pub fn add(&self, sheet: &Arc<Sheet>, entry: Stamped) {
        let mut queue = lock(&sheet.queue);
        let was_empty = queue.entries.is_empty();
        let room = if matches!(entry.content, Content::Received(_)) { 0 } else { ROOM_FOR_MARKS };
        let fits =
            queue.bytes < MAX_SHEET_BYTES + room && self.queued_bytes.load(Ordering::Relaxed) < MAX_FOLDER_BYTES + room;
        if fits {
            queue.bytes += entry.weight();
            self.queued_bytes.fetch_add(entry.weight(), Ordering::Relaxed);
            queue.entries.push(entry);
        } else {
            if !std::mem::replace(&mut queue.is_overflowing, true) {
                tracing::warn!(directory = ?self.directory, "a record has a gap, as its disk is too slow");
            }
            match queue.entries.last_mut() {
                Some(Stamped { content: Content::Lost(bytes), .. }) => *bytes += entry.bytes(),
                _ => queue.entries.push(Stamped { at: entry.at, content: Content::Lost(entry.bytes()) }),
            }
        }
        drop(queue);
        if was_empty {
            lock(&self.waiting).push(sheet.clone());
            self.filled.notify_one();
        }
    }

    /// Writes all that is queued, with the lines that are unfinished.
    pub fn write_last(self: Arc<Self>) -> JoinHandle<bool> {
        spawn_blocking(move || self.write_round(true))
    }

    async fn run(mut self: Arc<Self>) {
        let mut has_leftovers = false;
        loop {
            let is_idle =
                timeout(if has_leftovers { LOOK_AGAIN } else { SWEEP }, self.filled.notified()).await.is_err();
            let folder = self.clone();
            has_leftovers = spawn_blocking(move || folder.write_round(false)).await.unwrap_or(false);
            // The table holds each sheet once, and a round holds those that it has not finished.
            lock(&self.sheets).retain(|_, sheet| Arc::strong_count(sheet) > 1);
            if is_idle && !has_leftovers {
                match Arc::try_unwrap(self) {
                    Ok(unused) => return drop(Arc::new(unused).write_last()),
                    Err(in_use) => self = in_use,
                }
            }
            sleep(BETWEEN_ROUNDS).await;
        }
    }

    /// Returns whether anything is left over.
    fn write_round(&self, is_last: bool) -> bool {
        let mut unfinished = lock(&self.unfinished);
        let mut sheets = std::mem::take(&mut *lock(&self.waiting));
        sheets.append(&mut unfinished);
        sheets.sort_unstable_by_key(Arc::as_ptr);
        sheets.dedup_by(|one, other| Arc::ptr_eq(one, other));
        sheets.retain(|sheet| self.write(sheet, is_last));
        *unfinished = sheets;
        !unfinished.is_empty()
    }

    /// Returns whether anything is left over.
    fn write(&self, sheet: &Arc<Sheet>, is_last: bool) -> bool {
        let mut queue = lock(&sheet.queue);
        let (entries, bytes) = (std::mem::take(&mut queue.entries), std::mem::take(&mut queue.bytes));
        queue.is_overflowing &= entries.iter().any(|entry| matches!(entry.content, Content::Lost(_)));
        let secrets = queue.secrets.clone();
        drop(queue);
        let (text, file) = &mut *lock(&sheet.writing);
        text.hide(secrets);
        let mut lines = String::new();
        for entry in entries {
            text.add(entry, &mut lines);
        }
        text.write_unfinished_line(is_last, &mut lines);
        file.append(&lines);
        self.queued_bytes.fetch_sub(bytes, Ordering::Relaxed);
        // A disk that never comes back must not be tried for ever, once nobody else holds the record.
        let is_held = Arc::strong_count(sheet) > 2;
        text.has_unfinished_line() || file.has_gap() && is_held
    }
}
