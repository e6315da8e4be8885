//! `machine copy-to` and `machine copy-from`.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use base16ct::lower::encode_string as hex;
use clap::{Args, ValueHint};
use eve_iac_api::*;
use eve_iac_client::Replies;
use eve_iac_guest_protocol::{PERMISSION_BITS, SHRANK, has_shrunk};
use indicatif::{HumanBytes, ProgressBar};
use sha2::{Digest, Sha256};
use tokio::signal::unix::SignalKind;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{Machine, print_success};
use crate::Outcome;
use crate::output::{Output, progress};
use crate::signals::stop_signal;
use crate::verbs::follow::ended_with_no_result;

const PART_BYTES: usize = 256 << 10;
const QUEUED_PARTS: usize = 2;

#[derive(Args)]
#[command(after_help = "Examples:\n  eve-iac machine copy-to ./lab n_4 configs/frr.conf /etc/frr/frr.conf")]
pub struct CopyTo {
    #[command(flatten)]
    machine: Machine,
    /// The file to read; a relative path starts in the lab's directory
    #[arg(value_hint = ValueHint::FilePath)]
    local: PathBuf,
    /// The absolute path of the file to write in the guest
    guest_path: String,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  eve-iac machine copy-from ./lab n_4 /var/log/messages logs/n_4.log")]
pub struct CopyFrom {
    #[command(flatten)]
    machine: Machine,
    /// The absolute path of the file to read in the guest
    guest_path: String,
    /// The file to write; a relative path starts in the lab's directory, and missing folders are made
    #[arg(value_hint = ValueHint::FilePath)]
    local: PathBuf,
}

impl CopyTo {
    pub async fn run(self, output: &Output) -> Outcome {
        let (machine, client) = self.machine.connect().await?;
        let source = Source::open(in_lab(&machine, &self.local))?;
        let mode = Some(source.when_opened.permissions().mode() & PERMISSION_BITS);
        let first =
            CopyToMachineRequest { machine: Some(machine), path: self.guest_path.clone(), mode, ..Default::default() };
        let copied = progress::with_transfer(async |bar| {
            bar.set_length(source.when_opened.len());
            let (parts, rest) = mpsc::channel(QUEUED_PARTS);
            match client.follow_copy_to_machine(first.clone(), ReceiverStream::new(rest)).await {
                // An older agent has no call that tells of its progress. A guest's refusals come later, in the stream.
                Err(error) if error.code() == ErrorCode::Unsupported => {
                    let (parts, rest) = mpsc::channel(QUEUED_PARTS);
                    upload(source, parts, client.copy_to_machine(first, ReceiverStream::new(rest))).await
                }
                messages => upload(source, parts, follow(messages?, bar)).await,
            }
        });
        report(output, &copied.await?, &self.guest_path)
    }
}

impl CopyFrom {
    pub async fn run(self, output: &Output) -> Outcome {
        let (machine, client) = self.machine.connect().await?;
        let local = in_lab(&machine, &self.local);
        let parts =
            client.copy_from_machine(CopyFromMachineRequest { machine: Some(machine), path: self.guest_path }).await?;
        let stopped = stop_signal(&[SignalKind::hangup()])?;
        let copied = tokio::select! {
            copied = progress::with_transfer(async |bar| receive(parts, &local, bar).await) => copied?,
            () = stopped => return Err(Error::new(ErrorCode::Interrupted, "the copy was stopped, and nothing was written")),
        };
        report(output, &copied, &local.display().to_string())
    }
}

/// A local file that is to be copied.
struct Source {
    path: PathBuf,
    file: File,
    /// Taken before the call begins: the file may shrink while the agent reaches the guest.
    when_opened: Metadata,
}

impl Source {
    fn open(path: PathBuf) -> Result<Self, Error> {
        let unreadable = |error| local_error("read", &path, &error);
        // Opening a FIFO would wait for a writer.
        fs::metadata(&path).and_then(regular).map_err(unreadable)?;
        let file = File::open(&path).map_err(unreadable)?;
        let when_opened = file.metadata().map_err(unreadable)?;
        Ok(Self { path, file, when_opened })
    }

    fn read_parts(&self, parts: &mpsc::Sender<CopyToMachineRequest>) -> Result<(), Error> {
        let Self { path, file, when_opened } = self;
        let unreadable = |error| local_error("read", path, &error);
        let (mut digest, mut read_bytes) = (Sha256::new(), 0);
        loop {
            let mut data = Vec::with_capacity(PART_BYTES);
            if file.take(PART_BYTES as u64).read_to_end(&mut data).map_err(unreadable)? == 0 {
                break;
            }
            digest.update(&data);
            read_bytes += data.len() as u64;
            if parts.blocking_send(CopyToMachineRequest { data: data.into(), ..Default::default() }).is_err() {
                return Ok(());
            }
        }
        if has_shrunk(when_opened, &file.metadata().map_err(unreadable)?, read_bytes) {
            let message = format!("cannot read {}: {SHRANK}; copy again", path.display());
            return Err(Error::new(ErrorCode::InvalidArgument, message));
        }
        let _ = parts.blocking_send(CopyToMachineRequest { sha256: hex(&digest.finalize()), ..Default::default() });
        Ok(())
    }
}

/// Reads the file into `parts`, until the call that sends them has ended.
async fn upload(
    source: Source,
    parts: mpsc::Sender<CopyToMachineRequest>,
    copied: impl Future<Output = Result<CopiedFile, Error>>,
) -> Result<CopiedFile, Error> {
    // The stream stays open, so that the agent's complaint at its early end cannot hide why it ended.
    let _open = parts.clone();
    tokio::select! {
        Ok(Err(error)) = tokio::task::spawn_blocking(move || source.read_parts(&parts)) => Err(error),
        copied = copied => copied,
    }
}

async fn follow(mut messages: Replies<FollowCopyToMachineResponse>, bar: &ProgressBar) -> Result<CopiedFile, Error> {
    while let Some(FollowCopyToMachineResponse { sent_bytes, file }) = messages.next().await? {
        bar.set_position(sent_bytes);
        if let Some(file) = file {
            return Ok(file);
        }
    }
    Err(ended_with_no_result())
}

/// The file takes its name only when it is whole, checked and on the disk.
async fn receive(
    mut parts: Replies<CopyFromMachineResponse>,
    local: &Path,
    bar: &ProgressBar,
) -> Result<CopiedFile, Error> {
    let unwritable = |error| local_error("write", local, &error);
    let existing = fs::metadata(local).ok().map(regular).transpose().map_err(unwritable)?;
    // A link stays a link.
    let local = &existing.and_then(|_| local.canonicalize().ok()).unwrap_or_else(|| local.to_owned());
    let folder = local.parent().unwrap_or(local);
    fs::create_dir_all(folder).map_err(unwritable)?;
    let mut partial = tempfile::Builder::new().prefix(".eve-iac-").tempfile_in(folder).map_err(unwritable)?;
    let mut digest = Sha256::new();
    while let Some(part) = parts.next().await? {
        if part.expected_size > 0 {
            bar.set_length(part.expected_size);
        }
        digest.update(&part.data);
        partial.as_file_mut().write_all(&part.data).map_err(unwritable)?;
        bar.inc(part.data.len() as u64);
        if let Some(copied) = part.file.filter(|copied| copied.sha256 == hex(&digest.clone().finalize())) {
            let (file, mode) = (partial.as_file(), Permissions::from_mode(copied.mode & PERMISSION_BITS));
            file.set_permissions(mode).and_then(|()| file.sync_all()).map_err(unwritable)?;
            partial.persist(local).map_err(|refusal| unwritable(refusal.error))?;
            return Ok(copied);
        }
    }
    Err(Error::new(ErrorCode::GuestError, "the data does not match its checksum, and nothing was written; copy again"))
}

fn in_lab(machine: &MachineTarget, local: &Path) -> PathBuf {
    Path::new(machine.lab.as_ref().map_or("", |lab| &lab.directory)).join(local)
}

fn regular(metadata: Metadata) -> io::Result<Metadata> {
    if metadata.is_file() { Ok(metadata) } else { Err(io::Error::other("it is not a regular file")) }
}

fn local_error(verb: &str, path: &Path, error: &io::Error) -> Error {
    let advice = "check the path, which starts in the lab's directory if it is relative, and its disk";
    Error::new(ErrorCode::InvalidArgument, format!("cannot {verb} {}: {error}; {advice}", path.display()))
}

fn report(output: &Output, copied: &CopiedFile, destination: &str) -> Outcome {
    print_success(output, copied, || output.note(format_args!("copied {} to {destination}", HumanBytes(copied.size))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_that_is_emptied_before_its_first_part_gets_no_checksum() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "hostname r1\n").unwrap();
        let source = Source::open(file.path().to_owned()).unwrap();
        fs::write(&file, "").unwrap();
        let (parts, sent) = mpsc::channel(QUEUED_PARTS);
        assert!(source.read_parts(&parts).unwrap_err().to_string().contains(SHRANK));
        assert!(sent.is_empty());
    }
}
