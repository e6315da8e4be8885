//! No control survives rendering, and the terminal filter's result is stable and independent of the reads.

#![no_main]

use eve_iac_engine::{Filter, render};

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8])| {
    let (read, bytes) = input;
    assert!(!render(bytes).contains(|character: char| character.is_control() && !"\n\t".contains(character)));
    let (whole, mut filter) = (Filter::default().drawing(bytes), Filter::default());
    assert_eq!(whole, bytes.chunks(usize::from(read) + 1).flat_map(|read| filter.drawing(read)).collect::<Vec<_>>());
    assert_eq!(whole, Filter::default().drawing(&whole));
});
