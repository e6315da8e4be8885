//! A note on disk of what a console is in the middle of, for the agent that comes after this one.
//!
//! A device keeps waiting at `[confirm]` while the agent is killed and started again, and shows nothing to the new
//! connection. So the note is written before the keys that could lead there are sent. It is one byte, in a file named by
//! a hash of the console's address, and holds nothing that was printed or typed.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use eve_iac_engine::Unfinished;
use sha1::{Digest, Sha1};

use crate::endpoint::Key;

const LETTERS: [(u8, Unfinished); 3] =
    [(b'q', Unfinished::Question), (b'h', Unfinished::HalfTyped), (b'c', Unfinished::Command)];
const AT_REST: u8 = b'-';
/// After more changes than this a console is taking many lines, and its note stays open until it rests.
const CHANGES_IN_ONE_COMMAND: u32 = 3;
/// A note that nobody has come back for in this time is about a lab that is gone.
const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);

/// Where the notes are.
pub struct Notebook(PathBuf);

impl Notebook {
    /// Makes the directory if need be, and removes the notes that are too old.
    pub fn open(directory: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
        for file in fs::read_dir(directory)?.flatten() {
            let age = file.metadata().and_then(|about| about.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(Self(directory.to_owned()))
    }

    /// `None` for a program or a simulator, which starts afresh.
    pub(crate) fn note(&self, key: &Key) -> Option<Note> {
        let address = match key {
            Key::Tcp(address) => address.to_string(),
            Key::Ssh(address, route) if route.jumps.is_empty() => format!("{}@{address}", route.target.login.user),
            Key::Ssh(address, route) => {
                format!("{}@{}:{} by {address}", route.target.login.user, route.target.host, route.target.port)
            }
            Key::File(path) => path.display().to_string(),
            Key::Node(_) | Key::Command(..) | Key::Sim(..) => return None,
        };
        let path = self.0.join(BASE64_URL_SAFE_NO_PAD.encode(Sha1::digest(address)));
        let letter = fs::read(&path).ok().and_then(|bytes| bytes.first().copied());
        let says = LETTERS.into_iter().find(|(known, _)| Some(*known) == letter).map(|(_, unfinished)| unfinished);
        Some(Note { path, says, has_failed: false, busy_changes: 0, file: None })
    }
}

pub(crate) struct Note {
    path: PathBuf,
    says: Option<Unfinished>,
    has_failed: bool,
    /// How often it has changed since the console was last at rest.
    busy_changes: u32,
    file: Option<File>,
}

impl Note {
    pub fn says(&self) -> Option<Unfinished> {
        self.says
    }

    /// The byte is overwritten in place, as making and removing a file for each command would cost far more.
    pub fn keep_up(&mut self, unfinished: Option<Unfinished>) {
        if std::mem::replace(&mut self.says, unfinished) == unfinished {
            return;
        }
        let letter = LETTERS.into_iter().find(|(_, known)| Some(*known) == unfinished).map(|(letter, _)| letter);
        self.busy_changes = if unfinished.is_some() { self.busy_changes.saturating_add(1) } else { 0 };
        if let Err(error) = self.write(letter.unwrap_or(AT_REST))
            && !std::mem::replace(&mut self.has_failed, true)
        {
            tracing::warn!(%error, path = ?self.path, "a later agent will not know what this console was left at");
        }
    }

    fn write(&mut self, letter: u8) -> io::Result<()> {
        let file = match self.file.take() {
            Some(file) => file,
            None => File::options().write(true).create(true).truncate(false).mode(0o600).open(&self.path)?,
        };
        file.write_all_at(&[letter], 0)?;
        self.file = (self.busy_changes > CHANGES_IN_ONE_COMMAND).then_some(file);
        Ok(())
    }
}

impl Drop for Note {
    fn drop(&mut self) {
        if self.says.is_none()
            && let Err(error) = fs::remove_file(&self.path)
            && error.kind() != ErrorKind::NotFound
        {
            tracing::debug!(%error, path = ?self.path, "could not remove a note");
        }
    }
}
