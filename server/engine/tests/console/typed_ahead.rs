//! Every Enter and abort key is accounted for before a command starts.

use eve_iac_engine::*;

use crate::rig::*;

/// Types a line as a person, and while that runs, `ahead`. The terminal echoes both at once.
fn types_ahead(rig: &mut Rig, running: &str, ahead: &str) {
    let person = rig.attach(Mode::Interact);
    rig.press(person, &format!("{running}\r")).plays(&format!("<<={running}\r>>{running}\r\n<<50>>"));
    rig.press(person, ahead).plays(&format!("<<={ahead}>>{}", ahead.replace('\r', "\r\n")));
}

#[test]
fn a_shell_with_no_line_editor_runs_the_line_after_its_prompt() {
    // After a short prompt, `late` makes a line that may as well be a comment in the first command's output.
    for (prompt, is_guess) in [("$ ", true), ("# ", true), ("box$ ", false)] {
        at(prompt, |rig| {
            rig.still_works(prompt);
            types_ahead(rig, "sleep 1", "slow\r");
            let script = format!("<<1000>>{prompt}<<4000>>late\r\n{prompt}<<=id\r>>id\r\n0\r\n{prompt}");
            assert_eq!(rig.exec(exec("id"), &script).prints("0\n").executed().prompt_guessed, is_guess);
        });
    }
}

#[test]
fn a_line_editor_shows_the_line_again() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        rig.press(person, "ping a\r").plays("<<=ping a\r>>ping a\r\n");
        rig.press(person, "show b\r").plays("<<=show b\r>>");
        let script = "!!!\r\nR1#<<900>>show b\r\n<<5000>>b\r\nR1#<<=show c\r>>show c\r\nc\r\nR1#";
        rig.exec(exec("show c"), script).prints("c\n");
    });
}

#[test]
fn a_line_that_a_program_is_known_to_read_owes_no_prompt() {
    at("$ ", |rig| {
        types_ahead(rig, "read name", "core1\r");
        let request = ExecRequest { timeout: ms(3000), ..exec("id") };
        assert!(!rig.exec(request, "$ <<=id\r>>id\r\n0\r\n$ ").prints("0\n").executed().prompt_guessed);
    });
}

#[test]
fn a_prompt_that_never_comes_makes_the_next_result_a_guess() {
    at("$ ", |rig| {
        types_ahead(rig, "./setup", "core1\r");
        assert!(rig.exec(exec("id"), "$ <<6500>><<=id\r>>id\r\n0\r\n$ ").prints("0\n").executed().prompt_guessed);
    });
}

#[test]
fn keys_typed_ahead_with_no_enter_are_not_joined_to_a_command() {
    at("$ ", |rig| {
        types_ahead(rig, "sleep 1", "rm -r ");
        assert!(!rig.exec(exec("data"), "<<1000>>$ ").executed().sent);
    });
}

#[test]
fn the_prompt_that_an_abort_key_brings_is_waited_for() {
    at("u@box:~$ ", |rig| {
        let brief = ExecRequest { timeout: ms(1000), interrupt: true, ..exec("sleep 1") };
        let first = rig.call(Request::Exec(brief));
        let second = rig.call(Request::Exec(exec("id")));
        // The command ends by itself just as Ctrl-C is on its way.
        rig.plays("<<=sleep 1\r>>sleep 1\r\n<<=\x03>>u@box:~$ <<100>>^C\r\nu@box:~$ <<=id\r>>id\r\n0\r\nu@box:~$ ");
        rig.reply(first).fails(Code::CommandTimeout);
        rig.reply(second).prints("0\n");
    });
}

#[test]
fn only_a_line_editor_that_has_missed_its_ctrl_c_gets_another() {
    const PROMPT: &str = "\x1b[?2004hu@box:~$ ";
    for (after_abort, rest) in
        [("^C\x1b[?2004h", format!("<<=\x03>>^C\r\n{PROMPT}")), ("^C", format!("<<9000>>\r\n{PROMPT}"))]
    {
        at(PROMPT, |rig| {
            let brief = ExecRequest { timeout: ms(1000), interrupt: true, ..exec("make") };
            let id = rig.call(Request::Exec(brief));
            rig.plays(&format!("<<=make\r>>make\r\n\x1b[?2004l<<=\x03>>{after_abort}{rest}<<2000>>"));
            rig.reply(id).fails(Code::CommandTimeout);
            rig.still_works(PROMPT);
        });
    }
}

#[test]
fn a_send_that_expects_nothing_waits_to_see_whether_a_line_is_the_prompt() {
    // Half of the prompt, and the mark that zsh prints and erases before its prompt.
    for (first, then) in [("u@box:~$", " "), ("#", "\r\x1b[Ku@box:~$ ")] {
        let mut rig = Rig::new();
        rig.plays("u@box:~$ <<3000>>").still_works("u@box:~$ ");
        let brief = ExecRequest { timeout: ms(100), ..exec("make") };
        rig.exec(brief, "<<=make\r>>make\r\n").fails(Code::CommandTimeout);
        let script = format!("<<20>>{then}<<=id\r>>id\r\n0\r\nu@box:~$ ");
        rig.plays(&format!("done\r\n{first}")).during(run(vec![step("", line("id"))]), &script).succeeded();
    }
}

#[test]
fn a_secret_that_is_typed_ahead_is_hidden_until_its_own_prompt() {
    at("$ ", |rig| {
        let steps = vec![step("", line("sleep 1")), step("", Some(Keys::Secret("Tr0ub4dor".into())))];
        rig.during(run(steps), "<<=sleep 1\r>>sleep 1\r\n<<=Tr0ub4dor\r>>Tr0ub4dor\r\n").succeeded();
        rig.plays("<<1000>>$ <<500>>sh: 2: Tr0ub4dor: not found\r\n$ <<2000>>");
        assert_eq!(rig.history(), "$ sleep 1\r\n********\r\n$ sh: 2: ********: not found\r\n$ ");
    });
}

#[test]
fn a_line_that_is_sent_at_half_a_prompt_is_owed_a_prompt_of_its_own() {
    at("u@box:~$ ", |rig| {
        let steps = vec![step("", line("date")), step("2026", line("slow"))];
        let id = rig.call(run(steps));
        rig.plays("<<=date\r>>date\r\n").shows_at_once("2026\r\nu@box:");
        rig.plays("<<=slow\r>>");
        let script = "~$ <<20>>slow\r\n<<900>>late\r\nu@box:~$ <<=id\r>>id\r\n0\r\nu@box:~$ ";
        rig.exec(exec("id"), script).prints("0\n");
        rig.reply(id).succeeded();
    });
}

#[test]
fn a_send_with_no_expect_does_not_answer_output_that_has_stalled_at_a_colon() {
    at("u@box:~$ ", |rig| {
        rig.during(run(vec![step("", line("work"))]), "<<=work\r>>work\r\nDone:").succeeded();
        let script = "<<200>> 3\r\nu@box:~$ <<=id\r>>id\r\n0\r\nu@box:~$ ";
        rig.during(run(vec![step("", line("id"))]), script).succeeded();
    });
}
