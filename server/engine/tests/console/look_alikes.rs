//! What resembles a prompt, an echo or a refusal, and is not one.

use eve_iac_engine::*;

use crate::rig::*;

#[test]
fn a_question_stays_open_whatever_is_printed_after_it() {
    for later in ["\r\n", "\r\nem0: link down\r\n"] {
        at("R1#", |rig| {
            rig.asks("reload", "Proceed with reload? [confirm]").fails(Code::InputRequired);
            rig.plays(later).plays("<<2000>>").exec(exec("show a"), "").fails(Code::InputRequired);
            rig.plays("\r\nR1#<<2000>>").still_works("R1#");
        });
    }
}

#[test]
fn half_a_prompt_that_was_typed_at_cuts_no_output() {
    // The first output has shown that lines start with the prompt, or a whole prompt has come since.
    for (first, between) in [("a\r\n>>> b\r\n", false), ("a\r\n", true)] {
        let mut rig = Rig::new();
        rig.plays(">>> <<3000>>").asks("first()", &format!("{first}>>> ")).succeeded();
        let steps = vec![step("", line("one()")), step("1\\s+>>>", line("two()"))];
        let end = if between { "2\r\n>>> " } else { "2\r\n>>>" };
        rig.during(run(steps), &format!("<<=one()\r>>one()\r\n1\r\n>>><<=two()\r>>two()\r\n{end}")).succeeded();
        rig.plays("<<3000>>").asks("three()", "c\r\n>>><<20>> d\r\n>>> ").prints("c\n>>> d\n");
    }
}

#[test]
fn output_with_no_newline_is_not_a_flag_or_a_counter() {
    for text in ["200", "-1", "***", "1 2 3 ", "(none) ", "2024-03-01 10:00:01 up"] {
        at("root@box:~# ", |rig| {
            rig.asks("printf a", &format!("{text}root@box:~# ")).prints(text).ends_at("root@box:~#", Phase::Shell);
        });
    }
}

#[test]
fn the_line_is_erased_after_help_however_late_it_is_painted() {
    at("R1#", |rig| {
        let help = "<<=clear ?>>clear ?\r\n  arp\r\nR1#";
        rig.exec(exec("clear ?"), &format!("{help}<<300>>clear <<=\x15>>\r\x1b[KR1#")).prints("  arp\n");
        let id = rig.call(Request::Exec(exec("clear ?")));
        rig.plays(help).plays("<<=\x15>>").reply(id).prints("  arp\n");
    });
    at("u@router:~$ ", |rig| {
        let script = "<<=reboot ?>>reboot \r\n  at\r\nu@router:~$ reboot <<=\x15>>\r\x1b[Ku@router:~$ ";
        rig.exec(exec("reboot ?"), script).prints("  at\n");
    });
}

#[test]
fn a_continuation_is_no_prompt_in_any_phase() {
    for (prompt, command, continuation) in [
        ("box# ", "echo 'x", "> "),
        ("FW (a) # ", "set a \"x", "> "),
        ("R1(tcl)#", "foreach a {", "+>"),
        ("db=# ", "select 1", "db-# "),
        ("[a@R1] > ", "{", "{... "),
    ] {
        at(prompt, |rig| {
            rig.asks(command, continuation).fails(Code::InputRequired);
            rig.exec(exec("next"), "").fails(Code::InputRequired);
        });
    }
    at("u@box:~$ ", |rig| _ = rig.asks("exit", "> ").prints(""));
}

#[test]
fn nothing_is_typed_at_what_was_left_on_the_console() {
    for shown in [
        "login> ",
        "Your choice> ",
        "[a@R] > /system reboot",
        "(M4300) #reload",
        "u@h:~$ ./wipe",
        "R1#reload\r\n*Mar  1 00:00:07.435: %SYS-5-A: b\r\n",
        "Really scrub this flash? <y/N>\r\n",
    ] {
        each_way(|rig| assert!(!rig.plays(shown).exec(exec("show a"), "").executed().sent));
    }
}

#[test]
fn a_pause_on_a_doubtful_relative_is_not_the_end() {
    for (prompt, command, text) in [
        ("Switch#", "show switch", "Switch #"),
        ("sw1#", "verify a", "sw1 port #"),
        ("sw1#", "verify a", "sw1-backup>"),
        ("u@r1> ", "file show a", "u@r1# "),
        ("R1#", "SHOW run", "R1>"),
        ("root@box:~# ", "./run.sh", "root@box:/etc#"),
        ("=> ", "tftpboot", "Loading: #"),
    ] {
        at(prompt, |rig| _ = rig.asks(command, &format!("{text}<<600>>2\r\n{prompt}")).prints(&format!("{text}2\n")));
    }
}

#[test]
fn a_quoted_refusal_a_counter_and_a_pager_that_was_asked_for_cause_nothing() {
    at("R1>", |rig| _ = rig.asks("show logging", "a\r\n% Invalid input detected\r\nb\r\nR1>").succeeded());
    at("R1#", |rig| _ = rig.asks("show a", "Invalid input packets: 12\r\n  Error: none\r\nR1#").complains(""));
    at("box# ", |rig| _ = rig.asks("more a", "a\r\n--More--<<= >>\r\x1b[Kb\r\nbox# ").prints("a\nb\n"));
}

#[test]
fn a_line_that_is_painted_again_after_a_message_is_still_the_echo() {
    at("R1#", |rig| {
        // Whoever follows has had the message by the time that the line is painted again.
        rig.follows = false;
        rig.asks("a b", "*Mar  1 00:00:07.435: %SYS-5-A: b\r\nR1#a b\r\nup\r\nR1#").prints("up\n");
    });
}

#[test]
fn with_no_echo_an_answer_may_start_like_its_command() {
    at("ctl> ", |rig| _ = rig.sends("power on", "power\r\nok\r\nctl> ").prints("power\nok\n"));
}

#[test]
fn a_line_that_starts_like_a_short_prompt_is_output() {
    for prompt in ["# ", "$ ", ">", "% "] {
        at(prompt, |rig| {
            let output = format!("a\r\n{prompt}<<80>>one\r\n{prompt}<<800>>two\r\n{prompt}");
            rig.asks("cat a", &output).prints(&format!("a\n{prompt}one\n{prompt}two\n"));
            rig.asks("cat b", &format!("{prompt}<<250>>three\r\n{prompt}")).prints(&format!("{prompt}three\n"));
        });
    }
}

#[test]
fn a_short_prompt_is_not_the_tail_of_a_longer_one() {
    at("# ", |rig| _ = rig.asks("bash", "root@box:~# ").prints("").ends_at("root@box:~#", Phase::Shell));
}

#[test]
fn lines_above_a_prompt_that_belong_to_it_are_not_output() {
    at("\r\n[edit]\r\nu@r1# ", |rig| {
        rig.asks("edit system", "\r\n[edit system]\r\nu@r1# ").prints("");
    });
    at("\r\n[/]\r\nA:u@r1# ", |rig| {
        rig.asks("show", "\r\n[show]\r\nA:u@r1# ").prints("");
        rig.asks("version", "TiMOS\r\n\r\n[show]\r\nA:u@r1# ").prints("TiMOS\n");
    });
}
