//! Any pattern is refused or compiles, and then scanning a text by characters finds what matching it whole does.

#![no_main]

use eve_iac_engine::{Pattern, Scanner};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (source, text) = input.split_once('\0').unwrap_or((input, "a1 R1#\n"));
    let Ok(pattern) = Pattern::new(source) else { return };
    let mut scanner = Scanner::new(&pattern);
    text.split("").for_each(|piece| _ = scanner.push(piece));
    let whole = pattern.find(text).map(|span| (span.end as u64, text[span].to_owned()));
    assert_eq!(scanner.found().map(|found| (found.end, found.text)), whole);
});
