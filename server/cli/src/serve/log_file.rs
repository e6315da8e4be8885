//! A log that goes on across restarts, and is rotated while the agent runs.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

const ROTATE_AT_BYTES: u64 = 16 << 20;
const PRIVATE_FILE: u32 = 0o600;

pub struct LogFile {
    path: PathBuf,
    file: File,
    bytes: u64,
    /// Stdout and stderr are this file too, so that a panic's words land in the current one.
    has_streams: bool,
}

impl LogFile {
    pub fn open(path: PathBuf, has_streams: bool) -> io::Result<Self> {
        let file = File::options().create(true).append(true).mode(PRIVATE_FILE).open(&path)?;
        Ok(Self { bytes: file.metadata()?.len(), path, file, has_streams })
    }

    fn rotate(&mut self) -> io::Result<()> {
        // If this fails the file grows on, and it is tried again that much later.
        self.bytes = 0;
        if self.path.is_file() {
            fs::rename(&self.path, self.path.with_added_extension("old"))?;
        }
        *self = Self::open(self.path.clone(), self.has_streams)?;
        if self.has_streams {
            rustix::stdio::dup2_stdout(&self.file)?;
            rustix::stdio::dup2_stderr(&self.file)?;
        }
        Ok(())
    }
}

impl Write for LogFile {
    /// Each call is one line of the log, so none is split between two files.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.bytes + line.len() as u64 > ROTATE_AT_BYTES {
            let _ = self.rotate();
        }
        self.bytes += line.len() as u64;
        self.file.write_all(line).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restart_goes_on_where_the_last_stopped_and_a_full_log_makes_way() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("agent.log");
        let half = "x".repeat(ROTATE_AT_BYTES as usize / 2);
        for lines in [&[&*half][..], &[&half, "a", "b"], &["c"]] {
            let mut log = LogFile::open(path.clone(), false).unwrap();
            lines.iter().for_each(|line| log.write_all(line.as_bytes()).unwrap());
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), "abc");
        assert_eq!(fs::metadata(folder.path().join("agent.log.old")).unwrap().len(), ROTATE_AT_BYTES);
    }
}
