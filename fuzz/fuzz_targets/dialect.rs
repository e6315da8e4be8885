//! Any dialect file is refused with its name, or loads; and then a console that is read with it answers its calls.

#![no_main]

use std::time::{Duration, Instant};

use eve_iac_engine::*;
use eve_iac_fuzz::{call, console_with};

const TIMEOUT: Duration = Duration::from_secs(5);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let dialects = match Dialects::with_files(&[("own.yaml".to_owned(), text.to_owned())]) {
        Ok(dialects) => dialects,
        Err(error) => return assert!(error.to_string().contains("own.yaml"), "{error}"),
    };
    let dialect = text.lines().find_map(|line| line.strip_prefix("name: ")).map(str::to_owned);
    let mut now = Instant::now();
    let mut console = console_with(dialects, Wire::Bytes, now);
    let work = ConfigWork::Push { source: "a\n b\n".into(), allowed: Vec::new(), save: true };
    let push = Request::Config(ConfigRequest { work, timeout: TIMEOUT, line_timeout: TIMEOUT });
    console.submit(0, call(push, Settings { dialect, ..Settings::default() }), now);
    // The file's own lines hold its sample prompts, pagers and errors.
    let mut lines = text.lines().map(|line| line.trim_matches([' ', '-', '"', '\'']));
    let end = now + 100 * TIMEOUT;
    while console.take_replies().is_empty() {
        assert!(now < end, "no reply came");
        let echo = console.take_outgoing();
        console.receive(&echo, now);
        console.receive(lines.next().map(|line| format!("\r\n{line}")).unwrap_or_default().as_bytes(), now);
        now += Duration::from_millis(250);
        console.advance(true, now);
    }
});
