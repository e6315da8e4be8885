//! Lines, answers, optional steps, BREAK and getting ready.

use eve_iac_engine::*;

use crate::rig::*;

const CONFIG: &str = "R1(config)#";

fn lines(text: &str) -> Request {
    run(vec![step("", Some(Keys::Lines(text.lines().map(str::to_owned).collect())))])
}

fn answer(expect: &str, send: &str, max: u32) -> Answer {
    Answer { expect: Pattern::new(expect).unwrap(), send: Keys::Line(send.to_owned()), max }
}

fn ready(after_reboot: bool) -> Request {
    Request::Ready(ReadyRequest { timeout: ms(100_000), enter: true, after_reboot })
}

#[test]
fn each_line_waits_for_its_prompt_and_nothing_follows_a_rejected_one() {
    at(CONFIG, |rig| {
        let script = format!("<<=a\r>>a\r\n<<5000>>done\r\n{CONFIG}<<= b\r>> b\r\n% Incomplete command.\r\n{CONFIG}");
        let ran = rig.during(lines("a\n\n! note\n\tb\nc"), &script).fails(Code::DeviceError).ran();
        let step = &ran.steps[0];
        assert_eq!((step.failed_line, &*step.device_error), (4, "% Incomplete command."));
        assert_eq!(step.found.output, "done\n% Incomplete command.\n");
    });
}

#[test]
fn lines_wake_a_console_as_an_exec_does_but_never_between_two_lines() {
    for shown in ["", "Press RETURN to get started!\r\n"] {
        each_way(|rig| {
            let script = format!("<<=\r>>\r\n{CONFIG}<<=a\r>>a\r\n{CONFIG}");
            rig.plays(shown).during(lines("a"), &script).succeeded();
        });
    }
    at(CONFIG, |rig| {
        rig.during(lines("a\nb"), "<<=a\r>>a\r\nPress RETURN to get started!\r\n").fails(Code::Interrupted);
    });
}

#[test]
fn a_banners_lines_wait_for_their_echo() {
    for (opener, says, closer) in [("banner motd ^C", "Enter TEXT message.\r\n", "^C"), ("banner motd", "", "EOF")] {
        at(CONFIG, |rig| {
            let body = "<<=! why?>><<900>>! why?<<=\r>>\r\n<<=\r>>\r\n<<=% Invalid input\r>>% Invalid input\r\n";
            let script = format!(
                "<<={opener}\r>>{opener}\r\n{says}{body}<<={closer}\r>>{closer}\r\n<<900>>{CONFIG}<<=a\r>>a\r\n{CONFIG}"
            );
            rig.during(lines(&format!("{opener}\n! why?\n\n% Invalid input\n{closer}\na")), &script).succeeded();
        });
    }
}

#[test]
fn a_banner_of_one_line_and_one_that_is_never_closed() {
    at(CONFIG, |rig| {
        let script =
            format!("<<=banner motd Hi\r>>banner motd Hi\r\n<<300>>{CONFIG}<<=a\r>>a\r\nERROR: no\r\n{CONFIG}");
        rig.during(lines("banner motd Hi\na\nb"), &script).fails(Code::DeviceError);
        rig.during(lines("banner motd #"), "<<=banner motd #\r>>banner motd #\r\n").fails(Code::InputRequired);
    });
}

#[test]
fn a_line_that_only_brought_help_is_a_failure() {
    at(CONFIG, |rig| {
        let script = format!("<<=a b?>>a b?\r\nLINE\r\n{CONFIG}a b<<=\x15>>\r\x1b[K{CONFIG}");
        rig.during(lines("a b?\nc"), &script).fails(Code::InvalidArgument);
    });
}

#[test]
fn a_shells_continuation_takes_the_next_line() {
    at("/ # ", |rig| {
        let script = "<<=if a\r>>if a\r\n> <<=then b; fi\r>>then b; fi\r\nup\r\n/ # ";
        assert_eq!(rig.during(lines("if a\nthen b; fi"), script).succeeded().ran().steps[0].found.output, "up\n");
    });
}

#[test]
fn lines_are_never_typed_into_a_question() {
    at(CONFIG, |rig| {
        rig.during(lines("no user a\nyes"), "<<=no user a\r>>no user a\r\nSure? [confirm]").fails(Code::InputRequired);
        rig.during(lines("yes"), "").fails(Code::InputRequired);
    });
}

#[test]
fn answers_come_in_any_order_and_no_more_often_than_their_max() {
    let first_boot = || {
        let answers = vec![answer(r"dialog\? ", "no", 2), answer(r"autoinstall\? ", "yes", 1)];
        run(vec![Step { answers, ..step("Router>", None) }])
    };
    each_way(|rig| {
        let script = "autoinstall? <<=yes\r>>yes\r\ndialog? <<=no\r>>no\r\ndialog? <<=no\r>>no\r\nRouter>";
        assert_eq!(rig.during(first_boot(), script).succeeded().ran().steps[0].answered, 3);
    });
    each_way(|rig| _ = rig.during(first_boot(), "autoinstall? <<=yes\r>>\r\nautoinstall? ").fails(Code::StepTimeout));
    at("dialog? \r\ntimed out\r\nRouter>", |rig| _ = rig.during(first_boot(), "").succeeded());
}

#[test]
fn an_optional_step_that_times_out_is_skipped() {
    at("R1#", |rig| {
        let steps = vec![Step { optional: true, ..step("dialog", line("no")) }, step("R1#", line("a"))];
        let ran = rig.during(run(steps), "<<9000>><<=a\r>>a\r\nR1#").succeeded().ran();
        assert_eq!(ran.steps.iter().map(|step| step.skipped).collect::<Vec<_>>(), [true, false]);
    });
}

#[test]
fn a_break_is_refused_before_anything_is_sent_where_there_is_none() {
    let steps = || run(vec![step("", line("a")), step("", Some(Keys::Break))]);
    let mut rig = Rig::new();
    rig.plays("R1#").during(steps(), "").fails(Code::Unsupported);
    rig.console.connected(Wire::BytesAndBreak, rig.now);
    rig.during(steps(), "<<=a\r>>").succeeded();
    assert!(rig.console.take_break());
}

#[test]
fn ready_wakes_behind_an_observer_and_tries_again() {
    each_way(|rig| {
        rig.open(Mode::Observe);
        rig.during(ready(false), "<<4900>><<=\r>><<29000>><<=\r>>\r\nR1#")
            .succeeded()
            .ends_at("R1#", Phase::Privileged);
    });
}

#[test]
fn after_a_reboot_the_old_prompt_does_not_count() {
    at("box# ", |rig| {
        let id = rig.call(ready(true));
        rig.asks("reboot", "box# ").succeeded();
        rig.plays("\r\nThe system is going down NOW!\r\nbox# <<4000>>");
        assert!(!rig.is_answered(id));
        rig.plays("\r\n[    0.000000] Linux version 6.1\r\nbox# ").reply(id).succeeded();
        rig.during(ready(true), "").fails(Code::NoPrompt);
    });
}

#[test]
fn a_reboot_that_is_over_before_the_call_counts() {
    at("box# ", |rig| {
        rig.asks("reboot", "box# ").succeeded();
        rig.plays("\r\nBooting the kernel\r\nbox# <<2000>>").during(ready(true), "").succeeded();
    });
}

#[test]
fn a_banner_that_is_slowly_rejected_gets_no_body() {
    for answer in ["<<5500>>Command authorization failed.\r\n", "% Invalid input detected\r\n<<8000>>"] {
        at(CONFIG, |rig| {
            let script = format!("<<=banner motd #\r>>banner motd #\r\n{answer}{CONFIG}");
            rig.during(lines("banner motd #\nno ip routing\n#"), &script).fails(Code::DeviceError);
        });
    }
}

#[test]
fn an_old_question_is_not_answered_into_a_new_one() {
    let steps = || run(vec![Step { answers: vec![answer("dialog", "yes", 1)], ..step("Router>", None) }]);
    at("dialog? [yes/no]: no\r\n\r\nErase all files? [confirm]", |rig| {
        rig.during(steps(), "<<5000>>\r\ndialog<<=yes\r>>\r\nRouter>").succeeded();
    });
    at("dialog? [yes/no]: \r\nsome noise\r\n", |rig| _ = rig.during(steps(), "<<=yes\r>>\r\nRouter>").succeeded());
}

#[test]
fn a_boots_words_in_a_commands_output_are_no_reboot() {
    at("box# ", |rig| {
        rig.asks("modprobe a; reboot", "Loading module a\r\nbox# ").succeeded();
        rig.during(ready(true), "").fails(Code::NoPrompt);
        rig.asks("dmesg; reboot", "[    0.000000] Linux version 6.1\r\nbox# ").succeeded();
        rig.during(ready(true), "").fails(Code::NoPrompt);
        rig.asks("reset", "U-Boot 2023.01\r\nbox# ").succeeded();
        rig.during(ready(true), "").succeeded();
    });
}

#[test]
fn only_keys_that_went_to_a_prompt_are_in_the_clear() {
    at("box# ", |rig| {
        let steps = vec![step("", line("su")), step("word: ", None), step("", line("hush"))];
        let ran = rig.during(run(steps), "<<=su\r>>su\r\nPassword: <<=hush\r>>\r\nbox# ").succeeded().ran();
        assert_eq!(ran.steps.iter().map(|step| step.in_the_clear).collect::<Vec<_>>(), [true, false, false]);
    });
}
