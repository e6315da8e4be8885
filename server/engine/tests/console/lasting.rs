//! Commands that outlast the call that sent them.

use eve_iac_engine::*;

use crate::rig::*;

/// Leaves a command running that has printed `begun`, and returns its id.
fn leave(rig: &mut Rig, command: &str) -> String {
    let script = format!("<<={command}\r>>{command}\r\nbegun\r\n");
    let outcome = rig.exec(ExecRequest { timeout: ms(500), ..exec(command) }, &script).fails(Code::CommandTimeout);
    assert!(outcome.0.fault.as_ref().unwrap().recoverable);
    outcome.executed().execution.as_ref().unwrap().id.clone()
}

fn collect(id: &str) -> Request {
    Request::Collect(CollectRequest { command_id: id.into(), timeout: ms(2000), raw: false, max_output_bytes: 1 << 20 })
}

#[test]
fn a_retry_gets_the_result_once_whatever_came_between() {
    at("R1#", |rig| {
        leave(rig, "clear a");
        rig.plays("done\r\nR1#").still_works("R1#");
        rig.redial();
        let other = rig.call(Request::Exec(exec("show b")));
        rig.plays("<<=\r>>\r\nR1#<<=show b\r>>show b\r\n");
        assert!(rig.exec(exec("clear a"), "").prints("begun\ndone\n").executed().resumed);
        rig.plays("R1#").reply(other).prints("");
        rig.asks("clear a", "again\r\nR1#").prints("again\n");
    });
}

#[test]
fn only_a_command_that_surely_changes_nothing_runs_afresh() {
    let harmless = ["show a", "show a | include b", "do ping a", "cat a | grep b"];
    let changing = [
        "copy a b",
        "write",
        "show a | append b",
        "cat a > b",
        "cat a|grep b|sh",
        "sh deploy",
        "ls; rm a",
        "echo $(rm a)",
        "x",
    ];
    for command in harmless.into_iter().chain(changing) {
        at("R1#", |rig| {
            leave(rig, command);
            rig.plays("R1#").still_works("R1#");
            if harmless.contains(&command) {
                rig.asks(command, "fresh\r\nR1#").prints("fresh\n");
            } else {
                rig.exec(exec(command), "").prints("begun\n");
            }
        });
    }
}

#[test]
fn a_command_that_only_seemed_to_ask_is_not_run_again_either() {
    at("R1#", |rig| {
        rig.asks("apply", "Applying changes: ").fails(Code::InputRequired);
        rig.plays("done\r\nR1#").still_works("R1#");
        rig.exec(exec("apply"), "").prints("Applying changes: done\n");
    });
}

#[test]
fn a_collect_beside_the_first_caller_gets_all_that_it_asks_for() {
    at("R1#", |rig| {
        let id = leave(rig, "clear a");
        let retry = rig.call(Request::Exec(ExecRequest { max_output_bytes: 2, ..exec("clear a") }));
        rig.during(collect(&id), "done\r\nR1#").prints("begun\ndone\n");
        assert!(rig.reply(retry).prints("be").executed().truncated);
    });
}

#[test]
fn another_tokens_abort_does_not_let_a_retry_run() {
    at("R1#", |rig| {
        let id = leave(rig, "clear a");
        rig.token = Some("other");
        rig.exec(ExecRequest { interrupt_only: Some(id), ..interrupting("") }, "<<=\x1e>>\r\nR1#").succeeded();
        rig.token = None;
        rig.exec(exec("clear a"), "").fails(Code::Interrupted);
    });
}

#[test]
fn the_console_lives_for_a_running_command_and_then_for_its_result() {
    at("R1#", |rig| {
        let id = leave(rig, "clear a");
        let is_over_after = |rig: &mut Rig, seconds: u64| {
            rig.plays(&format!("<<{}>>", seconds * 1000));
            rig.console.is_over(rig.now)
        };
        assert!(!is_over_after(rig, 80_000));
        assert!(!is_over_after(rig.plays("R1#"), 599));
        assert!(!is_over_after(rig, 2));
        rig.during(collect(&id), "").fails(Code::CommandNotFound);
        assert!(is_over_after(rig, 61));
        leave(rig, "clear b");
        assert!(is_over_after(rig, 86_400 + 61));
    });
}

#[test]
fn collect_waits_for_its_own_tokens_command_and_types_nothing() {
    at("R1#", |rig| {
        rig.token = Some("ci");
        let id = leave(rig, "clear a");
        assert_eq!(rig.during(collect(&id), "").fails(Code::CommandTimeout).executed().output, "begun\n");
        rig.token = Some("other");
        rig.during(collect(&id), "").fails(Code::CommandNotFound);
        rig.token = Some("ci");
        rig.during(collect(&id), "<<1000>>done\r\nR1#").prints("begun\ndone\n");
        rig.during(collect(&id), "").prints("begun\ndone\n");
        rig.asks("clear a", "R1#").prints("");
    });
}

#[test]
fn again_and_another_token_run_the_command_and_leave_the_result_to_its_retry() {
    at("R1#", |rig| {
        leave(rig, "clear a");
        let again = ExecRequest { again: true, ..exec("clear a") };
        rig.exec(again, "<<1000>>R1#<<=clear a\r>>clear a\r\nsecond\r\nR1#").prints("second\n");
        rig.token = Some("other");
        rig.asks("clear a", "third\r\nR1#").prints("third\n");
        rig.token = None;
        rig.exec(exec("clear a"), "").prints("begun\n");
    });
}

#[test]
fn the_retry_of_a_command_that_was_aborted_or_cut_off_says_so() {
    at("R1#", |rig| {
        leave(rig, "clear a");
        rig.exec(interrupting(""), "<<=\x1e>>\r\nR1#").succeeded();
        let retry = rig.exec(exec("clear a"), "").fails(Code::Interrupted);
        assert_eq!((&*retry.executed().output, retry.0.fault.as_ref().unwrap().recoverable), ("begun\n", false));
        leave(rig, "clear a");
        rig.redial();
        assert!(!rig.exec(exec("clear a"), "").fails(Code::ConnectionLost).0.fault.unwrap().recoverable);
    });
}

#[test]
fn interrupt_aborts_the_same_command_and_runs_it_afresh() {
    at("R1#", |rig| {
        leave(rig, "clear a");
        rig.exec(interrupting("clear a"), "<<=\x1e>>\r\nR1#<<=clear a\r>>clear a\r\nnew\r\nR1#").prints("new\n");
        let aborted = rig.exec(interrupting("clear a"), "<<=clear a\r>>clear a\r\n<<=\x1e>>\r\nR1#");
        assert!(!aborted.fails(Code::CommandTimeout).0.fault.unwrap().recoverable);
    });
}

#[test]
fn an_interrupt_for_one_id_leaves_any_other_command_alone() {
    at("R1#", |rig| {
        let first = leave(rig, "clear a");
        let second = leave(rig.plays("R1#"), "clear b");
        rig.exec(ExecRequest { interrupt_only: Some(first), ..interrupting("") }, "").succeeded();
        rig.exec(ExecRequest { interrupt_only: Some(second), ..interrupting("") }, "<<=\x1e>>\r\nR1#").succeeded();
        rig.asks("clear b", "R1#").prints("");
    });
}

#[test]
fn a_failed_interrupt_points_to_reconnect_which_keeps_the_sessions() {
    at("R1#", |rig| {
        rig.session = Some(rig.open(Mode::Exclusive));
        leave(rig, "clear a");
        let hung = rig.exec(interrupting(""), "<<=\x1e>><<=\x03>>").fails(Code::ConsoleBusy);
        assert!(hung.0.fault.unwrap().message.contains("console reconnect"));
        let holder = rig.session.take();
        rig.during(Request::Reconnect, "").fails(Code::ConsoleBusy);
        assert!(!rig.console.take_redial());
        rig.session = holder;
        let reconnected = rig.during(Request::Reconnect, "").succeeded();
        assert!(rig.console.take_redial() && !reconnected.0.session.unwrap().recovered);
    });
}

#[test]
fn a_retry_gets_privilege_for_a_command_that_was_refused_meanwhile() {
    at("R1>", |rig| {
        let brief = ExecRequest { timeout: ms(500), ..exec("clear a") };
        rig.exec(brief, "<<=clear a\r>>clear a\r\n").fails(Code::CommandTimeout);
        rig.plays("    ^\r\n% Invalid input detected at '^' marker.\r\n\r\nR1><<1000>>");
        rig.exec(exec("clear a"), "<<=enable\r>>enable\r\nR1#<<=clear a\r>>clear a\r\ndone\r\nR1#").prints("done\n");
    });
}

#[test]
fn a_reply_that_came_as_its_caller_left_is_kept() {
    at("R1#", |rig| {
        let unread = rig.asks("clear a", "done\r\nR1#").0;
        rig.console.take_back(unread, rig.now);
        rig.exec(exec("clear a"), "").prints("done\n");
    });
}

#[test]
fn a_kept_result_is_whole_until_its_room_is_needed() {
    let budget = Budget::new(1 << 20);
    let mut rig = Rig::with(None, budget.clone());
    let long = "a line of output\n".repeat(25_000);
    let printed = long.replace('\n', "\r\n");
    let finish_unattended = |rig: &mut Rig, command: &str| {
        let first = ExecRequest { max_output_bytes: 10, ..exec(command) };
        rig.exec(first, &format!("<<={command}\r>>{command}\r\n{printed}")).fails(Code::CommandTimeout);
        rig.plays("R1#");
    };
    finish_unattended(rig.plays("R1#"), "clear a");
    rig.exec(exec("clear a"), "").prints(&long);
    finish_unattended(rig.plays("<<601000>>"), "clear b");
    rig.asks("show c", &format!("{printed}{printed}R1#")).prints(&long.repeat(2));
    assert!(!rig.exec(exec("clear b"), "").fails(Code::CommandNotFound).0.fault.unwrap().recoverable);
    assert_eq!(budget.left(), 1 << 20);
}

#[test]
fn no_command_is_sent_whose_result_could_not_be_kept() {
    at("R1#", |rig| {
        rig.console.capacity.kept = 1;
        leave(rig, "clear a");
        rig.plays("R1#<<3000>>").exec(exec("clear b"), "").fails(Code::LimitExceeded);
        rig.asks("show a", "R1#").prints("");
        rig.exec(exec("clear a"), "").prints("begun\n");
        rig.asks("clear b", "R1#").prints("");
    });
}
