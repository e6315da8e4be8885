//! Wait, run and history.

use eve_iac_engine::*;

use crate::rig::*;

fn found(outcome: Outcome) -> (Found, u64) {
    let Body::Wait(found) = outcome.0.body else { panic!("not a wait's reply") };
    (found, outcome.0.rx_to)
}

#[test]
fn a_match_spans_reads_escapes_and_a_redial() {
    at("R1#", |rig| {
        let id = rig.call(Request::Wait(wait(r"up (\d+) s")));
        rig.plays("\r\nup 4").redial();
        let (found, rx_to) = found(rig.plays("\x1b[1m2\0 s, and more").reply(id).succeeded());
        assert_eq!((&*found.text, &*found.groups[0], rx_to), ("up 42 s", "42", 17));
    });
}

#[test]
fn a_wait_can_skip_the_history() {
    at("ready\r\nR1#", |rig| {
        for from in [None, Some(1)] {
            rig.during(Request::Wait(WaitRequest { from, ..wait("ready") }), "").fails(Code::WaitTimeout);
        }
        assert_eq!(found(rig.during(Request::Wait(wait("ready")), "")).0.output, "ready");
    });
}

#[test]
fn old_output_never_answers_a_first_expect() {
    at("Password: was asked once\r\nR1#", |rig| {
        let steps = vec![step("Password:", Some(Keys::Secret("hush".into())))];
        assert_eq!(rig.during(run(steps), "").fails(Code::StepTimeout).ran().steps.len(), 1);
    });
}

#[test]
fn a_run_holds_the_turn_and_a_failure_after_sending_is_not_recoverable() {
    at("R1#", |rig| {
        let id = rig.call(run(vec![step("R1#", line("a")), step("never", None)]));
        let other = rig.call(Request::Exec(exec("b")));
        rig.plays("<<=a\r>>a\r\nR1#<<9000>><<=b\r>>b\r\nR1#").reply(other).prints("");
        assert!(!rig.reply(id).fails(Code::StepTimeout).0.fault.unwrap().recoverable);
    });
}

#[test]
fn a_secret_is_hidden_until_the_next_prompt_and_no_longer() {
    at("u@box:~$ ", |rig| {
        let steps = vec![step("", Some(Keys::Secret("cisco".into()))), step(r"found\s+\S+\$ ", None)];
        let outcome = rig.during(run(steps), "<<=cisco\r>>ci<<20>>sco\r\nsh: cisco: not found\r\nu@box:~$ <<500>>");
        assert_eq!(outcome.succeeded().ran().transcript, "u@box:~$ ********\nsh: ********: not found\nu@box:~$ ");
        assert!(!rig.history().contains("sco"));
        rig.asks("hostname", "cisco\r\nu@box:~$ ").prints("cisco\n");
    });
}

#[test]
fn history_says_when_bytes_are_missing() {
    let mut rig = Rig::new();
    rig.shows(&[b'x'; 70_000]);
    for (after_seq, start_seq, truncated) in [(1, 4464, true), (69_999, 69_999, false), (70_001, 70_000, true)] {
        let reply = rig.during(Request::History { max_bytes: RING_BYTES, after_seq: Some(after_seq) }, "").0;
        let Body::History(history) = reply.body else { panic!("no history") };
        assert_eq!((history.start_seq, history.truncated), (start_seq, truncated));
    }
}
