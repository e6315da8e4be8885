//! Files in and out. Both run on a thread that has the caller's identity, and block.

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use base16ct::lower::encode_string as hex;
use eve_iac_guest_protocol::{Event, FRAME_BYTES, File, Order, SHRANK, has_shrunk};
use sha2::{Digest, Sha256};
use tokio::runtime::Handle;

use crate::call::{Events, Orders, Outcome};
use crate::system;

/// The file takes its name only when it is whole, checked and on the disk.
pub fn write(file: &File, mut orders: Orders, events: &Events) -> Outcome {
    let (runtime, path) = (Handle::current(), Path::new(&file.path));
    let failed = |error| explain("write", &file.path, &error);
    // Renaming would replace a device, and would find out about a directory only after the whole copy.
    let existing = path.metadata().ok();
    if !system::names_a_file(&file.path) || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(format!("{} is a directory or a device; give the path of the file itself", file.path));
    }
    if existing.is_none() && path.is_symlink() {
        return Err(format!("{} is a link that cannot be followed; remove it, or name its target", file.path));
    }
    // A link stays a link.
    let path = &if existing.is_some() { path.canonicalize().map_err(failed)? } else { path.to_owned() };
    let folder = path.parent().unwrap_or(path);
    let mut partial = tempfile::Builder::new().prefix(".eve-iac-").make_in(folder, system::create).map_err(failed)?;
    if existing.is_some() {
        system::inherit_access(path, &partial).map_err(failed)?;
    }
    runtime.block_on(events.send(Event::Started(())))?;
    let mut digest = Sha256::new();
    let expected = loop {
        match runtime.block_on(orders.next()) {
            Some(Order::Data(data)) => {
                digest.update(&data);
                partial.as_file_mut().write_all(&data).map_err(failed)?;
            }
            Some(Order::Sha256(expected)) => break expected,
            _ => return Err("the copy ended before its checksum, and nothing was written; copy again".to_owned()),
        }
    };
    if hex(&digest.finalize()) != expected {
        return Err("the data does not match its checksum, and nothing was written; copy again".to_owned());
    }
    system::set_mode(partial.as_file(), file.mode).and_then(|()| partial.as_file().sync_all()).map_err(failed)?;
    // The library's own way takes no long path on Windows, and replaces no file that is being read.
    system::rename(partial.path(), path).map_err(failed)?;
    runtime.block_on(events.send(Event::Sha256(expected)))
}

pub fn read(path: String, events: &Events) -> Outcome {
    let runtime = Handle::current();
    let failed = |error| explain("read", &path, &error);
    if !system::names_a_file(&path) || !Path::new(&path).metadata().map_err(failed)?.is_file() {
        return Err(format!("{path} is not a regular file; pack a directory with tar first"));
    }
    let source = system::open_without_waiting(&path).map_err(failed)?;
    let metadata = source.metadata().map_err(failed)?;
    let header = File { path: String::new(), mode: system::mode(&metadata), size: metadata.len() };
    runtime.block_on(events.send(Event::File(header)))?;
    let (mut digest, mut read_bytes) = (Sha256::new(), 0);
    loop {
        let mut data = Vec::with_capacity(FRAME_BYTES as usize);
        if (&source).take(FRAME_BYTES.into()).read_to_end(&mut data).map_err(failed)? == 0 {
            break;
        }
        read_bytes += data.len() as u64;
        digest.update(&data);
        runtime.block_on(events.send(Event::Data(data.into())))?;
    }
    if has_shrunk(&metadata, &source.metadata().map_err(failed)?, read_bytes) {
        return Err(format!("cannot read {path}: {SHRANK}; copy it again"));
    }
    runtime.block_on(events.send(Event::Sha256(hex(&digest.finalize()))))
}

fn explain(verb: &str, path: &str, error: &io::Error) -> String {
    let advice = match error.kind() {
        ErrorKind::NotFound if verb == "write" => "make its folder first",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space; any old file is as it was",
        ErrorKind::ResourceBusy => "a mounted file cannot be replaced, so copy beside it and overwrite it with cp",
        ErrorKind::PermissionDenied if verb == "write" && cfg!(windows) => {
            "check that it is neither in use nor read-only, and that this login may write to its folder"
        }
        ErrorKind::PermissionDenied if verb == "write" => "use a login that may write to its folder",
        ErrorKind::PermissionDenied => "use a login that may",
        _ => "check the path",
    };
    // The temporary file's name, which its library adds, would only confuse.
    let cause = error.to_string();
    format!("cannot {verb} {path}: {}; {advice}", cause.split(" at path ").next().unwrap_or_default())
}
