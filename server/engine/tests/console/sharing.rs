//! Streams, and people among the writers.

use eve_iac_engine::*;

use crate::rig::*;

const ERASED: &str = "\x08 \x08";

fn briefly(command: &str) -> ExecRequest {
    ExecRequest { timeout: ms(2000), interrupt: true, ..exec(command) }
}

/// The events so far, but for data and phases.
fn notices(rig: &mut Rig) -> Vec<String> {
    let name = |(_, event)| match event {
        Event::Gap { seq, end } => Some(format!("gap {seq}..{end}")),
        Event::Disconnected(_) => Some("disconnected".to_owned()),
        Event::KeysHeld(holder) => Some(format!("held for {holder}")),
        Event::KeysDelivered => Some("delivered".to_owned()),
        Event::KeysDropped(_) => Some("dropped".to_owned()),
        _ => None,
    };
    std::mem::take(&mut rig.events).into_iter().filter_map(name).collect()
}

fn watch(after_seq: u64) -> Request {
    Request::Watch(WatchRequest {
        after_seq: Some(after_seq),
        max_bytes: None,
        attach: None,
        patient: false,
        size: None,
    })
}

#[test]
fn replay_joins_the_live_bytes_and_phases_follow() {
    at("old\r\nR1#", |rig| {
        rig.call(watch(2));
        rig.asks("conf", "R1(config)#").succeeded();
        let (mut bytes, mut phases) = (Vec::new(), Vec::new());
        for (_, event) in std::mem::take(&mut rig.events) {
            match event {
                Event::Data { seq, bytes: more, .. } => {
                    assert_eq!(seq, 2 + bytes.len() as u64);
                    bytes.extend_from_slice(&more);
                }
                Event::Opened { showing, .. } | Event::Phase(showing) => phases.push(showing.phase),
                _ => {}
            }
        }
        assert_eq!(bytes, b"d\r\nR1#conf\r\nR1(config)#");
        assert_eq!(phases, [Phase::Privileged, Phase::Running, Phase::Config]);
    });
}

#[test]
fn a_replay_from_before_the_ring_starts_with_a_gap() {
    let mut rig = Rig::new();
    rig.shows(&[b'x'; RING_BYTES + 10]);
    rig.call(watch(4));
    assert_eq!(notices(&mut rig), ["gap 4..10"]);
    rig.call(Request::Watch(WatchRequest {
        after_seq: Some(20),
        max_bytes: Some(RING_BYTES - 30),
        attach: None,
        patient: false,
        size: None,
    }));
    assert_eq!(notices(&mut rig), ["gap 20..40"]);
}

#[test]
fn a_half_typed_line_holds_the_turn_against_exec_interrupt_and_run() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        rig.press(person, "rel").plays("<<=rel>>");
        let message = rig.exec(briefly("show a"), "<<1000>>rel").fails(Code::ConsoleBusy).0.fault.unwrap().message;
        assert!(message.starts_with("client 1"), "{message}");
        rig.during(run(vec![step("", line("oad"))]), "").fails(Code::ConsoleBusy);
        let waiting = rig.call(Request::Exec(exec("show a")));
        rig.press(person, "\x7f\x7f\x7f").plays(&format!("<<=\x7f\x7f\x7f>>{}", ERASED.repeat(3)));
        rig.plays("<<=show a\r>>show a\r\nup\r\nR1#").reply(waiting).prints("up\n");
    });
}

#[test]
fn a_key_that_does_nothing_holds_nothing() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        rig.press(person, "\x1b[B\x7f").plays("<<=\x1b[B\x7f>>").still_works("R1#");
        rig.press(person, "\x1b[A").plays("<<=\x1b[A>>").exec(briefly("a"), "<<100>>next").fails(Code::ConsoleBusy);
    });
}

#[test]
fn a_persons_command_and_pager_are_left_alone() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        rig.press(person, "show run\r").plays("<<=show run\r>>show run\r\na\r\n");
        rig.exec(briefly("show a"), "").fails(Code::ConsoleBusy);
        rig.exec(briefly("show a"), " --More-- ").fails(Code::ConsoleBusy);
        rig.press(person, "q").plays("<<=q>>\r\nR1#").still_works("R1#");
    });
}

#[test]
fn no_exec_slips_between_the_lines_of_a_paste() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        rig.press(person, "a\rb\r").plays("<<=a\rb\r>>");
        rig.exec(exec("c"), "a\r\nR1#<<200>>b\r\nR1#<<=c\r>>c\r\nup\r\nR1#").prints("up\n");
    });
}

#[test]
fn keys_in_anothers_turn_are_held_and_go_before_the_queue() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        let ids = ["a", "c"].map(|command| rig.call(Request::Exec(exec(command))));
        rig.plays("<<=a\r>>a\r\n").press(person, "b").press(person, "\r");
        rig.plays("<<3000>>1\r\nR1#<<=b\r>>b\r\n2\r\nR1#<<=c\r>>c\r\n3\r\nR1#");
        ids.into_iter().zip(["1\n", "3\n"]).for_each(|(id, output)| _ = rig.reply(id).prints(output));
        assert_eq!(notices(rig), ["held for client 2", "delivered"]);
    });
}

#[test]
fn held_keys_never_answer_a_question_that_came_after_them() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        let id = rig.call(Request::Exec(exec("reload")));
        rig.plays("<<=reload\r>>reload\r\n").press(person, "\r").plays("Proceed? [confirm]");
        rig.reply(id).fails(Code::InputRequired);
        assert_eq!(notices(rig), ["held for client 2", "dropped"]);
        rig.press(person, "n").plays("<<=n>>");
    });
}

#[test]
fn held_keys_wait_for_a_command_that_outlasts_its_turn() {
    for (ending, notice) in [("Proceed? [confirm]", "dropped"), ("R1#<<=\r>>", "delivered")] {
        at("R1#", |rig| {
            let person = rig.attach(Mode::Interact);
            let id = rig.call(Request::Exec(ExecRequest { timeout: ms(2000), ..exec("reload") }));
            rig.plays("<<=reload\r>>reload\r\nChecking\r\n").press(person, "\r").reply(id).fails(Code::CommandTimeout);
            rig.plays(&format!("<<5000>>{ending}<<4000>>"));
            assert_eq!(notices(rig), ["held for client 2", notice]);
        });
    }
}

#[test]
fn held_keys_never_go_to_a_pager_that_a_run_has_left() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        let id = rig.call(run(vec![step("", line("show a")), step("More", None)]));
        rig.plays("<<=show a\r>>show a\r\n").press(person, "undebug all\r").plays("a\r\n --More-- <<4000>>");
        rig.reply(id).succeeded();
        assert_eq!(notices(rig), ["held for client 2", "dropped"]);
    });
}

#[test]
fn an_abort_key_passes_keys_that_wait_for_such_a_command() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        let id = rig.call(Request::Exec(ExecRequest { timeout: ms(2000), ..exec("cat") }));
        rig.plays("<<=cat\r>>cat\r\n").press(person, "a").reply(id).fails(Code::CommandTimeout);
        rig.press(person, "\x03").plays("<<=\x03>>");
    });
}

#[test]
fn an_abort_key_goes_straight_through() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Interact);
        let id = rig.call(Request::Exec(exec("ping a")));
        rig.plays("<<=ping a\r>>ping a\r\n..").press(person, "\x03").plays("<<=\x03>>");
        let outcome = rig.reply(id).fails(Code::Interrupted);
        assert_eq!((&*outcome.executed().output, outcome.0.fault.clone().unwrap().recoverable), ("..", false));
        rig.plays("\r\nR1#").still_works("R1#");
    });
}

#[test]
fn an_observer_and_a_lost_connection_type_nothing() {
    at("R1#", |rig| {
        let (observer, person) = (rig.attach(Mode::Observe), rig.attach(Mode::Interact));
        // The message that opens an attach has no keys, and earns no notice.
        rig.press(observer, "");
        rig.press(observer, "a\x03");
        rig.console.disconnected(rig.now);
        rig.press(person, "reload\r");
        rig.console.connected(Wire::Bytes, rig.now);
        rig.plays("R1#<<9000>>");
        assert_eq!(notices(rig), ["dropped", "disconnected", "disconnected", "dropped"]);
    });
}

#[test]
fn detaching_ends_the_session_and_frees_the_line_for_interrupt() {
    at("R1#", |rig| {
        let person = rig.attach(Mode::Exclusive);
        rig.press(person, "a").plays("<<=a>>a").exec(exec("b"), "").fails(Code::ConsoleBusy);
        rig.console.cancel(person, rig.now);
        rig.exec(briefly("b"), &format!("<<=\x15>>{ERASED}<<=b\r>>b\r\nR1#")).prints("");
    });
}

#[test]
fn an_attach_that_comes_alone_wakes_once_and_a_watch_never() {
    each_way(|rig| {
        rig.attach(Mode::Interact);
        rig.plays("<<4900>><<=\r>>Loading\r\n<<60000>>");
    });
    each_way(|rig| {
        rig.call(watch(0));
        rig.plays("<<60000>>");
    });
}
