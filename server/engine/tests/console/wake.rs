//! When a console gets an Enter that nobody typed.

use eve_iac_engine::*;

use crate::rig::*;

const WOKEN: &str = "<<=\r>>\r\nR1#<<=show a\r>>show a\r\na\r\nR1#";

#[test]
fn new_text_restarts_the_five_seconds() {
    each_way(|rig| _ = rig.exec(exec("show a"), &format!("<<4900>>Loading\r\n<<4900>>{WOKEN}")).prints("a\n"));
}

#[test]
fn one_silence_gets_one_enter() {
    each_way(|rig| _ = rig.exec(exec("show a"), "<<4990>><<=\r>>").fails(Code::NoPrompt));
}

#[test]
fn a_client_that_joins_others_must_ask() {
    each_way(|rig| {
        rig.open(Mode::Observe);
        let message = rig.exec(exec("show a"), "").fails(Code::NoPrompt).0.fault.unwrap().message;
        assert!(message.contains("client 1") && message.contains("--wake"), "{message}");
        rig.wake = true;
        rig.exec(exec("show a"), WOKEN).prints("a\n");
    });
}

#[test]
fn a_session_that_comes_alone_wakes_once() {
    each_way(|rig| {
        rig.open(Mode::Interact);
        rig.plays("<<4900>><<=\r>>Loading\r\n<<60000>>");
    });
}

#[test]
fn never_at_a_question_a_half_typed_line_or_a_countdown() {
    for shown in ["Erase flash? [confirm]", "R1#reload", "Hit any key to stop autoboot:  9 ", " [yes/no]: ", "Name: "] {
        each_way(|rig| {
            rig.wake = true;
            assert!(!rig.plays(shown).exec(exec("show a"), "").executed().sent);
        });
    }
}

#[test]
fn never_after_a_hub_that_closed_in_the_middle_of_something_unless_asked() {
    for (left, code) in [
        (Unfinished::Question, Code::InputRequired),
        (Unfinished::HalfTyped, Code::ConsoleBusy),
        (Unfinished::Command, Code::ConsoleBusy),
    ] {
        let mut rig = Rig::after(Some(left));
        rig.exec(exec("show a"), "").fails(code);
        assert_eq!(rig.console.unfinished(), Some(left));
        rig.wake = true;
        rig.exec(exec("show a"), WOKEN).prints("a\n");
        assert_eq!(rig.console.unfinished(), None);
    }
}

#[test]
fn never_when_the_lab_says_so() {
    each_way(|rig| {
        rig.settings.wake_after = None;
        rig.exec(exec("show a"), "").fails(Code::NoPrompt);
    });
}
