//! However a Telnet stream is split, it gives the same data and the same replies, and never more than it was sent.

#![no_main]

use std::time::Instant;

use eve_iac_engine::*;
use eve_iac_fuzz::{call, console};

fn decoded(bytes: &[u8], read: usize) -> (Vec<u8>, Vec<u8>) {
    let now = Instant::now();
    let mut console = console(Wire::Telnet, now);
    bytes.chunks(read).for_each(|read| console.receive(read, now));
    console.submit(0, call(Request::History { max_bytes: RING_BYTES, after_seq: None }, Settings::default()), now);
    let Some((_, Reply { body: Body::History(history), .. })) = console.take_replies().pop() else {
        panic!("no history")
    };
    (history.data, console.take_outgoing())
}

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8])| {
    let (read, bytes) = input;
    let whole = decoded(bytes, usize::MAX);
    assert_eq!(whole, decoded(bytes, usize::from(read) + 1));
    assert!(whole.0.len() + whole.1.len() <= bytes.len());
});
