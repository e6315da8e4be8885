//! Any device, callers and person, in any order: every call is answered once and in time, and a command is sent again
//! only after an escalation.

#![no_main]

use std::collections::HashSet;
use std::time::{Duration, Instant};

use eve_iac_engine::*;
use eve_iac_fuzz::{call, console};
use libfuzzer_sys::arbitrary::{self, Arbitrary};

const TEXTS: &[&str] = &[
    "R1#",
    "R1>",
    "R1(config)#",
    "u@box:~$ ",
    "\r\n",
    " --More-- ",
    "Password: ",
    "login: ",
    "Sure? [confirm]",
    "% Invalid input detected\r\n",
    "*Mar  1 00:00:07.435: %SYS-5-A: b\r\n",
    "Press RETURN to get started!\r\n",
    "Restarting system\r\n",
    "[edit]\r\n",
    "\x1b[6n",
    "\x1b[A",
    "\r\x1b[K",
    "> ",
    "\x1b[?1049h\x1b[9;9H",
];
const AWAITED: &[&str] = &["#", r"(?m)^(\w+)[#>]$", r"\d+", "never"];
const TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Arbitrary, Debug)]
enum Action<'a> {
    Shows(u8),
    Prints(&'a [u8]),
    Echoes,
    Pause(u8),
    Exec { interrupt: bool, help: bool, paced: bool },
    Run(u8),
    Wait(u8),
    Ready(bool),
    Keys(&'a [u8]),
    Cancel(u8),
    Redial,
    Resize(u8, u8),
    Screen,
}

fn steps(kind: u8) -> Vec<Step> {
    let expect = Pattern::new("#").ok();
    let send = match kind % 4 {
        0 => Keys::Line("a".into()),
        1 => Keys::Secret("hush".into()),
        2 => Keys::Lines(["banner motd ^", "a", "^", "b"].map(str::to_owned).into()),
        _ => Keys::Raw("\x03".into()),
    };
    vec![Step { expect, send: Some(send), timeout: TIMEOUT / 2, optional: kind > 127, ..Step::default() }]
}

libfuzzer_sys::fuzz_target!(|actions: Vec<Action>| {
    let mut now = Instant::now();
    let (mut console, mut typed, mut echoed, mut waiting) = (console(Wire::Bytes, now), Vec::new(), 0, HashSet::new());
    let secret = || Some("hush".into());
    let settings =
        Settings { username: Some("u".into()), password: secret(), enable_password: secret(), ..Settings::default() };
    let attach =
        WatchRequest { after_seq: None, max_bytes: None, attach: Some(Mode::Interact), patient: false, size: None };
    console.submit(0, call(Request::Watch(attach), settings.clone()), now);
    let count = actions.len() as u64;
    for (id, action) in (1..).zip(actions.into_iter().chain([Action::Pause(255)])) {
        let (mut settings, mut request, mut until) = (settings.clone(), None, now);
        match action {
            Action::Shows(text) => console.receive(TEXTS[usize::from(text) % TEXTS.len()].as_bytes(), now),
            Action::Prints(bytes) => console.receive(bytes, now),
            Action::Echoes => console.receive(&typed[std::mem::replace(&mut echoed, typed.len())..], now),
            Action::Pause(length) => until += Duration::from_micros(u64::from(length).pow(3)),
            Action::Exec { interrupt, help, paced } => {
                settings.pacing = if paced { Pacing::Echo } else { Pacing::None };
                let command = format!("\u{e9}{id}\u{e9}{}", if help { " ?" } else { "" });
                request = Some(Request::Exec(ExecRequest {
                    command,
                    timeout: TIMEOUT,
                    interrupt,
                    raw: help,
                    max_output_bytes: 64,
                    follow: paced && !help,
                    ..ExecRequest::default()
                }));
            }
            Action::Run(kind) => {
                request =
                    Some(Request::Run(RunRequest { steps: steps(kind), timeout: Some(TIMEOUT), only_if_cued: false }))
            }
            Action::Wait(kind) => {
                let pattern = Pattern::new(AWAITED[usize::from(kind) % AWAITED.len()]).expect("a valid pattern");
                let (from, raw) = ((kind > 63).then_some(u64::from(kind) / 128), kind % 2 == 0);
                request = Some(Request::Wait(WaitRequest { pattern, timeout: TIMEOUT, from, raw, observe: !raw }));
                // So little that every reader is behind for most of the time.
                console.effort = 1 + usize::from(kind);
            }
            Action::Ready(after_reboot) => {
                request = Some(Request::Ready(ReadyRequest { timeout: TIMEOUT, enter: true, after_reboot }))
            }
            Action::Keys(keys) => console.press(0, &keys.iter().map(|key| key & 0x7f).collect::<Vec<_>>(), now),
            Action::Cancel(other) => console.cancel(u64::from(other).max(1), now),
            Action::Resize(columns, rows) => {
                console.resize(0, Size { columns: u16::from(columns) + 1, rows: u16::from(rows) + 1 });
                console.redraw(0, now);
            }
            Action::Screen => request = Some(Request::Screen),
            Action::Redial => {
                console.disconnected(now);
                console.connected(Wire::Bytes, now);
            }
        }
        if let Some(request) = request {
            waiting.insert(id);
            console.submit(id, call(request, settings), now);
        }
        loop {
            console.advance(true, now);
            typed.extend(console.take_outgoing());
            console.take_events();
            console.take_replies().iter().for_each(|(id, _)| assert!(waiting.remove(id), "answered twice"));
            if now >= until {
                break;
            }
            let due = if console.is_behind() { now } else { console.due().unwrap_or(until) };
            now = due.max(now + Duration::from_millis(1)).min(until);
        }
    }
    assert_eq!(waiting, HashSet::new());
    let typed = String::from_utf8_lossy(&typed);
    let most = 1 + usize::from(typed.contains("enable\r"));
    (1..=count).for_each(|id| assert!(typed.matches(&format!("\u{e9}{id}\u{e9}")).count() <= most, "sent twice"));
});
