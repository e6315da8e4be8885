//! What exec promises about time, turns, privilege and logins.

use eve_iac_engine::*;

use crate::rig::*;

const INVALID: &str = "    ^\r\n% Invalid input detected at '^' marker.\r\n\r\n";

fn briefly(command: &str) -> ExecRequest {
    ExecRequest { timeout: ms(500), ..exec(command) }
}

#[test]
fn a_known_prompt_ends_a_command_with_no_wait() {
    let mut rig = Rig::new();
    rig.plays("R1#<<1000>>");
    let began = rig.now;
    let outcome = rig.exec(ExecRequest { raw: true, ..exec("show a") }, "<<=show a\r>>show a\r\nx\ty\r\nR1#");
    let outcome = outcome.prints("x\ty\n").ends_at("R1#", Phase::Privileged);
    assert_eq!((rig.now, outcome.executed().rx_from, outcome.0.rx_to), (began, 3, 19));
    assert_eq!(outcome.executed().raw_output, b"show a\r\nx\ty\r\nR1#");
}

#[test]
fn output_past_the_limit_is_cut_and_the_command_still_finishes() {
    let mut rig = Rig::new();
    let script = format!("<<=show a\r>>show a\r\n{}R1#", "\u{e9}123456\r\n".repeat(50_000));
    let outcome = rig.plays("R1#").exec(ExecRequest { max_output_bytes: 10, ..exec("show a") }, &script);
    assert!(outcome.prints("\u{e9}123456\n").executed().truncated);
    rig.still_works("R1#");
}

#[test]
fn a_retry_collects_the_same_execution_ahead_of_the_queue() {
    at("R1#", |rig| {
        let timed_out = rig.exec(briefly("ping a"), "<<=ping a\r>>ping a\r\n!!").fails(Code::CommandTimeout);
        assert_eq!(timed_out.executed().output, "!!");
        let other = rig.call(Request::Exec(exec("show b")));
        let retry = rig.call(Request::Exec(exec("ping a")));
        rig.plays("!\r\nR1#<<=show b\r>>show b\r\nb\r\nR1#");
        assert!(rig.reply(retry).prints("!!!\n").executed().resumed);
        rig.reply(other).prints("b\n");
    });
}

#[test]
fn what_a_finished_command_only_printed_is_kept_for_a_minute() {
    for (pause, script) in [("<<59000>>", ""), ("<<61000>>", "<<=ping a\r>>ping a\r\n!\r\nR1#")] {
        at("R1#", |rig| {
            rig.exec(briefly("ping a"), "<<=ping a\r>>ping a\r\n").fails(Code::CommandTimeout);
            rig.plays("!\r\nR1#").plays(pause);
            assert_eq!(rig.exec(exec("ping a"), script).prints("!\n").executed().resumed, script.is_empty());
        });
    }
}

#[test]
fn a_caller_that_leaves_is_like_one_that_timed_out() {
    at("R1#", |rig| {
        let id = rig.call(Request::Exec(exec("clear a")));
        rig.plays("<<=clear a\r>>clear a\r\n");
        rig.console.cancel(id, rig.now);
        assert!(!rig.exec(briefly("show b"), "").fails(Code::ConsoleBusy).executed().sent);
        rig.exec(exec("clear a"), "done\r\nR1#").prints("done\n");
    });
}

#[test]
fn interrupt_tries_the_dialects_key_and_then_ctrl_c() {
    at("R1#", |rig| {
        rig.exec(briefly("trace a"), "<<=trace a\r>>trace a\r\n 1 * *").fails(Code::CommandTimeout);
        rig.exec(interrupting("show b"), "<<=\x1e>><<=\x03>>\r\nR1#<<=show b\r>>show b\r\nb\r\nR1#").prints("b\n");
        rig.exec(interrupting(""), "").prints("");
    });
}

#[test]
fn a_question_stays_unanswered_until_a_run_answers_it() {
    at("R1#", |rig| {
        rig.asks("clear counters", "Clear them? [confirm]").fails(Code::InputRequired);
        assert!(!rig.exec(exec("show a"), "").fails(Code::InputRequired).executed().sent);
        let answer = run(vec![step("confirm", line(""))]);
        rig.plays("<<30000>>").during(answer, "<<=\r>>\r\nR1#").succeeded().ends_at("R1#", Phase::Privileged);
    });
}

#[test]
fn a_lost_connection_sends_nothing_again() {
    at("R1#", |rig| {
        let id = rig.call(Request::Exec(exec("clear a")));
        rig.plays("<<=clear a\r>>clear a\r\nhalf\r\n").redial();
        let outcome = rig.reply(id).fails(Code::ConnectionLost);
        assert_eq!((&*outcome.executed().output, outcome.0.fault.clone().unwrap().recoverable), ("half\n", false));
        rig.plays("R1#").still_works("R1#");
    });
}

#[test]
fn privilege_is_sought_after_a_refusal_and_then_remembered() {
    at("R1>", |rig| {
        rig.settings.enable_password = Some("open sesame".into());
        let granted = "<<=enable\r>>enable\r\nPassword: <<=open sesame\r>>\r\nR1#<<=show run\r>>show run\r\nend\r\nR1#";
        rig.asks("show run", &format!("{INVALID}R1>{granted}")).prints("end\n");
        rig.asks("disable", "R1>").prints("");
        rig.exec(exec("show run"), granted).prints("end\n");
    });
}

#[test]
fn a_wrong_enable_password_is_tried_once() {
    at("R1>", |rig| {
        rig.settings.enable_password = Some("wrong".into());
        let script = "<<=enable\r>>enable\r\nPassword: <<=wrong\r>>\r\nPassword: <<=\x03>>\r\nR1>";
        rig.asks("show run", &format!("{INVALID}R1>{script}")).fails(Code::AuthRequired);
        rig.asks("show run", &format!("{INVALID}R1>")).fails(Code::AuthRequired);
        rig.still_works("R1>");
    });
}

#[test]
fn a_login_is_answered_from_the_lab_and_rejected_credentials_are_not_repeated() {
    at("box login: ", |rig| {
        rig.exec(exec("id"), "").fails(Code::AuthRequired);
        (rig.settings.username, rig.settings.password) = (Some("u".into()), Some("wrong".into()));
        let login = |password| format!("<<=u\r>>u\r\nPassword: <<={password}\r>>\r\n");
        rig.exec(exec("id"), &(login("wrong") + "<<2000>>Login incorrect\r\nbox login: ")).fails(Code::AuthRequired);
        rig.exec(exec("id"), "").fails(Code::AuthRequired);
        rig.settings.password = Some("right".into());
        rig.exec(exec("id"), &(login("right") + "u@box:~$ <<=id\r>>id\r\nuid=1\r\nu@box:~$ ")).prints("uid=1\n");
    });
}

#[test]
fn a_logout_ends_the_command_and_the_pager_is_turned_off_again() {
    let paged = "a\r\n --More-- <<= >>\r          \rb\r\nR1#<<=terminal length 0\r>>terminal length 0\r\nR1#";
    at("R1#", |rig| {
        rig.asks("show a", paged).prints("a\nb\n");
        rig.asks("exit", "\r\nR1 con0 is now available\r\n\r\nPress RETURN to get started.\r\n")
            .fails(Code::Interrupted);
        rig.exec(exec("show a"), &format!("<<3000>><<=\r>>\r\nR1#<<=show a\r>>show a\r\n{paged}")).prints("a\nb\n");
    });
}

#[test]
fn pacing_sends_each_key_after_the_echo_of_the_last() {
    at("=> ", |rig| {
        rig.settings.pacing = Pacing::Echo;
        rig.exec(exec("md"), "<<=m>><<100>>m<<=d>><<100>>d<<=\r>>\r\n00\r\n=> ").prints("00\n");
    });
}

#[test]
fn the_prompt_setting_names_a_prompt_of_no_known_shape() {
    at("ready: ", |rig| {
        rig.exec(exec("status"), "").fails(Code::InputRequired);
        rig.settings.prompt = Some(Pattern::new("ready:").unwrap());
        rig.asks("status", "up\r\nready: ").prints("up\n");
    });
}
