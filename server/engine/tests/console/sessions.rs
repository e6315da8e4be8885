//! Leases, and how long a Hub lives.

use eve_iac_engine::*;

use crate::rig::*;

#[test]
fn writers_are_served_in_the_order_of_arrival() {
    at("R1#", |rig| {
        let ids = ["a", "b", "c"].map(|command| rig.call(Request::Exec(exec(command))));
        rig.plays("<<=a\r>>a\r\n1\r\nR1#<<=b\r>>b\r\n2\r\nR1#<<=c\r>>c\r\n3\r\nR1#");
        ids.into_iter().zip(["1\n", "2\n", "3\n"]).for_each(|(id, output)| _ = rig.reply(id).prints(output));
    });
}

#[test]
fn exclusive_refuses_other_writers_at_once_but_no_reader() {
    at("R1#", |rig| {
        let holder = rig.open(Mode::Exclusive);
        let refused = rig.call(Request::Exec(exec("show a")));
        assert!(rig.is_answered(refused));
        assert!(rig.reply(refused).fails(Code::ConsoleBusy).0.fault.unwrap().message.contains("client 1"));
        rig.during(Request::Wait(wait("R1#")), "").succeeded();
        rig.session = Some(holder);
        rig.still_works("R1#");
    });
}

#[test]
fn exclusive_is_refused_while_another_writer_holds_a_lease() {
    at("R1#", |rig| {
        let other = rig.open(Mode::Interact);
        rig.during(Request::Open { mode: Mode::Exclusive, ttl: None }, "").fails(Code::ConsoleBusy);
        assert!(rig.console.close_session(&other, rig.now));
        rig.open(Mode::Exclusive);
    });
}

#[test]
fn an_expired_session_comes_back_in_its_mode() {
    at("R1#", |rig| {
        rig.session = Some(rig.open(Mode::Observe));
        rig.plays("<<600001>>");
        assert!(rig.console.status(rig.now).sessions.is_empty());
        rig.exec(exec("show a"), "").fails(Code::ReadOnly);
        let session = rig.during(Request::Wait(wait("R1#")), "").0.session.unwrap();
        assert!(session.recovered && session.mode == Mode::Observe && Some(session.id) != rig.session);
    });
}

#[test]
fn a_hub_lingers_for_a_minute() {
    at("R1#", |rig| {
        rig.still_works("R1#");
        rig.plays("<<59000>>");
        assert!(!rig.console.is_over(rig.now));
        rig.plays("<<1001>>");
        assert!(rig.console.is_over(rig.now));
    });
}
