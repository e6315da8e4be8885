//! The agent's Unix socket: where it is and whose it is. Clients and `eve-iac serve` share these rules.

use std::fs::{self, DirBuilder, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt};
use std::os::unix::net::SocketAddr;
use std::path::{Path, PathBuf};

use eve_iac_api::{Error, ErrorCode};
use tokio::net::UnixStream;

const CHOOSE_ANOTHER: &str = "set XDG_RUNTIME_DIR to a directory of your own";

/// The socket of the user's own agent.
pub fn default_path() -> PathBuf {
    default_directory().join("agent.sock")
}

/// Where the user's own agent writes its log.
pub fn default_log() -> PathBuf {
    default_directory().join("agent.log")
}

/// The file that an agent keeps locked, with its process id inside, for as long as it serves `socket`.
pub fn lock_path(socket: &Path) -> PathBuf {
    socket.with_added_extension("lock")
}

/// Makes the directory of [`default_path`] if it is missing, and checks that it is private.
pub fn create_default_directory() -> Result<(), Error> {
    let directory = default_directory();
    match DirBuilder::new().mode(0o700).create(&directory) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {
            let message = format!("cannot create {}: {error}; {CHOOSE_ANOTHER}", directory.display());
            Err(Error::new(ErrorCode::NoAgent, message))
        }
        _ => check_private(&directory).map(drop),
    }
}

/// Refuses a path that a socket address cannot hold.
pub fn check_length(socket: &Path) -> Result<(), Error> {
    SocketAddr::from_pathname(socket).map(drop).map_err(|_| {
        let (path, length) = (socket.display(), socket.as_os_str().len());
        let message = format!(
            "{path} is too long for a Unix socket ({length} bytes, where about 100 fit); \
             use a shorter path or a shorter XDG_RUNTIME_DIR"
        );
        Error::new(ErrorCode::InvalidArgument, message)
    })
}

pub(crate) fn default_directory() -> PathBuf {
    match std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|path| path.is_absolute()) {
        Some(runtime) => runtime.join("eve-iac"),
        None => format!("/tmp/eve-iac-{}", own_uid()).into(),
    }
}

pub(crate) fn own_uid() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Connects to the user's own agent; `None` if it is not running.
pub(crate) async fn connect_default() -> Result<Option<UnixStream>, Error> {
    let socket = default_path();
    check_length(&socket)?;
    if check_private(&default_directory())? { connect(&socket).await } else { Ok(None) }
}

/// Connects if the socket and the process behind it are the user's own, since requests carry secrets.
/// `None` if nothing listens.
pub(crate) async fn connect(socket: &Path) -> Result<Option<UnixStream>, Error> {
    check_length(socket)?;
    let Some(metadata) = unless_absent(fs::metadata(socket), socket)? else { return Ok(None) };
    if !metadata.file_type().is_socket() {
        let message = format!("{} is not a socket; move it away, or check EVE_IAC_AGENT", socket.display());
        return Err(Error::new(ErrorCode::NoAgent, message));
    }
    check_owner(metadata.uid(), socket)?;
    let Some(stream) = unless_absent(UnixStream::connect(socket).await, socket)? else { return Ok(None) };
    check_owner(stream.peer_cred().map_err(|error| unreachable(socket, &error))?.uid(), socket)?;
    Ok(Some(stream))
}

/// Whether the directory exists. It is an error if anyone else could have put a socket there.
fn check_private(directory: &Path) -> Result<bool, Error> {
    let Some(metadata) = unless_absent(fs::symlink_metadata(directory), directory)? else { return Ok(false) };
    match privacy_fault(&metadata, own_uid()) {
        Some(fault) => Err(Error::new(ErrorCode::PermissionDenied, format!("{} {fault}", directory.display()))),
        None => Ok(true),
    }
}

fn privacy_fault(directory: &Metadata, user: u32) -> Option<String> {
    if directory.uid() != user {
        Some(format!("belongs to another user (uid {}); {CHOOSE_ANOTHER}", directory.uid()))
    } else if !directory.is_dir() {
        Some("is a link or a file, not a directory; remove it".to_owned())
    } else if directory.mode() & 0o077 != 0 {
        Some(format!(
            "is open to other users (mode {:o}); check its content and chmod it 700",
            directory.mode() & 0o777
        ))
    } else {
        None
    }
}

fn check_owner(uid: u32, socket: &Path) -> Result<(), Error> {
    if uid == own_uid() {
        return Ok(());
    }
    let message = format!("the agent at {} belongs to another user (uid {uid}); use your own", socket.display());
    Err(Error::new(ErrorCode::PermissionDenied, message))
}

fn unless_absent<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>, Error> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => Ok(None),
        other => other.map(Some).map_err(|error| unreachable(path, &error)),
    }
}

fn unreachable(path: &Path, error: &io::Error) -> Error {
    let denied = error.kind() == ErrorKind::PermissionDenied;
    let code = if denied { ErrorCode::PermissionDenied } else { ErrorCode::NoAgent };
    Error::new(code, format!("cannot reach {}: {error}; check EVE_IAC_AGENT and XDG_RUNTIME_DIR", path.display()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_directory_is_private_only_to_its_owner() {
        let directory = tempfile::tempdir().unwrap();
        fs::set_permissions(&directory, fs::Permissions::from_mode(0o700)).unwrap();
        let metadata = fs::metadata(&directory).unwrap();
        assert_eq!(privacy_fault(&metadata, own_uid()), None);
        assert!(privacy_fault(&metadata, own_uid() + 1).unwrap().contains("another user"));
    }

    #[test]
    fn another_users_agent_is_refused() {
        let error = check_owner(own_uid() + 1, Path::new("agent.sock")).unwrap_err();
        assert_eq!(error.code(), ErrorCode::PermissionDenied);
    }
}
