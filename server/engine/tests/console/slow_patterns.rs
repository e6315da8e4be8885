//! Patterns that take long to scan hold up nobody, and never act on text that they have not caught up with.

use eve_iac_engine::*;

use crate::rig::*;

/// Each byte of [`noise`] takes it to a new state.
const SLOW: &str = "1[01]{200}!";

fn noise(bytes: usize) -> String {
    (0..bytes as u32 / 32).map(|n| format!("{:032b}", n.wrapping_mul(0x9E37_79B9))).collect()
}

/// A console at a prompt, on which each step of the clock is also only one step of scanning.
fn hurried(budget: usize) -> Rig {
    let mut rig = Rig::with(None, Budget::new(budget));
    rig.plays("R1#<<3000>>");
    rig.catches_up = false;
    rig
}

#[track_caller]
fn is_too_slow(outcome: Outcome, code: Code) {
    assert!(outcome.fails(code).0.fault.unwrap().message.contains(TOO_SLOW));
}

#[test]
fn an_exec_and_another_wait_pass_a_wait_that_is_behind() {
    let mut rig = hurried(1 << 30);
    rig.shows_at_once(&format!("\r\n{}1{}!\r\nR1#", noise(60_000), "0".repeat(200)));
    let slow = rig.call(Request::Wait(wait(SLOW)));
    let quick = rig.call(Request::Wait(wait("!")));
    (0..4).for_each(|_| rig.advance());
    assert!(rig.is_answered(quick));
    rig.still_works("R1#");
    assert!(!rig.is_answered(slow) && rig.console.is_behind());
    rig.catches_up = true;
    assert_eq!(rig.reply(slow).succeeded().0.rx_to, 3 + 2 + 60_000 + 202);
}

#[test]
fn a_wait_that_is_behind_misses_nothing_that_has_left_the_history() {
    let mut rig = hurried(1 << 30);
    let slow = rig.call(Request::Wait(wait(SLOW)));
    rig.shows_at_once(&format!("{}1{}!{}", noise(6400), "0".repeat(200), "-".repeat(3 * RING_BYTES)));
    assert!(!rig.is_answered(slow));
    rig.catches_up = true;
    rig.advance();
    assert_eq!(rig.reply(slow).succeeded().0.rx_to, 3 + 6400 + 202);
}

#[test]
fn a_wait_fails_once_the_budget_cannot_hold_what_it_has_not_scanned() {
    let mut rig = hurried(RING_BYTES);
    let slow = rig.call(Request::Wait(wait(SLOW)));
    rig.shows_at_once(&noise(3 * RING_BYTES));
    is_too_slow(rig.reply(slow), Code::WaitTimeout);
}

#[test]
fn a_wait_that_is_behind_ends_soon_after_its_timeout() {
    let mut rig = hurried(1 << 30);
    rig.shows_at_once(&noise(60_000));
    let slow = rig.call(Request::Wait(WaitRequest { timeout: ms(100), ..wait(SLOW) }));
    rig.now += ms(100);
    rig.advance();
    assert!(!rig.is_answered(slow));
    rig.now += OVERTIME;
    rig.advance();
    assert!(rig.is_answered(slow));
    is_too_slow(rig.reply(slow), Code::WaitTimeout);
}

#[test]
fn a_run_neither_answers_nor_skips_while_a_pattern_is_behind() {
    let mut rig = hurried(1 << 30);
    let answer = Answer { expect: Pattern::new("Sure").unwrap(), send: Keys::Raw("y".into()), max: 1 };
    let slow = Step { answers: vec![answer], optional: true, timeout: ms(100), ..step(SLOW, None) };
    let id = rig.call(run(vec![slow, step("", line("reload"))]));
    rig.shows_at_once(&format!("\r\nSure? {}", noise(60_000)));
    rig.now += ms(100) + OVERTIME;
    rig.advance();
    is_too_slow(rig.reply(id), Code::StepTimeout);
}

#[test]
fn only_a_search_that_cannot_be_cut_short_makes_a_console_costly() {
    let mut rig = hurried(1 << 30);
    rig.call(Request::Wait(wait(r"(?m)^(\S+) is up")));
    assert!(!rig.console.is_costly());
    let wide = rig.call(Request::Wait(wait("(?:a*){900}b")));
    assert!(rig.console.is_costly());
    rig.console.cancel(wide, rig.now);
    assert!(!rig.console.is_costly());
    rig.settings.prompt = Pattern::new("(?:a?){900}#").ok();
    rig.still_works("R1#");
    assert!(rig.console.is_costly(), "the last writer's prompt is tried on whatever comes");
}

#[test]
fn an_output_that_a_nodes_errors_cannot_be_tried_on_is_not_ok() {
    let mut rig = Rig::with(None, Budget::new(1 << 30));
    rig.plays("R1#<<3000>>");
    rig.settings.errors = vec![Pattern::new(&format!("1{}!|^E17", "[01]{999}".repeat(10))).unwrap()];

    let ordinary = "an ordinary line\r\n".repeat(1000);
    rig.asks("show a", &format!("{ordinary}E17 nein\r\nR1#")).complains("E17 nein");

    let reply = rig.asks("show b", &format!("{}\r\nE17 nein\r\nR1#", noise(60_000))).fails(Code::LimitExceeded).0;
    assert!(!reply.fault.unwrap().recoverable);
    assert!(matches!(reply.body, Body::Exec(executed) if executed.output.ends_with("E17 nein\n")));

    // Nor is it for a retry that wants only the start of the output.
    rig.exec(exec("clear c"), "<<=clear c\r>>clear c\r\n").fails(Code::CommandTimeout);
    rig.plays(&format!("{}\r\nE17 nein\r\nR1#", noise(60_000)));
    rig.exec(ExecRequest { max_output_bytes: 10, ..exec("clear c") }, "").fails(Code::LimitExceeded);
    rig.still_works("R1#");
}
