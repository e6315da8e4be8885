//! A line gets its Enter only when the device is seen to have got it.

use eve_iac_engine::*;

use crate::rig::*;

const CONFIG: &str = "R1(config)#";
const LINE: &str = "no vlan 120";

/// A console that has shown that it echoes.
fn at_config(test: impl Fn(&mut Rig)) {
    at(CONFIG, |rig| {
        rig.still_works(CONFIG);
        test(rig);
    });
}

fn wiped(text: &str) -> String {
    "\x08 \x08".repeat(text.len())
}

fn key_by_key(text: &str) -> String {
    text.chars().map(|key| format!("<<={key}>>{key}")).collect()
}

#[test]
fn a_damaged_line_is_erased_and_typed_again_key_by_key() {
    for echo in ["no vlan 10", "o vlan 120", "no vlan 12", "novlan 120", "no vlan 1220", "no vlan 130", "no vlan 1200"]
    {
        at_config(|rig| {
            // A key too many comes in the same read as the rest, or Enter would rightly have gone before it.
            let id = rig.call(Request::Exec(exec(LINE)));
            rig.plays(&format!("<<={LINE}>>")).shows_at_once(echo);
            rig.plays(&format!("<<=\x15>>{}{}<<=\r>>\r\n{CONFIG}", wiped(echo), key_by_key(LINE)));
            rig.reply(id).prints("");
            rig.still_works(CONFIG);
        });
    }
}

#[test]
fn a_line_that_is_damaged_twice_is_erased_and_not_run() {
    at_config(|rig| {
        let damaged = format!("no vlan 10<<=\x15>>{}", wiped("no vlan 10"));
        let again = format!("{}<<=2>><<=0>>0<<=\x15>>{}", key_by_key("no vlan 1"), wiped("no vlan 10"));
        let outcome = rig.exec(exec(LINE), &format!("<<={LINE}>>{damaged}{again}")).fails(Code::EchoMismatch);
        assert!(!outcome.executed().sent && outcome.0.fault.as_ref().unwrap().recoverable);
        rig.still_works(CONFIG);
    });
}

#[test]
fn an_erasing_key_that_does_nothing_is_followed_by_a_stronger_one() {
    at_config(|rig| {
        let backspaces = "\x08".repeat(CONFIG.len() + "no vlan 10".len());
        let erased = format!("<<=\x15>><<={backspaces}>>{}", wiped("no vlan 10"));
        let script = format!("<<={LINE}>>no vlan 10{erased}{}<<=\r>>\r\n{CONFIG}", key_by_key(LINE));
        rig.exec(exec(LINE), &script).prints("");
    });
}

#[test]
fn a_line_is_not_typed_again_at_another_prompt() {
    at("R1#", |rig| {
        rig.asks("configure", CONFIG).succeeded();
        let backspaces = "\x08".repeat(CONFIG.len() + "no vlan 10".len());
        let script = format!("<<={LINE}>>no vlan 10<<=\x15>><<={backspaces}>><<=\x03>>\r\nR1#");
        assert!(!rig.exec(exec(LINE), &script).fails(Code::EchoMismatch).executed().sent);
    });
}

#[test]
fn the_repeat_at_a_wrap_does_not_stand_in_for_a_lost_key() {
    let start = format!("echo {}1", "a".repeat(66));
    let line = format!("{start}1 and the rest");
    at("u@box:~$ ", |rig| {
        rig.still_works("u@box:~$ ");
        // Readline shows the first key of a row twice, so these rows add up to the line although a `1` is lost.
        rig.call(Request::Exec(exec(&line)));
        rig.plays(&format!("<<={line}>>{start}\r1 and the rest<<=\x15>>"));
    });
    at("u@box:~$ ", |rig| {
        for echo in [format!("{start}\r11 and the rest"), format!("{start} \r1 and the rest")] {
            rig.echoes(&line, &echo, "\r\nup\r\nu@box:~$ ").prints("up\n");
        }
    });
}

#[test]
fn the_late_end_of_a_wrap_is_not_the_answer_to_a_lost_key() {
    let (start, rest) = (format!("echo {}", "ab".repeat(33)), "0 and the rest");
    let long = format!("{start}1{rest}");
    for late in [" \r", "\r"] {
        at("u@box:~$ ", |rig| {
            rig.still_works("u@box:~$ ");
            let first_try = format!("<<={long}>>{}<<=\x15>>\r\x1b[Ku@box:~$ ", &long[1..]);
            let again = format!("{}<<=1>>{late}{}<<=\x15>>", key_by_key(&start), key_by_key(rest));
            rig.call(Request::Exec(exec(&long)));
            rig.plays(&format!("{first_try}{again}"));
        });
    }
}

#[test]
fn keys_before_a_fresh_prompt_are_no_part_of_the_line() {
    // A late abort makes the shell drop what it has read so far.
    for between in ["", "#", "ore"] {
        at("u@box % ", |rig| {
            rig.still_works("u@box % ");
            rig.call(Request::Exec(exec("m tidy up")));
            rig.plays(&format!("<<=m tidy up>>m\r\n{between}\r\nu@box %  tidy up<<=\x15>>"));
        });
    }
}

#[test]
fn the_prompts_last_blank_may_come_after_the_keys() {
    let long = format!("echo {} and the rest", "ab".repeat(40));
    let (start, rest) = long.split_at(71);
    let mut rig = Rig::new();
    rig.plays("u@box:~$ <<3000>>").still_works("u@box:~$ ");
    let steps = vec![step("", line("date")), step(r"\$", line(&long))];
    let echo = format!(" {start}{}\r{rest}", &rest[..1]);
    let script = format!("<<=date\r>>date\r\nu@box:~$<<={long}>>{echo}<<=\r>>\r\nu@box:~$ ");
    rig.during(run(steps), &script).succeeded();
}

#[test]
fn a_log_message_inside_the_echo_is_no_damage() {
    at_config(|rig| {
        rig.echoes(LINE, "no vl\r\n*Mar  1 00:00:07.435: %SYS-5-A: b\r\nan 120", &format!("\r\n{CONFIG}")).succeeded();
    });
}

#[test]
fn a_console_that_has_echoed_gets_no_enter_for_a_line_that_it_does_not_show() {
    at_config(|rig| {
        let outcome = rig.exec(exec(LINE), &format!("<<={LINE}>><<=\x15>><<={LINE}\x15>>"));
        assert!(!outcome.fails(Code::EchoMismatch).executed().sent);
    });
}

#[test]
fn damage_that_shows_only_after_enter_is_reported_and_not_recoverable() {
    at(CONFIG, |rig| {
        rig.exec(exec("vlan 120"), &format!("<<=vlan 120>><<=\r>>vlan 120\r\n{CONFIG}")).prints("");
        let outcome = rig.exec(exec(LINE), &format!("<<={LINE}>><<=\r>>no vlan 10\r\n{CONFIG}"));
        let outcome = outcome.fails(Code::EchoMismatch);
        assert!(outcome.executed().sent && !outcome.0.fault.as_ref().unwrap().recoverable);
    });
}

#[test]
fn a_console_that_shows_no_keys_is_soon_not_waited_for() {
    let mut rig = Rig::new();
    rig.plays("ctl> <<3000>>");
    let began = rig.now;
    for _ in 0..100 {
        rig.sends("status", "running\r\nctl> ").prints("running\n");
    }
    assert!(rig.now - began < ms(2500), "{:?}", rig.now - began);
}

#[test]
fn an_exact_echo_and_a_known_prompt_cost_no_time() {
    let mut rig = Rig::new();
    rig.plays("R1#<<3000>>").still_works("R1#");
    let began = rig.now;
    rig.still_works("R1#");
    assert_eq!(rig.now, began);
}

#[test]
fn a_push_stops_at_a_line_that_could_not_be_typed() {
    at_config(|rig| {
        let steps = vec![step("", Some(Keys::Lines(vec!["ab".into(), "shutdown".into()])))];
        let script = "<<=ab>>b<<=\x15>>\x08 \x08<<=a>><<=b>>b<<=\x15>>\x08 \x08";
        let ran = rig.during(run(steps), script).fails(Code::EchoMismatch).ran();
        assert_eq!((ran.steps[0].failed_line, ran.steps[0].sent), (1, false));
    });
}

#[test]
fn a_line_that_a_terminal_driver_would_cut_is_not_run() {
    let line = format!("echo {}", "x".repeat(4091));
    let mut rig = Rig::new();
    rig.plays("$ <<3000>>").still_works("$ ");
    let script = format!("<<={line}>>{line}<<=\x15>>{}", wiped(&line));
    assert!(!rig.exec(exec(&line), &script).fails(Code::InvalidArgument).executed().sent);
    rig.asks(&line[..4095], "x\r\n$ ").prints("x\n");
}

#[test]
fn a_connection_that_drops_before_enter_has_run_nothing() {
    at_config(|rig| {
        let id = rig.call(Request::Exec(exec(LINE)));
        rig.plays(&format!("<<={LINE}>>no v")).redial();
        let outcome = rig.reply(id).fails(Code::ConnectionLost);
        assert!(!outcome.executed().sent && outcome.0.fault.as_ref().unwrap().recoverable);
    });
}
