//! A copy out of the node. `read.sh` is the other half.

use std::time::Duration;

use base16ct::lower::encode_string as hex;
use eve_iac_api::Error;
use eve_iac_guest_protocol::{Event, File, SHRANK};
use sha2::{Digest, Sha256};

use super::shell::{Shell, tool_failed};
use super::{Peer, digest_time, guest_error};

pub async fn read(shell: &mut Shell, path: &str, peer: &Peer) -> Result<Event, Error> {
    let failed = |cause: &str| Err(guest_error(format!("cannot read {path}: {cause}")));
    let opened = shell.call("_open", &[path], Duration::ZERO).await?;
    match opened.word() {
        "ok" => {}
        "failed" => return failed(&format!("{}; check the path, and the console's user", opened.complaint()?)),
        "unreadable" => return failed("Permission denied; log in on the console as a user who may"),
        "irregular" => return failed("it is not a regular file; pack a directory with tar first"),
        _ => return Err(tool_failed()),
    }
    let mode = u32::from_str_radix(opened.field(1), 8).map_err(|_| tool_failed())?;
    // /proc and /sys have no blocks. Their files' sizes say nothing, and they may differ at each reading.
    let (size, is_stored) = (opened.number(2)?, opened.number(3)? > 0 || opened.number(4)? > 0);
    peer.send(Event::File(File { path: String::new(), mode, size })).await?;

    // A log may grow faster than a console can carry it.
    let (read_bytes, sha256) = fetch(shell, path, if is_stored { size } else { u64::MAX }, peer).await?;
    let checked_bytes = if is_stored { read_bytes } else { 0 };
    let after = shell.call("_check", &[&checked_bytes.to_string()], digest_time(checked_bytes)).await?.ok()?;
    let size_after = after.number(1)?;
    if (is_stored || size_after != size) && (read_bytes < size || size_after < read_bytes) {
        return failed(&format!("{SHRANK}; copy again"));
    }
    if is_stored && after.field(2) != sha256 {
        return failed("it was rewritten during the copy, so nothing was written; copy again");
    }
    Ok(Event::Sha256(sha256))
}

/// Returns the count and the digest of what it has passed on.
async fn fetch(shell: &mut Shell, path: &str, max_bytes: u64, peer: &Peer) -> Result<(u64, String), Error> {
    let (mut digest, mut read_bytes) = (Sha256::new(), 0);
    while read_bytes < max_bytes {
        let wanted = (max_bytes - read_bytes).min(shell.pace.block_bytes() as u64);
        let block = shell.ask("_get", &wanted.to_string()).await?.ok()?.bytes(1);
        let block = block.map_err(|_| guest_error(format!("cannot read {path}: it opens, but reading it fails")))?;
        if block.is_empty() {
            break;
        }
        digest.update(&block);
        read_bytes += block.len() as u64;
        peer.send(Event::Data(block.into())).await?;
    }
    Ok((read_bytes, hex(&digest.finalize())))
}
