//! Whether the device took a line of configuration, whatever its words.

use eve_iac_engine::*;

use crate::rig::*;

const CONFIG: &str = "sw1(config-if)# ";
const LINE: &str = "ip address 192.0.2.1/24";

/// Sends two lines, of which the first gets this reply. The second is played only if it `goes_on`.
fn push(rig: &mut Rig, reply: &str, strict: bool, goes_on: bool) -> StepResult {
    println!("{reply:?}");
    let steps = vec![Step { strict, ..step("", Some(Keys::Lines(vec![LINE.into(), "shutdown".into()]))) }];
    let second = if goes_on { format!("<<=shutdown\r>>shutdown\r\n{CONFIG}") } else { String::new() };
    let outcome = rig.during(run(steps), &format!("<<={LINE}\r>>{LINE}\r\n{reply}\r\n{CONFIG}{second}"));
    let outcome = if goes_on { outcome.succeeded() } else { outcome.fails(Code::DeviceError) };
    outcome.ran().steps.remove(0)
}

#[test]
fn words_of_failure_stop_a_push() {
    for reply in [
        "% Specify remote-as or peer-group commands first",
        "% Can't find interface eth9",
        "Must remove previous area config before changing ospf area",
        "% 192.0.2.0 overlaps with Vlan10",
        "Command rejected: the port is a member of a channel",
        "Maximum number of addresses reached",
        "The address is already in use by another interface.",
        "This feature is not licensed",
        "Warning: the operation failed",
    ] {
        at(CONFIG, |rig| {
            let step = push(rig, reply, false, false);
            assert_eq!((step.failed_line, &*step.failed_text, &*step.device_error), (1, LINE, reply));
        });
    }
}

#[test]
fn a_caret_stops_a_push_in_any_language() {
    for (reply, complaint) in [
        ("                ^\r\nFormat inattendu", "Format inattendu"),
        ("----------------^ ici", "----------------^ ici"),
        ("                ^~~~~~", "^~~~~~"),
    ] {
        at(CONFIG, |rig| assert_eq!(push(rig, reply, false, false).device_error, complaint));
    }
}

#[test]
fn anything_else_is_a_remark_and_stops_only_a_strict_push() {
    for reply in ["Adresse bizarre", "% Group 7 does not exist. Creating it", "Warning: takes effect later"] {
        at(CONFIG, |rig| {
            assert_eq!(push(rig, reply, false, true).remarks, [Remark { line: 1, text: reply.into() }]);
            assert_eq!(push(rig, reply, true, false).device_error, reply);
        });
    }
}

#[test]
fn log_messages_and_notices_never_count() {
    for reply in ["*Mar  1 00:00:07.435: %LINK-3-UPDOWN: failed to start", "[OK]", "Link cannot be probed yet"] {
        at(CONFIG, |rig| {
            rig.settings.notices = vec![Pattern::new("cannot be probed").unwrap()];
            assert_eq!(push(rig, reply, true, true).remarks, []);
        });
    }
}

#[test]
fn a_nodes_errors_count_in_any_mode() {
    at(CONFIG, |rig| {
        rig.settings.errors = vec![Pattern::new(r"^E\d+ ").unwrap()];
        assert_eq!(push(rig, "E17 nein", false, false).device_error, "E17 nein");
        rig.asks("end", "sw1# ").succeeded();
        rig.asks("clear a", "E17 nein\r\nsw1# ").complains("E17 nein");
    });
}

#[test]
fn words_of_failure_in_a_listing_or_a_name_are_not_the_devices() {
    at(CONFIG, |rig| {
        rig.asks("do show interface", &format!("Eth1 is down (not connected)\r\n{CONFIG}")).complains("");
        rig.asks("ip access-group bad-hosts", &format!("Bound to bad-hosts\r\n{CONFIG}")).complains("");
    });
    at("sw1# ", |rig| _ = rig.asks("clear counters", "Nothing to do\r\nsw1# ").complains(""));
    at("u@box:~$ ", |rig| _ = rig.asks("cat log", "int x\r\n    ^\r\nu@box:~$ ").complains(""));
}
