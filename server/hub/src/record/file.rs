//! A record's file: its name, its heading, its rotation, and the gap that a failed write leaves.
//!
//! The file is opened for each write. So ten thousand records hold no descriptors, and one may be moved away at any time.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use eve_iac_engine::{head, tail};
use eve_iac_lab::escape_for_file_name;
use rustix::fs::OFlags;
use sha1::{Digest, Sha1};

use super::Subject;
use super::text::{stamp, write_gap, write_line};

const ROTATE_AT_BYTES: u64 = 16 << 20;
/// `NODE.log.1` is the newest of these.
const OLDER_FILES: u32 = 4;
const PRIVATE_FILE: u32 = 0o600;
const PRIVATE_DIRECTORY: u32 = 0o700;
/// Two such parts, with their digests, fit into the 255 bytes of a file's name.
const MAX_NAME_PART_BYTES: usize = 100;
const DIGEST_LETTERS: usize = 10;
const MAX_NAMED_BYTES: usize = 256;
const MAX_HEADING_BYTES: u64 = 16 << 10;
const HEADING_SIGN: char = '#';
const FORMAT: &str = "eve-iac record 1";

pub struct RecordFile {
    directory: Arc<Path>,
    subject: Subject,
    /// Chosen at the first write that gets that far.
    path: Option<PathBuf>,
    /// Since when nothing could be written, how much that was, and why.
    gap: Option<(SystemTime, usize, String)>,
}

impl RecordFile {
    pub fn new(directory: Arc<Path>, subject: Subject) -> Self {
        Self { directory, subject, path: None, gap: None }
    }

    pub fn has_gap(&self) -> bool {
        self.gap.is_some()
    }

    pub fn append(&mut self, mut lines: &str) {
        let Err(error) = self.write(&mut lines) else { return };
        let (_, bytes, _) = self.gap.get_or_insert_with(|| {
            let Subject { lab, node, .. } = &self.subject;
            tracing::warn!(%error, ?lab, ?node, directory = ?self.directory, "a record cannot be written, and has a gap");
            (SystemTime::now(), 0, error.to_string())
        });
        *bytes += lines.len();
    }

    /// Leaves in `lines` what it has not written.
    fn write(&mut self, lines: &mut &str) -> io::Result<()> {
        while !lines.is_empty() || self.gap.is_some() {
            let (mut file, mut length, path) = self.open()?;
            let mut opening = String::new();
            if length == 0 {
                write_line(&stamp(SystemTime::now()), HEADING_SIGN, &self.heading(), &mut opening);
            }
            if let Some((since, bytes, cause)) = &self.gap {
                write_gap(*since, *bytes, cause, &mut opening);
            }
            let room = ROTATE_AT_BYTES.saturating_sub(length + opening.len() as u64) as usize;
            let fitting = head(lines, room).rfind('\n').map_or(0, |end| end + 1);
            if fitting == 0 && !lines.is_empty() && length > 0 {
                rotate(&path)?;
                continue;
            }
            for text in [&*opening, &lines[..fitting]] {
                // Half a line would run into the next one.
                file.write_all(text.as_bytes()).inspect_err(|_| _ = file.set_len(length))?;
                length += text.len() as u64;
                self.gap = None;
            }
            *lines = &lines[fitting..];
        }
        Ok(())
    }

    /// Returns the file with its length and its path.
    fn open(&mut self) -> io::Result<(File, u64, PathBuf)> {
        if let Some(path) = &self.path {
            return open_private(path).map(|(file, length)| (file, length, path.clone()));
        }
        let Subject { lab, node, .. } = &self.subject;
        let mut path = self.directory.join(format!("{}.log", name_part(node)));
        let (mut file, mut length) = open_private(&path)?;
        if self.is_anothers(&file) {
            path =
                self.directory.join(format!("{}@{}~{}.log", name_part(node), name_part(lab), digest(&self.heading())));
            (file, length) = open_private(&path)?;
        }
        // An agent that was killed, or another program, may have left half a line.
        let mut last = [b'\n'];
        if length > 0 && file.read_exact_at(&mut last, length - 1).is_ok() && last != [b'\n'] {
            file.write_all(b"\n")?;
            length += 1;
        }
        self.path = Some(path.clone());
        Ok((file, length, path))
    }

    /// Whether the file's heading names another lab, whose node has the same key.
    fn is_anothers(&self, file: &File) -> bool {
        let mut first = String::new();
        let _ = BufReader::new(file.take(MAX_HEADING_BYTES)).read_line(&mut first);
        let heading = first.trim_end().split_once(&format!(" {HEADING_SIGN} ")).map(|(_, heading)| heading);
        heading.is_some_and(|heading| heading.starts_with(FORMAT) && heading != self.heading())
    }

    fn heading(&self) -> String {
        let Subject { lab, directory, node, token } = &self.subject;
        let sender = token.as_ref().map(|token| format!(" token={token:?}")).unwrap_or_default();
        let [lab, node, directory] = [&**lab, node, directory].map(|text| tail(text, MAX_NAMED_BYTES));
        format!("{FORMAT} lab={lab:?} node={node:?} directory={directory:?}{sender}")
    }
}

/// Opens nothing but a regular file, follows no link, and closes the file to others if it was open to them.
fn open_private(path: &Path) -> io::Result<(File, u64)> {
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let open =
        || File::options().read(true).append(true).create(true).mode(PRIVATE_FILE).custom_flags(flags).open(path);
    let file = match (open(), path.parent()) {
        (Err(error), Some(directory)) if error.kind() == ErrorKind::NotFound => {
            DirBuilder::new().recursive(true).mode(PRIVATE_DIRECTORY).create(directory)?;
            open()?
        }
        (file, _) => file?,
    };
    let about = file.metadata()?;
    if !about.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if about.permissions().mode() & 0o777 != PRIVATE_FILE {
        file.set_permissions(Permissions::from_mode(PRIVATE_FILE))?;
    }
    Ok((file, about.len()))
}

fn rotate(path: &Path) -> io::Result<()> {
    let older = |number: u32| path.with_added_extension(number.to_string());
    for number in (1..OLDER_FILES).rev() {
        let _ = fs::rename(older(number), older(number + 1));
    }
    fs::rename(path, older(1))
}

/// Any text gives a part of its own, which cannot leave the directory.
fn name_part(text: &str) -> String {
    let escaped = escape_for_file_name(text);
    if escaped.len() <= MAX_NAME_PART_BYTES {
        return escaped;
    }
    format!("{}~{}", &escaped[..MAX_NAME_PART_BYTES], digest(text))
}

fn digest(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha1::digest(text))[..DIGEST_LETTERS].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(folder: &Path, directory: &str, node: &str) -> RecordFile {
        let subject = Subject { lab: "l/b".into(), directory: directory.into(), node: node.to_owned(), token: None };
        RecordFile::new(folder.into(), subject)
    }

    fn names(directory: &Path) -> Vec<String> {
        let mut names: Vec<_> =
            fs::read_dir(directory).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn every_node_of_every_lab_has_a_file_of_its_own() {
        let folder = tempfile::tempdir().unwrap();
        let long = "x".repeat(300);
        for (lab, node) in [("a", "n_1"), ("b/c", "n_1"), ("a", "n_1"), ("a", "../up"), ("a", &long), ("a", &long[1..])]
        {
            file(folder.path(), lab, node).append("line\n");
        }
        let names = names(folder.path());
        assert_eq!((&*names[0], &*names[1], names.len()), ("..%2Fup.log", "n_1.log", 5));
        assert!(names[2].starts_with("n_1@l%2Fb~"));
        let text = fs::read_to_string(folder.path().join("n_1.log")).unwrap();
        assert!(text.ends_with(" # eve-iac record 1 lab=\"l/b\" node=\"n_1\" directory=\"a\"\nline\nline\n"), "{text}");
    }

    #[test]
    fn rotation_keeps_the_newest_lines_whole_and_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let mut record = file(folder.path(), "a", "n");
        let lines: Vec<_> = (0..90).map(|number| format!("{number} {}\n", "x".repeat(1 << 20))).collect();
        lines.chunks(20).for_each(|some| record.append(&some.concat()));
        let names = names(folder.path());
        assert_eq!(names, ["n.log", "n.log.1", "n.log.2", "n.log.3", "n.log.4"]);
        let texts: Vec<_> =
            names.iter().rev().map(|name| fs::read_to_string(folder.path().join(name)).unwrap()).collect();
        assert!(texts.iter().all(|text| text.len() as u64 <= ROTATE_AT_BYTES));
        let kept: String = texts.iter().map(|text| text.split_once('\n').unwrap().1).collect();
        assert!(kept == lines[15..].concat());
    }

    #[test]
    fn what_cannot_be_written_is_marked_once_that_is_over() {
        let folder = tempfile::tempdir().unwrap();
        let (path, elsewhere) = (folder.path().join("n.log"), folder.path().join("elsewhere"));
        std::os::unix::fs::symlink(&elsewhere, &path).unwrap();
        let mut record = file(folder.path(), "a", "n");
        record.append("lost\n");
        fs::remove_file(&path).unwrap();
        record.append("kept\n");
        let text = fs::read_to_string(path).unwrap();
        assert!(text.contains(" ! gap: 5 bytes are missing here: ") && text.ends_with("\nkept\n"), "{text}");
        assert!(!elsewhere.exists());
    }
}
