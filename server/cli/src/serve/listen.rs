//! Taking a Unix socket, with at most one agent on each.

use std::fs::{self, File, Metadata, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use eve_iac_api::{Error, ErrorCode};
use eve_iac_client::socket;
use rustix::fs::{Mode, OFlags};
use tokio::net::{UnixListener, UnixSocket, UnixStream};
use tokio::time::{Instant, sleep};

/// How long an agent that is stopping may keep its lock.
const PREDECESSOR_TIMEOUT: Duration = Duration::from_secs(10);
const LOCK_RETRY: Duration = Duration::from_millis(10);
const BACKLOG: u32 = 4096;

/// The right to a socket's path. Dropping it removes the socket, then unlocks.
pub struct Claim {
    path: PathBuf,
    socket: Metadata,
    /// The file itself stays: removing it would let two agents lock two different files.
    _lock: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let is_ours = |now: Metadata| (now.dev(), now.ino()) == (self.socket.dev(), self.socket.ino());
        if fs::symlink_metadata(&self.path).is_ok_and(is_ours) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

pub async fn bind(path: &Path) -> Result<(UnixListener, Claim), Error> {
    socket::check_length(path)?;
    claim(path).await.map_err(|error| {
        let advice = match error.kind() {
            ErrorKind::AddrInUse => "stop it, or choose another path",
            ErrorKind::AlreadyExists => "move it away, or choose another path",
            _ => "choose a path in a directory of your own",
        };
        Error::new(ErrorCode::InvalidArgument, format!("cannot listen on {}: {error}; {advice}", path.display()))
    })
}

async fn claim(path: &Path) -> io::Result<(UnixListener, Claim)> {
    // Checked before locking too, so that a mistaken path leaves no lock file behind.
    is_stale(path).await?;
    let mut lock = lock(path).await?;
    if is_stale(path).await? {
        fs::remove_file(path)?;
    }
    lock.set_len(0)?;
    lock.write_all(format!("{}\n", std::process::id()).as_bytes())?;

    let socket = UnixSocket::new_stream()?;
    socket.bind(path)?;
    let claim = Claim { path: path.to_owned(), socket: fs::symlink_metadata(path)?, _lock: lock };
    // Nobody can connect before `listen`, so the socket is never open to other users.
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    Ok((socket.listen(BACKLOG)?, claim))
}

/// A holder that does not listen is starting or stopping: wait to see which.
async fn lock(path: &Path) -> io::Result<File> {
    let flags = OFlags::CREATE | OFlags::RDWR | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(socket::lock_path(path), flags, Mode::RUSR | Mode::WUSR)?);
    let deadline = Instant::now() + PREDECESSOR_TIMEOUT;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                let holder = io::read_to_string(file).unwrap_or_default();
                let message = format!("another agent, process {}, holds its lock", holder.trim());
                return Err(io::Error::new(ErrorKind::AddrInUse, message));
            }
            Err(TryLockError::WouldBlock) => {
                is_stale(path).await?;
                sleep(LOCK_RETRY).await;
            }
        }
    }
}

/// Whether a dead socket is in the way. Anything else that is in the way is an error, and is left alone.
async fn is_stale(path: &Path) -> io::Result<bool> {
    let metadata = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        other => other?,
    };
    if !metadata.file_type().is_socket() {
        return Err(io::Error::new(ErrorKind::AlreadyExists, "a file that is not a socket is there"));
    }
    match UnixStream::connect(path).await.map_err(|error| error.kind()) {
        Err(ErrorKind::ConnectionRefused) => Ok(true),
        Err(ErrorKind::NotFound) => Ok(false),
        Ok(_) | Err(ErrorKind::WouldBlock) => {
            Err(io::Error::new(ErrorKind::AddrInUse, "an agent or another program already listens there"))
        }
        Err(kind) => Err(kind.into()),
    }
}
