//! Output that is passed on as it comes. Every other dialogue also checks that it is the same as the whole.

use eve_iac_engine::*;

use crate::rig::*;

fn follow(rig: &mut Rig, command: &str) -> CallId {
    rig.call(Request::Exec(ExecRequest { follow: true, ..exec(command) }))
}

#[test]
fn a_line_is_passed_on_when_it_ends() {
    at("R1#", |rig| {
        let id = follow(rig, "ping a");
        assert_eq!(rig.plays("<<=ping a\r>>ping a\r\none\r\ntw").followed(id), "one\n");
        assert_eq!(rig.plays("o\r\n").followed(id), "one\ntwo\n");
        rig.plays("R1#").reply(id).succeeded();
    });
}

#[test]
fn a_retry_is_given_all_from_the_start_and_then_the_rest_as_it_comes() {
    let mut rig = Rig::new();
    let long = "a line of output\n".repeat(20_000);
    let script = format!("R1#<<=clear a\r>>clear a\r\n{}", long.replace('\n', "\r\n"));
    rig.exec(ExecRequest { max_output_bytes: 10, ..exec("clear a") }, &script).fails(Code::CommandTimeout);
    let id = follow(&mut rig, "clear a");
    assert!(rig.plays("more\r\n").followed(id) == long + "more\n");
    rig.plays("R1#").reply(id).succeeded();
}

#[test]
fn what_was_not_kept_for_a_retry_is_a_gap() {
    let mut rig = Rig::with(None, Budget::new(100_000));
    let script = format!("R1#<<=clear a\r>>clear a\r\n{}", "a line of output\r\n".repeat(20_000));
    rig.exec(exec("clear a"), &script).fails(Code::CommandTimeout);
    let id = follow(&mut rig, "clear a");
    let (before, rest) = rig.followed(id).split_once('<').unwrap();
    let (lost, after) = rest.split_once(" lost>").unwrap();
    assert_eq!(before.len() + lost.parse::<usize>().unwrap() + after.len(), 17 * 20_000);
}

#[test]
fn lines_that_are_repainted_come_again() {
    let mut rig = Rig::new();
    let id = follow(rig.plays("u@box:~$ <<3000>>"), "pull");
    rig.plays("<<=pull\r>>pull\r\nlayer 10%\r\n<<100>>\x1b[A\x1b[Klayer done\r\n<<100>>u@box:~$ ")
        .reply(id)
        .succeeded();
    assert_eq!(rig.followed(id), "layer 10%\nlayer done\n");
}
